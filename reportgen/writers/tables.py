"""An evaluation's tables for analysts: whole and unrounded, under fixed English keys, with headings for readers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec.structs import asdict

from reportgen.evaluation.decisions import OperatingPoints
from reportgen.evaluation.flat import metric_groups
from reportgen.evaluation.parts import Calibration
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.stats.arrays import series
from reportgen.stats.catalogue import AT_THRESHOLD, COMPARED_IN_PARTS, METRICS
from reportgen.stats.cells import Cells
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.story.affected import who_meets
from reportgen.story.messages import Message, Text, keyed
from reportgen.story.targets import target_text
from reportgen.story.terms import form_of, metric_title
from reportgen.writers.document import Document

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]
# These have tables of their own.
_BREAKDOWNS = ("class/", "segment/", "period/", "model/", "baseline/segment/", "baseline/period/")
# Of the columns that are no metric; any other holds text, or a number as it is.
_FORMS = {
    "share": "percent", "best_recall": "percent", "value_recall_by_value": "percent", "rate": "percent",
    "rate_low": "percent", "rate_high": "percent", "recall_wanted": "percent", "p_value": "decimal",
    "chance": "percent", "model_benefit": "decimal", "everyone_benefit": "decimal",
}  # fmt: skip


class Table(NamedTuple):
    # A row may lack keys that others have.
    rows: list[Row]
    # Where each row is about another metric: the column that names it, and so gives the form of its numbers.
    metric_in: str | None = None

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for row in self.rows for key in row))

    def form(self, key: str, row: Row) -> str | None:
        if self.metric_in and key in ("value", "low", "high", "target"):
            key = row[self.metric_in].rpartition("/")[2]
        if key == "threshold":
            return None
        if key.startswith("predicted/"):
            return "count"
        return form_of(key) if _is_metric(key) else _FORMS.get(key)


def _is_metric(key: str) -> bool:
    return key.removeprefix("baseline/").removesuffix("_low").removesuffix("_high") in METRICS


def heading(key: str) -> Text:
    if key.startswith("predicted/"):
        return Message("workbook_predicted_as", name=key.partition("/")[2])
    return metric_title(key) if _is_metric(key) else keyed("workbook_column", key)


def frames_of(document: Document) -> dict[str, "pandas.DataFrame"]:
    import pandas

    def frame(table: Table) -> "pandas.DataFrame":
        built = pandas.DataFrame(table.rows, columns=table.keys)
        # A figure that is undefined in every row would otherwise make a column of objects.
        return built.astype({key: float for key in table.keys if _is_metric(key) and built[key].isna().all()})

    return {name: frame(table) for name, table in tables_of(document).items()}


def tables_of(document: Document) -> dict[str, Table]:
    """Those with nothing to show are left out."""
    evaluation = document.evaluation
    results = evaluation.results
    periods = results.timeline.periods if results.timeline else []
    tables = {
        "metrics": Table(list(_metrics(document)), metric_in="metric"),
        "targets": Table(list(_targets(document)), metric_in="metric"),
        "findings": Table(list(_findings(document))),
        "models": Table(_models(evaluation)),
        **(_of_two_classes(results, evaluation) if isinstance(results, TwoClasses) else _of_many_classes(results)),
        "segments": Table(
            [{"column": each.column, "segment": each.value} | _spread(each.metrics) for each in results.segments]
        ),
        "periods": Table([{"period": each.name} | _spread(each.metrics) for each in periods]),
        "changes": Table(_changes(evaluation)),
        "weak_spots": Table(_weak_spots(document)),
        "folds": Table([{results.folds.measure: value} for value in results.folds.values] if results.folds else []),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _changes(evaluation: Evaluation) -> list[Row]:
    """The first row is about all cases, and each other about a segment or a period."""
    changes = evaluation.comparison.changes if evaluation.comparison else None
    if changes is None:
        return []
    rows: list[Row] = [{"column": None, "segment": None, "period": None} | _spread(changes.counts)]
    for part in changes.parts:
        where = {"period": part.value} if part.column is None else {"column": part.column, "segment": part.value}
        leads = {f"{name}_difference": each for name, each in part.differences.items() if name in COMPARED_IN_PARTS}
        theirs = {f"baseline/{name}": each.value for name, each in part.baseline.items() if name in COMPARED_IN_PARTS}
        rows.append(where | theirs | _spread(leads))
    return rows


def _weak_spots(document: Document) -> list[Row]:
    search = document.evaluation.results.weak_spots
    return [
        {"who": document.words.say(who_meets(*spot.conditions)), "kind": spot.kind, "cases": spot.cases}
        | {"observed": spot.observed, "expected": spot.expected, "cost": spot.cost}
        for spot in (search.spots if search else [])
    ]


def _spread(metrics: Mapping[str, Estimate]) -> Row:
    row: Row = {}
    for name, estimate in metrics.items():
        row[name] = estimate.value
        if estimate.low is not None or (name in METRICS and METRICS[name].has_interval):
            row |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return row


def _defined(metrics: Metrics) -> Metrics:
    return {name: estimate for name, estimate in metrics.items() if estimate.value is not None}


def _metrics(document: Document) -> Iterator[Row]:
    for prefix, metrics in metric_groups(document.evaluation):
        if not prefix.startswith(_BREAKDOWNS):
            for name, each in _defined(metrics).items():
                title = document.words.say(metric_title(prefix + name))
                yield {"metric": prefix + name, "title": title, "value": each.value, "low": each.low, "high": each.high}


def _targets(document: Document) -> Iterator[Row]:
    for gate in document.evaluation.gates:
        yield {"metric": gate.metric, "title": document.words.say(target_text(gate))} | {
            key: getattr(gate, key) for key in ("relation", "target", "value", "met")
        }


def _findings(document: Document) -> Iterator[Row]:
    for finding, said in zip(document.evaluation.findings, document.remarks, strict=True):
        message = f"{said.title} {said.body}".strip()
        yield {"code": finding.code, "severity": finding.severity, "message": message, "accepted": finding.accepted}


def _models(evaluation: Evaluation) -> list[Row]:
    if len(evaluation.models) == 1:
        return []
    tied = {each.name: each.tied for each in evaluation.league.standings} if evaluation.league else {}
    return [
        {"model": model.name, "role": model.role}
        | ({"tied_with_best": tied[model.name]} if model.role == "candidate" and tied else {})
        | _spread(_defined(model.results.test.metrics))
        for model in evaluation.models
    ]


def _of_two_classes(results: TwoClasses, evaluation: Evaluation) -> dict[str, Table]:
    decision, reading = results.decision, evaluation.reading
    others = [name for name in reading.classes if name != reading.positive]
    names = [str(reading.positive), others[0] if len(others) == 1 else f"≠ {reading.positive}"]
    tp, fn, fp, tn = (results.test.metrics[cell].number for cell in ("tp", "fn", "fp", "tn"))
    per_period = decision.capacity is not None and decision.capacity.per is not None
    bands = {"act": review.act, "review": review.review, "pass": review.rest} if (review := decision.review) else {}
    benefit = results.decision_curve
    return {
        "confusion_matrix": _matrix(names, [[tp, fn], [fp, tn]]),
        "review": Table(
            [
                {"decision": name, "cases": band.cases, "positives": band.positives} | _spread({"rate": band.rate})
                for name, band in bands.items()
            ]
        ),
        "thresholds": _thresholds(results.points, "capacity" if per_period else "threshold"),
        "optima": Table([{"goal": each.goal, "threshold": each.threshold} | each.values for each in results.optima]),
        "capture": Table(
            [{key: value for key, value in asdict(each).items() if value is not None} for each in results.depths]
        ),
        "cut_offs": Table(
            [{"recall_wanted": each.target, "threshold": each.threshold} | each.values for each in results.cut_offs]
        ),
        **_calibration(results.calibration),
        "chances": _by_column(
            {"score": chances.scores, "chance": chances.chances} if (chances := results.chances) else {}
        ),
        "net_benefit": _by_column(
            {"threshold": benefit.thresholds, "model_benefit": benefit.model, "everyone_benefit": benefit.everyone}
            if benefit
            else {}
        ),
    }


def _of_many_classes(results: ManyClasses) -> dict[str, Table]:
    matrix = _matrix(list(results.classes), results.matrix)
    if results.invalid:
        matrix = Table([row | {"invalid": cases} for row, cases in zip(matrix.rows, results.invalid, strict=True)])
    answering = results.answering
    points = _thresholds(answering.points if answering else None, "threshold").rows
    as_answers = {"threshold": "threshold", "flagged": "answered", "share_flagged": "share_answered"}
    as_answers["precision"] = "answered_accuracy"
    return {
        "classes": Table([{"class": name} | _spread(_defined(each.metrics)) for name, each in results.classes.items()]),
        "confusion_matrix": matrix,
        "confusions": Table([asdict(each) for each in results.confusions]),
        "answering": Table([{new: row[old] for old, new in as_answers.items()} for row in points]),
        **_calibration(answering.calibration if answering else None),
    }


def _matrix(names: Sequence[str], cells: Iterable[Sequence[float]]) -> Table:
    keys = [f"predicted/{name}" for name in names]
    return Table(
        [{"actual": name} | dict(zip(keys, row, strict=True)) for name, row in zip(names, cells, strict=False)]
    )


def _by_column(columns: Mapping[str, Any]) -> Table:
    return Table([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])


def _thresholds(points: OperatingPoints | None, first: str) -> Table:
    """For the production cases, where those were given."""
    if points is None:
        return Table([])
    tp, fp = np.array(points.tp) * points.per_positive, np.array(points.fp) * points.per_negative
    cells = Cells(tp, fp, tp[-1] - tp, fp[-1] - fp)
    figures = {metric.name: series(metric.formula(cells)) for metric in AT_THRESHOLD if metric.applies_to(cells)}
    chosen = [index == points.chosen for index in range(len(tp))]
    columns = {first: points.thresholds, "chosen": chosen, "gain": points.gain, "value_recall": points.value_recall}
    return _by_column({**{name: values for name, values in columns.items() if values}, **figures})


def _calibration(calibration: Calibration | None) -> dict[str, Table]:
    def rows(parts: Iterable[Any]) -> Table:
        return Table(
            [
                {key: value for key, value in asdict(part).items() if key != "rate"} | _spread({"rate": part.rate})
                for part in parts
            ]
        )

    return {"calibration": rows(calibration.groups), "grades": rows(calibration.grades)} if calibration else {}
