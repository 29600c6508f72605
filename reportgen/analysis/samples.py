"""The figures of one set of scores that need no threshold."""

from collections.abc import Iterable

from reportgen.analysis.ranking import Ranking
from reportgen.stats.catalogue import METRICS, Metric
from reportgen.stats.cells import Cells
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.formulas import net_benefit, why_undefined

IN_BREAKDOWNS = [metric for metric in METRICS.values() if metric.in_breakdowns]


def score_metrics(
    ranking: Ranking, *, has_scores: bool, probabilities: bool, wanted: Iterable[Metric] = METRICS.values()
) -> Metrics:
    sweep = ranking.sweep

    def estimate(metric: Metric) -> Estimate:
        if not has_scores:
            return Estimate(reason="no-scores")
        if metric.of_probabilities:
            return metric.of_probabilities(ranking.scores) if probabilities else Estimate(reason="not-probabilities")
        assert metric.of_ranking
        if not sweep.positives or (metric.needs_negatives and not sweep.negatives):
            return Estimate(reason=why_undefined(sweep.cells(0)))
        return metric.of_ranking(ranking.scores)

    return {metric.name: estimate(metric) for metric in wanted if metric.of_ranking or metric.of_probabilities}


def net_benefit_at(cells: Cells, threshold: Estimate, *, probabilities: bool) -> Estimate:
    if threshold.value is None or not probabilities:
        return Estimate(reason=threshold.reason or "not-probabilities")
    if not 0 <= threshold.value < 1:
        return Estimate(reason="threshold-out-of-range")
    return Estimate(float(net_benefit(cells, threshold.value)))
