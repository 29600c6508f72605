"""Reads every input of a run, and settles the classes that they share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from reportgen.errors import InputError, listed
from reportgen.evaluation.record import Source
from reportgen.reading.candidates import Input, distinct, inputs_of
from reportgen.reading.loading.loader import Loader
from reportgen.reading.loading.model import Model, Origin
from reportgen.reading.loading.outcomes import Outcomes, read_outcomes
from reportgen.reading.meaning.outputs import Scored, scored
from reportgen.reading.meaning.task import Task, settle
from reportgen.reading.values.categories import Categories
from reportgen.settings.options import NONE, Options

BLANK = "(blank)"


@dataclass(frozen=True)
class Gathered:
    """Each model with all of its rows."""

    task: Task
    candidates: list[Scored]
    # From `--train`: none, or one for each candidate.
    train: list[Scored]
    baseline: Scored | None
    sources: dict[str, Source]


def gathered(data: Any, options: Options) -> Gathered:
    inputs = inputs_of(data)
    loader = Loader(len(inputs), has_others=bool(options.truth or options.train or options.baseline))
    truth = read_outcomes(options.truth, options, loader.ids) if options.truth else None
    further = structs.replace(options, baseline_score=None)
    needs_ids = len(inputs) > 1 or bool(options.baseline)
    first = loader.first(
        inputs[0].data, inputs[0].in_messages, further if options.baseline else options, truth, needs_ids
    )
    origin, outcomes = first.models[0].origin, truth or _outcomes_of(first.models[0])
    loaded = [
        first.models,
        *(loader.further(each.data, each.in_messages, further, origin, outcomes) for each in inputs[1:]),
    ]
    roles = ["predictions"] if len(inputs) == 1 else [f"predictions/{each.name}" for each in inputs]
    sources = {role: models[0].origin.source for role, models in zip(roles, loaded, strict=True)}
    if truth:
        sources["truth"] = truth.source

    models = [_named(model, given) for given, each in zip(inputs, loaded, strict=True) for model in each]
    task = settle(models, options)
    models, baseline = _with_blanks_as_wrong(models, first.baseline)
    candidates = _distinctly_named([scored(model, task, options) for model in models])
    # The options for the split and the sheet are about the evaluated file.
    other = structs.replace(further, split=NONE if options.split == NONE else None, sheet=None)
    train = []
    if options.train:
        if any(model.cases.parts and "train" in model.cases.parts.present() for model in candidates):
            raise InputError(f"{origin.name} already has training rows. Leave out --train.")
        trained = loader.further(options.train, "the training data", other, origin, truth, needs_ids=False)
        train = [scored(model, task, options) for model in _for_each_candidate(trained, candidates)]
        sources["train"] = train[0].origin.source
    if options.baseline:
        score = options.baseline_score or (options.score if len(options.scores) == 1 else None)
        baseline = _baseline(loader, structs.replace(other, score=score), origin, outcomes)
        sources["baseline"] = baseline.origin.source
    return Gathered(task, candidates, train, _scored_baseline(baseline, task, options) if baseline else None, sources)


def _with_blanks_as_wrong(candidates: list[Model], baseline: Model | None) -> tuple[list[Model], Model | None]:
    """Where answers are compared, a blank is as wrong as a malformed one, unless no model answered that row."""
    models = [*candidates, *filter(None, [baseline])]
    if len(models) == 1 or any(model.outputs.columns.scores for model in models):
        return candidates, baseline
    are_side_by_side = all(model.cases is models[0].cases for model in models)
    was_put = np.logical_or.reduce([model.outputs.are_given for model in models]) if are_side_by_side else True

    def marked(model: Model) -> Model:
        answers = model.outputs.predicted
        assert answers
        codes = np.where((answers.codes < 0) & was_put, np.int32(len(answers.keys)), answers.codes)
        answers = Categories(codes, [*answers.keys, BLANK], [*answers.names, BLANK])
        return replace(model, outputs=replace(model.outputs, predicted=answers))

    return list(map(marked, candidates)), baseline and marked(baseline)


def _outcomes_of(model: Model) -> Outcomes | None:
    origin, cases = model.origin, model.cases
    return Outcomes(origin.name, origin.source, origin.label, cases.ids, cases.outcome) if cases.ids else None


def _named(model: Model, given: Input) -> Model:
    return replace(model, name=f"{given.name} {model.name}" if model.name else given.name) if given.name else model


def _distinctly_named(models: list[Scored]) -> list[Scored]:
    names = distinct([model.name or model.columns.get("score", ["model"])[0] for model in models])
    return [replace(model, name=name) for model, name in zip(models, names, strict=True)]


def _for_each_candidate(trained: list[Model], candidates: list[Scored]) -> list[Model]:
    if len(trained) == len(candidates) == 1:
        return trained
    by_name = {model.name: model for model in trained}
    if lacking := [model.name for model in candidates if model.name not in by_name]:
        raise InputError(
            f"{trained[0].origin.name} has no predictions of {listed(lacking)}. With several models, give --train the "
            "same score or model columns, or mark the training rows in each file with a split column."
        )
    return [by_name[model.name] for model in candidates]


def _baseline(loader: Loader, options: Options, first: Origin, outcomes: Outcomes | None) -> Model:
    models = loader.further(options.baseline, "the baseline's data", options, first, outcomes)
    if len(models) > 1:
        raise InputError(f"{models[0].origin.name} holds {len(models)} models. Keep the rows of the one in use.")
    return models[0]


def _scored_baseline(model: Model, task: Task, options: Options) -> Scored:
    """That the candidates give a confidence says nothing of a baseline without predicted classes."""
    is_unlike = options.score_kind == "confidence" and model.outputs.predicted is None
    return scored(model, task, structs.replace(options, score_kind=None) if is_unlike else options)
