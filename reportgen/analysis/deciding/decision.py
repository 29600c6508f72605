"""Chooses the rule that the report uses, and says what can be expected of it."""

from dataclasses import replace as changed
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.analysis.deciding.capacity import Batches
from reportgen.analysis.deciding.floors import USUAL_ASSURANCE, floor_objective
from reportgen.analysis.deciding.limits import at_the_floor, left_free
from reportgen.analysis.deciding.objectives import MOST_GAIN, MOST_INFORMED, Objective, objective_of
from reportgen.analysis.deciding.tuning import Tuning, ValueTuning
from reportgen.analysis.figures import MONEY, expected
from reportgen.analysis.ranking import CLASS_THRESHOLD, Selection
from reportgen.errors import InputError
from reportgen.evaluation.decisions import Capacity, Decision, Degenerate, Extrapolation, OperatingPoint, Rule
from reportgen.evaluation.goal import LEFT_FREE
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Settings
from reportgen.stats import formulas
from reportgen.stats.arrays import effective_size
from reportgen.stats.cells import Cells
from reportgen.stats.formulas import Formula
from reportgen.stats.thresholds import cuts_as_good_as

DEFAULT_THRESHOLD = 0.5
# Within this much of the best value, a threshold is nearly as good.
METRIC_TOLERANCE = 0.01
# So is one that gives up this share of the model's lead over acting on nobody or on everyone.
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
    objective = objective_of(settings) or (MOST_GAIN if test.payoff else None)
    if objective is None and probabilities:
        return fixed(tuning, "default", test.from_threshold(DEFAULT_THRESHOLD))
    if not tuning.source.sweep.has_both_classes:
        rows = "validation" if tuning.is_validated else "evaluated"
        raise InputError(
            f"The {rows} rows hold one class only, so no threshold can be chosen on them. Pass --threshold."
        )
    if objective and objective.rule in ("min_recall", "min_precision"):
        return keeping_floor(tuning, objective, settings.assurance, LEFT_FREE[objective.rule])
    return _best_for(tuning, objective or MOST_INFORMED)


def fixed(tuning: Tuning, rule: Rule, selection: Selection) -> Choice:
    promise = expected(tuning.test, selection, tuning.projection)
    return Choice(
        Decision(rule, tuning.outward(selection), promise, extrapolation=_extrapolation(tuning, selection)), selection
    )


def _tuned(tuning: Tuning, objective: Objective, selection: Selection) -> Decision:
    decision = fixed(tuning, objective.rule, selection).decision
    return replace(decision, tuned_on=tuning.chosen_on, goal=objective.weights)


def keeping_floor(tuning: Tuning, objective: Objective, assurance: float | None, free: str) -> Choice:
    """`free` names the figure that the floor leaves free."""
    kept, cut, met = floor_objective(tuning, objective, assurance)
    selection, assured = tuning.tuned(kept, cut), None
    if met and assurance is None:
        surer, surer_cut, can_assure = floor_objective(tuning, objective, USUAL_ASSURANCE)
        assured = tuning.point(tuning.tuned(surer, surer_cut), selection) if can_assure else None
    decision, (floor_on,) = _tuned(tuning, objective, selection), objective.weights
    value = decision.expected[free].value
    ranged = left_free(tuning, selection, free, value, floor_on) if met and value is not None else None
    return Choice(replace(decision, floor_met=met, assured=assured, left_free=ranged), selection)


def _best_for(tuning: Tuning, objective: Objective) -> Choice:
    sweep, merit = tuning.source.sweep, tuning.projected(objective.formula)
    if objective is MOST_GAIN:
        selection = tuning.most_gain
        assert selection.threshold is not None
        cut = sweep.cut_at(selection.threshold)
        best, nobody, everyone = merit(sweep.cells([cut, 0, sweep.last]))
        tolerance = MONEY_TOLERANCE * max(float(best - max(nobody, everyone)), 0)
    else:
        cut = tuning.best_cut(objective.formula)
        selection, tolerance = tuning.tuned(objective, cut), METRIC_TOLERANCE
    fewest, most = cuts_as_good_as(sweep, merit, cut, tolerance)
    low, high = sorted(tuning.test.outward(tuning.threshold(end)) for end in (fewest, most))
    decision = replace(
        _tuned(tuning, objective, selection),
        nearly_as_good=(low, high) if most > fewest else None,
        tolerance=tolerance,
        degenerate=degeneracy(sweep.cells(cut)),
    )
    return Choice(decision, selection)


def _within_capacity(tuning: Tuning, text: str) -> Choice:
    """With costs, the list also ends where it stops paying, however many places are left."""
    limit = limit_of(text)
    batches = Batches(tuning.test, tuning.factors, limit.per is not None)
    allowed, capacity = batches.allowed(limit), batches.described(limit)
    in_batches = batches.selections(allowed)
    full = tuning.allowing_for_the_ranking(batches.joined(in_batches))
    if tuning.test.payoff and tuning.source.sweep.has_both_classes:
        paying = tuning.most_gain
        assert paying.threshold is not None
        capacity = replace(capacity, stops_at=tuning.outward(paying))
        shorter = batches.selections(allowed, paying.threshold)
        if sum(batches.workloads(shorter)) < sum(batches.workloads(in_batches)):
            stopped = changed(batches.joined(shorter), optimism=paying.optimism)
            filled = tuning.point(full, stopped, ("gain",))
            if limit.per and tuning.test.payoff.per_case:
                # These lists lie on no one ranking, along which their money could be blurred.
                filled = OperatingPoint(
                    None, {name: each for name, each in filled.metrics.items() if name not in MONEY}
                )
            capacity = Capacity(capacity.allowed, 0, 0, False, stops_at=capacity.stops_at, filled=filled, per=limit.per)
            decision = _tuned(tuning, MOST_GAIN._replace(rule="capacity"), stopped)
            return Choice(replace(decision, capacity=capacity), stopped, batches, tuple(shorter))
    decision = fixed(tuning, "capacity", full).decision
    tuned_on = tuning.chosen_on if isinstance(tuning, ValueTuning) else None
    return Choice(replace(decision, capacity=capacity, tuned_on=tuned_on), full, batches, tuple(in_batches))


def as_best_of_several(tuning: Tuning, choice: Choice, formula: Formula, flattery: float) -> Choice:
    """The same rule, with this much less expected of the figure that made its model the winner."""
    if choice.decision.floor_met:
        formula = at_the_floor(tuning, choice.selection, formula, *choice.decision.goal)
    selection = tuning.deflated(choice.selection, formula, flattery)
    promise = expected(tuning.test, selection, tuning.projection)
    return choice._replace(
        decision=replace(choice.decision, expected=promise, is_best_of_several=True), selection=selection
    )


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
