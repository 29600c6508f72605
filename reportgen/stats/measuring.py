"""Turns a confusion matrix into figures with intervals, for the test data or for production."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.evaluation.results import Estimate, Metrics, Values
from reportgen.stats.arrays import Numbers, plain, ratio
from reportgen.stats.intervals import cell_draws, from_draws
from reportgen.stats.metrics import METRICS, PREVALENCE, SHARE_FLAGGED, Formula, Metric, why_undefined
from reportgen.stats.sweep import Cells, Tally

COUNTS: dict[str, Formula] = {
    "tp": lambda c: c.tp,
    "fp": lambda c: c.fp,
    "fn": lambda c: c.fn,
    "tn": lambda c: c.tn,
    "flagged": lambda c: c.flagged,
    "unflagged": lambda c: c.fn + c.tn,
    "positives": lambda c: c.positives,
    "negatives": lambda c: c.negatives,
    "cases": lambda c: c.total,
}
RATES = [
    *METRICS.values(),
    SHARE_FLAGGED,
    PREVALENCE,
    Metric("lift", lambda c: ratio(c.tp * c.total, c.flagged * c.positives)),
]


class Payoff(NamedTuple):
    """What a flag brings on a positive case and costs on a negative one, against doing nothing."""

    hit: float
    false_alarm: float
    # The two amounts are the costs of a miss and of a false alarm, so the errors have a total cost.
    prices_errors: bool = False

    def gain(self, cells: Cells) -> Numbers:
        return self.hit * cells.tp - self.false_alarm * cells.fp

    def formulas(self) -> dict[str, Formula]:
        gains: dict[str, Formula] = {
            "gain": self.gain,
            "gain_over_everyone": lambda c: self.false_alarm * c.tn - self.hit * c.fn,
        }
        return gains | ({"cost": lambda c: self.hit * c.fn + self.false_alarm * c.fp} if self.prices_errors else {})


@dataclass(frozen=True)
class Basis:
    """The cases that figures are stated for. With neither a prevalence nor a population, those that were counted."""

    prevalence: float | None = None
    population: float | None = None
    payoff: Payoff | None = None

    @property
    def is_production(self) -> bool:
        return self.prevalence is not None or self.population is not None

    def apply(self, cells: Cells, total: float | None = None) -> Cells:
        if not self.is_production and total is None:
            return cells
        size = self.population or total or cells.total
        if self.prevalence is None:
            per_positive = per_negative = ratio(size, cells.total)
        else:
            per_positive = ratio(size * self.prevalence, cells.positives)
            per_negative = ratio(size * (1 - self.prevalence), cells.negatives)
        return Cells(cells.tp * per_positive, cells.fp * per_negative, cells.fn * per_positive, cells.tn * per_negative)

    def figures(self, cells: Cells) -> dict[str, Numbers]:
        """Every count, rate and amount, without intervals, for one matrix or an array of them."""
        cells = self.apply(cells)
        formulas = COUNTS | {metric.name: metric.formula for metric in RATES} | self._money()
        return {name: formula(cells) for name, formula in formulas.items()}

    def values(self, cells: Cells) -> Values:
        return {name: plain(value) for name, value in self.figures(cells).items()}

    def measure(self, tally: Tally) -> Metrics:
        """Every count, rate and amount, with intervals."""
        values = self.figures(tally.cells)
        draws = self.apply(_matrix_draws(tally), float(tally.cells.total))
        metrics = {name: Estimate(float(values[name])) for name in COUNTS}
        for metric in RATES:
            if not np.isfinite(values[metric.name]):
                metrics[metric.name] = Estimate(reason=why_undefined(tally.cells))
            elif metric is PREVALENCE and self.prevalence is not None:
                metrics[metric.name] = Estimate(self.prevalence)
            elif metric.parts and (metric.per_class or self.prevalence is None):
                metrics[metric.name] = metric.wilson(tally)
            else:
                metrics[metric.name] = from_draws(float(values[metric.name]), metric.formula(draws))
        if self.is_production:
            metrics["flagged"] = from_draws(float(values["flagged"]), draws.flagged)
        return metrics | {name: from_draws(float(values[name]), money(draws)) for name, money in self._money().items()}

    def _money(self) -> dict[str, Formula]:
        return self.payoff.formulas() if self.payoff else {}


def _matrix_draws(tally: Tally) -> Cells:
    cells, squares = tally
    overall = ratio(squares.total, cells.total)
    positive = ratio(squares.positives, cells.positives) if cells.positives else overall
    negative = ratio(squares.negatives, cells.negatives) if cells.negatives else overall
    return Cells(*cell_draws(np.array(cells), np.array(squares), np.array([positive, negative, positive, negative])))
