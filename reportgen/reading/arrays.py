"""Predictions given in Python as arrays, the way scikit-learn takes them."""

from typing import Any, NamedTuple


class Arrays(NamedTuple):
    y_true: Any
    # Each of these two may be a dict with an entry for each model.
    y_score: Any = None
    y_pred: Any = None
    sample_weight: Any = None
