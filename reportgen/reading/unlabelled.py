"""New cases without outcomes, read the way that an evaluation's were, so that its rule can be applied."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import structs

from reportgen.errors import InputError, blaming_the_machine, listed
from reportgen.evaluation.record import Evaluation
from reportgen.reading.cases.periods import period_of, periods_of
from reportgen.reading.cells.categories import Categories
from reportgen.reading.cells.dates import NO_DAY
from reportgen.reading.cells.readers import VerbatimReader, read_columns
from reportgen.reading.classes.scoring import Scored, scored
from reportgen.reading.classes.task import Task
from reportgen.reading.formats.opening import open_table
from reportgen.reading.models.columns import CaseReaders, OutputReaders, decimals_of
from reportgen.reading.models.model import Model, Origin
from reportgen.reading.models.respelling import respelled
from reportgen.reading.models.stacking import model_names
from reportgen.reading.predictions import Rows
from reportgen.reading.roles.assigning import asked_period
from reportgen.reading.roles.carrying_over import gives_confidence, roles_as_evaluated
from reportgen.reading.roles.roles import is_named
from reportgen.reading.spelling import key
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans

# How the new file is written is its own affair. Which column is what carries over, unless it is named anew.
_OF_THE_FILE = ("encoding", "decimal", "sheet", "score", "predicted", "model_column")


class Unlabelled(NamedTuple):
    # Every column of the input. Text stays as it was written.
    table: Any
    # Of the rows that can be decided, with an outcome that means nothing.
    rows: Rows
    decidable: Booleans


def read_unlabelled(data: Any, evaluation: Evaluation, options: Settings) -> Unlabelled:
    reading, settings = evaluation.reading, _settings(evaluation, options)
    classes = {key(name): name for name in reading.classes}
    task = Task(classes, None if reading.positive is None else key(reading.positive), reading.positive)
    with blaming_the_machine(), open_table(data, settings) as (given, source):
        if given.engine:
            raise InputError("A rule is applied row by row. Write the rows to Parquet, or collect them in a frame.")
        table, roles = roles_as_evaluated(given, evaluation, settings)
        decimals = decimals_of(table, roles, settings)
        case_readers = CaseReaders(table, roles, settings, decimals)
        output_readers = OutputReaders(table, roles.models[0], decimals)
        verbatim = [VerbatimReader(table, position) for position in range(len(given.header))]
        read_columns(table, [*verbatim, *case_readers.all(), *output_readers.all()])
        whole = pa.Table.from_arrays([reader.column() for reader in verbatim], list(map(str, given.header)))
        # Any one of the classes will do for an outcome.
        cases = case_readers.cases_with(Categories(np.zeros(whole.num_rows, np.int8), list(classes), reading.classes))
        origin = Origin(table.name, source(), roles, reading.columns["label"][0])
        model = _scored(
            respelled(Model(None, origin, cases, output_readers.outputs()), classes, settings), task, settings
        )
    decidable = _decidable(model, case_readers.model_names(), evaluation)
    if not decidable.any():
        needed = [*roles.models[0].columns[:1], *roles.amounts.values(), *roles.model_columns, roles.time]
        raise InputError(
            f"{origin.name} has no row with all that the rule needs. Check {listed(filter(None, needed))}."
        )
    model = model if decidable.all() else model.take(decidable)
    dates = model.cases.dates
    periods = periods_of(dates, period_of(dates, asked_period(settings), origin)) if dates else None
    rows = replace(model.rows, outcome=np.zeros_like(model.rows.outcome), amounts=model.cases.amounts, periods=periods)
    return Unlabelled(whole, rows, decidable)


def _settings(evaluation: Evaluation, options: Settings) -> Settings:
    # Of several models only some may have given a confidence, so the new scores must show it themselves.
    kind = "rank" if not gives_confidence(evaluation) else None if evaluation.league else "confidence"
    return structs.replace(
        evaluation.settings,
        **{option: getattr(options, option) for option in _OF_THE_FILE},
        **options.amount_columns,
        time=options.time or next(iter(evaluation.reading.columns.get("time", [])), None),
        date_order=options.date_order or evaluation.settings.date_order,
        period=None,
        score_kind=kind,
    )


def _scored(model: Model, task: Task, settings: Settings) -> Scored:
    """Between two classes, an answer that is neither decides nothing."""
    found, predicted = scored(model, task, settings), model.outputs.predicted
    if task.positive is None or found.invalid is None or predicted is None:
        return found
    valid = predicted.without([each for each in predicted.keys if not task.knows(each)])
    return scored(replace(model, outputs=replace(model.outputs, predicted=valid)), task, settings)


def _decidable(model: Scored, model_columns: dict[str, Categories], evaluation: Evaluation) -> Booleans:
    needs = [model.has_prediction, *(~np.isnan(values) for values in model.cases.amounts.values())]
    if model.cases.dates:
        needs.append(model.cases.dates.days != NO_DAY)
    if model_columns:
        names = model_names(model_columns, always_bare=is_named(evaluation.settings.model_column))
        reported = [code for code, name in enumerate(names.names) if name == evaluation.models[0].name]
        needs.append(np.isin(names.codes, reported))
    return np.asarray(np.logical_and.reduce(needs))
