"""How far probabilities are from the outcomes: the Brier score and log loss."""

import math
from collections.abc import Iterable

import numpy as np

from reportgen.evaluation.results import Estimate, Metrics
from reportgen.stats.arrays import Floats, ratio
from reportgen.stats.intervals import Z
from reportgen.stats.sweep import Block, Sweep

EPSILON = float(np.finfo(np.float64).eps)
LOSS_METRICS = ("brier", "log_loss")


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
