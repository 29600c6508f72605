"""For many classes: answer when sure, and hand the rest to a person."""

from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.breakdowns.publishing import Breakdowns
from reportgen.analysis.calibration import calibration_of, is_graded
from reportgen.analysis.comparing.differences import Figure
from reportgen.analysis.comparing.influences import GOAL, decision_figures
from reportgen.analysis.deciding.decision import Choice, as_best_of_several, fixed, keeping_floor
from reportgen.analysis.deciding.objectives import precision_objective
from reportgen.analysis.deciding.points import threshold_points
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.figures import measured
from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.goal import Goal
from reportgen.evaluation.results import ANSWERED, Answering
from reportgen.reading.predictions import Rows
from reportgen.stats import formulas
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


@dataclass(frozen=True)
class AnsweringAnalysis:
    """A decision between two classes: the score is the confidence, and a right answer is the positive."""

    tuning: Tuning
    goal: Goal
    # For the best of several: what being picked adds to its score on the goal.
    flattery: float | None

    @cached_property
    def _own_choice(self) -> Choice | None:
        tuning, settings = self.tuning, self.goal.settings
        if settings.min_confidence is not None:
            return fixed(tuning, "given", tuning.test.from_threshold(settings.min_confidence))
        if settings.min_accuracy is not None:
            floor = precision_objective(settings.min_accuracy)
            return keeping_floor(tuning, floor, settings.assurance, "share_flagged")
        return None

    @cached_property
    def _choice(self) -> Choice | None:
        choice, flattery = self._own_choice, self.flattery
        if not (choice and flattery):
            return choice
        flattered = self.goal.formula if self.goal.criterion == "share_answered" else formulas.precision
        return as_best_of_several(self.tuning, choice, flattered, flattery)

    def figures(self) -> dict[str, Figure]:
        if self._own_choice is None:
            return {}
        return decision_figures(self.tuning, self._own_choice, {}, [GOAL], self.goal)

    def counted(self) -> Metrics:
        """The decision's metrics in the test."""
        if self._choice is None:
            return {}
        metrics = measured(self.tuning.test, self._choice.selection)
        return {new: metrics[old] for old, new in ANSWERED.items()}

    def results(self, others: Breakdowns) -> Answering:
        test, choice = self.tuning.test, self._choice
        assured, sweep = choice.decision.assured if choice else None, test.sweep
        named = {"assured": assured.threshold} if assured and assured.threshold is not None else {}
        points = threshold_points(self.tuning, choice, named)
        calibration = None
        if (
            self.goal.settings.score_kind != "rank"
            and 0 <= sweep.scores[-1] <= sweep.scores[0] <= 1
            and is_graded(sweep)
        ):
            calibration = calibration_of(test, test.scores.calibration_slope(), AS_COUNTED, others)
        without_costs = replace(points, cost_ratios=[], cost_points=[], costs_exact=False)
        return Answering(choice.decision if choice else None, without_costs, calibration)


def answering_of(rows: Rows, validation: Rows | None, goal: Goal, flattery: float | None) -> AnsweringAnalysis | None:
    """None for a model that does not say how sure it is."""
    if rows.confidence is None:
        return None
    test = source = _by_confidence(rows, rows.confidence)
    if validation and (tuned := with_top_class(validation)).confidence is not None:
        source = _by_confidence(tuned, tuned.confidence)
    return AnsweringAnalysis(Tuning(test, source, AS_COUNTED), goal, flattery)
