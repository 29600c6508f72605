"""Formulas of a confusion matrix that are too long to stand in the catalogue."""

from collections.abc import Callable

import numpy as np

from reportgen.stats.arrays import Numbers, ratio
from reportgen.stats.cells import Cells, Prices

Formula = Callable[[Cells], Numbers]


def _determinant(c: Cells) -> Numbers:
    return c.tp * c.tn - c.fp * c.fn


def recall(c: Cells) -> Numbers:
    return ratio(c.tp, c.positives)


def precision(c: Cells) -> Numbers:
    return ratio(c.tp, c.flagged)


def f1(c: Cells) -> Numbers:
    return ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn)


def informedness(c: Cells) -> Numbers:
    return ratio(_determinant(c), c.positives * c.negatives)


def markedness(c: Cells) -> Numbers:
    return ratio(_determinant(c), c.flagged * c.unflagged)


def mcc(c: Cells) -> Numbers:
    return np.clip(ratio(_determinant(c), np.sqrt(np.abs(c.positives * c.negatives * c.flagged * c.unflagged))), -1, 1)


def kappa(c: Cells) -> Numbers:
    return ratio(2 * _determinant(c), c.flagged * c.negatives + c.positives * c.unflagged)


def net_benefit(c: Cells, threshold: Numbers) -> Numbers:
    """Vickers and Elkin (2006): hits, less false alarms at the threshold's odds, per case."""
    return (c.tp - c.fp * threshold / (1 - threshold)) / c.total


def _prices(c: Cells) -> Prices:
    assert c.prices
    return c.prices


def gain(c: Cells) -> Numbers:
    return _prices(c).tp * c.tp - _prices(c).fp * c.fp


def gain_over_everyone(c: Cells) -> Numbers:
    return _prices(c).tn * c.tn - _prices(c).fn * c.fn


def error_cost(c: Cells) -> Numbers:
    return _prices(c).fn * c.fn + _prices(c).fp * c.fp


def value_recall(c: Cells) -> Numbers:
    caught = _prices(c).caught * c.tp
    return ratio(caught, caught + _prices(c).missed * c.fn)


def gradient(formula: Formula, cells: Cells) -> Numbers:
    """How far one more case in each of the four cells moves the formula."""
    counts = cells.counts
    steps = 1e-6 * np.maximum(counts, 1e-3 * max(min(cells.positives, cells.negatives), 1e-6 * cells.total))
    return (formula(cells.with_counts(counts[:, None] + np.diag(steps))) - formula(cells)) / steps


def why_undefined(cells: Cells) -> str:
    if cells.positives == 0:
        return "no-positives"
    if cells.negatives == 0:
        return "no-negatives"
    return "none-flagged" if cells.flagged == 0 else "all-flagged"
