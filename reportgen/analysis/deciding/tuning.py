"""Chooses thresholds on one set of rows, and reports them on the test rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.analysis.chances import Calibrated
from reportgen.analysis.deciding.objectives import MOST_GAIN, Objective
from reportgen.analysis.figures import expected, measured
from reportgen.analysis.ranking import Ranking, Selection
from reportgen.evaluation.decisions import OperatingPoint
from reportgen.stats import formulas
from reportgen.stats.capture import Factors
from reportgen.stats.cells import Cells, Projection
from reportgen.stats.crossfit import MOST_CUTS, cross_fitted, optimism, without_hits
from reportgen.stats.formulas import Formula
from reportgen.stats.sweep import distinct
from reportgen.stats.thresholds import best_cut, threshold_at


@dataclass(frozen=True)
class Tuning:
    """`source` is the validation rows, or without any the test rows themselves. Cuts are those of `source`."""

    test: Ranking
    source: Ranking
    projection: Projection

    @property
    def is_validated(self) -> bool:
        return self.source is not self.test

    @property
    def chosen_on(self) -> Literal["test", "validation"]:
        return "validation" if self.is_validated else "test"

    @cached_property
    def factors(self) -> Factors:
        """The cases that a positive and a negative test row stand for."""
        per_positive, per_negative = self.projection.factors(self.test.sweep.cells(0))
        return float(per_positive), float(per_negative)

    @property
    def cases(self) -> float:
        return self.projection.population or self.test.sweep.total

    def project(self, cells: Cells) -> Cells:
        """A matrix of the source's rows, for as many cases as the report is about."""
        return (self.projection.sized(self.cases) if self.is_validated else self.projection).apply(cells)

    def projected(self, formula: Formula) -> Formula:
        return lambda cells: formula(self.project(cells))

    def best_cut(self, formula: Formula) -> int:
        return best_cut(self.source.sweep, self.projected(formula))

    def threshold(self, cut: int) -> float:
        """Flagging nobody or everyone must mean that on the test rows too."""
        sweeps = self.test.sweep, self.source.sweep
        if cut == 0:
            return max(threshold_at(sweep, 0) for sweep in sweeps)
        if cut == self.source.sweep.last:
            return min(threshold_at(sweep, sweep.last) for sweep in sweeps)
        return threshold_at(self.source.sweep, cut)

    def tuned(self, objective: Objective, cut: int) -> Selection:
        """The objective's best cut on the test rows, with the optimism of having chosen it there."""
        selection, sweep = self.test.from_threshold(self.threshold(cut)), self.test.sweep
        if self.is_validated or cut in (0, sweep.last):
            return selection
        cuts = distinct(np.append(sweep.spread_cuts(MOST_CUTS), cut))
        coarse = sweep.merged(cuts)
        deals = self.test.sampling.deals(coarse, lambda: self.test.kinds(cuts), self.test.terms())
        sums = cross_fitted(coarse, deals, self.projected(objective.formula), int(cuts.searchsorted(cut)))
        fair = float(objective.flattered(self.project(sweep.cells_of(sums))))
        return replace(selection, optimism=optimism(sweep, selection.sums, self.projection, objective.flattered, fair))

    @cached_property
    def most_gain(self) -> Selection:
        return self.tuned(MOST_GAIN, self.best_cut(MOST_GAIN.formula))

    def allowing_for_the_ranking(self, selection: Selection) -> Selection:
        """An order by score owes nothing to the outcomes."""
        return selection

    def deflated(self, selection: Selection, formula: Formula, amount: float) -> Selection:
        """With as much more optimism as takes this amount off what is expected of a figure."""
        sweep = self.test.sweep
        as_expected = without_hits(sweep, selection.sums, self.projection, selection.optimism or 0)
        fair = float(formula(self.projection.apply(sweep.cells_of(as_expected)))) - max(amount, 0)
        return replace(selection, optimism=optimism(sweep, selection.sums, self.projection, formula, fair))

    def cells(self, selection: Selection) -> Cells:
        return self.projection.apply(self.test.sweep.cells_of(selection.sums))

    def outward(self, selection: Selection) -> float | None:
        return None if selection.threshold is None else self.test.outward(selection.threshold)

    def point(self, selection: Selection, rule: Selection, ranged: tuple[str, ...] = ()) -> OperatingPoint:
        """With what can be expected of it. Its money is blurred, as it may differ from the `rule`'s by one case."""
        selection = replace(selection, sums=self.test.blur(rule)(selection.sums))
        differs = self.projection.is_production or bool(selection.optimism)
        counted = measured(self.test, selection, ranged=()) if differs else None
        return OperatingPoint(self.outward(selection), expected(self.test, selection, self.projection, ranged), counted)


@dataclass(frozen=True)
class ValueTuning(Tuning):
    """The cases are ranked by their expected value, whose chances were fitted on the source's rows."""

    calibrated: Calibrated

    @cached_property
    def most_gain(self) -> Selection:
        """With real chances there is no cut to tune: a flag pays from an expected value of zero."""
        return self.allowing_for_the_ranking(self.test.from_threshold(0.0))

    def tuned(self, objective: Objective, cut: int) -> Selection:
        return self.allowing_for_the_ranking(super().tuned(objective, cut))

    def allowing_for_the_ranking(self, selection: Selection) -> Selection:
        cells = self.cells(selection)
        if self.is_validated or not (cells.flagged and cells.unflagged):
            return selection
        cut = selection.threshold
        if cut is None:
            # Each period has its own, and the one that flags as many overall stands in for them.
            cut = self.test.top(cells.flagged, self.factors).threshold or 0.0
        return self.deflated(selection, formulas.gain, self.calibrated.flattery(self.test.key, cut))
