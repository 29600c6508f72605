"""The results of one model that looks for one class."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from reportgen.analysis import curves
from reportgen.analysis.breakdowns.folds import fold_spread
from reportgen.analysis.breakdowns.parts import TwoClassParts
from reportgen.analysis.breakdowns.periods import timeline_of
from reportgen.analysis.breakdowns.segments import two_class_segments
from reportgen.analysis.calibration import calibration_of, is_graded, production_calibration
from reportgen.analysis.comparing.differences import Figure, SharedRows
from reportgen.analysis.comparing.influences import decision_figures, ranking_figures
from reportgen.analysis.deciding import alternatives
from reportgen.analysis.deciding.decision import Choice, decide
from reportgen.analysis.deciding.money import money_of
from reportgen.analysis.deciding.points import capacity_points, threshold_points
from reportgen.analysis.deciding.review import review_of
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.drift import score_drift
from reportgen.analysis.figures import MONEY, measured
from reportgen.analysis.payoffs import follows_outcome, payoff_of
from reportgen.analysis.ranking import Ranking, Selection, are_probabilities, by_score, by_value
from reportgen.analysis.samples import net_benefit_at, score_metrics
from reportgen.errors import InputError
from reportgen.evaluation.decisions import Decision, Money, OperatingPoint, OperatingPoints, Optimum
from reportgen.evaluation.parts import Sample, Skill
from reportgen.evaluation.results import TwoClasses
from reportgen.reading.predictions import ModelRows, Rows
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Integers, dot
from reportgen.stats.cells import Projection
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import difference
from reportgen.stats.measuring import values
from reportgen.stats.ranking import auc_of


def by_score_of(model: ModelRows, settings: Settings, projection: Projection, *, by_row: bool) -> Tuning:
    test = source = by_score(model.test, settings, payoff_of(settings, model.test), by_row=by_row)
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
        return TwoClassAnalysis(self.model, replace(self.settings, threshold=threshold), self.by_score)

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
    def _amount_follows_outcome(self) -> bool:
        return self._could_rank_by_value and follows_outcome(self.rows)

    @property
    def _could_rank_by_value(self) -> bool:
        settings, payoff = self.settings, self.ranking.payoff
        is_for_gain = settings.optimize is None and settings.min_recall is None and settings.min_precision is None
        wanted = settings.rank_by == "value" or (settings.rank_by is None and is_for_gain)
        return wanted and settings.threshold is None and self.probabilities and payoff is not None and payoff.per_case

    @cached_property
    def ranks_by_value(self) -> bool:
        return self._could_rank_by_value and not self._amount_follows_outcome

    @cached_property
    def tuning(self) -> Tuning:
        if not self.ranks_by_value:
            return self.by_score

        def valued(ranking: Ranking) -> Ranking:
            assert ranking.payoff
            return by_value(ranking.rows, ranking.payoff)

        test = valued(self.ranking)
        return Tuning(test, valued(self.by_score.source) if self.by_score.is_validated else test, self.projection)

    @cached_property
    def choice(self) -> Choice:
        return decide(self.tuning, self.settings, probabilities=self.probabilities)

    def _threshold(self) -> Estimate:
        threshold = self.choice.decision.threshold
        if not self.has_scores or threshold is None:
            return Estimate(reason="per-period" if self.has_scores else "no-scores")
        return Estimate(threshold)

    @property
    def _reads_threshold_as_chance(self) -> bool:
        return self.probabilities and not self.ranks_by_value

    @cached_property
    def _production(self) -> Metrics | None:
        if not self.projection.is_production:
            return None
        selection = self.choice.selection
        benefit = net_benefit_at(
            self.tuning.cells(selection), self._threshold(), probabilities=self._reads_threshold_as_chance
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
        counted, threshold = self._counted(Projection()), self._threshold()
        money = {name: (self._production or counted).get(name, Estimate(reason="no-costs")) for name in MONEY}
        cells = self.tuning.test.tally(self.choice.selection).cells
        return (
            {"rows": Estimate(self.rows.size), "threshold": threshold}
            | counted
            | score_metrics(self.ranking, has_scores=self.has_scores, probabilities=self.probabilities)
            | {"net_benefit": net_benefit_at(cells, threshold, probabilities=self._reads_threshold_as_chance)}
            | money
        )

    def figures(self, wanted: Collection[str]) -> dict[str, Figure]:
        by_order = ranking_figures(self.ranking, self.metrics, wanted)
        return by_order | decision_figures(self.tuning, self.choice, self.metrics, wanted)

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
            decision=replace(
                self.choice.decision, ranked_by="value" if self.ranks_by_value else "score", production=self._production
            ),
            larger_class=values(everyone.at_random(float(sweep.positives > sweep.negatives))),
        )

    def in_full(self, *, rounded: bool) -> TwoClasses:
        """`rounded` says that an engine has rounded the scores."""
        if self.settings.rank_by == "value" and not self.probabilities:
            raise InputError("--rank-by value needs scores that are probabilities. Leave it out to rank by score.")
        results, sweep = self.summary(), self.ranking.sweep
        review = review_of(self.tuning, self.choice.selection, self.settings, by_value=self.ranks_by_value)
        decision = replace(results.decision, money=self._money(), review=review)
        results = replace(results, decision=decision, disagreements=self._disagreements())
        if review:
            band = {"reviewed": Estimate(review.review.cases), "reviewed_positives": Estimate(review.review.positives)}
            results = replace(results, test=replace(results.test, metrics=self.metrics | band))
        if self.has_scores and self.settings.score_kind is None and self.settings.direction == "higher":
            above, within_or_above = sweep.cells(sweep.cuts_at([math.nextafter(1, 2), 0])).flagged
            results = replace(results, outside_unit=float((above + sweep.total - within_or_above) / sweep.total))
        if rounded and sweep.has_both_classes:
            (tied,) = sweep.summed(lambda block: [dot(block.pos, block.neg)])
            results = replace(results, rounding_error=float(tied) / (2 * sweep.positives * sweep.negatives))
        if self.has_scores and sweep.has_both_classes:
            results = self._with_curves(self._with_alternatives(results))
        return self._with_training(self._with_breakdowns(results))

    def _money(self) -> Money | None:
        money = money_of(self.tuning, self.choice, self.settings)
        if money is None or not self.ranks_by_value:
            return money and replace(money, amount_follows_outcome=self._amount_follows_outcome)
        on_score = decide(self.by_score, self.settings, probabilities=True)
        own, other = (
            decision_figures(tuning, choice, self.metrics, ["gain"])["gain"]
            for tuning, choice in ((self.tuning, self.choice), (self.by_score, on_score))
        )
        projected = measured(self.ranking, on_score.selection, self.projection)
        counted = measured(self.ranking, on_score.selection, ranged=())
        counted |= {name: projected[name] for name in MONEY if name in projected}
        point = OperatingPoint(on_score.decision.threshold, on_score.decision.expected, counted)
        return replace(money, by_score=point, lead_over_score=SharedRows(self.rows).paired(own, other).estimate)

    def _disagreements(self) -> float | None:
        rows = self.rows
        if rows.score is None or rows.predicted is None:
            return None
        differing = (self.choice.selection.flags() > 0) != rows.predicted
        return float(differing.sum() if rows.count is None else rows.count[differing].sum()) / rows.repeats

    def _with_alternatives(self, results: TwoClasses) -> TwoClasses:
        can_tune = self.tuning.source.sweep.has_both_classes
        balanced = alternatives.most_informed(self.by_score)
        top = alternatives.top_of_list(self.by_score) or balanced
        optima = alternatives.optima_of(self.tuning) if can_tune and results.decision.threshold is not None else []
        return replace(
            results,
            top_of_list=top,
            balanced=balanced,
            optima=optima,
            points=self._points(results.decision, optima, top),
            cut_offs=alternatives.cut_offs_of(self.ranking),
        )

    def _points(self, decision: Decision, optima: list[Optimum], top: OperatingPoint) -> OperatingPoints:
        batches = self.choice.batches
        if batches and batches.per_period:
            return capacity_points(self.tuning, batches, limit_of(str(self.settings.capacity)), self.choice)
        others = {
            "top-of-list": None if self.ranks_by_value else top,
            "assured": decision.assured,
            "filled": decision.capacity and decision.capacity.filled,
            "review": decision.review if decision.review and decision.review.by_value == self.ranks_by_value else None,
        }
        named = {name: each.threshold for name, each in others.items() if each and each.threshold is not None}
        return threshold_points(self.tuning, self.choice, {each.goal: each.threshold for each in optima} | named)

    def _with_curves(self, results: TwoClasses) -> TwoClasses:
        ranking, sweep = self.ranking, self.ranking.sweep
        histogram = curves.histogram_of(ranking, self.probabilities)
        on_score = None if self.ranks_by_value else results.decision.threshold
        results = replace(
            results,
            depths=curves.depths_of(
                sweep, np.arange(1, 11) / 10, self.tuning.test.sweep if self.ranks_by_value else None
            ),
            histogram=histogram,
            by_threshold=curves.by_threshold(ranking, self.projection, histogram, on_score),
            perfect=curves.perfect_curve(sweep),
            lifts=curves.lifts_of(sweep),
        )
        if not (self.probabilities and is_graded(sweep)):
            return results
        slope = self.metrics["calibration_slope"]
        return replace(
            results,
            calibration=calibration_of(ranking.scores, slope, self.projection),
            production_calibration=production_calibration(ranking.scores, slope, self.projection),
            decision_curve=curves.decision_curve_of(sweep),
        )

    @property
    def _skill(self) -> Skill:
        return "auc" if self.has_scores else "balanced_accuracy"

    def _with_breakdowns(self, results: TwoClasses) -> TwoClasses:
        rows, selection = self.rows, self.choice.selection

        def within_fold(members: Integers) -> float | None:
            # The AUC of predicted classes is their balanced accuracy.
            sweep = self.ranking.part(members).sweep
            return auc_of(sweep).value if sweep.has_both_classes else None

        results = replace(results, folds=fold_spread(rows, self._skill, within_fold))
        if not rows.segments and rows.periods is None:
            return results
        parts = TwoClassParts(self.ranking, selection.flags(), self.tuning.factors, self.probabilities)
        return replace(
            results,
            segments=two_class_segments(parts, self.tuning.test.tally(selection)),
            timeline=timeline_of(rows, lambda members: parts.measure(members).metrics, self._skill, self._by_period()),
        )

    def _by_period(self) -> dict[str, float] | None:
        """Each period's threshold, under a capacity for each."""
        batches, periods = self.choice.batches, self.rows.periods
        if not (batches and batches.per_period and periods):
            return None
        return {
            periods.names[periods.codes[batch.rows][0]]: batch.ranking.outward(selection.threshold)
            for batch, selection in zip(batches.each, self.choice.in_batches, strict=True)
            if selection.threshold is not None
        }

    def _with_training(self, results: TwoClasses) -> TwoClasses:
        rows = self.model.train
        if rows is None:
            return results
        if (rows.score is not None) != self.has_scores:
            raise InputError(
                "The training and the evaluated predictions must both have scores, or both have only classes."
            )
        ranking, threshold = by_score(rows, self.settings), self._threshold()
        probabilities = self.probabilities and are_probabilities(ranking, self.settings)
        selection = self._in_training(ranking)
        metrics = (
            {"rows": Estimate(rows.size), "threshold": threshold}
            | measured(ranking, selection)
            | score_metrics(ranking, has_scores=self.has_scores, probabilities=probabilities)
        )
        as_chance = probabilities and self._reads_threshold_as_chance
        metrics["net_benefit"] = net_benefit_at(ranking.tally(selection).cells, threshold, probabilities=as_chance)
        return replace(
            results,
            train=Sample(metrics, curves.curve_of(ranking.sweep) if self.has_scores else None),
            overfit=difference(metrics[self._skill], self.metrics[self._skill]),
            drift=score_drift(ranking.scores, self.ranking.scores),
        )

    def _in_training(self, ranking: Ranking) -> Selection:
        """The same rule where it carries over, and else the same share of the list."""
        threshold, payoff = self.choice.selection.threshold, payoff_of(self.settings, ranking.rows)
        if threshold is not None and not self.ranks_by_value:
            return ranking.from_threshold(threshold)
        if threshold is not None and payoff:
            return ranking.flagging(by_value(ranking.rows, payoff).key >= threshold)
        return ranking.top(self.metrics["share_flagged"].number * ranking.sweep.total)
