"""Sentences on who is affected, which page one, the findings and the sections share."""

from reportgen.evaluation.affected import Condition, Spot
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Quantity, Sentences, keyed


def who_changes(facts: Facts) -> Message | None:
    """Not where page one shows the top of the list, as the counts are of the default threshold."""
    comparison = facts.evaluation.comparison
    if not (comparison and comparison.changes) or facts.top_of_list:
        return None
    counts = {name: round(each.number) for name, each in comparison.changes.counts.items()}
    if not any(counts.values()):
        return None
    if facts.has_only_answers:
        added, dropped = counts["newly_flagged"], counts["no_longer_flagged"]
        right = counts["newly_flagged_positives"] + dropped - counts["no_longer_flagged_positives"]
        return Message("changes_in_answers", right=right, wrong=added + dropped - right)
    if facts.many:
        return Message("changes_in_answers", right=counts["newly_right"], wrong=counts["newly_wrong"])
    return Message(
        "changes_in_flags",
        added=counts["newly_flagged"],
        added_positives=counts["newly_flagged_positives"],
        dropped=counts["no_longer_flagged"],
        dropped_positives=counts["no_longer_flagged_positives"],
    )


def how_to_settle(facts: Facts) -> Message:
    needed = facts.evaluation.comparison.rows_needed if facts.evaluation.comparison else None
    return keyed("rows", needed[1], rows=needed[0]) if needed else Message("keep_next_step")


def who_meets(*conditions: Condition) -> Message:
    said = [
        keyed(
            "condition",
            each.relation,
            column=each.column,
            value=Quantity(each.value, "exact") if isinstance(each.value, float) else each.value,
        )
        for each in conditions
    ]
    return Message("conditions", conditions=said)


def spot_figures(spot: Spot) -> tuple[Quantity, Quantity]:
    """Observed and expected. They are coarse already, so they are shown as they are."""
    form = "exact" if spot.kind == "chances" else "given_percent"
    return Quantity(spot.observed, form), Quantity(spot.expected, form)


def about_a_spot(spot: Spot, facts: Facts) -> Sentences:
    observed, expected = spot_figures(spot)
    is_against_current = spot.kind in ("chances", "mistakes")
    return [
        Message("finding_spot_worse" if is_against_current else "finding_weak_spot", who=who_meets(*spot.conditions)),
        keyed("spot", spot.kind, number=spot.cases, observed=observed, expected=expected),
        Message("spot_cost", cost=Quantity(spot.cost, "rough_money")) if spot.cost and facts.priced else None,
    ]
