"""95% intervals, and the distributions behind them and behind the tests."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from reportgen.evaluation.results import Estimate
from reportgen.stats.arrays import SEED, Floats, Numbers, plain, ratio
from reportgen.stats.sweep import effective_size

Z = NormalDist().inv_cdf(0.975)
DRAWS = 4000


def logit(p: Numbers) -> Numbers:
    return np.log(p / (1 - p))


def expit(x: Numbers) -> Numbers:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-x))


def wilson(p: float, n: float) -> tuple[float, float]:
    """Wilson (1927). The ends are exactly 0 and 1 where the proportion is."""
    centre = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return (0.0 if p == 0 else max(centre - half, 0.0)), (1.0 if p == 1 else min(centre + half, 1.0))


def proportion_size(hits: float, misses: float, hit_squares: float, miss_squares: float) -> float:
    """The binomial size with this weighted proportion's variance: p(1-p)/v, where v = Σw²(x-p)²/(Σw)²."""
    total = hits + misses
    kish = effective_size(total, hit_squares + miss_squares)
    if hits == 0 or misses == 0:
        return kish
    p = hits / total
    variance = (hit_squares * (1 - p) ** 2 + miss_squares * p**2) / total**2
    return float(p * (1 - p) / variance) if variance > 0 and p < 1 else kish


def proportion(hits: float, misses: float, hit_squares: float, miss_squares: float) -> Estimate:
    p = float(hits / (hits + misses))
    return Estimate(p, *wilson(p, max(proportion_size(hits, misses, hit_squares, miss_squares), 1e-9)))


def cell_draws(cells: Floats, squares: Floats, typical_weights: Floats, prior: Numbers = 0.5) -> Floats:
    """Seeded draws, one row for each cell. Scaled to sum to 1 they are Dirichlet(counts + prior).

    A weighted cell counts as Σw ÷ its typical weight (Σw²/Σw) cases; an empty one takes `typical_weights`.
    """
    weight = np.nan_to_num(np.where((cells > 0) & (squares > 0), ratio(squares, cells), typical_weights))
    shape = np.nan_to_num(ratio(cells, weight), posinf=0) + prior
    return np.asarray(np.random.default_rng(SEED).gamma(shape[:, None], size=(len(cells), DRAWS)) * weight[:, None])


def from_draws(value: float, draws: Floats) -> Estimate:
    """The middle 95% of the draws, stretched to hold the value, which can lie on a boundary."""
    draws = np.sort(draws[np.isfinite(draws)])
    if not len(draws):
        return Estimate(value)
    tail = len(draws) // 40
    return Estimate(value, min(float(draws[tail]), value), max(float(draws[-1 - tail]), value))


def normal(value: float, variance: float) -> Estimate:
    half = Z * math.sqrt(variance) if variance >= 0 else math.nan
    return Estimate(float(value), plain(value - half), plain(value + half))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of two independent estimates, keeping their intervals' skew (Newcombe 1998)."""
    (low1, high1), (low2, high2) = first.bounds, second.bounds
    a, b = first.number, second.number
    if math.isnan(a - b):
        return Estimate(reason=first.reason or second.reason)
    return Estimate(
        a - b, plain(a - b - math.hypot(a - low1, high2 - b)), plain(a - b + math.hypot(high1 - a, b - low2))
    )


def boundary(inside: float, outside: float, holds: Callable[[float], bool]) -> float:
    """Where a condition that holds at `inside` stops holding, by bisection."""
    for _ in range(50):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def chi_square_p(statistic: float, degrees: int) -> float:
    """The upper tail, from the finite series that whole degrees of freedom allow."""
    half = min(statistic / 2, 700)
    odd = degrees % 2
    tail = two_sided_p(math.sqrt(2 * half)) if odd else 0.0
    powers = (step + odd / 2 for step in range(degrees // 2))
    return min(tail + sum(math.exp(-half) * half**power / math.gamma(power + 1) for power in powers), 1.0)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]
