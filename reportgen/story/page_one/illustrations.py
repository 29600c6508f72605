"""Page one's pictures and chart, and the author's own words, which follow it."""

from reportgen.story.blocks import Block, Paragraph, Pictures, Subheading, charts
from reportgen.story.facts import Facts
from reportgen.story.messages import Message
from reportgen.story.page_one.alternatives import class_bars
from reportgen.story.pictures import pictures_of


def illustrations_of(facts: Facts) -> list[Block]:
    evaluation, verdict = facts.evaluation, facts.verdict
    blocks: list[Block | None] = []
    if verdict.code in ("no-better-than-chance", "worse-than-chance") and facts.finding(verdict.code):
        blocks.append(charts(evaluation, "reach", title=Message("chart_title_reach")))
    # A picture of a model that is otherwise ruled out would lend weight to figures that mean nothing.
    if not (verdict.rules_out or facts.has_only_answers):
        blocks += [class_bars(facts)] if facts.many else [_dots(facts), _curve(facts)]
    if facts.finding("decline"):
        blocks.append(charts(evaluation, "period_ranking", "period_rate", title=Message("chart_title_periods")))
    return [block for block in blocks if block]


def _dots(facts: Facts) -> Pictures | None:
    if not facts.verdict.recommends or not 0 < facts.shown["share_flagged"].number < 1:
        return None
    scaled = facts.weighted or facts.projected
    pictures = pictures_of(
        facts.shown, always_scale=scaled, mostly_positive=facts.mostly_positive, offer=facts.is_offer
    )
    return Pictures(pictures)


def _curve(facts: Facts) -> Block | None:
    """Among nearly all positives, even a perfect model's reach lies on the diagonal."""
    if facts.verdict.action == "keep" or (facts.mostly_positive and not facts.priced):
        return None
    kind = "gain" if facts.priced else "reach"
    return charts(facts.evaluation, kind, title=Message(f"chart_title_{kind}"))


def from_the_author(facts: Facts) -> list[Block]:
    blocks: list[Block] = []
    for option in ("intended_use", "outcome_definition", "notes"):
        if text := getattr(facts.settings, option):
            blocks.append(Subheading(Message(f"heading_{option}")))
            blocks += [Paragraph([line]) for line in text.splitlines() if line.strip()]
    return blocks
