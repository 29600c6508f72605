"""The folds and repeats of a cross-validation."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading.models.model import Cases, Origin
from reportgen.reading.models.stacking import cases_recur, has_ids, look_stacked, rows_by_value
from reportgen.reading.predictions import ByRow, Labels
from reportgen.reading.roles.roles import is_named
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Integers

# The share of the rows whose cases must be in every repeat. A few may have been dropped.
RECURRING = 0.98


@dataclass(frozen=True)
class Resampling(ByRow):
    repeats: int
    # Whether a column tells the repeats apart, rather than the folds' names alone.
    has_column: bool
    # Each repeat's have numbers of their own.
    folds: Integers | None
    # Where there are repeats: a number for each case.
    cases: Integers | None

    def fold_numbers(self) -> Integers | None:
        """From 0 without gaps; None unless a repeat has several."""
        if self.folds is None:
            return None
        present = np.bincount(self.folds) > 0
        numbers = np.cumsum(present, dtype=np.int32) - 1
        return numbers[self.folds] if np.count_nonzero(present) > self.repeats else None


def resampling_of(cases: Cases, origin: Origin, settings: Settings, checked: bool = True) -> Resampling:
    """Of one part of one model's rows. Only if `checked` is a contradiction with the options an error."""
    folds = cases.fold if cases.fold and (cases.fold.codes >= 0).all() else None
    if checked and is_named(settings.fold) and cases.fold and not folds:
        raise InputError(f"{origin.name}: some rows have no fold in {quoted(origin.roles.fold)}. Fill it in.")
    stacks = rows_by_value(cases.repeat) if cases.repeat and (cases.repeat.codes >= 0).all() else []
    numbers = _repeated_cases(cases, stacks, origin, settings, checked) if cases.repeat else None
    if cases.repeat and numbers is not None:
        fold_numbers = None if folds is None else cases.repeat.codes.astype(np.intp) * len(folds.names) + folds.codes
        return Resampling(len(stacks), True, fold_numbers, numbers)
    may_hide_repeats = folds and has_ids(cases, origin) and settings.repeat is None
    repeats = _repeats_across_folds(cases, folds) if folds and may_hide_repeats else 1
    return Resampling(
        repeats, False, folds.codes if folds else None, cases.ids.numbers if cases.ids and repeats > 1 else None
    )


def _repeated_cases(
    cases: Cases, stacks: list[Integers], origin: Origin, settings: Settings, checked: bool
) -> Integers | None:
    if cases.ids and cases_recur(cases, stacks, RECURRING):
        return cases.ids.numbers
    column, named = quoted(origin.roles.repeat), is_named(settings.repeat)
    could_be = not has_ids(cases, origin) and look_stacked(cases, stacks)
    if named and could_be and _are_in_one_order(cases, stacks):
        positions = np.empty(cases.size, np.intp)
        positions[np.concatenate(stacks)] = np.tile(np.arange(len(stacks[0])), len(stacks))
        return positions
    if checked and could_be:
        raise InputError(
            f"{origin.name}: {column} seems to mark {len(stacks)} repeats of the same cases, but nothing says which "
            f"rows are one case. Name that column with --id; or, if each repeat lists them in the same order, pass "
            f"--repeat {column}. If the rows are different cases, pass --repeat none."
        )
    if checked and named and len(stacks) != 1:
        raise InputError(
            f"{origin.name}: {column} does not mark repeats, as the same cases do not recur under each value with the "
            "same outcomes. Check --id, or leave out --repeat."
        )
    return None


def _are_in_one_order(cases: Cases, stacks: list[Integers]) -> bool:
    outcomes = cases.outcome.codes
    return cases.count is None and all(np.array_equal(outcomes[rows], outcomes[stacks[0]]) for rows in stacks)


def _repeats_across_folds(cases: Cases, folds: Labels) -> int:
    """Such as Fold1.Rep1 to Fold5.Rep3, or folds numbered on: each case is in as many folds, with one outcome."""
    assert cases.ids
    tally, ids = cases.ids.tally(), cases.ids.numbers
    repeats = int(tally.max(initial=0))
    if repeats < 2 or np.count_nonzero(tally == repeats) * repeats < RECURRING * cases.size:
        return 1
    outcome_of = np.empty(len(tally) + 1, cases.outcome.codes.dtype)
    outcome_of[ids] = cases.outcome.codes
    pairs = np.sort(ids.astype(np.int64) * len(folds.names) + folds.codes)
    return repeats if (outcome_of[ids] == cases.outcome.codes).all() and np.diff(pairs).all() else 1
