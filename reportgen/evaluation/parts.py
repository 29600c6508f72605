"""The small pieces that results are made of. Scores and thresholds are in the user's own units and direction."""

from typing import Literal

import numpy as np
from msgspec import Struct

from reportgen.stats.arrays import Floats
from reportgen.stats.estimate import Estimate, Metrics, Series

# The measure that tells a model from guessing: for scores, for two predicted classes, and for many.
Skill = Literal["auc", "balanced_accuracy", "accuracy"]


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Curve(Record, frozen=True):
    """Thinned points from flagging nobody to flagging everyone."""

    share_flagged: Series
    recall: Series
    fpr: Series
    precision: Series


class Sample(Record, frozen=True):
    """What one set of rows shows. Read `metrics` with `.get`: an older release may not have had a metric."""

    metrics: Metrics
    curve: Curve | None = None


class Depth(Record, frozen=True):
    """The top `share` of the list by score."""

    share: float
    cases: float
    positives: float
    recall: float
    best_recall: float
    precision: float
    lift: float
    # With an amount per case: the share of the money at stake that this part holds, by score and by expected value.
    value_recall: float | None = None
    value_recall_by_value: float | None = None


class Histogram(Record, frozen=True):
    """Each class's share per bin, lowest scores first."""

    edges: list[float]
    logarithmic: bool
    positives: Series
    negatives: Series


class ScoreGroup(Record, frozen=True):
    cases: float
    mean_score: float
    rate: Estimate


class Grade(Record, frozen=True):
    """A back-test of one grade: a distinct score where there are few, else a range of scores."""

    lowest: float
    highest: float
    cases: float
    mean_score: float
    rate: Estimate
    # Jeffreys', one-sided: small where the scores understate the rate.
    p_value: float | None


class Calibration(Record, frozen=True):
    scores: list[float]
    rates: list[float]
    band_low: list[float]
    band_high: list[float]
    groups: list[ScoreGroup]
    worst_group: int
    misplaced: float
    p_value: float | None
    extreme_scores: float
    # What an exact 50% in the test data would mean at the production rate.
    half_in_production: float | None = None
    grades: list[Grade] = []


class Chances(Record, frozen=True):
    """The calibration: the chance of the positive outcome at each of some `scores`, which rise."""

    scores: list[float]
    chances: list[float]

    def at(self, scores: Floats) -> Floats:
        """On a straight line between two of the scores, and level beyond the outer ones."""
        return np.asarray(np.interp(scores, self.scores, self.chances))


class DecisionCurve(Record, frozen=True):
    thresholds: list[float]
    model: list[float]
    everyone: list[float]
    helps_between: tuple[float, float] | None


class Gap(Record, frozen=True):
    """A segment's figure against the other segments'. The p-value is Holm-corrected.

    For `prevalence`, `others` is the rate that the segment's own scores expect.
    """

    metric: str
    value: float
    others: float
    p_value: float


class Segment(Record, frozen=True):
    column: str
    value: str
    metrics: Metrics
    gaps: list[Gap]
    others_prevalence: float | None = None
    # Its column is filled in by the outcome, so the scores are not held against it.
    follows_outcome: bool = False
    # Its counts are rounded to tens, as another breakdown differs from it by only a few cases.
    is_rounded: bool = False
    # The column and value of each other segment that has mostly the same cases.
    alike: list[tuple[str, str]] = []


class Period(Record, frozen=True):
    name: str
    # With a capacity for each period, these include the `threshold` that it came to.
    metrics: Metrics


class Trend(Record, frozen=True):
    """The periods from one on, against the ones before it."""

    period: str
    measure: Skill
    latest: Estimate
    earlier: float
    # One-sided: small where they are worse.
    p_value: float
    # The periods after the first that `latest` covers too.
    later: list[str] = []
    # Whether the rule lost money in them, where it gained before.
    loses: Literal["no", "maybe", "surely"] = "no"
    # Where they are clearly worse: a candidate that is clearly ahead in them, with its figure.
    rival: tuple[str, float] | None = None

    @property
    def periods(self) -> list[str]:
        return [self.period, *self.later]


class Shift(Record, frozen=True):
    """From `period` on, the share of positives against what the scores meant in the periods before."""

    period: str
    observed: float
    expected: float
    # The share of positives in the periods before.
    earlier: float
    p_value: float


class Timeline(Record, frozen=True):
    periods: list[Period]
    # The latest period that can be judged.
    trend: Trend | None = None
    # The latest periods, if they have so few positives that outcomes may still be to come.
    immature: list[str] = []
    # The run of latest periods that is most clearly worse. Its p-value allows for the search.
    fall: Trend | None = None
    shift: Shift | None = None


class FoldSpread(Record, frozen=True):
    """One measure within each fold of a cross-validation, over all repeats; folds that lack a class are left out."""

    measure: Skill
    # In rising order; past 100 folds, evenly thinned.
    values: list[float]
    mean: float | None
    deviation: float | None


class Drift(Record, frozen=True):
    psi: float
    noise: float


class Confusion(Record, frozen=True):
    actual: str
    predicted: str
    cases: float
    share: float
