"""The chance of the positive outcome at each score: a smooth curve that never falls.

The scores are pooled into bins, evenly spaced in the normal score of their rank. The bins' log-odds are fitted with a
penalty on their curvature, whose weight is chosen by AIC. An isotonic fit then takes out any dip. This uses only the
scores' order, so it serves points and margins as well as probabilities.
"""

from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, Integers, ratio, runs_of_at_least
from reportgen.stats.capture import cuts_within, workload
from reportgen.stats.distributions import expit, logit
from reportgen.stats.isotonic import isotonic
from reportgen.stats.sweep import Sums, Sweep, distinct

FEWEST_CASES = 10
# The shares of the list at which bins end.
EDGES = np.array([NormalDist().cdf(place) for place in np.linspace(-4.5, 4.5, 61)])
# From a straight line to hardly any smoothing.
PENALTIES = 10.0 ** np.arange(2, -2.1, -0.5)
LONGEST_STEP, LAST_STEP, MOST_STEPS = 3.0, 1e-5, 60


class Bins(NamedTuple):
    """Highest scores first. Under weights, `hits` and `cases` are as many as would carry the same information."""

    cuts: Integers
    scores: Floats
    hits: Floats
    cases: Floats
    # What one unit of a bin's weight counts for in `cases`.
    scale: Floats
    # The penalty's matrix: the integral of the squared second derivative.
    curvature: Floats


class ChanceFit(NamedTuple):
    bins: Bins
    penalty: float
    log_odds: Floats

    def chances(self, odds_factor: float = 1.0) -> Floats:
        """For each bin. The factor takes the odds to another rate of positives."""
        return _never_rising(expit(self.log_odds[None] + np.log(odds_factor)), self.bins.cases).ravel()

    def held_out(self, deals: Iterable[Sums], odds_factor: float = 1.0) -> tuple[Floats, Floats]:
        """For each fold of each deal: how the chances move without it, and its share of each bin's two classes.

        The shares add up to 1 over all folds. A bin's positives and negatives stand side by side, as kinds do.
        """
        dealt = list(deals)
        pos, neg = (np.concatenate([deal[name] for deal in dealt]) for name in ("tp", "fp"))
        bins = self.bins
        hits, cases = bins.hits - pos * bins.scale, bins.cases - (pos + neg) * bins.scale
        start = np.tile(self.log_odds, (len(pos), 1))
        log_odds = _fitted(bins, np.maximum(hits, 0), np.maximum(cases, 0), np.full(len(pos), self.penalty), start)[0]
        moves = _never_rising(expit(log_odds + np.log(odds_factor)), bins.cases) - self.chances(odds_factor)
        by_kind = np.stack([pos, neg], axis=2).reshape(len(pos), -1)
        return moves, np.nan_to_num(ratio(by_kind, by_kind.sum(axis=0)))


def fit_chances(sweep: Sweep) -> ChanceFit:
    """The sweep needs both classes."""
    bins = _bins(sweep)
    hits, cases = (np.tile(each, (len(PENALTIES), 1)) for each in (bins.hits, bins.cases))
    start = np.full(hits.shape, logit(_rate(bins)))
    log_odds, degrees = _fitted(bins, hits, cases, PENALTIES, start)
    deviance = 2 * (cases * np.logaddexp(0, log_odds) - hits * log_odds).sum(axis=1)
    # Rounded, so that noise does not choose among fits that are the same.
    best = int(np.argmin(np.round(deviance + 2 * degrees, 4)))
    return ChanceFit(bins, float(PENALTIES[best]), log_odds[best])


def _bins(sweep: Sweep) -> Bins:
    before = cuts_within(sweep, EDGES * sweep.total)
    after = np.minimum(before + 1, sweep.last)
    is_nearer = workload(sweep, after) + workload(sweep, before) < 2 * EDGES * sweep.total
    cuts = distinct(np.concatenate([[0, sweep.last], np.where(is_nearer, after, before)]))
    edges = runs_of_at_least(_effective_cases(sweep.merged(cuts)), FEWEST_CASES)
    cuts = cuts[edges if len(edges) > 1 else [0, -1]]
    pooled = sweep.pooled(cuts)
    block, cases = pooled.block(), _effective_cases(pooled)
    weights = block.pos + block.neg
    middles = np.clip((block.tp + block.fp - weights / 2) / sweep.total, 1e-15, 1 - 1e-15)
    gaps = np.maximum(np.diff([NormalDist().inv_cdf(share) for share in middles]), 0.02)
    bends = np.diff(np.diff(np.eye(len(cases)), axis=0) / gaps[:, None], axis=0)
    curvature = bends.T @ (bends / (gaps[1:] + gaps[:-1])[:, None] * 2)
    scale = np.nan_to_num(ratio(cases, weights))
    return Bins(cuts, block.scores, block.pos * scale, cases, scale, curvature)


def _effective_cases(sweep: Sweep) -> Floats:
    block = sweep.block()
    weights = block.pos + block.neg
    return np.asarray(np.nan_to_num(weights * ratio(weights, block.pos_squares + block.neg_squares), posinf=0))


def _rate(bins: Bins) -> float:
    return float(np.clip(bins.hits.sum() / bins.cases.sum(), 1e-12, 1 - 1e-12))


def _fitted(bins: Bins, hits: Floats, cases: Floats, penalties: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Newton's method on several fits at once, one in each row. Gives the log-odds and the degrees of freedom."""
    # One more case, at the overall rate and spread over the bins, keeps every chance above 0 and under 1.
    prior = bins.cases / bins.cases.sum()
    hits, cases = hits + prior * _rate(bins), cases + prior
    penalty, identity, log_odds = penalties[:, None, None] * bins.curvature, np.eye(len(prior)), start
    for _ in range(MOST_STEPS):
        chances = expit(log_odds)
        information = cases * chances * (1 - chances) + 1e-9
        hessian = penalty + information[:, None] * identity
        slope = (hits - cases * chances)[..., None] - penalty @ log_odds[..., None]
        step = np.linalg.solve(hessian, slope)[..., 0]
        lengths = np.abs(step).max(axis=1, keepdims=True)
        log_odds = log_odds + step * LONGEST_STEP / np.maximum(lengths, LONGEST_STEP)
        if lengths.max() < LAST_STEP:
            break
    return log_odds, (np.diagonal(np.linalg.inv(hessian), axis1=1, axis2=2) * information).sum(axis=1)


def _never_rising(chances: Floats, cases: Floats) -> Floats:
    """Down the list, for each row of chances."""
    return isotonic((chances * cases).T[::-1], cases[::-1])[::-1].T
