"""How uncertain a figure is, given how the rows were sampled: one at a time, or in groups.

Every statistic first works out its variance for independent rows. It then says how much each kind of row moves it
(its influence), and a `Design` answers with the factor by which that variance is too small.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from reportgen.stats.arrays import SEED, Booleans, Floats, Integers, effective_size, ratio, spans
from reportgen.stats.distributions import critical_value
from reportgen.stats.sorting import Term
from reportgen.stats.sweep import OVER_POSITIVES, Sums, Sweep

FEWEST_GROUPS = 10
# More groups than this are pooled, which costs under 2% in a standard error's precision and bounds all further work.
MOST_POOLS = 2048
# Groups' sums have long tails, so their variance is less sure than their number suggests. With all the degrees of
# freedom, simulated coverage at ten groups falls to 90%.
DEGREES_KEPT = 0.5
# Halving the first few would make intervals so wide that a sound model could not be told from chance.
ALWAYS_KEPT = 3
FOLDS = 10
DEALS = 5
DECKS = 100

Influence = Callable[[], Floats]
# Each row's kind, and the number of kinds. For two classes, the kinds of positive rows are the even ones.
Kinds = Callable[[], tuple[Integers, int]]


class Effect(NamedTuple):
    """`factor` corrects the variance. `inflation` also allows for that being estimated from few groups."""

    factor: float = 1.0
    inflation: float = 1.0


UNKNOWN = Effect(math.nan, math.nan)


class Units(NamedTuple):
    """A sum as independent terms, each of which occurs `times` times (None for once)."""

    terms: Floats
    times: Floats | None


class Design(Protocol):
    def effect(self, influence: Influence, among: Booleans | None = None) -> Effect:
        """`among` marks the kinds in the figure's denominator; by default it rests on both classes."""


class Sampling(Protocol):
    @property
    def degrees(self) -> float:
        """Of freedom, of a variance from `units`; NaN where there is no telling."""

    def design(self, kinds: Kinds) -> Design: ...

    def units(self, influence: Floats) -> Units:
        """Of the weighted sum of each row's influence."""

    def covariance(self, influences: Sequence[Floats]) -> Floats:
        """Of several such sums."""

    def deals(self, coarse: Sweep, kinds: Kinds, terms: Iterable[Term]) -> Iterator[Sums]:
        """Several random deals into folds: each sum by fold and by run of `coarse`, which `kinds` gives twice."""


class _NoDesign:
    def effect(self, influence: Influence, among: Booleans | None = None) -> Effect:
        return Effect()


INDEPENDENT: Design = _NoDesign()


@dataclass(frozen=True)
class IndependentRows:
    """`mass` is each row's count or sampling weight; `squares` comes with sampling weights only."""

    mass: Floats | None = None
    squares: Floats | None = None
    degrees: float = math.inf

    def design(self, kinds: Kinds) -> Design:
        return INDEPENDENT

    def units(self, influence: Floats) -> Units:
        if self.mass is None or self.squares is None:
            return Units(influence, self.mass)
        weight = self.squares / self.mass
        return Units(influence * weight, np.divide(self.mass, weight, out=weight))

    def covariance(self, influences: Sequence[Floats]) -> Floats:
        squares = self.mass if self.squares is None else self.squares
        total = np.zeros((len(influences), len(influences)))
        for start, end in spans(len(influences[0])):
            terms = np.array([each[start:end] for each in influences], dtype=np.float64)
            total += (terms if squares is None else terms * squares[start:end]) @ terms.T
        return total

    def deals(self, coarse: Sweep, kinds: Kinds, terms: Iterable[Term]) -> Iterator[Sums]:
        """The counts themselves are dealt, as whole cases of their run's typical weight and amount."""
        block, generator = coarse.block(), np.random.default_rng(SEED)
        sizes = [
            np.maximum(np.rint(np.nan_to_num(total * ratio(total, squares), posinf=1)), 1).astype(np.int64)
            for total, squares in ((block.pos, block.pos_squares), (block.neg, block.neg_squares))
        ]
        for _ in range(DEALS):
            pos, neg = (generator.multinomial(cases, np.full(FOLDS, 1 / FOLDS)).T / cases for cases in sizes)
            yield {
                name: np.diff(running) * (pos if name in OVER_POSITIVES else neg)
                for name, running in coarse.running.items()
            }


@dataclass(frozen=True)
class GroupedRows:
    """A jackknife that leaves out one group at a time. With `repeats`, each row counts for that much less."""

    groups: Integers
    # Marks the rows that most figures rest on: those of the rarer class.
    rarer: Booleans | None
    mass: Floats | None = None
    squares: Floats | None = None
    repeats: int = 1

    @cached_property
    def _pools(self) -> Integers:
        return np.asarray(self.groups % MOST_POOLS, dtype=np.int16)

    @cached_property
    def _count(self) -> int:
        return int(self._pools.max()) + 1

    def _by_pool(self, kinds: Integers | Booleans | int, count: int, values: Floats | None, pools: int) -> Floats:
        """Sums by pool and kind. With fewer `pools` than there are, they are pooled further."""
        places = (self._pools if pools == self._count else self._pools % pools).astype(np.intp)
        places *= count
        places += kinds
        return np.asarray(np.bincount(places, values, pools * count).reshape(pools, count) / self.repeats)

    @cached_property
    def _sizes(self) -> tuple[Floats, int]:
        """Each pool's weight in the rarer class and in the other, and the number of pools that have rows."""
        sizes = self._by_pool(0 if self.rarer is None else ~self.rarer, 2, self.mass, self._count)
        return sizes, int(np.count_nonzero(sizes.sum(axis=1)))

    @property
    def degrees(self) -> float:
        return _degrees(_equal_groups(*self._sizes))

    def design(self, kinds: Kinds) -> Design:
        row_kinds, count = kinds()
        table = self._by_pool(row_kinds, count, self.mass, self._count)
        table = table[table.any(axis=1)]
        squares = (
            table.sum(axis=0) if self.squares is None else np.bincount(row_kinds, self.squares, count) / self.repeats
        )
        return GroupDesign(table, squares)

    def units(self, influence: Floats) -> Units:
        sums = self._by_pool(0, 1, influence if self.mass is None else influence * self.mass, self._count)[:, 0]
        return Units(_left_out(sums, *self._sizes), None)

    def covariance(self, influences: Sequence[Floats]) -> Floats:
        terms = np.array([self.units(influence).terms for influence in influences])
        return np.asarray(terms @ terms.T)

    def deals(self, coarse: Sweep, kinds: Kinds, terms: Iterable[Term]) -> Iterator[Sums]:
        (row_kinds, count), decks = kinds(), min(self._count, DECKS)
        tables = {
            name: self._by_pool(row_kinds, count, values, decks)[:, (0 if name in OVER_POSITIVES else 1) :: 2]
            for name, values in terms
        }
        generator = np.random.default_rng(SEED)
        for _ in range(DEALS):
            in_fold = np.arange(FOLDS)[:, None] == generator.permutation(decks) % FOLDS
            yield {name: in_fold @ table for name, table in tables.items()}


@dataclass(frozen=True)
class GroupDesign:
    """`table` has each group's weight in each kind of row."""

    table: Floats
    squares: Floats

    @cached_property
    def _totals(self) -> Floats:
        return np.asarray(self.table.sum(axis=0))

    def effect(self, influence: Influence, among: Booleans | None = None) -> Effect:
        totals = self._totals
        denominators = [among]
        if among is None:
            is_positive = np.arange(len(totals)) % 2 == 0
            positives, negatives = totals[is_positive].sum(), totals[~is_positive].sum()
            among = is_positive if 0 < positives <= negatives or negatives == 0 else ~is_positive
            denominators = [among, ~among]
        sizes = self.table @ np.array(denominators, dtype=np.float64).T
        groups = _equal_groups(sizes, len(self.table))
        if math.isnan(groups):
            return UNKNOWN
        values = np.where(totals > 0, np.nan_to_num(influence(), posinf=0, neginf=0), 0)
        values -= totals @ values / totals.sum()
        independent = float(self.squares @ values**2)
        rows = max(effective_size(totals @ among, self.squares @ among), groups)
        # Where all rows agree, as in a recall of 100%, nothing shows that a group is more than one case.
        factor = rows / groups
        if independent > 1e-18 * float(self.squares.sum() * np.abs(values).max() ** 2) > 0:
            factor = float((_left_out(self.table @ values, sizes, len(self.table)) ** 2).sum()) / independent
        # Groups are never taken to narrow an interval. The ratio of critical values is Korn and Graubard's (1998).
        factor = max(factor, 1.0)
        return Effect(factor, factor * (critical_value(_degrees(groups)) / critical_value(_degrees(rows))) ** 2)


def _equal_groups(sizes: Floats, groups: int) -> float:
    """Unequal groups count as (Σm)²/Σm² equal ones, m being their weight in the first denominator."""
    effective = effective_size(sizes[:, 0].sum(), sizes[:, 0] @ sizes[:, 0])
    return effective if groups >= FEWEST_GROUPS and effective >= 2 else math.nan


def _degrees(groups: float) -> float:
    return float(np.maximum((groups - 1) * DEGREES_KEPT, np.minimum(groups - 1, ALWAYS_KEPT)))


def _left_out(sums: Floats, sizes: Floats, groups: int) -> Floats:
    """How far leaving out each group moves the figure, scaled so that the squares add up to the variance.

    `sizes` has a column for each of the figure's denominators, such as the positives and the negatives of an AUC.
    """
    remaining = np.maximum(1 - np.nan_to_num(ratio(sizes, sizes.sum(axis=0))), 1 / groups).prod(axis=1)
    return np.asarray(sums / remaining * math.sqrt((groups - 1) / groups))
