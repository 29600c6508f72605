"""Rules on who is worse off under a switch, and on where the model can be improved."""

from collections.abc import Iterator

from reportgen.evaluation.affected import PartChange
from reportgen.evaluation.goal import standing_of
from reportgen.evaluation.record import Evidence, Finding
from reportgen.judging.facts import Facts

# Two-sided, so a model that is nowhere worse is accused half as often.
LEVEL = 0.05
# By what a segment is judged on: the least loss that matters. That of a gain is a share of the current model's there.
MATTERS = {"auc": 0.03, "gain": 0.05}
MATTERS_IN_A_SHARE = 0.05


def worse_than_current(facts: Facts) -> list[PartChange]:
    """The surest first. Where the model is behind overall, that says it all."""
    comparison = facts.comparison
    if not (comparison and comparison.changes) or standing_of(comparison.lead) == "worse":
        return []

    def is_worse(part: PartChange) -> bool:
        unit = abs(part.baseline["gain"].number) if part.judged_on == "gain" else 1
        is_large = -part.lead.number >= MATTERS.get(part.judged_on, MATTERS_IN_A_SHARE) * unit
        return is_large and part.p_value is not None and part.p_value < LEVEL

    return sorted(filter(is_worse, comparison.changes.parts), key=lambda part: part.p_value or 0)


def segment_worse(facts: Facts) -> Iterator[Finding]:
    """One finding, as a switch is one decision."""
    if worse := worse_than_current(facts):
        worst, current = worse[0], worse[0].baseline[worse[0].judged_on].number
        evidence: Evidence = {"column": worst.column, "value": worst.value, "measure": worst.judged_on}
        evidence |= {"own": current + worst.lead.number, "current": current, "more": len(worse) - 1}
        yield Finding("segment-worse", "caution", evidence)


def weak_spots(facts: Facts) -> Iterator[Finding]:
    if (search := facts.results.weak_spots) is None:
        return
    if search.set_aside:
        yield Finding("possible-leakage", "caution", {"sign": "column", "columns": search.set_aside})
    for place, spot in enumerate(search.spots):
        evidence: Evidence = {"spot": place, "columns": [condition.column for condition in spot.conditions]}
        yield Finding(
            "weak-spot", "note", evidence | {"cases": spot.cases, "observed": spot.observed, "expected": spot.expected}
        )
