"""The report as one HTML page, for a screen or for paper."""

from reportgen.story.blocks import Remarks, Section
from reportgen.story.facts import Facts
from reportgen.story.findings import remark_on
from reportgen.story.messages import Message
from reportgen.story.page_one.illustrations import from_the_author, illustrations_of
from reportgen.story.page_one.page import PageOne
from reportgen.story.sections import sections_of
from reportgen.writers.figures import Figures
from reportgen.writers.fitting import Arrangement, arranged
from reportgen.writers.page import render_page
from reportgen.writers.summary import Summary
from reportgen.writers.words import Words


def report_html(facts: Facts, page: PageOne, summary: Summary, words: Words, medium: str) -> str:
    settings = facts.settings
    has_page_one, sections = "verdict" in settings.sections, sections_of(facts)
    if medium == "paper":
        sections = [section.for_paper() for section in sections]
    # Whatever `--sections` says, every finding is somewhere.
    if has_page_one:
        paper = settings.paper if medium == "paper" else None
        owner = arranged(page, summary, illustrations_of(facts), words, paper=paper, alone=not sections)
    else:
        owner = Arrangement([], [], 0, [*page.targets, *(remark_on(each, facts) for each in facts.evaluation.findings)])
    if owner.further:
        only_notes = all(remark.tone == "note" for remark in owner.further)
        heading = Message("notes_heading" if only_notes else "findings_heading")
        findings = Section("findings", heading, [Remarks(owner.further)])
        sections = [findings, *sections]
    explorer = None
    if medium == "screen" and "errors" in settings.sections:
        from reportgen.writers.explorer import explorer_html

        explorer = explorer_html(facts.evaluation, words)
    contents = [("verdict", Message("question_verdict"))] if has_page_one else []
    return render_page(
        words,
        "report.html",
        medium,
        settings.colour,
        settings.paper,
        summary=summary,
        has_page_one=has_page_one,
        owner=owner,
        from_the_author=from_the_author(facts),
        sections=sections,
        contents=contents + [(section.name, section.question) for section in sections],
        explorer=explorer,
        draw=Figures(words, settings.colour, medium),
    )
