"""Working down the list from the highest score."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import NOISE, Floats, Integers, ratio
from reportgen.stats.sweep import Sums, Sweep, first_reaching

DECILES = range(10, 100, 10)
# The cases that each counted positive and negative stands for.
Factors = tuple[float, float]


def workload(sweep: Sweep, cuts: Integers | int, factors: Factors = (1.0, 1.0)) -> Floats:
    return np.asarray(sweep.running["tp"][cuts] * factors[0] + sweep.running["fp"][cuts] * factors[1])


def cuts_within(sweep: Sweep, cases: Sequence[float] | Floats, factors: Factors = (1.0, 1.0)) -> Integers:
    """The last cuts that flag at most this many: tied scores move together."""
    limits = np.asarray(cases) * (1 + NOISE)
    return first_reaching(sweep.last + 1, lambda cuts: workload(sweep, cuts, factors) > limits, len(limits)) - 1


def cut_within(sweep: Sweep, cases: float, factors: Factors = (1.0, 1.0)) -> int:
    return int(cuts_within(sweep, [cases], factors)[0])


def filled_to(sweep: Sweep, cases: Sequence[float] | Floats, factors: Factors = (1.0, 1.0)) -> Sums:
    """The sums expected from flagging exactly this many, the last ones at random among their ties."""
    cuts = cuts_within(sweep, cases, factors)
    following = np.minimum(cuts + 1, sweep.last)
    before, after = workload(sweep, cuts, factors), workload(sweep, following, factors)
    part = np.where(after > before, np.maximum(ratio(cases - before, after - before), 0), 0)
    more = sweep.sums(following)
    return {name: value + part * (more[name] - value) for name, value in sweep.sums(cuts).items()}


def score_range(sweep: Sweep, tail: float) -> tuple[float, float]:
    """The scores between which all but the tails of both classes lie."""
    shares = np.array([tail, 1 - tail])
    classes = [name for name in ("tp", "fp") if sweep.totals[name] > 0]
    cuts = np.concatenate([sweep.cuts_reaching(name, shares * sweep.totals[name]) for name in classes])
    scores = sweep.scores[np.clip(cuts - 1, 0, sweep.last - 1)]
    return float(scores.min()), float(scores.max())
