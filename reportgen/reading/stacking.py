"""Rows that score the same cases again: by another model, or in another repeat of a cross-validation."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.cells.categories import Categories
from reportgen.reading.models import Cases, Model, Origin
from reportgen.reading.predictions import ByRow, Labels
from reportgen.reading.roles.roles import is_named
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Integers

# The share of the rows whose cases must be there under every value. A model may have failed on a few.
RECURRING_FOR_MODELS = 0.9
RECURRING_FOR_REPEATS = 0.98
# With fewer rows under each value, the same outcomes under each can be chance.
TELLING_ROWS = 10


def rows_by_value(values: Labels) -> list[Integers]:
    """For each value that occurs."""
    order = np.argsort(values.codes, kind="stable")
    ends = np.cumsum(np.bincount(values.codes.astype(np.intp) + 1))
    return [rows for rows in np.split(order, ends[:-1])[1:] if len(rows)]


def _cases_recur(cases: Cases, stacks: list[Integers], share: float) -> bool:
    """Whether the same ids are under each value, with the same outcomes."""
    if cases.ids is None or len(stacks) < 2 or cases.ids.most_rows() < len(stacks):
        return False
    ids, size = cases.ids.numbers + 1, len(cases.ids.numbering) + 1
    # Squared, so that the outcomes 1 and 3 of one id do not add up to the same as 2 and 2.
    marks = (cases.outcome.codes + 2.0) ** 2
    rows, sums = np.bincount(ids[stacks[0]], minlength=size), np.bincount(ids[stacks[0]], marks[stacks[0]], size)
    everywhere, differing = rows > 0, np.zeros(size, bool)
    for stack in stacks[1:]:
        everywhere &= np.bincount(ids[stack], minlength=size) == rows
        differing |= np.bincount(ids[stack], marks[stack], size) != sums
    recurring = rows[1:][everywhere[1:]].sum() * len(stacks)
    return not (everywhere & differing).any() and bool(recurring >= share * sum(map(len, stacks)))


def _look_stacked(cases: Cases, stacks: list[Integers]) -> bool:
    """Without ids, all that shows is that each value has just as many of each outcome."""
    codes, counts = cases.outcome.codes + 1, cases.count
    tallies = [np.bincount(codes[rows], None if counts is None else np.nan_to_num(counts[rows])) for rows in stacks]
    same = all(np.array_equal(tally, tallies[0]) for tally in tallies)
    return len(stacks) > 1 and same and tallies[0].sum() >= TELLING_ROWS


def _has_ids(cases: Cases, origin: Origin) -> bool:
    return cases.ids is not None and origin.roles.id_kind == "case"


def unstacked(model: Model, candidates: dict[str, Categories], settings: Settings) -> list[Model]:
    """A model for each value of the model column, if there is one."""
    origin, named = model.origin, is_named(settings.model_column)
    varying = {column: values for column, values in candidates.items() if named or len(values.keys) > 1}
    choices = [varying, *({column: values} for column, values in varying.items() if len(varying) > 1)]
    for columns in filter(None, choices):
        names = model_names(columns, always_bare=named)
        if named and (names.codes < 0).any():
            raise InputError(f"{origin.name}: some rows have no model in {quoted(*columns)}. Fill it in.")
        stacks = rows_by_value(names) if len(names.names) <= limits.MODELS and (names.codes >= 0).all() else []
        recur = _cases_recur(model.cases, stacks, RECURRING_FOR_MODELS)
        if named or recur:
            # An index that runs on through the models does not name the cases.
            cases = model.cases if recur or _has_ids(model.cases, origin) else replace(model.cases, ids=None)
            roles = replace(origin.roles, model_columns=tuple(columns), id=origin.roles.id if cases.ids else ())
            whole = replace(model, cases=cases, origin=replace(origin, roles=roles))
            return [_named(whole.take(rows), names.names[names.codes[rows[0]]]) for rows in stacks]
        if stacks and not _has_ids(model.cases, origin) and _look_stacked(model.cases, stacks):
            column = quoted(next(iter(columns)))
            raise InputError(
                f"{origin.name}: does {column} name {len(stacks)} models that scored the same cases? If so, pass "
                f"--model-column {column}, and name the cases with --id. If not, pass --model-column none."
            )
    return [replace(model, origin=replace(origin, roles=replace(origin.roles, model_columns=())))]


def _named(model: Model, name: str) -> Model:
    return replace(model, name=f"{name} {model.name}" if model.name else name)


def model_names(columns: dict[str, Categories], always_bare: bool) -> Labels:
    """`forest`; for tuning settings, `mtry=2, splitrule=gini`."""
    codes, names = np.zeros(1, np.intp), [""]
    for column, values in columns.items():
        own = values.in_order()
        is_a_setting = (
            not always_bare and "model" not in column.casefold() and not any(name[0].isalpha() for name in own.names)
        )
        written = [f"{column}={name}" if is_a_setting else name for name in own.names]
        if len(columns) == 1:
            return Labels(own.codes, written)
        # A setting may not apply to every model.
        pairs, codes = np.unique(codes * (len(written) + 1) + own.codes + 1, return_inverse=True)
        parts = [(names[pair // (len(written) + 1)], ["", *written][pair % (len(written) + 1)]) for pair in pairs]
        names = [", ".join(filter(None, each)) for each in parts]
    return Labels(codes, names)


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
    if folds and cases.ids and _has_ids(cases, origin) and settings.repeat is None:
        if (repeats := _repeats_across_folds(cases, folds)) > 1:
            return Resampling(repeats, False, folds.codes, cases.ids.numbers)
    return Resampling(1, False, folds.codes if folds else None, None)


def _repeated_cases(
    cases: Cases, stacks: list[Integers], origin: Origin, settings: Settings, checked: bool
) -> Integers | None:
    if cases.ids and _cases_recur(cases, stacks, RECURRING_FOR_REPEATS):
        return cases.ids.numbers
    column, named = quoted(origin.roles.repeat), is_named(settings.repeat)
    could_be = not _has_ids(cases, origin) and _look_stacked(cases, stacks)
    outcomes = cases.outcome.codes
    if named and could_be and cases.count is None:
        if all(np.array_equal(outcomes[rows], outcomes[stacks[0]]) for rows in stacks):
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


def _repeats_across_folds(cases: Cases, folds: Labels) -> int:
    """Such as Fold1.Rep1 to Fold5.Rep3, or folds numbered on: each case is in as many folds, with one outcome."""
    assert cases.ids
    tally, ids = cases.ids.tally(), cases.ids.numbers
    repeats = int(tally.max(initial=0))
    if repeats < 2 or np.count_nonzero(tally == repeats) * repeats < RECURRING_FOR_REPEATS * cases.size:
        return 1
    outcome_of = np.empty(len(tally) + 1, cases.outcome.codes.dtype)
    outcome_of[ids] = cases.outcome.codes
    pairs = np.sort(ids.astype(np.int64) * len(folds.names) + folds.codes)
    return repeats if (outcome_of[ids] == cases.outcome.codes).all() and np.diff(pairs).all() else 1
