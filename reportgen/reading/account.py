"""The account that is saved with an evaluation of what was read, and of each choice made on the way."""

from collections.abc import Sequence

import numpy as np

from reportgen.evaluation.record import OwnReading, Reading
from reportgen.reading.assembly.groups import repeated_ids, shared_with_training
from reportgen.reading.assembly.other_splits import Part
from reportgen.reading.assembly.periods import first_and_last_day
from reportgen.reading.assembly.rows import RowsByModel
from reportgen.reading.assembly.selection import Selection, reported_part
from reportgen.reading.columns.roles import is_named
from reportgen.reading.gathering import Gathered
from reportgen.reading.meaning.outputs import Scored
from reportgen.settings.options import Options
from reportgen.stats.estimate import Estimate
from reportgen.stats.ranking import auc_of
from reportgen.stats.sorting import sum_rows

_RECOGNISABLE: list[str] = ["group", "fold", "repeat", "time", "model_column"]


def reading_of(
    inputs: Gathered,
    selection: Selection,
    test: RowsByModel,
    train: Part | None,
    validation: Part | None,
    baseline: Part | None,
    options: Options,
) -> Reading:
    """Rows that were left out or are invalid are counted over all repeats."""
    first, cases, rows = selection.models[0], selection.cases, test.models[0]
    roles, reported, repeats = first.origin.roles, reported_part(inputs.candidates[0]), rows.repeats
    columns = _columns(selection, test)
    invalid = {
        str(model.name): cases.number_of(model.invalid) for model in selection.models if model.invalid is not None
    }
    several = selection.models if len(inputs.candidates) > 1 else []
    ids = cases.ids if roles.id_kind == "case" else None
    is_cross_validated = reported is None and rows.folds is not None
    return Reading(
        sources=inputs.sources,
        columns=columns,
        classes=list(inputs.task.classes.values()),
        positive=inputs.task.positive_name,
        held_out=reported in ("test", "validation") or train is not None or is_cross_validated,
        validated=validation is not None,
        skipped=selection.skipped,
        remarks=_remarks(inputs, selection),
        by_model={str(model.name): OwnReading(model.columns, list(model.remarks)) for model in several},
        unused_columns=len(set(roles.features) - {column for each in columns.values() for column in each}),
        skipped_elsewhere=sum(part.skipped for part in (train, validation, baseline) if part),
        unused_outcomes=first.origin.unused_outcomes,
        outcomes_by_score=_outcomes_by_score(selection.whole),
        shared_ids=shared_with_training(first, train.model, options) // repeats if train else 0,
        repeated_ids=repeated_ids(cases, roles, repeats) if rows.groups is None else 0,
        cases_hash=ids.numbering.hash_of(ids.numbers) if ids and options.model_version else None,
        invalid_predictions={name: number for name, number in invalid.items() if number},
        recognised=[role for role in _RECOGNISABLE if role in columns and not is_named(getattr(options, role))],
        groups=int(rows.groups.max()) + 1 if test.grouped_by and rows.groups is not None else None,
        folds=None if rows.folds is None else round((int(rows.folds.max()) + 1) / repeats),
        repeats=repeats if repeats > 1 else None,
        period=test.period,
        dates=first_and_last_day(cases.dates) if cases.dates else None,
    )


def _outcomes_by_score(model: Scored) -> Estimate | None:
    """Of two classes: the score's AUC for whether a row has an outcome."""
    rows, has_outcome = model.rows, model.cases.outcome.codes >= 0
    if rows.score is None or rows.score.ndim > 1 or has_outcome.all():
        return None
    scored = model.has_prediction
    counts = None if model.cases.count is None else np.nan_to_num(model.cases.count[scored], nan=1)
    sweep = sum_rows(rows.score[scored], has_outcome[scored], [("tp", counts), ("fp", counts)], by_row=False)[0]
    return auc_of(sweep).estimate() if sweep.has_both_classes else None


def _remarks(inputs: Gathered, selection: Selection) -> list[str]:
    origin, models = selection.whole.origin, selection.models
    hashes = {model.origin.source.sha256 for model in inputs.train} - {None}
    are_apart = origin.roles.model_columns or any(
        model.origin.source.sha256 != origin.source.sha256 for model in models
    )
    applying = {
        "training-only": reported_part(inputs.candidates[0]) == "train",
        "one-against-rest": inputs.task.is_one_against_rest,
        "by-position": len(models) > 1 and are_apart and not all(model.cases.ids for model in inputs.candidates),
        "same-file": origin.source.sha256 in hashes,
    }
    own = [remark for model in models for remark in (*model.origin.remarks, *model.remarks)]
    return list(dict.fromkeys(own + [remark for remark, applies in applying.items() if applies]))


def _columns(selection: Selection, test: RowsByModel) -> dict[str, list[str]]:
    origin, rows = selection.whole.origin, test.models[0]
    roles = origin.roles
    outputs: dict[str, list[str]] = {}
    for model in selection.models:
        for role, columns in model.columns.items():
            outputs[role] = list(dict.fromkeys([*outputs.get(role, []), *columns]))
    is_id_used = roles.id_kind == "case" or rows.repeats > 1 or roles.model_columns
    repeat = roles.repeat if selection.resampling.has_column else roles.fold
    others: dict[str, Sequence[str | None]] = {
        "id": roles.id if is_id_used else (),
        "count": [roles.count],
        "weight": [roles.weight],
        "split": [roles.split],
        "baseline_score": roles.baseline.columns[:1] if roles.baseline else (),
        "model_column": roles.model_columns,
        "group": test.grouped_by or [origin.ignored_group],
        "fold": [roles.fold] if rows.folds is not None else (),
        "repeat": [repeat] if rows.repeats > 1 else (),
        "time": [roles.time],
        **{option: [column] for option, column in roles.amounts.items()},
        "segment": roles.segment,
    }
    used = {role: list(filter(None, columns)) for role, columns in others.items() if any(columns)}
    return {"label": [origin.label]} | outputs | used
