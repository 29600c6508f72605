"""Figures at each of an evaluation's operating points, for charts and the explorer."""

import numpy as np

from reportgen.evaluation.decisions import OperatingPoints
from reportgen.evaluation.record import Evaluation
from reportgen.stats.arrays import Floats
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import Cells


def cells_along(points: OperatingPoints, as_counted: bool = False) -> Cells:
    """For page one's cases: those of production where they were given, unless `as_counted` in the test."""
    tp = np.array(points.tp, dtype=np.float64) * (1 if as_counted else points.per_positive)
    fp = np.array(points.fp, dtype=np.float64) * (1 if as_counted else points.per_negative)
    return Cells(tp, fp, tp[-1] - tp, fp[-1] - fp)


def figures_along(points: OperatingPoints, *names: str, as_counted: bool = False) -> dict[str, Floats]:
    cells = cells_along(points, as_counted)
    return {name: np.asarray(METRICS[name].formula(cells), dtype=np.float64) for name in names}


def shown_point(evaluation: Evaluation, points: OperatingPoints) -> int:
    """The one that page one is about."""
    if evaluation.verdict.shows == "top-of-list":
        return points.named.get("top-of-list", points.chosen)
    return points.chosen
