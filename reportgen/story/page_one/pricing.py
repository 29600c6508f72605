"""Page one for many classes whose mistakes have costs."""

from reportgen.evaluation.routing import CostlyMistake, Pricing
from reportgen.stats.estimate import Estimate
from reportgen.story.facts import Facts
from reportgen.story.messages import Interval, Message, Quantity, Sentences, Text
from reportgen.story.tables import Cell, Row, Table, column, number

NAMED_MISTAKES = 2


def _pricing(facts: Facts) -> Pricing:
    assert facts.many and facts.many.pricing
    return facts.many.pricing


def amount(cost: Estimate, facts: Facts) -> Quantity:
    """With the digits that tell page one's costs apart, so that one amount looks the same everywhere."""
    pricing = _pricing(facts)
    return Quantity(cost, "money", (facts.shown["cost"], pricing.likeliest["cost"], pricing.single_answer_cost))


def rule_by_cost(facts: Facts) -> tuple[Message, Message]:
    """The rule as an instruction, and what it achieves."""
    advice = Message("advice_least_cost" if _pricing(facts).chances else "advice_use")
    return advice, Message("proof_cost", cost=amount(facts.shown["cost"], facts), on=facts.counted_on)


def about_the_costs(facts: Facts) -> Sentences:
    pricing = _pricing(facts)
    is_less_accurate = facts.test["accuracy"].number < pricing.likeliest["accuracy"].number - 0.01
    return [
        Message("cheap_mistakes_on_purpose") if is_less_accurate else None,
        *(_mistake(each, place, facts) for place, each in enumerate(pricing.mistakes[:NAMED_MISTAKES])),
    ]


def _mistake(mistake: CostlyMistake, place: int, facts: Facts) -> Message:
    said = Message("no_class_at_all")
    if mistake.predicted is not None:
        said = Message("quoted_name", name=facts.class_names[mistake.predicted])
    return Message(
        "next_costliest_mistake" if place else "costliest_mistake",
        said=said,
        truth=facts.class_names[mistake.actual],
        cost=Quantity(mistake.cost, "rough_money"),
    )


def cost_table(facts: Facts, own_name: Text) -> Table:
    pricing, comparison, cost = _pricing(facts), facts.evaluation.comparison, facts.shown["cost"]
    assert facts.many

    def row(name: Text, cost: Estimate, accuracy: float | None, chosen: bool = False) -> Row:
        cells = [
            Cell(amount(cost, facts), look="key-value"),
            Cell(Interval(cost, "money")),
            number(accuracy, "percent"),
        ]
        return Row(name, cells, chosen=chosen)

    name = Message("option_least_cost") if pricing.chances else own_name
    rows = [row(name, cost, facts.test["accuracy"].value, facts.advises_the_model)]
    if pricing.chances:
        rows.append(row(Message("option_likeliest"), pricing.likeliest["cost"], pricing.likeliest["accuracy"].value))
    if comparison and comparison.lead.value is not None:
        accuracy = facts.current_test["accuracy"].value if comparison.mix == "as-tested" else None
        current = Estimate(cost.number + comparison.lead.value)
        rows.append(row(Message("current_model"), current, accuracy, facts.verdict.action == "keep"))
    single = Message("option_one_answer", name=facts.class_names[pricing.single_answer])
    rows.append(row(single, pricing.single_answer_cost, facts.many.shares.get(pricing.single_answer, 0)))
    columns = [column("option", 40), column("cost_of_mistakes"), column("likely", 26), column("right_answers", 14)]
    notes = [Message("cost_is_expected")] if cost.value != facts.test["cost"].value else []
    return Table(Message("options_by_cost", on=facts.counted_on), columns, rows, titled=True, notes=notes)
