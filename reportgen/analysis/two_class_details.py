"""What only the reported model gets, if it looks for one class: money, other rules, curves and breakdowns."""

import math

import numpy as np
from msgspec.structs import replace

from reportgen.analysis import curves
from reportgen.analysis.breakdowns.folds import fold_spread
from reportgen.analysis.breakdowns.parts import TwoClassParts
from reportgen.analysis.breakdowns.periods import timeline_of
from reportgen.analysis.breakdowns.publishing import Breakdowns, breakdowns_of
from reportgen.analysis.breakdowns.segments import two_class_segments
from reportgen.analysis.breakdowns.shifts import shift_of
from reportgen.analysis.breakdowns.withholding import without_telling_money
from reportgen.analysis.calibration import calibration_of, is_graded, production_calibration
from reportgen.analysis.comparing.differences import SharedRows
from reportgen.analysis.comparing.influences import decision_figures
from reportgen.analysis.deciding import alternatives
from reportgen.analysis.deciding.money import money_of
from reportgen.analysis.deciding.points import capacity_points, threshold_points
from reportgen.analysis.deciding.review import review_of
from reportgen.analysis.drift import score_drift
from reportgen.analysis.figures import MONEY, measured
from reportgen.analysis.payoffs import payoff_of
from reportgen.analysis.ranking import Ranking, Selection, are_probabilities, by_score, by_value
from reportgen.analysis.samples import net_benefit_at, score_metrics
from reportgen.analysis.two_classes import TwoClassAnalysis
from reportgen.errors import InputError
from reportgen.evaluation.decisions import Decision, Money, OperatingPoint, OperatingPoints, Optimum
from reportgen.evaluation.parts import FoldSpread, Sample
from reportgen.evaluation.results import TwoClasses, UnderTheList
from reportgen.evaluation.top_of_list import wastes_the_ranking
from reportgen.settings.capacity import limit_of
from reportgen.stats.arrays import Integers, dot
from reportgen.stats.estimate import Estimate
from reportgen.stats.intervals import difference
from reportgen.stats.ranking import auc_of


def in_full(analysis: TwoClassAnalysis, *, rounded: bool) -> TwoClasses:
    """`rounded` says that an engine has rounded the scores."""
    results, sweep, breakdowns = analysis.summary(), analysis.ranking.sweep, breakdowns_of(analysis.rows)
    review = review_of(analysis.tuning, analysis.choice.selection, analysis.settings, by_value=analysis.ranks_by_value)
    decision = replace(results.decision, money=_money(analysis), review=review)
    results = replace(results, decision=decision, chances=analysis.calibrated.table if analysis.calibrated else None)
    if review:
        band = {"reviewed": Estimate(review.review.cases), "reviewed_positives": Estimate(review.review.positives)}
        results = replace(results, test=replace(results.test, metrics=analysis.metrics | band))
    if analysis.has_scores and analysis.settings.score_kind is None and analysis.settings.direction == "higher":
        above, within_or_above = sweep.cells(sweep.cuts_at([math.nextafter(1, 2), 0])).flagged
        results = replace(results, outside_unit=float((above + sweep.total - within_or_above) / sweep.total))
    if rounded and sweep.has_both_classes:
        (tied,) = sweep.summed(lambda block: [dot(block.pos, block.neg)])
        results = replace(results, rounding_error=float(tied) / (2 * sweep.positives * sweep.negatives))
    if analysis.has_scores and sweep.has_both_classes:
        results = _with_alternatives(analysis, results)
        results = _with_curves(analysis, results, breakdowns)
    results = _with_training(analysis, _with_breakdowns(analysis, results, breakdowns))
    return replace(
        results,
        folds=_folds(analysis),
        disagreements=_disagreements(analysis),
        under_the_list=_under_the_list(analysis, results, breakdowns),
    )


def _under_the_list(analysis: TwoClassAnalysis, results: TwoClasses, breakdowns: Breakdowns) -> UnderTheList | None:
    top, wants_ranking = results.top_of_list, analysis.settings.purpose == "rank" or wastes_the_ranking(results)
    if top is None or top.threshold is None or results.decision.rule != "default" or not wants_ranking:
        return None
    listed = analysis.at_threshold(top.threshold)
    again = _with_training(listed, _with_breakdowns(listed, results, breakdowns))
    return UnderTheList(again.train, again.segments, again.timeline, _disagreements(listed))


def _money(analysis: TwoClassAnalysis) -> Money | None:
    money = money_of(analysis.tuning, analysis.choice, analysis.settings)
    if money is None or not analysis.ranks_by_value:
        return money and replace(money, amount_follows_outcome=analysis.amount_follows_outcome)
    on_score = analysis.choice_by_score
    own, other = (
        decision_figures(tuning, choice, analysis.metrics, ["gain"], analysis.goal)["gain"]
        for tuning, choice in ((analysis.tuning, analysis.own_choice), (analysis.by_score, on_score))
    )
    projected = measured(analysis.ranking, on_score.selection, analysis.projection)
    counted = measured(analysis.ranking, on_score.selection, ranged=())
    counted |= {name: projected[name] for name in MONEY if name in projected}
    point = OperatingPoint(on_score.decision.threshold, on_score.decision.expected, counted)
    return replace(money, by_score=point, lead_over_score=SharedRows(analysis.rows).paired(own, other).estimate)


def _disagreements(analysis: TwoClassAnalysis) -> float | None:
    rows = analysis.rows
    if rows.score is None or rows.predicted is None:
        return None
    differing = (analysis.choice.selection.flags() > 0) != rows.predicted
    return float(differing.sum() if rows.count is None else rows.count[differing].sum()) / rows.repeats


def _with_alternatives(analysis: TwoClassAnalysis, results: TwoClasses) -> TwoClasses:
    can_tune = analysis.tuning.source.sweep.has_both_classes
    balanced = alternatives.most_informed(analysis.by_score, analysis.choice_by_score.selection)
    listed = alternatives.top_of_list(analysis.by_score)
    if analysis.flattery and results.decision.rule == "default":
        listed = analysis.by_score.deflated(listed, *analysis.flattered(listed))
    top = analysis.by_score.point(listed, analysis.choice_by_score.selection)
    has_one_threshold = can_tune and results.decision.threshold is not None
    optima = alternatives.optima_of(analysis.tuning, analysis.choice.selection) if has_one_threshold else []
    return replace(
        results,
        top_of_list=top,
        balanced=balanced,
        optima=optima,
        points=_points(analysis, results.decision, optima, top),
        cut_offs=alternatives.cut_offs_of(analysis.ranking),
    )


def _points(
    analysis: TwoClassAnalysis, decision: Decision, optima: list[Optimum], top: OperatingPoint
) -> OperatingPoints:
    batches = analysis.choice.batches
    if batches and batches.per_period:
        return capacity_points(analysis.tuning, batches, limit_of(str(analysis.settings.capacity)), analysis.choice)
    others = {
        "top-of-list": None if analysis.ranks_by_value else top,
        "assured": decision.assured,
        "filled": decision.capacity and decision.capacity.filled,
        "review": decision.review if decision.review and decision.review.by_value == analysis.ranks_by_value else None,
    }
    named = {name: each.threshold for name, each in others.items() if each and each.threshold is not None}
    return threshold_points(analysis.tuning, analysis.choice, {each.goal: each.threshold for each in optima} | named)


def _with_curves(analysis: TwoClassAnalysis, results: TwoClasses, breakdowns: Breakdowns) -> TwoClasses:
    ranking, sweep = analysis.ranking, analysis.ranking.sweep
    histogram = curves.histogram_of(ranking, analysis.probabilities)
    on_score = None if analysis.ranks_by_value else results.decision.threshold
    blur, by_value = ranking.blur(analysis.choice_by_score.selection), analysis.tuning.test
    priced = [(sweep, blur), *([(by_value.sweep, by_value.blur(analysis.choice.selection))] * analysis.ranks_by_value)]
    results = replace(
        results,
        depths=curves.depths_of(sweep, np.arange(1, 11) / 10, *priced),
        histogram=histogram,
        by_threshold=curves.by_threshold(ranking, analysis.projection, histogram, on_score, blur),
        perfect=curves.perfect_curve(sweep),
        lifts=curves.lifts_of(sweep),
    )
    if not (analysis.probabilities and is_graded(sweep)):
        return results
    slope = analysis.metrics["calibration_slope"]
    return replace(
        results,
        calibration=calibration_of(ranking, slope, analysis.projection, breakdowns),
        production_calibration=production_calibration(ranking.scores, slope, analysis.projection),
        decision_curve=curves.decision_curve_of(sweep),
    )


def _folds(analysis: TwoClassAnalysis) -> FoldSpread | None:
    def within_fold(members: Integers) -> float | None:
        # The AUC of predicted classes is their balanced accuracy.
        sweep = analysis.ranking.part(members).sweep
        return auc_of(sweep).value if sweep.has_both_classes else None

    return fold_spread(analysis.rows, analysis.skill, within_fold)


def _with_breakdowns(analysis: TwoClassAnalysis, results: TwoClasses, breakdowns: Breakdowns) -> TwoClasses:
    if not breakdowns.segments and breakdowns.periods is None:
        return results
    selection = analysis.choice.selection
    parts = TwoClassParts(analysis.ranking, selection.flags(), analysis.tuning.factors, analysis.probabilities)
    segments = two_class_segments(parts, analysis.tuning.test.tally(selection), breakdowns)
    timeline, spans = timeline_of(breakdowns.periods, lambda members: parts.measure(members).metrics, analysis.skill)
    if timeline:
        own = {name: {"threshold": Estimate(threshold)} for name, threshold in _by_period(analysis).items()}
        periods = [replace(each, metrics=each.metrics | own.get(each.name, {})) for each in timeline.periods]
        shift = shift_of(analysis.ranking, spans) if analysis.has_scores else None
        timeline = replace(timeline, periods=periods, shift=shift)
    return without_telling_money(replace(results, segments=segments, timeline=timeline), parts, breakdowns)


def _by_period(analysis: TwoClassAnalysis) -> dict[str, float]:
    """Each period's threshold, under a capacity for each."""
    batches, periods = analysis.choice.batches, analysis.rows.periods
    if not (batches and batches.per_period and periods):
        return {}
    return {
        periods.names[periods.codes[batch.rows][0]]: batch.ranking.outward(selection.threshold)
        for batch, selection in zip(batches.each, analysis.choice.in_batches, strict=True)
        if selection.threshold is not None
    }


def _with_training(analysis: TwoClassAnalysis, results: TwoClasses) -> TwoClasses:
    rows = analysis.model.train
    if rows is None:
        return results
    if (rows.score is not None) != analysis.has_scores:
        raise InputError("The training and the evaluated predictions must both have scores, or both have only classes.")
    ranking, threshold = by_score(rows, analysis.settings), analysis.threshold
    probabilities = analysis.probabilities and are_probabilities(ranking, analysis.settings)
    selection = _in_training(analysis, ranking)
    metrics = (
        {"rows": Estimate(rows.size), "threshold": threshold}
        | measured(ranking, selection)
        | score_metrics(ranking, has_scores=analysis.has_scores, probabilities=probabilities)
    )
    as_chance = probabilities and analysis.reads_threshold_as_chance
    metrics["net_benefit"] = net_benefit_at(ranking.tally(selection).cells, threshold, probabilities=as_chance)
    return replace(
        results,
        train=Sample(metrics, curves.curve_of(ranking.sweep) if analysis.has_scores else None),
        overfit=difference(metrics[analysis.skill], analysis.metrics[analysis.skill]),
        drift=score_drift(ranking.scores, analysis.ranking.scores),
    )


def _in_training(analysis: TwoClassAnalysis, ranking: Ranking) -> Selection:
    """The same rule where it carries over, and else the same share of the list."""
    threshold, payoff = analysis.choice.selection.threshold, payoff_of(analysis.settings, ranking.rows)
    if threshold is not None and not analysis.ranks_by_value:
        return ranking.from_threshold(threshold)
    if threshold is not None and payoff and analysis.calibrated:
        return ranking.flagging(by_value(ranking.rows, payoff, analysis.calibrated.table).key >= threshold)
    return ranking.top(analysis.metrics["share_flagged"].number * ranking.sweep.total)
