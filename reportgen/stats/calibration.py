"""Whether scores can be read as probabilities, and what acting on them as such is worth."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np

from reportgen.results import Calibration, DecisionCurve, Estimate, Metrics, ScoreGroup
from reportgen.stats.arrays import SEED, Floats, Integers, Numbers, ratio, running_total
from reportgen.stats.capture import score_range
from reportgen.stats.intervals import Z, chi_square_p, expit, logit, normal, proportion
from reportgen.stats.sweep import Block, Cells, Sweep

EPSILON = float(np.finfo(np.float64).eps)
LOSS_METRICS = ("brier", "log_loss")
FIT_METRICS = ("calibration_intercept", "calibration_slope")
CURVE_BINS = 40
BAND_DRAWS = 400
MOST_GROUPS = 8
# A group's count of positives needs about this variance for a chi-square test to hold.
GROUP_VARIANCE = 8
ROUGH_STOPS = 20_000


def losses(sweep: Sweep) -> Metrics:
    """Brier score and log loss; scores of 0 and 1 are clipped at machine epsilon for the latter."""

    def terms(block: Block) -> list[Floats]:
        clipped = np.clip(block.scores, EPSILON, 1 - EPSILON)
        sums = []
        for if_pos, if_neg in [((1 - block.scores) ** 2, block.scores**2), (-np.log(clipped), -np.log(1 - clipped))]:
            on_pos, on_neg = block.pos_squares * if_pos, block.neg_squares * if_neg
            sums += [block.pos * if_pos + block.neg * if_neg, on_pos + on_neg, on_pos * if_pos + on_neg * if_neg]
        return sums

    squares = sweep.tp_squares[-1] + sweep.fp_squares[-1]
    brier, log_loss = (mean_loss(sums, sweep.total, squares) for sums in sweep.sums(terms).reshape(2, 3))
    return {"brier": _capped(brier, 1.0), "log_loss": log_loss}


def _capped(estimate: Estimate, highest: float) -> Estimate:
    return Estimate(estimate.value, estimate.low, None if estimate.high is None else min(estimate.high, highest))


def mean_loss(sums: Iterable[float], total: float, squares: float) -> Estimate:
    """From (Σw·x, Σw²·x, Σw²·x²), Σw and Σw². The interval is on the log scale, as losses are skewed."""
    total_loss, first, second = sums
    mean = float(total_loss / total)
    variance = max(second - 2 * mean * first + mean**2 * squares, 0) / total**2
    if mean == 0 or variance <= (1e-7 * mean) ** 2:
        return Estimate(mean)
    factor = math.exp(Z * math.sqrt(variance) / mean)
    return Estimate(mean, mean / factor, mean * factor)


def brier_parts(sweep: Sweep, brier: float) -> Metrics:
    """Brier = miscalibration - discrimination + uncertainty (Dimitriadis, Gneiting and Jordan 2021)."""
    pools = sweep.merged(sweep.hull).block()
    recalibrated = float(np.nansum(ratio(pools.pos * pools.neg, pools.pos + pools.neg)) / sweep.total)
    uncertainty = sweep.positives * sweep.negatives / sweep.total**2
    return {
        "brier_miscalibration": Estimate(max(brier - recalibrated, 0.0)),
        "brier_discrimination": Estimate(max(uncertainty - recalibrated, 0.0)),
        "brier_uncertainty": Estimate(uncertainty),
    }


def _inner(sweep: Sweep) -> Sweep:
    """Without the scores of exactly 0 and 1. The running totals keep their offset, so only blocks are valid."""
    start, end = sweep.stop_at(1.0), sweep.stop_at(math.ulp(0.0))
    tp, fp = sweep.tp[start : end + 1], sweep.fp[start : end + 1]
    squares = (sweep.tp_squares[start : end + 1], sweep.fp_squares[start : end + 1]) if sweep.weighted else (tp, fp)
    return Sweep(sweep.scores[start:end], tp, fp, *squares)


def _pooled(sweep: Sweep, count: int) -> tuple[Sweep, Integers]:
    """A coarse sweep whose scores are each pool's mean, with the stops that bound the pools."""
    stops = sweep.spread_stops(count)
    coarse = sweep.merged(stops)
    if len(stops) > sweep.last:
        return coarse, stops
    expected = np.zeros(len(stops) - 1)
    for start, end in sweep.spans():
        cases = np.diff(sweep.tp[start : end + 1] + sweep.fp[start : end + 1])
        first, last = np.searchsorted(stops, start, "right") - 1, np.searchsorted(stops, end)
        expected[first:last] += np.add.reduceat(
            sweep.scores[start:end] * cases, np.maximum(stops[first:last] - start, 0)
        )
    means = np.nan_to_num(ratio(expected, np.diff(coarse.tp + coarse.fp)))
    return replace(coarse, scores=np.clip(means, coarse.scores, sweep.scores[stops[:-1]])), stops


def logistic_fits(sweep: Sweep) -> Metrics:
    """Outcome on logit(score): the intercept with the slope fixed at 1, and the slope (Cox 1958)."""
    inner = _inner(sweep)
    if not inner.last or inner.tp[-1] == inner.tp[0] or inner.fp[-1] == inner.fp[0]:
        return dict.fromkeys(FIT_METRICS, Estimate(reason="no-fit"))
    rough = _inner(_pooled(sweep, ROUGH_STOPS)[0]) if sweep.last > ROUGH_STOPS else inner
    fits = {}
    for name, free, start in zip(FIT_METRICS, (1, 2), ([0.0, 1.0], [0.0, 0.0]), strict=True):
        fit = None if free == 2 and _separated(inner) else _newton(rough, np.array(start), free)
        if fit and rough is not inner:
            fit = _newton(inner, fit[0], free)
        fits[name] = normal(fit[0][free - 1], fit[1]) if fit else Estimate(reason="no-fit")
    return fits


def _separated(sweep: Sweep) -> bool:
    """Where the classes overlap in at most one score, no finite slope fits best."""
    (first_pos, last_pos), (first_neg, last_neg) = (
        (np.searchsorted(side, side[0], "right"), np.searchsorted(side, side[-1])) for side in (sweep.tp, sweep.fp)
    )
    return bool(last_pos <= first_neg or last_neg <= first_pos)


def _newton(sweep: Sweep, line: Floats, free: int) -> tuple[Floats, float] | None:
    """Fits the first `free` of (intercept, slope); also gives the last one's variance."""

    def terms(block: Block) -> list[Floats]:
        x = logit(block.scores)
        p = expit(line[0] + line[1] * x)
        fitted = (block.pos + block.neg) * p
        residual, information = block.pos - fitted, fitted * (1 - p)
        spreads = [information]
        if sweep.weighted:
            spreads.append(block.pos_squares * (1 - p) ** 2 + block.neg_squares * p**2)
        return [residual, residual * x, *(term for spread in spreads for term in (spread, spread * x, spread * x * x))]

    reach, previous = 2.0, np.zeros(free)
    for _ in range(200):
        sums = sweep.sums(terms)
        information, spread = (part[[[0, 1], [1, 2]]][:free, :free] for part in (sums[2:5], sums[-3:]))
        inverse = np.linalg.inv(information + 1e-12 * np.trace(information) * np.eye(free) + 1e-150 * np.eye(free))
        step = inverse @ sums[:free]
        size = float(np.abs(step).max())
        # A full step can overshoot where the scores are extreme, so steps are capped, more tightly after each turn.
        reach *= 0.5 if step @ previous < 0 else 1.2
        previous = step * min(1.0, reach / max(size, 1e-300))
        line = line + np.append(previous, np.zeros(2 - free))
        if size < min(1e-4, reach):
            return line, float((inverse @ spread @ inverse)[-1, -1])
    return None


def calibration_of(sweep: Sweep, fits: Metrics) -> Calibration:
    fine = _pooled(sweep, 2000)[0].block()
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


def net_benefit(cells: Cells, threshold: Numbers) -> Numbers:
    """Vickers and Elkin (2006): hits, less false alarms at the threshold's odds, per case."""
    return (cells.tp - cells.fp * threshold / (1 - threshold)) / cells.total


def decision_curve_of(sweep: Sweep) -> DecisionCurve:
    top = score_range(sweep, 0.15)[1]
    power = 1.0 if top > 0.1 or top < 1e-200 else 10.0 ** math.ceil(math.log10(top))
    step = next((step for step in (0.002, 0.005) if top <= 100 * step * power), 0.01) * power
    thresholds = np.array([float(f"{index * step:.6g}") for index in range(1, 100)])
    model = net_benefit(sweep.cells(sweep.stops_at(thresholds)), thresholds)
    everyone = net_benefit(sweep.cells(sweep.last), thresholds)
    helps = model > np.maximum(everyone, 0) + 1e-12 * sweep.positives / sweep.total
    runs = [list(run) for helping, run in groupby(range(len(helps)), key=lambda index: helps[index]) if helping]
    longest = max(runs, key=len, default=None)
    between = (float(thresholds[longest[0]]), float(thresholds[longest[-1]])) if longest else None
    return DecisionCurve(thresholds.tolist(), model.tolist(), everyone.tolist(), between)
