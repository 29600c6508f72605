"""Whether scores can be read as probabilities: the reliability curve, and a test."""

import math
from dataclasses import replace

import numpy as np

from reportgen.evaluation.results import Calibration, Metrics, ScoreGroup
from reportgen.stats.arrays import SEED, Floats, ratio, running_total
from reportgen.stats.intervals import Z, chi_square_p, proportion
from reportgen.stats.sweep import Sweep

CURVE_BINS = 40
BAND_DRAWS = 400
MOST_GROUPS = 8
# A group's count of positives needs about this variance for a chi-square test to hold.
GROUP_VARIANCE = 8


def pooled(sweep: Sweep, count: int) -> Sweep:
    """A coarse sweep whose scores are each pool's mean."""
    stops = sweep.spread_stops(count)
    coarse = sweep.merged(stops)
    if len(stops) > sweep.last:
        return coarse
    expected = np.zeros(len(stops) - 1)
    for start, end in sweep.spans():
        cases = np.diff(sweep.tp[start : end + 1] + sweep.fp[start : end + 1])
        first, last = np.searchsorted(stops, start, "right") - 1, np.searchsorted(stops, end)
        expected[first:last] += np.add.reduceat(
            sweep.scores[start:end] * cases, np.maximum(stops[first:last] - start, 0)
        )
    means = np.nan_to_num(ratio(expected, np.diff(coarse.tp + coarse.fp)))
    return replace(coarse, scores=np.clip(means, coarse.scores, sweep.scores[stops[:-1]]))


def calibration_of(sweep: Sweep, fits: Metrics) -> Calibration:
    fine = pooled(sweep, 2000).block()
    cases, expected = fine.pos + fine.neg, (fine.pos + fine.neg) * fine.scores
    variance = (fine.pos_squares + fine.neg_squares) * fine.scores * (1 - fine.scores)
    columns = np.array([cases, fine.pos, expected, fine.pos_squares, fine.neg_squares, variance])
    if sweep.weighted:
        # Weights may depend on the outcome, as in case-control samples, and then only the observed spread is right.
        observed_spread = fine.pos_squares * (1 - fine.scores) ** 2 + fine.neg_squares * fine.scores**2
        columns = np.vstack([columns, observed_spread])
    information = expected * (1 - fine.scores)
    effective = float(information.sum() * np.nan_to_num(ratio(information.sum(), columns[5:].sum(axis=1).max())))
    groups = _summed(columns, information + 1e-12 * cases, int(np.clip(effective / GROUP_VARIANCE, 1, MOST_GROUPS)))
    gaps = groups[1] - groups[2]
    surprise = gaps**2 / np.maximum(groups[5:].max(axis=0), 1e-12)
    bins = _summed(columns, cases / cases.sum() + expected / max(expected.sum(), 1e-300), CURVE_BINS)
    low, high = _band(bins)
    return Calibration(
        scores=(bins[2] / bins[0]).tolist(),
        rates=_isotonic(bins[1], bins[0]).tolist(),
        band_low=low.tolist(),
        band_high=high.tolist(),
        groups=[
            ScoreGroup(n, e / n, proportion(o, max(n - o, 0), o2, n2)) for n, o, e, o2, n2 in groups[:5].T.tolist()
        ],
        worst_group=int(np.argmax(surprise)),
        misplaced=float(np.abs(gaps).sum() / min(sweep.positives, sweep.negatives)),
        p_value=min(1.0, 2 * min(chi_square_p(float(surprise.sum()), len(gaps)), _slope_p(fits))),
        extreme_scores=float(
            sweep.total - sweep.cells(sweep.stop_at(math.ulp(0.0))).flagged + sweep.cells(sweep.stop_at(1.0)).flagged
        ),
    )


def _slope_p(fits: Metrics) -> float:
    slope = fits["calibration_slope"]
    error = (slope.bounds[1] - slope.number) / Z
    return chi_square_p(((slope.number - 1) / error) ** 2, 1) if error > 0 else 1.0


def _summed(columns: Floats, measure: Floats, parts: int) -> Floats:
    """The columns added up in at most `parts` runs of about equal measure, lowest scores first."""
    middles = (np.cumsum(measure) - measure / 2) / measure.sum()
    starts = np.unique(np.minimum((middles * parts).astype(int), parts - 1), return_index=True)[1]
    sums = np.add.reduceat(columns, starts, axis=1)[:, ::-1]
    return np.asarray(sums[:, sums[0] > 0])


def _isotonic(hits: Floats, cases: Floats) -> Floats:
    """The rising fit along the last axis: at each bin, the max over starts of the min over ends of the pooled rate."""
    hit_totals = np.concatenate([np.zeros((*hits.shape[:-1], 1)), hits.cumsum(axis=-1)], axis=-1)
    case_totals = running_total(cases)
    fit = np.zeros_like(hits)
    for start in range(len(cases)):
        rates = (hit_totals[..., start + 1 :] - hit_totals[..., [start]]) / (
            case_totals[start + 1 :] - case_totals[start]
        )
        fit[..., start:] = np.maximum(fit[..., start:], np.minimum.accumulate(rates[..., ::-1], axis=-1)[..., ::-1])
    return fit


def _band(bins: Floats) -> tuple[Floats, Floats]:
    """Where 95% of the curves of a calibrated model with these scores would lie, bin by bin."""
    cases, means = bins[0], np.clip(bins[2] / bins[0], 0, 1)
    by_variance = ratio(cases**2 * means * (1 - means), bins[5:].max(axis=0))
    trials = np.maximum(np.rint(np.nan_to_num(by_variance, nan=1, posinf=1)), 1).astype(np.int64)
    rates = np.random.default_rng(SEED).binomial(trials, means, size=(BAND_DRAWS, len(cases))) / trials
    curves = np.sort(_isotonic(rates * cases, cases), axis=0)
    return curves[BAND_DRAWS // 40], curves[-1 - BAND_DRAWS // 40]
