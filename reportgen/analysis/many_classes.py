"""The results of one model that picks one of three or more classes."""

from collections.abc import Collection
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.answering import AnsweringAnalysis, answering_of, with_top_class
from reportgen.analysis.breakdowns.folds import fold_spread
from reportgen.analysis.breakdowns.parts import ClassMatrix, class_matrix
from reportgen.analysis.breakdowns.periods import timeline_of
from reportgen.analysis.breakdowns.publishing import breakdowns_of
from reportgen.analysis.breakdowns.segments import many_class_segments
from reportgen.analysis.comparing.differences import Figure, SharedRows
from reportgen.analysis.comparing.influences import GOAL, class_figures
from reportgen.analysis.curves import FEW_CURVE_POINTS, curve_of
from reportgen.analysis.drift import stability
from reportgen.analysis.ranking import Ranking, sampling_of
from reportgen.analysis.routing import Routing, as_a_score, total_cost
from reportgen.analysis.samples import score_metrics
from reportgen.errors import InputError
from reportgen.evaluation.goal import Goal
from reportgen.evaluation.parts import Confusion, Sample
from reportgen.evaluation.results import ManyClasses
from reportgen.reading.predictions import ModelRows, Rows
from reportgen.settings.options import Settings
from reportgen.stats import multiclass
from reportgen.stats.arrays import Floats, effective_size, in_parallel
from reportgen.stats.catalogue import FOR_EACH_CLASS, METRICS, TOP_PLACES
from reportgen.stats.cells import Cells
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import difference, proportion
from reportgen.stats.measuring import Tally, measure
from reportgen.stats.multiclass import ClassScores, class_cells

MOST_CONFUSIONS = 10
SPARSE_BELOW = 30
_ACCURACIES = ("accuracy", "balanced_accuracy")


@dataclass(frozen=True)
class ManyClassAnalysis:
    model: ModelRows
    settings: Settings
    names: list[str]
    goal: Goal
    # For the best of several: what being picked adds to its score on the goal.
    flattery: float | None = None
    routing: Routing | None = None

    @property
    def rows(self) -> Rows:
        return self.model.test

    @cached_property
    def _matrix(self) -> ClassMatrix:
        return class_matrix(self.answered, len(self.names))

    @cached_property
    def answered(self) -> Rows:
        """The test rows, with the rule's answers."""
        return self._answer(self.rows)

    def _answer(self, rows: Rows) -> Rows:
        return self.routing.answered(rows) if self.routing else with_top_class(rows)

    def _cost(self, matrix: ClassMatrix) -> Metrics:
        rows = matrix.rows
        return {"cost": total_cost(rows, rows.predicted, self.routing.costs).estimate} if self.routing else {}

    @cached_property
    def _measured(self) -> tuple[Metrics, dict[str, Sample]]:
        metrics, classes = _measured(self._matrix, self.names, self.settings)
        return metrics | self._cost(self._matrix), classes

    @cached_property
    def _answering(self) -> AnsweringAnalysis | None:
        return answering_of(self._matrix.rows, self.model.validation, self.goal, self.flattery)

    def figures(self, wanted: Collection[str]) -> dict[str, Figure]:
        of_the_rule = self._answering.figures() if GOAL in wanted and self._answering else {}
        if GOAL in wanted and self.routing:
            of_the_rule = {GOAL: as_a_score(self.routing.on_new_cases)}
        return class_figures(self._matrix, self._measured[0], wanted) | of_the_rule

    def summary(self) -> ManyClasses:
        """What every model has. Its classes are left out, as there may be thousands for each of dozens of models."""
        (metrics, classes), counts = self._measured, self._matrix.counts
        observed, predicted = counts.sum(axis=1) / counts.sum(), counts.sum(axis=0)[:-1] / counts.sum()
        occurring = [name for name, share in zip(self.names, observed, strict=True) if share > 0]
        sizes = [
            effective_size(*pair) for pair in zip(counts.sum(axis=1), self._matrix.squares.sum(axis=1), strict=True)
        ]
        return ManyClasses(
            test=Sample(metrics),
            rarer_cases=float(sum(sizes) - max(sizes)),
            guessing={
                "accuracy": float((observed * predicted).sum()),
                "balanced_accuracy": float(predicted[observed > 0].mean()),
                "largest_class": float(observed.max()),
            },
            classes={},
            weakest=sorted(occurring, key=lambda name: classes[name].metrics["recall"].number),
            sparse=[name for name, size in zip(self.names, sizes, strict=True) if 0 < size < SPARSE_BELOW],
            largest=self.names[int(np.argmax(observed))],
        )

    def as_baseline(self) -> ManyClasses:
        """With each class's size and recall, which a comparison between two tests needs."""
        classes = {
            name: Sample({metric: sample.metrics[metric] for metric in ("positives", "recall")})
            for name, sample in self._measured[1].items()
        }
        answering = self._answering if self.goal.criterion == "share_answered" else None
        when_sure = answering.results(breakdowns_of(self.rows)) if answering else None
        results = replace(self.summary(), classes=classes, answering=when_sure)
        if not self.routing:
            return results
        counts = self._matrix.counts
        return replace(
            results, matrix=counts[:, :-1].tolist(), invalid=counts[:, -1].tolist(), expected=self._expected()
        )

    def in_full(self) -> ManyClasses:
        matrix, (metrics, classes) = self._matrix, self._measured
        answering, invalid = self._answering, matrix.counts[:, -1]
        if answering is None and (self.settings.min_confidence or self.settings.min_accuracy):
            raise InputError(
                "Answering only when sure needs a probability for each class, or the confidence in the predicted one. "
                "Name that column with --score."
            )
        breakdowns = breakdowns_of(matrix.rows)
        timeline, _ = timeline_of(
            breakdowns.periods, lambda members: matrix.part(members).metrics(drawn=False), "accuracy"
        )
        results = replace(
            self.summary(),
            test=Sample(metrics | (answering.counted() if answering else {})),
            classes=classes,
            matrix=matrix.counts[:, :-1].tolist(),
            invalid=invalid.tolist() if invalid.any() else [],
            confusions=_confusions(matrix.counts, self.names),
            answering=answering.results(breakdowns) if answering else None,
            lead_over_largest=self._lead_over_largest(),
            expected=self._expected(),
            pricing=self.routing.pricing(matrix, self.names) if self.routing else None,
            disagreements=self._disagreements(),
            segments=many_class_segments(matrix, breakdowns),
            timeline=timeline,
            folds=fold_spread(matrix.rows, "accuracy", lambda members: _accuracy(matrix.part(members).counts)),
        )
        if self.model.train is None:
            return results
        training = class_matrix(self._answer(self.model.train), len(self.names))
        trained = _measured(training, self.names, self.settings)[0]
        shares = [each.counts.sum(axis=0) / each.counts.sum() for each in (training, matrix)]
        sizes = [effective_size(each.counts.sum(), each.squares.sum()) for each in (training, matrix)]
        overfit = difference(trained["accuracy"], metrics["accuracy"])
        return replace(results, train=Sample(trained), overfit=overfit, drift=stability(shares, sizes))

    def _expected(self) -> Metrics:
        if self.routing:
            return {"cost": self.routing.on_new_cases.estimate.rescaled(1, self.flattery or 0)}
        if not self.flattery or self.goal.criterion != "accuracy":
            return {}
        metrics = self._measured[0]
        flattery = min(self.flattery, *(metrics[name].low or 0.0 for name in _ACCURACIES))
        return {name: metrics[name].rescaled(1, -flattery) for name in _ACCURACIES}

    def _lead_over_largest(self) -> Estimate:
        """Always naming the commonest class is one more model of the same rows."""
        rows = self._matrix.rows
        always = np.full(len(rows.outcome), np.argmax(self._matrix.counts.sum(axis=1)), dtype=np.int16)
        trivial = class_matrix(changed(rows, predicted=always), len(self.names))
        other = class_figures(trivial, {"accuracy": Estimate(_accuracy(trivial.counts))}, ["accuracy"])
        return SharedRows(rows).paired(self.figures(["accuracy"])["accuracy"], other["accuracy"]).estimate

    def _disagreements(self) -> float | None:
        given = self.rows
        if given.predicted is None:
            return None
        used = with_top_class(given) if self.routing else self.answered
        return changed(used, score=None, segments={}).take(given.predicted != used.predicted).size


def _accuracy(counts: Floats) -> float:
    return float(np.trace(counts) / counts.sum())


def _measured(matrix: ClassMatrix, names: list[str], settings: Settings) -> tuple[Metrics, dict[str, Sample]]:
    rows, sampling = matrix.rows, sampling_of(matrix.rows)
    counts, squares = class_cells(matrix.counts), class_cells(matrix.squares)
    comparable = counts.occurring.sum() > 1

    def of_class(index: int) -> tuple[Sample, float | None]:
        is_own = rows.outcome == index
        design = sampling.design(lambda: ((rows.predicted != index) * np.int8(2) + ~is_own, 4))
        own, own_squares = (
            Cells(*np.maximum([cell[index] for cell in each.cells[:4]], 0)) for each in (counts, squares)
        )
        metrics = measure(Tally(own, own_squares, design))
        if rows.score is None:
            return Sample(metrics | {"auc": Estimate(reason="no-scores")}), None
        if not (comparable and own.positives):
            return Sample(metrics | {"auc": Estimate(reason="one-class" if own.positives else "no-positives")}), None
        scores = np.ascontiguousarray(rows.score[index])
        ranking = Ranking(changed(rows, outcome=is_own), scores)
        metrics |= score_metrics(ranking, has_scores=True, probabilities=False, wanted=FOR_EACH_CLASS)
        pairwise = multiclass.pairwise_term(index, scores, rows.outcome, rows.mass)
        return Sample(metrics, curve_of(ranking.sweep, FEW_CURVE_POINTS)), pairwise

    samples, pairwise = zip(*in_parallel(of_class, range(len(names)), len(rows.outcome) * 8), strict=True)
    metrics = matrix.metrics(drawn=True) | {"classes": Estimate(len(names))}
    scores = _class_scores(rows, samples, pairwise, settings)
    for name, metric in METRICS.items():
        if metric.of_class_scores:
            metrics[name] = metric.of_class_scores(scores) if scores else Estimate(reason="no-scores")
    return metrics | _among_the_first(rows), dict(zip(names, samples, strict=True))


def _among_the_first(rows: Rows) -> Metrics:
    """How often the right class is among the highest scores. Classes that tie for the last places share them."""
    if rows.score is None:
        return {}
    own = rows.score[rows.outcome, np.arange(len(rows.outcome))]
    above, level = ((compare(rows.score, own)).sum(axis=0, dtype=np.int16) for compare in (np.greater, np.equal))
    mass = np.ones(len(own)) if rows.mass is None else rows.mass
    squares, sampling = mass if rows.squares is None else rows.squares, sampling_of(rows)

    def share(places: int) -> Estimate:
        credit = np.clip((places - above) / level, 0, 1)
        hits, misses, hit_squares, miss_squares = (
            float(each @ part) / rows.repeats for each in (mass, squares) for part in (credit, 1 - credit)
        )
        design = sampling.design(lambda: ((credit < 0.5).view(np.int8), 2))
        effect = design.effect(lambda: np.array([1.0, 0.0]), np.ones(2, dtype=bool))
        return proportion(hits, misses, hit_squares, miss_squares, effect.inflation)

    return {f"top_{places}_accuracy": share(places) for places in TOP_PLACES if places < len(rows.score)}


def _class_scores(
    rows: Rows, samples: tuple[Sample, ...], pairwise: tuple[float | None, ...], settings: Settings
) -> ClassScores | None:
    if rows.score is None:
        return None
    ranked = [sample.metrics for sample in samples if sample.curve]
    are_chances = settings.score_kind != "rank" and multiclass.add_up_to_one(rows.score)
    weights = (np.ones(len(rows.outcome)) if rows.mass is None else rows.mass) / rows.repeats
    return ClassScores(
        aucs=[metrics["auc"].number for metrics in ranked],
        pairwise_terms=[term for term in pairwise if term is not None],
        sizes=[metrics["positives"].number for metrics in ranked],
        own_probability=rows.score[rows.outcome, np.arange(len(rows.outcome))] if are_chances else None,
        weights=weights,
        squares=weights if rows.squares is None else rows.squares / rows.repeats,
        sampling=sampling_of(rows),
    )


def _confusions(counts: Floats, names: list[str]) -> list[Confusion]:
    errors = counts[:, :-1] * (1 - np.eye(len(names)))
    cells = (divmod(int(cell), len(names)) for cell in np.argsort(-errors, axis=None, kind="stable")[:MOST_CONFUSIONS])
    return [
        Confusion(names[row], names[column], float(errors[row, column]), float(errors[row, column] / counts[row].sum()))
        for row, column in cells
        if errors[row, column] > 0
    ]
