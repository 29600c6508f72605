"""Tests of one segment against the others. P-values here are not yet corrected for their number."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.stats.distributions import lower_tail, two_sided_p
from reportgen.stats.intervals import proportion_size
from reportgen.stats.ranking import Auc

# With fewer, the answer is "too few to tell".
FEWEST_PER_CLASS = 10
FEWEST_EXPECTED = 3


class Counted(NamedTuple):
    """A proportion, with its squared weights and the factor by which groups inflate its variance."""

    successes: float
    failures: float
    success_squares: float
    failure_squares: float
    inflation: float = 1.0


class Tested(NamedTuple):
    value: float
    others: float
    p_value: float


def _testable(auc: Auc) -> bool:
    return min(auc.sizes) >= FEWEST_PER_CLASS and not math.isnan(auc.effect.inflation)


def auc_gap(own: Auc, others: Sequence[Auc]) -> Tested | None:
    """Against the mean AUC within the others: pooling them would credit their differing event rates."""
    others = [other for other in others if _testable(other)]
    if not _testable(own) or not others:
        return None
    weights = [math.prod(other.sizes) / sum(other.sizes) for other in others]
    shares = [weight / sum(weights) for weight in weights]
    mean = sum(share * other.value for share, other in zip(shares, others, strict=True))
    pooled = min(max((mean + own.value) / 2, 0.001), 0.999)
    variance = sum(
        share**2 * max(auc.variance, auc.variance_if(pooled)) * auc.effect.inflation
        for share, auc in zip([1.0, *shares], [own, *others], strict=True)
    )
    return Tested(own.value, mean, lower_tail((own.value - mean) / math.sqrt(variance)))


def proportion_gap(own: Counted, others: Counted) -> Tested | None:
    """Two proportions, with a continuity correction."""
    sides = (own, others)
    if not all(side.successes + side.failures > 0 and side.inflation > 0 for side in sides):
        return None
    sizes = [proportion_size(*side[:4]) / side.inflation for side in sides]
    shares = [side.successes / (side.successes + side.failures) for side in sides]
    pooled = (shares[0] * sizes[0] + shares[1] * sizes[1]) / sum(sizes)
    if min(sizes) < FEWEST_PER_CLASS:
        return None
    inverse = 1 / sizes[0] + 1 / sizes[1]
    excess = max(abs(shares[0] - shares[1]) - inverse / 2, 0)
    p_value = two_sided_p(excess / math.sqrt(pooled * (1 - pooled) * inverse)) if excess else 1.0
    if min(sizes) * min(pooled, 1 - pooled) < FEWEST_EXPECTED:
        p_value = max(p_value, _poisson_p(sizes, shares, pooled))
    return Tested(float(shares[0]), float(shares[1]), p_value)


def _poisson_p(sizes: list[float], shares: list[float], pooled: float) -> float:
    """Where few of the rarer result are expected, the normal tail is far too thin."""
    small = sizes.index(min(sizes))
    expected = sizes[small] * min(pooled, 1 - pooled)
    seen = round(sizes[small] * (shares[small] if pooled <= 0.5 else 1 - shares[small]))
    below = sum(math.exp(-expected) * expected**count / math.factorial(count) for count in range(min(seen, 100)))
    return min(2 * max(1 - below, 0), 1.0)
