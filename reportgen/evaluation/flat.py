"""An evaluation's numbers as one flat mapping, under the names that users and gates know."""

from collections.abc import Iterator
from typing import Protocol

from reportgen.evaluation.affected import Changes
from reportgen.evaluation.record import Reading
from reportgen.evaluation.results import ANSWERED, Comparison, ManyClasses, Model, TwoClasses
from reportgen.stats.catalogue import COMPARED_IN_PARTS, METRICS
from reportgen.stats.estimate import Estimate, Metrics

_OF_THE_WINNER_ONLY = {"reviewed", "reviewed_positives", *ANSWERED.values()}


class Figures(Protocol):
    """An evaluation, or the part of one that comes before judging."""

    @property
    def reading(self) -> Reading: ...

    @property
    def models(self) -> list[Model]: ...

    @property
    def comparison(self) -> Comparison | None: ...


def flat_metrics(figures: Figures) -> dict[str, float | None]:
    flat: dict[str, float | None] = {}
    for prefix, metrics in metric_groups(figures):
        for name, estimate in metrics.items():
            metric, value = METRICS.get(name), estimate.value
            is_whole = metric is not None and metric.form == "count" and value is not None and value % 1 == 0
            flat[prefix + name] = int(value or 0) if is_whole else value
            if estimate.low is not None or (metric and metric.has_interval):
                flat[f"{prefix}{name}_low"], flat[f"{prefix}{name}_high"] = estimate.low, estimate.high
    return flat


def metric_groups(figures: Figures) -> Iterator[tuple[str, Metrics]]:
    """Each prefix with its metrics. Bare names are the reported model's."""
    reading, results = figures.reading, figures.models[0].results
    counts = {
        "rows_skipped": sum(reading.skipped.values()),
        "groups": reading.groups,
        "folds": reading.folds,
        "repeats": reading.repeats,
    }
    sizes = {name: Estimate(count) for name, count in counts.items() if count is not None}
    yield "", {"rows": results.test.metrics["rows"]} | sizes | results.test.metrics
    if figures.comparison:
        yield "", figures.comparison.differences
        if figures.comparison.rows_needed:
            yield "", {"rows_needed": Estimate(figures.comparison.rows_needed[0])}
    if results.weak_spots:
        yield "", {"weak_spots": Estimate(len(results.weak_spots.spots))}
    if results.drift:
        yield "", {"psi": Estimate(results.drift.psi)}
    candidates = [model for model in figures.models if model.role == "candidate"]
    for model in figures.models:
        if model.role == "baseline":
            yield "baseline/", model.results.test.metrics
        elif len(candidates) > 1:
            metrics = model.results.test.metrics
            yield f"model/{model.name}/", {name: metrics[name] for name in metrics if name not in _OF_THE_WINNER_ONLY}
    if results.train:
        yield "train/", results.train.metrics
    yield from _of_two_classes(results) if isinstance(results, TwoClasses) else _of_many_classes(results)
    for segment in results.segments:
        yield f"segment/{segment.column}/{segment.value}/", segment.metrics
    for period in results.timeline.periods if results.timeline else []:
        yield f"period/{period.name}/", period.metrics
    if figures.comparison and figures.comparison.changes:
        yield from _of_a_switch(figures.comparison.changes)


def _of_a_switch(changes: Changes) -> Iterator[tuple[str, Metrics]]:
    yield "", changes.counts
    for part in changes.parts:
        path = f"period/{part.value}/" if part.column is None else f"segment/{part.column}/{part.value}/"
        yield f"baseline/{path}", part.baseline
        yield path, {f"{name}_difference": each for name, each in part.differences.items() if name in COMPARED_IN_PARTS}


def _of_two_classes(results: TwoClasses) -> Iterator[tuple[str, Metrics]]:
    decision = results.decision
    if decision.tuned_on or decision.is_best_of_several:
        yield "expected/", decision.expected
    if decision.production:
        yield "production/", decision.production
    if decision.money and (point := decision.money.by_score):
        # Like the bare names, these are as counted, with the money for production.
        yield "by_score/", {"threshold": Estimate(point.threshold)} | (point.counted or point.metrics)
    if decision.rule == "default" and (point := results.top_of_list):
        yield "top_of_list/", {"threshold": Estimate(point.threshold)} | point.metrics


def _of_many_classes(results: ManyClasses) -> Iterator[tuple[str, Metrics]]:
    decision = results.rule
    if decision:
        yield "", {"threshold": Estimate(decision.threshold)}
    yield "expected/", results.expected
    if results.pricing:
        yield "by_score/", results.pricing.likeliest
    if decision and (decision.tuned_on or decision.is_best_of_several):
        yield "expected/", {new: decision.expected[old] for old, new in ANSWERED.items()}
    for name, sample in results.classes.items():
        yield f"class/{name}/", sample.metrics
