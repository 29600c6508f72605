"""Among all conditions on one or two columns, those in which a sum lies furthest from what is expected of it.

Rows are dealt into a few kinds by their terms, so each pair of columns costs one count over the rows.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, Integers, Numbers, in_parallel, ratio

KINDS = 64


class Terms(NamedTuple):
    """What each row adds to a set's sums, before its weight."""

    observed: Floats
    expected: Floats
    variance: Floats
    # The terms are outcomes and their chances, so either side is of interest. Otherwise they are two models' losses.
    are_chances: bool


class Column(NamedTuple):
    codes: Integers
    # For each condition, a one for each code that meets it.
    conditions: Floats


class Candidate(NamedTuple):
    # A column and one of its conditions, once or twice.
    path: tuple[tuple[int, int], ...]
    statistic: float


def statistic_of(cases: Numbers, observed: Numbers, expected: Numbers, variance: Numbers, are_chances: bool) -> Numbers:
    """A signed z. For chances it is the root of the binomial deviance, scaled to the set's own variance."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if not are_chances:
            return np.nan_to_num((observed - expected) / np.sqrt(variance), posinf=0, neginf=0)
        sides = ((observed, expected), (cases - observed, cases - expected))
        deviance = 2 * sum(np.where(seen > 1e-9, seen * np.log(seen / due), 0) for seen, due in sides)
        scaled = np.maximum(deviance, 0) * expected * (cases - expected) / cases / variance
        return np.nan_to_num(np.sign(observed - expected) * np.sqrt(scaled), posinf=0, neginf=0)


def family_size(columns: Sequence[Column]) -> int:
    """Every condition, and every pair from two columns."""
    sizes = np.array([len(column.conditions) for column in columns])
    return int(sizes.sum() + (sizes.sum() ** 2 - sizes @ sizes) // 2)


class Screen:
    """`mass` is each row's weight, if it has one."""

    def __init__(self, columns: Sequence[Column], terms: Terms, mass: Floats | None) -> None:
        self._columns, self._mass, self._are_chances = columns, mass, terms.are_chances
        self._kinds = _kinds_of(terms)
        weights = np.ones(len(self._kinds)) if mass is None else mass
        sizes = np.bincount(self._kinds, weights, KINDS)
        means = [ratio(np.bincount(self._kinds, weights * each, KINDS), sizes) for each in terms[:3]]
        self._by_kind = np.nan_to_num(np.column_stack([np.ones(KINDS), *means]))

    def by_code(self, index: int) -> Floats:
        """The cases, observed, expected and variance for each code of a column."""
        column = self._columns[index]
        keys = column.codes.astype(np.intp) * KINDS + self._kinds
        return np.asarray(
            np.bincount(keys, self._mass, column.conditions.shape[1] * KINDS).reshape(-1, KINDS) @ self._by_kind
        )

    def singles(self) -> list[tuple[tuple[int, ...], Floats]]:
        """For each column: its index, and the four sums for each of its conditions."""
        return [((index,), each.conditions @ self.by_code(index)) for index, each in enumerate(self._columns)]

    def pairs(self, indexes: Sequence[int]) -> list[tuple[tuple[int, ...], Floats]]:
        def sums(pair: tuple[int, int]) -> tuple[tuple[int, ...], Floats]:
            first, second = (self._columns[index] for index in pair)
            shape = first.conditions.shape[1], second.conditions.shape[1], KINDS
            keys = (first.codes * np.uint8(shape[1]) + second.codes).astype(np.uint16) * np.uint16(KINDS) + self._kinds
            table = np.bincount(keys, self._mass, int(np.prod(shape))).reshape(shape) @ self._by_kind
            return pair, np.einsum("ia,jb,abs->ijs", first.conditions, second.conditions, table)

        return in_parallel(sums, list(combinations(indexes, 2)), len(self._kinds))

    def statistics(self, sums: Floats) -> Floats:
        return np.asarray(statistic_of(*np.moveaxis(sums, -1, 0), self._are_chances))  # type: ignore[call-arg]


def _kinds_of(terms: Terms) -> Integers:
    """Rows of one kind have about the same terms."""
    if terms.are_chances:
        chances = np.clip(terms.expected, 1e-6, 1 - 1e-6)
        along, side = np.log(chances / (1 - chances)), terms.observed > 0.5
    else:
        along, side = terms.observed - terms.expected, terms.expected > 0.25
    places = np.rint((along - along.min()) * ((KINDS // 2 - 1) / max(np.ptp(along), 1e-12)))
    return np.asarray(2 * places + side, dtype=np.uint16)
