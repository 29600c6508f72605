"""Chooses the threshold that the report uses, and says what can be expected of it."""

from typing import Literal

from msgspec.structs import replace

from reportgen.analysis.bench import CLASS_THRESHOLD, Bench
from reportgen.analysis.goals import Goal, capacity_of, goal_of
from reportgen.analysis.money import money_of, money_tolerance
from reportgen.errors import InputError
from reportgen.evaluation.results import Capacity, Decision, Rule
from reportgen.settings.options import Settings, flag
from reportgen.stats.capture import filled_to, stop_within
from reportgen.stats.metrics import METRICS, informedness
from reportgen.stats.sweep import Cells, effective_size
from reportgen.stats.thresholds import reaches, stops_as_good_as, threshold_at

DEFAULT_THRESHOLD = 0.5
# Within this much of the best value, a threshold is nearly as good.
METRIC_TOLERANCE = 0.01
# An optimum that finds less than this share of one class has won by all but ignoring it.
DEGENERATE_BELOW = 0.1


def decide(bench: Bench, settings: Settings) -> Decision:
    decision = _chosen(bench, settings)
    if bench.basis.is_production:
        decision = replace(decision, production=bench.point(decision.threshold).metrics)
    return replace(decision, money=money_of(bench, settings, decision))


def _chosen(bench: Bench, settings: Settings) -> Decision:
    if settings.prevalence is not None and not bench.sweep.has_both_classes:
        raise InputError("--prevalence needs cases of both classes, and the evaluated rows have only one.")
    if not bench.has_scores:
        for name in ("threshold", "optimize", "min_recall", "min_precision", "capacity"):
            if getattr(settings, name) is not None:
                raise InputError(
                    f"{flag(name)} needs scores, and there are only predicted classes. Name them with --score."
                )
        return _fixed(bench, "predicted", CLASS_THRESHOLD)
    if settings.threshold is not None:
        return _fixed(bench, "given", settings.threshold)
    if settings.capacity is not None:
        return _within_capacity(bench, settings.capacity)
    goal = goal_of(settings)
    if goal is None and bench.probabilities:
        return _fixed(bench, "default", DEFAULT_THRESHOLD)
    if not bench.tuning.has_both_classes:
        rows = "evaluated" if bench.tuning is bench.sweep else "validation"
        raise InputError(
            f"The {rows} rows hold one class only, so no threshold can be chosen on them. Pass --threshold."
        )
    return _tuned(bench, goal or Goal("default", informedness, {"informedness": 1.0}))


def _fixed(bench: Bench, rule: Rule, threshold: float) -> Decision:
    return Decision(rule, threshold, bench.point(threshold).metrics)


def _within_capacity(bench: Bench, text: str) -> Decision:
    sweep, basis = bench.sweep, bench.basis
    allowed = capacity_of(text, float(basis.apply(sweep.cells(0)).total))
    stop = stop_within(sweep, basis, allowed)
    used, filled = basis.apply(sweep.cells(stop)), filled_to(sweep, basis, allowed)
    following = sweep.block(stop, stop + 1)
    size = effective_size((following.pos + following.neg).sum(), (following.pos_squares + following.neg_squares).sum())
    capacity = Capacity(allowed, float(filled.flagged - used.flagged), float(filled.tp - used.tp), size > 1.001)
    return replace(_fixed(bench, "capacity", threshold_at(sweep, stop)), capacity=capacity)


def _tuned(bench: Bench, goal: Goal) -> Decision:
    stop, threshold = bench.tune(goal.formula)
    decision = Decision(
        goal.rule,
        threshold,
        bench.outlook(goal.formula, stop),
        tuned_on="test" if bench.tuning is bench.sweep else "validation",
        goal=goal.weights,
    )
    cells = bench.basis.apply(bench.tuning.cells(stop))
    if goal.rule in ("min_recall", "min_precision"):
        ((name, floor),) = goal.weights.items()
        return replace(decision, floor_met=bool(reaches(METRICS[name].formula(cells), floor)))
    tolerance = money_tolerance(bench, stop) if goal.rule == "costs" else METRIC_TOLERANCE
    fewest, most = stops_as_good_as(bench.tuning, bench.on_basis(goal.formula), stop, tolerance)
    between = (bench.threshold(most), bench.threshold(fewest)) if most > fewest else None
    return replace(decision, nearly_as_good=between, tolerance=tolerance, degenerate=degeneracy(cells))


def degeneracy(cells: Cells) -> Literal["nobody", "few", "everyone"] | None:
    if cells.flagged == 0:
        return "nobody"
    if cells.tp < DEGENERATE_BELOW * cells.positives:
        return "few"
    return "everyone" if cells.tn < DEGENERATE_BELOW * cells.negatives else None
