"""Which rows are evaluated, and how many are left out for which reason."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.cells.dates import NO_DAY
from reportgen.reading.cells.ids import Ids
from reportgen.reading.groups import Grouping, group_numbers, grouping_of
from reportgen.reading.matching import described, in_same_order, positions_in
from reportgen.reading.models import Cases
from reportgen.reading.outcomes import repeated_id
from reportgen.reading.periods import periods_of
from reportgen.reading.predictions import Rows
from reportgen.reading.scoring import Scored
from reportgen.reading.stacking import Resampling, resampling_of
from reportgen.settings.options import Period, Settings, flag
from reportgen.stats.arrays import Booleans, Floats, Integers, summable

HELD_OUT_FIRST = ("test", "validation", "train")
# An amount is blank because of the outcome if the blank shares of the classes are this far apart, beyond doubt.
BLANK_GAP = 0.1
BLANK_GAP_ERRORS = 4


def reported_part(model: Scored) -> str | None:
    parts = model.cases.parts
    return next(name for name in HELD_OUT_FIRST if name in parts.present()) if parts else None


def part_of(model: Scored, name: str | None) -> Scored | None:
    """None where there are no such rows. An input without a split is all one part, None."""
    parts = model.cases.parts
    if parts is None or name is None:
        return model if name is None else None
    rows = parts.among({name})
    return model if rows.all() else model.take(rows) if rows.any() else None


def reported_rows(model: Scored) -> Scored:
    part = part_of(model, reported_part(model))
    assert part
    return part


class Match(NamedTuple):
    """Another model's rows in the order of the first's."""

    model: Scored
    # Those of its usable rows that the first lacks.
    extra: Cases | None


def matched(first: Scored, other: Scored, repeats: int, by_position: bool) -> Match | None:
    if in_same_order(first, other, by_position):
        return Match(other, None)
    positions = positions_in(first, other, repeats)
    if positions is None:
        return None
    unmatched = other.has_prediction & (other.cases.outcome.codes >= 0)
    unmatched[positions[positions >= 0]] = False
    aligned = other.take(positions)
    return Match(
        replace(aligned, has_prediction=aligned.has_prediction & (positions >= 0)), other.cases.take(unmatched)
    )


@dataclass(frozen=True)
class Selection:
    """The usable rows of one or more models on the same cases."""

    models: list[Scored]
    # Which of the first model's rows these are.
    kept: Booleans
    skipped: dict[str, float]
    resampling: Resampling

    @property
    def cases(self) -> Cases:
        return self.models[0].cases


def common_cases(models: list[Scored], settings: Settings) -> Selection:
    """The test rows that every candidate scored."""
    first, *others = map(reported_rows, models)
    resampling = resampling_of(first.cases, first.origin, settings)
    _check_joined_once(first, resampling.repeats)
    matches = []
    for other in others:
        # An engine's counts come in any order, unless the models' scores stand side by side in them.
        side_by_side = other.origin.source is first.origin.source and not first.origin.roles.model_columns
        match = matched(first, other, resampling.repeats, side_by_side or "counted" not in first.origin.remarks)
        if match is None:
            raise _cannot_match(first, other)
        if not (match.model.has_prediction & first.has_prediction).any():
            raise InputError(f"{described(other)} and {described(first)} have no case in common. Check their ids.")
        matches.append(match)
    selection = usable_rows([first, *(match.model for match in matches)], resampling)
    if selection is None:
        raise InputError(f"{first.origin.name} has no {reported_part(first) or 'usable'} rows with {_needs(first)}.")
    skipped = Counter(selection.skipped)
    skipped["not-in-every-model"] += _number_of_extras([match.extra for match in matches if match.extra])  # type: ignore[assignment]
    if parts := models[0].cases.parts:
        skipped["no-split"] += models[0].cases.number_of(parts.codes < 0)  # type: ignore[assignment]
    return replace(selection, skipped={reason: float(rows) for reason, rows in skipped.items() if rows})


def _needs(model: Scored) -> str:
    more = [name for name, needed in (("a time", model.cases.dates), ("an amount", model.cases.amounts)) if needed]
    return ", ".join(["an outcome", *more]) + " and a prediction" if more else "both an outcome and a prediction"


def _check_joined_once(model: Scored, repeats: int) -> None:
    ids = model.cases.ids
    if ids and model.cases.unmatched is not None and ids.most_rows() > repeats:
        raise repeated_id(model.origin.name, ids)


def _cannot_match(first: Scored, other: Scored) -> InputError:
    if first.cases.ids and other.cases.ids:
        return repeated_id(described(other), max(first.cases.ids, other.cases.ids, key=Ids.most_rows))
    return InputError(
        f"Cannot match the rows of {described(other)} to those of {described(first)}: there is no id, and they do not "
        "list the same outcomes in the same order. Name the column that identifies a case with --id."
    )


def _number_of_extras(extras: list[Cases]) -> float:
    """A case that several other models have counts once."""
    size = max((len(cases.ids.numbering) + 1 for cases in extras if cases.ids), default=0)
    most = np.zeros(size)
    for cases in extras:
        assert cases.ids
        most = np.maximum(most, np.bincount(cases.ids.numbers + 1, cases.count, size))
    return float(most.sum())


def _reasons(models: list[Scored]) -> Iterator[tuple[str, Booleans]]:
    cases = models[0].cases
    if cases.unmatched is not None:
        yield "unmatched", cases.unmatched
    yield "no-outcome", cases.outcome.codes < 0
    if len(models) == 1:
        yield "no-score", ~models[0].has_prediction
    else:
        predictions = sum(model.has_prediction.astype(np.int16) for model in models)
        yield "no-score", predictions == 0  # type: ignore[misc]
        yield "not-in-every-model", predictions < len(models)  # type: ignore[misc]
    for values in cases.amounts.values():
        yield "no-amount", np.isnan(values)
    if cases.dates:
        yield "no-time", cases.dates.days == NO_DAY


def usable_rows(models: list[Scored], resampling: Resampling) -> Selection | None:
    """Of models whose rows are in the same order. None where there are none."""
    first, cases = models[0], models[0].cases
    kept, skipped = np.ones(cases.size, bool), dict[str, float]()
    for reason, rows in _reasons(models):
        if reason == "no-amount" and reason not in skipped:
            _check_blank_amounts(first, kept)
        if (rows := rows & kept).any():
            skipped[reason] = skipped.get(reason, 0) + cases.number_of(rows)
            kept &= ~rows
    if (mass := _mass(cases, kept, first.origin.name)) is not None:
        # So does a weight that is lost beside the largest ones.
        kept[kept] = summable(mass) > 0
    if not kept.any():
        return None
    if not kept.all():
        shared = cases.take(kept)
        models = [replace(replace(model, cases=None).take(kept), cases=shared) for model in models]  # type: ignore[arg-type]
        resampling = resampling.take(kept)
    return Selection(models, kept, skipped, resampling)


def _mass(cases: Cases, rows: Booleans | slice, name: str) -> Floats | None:
    """What each row counts for. A row that counts for nothing is no case."""
    factors = [cases.weight] if cases.squares is not None else [cases.count, cases.weight]
    given = [values[rows] for values in factors if values is not None]
    if not given:
        return None
    mass = given[0] if len(given) == 1 else given[0] * given[1]
    if (total := mass.sum()) and not 1 / limits.TOTAL_WEIGHT <= total <= limits.TOTAL_WEIGHT:
        raise InputError(
            f"{name}: the counts or weights add up to {total:.3g}; the limits are 1e-15 and 1e15. Rescale them."
        )
    return mass


def _check_blank_amounts(model: Scored, rows: Booleans) -> None:
    """Leaving those rows out would leave one class out, and such an amount is not known when a case is scored."""
    outcome = model.rows.outcome
    for option, values in model.cases.amounts.items() if outcome.dtype == bool else ():
        sizes = [model.cases.number_of(rows & (outcome == side)) for side in (True, False)]
        blanks = [model.cases.number_of(rows & (outcome == side) & np.isnan(values)) for side in (True, False)]
        if not all(sizes) or not 0 < sum(blanks) < sum(sizes):
            continue
        share, shares = sum(blanks) / sum(sizes), [blank / size for blank, size in zip(blanks, sizes, strict=True)]
        error = np.sqrt(share * (1 - share) * (1 / sizes[0] + 1 / sizes[1]))
        if 1 in shares or abs(shares[0] - shares[1]) >= max(BLANK_GAP, BLANK_GAP_ERRORS * error):
            raise InputError(
                f"{model.origin.name}: {quoted(model.origin.roles.amounts[option])} is blank for {shares[0]:.0%} of the "
                f"positive cases and {shares[1]:.0%} of the others, so leaving those rows out would bend every figure. "
                f"For {flag(option)}, give every case the amount known when it was scored, or 0 where nothing is at stake."
            )


def rows_of(selection: Selection, settings: Settings, period: Period | None) -> tuple[list[Rows], Grouping | None]:
    """Each model's `Rows`, and the column that made the groups."""
    first, cases, resampling = selection.models[0], selection.cases, selection.resampling
    grouping = grouping_of(cases, first.origin.roles, settings, resampling.repeats)
    weight, squares = _weights(cases, first.origin.name)
    shared = Rows(
        first.rows.outcome,
        count=cases.count,
        weight=weight,
        squares=squares,
        groups=_groups(first, grouping, resampling),
        repeats=resampling.repeats,
        folds=resampling.fold_numbers(),
        periods=periods_of(cases.dates, period) if cases.dates and period else None,
        amounts=cases.amounts,
        segments=cases.segments,
    )
    return [with_own_arrays(shared, model.rows) for model in selection.models], grouping


def with_own_arrays(shared: Rows, own: Rows) -> Rows:
    return replace(shared, score=own.score, predicted=own.predicted, confidence=own.confidence)


def _weights(cases: Cases, name: str) -> tuple[Floats | None, Floats | None]:
    if cases.weight is None or (mass := _mass(cases, slice(None), name)) is None:
        return None, None
    return summable(mass), summable(mass * cases.weight if cases.squares is None else cases.squares, np.ceil)


def _groups(model: Scored, grouping: Grouping | None, resampling: Resampling) -> Integers | None:
    if grouping:
        return group_numbers(grouping.ids, model, resampling.cases)
    if resampling.cases is None:
        return None
    if model.cases.ids and np.array_equal(model.cases.ids.numbers, resampling.cases):
        return group_numbers(model.cases.ids, model, None)
    return np.asarray(np.unique(resampling.cases, return_inverse=True)[1])
