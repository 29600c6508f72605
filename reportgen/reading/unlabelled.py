"""New cases without outcomes, read the way that an evaluation's were, so that its rule can be applied."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import structs

from reportgen.errors import InputError, blaming_the_machine, listed
from reportgen.evaluation.record import Evaluation, OwnReading
from reportgen.reading.assembly.periods import period_of, periods_of
from reportgen.reading.columns.assigning import asked_period
from reportgen.reading.columns.roles import is_named
from reportgen.reading.columns.saved_roles import gives_confidence, own_reading, roles_as_evaluated
from reportgen.reading.formats.opening import open_table
from reportgen.reading.formats.table import BadCell, Table
from reportgen.reading.loading.class_names import known_outcomes, respelled, with_codes_named
from reportgen.reading.loading.model import Model, Origin
from reportgen.reading.loading.role_readers import CaseReaders, OutputReaders, decimals_of
from reportgen.reading.loading.stacking import model_names
from reportgen.reading.meaning.outputs import Scored, scored
from reportgen.reading.meaning.task import Task
from reportgen.reading.predictions import Rows
from reportgen.reading.saved_scale import on_the_saved_scale
from reportgen.reading.spelling import key
from reportgen.reading.values.categories import Categories, CategoryReader, class_reader
from reportgen.reading.values.dates import NO_DAY
from reportgen.reading.values.numbers import Decimal, Decimals, to_numbers
from reportgen.reading.values.readers import VerbatimReader, read_columns
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats, Integers

# How the new file is written is its own affair. Which column is what carries over, unless it is named anew.
_OF_THE_FILE = ("encoding", "decimal", "sheet", "score", "predicted", "model_column")


class Unlabelled(NamedTuple):
    # Every column of the input. Text stays as it was written.
    table: Any
    # Of the rows that can be decided, with an outcome that means nothing unless it was asked for.
    rows: Rows
    decidable: Booleans
    # The columns that the model's output came from, and the remarks on how it was read.
    used: OwnReading
    # Of a text file: by position, the scores and amounts as numbers. None for a format that has types of its own.
    numbers: dict[int, Floats] | None
    decimal: Decimal | None


def read_unlabelled(data: Any, evaluation: Evaluation, options: Settings, *, with_outcomes: bool = False) -> Unlabelled:
    """`with_outcomes`, a row counts as decidable only if it has one, and its amounts are read in any case."""
    reading, settings = evaluation.reading, _settings(evaluation, options)
    classes = {key(name): name for name in reading.classes}
    task = Task(classes, None if reading.positive is None else key(reading.positive), reading.positive)
    with blaming_the_machine(), open_table(data, settings) as (given, source):
        if given.engine:
            raise InputError("A rule is applied row by row. Write the rows to Parquet, or collect them in a frame.")
        table, roles = roles_as_evaluated(given, evaluation, settings, with_amounts=with_outcomes)
        labels = (
            class_reader(table, table.find(options.label or reading.columns["label"][0], "--label"))
            if with_outcomes
            else None
        )
        decimals = decimals_of(table, roles, settings)
        case_readers = CaseReaders(table, roles, settings, decimals)
        output_readers = OutputReaders(table, roles.models[0], decimals)
        verbatim = [VerbatimReader(table, position) for position in range(len(given.header))]
        had_totals = read_columns(table, [*verbatim, labels, *case_readers.all(), *output_readers.all()])
        whole = pa.Table.from_arrays([reader.column() for reader in verbatim], list(map(str, given.header)))
        # Any one of the classes will do for an outcome.
        cases = case_readers.cases_with(Categories(np.zeros(whole.num_rows, np.int8), list(classes), reading.classes))
        origin = Origin(table.name, source(), roles, reading.columns["label"][0])
        outputs = on_the_saved_scale(
            output_readers.outputs(), evaluation, table, is_confidence=settings.score_kind == "confidence"
        )
        model = _scored(respelled(Model(None, origin, cases, outputs), classes, settings), task, settings)
        known = [*roles.models[0].scores, *filter(None, map(given.lookup, settings.amount_columns.values()))]
        numbers = None if given.has_types else _as_numbers(whole, given, known, decimals)
    decidable = _decidable(model, case_readers.model_names(), evaluation)
    outcome = _outcomes(labels, task, settings) if labels else np.zeros(len(decidable), np.int16)
    decidable &= outcome >= 0
    if not decidable.any():
        needed = [*roles.models[0].columns[:1], *roles.amounts.values(), *roles.model_columns, roles.time]
        raise InputError(
            f"{origin.name} has no row with all that the rule needs. Check {listed(filter(None, needed))}."
        )
    model = model if decidable.all() else model.take(decidable)
    dates = model.cases.dates
    periods = periods_of(dates, period_of(dates, asked_period(settings), origin)) if dates else None
    rows = replace(
        model.rows,
        outcome=outcome[decidable].astype(model.rows.outcome.dtype),
        amounts=model.cases.amounts,
        periods=periods,
    )
    used = OwnReading(model.columns, [*model.remarks, *(["totals-row"] if had_totals else [])])
    return Unlabelled(whole, rows, decidable, used, numbers, decimals.mark([]))


def _outcomes(reader: CategoryReader, task: Task, settings: Settings) -> Integers:
    """Each row's class or, of two, whether it is positive; -1 where it has none."""
    values = known_outcomes(reader.categories(), [], settings)
    values = with_codes_named(values, settings.classes) or values
    if not task.is_one_against_rest and (strangers := [each for each in values.present() if not task.knows(each)]):
        raise InputError(
            f"{reader.table.name} has the outcomes {listed(strangers)}, but the evaluated file has "
            f"{listed(task.classes.values())}. Use the same names in both."
        )
    numbers = [task.position(each) if task.positive is None else task.is_positive(each) for each in values.keys]
    return np.asarray(values.mapped(numbers, -1, np.int16))


def _as_numbers(whole: Any, table: Table, columns: list[str], decimals: Decimals) -> dict[int, Floats]:
    """Not a column in which a number would lose something, such as its currency."""
    numbers = {}
    for column in table.columns.keys() & columns:
        position = table.columns[column]
        if (mark := decimals.mark(table.sample(column))) is not None or "." not in "".join(table.sample(column)):
            with suppress(BadCell):
                numbers[position] = np.concatenate([to_numbers(chunk, mark) for chunk in whole[position].chunks])
    return numbers


def _settings(evaluation: Evaluation, options: Settings) -> Settings:
    # Before format 3, a confidence may have been another candidate's. The new scores must then show it themselves.
    is_its_own = evaluation.league is None or bool(evaluation.reading.by_model)
    kind = "rank" if not gives_confidence(own_reading(evaluation)) else "confidence" if is_its_own else None
    return structs.replace(
        evaluation.settings,
        **{option: getattr(options, option) for option in _OF_THE_FILE},
        **options.amount_columns,
        time=options.time or next(iter(evaluation.reading.columns.get("time", [])), None),
        date_order=options.date_order or evaluation.settings.date_order,
        period=None,
        weak_spots=False,
        score_kind="other-class" if evaluation.settings.score_kind == "other-class" else kind,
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
