"""What the decision and cost options ask a threshold to be chosen for."""

from typing import NamedTuple

from reportgen.evaluation.decisions import Rule
from reportgen.evaluation.goal import metric_weights
from reportgen.settings.options import Settings
from reportgen.stats import formulas
from reportgen.stats.formulas import Formula
from reportgen.stats.goals import mixed_goal, precision_floor, recall_floor


class Objective(NamedTuple):
    rule: Rule
    formula: Formula
    # The metrics' weights or, for a floor, that floor.
    weights: dict[str, float]
    # The figure that tuning for this objective flatters.
    flattered: Formula


MOST_GAIN = Objective("costs", formulas.gain, {}, formulas.gain)
MOST_INFORMED = Objective("default", formulas.informedness, {"informedness": 1.0}, formulas.informedness)


def objective_of(settings: Settings) -> Objective | None:
    """The objective that a decision option names, if any does."""
    if settings.optimize is not None:
        weights = metric_weights(settings.optimize)
        mix = mixed_goal(weights, settings.mean)
        return Objective("optimize", mix, weights, mix)
    if (floor := settings.min_recall) is not None:
        return Objective("min_recall", recall_floor(floor), {"recall": floor}, formulas.recall)
    return None if settings.min_precision is None else precision_objective(settings.min_precision)


def precision_objective(floor: float) -> Objective:
    return Objective("min_precision", precision_floor(floor), {"precision": floor}, formulas.precision)
