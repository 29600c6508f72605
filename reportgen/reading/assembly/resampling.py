"""The folds and repeats of a cross-validation."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.columns.roles import is_named
from reportgen.reading.loading.model import Cases, Origin
from reportgen.reading.loading.stacking import cases_recur, has_ids, look_stacked, rows_by_value
from reportgen.reading.predictions import ByRow, Labels
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Settings, flag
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
        _check_limit(origin, len(stacks))
        fold_numbers = None if folds is None else cases.repeat.codes.astype(np.intp) * len(folds.names) + folds.codes
        return Resampling(len(stacks), True, fold_numbers, numbers)
    may_hide_repeats = folds and has_ids(cases, origin) and settings.repeat is None
    repeats = _repeats_across_folds(cases, folds) if folds and may_hide_repeats else 1
    _check_limit(origin, repeats)
    if checked and repeats == 1 and cases.ids:
        _check_counts_are_of_cases(cases, folds or cases.repeat, origin, settings)
    return Resampling(
        repeats, False, folds.codes if folds else None, cases.ids.numbers if cases.ids and repeats > 1 else None
    )


def _check_limit(origin: Origin, repeats: int) -> None:
    if repeats > limits.REPEATS:
        raise InputError(
            f"{origin.name} scores each case {repeats:,} times; the limit is {limits.REPEATS:,} repeats. "
            "Keep the first of them."
        )


def _check_counts_are_of_cases(cases: Cases, resamples: Labels | None, origin: Origin, settings: Settings) -> None:
    """Resamples such as the bootstrap's score each case a different number of times, so their rows are no cases."""
    assert cases.ids
    given = {option: text for option in ("capacity", "review_capacity") if (text := getattr(settings, option))}
    counts = {option: limit for option, text in given.items() if not (limit := limit_of(text, flag(option))).is_share}
    if not (counts and resamples and settings.population is None and cases.ids.most_rows() > 1):
        return
    if (cases.ids.numbers < 0).any() or (resamples.codes < 0).any():
        return
    number = int(np.count_nonzero(cases.ids.tally()))
    starts_anew_in_each = not has_ids(cases, origin) and number == np.bincount(resamples.codes).max()
    if _are_resamples(cases, resamples) and not starts_anew_in_each:
        raise InputError(
            f"{origin.name} has {cases.size:,} rows for {number:,} cases, which were resampled, so "
            f"{flag(next(iter(counts)))} cannot count its rows. Give it as a share, such as 10%, or say how many "
            f"cases it is for: --population {number}."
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
    tally = cases.ids.tally()
    repeats = int(tally.max(initial=0))
    if repeats < 2 or np.count_nonzero(tally == repeats) * repeats < RECURRING * cases.size:
        return 1
    return repeats if _are_resamples(cases, folds) else 1


def _are_resamples(cases: Cases, folds: Labels) -> bool:
    """Whether each case has one outcome, and is in a fold at most once."""
    assert cases.ids
    ids, outcome_of = cases.ids.numbers, np.empty(len(cases.ids.numbering) + 1, cases.outcome.codes.dtype)
    outcome_of[ids] = cases.outcome.codes
    pairs = np.sort(ids.astype(np.int64) * len(folds.names) + folds.codes)
    return bool((outcome_of[ids] == cases.outcome.codes).all() and np.diff(pairs).all())
