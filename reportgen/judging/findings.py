"""Named rules. A finding needs both a difference that matters and evidence that it is not noise."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from reportgen.evaluation.record import Evidence, Finding, Reading, Severity
from reportgen.evaluation.results import Estimate, Gap, Results, Segment

# On the scale of the AUC, where guessing gets 0.5.
CHANCE = 0.5
HARDLY_BETTER = 0.55
USEFUL = 0.70
NEAR_PERFECT = 0.99
NEAR_PERFECT_LOW = 0.97
PERFECT = 0.999

# Cases of the rarer class.
FEW_CASES = 30
TOO_FEW_CASES = 20
ENOUGH_FOR_A_COPY = 5

LOPSIDED = 0.7
ACCURACY_LEAD = 0.02
ACCURACY_LEAD_HIGH = 0.05
OVERFIT_MARGIN = 0.02
DRIFT_PSI = 0.10
MISPLACED = 0.10
SEGMENT_AUC_GAP = 0.05
SEGMENT_RATE_GAP = 0.10
WEAK_RECALL = 0.5
# Below the usual 0.05, as the tests are approximate and false alarms must stay under 5%.
SIGNIFICANCE = 0.03
# A threshold is poor with less than this share of the best informedness, or of the best gain.
POOR_INFORMEDNESS = 0.5
POOR_GAIN = 0.8
MANY_SKIPPED = 0.01
MANY_SHARED_IDS = 0.01
FEW_OUTSIDE = 0.1
ONE_SIDED_GOALS = {"recall", "precision", "specificity", "fpr", "npv"}

CLASS_SIZES = ("prevalence", "positives", "negatives")
SEVERITIES: list[Severity] = ["critical", "caution", "note"]


class Facts(NamedTuple):
    results: Results
    reading: Reading

    def __call__(self, name: str) -> Estimate:
        return self.results.test.metrics[name]

    @property
    def one_class(self) -> bool:
        if self.results.multiclass:
            return len(self.results.multiclass.weakest) < 2
        return not (self("positives").value and self("negatives").value)

    @property
    def rarer(self) -> float:
        return self.results.rarer_cases

    @property
    def skill(self) -> tuple[str, Estimate]:
        """The measure that tells the model from guessing, and that measure on the AUC's scale."""
        if self.results.multiclass:
            chance = self.results.multiclass.guessing["accuracy"] or 0
            factor = (1 - CHANCE) / (1 - chance) if chance < 1 else 0
            return "accuracy", self("accuracy").rescaled(factor, CHANCE - factor * chance)
        name = "auc" if self("auc").value is not None else "balanced_accuracy"
        return name, self(name)


Rule = Callable[[Facts], Iterator[Finding]]
RULES: list[Rule] = []


def rule(function: Rule) -> Rule:
    """Registers a rule. Among findings of one severity, the earlier rule's come first."""
    RULES.append(function)
    return function


def findings_of(results: Results, reading: Reading) -> list[Finding]:
    facts = Facts(results, reading)
    found = [finding for each in RULES for finding in each(facts)]
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.severity))


def _beats_chance(facts: Facts) -> bool:
    low, high = facts.skill[1].bounds
    return not facts.one_class and low > CHANCE and high >= HARDLY_BETTER


@rule
def one_class(facts: Facts) -> Iterator[Finding]:
    if facts.one_class:
        yield Finding("one-class", "critical", {})


@rule
def training_only(facts: Facts) -> Iterator[Finding]:
    if "training-only" in facts.reading.remarks:
        yield Finding("training-only", "critical", {})


@rule
def against_chance(facts: Facts) -> Iterator[Finding]:
    """Also `few-cases`, since an interval that holds chance means one or the other, by its width."""
    if facts.one_class:
        return
    measure, skill = facts.skill
    low, high = skill.bounds
    binary = facts.results.binary
    constant = binary is not None and binary.distinct_scores == 1
    evidence: Evidence = {"measure": measure}
    if high < CHANCE:
        yield Finding("worse-than-chance", "critical", evidence)
    elif constant or high < HARDLY_BETTER or (low <= CHANCE and high < USEFUL):
        kind = "constant" if constant else "hardly" if low > CHANCE else "unproven"
        yield Finding("no-better-than-chance", "critical", evidence | {"kind": kind})
    undecided = not constant and low <= CHANCE and high >= USEFUL
    if undecided or facts.rarer < FEW_CASES:
        severity: Severity = "critical" if undecided or facts.rarer < TOO_FEW_CASES else "caution"
        yield Finding(
            "few-cases", severity, evidence | {"cases": facts.rarer, "kind": "undecided" if undecided else "wide"}
        )


@rule
def leakage(facts: Facts) -> Iterator[Finding]:
    measure, skill = facts.skill
    binary = facts.results.binary
    if (
        binary
        and binary.distinct_scores == 2
        and skill.value == 1
        and facts.rarer >= ENOUGH_FOR_A_COPY
        and facts("rows").number >= FEW_CASES
    ):
        yield Finding("possible-leakage", "critical", {"sign": "copy", "measure": measure})
    elif facts.rarer >= FEW_CASES and (
        skill.number >= PERFECT or (skill.number >= NEAR_PERFECT and skill.bounds[0] >= NEAR_PERFECT_LOW)
    ):
        yield Finding("possible-leakage", "critical", {"sign": "near-perfect", "measure": measure})
    if "same-file" in facts.reading.remarks:
        yield Finding("possible-leakage", "critical", {"sign": "same-file"})
    elif shared := facts.reading.shared_ids:
        severity: Severity = "critical" if shared >= MANY_SHARED_IDS * facts("rows").number else "caution"
        yield Finding("possible-leakage", severity, {"sign": "ids", "ids": shared})


@rule
def poor_threshold(facts: Facts) -> Iterator[Finding]:
    binary = facts.results.binary
    if not (binary and binary.balanced and _beats_chance(facts)):
        return
    decision = binary.decision
    if money := decision.money:
        own, best = decision.outlook["gain"].number, money.best.metrics["gain"]
        feasible = not decision.capacity or money.best.metrics["flagged"].number <= decision.capacity.allowed
        if (
            feasible
            and (own <= 0 < best.number or own < min(POOR_GAIN * best.number, best.bounds[0]))
            and decision.rule != "costs"
        ):
            yield Finding("poor-threshold", "caution", {"by": "gain", "better": money.best.threshold})
    elif decision.rule in ("default", "given") and not decision.tuned_on:
        used, best = facts("informedness"), binary.balanced.metrics["informedness"]
        # The two share their cases, so their difference is surer than two separate intervals suggest.
        sure = used.number < best.bounds[0] and used.bounds[1] < best.number
        if (used.number < POOR_INFORMEDNESS * best.number and sure) or facts("share_flagged").value in (0, 1):
            # The most informed threshold is the best one where a miss costs this many false alarms.
            miss_cost = decision.outlook["negatives"].number / decision.outlook["positives"].number
            evidence: Evidence = {"by": "informedness", "better": binary.balanced.threshold, "miss_cost": miss_cost}
            yield Finding("poor-threshold", "caution", evidence)


@rule
def decision_doubts(facts: Facts) -> Iterator[Finding]:
    if not facts.results.binary or facts.one_class:
        return
    decision = facts.results.binary.decision
    if decision.floor_met is False:
        yield Finding("floor-missed", "critical", {})
    elif decision.floor_met:
        ((name, floor),) = decision.goal.items()
        if decision.outlook[name].bounds[1] < floor:
            yield Finding("floor-missed", "caution", {})
    if decision.rule == "optimize" and (
        decision.degenerate or (len(decision.goal) == 1 and ONE_SIDED_GOALS & set(decision.goal))
    ):
        yield Finding("one-sided-goal", "caution", {})
    if decision.money and (gain := decision.outlook["gain"]).bounds[0] <= 0 < gain.number:
        yield Finding("gain-uncertain", "caution", {})


@rule
def skipped_rows(facts: Facts) -> Iterator[Finding]:
    skipped, unused = sum(facts.reading.skipped.values()), facts.reading.unused_outcomes
    if skipped or unused or facts.reading.skipped_elsewhere:
        share = (skipped + unused) / (skipped + unused + facts("rows").number)
        # In a rare event, a few rows without a score could be many of the positives.
        matters = share >= MANY_SKIPPED or skipped + unused > 0.1 * facts.rarer
        yield Finding("rows-skipped", "caution" if matters else "note", {"rows": skipped, "share": share})


@rule
def against_training(facts: Facts) -> Iterator[Finding]:
    overfit, drift = facts.results.overfit, facts.results.drift
    if overfit and overfit.bounds[0] > OVERFIT_MARGIN:
        yield Finding("overfit", "caution", {"measure": facts.skill[0], "gap": overfit.value})
    if drift and drift.psi > max(DRIFT_PSI, drift.noise):
        yield Finding("drift", "caution", {"psi": drift.psi})


def is_weak(gap: Gap) -> bool:
    return (
        gap.metric in ("auc", "accuracy") and gap.others - gap.value >= SEGMENT_AUC_GAP and gap.p_value < SIGNIFICANCE
    )


def is_uneven(gap: Gap) -> bool:
    return (
        gap.metric in ("recall", "fpr")
        and abs(gap.others - gap.value) >= SEGMENT_RATE_GAP
        and gap.p_value < SIGNIFICANCE
    )


def _harm(pair: tuple[Segment, Gap]) -> tuple[bool, float]:
    """Worse treatment first; then by the size of the gap."""
    gap = pair[1]
    shortfall = gap.value - gap.others if gap.metric == "fpr" else gap.others - gap.value
    return shortfall > 0, abs(shortfall)


@rule
def segments(facts: Facts) -> Iterator[Finding]:
    every = facts.results.segments
    for code, applies in (("weak-segment", is_weak), ("uneven-segments", is_uneven)):
        for column in dict.fromkeys(segment.column for segment in every):
            hits = [(each, gap) for each in every if each.column == column for gap in each.gaps if applies(gap)]
            if hits:
                segment, gap = max(hits, key=_harm)
                evidence: Evidence = {
                    "column": column,
                    "value": segment.value,
                    "values": [
                        each.value
                        for each, other in hits
                        if other.metric == gap.metric and (other.value < other.others) == (gap.value < gap.others)
                    ],
                    "measure": gap.metric,
                    "own": gap.value,
                    "others": gap.others,
                    **{name: segment.metrics.get(name, Estimate()).value for name in CLASS_SIZES},
                    "others_prevalence": segment.others_prevalence,
                }
                yield Finding(code, "caution", evidence)


@rule
def classes(facts: Facts) -> Iterator[Finding]:
    multiclass = facts.results.multiclass
    if not multiclass or not _beats_chance(facts):
        return
    metrics = {name: multiclass.classes[name].metrics for name in multiclass.weakest}
    if weak := [name for name, own in metrics.items() if own["recall"].bounds[1] < WEAK_RECALL]:
        yield Finding("weak-class", "caution", {"classes": weak})
    if facts.rarer >= FEW_CASES and multiclass.sparse:
        yield Finding("few-cases", "caution", {"kind": "classes", "classes": multiclass.sparse})


@rule
def calibration(facts: Facts) -> Iterator[Finding]:
    found = facts.results.binary.calibration if facts.results.binary else None
    if found and found.misplaced >= MISPLACED and found.p_value < SIGNIFICANCE:
        yield Finding("miscalibrated", "caution", {"misplaced": found.misplaced, "p_value": found.p_value})


@rule
def accuracy_misleads(facts: Facts) -> Iterator[Finding]:
    accuracy, multiclass = facts("accuracy"), facts.results.multiclass
    if facts.one_class:
        return
    if multiclass:
        larger = multiclass.guessing["largest_class"] or 0
        lopsided, highest = larger >= 2 * LOPSIDED / len(multiclass.weakest), accuracy.bounds[1]
    else:
        larger = max(facts("prevalence").number, 1 - facts("prevalence").number)
        # Only the cases on which the model and the larger class disagree can make the difference.
        differing = (
            facts("share_flagged").number if facts("prevalence").number < 0.5 else 1 - facts("share_flagged").number
        )
        lopsided, highest = larger >= LOPSIDED, accuracy.number + 2 * math.sqrt(differing / facts("rows").number)
    if lopsided and accuracy.number - larger < ACCURACY_LEAD and highest - larger < ACCURACY_LEAD_HIGH:
        yield Finding("accuracy-misleads", "note", {"accuracy": accuracy.value, "larger_class": larger})


@rule
def reading_remarks(facts: Facts) -> Iterator[Finding]:
    details = facts.results.binary or facts.results.multiclass
    if details and details.disagreements:
        yield Finding("predictions-disagree", "note", {"rows": details.disagreements})
    if "one-against-rest" in facts.reading.remarks:
        others = [name for name in facts.reading.classes if name != facts.reading.positive]
        yield Finding("one-against-rest", "note", {"classes": others})
    if facts.reading.repeated_ids >= MANY_SHARED_IDS * facts("rows").number:
        yield Finding("repeated-ids", "caution", {"rows": facts.reading.repeated_ids})
    if facts.results.binary and 0 < (outside := facts.results.binary.outside_unit) <= FEW_OUTSIDE:
        yield Finding("odd-scores", "caution", {"share": outside})
    if "unused-weights" in facts.reading.remarks:
        yield Finding("unused-weights", "caution", {})
