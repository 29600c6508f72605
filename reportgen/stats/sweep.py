"""The one primitive under every statistic of two classes: running sums at each distinct score."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.arrays import Floats, Integers, Numbers, effective_size, in_parallel, ratio, spans
from reportgen.stats.cells import Cells, CostKind, Payoff, Prices
from reportgen.stats.hull import hull_corners

# Sums over the flagged cases. There are always `tp` and `fp`; under sampling weights `tp_squares` and `fp_squares`;
# with an amount per case, what was `won` and `spent` on the positives and `lost` on the negatives.
Sums = dict[str, Numbers]
OVER_POSITIVES = ("tp", "tp_squares", "won", "spent")
_GOOD = ("tp", "won")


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
    """Cut `i` flags the `i` highest distinct scores; cut 0 flags nobody. Each running sum has an entry per cut."""

    scores: Floats
    # Plain counts are kept as integers, which halves a large sweep.
    running: dict[str, NDArray[Any]]
    # Where the amounts are the same for every case.
    payoff: Payoff | None = None
    cost_kind: CostKind | None = None

    @property
    def last(self) -> int:
        return len(self.scores)

    @cached_property
    def totals(self) -> Sums:
        return {name: float(values[-1]) for name, values in self.running.items()}

    @property
    def positives(self) -> float:
        return float(self.totals["tp"])

    @property
    def negatives(self) -> float:
        return float(self.totals["fp"])

    @property
    def total(self) -> float:
        return self.positives + self.negatives

    @property
    def weighted(self) -> bool:
        return "tp_squares" in self.running

    @property
    def has_both_classes(self) -> bool:
        return self.positives > 0 and self.negatives > 0

    @property
    def class_squares(self) -> tuple[float, float]:
        """Each class's sum of squared weights, which without weights is its count."""
        return self.totals.get("tp_squares", self.positives), self.totals.get("fp_squares", self.negatives)

    @property
    def effective_sizes(self) -> tuple[float, float]:
        positive, negative = self.class_squares
        return effective_size(self.positives, positive), effective_size(self.negatives, negative)

    @cached_property
    def hull(self) -> Integers:
        """The cuts that are best for some pair of costs. Between them lie the pools of the isotonic fit."""
        return hull_corners(self.running["tp"], self.running["fp"])

    def sums(self, cut: Numbers) -> Sums:
        return {name: values[cut].astype(np.float64, copy=False) for name, values in self.running.items()}

    def best_of_runs(self, starts: Integers, ends: Integers) -> Sums:
        """Sums that no cut in each run can beat: all that is good from its end, all that is bad from its start."""
        return self.sums(starts) | {name: each for name, each in self.sums(ends).items() if name in _GOOD}

    def cells(self, cut: Numbers) -> Cells:
        return self.cells_of(self.sums(cut))

    def cells_of(self, sums: Sums) -> Cells:
        tp, fp = sums["tp"], sums["fp"]
        cells = Cells(tp, fp, self.positives - tp, self.negatives - fp)
        return cells._replace(prices=self._prices(sums, cells)) if self.cost_kind else cells

    def squares_of(self, sums: Sums) -> Cells:
        """Each cell's sum of squared weights."""
        tp, fp = (sums["tp_squares"], sums["fp_squares"]) if self.weighted else (sums["tp"], sums["fp"])
        positive, negative = self.class_squares
        return Cells(tp, fp, max(positive - tp, 0), max(negative - fp, 0))

    def _prices(self, sums: Sums, cells: Cells) -> Prices:
        assert self.cost_kind
        if payoff := self.payoff:
            hit, alarm = payoff.hit, payoff.false_alarm
            return Prices(payoff.kind, hit, alarm, hit, alarm, payoff.benefit, payoff.benefit)

        def means(name: str, flagged: Numbers, unflagged: Numbers) -> tuple[Numbers, Numbers]:
            inside = sums.get(name, 0.0)
            outside = self.totals.get(name, 0.0) - inside
            return inside / np.maximum(flagged, 1e-200), outside / np.maximum(unflagged, 1e-200) * (unflagged > 0)

        caught, missed = means("won", cells.tp, cells.fn)
        spent, unspent = means("spent", cells.tp, cells.fn)
        lost, saved = means("lost", cells.fp, cells.tn)
        return Prices(self.cost_kind, caught - spent, lost, missed - unspent, saved, caught, missed)

    def cut_at(self, threshold: float) -> int:
        """The cut that flags every score at or above the threshold."""
        return int(self.cuts_at([threshold])[0])

    def cuts_at(self, thresholds: Sequence[float] | Floats) -> Integers:
        return np.asarray(self.last - np.searchsorted(self.scores[::-1], thresholds))

    def cuts_reaching(self, name: str, amounts: Floats) -> Integers:
        """The first cuts at which a running sum reaches these amounts."""
        values = self.running[name]
        wanted = amounts if values.dtype.kind == "f" else np.ceil(amounts).astype(values.dtype)
        return np.minimum(np.searchsorted(values, wanted), self.last)

    def block(self, start: int = 0, end: int | None = None) -> Block:
        span = slice(start, None if end is None else end + 1)
        tp, fp = (self.running[name][span].astype(np.float64, copy=False) for name in ("tp", "fp"))
        pos, neg = tp[1:] - tp[:-1], fp[1:] - fp[:-1]
        if not self.weighted:
            return Block(self.scores[start:end], pos, neg, pos, neg, tp[1:], fp[1:])
        pos_squares, neg_squares = (np.diff(self.running[name][span]) for name in ("tp_squares", "fp_squares"))
        return Block(self.scores[start:end], pos, neg, pos_squares, neg_squares, tp[1:], fp[1:])

    def summed(self, terms: Callable[[Block], Sequence[float]]) -> Floats:
        """The terms of all blocks added up, in a fixed order."""
        blocks = in_parallel(lambda span: terms(self.block(*span)), spans(self.last), self.last)
        return np.asarray(np.sum(blocks, axis=0))

    def spread_cuts(self, count: int) -> Integers:
        """About `count` cuts, even in both classes: between two of them a curve moves by under 2/count."""
        if self.last <= count:
            return np.arange(self.last + 1)
        shares = np.linspace(0, 1, count // 2 + 1)
        by_positives = self.cuts_reaching("tp", shares * self.positives)
        by_negatives = self.cuts_reaching("fp", shares * self.negatives)
        # With few positives there is room for the corner before each of them too.
        corners = np.maximum(by_positives - 1, 0) if self.effective_sizes[0] <= count // 4 else by_positives
        return distinct(np.concatenate([[0, self.last], by_positives, corners, by_negatives]))

    def merged(self, cuts: Integers) -> "Sweep":
        """The sweep with only these cuts, each merged run taking its lowest score."""
        return replace(self, scores=self.scores[cuts[1:] - 1], running=self.sums(cuts))

    def pooled(self, cuts: Integers) -> "Sweep":
        """As `merged`, but each run takes its mean score."""
        coarse = self.merged(cuts)
        if len(cuts) > self.last:
            return coarse
        tp, fp = self.running["tp"], self.running["fp"]
        expected = np.zeros(len(cuts) - 1)
        for start, end in spans(self.last):
            cases = np.diff(tp[start : end + 1] + fp[start : end + 1])
            first, last = np.searchsorted(cuts, start, "right") - 1, np.searchsorted(cuts, end)
            starts = np.maximum(cuts[first:last] - start, 0)
            expected[first:last] += np.add.reduceat(self.scores[start:end] * cases, starts)
        means = np.nan_to_num(ratio(expected, np.diff(coarse.running["tp"] + coarse.running["fp"])))
        return replace(coarse, scores=np.clip(means, coarse.scores, self.scores[cuts[:-1]]))

    def reweighted(self, per_positive: float, per_negative: float) -> "Sweep":
        """The counts, with each class under a sampling weight of its own."""
        running = {}
        for name, factor in (("tp", per_positive), ("fp", per_negative)):
            running[name] = self.running[name] * factor
            running[f"{name}_squares"] = self.running.get(f"{name}_squares", self.running[name]) * factor**2
        return Sweep(self.scores, running)


def distinct(cuts: Integers) -> Integers:
    """Sorted and each once. `np.unique` would import `numpy.ma` for it."""
    ordered = np.sort(cuts)
    return np.asarray(ordered[np.append(True, ordered[1:] != ordered[:-1])])


def first_cut(last: int, reached: Callable[[int], bool]) -> int:
    """The first index up to `last` at which a condition that stays true holds; `last + 1` if it never does."""
    return bisect_left(range(last + 1), True, key=lambda index: bool(reached(index)))


def first_reaching(length: int, reached: Callable[[Integers], Any], searches: int) -> Integers:
    """`first_cut` for several conditions at once, over the indexes below `length`."""
    low, high = np.zeros(searches, dtype=np.int64), np.full(searches, length)
    for _ in range(length.bit_length()):
        middle = (low + high) // 2
        holds = reached(np.minimum(middle, length - 1)) | (middle == length)
        low, high = np.where(holds, low, middle + 1), np.where(holds, middle, high)
    return np.minimum(low, length)
