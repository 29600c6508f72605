"""Each model's numbers, and how the models compare. Frozen, and of a size that does not grow with the rows."""

from datetime import date
from typing import Literal

from reportgen.evaluation.affected import Changes, Search
from reportgen.evaluation.decisions import CutOff, Decision, OperatingPoint, OperatingPoints, Optimum
from reportgen.evaluation.parts import (
    Calibration,
    Chances,
    Confusion,
    Curve,
    DecisionCurve,
    Depth,
    Drift,
    FoldSpread,
    Histogram,
    Record,
    Sample,
    Segment,
    Timeline,
)
from reportgen.evaluation.routing import Pricing
from reportgen.stats.estimate import Estimate, Metrics, Series, Values

# What models are judged on. `tp` is the hits within a capacity. `recall`, `tn` and `share_answered` are what a floor on
# precision, recall or accuracy leaves free. `optimized` is the goal of `--optimize`. `cost` is that of many
# classes' mistakes, and as a score it is negative.
Criterion = Literal[
    "gain", "tp", "recall", "tn", "share_answered", "optimized", "cost",
    "auc", "auc_within_folds", "balanced_accuracy", "accuracy",
]  # fmt: skip
Standing = Literal["better", "worse", "too-close", "not-comparable"]
# How a baseline's threshold was set: by the same decision, so as to flag as many, by `--baseline-threshold`, or as its
# saved evaluation has it.
ThresholdFrom = Literal["same-rule", "same-workload", "given", "saved"]
# For many classes: whether a baseline's accuracy is restated for this test's mix, and whether its test lacked a class.
Mix = Literal["as-tested", "restated", "untested-classes"]
# The metrics of a decision between two classes, as they are named for `Answering`.
ANSWERED = {"flagged": "answered", "share_flagged": "share_answered", "precision": "answered_accuracy"}


class Results(Record, frozen=True, kw_only=True, tag_field="kind"):
    """What both kinds have. Only the reported model has the parts with a default, here and below."""

    test: Sample
    # The cases outside the largest class; under weights, as many as would carry the same information unweighted.
    rarer_cases: float
    # What the model's own predictions would get if they were shuffled.
    guessing: Values
    train: Sample | None = None
    overfit: Estimate | None = None
    drift: Drift | None = None
    segments: list[Segment] = []
    timeline: Timeline | None = None
    folds: FoldSpread | None = None
    disagreements: float | None = None
    weak_spots: Search | None = None


class UnderTheList(Record, frozen=True):
    """The parts of the results that depend on the rule, worked out again for the top of the list."""

    train: Sample | None = None
    segments: list[Segment] = []
    timeline: Timeline | None = None
    disagreements: float | None = None


class TwoClasses(Results, frozen=True, kw_only=True, tag="two-classes"):
    scores: Literal["probabilities", "ranks", "classes"]
    distinct_scores: int
    decision: Decision
    larger_class: Values
    # The folds' scores lie on different scales: the AUC within them is clearly above the pooled one.
    folds_differ: bool = False
    # The shortest round share of the list that holds half the positives: shown where there is no rule to show.
    top_of_list: OperatingPoint | None = None
    # Where page one may show that list in place of the default threshold.
    under_the_list: UnderTheList | None = None
    # The threshold with the best informedness.
    balanced: OperatingPoint | None = None
    # These two are along the decision's ranking; everything after them is by score.
    optima: list[Optimum] = []
    points: OperatingPoints | None = None
    depths: list[Depth] = []
    cut_offs: list[CutOff] = []
    histogram: Histogram | None = None
    # `threshold` in rising order, with `recall`, `precision`, `share_flagged` and, given costs, `gain`.
    by_threshold: dict[str, Series] = {}
    perfect: Curve | None = None
    lifts: dict[str, list[float]] = {}
    calibration: Calibration | None = None
    chances: Chances | None = None
    # With the classes reweighted to `--prevalence`.
    production_calibration: Calibration | None = None
    decision_curve: DecisionCurve | None = None
    # The share of scores outside 0 to 1, unless the user said that they are only an order.
    outside_unit: float = 0
    rounding_error: float | None = None

    @property
    def rule(self) -> Decision:
        return self.decision


class Answering(Record, frozen=True):
    """Answer when sure, and hand the rest to a person.

    This is a decision between two classes: the score is the confidence, and a right answer is the positive. So
    `flagged` is the answered cases, `precision` their accuracy, and the rule `given` or `min_precision`.
    """

    decision: Decision | None
    points: OperatingPoints
    calibration: Calibration | None


class ManyClasses(Results, frozen=True, kw_only=True, tag="many-classes"):
    """`matrix` has observed classes in rows and predicted ones in columns, in the order of `classes`."""

    classes: dict[str, Sample]
    matrix: list[list[float]] = []
    # For each observed class, the predictions that are no class. Empty where there are none.
    invalid: list[float] = []
    confusions: list[Confusion] = []
    weakest: list[str]
    sparse: list[str]
    largest: str
    answering: Answering | None = None
    # The accuracy less that of always naming the `largest` class.
    lead_over_largest: Estimate | None = None
    # For the best of several: the accuracies less what being picked adds to them.
    # With a cost table: the `cost` on new cases.
    expected: Metrics = {}
    pricing: Pricing | None = None

    @property
    def rule(self) -> Decision | None:
        """When to answer, where that was asked."""
        return self.answering.decision if self.answering else None

    @property
    def shares(self) -> dict[str, float]:
        """Of the cases, for each class that occurs."""
        sizes = {name: sample.metrics["positives"].number for name, sample in self.classes.items()}
        total = sum(sizes.values())
        return {name: size / total for name, size in sizes.items() if size > 0}


class Model(Record, frozen=True):
    name: str
    role: Literal["candidate", "baseline"]
    results: TwoClasses | ManyClasses


class Placing(Record, frozen=True):
    name: str
    value: Estimate
    # The best model's figure less this one's. The interval allows for the number of models.
    behind: Estimate
    # It cannot be told from the best. True for the best itself.
    tied: bool


class League(Record, frozen=True):
    """Several candidates, best first."""

    judged_on: Criterion
    standings: list[Placing]
    # About how much the winner's figure is flattered by its having been picked as the winner.
    flattery: float | None
    # Some of the figures include places of a capacity that a tie leaves spare, drawn at random.
    counts_spare_places: bool = False


class Comparison(Record, frozen=True):
    """The reported model less the baseline. More is better in the `lead`, whatever it is judged on."""

    judged_on: Criterion
    lead: Estimate
    paired: bool
    differences: Metrics
    threshold_from: ThresholdFrom = "same-rule"
    mix: Mix = "as-tested"
    # Of a paired comparison: the rows that the baseline did not score, and which it leaves out.
    left_out: float = 0
    # Of an unpaired one: the baseline's amounts were scaled to this test's means.
    has_restated_amounts: bool = False
    # The lead includes places of a capacity that a tie leaves spare, drawn at random.
    counts_spare_places: bool = False
    # The day of a saved baseline's evaluation, where that was of other cases.
    measured_on: date | None = None
    changes: Changes | None = None
    # Where it is too close to tell: about how many rows would show a lead of the size seen or, if that is next to
    # nothing, would halve its range.
    rows_needed: tuple[int, Literal["to-show", "to-halve"]] | None = None
