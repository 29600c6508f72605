"""What a decision is for, and how well any option serves that.

Candidates, the current model and earlier versions are all scored here, so no two parts of a report can disagree.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from reportgen.errors import InputError, quoted, suggestion
from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.results import Criterion, Standing
from reportgen.settings.options import AMOUNTS, Settings
from reportgen.stats.arrays import plain
from reportgen.stats.catalogue import ALIASES, MEASURES, METRICS
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.formulas import Formula
from reportgen.stats.goals import mixed_goal, weighted_mean

# What the models give. For many classes, a confidence counts as a score. Scores go by fold where the folds' scales
# differ, so that no one threshold suits them.
Output = Literal["scores", "scores-by-fold", "two-classes", "many-scores", "many-classes", "many-priced"]
# These say how good a model is whatever its rule.
SKILLS = ("auc", "auc_within_folds", "balanced_accuracy", "accuracy")
# By a floor's rule: the figure that it leaves free.
LEFT_FREE: dict[str, Criterion] = {"min_precision": "recall", "min_recall": "tn", "min_accuracy": "share_answered"}
# A model that cannot reach the floor flags nobody within it.
OUT_OF_REACH = Estimate(0.0, 0.0, 0.0)
# At one fixed threshold, this much of balanced accuracy outweighs how the models rank.
RULE_GAP = 0.05
# A list that is longer than the capacity by less than this share still fits.
ROOM_TOLERANCE = 0.01
_SKILL_OF: dict[Output, Criterion] = {
    "scores": "auc",
    "scores-by-fold": "auc",
    "two-classes": "balanced_accuracy",
    "many-scores": "accuracy",
    "many-classes": "accuracy",
    "many-priced": "accuracy",
}
_COSTS = (*AMOUNTS, "cost_ratio", "success_rate")


class Tested(Protocol):
    @property
    def metrics(self) -> Metrics: ...


class Option(Protocol):
    """One model's results, or a history's digest of them."""

    @property
    def test(self) -> Tested: ...

    @property
    def rule(self) -> Decision | None: ...


@dataclass(frozen=True)
class Goal:
    """Two goals are equal where scores on them mean the same."""

    criterion: Criterion
    # The settings that the criterion depends on.
    terms: tuple[object, ...]
    # What is left to judge on where the rules are no fair match.
    skill: Criterion = field(compare=False)
    settings: Settings = field(compare=False)

    def score(self, option: Option, criterion: Criterion | None = None) -> Estimate:
        """More is better."""
        criterion = criterion or self.criterion
        if criterion in SKILLS:
            return option.test.metrics.get(criterion, Estimate())
        if criterion == "cost":
            return option.test.metrics.get(criterion, Estimate()).rescaled(-1)
        return self.score_of_rule(option.rule) if option.rule else Estimate()

    def score_of_rule(self, rule: Decision) -> Estimate:
        is_for_this_floor = rule.floor_met is not None and rule.goal == self._floor
        if is_for_this_floor and not rule.floor_met:
            return OUT_OF_REACH
        if is_for_this_floor and rule.left_free and self.criterion != "gain":
            return rule.left_free
        return self.score_as_it_stands(rule).rescaled(1, self.from_spare_places(rule))

    def from_spare_places(self, rule: Decision | None) -> float:
        """What a draw from the tie after a capacity's list would add. Otherwise a model would lose for its ties."""
        capacity = rule.capacity if rule else None
        if not (rule and capacity and capacity.tied) or self.criterion not in ("tp", "gain"):
            return 0.0
        return capacity.spare_hits if self.criterion == "tp" else max(capacity.spare_gain or 0.0, 0.0)

    def score_as_it_stands(self, rule: Decision) -> Estimate:
        """At its threshold. Counts have no range of their own, so they take that of their rate."""
        expected = rule.expected
        match self.criterion:
            case "tp" if expected["flagged"].value:
                return _counted(expected["tp"], expected["precision"], expected["flagged"])
            case "tn":
                return _counted(expected["tn"], expected["specificity"], expected["negatives"])
            case "share_answered":
                return expected["share_flagged"]
            case "optimized":
                return _mix(expected, metric_weights(str(self.settings.optimize)), self.settings.mean)
        return expected.get(self.criterion, Estimate())

    @property
    def formula(self) -> Formula:
        """Of a rule's confusion matrix, for a criterion that is no skill."""
        if self.criterion == "optimized":
            return mixed_goal(metric_weights(str(self.settings.optimize)), self.settings.mean)
        return METRICS["share_flagged" if self.criterion == "share_answered" else self.criterion].formula

    @property
    def _floor(self) -> dict[str, float | None]:
        """As a rule that was tuned for it has it."""
        settings = self.settings
        if settings.min_recall:
            return {"recall": settings.min_recall}
        return {"precision": settings.min_precision or settings.min_accuracy}

    def judged_on(
        self, own: Option, other: Option, lead_on: Callable[[Criterion], Estimate], *, is_for_this_goal: bool = True
    ) -> Criterion:
        """The goal itself, where the other's rule is a fair match; and else the models' skill.

        Skill is no excuse for a rule that does clearly worse as it stands, as that rule is what would be used.
        """
        if self.criterion == "cost":
            # Answering by cost lowers the accuracy on purpose, so that cannot stand in.
            return self.criterion
        if self.criterion not in SKILLS and keeps_the_limits(own.rule, other.rule):
            lead = lead_on(self.criterion)
            if lead.value is not None and (is_for_this_goal or standing_of(lead) == "worse"):
                return self.criterion
        if self.criterion == "auc_within_folds" and lead_on(self.criterion).value is not None:
            return self.criterion
        if self.criterion == "auc" and _share_a_given_threshold(own.rule, other.rule):
            lead = lead_on("balanced_accuracy")
            standing = standing_of(lead) if abs(lead.number) >= RULE_GAP else "too-close"
            if standing == "worse" or (standing == "better" and standing_of(lead_on("auc")) != "worse"):
                return "balanced_accuracy"
        return "balanced_accuracy" if self.skill == "auc" and lead_on("auc").value is None else self.skill


def goal_of(settings: Settings, output: Output) -> Goal:
    """`output` is the least that any of the models gives."""
    skill = _SKILL_OF[output]

    def goal(criterion: Criterion, *names: str) -> Goal:
        return Goal(criterion, tuple(getattr(settings, name) for name in names), skill, settings)

    if output == "many-priced":
        return goal("cost")
    if output == "scores-by-fold":
        return goal("auc_within_folds")
    if any(getattr(settings, name) is not None for name in _COSTS):
        return goal("gain", *_COSTS, "capacity", "prevalence")
    if output != "many-classes":
        for floor, free in LEFT_FREE.items():
            if getattr(settings, floor) is not None:
                return goal(free, floor, "assurance", "prevalence")
    if settings.capacity is not None:
        return goal("tp", "capacity", "prevalence")
    if settings.optimize is not None:
        return goal("optimized", "optimize", "mean", "prevalence")
    return goal(skill)


def output_of(option: Option) -> Output:
    metrics = option.test.metrics
    if "classes" in metrics and "cost" in metrics:
        return "many-priced"
    if "classes" in metrics:
        return "many-scores" if option.rule else "many-classes"
    return "two-classes" if metrics["auc"].reason == "no-scores" else "scores"


def _counted(count: Estimate, rate: Estimate, out_of: Estimate) -> Estimate:
    ranged = rate.rescaled(out_of.number)
    return Estimate(count.value, ranged.low, ranged.high)


def _mix(expected: Metrics, weights: dict[str, float], mean: str) -> Estimate:
    """The range runs from the mix of the low ends to that of the high ends, which is cautious."""
    merits = [expected[name] if MEASURES[name].higher_is_better else expected[name].rescaled(-1, 1) for name in weights]
    values = [np.array([merit.number, *merit.bounds]) for merit in merits]
    value, low, high = map(plain, weighted_mean(values, list(weights.values()), mean))
    return Estimate(value, low, high)


def keeps_the_limits(own: Decision | None, other: Decision | None) -> bool:
    """Whether another rule fits this one's capacity, and may keep its floor or was tuned for it."""
    if own is None or other is None or (other.floor_met is not None and other.goal == own.goal):
        return True
    if own.capacity:
        room = own.capacity.allowed / own.expected["cases"].number
        return not other.expected["share_flagged"].number > room * (1 + ROOM_TOLERANCE)
    floors = own.goal if own.floor_met is not None else {}
    return not any(other.expected[name].bounds[1] < floor for name, floor in floors.items())


def _share_a_given_threshold(own: Decision | None, other: Decision | None) -> bool:
    return bool(own and other and own.rule == other.rule == "given" and own.threshold == other.threshold)


def standing_of(lead: Estimate) -> Standing:
    if lead.value is None:
        return "not-comparable"
    low, high = lead.bounds
    return "better" if low > 0 else "worse" if high < 0 else "too-close"


def metric_weights(text: str) -> dict[str, float]:
    """Of `--optimize`."""
    weights: dict[str, float] = {}
    for part in text.split(","):
        written, _, weight = part.partition("=")
        name = re.sub(r"[-\s]+", "_", written.strip().lower())
        name = ALIASES.get(name, name)
        if name not in MEASURES:
            raise InputError(
                f"--optimize needs a metric that depends on the threshold, not {quoted(written)}. "
                f"{suggestion(name, MEASURES)}"
            )
        if name in weights or not 0 < (number := _number(weight or "1")) < 1e15:
            raise InputError(f"--optimize needs each metric once, with a weight above 0, not {quoted(part)}.")
        weights[name] = number
    return weights


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
