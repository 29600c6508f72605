"""A floor on recall or precision, met in the test or assured for new cases."""

import math

from reportgen.analysis.deciding.objectives import Objective
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.stats import formulas
from reportgen.stats.arrays import ratio
from reportgen.stats.catalogue import METRICS
from reportgen.stats.formulas import Formula
from reportgen.stats.goals import assured_precision, assured_recall, precision_floor, reaches, recall_floor

USUAL_ASSURANCE = 0.95


def floor_objective(tuning: Tuning, objective: Objective, assurance: float | None) -> tuple[Objective, int, bool]:
    """The objective at this assurance, its best cut, and whether that keeps the floor."""
    ((name, floor),) = objective.weights.items()
    cut, sweep = tuning.best_cut(objective.formula), tuning.source.sweep
    shown: Formula = METRICS[name].formula
    if assurance is not None:
        tally = tuning.source.tally(tuning.source.from_threshold(tuning.threshold(cut)))
        inflation = tally.inflation(METRICS[name])
        if math.isnan(inflation):
            return objective, cut, False
        if name == "recall":
            needed = assured_recall(floor, assurance, sweep.effective_sizes[0] / inflation)
            if needed is None:
                return objective, cut, False
            objective, shown, floor = objective._replace(formula=recall_floor(needed)), formulas.recall, needed
        else:
            cells, (positives, negatives) = tuning.project(sweep.cells(0)), sweep.effective_sizes
            weights = ratio([cells.positives * inflation, cells.negatives * inflation], [positives, negatives])
            shown = assured_precision(assurance, *weights)
            objective = objective._replace(formula=precision_floor(floor, shown))
        cut = tuning.best_cut(objective.formula)
    return objective, cut, bool(reaches(shown(tuning.project(sweep.cells(cut))), floor))
