"""Flagging as many cases as fit, in all or within each period."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.breakdowns.pooling import members_of
from reportgen.analysis.ranking import Ranking, Selection
from reportgen.errors import InputError
from reportgen.evaluation.decisions import Capacity
from reportgen.settings.capacity import Limit
from reportgen.stats.arrays import Floats, Integers, effective_size
from reportgen.stats.capture import Factors, cuts_within, filled_to, workload
from reportgen.stats.formulas import gain
from reportgen.stats.sweep import Sums, Sweep
from reportgen.stats.thresholds import threshold_at


class Batch(NamedTuple):
    """The cases that share one capacity."""

    rows: Integers | slice
    ranking: Ranking


class Filled(NamedTuple):
    """For each of several capacities: the cut, and the share of its cases that is drawn."""

    cuts: Integers
    shares: Floats

    def sums(self, sweep: Sweep) -> Sums:
        return {name: values * self.shares for name, values in sweep.sums(self.cuts).items()}


@dataclass(frozen=True)
class Batches:
    ranking: Ranking
    factors: Factors
    per_period: bool

    @cached_property
    def each(self) -> list[Batch]:
        if not self.per_period:
            return [Batch(slice(None), self.ranking)]
        periods = self.ranking.rows.periods
        if periods is None:
            raise InputError("A capacity for each period needs to know when each case was scored. Pass --time.")
        return [Batch(rows, self.ranking.part(rows)) for rows in members_of(periods.codes) if len(rows)]

    def cases(self, batch: Batch) -> float:
        return float(workload(batch.ranking.sweep, batch.ranking.sweep.last, self.factors))

    def allowed(self, limit: Limit) -> list[float]:
        return [limit.of(self.cases(batch)) for batch in self.each]

    def fill(self, sweep: Sweep, allowed: Floats, lowest: float = -math.inf) -> Filled:
        """Ties are not split, unless even the top score is shared by more cases than fit: then those are drawn."""
        last = sweep.cut_at(lowest)
        cuts = np.minimum(cuts_within(sweep, allowed, self.factors), last)
        draws = (cuts == 0) & (last > 0 and _is_tie(sweep, 0))
        return Filled(np.where(draws, 1, cuts), np.where(draws, allowed / workload(sweep, 1, self.factors), 1.0))

    def selections(self, allowed: list[float], lowest: float = -math.inf) -> list[Selection]:
        """Within each batch, flagging no key under `lowest`."""
        selections = []
        for (_, ranking), cases in zip(self.each, allowed, strict=True):
            sweep = ranking.sweep
            ((cut,), (share,)) = self.fill(sweep, np.array([cases]), lowest)
            if share < 1:
                selections.append(_drawn(ranking, share))
            else:
                reaches_lowest = cut == sweep.cut_at(lowest) and math.isfinite(lowest)
                selections.append(ranking.from_threshold(lowest if reaches_lowest else threshold_at(sweep, int(cut))))
        return selections

    def joined(self, selections: list[Selection]) -> Selection:
        if not self.per_period:
            return selections[0]
        flags = np.empty(len(self.ranking.key))
        for batch, selection in zip(self.each, selections, strict=True):
            flags[batch.rows] = selection.flags()
        return self.ranking.flagging(flags)

    def workloads(self, selections: list[Selection]) -> list[float]:
        return [float(each.sums["tp"] * self.factors[0] + each.sums["fp"] * self.factors[1]) for each in selections]

    def described(self, limit: Limit) -> Capacity:
        """What is left unused for the sake of ties."""
        allowed = self.allowed(limit)
        selections = self.selections(allowed)
        spare_hits, spare_gain, drawn_from, tied = 0.0, 0.0, 0.0, False
        for (_, ranking), cases, selection in zip(self.each, allowed, selections, strict=True):
            sweep = ranking.sweep
            filled = {name: sums[0] for name, sums in filled_to(sweep, [cases], self.factors).items()}
            spare_hits += float(filled["tp"] - selection.sums["tp"])
            if ranking.payoff and selection.sums["tp"] + selection.sums["fp"] < filled["tp"] + filled["fp"]:
                spare_gain += self._gain(sweep, ranking.blur(selection)(filled)) - self._gain(sweep, selection.sums)
            cut = int(cuts_within(sweep, [cases], self.factors)[0])
            tied = tied or _is_tie(sweep, cut)
            if cut == 0 and _is_tie(sweep, 0):
                drawn_from += float(workload(sweep, 1, self.factors))
        spare = max(sum(allowed) - sum(self.workloads(selections)), 0.0)
        return Capacity(
            allowed=sum(allowed),
            spare=spare,
            spare_hits=max(spare_hits, 0) * self.factors[0],
            tied=tied,
            spare_gain=spare_gain if self.ranking.payoff else None,
            drawn_from=drawn_from or None,
            per=limit.per,
        )

    def _gain(self, sweep: Sweep, sums: Sums) -> float:
        cells = sweep.cells_of(sums)
        return float(gain(cells._replace(tp=cells.tp * self.factors[0], fp=cells.fp * self.factors[1])))


def _drawn(ranking: Ranking, share: float) -> Selection:
    key, top = ranking.key, float(ranking.sweep.scores[0])

    def flags() -> Any:
        return (key >= top) * share

    return Selection(top, {name: value * share for name, value in ranking.sweep.sums(1).items()}, flags)


def _is_tie(sweep: Sweep, cut: int) -> bool:
    """Whether more than one row has the next score after this cut."""
    block = sweep.block(cut, cut + 1)
    return effective_size((block.pos + block.neg).sum(), (block.pos_squares + block.neg_squares).sum()) > 1.001
