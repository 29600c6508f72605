"""Rules on whether the model still works."""

from collections.abc import Iterator

from reportgen.evaluation.parts import Period, Timeline, Trend
from reportgen.evaluation.record import Evidence, Finding
from reportgen.judging.facts import CHANCE, SIGNIFICANCE, USEFUL, Facts
from reportgen.stats.estimate import Estimate

# On the AUC's scale.
DROP = 0.05


def decline(facts: Facts) -> Iterator[Finding]:
    timeline = facts.results.timeline
    if timeline is None or (trend := timeline.trend) is None or facts.one_class:
        return
    if kind := _kind_of_decline(facts, timeline, trend):
        evidence: Evidence = {"period": trend.period, "measure": trend.measure, "kind": kind}
        evidence |= {"latest": trend.latest.value, "earlier": trend.earlier}
        yield Finding("decline", "caution" if kind == "worse" else "critical", evidence)


def _kind_of_decline(facts: Facts, timeline: Timeline, trend: Trend) -> str | None:
    latest, earlier = facts.on_auc_scale(trend.latest), facts.on_auc_scale(Estimate(trend.earlier)).number
    low, high = latest.bounds
    has_dropped = earlier - latest.number >= DROP and trend.p_value < SIGNIFICANCE
    # A slow or earlier death spreads the periods so widely that the test sees nothing unusual in the last.
    lies_far_below = high < earlier - DROP
    if (has_dropped or lies_far_below) and low <= CHANCE < earlier - DROP and high < USEFUL:
        return "chance"
    gain = next(period for period in timeline.periods if period.name == trend.period).metrics.get("gain", Estimate())
    loses = gain.bounds[1] < 0 or (has_dropped and gain.number < 0)
    if loses and trend.period not in timeline.immature and facts.metric("gain").number - gain.number > 0:
        return "loses-money"
    return "worse" if has_dropped or _has_slid(facts, timeline, trend) else None


def _has_slid(facts: Facts, timeline: Timeline, trend: Trend) -> bool:
    """A steady fall: the last three periods lie below the first three, and the very last clearly so."""
    skills = [facts.on_auc_scale(period.metrics[trend.measure]) for period in timeline.periods]
    if len(skills) < 6 or trend.period != timeline.periods[-1].name:
        return False
    first, last = skills[:3], skills[-3:]
    falls_throughout = all(late.number < early.number for early in first for late in last)
    return falls_throughout and all(
        last[-1].bounds[1] < early.bounds[0] and last[-1].number < early.number - DROP for early in first
    )


def immature_outcomes(facts: Facts) -> Iterator[Finding]:
    timeline = facts.results.timeline
    if timeline and timeline.immature:
        count = len(timeline.immature)
        rates = {"rate": _event_rate(timeline.periods[-count:]), "earlier_rate": _event_rate(timeline.periods[:-count])}
        yield Finding("immature-outcomes", "caution", {"periods": timeline.immature, **rates})


def _event_rate(periods: list[Period]) -> float:
    positives, cases = (sum(period.metrics[name].number for period in periods) for name in ("positives", "cases"))
    return positives / cases
