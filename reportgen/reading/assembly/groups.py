"""Which rows belong together, and whether training and test rows do."""

from typing import NamedTuple

import numpy as np

from reportgen.reading.columns.identifiers import names_a_person
from reportgen.reading.columns.roles import Roles, is_named
from reportgen.reading.limits import FEWEST_GROUPS
from reportgen.reading.loading.model import Cases
from reportgen.reading.meaning.outputs import Scored
from reportgen.reading.values.dates import MOST_UNDATED, NO_DAY
from reportgen.reading.values.ids import Ids
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats, Integers


class Grouping(NamedTuple):
    columns: tuple[str, ...]
    ids: Ids


def _without_blanks(ids: Ids) -> Ids:
    blank = ids.numbering.stand_for_blank()
    return Ids(np.where(blank[ids.numbers], -1, ids.numbers), ids.numbering) if blank[:-1].any() else ids


def _without_stand_ins(ids: Ids, cases: Cases) -> Ids:
    """An id that most rows share, among many others, names nobody in particular."""
    ids = _without_blanks(ids)
    sizes = _sizes(ids, cases)
    if np.count_nonzero(sizes) <= FEWEST_GROUPS or 2 * sizes.max() <= cases.number_of(np.ones(cases.size, bool)):
        return ids
    return Ids(np.where(ids.numbers == sizes.argmax(), -1, ids.numbers), ids.numbering)


def _sizes(ids: Ids, cases: Cases) -> Floats:
    return np.asarray(ids.tally() if cases.count is None else np.bincount(ids.numbers + 1, cases.count)[1:])


def grouping_of(cases: Cases, roles: Roles, settings: Settings, repeats: int) -> Grouping | None:
    """The named column; or, of those that repeat, the one with the largest groups."""
    candidates: dict[tuple[str, ...], Ids] = {(column,): ids for column, ids in cases.groups.items()}
    if settings.group is not None:
        return next((Grouping(columns, _without_blanks(ids)) for columns, ids in candidates.items()), None)
    if cases.ids and roles.id_kind != "row":
        candidates[roles.id] = cases.ids
    repeating = [
        Grouping(columns, _without_stand_ins(ids, cases))
        for columns, ids in candidates.items()
        if ids.most_rows() > repeats
    ]
    fitting = [each for each in repeating if each.ids.most_rows() > repeats and _number_of(each.ids) >= FEWEST_GROUPS]
    return min(fitting, key=lambda each: _number_of(each.ids), default=None)


def people_of(cases: Cases, roles: Roles) -> Grouping | None:
    """The person or case behind each row, where one has several rows; whatever the rows are grouped by."""
    candidates = [Grouping((column,), ids) for column, ids in cases.groups.items() if names_a_person(column)]
    if cases.ids and roles.id_kind == "case":
        candidates.append(Grouping(roles.id, cases.ids))
    repeating = [each._replace(ids=_without_blanks(each.ids)) for each in candidates if each.ids.most_rows() > 1]
    return min(repeating, key=lambda each: _number_of(each.ids), default=None)


def _number_of(ids: Ids) -> int:
    return int(np.count_nonzero(ids.tally()) + np.count_nonzero(ids.numbers < 0))


def group_numbers(ids: Ids, model: Scored, cases: Integers | None) -> Integers:
    """From 0, by the ids' own order. A row without one is on its own, with any repeats of its case."""
    ordered = ids.numbering.in_order(np.flatnonzero(ids.tally()))
    by_id = np.empty(len(ids.numbering) + 1, np.int32)
    by_id[ordered] = np.arange(len(ordered))
    numbers = by_id[ids.numbers]
    if (blank := np.flatnonzero(ids.numbers < 0)).size:
        if cases is not None and (cases[blank] >= 0).all():
            numbers[blank] = len(ordered) + np.unique(cases[blank], return_inverse=True)[1]
        else:
            rows = model.rows.take(blank)
            own = [np.atleast_2d(values)[0] for values in (rows.score, rows.predicted) if values is not None]
            numbers[blank[np.lexsort([*own, rows.outcome])]] = len(ordered) + np.arange(len(blank))
    return np.asarray(numbers)


def repeated_ids(cases: Cases, roles: Roles, repeats: int) -> int:
    """The rows whose id an earlier row of the same repeat has too."""
    if cases.ids is None or cases.count is not None or roles.id_kind != "case" or cases.ids.most_rows() <= repeats:
        return 0
    return int(np.maximum(_without_blanks(cases.ids).tally() - repeats, 0).sum()) // repeats


def shared_with_training(test: Scored, train: Scored, settings: Settings) -> int:
    """The test rows whose case or person the training rows have too, unless all test rows are later."""
    own, theirs = test.cases, train.cases
    if _is_later(own, theirs):
        return 0
    pairs = [
        (ids, theirs.groups[column])
        for column, ids in own.groups.items()
        if column in theirs.groups and _is_about_people(column, ids, settings)
    ]
    if own.ids and theirs.ids and test.origin.roles.id_kind == train.origin.roles.id_kind == "case":
        pairs.append((own.ids, theirs.ids))
    shared = np.zeros(own.size, bool)
    for ids, others in pairs:
        if (rows := _shared(ids, others, own, theirs)).any() and not _are_unrelated_row_numbers(
            ids, others, test, train
        ):
            shared |= rows
    return round(own.number_of(shared))


def _is_about_people(column: str, ids: Ids, settings: Settings) -> bool:
    """A model is used at the sites or shops that it was trained at, so sharing those is no leak."""
    return names_a_person(column) and (is_named(settings.group) or _number_of(_without_blanks(ids)) >= FEWEST_GROUPS)


def _shared(ids: Ids, others: Ids, own: Cases, theirs: Cases) -> Booleans:
    """In a cross-validation, each case is trained on in the other folds."""
    if not ids.among(others).any():
        return np.zeros(own.size, bool)
    ids = _without_blanks(ids)
    own_keys, their_keys = ids.numbers.astype(np.int64), others.numbers.astype(np.int64)
    for mine, other in ((own.fold, theirs.fold), (own.repeat, theirs.repeat)):
        if mine and other and mine.names == other.names:
            size = len(mine.names) + 1
            own_keys, their_keys = own_keys * size + mine.codes + 1, their_keys * size + other.codes + 1
    return np.isin(own_keys, their_keys) & (ids.numbers >= 0)


def _is_later(test: Cases, train: Cases) -> bool:
    if not (test.dates and train.dates) or np.mean(train.dates.days == NO_DAY) > MOST_UNDATED:
        return False
    first, last = test.dates.days.min(), train.dates.days.max()
    # A split at some moment of a day leaves that day on both sides.
    within_a_day = test.dates.has_clock and train.dates.days.min() < last < test.dates.days.max()
    return bool(first > last or (first == last and within_a_day))


def _are_unrelated_row_numbers(ids: Ids, others: Ids, test: Scored, train: Scored) -> bool:
    """Row numbers that start again name the same cases only if the outcomes match too."""
    if not all(each.numbering.are_row_numbers(each.numbers) for each in (ids, others)):
        return False
    by_id, shared = np.zeros(len(ids.numbering), train.rows.outcome.dtype), ids.among(others)
    by_id[others.numbers] = train.rows.outcome
    own, theirs = test.rows.outcome[shared], by_id[ids.numbers[shared]]
    # The commonest outcome would match by chance.
    commonest = np.bincount(own).argmax()
    telling = (own != commonest) | (theirs != commonest)
    return bool((own == theirs)[telling].sum() < max(5, 0.9 * telling.sum()))
