"""Turns a confusion matrix into figures with intervals, for the test data or for production."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, Numbers, plain, ratio
from reportgen.stats.catalogue import AT_THRESHOLD, METRICS, Metric
from reportgen.stats.cells import AS_COUNTED, Cells, Prices, Projection
from reportgen.stats.estimate import Estimate, Metrics, Values
from reportgen.stats.formulas import gradient, why_undefined
from reportgen.stats.intervals import cell_draws, from_draws, proportion
from reportgen.stats.sampling import INDEPENDENT, Design

# Chosen by simulation: with one, 12% of the ranges from three hits ended below the true gain; with five, 6%.
TYPICAL_CASES = 5


class Tally(NamedTuple):
    """A confusion matrix with what its intervals need. The kinds of `design` are its four cells."""

    cells: Cells
    # Each cell's sum of squared weights, which is the count itself without weights.
    squares: Cells
    design: Design = INDEPENDENT
    # Multiplies every variance.
    allowance: float = 1.0

    def inflation(self, metric: Metric, projection: Projection = AS_COUNTED) -> float:
        sized = projection.sized(self.cells.total)
        among = np.add(*metric.parts(Cells(*np.eye(4)))) > 0 if metric.parts and metric.name != "prevalence" else None
        effect = self.design.effect(lambda: gradient(lambda c: metric.formula(sized.apply(c)), self.cells), among)
        return effect.inflation * self.allowance

    def share(self, metric: Metric, projection: Projection = AS_COUNTED) -> Estimate:
        """The proportion behind a metric that has `parts`."""
        assert metric.parts
        return proportion(*metric.parts(self.cells), *metric.parts(self.squares), self.inflation(metric, projection))


def figures(cells: Cells) -> dict[str, Numbers]:
    """Every count, rate and amount, without intervals, for one matrix or an array of them."""
    return {metric.name: metric.formula(cells) for metric in AT_THRESHOLD if metric.applies_to(cells)}


def values(cells: Cells) -> Values:
    return {name: plain(value) for name, value in figures(cells).items()}


def measure(tally: Tally, projection: Projection = AS_COUNTED) -> Metrics:
    """Every count, rate and amount, with intervals."""

    @cache
    def draws(inflation: float) -> Cells:
        return projection.sized(tally.cells.total).apply(_matrix_draws(tally, inflation))

    def estimate(metric: Metric, value: float) -> Estimate:
        if not math.isfinite(value):
            return Estimate(reason=why_undefined(tally.cells))
        if metric.name == "prevalence" and projection.prevalence is not None:
            return Estimate(projection.prevalence)
        if metric.parts and (metric.per_class or projection.prevalence is None):
            share = tally.share(metric, projection)
            return Estimate(value) if share.low is None else Estimate(value, *map(metric.from_share, share.bounds))
        has_interval = metric.has_interval or (metric.name == "flagged" and projection.is_production)
        if not has_interval or math.isnan(inflation := tally.inflation(metric, projection)):
            return Estimate(value)
        return from_draws(value, metric.formula(draws(inflation)))

    projected = figures(projection.apply(tally.cells))
    return {name: estimate(METRICS[name], float(value)) for name, value in projected.items()}


def _matrix_draws(tally: Tally, inflation: float) -> Cells:
    cells, squares = tally.cells, tally.squares
    overall = ratio(squares.total, cells.total)
    positive = ratio(squares.positives, cells.positives) if cells.positives else overall
    negative = ratio(squares.negatives, cells.negatives) if cells.negatives else overall
    typical = np.array([positive, negative, positive, negative])
    draws = cells.with_counts(cell_draws(cells.counts, squares.counts * inflation, typical * inflation))
    return draws._replace(prices=_steadied(cells, cells.prices, positive, negative)) if cells.prices else draws


def _steadied(cells: Cells, prices: Prices, positive: Numbers, negative: Numbers) -> Prices:
    """The prices with typical cases of its class added to each cell, as a nearly empty cell says little of its own."""

    def pair(flagged: Numbers, left: Numbers, counts: Floats, weight: Numbers) -> Floats:
        own, added = np.array([flagged, left]), TYPICAL_CASES * weight
        typical = np.nan_to_num(ratio(own @ counts, counts.sum()))
        return np.asarray(own + (typical - own) * added / (counts + added))

    positives, negatives = cells.counts[[0, 2]], cells.counts[[1, 3]]
    tp, fn = pair(prices.tp, prices.fn, positives, positive)
    fp, tn = pair(prices.fp, prices.tn, negatives, negative)
    return Prices(prices.kind, tp, fp, fn, tn, *pair(prices.caught, prices.missed, positives, positive))
