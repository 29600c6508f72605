"""Who is affected: by a switch of models, and by where a model fails."""

from typing import Literal

from reportgen.evaluation.parts import Record
from reportgen.stats.estimate import Estimate, Metrics


class PartChange(Record, frozen=True):
    """Both models in one segment or, without a `column`, in one period."""

    column: str | None
    value: str
    baseline: Metrics
    # This model's figures less those, by the same names.
    differences: Metrics
    # The one of them that is nearest to the decision's goal, and its two-sided p-value, Holm-corrected over segments.
    judged_on: str
    p_value: float | None = None

    @property
    def lead(self) -> Estimate:
        return self.differences[self.judged_on]


class Changes(Record, frozen=True):
    """Of two models that scored the same cases, each under its own rule, as counted in the test."""

    # `newly_flagged` and so on; of many classes, `newly_right` and `newly_wrong`.
    counts: Metrics
    parts: list[PartChange] = []


class Condition(Record, frozen=True):
    column: str
    relation: Literal["is", "is-not", "under", "from", "missing"]
    value: str | float | None = None


class Spot(Record, frozen=True):
    """The cases that meet one or two conditions. Their number is in tens, and the other figures are coarse too."""

    # `outcomes`: the share of positives is off. `answers`: too few of many classes are right. Against the current
    # model, `chances`: the Brier score is higher; and `mistakes`: more answers are wrong.
    kind: Literal["outcomes", "answers", "chances", "mistakes"]
    conditions: list[Condition]
    cases: int
    observed: float
    # What the calibrated chances expect, or what the current model gets.
    expected: float
    # What the rule's misses and false alarms there cost.
    cost: float | None = None


class Misses(Record, frozen=True):
    """The simple group in which the rule's misses gather."""

    condition: Condition
    positives: int
    missed: float
    share_of_all: float


class Search(Record, frozen=True):
    spots: list[Spot]
    # How many columns were searched alone, and how many of those in pairs.
    columns: int
    paired_columns: int
    # The columns that give the outcome away.
    set_aside: list[str] = []
    misses: Misses | None = None
