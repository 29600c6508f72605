"""The reported model against the predictions of the one in use."""

from dataclasses import replace as changed
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.comparing.changes import changes_of
from reportgen.analysis.comparing.differences import Difference, Figure, SharedRows, flat
from reportgen.analysis.comparing.influences import GOAL
from reportgen.analysis.curves import CURVE_POINTS
from reportgen.analysis.many_classes import ManyClassAnalysis
from reportgen.analysis.run import Measured, Run, figure_name
from reportgen.analysis.treatment import Treatment
from reportgen.evaluation.goal import OUT_OF_REACH, Goal
from reportgen.evaluation.results import Comparison, Criterion, ManyClasses, Model, ThresholdFrom, TwoClasses
from reportgen.reading.predictions import ModelRows, Rows
from reportgen.stats.arrays import Floats, in_parallel, ratio
from reportgen.stats.catalogue import COMPARED
from reportgen.stats.cells import Projection
from reportgen.stats.estimate import Estimate
from reportgen.support import progress

WANTED = (*COMPARED, "auc_within_folds", GOAL)
# By option: the outcome on which that amount is paid. An action is paid for on both.
_PAID_ON = {"cost_fn": True, "case_value": True, "cost_fp": False}


class Against(NamedTuple):
    """The baseline, and the comparison with it before any allowance."""

    baseline: Model
    comparison: Comparison
    # The figure that it is judged on, where it scored all of the same rows.
    paired_figure: Figure | None
    # Whether its rows come in groups.
    grouped: bool
    # Where it is paired.
    treatment: Treatment | None = None


def against_rows(run: Run, model: ModelRows, reported: Measured, shared: SharedRows) -> Against:
    """`reported` is what was measured of `model`, on the `shared` rows."""
    predictions, current = run.predictions, run.predictions.baseline
    assert current
    progress.stage("Evaluating the baseline")
    goal, paired, left_out = run.goal_for([*predictions.candidates, current]), predictions.paired, 0.0
    own = reported.figures
    if predictions.scored_by_baseline is not None:
        both_scored = changed(model, test=model.test.take(predictions.scored_by_baseline))
        own = run.analysis_of(both_scored, goal, by_row=True).figures(WANTED)
        shared, left_out = SharedRows(both_scored.test), model.test.size - both_scored.test.size
    if not paired:
        current = changed(current, test=_at_the_same_amounts(current.test, model.test))
    baseline, threshold_from = _measured(run, current, reported.results, goal)
    their_rows = shared if paired else SharedRows(current.test)

    def difference(name: str) -> Difference:
        first, second = own[name], baseline.figures[name]
        return shared.paired(first, second) if paired else shared.unpaired(first, their_rows, second)

    names = [name for name in own if name in baseline.figures]
    differences = dict(zip(names, in_parallel(difference, names, len(current.test.outcome)), strict=True))

    def lead_on(criterion: Criterion) -> Estimate:
        name = figure_name(criterion)
        if name not in differences or (criterion == "share_answered" and not paired):
            return Estimate(reason="other-mix")
        if baseline.figures[name].estimate is OUT_OF_REACH and reported.results.rule:
            # Reaching the floor at all is the lead, wherever the threshold ends up.
            return goal.score_as_it_stands(reported.results.rule)
        return differences[name].estimate

    judged_on = goal.judged_on(reported.results, baseline.results, lead_on)
    comparison = Comparison(
        judged_on,
        lead_on(judged_on),
        paired,
        flat(differences),
        threshold_from,
        left_out=left_out,
        has_restated_amounts=not paired and bool(current.test.amounts),
    )
    theirs = baseline.treatment if paired else None
    if theirs and reported.treatment:
        changes = changes_of(reported.treatment, theirs, predictions.scored_by_baseline, judged_on)
        comparison = replace(comparison, changes=changes)
    paired_figure = baseline.figures[figure_name(judged_on)] if paired and not left_out else None
    is_grouped = current.test.groups is not None
    return Against(Model(current.name, "baseline", baseline.results), comparison, paired_figure, is_grouped, theirs)


def _at_the_same_amounts(theirs: Rows, own: Rows) -> Rows:
    """Each column scaled to this test's mean. Otherwise a test with larger amounts would pass for a better model."""

    def mean(rows: Rows, option: str) -> float:
        paid = rows.outcome == _PAID_ON[option] if option in _PAID_ON else np.ones(len(rows.outcome), dtype=bool)
        weights = paid * (1.0 if rows.mass is None else rows.mass)
        return float(ratio(np.sum(weights * rows.amounts[option]), weights.sum()))

    def scaled(option: str) -> Floats:
        factor = ratio(mean(own, option), mean(theirs, option))
        return np.asarray(theirs.amounts[option] * (factor if np.isfinite(factor) else 1))

    return changed(theirs, amounts={option: scaled(option) for option in theirs.amounts})


def _onto_the_same_cases(theirs: Rows, own: TwoClasses) -> Projection:
    """As many, and as many of them positive. Otherwise a test with more positives would pass for a better model."""
    cases, prevalence = (own.decision.expected[name].number for name in ("cases", "prevalence"))
    has_both_classes = theirs.outcome.any() and not theirs.outcome.all() and 0 < prevalence < 1
    return Projection(prevalence if has_both_classes else None, cases)


def _measured(run: Run, model: ModelRows, own: TwoClasses | ManyClasses, goal: Goal) -> tuple[Measured, ThresholdFrom]:
    """It follows the same rule, on like cases. A threshold that is not on its scale becomes the same workload."""
    settings, is_paired = run.settings, run.predictions.paired
    onto = None if is_paired or isinstance(own, ManyClasses) else _onto_the_same_cases(model.test, own)
    analysis = run.analysis_of(model, goal, by_row=True, onto=onto)
    threshold_from: ThresholdFrom = "same-rule"
    if isinstance(analysis, ManyClassAnalysis):
        return Measured(analysis.as_baseline(), analysis.figures(WANTED), run.treatment(analysis)), threshold_from
    if isinstance(own, TwoClasses) and analysis.has_scores:
        same_scale = own.scores == "probabilities" and analysis.probabilities
        is_fixed = own.decision.rule in ("default", "given", "predicted")
        if settings.baseline_threshold is not None:
            analysis, threshold_from = analysis.at_threshold(settings.baseline_threshold), "given"
        elif not analysis.ranking.sweep.has_both_classes or (is_fixed and not same_scale):
            analysis, threshold_from = analysis.at_share(own.decision.expected["share_flagged"].number), "same-workload"
    results = analysis.summary(CURVE_POINTS)
    if isinstance(own, TwoClasses) and own.under_the_list and own.top_of_list and analysis.has_scores:
        as_long = analysis.at_share(own.top_of_list.metrics["share_flagged"].number)
        results = replace(results, top_of_list=as_long.tuning.point(as_long.choice.selection, as_long.choice.selection))
    return Measured(results, analysis.figures(WANTED), run.treatment(analysis)), threshold_from
