"""Scores become chances here, once. Expected values and the applied list both use this fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.parts import Chances
from reportgen.stats.arrays import Floats, ratio
from reportgen.stats.cells import Projection
from reportgen.stats.chances import ChanceFit, fit_chances
from reportgen.stats.scores import POOLED_SCORES

LEAST_CHANCE, MOST_CHANCE = 1e-12, 0.999999


@dataclass(frozen=True)
class Calibrated:
    """`ranking` is by score, and has both classes. The chances are for the projection's rate of positives."""

    ranking: Ranking
    projection: Projection

    @cached_property
    def _fit(self) -> ChanceFit:
        return fit_chances(self.ranking.scores.pooled)

    @cached_property
    def _factors(self) -> tuple[float, float]:
        per_positive, per_negative = self.projection.factors(self.ranking.sweep.cells(0))
        return float(per_positive), float(per_negative)

    @cached_property
    def table(self) -> Chances:
        """With six digits, so that the table is the same on every machine, and exact as it is printed."""
        scores = self.ranking.sign * self._fit.bins.scores + 0.0
        chances = np.clip(self._fit.chances(self._factors[0] / self._factors[1]), LEAST_CHANCE, MOST_CHANCE)
        order = np.argsort(scores)
        return Chances(scores[order].tolist(), [float(f"{chance:.6g}") for chance in chances[order]])

    def flattery(self, values: Floats, cut: float) -> float:
        """What flagging the rows with an expected value from `cut` up gains only because they shaped the chances.

        Each row is decided again by the fits without its fold. Only those near the cut can change sides.
        """
        ranking, rows, payoff = self.ranking, self.ranking.rows, self.ranking.payoff
        assert payoff
        cuts = ranking.sweep.spread_cuts(POOLED_SCORES)[self._fit.bins.cuts]
        counts = (term for term in ranking.terms() if term[0] in ("tp", "fp"))
        deals = ranking.sampling.deals(ranking.sweep.merged(cuts), lambda: ranking.kinds(cuts), counts)
        moves, shares = self._fit.held_out(deals, self._factors[0] / self._factors[1])
        # How far each row's chance would have to rise to reach the cut.
        gaps = ratio(cut - values, payoff.hit + payoff.false_alarm)
        near = np.flatnonzero(np.abs(gaps) <= np.abs(moves).max())
        kinds, gaps = ranking.kinds(cuts, near)[0], gaps[near]
        dropped = np.zeros(len(near))
        for fold_moves, fold_shares in zip(moves, shares, strict=True):
            dropped += fold_shares[kinds] * ((gaps <= 0) * 1.0 - (gaps <= fold_moves[kinds // 2]))
        hit, false_alarm = (np.broadcast_to(each, values.shape)[near] for each in (payoff.hit, payoff.false_alarm))
        # Under a capacity, a place that comes free goes to a case at the cut.
        rewards = np.where(rows.outcome[near], (hit - cut) * self._factors[0], (-false_alarm - cut) * self._factors[1])
        return float(np.sum(dropped * rewards * (1 if rows.mass is None else rows.mass[near]))) / rows.repeats
