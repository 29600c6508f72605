"""Finds the exact best cut for a goal, and the threshold that a person would write for it."""

import math
import sys
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from reportgen.stats.arrays import BLOCK, NOISE, Floats, Integers
from reportgen.stats.formulas import Formula
from reportgen.stats.sweep import Sweep

SEARCH_ALL_UP_TO = 4096
_EXACT = Context(prec=800)


def best_cut(sweep: Sweep, goal: Formula) -> int:
    """The cut with the highest value; among equals, the one that flags fewest.

    No cut in a run can beat the run's most hits with its fewest false alarms, so most runs need no look.
    """
    cuts = np.arange(sweep.last + 1) if sweep.last <= SEARCH_ALL_UP_TO else _promising_cuts(sweep, goal)
    values = np.concatenate([_ranked(goal(sweep.cells(cuts[i : i + BLOCK]))) for i in range(0, len(cuts), BLOCK)])
    return int(cuts[np.argmax(values >= _nearly(values.max()))])


def _promising_cuts(sweep: Sweep, goal: Formula) -> Integers:
    edges = np.append(np.arange(0, sweep.last, math.isqrt(sweep.last) // 4), sweep.last)
    at_edges = _ranked(goal(sweep.cells(edges)))
    reached = at_edges.max()
    bounds = np.nan_to_num(goal(sweep.cells_of(sweep.best_of_runs(edges[:-1], edges[1:]))), nan=np.inf)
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


def cuts_as_good_as(sweep: Sweep, goal: Formula, cut: int, tolerance: float) -> tuple[int, int]:
    """The first and last cut of the unbroken run around `cut` that comes within `tolerance` of it."""
    floor = _nearly(goal(sweep.cells(cut)) - tolerance)
    if math.isnan(floor):
        return cut, cut

    def reach(step: int, end: int) -> int:
        for start in range(cut, end + step, step * BLOCK):
            cuts = np.arange(start, int(np.clip(start + step * BLOCK, -1, sweep.last + 1)), step)
            if len(failing := cuts[~(goal(sweep.cells(cuts)) >= floor)]):
                return int(failing[0]) - step
        return end

    return reach(-1, 0), reach(1, sweep.last)


def threshold_at(sweep: Sweep, cut: int) -> float:
    """The shortest decimal that flags exactly this cut's cases."""
    if cut == 0:
        top = float(sweep.scores[0])
        return max(_first_digit_of(top, plus=1), math.nextafter(top, math.inf))
    if cut == sweep.last:
        return min(_first_digit_of(bottom := float(sweep.scores[-1])), bottom)
    return shortest_between(float(sweep.scores[cut]), float(sweep.scores[cut - 1]))


def _first_digit_of(score: float, plus: int = 0) -> float:
    """Rounded down to one digit before the point. With more, the outermost case's expected value would show."""
    unit = 10.0 ** math.floor(math.log10(max(abs(score), 1)))
    return min((math.floor(score / unit) + plus) * unit, sys.float_info.max)


def shortest_between(below: float, at_most: float) -> float:
    """The decimal with the fewest digits in (below, at_most]; of several, the middle one."""
    low, high = Decimal(repr(below)), Decimal(repr(at_most))
    # The gap holds at most one multiple of the next power of ten, and at least one of the power below that.
    coarsest = _EXACT.subtract(high, low).adjusted() + 1
    for exponent in (coarsest, coarsest - 1):
        first, last = (math.floor(end.scaleb(-exponent, _EXACT)) for end in (low, high))
        if first < last:
            middle = (Decimal(first + 1 + last) / 2).to_integral_value(ROUND_CEILING)
            candidate = float(middle.scaleb(exponent, _EXACT)) + 0.0
            return candidate if below < candidate <= at_most else at_most
    return at_most
