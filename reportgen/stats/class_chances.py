"""Calibrates the probabilities of many classes. Arrays have a row for each class and a column for each case.

First one temperature and a bias for each class. With few classes, a weight for each pair of classes follows, held
near zero by a penalty (Kull and others 2019), as a model may mistake one class for another in a way of its own.
"""

import numpy as np

from reportgen.stats.arrays import Floats, Integers

# A forest's 0 is no certainty, and its logarithm would outweigh everything else.
LEAST_PROBABILITY = 0.001
MOST_PAIRED_CLASSES = 12
PENALTY, BIAS_PENALTY = 30.0, 0.5
MOST_STEPS, SETTLED = 25, 1e-5
# A fit takes at most this many cases, times the classes.
MOST_CELLS = 400_000

Fit = tuple[float, Floats, Floats]


def _logarithms(scores: Floats) -> Floats:
    logarithms = np.log(np.maximum(scores, min(LEAST_PROBABILITY, 0.1 / len(scores))))
    return np.asarray(logarithms - logarithms.mean(axis=0))


def _softmax(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds - log_odds.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def calibrated(scores: Floats, fit: Fit) -> Floats:
    (scale, biases, weights), logarithms = fit, _logarithms(scores)
    return _softmax(scale * logarithms + biases[:, None] + (weights @ logarithms if weights.size else 0))


def fit_class_chances(scores: Floats, outcomes: Integers, mass: Floats) -> Fit:
    """`mass` is each case's weight, in cases."""
    step = 1 + scores.size // max(MOST_CELLS, 20 * len(scores) ** 2)
    # Evenly through each class and score, whatever the order of the rows.
    some = np.lexsort([scores.max(axis=0), outcomes])[step // 2 :: step] if step > 1 else slice(None)
    logarithms, mass = _logarithms(scores[:, some]), mass[some]
    is_own = outcomes[some] == np.arange(len(scores))[:, None]
    scale, biases = _temperature_and_biases(logarithms, is_own, mass)
    if len(scores) > MOST_PAIRED_CLASSES:
        return scale, biases, np.zeros((0, 0))
    weights = _pair_weights(logarithms, is_own, mass, scale * logarithms + biases[:, None])
    return scale, biases + weights[:, -1], weights[:, :-1]


def _temperature_and_biases(logarithms: Floats, is_own: Floats, mass: Floats) -> tuple[float, Floats]:
    """In turn: each bias scales its class's expected cases to the observed ones, and the scale takes a Newton step."""
    scale, biases, observed = 1.0, np.zeros(len(logarithms)), is_own @ mass + BIAS_PENALTY
    for _ in range(MOST_STEPS):
        moves = np.log(observed / (_softmax(scale * logarithms + biases[:, None]) @ mass + BIAS_PENALTY))
        biases = biases + moves
        chances = _softmax(scale * logarithms + biases[:, None])
        mean = (chances * logarithms).sum(axis=0)
        slope = ((is_own * logarithms).sum(axis=0) - mean) @ mass + (1 - scale)
        move = float(np.clip(slope / (((chances * logarithms**2).sum(axis=0) - mean**2) @ mass + 1), -scale / 2, 0.5))
        scale += move
        if max(abs(move), np.abs(moves).max()) < 100 * SETTLED:
            break
    return scale, biases


def _pair_weights(logarithms: Floats, is_own: Floats, mass: Floats, start: Floats) -> Floats:
    """By Newton's method. The last column adds to the biases."""
    inputs, classes = np.vstack([logarithms, np.ones(len(mass))]), len(logarithms)
    penalties = np.tile([*[PENALTY] * classes, BIAS_PENALTY], classes)

    def loss(weights: Floats) -> float:
        own = (_softmax(start + weights @ inputs) * is_own).sum(axis=0)
        return float(penalties @ weights.ravel() ** 2 / 2 - np.log(np.maximum(own, 1e-300)) @ mass)

    weights = np.zeros((classes, classes + 1))
    for _ in range(MOST_STEPS):
        chances = _softmax(start + weights @ inputs)
        slope = (((is_own - chances) * mass) @ inputs.T).ravel() - penalties * weights.ravel()
        products = (chances[:, None] * inputs).reshape(-1, len(mass))
        curvature = np.diag(penalties) - (products * mass) @ products.T
        for each, block in enumerate(np.split(np.arange(len(penalties)), classes)):
            curvature[np.ix_(block, block)] += (inputs * chances[each] * mass) @ inputs.T
        move, before = np.linalg.solve(curvature, slope).reshape(weights.shape), loss(weights)
        while loss(weights + move) > before and np.abs(move).max() > SETTLED:
            move /= 2
        weights += move
        if np.abs(move).max() < 100 * SETTLED:
            break
    return weights
