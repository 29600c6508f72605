"""Picking the best of several figures that were measured on the same cases."""

import numpy as np

from reportgen.stats.arrays import SEED, Floats, Integers, ratio
from reportgen.stats.distributions import Z

DRAWS = 4000


def pair_variances(covariance: Floats) -> Floats:
    """Of each difference between two of the figures."""
    own = np.diagonal(covariance)
    variances = own[:, None] + own - 2 * covariance
    return np.where(variances < 1e-12 * own.max(), 0.0, variances)


def fold_covariance(influences: list[Floats], folds: Integers, mass: Floats | None, repeats: int) -> Floats:
    """Nadeau and Bengio's (2003): the spread over the folds, corrected for the overlap of their training rows."""
    sizes = np.bincount(folds, mass)
    used = sizes > 0
    per_repeat = used.sum() / repeats
    if per_repeat < 2:
        return np.zeros((len(influences), len(influences)))
    sums = np.array([np.bincount(folds, each if mass is None else each * mass)[used] for each in influences])
    by_fold = sums / sizes[used] * sizes.sum() / repeats
    return np.atleast_2d(np.cov(by_fold) * (1 / used.sum() + 1 / (per_repeat - 1)))


def errors_of(covariance: Floats) -> Floats:
    """Seeded draws of the figures' joint error, one row for each figure."""
    variances, axes = np.linalg.eigh(covariance)
    # The symmetric root does not depend on the signs that a library gives the axes.
    root = (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
    return np.asarray(root @ np.random.default_rng(SEED).normal(size=(len(covariance), DRAWS)))


def widening_against(index: int, errors: Floats, variances: Floats) -> float:
    """How much wider an interval must be where the best of all the others is set against this one (max-t)."""
    if len(errors) <= 2:
        return 1.0
    statistics = np.nan_to_num(ratio(errors - errors[index], np.sqrt(variances[index])[:, None]), posinf=0, neginf=0)
    return max(float(np.sort(statistics.max(axis=0))[-DRAWS // 40]) / Z, 1.0)


def flattery(values: Floats, errors: Floats) -> float:
    """The mean error of whichever figure comes out on top. The figures' spread is first cut by what chance adds."""
    centred = errors - errors.mean(axis=0)
    seen, noise = float(np.var(values)), float(np.mean(centred**2))
    likely = values.mean() + (values - values.mean()) * (np.sqrt(1 - noise / seen) if seen > noise else 0.0)
    winners = np.argmax(likely[:, None] + errors, axis=0)
    if (winners == winners[0]).all():
        return 0.0
    return max(float(centred[winners, np.arange(DRAWS)].mean()), 0.0)
