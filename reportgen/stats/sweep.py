"""The one primitive under every binary statistic: outcomes counted at each distinct score."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Booleans, Floats, Integers, Numbers, ratio, running_total
from reportgen.stats.hull import hull_corners

# Formulas run on this many scores at a time, so that their temporary arrays stay small.
BLOCK = 1 << 17


class Cells(NamedTuple):
    """A confusion matrix, or an array of them."""

    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers

    @property
    def positives(self) -> Numbers:
        return self.tp + self.fn

    @property
    def negatives(self) -> Numbers:
        return self.fp + self.tn

    @property
    def flagged(self) -> Numbers:
        return self.tp + self.fp

    @property
    def total(self) -> Numbers:
        return self.positives + self.negatives


class Tally(NamedTuple):
    """A confusion matrix with each cell's sum of squared weights, which is the count itself without weights."""

    cells: Cells
    squares: Cells


class Block(NamedTuple):
    """A run of distinct scores: the outcomes at each, and the running totals that include it."""

    scores: Floats
    pos: Floats
    neg: Floats
    pos_squares: Floats
    neg_squares: Floats
    tp: Floats
    fp: Floats


@dataclass(frozen=True)
class Sweep:
    """Stop `i` flags the `i` highest distinct scores; stop 0 flags nobody. `tp` and `fp` have an entry per stop."""

    scores: Floats
    tp: Floats
    fp: Floats
    tp_squares: Floats
    fp_squares: Floats

    @property
    def last(self) -> int:
        return len(self.scores)

    @property
    def positives(self) -> float:
        return float(self.tp[-1])

    @property
    def negatives(self) -> float:
        return float(self.fp[-1])

    @property
    def total(self) -> float:
        return self.positives + self.negatives

    @property
    def weighted(self) -> bool:
        return self.tp_squares is not self.tp

    @property
    def has_both_classes(self) -> bool:
        return self.positives > 0 and self.negatives > 0

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """How many equally weighted positives and negatives would carry as much information (Kish)."""
        return effective_size(self.positives, self.tp_squares[-1]), effective_size(self.negatives, self.fp_squares[-1])

    @cached_property
    def hull(self) -> Integers:
        """The stops that are best for some pair of costs. Between them lie the pools of the isotonic fit."""
        return hull_corners(self.tp, self.fp, self.spans())

    def cells(self, stop: Numbers) -> Cells:
        return self.completed(self.tp[stop], self.fp[stop])

    def completed(self, tp: Numbers, fp: Numbers) -> Cells:
        return Cells(tp, fp, self.positives - tp, self.negatives - fp)

    def tally(self, stop: int) -> Tally:
        tp, fp = self.tp_squares, self.fp_squares
        return Tally(self.cells(stop), Cells(tp[stop], fp[stop], tp[-1] - tp[stop], fp[-1] - fp[stop]))

    def stop_at(self, threshold: float) -> int:
        """The stop that flags every score at or above the threshold."""
        return first_stop(self.last - 1, lambda index: self.scores[index] < threshold)

    def stops_at(self, thresholds: Sequence[float] | Floats) -> Integers:
        return np.array([self.stop_at(threshold) for threshold in thresholds], dtype=np.int64)

    def block(self, start: int = 0, end: int | None = None) -> Block:
        span = slice(start, None if end is None else end + 1)
        tp, fp = self.tp[span], self.fp[span]
        pos, neg = np.diff(tp), np.diff(fp)
        squares = (np.diff(self.tp_squares[span]), np.diff(self.fp_squares[span])) if self.weighted else (pos, neg)
        return Block(self.scores[start:end], pos, neg, *squares, tp[1:], fp[1:])

    def spans(self) -> Iterator[tuple[int, int]]:
        return ((start, min(start + BLOCK, self.last)) for start in range(0, self.last, BLOCK))

    def sums(self, terms: Callable[[Block], Sequence[Floats]]) -> Floats:
        """Each term summed over all distinct scores, a block at a time, in a fixed order."""

        def of(span: tuple[int, int]) -> list[float]:
            return [float(term.sum()) for term in terms(self.block(*span))]

        if self.last <= BLOCK:
            return np.array(of((0, self.last)))
        with ThreadPoolExecutor(2) as pool:
            return np.asarray(np.sum(list(pool.map(of, self.spans())), axis=0))

    def spread_stops(self, count: int) -> Integers:
        """About `count` stops, even in both classes: between two of them a curve moves by under 2/count."""
        if self.last <= count:
            return np.arange(self.last + 1)
        shares = np.linspace(0, 1, count // 2 + 1)
        by_positives = np.searchsorted(self.tp, shares * self.positives)
        by_negatives = np.searchsorted(self.fp, shares * self.negatives)
        # With few positives there is room for the corner before each of them too.
        corners = np.maximum(by_positives - 1, 0) if self.effective_sizes[0] <= count // 4 else by_positives
        return np.unique(np.concatenate([[0, self.last], by_positives, corners, by_negatives]))

    def merged(self, stops: Integers) -> "Sweep":
        """The sweep with only these stops, each merged run taking its lowest score."""
        tp, fp = self.tp[stops], self.fp[stops]
        squares = (self.tp_squares[stops], self.fp_squares[stops]) if self.weighted else (tp, fp)
        return Sweep(self.scores[stops[1:] - 1], tp, fp, *squares)


def effective_size(total: float, squares: float) -> float:
    return float(total * ratio(total, squares)) if squares > 0 else 0.0


def first_stop(last: int, reached: Callable[[int], bool]) -> int:
    """The first index up to `last` at which a condition that stays true holds; `last + 1` if it never does."""
    return bisect_left(range(last + 1), True, key=lambda index: bool(reached(index)))


def build_sweep(
    scores: Floats, positive: Booleans, weights: Floats | None = None, squares: Floats | None = None
) -> Sweep:
    """Weights are counts, unless their `squares` come too: then they are sampling weights."""
    if weights is None:
        return _count_rows(scores, positive)
    order = np.argsort(scores)[::-1]
    ranked, positive = scores[order], positive[order]
    stops = _stops_between_ties(ranked)

    def per_class(values: Floats) -> tuple[Floats, Floats]:
        values = values[order]
        return running_total(values * positive)[stops], running_total(values * ~positive)[stops]

    totals = per_class(weights)
    return Sweep(ranked[stops[:-1]] + 0.0, *totals, *(totals if squares is None else per_class(squares)))


def _count_rows(scores: Floats, positive: Booleans) -> Sweep:
    """Two plain sorts are several times as fast as one argsort, and need less memory."""
    ranked = -scores
    ranked.sort()
    stops = _stops_between_ties(ranked)
    flagged = stops.astype(np.float64)
    if len(stops) <= len(ranked):
        ranked = ranked[stops[:-1]]
    del stops
    ranked_positives = -scores[positive]
    ranked_positives.sort()
    tp = np.zeros(len(flagged))
    for start in range(0, len(ranked), BLOCK):
        run = ranked[start : start + BLOCK]
        first, last = np.searchsorted(ranked_positives, run[0]), np.searchsorted(ranked_positives, run[-1], "right")
        hits = np.bincount(np.searchsorted(run, ranked_positives[first:last]), minlength=len(run))
        tp[start + 1 : start + 1 + len(run)] = first + hits.cumsum()
    fp = np.subtract(flagged, tp, out=flagged)
    return Sweep(np.subtract(0.0, ranked, out=ranked), tp, fp, tp, fp)


def _stops_between_ties(ranked: Floats) -> Integers:
    changes = np.ones(len(ranked) + 1, dtype=bool)
    np.not_equal(ranked[1:], ranked[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)
