"""sklearn-evaluation's report: with_sklearn_evaluation.py PREDICTIONS OUTPUT"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn_evaluation.report import evaluate_model

data = pd.read_csv(sys.argv[1])
score = data["score"].to_numpy()
# It asks for a model, but with no features only names it.
report = evaluate_model(
    LogisticRegression(),
    data["actual"].to_numpy(),
    (score >= 0.5).astype(int),
    y_score=np.column_stack([1 - score, score]),
)
report.save(sys.argv[2])
