"""This model against another."""

from reportgen.analysis.bench import Bench
from reportgen.analysis.decision import decide
from reportgen.analysis.samples import CAPTURE_METRICS, priced_sample
from reportgen.evaluation.results import Comparison, Decision, Estimate, Metrics, Sample
from reportgen.reading.predictions import Predictions
from reportgen.settings.options import Settings
from reportgen.stats.capture import stop_within
from reportgen.stats.ranking import auc_difference, auc_of, paired_variance, placements
from reportgen.stats.thresholds import threshold_at


def compared(
    predictions: Predictions, settings: Settings, own: Bench, other: Bench, decision: Decision, test: Sample
) -> Comparison:
    """The baseline follows the same rule. A threshold that is not on its scale becomes the same workload."""
    assert predictions.baseline
    same_scale = own.probabilities and other.probabilities
    same_workload = not other.sweep.has_both_classes or (decision.rule in ("default", "given") and not same_scale)
    if same_workload:
        cases = decision.outlook["share_flagged"].number * other.basis.apply(other.sweep.cells(0)).total
        threshold = threshold_at(other.sweep, stop_within(other.sweep, other.basis, cases))
        outlook = other.point(threshold).metrics
    else:
        theirs = decide(other, settings)
        threshold, outlook = theirs.threshold, theirs.outlook
    sample = priced_sample(other, predictions.baseline.size, threshold)
    differences = _auc_difference(predictions, own, other)
    for name in CAPTURE_METRICS[:9]:
        differences[f"{name}_difference"] = _minus(test.metrics[name], sample.metrics[name])
    if "gain" in outlook:
        differences["gain_difference"] = _minus(decision.outlook["gain"], outlook["gain"])
    return Comparison(sample, predictions.paired, differences, outlook, same_workload)


def _minus(first: Estimate, second: Estimate) -> Estimate:
    if first.value is None or second.value is None:
        return Estimate(reason=first.reason or second.reason)
    return Estimate(first.value - second.value)


def _auc_difference(predictions: Predictions, own: Bench, other: Bench) -> Metrics:
    if not (own.sweep.has_both_classes and other.sweep.has_both_classes):
        return dict.fromkeys(["auc_difference", "auc_difference_p"], Estimate(reason="one-class"))
    first, second = auc_of(own.sweep), auc_of(other.sweep)
    rows, theirs, variance = predictions.test, predictions.baseline, None
    if predictions.paired:
        assert theirs and theirs.score is not None and rows.score is not None
        gaps = placements(own.sweep, rows.score, rows.outcome) - placements(other.sweep, theirs.score, rows.outcome)
        gaps -= first.value - second.value
        variance = paired_variance(gaps, rows.outcome, rows.count if rows.squares is None else rows.squares, own.sweep)
    return auc_difference(first, second, variance)
