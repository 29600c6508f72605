"""For many classes: answer when sure, and hand the rest to a person."""

from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.calibration import calibration_of, is_graded
from reportgen.analysis.deciding.decision import Choice, fixed, keeping_floor
from reportgen.analysis.deciding.goals import precision_goal
from reportgen.analysis.deciding.points import threshold_points
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.figures import measured
from reportgen.analysis.ranking import Ranking
from reportgen.errors import InputError
from reportgen.evaluation.results import ANSWERED, Answering
from reportgen.reading.predictions import Rows
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats
from reportgen.stats.cells import AS_COUNTED
from reportgen.stats.estimate import Metrics


def with_top_class(rows: Rows) -> Rows:
    """Among tied top scores, the file's own prediction stands if it is one of them; else the first class."""
    if rows.score is None:
        return rows
    top = np.zeros(rows.score.shape[1], dtype=np.int16)
    highest = rows.score.max(axis=0)
    for index in reversed(range(len(rows.score))):
        top[rows.score[index] == highest] = index
    if rows.predicted is not None:
        agrees = (rows.score[rows.predicted, np.arange(len(top))] == highest) & (rows.predicted >= 0)
        top = np.where(agrees, rows.predicted, top)
    return changed(rows, predicted=top, confidence=highest)


def _by_confidence(rows: Rows, confidence: Floats) -> Ranking:
    right = changed(rows, outcome=rows.predicted == rows.outcome, score=confidence, predicted=None, segments={})
    return Ranking(right, confidence)


def answering_of(rows: Rows, validation: Rows | None, settings: Settings) -> tuple[Answering | None, Metrics]:
    """With the test metrics of the decision, as counted."""
    if rows.confidence is None:
        if settings.min_confidence is not None or settings.min_accuracy is not None:
            raise InputError(
                "Answering only when sure needs a probability for each class, or the confidence in the predicted one. "
                "Name that column with --score."
            )
        return None, {}
    test = source = _by_confidence(rows, rows.confidence)
    if validation and (tuned := with_top_class(validation)).confidence is not None:
        source = _by_confidence(tuned, tuned.confidence)
    tuning, sweep = Tuning(test, source, AS_COUNTED), test.sweep
    choice = _choice(tuning, settings)
    assured = choice.decision.assured if choice else None
    named = {"assured": assured.threshold} if assured and assured.threshold is not None else {}
    are_chances = settings.score_kind != "rank" and sweep.scores[0] <= 1 and sweep.scores[-1] >= 0 and is_graded(sweep)
    calibration = calibration_of(test.scores, test.scores.calibration_slope(), AS_COUNTED) if are_chances else None
    points = replace(threshold_points(tuning, choice, named), cost_ratios=[], cost_points=[], costs_exact=False)
    if choice is None:
        return Answering(None, points, calibration), {}
    counted = measured(test, choice.selection)
    return Answering(choice.decision, points, calibration), {new: counted[old] for old, new in ANSWERED.items()}


def _choice(tuning: Tuning, settings: Settings) -> Choice | None:
    if settings.min_confidence is not None:
        return fixed(tuning, "given", tuning.test.from_threshold(settings.min_confidence))
    if settings.min_accuracy is not None:
        return keeping_floor(tuning, precision_goal(settings.min_accuracy), settings.assurance)
    return None
