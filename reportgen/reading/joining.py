"""Rows of two inputs are matched on their ids, never by position."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from reportgen.errors import InputError, quoted
from reportgen.evaluation.record import Source
from reportgen.reading.cells import Categories
from reportgen.stats.arrays import Booleans, Integers


def check_unique(name: str, ids: Any) -> None:
    if repeated_ids(ids):
        counts = pc.value_counts(ids.filter(pc.not_equal(ids, "")))
        repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
        raise InputError(
            f"{name}: the id {quoted(pc.min(repeated))} occurs more than once, so its rows cannot be matched. "
            "Keep one row for each id, or name another column with --id."
        )


def positions_in(ids: Any, among: Any) -> Integers:
    """Each id's row in `among`; -1 where it has none."""
    found = pc.if_else(pc.equal(ids, ""), None, pc.index_in(ids, value_set=among.combine_chunks()))
    return np.asarray(found.fill_null(-1).to_numpy())


def repeated_ids(ids: Any) -> int:
    """The rows whose id an earlier row has too."""
    ids = ids.filter(pc.not_equal(ids, ""))
    return len(ids) - len(ids.unique())


def shared_ids(ids: Any, outcomes: Any, other_ids: Any, other_outcomes: Any) -> int:
    """How many of `ids` are among the others. Row numbers that start again count only if the outcomes match too."""
    rows = positions_in(ids, other_ids)
    shared = rows >= 0
    if shared.any() and _are_row_numbers(ids) and _are_row_numbers(other_ids):
        own, theirs = outcomes[shared], other_outcomes[rows[shared]]
        # The commonest outcome would match by chance.
        commonest = np.bincount(own).argmax()
        telling = (own != commonest) | (theirs != commonest)
        if (own == theirs)[telling].sum() < max(5, 0.9 * telling.sum()):
            return 0
    return int(shared.sum())


def hash_of_ids(ids: Any) -> str:
    ordered = ids.combine_chunks().sort()
    return hashlib.sha256(b"".join(buffer.to_pybytes()[:size] for buffer, size in _contents(ordered))).hexdigest()


def _contents(texts: Any) -> list[tuple[Any, int]]:
    """The offsets and the characters of a new array of large strings, without their padding."""
    _, offsets, characters = texts.buffers()
    return [(offsets, 8 * (len(texts) + 1)), (characters, pc.sum(pc.binary_length(texts)).as_py())]


def _are_row_numbers(ids: Any) -> bool:
    if not pc.all(pc.match_substring_regex(ids, r"^[0-9]{1,18}$")).as_py():
        return False
    numbers = np.sort(ids.cast("int64").to_numpy())
    return bool(numbers[0] <= 1 and (np.diff(numbers) == 1).all())


@dataclass(frozen=True)
class Outcomes:
    name: str
    label: str
    ids: Any
    categories: Categories
    source: Source

    def joined(self, name: str, ids: Any) -> tuple[Categories, Booleans, int]:
        """Each row's outcome, the rows that have none, and the number of outcomes that have no row."""
        check_unique(self.name, self.ids)
        check_unique(name, ids)
        rows = positions_in(ids, self.ids)
        unmatched = rows < 0
        if unmatched.all():
            raise InputError(
                f"No id in {name} (such as {quoted(ids[0])}) occurs in {self.name} (such as {quoted(self.ids[0])}). "
                "Ids are compared as text. Check the files, or name the column with --id."
            )
        outcome = self.categories.take(rows)
        outcome.codes[unmatched] = -1
        return outcome, unmatched, int((self.categories.codes >= 0).sum() - (outcome.codes >= 0).sum())
