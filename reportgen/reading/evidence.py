"""The one check on every guess: where another reading of the file fits its rows clearly better, the user is asked.

What an option or the file states is no guess. The rows never choose a reading, as that would flatter a poor model.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reportgen.errors import Question
from reportgen.stats.arrays import Booleans, Floats, Integers

# A reading is clearly better by this much fit, and by this many standard errors.
CLEARLY_BETTER, SURE_ERRORS = 0.15, 3
# With fewer rows than this, it can be chance that no score is low.
TELLING_ROWS = 20
# What rounding to two decimals can take off a probability.
ROUNDING = 0.005
COMPARED_ROWS = 100_000


class Fit(NamedTuple):
    """A share that is 1 for a perfect fit. Its standard error is the largest that so many rows can have."""

    share: float
    error: float


class Rival(NamedTuple):
    """Another reading, and what to ask if it fits better."""

    fit: Fit
    question: Question
    # The values themselves point to it, so it need only fit as well.
    is_suggested: bool = False


def check_guess(taken: Fit, rivals: Iterable[Rival]) -> None:
    for rival in sorted(rivals, key=lambda each: -each.fit.share):
        clear_lead = max(CLEARLY_BETTER, SURE_ERRORS * math.hypot(taken.error, rival.fit.error))
        if rival.fit.share - taken.share >= (0 if rival.is_suggested else clear_lead):
            raise rival.question


def some_of(rows: Booleans) -> Integers:
    """Enough of these rows, from all over the file."""
    found = np.flatnonzero(rows)
    return found[:: 1 + len(found) // COMPARED_ROWS]


def are_shares(scores: Floats) -> bool:
    return not ((scores < 0) | (scores > 1)).any()


def could_be_top_scores(scores: Floats, classes: int) -> bool:
    """The top one of k probabilities is never under 1/k; one class's own probability often is."""
    return are_shares(scores) and bool(scores.min() >= (0.5 if classes == 2 else 1 / classes - ROUNDING))


def in_order(scores: Floats, marked: Booleans) -> Fit:
    """The share of the pairs of a marked and another row in which the marked one scores higher."""
    own, others = np.sort(scores[marked]), np.sort(scores[~marked])
    if not (len(own) and len(others)):
        return Fit(0.5, math.inf)
    below = (np.searchsorted(others, own) + np.searchsorted(others, own, "right")) / 2
    return Fit(float(below.mean()) / len(others), math.sqrt((1 / len(own) + 1 / len(others)) / 12))


def in_either_order(scores: Floats, marked: Booleans) -> Fit:
    fit = in_order(scores, marked)
    return Fit(max(fit.share, 1 - fit.share), fit.error)


def mean_recall(predicted: Integers, outcomes: Integers) -> Fit:
    """Both are indexes of classes. Each class that occurs counts alike, so naming the commonest is no good fit."""
    sizes, hits = np.bincount(outcomes), np.bincount(outcomes, predicted == outcomes)
    sizes, hits = sizes[sizes > 0], hits[sizes > 0]
    return Fit(float(np.mean(hits / sizes)), math.sqrt(np.sum(1 / sizes)) / 2 / len(sizes))
