"""All of a run's inputs -> Predictions."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from reportgen.errors import InputError
from reportgen.evaluation.record import Reading
from reportgen.reading.classes import Task, settle
from reportgen.reading.joining import Outcomes, check_unique, hash_of_ids, positions_in, repeated_ids, shared_ids
from reportgen.reading.predictions import ModelRows, Predictions, Rows
from reportgen.reading.roles import NONE
from reportgen.reading.scoring import rows_of
from reportgen.reading.sheet import Sheet, read_outcomes, read_sheet
from reportgen.settings.options import Options
from reportgen.stats.arrays import Booleans

HELD_OUT_FIRST = ("test", "validation", "train")


class Part(NamedTuple):
    """The usable rows of one part of a sheet."""

    sheet: Sheet
    rows: Rows
    ids: Any
    skipped: dict[str, float]
    # Which of the sheet's rows belong to the part.
    chosen: Booleans


def read_predictions(data: Any, options: Options) -> Predictions:
    truth = read_outcomes(options.truth, options) if options.truth else None
    own = structs.replace(options, baseline_score=None) if options.baseline else options
    sheet = read_sheet(data, own, truth, wants_ids=bool(options.train or options.baseline or options.model_version))
    task = settle(sheet, options.positive)
    rows = rows_of(sheet, task, options)
    reported = _first_of(HELD_OUT_FIRST, sheet)
    test = _part(sheet, rows, reported)
    extra: dict[str, Part] = {
        name: _part(sheet, rows, name)
        for name in ("train", "validation")
        if name != reported and name in sheet.parts and (sheet.parts[name] & sheet.usable).any()
    }
    if options.train:
        if "train" in sheet.parts:
            raise InputError(f"{sheet.name} already has training rows. Leave out --train.")
        extra["train"] = _other_file(options.train, options, task, truth, ("train",))
    paired = False
    if options.baseline or options.baseline_score:
        extra["baseline"], paired = _baseline(test, task, options, truth)

    sources = {"predictions": sheet.source} | ({"truth": truth.source} if truth else {})
    remarks = sheet.remarks + ["training-only"] * (reported == "train")
    remarks += ["one-against-rest"] * (task.positive is not None and len(task.classes) > 2 and not task.conventional)
    train, shared = extra.get("train"), 0
    if train and options.train and sheet.source.sha256 and train.sheet.source.sha256 == sheet.source.sha256:
        remarks.append("same-file")
    if train and train.ids is not None and test.ids is not None:
        shared = shared_ids(test.ids, test.rows.outcome, train.ids, train.rows.outcome)
    reading = Reading(
        sources=sources | {name: part.sheet.source for name, part in extra.items() if part.sheet is not sheet},
        columns={"label": [sheet.label]} | sheet.roles.by_role(),
        classes=list(task.classes.values()),
        positive=task.positive_name,
        held_out=reported in ("test", "validation") or "train" in extra,
        validated="validation" in extra,
        skipped=test.skipped,
        remarks=remarks,
        skipped_elsewhere=sum(n for part in extra.values() for why, n in part.skipped.items() if why != "no-split"),
        unused_outcomes=sheet.unused_outcomes,
        shared_ids=shared,
        repeated_ids=0 if test.ids is None or truth or sheet.roles.count else repeated_ids(test.ids),
        cases_hash=hash_of_ids(test.ids) if test.ids is not None and options.model_version else None,
    )
    others = {name: extra[name].rows for name in ("train", "validation") if name in extra}
    baseline = ModelRows("baseline", extra["baseline"].rows) if "baseline" in extra else None
    return Predictions(reading, [ModelRows(sheet.roles.score or "model", test.rows, **others)], baseline, paired)


def _first_of(names: tuple[str, ...], sheet: Sheet) -> str | None:
    return next((name for name in names if name in sheet.parts), None)


def _part(sheet: Sheet, rows: Rows, name: str | None) -> Part:
    chosen = sheet.usable if name is None else sheet.usable & sheet.parts[name]
    if not chosen.any():
        raise InputError(f"{sheet.name} has no {name} rows with both an outcome and a prediction.")
    counts, skipped = sheet.columns.numbers.get("count"), {}
    for reason, dropped in sheet.dropped.items():
        dropped = dropped if name is None or reason == "no-split" else dropped & sheet.parts[name]
        if number := float(dropped.sum() if counts is None else np.nan_to_num(counts[dropped], nan=1).sum()):
            skipped[reason] = number
    ids = sheet.columns.ids
    if chosen.all():
        return Part(sheet, rows, ids, skipped, chosen)
    return Part(sheet, rows.take(chosen), None if ids is None else ids.filter(chosen), skipped, chosen)


def _other_file(path: Any, options: Options, task: Task, outcomes: Outcomes | None, parts: tuple[str, ...]) -> Part:
    split = NONE if options.split == NONE else None
    settings = structs.replace(options, segment=(), baseline_score=None, split=split, sheet=None)
    sheet = read_sheet(path, settings, None, wants_ids=True, fallback=outcomes)
    return _part(sheet, rows_of(sheet, task, options), _first_of(parts, sheet))


def _baseline(test: Part, task: Task, options: Options, truth: Outcomes | None) -> tuple[Part, bool]:
    """The baseline's rows, and whether they are the test rows."""
    sheet = test.sheet
    if task.positive is None or test.rows.score is None:
        raise InputError("A comparison needs scores for one class. Pass --score, and --positive with many classes.")
    if "counted" in sheet.remarks:
        raise InputError(
            "A comparison needs single rows, and Spark or DuckDB gives only counts. Write them to Parquet."
        )
    if not options.baseline:
        scores = sheet.columns.numbers["baseline_score"][test.chosen]
        scored = ~np.isnan(scores)
        if not scored.any():
            raise InputError(f"{sheet.name}: the evaluated rows have no baseline scores. Check --baseline-score.")
        rows = replace(test.rows, score=scores, predicted=None, segments={}).take(scored)
        return test._replace(rows=rows, ids=None, skipped={"no-score": test.rows.size - rows.size}), bool(scored.all())
    if truth is None and sheet.roles.id:
        truth = Outcomes(sheet.name, sheet.label, sheet.columns.ids, sheet.outcome, sheet.source)
    named = structs.replace(options, score=options.baseline_score or options.score)
    other = _other_file(options.baseline, named, task, truth, HELD_OUT_FIRST)
    if other.rows.score is None:
        raise InputError(f"{other.sheet.name} has no scores to compare with. Name the column with --baseline-score.")
    return _matched(other, test)


def _matched(baseline: Part, test: Part) -> tuple[Part, bool]:
    """Paired where the baseline scored every evaluated case; its other rows then play no part."""
    if baseline.ids is None or test.ids is None:
        return baseline, False
    for part in (baseline, test):
        check_unique(part.sheet.name, part.ids)
    positions = positions_in(test.ids, baseline.ids)
    if (positions < 0).any():
        return baseline, False
    rows = baseline.rows.take(positions)
    if differing := int((rows.outcome != test.rows.outcome).sum()):
        raise InputError(
            f"{baseline.sheet.name} and {test.sheet.name} give different outcomes for {differing:,} of the same ids. "
            "Use the same outcomes; if the ids are only row numbers, drop that column from one file."
        )
    return baseline._replace(rows=replace(test.rows, score=rows.score, predicted=None)), True
