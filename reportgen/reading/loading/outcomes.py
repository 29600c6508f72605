"""Outcomes in another input. They are joined on the id, never by position."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.evaluation.record import Source
from reportgen.reading.columns.identifiers import required_id
from reportgen.reading.columns.layouts import Layout
from reportgen.reading.columns.outcome import checked_label, find_label
from reportgen.reading.formats.opening import open_table
from reportgen.reading.formats.table import is_unnamed
from reportgen.reading.values.categories import Categories, class_reader
from reportgen.reading.values.ids import IdReader, Ids, Numbering
from reportgen.reading.values.readers import read_columns
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans


@dataclass(frozen=True)
class Outcomes:
    name: str
    source: Source
    label: str
    ids: Ids
    values: Categories

    def joined(self, name: str, ids: Ids) -> tuple[Categories, Booleans, int]:
        """Each row's outcome, the rows that have none, and the number of outcomes that have no row."""
        own, codes = self.ids.numbers, self.values.codes
        if np.array_equal(own, ids.numbers) and own.min() >= 0:
            return self.values, np.zeros(len(own), bool), 0
        by_id = np.full(len(ids.numbering) + 1, -1, codes.dtype)
        by_id[own] = codes
        # Where cases recur, as in a cross-validation, each has one outcome all the same.
        if (differing := (by_id[own] != codes) & (own >= 0)).any():
            raise repeated_id(self.name, self.ids.take(differing))
        by_id[-1] = -1
        matched = ids.among(self.ids)
        if not matched.any():
            example, other = (each.numbering.text(int(each.numbers[0])) for each in (ids, self.ids))
            raise InputError(
                f"No id in {name} (such as {quoted(example)}) occurs in {self.name} (such as {quoted(other)}). "
                "Ids are compared as text. Check the files, or name the column with --id."
            )
        unused = int(np.count_nonzero((codes >= 0) & ~self.ids.among(ids)))
        return Categories(by_id[ids.numbers], self.values.keys, self.values.names), ~matched, unused


def repeated_id(name: str, ids: Ids) -> InputError:
    return InputError(
        f"{name}: the id {quoted(ids.commonest())} occurs more than once, so its rows cannot be matched. "
        "Keep one row for each id, or repeat --id to name all the columns that tell the rows apart."
    )


def read_outcomes(data: Any, settings: Settings, numbering: Numbering) -> Outcomes:
    with open_table(data, settings, "the table of outcomes") as (table, source):
        if table.engine:
            raise InputError("Outcomes are joined row by row, which Spark or DuckDB must do. Join them there first.")
        label = table.find(settings.label, "--label") if settings.label else None
        id_columns = [table.find(column, "--id") for column in settings.ids]
        id_columns = id_columns or [required_id(table, [each for each in table.columns if each != label], Layout())]
        free = [column for column in table.columns if column not in id_columns and not is_unnamed(column)]
        label = checked_label(table, label or (free[0] if len(free) == 1 else find_label(table, free)))
        read_columns(table, [id_reader := IdReader(table, *id_columns), reader := class_reader(table, label)])
        ids = numbering.of(id_reader)
        if ids.most_rows() > 1:
            raise repeated_id(table.name, ids)
        return Outcomes(table.name, source(), label, ids, reader.categories())
