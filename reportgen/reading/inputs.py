"""All of a run's inputs -> Predictions."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from reportgen.errors import InputError, blaming_the_machine, listed, quoted
from reportgen.reading.account import reading_of
from reportgen.reading.assembly.other_splits import Part, baseline_part, training_part, unreported, validation_part
from reportgen.reading.assembly.periods import period_of
from reportgen.reading.assembly.rows import rows_of
from reportgen.reading.assembly.selection import common_cases, part_of, reported_rows
from reportgen.reading.candidates import distinct
from reportgen.reading.columns.assigning import asked_period
from reportgen.reading.cost_table import read_cost_table
from reportgen.reading.gathering import Gathered, gathered
from reportgen.reading.predictions import ModelRows, Predictions, Rows
from reportgen.settings.options import Options, Period


def read_predictions(data: Any, options: Options) -> Predictions:
    """`data` is one input, a list of them, or a dict of them by name."""
    period = asked_period(options)
    with blaming_the_machine():
        predictions = _assembled(gathered(data, options), options, period)
    pa.default_memory_pool().release_unused()
    return predictions


def _assembled(inputs: Gathered, options: Options, asked: Period | None) -> Predictions:
    selection = common_cases(inputs.candidates, options)
    dates = selection.cases.dates
    test = rows_of(selection, options, period_of(dates, asked, selection.whole.origin) if dates else None)
    train = _training_parts(inputs, options)
    validation = _of_every_model([validation_part(model, options) for model in inputs.candidates])
    names = [str(model.name) for model in inputs.candidates]
    candidates = [
        ModelRows(name, test.models[index], _rows(train[index]), _rows(validation[index]))
        for index, name in enumerate(names)
    ]
    baseline, in_use, paired, scored = None, None, False, None
    if inputs.baseline:
        in_use, paired, scored = baseline_part(inputs.baseline, selection, test.models[0], options, test.period)
        name = "baseline" if options.baseline else str(options.baseline_score)
        tuning = validation_part(inputs.baseline, options) if validation[0] else None
        baseline = ModelRows(distinct([*names, name])[-1], in_use.rows, validation=_rows(tuning))
    reading = reading_of(inputs, selection, test, train[0], validation[0], in_use, options)
    if options.cost_table:
        prices, source = read_cost_table(options.cost_table, inputs.task, options)
        reading = replace(reading, prices=prices, sources=reading.sources | {"cost_table": source})
    return Predictions(
        reading, candidates, baseline, paired, scored, selection.cases.features, tuple(_invalid_answers(inputs))
    )


def _invalid_answers(inputs: Gathered) -> Iterator[str]:
    for model in inputs.candidates:
        if model.invalid_answers:
            whose = f" of {quoted(model.name)}" if len(inputs.candidates) > 1 else ""
            answers = listed(model.invalid_answers)
            yield f"The commonest answers{whose} that are no class, and count as wrong, are {answers}."


def _rows(part: Part | None) -> Rows | None:
    return part.rows if part else None


def _of_every_model(parts: list[Part | None]) -> list[Part | None]:
    """Or of none, so that they are compared on equal terms."""
    return parts if all(parts) else [None for _ in parts]


def _training_parts(inputs: Gathered, options: Options) -> list[Part | None]:
    if not inputs.train:
        return _of_every_model([training_part(unreported(model, "train"), options) for model in inputs.candidates])
    parts = [training_part(part_of(model, "train") or reported_rows(model), options) for model in inputs.train]
    if not all(parts):
        raise InputError(f"{inputs.train[0].origin.name} has no train rows with both an outcome and a prediction.")
    return parts
