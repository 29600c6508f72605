"""Rows that score the same cases again, as those of several models do in one file."""

import math
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.columns.roles import is_named
from reportgen.reading.loading.model import Cases, Model, Origin
from reportgen.reading.predictions import Labels
from reportgen.reading.values.categories import Categories
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Integers

# The share of the rows whose cases must be there under every value. A model may have failed on a few.
RECURRING = 0.9
# Short of that, it is worth asking where two values share this many of their rows, and few of those disagree.
MAYBE_RECURRING, MAYBE_DISAGREEING = 0.5, 0.02
# With fewer rows under each value, the same outcomes under each can be chance.
TELLING_ROWS = 10


def rows_by_value(values: Labels) -> list[Integers]:
    """For each value that occurs."""
    order = np.argsort(values.codes, kind="stable")
    ends = np.cumsum(np.bincount(values.codes.astype(np.intp) + 1))
    return [rows for rows in np.split(order, ends[:-1])[1:] if len(rows)]


def cases_recur(cases: Cases, stacks: list[Integers], share: float, disagreeing: float = 0) -> bool:
    """Whether this share of the rows have an id that is under each value, with the same outcomes."""
    if cases.ids is None or len(stacks) < 2 or cases.ids.most_rows() < len(stacks):
        return False
    ids, size = cases.ids.numbers + 1, len(cases.ids.numbering) + 1
    # Squared, so that the outcomes 1 and 3 of one id do not add up to the same as 2 and 2.
    marks = (cases.outcome.codes + 2.0) ** 2
    rows, sums = np.bincount(ids[stacks[0]], minlength=size), np.bincount(ids[stacks[0]], marks[stacks[0]], size)
    everywhere, differing = rows > 0, np.zeros(size, bool)
    for stack in stacks[1:]:
        everywhere &= np.bincount(ids[stack], minlength=size) == rows
        differing |= np.bincount(ids[stack], marks[stack], size) != sums
    recurring = rows[1:][everywhere[1:]].sum() * len(stacks)
    agree = np.count_nonzero(everywhere & differing) <= disagreeing * np.count_nonzero(everywhere)
    return bool(agree and recurring >= share * sum(map(len, stacks)))


def look_stacked(cases: Cases, stacks: list[Integers]) -> bool:
    """Without ids, all that shows is that each value has just as many of each outcome."""
    codes, counts = cases.outcome.codes + 1, cases.count
    tallies = [np.bincount(codes[rows], None if counts is None else np.nan_to_num(counts[rows])) for rows in stacks]
    same = all(np.array_equal(tally, tallies[0]) for tally in tallies)
    return len(stacks) > 1 and same and tallies[0].sum() >= TELLING_ROWS


def has_ids(cases: Cases, origin: Origin) -> bool:
    return cases.ids is not None and origin.roles.id_kind == "case"


def unstacked(model: Model, candidates: dict[str, Categories], settings: Settings) -> list[Model]:
    """A model for each value of the model column, if there is one."""
    origin, cases, named = model.origin, model.cases, is_named(settings.model_column)
    question = None
    for columns in _choices(model, candidates, named):
        names = model_names(columns, always_bare=named)
        if named and (names.codes < 0).any():
            raise InputError(f"{origin.name}: some rows have no model in {quoted(*columns)}. Fill it in.")
        stacks = rows_by_value(names) if (names.codes >= 0).all() else []
        recur = cases_recur(cases, stacks, RECURRING)
        if named or recur:
            limits.check_models(len(stacks))
            whole = _with_model_columns(model, tuple(columns), index_names_cases=recur)
            return [_named(whole.take(rows), names.names[names.codes[rows[0]]]) for rows in stacks]
        if stacks and _may_be_models(model, stacks):
            question = question or _question(model, next(iter(columns)))
    if question:
        raise question
    return [_with_model_columns(model, (), index_names_cases=bool(origin.roles.repeat or origin.roles.fold))]


def _choices(model: Model, candidates: dict[str, Categories], named: bool) -> list[dict[str, Categories]]:
    """The columns that vary, together and then each alone. None can have more values than a case has rows."""
    if named or not candidates:
        return [candidates] if candidates else []
    ids = model.cases.ids
    if ids and has_ids(model.cases, model.origin) and ids.most_rows() < 2:
        return []
    most = ids.most_rows() if ids and len(candidates) > 1 and has_ids(model.cases, model.origin) else math.inf
    varying = {column: values for column, values in candidates.items() if 1 < len(values.keys) <= most}
    alone = [{column: values} for column, values in varying.items()]
    return [varying, *alone] if len(varying) > 1 else alone


def _may_be_models(model: Model, stacks: list[Integers]) -> bool:
    if not has_ids(model.cases, model.origin):
        return look_stacked(model.cases, stacks)
    largest = sorted(stacks, key=len)[-2:]
    return len(largest[0]) >= TELLING_ROWS and cases_recur(model.cases, largest, MAYBE_RECURRING, MAYBE_DISAGREEING)


def _question(model: Model, column: str) -> InputError:
    cases = (
        "Their cases or outcomes differ in part" if has_ids(model.cases, model.origin) else "There is no --id to tell"
    )
    return InputError(
        f"{model.origin.name}: does {quoted(column)} name models that scored the same cases? {cases}. "
        f"If so, pass --model-column {quoted(column)}. If not, pass --model-column none."
    )


def _with_model_columns(model: Model, columns: tuple[str, ...], index_names_cases: bool) -> Model:
    """A frame's index that runs on through the rows is no id."""
    roles, cases = replace(model.origin.roles, model_columns=columns), model.cases
    if roles.id_kind == "row" and not index_names_cases:
        roles, cases = replace(roles, id=()), replace(cases, ids=None)
    return replace(model, cases=cases, origin=replace(model.origin, roles=roles))


def _named(model: Model, name: str) -> Model:
    return replace(model, name=f"{name} {model.name}" if model.name else name)


def model_names(columns: dict[str, Categories], always_bare: bool) -> Labels:
    """`forest`; for tuning settings, `mtry=2, splitrule=gini`."""
    codes, names = np.zeros(1, np.intp), [""]
    for column, values in columns.items():
        own = values.in_order()
        is_a_setting = (
            not always_bare and "model" not in column.casefold() and not any(name[0].isalpha() for name in own.names)
        )
        written = [f"{column}={name}" if is_a_setting else name for name in own.names]
        if len(columns) == 1:
            return Labels(own.codes, written)
        # A setting may not apply to every model.
        pairs, codes = np.unique(codes * (len(written) + 1) + own.codes + 1, return_inverse=True)
        parts = [(names[pair // (len(written) + 1)], ["", *written][pair % (len(written) + 1)]) for pair in pairs]
        names = [", ".join(filter(None, each)) for each in parts]
    return Labels(codes, names)
