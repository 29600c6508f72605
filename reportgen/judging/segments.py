"""Rules on whether the model works for every kind of case."""

import re
from collections.abc import Callable, Iterator

from reportgen.evaluation.parts import Gap, Segment
from reportgen.evaluation.record import Evidence, Finding
from reportgen.judging.facts import SIGNIFICANCE, Facts
from reportgen.judging.purpose import under_page_ones_rule
from reportgen.stats.estimate import Estimate

SKILL_GAP = 0.05
RATE_GAP = 0.10
# Of the rarer outcome, as the scores expect it.
OFF_BY = 0.15
CLASS_SIZES = ("prevalence", "positives", "negatives")
PROTECTED_WORDS = {
    "sex", "gender", "race", "ethnicity", "ethnic", "age", "religion", "disability", "disabled", "nationality",
    "marital", "pregnancy", "pregnant", "veteran", "geschlecht", "sexo", "sexe", "edad",
}  # fmt: skip
# The age of these is nobody's age.
_THINGS = {"account", "loan", "vehicle", "car", "device", "policy", "building", "property", "product", "domain", "days"}


def is_weak(gap: Gap) -> bool:
    return gap.metric in ("auc", "accuracy") and gap.others - gap.value >= SKILL_GAP and gap.p_value < SIGNIFICANCE


def is_uneven(gap: Gap) -> bool:
    return gap.metric in ("recall", "fpr") and abs(gap.others - gap.value) >= RATE_GAP and gap.p_value < SIGNIFICANCE


def is_miscalibrated(gap: Gap) -> bool:
    is_large = abs(gap.value - gap.others) >= OFF_BY * min(gap.others, 1 - gap.others)
    return gap.metric == "prevalence" and is_large and gap.p_value < SIGNIFICANCE


def worse_off(facts: Facts) -> list[tuple[str, str, str]]:
    """Each segment's column and value, with a metric on which it is clearly worse off than the others."""
    return [
        (segment.column, segment.value, gap.metric)
        for segment in under_page_ones_rule(facts).segments
        for gap in segment.gaps
        if is_weak(gap) or is_miscalibrated(gap) or (is_uneven(gap) and _harm((segment, gap))[0])
    ]


def is_protected(column: str, facts: Facts) -> bool:
    words = set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold()))
    named = column in facts.reading.columns.get("protected", []) or column in facts.settings.protected
    return named or (bool(words & PROTECTED_WORDS) and not words & _THINGS)


def _harm(pair: tuple[Segment, Gap]) -> tuple[bool, float]:
    """Worse treatment first; then by the size of the gap. Scores that are off do harm on either side."""
    gap = pair[1]
    shortfall = gap.value - gap.others if gap.metric == "fpr" else gap.others - gap.value
    return shortfall > 0 or gap.metric == "prevalence", abs(shortfall)


def _merged(facts: Facts, applies: Callable[[Gap], bool]) -> list[tuple[str, Evidence]]:
    """One for each set of cases, the largest first. A protected column goes before others, and is never merged away."""
    kept: list[tuple[Segment, Evidence]] = []
    found = list(_worst_of_each_column(facts, applies))
    found.sort(key=lambda each: (not is_protected(each[0].column, facts), -each[0].metrics["rows"].number))
    for segment, evidence in found:
        same = next((told for other, told in kept if (other.column, other.value) in segment.alike), None)
        if same is None or is_protected(segment.column, facts):
            kept.append((segment, evidence))
        else:
            earlier = same.get("same_cases_in")
            same["same_cases_in"] = [*(earlier if isinstance(earlier, list) else []), segment.column]
    return [(segment.column, evidence) for segment, evidence in kept]


def _worst_of_each_column(facts: Facts, applies: Callable[[Gap], bool]) -> Iterator[tuple[Segment, Evidence]]:
    segments = under_page_ones_rule(facts).segments
    for column in dict.fromkeys(segment.column for segment in segments):
        hits = [(each, gap) for each in segments if each.column == column for gap in each.gaps if applies(gap)]
        if not hits:
            continue
        segment, gap = max(hits, key=_harm)
        alike = [
            each.value
            for each, other in hits
            if other.metric == gap.metric and (other.value < other.others) == (gap.value < gap.others)
        ]
        evidence: Evidence = {"column": column, "value": segment.value, "values": alike, "measure": gap.metric}
        evidence |= {"own": gap.value, "others": gap.others, "others_prevalence": segment.others_prevalence}
        yield segment, evidence | {name: segment.metrics.get(name, Estimate()).value for name in CLASS_SIZES}


def segments(facts: Facts) -> Iterator[Finding]:
    for _, evidence in _merged(facts, is_weak):
        yield Finding("weak-segment", "caution", evidence)
    for _, evidence in _merged(facts, is_miscalibrated):
        yield Finding("miscalibrated-segment", "caution", evidence)
    # Even the true model catches more, and errs more, where the event is common.
    for column, evidence in _merged(facts, is_uneven):
        protected = is_protected(column, facts)
        yield Finding("uneven-segments", "caution" if protected else "note", evidence | {"protected": float(protected)})
