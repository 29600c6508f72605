"""Rules on whether the model still works."""

from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.parts import Period, Timeline, Trend
from reportgen.evaluation.record import Evidence, Finding
from reportgen.judging.facts import CHANCE, SIGNIFICANCE, USEFUL, Facts
from reportgen.stats.distributions import logit
from reportgen.stats.estimate import Estimate

# On the AUC's scale.
DROP = 0.05
# The level that all possible starts of a fall share, and of a shift.
SEARCHED, SEARCHED_FOR_SHIFT = 0.05, 0.01
# In log-odds. The scores' own move must explain this share of it, or else it is the outcomes that changed.
SHIFT, BY_THE_SCORES = 0.4, 0.5


def decline(facts: Facts) -> Iterator[Finding]:
    """The gravest that the latest period or the clearest fall shows; of equals the fall, which names its start."""
    timeline = facts.results.timeline
    if timeline is None or timeline.trend is None or facts.one_class:
        return
    latest, fall = timeline.trend, timeline.fall or timeline.trend
    has_fallen = latest.p_value < SIGNIFICANCE and _is_large(facts, latest)
    has_slid = _has_slid(facts, timeline)
    kinds = [
        _kind_of_decline(facts, timeline, fall, has_fallen or has_slid or fall.p_value < SEARCHED),
        _kind_of_decline(facts, timeline, latest, has_fallen, is_latest=True),
    ]
    for kind in ("chance", "loses-money", "worse"):
        if kind in kinds or (kind == "worse" and has_slid):
            trend = fall if kinds[0] == kind else latest
            evidence: Evidence = {"period": trend.period, "later": trend.later, "measure": trend.measure, "kind": kind}
            evidence |= {"latest": trend.latest.value, "earlier": trend.earlier}
            if trend.rival:
                evidence |= {"rival": trend.rival[0], "rival_value": trend.rival[1]}
            yield Finding("decline", "caution" if kind == "worse" else "critical", evidence)
            return


def _is_large(facts: Facts, trend: Trend) -> bool:
    return facts.on_auc_scale(Estimate(trend.earlier)).number - facts.on_auc_scale(trend.latest).number >= DROP


def _kind_of_decline(
    facts: Facts, timeline: Timeline, trend: Trend, is_sure: bool, *, is_latest: bool = False
) -> str | None:
    """A run of periods that was searched for needs a sure drop. The latest may also show a fault by its range alone."""
    earlier, (low, high) = facts.on_auc_scale(Estimate(trend.earlier)).number, facts.on_auc_scale(trend.latest).bounds
    has_dropped = is_sure and _is_large(facts, trend)
    # A slow death spreads the periods so widely that the tests see nothing unusual.
    lies_far_below = is_latest and high < earlier - DROP
    if (has_dropped or lies_far_below) and low <= CHANCE < earlier - DROP and high < USEFUL:
        return "chance"
    loses = (is_latest and trend.loses == "surely") or (has_dropped and trend.loses != "no")
    if loses and not set(trend.periods) & set(timeline.immature):
        return "loses-money"
    return "worse" if has_dropped else None


def _has_slid(facts: Facts, timeline: Timeline) -> bool:
    """A steady fall: the last three periods lie below the first three, and the very last clearly so."""
    trend = timeline.trend
    assert trend
    skills = [facts.on_auc_scale(period.metrics[trend.measure]) for period in timeline.periods]
    if len(skills) < 6 or trend.period != timeline.periods[-1].name:
        return False
    first, last = skills[:3], skills[-3:]
    falls_throughout = all(late.number < early.number for early in first for late in last)
    return falls_throughout and all(
        last[-1].bounds[1] < early.bounds[0] and last[-1].number < early.number - DROP for early in first
    )


def scores_shifted(facts: Facts) -> Iterator[Finding]:
    """A model that has declined has the graver fault, and its scores mean something else for that reason."""
    shift = facts.results.timeline.shift if facts.results.timeline else None
    if (
        shift is None
        or shift.p_value >= SEARCHED_FOR_SHIFT
        or any(each.evidence["kind"] != "loses-money" for each in decline(facts))
    ):
        return
    observed, expected, earlier = logit(np.clip([shift.observed, shift.expected, shift.earlier], 1e-9, 1 - 1e-9))
    if abs(expected - observed) >= SHIFT and (expected - earlier) / (expected - observed) >= BY_THE_SCORES:
        evidence: Evidence = {"period": shift.period, "observed": shift.observed, "expected": shift.expected}
        yield Finding("scores-shifted", "caution", evidence)


def immature_outcomes(facts: Facts) -> Iterator[Finding]:
    timeline = facts.results.timeline
    if timeline and timeline.immature:
        count = len(timeline.immature)
        rates = {"rate": _event_rate(timeline.periods[-count:]), "earlier_rate": _event_rate(timeline.periods[:-count])}
        yield Finding("immature-outcomes", "caution", {"periods": timeline.immature, **rates})


def _event_rate(periods: list[Period]) -> float:
    positives, cases = (sum(period.metrics[name].number for period in periods) for name in ("positives", "cases"))
    return positives / cases
