"""What the reading tests share."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from reportgen.reading.inputs import read_predictions
from reportgen.settings.combining import make_options


def read(data, **options):
    return read_predictions(data, make_options(options))


def rows_of(data, **options):
    return read(data, **options).candidates[0].test


def auc(rows):
    return roc_auc_score(rows.outcome, rows.score)


def cases(rows=200, seed=0, **more):
    """The same ids and outcomes whatever the seed, which gives the scores."""
    actual = (np.random.default_rng(99).random(rows) < 0.4).astype(int)
    score = 1 / (1 + np.exp(0.6 - 1.2 * actual - np.random.default_rng(seed).normal(size=rows)))
    return pd.DataFrame({"id": [f"c{n}" for n in range(rows)], "actual": actual, "score": score.round(6)} | more)


def shuffled(frame, seed=1):
    return frame.sample(frac=1, random_state=seed)


def saved(frame, name="in.csv", **options):
    frame.to_csv(name, **{"index": False} | options)
    return name


def same_partition(numbers, labels):
    """Whether two rows have the same number just where they have the same label."""
    return len(set(zip(numbers, labels, strict=True))) == len(set(numbers)) == len(set(labels))
