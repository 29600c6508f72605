"""Tails and quantiles. SciPy has them all, but importing it would take longer than a whole report."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from reportgen.stats.arrays import Numbers

Z = NormalDist().inv_cdf(0.975)
# From here on, a beta distribution is as good as normal, and so is t.
NORMAL_FROM = 1e6


def logit(p: Numbers) -> Numbers:
    return np.log(p / (1 - p))


def expit(x: Numbers) -> Numbers:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-x))


def boundary(inside: float, outside: float, holds: Callable[[float], bool]) -> float:
    """Where a condition that holds at `inside` stops holding, by bisection."""
    for _ in range(50):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def two_sided_p(statistic: float, degrees: float = math.inf) -> float:
    """Of Student's t, or without degrees of freedom of the normal distribution."""
    if degrees > NORMAL_FROM:
        return math.erfc(abs(statistic) / math.sqrt(2))
    return beta_cdf(degrees / (degrees + statistic * statistic), degrees / 2, 0.5)


def lower_tail(statistic: float, degrees: float = math.inf) -> float:
    half = two_sided_p(statistic, degrees) / 2
    return half if statistic < 0 else 1 - half


def critical_value(degrees: float) -> float:
    """Of a two-sided t test at 5%."""
    return Z if degrees > NORMAL_FROM else _critical_value(float(f"{degrees:.3g}"))


@lru_cache(maxsize=4096)
def _critical_value(degrees: float) -> float:
    return boundary(Z, 13.0, lambda statistic: two_sided_p(statistic, max(degrees, 1)) > 0.05)


def chi_square_p(statistic: float, degrees: int) -> float:
    """The upper tail, from the finite series that whole degrees of freedom allow."""
    half = min(statistic / 2, 700)
    odd = degrees % 2
    tail = two_sided_p(math.sqrt(2 * half)) if odd else 0.0
    powers = (step + odd / 2 for step in range(degrees // 2))
    return min(tail + sum(math.exp(-half) * half**power / math.gamma(power + 1) for power in powers), 1.0)


def beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction."""
    if not 0 < x < 1:
        return float(x >= 1)
    if min(a, b) > NORMAL_FROM:
        mean = a / (a + b)
        return lower_tail((x - mean) / math.sqrt(mean * (1 - mean) / (a + b + 1)))
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_tail(1 - x, b, a)
    return _beta_tail(x, a, b)


def _beta_tail(x: float, a: float, b: float) -> float:
    """Lentz's method, which converges fast below the mean."""
    front = math.exp(
        min(math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + a * math.log(x) + b * math.log1p(-x), 700)
    )
    tiny = 1e-300
    upper, lower = 1.0, 1 / ((1 - (a + b) * x / (a + 1)) or tiny)
    fraction = lower
    for step in range(1, 20_000):
        even = step * (b - step) * x / ((a + 2 * step - 1) * (a + 2 * step))
        odd = -(a + step) * (a + b + step) * x / ((a + 2 * step) * (a + 2 * step + 1))
        for term in (even, odd):
            upper, lower = (1 + term / upper) or tiny, 1 / ((1 + term * lower) or tiny)
            fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-13:
            break
    return min(max(front * fraction / a, 0.0), 1.0)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]
