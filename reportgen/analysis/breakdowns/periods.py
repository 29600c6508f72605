"""Each period's figures, and whether the latest is worse than the ones before it."""

from collections.abc import Callable

from reportgen.analysis.breakdowns.pooling import each_part, periods_of
from reportgen.evaluation.parts import Period, Skill, Timeline, Trend
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Integers
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.trend import latest_against_earlier

# A period is judged only with this many rows of each class.
FEWEST_PER_CLASS = 5
# Outcomes may be still to come where the event rate is surely under this share of the usual one, and of the scores'.
IMMATURE_BELOW = 0.6


def timeline_of(
    rows: Rows, measure: Callable[[Integers], Metrics], skill: Skill, thresholds: dict[str, float] | None = None
) -> Timeline | None:
    """`thresholds` are each period's own, where it has one."""
    if rows.periods is None or not (parts := dict(periods_of(rows))):
        return None
    periods = [
        Period(name, metrics | ({"threshold": Estimate(thresholds[name])} if thresholds and name in thresholds else {}))
        for name, metrics in zip(parts, each_part(measure, parts.values()), strict=True)
    ]
    return Timeline(periods, _trend(periods, skill), _immature(periods))


def _can_be_judged(metrics: Metrics, skill: Skill) -> bool:
    prevalence = metrics.get("prevalence", Estimate(0.5)).number
    rarer = metrics["rows"].number * min(prevalence, 1 - prevalence)
    return metrics[skill].low is not None and rarer >= FEWEST_PER_CLASS - 1e-9


def _trend(periods: list[Period], skill: Skill) -> Trend | None:
    judged = [period for period in periods if _can_be_judged(period.metrics, skill)]
    if len(judged) < 2:
        return None
    tested = latest_against_earlier([period.metrics[skill] for period in judged])
    return Trend(judged[-1].name, skill, judged[-1].metrics[skill], tested.others, tested.p_value)


def _immature(periods: list[Period]) -> list[str]:
    """The latest periods, within the later half, that have far fewer positives than the earlier half."""
    if len(periods) < 2 or "prevalence" not in periods[0].metrics:
        return []
    earlier, later = periods[: (len(periods) + 1) // 2], periods[(len(periods) + 1) // 2 :]
    positives, cases = (sum(period.metrics[name].number for period in earlier) for name in ("positives", "cases"))
    scored = sum(period.metrics["mean_score"].number * period.metrics["cases"].number for period in earlier) / cases
    names: list[str] = []
    for period in reversed(later):
        # Where the scores fell too, the cases have changed, and nothing is missing.
        fall = period.metrics["mean_score"].number / scored if scored > 0 else 1.0
        if not period.metrics["prevalence"].bounds[1] < IMMATURE_BELOW * positives / cases * min(fall, 1.0):
            break
        names.insert(0, period.name)
    return names
