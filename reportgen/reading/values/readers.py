"""Reads the chosen columns of a table in one pass, each through a reader that collects its batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.reading import limits
from reportgen.reading.formats.arrow import from_texts, texts_of, without_views
from reportgen.reading.formats.table import BadCell, Content, Table, Wanted, no_rows
from reportgen.reading.formats.title_rows import totals_row
from reportgen.support import progress

# So that a wild guess at the rows cannot ask for more than the machine has.
MOST_RESERVED = 1 << 27
_WIDER_KINDS = ((pa.large_string(), pa.string()), (pa.float64(), pa.int64()), (pa.timestamp("us"), pa.date32()))


class Reader(ABC):
    content: Content = "anything"

    def __init__(self, table: Table, *columns: str) -> None:
        self.table, self.columns = table, columns
        self.positions = [table.position(column) for column in columns]

    @abstractmethod
    def add(self, *arrays: Any) -> None:
        """Takes one batch of each of the columns."""


class VerbatimReader(Reader):
    """Keeps a column as it is, whatever its name."""

    def __init__(self, table: Table, position: int) -> None:
        super().__init__(table)
        self.positions = [position]
        self._batches: list[Any] = []

    def add(self, *arrays: Any) -> None:
        kind = without_views(arrays[0].type)
        self._batches.append(arrays[0] if kind == arrays[0].type else arrays[0].cast(kind))

    def column(self) -> Any:
        """Batches of JSON or Python values can differ in type."""
        batches = self._batches
        kinds = {batch.type for batch in batches if batch.null_count < len(batch)} or {batches[0].type}
        if len(kinds) == 1:
            (kind,) = kinds
            return pa.chunked_array([batch if batch.type == kind else pa.nulls(len(batch), kind) for batch in batches])
        for kind, alike in _WIDER_KINDS:
            if kinds == {kind, alike}:
                return pa.chunked_array([batch.cast(kind, safe=False) for batch in batches])
        return pa.chunked_array([from_texts(texts_of(batch)) for batch in batches])


class Growing:
    """An array that is extended in place. Joining batches at the end would need the memory twice.

    Room that is `expected` and never written to takes no memory.
    """

    def __init__(self, dtype: Any, expected: int) -> None:
        self._room, self._size = np.empty(min(expected, MOST_RESERVED), dtype), 0

    def extend(self, values: Any) -> None:
        end, dtype = self._size + values.size, max(self._room.dtype, values.dtype, key=lambda each: each.itemsize)
        if end > len(self._room) or dtype != self._room.dtype:
            earlier, self._room = self.values(), np.empty(max(len(self._room), 2 * end), dtype)
            self._room[: self._size] = earlier
        self._room[self._size : end].reshape(values.shape)[...] = values
        self._size = end

    def values(self) -> Any:
        return self._room[: self._size]


def read_columns(table: Table, given: Iterable[Reader | None], beside: Iterable[Reader | None] = ()) -> bool:
    """Feeds every row to the readers, and tells whether a totals row was left out.

    To end on the same row as an earlier pass, a later one looks for that row in the columns `beside` too.
    """
    readers = [reader for reader in given if reader]
    wanted: Wanted = {}
    for reader in readers:
        for position in reader.positions:
            agreed = wanted.get(position, reader.content) == reader.content
            wanted[position] = reader.content if agreed else "anything"
    if table.hand_made:
        # That is where the word "Total" usually stands.
        earlier = [position for reader in beside if reader for position in reader.positions]
        for position in [0, *earlier]:
            wanted.setdefault(position, "anything")
    rows, had_totals = 0, False
    for batch, following in pairwise(chain(table.batches(wanted), [None])):
        assert batch
        if following is None and table.hand_made and (end := totals_row(batch, table, rows)) is not None:
            batch, had_totals = {position: array[:end] for position, array in batch.items()}, True
        for reader in readers:
            try:
                reader.add(*(batch[position] for position in reader.positions))
            except BadCell as bad:
                raise table.bad_cell(rows + bad.row, bad.column or reader.columns[0], bad.problem) from None
        rows += len(next(iter(batch.values())))
        limits.check_rows(table.name, rows)
        progress.stage(f"Reading {table.name}: {rows:,} rows")
    if not rows:
        raise no_rows(table.name)
    return had_totals
