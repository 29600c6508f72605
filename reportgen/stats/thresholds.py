"""Finds the exact best stop for a goal, and the threshold that a person would write for it."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from reportgen.stats.arrays import Floats, Integers, Numbers, ratio
from reportgen.stats.metrics import METRICS, Formula
from reportgen.stats.sweep import BLOCK, Cells, Sweep

# Values this close are equal but for floating-point noise.
NOISE = 1e-12
SEARCH_ALL_UP_TO = 4096
_EXACT = Context(prec=800)


def best_stop(sweep: Sweep, goal: Formula) -> int:
    """The stop with the highest value; among equals, the one that flags fewest.

    No stop in a run can beat the run's most hits with its fewest false alarms, so most runs need no look.
    """
    stops = np.arange(sweep.last + 1) if sweep.last <= SEARCH_ALL_UP_TO else _promising_stops(sweep, goal)
    values = np.concatenate([_ranked(goal(sweep.cells(stops[i : i + BLOCK]))) for i in range(0, len(stops), BLOCK)])
    return int(stops[np.argmax(values >= _nearly(values.max()))])


def _promising_stops(sweep: Sweep, goal: Formula) -> Integers:
    edges = np.append(np.arange(0, sweep.last, math.isqrt(sweep.last) // 4), sweep.last)
    at_edges = _ranked(goal(sweep.cells(edges)))
    reached = at_edges.max()
    bounds = np.nan_to_num(goal(sweep.completed(sweep.tp[edges[1:]], sweep.fp[edges[:-1]])), nan=np.inf)
    # After the first edge that has the best value, a run that can only equal it flags more for nothing.
    earlier = np.arange(len(bounds)) < np.argmax(at_edges)
    runs = np.flatnonzero(np.where(earlier, bounds >= _nearly(reached), bounds > reached))
    return np.concatenate(
        [[0], *(np.arange(edges[run], edges[run + 1] + 1) for run in runs), edges[[np.argmax(at_edges)]]]
    )


def _ranked(values: Floats) -> Floats:
    return np.where(np.isnan(values), -np.inf, values)


def _nearly(value: float) -> float:
    return value - NOISE * max(1e-3, abs(value))


def stops_as_good_as(sweep: Sweep, goal: Formula, stop: int, tolerance: float) -> tuple[int, int]:
    """The first and last stop of the unbroken run around `stop` that comes within `tolerance` of it."""
    floor = _nearly(goal(sweep.cells(stop)) - tolerance)

    def reach(step: int, end: int) -> int:
        for start in range(stop, end + step, step * BLOCK):
            stops = np.arange(start, int(np.clip(start + step * BLOCK, -1, sweep.last + 1)), step)
            if len(failing := stops[~(goal(sweep.cells(stops)) >= floor)]):
                return int(failing[0]) - step
        return end

    return reach(-1, 0), reach(1, sweep.last)


def threshold_at(sweep: Sweep, stop: int) -> float:
    """The shortest decimal that flags exactly this stop's cases."""
    if stop == 0:
        top = float(sweep.scores[0])
        return max(float(math.floor(top) + 1), math.nextafter(top, math.inf))
    if stop == sweep.last:
        return float(math.floor(sweep.scores[-1]))
    return shortest_between(float(sweep.scores[stop]), float(sweep.scores[stop - 1]))


def shortest_between(below: float, at_most: float) -> float:
    """The decimal with the fewest digits in (below, at_most]; of several, the middle one."""
    low, high = Decimal(repr(below)), Decimal(repr(at_most))
    for exponent in range(max(low.adjusted(), high.adjusted()) + 1, -400, -1):
        first, last = (math.floor(end.scaleb(-exponent, _EXACT)) for end in (low, high))
        if first < last:
            middle = (Decimal(first + 1 + last) / 2).to_integral_value(ROUND_CEILING)
            candidate = float(middle.scaleb(exponent, _EXACT)) + 0.0
            return candidate if below < candidate <= at_most else at_most
    return at_most


def mixed_goal(weights: Mapping[str, float], mean: str) -> Formula:
    """A weighted mean of metrics. The geometric and harmonic means count a negative value as zero."""
    total = sum(weights.values())

    def goal(cells: Cells) -> Numbers:
        parts = [(weight / total, METRICS[name].merit(cells)) for name, weight in weights.items()]
        if mean == "arithmetic" or len(parts) == 1:
            return sum(weight * value for weight, value in parts)
        if mean == "geometric":
            return math.prod(np.maximum(value, 0) ** weight for weight, value in parts)
        return ratio(1, sum(ratio(weight, np.maximum(value, 0) + 0.0) for weight, value in parts))

    return goal


def reaches(value: Numbers, floor: float) -> Numbers:
    return value >= floor - NOISE


def recall_floor(floor: float) -> Formula:
    """Best at the first stop that reaches the floor."""
    return lambda cells: reaches(METRICS["recall"].formula(cells), floor) * 1.0


def precision_floor(floor: float) -> Formula:
    """Best at the most recall that keeps the floor or, where none does, at the highest precision."""

    def goal(cells: Cells) -> Numbers:
        precision, recall = METRICS["precision"].formula(cells), METRICS["recall"].formula(cells)
        return np.where(reaches(precision, floor), 2 + recall, precision + 1e-9 * recall)

    return goal
