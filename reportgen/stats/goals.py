"""What a threshold can be chosen for: each goal is a formula of the matrix, and the highest value wins."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np

from reportgen.stats import formulas
from reportgen.stats.arrays import NOISE, Numbers, ratio
from reportgen.stats.catalogue import MEASURES
from reportgen.stats.cells import Cells
from reportgen.stats.distributions import beta_cdf
from reportgen.stats.formulas import Formula
from reportgen.stats.intervals import wilson
from reportgen.stats.sweep import first_cut


def weighted_mean(values: Sequence[Numbers], weights: Sequence[float], mean: str) -> Numbers:
    """The geometric and harmonic means count a negative value as zero."""
    parts = [(weight / sum(weights), value) for weight, value in zip(weights, values, strict=True)]
    if mean == "arithmetic" or len(parts) == 1:
        return sum(weight * value for weight, value in parts)
    if mean == "geometric":
        return math.prod(np.maximum(value, 0) ** weight for weight, value in parts)
    return ratio(1, sum(ratio(weight, np.maximum(value, 0) + 0.0) for weight, value in parts))


def mixed_goal(weights: Mapping[str, float], mean: str) -> Formula:
    """A weighted mean of metrics."""
    return lambda cells: weighted_mean([MEASURES[name].merit(cells) for name in weights], list(weights.values()), mean)


def reaches(value: Numbers, floor: float) -> Numbers:
    return value >= floor - NOISE


def recall_floor(floor: float) -> Formula:
    """Best at the first cut that reaches the floor."""
    return lambda cells: reaches(formulas.recall(cells), floor) * 1.0


def precision_floor(floor: float, precision: Formula = formulas.precision) -> Formula:
    """Best at the most recall that keeps the floor or, where none does, at the highest precision."""

    def goal(cells: Cells) -> Numbers:
        value, recall = precision(cells), formulas.recall(cells)
        return np.where(reaches(value, floor), 2 + recall, value + 1e-9 * recall)

    return goal


def assured_recall(floor: float, assurance: float, positives: float) -> float | None:
    """The recall that a test of this size must show for the floor to hold on new cases; None if 100% is too little.

    A threshold at the k-th highest positive has a true recall that is Beta(k, n + 1 - k), whatever the scores.
    """
    size = math.floor(positives + 1e-9) if positives >= 1 else 0
    caught = 1 + first_cut(size - 1, lambda index: beta_cdf(floor, index + 1, size - index) <= 1 - assurance)
    return caught / size if caught <= size else None


def assured_precision(assurance: float, positive_weight: float, negative_weight: float) -> Formula:
    """A one-sided lower bound on precision, where a case's worth of evidence has these weights in each class.

    It is Wilson's with a continuity correction, which also covers the search over thresholds.
    """
    z = NormalDist().inv_cdf(assurance)

    def bound(cells: Cells) -> Numbers:
        hits, alarms = cells.tp / positive_weight, cells.fp / negative_weight
        size = np.maximum(hits + alarms, 1e-9)
        low, _ = wilson(np.clip((hits - 0.5) / size, 0, 1), size, z)
        return ratio(low * positive_weight, low * positive_weight + (1 - low) * negative_weight)

    return bound
