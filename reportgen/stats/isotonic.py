"""The rising curve that fits binned outcomes best, and where it would lie for a calibrated model."""

import numpy as np

from reportgen.stats.arrays import SEED, Floats, ratio, running_total

BAND_DRAWS = 400


def isotonic(hits: Floats, cases: Floats) -> Floats:
    """Along the first axis: at each bin, the max over starts of the min over ends of the pooled rate."""
    hit_totals = np.concatenate([np.zeros((1, *hits.shape[1:])), hits.cumsum(axis=0)])
    case_totals = running_total(cases).reshape(-1, *[1] * (hits.ndim - 1))
    fit = np.zeros_like(hits)
    for start in range(len(cases)):
        rates = (hit_totals[start + 1 :] - hit_totals[start]) / (case_totals[start + 1 :] - case_totals[start])
        fit[start:] = np.maximum(fit[start:], np.minimum.accumulate(rates[::-1])[::-1])
    return fit


def calibrated_band(cases: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Where 95% of the curves of a calibrated model with these mean scores would lie, bin by bin."""
    by_variance = ratio(cases**2 * means * (1 - means), variances)
    trials = np.maximum(np.rint(np.nan_to_num(by_variance, nan=1, posinf=1)), 1).astype(np.int64)[:, None]
    rates = np.random.default_rng(SEED).binomial(trials, means[:, None], size=(len(cases), BAND_DRAWS)) / trials
    curves = np.sort(isotonic(rates * cases[:, None], cases), axis=1)
    return curves[:, BAND_DRAWS // 40], curves[:, -1 - BAND_DRAWS // 40]
