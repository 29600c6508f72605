"""How well does it separate the two?"""

from reportgen.story.blocks import Section, charts, paragraph
from reportgen.story.facts import Facts
from reportgen.story.messages import Message
from reportgen.story.sections.shared import metrics_table, references

RARE = 0.1


def separation(facts: Facts) -> Section | None:
    if facts.two is None or facts.two.test.curve is None:
        return None
    prevalence = facts.test["prevalence"].number
    at_random = references("ranking") | {"average_precision": prevalence}
    return Section(
        "separation",
        Message("separation_heading", auc=facts.test["auc"]),
        [
            paragraph(
                Message("auc_is"),
                Message("precision_of_test") if facts.settings.prevalence else None,
                Message("auc_when_rare") if prevalence < RARE else None,
            ),
            charts(facts.evaluation, "roc", "precision_recall"),
            metrics_table("ranking", facts.test, {"at_random": at_random}),
        ],
    )
