"""Page one's pictures and chart, and the author's own words, which follow it."""

from reportgen.story.blocks import Block, Paragraph, Pictures, Subheading, charts
from reportgen.story.facts import Facts
from reportgen.story.messages import Message
from reportgen.story.page_one.alternatives import class_bars
from reportgen.story.pictures import pictures_of


def illustrations_of(facts: Facts) -> list[Block]:
    """None for a model that is ruled out: a picture would lend weight to figures that mean nothing."""
    evaluation, action = facts.evaluation, facts.verdict.action
    blocks: list[Block | None] = []
    if facts.finding("decline"):
        blocks.append(charts(evaluation, "period_ranking", "period_rate", title=Message("chart_title_periods")))
    if facts.verdict.rules_out:
        return [block for block in blocks if block]
    if facts.many:
        blocks.append(class_bars(facts))
    else:
        if action in ("use", "switch", "trial") and 0 < facts.shown["share_flagged"].number < 1:
            blocks.append(Pictures(pictures_of(facts.shown, facts.weighted or facts.projected)))
        if action != "keep":
            kind = "gain" if facts.priced else "reach"
            blocks.append(charts(evaluation, kind, title=Message(f"chart_title_{kind}")))
    return [block for block in blocks if block]


def from_the_author(facts: Facts) -> list[Block]:
    blocks: list[Block] = []
    for option in ("intended_use", "outcome_definition", "notes"):
        if text := getattr(facts.settings, option):
            blocks.append(Subheading(Message(f"heading_{option}")))
            blocks += [Paragraph([line]) for line in text.splitlines() if line.strip()]
    return blocks
