"""A table and the settings -> the role of each column."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from reportgen.errors import InputError, quoted
from reportgen.reading import vocabulary
from reportgen.reading.columns import identifiers
from reportgen.reading.columns.features import feature_columns
from reportgen.reading.columns.layouts import Layout, layout_of
from reportgen.reading.columns.outcome import checked_label, find_label
from reportgen.reading.columns.outputs import OutputFinder
from reportgen.reading.columns.roles import ModelColumns, Roles, is_named, named_column
from reportgen.reading.columns.splits import find_split
from reportgen.reading.columns.vectors import with_vectors_spread
from reportgen.reading.formats.table import Table
from reportgen.reading.values.categories import class_reader
from reportgen.reading.values.readers import read_columns
from reportgen.settings.bands import bands_of
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Period, Settings, flag


class KnownOutcomes(NamedTuple):
    """Outcomes that are not in the table: their column's name, and key -> name of their classes."""

    label: str
    classes: dict[str, str]


def assign_roles(table: Table, settings: Settings, elsewhere: KnownOutcomes | None) -> tuple[Table, Roles]:
    """The table comes back with a column for each entry of a vector."""
    layout = layout_of(table)
    table, vectors = with_vectors_spread(table, layout, [*settings.scores, *filter(None, [settings.baseline_score])])
    roles = _named(table, settings, has_label=elsewhere is None)
    if elsewhere is None:
        roles = replace(roles, label=checked_label(table, roles.label or find_label(table, roles.free(table))))
    if settings.split is None:
        roles = replace(roles, split=find_split(table, [*roles.free(table), *roles.segment]))
    roles = _with_cases(table, settings, layout, roles, needs_id=elsewhere is not None)

    @cache
    def all_classes() -> dict[str, str]:
        if elsewhere:
            return elsewhere.classes
        read_columns(table, [reader := class_reader(table, str(roles.label))])
        return reader.categories().present()

    label = elsewhere.label if elsewhere else str(roles.label)
    roles = _with_outputs(roles, OutputFinder(table, layout, vectors, settings, label, not elsewhere, all_classes))
    if settings.count is None and settings.weight is None:
        identifiers.check_for_counts(table, roles.free(table), has_id=bool(roles.id))
    roles = _with_stacking(table, settings, layout, roles)
    return table, replace(roles, features=feature_columns(table, roles, layout, settings))


def _named(table: Table, settings: Settings, has_label: bool) -> Roles:
    def found(columns: tuple[str, ...], option: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(table.find(column, option) for column in columns))

    def column(option: str) -> str | None:
        return table.find(given, flag(option)) if (given := getattr(settings, option)) is not None else None

    scores, answers = found(settings.scores, "--score"), found(settings.predictions, "--predicted")
    baseline = column("baseline_score")
    if (answers and len(scores) > 1) or (scores and len(answers) > 1):
        raise InputError("To compare models, repeat either --score or --predicted, and leave the other out.")
    segments = found(settings.segment, "--segment") + found(settings.protected, "--protected")
    bands = {table.find(name, "--bands"): edges for name, edges in bands_of(settings.bands).items()}
    roles = Roles(
        label=column("label") if has_label else None,
        models=tuple(ModelColumns(score, predicted=each) for score in scores or [None] for each in answers or [None]),
        baseline=ModelColumns(baseline) if baseline else None,
        id=found(settings.ids, "--id"),
        count=named_column(table, settings, "count"),
        weight=column("weight"),
        segment=tuple(dict.fromkeys([*segments, *bands])),
        bands=bands,
        amounts={option: table.find(name, flag(option)) for option, name in settings.amount_columns.items()},
        split=named_column(table, settings, "split"),
        groups=tuple(filter(None, [named_column(table, settings, "group")])),
        fold=named_column(table, settings, "fold"),
        repeat=named_column(table, settings, "repeat"),
        model_columns=tuple(filter(None, [named_column(table, settings, "model_column")])),
        time=named_column(table, settings, "time"),
    )
    outputs = [*(("score", score) for score in scores), *(("predicted", each) for each in answers)]
    others = {"baseline_score": baseline, "count": roles.count, "weight": roles.weight}
    for option, name in [*outputs, *others.items(), *roles.amounts.items()]:
        if roles.label and name == roles.label:
            raise InputError(f"--label and {flag(option)} both name {quoted(name)}. They need a column each.")
    for segment in roles.segment:
        identifiers.check_not_an_id(table, segment, roles.id)
    return roles


def _with_cases(table: Table, settings: Settings, layout: Layout, roles: Roles, needs_id: bool) -> Roles:
    """The fold, repeat, id and time. A column may be one of these and a segment too."""
    free = [*roles.free(table), *roles.segment]
    if settings.fold is None:
        roles = replace(roles, fold=identifiers.find_by_name(free, vocabulary.FOLDS, layout.fold))
    if settings.repeat is None:
        roles = replace(roles, repeat=identifiers.find_by_name(free, vocabulary.REPEATS, layout.repeat))
    if settings.time is None and (reason := _need_for_time(settings)):
        roles = replace(roles, time=identifiers.required_time(table, [*free, *roles.id], reason))
    elif settings.time is None:
        roles = replace(roles, time=next(iter(identifiers.time_columns(table, list(roles.segment))), None))
    if roles.id:
        return roles
    free = [column for column in (*roles.free(table), *roles.groups) if column not in (layout.fold, layout.repeat)]
    if needs_id:
        return replace(roles, id=(identifiers.required_id(table, free, layout),))
    found, kind = identifiers.find_id(table, free, layout)
    return replace(roles, id=(found,), id_kind=kind) if found else roles


def _with_outputs(roles: Roles, finder: OutputFinder) -> Roles:
    """So far the models have only the columns that options name."""
    if len(roles.models) > 1:
        models = tuple(finder.named(model.score, may_be_codes=True) if model.score else model for model in roles.models)
    else:
        models = (finder.single(roles.free(finder.table), roles.models[0].score, roles.models[0].predicted),)
    baseline = finder.named(str(roles.baseline.score), may_be_codes=True) if roles.baseline else None
    return replace(roles, models=models, baseline=baseline)


def _with_stacking(table: Table, settings: Settings, layout: Layout, roles: Roles) -> Roles:
    """The columns that may tell models apart, and those whose rows may belong together."""
    if settings.model_column is None:
        roles = replace(roles, model_columns=identifiers.find_model_columns(table, roles.free(table), layout))
    has_capacity = settings.capacity or settings.review_capacity
    may_be_stacked = roles.model_columns or roles.repeat or (roles.fold and has_capacity)
    if may_be_stacked and not roles.id and (index := identifiers.find_row_numbers(table, roles.free(table))):
        roles = replace(roles, id=(index,), id_kind="row")
    if settings.group is None:
        roles = replace(roles, groups=tuple(filter(identifiers.names_a_person, [*roles.id, *roles.free(table)])))
    return roles


def asked_period(settings: Settings) -> Period | None:
    """The period that the options call for. A capacity for each period sets it too."""
    asked = {"--period": settings.period}
    for option in ("capacity", "review_capacity"):
        if (limit := getattr(settings, option)) is not None:
            asked[f"{flag(option)} {limit}"] = limit_of(limit, flag(option)).per
    given = {option: period for option, period in asked.items() if period}
    if len(set(given.values())) > 1:
        spans = " and ".join(f"{option} goes by the {period}" for option, period in given.items())
        raise InputError(f"{spans}. A report has one period: use the same in both.")
    if given and settings.time is not None and not is_named(settings.time):
        raise InputError(f"{next(iter(given))} needs a time, so it cannot go with --time none.")
    return next(iter(given.values()), None)


def _need_for_time(settings: Settings) -> str | None:
    period = asked_period(settings)
    return None if period is None else "--period" if settings.period else f"A capacity for each {period}"


def insists_on_time(settings: Settings) -> bool:
    return is_named(settings.time) or asked_period(settings) is not None
