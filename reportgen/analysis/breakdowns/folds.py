"""How much a model's skill varies over the folds of a cross-validation."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.analysis.breakdowns.pooling import members_of
from reportgen.analysis.comparing.differences import Figure
from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.parts import FoldSpread, Skill
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Integers
from reportgen.stats.distributions import critical_value
from reportgen.stats.estimate import Estimate
from reportgen.stats.intervals import normal
from reportgen.stats.ranking import auc_influence_by_row, auc_of

MOST_KEPT = 100
# Smaller folds, as in leave-one-out, would show single cases.
FEWEST_ROWS = 5
SCALES_DIFFER_BY = 0.02


def fold_spread(rows: Rows, skill: Skill, measure: Callable[[Integers], float | None]) -> FoldSpread | None:
    if rows.folds is None:
        return None
    measured = (measure(members) for members in members_of(rows.folds) if len(members) >= FEWEST_ROWS)
    values = np.sort([value for value in measured if value is not None])
    kept = values[np.linspace(0, len(values) - 1, min(len(values), MOST_KEPT)).round().astype(int)]
    mean, deviation = (
        float(values.mean()) if len(values) else None,
        float(values.std(ddof=1)) if len(values) > 1 else None,
    )
    return FoldSpread(skill, kept.tolist(), mean, deviation)


class WithinFolds(NamedTuple):
    """The AUC among the pairs of rows that share a fold."""

    figure: Figure
    # It is clearly above the pooled AUC, so the folds' scores lie on different scales.
    differ: bool


def within_folds(ranking: Ranking) -> WithinFolds | None:
    """None where the folds that have both classes hold under half of the rows."""
    rows, whole = ranking.rows, ranking.sweep
    if rows.folds is None or rows.score is None or not whole.has_both_classes:
        return None
    influence, weights, values, covered = np.zeros(len(ranking.key)), [], [], 0
    for members in (members for members in members_of(rows.folds) if len(members) >= FEWEST_ROWS):
        fold = replace(ranking.part(members), by_row=True)
        if fold.sweep.has_both_classes:
            weights.append(fold.sweep.positives * fold.sweep.negatives / fold.sweep.total)
            values.append(auc_of(fold.sweep).value)
            moves = auc_influence_by_row(fold.sweep, values[-1], fold.positions, fold.rows.outcome)
            influence[members], covered = weights[-1] * moves, covered + len(members)
    if 2 * covered < len(influence):
        return None
    value = float(np.average(values, weights=weights))
    influence /= sum(weights)
    variance, degrees = ranking.sampling.covariance([influence])[0, 0], ranking.sampling.degrees
    ranged = normal(value, variance, critical_value(degrees)) if degrees > 0 else Estimate(value)
    estimate = ranged if ranged.low is None else Estimate(value, max(ranged.low, 0.0), min(ranged.bounds[1], 1.0))
    # Were the folds dealt at random, the two AUCs would differ by at most about this.
    noise = math.sqrt(len(values) / rows.repeats / math.prod(whole.effective_sizes))
    return WithinFolds(Figure(estimate, lambda: influence), value - auc_of(whole).value > SCALES_DIFFER_BY + noise)
