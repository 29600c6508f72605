"""One evaluation, ready to be written in any format. Charts are drawn once, and only if a format needs them."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from markupsafe import Markup

from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.saving import ATTACHMENT, encode
from reportgen.settings.options import SECTIONS
from reportgen.stats.metrics import METRICS
from reportgen.support import progress
from reportgen.writers import colours, pictures, selections
from reportgen.writers.environment import Words, environment_for, template_errors
from reportgen.writers.pdf import typeset
from reportgen.writers.slider import slider_data
from reportgen.writers.summary import Remark, Summary, markdown_escaped, remark_on, summary_of

# (kind, description, class) of a chart.
ChartRequest = tuple[str, str, str | None]
SQUEEZES = 5

# A template leaves this where it wants a chart. Users' text cannot forge it, as their "<" is escaped.
_CHART_PLACE = re.compile(r"<chart-(\d+)>")


def _draw(evaluation: Evaluation, requests: list[ChartRequest], labels: dict[str, str], accent: str) -> list[str]:
    from reportgen.charts import figures

    return figures.draw(evaluation, requests, labels, accent)


def shared_look(colour: str, paper: str, overrides: Path | None, medium: str) -> dict[str, Any]:
    """What the base page needs, for the report and the history alike."""
    accent = colours.readable(colour)
    style = {
        "accent": accent,
        "tint": lambda strength: colours.tint(accent, strength),
        "paper": paper,
        "medium": medium,
    }
    sheets = ["style.css", f"{medium}.css", "custom.css"]
    environment = environment_for(overrides, html=False)
    return style | {"stylesheet": Markup("".join(environment.get_template(sheet).render(style) for sheet in sheets))}


class Document:
    def __init__(self, evaluation: Evaluation, overrides: Path | None = None) -> None:
        self.evaluation, self.overrides = evaluation, overrides
        # The command replaces these two with calls to its helper processes.
        self.draw, self.typeset = _draw, typeset
        self._charts: dict[ChartRequest, str] = {}

    @cached_property
    def words(self) -> Words:
        return Words(self.evaluation, self.overrides)

    @cached_property
    def summary(self) -> Summary:
        with template_errors(self.overrides):
            return summary_of(self.evaluation, self.words)

    @cached_property
    def remarks(self) -> list[Remark]:
        """One for each finding."""
        with template_errors(self.overrides):
            return [remark_on(finding, self.words) for finding in self.evaluation.findings]

    def text(self, template: str) -> str:
        with template_errors(self.overrides):
            loaded = environment_for(self.overrides, html=template.endswith(".html")).get_template(template)
            accent = colours.readable(self.evaluation.settings.colour)
            return (
                loaded.render(self.words.context, summary=self.summary, md=markdown_escaped, accent=accent).strip()
                + "\n"
            )

    def page(self, medium: str, squeeze: int = 0) -> str:
        """The report's HTML for `screen` or `paper`. Steps of `squeeze` set page one smaller, then cut it."""
        evaluation, words, requests = self.evaluation, self.words, []

        def chart(kind: str, description: str, subject: str | None = None) -> Markup:
            requests.append((kind, description, subject))
            return Markup(f"<chart-{len(requests) - 1}>")

        with template_errors(self.overrides):
            environment = environment_for(self.overrides, html=True)
            look = shared_look(evaluation.settings.colour, evaluation.settings.paper, self.overrides, medium)
            html = environment.get_template("report.html").render(
                words.context | look,
                summary=self.summary,
                all_remarks=self.remarks,
                snug=squeeze > 0,
                squeeze=max(squeeze - 1, 0),
                chart=chart,
                registry=list(METRICS),
                pictures_of=pictures.pictures_of,
                matrix_counts=pictures.matrix_counts,
                shown_classes=selections.shown_classes,
                class_matrix=selections.class_matrix,
                class_rows=selections.class_rows,
                optima_rows=selections.optima_rows,
                given_settings=selections.given_settings(evaluation.settings),
                all_sections=SECTIONS,
                segment_tables=selections.segment_tables,
                slider_data=lambda stops: slider_data(stops, words),
            )
        if new := [request for request in dict.fromkeys(requests) if request not in self._charts]:
            progress.stage("Drawing the charts")
            self._charts |= zip(new, self.draw(evaluation, new, words.chart_labels, look["accent"]), strict=True)
        # WeasyPrint breaks a line after its first word if all but a trailing space would fit.
        html = re.sub(r"(?<! )[ \n]+(?=</(?:p|h2|dd)>)", "", html)
        return _CHART_PLACE.sub(lambda place: self._charts[requests[int(place[1])]], html)

    def pdf(self) -> bytes:
        """At the first level of squeeze at which page one fits on one page."""
        attached = (ATTACHMENT, encode(self.evaluation), self.evaluation.created)
        for squeeze in range(SQUEEZES):
            html = self.page("paper", squeeze)
            progress.stage("Typesetting the PDF")
            if content := self.typeset(html, attached, squeeze < SQUEEZES - 1):
                break
        return content
