"""The report as one HTML page, for a screen or for paper."""

from reportgen.evaluation.record import Evaluation
from reportgen.story.outline import Arrangement, Outline
from reportgen.writers.figures import Figures
from reportgen.writers.page import render_page
from reportgen.writers.summary import Summary
from reportgen.writers.words import Words


def report_html(
    evaluation: Evaluation, outline: Outline, owner: Arrangement, summary: Summary, words: Words, medium: str
) -> str:
    settings, explorer = evaluation.settings, None
    if medium == "screen" and "errors" in settings.sections:
        from reportgen.writers.explorer import explorer_html

        explorer = explorer_html(evaluation, words)
    return render_page(
        words,
        "report.html",
        medium,
        settings.colour,
        settings.paper,
        **outline._asdict(),
        # The pieces from which a team's own template lays out page one.
        summary=summary,
        owner=owner,
        has_page_one="verdict" in settings.sections,
        from_the_author=outline.page_two[len(owner.second_page) :],
        explorer=explorer,
        draw=Figures(words, settings.colour, medium),
    )
