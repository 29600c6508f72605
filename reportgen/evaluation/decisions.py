"""The rule that a report uses, and the rules that it could have used.

A threshold is on the scale that the cases are ranked by: a score in the user's own direction, or an expected value.
It is None with a capacity for each period, where each period has its own.
"""

from typing import Literal

from reportgen.evaluation.parts import Record
from reportgen.stats.estimate import Estimate, Metrics, Series, Values

Rule = Literal["default", "given", "predicted", "optimize", "min_recall", "min_precision", "capacity", "costs"]
Degenerate = Literal["nobody", "few", "everyone"]


class OperatingPoint(Record, frozen=True):
    """A threshold and what it does, on the production cases where those were given."""

    threshold: float | None
    metrics: Metrics
    # The same as counted in the test data, where that differs.
    counted: Metrics | None = None


class Optimum(Record, frozen=True):
    goal: str
    threshold: float
    values: Values
    degenerate: Degenerate | None = None
    cost_ratio: float | None = None


class CutOff(Record, frozen=True):
    """The shortest list by score that reaches a `target` share of the positives."""

    target: float
    threshold: float
    values: Values


class Money(Record, frozen=True):
    """Payoffs against doing nothing. Ranges are of the cost that the user gave for a false alarm or an action."""

    kind: Literal["ratio", "errors", "offer"]
    # What a flag brings on a positive case and costs on a negative one; with an amount per case, on average.
    hit: float
    false_alarm: float
    theory_threshold: float | None
    everyone: float
    # The rule that gains most, whatever the decision asked for, with what it can be expected to do.
    best: OperatingPoint
    pays_between: tuple[float | None, float | None] | None = None
    holds_between: tuple[float | None, float | None] | None = None
    break_even_success_rate: float | None = None
    per_case: bool = False
    # Where cases are ranked by expected value: the same decision on the score alone, and the lead over it.
    by_score: OperatingPoint | None = None
    lead_over_score: Estimate | None = None
    # With an amount per case: the share of what the hits bring that the `largest_cases` largest of them bring.
    largest_cases: int = 0
    largest_share: float | None = None
    # An amount differs so plainly by outcome that it cannot have been known when scoring, so it does not rank.
    amount_follows_outcome: bool = False


class Capacity(Record, frozen=True):
    """All counts are for the production cases where those were given, and over all periods together."""

    allowed: float
    spare: float
    spare_hits: float
    # Whether the cases that did not fit share their score. If not, the test is just too coarse to fill the capacity.
    tied: bool
    # With costs: what drawing the spare places from those cases would gain.
    spare_gain: float | None = None
    # Where even the top score is shared by more cases than fit: their number. The rule then draws among them, the
    # threshold is that score, and the figures are what a draw brings on average.
    drawn_from: float | None = None
    # With costs: the threshold at which the list stops paying. No batch is filled past it.
    stops_at: float | None = None
    # Where the test's list reached that threshold before the capacity was full: the full list.
    filled: OperatingPoint | None = None
    per: str | None = None


class Band(Record, frozen=True):
    cases: float
    positives: float
    rate: Estimate


class Review(Record, frozen=True):
    """Act, review or pass, on the production cases where those were given."""

    # The lowest score, or with `by_value` expected value, that is reviewed. None with a capacity for each period.
    threshold: float | None
    by_value: bool
    act: Band
    review: Band
    rest: Band


class Extrapolation(Record, frozen=True):
    """The false alarms rest on this many sampled `rows`, where a negative row `stands_for` that many cases."""

    rows: float
    stands_for: float


class Decision(Record, frozen=True):
    """The rule in use. `expected` is what page one promises: for production, and allowing for tuning."""

    rule: Rule
    threshold: float | None
    expected: Metrics
    ranked_by: Literal["score", "value"] = "score"
    tuned_on: Literal["test", "validation"] | None = None
    # The model was picked as the best of several, and `expected` allows for that.
    is_best_of_several: bool = False
    production: Metrics | None = None
    goal: dict[str, float] = {}
    # The smaller threshold first.
    nearly_as_good: tuple[float, float] | None = None
    tolerance: float | None = None
    floor_met: bool | None = None
    # The figure that the floor leaves free. Its range allows for the threshold moving to keep the floor.
    left_free: Estimate | None = None
    # For a floor without `--assurance`: the rule that would make it 95% sure, if the test is large enough for one.
    assured: OperatingPoint | None = None
    degenerate: Degenerate | None = None
    capacity: Capacity | None = None
    money: Money | None = None
    review: Review | None = None
    extrapolation: Extrapolation | None = None

    @property
    def is_corrected(self) -> bool:
        """Whether `expected` differs from the test's counts, because something was chosen on the test rows."""
        return self.tuned_on == "test" or self.is_best_of_several


class OperatingPoints(Record, frozen=True):
    """The explorer's choices along the decision's ranking, from flagging nobody to everyone, with exact counts.

    They include every threshold that the report names, round thresholds and round numbers to flag.
    """

    # With a capacity for each period, these are capacities: cases, or shares, per period.
    thresholds: list[float]
    chosen: int
    # By goal of `optima`; also `top-of-list`, `assured`, `filled` and `review`.
    named: dict[str, int]
    # As counted in the test data. The last entries are the positives and the negatives.
    tp: list[float]
    fp: list[float]
    # The production cases that each counted positive and negative stands for.
    per_positive: float = 1
    per_negative: float = 1
    # For the production cases. Empty without costs, and without an amount per case.
    gain: Series = []
    value_recall: Series = []
    # Those two run straight between points that are five priced cases apart, so that no step shows an amount.
    is_blurred: bool = False
    # Point `cost_points[i]` is the best one for cost ratios from `cost_ratios[i]` up; the ratios fall.
    cost_ratios: list[float] = []
    cost_points: list[int] = []
    # Whether those are all the best points, and whether these are all the points that there are.
    costs_exact: bool = False
    complete: bool = False
