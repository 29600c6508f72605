"""One input -> its models: assigns the roles, reads those columns in one pass, and checks what needs a line number."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from reportgen.errors import InputError, listed, quoted
from reportgen.evaluation.record import Source
from reportgen.reading import vocabulary
from reportgen.reading.columns.assigning import KnownOutcomes
from reportgen.reading.columns.outcome import find_label
from reportgen.reading.columns.questions import roles_or_questions
from reportgen.reading.columns.roles import Roles, is_named
from reportgen.reading.formats.opening import open_table
from reportgen.reading.formats.table import Table
from reportgen.reading.loading.class_names import known_outcomes, respelled, with_codes_named
from reportgen.reading.loading.model import Cases, Model, Origin, Outputs
from reportgen.reading.loading.outcomes import Outcomes
from reportgen.reading.loading.role_readers import CaseReaders, OutputReaders, decimals_of
from reportgen.reading.loading.stacking import unstacked
from reportgen.reading.loading.unused_columns import check_unused_columns
from reportgen.reading.spelling import key, slug
from reportgen.reading.values.ids import Numbering
from reportgen.reading.values.readers import read_columns
from reportgen.settings.options import NONE, Settings


class Loaded(NamedTuple):
    models: list[Model]
    # From `--baseline-score`.
    baseline: Model | None


@dataclass
class Loader:
    """Reads the inputs of one run, in which equal ids get equal numbers."""

    # How many hold candidates, and whether there are any others.
    inputs: int
    has_others: bool
    ids: Numbering = field(default_factory=Numbering)
    groups: dict[str, Numbering] = field(default_factory=lambda: defaultdict(Numbering))

    def first(self, data: Any, name: str, settings: Settings, truth: Outcomes | None, needs_ids: bool) -> Loaded:
        with open_table(data, settings, name) as (table, source):
            settings = _with_own_scores(table, settings) if self.inputs > 1 else settings
            return self._loaded(table, source, settings, truth, needs_ids)

    def further(
        self, data: Any, name: str, settings: Settings, first: Origin, outcomes: Outcomes | None, needs_ids: bool = True
    ) -> list[Model]:
        """Another input on the same cases. It takes the `outcomes` if it has none, and needs only its own scores."""
        with open_table(data, settings, name) as (table, source):
            settings = _as_far_as_present(table, _with_own_scores(table, settings), first.roles)
            truth = None if _has_outcomes(table, settings, first.roles) else outcomes
            return self._loaded(table, source, settings, truth, needs_ids).models

    def _keeps_ids(self, roles: Roles, settings: Settings) -> bool:
        is_matched = self.inputs > 1 or self.has_others or roles.model_columns or roles.repeat
        return bool(is_matched or settings.model_version or is_named(settings.group))

    def _loaded(
        self, table: Table, source: Callable[[], Source], settings: Settings, truth: Outcomes | None, needs_ids: bool
    ) -> Loaded:
        elsewhere = KnownOutcomes(truth.label, truth.values.present()) if truth else None
        table, roles = roles_or_questions(table, settings, elsewhere)
        origin = Origin(table.name, Source(), roles, truth.label if truth else str(roles.label))
        if roles.weight is None and any(slug(column) in vocabulary.WEIGHTS for column in roles.free(table)):
            origin = origin.remarking("unused-weights")
        given = table
        if table.engine and settings.weak_spots:
            raise InputError("--weak-spots needs single rows. Write them to Parquet, or collect them in a frame.")
        if table.engine:
            table, roles, origin = _counted(table, origin, settings, needs_ids or bool(truth))

        decimals = decimals_of(table, roles, settings)
        case_readers = CaseReaders(table, roles, settings, decimals, self._keeps_ids(roles, settings))
        output_readers = [OutputReaders(table, columns, decimals) for columns in roles.outputs]
        if read_columns(table, [*case_readers.all(), *(each for readers in output_readers for each in readers.all())]):
            origin = origin.remarking("totals-row")
        cases, unused = case_readers.cases(self.ids, self.groups, truth)
        origin = replace(origin, source=source(), roles=_borne_out(origin.roles, cases), unused_outcomes=unused)

        models = _in_the_same_terms(origin, cases, [readers.outputs() for readers in output_readers], settings)
        for model in models:
            _check_rows(model, table, roles, settings)
        check_unused_columns(given, origin.roles, models[0], settings, decimals)
        stacks = [unstacked(model, case_readers.model_names(), settings) for model in models]
        candidates = [model for stack in stacks[: len(roles.models)] for model in stack]
        return Loaded(candidates, stacks[-1][0] if roles.baseline else None)


def _counted(table: Table, origin: Origin, settings: Settings, needs_ids: bool) -> tuple[Table, Roles, Origin]:
    """The origin keeps the user's own count and weight, which the engine has summed into columns of ours."""
    from reportgen.reading.loading.counting import counted

    counts = counted(table, origin.roles, settings, needs_ids)
    roles = replace(origin.roles, id=counts.roles.id, groups=counts.roles.groups)
    origin = replace(origin, roles=roles, ignored_group=counts.ignored_group).remarking(*counts.remarks)
    return counts.table, counts.roles, origin


def _borne_out(roles: Roles, cases: Cases) -> Roles:
    """Without the roles that the values contradict. A column called `split` may have numbered the folds."""
    return replace(
        roles,
        split=roles.split if cases.parts else None,
        fold=(roles.fold or roles.split) if cases.fold else None,
        time=roles.time if cases.dates else None,
    )


def _in_the_same_terms(origin: Origin, cases: Cases, outputs: list[Outputs], settings: Settings) -> list[Model]:
    outcome = known_outcomes(cases.outcome, outputs, settings)
    named = with_codes_named(outcome, settings.classes)
    cases, origin = replace(cases, outcome=named or outcome), replace(origin, has_named_codes=named is not None)
    observed, are_several = cases.outcome.present(), len(origin.roles.models) > 1
    return [
        respelled(Model(each.columns.name if are_several else None, origin, cases, each), observed, settings)
        for each in outputs
    ]


def _has_outcomes(table: Table, settings: Settings, first: Roles) -> bool:
    """Beside a file of outcomes, a column named like them holds the predictions."""
    outputs = {table.lookup(column) for model in first.models for column in model.columns}
    free = [column for column in table.columns if column not in outputs]
    label = table.lookup(settings.label) if settings.label else find_label(table, free)
    return label is not None and label in free and not any(number % 1 for number in table.sample_numbers(label) or [])


def _with_own_scores(table: Table, settings: Settings) -> Settings:
    """Of a `--score` for each of several files, the ones that this file has."""
    return structs.replace(settings, score=tuple(filter(table.lookup, settings.scores)) or settings.score)


def _as_far_as_present(table: Table, settings: Settings, first: Roles) -> Settings:
    """The first input's roles, for those of its columns that this one has too."""

    def present(column: str | None) -> str | None:
        return column if column and table.lookup(column) else None

    def optional(given: str | None) -> str | None:
        return present(given) if is_named(given) else given

    ids = first.id if first.id_kind == "case" and all(map(present, first.id)) else settings.ids
    return structs.replace(
        settings,
        id=ids or None,
        predicted=tuple(filter(present, settings.predictions)) or None,
        weight=present(settings.weight),
        segment=(),
        bands=(),
        weak_spots=False,
        ignore=(),
        protected=(),
        time=present(first.time) or NONE,
        period=None,
        capacity=None,
        review_capacity=None,
        **{
            option: optional(getattr(settings, option))
            for option in ("split", "group", "fold", "repeat", "model_column")
        },
        **{option: present(column) for option, column in settings.amount_columns.items()},
    )


def _check_rows(model: Model, table: Table, roles: Roles, settings: Settings) -> None:
    cases, given = model.cases, (model.cases.outcome.codes >= 0) & model.outputs.are_given
    if not given.any():
        columns = listed([model.origin.label, model.outputs.columns.columns[0]])
        raise InputError(f"{table.name} has no rows with both an outcome and a prediction. Check {columns}.")
    for role, column, values in (("count", roles.count, cases.count), ("weight", roles.weight, cases.weight)):
        if column and values is not None:
            if (lacking := np.isnan(values) & given).any():
                raise table.bad_cell(int(np.argmax(lacking)), column, f"the {role} is missing. Fill it in.")
            if not model.complete.any():
                raise InputError(f"{table.name} has no rows left: every {role} in {quoted(column)} is 0.")
    if roles.label:
        _check_for_headers(model, table, roles.label)
        if settings.positive is None:
            _check_for_strays(model, table, roles.label)


def _check_for_headers(model: Model, table: Table, label: str) -> None:
    """An exact repeat of the header is passed over. One in another order means that the columns changed places."""
    outcome, predicted = model.cases.outcome, model.outputs.predicted
    names = set(map(key, table.columns))
    if predicted and key(label) in {*outcome.keys, *predicted.keys}:
        rows = outcome.among(names) & predicted.among(names)
        if 0 < np.count_nonzero(rows) < len(rows) / 10 and not set(outcome.keys) <= names:
            problem = "this is a second header that differs from the first. Give all parts the same columns."
            raise table.bad_cell(int(np.argmax(rows)), label, problem)


def _check_for_strays(model: Model, table: Table, label: str) -> None:
    """Beside one score and a pair such as 0/1, an outcome such as "maybe" is a slip, and its line is worth giving."""
    outcome, present = model.cases.outcome, model.observed
    if len(present) <= 2 or model.outputs.score is None:
        return
    strays = {each for each in present if vocabulary.polarity(each) is None}
    rows = outcome.among(strays) & model.complete
    if {True, False} <= set(map(vocabulary.polarity, present)) and 0 < rows.sum() <= max(1, 0.05 * len(rows)):
        row, usual = int(np.argmax(rows)), [name for each, name in sorted(present.items()) if each not in strays]
        value = quoted(outcome.names[outcome.codes[row]])
        problem = f"{value} is not one of {listed(usual)}. Correct it; if it is a class of its own, pass --positive."
        raise table.bad_cell(row, label, problem)
