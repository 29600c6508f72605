"""Turns a matrix of many classes into figures with intervals."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from reportgen.stats import multiclass
from reportgen.stats.arrays import Floats, Integers, Numbers, ratio
from reportgen.stats.catalogue import METRICS
from reportgen.stats.distributions import Z
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import cell_draws, from_draws, proportion
from reportgen.stats.multiclass import ClassCells, class_cells
from reportgen.stats.sampling import Sampling

# The draws for an interval grow with the square of the classes.
MOST_CLASSES_DRAWN = 30
ClassFormula = Callable[[ClassCells], Numbers]


def class_gradient(formula: ClassFormula, matrix: Floats) -> Floats:
    """How far one more case in each cell moves the formula, from its slopes in each class's three margins."""
    own = class_cells(matrix)
    margins = np.array([own.cells.tp, own.cells.positives, own.cells.flagged])
    step, classes = 1e-7 * float(own.cells.positives[own.occurring].min()), len(matrix)
    slopes = []
    for moved in range(3):
        stepped = np.repeat(margins[:, :, None], classes, axis=2)
        stepped[moved] += step * np.eye(classes)
        # A class that is never predicted has no finite slope, and no row that would use it.
        with np.errstate(over="ignore"):
            slopes.append((formula(own.with_margins(*stepped)) - formula(own)) / step)
    by_hits, by_observed, by_predicted = np.clip(slopes, -1e100, 1e100)
    return np.asarray(by_observed[:, None] + np.append(by_predicted, 0) + by_hits[:, None] * np.eye(*matrix.shape))


def accuracy_inflation(row_cells: Integers, classes: int, sampling: Sampling) -> float:
    design = sampling.design(lambda: ((row_cells % (classes + 2) != 0).view(np.int8), 2))
    return design.effect(lambda: np.array([1.0, 0.0]), np.ones(2, dtype=bool)).inflation


def measure_classes(
    matrix: Floats, squares: Floats, row_cells: Integers, sampling: Sampling, *, drawn: bool
) -> Metrics:
    """Accuracy always has an interval. The other figures have one if it is to be `drawn`, and classes are few."""
    own = class_cells(matrix)
    drawn = drawn and own.involved.sum() > 1 and len(matrix) <= MOST_CLASSES_DRAWN
    design = sampling.design(lambda: (row_cells, matrix.size)) if drawn else None
    draws = cache(lambda inflation: _draws(own, matrix, squares * inflation))

    @cache
    def estimate(formula: ClassFormula) -> Estimate:
        value = float(formula(own))
        if formula is multiclass.accuracy:
            right, right_squares = np.trace(matrix), np.trace(squares)
            inflation = accuracy_inflation(row_cells, len(matrix), sampling)
            return proportion(right, matrix.sum() - right, right_squares, squares.sum() - right_squares, inflation)
        if not math.isfinite(value):
            return Estimate(reason="one-class")
        if design is None:
            return Estimate(value)
        everyone = np.ones(matrix.size, dtype=bool)
        inflation = design.effect(lambda: class_gradient(formula, matrix).ravel(), everyone).inflation
        if math.isnan(inflation):
            return Estimate(value)
        plain, smoothed = map(formula, draws(inflation))
        return _interval(value, plain, smoothed, _shrinkage(matrix, squares))

    return {name: estimate(metric.of_classes) for name, metric in METRICS.items() if metric.of_classes}


def _draws(own: ClassCells, matrix: Floats, squares: Floats) -> list[ClassCells]:
    """Under two priors: two imagined cases in all, one right and one wrong; and two for each class."""
    classes = int(own.involved.sum())
    possible = np.outer(own.occurring, np.append(own.involved, False))
    right_or_wrong = np.where(np.eye(*matrix.shape), 1, 1 / (classes - 1)) * possible
    typical = np.full(matrix.size, ratio(squares.sum(), matrix.sum()))
    results = []
    for prior in (right_or_wrong / classes, right_or_wrong):
        drawn = cell_draws(matrix.ravel(), squares.ravel(), typical, prior.ravel()).reshape(*matrix.shape, -1)
        hits = np.einsum("ii...->i...", drawn[:, :-1])
        results.append(own.with_margins(hits, drawn.sum(axis=1), drawn.sum(axis=0)[:-1]))
    return results


def _shrinkage(matrix: Floats, squares: Floats) -> float:
    """With its imagined cases, a class of n has a variance of 1/(n + 3) in the smoothed draws, where 1/n is due."""
    observed, predicted = (np.nan_to_num(ratio(matrix.sum(axis) ** 2, squares.sum(axis))) for axis in (1, 0))
    sizes = np.maximum(np.minimum(observed, predicted[:-1])[observed > 0], 1)
    return math.sqrt((1 / sizes).sum() / (1 / (sizes + 3)).sum())


def _interval(value: float, draws: Floats, smoothed: Floats, shrinkage: float) -> Estimate:
    """The draws' interval, widened for sparse classes.

    A class that is all right or all wrong shows no spread, which the smoothed draws make up for. And an average of
    small classes' ratios is biased, by about as much as the draws lie off the value.
    """
    plain = from_draws(value, draws)
    if plain.low is None or plain.high is None:
        return plain
    centre, half = 2 * value - float(np.nanmean(draws)), Z * float(np.nanstd(smoothed)) * shrinkage
    lowest = 0.0 if plain.low >= 0 and np.nanmin(smoothed) >= 0 else -1.0
    return Estimate(
        value,
        max(min(plain.low, min(centre, value) - half), lowest),
        min(max(plain.high, max(centre, value) + half), 1.0),
    )
