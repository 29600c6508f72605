"""How far probabilities are from the outcomes: the Brier score and log loss."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from reportgen.stats.arrays import Floats, dot, ratio
from reportgen.stats.distributions import Z
from reportgen.stats.estimate import Estimate
from reportgen.stats.sweep import Block, Sweep

EPSILON = float(np.finfo(np.float64).eps)
# The loss at each score, if the case is positive and if it is negative.
Loss = Callable[[Floats], tuple[Floats, Floats]]


def squared_error(scores: Floats) -> tuple[Floats, Floats]:
    return (1 - scores) ** 2, scores**2


def log_error(scores: Floats) -> tuple[Floats, Floats]:
    """Scores of 0 and 1 are clipped at machine epsilon."""
    clipped = np.clip(scores, EPSILON, 1 - EPSILON)
    return -np.log(clipped), -np.log(1 - clipped)


def mean_loss(sweep: Sweep, loss: Loss, inflation: float) -> Estimate:
    def terms(block: Block) -> list[float]:
        if_pos, if_neg = loss(block.scores)
        on_pos, on_neg = block.pos_squares * if_pos, block.neg_squares * if_neg
        first = on_pos.sum() + on_neg.sum()
        total = dot(block.pos, if_pos) + dot(block.neg, if_neg) if sweep.weighted else first
        return [total, first, dot(on_pos, if_pos) + dot(on_neg, if_neg)]

    return skewed_mean(sweep.summed(terms), sweep.total, sum(sweep.class_squares), inflation)


def skewed_mean(sums: Iterable[float], total: float, squares: float, inflation: float) -> Estimate:
    """From (Σw·x, Σw²·x, Σw²·x²), Σw and Σw². The interval is on the log scale."""
    total_loss, first, second = sums
    mean = float(total_loss / total)
    variance = max(second - 2 * mean * first + mean**2 * squares, 0) / total**2 * inflation
    if mean == 0 or not variance > (1e-7 * mean) ** 2:
        return Estimate(mean)
    factor = math.exp(min(Z * math.sqrt(variance) / mean, 700))
    return Estimate(mean, mean / factor, mean * factor)


def recalibrated_brier(sweep: Sweep) -> float:
    """The Brier score of the isotonic fit."""
    pools = sweep.merged(sweep.hull).block()
    return float(np.nansum(ratio(pools.pos * pools.neg, pools.pos + pools.neg)) / sweep.total)
