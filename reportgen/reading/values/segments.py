"""A segment column holds names, measurements that analysis cuts into ranges, or dates that become months."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from reportgen.reading.formats.arrow import from_texts
from reportgen.reading.formats.table import BadCell, Table
from reportgen.reading.predictions import Labels
from reportgen.reading.values.categories import CategoryReader
from reportgen.reading.values.dates import DayReader, Order, UnreadableDates, are_dates, spans_of
from reportgen.reading.values.numbers import SCORE, Decimals, NumberReader, decimal_mark, to_numbers
from reportgen.stats.arrays import Floats

# Up to this many values each stand for themselves.
MOST_UNBINNED_VALUES = 24


def segment_reader(table: Table, column: str, decimals: Decimals) -> CategoryReader | NumberReader:
    sample = table.sample(column)
    if _measurements(sample) is not None:
        return NumberReader(table, column, decimals=decimals, checks=SCORE)
    if len(set(sample)) > MOST_UNBINNED_VALUES and are_dates(sample):
        return DayReader(table, column)
    return CategoryReader(table, column)


def segment_values(reader: CategoryReader | NumberReader, order: Order | None) -> Labels | Floats:
    if isinstance(reader, NumberReader):
        return reader.values()
    values = reader.categories()
    # A sorted file can hide from its first rows how many values there are.
    if (numbers := _measurements(values.names)) is not None:
        return np.asarray(values.mapped(list(numbers), np.nan, np.float64))
    if len(values.names) > MOST_UNBINNED_VALUES and are_dates(values.names[:MOST_UNBINNED_VALUES]):
        with suppress(UnreadableDates):
            spans = dict(zip(values.keys, spans_of(values.names, order), strict=True))
            months = {each: f"{span.first_day:%Y-%m}" for each, span in spans.items() if span and span.length == "day"}
            values = values.renamed(months)
    return values.in_order()


def _measurements(texts: list[str]) -> Floats | None:
    """Codes with leading zeros, such as postcodes, are names."""
    if len(set(texts)) <= MOST_UNBINNED_VALUES or any(re.match(r"0\d", text) for text in texts):
        return None
    try:
        numbers = to_numbers(from_texts(texts), decimal_mark(texts) or "point")
    except BadCell:
        return None
    varied = len(np.unique(numbers[np.isfinite(numbers)])) > MOST_UNBINNED_VALUES
    return numbers if varied and not np.isinf(numbers).any() else None


def in_ranges(values: Floats, edges: Sequence[float]) -> Labels:
    texts = [f"{edge:,.15g}" for edge in edges]
    names = [f"< {texts[0]}", *(f"{low} to < {high}" for low, high in pairwise(texts)), f"≥ {texts[-1]}"]
    return Labels(np.where(np.isnan(values), -1, np.searchsorted(edges, values, "right")), names)
