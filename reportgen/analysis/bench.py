"""The sweeps that a binary analysis works on, and the few things that every part of it asks of them."""

from dataclasses import dataclass

import numpy as np

from reportgen.evaluation.results import Metrics, Point
from reportgen.reading.predictions import Rows
from reportgen.stats.crossfit import cross_fitted
from reportgen.stats.measuring import Basis
from reportgen.stats.metrics import Formula
from reportgen.stats.sweep import Sweep, build_sweep
from reportgen.stats.thresholds import best_stop, threshold_at

# Predicted classes are swept as scores of 0 and 1.
CLASS_THRESHOLD = 0.5


def sweep_of(rows: Rows) -> Sweep:
    scores = rows.predicted.astype(np.float64) if rows.score is None else rows.score
    return build_sweep(scores, rows.outcome, rows.mass, rows.squares)


def are_probabilities(sweep: Sweep, score_kind: str | None) -> bool:
    return score_kind != "rank" and bool(sweep.scores[0] <= 1 and sweep.scores[-1] >= 0)


@dataclass(frozen=True)
class Bench:
    """Thresholds are chosen on `tuning` and reported on `sweep`. Without validation rows the two are the same."""

    sweep: Sweep
    tuning: Sweep
    basis: Basis
    has_scores: bool
    probabilities: bool

    def on_basis(self, formula: Formula) -> Formula:
        total = None if self.tuning is self.sweep else self.sweep.total
        return lambda cells: formula(self.basis.apply(cells, total))

    def tune(self, formula: Formula) -> tuple[int, float]:
        """The best stop of the tuning sweep, and its threshold."""
        stop = best_stop(self.tuning, self.on_basis(formula))
        return stop, self.threshold(stop)

    def threshold(self, stop: int) -> float:
        """Flagging nobody or everyone must mean that on the reported rows too."""
        if stop in (0, self.tuning.last):
            ends = [threshold_at(sweep, sweep.last if stop else 0) for sweep in (self.sweep, self.tuning)]
            return min(ends) if stop else max(ends)
        return threshold_at(self.tuning, stop)

    def point(self, threshold: float) -> Point:
        return Point(threshold, self.basis.measure(self.sweep.tally(self.sweep.stop_at(threshold))))

    def outlook(self, formula: Formula, stop: int) -> Metrics:
        """What a tuned stop can be expected to do on new cases."""
        if self.tuning is self.sweep and 0 < stop < self.sweep.last:
            return self.basis.measure(cross_fitted(self.sweep, self.on_basis(formula), stop))
        return self.point(self.threshold(stop)).metrics
