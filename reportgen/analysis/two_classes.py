"""One model that looks for one class: its ranking, its decision and its metrics."""

from collections.abc import Collection
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property

from msgspec.structs import replace

from reportgen.analysis import curves
from reportgen.analysis.breakdowns.folds import WithinFolds
from reportgen.analysis.chances import Calibrated
from reportgen.analysis.comparing.differences import Figure
from reportgen.analysis.comparing.influences import decision_figures, ranking_figures
from reportgen.analysis.deciding.decision import Choice, as_best_of_several, decide
from reportgen.analysis.deciding.tuning import Tuning, ValueTuning
from reportgen.analysis.figures import MONEY, measured
from reportgen.analysis.payoffs import follows_outcome, payoff_of
from reportgen.analysis.ranking import Ranking, Selection, are_probabilities, by_score, by_value
from reportgen.analysis.samples import net_benefit_at, score_metrics
from reportgen.errors import InputError
from reportgen.evaluation.goal import SKILLS, Goal
from reportgen.evaluation.parts import Sample, Skill
from reportgen.evaluation.results import TwoClasses
from reportgen.reading.predictions import ModelRows, Rows
from reportgen.settings.options import Settings
from reportgen.stats import formulas
from reportgen.stats.cells import Projection
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.formulas import Formula
from reportgen.stats.measuring import values

# The AUC and the balanced accuracy of guessing.
CHANCE = 0.5


def by_score_of(
    model: ModelRows, settings: Settings, projection: Projection, *, by_row: bool, alone: bool = False
) -> Tuning:
    test = source = by_score(model.test, settings, payoff_of(settings, model.test), by_row=by_row, alone=alone)
    if projection.prevalence is not None and not test.sweep.has_both_classes:
        raise InputError("--prevalence needs cases of both classes, and the evaluated rows have only one.")
    if model.validation and model.test.score is not None:
        source = by_score(model.validation, settings, payoff_of(settings, model.validation))
    return Tuning(test, source, projection)


@dataclass(frozen=True)
class TwoClassAnalysis:
    """Each part is worked out when it is first needed, so a model that is only compared costs little."""

    model: ModelRows
    settings: Settings
    by_score: Tuning
    goal: Goal
    # For the best of several: what being picked adds to its score on the goal.
    flattery: float | None = None
    in_folds: WithinFolds | None = None

    @property
    def rows(self) -> Rows:
        return self.model.test

    @property
    def has_scores(self) -> bool:
        return self.rows.score is not None

    @property
    def projection(self) -> Projection:
        return self.by_score.projection

    def at_threshold(self, threshold: float) -> "TwoClassAnalysis":
        """The same model, held to this score whatever the decision options say."""
        return changed(self, settings=replace(self.settings, threshold=threshold))

    def at_share(self, share: float) -> "TwoClassAnalysis":
        selection = self.ranking.top(share * self.by_score.cases, self.by_score.factors)
        assert selection.threshold is not None
        return self.at_threshold(self.ranking.outward(selection.threshold))

    @property
    def ranking(self) -> Ranking:
        """By score, whatever the decision ranks by."""
        return self.by_score.test

    @cached_property
    def probabilities(self) -> bool:
        return all(are_probabilities(each, self.settings) for each in (self.ranking, self.by_score.source))

    @cached_property
    def calibrated(self) -> Calibrated | None:
        """On the validation rows where there are some."""
        source = self.by_score.source
        return Calibrated(source, self.projection) if self.has_scores and source.sweep.has_both_classes else None

    @cached_property
    def amount_follows_outcome(self) -> bool:
        return self._could_rank_by_value and follows_outcome(self.rows)

    @property
    def _could_rank_by_value(self) -> bool:
        settings, payoff = self.settings, self.ranking.payoff
        is_for_gain = settings.optimize is None and settings.min_recall is None and settings.min_precision is None
        wanted = settings.rank_by == "value" or (settings.rank_by is None and is_for_gain)
        has_amounts = payoff is not None and payoff.per_case
        return wanted and settings.threshold is None and has_amounts and self.calibrated is not None

    @cached_property
    def ranks_by_value(self) -> bool:
        return self._could_rank_by_value and not self.amount_follows_outcome

    @cached_property
    def tuning(self) -> Tuning:
        calibrated = self.calibrated
        if not (calibrated and self.ranks_by_value):
            return self.by_score

        def valued(ranking: Ranking) -> Ranking:
            assert ranking.payoff
            return by_value(ranking.rows, ranking.payoff, calibrated.table)

        test = valued(self.ranking)
        source = valued(self.by_score.source) if self.by_score.is_validated else test
        return ValueTuning(test, source, self.projection, calibrated)

    @cached_property
    def own_choice(self) -> Choice:
        """As if there were no other candidates."""
        return decide(self.tuning, self.settings, probabilities=self.probabilities)

    @cached_property
    def choice(self) -> Choice:
        if not self.flattery:
            return self.own_choice
        return as_best_of_several(self.tuning, self.own_choice, *self.flattered(self.own_choice.selection))

    @cached_property
    def choice_by_score(self) -> Choice:
        """The same decision on the score alone."""
        if not self.ranks_by_value:
            return self.choice
        return decide(self.by_score, self.settings, probabilities=self.probabilities)

    def flattered(self, selection: Selection) -> tuple[Formula, float]:
        """The figure of a rule that being picked as the winner flatters, and by how much."""
        if self.goal.criterion not in SKILLS:
            return self.goal.formula, self.flattery or 0
        # The rule's edge over guessing shrinks by the same share as the model's.
        edge = float(formulas.informedness(self.tuning.cells(selection)))
        skill = (1 + edge) / 2 if self.goal.criterion == "balanced_accuracy" else self.ranking.scores.auc.value
        return formulas.informedness, edge * min((self.flattery or 0) / (skill - CHANCE), 1) if skill > CHANCE else 0

    @property
    def threshold(self) -> Estimate:
        threshold = self.choice.decision.threshold
        if not self.has_scores or threshold is None:
            return Estimate(reason="per-period" if self.has_scores else "no-scores")
        return Estimate(threshold)

    @property
    def reads_threshold_as_chance(self) -> bool:
        return self.probabilities and not self.ranks_by_value

    @cached_property
    def _production(self) -> Metrics | None:
        if not self.projection.is_production:
            return None
        selection = self.choice.selection
        benefit = net_benefit_at(
            self.tuning.cells(selection), self.threshold, probabilities=self.reads_threshold_as_chance
        )
        return self._counted(self.projection) | {"net_benefit": benefit}

    def _counted(self, projection: Projection) -> Metrics:
        selection = self.choice.selection
        if selection.optimism is None and projection == self.projection:
            return self.choice.decision.expected
        return measured(self.tuning.test, selection, projection, MONEY if projection == self.projection else ())

    @cached_property
    def metrics(self) -> Metrics:
        """As counted in the test rows, but for the money, which is for production where that is given."""
        counted, threshold = self._counted(Projection()), self.threshold
        money = {name: (self._production or counted).get(name, Estimate(reason="no-costs")) for name in MONEY}
        cells = self.tuning.test.tally(self.choice.selection).cells
        return (
            {"rows": Estimate(self.rows.size), "threshold": threshold}
            | counted
            | score_metrics(self.ranking, has_scores=self.has_scores, probabilities=self.probabilities)
            | {"net_benefit": net_benefit_at(cells, threshold, probabilities=self.reads_threshold_as_chance)}
            | ({"auc_within_folds": self.in_folds.figure.estimate} if self.in_folds else {})
            | money
        )

    def figures(self, wanted: Collection[str]) -> dict[str, Figure]:
        by_order = ranking_figures(self.ranking, self.metrics, wanted)
        if self.in_folds and "auc_within_folds" in wanted:
            by_order["auc_within_folds"] = self.in_folds.figure
        return by_order | decision_figures(self.tuning, self.own_choice, self.metrics, wanted, self.goal)

    def summary(self, curve_points: int = curves.CURVE_POINTS) -> TwoClasses:
        """What every model has."""
        sweep = self.ranking.sweep
        everyone = sweep.cells(sweep.last)._replace(prices=None)
        return TwoClasses(
            test=Sample(self.metrics, curves.curve_of(sweep, curve_points) if self.has_scores else None),
            rarer_cases=min(sweep.effective_sizes),
            guessing=values(everyone.at_random(self.metrics["share_flagged"].number)),
            scores="probabilities" if self.probabilities else "ranks" if self.has_scores else "classes",
            distinct_scores=sweep.last,
            folds_differ=self.in_folds is not None and self.in_folds.differ,
            decision=replace(
                self.choice.decision, ranked_by="value" if self.ranks_by_value else "score", production=self._production
            ),
            larger_class=values(everyone.at_random(float(sweep.positives > sweep.negatives))),
        )

    @property
    def skill(self) -> Skill:
        return "auc" if self.has_scores else "balanced_accuracy"
