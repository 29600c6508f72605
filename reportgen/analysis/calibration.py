"""Whether scores can be read as probabilities: the reliability curve, a test, and a back-test by grade."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.breakdowns.pooling import FEWEST_CASES
from reportgen.analysis.breakdowns.publishing import Breakdowns, grades_apart
from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.parts import Calibration, Grade, ScoreGroup
from reportgen.stats.arrays import Floats, Integers, ratio, runs_of_at_least
from reportgen.stats.capture import cuts_within
from reportgen.stats.cells import Projection
from reportgen.stats.distributions import Z, chi_square_p
from reportgen.stats.estimate import Estimate
from reportgen.stats.intervals import proportion, proportion_size
from reportgen.stats.isotonic import calibrated_band, isotonic
from reportgen.stats.scores import Scores, jeffreys_p
from reportgen.stats.sweep import Block, Sweep, distinct

CURVE_BINS = 40
MOST_GROUPS = 8
# A group's count of positives needs about this variance for a chi-square test to hold.
GROUP_VARIANCE = 8
# Up to this many distinct scores are grades in their own right; more are cut into tenths.
MOST_GRADES = 25


class Bins(NamedTuple):
    cases: Floats
    positives: Floats
    expected: Floats
    positive_squares: Floats
    negative_squares: Floats
    # Of the positives: what the scores imply, and under weights what was observed.
    implied_variance: Floats
    observed_variance: Floats

    @property
    def variance(self) -> Floats:
        return np.asarray(np.maximum(self.implied_variance, self.observed_variance))

    def summed(self, measure: Floats, parts: int) -> "Bins":
        """In at most `parts` runs of about equal measure, lowest scores first."""
        middles = (np.cumsum(measure) - measure / 2) / measure.sum()
        part = np.minimum((middles * parts).astype(int), parts - 1)
        sums = np.add.reduceat(np.array(self), np.flatnonzero(np.diff(part, prepend=-1)), axis=1)[:, ::-1]
        return Bins(*sums[:, sums[0] > 0])


def is_graded(sweep: Sweep) -> bool:
    """Scores of only 0 and 1 are classes, not chances."""
    return sweep.has_both_classes and bool(np.any((sweep.scores[:3] > 0) & (sweep.scores[:3] < 1)))


def calibration_of(ranking: Ranking, slope: Estimate, projection: Projection, others: Breakdowns) -> Calibration:
    """The grades are kept apart from the `others`."""
    scores, sweep = ranking.scores, ranking.sweep
    found = _calibration(scores.pooled, scores.residual_inflation, slope)
    ones, above_zero = sweep.cells(sweep.cuts_at([1.0, math.ulp(0.0)])).flagged
    half = None
    if projection.prevalence is not None:
        per_positive, per_negative = projection.factors(sweep.cells(0))
        half = float(per_positive / (per_positive + per_negative))
    extreme = float(sweep.total - above_zero + ones)
    return replace(
        found, extreme_scores=extreme, half_in_production=half, grades=_grades(scores, _grade_cuts(ranking, others))
    )


def production_calibration(scores: Scores, slope: Estimate, projection: Projection) -> Calibration | None:
    """Reweighting the classes moves the intercept, and leaves the slope as it is."""
    if projection.prevalence is None:
        return None
    reweighted = scores.pooled.reweighted(*projection.factors(scores.sweep.cells(0)))
    return _calibration(reweighted, scores.residual_inflation, slope)


def _bins(block: Block, weighted: bool) -> Bins:
    cases, scores = block.pos + block.neg, block.scores
    implied = (block.pos_squares + block.neg_squares) * scores * (1 - scores)
    # Weights may depend on the outcome, as in case-control samples, and then only the observed spread is right.
    observed = block.pos_squares * (1 - scores) ** 2 + block.neg_squares * scores**2 if weighted else implied
    return Bins(cases, block.pos, cases * scores, block.pos_squares, block.neg_squares, implied, observed)


def _calibration(sweep: Sweep, inflation: float, slope: Estimate) -> Calibration:
    fine = _bins(sweep.block(), sweep.weighted)
    information = fine.expected * (1 - sweep.scores)
    spread = max(fine.implied_variance.sum(), fine.observed_variance.sum())
    effective = float(information.sum() * np.nan_to_num(ratio(information.sum(), spread)))
    groups = fine.summed(information + 1e-12 * fine.cases, int(np.clip(effective / GROUP_VARIANCE, 1, MOST_GROUPS)))
    gaps = groups.positives - groups.expected
    surprise = gaps**2 / np.maximum(groups.variance, 1e-12)
    bins = fine.summed(fine.cases / fine.cases.sum() + fine.expected / max(fine.expected.sum(), 1e-300), CURVE_BINS)
    means = bins.expected / bins.cases
    low, high = calibrated_band(bins.cases, np.clip(means, 0, 1), bins.variance * inflation)
    p_value = None
    if not math.isnan(inflation):
        p_value = min(1.0, 2 * min(chi_square_p(float(surprise.sum()) / inflation, len(gaps)), _slope_p(slope)))
    return Calibration(
        scores=means.tolist(),
        rates=isotonic(bins.positives, bins.cases).tolist(),
        band_low=low.tolist(),
        band_high=high.tolist(),
        groups=[_score_group(Bins(*group), inflation) for group in np.array(groups).T],
        worst_group=int(np.argmax(surprise)),
        misplaced=float(np.abs(gaps).sum() / min(sweep.positives, sweep.negatives)),
        p_value=p_value,
        extreme_scores=0,
    )


def _counted(group: Bins) -> tuple[float, float, float, float]:
    positives, negatives = float(group.positives), max(float(group.cases - group.positives), 0)
    return positives, negatives, float(group.positive_squares), float(group.negative_squares)


def _score_group(group: Bins, inflation: float) -> ScoreGroup:
    return ScoreGroup(float(group.cases), float(group.expected / group.cases), proportion(*_counted(group), inflation))


def _slope_p(slope: Estimate) -> float:
    error = (slope.bounds[1] - slope.number) / Z
    return chi_square_p(((slope.number - 1) / error) ** 2, 1) if error > 0 else 1.0


def _grade_cuts(ranking: Ranking, others: Breakdowns) -> Integers:
    sweep = ranking.sweep
    cuts: Integers = np.arange(min(sweep.last, MOST_GRADES) + 1)
    if sweep.last > MOST_GRADES:
        cuts = distinct(np.append(0, cuts_within(sweep, np.arange(1, 11) / 10 * sweep.total)))
    block = sweep.merged(cuts).block()
    rows = np.nan_to_num(ratio((block.pos + block.neg) ** 2, block.pos_squares + block.neg_squares))
    cuts = cuts[runs_of_at_least(rows, FEWEST_CASES)]
    if len(cuts) > 1 and (others.exact or ranking.rows.people is not None):
        cuts = cuts[grades_apart(ranking.kinds(cuts)[0] // 2, len(cuts) - 1, others, ranking.rows)]
    return np.asarray(cuts)


def _grades(scores: Scores, cuts: Integers) -> list[Grade]:
    """Lowest scores first."""
    sweep, inflation = scores.sweep, scores.residual_inflation
    pooled = sweep.pooled(cuts)
    grades = []
    for index, row in enumerate(np.array(_bins(pooled.block(), sweep.weighted)).T):
        group = _score_group(Bins(*row), inflation)
        p_value = jeffreys_p(group.mean_score, group.rate.number, proportion_size(*_counted(Bins(*row))) / inflation)
        lowest, highest = float(sweep.scores[cuts[index + 1] - 1]), float(sweep.scores[cuts[index]])
        grades.append(Grade(lowest, highest, group.cases, group.mean_score, group.rate, p_value))
    return grades[::-1]
