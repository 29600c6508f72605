"""Rows in the order in which they would be flagged, and what flagging some of them does."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.evaluation.parts import Chances
from reportgen.reading.predictions import Rows
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats, Integers, Result, in_parallel, spans
from reportgen.stats.blurring import Blur, blur_of
from reportgen.stats.capture import Factors, cut_within
from reportgen.stats.cells import Payoff
from reportgen.stats.measuring import Tally
from reportgen.stats.sampling import GroupedRows, IndependentRows, Sampling
from reportgen.stats.scores import Scores
from reportgen.stats.sorting import Term, count_rows, count_rows_in_place, sum_rows
from reportgen.stats.sweep import OVER_POSITIVES, Sums, Sweep
from reportgen.stats.thresholds import threshold_at

# Predicted classes are ranked as scores of 0 and 1.
CLASS_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class Selection:
    """The cases that a rule flags."""

    # On the ranking's key. None where there is no single one.
    threshold: float | None
    sums: Sums
    # Each row's chance of being flagged: true or false, but for a draw among ties.
    flags: Callable[[], Any]
    # Where the rule was tuned on these same rows: the hits by which that flatters it.
    optimism: float | None = None


def sampling_of(rows: Rows) -> Sampling:
    """The one place that chooses how uncertainty is worked out."""
    if rows.groups is None:
        return IndependentRows(rows.mass, rows.squares)
    rarer = None
    if rows.outcome.dtype == bool and 0 < (positives := np.count_nonzero(rows.outcome)) < len(rows.outcome):
        rarer = rows.outcome if 2 * positives <= len(rows.outcome) else ~rows.outcome
    return GroupedRows(rows.groups, rarer, rows.mass, rows.squares, rows.repeats)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The highest `key` is flagged first. Times `sign`, a key is in the user's own units."""

    rows: Rows
    key: Floats
    sign: float = 1.0
    payoff: Payoff | None = None
    # Whether each row's place in the order will be needed, which makes sorting dearer.
    by_row: bool = False
    # Whether no other model has these rows, so that sorting may change their order.
    alone: bool = False
    # What took a pass over the rows, by what it was worked out for.
    _remembered: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @cached_property
    def sampling(self) -> Sampling:
        return sampling_of(self.rows)

    def terms(self) -> Iterator[Term]:
        """What each row adds to each of the sweep's sums."""
        rows, payoff = self.rows, self.payoff
        yield from (("tp", rows.mass), ("fp", rows.mass))
        if rows.squares is not None:
            yield from (("tp_squares", rows.squares), ("fp_squares", rows.squares))
        if payoff and payoff.per_case:
            amounts = {"won": payoff.benefit, "lost": payoff.false_alarm}
            if payoff.kind == "offer":
                amounts["spent"] = payoff.spent
            for name, amount in amounts.items():
                yield name, np.broadcast_to(amount, self.key.shape) if rows.mass is None else amount * rows.mass

    @cached_property
    def _sorted(self) -> tuple[Sweep, Integers | None]:
        rows, payoff = self.rows, self.payoff
        per_case = payoff is not None and payoff.per_case
        if self.by_row or per_case or rows.mass is not None:
            sweep, positions = sum_rows(self.key, rows.outcome, self.terms(), by_row=self.by_row)
        else:
            may_reorder = self.alone and self.key is rows.score and rows.are_bare
            sweep, positions = (count_rows_in_place if may_reorder else count_rows)(self.key, rows.outcome), None
        if rows.repeats > 1:
            sweep = replace(sweep, running={name: sums / rows.repeats for name, sums in sweep.running.items()})
        if payoff:
            sweep = replace(sweep, cost_kind=payoff.kind, payoff=None if per_case else payoff)
        return sweep, positions

    @property
    def sweep(self) -> Sweep:
        return self._sorted[0]

    @property
    def positions(self) -> Integers:
        """Each row's place among the distinct keys."""
        positions = self._sorted[1]
        assert positions is not None
        return positions

    @cached_property
    def scores(self) -> Scores:
        sweep, sampling, key, outcome = self.sweep, self.sampling, self.key, self.rows.outcome
        return Scores(sweep, lambda cuts: sampling.design(lambda: _kinds(key, outcome, sweep, cuts)))

    def kinds(self, cuts: Integers, among: Integers | slice = slice(None)) -> tuple[Integers, int]:
        """Each row's run between these cuts, doubled, and one more for a negative; and the number of such kinds."""
        return _kinds(self.key[among], self.rows.outcome[among], self.sweep, cuts)

    def outward(self, threshold: float) -> float:
        return self.sign * threshold + 0.0

    def from_threshold(self, threshold: float) -> Selection:
        key = self.key
        return Selection(threshold, self.sweep.sums(self.sweep.cut_at(threshold)), lambda: key >= threshold)

    def top(self, cases: float, factors: Factors = (1.0, 1.0)) -> Selection:
        """At most this many cases."""
        return self.from_threshold(threshold_at(self.sweep, cut_within(self.sweep, cases, factors)))

    def flagging(self, flags: Any) -> Selection:
        """Any rows at all, whatever their order."""
        by_class = {True: flags * self.rows.outcome, False: flags * ~self.rows.outcome}
        sums = {}
        for name, values in self.terms():
            counted = by_class[name in OVER_POSITIVES]
            total = float(counted.sum() if values is None else (counted * values).sum()) / self.rows.repeats
            # The sweep added up in another order, and flagging everyone must leave exactly nobody.
            whole = self.sweep.totals[name]
            sums[name] = np.float64(whole if total > whole * (1 - 1e-13) else total)
        return Selection(None, sums, lambda: flags)

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        if key not in self._remembered:
            self._remembered[key] = work()
        result: Result = self._remembered[key]
        return result

    def blur(self, exact: Selection) -> Blur:
        """For the money of any other list. A rule with a threshold for each period is no list of this ranking."""
        sums = None if exact.threshold is None else exact.sums
        key = (float(sums["tp"]), float(sums["fp"])) if sums else None
        return self.once(("blur", key), lambda: blur_of(self.sweep, sums))

    def tally(self, selection: Selection) -> Tally:
        def kinds() -> tuple[Integers, int]:
            return (selection.flags() == 0) * np.int8(2) + ~self.rows.outcome, 4

        design = self.once(selection.flags, lambda: self.sampling.design(kinds))
        return Tally(self.sweep.cells_of(selection.sums), self.sweep.squares_of(selection.sums), design)

    def part(self, chosen: Integers) -> "Ranking":
        rows = replace(
            self.rows, score=None, predicted=None, folds=None, periods=None, people=None, amounts={}, segments={}
        )
        payoff = self.payoff
        if payoff and payoff.per_case:
            benefit, false_alarm = (each[chosen] if np.ndim(each) else each for each in payoff[1:])
            payoff = Payoff(payoff.kind, benefit, false_alarm)
        return Ranking(rows.take(chosen), self.key[chosen], self.sign, payoff)


def _kinds(key: Floats, outcome: Any, sweep: Sweep, cuts: Integers) -> tuple[Integers, int]:
    lowest = np.ascontiguousarray(sweep.scores[cuts[1:] - 1][::-1])
    kinds = np.empty(len(key), dtype=np.int16)

    def fill(span: tuple[int, int]) -> None:
        rows = slice(*span)
        kinds[rows] = 2 * (len(lowest) - np.searchsorted(lowest, key[rows], "right")) + ~outcome[rows]

    in_parallel(fill, spans(len(key)), len(key))
    return kinds, 2 * len(lowest)


def by_score(
    rows: Rows, settings: Settings, payoff: Payoff | None = None, *, by_row: bool = False, alone: bool = False
) -> Ranking:
    if rows.score is None:
        return Ranking(rows, rows.predicted.astype(np.float64), 1.0, payoff, by_row)
    if settings.direction == "lower":
        return Ranking(rows, -rows.score, -1.0, payoff, by_row)
    return Ranking(rows, rows.score, 1.0, payoff, by_row, alone)


def by_value(rows: Rows, payoff: Payoff, chances: Chances) -> Ranking:
    assert rows.score is not None
    return Ranking(rows, payoff.expected_value(chances.at(rows.score)), 1.0, payoff)


def are_probabilities(ranking: Ranking, settings: Settings) -> bool:
    if ranking.rows.score is None or settings.score_kind == "rank" or settings.direction == "lower":
        return False
    return bool(ranking.sweep.scores[0] <= 1 and ranking.sweep.scores[-1] >= 0)
