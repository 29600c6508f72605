"""What the owner could do with one class to look for, each on page one's cases and at its prices.

The verdict chooses among these, and page one's table shows them.
"""

import math
from typing import Literal, NamedTuple

from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.goal import keeps_the_limits
from reportgen.evaluation.results import Comparison, TwoClasses
from reportgen.settings.options import Settings
from reportgen.stats.cells import Cells
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.goals import reaches


class Alternative(NamedTuple):
    cells: Cells
    # Over doing nothing. Undefined without costs, or where a saved evaluation lacks what pricing it would take.
    gain: Estimate
    # Whether it keeps the capacity and the floor.
    is_allowed: bool = True


class Alternatives(NamedTuple):
    model: Alternative
    current: Alternative | None
    # As many as the model flags.
    at_random: Alternative
    everyone: Alternative
    nobody: Alternative

    @property
    def best_without_this_model(self) -> Literal["nobody", "everyone", "current"]:
        """Of the allowed ones, the one that gains the most. On a tie, the one that takes less effort."""
        best: Literal["nobody", "everyone", "current"] = "nobody"
        for name in ("everyone", "current"):
            other = getattr(self, name)
            if other and other.is_allowed and other.gain.number > getattr(self, best).gain.number:
                best = name
        return best


def alternatives_of(
    settings: Settings, own: TwoClasses, theirs: Decision | None, comparison: Comparison | None
) -> Alternatives:
    """`theirs` is the current model's rule."""
    rule, model = own.decision, alternative_with(own.decision.expected)
    cells, money = model.cells, rule.money
    keeps_floor = bool(reaches(cells.positives / cells.total, settings.min_precision or 0))
    may_take_all = keeps_floor and has_room_for_everyone(rule)
    current = None
    if theirs and comparison:
        current = _current(
            model, theirs.expected, comparison, theirs.floor_met is not False and keeps_the_limits(rule, theirs)
        )
    return Alternatives(
        model=model,
        current=current,
        at_random=Alternative(cells.at_random(cells.flagged / cells.total), Estimate()),
        everyone=Alternative(cells.at_random(1), Estimate(money.everyone if money else None), may_take_all),
        nobody=Alternative(cells.at_random(0), Estimate(0.0)),
    )


def alternative_with(figures: Metrics) -> Alternative:
    tp, fp, fn, tn = (figures[name].number for name in ("tp", "fp", "fn", "tn"))
    return Alternative(Cells(tp, fp, fn, tn), figures.get("gain", Estimate()))


def _current(model: Alternative, figures: Metrics, comparison: Comparison, is_allowed: bool) -> Alternative | None:
    """Where it was counted on other cases, its rates are carried over to these, so that all share one set."""
    if not (figures["positives"].value and figures["negatives"].value):
        return None
    own, current = model.cells, alternative_with(figures)._replace(is_allowed=is_allowed)
    if math.isclose(current.cells.positives, own.positives) and math.isclose(current.cells.negatives, own.negatives):
        return current
    tp, fp = figures["recall"].number * own.positives, figures["fpr"].number * own.negatives
    lead = comparison.differences.get("gain_difference", Estimate())
    # Format 1 kept the money of an unpaired baseline for that model's own number of cases.
    is_for_as_many = comparison.paired or comparison.threshold_from == "saved"
    is_priced = lead.value is not None and (is_for_as_many or math.isclose(current.cells.total, own.total))
    gain = Estimate(model.gain.number - lead.number if is_priced else None)
    return Alternative(Cells(tp, fp, own.positives - tp, own.negatives - fp), gain, is_allowed)


def has_room_for_everyone(rule: Decision) -> bool:
    return rule.capacity is None or rule.capacity.allowed + 0.5 >= rule.expected["cases"].number


def spare_places_pay(rule: Decision) -> bool:
    """Whether the tied cases after a capacity's list are richer than average, and bring more than they cost."""
    assert rule.capacity
    hits, false_alarms = rule.capacity.spare_hits, rule.capacity.spare - rule.capacity.spare_hits
    is_rich = hits > rule.expected["prevalence"].number * rule.capacity.spare
    return is_rich and (rule.money is None or rule.money.hit * hits > rule.money.false_alarm * false_alarms)
