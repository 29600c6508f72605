"""What a switch changes: who is treated differently, and both models in every segment and period."""

from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.breakdowns.pooling import Partition, each_part
from reportgen.analysis.breakdowns.publishing import Breakdowns, breakdowns_of, may_tell_money
from reportgen.analysis.breakdowns.withholding import WITHHELD, coarse
from reportgen.analysis.comparing.differences import Figure, SharedRows
from reportgen.analysis.routing import as_a_score, total_cost
from reportgen.analysis.treatment import Treatment
from reportgen.evaluation.affected import Changes, PartChange
from reportgen.evaluation.goal import standing_of
from reportgen.evaluation.results import Comparison, Criterion
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Booleans, Floats, Integers, Numbers
from reportgen.stats.distributions import Z, holm
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.ranking import auc_influence_by_row, auc_of

# By the goal: what stands for it within a segment. Any other goal goes by the model's skill.
_IN_PARTS = {"gain": "gain", "cost": "gain", "tp": "recall", "recall": "recall", "tn": "specificity"}
_SKILLS = ("auc", "balanced_accuracy", "accuracy")
# A test has a power of 80% where the true lead is this many standard errors.
POWERFUL = 2.8
# A lead under this share of its range's reach is next to nothing.
NEXT_TO_NOTHING = 0.25
COARSE_STEP = 0.01


def changes_of(new: Treatment, old: Treatment, scored: Booleans | None, criterion: Criterion) -> Changes:
    """`scored` marks the rows of `new` that `old` has, unless it has all."""
    breakdowns, is_whole = breakdowns_of(new.rows), scored is None
    named = [(None, breakdowns.periods), *breakdowns.segments.items()]
    partitions = {column: each for column, each in named if each and each.names}
    may_tell = _may_tell_money(new, old, scored, breakdowns, partitions)
    if scored is not None:
        new = new.part(np.flatnonzero(scored))
        partitions = {column: each._replace(codes=each.codes[scored]) for column, each in partitions.items()}
    parts = []
    for column, partition in partitions.items():
        filled = [(place, members) for place, members in enumerate(partition.members()) if len(members)]
        measured = each_part(lambda members: _both(new, old, members), [members for _, members in filled])
        for (place, _), (baseline, differences) in zip(filled, measured, strict=True):
            if "gain" in baseline and not may_tell[column][place]:
                baseline["gain"], differences["gain"] = WITHHELD, (WITHHELD, None)
            judged_on = _judged_on(criterion, differences, is_rounded=column in breakdowns.rounded)
            leads = {name: lead for name, (lead, _) in differences.items()}
            part = PartChange(column, partition.names[place], baseline, leads, judged_on, differences[judged_on][1])
            # Shares of the rows that both scored, or of rounded segments, would give counts away.
            parts.append(part if is_whole and column not in breakdowns.rounded else _coarse(part))
    return Changes(_counts(new, old), _corrected(parts))


def _total(values: Numbers, rows: Rows) -> float:
    return float(np.sum(values if rows.mass is None else values * rows.mass)) / rows.repeats


def _counts(new: Treatment, old: Treatment) -> Metrics:
    if new.flags is None:
        rows = {"newly_right": new.right > old.right, "newly_wrong": new.right < old.right}
    else:
        # Two draws among ties are made apart.
        moved = {"newly_flagged": new.flags * (1.0 - old.flags), "no_longer_flagged": old.flags * (1.0 - new.flags)}
        rows = {
            name + end: each * (new.rows.outcome if end else 1)
            for name, each in moved.items()
            for end in ("", "_positives")
        }
    return {name: Estimate(_total(each, new.rows)) for name, each in rows.items()}


def _both(
    new: Treatment, old: Treatment, members: Integers
) -> tuple[Metrics, dict[str, tuple[Estimate, float | None]]]:
    """The current model's figures, and each difference with its p-value."""
    new, old = new.part(members), old.part(members)
    own, theirs, shared = _figures(new), _figures(old), SharedRows(new.rows)
    differences = {name: shared.paired(own[name], theirs[name]) for name in own if name in theirs}
    baseline = {name: figure.estimate for name, figure in theirs.items()}
    return baseline, {name: (each.estimate, each.p_value.value) for name, each in differences.items()}


def _figures(treated: Treatment) -> dict[str, Figure]:
    rows, right, everyone = treated.rows, treated.right, np.ones(len(treated.rows.outcome), dtype=bool)
    figures = {"accuracy": _mean(right, everyone, rows)}
    if treated.costs is not None:
        # What the answers bring, against making no mistake.
        figures["gain"] = as_a_score(total_cost(rows, rows.predicted, treated.costs))
    if treated.flags is None:
        return figures
    recall, specificity = _mean(right, rows.outcome, rows), _mean(right, ~rows.outcome, rows)
    figures |= {"recall": recall, "specificity": specificity}
    if (worth := treated.worth_of_flags()) is not None:
        gains, size = worth * treated.flags, _total(everyone, rows)
        gain = _total(gains, rows)
        figures["gain"] = Figure(Estimate(gain), lambda: gains - gain / size)
    ranking = changed(treated.ranking, payoff=None, by_row=True)
    if ranking.sweep.has_both_classes:
        balanced = (recall.estimate.number + specificity.estimate.number) / 2
        figures["balanced_accuracy"] = Figure(
            Estimate(balanced), lambda: (recall.influence() + specificity.influence()) / 2
        )
    if ranking.sweep.has_both_classes and treated.has_scores:
        auc = auc_of(ranking.sweep).value
        figures["auc"] = Figure(
            Estimate(auc), lambda: auc_influence_by_row(ranking.sweep, auc, ranking.positions, rows.outcome)
        )
    return figures


def _mean(values: Floats, among: Booleans, rows: Rows) -> Figure:
    size = _total(among, rows)
    mean = Estimate(_total(values * among, rows) / size) if size else Estimate(reason="too-few")
    return Figure(mean, lambda: (values - mean.number) * among / size)


def _judged_on(criterion: Criterion, differences: dict[str, tuple[Estimate, float | None]], *, is_rounded: bool) -> str:
    wanted = _IN_PARTS.get(criterion, criterion)
    if wanted in differences and differences[wanted][0].value is not None and not (is_rounded and wanted == "gain"):
        return wanted
    return next(name for name in _SKILLS if name in differences)


def _may_tell_money(
    new: Treatment,
    old: Treatment,
    scored: Booleans | None,
    breakdowns: Breakdowns,
    partitions: dict[str | None, Partition],
) -> dict[str | None, Booleans]:
    """For each set: whether either model's gain, or their difference, rests on enough amounts."""
    payoff = new.ranking.payoff
    if payoff is None or not payoff.per_case:
        return {column: np.ones(len(each.names), dtype=bool) for column, each in partitions.items()}
    theirs = np.zeros(len(new.flags))
    theirs[slice(None) if scored is None else scored] = old.flags
    own = new.flags if scored is None else new.flags * scored
    has_amount = np.where(
        new.rows.outcome, *(np.ndim(each) > 0 and each != 0 for each in (payoff.hit, payoff.false_alarm))
    )
    exact = {column: each for column, each in partitions.items() if column not in breakdowns.rounded}
    told = [
        may_tell_money(list(exact.values()), has_amount & rows, new.rows)
        for rows in (own > 0, theirs > 0, own != theirs, own != new.flags)
    ]
    found = {column: np.logical_and.reduce(each) for column, each in zip(exact, zip(*told, strict=True), strict=True)}
    return {column: found.get(column, np.zeros(len(each.names), dtype=bool)) for column, each in partitions.items()}


def _coarse(part: PartChange) -> PartChange:
    def kept(metrics: Metrics) -> Metrics:
        names = [name for name in metrics if name in ("auc", part.judged_on)]
        return {name: metrics[name] if name == "gain" else coarse(metrics[name], COARSE_STEP) for name in names}

    return replace(part, baseline=kept(part.baseline), differences=kept(part.differences))


def _corrected(parts: list[PartChange]) -> list[PartChange]:
    tested = {place: part.p_value for place, part in enumerate(parts) if part.column and part.p_value is not None}
    adjusted = dict(zip(tested, holm(list(tested.values())), strict=True))
    return [replace(part, p_value=adjusted.get(place)) for place, part in enumerate(parts)]


def with_rows_needed(comparison: Comparison, rows: float) -> Comparison:
    """The range shrinks with the root of the rows, and a lead per case stays as it is."""
    low, high = comparison.lead.bounds
    if not (comparison.paired and low < high and standing_of(comparison.lead) == "too-close"):
        return comparison
    reach, lead = (high - low) / 2, abs(comparison.lead.number)
    if lead < NEXT_TO_NOTHING * reach:
        return replace(comparison, rows_needed=(int(float(f"{4 * rows:.2g}")), "to-halve"))
    return replace(comparison, rows_needed=(int(float(f"{rows * (POWERFUL * reach / Z / lead) ** 2:.2g}")), "to-show"))
