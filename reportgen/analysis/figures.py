"""The figures of a selection of cases, with their intervals: as counted, for production, or as expected."""

from typing import Any

import numpy as np

from reportgen.analysis.ranking import Ranking, Selection
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Floats, plain, ratio
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import AS_COUNTED, Cells, Payoff, Projection
from reportgen.stats.crossfit import VARIANCE_ALLOWANCE, without_hits
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import bootstrap_t
from reportgen.stats.measuring import Tally, measure

MONEY = tuple(name for name, metric in METRICS.items() if metric.costs)


def measured(
    ranking: Ranking, selection: Selection, projection: Projection = AS_COUNTED, ranged: tuple[str, ...] = MONEY
) -> Metrics:
    """With an amount per case, money takes a pass over the rows for its interval; `ranged` says which gets one."""
    return _measured(ranking, selection, ranking.tally(selection), projection, ranged)


def expected(
    ranking: Ranking, selection: Selection, projection: Projection, ranged: tuple[str, ...] = MONEY
) -> Metrics:
    """On new cases: as many flagged as here, less the hits that tuning on these rows has added."""
    tally = ranking.tally(selection)
    if selection.optimism is not None:
        sums = without_hits(ranking.sweep, selection.sums, projection, selection.optimism)
        tally = Tally(ranking.sweep.cells_of(sums), ranking.sweep.squares_of(sums), tally.design, VARIANCE_ALLOWANCE)
    return _measured(ranking, selection, tally, projection, ranged)


def _measured(
    ranking: Ranking, selection: Selection, tally: Tally, projection: Projection, ranged: tuple[str, ...]
) -> Metrics:
    metrics, payoff = measure(tally, projection), ranking.payoff
    if payoff is None or not payoff.per_case:
        return metrics
    flags, cells = selection.flags() if ranged else None, ranking.tally(selection).cells
    for name in MONEY:
        if name not in metrics or (value := metrics[name].value) is None:
            continue
        metrics[name] = Estimate(value)
        if name in ranged:
            influence = money_influence(name, ranking.rows, payoff, flags, cells, projection)
            reaches = bootstrap_t(*ranking.sampling.units(influence), ranking.sampling.degrees)
            below, above = (reach * tally.allowance**0.5 for reach in reaches)
            least, most = (
                (0 if name in ("cost", "value_recall") else -np.inf),
                (1 if name == "value_recall" else np.inf),
            )
            metrics[name] = Estimate(
                value, plain(np.maximum(value - below, least)), plain(np.minimum(value + above, most))
            )
    return metrics


def money_influence(name: str, rows: Rows, payoff: Payoff, flags: Any, cells: Cells, projection: Projection) -> Floats:
    """How much each row moves an amount of money, or the share of it that is caught."""
    if name == "value_recall":
        assert cells.prices
        at_stake = cells.prices.caught * cells.tp + cells.prices.missed * cells.fn
        return np.asarray((flags - METRICS[name].formula(cells)) * rows.outcome * payoff.benefit / at_stake)
    per_positive, per_negative = projection.factors(cells)
    reward = np.where(rows.outcome, payoff.hit * per_positive, -payoff.false_alarm * per_negative)
    # Each amount is the gain over some alternative: nobody, everyone, or for the cost of errors a perfect model.
    if name == "gain":
        reward *= flags
    elif name == "gain_over_everyone":
        reward *= flags - 1.0
    else:
        reward *= rows.outcome * 1.0 - flags
    return centred(reward, rows, projection)


def centred(values: Floats, rows: Rows, projection: Projection) -> Floats:
    """Less their mean; with a given prevalence, less their class's mean, as the classes' shares are then fixed."""
    if projection.prevalence is None:
        return np.asarray(values - np.average(values, weights=rows.mass))
    sums = np.bincount(rows.outcome, values if rows.mass is None else values * rows.mass, 2)
    negative, positive = ratio(sums, np.bincount(rows.outcome, rows.mass, 2))
    return np.asarray(values - np.where(rows.outcome, positive, negative))
