"""The results for a model that picks one of three or more classes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from reportgen.analysis.grouping import groups_of
from reportgen.analysis.samples import capture_metrics
from reportgen.analysis.segments import corrected
from reportgen.errors import InputError
from reportgen.evaluation.results import Confusion, Estimate, Metrics, Multiclass, Results, Sample, Segment
from reportgen.reading.predictions import Predictions, Rows
from reportgen.settings.options import BINARY_ONLY, Settings, flag
from reportgen.stats.arrays import Floats, ratio
from reportgen.stats.capture import curve_of
from reportgen.stats.drift import stability
from reportgen.stats.gaps import proportion_gap
from reportgen.stats.intervals import difference
from reportgen.stats.measuring import Basis
from reportgen.stats.multiclass import (
    confusion_matrix,
    each_against_rest,
    log_loss,
    matrix_metrics,
    pairwise_auc,
)
from reportgen.stats.ranking import auc_of
from reportgen.stats.sweep import Cells, Tally, build_sweep, effective_size

CLASS_CURVE_POINTS = 60
MOST_CONFUSIONS = 10
SPARSE_BELOW = 30
# Rounded probabilities add up to 1 within this.
SUM_SLACK = 0.06


def multiclass_results(predictions: Predictions, settings: Settings) -> Results:
    for name in BINARY_ONLY:
        if getattr(settings, name) is not None:
            raise InputError(f"{flag(name)} applies to one class against the rest. Name that class with --positive.")
    names = predictions.reading.classes
    rows = _with_top_class(predictions.test)
    matrix, squares = _matrices(rows, len(names))
    test, classes = _measured(rows, names, settings)
    observed, predicted = matrix.sum(axis=1) / matrix.sum(), matrix.sum(axis=0) / matrix.sum()
    occurring = [name for name, share in zip(names, observed, strict=True) if share > 0]
    sizes = [effective_size(*pair) for pair in zip(matrix.sum(axis=1), squares.sum(axis=1), strict=True)]
    multiclass = Multiclass(
        classes=classes,
        matrix=matrix.tolist(),
        confusions=_confusions(matrix, names),
        weakest=sorted(occurring, key=lambda name: classes[name].metrics["recall"].number),
        sparse=[name for name, size in zip(names, sizes, strict=True) if 0 < size < SPARSE_BELOW],
        largest=names[int(np.argmax(observed))],
        guessing={
            "accuracy": float((observed * predicted).sum()),
            "balanced_accuracy": float(predicted[observed > 0].mean()),
            "largest_class": float(observed.max()),
        },
        disagreements=_disagreements(predictions.test, rows),
    )
    train = overfit = drift = None
    if predictions.train:
        training = _with_top_class(predictions.train)
        train = _measured(training, names, settings)[0]
        overfit = difference(train.metrics["accuracy"], test.metrics["accuracy"])
        both = [_matrices(training, len(names)), (matrix, squares)]
        drift = stability(
            [m.sum(axis=0) / m.sum() for m, _ in both], [effective_size(m.sum(), s.sum()) for m, s in both]
        )
    segments = _segments(rows, matrix, squares)
    rarer = float(sum(sizes) - max(sizes))
    return Results(test, rarer, multiclass=multiclass, train=train, overfit=overfit, drift=drift, segments=segments)


def _with_top_class(rows: Rows) -> Rows:
    """Among tied top scores, the file's own prediction stands if it is one of them; else the first class."""
    if rows.score is None:
        return rows
    top = np.zeros(len(rows.outcome), dtype=np.int16)
    highest = rows.score.max(axis=0)
    for index in reversed(range(len(rows.score))):
        top[rows.score[index] == highest] = index
    if rows.predicted is not None:
        top = np.where(rows.score[rows.predicted, np.arange(len(top))] == highest, rows.predicted, top)
    return replace(rows, predicted=top)


def _disagreements(given: Rows, used: Rows) -> float | None:
    return None if given.predicted is None else used.take(given.predicted != used.predicted).size


def _matrices(rows: Rows, classes: int) -> tuple[Floats, Floats]:
    matrix = confusion_matrix(rows.outcome, rows.predicted, classes, rows.mass)
    return matrix, matrix if rows.squares is None else confusion_matrix(
        rows.outcome, rows.predicted, classes, rows.squares
    )


def _measured(rows: Rows, names: list[str], settings: Settings) -> tuple[Sample, dict[str, Sample]]:
    matrix, squares = _matrices(rows, len(names))
    against_rest = [each_against_rest(each) for each in (matrix, squares)]
    comparable = int((matrix.sum(axis=1) > 0).sum()) > 1

    def of_class(index: int) -> tuple[Sample, float | None]:
        metrics = Basis().measure(Tally(*(Cells(*(cell[index] for cell in cells)) for cells in against_rest)))
        if rows.score is None or not (comparable and metrics["positives"].value):
            reason = (
                "no-scores" if rows.score is None else "one-class" if metrics["positives"].value else "no-positives"
            )
            return Sample(metrics | {"auc": Estimate(reason=reason)}), None
        sweep = build_sweep(rows.score[index], rows.outcome == index, rows.mass, rows.squares)
        sample = Sample(
            metrics | {"auc": auc_of(sweep).estimate()} | capture_metrics(sweep), curve_of(sweep, CLASS_CURVE_POINTS)
        )
        return sample, pairwise_auc(index, rows.score[index], rows.outcome, rows.mass)

    with ThreadPoolExecutor(2) as pool:
        samples, pairwise = zip(*pool.map(of_class, range(len(names))), strict=True)
    metrics = {"rows": Estimate(rows.size), "cases": Estimate(float(matrix.sum())), "classes": Estimate(len(names))}
    metrics |= matrix_metrics(matrix, squares) | _score_metrics(rows, list(samples), list(pairwise), settings)
    return Sample(metrics), dict(zip(names, samples, strict=True))


def _score_metrics(rows: Rows, samples: list[Sample], pairwise: list[float | None], settings: Settings) -> Metrics:
    if rows.score is None:
        return dict.fromkeys(["auc", "macro_auc", "weighted_auc", "log_loss"], Estimate(reason="no-scores"))
    metrics = dict.fromkeys(["auc", "macro_auc", "weighted_auc"], Estimate(reason="one-class"))
    if ranked := [sample.metrics for sample in samples if sample.curve]:
        aucs, sizes = ([each[name].number for each in ranked] for name in ("auc", "positives"))
        metrics = {
            "auc": Estimate(float(np.mean([value for value in pairwise if value is not None]))),
            "macro_auc": Estimate(float(np.mean(aucs))),
            "weighted_auc": Estimate(float(np.average(aucs, weights=sizes))),
        }
    if settings.score_kind == "rank" or rows.score.min() < 0 or np.abs(rows.score.sum(axis=0) - 1).max() > SUM_SLACK:
        return metrics | {"log_loss": Estimate(reason="not-probabilities")}
    own = rows.score[rows.outcome, np.arange(len(rows.outcome))]
    return metrics | {"log_loss": log_loss(own, rows.mass, rows.squares)}


def _confusions(matrix: Floats, names: list[str]) -> list[Confusion]:
    errors = matrix * (1 - np.eye(len(names)))
    cells = (divmod(int(cell), len(names)) for cell in np.argsort(-errors, axis=None, kind="stable")[:MOST_CONFUSIONS])
    return [
        Confusion(names[row], names[column], float(errors[row, column]), float(errors[row, column] / matrix[row].sum()))
        for row, column in cells
        if errors[row, column] > 0
    ]


def _segments(rows: Rows, matrix: Floats, squares: Floats) -> list[Segment]:
    """Each is held against what the others' recall per class would give on its own mix of classes."""
    segments = []
    for column in rows.segments:
        for value, members in groups_of(replace(rows, score=None), column):
            own, own_squares = _matrices(members, len(matrix))
            rest, rest_squares = matrix - own, squares - own_squares
            shared = (rest.sum(axis=1) > 0) & (own.sum(axis=1) > 0)
            gap = None
            if shared.any():
                scale = np.where(shared, ratio(own.sum(axis=1), rest.sum(axis=1)), 0)[:, None]
                sides = [
                    (own * shared[:, None], own_squares * shared[:, None]),
                    (rest * scale, rest_squares * scale**2),
                ]
                mine, theirs = (
                    (np.trace(m), m.sum() - np.trace(m), np.trace(s), s.sum() - np.trace(s)) for m, s in sides
                )
                gap = proportion_gap("accuracy", mine, theirs)
            metrics = {"rows": Estimate(members.size), "cases": Estimate(float(own.sum()))}
            metrics |= matrix_metrics(own, own_squares, intervals=False)
            segments.append(Segment(column, value, metrics, [gap] if gap else []))
    return corrected(segments)
