"""One input with its columns chosen and read, and its unusable rows marked. The classes are not settled yet."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError, listed, quoted
from reportgen.evaluation import Source
from reportgen.hashing import sha256_of
from reportgen.reading import vocabulary
from reportgen.reading.cells import Categories
from reportgen.reading.columns import Columns, read_columns
from reportgen.reading.files import STANDARD_INPUT, open_file
from reportgen.reading.frames import Arrays, open_arrays, open_frame
from reportgen.reading.joining import Outcomes
from reportgen.reading.roles import (
    Roles,
    check_for_counts,
    find_id,
    find_label,
    find_split,
    named_roles,
    require_label,
    settle_scores,
)
from reportgen.reading.splits import parts_of
from reportgen.reading.table import Table
from reportgen.reading.vectors import with_vectors_spread
from reportgen.settings import Settings
from reportgen.stats.arrays import Booleans
from reportgen.text import visible

_NAMED = ("score", "predicted", "id", "count", "weight", "split", "baseline_score", "segment")


@dataclass
class Sheet:
    name: str
    source: Source
    roles: Roles
    columns: Columns
    outcome: Categories
    label: str
    usable: Booleans
    parts: dict[str, Booleans]
    # Rows that are left out, by reason.
    dropped: dict[str, Booleans] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    unused_outcomes: int = 0


@contextmanager
def open_table(data: Any, settings: Settings) -> Iterator[tuple[Table, Any]]:
    """The table, and a function that gives its `Source`; the hash is made meanwhile on another core."""
    if not isinstance(data, str | os.PathLike):
        yield with_vectors_spread(open_arrays(data) if isinstance(data, Arrays) else open_frame(data)), Source
        return
    path = Path(data).expanduser()
    with open_file(path, settings) as (table, original), ThreadPoolExecutor(1) as pool:
        digest = pool.submit(sha256_of, original)
        name = None if str(path) == STANDARD_INPUT else visible(path.name)
        yield with_vectors_spread(table), lambda: Source(name, digest.result())


def read_outcomes(path: Path, settings: Settings) -> Outcomes:
    with open_table(path, settings) as (table, source):
        roles = named_roles(table, settings, ["label", "id"])
        roles.id = roles.id or find_id(table, roles, required=True)
        free = [column for column in roles.free(table) if not column.startswith("(column ")]
        roles.label = roles.label or (free[0] if len(free) == 1 else None)
        roles.label = require_label(table, roles)
        columns = read_columns(table, roles, settings.decimal)
        return Outcomes(table.name, roles.label, columns.ids, columns.categories["label"], source())


def read_sheet(
    data: Any, settings: Settings, truth: Outcomes | None, *, compared: bool, fallback: Outcomes | None = None
) -> Sheet:
    """Outcomes come from `truth`; or else from the input itself; or else, if it has none, from `fallback`."""
    with open_table(data, settings) as (table, source):
        roles = named_roles(table, settings, _NAMED)
        has_label = table.lookup(settings.label) if settings.label else find_label(table, roles) if fallback else None
        truth = truth or (None if has_label else fallback)
        if truth is None:
            roles = named_roles(table, settings, ["label", *_NAMED])
            roles.label = require_label(table, roles)
        label = truth.label if truth else str(roles.label)
        if settings.split is None:
            roles.split = find_split(table, roles)
        id_column = roles.id or find_id(table, roles, required=truth is not None)
        roles.id = id_column

        def classes_of(column: str | None, everywhere: bool) -> dict[str, str]:
            if truth or column is None:
                return truth.categories.present() if truth else {}
            if everywhere:
                return read_columns(table, Roles(label=column), settings.decimal).categories["label"].present()
            return {
                vocabulary.key(text): vocabulary.tidied(text)
                for text in sorted(set(table.sample(column)))
                if text.strip()
            }

        settle_scores(table, roles, label, classes_of, settings)
        if settings.count is None and settings.weight is None:
            check_for_counts(table, roles)
        remarks = (
            ["unused-weights"]
            if roles.weight is None and any(vocabulary.slug(c) in vocabulary.WEIGHTS for c in roles.free(table))
            else []
        )
        if not (truth or compared or roles.split) or table.engine:
            roles.id = None
        read_table, read_roles = table, roles
        if table.engine:
            read_table, read_roles, engine_remarks = table.engine.counted(table, roles, needs_rows=truth is not None)
            remarks += engine_remarks
        columns = read_columns(read_table, read_roles, settings.decimal)
        outcome, unmatched, unused = (
            truth.joined(table.name, columns.ids) if truth else (columns.categories["label"], None, 0)
        )
        usable = np.ones(len(outcome.codes), dtype=bool) if columns.blank is None else ~columns.blank
        parts = parts_of(table.name, roles.split, columns.categories.get("split"), named=settings.split is not None)
        roles.split = roles.split if parts else None
        sheet = Sheet(table.name, source(), roles, columns, outcome, label, usable, parts, {}, remarks, unused)
        sheet.remarks += ["totals-row"] * columns.had_totals
        _drop_unusable(sheet, unmatched, settings)
        _check_masses(sheet, read_table, read_roles)
        return sheet


def _drop_unusable(sheet: Sheet, unmatched: Booleans | None, settings: Settings) -> None:
    columns = sheet.columns
    named = {vocabulary.key(name) for name in [*columns.class_scores, settings.positive or ""]}

    def lacking(values: Categories) -> Any:
        return values.mapped([key in vocabulary.MISSING - named for key in values.keys], True, bool)

    scores = list(columns.class_scores.values()) or ([columns.numbers["score"]] if "score" in columns.numbers else [])
    unscored = (
        np.logical_or.reduce([np.isnan(score) for score in scores])
        if scores
        else lacking(columns.categories["predicted"])
    )
    reasons = {"unmatched": unmatched, "no-outcome": lacking(sheet.outcome), "no-score": unscored}
    if sheet.parts:
        reasons["no-split"] = ~np.logical_or.reduce(list(sheet.parts.values()))
    for reason, rows in reasons.items():
        if rows is not None and (rows := rows & sheet.usable).any():
            sheet.dropped[reason] = rows
            sheet.usable &= ~rows
    if not sheet.usable.any():
        scored = sheet.roles.score or sheet.roles.predicted or next(iter(sheet.roles.class_scores.values()))
        raise InputError(
            f"{sheet.name} has no rows with both an outcome and a prediction. Check {listed([sheet.label, scored])}."
        )


def _check_masses(sheet: Sheet, table: Table, roles: Roles) -> None:
    for role in ("count", "weight"):
        if (values := sheet.columns.numbers.get(role)) is not None:
            if (lacking := np.isnan(values) & sheet.usable).any():
                raise table.bad_cell(
                    int(np.argmax(lacking)), getattr(roles, role), f"the {role} is missing. Fill it in."
                )
            sheet.usable &= values > 0
            if not sheet.usable.any():
                raise InputError(f"{sheet.name} has no rows left: every {role} in {quoted(getattr(roles, role))} is 0.")
