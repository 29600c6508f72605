"""The figures of one set of scores that need no threshold, and the sums that several of them share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats import losses, ranking
from reportgen.stats.arrays import Floats, Integers, dot, ratio
from reportgen.stats.capture import DECILES, filled_to
from reportgen.stats.distributions import beta_cdf
from reportgen.stats.estimate import Estimate
from reportgen.stats.formulas import informedness
from reportgen.stats.intervals import normal, proportion, proportion_size
from reportgen.stats.logistic import Fit, logistic_fit
from reportgen.stats.sampling import INDEPENDENT, Design, Effect
from reportgen.stats.sweep import Block, Sweep
from reportgen.stats.thresholds import best_cut

POOLED_SCORES = 20_000
# Runs of scores are enough to tell how much groups widen an interval.
DESIGN_RUNS = 160


@dataclass(frozen=True)
class Scores:
    sweep: Sweep
    # Gives the design whose kinds are the positives and negatives between these cuts.
    design_between: Callable[[Integers], Design] = lambda cuts: INDEPENDENT

    @cached_property
    def pooled(self) -> Sweep:
        """Fine enough for any curve, test or starting value."""
        return self.sweep.pooled(self.sweep.spread_cuts(POOLED_SCORES))

    @cached_property
    def _design(self) -> tuple[Design, Integers]:
        cuts = self.sweep.spread_cuts(DESIGN_RUNS)
        return self.design_between(cuts), cuts

    @cached_property
    def _runs(self) -> Block:
        return self.sweep.pooled(self._design[1]).block()

    def effect(self, influence: Callable[[Block], tuple[Floats, Floats]], *, is_mean: bool = False) -> Effect:
        """For a figure with this influence of a positive and of a negative at each score."""
        design, cuts = self._design
        among = np.ones(2 * (len(cuts) - 1), dtype=bool) if is_mean else None
        return design.effect(lambda: np.column_stack(influence(self._runs)).ravel(), among)

    @cached_property
    def auc(self) -> ranking.Auc:
        auc = ranking.auc_of(self.sweep)
        return auc._replace(effect=self.effect(lambda block: ranking.auc_influence(self.sweep, block, auc.value)))

    def ks(self) -> Estimate:
        """One-sided: an upside-down score must not look as if it separated well."""
        return Estimate(float(informedness(self.sweep.cells(best_cut(self.sweep, informedness)))))

    def average_precision(self) -> Estimate:
        value = ranking.average_precision(self.sweep)
        inflation = self.effect(lambda block: ranking.average_precision_influence(block, value)).inflation
        # Heavily weighted negatives add a variance that the interval does not know of.
        if self.sweep.weighted or math.isnan(inflation):
            return Estimate(value)
        return ranking.average_precision_interval(value, self.sweep.positives / inflation)

    @cached_property
    def _captures(self) -> dict[float, float]:
        shares = np.array(DECILES) / 100
        hits = filled_to(self.sweep, shares * self.sweep.total)["tp"]
        return dict(zip(shares.tolist(), (hits / self.sweep.positives).tolist(), strict=True))

    def capture(self, share: float) -> Estimate:
        """Recall in this top tenth or tenths of the list."""
        return Estimate(self._captures[share])

    def lift(self, share: float) -> Estimate:
        return Estimate(self._captures[share] / share)

    def _mean_loss(self, loss: losses.Loss) -> Estimate:
        return losses.mean_loss(self.sweep, loss, self.effect(lambda block: loss(block.scores), is_mean=True).inflation)

    def log_loss(self) -> Estimate:
        return self._mean_loss(losses.log_error)

    @cached_property
    def _brier(self) -> Estimate:
        return self._mean_loss(losses.squared_error)

    def brier(self) -> Estimate:
        brier = self._brier
        return Estimate(brier.value, brier.low, None if brier.high is None else min(brier.high, 1.0))

    # Brier = miscalibration - discrimination + uncertainty (Dimitriadis, Gneiting and Jordan 2021).
    def brier_miscalibration(self) -> Estimate:
        return Estimate(max(self._brier.number - losses.recalibrated_brier(self.sweep), 0.0))

    def brier_discrimination(self) -> Estimate:
        return Estimate(max(self.brier_uncertainty().number - losses.recalibrated_brier(self.sweep), 0.0))

    def brier_uncertainty(self) -> Estimate:
        return Estimate(self.sweep.positives * self.sweep.negatives / self.sweep.total**2)

    @cached_property
    def recalibration(self) -> Fit | None:
        return logistic_fit(self.sweep, self.pooled, with_slope=True)

    def calibration_slope(self) -> Estimate:
        return self._fitted(self.recalibration)

    def calibration_intercept(self) -> Estimate:
        return self._fitted(logistic_fit(self.sweep, self.pooled, with_slope=False))

    def _fitted(self, fit: Fit | None) -> Estimate:
        if fit is None:
            return Estimate(reason="no-fit")
        return normal(fit.value, fit.variance * self.effect(fit.influence).inflation)

    @cached_property
    def residual_inflation(self) -> float:
        """Of observed less expected positives."""
        return self.effect(lambda block: (1 - block.scores, -block.scores)).inflation

    def mean_score(self) -> Estimate:
        block = self.pooled.block()
        return Estimate(dot(block.pos + block.neg, block.scores) / self.sweep.total)

    def observed_to_expected(self) -> Estimate:
        """Wilson's interval on the event rate, over the mean score; with a ratio's variance where that is larger."""
        sweep, block, expected = self.sweep, self.pooled.block(), self.mean_score().number
        if not expected > 1e-100:
            return Estimate(reason="none-expected")
        rate = sweep.positives / sweep.total

        def variance(fitted: Floats) -> float:
            return dot(block.pos_squares, (1 - fitted) ** 2) + dot(block.neg_squares, fitted**2)

        excess = ratio(variance(block.scores * rate / expected), variance(np.full(len(block.scores), rate)))
        inflation = self.residual_inflation * (excess if excess > 1 else 1)
        return proportion(sweep.positives, sweep.negatives, *sweep.class_squares, inflation).rescaled(1 / expected)

    def backtest_p(self) -> Estimate:
        sweep = self.sweep
        size = proportion_size(sweep.positives, sweep.negatives, *sweep.class_squares) / self.residual_inflation
        p_value = jeffreys_p(self.mean_score().number, sweep.positives / sweep.total, size)
        return Estimate(p_value, reason="too-few" if p_value is None else None)


def jeffreys_p(expected: float, observed: float, size: float) -> float | None:
    """One-sided: the chance, under Jeffreys' prior, that the true rate is no higher than the expected one."""
    return beta_cdf(expected, observed * size + 0.5, (1 - observed) * size + 0.5) if size > 0 else None
