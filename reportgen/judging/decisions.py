"""Rules on the decision: its threshold, its floor, and its money."""

from collections.abc import Iterator

from reportgen.evaluation.alternatives import has_room_for_everyone
from reportgen.evaluation.decisions import Decision, Money
from reportgen.evaluation.record import Evidence, Finding
from reportgen.evaluation.top_of_list import wastes_the_ranking
from reportgen.judging.facts import Facts

# A threshold is poor with less than this share of the best gain.
POOR_GAIN = 0.8
# A rule that rests on a few cases has a range so wide that it reaches any floor.
FAR_BELOW_FLOOR = 0.05
ONE_SIDED_GOALS = {"recall", "precision", "specificity", "fpr", "npv"}
# The margin is thin where costs this much higher would wipe out the gain.
THIN_MARGIN = 0.15
# A few cases carry the gain where they bring this share of what all hits bring, and this many times their due.
CONCENTRATED_SHARE, CONCENTRATED_TIMES = 0.3, 3


def poor_threshold(facts: Facts) -> Iterator[Finding]:
    results = facts.two_classes
    if not (results and results.balanced and facts.beats_chance):
        return
    decision = results.decision
    # Above a review band, the threshold is high on purpose.
    if decision.review and decision.review.review.cases and decision.expected["flagged"].value:
        return
    if decision.money and _pays_far_less(decision, decision.money):
        yield Finding("poor-threshold", "caution", {"by": "gain", "better": decision.money.best.threshold})
    elif not decision.money and wastes_the_ranking(results):
        # The most informed threshold is the best one where a miss costs this many false alarms.
        miss_cost = decision.expected["negatives"].number / decision.expected["positives"].number
        evidence: Evidence = {"by": "informedness", "better": results.balanced.threshold, "miss_cost": miss_cost}
        # In place of a poor default, page one shows the top of the list, so the owner has nothing to beware of.
        yield Finding("poor-threshold", "note" if decision.rule == "default" else "caution", evidence)


def _pays_far_less(decision: Decision, money: Money) -> bool:
    own, best = decision.expected["gain"].number, money.best.metrics["gain"]
    if decision.rule == "costs" or (
        (capacity := decision.capacity) and (capacity.filled or money.best.metrics["flagged"].number > capacity.allowed)
    ):
        return False
    loses_to_everyone = decision.expected["gain_over_everyone"].bounds[1] < 0 < best.number
    return loses_to_everyone or own <= 0 < best.number or own < min(POOR_GAIN * best.number, best.bounds[0])


def is_chosen_by_costs(decision: Decision) -> bool:
    """Also under a capacity that leaves room for everyone."""
    return decision.rule == "costs" or (decision.rule == "capacity" and has_room_for_everyone(decision))


def floors_and_goals(facts: Facts) -> Iterator[Finding]:
    decision = facts.decision
    if decision is None or facts.one_class:
        return
    if decision.floor_met is False:
        yield Finding("floor-missed", "critical", {})
    elif decision.floor_met:
        ((name, floor),) = decision.goal.items()
        expected = decision.expected[name]
        if expected.bounds[1] < floor or expected.number < floor - FAR_BELOW_FLOOR:
            yield Finding("floor-missed", "caution", {})
    has_one_side = len(decision.goal) == 1 and bool(ONE_SIDED_GOALS & set(decision.goal))
    if decision.rule == "optimize" and (decision.degenerate or has_one_side):
        yield Finding("one-sided-goal", "caution", {})


def extrapolated(facts: Facts) -> Iterator[Finding]:
    if facts.decision and (found := facts.decision.extrapolation):
        yield Finding("extrapolated", "critical", {"rows": found.rows, "stands_for": found.stands_for})


def margins(facts: Facts) -> Iterator[Finding]:
    decision = facts.decision
    if decision is None or decision.money is None or facts.one_class:
        return
    gain, money = decision.expected["gain"], decision.money
    if gain.bounds[0] <= 0 < gain.number:
        yield Finding("gain-uncertain", "caution", {})
    elif gain.number > 0 and (evidence := _thin_margin(facts, decision, money)):
        yield Finding("thin-margin", "caution", evidence)


def _thin_margin(facts: Facts, decision: Decision, money: Money) -> Evidence | None:
    break_even, limit = money.break_even_success_rate, money.pays_between[1] if money.pays_between else None
    if break_even is not None and break_even * (1 + THIN_MARGIN) > (facts.settings.success_rate or 1):
        return {"kind": "success-rate", "break_even": break_even}
    if limit is not None and limit < money.false_alarm * (1 + THIN_MARGIN):
        return {"kind": "cost", "limit": limit}
    lead = decision.expected["gain_over_everyone"]
    return {"kind": "everyone"} if is_chosen_by_costs(decision) and lead.bounds[0] <= 0 < lead.number else None


def amounts(facts: Facts) -> Iterator[Finding]:
    decision = facts.decision
    if decision is None or (money := decision.money) is None:
        return
    if money.amount_follows_outcome:
        yield Finding("amount-follows-outcome", "caution", {})
    hit_rows = facts.metric("recall").number * facts.metric("prevalence").number * facts.rows
    share = money.largest_share or 0
    if (
        share >= CONCENTRATED_SHARE
        and share * hit_rows >= CONCENTRATED_TIMES * money.largest_cases
        and decision.expected["gain"].number > 0
    ):
        yield Finding("gain-concentrated", "caution", {"cases": money.largest_cases, "share": share})
