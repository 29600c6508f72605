"""Can the percentages be taken at face value?"""

from reportgen.evaluation.parts import DecisionCurve, Grade
from reportgen.story.blocks import Section, charts, paragraph
from reportgen.story.facts import Facts
from reportgen.story.findings import clearest_gap, overall_gap
from reportgen.story.messages import Message, Quantity, Text, keyed
from reportgen.story.sections.shared import backtest_note, metrics_table, references, two_sided
from reportgen.story.tables import Cell, Row, Table, column, number, ranged
from reportgen.story.terms import metric


def calibration(facts: Facts) -> Section | None:
    two, test = facts.two, facts.test
    if two is None or two.calibration is None:
        return None
    found, verdict = two.calibration, facts.verdict.calibration or "unclear"
    in_production = Message("half_in_production", rate=facts.settings.prevalence, half=found.half_in_production)
    if verdict == "production":
        in_production = Message("calibrated_for_production", rate=facts.settings.prevalence)
    parts = {name: metric(test, f"brier_{name}").value for name in ("uncertainty", "discrimination", "miscalibration")}
    notes = [Message("ideal_losses")]
    notes += [Message("brier_parts", **parts)] if None not in parts.values() else []
    notes += [Message("extreme_scores", number=found.extreme_scores)] if found.extreme_scores else []
    return Section(
        "calibration",
        keyed("calibration", verdict),
        [
            paragraph(
                *(overall_gap(off.evidence) if (off := facts.finding("miscalibrated")) else []),
                *clearest_gap(facts),
                Message("calibration_too_few") if verdict == "unclear" else None,
                Message("calibration_band"),
                in_production if facts.settings.prevalence else None,
                Message("chances_are_in_the_list") if off and two.chances else None,
            ),
            charts(facts.evaluation, "reliability", "net_benefit"),
            paragraph(*_net_benefit(two.decision_curve)) if two.decision_curve else None,
            metrics_table("probability", test, {"ideal": references("probability")}, notes),
            _grades(found.grades, backtest_note(facts, "calibration")) if found.grades[1:] else None,
        ],
    )


def _net_benefit(curve: DecisionCurve) -> list[Text]:
    helps = Message("net_benefit_never")
    if curve.helps_between:
        low, high = curve.helps_between
        helps = Message("net_benefit_between" if low < high else "net_benefit_at", low=low, high=high)
    return [Message("net_benefit_is"), helps]


def _gap(grade: Grade) -> Cell:
    gap = grade.mean_score - grade.rate.number
    size = Quantity(100 * abs(gap), "rough")
    return Cell(Message("scores_too_high_by" if gap > 0 else "scores_too_low_by", points=size) if gap else None)


def _grades(grades: list[Grade], notes: list[Text]) -> Table:
    rows = []
    for grade in grades:
        low, high = (
            Quantity(grade.lowest, "percent", (grade.highest,)),
            Quantity(grade.highest, "percent", (grade.lowest,)),
        )
        cells = [
            number(grade.cases, "count"),
            number(grade.mean_score, "fine_percent"),
            ranged(grade.rate, "fine_percent"),
            _gap(grade),
            number(two_sided(grade.p_value), "p_value"),
        ]
        scores = Message("from_to", low=low, high=high) if grade.lowest < grade.highest else low
        rows.append(Row(scores, cells))
    columns = [column("grade", 22), column("cases"), column("expected"), column("observed", 24)]
    columns += [column("score_gap", 20), column("backtest")]
    return Table(Message("table_grades"), columns, rows, traits=("long",), titled=True, notes=notes)
