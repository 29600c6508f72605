"""Which measure should we watch?"""

from reportgen.evaluation.record import Advice
from reportgen.story.blocks import Paragraph, Section
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, keyed
from reportgen.story.terms import in_sentence


def measures(facts: Facts) -> Section | None:
    advice = facts.evaluation.advice
    if advice is None or facts.decision is None:
        return None
    share = facts.decision.expected["prevalence"].number
    balance = Message("balanced" if advice.balanced else "unbalanced", share=share, larger=max(share, 1 - share))
    rare_negatives = facts.verdict.purpose == "alert" and "specificity" in advice.watch
    blocks = [
        Paragraph([balance], opening=Message("ask_balance")),
        Paragraph([keyed("costlier", advice.costlier)], opening=Message("ask_costlier")),
        Paragraph([keyed("job", "clear" if rare_negatives else facts.verdict.purpose)], opening=Message("ask_job")),
    ]
    if advice.ignore:
        reasons = [_why_ignore(name, facts, advice) for name in advice.ignore]
        blocks.append(Paragraph(reasons, opening=Message("ask_ignore")))
    return Section("measures", Message("measures_heading", names=[in_sentence(name) for name in advice.watch]), blocks)


def _why_ignore(name: str, facts: Facts, advice: Advice) -> Message:
    purpose = facts.verdict.purpose
    reason = ""
    if name == "accuracy":
        reason = "unbalanced" if not advice.balanced else "order" if purpose == "rank" else "costs"
    elif name == "f1" and "specificity" in advice.watch:
        reason = "common"
    elif name == "f1":
        reason = "costs" if facts.money else "overall" if purpose == "overall" else "blend"
    elif name == "npv":
        reason = "rare"
    return Message(f"ignore_{name}_{reason}").otherwise(Message("ignore", metric=in_sentence(name)))
