"""What is left out of a segment's or period's figures, or made coarse, so that no individual shows."""

import math
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.breakdowns.parts import TwoClassParts
from reportgen.analysis.breakdowns.pooling import Partition
from reportgen.analysis.breakdowns.publishing import Breakdowns, may_tell_money
from reportgen.analysis.figures import MONEY
from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.parts import Period, Segment
from reportgen.evaluation.results import TwoClasses
from reportgen.stats.arrays import Booleans, Numbers
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import Cells
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import proportion
from reportgen.stats.measuring import Tally, measure

Part = TypeVar("Part", Segment, Period)
WITHHELD = Estimate(reason="withheld")
ROUNDED_TO = 10
# A rate of rounded counts is given from this many, with twice the variance.
FEWEST_FOR_A_RATE, ROUNDING_ALLOWANCE = 30, 2
_COARSE = ("auc", "mean_score")


def without_telling_money(results: TwoClasses, parts: TwoClassParts, breakdowns: Breakdowns) -> TwoClasses:
    sets = (names for each in _telling_money(parts.ranking, parts.flags, breakdowns.exact) for names in each)

    def told(part: Part) -> Part:
        return replace(part, metrics=part.metrics | {name: WITHHELD for name in next(sets) if name in part.metrics})

    # In the order of the exact breakdowns.
    timeline = results.timeline and replace(results.timeline, periods=list(map(told, results.timeline.periods)))
    segments = [each if each.is_rounded else told(each) for each in results.segments]
    return replace(results, timeline=timeline, segments=segments)


def _telling_money(ranking: Ranking, flags: Numbers, partitions: list[Partition]) -> list[list[set[str]]]:
    """For each set of each partition: its amounts of money that would rest on one to four cases' own amounts."""
    withheld: list[list[set[str]]] = [[set() for _ in each.names] for each in partitions]
    rows, payoff = ranking.rows, ranking.payoff
    if payoff is None or not payoff.per_case:
        return withheld

    def varies(amount: Numbers) -> Booleans:
        return np.asarray(np.ndim(amount) > 0 and amount != 0)

    positives = rows.outcome & (varies(payoff.benefit) | varies(payoff.spent))
    negatives, flagged, left = ~rows.outcome & varies(payoff.false_alarm), flags > 0, flags < 1
    # Two figures together give a cell's sum, so each but the gain goes with every cell that it rests on.
    rests_on = [
        ((positives | negatives) & flagged, {"gain"}),
        (positives & flagged, {"value_recall", "cost"}),
        (positives & left, {"value_recall", "cost", "gain_over_everyone"}),
        (negatives & flagged, {"value_recall", "cost"}),
        (negatives & left, {"gain_over_everyone"}),
    ]
    for priced, names in rests_on:
        for sets, is_told in zip(withheld, may_tell_money(partitions, priced, rows), strict=True):
            for index in np.flatnonzero(~is_told):
                sets[index] |= names
    return withheld


def rounded(segment: Segment) -> Segment:
    """With counts in tens, and only such other figures as cannot give the exact counts back."""
    exact = segment.metrics
    rows = max(_in_steps(exact["rows"].number, ROUNDED_TO), ROUNDED_TO)
    # Under weights a count is a sum of weights, and is rounded to ten typical ones.
    weight = float(f"{exact['cases'].number / exact['rows'].number:.1g}")
    told = _two_classes(exact, weight) if "tp" in exact else _many_classes(exact, weight)
    step = max(round(ROUNDED_TO / 2 / rows, 2), 0.01)
    told |= {name: coarse(exact[name], step) for name in _COARSE if name in exact} | {"rows": Estimate(rows)}
    gaps = [
        replace(
            gap, value=_in_steps(gap.value, step), others=_in_steps(gap.others, step), p_value=_one_digit(gap.p_value)
        )
        for gap in segment.gaps
    ]
    metrics = {name: told.get(name, WITHHELD) if each.value is not None else each for name, each in exact.items()}
    return replace(segment, metrics=metrics, gaps=gaps, others_prevalence=None, is_rounded=True)


def _two_classes(exact: Metrics, weight: float) -> Metrics:
    cases, positives, tp, fp = (
        _in_steps(exact[name].number, ROUNDED_TO * weight) for name in ("cases", "positives", "tp", "fp")
    )
    cases = max(cases, ROUNDED_TO * weight)
    fp = min(fp, cases - positives)
    cells = Cells(*np.array([tp, fp, positives - tp, cases - positives - fp]))
    measured = measure(Tally(cells, cells.with_counts(cells.counts * weight), allowance=ROUNDING_ALLOWANCE))

    def has_enough(name: str) -> bool:
        metric = METRICS[name]
        behind = sum(metric.parts(cells)) if metric.parts else min(cells.positives, cells.negatives, cells.flagged)
        return metric.form == "count" or behind >= FEWEST_FOR_A_RATE * weight

    return {name: _like(each, exact[name]) for name, each in measured.items() if name not in MONEY and has_enough(name)}


def _many_classes(exact: Metrics, weight: float) -> Metrics:
    cases = max(_in_steps(exact["cases"].number, ROUNDED_TO * weight), ROUNDED_TO * weight)
    right = _in_steps(exact["accuracy"].number * exact["cases"].number, ROUNDED_TO * weight)
    accuracy = proportion(right, cases - right, right * weight, (cases - right) * weight, ROUNDING_ALLOWANCE)
    told = {"accuracy": _like(accuracy, exact["accuracy"])} if cases >= FEWEST_FOR_A_RATE * weight else {}
    return told | {"cases": Estimate(cases)}


def _like(estimate: Estimate, exact: Estimate) -> Estimate:
    """With a range only where the exact figure has one, and no narrower, as that allows for groups."""
    if estimate.low is None or exact.low is None:
        return Estimate(estimate.value, reason=estimate.reason)
    low, high = coarse(exact, 0.05).bounds
    return Estimate(estimate.value, min(estimate.bounds[0], low), max(estimate.bounds[1], high))


def _in_steps(value: float, step: float) -> float:
    return round(math.floor(value / step + 0.5) * step, 12)


def coarse(estimate: Estimate, step: float) -> Estimate:
    if estimate.value is None or estimate.low is None:
        return estimate if estimate.value is None else Estimate(min(_in_steps(estimate.value, step), 1))
    low, high = _in_steps(estimate.bounds[0] - step / 2, step), _in_steps(estimate.bounds[1] + step / 2, step)
    most = max(estimate.bounds[1], 1)
    return Estimate(min(_in_steps(estimate.value, step), most), low, min(high, most))


def _one_digit(p_value: float) -> float:
    """Rounded down, which keeps it on its side of any round level."""
    step = 10.0 ** math.floor(math.log10(max(p_value, 1e-12)))
    return math.floor(max(p_value, 1e-12) / step) * step
