"""A table of what each mistake among many classes costs."""

from typing import Any

import numpy as np

from reportgen.errors import InputError, quoted, suggestion
from reportgen.evaluation.record import Source
from reportgen.evaluation.routing import ANY, Price
from reportgen.reading.formats.opening import open_table
from reportgen.reading.meaning.task import Task
from reportgen.reading.spelling import key
from reportgen.reading.values.categories import class_reader
from reportgen.reading.values.numbers import AmountReader, Decimals
from reportgen.reading.values.readers import read_columns
from reportgen.settings.options import Settings


def read_cost_table(data: Any, task: Task, settings: Settings) -> tuple[list[Price], Source]:
    if task.positive is not None:
        raise InputError("--cost-table is for three or more classes. For two, pass --cost-fp and --cost-fn.")
    with open_table(data, Settings(decimal=settings.decimal), "the cost table") as (table, source):
        *sides, column = (table.find(name, "--cost-table") for name in ("actual", "predicted", "cost"))
        readers = [class_reader(table, side) for side in sides]
        costs = AmountReader(table, column, Decimals.of(table, [column], settings.decimal))
        read_columns(table, [*readers, costs])
        if (lacking := np.isnan(costs.values())).any():
            raise table.bad_cell(int(lacking.argmax()), column, "the cost is missing. Fill it in.")
        known, named = {ANY: ANY} | task.classes, []
        for side, values in zip(sides, (reader.categories() for reader in readers), strict=True):
            names = ["" if code < 0 else values.names[code] for code in values.codes.tolist()]
            for row, name in enumerate(names):
                if key(name) not in known:
                    raise table.bad_cell(row, side, f"{quoted(name)} is no class. {suggestion(name, known.values())}")
            named.append([known[key(name)] for name in names])
        return list(map(Price, *named, costs.values().tolist())), source()
