"""Which rows are evaluated, and how many are left out for which reason."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.assembly.matching import Match, described, matched
from reportgen.reading.assembly.resampling import Resampling, resampling_of
from reportgen.reading.loading.model import Cases
from reportgen.reading.loading.outcomes import repeated_id
from reportgen.reading.meaning.outputs import Scored
from reportgen.reading.values.dates import NO_DAY
from reportgen.reading.values.ids import Ids
from reportgen.settings.options import Settings, flag
from reportgen.stats.arrays import Booleans, exact_step

HELD_OUT_FIRST = ("test", "validation", "train")
# An amount is blank because of the outcome if the blank shares of the classes are this far apart, beyond doubt.
BLANK_GAP = 0.1
BLANK_GAP_ERRORS = 4


def reported_part(model: Scored) -> str | None:
    """None for an input without a split."""
    present = model.cases.parts.present() if model.cases.parts else {}
    return next((name for name in HELD_OUT_FIRST if name in present), None)


def part_of(model: Scored, name: str) -> Scored | None:
    rows = model.cases.parts.among({name}) if model.cases.parts else None
    if rows is None or not rows.any():
        return None
    return model if rows.all() else model.take(rows)


def reported_rows(model: Scored) -> Scored:
    name = reported_part(model)
    return (part_of(model, name) if name else None) or model


@dataclass(frozen=True)
class Selection:
    """The usable rows of one or more models on the same cases."""

    models: list[Scored]
    # The first model before any row was left out, and which of its rows are kept.
    whole: Scored
    kept: Booleans
    skipped: dict[str, float]
    resampling: Resampling

    @property
    def cases(self) -> Cases:
        return self.models[0].cases


def common_cases(models: list[Scored], settings: Settings) -> Selection:
    """The test rows that every candidate scored."""
    first = reported_rows(models[0])
    resampling = resampling_of(first.cases, first.origin, settings)
    ids = first.cases.ids
    if ids and first.cases.unmatched is not None and ids.most_rows() > resampling.repeats:
        raise repeated_id(first.origin.name, ids)
    matches = [_match_of(first, reported_rows(other), resampling, settings) for other in models[1:]]
    selection = usable_rows([first, *(match.model for match in matches)], resampling)
    if selection is None:
        needs = [name for name, needed in (("a time", first.cases.dates), ("an amount", first.cases.amounts)) if needed]
        raise InputError(
            f"{first.origin.name} has no {reported_part(first) or 'usable'} rows with "
            f"{', '.join(['an outcome', *needs])} and a prediction. Check those columns."
        )
    everything, skipped = models[0].cases, dict(selection.skipped)
    extras = _number_of_extras([match.extra for match in matches if match.extra])
    skipped["not-in-every-model"] = skipped.get("not-in-every-model", 0) + extras
    if everything.parts:
        skipped["no-split"] = everything.number_of(everything.parts.codes < 0)
    return replace(selection, skipped={reason: rows for reason, rows in skipped.items() if rows})


def _match_of(first: Scored, other: Scored, resampling: Resampling, settings: Settings) -> Match:
    # An engine's counts come in any order, unless the models' scores stand side by side in them.
    side_by_side = other.origin.source is first.origin.source and not first.origin.roles.model_columns
    match = matched(first, other, resampling.repeats, side_by_side or "counted" not in first.origin.remarks)
    if match is None and first.cases.ids and other.cases.ids:
        raise repeated_id(described(other), max(first.cases.ids, other.cases.ids, key=Ids.most_rows))
    if match is None:
        raise InputError(
            f"Cannot match the rows of {described(other)} to those of {described(first)}: there is no id, and they do "
            "not list the same outcomes in the same order. Name the column that identifies a case with --id."
        )
    if not (match.model.has_prediction & first.has_prediction).any():
        raise InputError(f"{described(other)} and {described(first)} have no case in common. Check their ids.")
    if (
        match.extra
        and (repeats := resampling_of(other.cases, other.origin, settings, False).repeats) < resampling.repeats
    ):
        raise InputError(
            f"{described(first)} scores each case {resampling.repeats} times, and {described(other)} only {repeats}. "
            "Keep the same repeats for every model."
        )
    return match


def _number_of_extras(extras: list[Cases]) -> float:
    """A case that several other models have counts once."""
    tallies = [
        np.bincount(each.ids.numbers + 1, each.count, len(each.ids.numbering) + 1)
        for each in extras
        if each.ids and each.size
    ]
    return float(np.max(tallies, axis=0).sum()) if tallies else 0


def _lacking(models: list[Scored]) -> Iterator[tuple[str, Booleans]]:
    """A row is counted under the first reason that it has."""
    cases = models[0].cases
    if cases.unmatched is not None:
        yield "unmatched", cases.unmatched
    yield "no-outcome", cases.outcome.codes < 0
    yield "no-score", ~np.logical_or.reduce([model.has_prediction for model in models])
    if len(models) > 1:
        yield "not-in-every-model", ~np.logical_and.reduce([model.has_prediction for model in models])
    if cases.amounts:
        yield "no-amount", np.logical_or.reduce([np.isnan(values) for values in cases.amounts.values()])
    if cases.dates:
        yield "no-time", cases.dates.days == NO_DAY


def usable_rows(models: list[Scored], resampling: Resampling) -> Selection | None:
    """Of models whose rows are in the same order. None where there are none."""
    first, cases = models[0], models[0].cases
    kept, skipped = np.ones(cases.size, bool), {}
    for reason, lacking in _lacking(models):
        if lacking.any() and (rows := lacking & kept).any():
            if reason == "no-amount":
                _check_blank_amounts(first, kept)
            skipped[reason] = cases.number_of(rows)
            kept &= ~rows
    if (mass := cases.mass()) is not None:
        _check_total(float(mass.sum(where=kept)), first.origin.name)
        # A row that counts for nothing is no case, nor is one whose weight is lost beside the largest ones.
        step = exact_step(float(mass.max(where=kept, initial=0)), int(np.count_nonzero(kept)))
        kept &= mass > (0 if cases.weight is None else step / 2)
    if not kept.any():
        return None
    if not kept.all():
        shared, resampling = cases.take(kept), resampling.take(kept)
        models = [model.on(shared, kept) for model in models]
    return Selection(models, first, kept, skipped, resampling)


def _check_total(total: float, name: str) -> None:
    if total and not 1 / limits.TOTAL_WEIGHT <= total <= limits.TOTAL_WEIGHT:
        raise InputError(
            f"{name}: the counts or weights add up to {total:.3g}; the limits are 1e-15 and 1e15. Rescale them."
        )


def _check_blank_amounts(model: Scored, rows: Booleans) -> None:
    """Leaving those rows out would leave one class out, and such an amount is not known when a case is scored."""
    cases, outcome = model.cases, model.rows.outcome
    if outcome.dtype != bool:
        return
    sides = [rows & outcome, rows & ~outcome]
    sizes = np.array([cases.number_of(side) for side in sides])
    for option, values in cases.amounts.items():
        blanks = np.array([cases.number_of(side & np.isnan(values)) for side in sides])
        if sizes.all() and 0 < (share := blanks.sum() / sizes.sum()) < 1:
            positives, others = blanks / sizes
            error = np.sqrt(share * (1 - share) * (1 / sizes).sum())
            if 1 in (positives, others) or abs(positives - others) >= max(BLANK_GAP, BLANK_GAP_ERRORS * error):
                raise InputError(
                    f"{model.origin.name}: {quoted(model.origin.roles.amounts[option])} is blank for {positives:.0%} "
                    f"of the positive cases and {others:.0%} of the others, so leaving those rows out would bend "
                    f"every figure. For {flag(option)}, give every case the amount known when it was scored, or 0 "
                    "where nothing is at stake."
                )
