"""A floor on recall or precision, met in the test or assured for new cases."""

import math

from reportgen.analysis.deciding.goals import Goal
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.stats import formulas
from reportgen.stats.arrays import ratio
from reportgen.stats.catalogue import METRICS
from reportgen.stats.formulas import Formula
from reportgen.stats.goals import assured_precision, assured_recall, precision_floor, reaches, recall_floor

USUAL_ASSURANCE = 0.95


def floor_goal(tuning: Tuning, goal: Goal, assurance: float | None) -> tuple[Goal, int, bool]:
    """The goal at this assurance, its best cut, and whether that keeps the floor."""
    ((name, floor),) = goal.weights.items()
    cut, sweep = tuning.best_cut(goal.formula), tuning.source.sweep
    shown: Formula = METRICS[name].formula
    if assurance is not None:
        tally = tuning.source.tally(tuning.source.from_threshold(tuning.threshold(cut)))
        inflation = tally.inflation(METRICS[name])
        if math.isnan(inflation):
            return goal, cut, False
        if name == "recall":
            needed = assured_recall(floor, assurance, sweep.effective_sizes[0] / inflation)
            if needed is None:
                return goal, cut, False
            goal, shown, floor = goal._replace(formula=recall_floor(needed)), formulas.recall, needed
        else:
            cells, (positives, negatives) = tuning.project(sweep.cells(0)), sweep.effective_sizes
            weights = ratio([cells.positives * inflation, cells.negatives * inflation], [positives, negatives])
            shown = assured_precision(assurance, *weights)
            goal = goal._replace(formula=precision_floor(floor, shown))
        cut = tuning.best_cut(goal.formula)
    return goal, cut, bool(reaches(shown(tuning.project(sweep.cells(cut))), floor))
