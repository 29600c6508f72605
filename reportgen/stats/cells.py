"""A confusion matrix, what its cases are worth, and its projection to production."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, Numbers, ratio

CostKind = Literal["ratio", "errors", "offer"]


class Payoff(NamedTuple):
    """What a flag brings and costs against doing nothing. Each amount is one number, or one for each row."""

    kind: CostKind
    # On a positive case, before any cost.
    benefit: Numbers
    false_alarm: Numbers

    @property
    def spent(self) -> Numbers:
        """An offer is paid for on positive cases too."""
        return self.false_alarm if self.kind == "offer" else 0.0

    @property
    def hit(self) -> Numbers:
        return self.benefit - self.spent

    @property
    def per_case(self) -> bool:
        return np.ndim(self.benefit) > 0 or np.ndim(self.false_alarm) > 0

    def expected_value(self, chance: Floats) -> Floats:
        return np.asarray(chance * self.hit - (1 - chance) * self.false_alarm)


class Prices(NamedTuple):
    """In each cell, the mean of what a flag brings on its positives or costs on its negatives."""

    kind: CostKind
    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers
    # The mean benefit, before any cost, of the positives that are caught and missed.
    caught: Numbers
    missed: Numbers


class Cells(NamedTuple):
    """A confusion matrix, or an array of them."""

    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers
    prices: Prices | None = None

    @property
    def counts(self) -> Floats:
        return np.array([self.tp, self.fp, self.fn, self.tn], dtype=np.float64)

    @property
    def positives(self) -> Numbers:
        return self.tp + self.fn

    @property
    def negatives(self) -> Numbers:
        return self.fp + self.tn

    @property
    def flagged(self) -> Numbers:
        return self.tp + self.fp

    @property
    def unflagged(self) -> Numbers:
        return self.fn + self.tn

    @property
    def total(self) -> Numbers:
        return self.positives + self.negatives

    def with_counts(self, counts: Numbers) -> "Cells":
        tp, fp, fn, tn = counts
        return Cells(tp, fp, fn, tn, self.prices)

    def at_random(self, share_flagged: float) -> "Cells":
        """The matrix expected from flagging this share at random."""
        tp, fp = self.positives * share_flagged, self.negatives * share_flagged
        return Cells(tp, fp, self.positives - tp, self.negatives - fp)


@dataclass(frozen=True)
class Projection:
    """The cases that figures are stated for. With neither a prevalence nor a population, those that were counted."""

    prevalence: float | None = None
    population: float | None = None

    @property
    def is_production(self) -> bool:
        return self.prevalence is not None or self.population is not None

    def factors(self, cells: Cells) -> tuple[Numbers, Numbers]:
        """The cases that each counted positive and negative stands for."""
        size = self.population or cells.total
        if self.prevalence is None:
            return ratio(size, cells.total), ratio(size, cells.total)
        return ratio(size * self.prevalence, cells.positives), ratio(size * (1 - self.prevalence), cells.negatives)

    def apply(self, cells: Cells) -> Cells:
        if not self.is_production:
            return cells
        positive, negative = self.factors(cells)
        return cells.with_counts((cells.tp * positive, cells.fp * negative, cells.fn * positive, cells.tn * negative))

    def sized(self, cases: float) -> "Projection":
        """For this many cases, unless there is a population."""
        return Projection(self.prevalence, self.population or cases)


AS_COUNTED = Projection()
