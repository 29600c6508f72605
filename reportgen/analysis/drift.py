"""Whether two sets of cases are spread alike."""

import numpy as np

from reportgen.evaluation.parts import Drift
from reportgen.stats.arrays import Floats, effective_size
from reportgen.stats.capture import cuts_within
from reportgen.stats.distributions import boundary, chi_square_p
from reportgen.stats.scores import Scores
from reportgen.stats.sweep import distinct

BINS = 10
CASES_PER_BIN = 10
SIGNIFICANCE = 0.025


def score_drift(reference: Scores, other: Scores) -> Drift:
    """Over the reference's deciles, or fewer bins where cases are few."""
    sizes, sweep = [_size(reference), _size(other)], reference.sweep
    bins = int(np.clip(min(sizes) / CASES_PER_BIN, 2, BINS))
    cuts = distinct(np.maximum(cuts_within(sweep, sweep.total * np.arange(1, bins) / bins), 1))
    edges = sweep.scores[cuts - 1]
    shares = [
        np.diff(each.cells(each.cuts_at(edges)).flagged, prepend=0, append=each.total) / each.total
        for each in (sweep, other.sweep)
    ]
    return stability(shares, sizes)


def _size(scores: Scores) -> float:
    """Groups count for as much as they do in the mean rank."""
    effect = scores.effect(lambda block: (block.tp + block.fp, block.tp + block.fp))
    size = effective_size(scores.sweep.total, sum(scores.sweep.class_squares))
    return size / effect.inflation if effect.inflation > 0 else 1.0


def stability(shares: list[Floats], sizes: list[float]) -> Drift:
    """The population stability index, and what chance alone seldom exceeds (Yurdakul and Naranjo 2020)."""
    used = (shares[0] > 0) | (shares[1] > 0)
    # Half a case in each bin keeps an empty one from giving infinity.
    first, second = (
        (share[used] * size + 0.5) / (size + 0.5 * used.sum()) for share, size in zip(shares, sizes, strict=True)
    )
    degrees = int(np.clip(used.sum() - 1, 1, 200))
    critical = boundary(0, 1000, lambda statistic: chi_square_p(statistic, degrees) > SIGNIFICANCE)
    return Drift(float(np.sum((first - second) * np.log(first / second))), critical * sum(1 / size for size in sizes))
