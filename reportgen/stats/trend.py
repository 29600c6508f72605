"""Whether the later of several periods differ from the ones before them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.distributions import Z, expit, logit, lower_tail, two_sided_p
from reportgen.stats.estimate import Estimate

FEWEST_FOR_SPREAD = 4
# With fewer periods their spread is unknown, and this much of a drop is put down to it.
MARGIN = 0.02


class Drop(NamedTuple):
    """Of the periods from `start` on, against those before."""

    start: int
    since: Estimate
    before: float
    # One-sided: small where they are worse.
    p_value: float


class Step(NamedTuple):
    start: int
    # The mean from `start` on, less the mean before.
    size: float
    p_value: float


def drop_in_the_latest(estimates: Sequence[Estimate]) -> Drop:
    return _drop(estimates, [len(estimates) - 1])


def clearest_drop(estimates: Sequence[Estimate]) -> Drop:
    """Over every possible start. The p-value is multiplied by their number."""
    return _drop(estimates, range(1, len(estimates)))


def _drop(estimates: Sequence[Estimate], starts: Sequence[int]) -> Drop:
    """A t test on the logit scale, with DerSimonian and Laird's (1986) spread within both runs of periods."""
    values, lows, highs = logit(np.clip([(each.number, *each.bounds) for each in estimates], 1e-3, 1 - 1e-3)).T
    variances = np.maximum((highs - lows) / (2 * Z), 1e-6) ** 2
    knows_spread = len(values) >= FEWEST_FOR_SPREAD

    def compared(start: int) -> tuple[float, float, float, float]:
        runs = slice(start), slice(start, None)
        weights = 1 / (variances + (_spread(values, 1 / variances, runs) if knows_spread else 0))
        before, since = (float(np.average(values[run], weights=weights[run])) for run in runs)
        before_variance, since_variance = (1 / weights[run].sum() for run in runs)
        bar = before if knows_spread else logit(max(expit(before) - MARGIN, 1e-4))
        return (since - bar) / math.sqrt(before_variance + since_variance), before, since, math.sqrt(since_variance)

    (statistic, before, since, error), start = min((compared(start), start) for start in starts)
    p_value = min(lower_tail(statistic, len(values) - 2 if knows_spread else math.inf) * len(starts), 1.0)
    value, low, high = (float(expit(since + reach * error)) for reach in (0, -Z, Z))
    pooled = Estimate(value, low, high)
    return Drop(start, estimates[-1] if start == len(values) - 1 else pooled, float(expit(before)), p_value)


def _spread(values: Floats, weights: Floats, runs: Sequence[slice]) -> float:
    """The variance between periods that their own errors do not explain."""
    excess, scale = float(len(runs) - len(values)), 0.0
    for run in runs:
        own = weights[run]
        excess += float(own @ (values[run] - np.average(values[run], weights=own)) ** 2)
        scale += own.sum() - own @ own / own.sum()
    return max(float(excess / scale), 0.0)


def clearest_step(values: Floats, variances: Floats) -> Step:
    """Up or down, by a z test at every possible start. The p-value is multiplied by their number."""
    weights, sums = np.cumsum(1 / variances), np.cumsum(values / variances)
    later_weights = np.maximum(weights[-1] - weights[:-1], 1e-300)
    sizes = (sums[-1] - sums[:-1]) / later_weights - sums[:-1] / weights[:-1]
    statistics = np.abs(sizes) / np.sqrt(1 / weights[:-1] + 1 / later_weights)
    best = int(np.argmax(statistics))
    return Step(best + 1, float(sizes[best]), min(two_sided_p(float(statistics[best])) * len(sizes), 1.0))
