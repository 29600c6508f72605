"""Ids, which are compared as text. Each gets a number once, and the rest of reading works with the numbers."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.reading import vocabulary
from reportgen.reading.formats.arrow import (
    compute,
    from_numpy,
    from_texts,
    in_one_piece,
    is_text,
    plain,
    text_scalar,
    texts_of,
    times_as_text,
    to_numpy,
)
from reportgen.reading.formats.table import BadCell, Content, Table
from reportgen.reading.predictions import ByRow
from reportgen.reading.spelling import cell_text
from reportgen.reading.values.numbers import to_numbers
from reportgen.reading.values.readers import Growing, Reader
from reportgen.stats.arrays import Booleans, Integers

BUCKETS = 16
BUCKETS_FROM_IDS = 200_000
# Between the parts of an id of several columns.
_SEPARATOR = "\x1f"


class IdReader(Reader):
    """One column or several. An id with a blank part is null."""

    def __init__(self, table: Table, *columns: str) -> None:
        super().__init__(table, *columns)
        self._batches: list[Any] = []

    def add(self, *arrays: Any) -> None:
        parts = [_as_ids(array) for array in arrays]
        joined = parts[0] if len(parts) == 1 else compute().binary_join_element_wise(*parts, text_scalar(_SEPARATOR))
        self._batches.append(joined)

    def handed_over(self) -> Any:
        """The ids, of which the reader keeps no copy."""
        batches, self._batches = self._batches, []
        return pa.chunked_array(batches)


class UniquenessReader(Reader):
    """Tells whether numbered ids are all different, at a fraction of the time and memory that their text takes."""

    content: Content = "numbers"

    def __init__(self, table: Table, column: str) -> None:
        super().__init__(table, column)
        self._numbers: Growing | None = Growing(np.float64, table.expected_rows)

    @staticmethod
    def suits(table: Table, column: str) -> bool:
        sample = table.sample(column)
        return all(map(str.isdecimal, sample)) and len(set(map(float, sample))) == len(sample)

    def add(self, *arrays: Any) -> None:
        try:
            if self._numbers:
                self._numbers.extend(to_numbers(arrays[0], None))
        except BadCell:
            self._numbers = None

    def proved_unique(self) -> bool:
        if self._numbers is None:
            return False
        numbers, self._numbers = self._numbers.values(), None
        if (numbers[1:] > numbers[:-1]).all():
            return True
        numbers.sort()
        return not (numbers[1:] == numbers[:-1]).any()


def _as_ids(array: Any) -> Any:
    if isinstance(array.type, pa.UuidType):
        array = from_texts(list(map(cell_text, array.to_pylist())))
    pc, array = compute(), plain(array)
    if pa.types.is_integer(array.type):
        return array.cast(pa.large_string())
    if not is_text(array):
        array = times_as_text(array) if pa.types.is_temporal(array.type) else from_texts(texts_of(array))
    text = array.cast(pa.large_string())
    data, starts, lasts = _bytes_of(text)
    edges = np.concatenate([data.take(starts, mode="clip"), data.take(lasts, mode="clip")])
    # Most ids start and end in a visible ASCII character, and need no trimming.
    if (lasts >= starts).all() and ((edges > ord(" ")) & (edges <= ord("~"))).all():
        return text
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(from_numpy(to_numpy(pc.binary_length(text)) == 0), pa.nulls(1, text.type)[0], text)


def _bytes_of(ids: Any) -> tuple[Integers, Integers, Integers]:
    """All the ids' bytes, and where each id has its first and its last."""
    _, offsets, characters = ids.buffers()
    ends = np.frombuffer(offsets, np.int64, len(ids) + 1, 8 * ids.offset)
    return np.frombuffer(characters or b"\0", np.uint8), ends[:-1], ends[1:] - 1


class Numbering:
    """Gives equal ids equal numbers, across all the inputs of a run. A blank id is -1."""

    def __init__(self) -> None:
        self._known = pa.chunked_array([], pa.large_string())

    def __len__(self) -> int:
        return len(self._known)

    def of(self, reader: IdReader) -> "Ids":
        return Ids(self._numbers(reader.handed_over()), self)

    def _numbers(self, ids: Any) -> Integers:
        known = len(self)
        # Files of one test set often list the same ids in the same order, and sorted ids cannot repeat.
        if ids.equals(self._known):
            return np.arange(known, dtype=np.int32)
        if known or not _are_ascending(ids):
            first_rows = _first_rows(pa.chunked_array([*self._known.chunks, *ids.chunks]))[known:]
        else:
            first_rows = np.arange(len(ids), dtype=np.int32)
        is_new = first_rows == np.arange(known, known + len(ids), dtype=np.int32)
        new = ids if is_new.all() else ids.filter(from_numpy(is_new))
        self._known = pa.chunked_array([*self._known.chunks, *new.chunks], ids.type)
        if is_new.all():
            return first_rows
        number_at = np.full(known + len(ids) + 1, -1, np.int32)
        number_at[np.append(np.arange(known), known + np.flatnonzero(is_new))] = np.arange(len(self))
        return number_at[first_rows]

    def _texts(self, numbers: Integers) -> Any:
        if np.array_equal(numbers, np.arange(len(self))):
            return in_one_piece(self._known)
        return in_one_piece(self._known.take(from_numpy(numbers, numbers < 0)))

    def text(self, number: int) -> str:
        return texts_of(self._known[number : number + 1])[0].replace(_SEPARATOR, ", ") if number >= 0 else ""

    def stand_for_blank(self) -> Booleans:
        """By number, the ids such as NA or guest that tools write for a missing one. The last entry is for -1."""
        marked = compute().is_in(self._known, from_texts(vocabulary.missing_as_written(vocabulary.NOBODY)))
        return np.append(to_numpy(marked), True)

    def in_order(self, distinct: Integers) -> Integers:
        """These numbers, sorted by their ids."""
        return np.asarray(distinct[to_numpy(compute().array_sort_indices(self._texts(distinct)))])

    def are_row_numbers(self, numbers: Integers) -> bool:
        texts = self._texts(numbers)
        if not to_numpy(compute().match_substring_regex(texts, r"^[0-9]{1,18}$"), False).all():
            return False
        values = np.sort(to_numpy(texts.cast(pa.int64())))
        return bool(values[0] <= 1 and (np.diff(values) == 1).all())

    def hash_of(self, numbers: Integers) -> str:
        """The same for the same ids in any order."""
        ordered = self._texts(numbers).fill_null(text_scalar("")).sort()
        _, offsets, characters = ordered.buffers()
        ends = np.frombuffer(offsets, np.int64, len(ordered) + 1)
        digest = hashlib.sha256(ends.data)
        digest.update(characters[: ends[-1]])
        return digest.hexdigest()


@dataclass(frozen=True)
class Ids(ByRow):
    numbers: Integers
    numbering: Numbering

    def tally(self) -> Integers:
        """By number, how many rows have that id."""
        # Later inputs may have brought more ids.
        added = len(self.numbering) - len(self._tally)
        return np.pad(self._tally, (0, added)) if added else self._tally

    @cached_property
    def _tally(self) -> Integers:
        return np.bincount(self.numbers + 1)[1:]

    def most_rows(self) -> int:
        """Of one id."""
        return int(self.tally().max(initial=0))

    def commonest(self) -> str:
        return self.numbering.text(int(self.tally().argmax()))

    def among(self, other: "Ids") -> Booleans:
        return np.asarray(np.append(other.tally() > 0, False)[self.numbers])


def _first_rows(ids: Any) -> Integers:
    """For each id, the first row that has it; -1 for a blank.

    One hash table of millions of ids would hold them all once more, and miss the processor's cache at every step. So
    they are dealt into buckets, each of which gets a small table.
    """
    first_rows = np.empty(len(ids), np.int32)

    def fill(chosen: Booleans) -> None:
        if (rows := np.flatnonzero(chosen)).size:
            encoded = ids.filter(from_numpy(chosen)).dictionary_encode().chunks
            codes = np.concatenate([to_numpy(chunk.indices, -1) for chunk in encoded])
            # Codes are given out in order, so the largest so far grows wherever an id first occurs.
            firsts = rows[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0]
            first_rows[rows] = np.append(firsts, -1)[codes]

    if len(ids) < BUCKETS_FROM_IDS:
        fill(np.ones(len(ids), bool))
        return first_rows
    buckets = np.concatenate([_buckets(chunk) for chunk in ids.chunks])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda bucket: fill(buckets == bucket), range(BUCKETS)))
    return first_rows


def _buckets(ids: Any) -> Integers:
    """By a few of each id's bytes."""
    data, starts, lasts = _bytes_of(ids)
    buckets: Integers = np.zeros(len(ids), np.uint8)
    for places in (starts, (starts + lasts) >> 1, np.maximum(starts, lasts - 1), lasts):
        buckets = 11 * buckets + data.take(places, mode="clip")
    return np.asarray(buckets % BUCKETS)


def _are_ascending(ids: Any) -> bool:
    """By length and then as text, which is how whole numbers sort too."""
    pc, last = compute(), pa.nulls(0, ids.type)
    for chunk in ids.chunks:
        run = pa.concat_arrays([last, chunk])
        growth = np.diff(to_numpy(pc.binary_length(run)))
        if run.null_count or not ((growth > 0) | ((growth == 0) & to_numpy(pc.less(run[:-1], run[1:])))).all():
            return False
        last = run[-1:]
    return True
