"""Where should the threshold be, and how far could the costs be off?"""

from collections.abc import Mapping
from itertools import groupby

from reportgen.evaluation.decisions import Money, OperatingPoint, Optimum
from reportgen.stats.estimate import Estimate
from reportgen.story.blocks import Block, Section, Subheading, charts, paragraph
from reportgen.story.facts import Facts, likely_range, size_of
from reportgen.story.messages import Message, Number, Quantity, Sentences, Text, keyed
from reportgen.story.tables import Row, Table, column, number
from reportgen.story.terms import in_sentence, metric

# Each ignores one kind of error, so its best threshold is an extreme and not advice.
_ONE_SIDED = {"recall", "precision", "specificity", "fpr", "npv"}


def threshold(facts: Facts) -> Section | None:
    if facts.two is None or not facts.two.optima:
        return None
    by_value = facts.two.decision.ranked_by == "value"
    trade_off = "trade_off_by_value" if by_value else "trade_off_lower" if facts.lower else "trade_off_higher"
    return Section(
        "threshold",
        _heading(facts),
        [
            paragraph(Message(trade_off), *([] if facts.verdict.rules_out else _advice(facts))),
            charts(facts.evaluation, "trade_off", "scores"),
            _rules(facts),
            *(_if_costs_are_off(facts, facts.money) if facts.money and facts.verdict.recommends else []),
        ],
    )


def _heading(facts: Facts) -> Message:
    decision, money, code = facts.decision, facts.money, facts.verdict.code
    assert decision
    if facts.verdict.rules_out:
        return Message("threshold_not_yet")
    if code in ("no-pay", "act-on-all"):
        return keyed("threshold", code)
    if decision.capacity and not decision.capacity.filled:
        return Message("threshold_by_capacity", threshold=decision.threshold)
    if money and decision.rule in ("costs", "given", "capacity") and money.best.threshold is not None:
        key = "threshold_by_value" if decision.ranked_by == "value" else "threshold_by_costs"
        return Message(key, threshold=decision.threshold if decision.capacity else money.best.threshold)
    if decision.rule == "optimize":
        return Message("threshold_by_goal", threshold=decision.threshold)
    if decision.floor_met is False and facts.settings.assurance:
        return Message("threshold_floor_unsure")
    if decision.floor_met is not None:
        return Message(
            "threshold_by_floor" if decision.floor_met else "threshold_no_floor", threshold=decision.threshold
        )
    return Message("threshold_depends")


def _advice(facts: Facts) -> Sentences:
    decision, money = facts.decision, facts.money
    assert decision
    said: Sentences = []
    if decision.nearly_as_good and facts.verdict.recommends:
        low, high = decision.nearly_as_good
        key = "nearly_as_good_in_money" if decision.rule == "costs" else "nearly_as_good"
        said.append(Message(key, low=low, high=high, tolerance=decision.tolerance))
    if decision.assured and decision.assured.threshold is not None:
        said.append(Message("threshold_to_assure", threshold=decision.assured.threshold))
    plain_chances = facts.two and facts.two.scores == "probabilities" and not facts.settings.prevalence
    if money and money.theory_threshold and plain_chances and not money.per_case and not facts.lower:
        said.append(Message("threshold_in_theory", threshold=money.theory_threshold))
    return said


def _rules(facts: Facts) -> Table:
    """The report's rule, and the best one for each sensible goal."""
    two, money = facts.two, facts.money
    assert two
    decision = two.decision
    own = Message("rule_page_one" if facts.top_of_list else "rule_of_report")
    rows = [_row(facts, own, decision.threshold, decision.production or facts.test, chosen=True)]
    if usual := facts.evaluation.results.rule if facts.top_of_list else None:
        counted = usual.production or facts.evaluation.results.test.metrics
        rows.append(_row(facts, Message("rule_usual"), usual.threshold, counted))
    listed = [decision.threshold, usual.threshold] if usual else [decision.threshold]
    others = {
        "rule_assured": decision.assured,
        "rule_full_capacity": decision.capacity.filled if decision.capacity else None,
        "rule_score_alone": money.by_score if money else None,
    }
    rows += [_point_row(facts, key, point) for key, point in others.items() if point]
    sensible = [each for each in two.optima if not each.degenerate and each.goal not in _ONE_SIDED]
    ordered = sorted(sensible, key=lambda each: each.values.get("flagged") or 0)
    for cut, same in groupby(ordered, key=lambda each: each.threshold):
        optima = list(same)
        goals = Message("best_for", goals=[_goal(each) for each in optima])
        if cut in listed:
            rows[listed.index(cut)] = rows[listed.index(cut)]._replace(note=goals)
        else:
            rows.append(_row(facts, goals, cut, optima[0].values))
    columns = [column("rule", 34), column("expected_value" if decision.ranked_by == "value" else "threshold", 14)]
    columns += [column("flagged"), column("recall"), column("precision"), column("false_alarms")]
    chosen_on = Message("rules_chosen_on_validation" if facts.reading.validated else "rules_chosen_on_test")
    is_said_before = (
        decision.is_corrected
        and not facts.top_of_list
        and facts.verdict.recommends
        and "verdict" in facts.settings.sections
    )
    notes = [
        Message("rules_are_counted") if is_said_before else chosen_on,
        *([] if money else [Message("cost_ratio_is")]),
    ]
    gain = [column("gain", 13)] if facts.priced else []
    return Table(Message("rules_title", on=facts.counted_on), columns + gain, rows, titled=True, notes=notes)


def _goal(optimum: Optimum) -> Message:
    if optimum.cost_ratio:
        return Message("goal_cost_ratio", ratio=optimum.cost_ratio)
    return Message("goal_your_costs") if optimum.goal == "costs" else in_sentence(optimum.goal)


def _point_row(facts: Facts, key: str, point: OperatingPoint) -> Row:
    figures = point.metrics if facts.projected else point.counted or point.metrics
    return _row(facts, Message(key), point.threshold, figures)


def _row(facts: Facts, name: Text, cut: float | None, figures: Mapping[str, Number], chosen: bool = False) -> Row:
    def plain(name: str) -> Number:
        figure = figures.get(name)
        return figure.value if isinstance(figure, Estimate) else figure

    forms = {"flagged": "count", "recall": "percent", "precision": "percent", "fp": "count"}
    forms |= {"gain": "money"} if facts.priced else {}
    return Row(
        name, [number(cut, "exact"), *(number(plain(name), form) for name, form in forms.items())], chosen=chosen
    )


def _if_costs_are_off(facts: Facts, money: Money) -> list[Block | None]:
    said: Sentences = []
    gain, over_everyone = metric(facts.shown, "gain"), metric(facts.shown, "gain_over_everyone")
    if facts.priced and money.everyone <= 0 < gain.number:
        said.append(Message("gains_over_nothing", size=gain, likely=likely_range(gain, "money")))
    elif facts.priced and over_everyone.value is not None:
        size = size_of(over_everyone)
        key = "loses_to_everyone" if over_everyone.number < 0 else "gains_over_everyone"
        low, high = over_everyone.bounds
        if low < 0 < high:
            # A range around "800 less" that runs through zero would be read with the wrong sign.
            worse, better = (Quantity(Estimate(end, low, high), "money") for end in (-low, high))
            said += [Message(key, size=size, likely=""), Message("either_way_money", worse=worse, better=better)]
        else:
            said.append(Message(key, size=size, likely=likely_range(size, "money")))
    varied = keyed("varied", money.kind)
    if pays := _between(money.pays_between, facts.priced):
        pays_now = gain.number > max(money.everyone, 0)
        said.append(Message("pays_while" if pays_now else "would_pay_if", varied=varied, between=pays))
    if holds := _between(money.holds_between, facts.priced):
        said.append(Message("holds_while", varied=varied, between=holds))
    if money.largest_share is not None and money.largest_cases:
        said.append(Message("largest_bring", number=money.largest_cases, share=money.largest_share))
    # Page one has the same curve, by the share flagged.
    curve = charts(facts.evaluation, "gain_by_threshold", on_paper="verdict" not in facts.settings.sections)
    return [Subheading(Message("costs_off_title")), paragraph(*said), curve] if said else [curve]


def _between(ends: tuple[float | None, float | None] | None, priced: bool) -> Message | None:
    if ends is None or (not ends[0] and ends[1] is None):
        return None
    low, high = (Quantity(end, "rough_money" if priced else "rough") for end in ends)
    key = "is_above" if ends[1] is None else "is_between" if ends[0] else "is_below"
    return Message(key, low=low, high=high)
