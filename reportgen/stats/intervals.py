"""95% intervals. An `inflation` multiplies the variance; where it is NaN, no sound interval is known."""

import math

import numpy as np

from reportgen.stats.arrays import SEED, Floats, Numbers, dot, effective_size, plain, ratio
from reportgen.stats.distributions import Z, critical_value
from reportgen.stats.estimate import Estimate

DRAWS = 4000
RESAMPLES = 2000
# Only the terms of a sum with this share of its variance are resampled, which bounds their number. The rest of it is
# as good as normal.
RESAMPLED_FROM = 1 / 500
# No sum is more skewed than a single event, whose exact Poisson interval reaches this many standard errors above it.
FURTHEST_REACH = 4.572


def wilson(p: Numbers, n: Numbers, z: float = Z) -> tuple[Numbers, Numbers]:
    """Wilson (1927). The ends are exactly 0 and 1 where the proportion is."""
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return np.maximum(centre - half, 0.0) * (p > 0), np.maximum(np.minimum(centre + half, 1.0), p == 1)


def proportion_size(hits: float, misses: float, hit_squares: float, miss_squares: float) -> float:
    """The binomial size with this weighted proportion's variance: p(1-p)/v, where v = Σw²(x-p)²/(Σw)²."""
    total = hits + misses
    kish = effective_size(total, hit_squares + miss_squares)
    if hits == 0 or misses == 0:
        return kish
    p = hits / total
    variance = (hit_squares * (1 - p) ** 2 + miss_squares * p**2) / total**2
    return float(p * (1 - p) / variance) if variance > 0 and p < 1 else kish


def proportion(hits: float, misses: float, hit_squares: float, miss_squares: float, inflation: float = 1) -> Estimate:
    p = min(max(float(hits / (hits + misses)), 0.0), 1.0)
    if math.isnan(inflation):
        return Estimate(p)
    low, high = wilson(p, max(proportion_size(hits, misses, hit_squares, miss_squares) / inflation, 1e-9))
    return Estimate(p, float(low), float(high))


def cell_draws(cells: Floats, squares: Floats, typical_weights: Floats, prior: Numbers = 0.5) -> Floats:
    """Seeded draws, one row for each cell. Scaled to sum to 1 they are Dirichlet(counts + prior).

    A weighted cell counts as Σw ÷ its typical weight (Σw²/Σw) cases; an empty one takes `typical_weights`.
    """
    weight = np.nan_to_num(np.where((cells > 0) & (squares > 0), ratio(squares, cells), typical_weights))
    shape = np.nan_to_num(ratio(np.maximum(cells, 0), weight), posinf=0) + prior
    return np.asarray(np.random.default_rng(SEED).gamma(shape[:, None], size=(len(cells), DRAWS)) * weight[:, None])


def from_draws(value: float, draws: Floats) -> Estimate:
    """The middle 95% of the draws, stretched to hold the value, which can lie on a boundary."""
    draws = np.sort(draws[np.isfinite(draws)])
    if not len(draws):
        return Estimate(value)
    tail = len(draws) // 40
    return Estimate(value, min(float(draws[tail]), value), max(float(draws[-1 - tail]), value))


def normal(value: float, variance: float, critical: float = Z) -> Estimate:
    half = critical * math.sqrt(variance) if variance >= 0 else math.nan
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


def bootstrap_t(terms: Floats, times: Floats | None, degrees: float) -> tuple[float, float]:
    """How far below and above a skewed sum its interval reaches. `terms` are centred; each occurs `times` times.

    Neither reach is less than the t interval's: a sample that lacks the rare large amounts cannot show their skew.
    """
    variance = dot(terms, terms if times is None else terms * times)
    if not variance > 0 or math.isnan(degrees):
        return math.nan, math.nan
    critical, error = critical_value(degrees), math.sqrt(variance)
    is_large = np.abs(terms) > error * math.sqrt(RESAMPLED_FROM)
    if not is_large.any():
        return critical * error, critical * error
    # Rounded and sorted, so that the order of the rows cannot change which draw a term gets.
    large, occurrence = np.unique(np.round(terms[is_large] / error, 7) * error, return_inverse=True)
    expected = np.bincount(occurrence, None if times is None else times[is_large], len(large))
    rest = max(variance - float(expected @ large**2), 0)
    generator = np.random.default_rng(SEED)
    counts = generator.poisson(expected, size=(RESAMPLES, len(large)))
    errors = (counts - expected) @ large + math.sqrt(rest) * generator.normal(size=RESAMPLES)
    low, high = from_draws(0.0, ratio(errors, np.sqrt(counts @ large**2 + rest))).bounds
    below, above = np.clip([high, -low], critical, FURTHEST_REACH * critical / Z) * error
    return float(below), float(above)
