"""Every figure of one set of binary rows at one threshold."""

from msgspec.structs import replace

from reportgen.analysis.bench import Bench
from reportgen.evaluation.results import Estimate, Metrics, Sample
from reportgen.stats.benefit import net_benefit
from reportgen.stats.capture import CURVE_POINTS, DECILES, curve_of, depth_at
from reportgen.stats.logistic import FIT_METRICS, logistic_fits
from reportgen.stats.losses import LOSS_METRICS, brier_parts, losses
from reportgen.stats.measuring import Basis
from reportgen.stats.ranking import RANKING_METRICS, ranking_metrics
from reportgen.stats.sweep import Sweep

CAPTURE_METRICS = tuple(f"{name}_at_{percent}" for name in ("capture", "lift") for percent in DECILES)
PROBABILITY_METRICS = (*LOSS_METRICS, *FIT_METRICS, "net_benefit")
MONEY_METRICS = ("cost", "gain", "gain_over_everyone")


def sample_of(sweep: Sweep, rows: float, threshold: float, *, has_scores: bool, probabilities: bool) -> Sample:
    stop = sweep.stop_at(threshold)
    metrics = {"rows": Estimate(rows), "threshold": Estimate(threshold)} | Basis().measure(sweep.tally(stop))
    if not has_scores:
        undefined = ("threshold", *RANKING_METRICS, *CAPTURE_METRICS, *PROBABILITY_METRICS)
        return Sample(metrics | dict.fromkeys(undefined, Estimate(reason="no-scores")))
    metrics |= ranking_metrics(sweep) | capture_metrics(sweep)
    if probabilities:
        metrics |= losses(sweep) | logistic_fits(sweep)
        metrics |= brier_parts(sweep, metrics["brier"].number)
        in_range = 0 <= threshold < 1
        metrics["net_benefit"] = (
            Estimate(float(net_benefit(sweep.cells(stop), threshold)))
            if in_range
            else Estimate(reason="threshold-out-of-range")
        )
    else:
        metrics |= dict.fromkeys(PROBABILITY_METRICS, Estimate(reason="not-probabilities"))
    return Sample(metrics, curve_of(sweep, CURVE_POINTS) if sweep.has_both_classes else None)


def priced_sample(bench: Bench, rows: float, threshold: float) -> Sample:
    sample = sample_of(bench.sweep, rows, threshold, has_scores=bench.has_scores, probabilities=bench.probabilities)
    priced = bench.point(threshold).metrics
    return replace(
        sample, metrics=sample.metrics | {name: priced.get(name, Estimate(reason="no-costs")) for name in MONEY_METRICS}
    )


def capture_metrics(sweep: Sweep) -> Metrics:
    if not sweep.positives:
        return dict.fromkeys(CAPTURE_METRICS, Estimate(reason="no-positives"))
    depths = [depth_at(sweep, percent / 100) for percent in DECILES]
    values = [depth.recall for depth in depths] + [depth.lift for depth in depths]
    return {name: Estimate(value) for name, value in zip(CAPTURE_METRICS, values, strict=True)}
