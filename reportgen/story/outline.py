"""The whole report as data, in the order in which it is read. HTML and Word are each a walk over it."""

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.charts.model import Chart
from reportgen.story.blocks import Block, Charts, Closing, KeyFigure, Opening, Remarks, Section, Tile, Tiles
from reportgen.story.facts import Facts
from reportgen.story.findings import remark_on
from reportgen.story.messages import Message, Passage
from reportgen.story.page_one.illustrations import from_the_author
from reportgen.story.page_one.page import PageOne
from reportgen.story.remarks import Remark
from reportgen.story.sections.sign_off import sign_off


class Arrangement(NamedTuple):
    """Where the owner's blocks stand. That depends on the length of their words, so a writer works it out."""

    first_page: list[Block]
    second_page: list[Block]
    # How many cautions and targets are on the second.
    carried_over: int
    # The findings that are left for a section of their own.
    further: list[Remark]


class Outline(NamedTuple):
    page_one: list[Block]
    page_two: list[Block]
    # It stands above the sections, where there are several and page one comes before them.
    part_title: Message | None
    sections: list[Section]
    # Each anchor, with the question that is answered there.
    contents: list[tuple[str, Message]]

    def charts(self) -> Iterator[Chart | Tile]:
        for block in (*self.page_one, *self.page_two, *(each for part in self.sections for each in part.blocks)):
            yield from block.charts if isinstance(block, Charts) else block.tiles if isinstance(block, Tiles) else ()


def outline_of(facts: Facts, page: PageOne, owner: Arrangement, sections: list[Section], *, on_paper: bool) -> Outline:
    opening = opening_of(page, facts)
    if owner.further:
        only_notes = all(remark.tone == "note" for remark in owner.further)
        heading = Message("notes_heading" if only_notes else "findings_heading")
        sections = [Section("findings", heading, [Remarks(owner.further)]), *sections]
    part_title = Message("for_the_analyst") if len(sections) > 1 and not opening.brief else None
    if on_paper:
        sections = [section.for_paper() for section in (*sections, sign_off(facts)) if section]
    first = [] if opening.brief else [("verdict", Message("question_verdict"))]
    return Outline(
        page_one=[opening] if opening.brief else [opening, *owner.first_page, closing_of(page, owner.carried_over)],
        page_two=[*owner.second_page, *from_the_author(facts)],
        part_title=part_title,
        sections=sections,
        contents=first + [(section.name, section.question) for section in sections],
    )


def without_page_one(facts: Facts, page: PageOne) -> Arrangement:
    """Whatever `--sections` says, every finding is somewhere."""
    return Arrangement([], [], 0, [*page.targets, *(remark_on(each, facts) for each in facts.evaluation.findings)])


def opening_of(page: PageOne, facts: Facts) -> Opening:
    """Each part goes through a macro that a team can replace."""
    headline, lead = Passage(page.headline.sentences), Passage(page.lead)
    # A team's own headline must not hide that the model is ruled out.
    ruled_out = facts.verdict.rules_out or facts.verdict.code == "floor-missed"
    figures = [
        KeyFigure(
            Message("figure", said=each.value, estimate=each.estimate, form=each.form, meaning=each.meaning),
            each.meaning,
            Message("figure_context", parts=each.context),
        )
        for each in page.figures
    ]
    return Opening(
        title=Message("title", said=page.title),
        tested_on=Message("tested_on", said=Passage(page.tested_on)),
        headline=headline if ruled_out else Message("headline", said=headline),
        lead=lead if ruled_out else Message("lead", said=lead),
        figures=figures,
        stance=page.headline.stance,
        logo=facts.evaluation.logo,
        brief="verdict" not in facts.settings.sections,
    )


def closing_of(page: PageOne, carried_over: int = 0) -> Closing:
    return Closing(page.data_team, Message("small_print", said=Passage(page.small_print)), carried_over)
