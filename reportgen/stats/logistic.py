"""The regression of the outcome on logit(score), which gives the calibration intercept and slope (Cox 1958)."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, dot
from reportgen.stats.distributions import expit, logit
from reportgen.stats.losses import EPSILON
from reportgen.stats.sweep import Block, Sweep


class Fit(NamedTuple):
    """The first `len(inverse)` of (intercept, slope) were fitted, and `value` is the last of those."""

    line: Floats
    inverse: Floats
    variance: float

    @property
    def value(self) -> float:
        return float(self.line[len(self.inverse) - 1])

    def chances(self, scores: Floats) -> Floats:
        return np.asarray(expit(self.line[0] + self.line[1] * _clipped_logit(scores)))

    def influence(self, block: Block) -> tuple[Floats, Floats]:
        weights = np.append(self.inverse[-1], 0.0)
        lever, fitted = weights[0] + weights[1] * _clipped_logit(block.scores), self.chances(block.scores)
        return lever * (1 - fitted), -lever * fitted


def _clipped_logit(scores: Floats) -> Floats:
    return np.asarray(logit(np.clip(scores, EPSILON, 1 - EPSILON)))


def logistic_fit(sweep: Sweep, pooled: Sweep, *, with_slope: bool) -> Fit | None:
    """Without the slope, that is fixed at 1. A fit on `pooled` scores gives the start, so that one step finishes it."""
    inner = _inner(sweep)
    tp, fp = inner.running["tp"], inner.running["fp"]
    if not inner.last or tp[-1] == tp[0] or fp[-1] == fp[0] or (with_slope and _separated(inner)):
        return None
    free, start = (2, [0.0, 0.0]) if with_slope else (1, [0.0, 1.0])
    fit = _newton(_inner(pooled), np.array(start), free)
    return _newton(inner, fit.line, free) if fit and pooled.last < sweep.last else fit


def _inner(sweep: Sweep) -> Sweep:
    """Without the scores of exactly 0 and 1. The running sums keep their offset, so only blocks are valid."""
    start, end = sweep.cuts_at([1.0, math.ulp(0.0)])
    return Sweep(sweep.scores[start:end], {name: sums[start : end + 1] for name, sums in sweep.running.items()})


def _separated(sweep: Sweep) -> bool:
    """Where the classes overlap in at most one score, no finite slope fits best."""
    (first_pos, last_pos), (first_neg, last_neg) = (
        (np.searchsorted(side, side[0], "right"), np.searchsorted(side, side[-1]))
        for side in (sweep.running["tp"], sweep.running["fp"])
    )
    return bool(last_pos <= first_neg or last_neg <= first_pos)


def _with_odds_times(chances: Floats, factor: float) -> Floats:
    return chances / (chances + (1 - chances) / factor)


def _moments(terms: Floats, x: Floats | None) -> tuple[float, float, float]:
    """The sums of the terms, times 1, x and x²."""
    if x is None:
        return float(terms.sum()), 0.0, 0.0
    return float(terms.sum()), dot(terms, x), float(np.einsum("i,i,i", terms, x, x))


def _newton(sweep: Sweep, line: Floats, free: int) -> Fit | None:
    def terms(block: Block) -> list[float]:
        # With the slope fixed at 1 the odds are only scaled, which needs no logarithm.
        x = logit(block.scores) if free == 2 else None
        p = (
            _with_odds_times(block.scores, math.exp(min(max(line[0], -700), 700)))
            if x is None
            else expit(line[0] + line[1] * x)
        )
        fitted = (block.pos + block.neg) * p
        residual, spreads = block.pos - fitted, [fitted * (1 - p)]
        if sweep.weighted:
            spreads.append(block.pos_squares * (1 - p) ** 2 + block.neg_squares * p**2)
        return [*_moments(residual, x)[:2], *(moment for spread in spreads for moment in _moments(spread, x))]

    reach, previous = 2.0, np.zeros(free)
    for _ in range(200 if sweep.last else 0):
        sums = sweep.summed(terms)
        information, spread = (part[[[0, 1], [1, 2]]][:free, :free] for part in (sums[2:5], sums[-3:]))
        inverse = np.linalg.inv(information + 1e-12 * np.trace(information) * np.eye(free) + 1e-150 * np.eye(free))
        step = inverse @ sums[:free]
        size = float(np.abs(step).max())
        # A full step can overshoot where the scores are extreme, so steps are capped, more tightly after each turn.
        reach *= 0.5 if step @ previous < 0 else 1.2
        previous = step * min(1.0, reach / max(size, 1e-300))
        line = line + np.append(previous, np.zeros(2 - free))
        if size < min(1e-4, reach):
            return Fit(line, inverse, float((inverse @ spread @ inverse)[-1, -1]))
    return None
