"""Sets up the analysis of any one of a run's models."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.analysis.comparing.differences import Figure
from reportgen.analysis.comparing.influences import GOAL
from reportgen.analysis.many_classes import ManyClassAnalysis
from reportgen.analysis.two_classes import TwoClassAnalysis, by_score_of
from reportgen.evaluation.goal import SKILLS, Goal, Output, goal_of
from reportgen.evaluation.results import Criterion, ManyClasses, TwoClasses
from reportgen.reading.predictions import ModelRows, Predictions
from reportgen.settings.options import Settings
from reportgen.stats.cells import Projection


class Measured(NamedTuple):
    """What is kept of a model once its sweep is gone."""

    results: TwoClasses | ManyClasses
    figures: dict[str, Figure]


def figure_name(criterion: Criterion) -> str:
    return criterion if criterion in SKILLS else GOAL


@dataclass(frozen=True)
class Run:
    predictions: Predictions
    settings: Settings

    def goal_for(self, models: Collection[ModelRows]) -> Goal:
        """The goal that all of these can be scored on."""
        output: Output = "scores" if all(model.test.score is not None for model in models) else "two-classes"
        if self.predictions.reading.positive is None:
            are_sure = all(model.test.score is not None or model.test.confidence is not None for model in models)
            output = "many-scores" if are_sure else "many-classes"
        return goal_of(self.settings, output)

    def analysis_of(
        self,
        model: ModelRows,
        goal: Goal,
        *,
        by_row: bool,
        onto: Projection | None = None,
        flattery: float | None = None,
    ) -> TwoClassAnalysis | ManyClassAnalysis:
        """`by_row` says that its AUC will be compared. `onto` restates it for other cases than the settings name."""
        predictions, settings = self.predictions, self.settings
        if predictions.reading.positive is None:
            return ManyClassAnalysis(model, settings, predictions.reading.classes, goal, flattery)
        projection = onto or Projection(settings.prevalence, settings.population)
        alone = len(predictions.candidates) == 1 and predictions.baseline is None
        tuning = by_score_of(model, settings, projection, by_row=by_row, alone=alone)
        return TwoClassAnalysis(model, settings, tuning, goal, flattery)
