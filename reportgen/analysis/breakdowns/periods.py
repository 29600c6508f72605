"""Each period's figures, and whether the later ones are worse than those before them."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from reportgen.analysis.breakdowns.pooling import Partition, each_part
from reportgen.evaluation.parts import Period, Skill, Timeline, Trend
from reportgen.stats.arrays import Integers, runs_of_at_least
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.trend import Drop, clearest_drop, drop_in_the_latest

# A period is judged only with this many rows of each class.
FEWEST_PER_CLASS = 5
# In the tests, a period under this share of the median one joins its neighbour, so that it cannot hide that one.
SMALL_SHARE = 0.25
# Outcomes may be still to come where the event rate is surely under this share of the usual one, and of the scores'.
IMMATURE_BELOW = 0.6


class Span(NamedTuple):
    """One period, or a few that are tested as one."""

    names: list[str]
    members: Integers
    metrics: Metrics


def timeline_of(
    partition: Partition | None, measure: Callable[[Integers], Metrics], skill: Skill
) -> tuple[Timeline | None, list[Span]]:
    """Also the spans that were judged."""
    if partition is None or not partition.names:
        return None, []
    members = partition.members()
    periods = [Period(*each) for each in zip(partition.names, each_part(measure, members), strict=True)]
    sizes, spans = np.array([period.metrics["rows"].number for period in periods]), []
    for start, end in pairwise(runs_of_at_least(sizes, SMALL_SHARE * float(np.median(sizes)))):
        joined = np.concatenate(members[start:end])
        metrics = periods[start].metrics if end == start + 1 else measure(joined)
        if _can_be_judged(metrics, skill):
            spans.append(Span(partition.names[start:end], joined, metrics))
    if len(spans) < 2:
        return Timeline(periods, None, _immature(periods)), spans
    estimates = [span.metrics[skill] for span in spans]
    latest, fall = (_trend(spans, skill, test(estimates)) for test in (drop_in_the_latest, clearest_drop))
    return Timeline(periods, latest, _immature(periods), fall), spans


def _can_be_judged(metrics: Metrics, skill: Skill) -> bool:
    prevalence = metrics.get("prevalence", Estimate(0.5)).number
    rarer = metrics["rows"].number * min(prevalence, 1 - prevalence)
    return metrics[skill].low is not None and rarer >= FEWEST_PER_CLASS - 1e-9


def _trend(spans: list[Span], skill: Skill, drop: Drop) -> Trend:
    first, *later = (name for span in spans[drop.start :] for name in span.names)
    gains = [span.metrics.get("gain", Estimate()) for span in spans]
    loses = _loses(gains[: drop.start], gains[drop.start :])
    return Trend(first, skill, drop.since, drop.before, drop.p_value, later, loses)


def _loses(before: list[Estimate], since: list[Estimate]) -> Literal["no", "maybe", "surely"]:
    gain = sum(each.number for each in since)
    if not gain < 0 < sum(each.number for each in before):
        return "no"
    return "surely" if gain + math.hypot(*(each.bounds[1] - each.number for each in since)) < 0 else "maybe"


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
