"""What the decision and cost options ask a threshold to be chosen for."""

import math
import re
from typing import NamedTuple

from reportgen.errors import InputError, quoted, suggestion
from reportgen.evaluation.decisions import Rule
from reportgen.settings.options import Settings
from reportgen.stats import formulas
from reportgen.stats.catalogue import ALIASES, MEASURES
from reportgen.stats.formulas import Formula
from reportgen.stats.goals import mixed_goal, precision_floor, recall_floor


class Goal(NamedTuple):
    rule: Rule
    formula: Formula
    # The metrics' weights or, for a floor, that floor.
    weights: dict[str, float]
    # The figure that tuning for this goal flatters.
    flattered: Formula


MOST_GAIN = Goal("costs", formulas.gain, {}, formulas.gain)
MOST_INFORMED = Goal("default", formulas.informedness, {"informedness": 1.0}, formulas.informedness)


def goal_of(settings: Settings) -> Goal | None:
    """The goal that a decision option names, if any does."""
    if settings.optimize is not None:
        weights = metric_weights(settings.optimize)
        mix = mixed_goal(weights, settings.mean)
        return Goal("optimize", mix, weights, mix)
    if (floor := settings.min_recall) is not None:
        return Goal("min_recall", recall_floor(floor), {"recall": floor}, formulas.recall)
    return None if settings.min_precision is None else precision_goal(settings.min_precision)


def precision_goal(floor: float) -> Goal:
    return Goal("min_precision", precision_floor(floor), {"precision": floor}, formulas.precision)


def metric_weights(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for part in text.split(","):
        written, _, weight = part.partition("=")
        name = re.sub(r"[-\s]+", "_", written.strip().lower())
        name = ALIASES.get(name, name)
        if name not in MEASURES:
            raise InputError(
                f"--optimize needs a metric that depends on the threshold, not {quoted(written)}. "
                f"{suggestion(name, MEASURES)}"
            )
        if name in weights or not 0 < (number := _number(weight or "1")) < 1e15:
            raise InputError(f"--optimize needs each metric once, with a weight above 0, not {quoted(part)}.")
        weights[name] = number
    return weights


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
