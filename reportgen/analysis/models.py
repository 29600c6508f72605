"""Analyses every model, picks the one to report, and sets it against the baseline."""

from collections.abc import Collection
from typing import NamedTuple

from reportgen.analysis.checks import check_fit
from reportgen.analysis.comparing.baseline import against_saved, check_saved, comparison_of
from reportgen.analysis.comparing.differences import Difference, Figure, SharedRows
from reportgen.analysis.comparing.fairness import fair_criterion
from reportgen.analysis.comparing.league import allowing_for_the_choice, league_of, widening_for_winner
from reportgen.analysis.comparing.mixes import in_the_same_mix
from reportgen.analysis.curves import CURVE_POINTS, FEW_CURVE_POINTS
from reportgen.analysis.many_classes import ManyClassAnalysis
from reportgen.analysis.payoffs import payoff_of
from reportgen.analysis.two_class_details import in_full
from reportgen.analysis.two_classes import TwoClassAnalysis, by_score_of
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import Comparison, Criterion, League, ManyClasses, Model, ThresholdFrom, TwoClasses
from reportgen.reading.predictions import ModelRows, Predictions, Rows
from reportgen.settings.options import Settings
from reportgen.stats.arrays import in_parallel
from reportgen.stats.catalogue import COMPARED
from reportgen.stats.cells import Projection
from reportgen.support import progress


class Analysed(NamedTuple):
    models: list[Model]
    league: League | None = None
    comparison: Comparison | None = None


class Measured(NamedTuple):
    """What is kept of a model once its sweep is gone."""

    results: TwoClasses | ManyClasses
    figures: dict[str, Figure]


class Against(NamedTuple):
    """The baseline, and the comparison with it before any allowance."""

    baseline: Model
    comparison: Comparison
    # The figure that it is judged on, where it scored the same rows.
    paired_figure: Figure | None
    # Whether its rows come in groups.
    grouped: bool


def analyse(predictions: Predictions, settings: Settings, saved_baseline: Evaluation | None = None) -> Analysed:
    check_fit(predictions, settings)
    if saved_baseline:
        check_saved(saved_baseline, predictions.reading, settings)
    candidates = {model.name: model for model in predictions.candidates}
    judged_on = _criterion(predictions.candidates, predictions, settings)
    shared = SharedRows(predictions.candidates[0].test)
    league, others, name = None, {}, predictions.candidates[0].name
    if len(candidates) > 1:
        others = _each_in_brief(predictions, settings, judged_on)
        league = league_of(shared, {name: each.figures[judged_on] for name, each in others.items()}, judged_on)
        name = league.standings[0].name
    reported = _in_full(candidates[name], predictions, settings, COMPARED if predictions.baseline else ())
    runners_up = (
        [Model(each.name, "candidate", others[each.name].results) for each in league.standings[1:]] if league else []
    )
    models = [Model(name, "candidate", reported.results), *runners_up]
    if saved_baseline:
        baseline, comparison = against_saved(reported.results, saved_baseline, settings, judged_on)
        against = Against(baseline, comparison, None, bool(saved_baseline.reading.groups))
    elif predictions.baseline:
        against = _against_rows(reported, shared, predictions, settings)
    else:
        return Analysed(models, league)
    rivals = [each.figures[judged_on] for each in others.values()]
    paired_figure = against.paired_figure if against.comparison.judged_on == judged_on else None
    comparison = allowing_for_the_choice(against.comparison, widening_for_winner(shared, rivals, paired_figure))
    # This comes last: what it adds to the range is the same for every candidate, so the choice must not widen it.
    if isinstance(reported.results, ManyClasses) and isinstance(theirs := against.baseline.results, ManyClasses):
        comparison = in_the_same_mix(comparison, reported.results, theirs, grouped=against.grouped)
    return Analysed([*models, against.baseline], league, comparison)


def _criterion(models: list[ModelRows], predictions: Predictions, settings: Settings) -> Criterion:
    """What the decision is for."""
    if predictions.reading.positive is None:
        return "accuracy"
    if all(payoff_of(settings, model.test) for model in models):
        return "gain"
    if any(model.test.score is None for model in models):
        return "balanced_accuracy"
    return "auc" if settings.capacity is None else "tp"


def _analysis(
    model: ModelRows, predictions: Predictions, settings: Settings, *, compared: bool, onto: Projection | None = None
) -> TwoClassAnalysis | ManyClassAnalysis:
    if predictions.reading.positive is None:
        return ManyClassAnalysis(model, settings, predictions.reading.classes)
    projection = onto or Projection(settings.prevalence, settings.population)
    alone = len(predictions.candidates) == 1 and predictions.baseline is None
    return TwoClassAnalysis(model, settings, by_score_of(model, settings, projection, by_row=compared, alone=alone))


def _each_in_brief(predictions: Predictions, settings: Settings, judged_on: Criterion) -> dict[str, Measured]:
    def in_brief(model: ModelRows) -> Measured:
        progress.stage(f"Evaluating {model.name}")
        analysis = _analysis(model, predictions, settings, compared=judged_on == "auc")
        summary = analysis.summary(FEW_CURVE_POINTS) if isinstance(analysis, TwoClassAnalysis) else analysis.summary()
        return Measured(summary, analysis.figures([judged_on]))

    models = predictions.candidates
    measured = in_parallel(in_brief, models, len(models[0].test.outcome))
    return {model.name: each for model, each in zip(models, measured, strict=True)}


def _in_full(model: ModelRows, predictions: Predictions, settings: Settings, wanted: Collection[str]) -> Measured:
    progress.stage("Working out the statistics")
    analysis = _analysis(model, predictions, settings, compared=bool(wanted))
    rounded = "rounded" in predictions.reading.remarks
    results = in_full(analysis, rounded=rounded) if isinstance(analysis, TwoClassAnalysis) else analysis.in_full()
    return Measured(results, analysis.figures(wanted) if wanted else {})


def _against_rows(reported: Measured, shared: SharedRows, predictions: Predictions, settings: Settings) -> Against:
    model, paired = predictions.baseline, predictions.paired
    assert model
    progress.stage("Evaluating the baseline")
    baseline, threshold_from = _baseline(model, reported.results, predictions, settings)
    wanted = _criterion([*predictions.candidates, model], predictions, settings)
    judged_on = fair_criterion(wanted, reported.results, baseline.results)
    their_rows = shared if paired else SharedRows(model.test)

    def difference(name: str) -> Difference:
        own, theirs = reported.figures[name], baseline.figures[name]
        return shared.paired(own, theirs) if paired else shared.unpaired(own, their_rows, theirs)

    names = [name for name in reported.figures if name in baseline.figures]
    differences = dict(zip(names, in_parallel(difference, names, len(model.test.outcome)), strict=True))
    return Against(
        Model(model.name, "baseline", baseline.results),
        comparison_of(differences, judged_on, paired, threshold_from),
        baseline.figures[judged_on] if paired else None,
        model.test.groups is not None,
    )


def _onto_the_same_cases(theirs: Rows, own: TwoClasses) -> Projection:
    """As many, and as many of them positive. Otherwise a test with more positives would pass for a better model."""
    cases, prevalence = (own.decision.expected[name].number for name in ("cases", "prevalence"))
    has_both_classes = theirs.outcome.any() and not theirs.outcome.all() and 0 < prevalence < 1
    return Projection(prevalence if has_both_classes else None, cases)


def _baseline(
    model: ModelRows, own: TwoClasses | ManyClasses, predictions: Predictions, settings: Settings
) -> tuple[Measured, ThresholdFrom]:
    """It follows the same rule, on like cases. A threshold that is not on its scale becomes the same workload."""
    onto = None if predictions.paired or isinstance(own, ManyClasses) else _onto_the_same_cases(model.test, own)
    analysis = _analysis(model, predictions, settings, compared=True, onto=onto)
    threshold_from: ThresholdFrom = "same-rule"
    if isinstance(analysis, ManyClassAnalysis):
        return Measured(analysis.as_baseline(), analysis.figures(COMPARED)), threshold_from
    if isinstance(own, TwoClasses) and analysis.has_scores:
        same_scale = own.scores == "probabilities" and analysis.probabilities
        is_fixed = own.decision.rule in ("default", "given", "predicted")
        if settings.baseline_threshold is not None:
            analysis, threshold_from = analysis.at_threshold(settings.baseline_threshold), "given"
        elif not analysis.ranking.sweep.has_both_classes or (is_fixed and not same_scale):
            analysis, threshold_from = analysis.at_share(own.decision.expected["share_flagged"].number), "same-workload"
    return Measured(analysis.summary(CURVE_POINTS), analysis.figures(COMPARED)), threshold_from
