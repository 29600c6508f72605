"""The calibration intercept and slope."""

import math

import numpy as np

from reportgen.evaluation.results import Estimate, Metrics
from reportgen.stats.arrays import Floats
from reportgen.stats.calibration import pooled
from reportgen.stats.intervals import expit, logit, normal
from reportgen.stats.sweep import Block, Sweep

FIT_METRICS = ("calibration_intercept", "calibration_slope")
# A fit on this many pooled scores gives the exact fit its start, so that one step finishes it.
ROUGH_STOPS = 20_000


def logistic_fits(sweep: Sweep) -> Metrics:
    """Outcome on logit(score): the intercept with the slope fixed at 1, and the slope (Cox 1958)."""
    inner = _inner(sweep)
    if not inner.last or inner.tp[-1] == inner.tp[0] or inner.fp[-1] == inner.fp[0]:
        return dict.fromkeys(FIT_METRICS, Estimate(reason="no-fit"))
    rough = _inner(pooled(sweep, ROUGH_STOPS)) if sweep.last > ROUGH_STOPS else inner
    fits = {}
    for name, free, start in zip(FIT_METRICS, (1, 2), ([0.0, 1.0], [0.0, 0.0]), strict=True):
        fit = None if free == 2 and _separated(inner) else _newton(rough, np.array(start), free)
        if fit and rough is not inner:
            fit = _newton(inner, fit[0], free)
        fits[name] = normal(fit[0][free - 1], fit[1]) if fit else Estimate(reason="no-fit")
    return fits


def _inner(sweep: Sweep) -> Sweep:
    """Without the scores of exactly 0 and 1. The running totals keep their offset, so only blocks are valid."""
    start, end = sweep.stop_at(1.0), sweep.stop_at(math.ulp(0.0))
    tp, fp = sweep.tp[start : end + 1], sweep.fp[start : end + 1]
    squares = (sweep.tp_squares[start : end + 1], sweep.fp_squares[start : end + 1]) if sweep.weighted else (tp, fp)
    return Sweep(sweep.scores[start:end], tp, fp, *squares)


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
