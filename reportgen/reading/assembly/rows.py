"""The selected cases -> each model's `Rows`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.reading.assembly.groups import Grouping, group_numbers, grouping_of, people_of
from reportgen.reading.assembly.periods import periods_of
from reportgen.reading.assembly.resampling import Resampling
from reportgen.reading.assembly.selection import Selection
from reportgen.reading.loading.model import Cases
from reportgen.reading.meaning.outputs import Scored
from reportgen.reading.predictions import Rows
from reportgen.settings.options import Period, Settings
from reportgen.stats.arrays import Floats, Integers, summable


class RowsByModel(NamedTuple):
    # Alike but for the scores and predicted classes.
    models: list[Rows]
    grouped_by: tuple[str, ...]
    period: Period | None


def rows_of(selection: Selection, settings: Settings, period: Period | None) -> RowsByModel:
    first, cases, resampling = selection.models[0], selection.cases, selection.resampling
    grouping = grouping_of(cases, first.origin.roles, settings, resampling.repeats)
    weight, squares = _weights(cases)
    groups, people = _groups(first, grouping, resampling), people_of(cases, first.origin.roles)
    person_numbers = None
    if people:
        is_the_grouping = grouping is not None and grouping.columns == people.columns
        person_numbers = groups if is_the_grouping else group_numbers(people.ids, first, resampling.cases)
    shared = Rows(
        first.rows.outcome,
        count=cases.count,
        weight=weight,
        squares=squares,
        groups=groups,
        people=person_numbers,
        repeats=resampling.repeats,
        folds=resampling.fold_numbers(),
        periods=periods_of(cases.dates, period) if cases.dates and period else None,
        amounts=cases.amounts,
        segments=cases.segments,
    )
    models = [with_own_arrays(shared, model.rows) for model in selection.models]
    return RowsByModel(models, grouping.columns if grouping else (), period)


def with_own_arrays(shared: Rows, own: Rows) -> Rows:
    return replace(shared, score=own.score, predicted=own.predicted, confidence=own.confidence)


def _weights(cases: Cases) -> tuple[Floats | None, Floats | None]:
    if cases.weight is None or (mass := cases.mass()) is None:
        return None, None
    return summable(mass), summable(mass * cases.weight if cases.squares is None else cases.squares, np.ceil)


def _groups(model: Scored, grouping: Grouping | None, resampling: Resampling) -> Integers | None:
    if grouping:
        return group_numbers(grouping.ids, model, resampling.cases)
    if resampling.cases is None:
        return None
    if model.cases.ids and np.array_equal(model.cases.ids.numbers, resampling.cases):
        return group_numbers(model.cases.ids, model, None)
    return np.asarray(np.unique(resampling.cases, return_inverse=True)[1])
