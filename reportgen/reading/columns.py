"""Reads the chosen columns of a table, in one pass, into arrays."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import quoted
from reportgen.reading import limits, vocabulary
from reportgen.reading.cells import (
    BadCell,
    Categories,
    CategoryReader,
    Decimal,
    as_text,
    decimal_mark,
    is_text,
    to_ids,
    to_numbers,
)
from reportgen.reading.roles import Roles
from reportgen.reading.table import Batch, Table, no_rows
from reportgen.stats.arrays import Booleans, Floats
from reportgen.support import progress

# A numeric segment with more values than this is cut into ranges.
MOST_UNBINNED_VALUES = 24
FOOTER_ROWS = 20
_DATE = re.compile(r"\d{4}-\d\d-\d\d")

_TOO_MANY_CLASSES = (
    f"there are more than {limits.CLASSES:,} different classes by here, which is the limit. "
    "If these are amounts, note that reportgen evaluates classifiers, not regression; or name another column."
)
_TOO_MANY_SEGMENTS = (
    f"there are more than {limits.SEGMENT_VALUES:,} different values by here, which is the limit. Group them."
)


@dataclass
class Columns:
    """By role. A role that is absent or unused has no entry."""

    numbers: dict[str, Floats] = field(default_factory=dict)
    categories: dict[str, Categories] = field(default_factory=dict)
    class_scores: dict[str, Floats] = field(default_factory=dict)
    segments: dict[str, Categories | Floats] = field(default_factory=dict)
    ids: Any = None
    # Rows with nothing in them, which are not predictions at all.
    blank: Booleans | None = None
    had_totals: bool = False


def read_columns(table: Table, roles: Roles, decimal: Decimal | None) -> Columns:
    wanted = [(role, column) for role, columns in roles.by_role().items() for column in columns]
    numeric = [column for role, column in wanted if role in _NUMBER_CHECKS and role != "segment"]
    marks = {column: decimal_mark(table.sample(column)) for column in numeric}
    shared = decimal or next((mark for mark in marks.values() if mark), None)

    def reader(role: str, column: str) -> Callable[[Any], Any]:
        if role == "id":
            return to_ids
        if role == "segment" and not _are_measurements(table.sample(column)):
            return CategoryReader(limits.SEGMENT_VALUES, _TOO_MANY_SEGMENTS)
        if role in _NUMBER_CHECKS:
            return partial(_checked_numbers, role, decimal or decimal_mark(table.sample(column)) or shared)
        return CategoryReader(limits.CLASSES, _TOO_MANY_CLASSES)

    readers = [reader(role, column) for role, column in wanted]
    # The first column too: it tells a blank row from a case with missing values, and it holds the word "Total".
    positions = list(dict.fromkeys([table.position(column) for _, column in wanted] + [0] * table.hand_made))
    slots = {position: slot for slot, position in enumerate(positions)}
    result, rows = Columns(), 0
    parts: list[list[Any]] = [[] for _ in wanted]
    blanks = []
    for batch, is_last in _read_ahead(table.batches(positions)):
        if table.hand_made:
            batch = _without_totals(batch, result) if is_last else batch
            blanks.append(_blank_rows(batch))
        for (_, column), read, collected in zip(wanted, readers, parts, strict=True):
            try:
                collected.append(read(batch[slots[table.columns[column]]]))
            except BadCell as bad:
                raise table.bad_cell(rows + bad.row, column, bad.problem) from None
        rows += len(batch[0])
        progress.stage(f"Reading {table.name}: {rows:,} rows")
    if not rows:
        raise no_rows(table.name)
    if any(blank.any() for blank in blanks):
        result.blank = np.concatenate(blanks)
    class_of = {column: name for name, column in roles.class_scores.items()}
    for (role, column), read, collected in zip(wanted, readers, parts, strict=True):
        values: Any = pa.chunked_array(collected) if role == "id" else np.concatenate(collected)
        collected.clear()
        values = read.finish(values) if isinstance(read, CategoryReader) else values
        if role == "id":
            result.ids = values
        elif role == "segment":
            result.segments[column] = _as_segment(values)
        elif role == "class_scores":
            result.class_scores[class_of[column]] = values
        elif isinstance(values, Categories):
            result.categories[role] = values
        else:
            result.numbers[role] = values
    pa.default_memory_pool().release_unused()
    return result


def _read_ahead(batches: Iterator[Batch]) -> Iterator[tuple[Batch, bool]]:
    """Parses the next batch on another core while this one is converted, and tells which is the last."""
    with ThreadPoolExecutor(1) as pool:
        current, following = next(batches, None), pool.submit(next, batches, None)
        while current is not None:
            upcoming = following.result()
            following = pool.submit(next, batches, None)
            yield current, upcoming is None
            current = upcoming


def _empty(array: Any) -> Any:
    if not is_text(array):
        return array.is_null()
    return pc.or_(pc.equal(pc.binary_length(array), 0), pc.ascii_is_space(array)).fill_null(True)


def _blank_rows(batch: Batch) -> Booleans:
    blank = np.ones(len(batch[0]), dtype=bool)
    for array in batch:
        blank &= _empty(array).to_numpy(zero_copy_only=False)
        if not blank.any():
            return np.broadcast_to(False, len(blank))
    return blank


def _without_totals(batch: Batch, result: Columns) -> Batch:
    """Cuts at a row near the end that says "Total" in a column where nothing else does."""
    length = len(batch[0])
    for array in filter(is_text, batch):
        tail = as_text(array[-min(length, 50 * FOOTER_ROWS) :])
        marked = [index for index, text in enumerate(tail) if vocabulary.slug(text) in vocabulary.TOTALS]
        if len(marked) == 1 and len(tail) - marked[0] <= FOOTER_ROWS:
            row = length - len(tail) + marked[0]
            # Only notes may follow: a row with two filled cells could be a prediction.
            after = sum(1 - _empty(column[row + 1 :]).to_numpy(zero_copy_only=False) for column in batch)
            if not np.any(after > 1):
                result.had_totals = True
                return [column[:row] for column in batch]
    return batch


_FINITE = (lambda values: np.abs(values) > 1e300, "is infinite or too large. Replace it with a finite number.")
_NUMBER_CHECKS: dict[str, list[tuple[Callable[[Floats], Booleans], str]]] = {
    **{role: [_FINITE] for role in ("score", "class_scores", "baseline_score", "segment")},
    "count": [
        (lambda values: values < 0, "is negative, and a count cannot be."),
        (lambda values: values > limits.TOTAL_WEIGHT, f"is past the limit of {limits.TOTAL_WEIGHT:.0e} cases."),
        (lambda values: values > np.floor(values), "is not a whole number. For sampling weights, use --weight."),
    ],
    "weight": [
        (lambda values: values < 0, "is negative, and a weight cannot be."),
        (
            lambda values: values > limits.TOTAL_WEIGHT,
            f"is past the limit of {limits.TOTAL_WEIGHT:.0e}. Rescale the weights.",
        ),
    ],
    "squares": [],
}


def _checked_numbers(role: str, decimal: Decimal | None, array: Any) -> Floats:
    values = to_numbers(array, decimal)
    for is_bad, problem in _NUMBER_CHECKS[role]:
        if (bad := is_bad(values)).any():
            row = int(np.argmax(bad))
            raise BadCell(row, f"{quoted(array[row])} {problem}")
    return values


def _are_measurements(texts: list[str]) -> bool:
    """Codes with leading zeros, such as postcodes, are names."""
    if len(set(texts)) <= MOST_UNBINNED_VALUES or any(re.match(r"0\d", text) for text in texts):
        return False
    try:
        numbers = to_numbers(pa.array(texts), decimal_mark(texts) or "point")
    except BadCell:
        return False
    return len(np.unique(numbers[np.isfinite(numbers)])) > MOST_UNBINNED_VALUES and not np.isinf(numbers).any()


def _as_segment(values: Categories | Floats) -> Categories | Floats:
    """Many dates become months. And a sorted file can hide from its first rows that a column is a measurement."""
    if (
        isinstance(values, Categories)
        and len(values.names) > MOST_UNBINNED_VALUES
        and all(map(_DATE.match, values.names))
    ):
        months = sorted({name[:7] for name in values.names})
        return Categories(
            values.mapped(np.searchsorted(months, [name[:7] for name in values.names]).tolist(), -1, np.int32),
            months,
            months,
        )
    if not isinstance(values, Categories) or not _are_measurements(values.names):
        return values
    numbers = to_numbers(pa.array(values.names), decimal_mark(values.names) or "point")
    return np.asarray(values.mapped(list(numbers), np.nan, np.float64))
