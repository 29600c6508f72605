"""Sets up the analysis of any one of a run's models."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.analysis.breakdowns.folds import WithinFolds, within_folds
from reportgen.analysis.comparing.differences import Figure
from reportgen.analysis.comparing.influences import GOAL
from reportgen.analysis.many_classes import ManyClassAnalysis
from reportgen.analysis.ranking import CLASS_THRESHOLD, by_score
from reportgen.analysis.routing import Routing
from reportgen.analysis.treatment import Treatment, treatment_of
from reportgen.analysis.two_classes import TwoClassAnalysis, by_score_of
from reportgen.evaluation.goal import SKILLS, Goal, Output, goal_of
from reportgen.evaluation.parts import Skill
from reportgen.evaluation.results import Criterion, ManyClasses, TwoClasses
from reportgen.evaluation.routing import cost_matrix
from reportgen.reading.predictions import ModelRows, Predictions
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats
from reportgen.stats.cells import Projection


class Measured(NamedTuple):
    """What is kept of a model once its sweep is gone."""

    results: TwoClasses | ManyClasses
    figures: dict[str, Figure]
    # Kept only where a paired comparison or the search for weak spots will need it.
    treatment: Treatment | None = None


def figure_name(criterion: Criterion) -> str:
    return criterion if criterion in SKILLS else GOAL


@dataclass(frozen=True)
class Run:
    predictions: Predictions
    settings: Settings

    @cached_property
    def _in_folds(self) -> dict[str, WithinFolds | None]:
        """By model."""
        predictions = self.predictions
        if predictions.reading.positive is None or predictions.candidates[0].test.folds is None:
            return {}
        models = [*predictions.candidates, *filter(None, [predictions.baseline])]
        return {model.name: within_folds(by_score(model.test, self._settings_of(model))) for model in models}

    @cached_property
    def costs(self) -> Floats | None:
        reading = self.predictions.reading
        return cost_matrix(reading.prices, reading.classes) if reading.prices else None

    def _settings_of(self, model: ModelRows) -> Settings:
        baseline = self.predictions.baseline
        is_baseline = baseline is not None and model.name == baseline.name
        return replace(self.settings, direction=self.settings.direction_of_baseline) if is_baseline else self.settings

    def goal_for(self, models: Collection[ModelRows]) -> Goal:
        """The goal that all of these can be scored on."""
        output: Output = "scores" if all(model.test.score is not None for model in models) else "two-classes"
        if self.predictions.reading.positive is None:
            are_sure = all(model.test.score is not None or model.test.confidence is not None for model in models)
            output = "many-scores" if are_sure else "many-classes"
            output = "many-priced" if self.predictions.reading.prices else output
        folds = [self._in_folds.get(model.name) for model in models]
        if len(models) > 1 and all(folds) and any(each and each.differ for each in folds):
            output = "scores-by-fold"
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
        predictions, settings = self.predictions, self._settings_of(model)
        if predictions.reading.positive is None:
            routing = None if self.costs is None else Routing(model, self.costs, settings.score_kind == "rank")
            return ManyClassAnalysis(model, settings, predictions.reading.classes, goal, flattery, routing)
        projection = onto or Projection(settings.prevalence, settings.population)
        alone = len(predictions.candidates) == 1 and predictions.baseline is None and not settings.weak_spots
        tuning = by_score_of(model, settings, projection, by_row=by_row, alone=alone)
        is_a_part = settings is self.settings and model.test.size < predictions.candidates[0].test.size
        in_folds = within_folds(tuning.test) if is_a_part else self._in_folds.get(model.name)
        return TwoClassAnalysis(model, settings, tuning, goal, flattery, in_folds)

    def treatment(self, analysis: TwoClassAnalysis | ManyClassAnalysis) -> Treatment | None:
        is_needed = self.settings.weak_spots or (self.predictions.baseline and self.predictions.paired)
        return treatment_of(analysis) if is_needed else None

    def skill_of(self, model: ModelRows, skill: Skill, goal: Goal) -> Figure:
        """On any rows, whatever the decision."""
        plain = Run(self.predictions, Settings(direction=self.settings.direction, threshold=CLASS_THRESHOLD))
        return plain.analysis_of(model, goal, by_row=True).figures([skill])[skill]
