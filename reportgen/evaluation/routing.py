"""Many classes whose mistakes cost differently: the prices, the rule that follows from them, and what it costs."""

from collections.abc import Sequence

import numpy as np

from reportgen.evaluation.parts import Record
from reportgen.stats.arrays import Floats
from reportgen.stats.estimate import Estimate, Metrics

ANY = "*"


class Price(Record, frozen=True):
    """A row of the cost table. `*` is any class, but never matches a right answer."""

    actual: str
    predicted: str
    cost: float


def cost_matrix(prices: Sequence[Price], classes: Sequence[str]) -> Floats:
    """Observed classes in rows, and answers in columns; later prices win. A cost that is not named is NaN.

    The last column is for an answer that is no class. Where `*` does not price it, it is the row's dearest mistake.
    """
    index, size = {name: place for place, name in enumerate(classes)}, len(classes)
    is_right = np.eye(size, size + 1, dtype=bool)
    matrix = np.where(is_right, 0, np.nan)
    for price in prices:
        row, column = (index.get(name, slice(None)) for name in (price.actual, price.predicted))
        is_exact = price.actual in index and price.predicted in index
        matrix[row, column] = (
            price.cost if is_exact else np.where(is_right[row, column], matrix[row, column], price.cost)
        )
    matrix[:, -1] = np.where(np.isnan(matrix[:, -1]), np.fmax.reduce(matrix, axis=1), matrix[:, -1])
    return matrix


class ClassChances(Record, frozen=True):
    """The calibration of a model's probabilities: each class's log-odds, from the centred logarithms of all of them."""

    scale: float
    biases: list[float]
    # What each class's logarithm adds to each class besides. Empty where there are many classes.
    weights: list[list[float]] = []


class CostlyMistake(Record, frozen=True):
    actual: str
    # None for answers that are no class.
    predicted: str | None
    cases: float
    cost: float


class Pricing(Record, frozen=True):
    # The rule answers the class with the least expected cost by these. None where answers are priced as they stand.
    chances: ClassChances | None
    # The `cost` and `accuracy` of always giving the likeliest class, by the file's own probabilities.
    likeliest: Metrics
    # The accuracy of those answers if they were shuffled, and each class's recall under them.
    likeliest_guessing: float
    likeliest_recalls: dict[str, Estimate]
    # The one answer that costs least if it is always given, with that cost and the rule's saving over it.
    single_answer: str
    single_answer_cost: Estimate
    saving: Estimate
    # The costliest first.
    mistakes: list[CostlyMistake]
