"""The numbers that an evaluation holds. Frozen, and of a size that does not grow with the rows."""

from typing import Literal

from msgspec import Struct


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Estimate(Record, frozen=True):
    """A value with its 95% interval where one is known, or the code of the reason why it is undefined."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @property
    def number(self) -> float:
        """The value for arithmetic: NaN where undefined, which fails every comparison."""
        return float("nan") if self.value is None else self.value

    def rescaled(self, factor: float, offset: float) -> "Estimate":
        value, low, high = (
            None if each is None else each * factor + offset for each in (self.value, self.low, self.high)
        )
        return Estimate(value, low, high, self.reason)

    @property
    def bounds(self) -> tuple[float, float]:
        return (float("nan"), float("nan")) if self.low is None or self.high is None else (self.low, self.high)


Metrics = dict[str, Estimate]
Series = list[float | None]
Values = dict[str, float | None]


class Curve(Record, frozen=True):
    """Thinned points from flagging nobody to flagging everyone."""

    share_flagged: Series
    recall: Series
    fpr: Series
    precision: Series


class Sample(Record, frozen=True):
    """What one set of rows shows: the test rows, the training rows, or the baseline's."""

    metrics: Metrics
    curve: Curve | None = None


class Point(Record, frozen=True):
    """A threshold, and what it does on the reported data."""

    threshold: float
    metrics: Metrics


class Optimum(Record, frozen=True):
    goal: str
    threshold: float
    values: Values
    degenerate: Literal["nobody", "few", "everyone"] | None = None
    cost_ratio: float | None = None


class Money(Record, frozen=True):
    """Payoffs against doing nothing. Ranges are of the cost that the user gave for a false alarm or an action."""

    kind: Literal["ratio", "errors", "offer"]
    hit: float
    false_alarm: float
    theory_threshold: float | None
    everyone: float
    best: Point
    pays_between: tuple[float | None, float | None] | None = None
    holds_between: tuple[float | None, float | None] | None = None
    break_even_success_rate: float | None = None


class Capacity(Record, frozen=True):
    allowed: float
    spare: float
    spare_hits: float
    # Whether the cases that did not fit share their score. If not, the test is just too coarse to fill the capacity.
    tied: bool


Rule = Literal["default", "given", "predicted", "optimize", "min_recall", "min_precision", "capacity", "costs"]


class Decision(Record, frozen=True):
    """The threshold in use. `outlook` is what page one promises: for production, and allowing for tuning."""

    rule: Rule
    threshold: float
    outlook: Metrics
    tuned_on: Literal["test", "validation"] | None = None
    production: Metrics | None = None
    goal: dict[str, float] = {}
    nearly_as_good: tuple[float, float] | None = None
    tolerance: float | None = None
    floor_met: bool | None = None
    degenerate: Literal["nobody", "few", "everyone"] | None = None
    capacity: Capacity | None = None
    money: Money | None = None


class Stops(Record, frozen=True):
    """The slider's thresholds, highest first, with exact figures at each."""

    thresholds: list[float]
    chosen: int
    best: dict[str, int]
    observed: dict[str, Series]
    # For the production cases where those were given, with the money.
    applied: dict[str, Series]
    # Stop `cost_stops[i]` is the best one for cost ratios from `cost_ratios[i]` up; the ratios fall.
    cost_ratios: list[float]
    cost_stops: list[int]


class Depth(Record, frozen=True):
    """The top `share` of the list."""

    share: float
    cases: float
    positives: float
    recall: float
    best_recall: float
    precision: float
    lift: float


class CutOff(Record, frozen=True):
    target: float
    threshold: float
    values: Values


class Histogram(Record, frozen=True):
    edges: list[float]
    logarithmic: bool
    positives: Series
    negatives: Series


class ScoreGroup(Record, frozen=True):
    cases: float
    mean_score: float
    rate: Estimate


class Calibration(Record, frozen=True):
    scores: list[float]
    rates: list[float]
    band_low: list[float]
    band_high: list[float]
    groups: list[ScoreGroup]
    worst_group: int
    misplaced: float
    p_value: float
    extreme_scores: float
    # What an exact 50% in the test data would mean at the production rate.
    half_in_production: float | None = None


class DecisionCurve(Record, frozen=True):
    thresholds: list[float]
    model: list[float]
    everyone: list[float]
    helps_between: tuple[float, float] | None


class Gap(Record, frozen=True):
    """A segment's figure against the other segments'. The p-value is Holm-corrected."""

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


class Comparison(Record, frozen=True):
    sample: Sample
    paired: bool
    differences: Metrics
    outlook: Metrics
    same_workload: bool = False


class Drift(Record, frozen=True):
    psi: float
    noise: float


class Binary(Record, frozen=True):
    scores: Literal["probabilities", "ranks", "classes"]
    distinct_scores: int
    decision: Decision
    guessing: Values
    larger_class: Values
    spotlight: Point | None = None
    balanced: Point | None = None
    optima: list[Optimum] = []
    stops: Stops | None = None
    depths: list[Depth] = []
    cut_offs: list[CutOff] = []
    histogram: Histogram | None = None
    by_threshold: dict[str, Series] = {}
    perfect: Curve | None = None
    lifts: dict[str, list[float]] = {}
    calibration: Calibration | None = None
    decision_curve: DecisionCurve | None = None
    disagreements: float | None = None
    # The share of scores outside 0 to 1, unless the user said that they are only an order.
    outside_unit: float = 0
    rounding_error: float | None = None


class Confusion(Record, frozen=True):
    actual: str
    predicted: str
    cases: float
    share: float


class Multiclass(Record, frozen=True):
    """`matrix` has observed classes in rows and predicted ones in columns, in the order of `classes`."""

    classes: dict[str, Sample]
    matrix: list[list[float]]
    confusions: list[Confusion]
    weakest: list[str]
    sparse: list[str]
    largest: str
    guessing: Values
    disagreements: float | None = None


class Results(Record, frozen=True):
    test: Sample
    # The cases outside the largest class; under weights, as many as would carry the same information unweighted.
    rarer_cases: float
    binary: Binary | None = None
    multiclass: Multiclass | None = None
    train: Sample | None = None
    overfit: Estimate | None = None
    drift: Drift | None = None
    baseline: Comparison | None = None
    segments: list[Segment] = []
