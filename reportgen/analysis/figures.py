"""The figures of a selection of cases, with their intervals: as counted, for production, or as expected."""

from functools import partial
from typing import Any

import numpy as np

from reportgen.analysis.ranking import Ranking, Selection
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Floats, dot, plain, ratio, tally_of
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import AS_COUNTED, Cells, Payoff, Projection
from reportgen.stats.crossfit import VARIANCE_ALLOWANCE, without_hits
from reportgen.stats.distributions import Z, critical_value
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import bootstrap_t
from reportgen.stats.measuring import Tally, measure

MONEY = tuple(name for name, metric in METRICS.items() if metric.costs)
# Periods of very unequal size count as fewer. With the one degree of freedom of two, a range would say nothing.
FEWEST_PERIODS, FEWEST_DEGREES = 1.5, 2
_LIMITS = {"cost": (0, np.inf), "value_recall": (0, 1)}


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
    if selection.optimism is None:
        return _measured(ranking, selection, tally, projection, ranged)
    sums = without_hits(ranking.sweep, selection.sums, projection, selection.optimism)
    corrected = Tally(ranking.sweep.cells_of(sums), ranking.sweep.squares_of(sums), tally.design, VARIANCE_ALLOWANCE)
    metrics = _measured(ranking, selection, corrected, projection, ranged)
    # The correction is an estimate too, and in a small test may be too large.
    counted = measure(tally, projection)
    return metrics | {name: _reaching(metrics[name], counted[name].high) for name in ("recall", "precision")}


def _reaching(estimate: Estimate, high: float | None) -> Estimate:
    if estimate.high is None or high is None:
        return estimate
    return Estimate(estimate.value, estimate.low, max(estimate.high, high))


def _measured(
    ranking: Ranking, selection: Selection, tally: Tally, projection: Projection, ranged: tuple[str, ...]
) -> Metrics:
    metrics, payoff = measure(tally, projection), ranking.payoff
    if payoff and payoff.per_case:
        metrics = _with_own_amounts(metrics, ranking, selection, tally, projection, ranged)
    if payoff and ranking.rows.periods:
        sums = [name for name in ranged if name in metrics and name != "value_recall" and metrics[name].low is not None]
        metrics |= {name: _over_periods(name, metrics, ranking, selection, projection) for name in sums}
    return metrics


def _over_periods(
    name: str, metrics: Metrics, ranking: Ranking, selection: Selection, projection: Projection
) -> Estimate:
    """Widened by as much as the periods differ beyond chance, since those to come will differ too."""
    assert ranking.payoff
    variance, degrees = ranking.once(
        ("periods", name, selection.flags, projection), partial(_between_periods, name, ranking, selection, projection)
    )
    value, (low, high) = metrics[name].number, metrics[name].bounds
    excess = variance - ((high - low) / 2 / Z) ** 2
    if not excess > 0:
        return metrics[name]
    below, above = np.hypot([value - low, high - value], critical_value(max(degrees, FEWEST_DEGREES)) * excess**0.5)
    least, most = _limits(name, metrics, ranking.payoff)
    return Estimate(value, float(min(max(value - below, least), low)), float(max(min(value + above, most), high)))


def _between_periods(name: str, ranking: Ranking, selection: Selection, projection: Projection) -> tuple[float, float]:
    """The variance with each period as one case, and its degrees of freedom."""
    rows, cells = ranking.rows, ranking.sweep.cells_of(selection.sums)
    assert ranking.payoff and rows.periods
    influence = money_influence(name, rows, ranking.payoff, selection.flags(), cells, projection)
    codes, length = rows.periods.codes, len(rows.periods.names)
    sums = tally_of(codes, length, influence if rows.mass is None else influence * rows.mass) / rows.repeats
    shares = tally_of(codes, length, rows.mass) / rows.repeats / cells.total
    periods = 1 / dot(shares, shares)
    return (dot(sums, sums) * periods / (periods - 1), periods - 1) if periods > FEWEST_PERIODS else (0.0, 0.0)


def _with_own_amounts(
    metrics: Metrics,
    ranking: Ranking,
    selection: Selection,
    tally: Tally,
    projection: Projection,
    ranged: tuple[str, ...],
) -> Metrics:
    payoff = ranking.payoff
    assert payoff
    for name in MONEY:
        if name not in metrics or (value := metrics[name].value) is None:
            continue
        at_mean_prices, metrics[name] = metrics[name], Estimate(value)
        if name in ranged:
            reaches = ranking.once(
                (name, selection.flags, projection), partial(_reaches, name, ranking, selection, projection)
            )
            low, high = np.clip(value + np.array(reaches) * tally.allowance**0.5, *_limits(name, metrics, payoff))
            # Resampling knows nothing of a kind of case that the test happens to lack, such as a hit.
            least, most = at_mean_prices.bounds
            metrics[name] = Estimate(value, plain(np.minimum(low, least)), plain(np.maximum(high, most)))
    return metrics


def _limits(name: str, metrics: Metrics, payoff: Payoff) -> tuple[float, float]:
    """No flag loses more than a false alarm costs, and no case left alone saves more."""
    if name in _LIMITS:
        return _LIMITS[name]
    if np.ndim(payoff.false_alarm):
        return -np.inf, np.inf
    fewest, most = metrics["share_flagged"].bounds
    on_everyone = float(payoff.false_alarm) * metrics["cases"].number
    return (-most * on_everyone, np.inf) if name == "gain" else (-np.inf, (1 - fewest) * on_everyone)


def _reaches(name: str, ranking: Ranking, selection: Selection, projection: Projection) -> tuple[float, float]:
    assert ranking.payoff
    cells = ranking.sweep.cells_of(selection.sums)
    influence = money_influence(name, ranking.rows, ranking.payoff, selection.flags(), cells, projection)
    below, above = bootstrap_t(*ranking.sampling.units(influence), ranking.sampling.degrees)
    return -below, above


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
    return _centred(reward, rows, projection)


def _centred(values: Floats, rows: Rows, projection: Projection) -> Floats:
    """Less their mean; with a given prevalence, less their class's mean, as the classes' shares are then fixed."""
    if projection.prevalence is None:
        return np.asarray(values - np.average(values, weights=rows.mass))
    sums = np.bincount(rows.outcome, values if rows.mass is None else values * rows.mass, 2)
    negative, positive = ratio(sums, np.bincount(rows.outcome, rows.mass, 2))
    return np.asarray(values - np.where(rows.outcome, positive, negative))
