"""All of a run's inputs -> Predictions."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from reportgen.errors import InputError, listed
from reportgen.evaluation.record import Reading, Source
from reportgen.reading.candidates import Input, distinct, inputs_of
from reportgen.reading.classes import Task, settle
from reportgen.reading.formats.failures import blaming_the_machine
from reportgen.reading.formats.opening import is_path
from reportgen.reading.groups import Grouping, repeated_ids, shared_with_training
from reportgen.reading.loading import Loader
from reportgen.reading.models import Model, Origin
from reportgen.reading.outcomes import Outcomes, read_outcomes
from reportgen.reading.periods import first_and_last_day, period_of
from reportgen.reading.predictions import ModelRows, Predictions, Rows
from reportgen.reading.roles.assigning import asked_period
from reportgen.reading.roles.roles import is_named
from reportgen.reading.scoring import Scored, scored
from reportgen.reading.selection import (
    Selection,
    common_cases,
    matched,
    part_of,
    reported_part,
    reported_rows,
    rows_of,
    usable_rows,
    with_own_arrays,
)
from reportgen.reading.stacking import resampling_of
from reportgen.settings.options import NONE, Options, Period, flag


def read_predictions(data: Any, options: Options) -> Predictions:
    """`data` is one input, a list of them, or a dict of them by name."""
    period = asked_period(options)
    with blaming_the_machine():
        return _predictions(_read(inputs_of(data), options), options, period)


@dataclass(frozen=True)
class _Inputs:
    task: Task
    candidates: list[Scored]
    # From `--train`, for each candidate.
    train: list[Scored] | None
    baseline: Scored | None
    sources: dict[str, Source]
    # Whether files without ids were given, whose rows only their order can match.
    are_files: bool


def _read(inputs: list[Input], options: Options) -> _Inputs:
    loader = Loader(len(inputs))
    truth = read_outcomes(options.truth, options, loader.ids) if options.truth else None
    own = structs.replace(options, baseline_score=None) if options.baseline else options
    needs_ids = len(inputs) > 1 or bool(options.baseline)
    first, baseline = loader.first(inputs[0].data, inputs[0].in_messages, own, truth, needs_ids)
    origin, outcomes = first[0].origin, truth or _outcomes_of(first[0])
    further = structs.replace(options, baseline_score=None)
    loaded = [first]
    loaded += [
        loader.further(each.data, each.in_messages, further, origin, outcomes, True).models for each in inputs[1:]
    ]
    roles = ["predictions"] if len(inputs) == 1 else [f"predictions/{each.name}" for each in inputs]
    sources = {role: models[0].origin.source for role, models in zip(roles, loaded, strict=True)}
    sources |= {"truth": truth.source} if truth else {}

    models = [_named(model, given) for given, each in zip(inputs, loaded, strict=True) for model in each]
    task = settle(models, options)
    candidates = _distinctly_named([scored(model, task, options) for model in models])
    split = NONE if options.split == NONE else None
    train = None
    if options.train:
        if any(part_of(model, "train") for model in candidates):
            raise InputError(f"{origin.name} already has training rows. Leave out --train.")
        settings = structs.replace(further, split=split, sheet=None)
        trained = loader.further(options.train, "the training data", settings, origin, truth, False).models
        train = [scored(model, task, options) for model in _for_each_candidate(trained, candidates)]
        sources["train"] = train[0].origin.source
    if options.baseline:
        score = options.baseline_score or (options.score if len(options.scores) == 1 else None)
        settings = structs.replace(further, split=split, sheet=None, score=score)
        baseline, *more = loader.further(
            options.baseline, "the baseline's data", settings, origin, outcomes, True
        ).models
        if more:
            raise InputError(f"{baseline.origin.name} holds {len(more) + 1} models. Keep the rows of the one in use.")
        sources["baseline"] = baseline.origin.source
    # What kind of score the candidates give says nothing of the baseline's, unless it is written the same way.
    same_way = baseline and (options.score_kind != "confidence" or baseline.outputs.predicted)
    in_use = (
        scored(baseline, task, options if same_way else structs.replace(options, score_kind=None)) if baseline else None
    )
    return _Inputs(task, candidates, train, in_use, sources, any(is_path(each.data) for each in inputs[1:]))


def _outcomes_of(model: Model) -> Outcomes | None:
    origin, cases = model.origin, model.cases
    return Outcomes(origin.name, origin.source, origin.label, cases.ids, cases.outcome) if cases.ids else None


def _named(model: Model, given: Input) -> Model:
    return replace(model, name=" ".join(filter(None, [given.name, model.name])) or None)


def _distinctly_named(models: list[Scored]) -> list[Scored]:
    names = distinct([model.name or model.columns.get("score", ["model"])[0] for model in models])
    return [replace(model, name=name) for model, name in zip(models, names, strict=True)]


def _for_each_candidate(trained: list[Model], candidates: list[Scored]) -> list[Model]:
    by_name = {model.name: model for model in trained}
    if len(trained) == len(candidates) == 1:
        return trained
    if lacking := [model.name for model in candidates if model.name not in by_name]:
        raise InputError(
            f"{trained[0].origin.name} has no predictions of {listed(lacking)}. With several models, give --train the "
            "same score or model columns, or mark the training rows in each file with a split column."
        )
    return [by_name[model.name] for model in candidates]


class _Part(NamedTuple):
    """Rows beside the test rows: for training, for validation, or an unpaired baseline's."""

    model: Scored
    rows: Rows
    skipped: float


def _on_its_own(model: Scored, options: Options, period: Period | None = None) -> _Part | None:
    if options.weight and model.cases.weight is None:
        raise InputError(f"{model.origin.name} has no column {listed([options.weight])} for --weight. Add it.")
    selection = usable_rows([model], resampling_of(model.cases, model.origin, options, checked=False))
    if selection is None:
        return None
    (rows,), _ = rows_of(selection, options, period)
    return _Part(selection.models[0], rows, sum(selection.skipped.values()))


def _beside_the_test(model: Scored, name: str, options: Options) -> _Part | None:
    """Training rows are only compared, so they can do without amounts. Validation rows tune the rule, and cannot."""
    part = part_of(model, name) if name != reported_part(model) else None
    return _training(part, options) if name == "train" else _validation(part, options)


def _training(model: Scored | None, options: Options) -> _Part | None:
    if model is None:
        return None
    cases = model.cases
    whole = cases.amounts.keys() == options.amount_columns.keys() and not any(
        np.isnan(each).any() for each in cases.amounts.values()
    )
    part = _on_its_own(
        replace(model, cases=replace(cases, dates=None, amounts=cases.amounts if whole else {})), options
    )
    # Whether the test rows are later is asked of all the training rows.
    return part._replace(model=model) if part else None


def _validation(model: Scored | None, options: Options) -> _Part | None:
    if model is None or model.cases.amounts.keys() != options.amount_columns.keys():
        return None
    return _on_its_own(replace(model, cases=replace(model.cases, dates=None)), options)


def _in_all(parts: list[_Part | None]) -> list[_Part]:
    """Models are compared on equal terms."""
    present = [part for part in parts if part]
    return present if len(present) == len(parts) else []


def _predictions(inputs: _Inputs, options: Options, asked: Period | None) -> Predictions:
    test = common_cases(inputs.candidates, options)
    origin = test.models[0].origin
    period = period_of(test.cases.dates, asked, origin) if test.cases.dates else None
    rows, grouping = rows_of(test, options, period)
    if inputs.train:
        train = _in_all([_training(part_of(model, "train") or reported_rows(model), options) for model in inputs.train])
        if not train:
            raise InputError(f"{inputs.train[0].origin.name} has no train rows with both an outcome and a prediction.")
    else:
        train = _in_all([_beside_the_test(model, "train", options) for model in inputs.candidates])
    validation = _in_all([_beside_the_test(model, "validation", options) for model in inputs.candidates])
    candidates = [
        ModelRows(
            str(model.name), rows[at], train[at].rows if train else None, validation[at].rows if validation else None
        )
        for at, model in enumerate(test.models)
    ]
    others = [*train[:1], *validation[:1]]
    baseline, paired = None, False
    if inputs.baseline:
        part, paired = _baseline(inputs, test, rows[0], options, period)
        tuning = _beside_the_test(inputs.baseline, "validation", options) if validation else None
        baseline = ModelRows(_baseline_name(inputs, options), part.rows, validation=tuning.rows if tuning else None)
        others.append(part)
    reading = _reading(inputs, test, rows[0], grouping, period, options)
    same_file = bool(
        inputs.train and origin.source.sha256 and inputs.train[0].origin.source.sha256 == origin.source.sha256
    )
    invalid = {
        str(model.name): model.cases.number_of(model.invalid) / rows[0].repeats
        for model in test.models
        if model.invalid is not None
    }
    reading = structs.replace(
        reading,
        held_out=reading.held_out or bool(train),
        validated=bool(validation),
        remarks=[*reading.remarks, "same-file"] if same_file else reading.remarks,
        skipped_elsewhere=sum(part.skipped for part in others),
        shared_ids=shared_with_training(test.models[0], train[0].model, options) // rows[0].repeats if train else 0,
        invalid_predictions={name: number for name, number in invalid.items() if number},
    )
    return Predictions(reading, candidates, baseline, paired)


def _baseline_name(inputs: _Inputs, options: Options) -> str:
    name = "baseline" if options.baseline or not options.baseline_score else options.baseline_score
    return distinct([*(str(model.name) for model in inputs.candidates), name])[-1]


def _baseline(
    inputs: _Inputs, test: Selection, shared: Rows, options: Options, period: Period | None
) -> tuple[_Part, bool]:
    """Paired where the baseline scored every evaluated case; its other rows then play no part."""
    assert inputs.baseline
    own, first = reported_rows(inputs.baseline), reported_rows(inputs.candidates[0])
    match = matched(first, own, shared.repeats, by_position=not options.baseline)
    if match and match.model.has_prediction[test.kept].all():
        model = match.model if test.kept.all() else match.model.take(test.kept)
        return _Part(model, with_own_arrays(shared, model.rows), 0), True
    lacking = [flag(option) for option in options.amount_columns if option not in own.cases.amounts]
    if lacking or (asked_period(structs.replace(options, period=None)) and not own.cases.dates):
        raise InputError(
            f"{own.origin.name} does not score every evaluated case, so it needs its own column for "
            f"{(lacking or ['--time'])[0]}. Add that, or give both the same cases and ids."
        )
    part = _on_its_own(replace(own, cases=replace(own.cases, segments={})), options, period)
    if part is None:
        raise InputError(f"{own.origin.name}: the evaluated rows have no baseline scores. Check --baseline-score.")
    return part, False


def _reading(
    inputs: _Inputs, test: Selection, rows: Rows, grouping: Grouping | None, period: Period | None, options: Options
) -> Reading:
    """What the test rows tell."""
    first, task, cases = test.models[0], inputs.task, test.cases
    origin, reported = first.origin, reported_part(inputs.candidates[0])
    remarks = [remark for model in test.models for remark in (*model.origin.remarks, *model.remarks)]
    if reported == "train":
        remarks.append("training-only")
    if task.is_one_against_rest:
        remarks.append("one-against-rest")
    if len(test.models) > 1 and not cases.ids and (inputs.are_files or origin.roles.model_columns):
        remarks.append("by-position")
    columns = _columns(inputs, test, origin, grouping, rows)
    recognised = [
        role
        for role in ("group", "fold", "repeat", "time", "model_column")
        if role in columns and not is_named(getattr(options, role))
    ]
    return Reading(
        sources=inputs.sources,
        columns=columns,
        classes=list(task.classes.values()),
        positive=task.positive_name,
        held_out=reported in ("test", "validation") or (reported is None and rows.folds is not None),
        validated=False,
        skipped={reason: number / rows.repeats for reason, number in test.skipped.items()},
        remarks=list(dict.fromkeys(remarks)),
        unused_outcomes=origin.unused_outcomes,
        repeated_ids=0 if rows.groups is not None else repeated_ids(cases, origin.roles, rows.repeats),
        cases_hash=cases.ids.numbering.hash_of(cases.ids.numbers)
        if cases.ids and options.model_version and origin.roles.id_kind == "case"
        else None,
        recognised=recognised,
        groups=int(rows.groups.max()) + 1 if grouping and rows.groups is not None else None,
        folds=None if rows.folds is None else round((int(rows.folds.max()) + 1) / rows.repeats),
        repeats=rows.repeats if rows.repeats > 1 else None,
        period=period,
        dates=first_and_last_day(cases.dates) if cases.dates else None,
    )


def _columns(
    inputs: _Inputs, test: Selection, origin: Origin, grouping: Grouping | None, rows: Rows
) -> dict[str, list[str]]:
    roles = origin.roles
    outputs: dict[str, list[str]] = {}
    for model in test.models:
        for role, columns in model.columns.items():
            outputs[role] = list(dict.fromkeys([*outputs.get(role, []), *columns]))
    is_id_used = roles.id_kind == "case" or rows.repeats > 1 or roles.model_columns
    repeat = roles.repeat if test.resampling.has_column else roles.fold
    named: dict[str, Any] = {
        "id": roles.id if is_id_used else (),
        "count": [roles.count],
        "weight": [roles.weight],
        "split": [roles.split],
        "baseline_score": roles.baseline.columns[:1] if roles.baseline else (),
        "model_column": roles.model_columns,
        "group": grouping.columns if grouping else [origin.ignored_group],
        "fold": [roles.fold] if rows.folds is not None else (),
        "repeat": [repeat] if rows.repeats > 1 else (),
        "time": [roles.time],
        **{option: [column] for option, column in roles.amounts.items()},
        "segment": roles.segment,
    }
    return (
        {"label": [origin.label]} | outputs | {role: list(columns) for role, columns in named.items() if any(columns)}
    )
