"""Chooses the rule that the report uses, and says what can be expected of it."""

import math
from dataclasses import replace as changed
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.analysis.deciding.capacity import Batches
from reportgen.analysis.deciding.floors import USUAL_ASSURANCE, floor_goal
from reportgen.analysis.deciding.goals import MOST_GAIN, MOST_INFORMED, Goal, goal_of
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.figures import expected
from reportgen.analysis.ranking import CLASS_THRESHOLD, Selection
from reportgen.errors import InputError
from reportgen.evaluation.decisions import Decision, Degenerate, Extrapolation, Rule
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Settings
from reportgen.stats import formulas
from reportgen.stats.arrays import effective_size
from reportgen.stats.cells import Cells
from reportgen.stats.thresholds import cuts_as_good_as

DEFAULT_THRESHOLD = 0.5
# Within this much of the best value, a threshold is nearly as good.
METRIC_TOLERANCE = 0.01
# So is one that gives up this share of the gain, or of the model's lead over acting on nobody or on everyone.
MONEY_TOLERANCE = 0.05
# An optimum that finds less than this share of one class has won by all but ignoring it.
DEGENERATE_BELOW = 0.1
# A rule is extrapolated where its false alarms are fewer rows than this, each of which stands for several times as many
# cases as a positive row does, and a few more such rows would take this much off its precision.
FEW_ALARM_ROWS, HEAVIER_BY, UNSEEN_ROWS, PRECISION_AT_RISK = 10, 3, 3, 0.2


class Choice(NamedTuple):
    decision: Decision
    selection: Selection
    # Under a capacity: the cases that share one, and what is flagged among each.
    batches: Batches | None = None
    in_batches: tuple[Selection, ...] = ()


def decide(tuning: Tuning, settings: Settings, *, probabilities: bool) -> Choice:
    test = tuning.test
    if test.rows.score is None:
        return fixed(tuning, "predicted", test.from_threshold(CLASS_THRESHOLD))
    if settings.threshold is not None:
        return fixed(tuning, "given", test.from_threshold(test.sign * settings.threshold))
    if settings.capacity is not None:
        return _within_capacity(tuning, settings.capacity)
    goal = goal_of(settings) or (MOST_GAIN if test.payoff else None)
    if goal is None and probabilities:
        return fixed(tuning, "default", test.from_threshold(DEFAULT_THRESHOLD))
    if not tuning.source.sweep.has_both_classes:
        rows = "validation" if tuning.is_validated else "evaluated"
        raise InputError(
            f"The {rows} rows hold one class only, so no threshold can be chosen on them. Pass --threshold."
        )
    if goal and goal.rule in ("min_recall", "min_precision"):
        return keeping_floor(tuning, goal, settings.assurance)
    return _best_for(tuning, goal or MOST_INFORMED)


def fixed(tuning: Tuning, rule: Rule, selection: Selection) -> Choice:
    promise = expected(tuning.test, selection, tuning.projection)
    return Choice(
        Decision(rule, tuning.outward(selection), promise, extrapolation=_extrapolation(tuning, selection)), selection
    )


def _tuned(tuning: Tuning, goal: Goal, selection: Selection) -> Decision:
    decision = fixed(tuning, goal.rule, selection).decision
    return replace(decision, tuned_on="validation" if tuning.is_validated else "test", goal=goal.weights)


def keeping_floor(tuning: Tuning, goal: Goal, assurance: float | None) -> Choice:
    kept, cut, met = floor_goal(tuning, goal, assurance)
    selection, assured = tuning.tuned(kept, cut), None
    if met and assurance is None:
        surer, surer_cut, can_assure = floor_goal(tuning, goal, USUAL_ASSURANCE)
        assured = tuning.point(tuning.tuned(surer, surer_cut)) if can_assure else None
    return Choice(replace(_tuned(tuning, goal, selection), floor_met=met, assured=assured), selection)


def _best_for(tuning: Tuning, goal: Goal) -> Choice:
    sweep, merit, cut = tuning.source.sweep, tuning.projected(goal.formula), tuning.best_cut(goal.formula)
    selection, tolerance = tuning.most_gain if goal is MOST_GAIN else tuning.tuned(goal, cut), METRIC_TOLERANCE
    if goal is MOST_GAIN:
        best, nobody, everyone = merit(sweep.cells([cut, 0, sweep.last]))
        tolerance = MONEY_TOLERANCE * float(best - max(nobody, everyone))
    fewest, most = cuts_as_good_as(sweep, merit, cut, tolerance)
    low, high = sorted(tuning.test.outward(tuning.threshold(end)) for end in (fewest, most))
    decision = replace(
        _tuned(tuning, goal, selection),
        nearly_as_good=(low, high) if most > fewest else None,
        tolerance=tolerance,
        degenerate=degeneracy(sweep.cells(cut)),
    )
    return Choice(decision, selection)


def _within_capacity(tuning: Tuning, text: str) -> Choice:
    limit = limit_of(text)
    batches = Batches(tuning.test, tuning.factors, limit.per is not None)
    allowed, capacity = batches.allowed(limit), batches.described(limit)
    in_batches = batches.selections(allowed)
    full = batches.joined(in_batches)
    choice = fixed(tuning, "capacity", full)
    if tuning.test.payoff and tuning.source.sweep.has_both_classes:
        paying = tuning.most_gain
        shorter = batches.selections(allowed, -math.inf if paying.threshold is None else paying.threshold)
        if sum(batches.workloads(shorter)) < sum(batches.workloads(in_batches)):
            stopped = fixed(tuning, "capacity", changed(batches.joined(shorter), optimism=paying.optimism))
            gain = stopped.decision.expected["gain"].number
            if gain > 0 and float(formulas.gain(tuning.cells(full))) < (1 - MONEY_TOLERANCE) * gain:
                capacity = replace(capacity, filled=tuning.point(full, ("gain",)), spare=0, spare_hits=0, tied=False)
                choice = Choice(
                    _tuned(tuning, MOST_GAIN._replace(rule="capacity"), stopped.selection), stopped.selection
                )
                in_batches = shorter
    return Choice(replace(choice.decision, capacity=capacity), choice.selection, batches, tuple(in_batches))


def degeneracy(cells: Cells) -> Degenerate | None:
    if cells.flagged == 0:
        return "nobody"
    if cells.tp < DEGENERATE_BELOW * cells.positives:
        return "few"
    return "everyone" if cells.tn < DEGENERATE_BELOW * cells.negatives else None


def _extrapolation(tuning: Tuning, selection: Selection) -> Extrapolation | None:
    sweep, cells = tuning.test.sweep, tuning.cells(selection)
    if not (sweep.has_both_classes and cells.flagged > 0):
        return None
    positive_rows, negative_rows = sweep.effective_sizes
    stands_for = float(cells.negatives / negative_rows)
    rows = effective_size(selection.sums["fp"], sweep.squares_of(selection.sums).fp)
    at_risk = formulas.precision(cells) - cells.tp / (cells.flagged + UNSEEN_ROWS * stands_for)
    is_heavier = stands_for >= HEAVIER_BY * cells.positives / positive_rows
    return (
        Extrapolation(rows, stands_for)
        if rows < FEW_ALARM_ROWS and is_heavier and at_risk >= PRECISION_AT_RISK
        else None
    )
