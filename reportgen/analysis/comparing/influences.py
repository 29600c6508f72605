"""The figures on which models are compared, each with the influence of every row on it."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from reportgen.analysis.breakdowns.parts import ClassMatrix
from reportgen.analysis.comparing.differences import ByKind, Figure
from reportgen.analysis.deciding.decision import Choice
from reportgen.analysis.deciding.limits import by_cell, slope, through_the_floor
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.figures import money_influence
from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.goal import OUT_OF_REACH, SKILLS, Goal
from reportgen.stats import formulas
from reportgen.stats.arrays import Booleans, Floats, looked_up
from reportgen.stats.capture import DECILES, cuts_within
from reportgen.stats.catalogue import COMPARED, METRICS
from reportgen.stats.cells import AS_COUNTED, Cells, Projection
from reportgen.stats.class_measuring import class_gradient
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.formulas import Formula
from reportgen.stats.ranking import auc_influence_by_row
from reportgen.stats.sweep import distinct

# Among a model's figures, its score on the decision's goal, unless that is a skill, which goes by its own name.
GOAL = "goal"


def _no_influence() -> Floats:
    raise AssertionError("An undefined figure is not compared.")


def ranking_figures(ranking: Ranking, metrics: Metrics, wanted: Collection[str]) -> dict[str, Figure]:
    """The AUC, and capture by tenth."""
    figures = {
        name: Figure(metrics["auc"], _no_influence) for name in wanted if name != GOAL and METRICS[name].of_ranking
    }
    if metrics["auc"].value is None:
        return figures
    if "auc" in figures:
        influence = auc_influence_by_row(ranking.sweep, metrics["auc"].number, ranking.positions, ranking.rows.outcome)
        figures["auc"] = Figure(metrics["auc"], lambda: influence)
    if figures.keys() - {"auc"}:
        figures |= {name: Figure(metrics[name], influence) for name, influence in _capture_influences(ranking).items()}
    return figures


def _capture_influences(ranking: Ranking) -> dict[str, Callable[[], Floats]]:
    sweep = ranking.sweep
    depths = np.array(DECILES) / 100 * sweep.total
    within = cuts_within(sweep, depths)
    cuts = distinct(np.minimum(np.concatenate([[0, sweep.last], within, within + 1]), sweep.last))
    runs = sweep.merged(cuts).block()
    by_position = np.repeat(np.arange(0, 2 * len(cuts) - 2, 2, dtype=np.uint8), np.diff(cuts))
    kinds = looked_up(by_position, ranking.positions) + ~ranking.rows.outcome
    influences: dict[str, Callable[[], Floats]] = {}
    for percent, depth in zip(DECILES, depths.tolist(), strict=True):
        flagged = np.clip(1 - (runs.tp + runs.fp - depth) / (runs.pos + runs.neg), 0, 1)
        displaced = flagged * slope(sweep, formulas.recall, depth, AS_COUNTED, (1.0, 1.0))
        captured = flagged @ runs.pos / sweep.positives
        table = np.column_stack([(flagged - captured) / sweep.positives - displaced, -displaced]).ravel()
        table -= np.average(table, weights=np.column_stack([runs.pos, runs.neg]).ravel())
        influences[f"capture_at_{percent}"] = ByKind(table, kinds)
    return influences


def decision_figures(
    tuning: Tuning, choice: Choice, metrics: Metrics, wanted: Collection[str], goal: Goal
) -> dict[str, Figure]:
    """Those of the matrix, as expected on new cases. `metrics` gives the net benefit, which is as counted."""
    test, selection, decision = tuning.test, choice.selection, choice.decision
    cells, flags, payoff = test.sweep.cells_of(selection.sums), selection.flags(), test.payoff
    outcome = test.rows.outcome
    # Rows that are drawn from a tie are flagged by chance, and so are in no one cell.
    row_cells = ~flags * np.int8(2) + ~outcome if flags.dtype == bool else None

    def through_the_limit(name: str, formula: Formula, projection: Projection) -> Floats:
        if decision.floor_met and name == goal.criterion:
            return through_the_floor(tuning, selection, formula, *decision.goal)
        if decision.capacity is None or decision.capacity.filled:
            return np.zeros(4)
        per_positive, per_negative = map(float, projection.factors(cells))
        flagged = float(projection.apply(cells).flagged)
        displaced = slope(test.sweep, formula, flagged, projection, (per_positive, per_negative))
        return np.array([-displaced * per_positive, -displaced * per_negative, 0, 0])

    def figure(name: str, formula: Formula, estimate: Estimate, projection: Projection) -> Figure:
        if estimate.value is None:
            return Figure(estimate, _no_influence)
        if estimate is OUT_OF_REACH:
            return Figure(estimate, ByKind(np.zeros(2), outcome.view(np.int8)))
        moves, amounts = through_the_limit(name, formula, projection), None
        if name == "gain" and payoff and payoff.per_case:
            amounts = partial(money_influence, name, test.rows, payoff, flags, cells, projection)
        else:
            moves += by_cell(formula, cells, projection)
        optimism = None if selection.optimism is None else float(formula(projection.apply(cells))) - estimate.value
        table = _centred(moves, cells, projection)
        influence = partial(_by_chance, table, outcome, flags) if row_cells is None else ByKind(table, row_cells)
        return Figure(estimate, (lambda: influence() + amounts()) if amounts else influence, optimism)

    figures = {
        name: figure(name, METRICS[name].formula, decision.expected[name], tuning.projection)
        for name in wanted
        if name in decision.expected
    }
    if "net_benefit" in wanted:
        at_threshold = partial(formulas.net_benefit, threshold=metrics["threshold"].number)
        figures["net_benefit"] = figure("net_benefit", at_threshold, metrics["net_benefit"], AS_COUNTED)
    if GOAL in wanted and goal.criterion not in SKILLS:
        figures[GOAL] = figure(goal.criterion, goal.formula, goal.score_of_rule(decision), tuning.projection)
    return figures


def _centred(moves: Floats, cells: Cells, projection: Projection) -> Floats:
    """Less the mean; with a given prevalence, less each class's mean."""
    sums = np.nan_to_num(moves) * cells.counts
    if projection.prevalence is None:
        return np.asarray(np.nan_to_num(moves) - sums.sum() / cells.total)
    return np.asarray(np.nan_to_num(moves) - np.tile((sums[:2] + sums[2:]) / [cells.positives, cells.negatives], 2))


def _by_chance(moves: Floats, outcome: Booleans, flags: Floats) -> Floats:
    tp, fp, fn, tn = moves
    return np.asarray(flags * np.where(outcome, tp, fp) + (1 - flags) * np.where(outcome, fn, tn))


def class_figures(matrix: ClassMatrix, metrics: Metrics, wanted: Collection[str]) -> dict[str, Figure]:
    counts, row_cells = matrix.counts, matrix.row_cells

    def influence(name: str) -> Floats:
        formula = METRICS[name].of_classes
        assert formula
        return looked_up(class_gradient(formula, counts).ravel().astype(np.float32), row_cells)

    return {
        name: Figure(metrics[name], partial(influence, name))
        for name in COMPARED
        if name in wanted and METRICS[name].of_classes
    }
