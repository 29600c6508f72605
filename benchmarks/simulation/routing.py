"""How much of the possible saving the least-cost answer keeps on fresh cases."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import reportgen
from reportgen.stats.class_chances import calibrated

CLASSES = ["a", "b", "c", "d", "e"]
TRAINING, POOL, TEST = 4000, 60_000, 5000
MODELS = {
    "forest": lambda: RandomForestClassifier(60, min_samples_leaf=2, random_state=0),
    "boosting": lambda: HistGradientBoostingClassifier(max_iter=60, random_state=0),
    "naive Bayes": GaussianNB,
    "logistic, with class weights": lambda: LogisticRegression(class_weight="balanced"),
}
PRICES = {"actual": ["*", "e", "d"], "predicted": ["*", "*", "a"], "cost": [1, 20, 5]}
COSTS = 1 - np.eye(len(CLASSES))
COSTS[4, :4], COSTS[3, 0] = 20, 5


def kept_savings(kind, runs):
    """For each test sample: its rule's saving over the likeliest class, as a share of that of the pool's own rule."""
    shares = [0.4, 0.25, 0.2, 0.1, 0.05]
    inputs, outcomes = make_classification(
        TRAINING + 2 * POOL, n_informative=8, n_classes=len(CLASSES), weights=shares, flip_y=0.03, random_state=1
    )
    model = MODELS[kind]().fit(inputs[:TRAINING], outcomes[:TRAINING])
    scores, outcomes = model.predict_proba(inputs[TRAINING:]), outcomes[TRAINING:]
    fresh_scores, fresh = scores[POOL:], outcomes[POOL:]

    def saving(rows):
        columns = {f"prob_{name}": scores[rows, place] for place, name in enumerate(CLASSES)}
        report = reportgen.evaluate(columns | {"actual": np.array(CLASSES)[outcomes[rows]]}, cost_table=PRICES)
        fit = report.evaluation.results.pricing.chances
        chances = calibrated(fresh_scores.T, (fit.scale, np.array(fit.biases), np.array(fit.weights)))
        return COSTS[fresh, fresh_scores.argmax(axis=1)].sum() - COSTS[fresh, (COSTS.T @ chances).argmin(axis=0)].sum()

    random = np.random.default_rng(0)
    return np.array([saving(random.choice(POOL, TEST, replace=False)) for _ in range(runs)]) / saving(np.arange(POOL))
