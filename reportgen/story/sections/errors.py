"""What does it get right and wrong? For two classes."""

from collections.abc import Mapping

from reportgen.story.blocks import Section, paragraph
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Number, Quantity
from reportgen.story.pictures import counts_of
from reportgen.story.sections.shared import metrics_table
from reportgen.story.tables import Cell, Row, Table, column, number


def errors(facts: Facts) -> Section | None:
    if facts.two is None:
        return None
    decision, counts = facts.two.decision, counts_of(facts.test, facts.fractional)
    corrected = decision.is_corrected and not facts.projected and 0 < facts.test["share_flagged"].number < 1
    beside: dict[str, Mapping[str, Number]] = {"on_new_data": decision.expected} if corrected else {}
    beside |= {"at_random": facts.two.guessing}
    beside |= {"flag_all" if facts.two.larger_class.get("flagged") else "flag_none": facts.two.larger_class}
    notes = [Message("errors_without_model"), *([Message("errors_on_new_data")] if corrected else [])]
    if facts.projected:
        key = "errors_heading_in_test"
    else:
        key = "errors_heading_weighted" if facts.weighted else "errors_heading"
    return Section(
        "errors",
        Message(key, misses=counts["fn"], false_alarms=counts["fp"]),
        [
            paragraph(Message("only_a_diagnosis") if facts.verdict.rules_out else None, look="notice"),
            paragraph(
                _what_is_flagged(facts, counts),
                None if facts.has_scores else Message("errors_no_scores"),
            ),
            _matrix(facts, counts),
            metrics_table("measure", facts.test, beside, notes),
        ],
    )


def _what_is_flagged(facts: Facts, counts: dict[str, float]) -> Message:
    assert facts.decision
    threshold, values = facts.decision.threshold, {"flagged": counts["flagged"], "number": counts["cases"]}
    if not facts.has_scores or threshold is None:
        return Message("errors_flags", **values)
    if facts.decision.capacity and facts.decision.capacity.drawn_from:
        return Message("errors_drawn", **values)
    return Message("errors_at_cut", cut=facts.cut(threshold, by_value=facts.decision.ranked_by == "value"), **values)


def _matrix(facts: Facts, counts: dict[str, float]) -> Table:
    def cell(name: str) -> Cell:
        right = name in ("tp", "tn")
        return Cell(Quantity(counts[name], "count"), Message(f"cell_{name}"), "right" if right else "wrong")

    def total(name: str) -> Cell:
        return number(counts[name], "count")

    rows = [
        Row(Message("column_positives"), [cell("tp"), cell("fn"), total("positives")]),
        Row(Message("column_negatives"), [cell("fp"), cell("tn"), total("negatives")]),
        Row(Message("column_total"), [total("flagged"), total("unflagged"), total("cases")]),
    ]
    outcome = column("outcome_weighted" if facts.weighted else "outcome")
    columns = [outcome, column("flagged"), column("unflagged"), column("total")]
    return Table(Message("table_matrix"), columns, rows, traits=("four-cells",))
