"""Whether the latest of several periods is worse than the ones before it."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.stats.distributions import Z, expit, logit, lower_tail
from reportgen.stats.estimate import Estimate
from reportgen.stats.gaps import Tested

FEWEST_FOR_SPREAD = 3
# With fewer earlier periods their spread is unknown, and this much of a drop is put down to it.
MARGIN = 0.02


def latest_against_earlier(estimates: Sequence[Estimate]) -> Tested:
    """A one-sided prediction test on the logit scale, with DerSimonian and Laird's (1986) spread between periods."""
    values, lows, highs = logit(np.clip([(each.number, *each.bounds) for each in estimates], 1e-3, 1 - 1e-3)).T
    variances = np.maximum((highs - lows) / (2 * Z), 1e-6) ** 2
    earlier, weights = values[:-1], 1 / variances[:-1]
    between, degrees, margin = 0.0, math.inf, MARGIN
    if len(earlier) >= FEWEST_FOR_SPREAD:
        degrees, margin = len(earlier) - 1, 0.0
        excess = weights @ (earlier - np.average(earlier, weights=weights)) ** 2 - degrees
        between = max(float(excess / (weights.sum() - weights @ weights / weights.sum())), 0.0)
        weights = 1 / (variances[:-1] + between)
    mean = float(expit(np.average(earlier, weights=weights)))
    error = math.sqrt(variances[-1] + between + 1 / weights.sum())
    statistic = float(values[-1] - logit(max(mean - margin, 1e-4))) / error
    return Tested(estimates[-1].number, mean, lower_tail(statistic, degrees))
