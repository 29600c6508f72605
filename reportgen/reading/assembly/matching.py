"""Finds one model's cases among another's rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.reading.loading.model import Cases
from reportgen.reading.meaning.outputs import Scored
from reportgen.stats.arrays import Integers

# Something for each of the first model's rows, and for each of the other's.
Pair = tuple[Integers, Integers]


class Match(NamedTuple):
    """Another model's rows in the order of the first's."""

    model: Scored
    # Its usable rows that the first lacks; None where the rows were in the same order.
    extra: Cases | None


def matched(first: Scored, other: Scored, repeats: int, by_position: bool) -> Match | None:
    """None where nothing tells which rows are the same case."""
    if _in_same_order(first, other, by_position):
        return Match(other, None)
    positions = _positions_in(first, other, repeats)
    if positions is None:
        return None
    extra = other.has_prediction & (other.cases.outcome.codes >= 0)
    extra[positions[positions >= 0]] = False
    aligned = other.on(first.cases, positions)
    return Match(replace(aligned, has_prediction=aligned.has_prediction & (positions >= 0)), other.cases.take(extra))


def _in_same_order(first: Scored, other: Scored, by_position: bool) -> bool:
    """Whether row by row these are the same cases. Without ids, only if `by_position` may the outcomes tell."""
    own, theirs = first.cases, other.cases
    if own is theirs:
        return True
    if own.ids and theirs.ids:
        same_days = not (own.dates and theirs.dates) or np.array_equal(own.dates.days, theirs.dates.days)
        same = same_days and np.array_equal(own.ids.numbers, theirs.ids.numbers)
    else:
        same = by_position and own.size == theirs.size and _same_counts(own, theirs)
    return same and not _disagreeing(first, other)


def _same_counts(own: Cases, theirs: Cases) -> bool:
    if own.count is None or theirs.count is None:
        return own.count is theirs.count
    return np.array_equal(own.count, theirs.count, equal_nan=True)


def _positions_in(first: Scored, other: Scored, repeats: int) -> Integers | None:
    """For each of the first's rows, the other's row of the same case, or -1. None where the ids cannot tell."""
    own, theirs = first.cases, other.cases
    if not (own.ids and theirs.ids):
        return None
    ids = own.ids.numbers, theirs.ids.numbers
    if max(own.ids.most_rows(), theirs.ids.most_rows()) <= 1:
        return _checked(first, other, _looked_up(*ids))
    if "kind" in (first.origin.roles.id_kind, other.origin.roles.id_kind):
        return None
    keys = _combined(ids, (own.dates.days, theirs.dates.days)) if own.dates and theirs.dates else ids
    positions = _paired_in_turn(keys, own, theirs)
    if np.bincount(keys[0] + 1)[1:].max(initial=0) <= repeats or (np.diff(positions[positions >= 0]) > 0).all():
        return _checked(first, other, positions)
    # An id's rows are in another order. Those with one outcome can stand in for each other, if nothing else differs.
    if own.amounts or own.segments or own.mass() is not None or (own.dates and not theirs.dates):
        return None
    by_outcome = _paired_in_turn(_combined(keys, (first.rows.outcome, other.rows.outcome)), own, theirs)
    fits = np.count_nonzero(by_outcome >= 0) == np.count_nonzero(positions >= 0)
    return by_outcome if fits else _checked(first, other, positions)


def _combined(keys: Pair, more: Pair) -> Pair:
    """One number for each pair of values, on both sides. A key of -1 stays."""
    first, second = np.concatenate(keys).astype(np.int64), np.concatenate(more).astype(np.int64)
    second -= second.min()
    numbers = np.where(first < 0, -1, np.unique(first * (second.max() + 1) + second, return_inverse=True)[1])
    return numbers[: len(keys[0])], numbers[len(keys[0]) :]


def _paired_in_turn(keys: Pair, own: Cases, theirs: Cases) -> Integers:
    """The first row of a key with the first, the second with the second."""
    return _looked_up(*_combined(keys, (_turns(keys[0], own), _turns(keys[1], theirs))))


def _turns(keys: Integers, cases: Cases) -> Integers:
    order = np.lexsort([*(labels.codes for labels in (cases.fold, cases.repeat) if labels), keys])
    turns = np.empty(len(keys), np.intp)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return turns


def _looked_up(own: Integers, theirs: Integers) -> Integers:
    rows = np.full(max(own.max(), theirs.max()) + 2, -1)
    rows[theirs] = np.arange(len(theirs))
    rows[-1] = -1
    return np.asarray(rows[own])


def _disagreeing(first: Scored, other: Scored, positions: Integers | None = None) -> int:
    theirs, known = other.rows.outcome, other.cases.outcome.codes >= 0
    if positions is not None:
        theirs, known = theirs[positions], known[positions] & (positions >= 0)
    return int(np.count_nonzero(known & (first.cases.outcome.codes >= 0) & (first.rows.outcome != theirs)))


def _checked(first: Scored, other: Scored, positions: Integers) -> Integers:
    if differing := _disagreeing(first, other, positions):
        raise InputError(
            f"{described(other)} and {described(first)} give different outcomes for {differing:,} of the same ids. "
            "Use the same outcomes; if the ids are only row numbers, drop that column from one file."
        )
    return positions


def described(model: Scored) -> str:
    return f'"{model.name}" in {model.origin.name}' if model.origin.roles.model_columns else model.origin.name
