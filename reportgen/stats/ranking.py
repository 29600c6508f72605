"""How well the scores order the two classes, at no particular threshold."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.evaluation.results import Estimate, Metrics
from reportgen.stats.arrays import Booleans, Floats, plain, ratio, summable
from reportgen.stats.intervals import Z, boundary, difference, expit, logit, normal, two_sided_p, wilson
from reportgen.stats.metrics import informedness, why_undefined
from reportgen.stats.sweep import Block, Sweep
from reportgen.stats.thresholds import best_stop

# DeLong's variance is itself noisy with few cases, or with few cases on the wrong side.
FEW_OF_RARER_CLASS = 100
FEW_MISORDERED = 15
RANKING_METRICS = ("auc", "auc_se", "gini", "average_precision", "ks")


class Auc(NamedTuple):
    value: float
    variance: float
    sizes: tuple[float, float]

    def estimate(self) -> Estimate:
        """DeLong's interval on the logit scale; where that is unsafe, its envelope with Newcombe's."""
        ends: list[float] = []
        if self.variance > 0 and 0 < self.value < 1:
            half = Z * math.sqrt(self.variance) / (self.value * (1 - self.value))
            ends += [float(expit(logit(self.value) + sign * half)) for sign in (-1, 1)]
        rarer = min(self.sizes)
        if not ends or rarer <= FEW_OF_RARER_CLASS or rarer * min(self.value, 1 - self.value) < FEW_MISORDERED:
            ends += [boundary(self.value, end, self._newcombe_accepts) for end in (0.0, 1.0)]
        return Estimate(self.value, min(ends), max(ends))

    def variance_if(self, auc: float) -> float:
        """The variance that these class sizes give at a true AUC: Hanley and McNeil's, as Newcombe (2006) has it."""
        positives, negatives = self.sizes
        others = (positives + negatives) / 2 - 1
        return auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (positives * negatives)

    def _newcombe_accepts(self, auc: float) -> bool:
        return (auc - self.value) ** 2 <= Z**2 * self.variance_if(auc)


def auc_of(sweep: Sweep) -> Auc:
    """The share of positive-negative pairs in the right order, ties counting half, with DeLong's (1988) variance."""
    positives, negatives = sweep.positives, sweep.negatives

    def terms(block: Block) -> list[Floats]:
        below = negatives - block.fp + block.neg / 2
        above = block.tp - block.pos / 2
        pos_moment, neg_moment = block.pos_squares * below, block.neg_squares * above
        return [block.pos * below, pos_moment, pos_moment * below, neg_moment, neg_moment * above]

    pairs, *moments = sweep.sums(terms)
    auc = min(float(pairs / (positives * negatives)), 1.0)
    sizes = sweep.effective_sizes
    variance = 0.0
    for (first, second), squares, own, other, size in [
        (moments[:2], sweep.tp_squares[-1], positives, negatives, sizes[0]),
        (moments[2:], sweep.fp_squares[-1], negatives, positives, sizes[1]),
    ]:
        spread = max(second / other**2 - 2 * auc * first / other + auc**2 * squares, 0.0)
        variance += spread / own**2 * size / (size - 1) if size > 1 else math.nan
    return Auc(auc, float(variance), sizes)


def average_precision(sweep: Sweep) -> Estimate:
    """The step sum of precision over recall, with Boyd, Eng and Page's (2013) logit interval."""
    (total,) = sweep.sums(lambda block: [block.pos * block.tp / np.maximum(block.tp + block.fp, 1e-300)])
    value, size = min(float(total / sweep.positives), 1.0), sweep.effective_sizes[0]
    if sweep.weighted:
        # Heavily weighted negatives add a variance that this interval does not know of.
        return Estimate(value)
    if value > 1 - 1e-12:
        return Estimate(value, wilson(1.0, size)[0], 1.0)
    half = Z / math.sqrt(size * value * (1 - value))
    low, high = (float(expit(logit(value) + sign * half)) for sign in (-1, 1))
    # Near 1 the logit interval opens up to nearly everything, where Wilson's stays sound.
    return Estimate(value, max(low, wilson(value, size)[0]) if value > 0.5 else low, high)


def ranking_metrics(sweep: Sweep) -> Metrics:
    if not sweep.has_both_classes:
        return dict.fromkeys(RANKING_METRICS, Estimate(reason=why_undefined(sweep.cells(0))))
    auc = auc_of(sweep)
    estimate = auc.estimate()
    error = plain(math.sqrt(auc.variance))
    return {
        "auc": estimate,
        "auc_se": Estimate(error, reason="too-few" if error is None else None),
        "gini": estimate.rescaled(2, -1),
        "average_precision": average_precision(sweep),
        # One-sided: an upside-down score must not look as if it separated well.
        "ks": Estimate(float(informedness(sweep.cells(best_stop(sweep, informedness))))),
    }


def placements(sweep: Sweep, scores: Floats, positive: Booleans) -> Floats:
    """For each row, the share of the other class that it is ordered rightly against."""
    order = np.argsort(scores)[::-1]
    ranked = scores[order]
    position = np.empty(len(scores), dtype=np.int64)
    position[order] = np.concatenate([[0], np.cumsum(ranked[1:] != ranked[:-1])])
    for_positive = 1 - (sweep.fp[1:] + sweep.fp[:-1]) / (2 * sweep.negatives)
    for_negative = (sweep.tp[1:] + sweep.tp[:-1]) / (2 * sweep.positives)
    return np.where(positive, for_positive[position], for_negative[position])


def paired_variance(gaps: Floats, positive: Booleans, squares: Floats | None, sweep: Sweep) -> float:
    """DeLong's variance of an AUC difference, from each row's centred difference in placement."""
    spread = summable(gaps**2 if squares is None else gaps**2 * squares)
    totals = (sweep.positives, sweep.negatives)
    return sum(
        float(spread[rows].sum() / total**2 * size / (size - 1)) if size > 1 else math.nan
        for rows, total, size in zip((positive, ~positive), totals, sweep.effective_sizes, strict=True)
    )


def auc_difference(first: Auc, second: Auc, paired: float | None) -> Metrics:
    """`paired` is the variance of the difference where both models scored the same cases."""
    gap = first.value - second.value
    variance = first.variance + second.variance if paired is None else paired
    if not variance > 0:
        # Identical placements are a true zero. Otherwise there is nothing to estimate a variance from.
        same = variance == 0 and gap == 0 and paired is not None
        return {
            "auc_difference": Estimate(0.0, 0.0, 0.0) if same else difference(first.estimate(), second.estimate()),
            "auc_difference_p": Estimate(1.0) if same else Estimate(reason="too-few"),
        }
    p_value = two_sided_p(float(ratio(gap, math.sqrt(variance))))
    return {"auc_difference": normal(gap, variance), "auc_difference_p": Estimate(p_value)}
