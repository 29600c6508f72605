"""Which classes, segments and thresholds a table shows, and in what order. The JSON keeps them all."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from reportgen.evaluation.results import Metrics, Multiclass, Optimum, Segment
from reportgen.judging.findings import is_uneven, is_weak
from reportgen.settings.options import COLUMNS, LOOK, OPTIONS, Settings, flag
from reportgen.writers.formats import apportioned, exact

MOST_CLASSES = 12
MOST_SEGMENTS = 14


class SegmentRow(NamedTuple):
    segment: Segment
    # The measures on which it stands out from the others.
    marked: set[str]
    testable: bool


class SegmentTable(NamedTuple):
    column: str
    rows: list[SegmentRow]
    total: int


class Grid(NamedTuple):
    rows: list[Sequence[float]]
    totals: list[float]
    column_totals: list[float]
    total: float


def shown_classes(multiclass: Multiclass) -> list[tuple[int, str]]:
    """(row of the matrix, name): all in their own order, or else the weakest."""
    position = {name: index for index, name in enumerate(multiclass.classes)}
    names = list(position) if len(position) <= MOST_CLASSES else multiclass.weakest[:10]
    return [(position[name], name) for name in names]


def class_matrix(multiclass: Multiclass, fractional: bool) -> Grid:
    """The shown classes' rows in whole cases that add up, with one more column if other classes were predicted."""
    shown = [index for index, _ in shown_classes(multiclass)]
    rows: list[Sequence[float]] = []
    for index in shown:
        row = [multiclass.matrix[index][column] for column in shown]
        if len(shown) < len(multiclass.matrix):
            row.append(max(sum(multiclass.matrix[index]) - sum(row), 0))
        rows.append(row if fractional else apportioned(row, round(sum(row))))
    totals = [sum(row) for row in rows]
    return Grid(rows, totals, [sum(column) for column in zip(*rows, strict=True)], sum(totals))


def class_rows(multiclass: Multiclass, overall: Metrics) -> list[tuple[str, Metrics]]:
    """Each shown class, and then the two averages."""
    averages = [
        (kind, {name: overall[f"{kind}_{name}"] for name in ("recall", "precision", "f1")})
        for kind in ("macro", "weighted")
    ]
    return [(name, multiclass.classes[name].metrics) for _, name in shown_classes(multiclass)] + averages


def optima_rows(optima: list[Optimum]) -> list[tuple[float, list[Optimum]]]:
    """Goals that share a threshold share a row; the lowest threshold comes first."""
    ordered = sorted(optima, key=lambda optimum: optimum.threshold)
    return [(threshold, list(same)) for threshold, same in groupby(ordered, key=lambda optimum: optimum.threshold)]


def given_settings(settings: Settings) -> list[tuple[str, str]]:
    """The options that shaped the numbers, other than the columns, which are listed with the ones that were found."""
    given = []
    for name in Settings.__struct_fields__:
        value, option = getattr(settings, name), OPTIONS[name]
        names_a_column = option.help.group == COLUMNS and option.help.value in ("COLUMN", "VALUE") and value != "none"
        if value != getattr(Settings(), name) and option.help.group != LOOK and not names_a_column:
            given += [
                (flag(name), exact(each) if isinstance(each, float) else str(each))
                for each in (value if option.repeats else [value])
            ]
    return given


def segment_tables(segments: list[Segment]) -> list[SegmentTable]:
    tables = []
    for column, members in groupby(segments, key=lambda segment: segment.column):
        rows = [
            SegmentRow(
                each,
                {gap.metric for gap in each.gaps if is_weak(gap) or is_uneven(gap)},
                bool({"auc", "accuracy", "recall"} & {gap.metric for gap in each.gaps}),
            )
            for each in members
        ]
        first = sorted(
            rows,
            key=lambda row: (not row.marked & {"auc", "accuracy"}, not row.marked, -row.segment.metrics["rows"].number),
        )
        kept = {row.segment.value for row in first[:MOST_SEGMENTS]}
        tables.append(SegmentTable(column, [row for row in rows if row.segment.value in kept], len(rows)))
    return tables
