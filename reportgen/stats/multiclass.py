"""Figures over three or more classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.stats import formulas
from reportgen.stats.arrays import Booleans, Floats, Integers, Numbers, dot, ratio, running_total
from reportgen.stats.cells import Cells
from reportgen.stats.estimate import Estimate
from reportgen.stats.formulas import Formula
from reportgen.stats.losses import log_error, skewed_mean
from reportgen.stats.sampling import Sampling

# Rounded probabilities add up to 1 within this.
SUM_SLACK = 0.06
LOSS_LEVELS = 64


class ClassCells(NamedTuple):
    """Each class against the rest, along the first axis. Further axes, such as random draws, pass through."""

    cells: Cells
    # Recall is averaged over the classes that occur; precision and F1 over those that occur or are predicted.
    occurring: Booleans
    involved: Booleans

    @property
    def total(self) -> Numbers:
        return self.cells.positives.sum(axis=0)

    def with_margins(self, hits: Floats, observed: Floats, predicted: Floats) -> "ClassCells":
        return self._replace(cells=against_rest(hits, observed, predicted))


def against_rest(hits: Floats, observed: Floats, predicted: Floats) -> Cells:
    return Cells(hits, predicted - hits, observed - hits, observed.sum(axis=0) - observed - predicted + hits)


def class_cells(matrix: Floats) -> ClassCells:
    """The matrix has one more column than rows, for the predictions that are no class."""
    observed, predicted = matrix.sum(axis=1), matrix.sum(axis=0)[:-1]
    return ClassCells(against_rest(np.diagonal(matrix), observed, predicted), observed > 0, observed + predicted > 0)


def cell_of_each_row(actual: Integers, predicted: Integers, classes: int) -> Integers:
    return np.asarray(actual.astype(np.int32) * (classes + 1) + predicted % (classes + 1))


def confusion_matrix(cells: Integers, classes: int, weights: Floats | None) -> Floats:
    return np.bincount(cells, weights, classes * (classes + 1)).astype(np.float64).reshape(classes, classes + 1)


def accuracy(c: ClassCells) -> Numbers:
    return c.cells.tp.sum(axis=0) / c.total


def macro_recall(c: ClassCells) -> Numbers:
    return np.nan_to_num(formulas.recall(c.cells))[c.occurring].mean(axis=0)


def macro(c: ClassCells, formula: Formula) -> Numbers:
    """A class that is never predicted scores 0: leaving it out would reward ignoring it."""
    return np.nan_to_num(formula(c.cells))[c.involved].mean(axis=0)


def weighted(c: ClassCells, formula: Formula) -> Numbers:
    return (np.nan_to_num(formula(c.cells)) * c.cells.positives).sum(axis=0) / c.total


def _agreement(c: ClassCells) -> Numbers:
    return (c.cells.positives * c.cells.flagged).sum(axis=0)


def mcc(c: ClassCells) -> Numbers:
    invalid = c.total - c.cells.flagged.sum(axis=0)
    observed, predicted = (c.total**2 - (each**2).sum(axis=0) for each in (c.cells.positives, c.cells.flagged))
    spread = observed * (predicted - invalid**2)
    return ratio(c.cells.tp.sum(axis=0) * c.total - _agreement(c), np.sqrt(np.where(spread > 0, spread, np.nan)))


def kappa(c: ClassCells) -> Numbers:
    return ratio(c.cells.tp.sum(axis=0) * c.total - _agreement(c), c.total**2 - _agreement(c))


def pairwise_term(own: int, scores: Floats, actual: Integers, weights: Floats | None) -> float:
    """One class's term of Hand and Till's (2001) AUC: its mean AUC against each other class alone."""
    mine = actual == own
    order = np.argsort(scores[mine])
    ranked = scores[mine][order]
    below = np.arange(len(ranked) + 1.0) if weights is None else running_total(weights[mine][order])
    first = np.searchsorted(ranked, scores)
    # Only a score that one of the class's own cases has too needs a second search.
    last, tied = first.copy(), ranked[np.minimum(first, len(ranked) - 1)] == scores
    last[tied] = np.searchsorted(ranked, scores[tied], "right")
    above = below[-1] - (below[first] + below[last]) / 2
    sizes = np.bincount(actual, weights)
    against = ratio(np.bincount(actual, above if weights is None else above * weights), sizes * below[-1])
    return float(against[(sizes > 0) & (np.arange(len(sizes)) != own)].mean())


def add_up_to_one(scores: Floats) -> bool:
    return bool(scores.min() >= 0 and np.abs(scores.sum(axis=0) - 1).max() <= SUM_SLACK)


@dataclass(frozen=True)
class ClassScores:
    """The lists have an entry for each class that can be ranked against another."""

    aucs: list[float]
    pairwise_terms: list[float]
    sizes: list[float]
    # Each row's probability of its own outcome, where the scores are probabilities.
    own_probability: Floats | None
    weights: Floats
    squares: Floats
    sampling: Sampling

    def pairwise_auc(self) -> Estimate:
        return _mean(self.pairwise_terms)

    def macro_auc(self) -> Estimate:
        return _mean(self.aucs)

    def weighted_auc(self) -> Estimate:
        return _mean(self.aucs, self.sizes)

    def log_loss(self) -> Estimate:
        if self.own_probability is None:
            return Estimate(reason="not-probabilities")
        loss, _ = log_error(self.own_probability)
        # Levels that are even in the root of the loss keep its long tail apart.
        roots = np.linspace(0, np.sqrt(loss.max()), LOSS_LEVELS)
        design = self.sampling.design(lambda: (np.rint(np.sqrt(loss) / roots[1]).astype(np.int8), LOSS_LEVELS))
        inflation = design.effect(lambda: roots**2, np.ones(LOSS_LEVELS, dtype=bool)).inflation
        sums = dot(self.weights, loss), dot(self.squares, loss), dot(self.squares, loss**2)
        return skewed_mean(sums, float(self.weights.sum()), float(self.squares.sum()), inflation)


def _mean(values: list[float], weights: list[float] | None = None) -> Estimate:
    return Estimate(float(np.average(values, weights=weights))) if values else Estimate(reason="one-class")
