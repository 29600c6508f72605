"""New cases without outcomes, read the way that an evaluation's were, so that its rule can be applied."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import structs

from reportgen.errors import InputError, blaming_the_machine, listed, quoted
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import TwoClasses
from reportgen.reading.cases.periods import period_of, periods_of
from reportgen.reading.cells.categories import Categories
from reportgen.reading.cells.dates import NO_DAY
from reportgen.reading.cells.readers import Reader, read_columns
from reportgen.reading.classes.scoring import scored
from reportgen.reading.classes.task import Task
from reportgen.reading.formats.arrow import from_texts, plain, texts_of
from reportgen.reading.formats.opening import open_table
from reportgen.reading.formats.table import Table
from reportgen.reading.models.columns import CaseReaders, OutputReaders, decimals_of
from reportgen.reading.models.model import Model, Origin
from reportgen.reading.models.respelling import respelled
from reportgen.reading.models.stacking import model_names
from reportgen.reading.predictions import Rows
from reportgen.reading.roles.assigning import asked_period, with_outputs
from reportgen.reading.roles.layouts import layout_of
from reportgen.reading.roles.outputs import OutputFinder
from reportgen.reading.roles.roles import ModelColumns, Roles
from reportgen.reading.roles.vectors import with_vectors_spread
from reportgen.reading.spelling import key
from reportgen.settings.options import AMOUNTS, Settings, flag
from reportgen.stats.arrays import Booleans

# How the new file is written is its own affair. Which column is what carries over, unless it is named anew.
_OF_THE_FILE = ("encoding", "decimal", "sheet", "score", "predicted", "model_column")


class Unlabelled(NamedTuple):
    # Every column of the input. Text stays as it was written.
    table: Any
    # Of the rows that can be decided, with an outcome that means nothing.
    rows: Rows
    decidable: Booleans


class _Keeper(Reader):
    def __init__(self, table: Table, position: int) -> None:
        super().__init__(table)
        self.positions, self._batches = [position], list[Any]()

    def add(self, *arrays: Any) -> None:
        self._batches.append(arrays[0])

    def column(self) -> Any:
        """Batches of JSON or Python values can differ in type."""
        kinds = {batch.type for batch in self._batches if batch.null_count < len(batch)} or {self._batches[0].type}
        if len(kinds) == 1:
            (kind,) = kinds
            return pa.chunked_array(
                [batch if batch.type == kind else pa.nulls(len(batch), kind) for batch in self._batches]
            )
        if kinds <= {pa.string(), pa.large_string()} or kinds == {pa.int64(), pa.float64()}:
            kind = pa.float64() if pa.float64() in kinds else pa.large_string()
            return pa.chunked_array([batch.cast(kind, safe=False) for batch in self._batches])
        return pa.chunked_array([from_texts(texts_of(plain(batch))) for batch in self._batches])


def read_unlabelled(data: Any, evaluation: Evaluation, options: Settings) -> Unlabelled:
    reading, settings = evaluation.reading, _settings(evaluation, options)
    task = Task(
        {key(name): name for name in reading.classes}, reading.positive and key(reading.positive), reading.positive
    )
    with blaming_the_machine(), open_table(data, settings) as (given, source):
        if given.engine:
            raise InputError(
                "A rule is applied row by row. Write the rows to Parquet, or collect them in a data frame."
            )
        table, roles = _roles(given, evaluation, task, settings)
        decimals = decimals_of(table, roles, settings)
        case_readers = CaseReaders(table, roles, settings, decimals)
        output_readers = OutputReaders(table, roles.models[0], decimals)
        keepers = [_Keeper(table, position) for position in range(len(given.names))]
        read_columns(table, [*keepers, *case_readers.all(), *output_readers.all()])
        whole = pa.Table.from_arrays([keeper.column() for keeper in keepers], [str(name) for name in given.header])
        # Any one of the classes will do for an outcome.
        outcome = Categories(np.zeros(whole.num_rows, np.int8), list(task.classes), list(task.classes.values()))
        cases, outputs = case_readers.cases_with(outcome), output_readers.outputs()
        origin = Origin(table.name, source(), roles, reading.columns["label"][0])
    model = respelled(Model(None, origin, cases, outputs), task.classes, settings)
    found = scored(model, task, settings)
    decidable = found.has_prediction.copy()
    for values in cases.amounts.values():
        decidable &= ~np.isnan(values)
    if cases.dates:
        decidable &= cases.dates.days != NO_DAY
    if columns := case_readers.model_names():
        names = model_names(columns, always_bare=evaluation.settings.model_column is not None)
        decidable &= np.isin(
            names.codes, [code for code, name in enumerate(names.names) if name == evaluation.models[0].name]
        )
    if not decidable.any():
        raise InputError(f"{origin.name} has no row with all that the rule needs. Check {listed(_needed(roles))}.")
    found = found if decidable.all() else found.take(decidable)
    dates, period = found.cases.dates, asked_period(settings)
    periods = periods_of(dates, period_of(dates, period, origin)) if dates else None
    rows = replace(found.rows, outcome=np.zeros_like(found.rows.outcome), amounts=found.cases.amounts, periods=periods)
    return Unlabelled(whole, rows, decidable)


def _needed(roles: Roles) -> list[str]:
    return [*roles.models[0].columns[:1], *roles.amounts.values(), *filter(None, [roles.time]), *roles.model_columns]


def _settings(evaluation: Evaluation, options: Settings) -> Settings:
    reading = evaluation.reading
    is_confidence = "confidence" in reading.remarks or "confidence" in reading.columns
    return structs.replace(
        evaluation.settings,
        **{option: getattr(options, option) for option in _OF_THE_FILE},
        **options.amount_columns,
        time=options.time or next(iter(reading.columns.get("time", [])), None),
        date_order=options.date_order or evaluation.settings.date_order,
        period=None,
        score_kind="confidence" if is_confidence else "rank",
    )


def _roles(table: Table, evaluation: Evaluation, task: Task, settings: Settings) -> tuple[Table, Roles]:
    reading, layout = evaluation.reading, layout_of(table)
    earlier = [column for role in ("score", "confidence", "class_scores") for column in reading.columns.get(role, [])]
    table, vectors = with_vectors_spread(
        table, layout, structs.replace(settings, score=(*settings.scores, *earlier[:50]))
    )
    finder = OutputFinder(table, layout, vectors, settings, reading.columns["label"][0], False, lambda: task.classes)
    output = None if settings.scores else _as_evaluated(table, evaluation, task, settings)
    if output is None:
        score = table.find(settings.scores[0], "--score") if settings.scores else None
        predicted = table.find(settings.predicted, "--predicted") if settings.predicted else None
        named = Roles(
            models=(ModelColumns(score, predicted=predicted),), segment=_about_something_else(table, evaluation)
        )
        (output,) = with_outputs(named, finder).models
    if earlier and not output.scores:
        raise InputError(
            f"{table.name} has no scores, and the rule is for {quoted(earlier[0])}. Name them with --score."
        )
    results = evaluation.results
    decision = results.decision if isinstance(results, TwoClasses) else None
    by_value = decision and (decision.ranked_by == "value" or (decision.review and decision.review.by_value))
    stacked = [settings.model_column] if settings.model_column else reading.columns.get("model_column", [])
    return table, Roles(
        models=(replace(output, scored_class=layout.scored_class if output.score else None),),
        amounts={
            option: table.find(column, flag(option)) for option, column in settings.amount_columns.items() if by_value
        },
        time=table.find(settings.time, "--time") if settings.time and asked_period(settings) else None,
        model_columns=tuple(filter(None, map(table.lookup, stacked))),
    )


def _about_something_else(table: Table, evaluation: Evaluation) -> tuple[str, ...]:
    """Where the model's own column is missing, these must not be taken for it."""
    roles = {"label", "baseline_score", "weight", "segment", *AMOUNTS}
    if evaluation.league:
        roles |= {"score", "predicted"}
    columns = [column for role in roles for column in evaluation.reading.columns.get(role, [])]
    return tuple(filter(None, map(table.lookup, columns)))


def _as_evaluated(table: Table, evaluation: Evaluation, task: Task, settings: Settings) -> ModelColumns | None:
    """The reported model's columns, if this table has them."""
    columns, name = evaluation.reading.columns, evaluation.models[0].name

    def found(*roles: str) -> str | None:
        earlier = [column for role in roles for column in columns.get(role, [])]
        own = [column for column in earlier if name in (column, column.partition("[")[0])]
        present = list(filter(None, map(table.lookup, own or earlier)))
        return present[0] if len(present) == 1 else None

    predicted = table.find(settings.predicted, "--predicted") if settings.predicted else found("predicted")
    if family := columns.get("class_scores"):
        family = [column for column in family if column.partition("[")[0] == name] or family
        present = list(filter(None, map(table.lookup, family)))
        # The first release listed them in the file's order; their names then tell the classes.
        is_in_order = evaluation.methods > 1 and len(present) == len(task.classes)
        return (
            ModelColumns(class_scores=dict(zip(task.classes.values(), present, strict=True))) if is_in_order else None
        )
    score = found("score", "confidence")
    if "score" in columns or "confidence" in columns:
        needs_classes = settings.score_kind == "confidence"
        return (
            ModelColumns(score, predicted=predicted if needs_classes else None)
            if score and (predicted or not needs_classes)
            else None
        )
    return ModelColumns(predicted=predicted) if predicted else None
