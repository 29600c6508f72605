"""An evaluation's numbers as one flat mapping, under the names that users and gates know."""

from collections.abc import Iterator

from reportgen.evaluation.record import Reading
from reportgen.evaluation.results import Estimate, Metrics, Results
from reportgen.stats.capture import DECILES
from reportgen.stats.measuring import COUNTS, RATES

PREFIXES = ("train", "baseline", "expected", "production", "class", "segment")
_OTHER_NAMES = """rows rows_skipped threshold auc auc_se gini average_precision ks brier log_loss calibration_intercept
    calibration_slope brier_miscalibration brier_discrimination brier_uncertainty net_benefit cost gain
    gain_over_everyone classes macro_f1 macro_recall macro_precision macro_auc weighted_f1 weighted_recall
    weighted_precision weighted_auc auc_difference auc_difference_p gain_difference psi"""
KNOWN_NAMES = (
    *(metric.name for metric in RATES),
    *COUNTS,
    *_OTHER_NAMES.split(),
    *(
        name.format(percent)
        for name in ("capture_at_{}", "lift_at_{}", "capture_at_{}_difference")
        for percent in DECILES
    ),
)
_WHOLE = {*COUNTS, "rows", "rows_skipped", "classes"}
_WITH_INTERVAL = {
    *(metric.name for metric in RATES),
    "auc",
    "gini",
    "average_precision",
    "auc_difference",
    "brier",
    "log_loss",
}


def flat_metrics(results: Results, reading: Reading) -> dict[str, float | None]:
    flat: dict[str, float | None] = {}
    for prefix, metrics in _groups(results, reading):
        for name, estimate in metrics.items():
            value = estimate.value
            flat[prefix + name] = int(value) if name in _WHOLE and value is not None and value == int(value) else value
            if estimate.low is not None or name in _WITH_INTERVAL:
                flat[f"{prefix}{name}_low"], flat[f"{prefix}{name}_high"] = estimate.low, estimate.high
    return flat


def _groups(results: Results, reading: Reading) -> Iterator[tuple[str, Metrics]]:
    metrics = results.test.metrics
    yield "", {"rows": metrics["rows"], "rows_skipped": Estimate(sum(reading.skipped.values()))} | metrics
    if results.baseline:
        yield "", results.baseline.differences
        yield "baseline/", results.baseline.sample.metrics
    if results.drift:
        yield "", {"psi": Estimate(results.drift.psi)}
    if results.train:
        yield "train/", results.train.metrics
    if results.binary and results.binary.decision.tuned_on:
        yield "expected/", results.binary.decision.outlook
    if results.binary and results.binary.decision.production:
        yield "production/", results.binary.decision.production
    if results.multiclass:
        yield from ((f"class/{name}/", sample.metrics) for name, sample in results.multiclass.classes.items())
    yield from ((f"segment/{segment.column}/{segment.value}/", segment.metrics) for segment in results.segments)
