"""Any column -> its few frequent values, or a number's fifths. What cannot be read that way is passed over."""

import re
from typing import Any

import numpy as np

from reportgen.reading import vocabulary
from reportgen.reading.formats.table import BadCell, Table
from reportgen.reading.predictions import Feature
from reportgen.reading.values.categories import TentativeReader
from reportgen.reading.values.dates import are_dates
from reportgen.reading.values.numbers import Decimals, NumberReader

MOST_VALUES, RANGES = 12, 5
# A column with more values than this is free text, or names individuals.
MOST_KINDS, MOST_KINDS_PER_ROW = 5000, 0.5
# A number with no more values than this is a kind, such as a plan's code.
FEW_NUMBERS = 5
LONGEST_VALUE = 60
SAMPLED_FOR_EDGES = 100_000
_LEADING_ZERO = re.compile(r"0\d")


class MeasureReader(NumberReader):
    fits = True

    def add(self, *arrays: Any) -> None:
        try:
            if self.fits:
                super().add(*arrays)
        except BadCell:
            self.fits = False


def feature_reader(table: Table, column: str, decimals: Decimals) -> MeasureReader | TentativeReader | None:
    sample = table.sample(column)
    distinct = set(sample)
    is_coded = any(_LEADING_ZERO.match(text) for text in distinct)
    if table.sample_numbers(column) and not is_coded and len(distinct) > FEW_NUMBERS:
        return MeasureReader(table, column, decimals=decimals, checks=[])
    is_free_text = len(distinct) > max(MOST_KINDS_PER_ROW * len(sample), MOST_VALUES)
    if is_free_text or any(text[:1] in "[{" or "@" in text for text in distinct if text) or are_dates(sample):
        return None
    return TentativeReader(table, column, MOST_KINDS)


def feature_of(reader: MeasureReader | TentativeReader) -> Feature | None:
    if not reader.fits:
        return None
    if isinstance(reader, MeasureReader):
        return _in_ranges(reader.values())
    kinds = reader.categories().without(vocabulary.MISSING)
    sizes = np.bincount(kinds.codes + 1, minlength=len(kinds.names) + 1)[1:]
    by_size = sorted(range(len(sizes)), key=lambda code: (-sizes[code], kinds.keys[code]))
    frequent = [code for code in by_size if len(kinds.names[code]) <= LONGEST_VALUE][:MOST_VALUES]
    levels = [frequent.index(code) if code in frequent else len(frequent) for code in range(len(sizes))]
    return Feature(kinds.mapped(levels, len(frequent) + 1, np.uint8), values=tuple(kinds.names[at] for at in frequent))


def _in_ranges(values: Any) -> Feature | None:
    """Edges have three digits, so that none is one case's own value to the last."""
    some = values[:: 1 + len(values) // SAMPLED_FOR_EDGES]
    known = np.sort(some[np.isfinite(some)])
    if not len(known) or known[0] == known[-1]:
        return None
    # Where many cases share the least value, such as 0, the first edge lies just above it.
    above_least = np.searchsorted(known, known[0], "right")
    places = np.maximum(np.arange(1, RANGES) * len(known) // RANGES, above_least)
    edges = sorted({float(f"{edge:.3g}") for edge in known[places]})
    codes = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values, "right"))
    return Feature(codes.astype(np.uint8), edges=tuple(edges))
