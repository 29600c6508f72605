"""How much a model's skill varies over the folds of a cross-validation."""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.breakdowns.pooling import members_of
from reportgen.evaluation.parts import FoldSpread, Skill
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Integers

MOST_KEPT = 100
# Smaller folds, as in leave-one-out, would show single cases.
FEWEST_ROWS = 5


def fold_spread(rows: Rows, skill: Skill, measure: Callable[[Integers], float | None]) -> FoldSpread | None:
    if rows.folds is None:
        return None
    measured = (measure(members) for members in members_of(rows.folds) if len(members) >= FEWEST_ROWS)
    values = np.sort([value for value in measured if value is not None])
    kept = values[np.linspace(0, len(values) - 1, min(len(values), MOST_KEPT)).round().astype(int)]
    mean, deviation = (
        float(values.mean()) if len(values) else None,
        float(values.std(ddof=1)) if len(values) > 1 else None,
    )
    return FoldSpread(skill, kept.tolist(), mean, deviation)
