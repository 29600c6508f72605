"""What the decision and cost options ask for."""

import math
import re
from typing import NamedTuple

from reportgen.errors import InputError, quoted, suggestion
from reportgen.evaluation.results import Rule
from reportgen.settings.options import Settings
from reportgen.stats.measuring import Basis, Payoff
from reportgen.stats.metrics import ALIASES, METRICS, Formula
from reportgen.stats.thresholds import mixed_goal, precision_floor, recall_floor


class Goal(NamedTuple):
    rule: Rule
    formula: Formula
    weights: dict[str, float]


def basis_of(settings: Settings) -> Basis:
    return Basis(settings.prevalence, settings.population, payoff_of(settings))


def payoff_of(settings: Settings) -> Payoff | None:
    if settings.cost_ratio is not None:
        return Payoff(1.0, settings.cost_ratio)
    if settings.cost_fp is not None and settings.cost_fn is not None:
        return Payoff(settings.cost_fn, settings.cost_fp, prices_errors=True)
    if settings.action_cost is not None and settings.case_value is not None:
        # The action is paid for on positive cases too, and may fail.
        return Payoff((settings.success_rate or 1.0) * settings.case_value - settings.action_cost, settings.action_cost)
    return None


def goal_of(settings: Settings) -> Goal | None:
    """None where the threshold is not tuned on the outcomes."""
    if settings.optimize is not None:
        weights = metric_weights(settings.optimize)
        return Goal("optimize", mixed_goal(weights, settings.mean), weights)
    if settings.min_recall is not None:
        return Goal("min_recall", recall_floor(settings.min_recall), {"recall": settings.min_recall})
    if settings.min_precision is not None:
        return Goal("min_precision", precision_floor(settings.min_precision), {"precision": settings.min_precision})
    if settings.threshold is None and settings.capacity is None and (payoff := payoff_of(settings)):
        return Goal("costs", payoff.gain, {})
    return None


def metric_weights(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for part in text.split(","):
        written, _, weight = part.partition("=")
        name = re.sub(r"[-\s]+", "_", written.strip().lower())
        name = ALIASES.get(name, name)
        if name not in METRICS:
            raise InputError(
                f"--optimize needs a metric that depends on the threshold, not {quoted(written)}. "
                f"{suggestion(name, METRICS)}"
            )
        if name in weights or not 0 < (number := _number(weight or "1")) < 1e15:
            raise InputError(f"--optimize needs each metric once, with a weight above 0, not {quoted(part)}.")
        weights[name] = number
    return weights


def capacity_of(text: str, cases: float) -> float:
    """How many of `cases` may be flagged."""
    is_share = text.strip().endswith("%")
    number = _number(re.sub(r"(?<=[1-9\d]),(?=\d{3}(,|$))", "", text.strip()).removesuffix("%"))
    if is_share and 0 < number <= 100:
        return cases * number / 100
    if not is_share and 1 <= number < math.inf and number.is_integer():
        return min(number, cases)
    raise InputError(
        f"--capacity needs a whole number of cases, such as 500, or a share, such as 20%; not {quoted(text)}."
    )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
