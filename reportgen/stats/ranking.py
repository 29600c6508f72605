"""How well the scores order the two classes, at no particular threshold."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Booleans, Floats, Integers, dot, in_parallel, looked_up, plain, spans
from reportgen.stats.distributions import Z, boundary, expit, logit
from reportgen.stats.estimate import Estimate
from reportgen.stats.intervals import wilson
from reportgen.stats.sampling import Effect
from reportgen.stats.sweep import Block, Sweep

# DeLong's variance is itself noisy with few cases, or with few cases on the wrong side.
FEW_OF_RARER_CLASS = 100
FEW_MISORDERED = 15


class Auc(NamedTuple):
    """`variance` and `sizes` are for independent rows."""

    value: float
    variance: float
    sizes: tuple[float, float]
    effect: Effect = Effect()

    def estimate(self) -> Estimate:
        """DeLong's interval on the logit scale; where that is unsafe, its envelope with Newcombe's."""
        inflation = self.effect.inflation
        if math.isnan(inflation):
            return Estimate(self.value)
        ends: list[float] = []
        if self.variance > 0 and 0 < self.value < 1:
            half = Z * math.sqrt(self.variance * inflation) / (self.value * (1 - self.value))
            ends += [float(expit(logit(self.value) + sign * half)) for sign in (-1, 1)]
        rarer = min(self.sizes)
        if not ends or rarer <= FEW_OF_RARER_CLASS or rarer * min(self.value, 1 - self.value) < FEW_MISORDERED:
            ends += [boundary(self.value, end, self._newcombe_accepts) for end in (0.0, 1.0)]
        return Estimate(self.value, min(ends), max(ends))

    def standard_error(self) -> Estimate:
        error = plain(math.sqrt(self.variance * self.effect.factor))
        return Estimate(error, reason="too-few" if error is None else None)

    def variance_if(self, auc: float) -> float:
        """The variance that these class sizes give at a true AUC: Hanley and McNeil's, as Newcombe (2006) has it."""
        positives, negatives = self.sizes
        others = max((positives + negatives) / 2 - 1, 0)
        return auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (positives * negatives)

    def _newcombe_accepts(self, auc: float) -> bool:
        return (auc - self.value) ** 2 <= Z**2 * self.variance_if(auc) * self.effect.inflation


def auc_of(sweep: Sweep) -> Auc:
    """The share of positive-negative pairs in the right order, ties counting half, with DeLong's (1988) variance."""
    positives, negatives = sweep.positives, sweep.negatives

    def terms(block: Block) -> list[float]:
        below, above = negatives - block.fp + block.neg / 2, block.tp - block.pos / 2
        pos_moment, neg_moment = block.pos_squares * below, block.neg_squares * above
        return [
            dot(block.pos, below),
            pos_moment.sum(),
            dot(pos_moment, below),
            neg_moment.sum(),
            dot(neg_moment, above),
        ]

    pairs, *moments = sweep.summed(terms)
    auc = min(float(pairs / (positives * negatives)), 1.0)
    sizes, squares = sweep.effective_sizes, sweep.class_squares
    variance = 0.0
    for (first, second), own_squares, own, other, size in [
        (moments[:2], squares[0], positives, negatives, sizes[0]),
        (moments[2:], squares[1], negatives, positives, sizes[1]),
    ]:
        spread = max(second / other**2 - 2 * auc * first / other + auc**2 * own_squares, 0.0)
        variance += spread / own**2 * size / (size - 1) if size > 1 else math.nan
    return Auc(auc, float(variance), sizes)


def auc_influence(sweep: Sweep, block: Block, auc: float) -> tuple[Floats, Floats]:
    """Of a positive and of a negative at each score: its DeLong placement, less the AUC, over its class's size."""
    for_positive = 1 - (block.fp - block.neg / 2) / sweep.negatives
    for_negative = (block.tp - block.pos / 2) / sweep.positives
    positive, negative = (math.sqrt(size / (size - 1)) if size > 1 else math.nan for size in sweep.effective_sizes)
    return (for_positive - auc) * (positive / sweep.positives), (for_negative - auc) * (negative / sweep.negatives)


def auc_influence_by_row(sweep: Sweep, auc: float, positions: Integers, positive: Booleans) -> Floats:
    """In single precision, which is plenty for a variance."""
    table = np.empty((sweep.last, 2), dtype=np.float32)

    def fill(span: tuple[int, int]) -> None:
        table[slice(*span), 0], table[slice(*span), 1] = auc_influence(sweep, sweep.block(*span), auc)

    in_parallel(fill, spans(sweep.last), sweep.last)
    return looked_up(table.ravel(), 2 * positions + ~positive)


def average_precision(sweep: Sweep) -> float:
    """The step sum of precision over recall."""
    (total,) = sweep.summed(lambda block: [dot(block.pos, block.tp / np.maximum(block.tp + block.fp, 1e-300))])
    return min(float(total / sweep.positives), 1.0)


def average_precision_influence(block: Block, value: float) -> tuple[Floats, Floats]:
    """A case moves the precision at every positive below it; a positive also adds a term of its own."""
    flagged = np.maximum(block.tp + block.fp, 1e-300)
    precision = block.tp / flagged

    def from_here_down(terms: Floats) -> Floats:
        return np.asarray(np.cumsum(terms[::-1])[::-1])

    raised, lowered = (from_here_down(block.pos * share / flagged) for share in (1 - precision, precision))
    return precision - value + raised, -lowered


def average_precision_interval(value: float, size: float) -> Estimate:
    """Boyd, Eng and Page's (2013) logit interval, for `size` positives."""
    if value > 1 - 1e-12:
        return Estimate(value, float(wilson(1.0, size)[0]), 1.0)
    half = Z / math.sqrt(size * value * (1 - value))
    low, high = (float(expit(logit(value) + sign * half)) for sign in (-1, 1))
    # Near 1 the logit interval opens up to nearly everything, where Wilson's stays sound.
    return Estimate(value, max(low, float(wilson(value, size)[0])) if value > 0.5 else low, high)
