"""All of a run's inputs -> Predictions."""

from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import replace as replace_fields

from reportgen.errors import InputError
from reportgen.evaluation import Reading
from reportgen.predictions import Predictions, Rows
from reportgen.reading.classes import Task, settle
from reportgen.reading.joining import Outcomes, check_unique, hash_of_ids, positions_in, shared_ids
from reportgen.reading.scoring import rows_of
from reportgen.reading.sheet import Sheet, read_outcomes, read_sheet
from reportgen.settings import Options
from reportgen.stats.arrays import Booleans


def read_predictions(data: Any, options: Options) -> Predictions:
    truth = read_outcomes(options.truth, options) if options.truth else None
    own = replace_fields(options, baseline_score=None) if options.baseline else options
    sheet = read_sheet(data, own, truth, compared=bool(options.train or options.baseline or options.model_version))
    task = settle(sheet, options.positive)
    rows = rows_of(sheet, task, options)
    reported = _reported_part(sheet)
    chosen = _usable(sheet, reported)
    test = _taken(rows, chosen)
    sources = {"predictions": sheet.source} | ({"truth": truth.source} if truth else {})
    others = replace_fields(
        options, segment=(), baseline_score=None, split=options.split if options.split == "none" else None
    )

    train = train_ids = None
    if reported != "train" and "train" in sheet.parts and (sheet.parts["train"] & sheet.usable).any():
        if options.train:
            raise InputError(f"{sheet.name} already has training rows. Leave out --train.")
        train, train_ids = _taken(rows, _usable(sheet, "train")), _ids(sheet, _usable(sheet, "train"))
    elif options.train:
        source = read_sheet(options.train, others, None, compared=True, fallback=truth)
        training_rows = rows_of(source, task, options)
        usable = _usable(source, "train" if "train" in source.parts else None)
        train, train_ids, sources["train"] = _taken(training_rows, usable), _ids(source, usable), source.source
    validation = None
    if (
        reported == "test"
        and "validation" in sheet.parts
        and (usable := sheet.parts["validation"] & sheet.usable).any()
    ):
        validation = rows.take(usable)

    baseline, paired = None, False
    if (options.baseline or options.baseline_score) and (task.positive is None or test.score is None):
        raise InputError(
            "A comparison needs scores for one class. Pass --score, and --positive if there are many classes."
        )
    if (options.baseline or options.baseline_score) and "counted" in sheet.remarks:
        raise InputError(
            "A comparison needs single rows, and Spark or DuckDB hands over only counts. Write the rows to Parquet."
        )
    if options.baseline:
        fallback = truth or (
            Outcomes(sheet.name, sheet.label, sheet.columns.ids, sheet.outcome, sheet.source)
            if sheet.roles.id
            else None
        )
        source = read_sheet(
            options.baseline,
            replace_fields(others, score=options.baseline_score or options.score),
            None,
            compared=True,
            fallback=fallback,
        )
        (baseline, paired), sources["baseline"] = (
            _baseline_file(source, task, options, test, _ids(sheet, chosen)),
            source.source,
        )
    elif options.baseline_score:
        scores = sheet.columns.numbers["baseline_score"][chosen]
        scored = ~np.isnan(scores)
        if not scored.any():
            raise InputError(f"{sheet.name}: the evaluated rows have no baseline scores. Check --baseline-score.")
        baseline, paired = _taken(replace(test, score=scores, predicted=None), scored), bool(scored.all())

    test_ids = _ids(sheet, chosen)
    remarks = sheet.remarks + ["training-only"] * (reported == "train")
    remarks += ["one-against-rest"] * (task.positive is not None and len(task.classes) > 2 and not task.conventional)
    reading = Reading(
        sources=sources,
        columns={"label": [sheet.label]} | sheet.roles.by_role(),
        classes=list(task.classes.values()),
        positive=task.positive_name,
        held_out=reported in ("test", "validation") or train is not None,
        validated=validation is not None,
        skipped=_skipped(sheet, reported),
        remarks=remarks,
        unused_outcomes=sheet.unused_outcomes,
        shared_ids=0 if train_ids is None or test_ids is None else shared_ids(test_ids, train_ids),
        cases_hash=hash_of_ids(test_ids) if test_ids is not None and options.model_version else None,
    )
    return Predictions(reading, test, train, validation, baseline, paired)


def _reported_part(sheet: Sheet) -> str | None:
    return next((part for part in ("test", "validation", "train") if part in sheet.parts), None)


def _usable(sheet: Sheet, part: str | None) -> Booleans:
    usable = sheet.usable if part is None else sheet.usable & sheet.parts[part]
    if not usable.any():
        raise InputError(f"{sheet.name} has no {part} rows with both an outcome and a prediction.")
    return usable


def _taken(rows: Rows, chosen: Booleans) -> Rows:
    return rows if chosen.all() else rows.take(chosen)


def _ids(sheet: Sheet, chosen: Booleans) -> Any:
    return None if sheet.columns.ids is None else sheet.columns.ids.filter(chosen)


def _skipped(sheet: Sheet, part: str | None) -> dict[str, float]:
    """Of the rows that the report would otherwise have covered."""
    counts = sheet.columns.numbers.get("count")
    skipped = {}
    for reason, rows in sheet.dropped.items():
        rows = rows if part is None or reason == "no-split" else rows & sheet.parts[part]
        if number := float(rows.sum() if counts is None else np.nan_to_num(counts[rows], nan=1).sum()):
            skipped[reason] = number
    return skipped


def _baseline_file(sheet: Sheet, task: Task, options: Options, test: Rows, test_ids: Any) -> tuple[Rows, bool]:
    """Paired where the baseline scored every evaluated case; its other rows then play no part."""
    every = rows_of(sheet, task, options)
    if every.score is None:
        raise InputError(f"{sheet.name} has no scores to compare with. Name the column with --baseline-score.")
    chosen = _usable(sheet, _reported_part(sheet))
    rows, ids = _taken(every, chosen), _ids(sheet, chosen)
    if ids is None or test_ids is None:
        return rows, False
    check_unique(sheet.name, ids)
    check_unique("the evaluated file", test_ids)
    positions = positions_in(test_ids, ids)
    if (positions < 0).any():
        return rows, False
    rows = rows.take(positions)
    if differing := int((rows.outcome != test.outcome).sum()):
        raise InputError(
            f"{sheet.name} gives another outcome than the evaluated file for {differing:,} of the same ids. "
            "Use the same outcomes; if the ids are only row numbers, drop that column from one file."
        )
    return replace(test, score=rows.score, predicted=None), True
