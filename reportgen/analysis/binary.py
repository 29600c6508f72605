"""The results for a model with one positive class."""

import math

import numpy as np
from msgspec.structs import replace

from reportgen.analysis import alternatives
from reportgen.analysis.baseline import compared
from reportgen.analysis.bench import Bench, are_probabilities, sweep_of
from reportgen.analysis.decision import decide
from reportgen.analysis.goals import basis_of
from reportgen.analysis.samples import priced_sample, sample_of
from reportgen.analysis.segments import binary_segments
from reportgen.errors import InputError
from reportgen.evaluation.results import Binary, Calibration, Decision, Estimate, Results, Sample
from reportgen.reading.predictions import Predictions, Rows
from reportgen.settings.options import Settings
from reportgen.stats.benefit import decision_curve_of, net_benefit
from reportgen.stats.calibration import calibration_of
from reportgen.stats.capture import depth_at, histogram_of, lifts_of, perfect_curve
from reportgen.stats.drift import score_drift
from reportgen.stats.intervals import difference
from reportgen.stats.measuring import Basis
from reportgen.stats.metrics import guessing, informedness
from reportgen.stats.sweep import Sweep
from reportgen.support import progress


def binary_results(predictions: Predictions, settings: Settings) -> Results:
    rows = predictions.test
    sweep = sweep_of(rows)
    has_scores = rows.score is not None
    tuning = sweep_of(predictions.validation) if predictions.validation and has_scores else sweep
    probabilities = has_scores and all(are_probabilities(each, settings.score_kind) for each in (sweep, tuning))
    bench = Bench(sweep, tuning, basis_of(settings), has_scores, probabilities)
    progress.stage("Choosing the threshold")
    decision = decide(bench, settings)
    test = priced_sample(bench, rows.size, decision.threshold)
    if decision.production and test.metrics["net_benefit"].value is not None:
        benefit = net_benefit(bench.basis.apply(sweep.cells(sweep.stop_at(decision.threshold))), decision.threshold)
        decision = replace(decision, production=decision.production | {"net_benefit": Estimate(float(benefit))})
    progress.stage("Working out the statistics")
    binary = _details(bench, rows, decision, test)
    if settings.score_kind is None and has_scores:
        above, below = sweep.cells(sweep.stop_at(math.nextafter(1, 2))), sweep.cells(sweep.stop_at(0))
        binary = replace(binary, outside_unit=float((above.flagged + below.fn + below.tn) / sweep.total))
    if "rounded" in predictions.reading.remarks and sweep.has_both_classes:
        tied = float(sweep.sums(lambda block: [block.pos * block.neg])[0])
        binary = replace(binary, rounding_error=tied / (2 * sweep.positives * sweep.negatives))
    results = Results(
        test, min(sweep.effective_sizes), binary, segments=binary_segments(rows, sweep, decision.threshold)
    )
    if predictions.train:
        results = _with_training(results, bench, predictions.train, decision.threshold, settings)
    if predictions.baseline:
        other = sweep_of(predictions.baseline)
        other_bench = Bench(
            other, other, _sized_like(bench, other), True, are_probabilities(other, settings.score_kind)
        )
        results = replace(results, baseline=compared(predictions, settings, bench, other_bench, decision, test))
    return results


def _sized_like(bench: Bench, other: Sweep) -> Basis:
    """So that two models' money is for the same number of cases."""
    if other.total == bench.sweep.total:
        return bench.basis
    return Basis(bench.basis.prevalence, bench.basis.population or bench.sweep.total, bench.basis.payoff)


def _details(bench: Bench, rows: Rows, decision: Decision, test: Sample) -> Binary:
    sweep = bench.sweep
    everyone = sweep.cells(sweep.last)
    binary = Binary(
        scores="probabilities" if bench.probabilities else "ranks" if bench.has_scores else "classes",
        distinct_scores=sweep.last,
        decision=decision,
        guessing=Basis().values(guessing(everyone, test.metrics["share_flagged"].number)),
        larger_class=Basis().values(everyone if sweep.positives > sweep.negatives else sweep.cells(0)),
        disagreements=_disagreements(rows, decision.threshold),
    )
    if not (bench.has_scores and sweep.has_both_classes):
        return binary
    optima = alternatives.optima_of(bench) if bench.tuning.has_both_classes else []
    balanced = bench.point(bench.tune(informedness)[1])
    histogram = histogram_of(sweep, bench.probabilities)
    # Scores of only 0 and 1 are classes, not chances.
    graded = bench.probabilities and bool(np.any((sweep.scores[:3] > 0) & (sweep.scores[:3] < 1)))
    return replace(
        binary,
        spotlight=alternatives.spotlight_of(bench, balanced),
        balanced=balanced,
        optima=optima,
        stops=alternatives.stops_of(bench, decision.threshold, optima),
        depths=[depth_at(sweep, tenths / 10) for tenths in range(1, 11)],
        cut_offs=alternatives.cut_offs_of(sweep),
        histogram=histogram,
        by_threshold=alternatives.by_threshold(bench, histogram, decision.threshold),
        perfect=perfect_curve(sweep),
        lifts=lifts_of(sweep),
        calibration=_calibration(bench, test) if graded else None,
        decision_curve=decision_curve_of(sweep) if graded else None,
    )


def _calibration(bench: Bench, test: Sample) -> Calibration:
    found = calibration_of(bench.sweep, test.metrics)
    if bench.basis.prevalence is None:
        return found
    # A group that is half positive, reweighted.
    group = bench.basis.apply(bench.sweep.completed(1.0, 1.0))
    return replace(found, half_in_production=float(group.tp / group.flagged))


def _disagreements(rows: Rows, threshold: float) -> float | None:
    if rows.score is None or rows.predicted is None:
        return None
    differing = (rows.score >= threshold) != rows.predicted
    return float(differing.sum() if rows.count is None else rows.count[differing].sum())


def _with_training(results: Results, bench: Bench, rows: Rows, threshold: float, settings: Settings) -> Results:
    if (rows.score is not None) != bench.has_scores:
        raise InputError("The training and the evaluated predictions must both have scores, or both have only classes.")
    sweep = sweep_of(rows)
    probabilities = bench.probabilities and are_probabilities(sweep, settings.score_kind)
    train = sample_of(sweep, rows.size, threshold, has_scores=bench.has_scores, probabilities=probabilities)
    measure = "auc" if bench.has_scores else "balanced_accuracy"
    overfit = difference(train.metrics[measure], results.test.metrics[measure])
    return replace(results, train=train, overfit=overfit, drift=score_drift(sweep, bench.sweep))
