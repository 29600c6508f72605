"""Metrics over three or more classes."""

import numpy as np

from reportgen.evaluation.results import Estimate, Metrics
from reportgen.stats.arrays import Floats, Integers, Numbers, ratio, running_total, summable
from reportgen.stats.intervals import cell_draws, from_draws, proportion
from reportgen.stats.losses import EPSILON, mean_loss
from reportgen.stats.metrics import METRICS
from reportgen.stats.sweep import Cells

# The draws for an interval grow with the square of the classes.
MOST_CLASSES_DRAWN = 30


def confusion_matrix(actual: Integers, predicted: Integers, classes: int, weights: Floats | None) -> Floats:
    cells = np.bincount(actual.astype(np.int64) * classes + predicted, weights, classes * classes)
    return cells.astype(np.float64).reshape(classes, classes)


def each_against_rest(matrix: Floats) -> Cells:
    """One binary matrix per class. Further axes, such as random draws, pass through."""
    hits = np.einsum("ii...->i...", matrix)
    observed, predicted = matrix.sum(axis=1), matrix.sum(axis=0)
    return Cells(hits, predicted - hits, observed - hits, observed.sum(axis=0) - observed - predicted + hits)


def _summary(matrix: Floats, occurring: Numbers, involved: Numbers) -> dict[str, Numbers]:
    """Recall is averaged over the classes that occur; F1 and precision over those that occur or are predicted."""
    cells = each_against_rest(matrix)
    total, hits = cells.positives.sum(axis=0), cells.tp.sum(axis=0)
    agreement = (cells.positives * cells.flagged).sum(axis=0)
    spread = (total**2 - (cells.positives**2).sum(axis=0)) * (total**2 - (cells.flagged**2).sum(axis=0))
    # A class that is never predicted scores 0 in the averages: leaving it out would reward ignoring it.
    recall, precision, f1 = (np.nan_to_num(METRICS[name].formula(cells)) for name in ("recall", "precision", "f1"))
    return {
        "balanced_accuracy": recall[occurring].mean(axis=0),
        "macro_recall": recall[occurring].mean(axis=0),
        "macro_precision": precision[involved].mean(axis=0),
        "macro_f1": f1[involved].mean(axis=0),
        "weighted_recall": hits / total,
        "weighted_precision": (precision * cells.positives).sum(axis=0) / total,
        "weighted_f1": (f1 * cells.positives).sum(axis=0) / total,
        "mcc": ratio(hits * total - agreement, np.sqrt(np.where(spread > 0, spread, np.nan))),
        "kappa": ratio(hits * total - agreement, total**2 - agreement),
    }


def accuracy_of(matrix: Floats, squares: Floats) -> Estimate:
    right, right_squares = np.trace(matrix), np.trace(squares)
    return proportion(right, matrix.sum() - right, right_squares, squares.sum() - right_squares)


def matrix_metrics(matrix: Floats, squares: Floats, intervals: bool = True) -> Metrics:
    involved = matrix.sum(axis=1) + matrix.sum(axis=0) > 0
    matrix, squares = matrix[involved][:, involved], squares[involved][:, involved]
    classes, occurring, everyone = len(matrix), matrix.sum(axis=1) > 0, slice(None)
    draws = {}
    if intervals and 1 < classes <= MOST_CLASSES_DRAWN:
        # Two imagined cases in all, one right and one wrong, as in the binary prior.
        prior = np.where(np.eye(classes), 1 / classes, 1 / (classes * (classes - 1))).ravel()
        typical = np.full(classes**2, squares.sum() / matrix.sum())
        drawn = cell_draws(matrix.ravel(), squares.ravel(), typical, prior).reshape(classes, classes, -1)
        draws = _summary(drawn, occurring, everyone)
    metrics = {
        name: from_draws(float(value), draws.get(name, np.empty(0)))
        if np.isfinite(value)
        else Estimate(reason="one-class")
        for name, value in _summary(matrix, occurring, everyone).items()
    }
    return metrics | dict.fromkeys(["accuracy", "weighted_recall"], accuracy_of(matrix, squares))


def pairwise_auc(own: int, scores: Floats, actual: Integers, weights: Floats | None) -> float:
    """One class's term of Hand and Till's (2001) AUC: its mean AUC against each other class alone."""
    mine = actual == own
    order = np.argsort(scores[mine])
    ranked = scores[mine][order]
    below = np.arange(len(ranked) + 1.0) if weights is None else running_total(weights[mine][order])
    above = below[-1] - (below[np.searchsorted(ranked, scores)] + below[np.searchsorted(ranked, scores, "right")]) / 2
    sizes = np.bincount(actual, weights)
    against = ratio(np.bincount(actual, above if weights is None else summable(above * weights)), sizes * below[-1])
    others = (sizes > 0) & (np.arange(len(sizes)) != own)
    return float(against[others].mean())


def log_loss(own_probability: Floats, weights: Floats | None, squares: Floats | None) -> Estimate:
    loss = -np.log(np.clip(own_probability, EPSILON, 1 - EPSILON))
    weights = np.ones(len(loss)) if weights is None else weights
    squares = weights if squares is None else squares
    sums = (float(summable(term).sum()) for term in (weights * loss, squares * loss, squares * loss**2))
    return mean_loss(sums, float(weights.sum()), float(squares.sum()))
