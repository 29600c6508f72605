"""A column of probability vectors, as Spark writes it, becomes one column per entry: `probability[1]`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.reading import vocabulary
from reportgen.reading.cells import as_arrow, is_text, undictionaried
from reportgen.reading.table import Batch, Table

_WRITTEN = re.compile(r"\s*\[[-+\d.eE,\s]+\]\s*")


def with_vectors_spread(table: Table) -> Table:
    entries = []
    for column, position in table.columns.items():
        if table.engine is None and set(vocabulary.words(column)) & (vocabulary.SCORE_WORDS | vocabulary.SCORES):
            entries += [(column, position, index) for index in range(_length(table.head(position)))]
    if not entries:
        return table
    width = len(table.header)

    def parent(position: int) -> int:
        return position if position < width else entries[position - width][1]

    def picked(array: Any, position: int) -> Any:
        if position < width:
            return array
        lists, index = _as_lists(array), entries[position - width][2]
        # A vector that is too short has no such entry, which makes the score missing.
        long_enough = pc.greater(pc.list_value_length(lists), index)
        return pc.list_element(pc.if_else(long_enough, lists, pa.scalar(None, lists.type)), index)

    def batches(positions: list[int]) -> Iterator[Batch]:
        parents = list(dict.fromkeys(map(parent, positions)))
        for batch in table.batches(parents):
            yield [picked(batch[parents.index(parent(position))], position) for position in positions]

    header = [*table.header, *(f"{column}[{index}]" for column, _, index in entries)]
    for at, (column, position, _) in enumerate(entries, width):
        # A vector of one, as Keras gives, is simply the score.
        if f"{column}[1]" not in header:
            header[at], header[position] = column, f"(column {position + 1})"
    return replace(
        table,
        header=header,
        head=lambda position: picked(table.head(parent(position)), position),
        batches=batches,
    )


def _length(head: Any) -> int:
    first = next((value for value in (head if isinstance(head, list) else head[:50].to_pylist()) if value), None)
    if isinstance(first, dict):
        first = None if first.get("indices") else first.get("values")
    if isinstance(first, str) and _WRITTEN.fullmatch(first):
        return len(re.findall(r"[^\s,\[\]]+", first))
    return len(first) if isinstance(first, list) else 0


def _as_lists(array: Any) -> Any:
    array = undictionaried(as_arrow(array) if isinstance(array, list) else array)
    if pa.types.is_struct(array.type):
        return pc.struct_field(array, "values")
    if is_text(array):
        return pc.split_pattern_regex(pc.utf8_trim(array, "[] "), r"\s*,\s*|\s+")
    return array
