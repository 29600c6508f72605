"""Of many classes: when should the model answer, and can its confidence be believed?"""

from reportgen.evaluation.decisions import OperatingPoints
from reportgen.story.blocks import Paragraph, Section, charts, paragraph
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, keyed
from reportgen.story.tables import Row, Table, column, number

SHARES_ANSWERED = (0.25, 0.5, 0.75, 0.9, 1.0)


def answering(facts: Facts) -> Section | None:
    found = facts.many.answering if facts.many else None
    if found is None or not found.points.tp[-1] + found.points.fp[-1]:
        return None
    points, decision = found.points, found.decision
    answered = [right + wrong for right, wrong in zip(points.tp, points.fp, strict=True)]
    possible = [index for index, cases in enumerate(answered) if cases]

    def nearest(share: float) -> int:
        return min(possible, key=lambda index: abs(answered[index] - share * answered[-1]))

    named = points.chosen if decision and points.chosen in possible else nearest(0.5)
    share, accuracy = answered[named] / answered[-1], points.tp[named] / answered[named]
    listed = sorted({named, *map(nearest, SHARES_ANSWERED)})
    assured = decision.assured if decision else None
    return Section(
        "answering",
        Message("answering_heading", share=share, accuracy=accuracy),
        [
            paragraph(
                Message("answering_trade_off", accuracy=facts.test["accuracy"].value),
                Message("answering_counted") if decision and decision.tuned_on == "test" else None,
                Message("threshold_to_assure", threshold=assured.threshold) if assured else None,
                None if decision else Message("answering_how"),
            ),
            charts(facts.evaluation, "answering", "confidence"),
            _choices(points, listed, named if decision else None),
            _face_value(facts) if found.calibration else None,
        ],
    )


def _face_value(facts: Facts) -> Paragraph:
    answer = keyed("confidence", facts.verdict.calibration or "unclear")
    return Paragraph([answer], opening=Message("ask_confidence"))


def _choices(points: OperatingPoints, listed: list[int], chosen: int | None) -> Table:
    total, rows = points.tp[-1] + points.fp[-1], []
    for index in listed:
        right, wrong = points.tp[index], points.fp[index]
        cells = [number((right + wrong) / total, "percent"), number(right / (right + wrong), "percent")]
        cells += [number(wrong, "count"), number(total - right - wrong, "count")]
        rows.append(Row(Message("confidence_from", threshold=points.thresholds[index]), cells, chosen=index == chosen))
    titles = ["confidence", "answered", "answered_right", "wrong", "handed_over"]
    return Table(Message("table_answering"), [column(title) for title in titles], rows)
