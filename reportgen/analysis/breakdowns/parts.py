"""The figures of one segment or period, for either kind of model."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.figures import MONEY, measured
from reportgen.analysis.ranking import Ranking, sampling_of
from reportgen.analysis.samples import IN_BREAKDOWNS, score_metrics
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Floats, Integers
from reportgen.stats.capture import Factors
from reportgen.stats.cells import Projection
from reportgen.stats.class_measuring import accuracy_inflation, measure_classes
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.measuring import Tally
from reportgen.stats.multiclass import cell_of_each_row, confusion_matrix
from reportgen.stats.ranking import Auc
from reportgen.stats.sweep import Block


class TwoClassPart(NamedTuple):
    metrics: Metrics
    tally: Tally
    auc: Auc | None
    # For probabilities: the pooled scores, and the inflation of observed less expected positives.
    chances: tuple[Block, float] | None


class TwoClassParts(NamedTuple):
    """Measures any part of the test rows under the report's rule."""

    ranking: Ranking
    flags: Any
    factors: Factors
    probabilities: bool

    def measure(self, members: Integers) -> TwoClassPart:
        part, has_scores = self.ranking.part(members), self.ranking.rows.score is not None
        selection = part.flagging(self.flags[members])
        scored = score_metrics(part, has_scores=has_scores, probabilities=self.probabilities, wanted=IN_BREAKDOWNS)
        is_projected = part.payoff is not None and self.factors != (1, 1)
        metrics = (
            {"rows": Estimate(part.rows.size)}
            | scored
            | measured(part, selection, ranged=() if is_projected else MONEY)
        )
        if is_projected:
            projected = measured(part, selection, self._projection(part))
            metrics |= {name: projected[name] for name in MONEY if name in projected}
        auc = part.scores.auc if has_scores and part.sweep.has_both_classes else None
        chances = (part.scores.pooled.block(), part.scores.residual_inflation) if self.probabilities else None
        return TwoClassPart(metrics, part.tally(selection), auc, chances)

    def _projection(self, part: Ranking) -> Projection:
        """So that the parts' money adds up to the whole's."""
        positives, negatives = part.sweep.positives * self.factors[0], part.sweep.negatives * self.factors[1]
        reweighted = part.sweep.has_both_classes and self.factors[0] != self.factors[1]
        return Projection(positives / (positives + negatives) if reweighted else None, positives + negatives)


class ClassMatrix(NamedTuple):
    """Of rows whose `predicted` is settled. The last column has the predictions that are no class."""

    rows: Rows
    row_cells: Integers
    counts: Floats
    squares: Floats

    def metrics(self, *, drawn: bool) -> Metrics:
        sizes = {"rows": Estimate(self.rows.size), "cases": Estimate(float(self.counts.sum()))}
        return sizes | measure_classes(self.counts, self.squares, self.row_cells, sampling_of(self.rows), drawn=drawn)

    def inflation(self) -> float:
        return accuracy_inflation(self.row_cells, len(self.counts), sampling_of(self.rows))

    def part(self, members: Integers) -> "ClassMatrix":
        return class_matrix(replace(self.rows, score=None, segments={}).take(members), len(self.counts))


def class_matrix(rows: Rows, classes: int) -> ClassMatrix:
    cells = cell_of_each_row(rows.outcome, rows.predicted, classes)
    counts = confusion_matrix(cells, classes, rows.mass) / rows.repeats
    squares = counts if rows.squares is None else confusion_matrix(cells, classes, rows.squares) / rows.repeats
    return ClassMatrix(rows, cells, np.asarray(counts), squares)
