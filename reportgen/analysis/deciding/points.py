"""The operating points that the explorer offers, with exact counts at each. Amounts per case are blurred."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.curves import multiples, round_step
from reportgen.analysis.deciding.capacity import Batches
from reportgen.analysis.deciding.decision import Choice
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.evaluation.decisions import OperatingPoints
from reportgen.settings.capacity import Limit
from reportgen.stats import formulas
from reportgen.stats.arrays import Floats, Integers, ratio, series
from reportgen.stats.blurring import blur_along
from reportgen.stats.capture import cuts_within, score_range
from reportgen.stats.sweep import Sums, distinct
from reportgen.stats.thresholds import threshold_at

EVERY_CUT_UP_TO = 400
SPREAD_CUTS = 100
MOST_CORNERS = 120
ROUND_THRESHOLDS = 100
ROUND_DIGITS = np.array([1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 7.5, 8, 9])
ROUND_SHARES = np.array([0.1, 0.2, 0.5, 1, 2, 3, 4, *range(5, 100, 5)]) / 100


def _round_numbers(least: float, most: float) -> Floats:
    powers = 10.0 ** np.arange(math.floor(math.log10(least)), math.floor(math.log10(max(most, least))) + 1)
    numbers = np.outer(powers, ROUND_DIGITS).ravel()
    return np.asarray(numbers[numbers <= most])


def _round_counts(cases: float) -> Floats:
    numbers = np.round(_round_numbers(max(cases / 1e6, 1), cases), 6)
    return np.asarray(numbers[numbers % 1 == 0])


def _points(tuning: Tuning, thresholds: list[float], sums: Sums, chosen: int) -> OperatingPoints:
    sweep, payoff = tuning.test.sweep, tuning.test.payoff
    cells = tuning.projection.apply(sweep.cells_of(sums))
    return OperatingPoints(
        thresholds=thresholds,
        chosen=chosen,
        named={},
        tp=sums["tp"].tolist(),
        fp=sums["fp"].tolist(),
        per_positive=tuning.factors[0],
        per_negative=tuning.factors[1],
        gain=series(formulas.gain(cells)) if payoff else [],
        value_recall=series(formulas.value_recall(cells)) if payoff and payoff.per_case else [],
        is_blurred=payoff is not None and payoff.per_case,
    )


def threshold_points(tuning: Tuning, choice: Choice | None, named: Mapping[str, float]) -> OperatingPoints:
    """`named` has thresholds in the user's units."""
    test, source = tuning.test, tuning.source.sweep
    sweep = test.sweep
    priced_alike = source.has_both_classes and not (test.payoff and test.payoff.per_case)
    corners = _corners(tuning) if priced_alike else np.array([], dtype=np.int64)
    at_corners = [tuning.threshold(cut) for cut in corners.tolist()]
    own = [] if choice is None or choice.selection.threshold is None else [choice.selection.threshold]
    by_name = {name: test.sign * threshold for name, threshold in named.items()}
    offered = [*(threshold_at(sweep, cut) for cut in _cuts(tuning).tolist()), *at_corners]
    offered += [*_round_thresholds(tuning), *by_name.values(), *own]
    # Of thresholds that flag the same cases, the later in that list stands for all.
    effects = list(zip(sweep.cuts_at(offered).tolist(), source.cuts_at(offered).tolist(), strict=True))
    standing = dict(sorted(dict(zip(effects, offered, strict=True)).items()))
    thresholds, sums = list(standing.values()), sweep.sums(np.array([cut for cut, _ in standing]))
    index = {effect: position for position, effect in enumerate(standing)}
    position = {threshold: index[effect] for threshold, effect in zip(offered, effects, strict=True)}
    chosen = position[own[0]] if own else len(thresholds) - 1
    if choice and choice.decision.capacity and choice.decision.capacity.drawn_from:
        # A draw flags part of the top score, and so comes just before all of it.
        thresholds.insert(chosen, own[0])
        sums = {name: np.insert(values, chosen, choice.selection.sums[name]) for name, values in sums.items()}
        position = {threshold: at + (at >= chosen) for threshold, at in position.items()}
    sums = test.blur(choice.selection)(sums) if choice else sums
    hull = tuning.project(source.cells(corners))
    slopes = np.append(ratio(np.diff(hull.tp), np.diff(hull.fp)), 0)[: len(corners)].tolist()
    bands = [(slope, position[at]) for slope, at in zip(slopes, at_corners, strict=True) if slope < np.inf]
    return replace(
        _points(tuning, [test.outward(threshold) for threshold in thresholds], sums, chosen),
        named={name: position[threshold] for name, threshold in by_name.items()},
        cost_ratios=[slope for slope, _ in bands],
        cost_points=[point for _, point in bands],
        costs_exact=priced_alike and len(corners) == len(source.hull),
        complete=sweep.last <= EVERY_CUT_UP_TO,
    )


def _cuts(tuning: Tuning) -> Integers:
    sweep = tuning.test.sweep
    if sweep.last <= EVERY_CUT_UP_TO:
        return np.arange(sweep.last + 1)
    workloads = np.append(_round_counts(tuning.cases), ROUND_SHARES * tuning.cases)
    return distinct(np.append(sweep.spread_cuts(SPREAD_CUTS), cuts_within(sweep, workloads, tuning.factors)))


def _round_thresholds(tuning: Tuning) -> list[float]:
    """Coarse ones last, so that they are the ones that stand for a cut."""
    low, high = score_range(tuning.test.sweep, 0.002)
    step = round_step(low, high, ROUND_THRESHOLDS)
    thresholds = multiples(step, np.ceil(low / step), np.floor(high / step)).tolist()
    return sorted((each for each in thresholds if low < each <= high), key=lambda each: -len(f"{each:.12g}"))


def _corners(tuning: Tuning) -> Integers:
    """The hull's corners or, of too many, those that are best for round cost ratios."""
    sweep = tuning.source.sweep
    if len(sweep.hull) <= MOST_CORNERS:
        return sweep.hull
    cells = tuning.project(sweep.cells(sweep.hull))
    best = np.argmax(cells.tp - _round_numbers(1e-4, 1e3)[:, None] * cells.fp, axis=1)
    return distinct(np.append(sweep.hull[best], [0, sweep.last]))


def capacity_points(tuning: Tuning, batches: Batches, limit: Limit, choice: Choice) -> OperatingPoints:
    """With a capacity for each period, the reader tries other capacities."""
    sizes = [batches.cases(batch) for batch in batches.each]
    everyone = 1.0 if limit.is_share else float(math.ceil(max(sizes)))
    offered = ROUND_SHARES if limit.is_share else _round_counts(everyone)
    own = min(limit.number, everyone)
    capacities = np.array(sorted({0.0, *offered.tolist(), own, everyone}))
    filled = [
        batches.fill(ranking.sweep, capacities * size if limit.is_share else capacities).sums(ranking.sweep)
        for (_, ranking), size in zip(batches.each, sizes, strict=True)
    ]
    totals = tuning.test.sweep.totals
    sums = {name: np.minimum(sum(each[name] for each in filled), totals[name]) for name in totals}
    thresholds = capacities.tolist()
    chosen = thresholds.index(own)
    if choice.decision.capacity and choice.decision.capacity.filled:
        # The rule stops early in some periods, so it is a point of its own among the full lists.
        flagged = choice.selection.sums["tp"] + choice.selection.sums["fp"]
        chosen = int(np.searchsorted(sums["tp"] + sums["fp"], flagged))
        thresholds.insert(chosen, own)
        sums = {name: np.insert(values, chosen, choice.selection.sums[name]) for name, values in sums.items()}
    return _points(tuning, thresholds, blur_along(sums, choice.selection.sums)(sums), chosen)
