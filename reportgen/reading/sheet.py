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
from reportgen.evaluation.record import Source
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
    has_unused_weights,
    named_roles,
    require_label,
    settle_scores,
)
from reportgen.reading.splits import parts_of
from reportgen.reading.table import Table
from reportgen.reading.vectors import with_vectors_spread
from reportgen.settings.options import InMemory, Settings
from reportgen.stats.arrays import Booleans
from reportgen.support.hashing import sha256_of
from reportgen.support.text import visible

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
    data = data.table if isinstance(data, InMemory) else data
    if not isinstance(data, str | os.PathLike):
        yield with_vectors_spread(open_arrays(data) if isinstance(data, Arrays) else open_frame(data)), Source
        return
    path = Path(data).expanduser()
    with open_file(path, settings) as (table, original), ThreadPoolExecutor(1) as pool:
        digest = pool.submit(sha256_of, original)
        name = None if str(path) == STANDARD_INPUT else visible(path.name)
        yield with_vectors_spread(table), lambda: Source(name, digest.result())


def read_outcomes(data: Any, settings: Settings) -> Outcomes:
    with open_table(data, settings) as (table, source):
        if table.engine:
            raise InputError("Outcomes are joined row by row, which Spark or DuckDB must do. Join them there first.")
        roles = named_roles(table, settings, ["label", "id"])
        roles.id = roles.id or find_id(table, roles, required=True)
        free = [column for column in roles.free(table) if not column.startswith("(column ")]
        roles.label = roles.label or (free[0] if len(free) == 1 else None)
        roles.label = require_label(table, roles)
        columns = read_columns(table, roles, settings.decimal)
        return Outcomes(table.name, roles.label, columns.ids, columns.categories["label"], source())


def read_sheet(
    data: Any, settings: Settings, truth: Outcomes | None, *, wants_ids: bool, fallback: Outcomes | None = None
) -> Sheet:
    """Outcomes come from `truth`; or else from the input itself; or else, if it has none, from `fallback`."""
    with open_table(data, settings) as (table, source):
        if fallback and not (table.lookup(settings.label) if settings.label else find_label(table, Roles())):
            truth = fallback
        roles = _roles(table, settings, truth)
        remarks = ["unused-weights"] * has_unused_weights(table, roles)
        # Reading ids is slow, so it needs a reason.
        repeats = roles.id and len(set(table.sample(roles.id))) < len(table.sample(roles.id))
        if table.engine or not (truth or wants_ids or roles.split or settings.id or repeats):
            roles.id = None
        read_table, read_roles = table, roles
        if table.engine:
            read_table, read_roles, engine_remarks = table.engine.counted(table, roles, needs_rows=truth is not None)
            remarks += engine_remarks
        columns = read_columns(read_table, read_roles, settings.decimal)
        outcome, unmatched, unused = (
            truth.joined(table.name, columns.ids) if truth else (columns.categories["label"], None, 0)
        )
        parts = parts_of(table.name, roles.split, columns.categories.get("split"), named=settings.split is not None)
        roles.split = roles.split if parts else None
        sheet = Sheet(
            name=table.name,
            source=source(),
            roles=roles,
            columns=columns,
            outcome=outcome,
            label=truth.label if truth else str(roles.label),
            usable=np.ones(len(outcome.codes), dtype=bool) if columns.blank is None else ~columns.blank,
            parts=parts,
            remarks=remarks + ["totals-row"] * columns.had_totals,
            unused_outcomes=unused,
        )
        _drop_unusable(sheet, unmatched, settings)
        _check_masses(sheet, read_table, read_roles)
        if roles.label and settings.positive is None and not table.engine:
            _check_for_strays(sheet, table)
        return sheet


def _roles(table: Table, settings: Settings, truth: Outcomes | None) -> Roles:
    roles = named_roles(table, settings, _NAMED if truth else ["label", *_NAMED])
    if truth is None:
        roles.label = require_label(table, roles)
    if settings.split is None:
        roles.split = find_split(table, roles)
    roles.id = roles.id or find_id(table, roles, required=truth is not None)

    def classes_of(everywhere: bool) -> dict[str, str]:
        if truth:
            return truth.categories.present()
        if everywhere:
            return read_columns(table, Roles(label=roles.label), settings.decimal).categories["label"].present()
        texts = sorted(set(table.sample(str(roles.label))))
        return {vocabulary.key(text): vocabulary.tidied(text) for text in texts if text.strip()}

    settle_scores(table, roles, truth.label if truth else str(roles.label), classes_of, settings)
    if settings.count is None and settings.weight is None:
        check_for_counts(table, roles)
    return roles


def _check_for_strays(sheet: Sheet, table: Table) -> None:
    """Beside one score and a pair such as 0/1, an outcome such as "maybe" is a slip, and its line is worth giving."""
    if len(sheet.outcome.keys) <= 2 or sheet.roles.score is None:
        return
    present = sheet.outcome.take(sheet.usable).present()
    strays = {key for key in present if vocabulary.polarity(key) is None}
    rows = sheet.outcome.among(strays) & sheet.usable
    if {True, False} <= set(map(vocabulary.polarity, present)) and 0 < rows.sum() <= max(1, 0.05 * len(rows)):
        row, usual = int(np.argmax(rows)), [name for key, name in sorted(present.items()) if key not in strays]
        value = quoted(sheet.outcome.names[sheet.outcome.codes[row]])
        problem = f"{value} is not one of {listed(usual)}. Correct it; if it is a class of its own, pass --positive."
        raise table.bad_cell(row, sheet.label, problem)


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
