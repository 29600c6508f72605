"""Keeps all of a report's sets of cases apart, so that nobody shows where one is subtracted from another.

Any set differs from the sets of another breakdown that lie within it by no case, or by at least ten.
"""

from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.breakdowns.pooling import (
    FEWEST_CASES,
    Partition,
    cases_in,
    in_large_enough_runs,
    in_runs,
    periods_of,
    segments_of,
    with_set_pooled,
)
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Booleans, Floats, Integers
from reportgen.stats.blurring import FEWEST_AMOUNTS

# Of the cases in either of two sets.
MOSTLY = 0.7


class Breakdowns(NamedTuple):
    periods: Partition | None
    segments: dict[str, Partition]
    # The columns whose counts must be rounded, as pooling could not keep them apart from an earlier breakdown.
    rounded: set[str]

    @property
    def exact(self) -> list[Partition]:
        """The periods first."""
        columns = [each for column, each in self.segments.items() if column not in self.rounded]
        return [each for each in (self.periods, *columns) if each and each.names]


def breakdowns_of(rows: Rows) -> Breakdowns:
    found = Breakdowns(periods_of(rows) if rows.periods else None, {}, set())
    for column in rows.segments:
        found = _with_column(found, column, segments_of(rows, column), rows)
    return found


def _with_column(earlier: Breakdowns, column: str, segments: Partition, rows: Rows) -> Breakdowns:
    """Where a pool of leftovers makes the difference, it takes in more. Otherwise the new column is rounded."""
    found = earlier._replace(segments=earlier.segments | {column: segments})
    unsettled = [segments] if segments.names else []
    while unsettled:
        changed = unsettled.pop()
        others = [each for each in found.exact if each is not changed]
        clash = next((clash for other in others for clash in _clashes(changed, other, rows)), None)
        if clash is None:
            continue
        if clash.to_pool is None:
            return Breakdowns(earlier.periods, earlier.segments | {column: segments}, earlier.rounded | {column})
        pooled = with_set_pooled(clash.inner, clash.to_pool)
        found = found._replace(
            segments={name: pooled if each is clash.inner else each for name, each in found.segments.items()}
        )
        unsettled = [each for each in (*unsettled, changed) if each is not clash.inner] + [pooled]
    return found


class Clash(NamedTuple):
    """A set that differs by only a few cases from the sets of the `inner` breakdown that lie mostly within it."""

    inner: Partition
    # The smallest of those, where the few cases are in the inner breakdown's pool.
    to_pool: int | None


def _clashes(first: Partition, second: Partition, rows: Rows) -> list[Clash]:
    shared, clashes = _shared(first, second, rows), []
    for overlap, inner in ((shared, second), (shared.T, first)):
        is_within = 2 * overlap > overlap.sum(axis=0)
        for outer in np.flatnonzero(_are_few(_least_differences(overlap), FEWEST_CASES)):
            within = np.flatnonzero(is_within[outer])
            can_pool = inner.pool is not None and overlap[outer, inner.pool] > 0 and inner.pool not in within
            smallest = int(within[overlap[outer, within].argmin()]) if can_pool and len(within) else None
            clashes.append(Clash(inner, smallest))
    # Pooling may settle the others too.
    return sorted(clashes, key=lambda clash: clash.to_pool is None)


def _shared(first: Partition, second: Partition, rows: Rows) -> Floats:
    """The cases in each pair of sets."""
    shape = len(first.names), len(second.names)
    return cases_in(first.codes.astype(np.int32) * shape[1] + second.codes, shape[0] * shape[1], rows).reshape(shape)


def mostly_the_same(breakdowns: Breakdowns, rows: Rows) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """For a segment's column and value: those of the other columns' segments that have mostly the same cases."""
    alike: dict[tuple[str, str], list[tuple[str, str]]] = {}
    named = [(column, each) for column, each in breakdowns.segments.items() if each.names]
    for (column, first), (other, second) in combinations(named, 2):
        both = _shared(first, second, rows)
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        for own, theirs in np.argwhere(both >= MOSTLY * np.maximum(either, 1)).tolist():
            alike.setdefault((column, first.names[own]), []).append((other, second.names[theirs]))
            alike.setdefault((other, second.names[theirs]), []).append((column, first.names[own]))
    return alike


def _least_differences(overlap: Floats, is_told: Any = True) -> Floats:
    """For each row's set: the fewest cases by which it differs from any choice of the columns' sets that are told."""
    outside = overlap.sum(axis=0) - overlap
    return np.asarray(np.where(is_told, np.minimum(overlap, outside), overlap).sum(axis=1))


def _are_few(cases: Floats, fewest: float) -> Booleans:
    return np.asarray((cases > 1e-9) & (cases < fewest - 1e-9))


def grades_apart(codes: Integers, length: int, others: Breakdowns, rows: Rows) -> Integers:
    """The edges, among these grades, of runs that are large enough and that clash with no other breakdown."""
    edges, codes = in_large_enough_runs(codes, length, rows)
    while len(edges) > 2:
        grades = Partition([""] * (len(edges) - 1), codes)
        clashing = [grade for other in others.exact for grade in _clashing_grades(_shared(grades, other, rows))]
        if not clashing:
            break
        kept = [edge for edge in range(len(edges)) if edge != min(clashing[0] + 1, len(edges) - 2)]
        edges, codes = edges[kept], in_runs(codes, kept)
    return edges


def _clashing_grades(overlap: Floats) -> list[int]:
    """Those that nearly equal some sets, and those that a set's edge nearly misses."""
    nearly_missed = np.minimum(overlap, overlap.sum(axis=1, keepdims=True) - overlap)
    sets = _are_few(_least_differences(overlap.T), FEWEST_CASES)
    grades = _are_few(_least_differences(overlap), FEWEST_CASES) | (nearly_missed[:, sets] > 0).any(axis=1)
    return np.flatnonzero(grades).tolist()


def may_tell_money(partitions: list[Partition], priced: Booleans, rows: Rows) -> list[Booleans]:
    """For each set of each partition: whether a sum over its `priced` rows shows no amount, even by subtraction."""
    kept = Rows(rows.outcome, count=rows.count, people=rows.people, repeats=rows.repeats).take(priced)
    if not priced.any():
        return [np.ones(len(each.names), dtype=bool) for each in partitions]
    parts = [each._replace(codes=each.codes[priced]) for each in partitions]
    whole = Partition([""], np.zeros(np.count_nonzero(priced), dtype=np.uint8))
    parts.append(whole)
    is_told = [np.ones(len(each.names), dtype=bool) for each in parts]
    pairs = permutations(range(len(parts)), 2)
    overlaps = {(outer, inner): _shared(parts[outer], parts[inner], kept) for outer, inner in pairs}
    for index in range(len(partitions)):
        is_told[index] = ~_are_few(overlaps[index, len(partitions)][:, 0], FEWEST_AMOUNTS)
    while _withhold_one(overlaps, is_told):
        pass
    return is_told[:-1]


def _withhold_one(overlaps: dict[tuple[int, int], Floats], is_told: list[Booleans]) -> bool:
    """The smallest set in a difference that rests on too few amounts. The last partition is the whole, which stays."""
    whole = len(is_told) - 1
    for (outer, inner), overlap in overlaps.items():
        for row in np.flatnonzero(
            _are_few(_least_differences(overlap, is_told[inner]), FEWEST_AMOUNTS) & is_told[outer]
        ):
            sizes = overlap.sum(axis=0)
            within = np.flatnonzero(is_told[inner] & (2 * overlap[row] > sizes))
            if inner != whole and len(within):
                is_told[inner][within[sizes[within].argmin()]] = False
                return True
            if outer != whole:
                is_told[outer][row] = False
                return True
    return False
