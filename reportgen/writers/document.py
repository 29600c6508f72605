"""One evaluation, ready to be written in any format. Each format works out only the parts that it shows."""

import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.evaluation.record import Evaluation
from reportgen.story.blocks import Block, Section
from reportgen.story.facts import Facts
from reportgen.story.findings import remark_on
from reportgen.story.outline import Arrangement, Outline, outline_of, without_page_one
from reportgen.story.page_one.illustrations import illustrations_of
from reportgen.story.page_one.page import PageOne, page_one_of
from reportgen.story.reading import could_be_searched, was_read
from reportgen.story.sections import sections_of
from reportgen.story.targets import remark_on_target
from reportgen.support import progress
from reportgen.writers import colours
from reportgen.writers.fitting import LINES_ON_A_SHEET, arranged
from reportgen.writers.summary import Remark, Summary, markdown_escaped, said, summary_of
from reportgen.writers.words import Words

# HTML, and the name, content and date of a file to attach -> a PDF.
Typesetter = Callable[[str, Any], bytes]


class Document:
    def __init__(
        self, evaluation: Evaluation, overrides: Path | None = None, typeset: Typesetter | None = None
    ) -> None:
        self.evaluation, self.overrides, self.typeset = evaluation, overrides, typeset

    def __reduce__(self) -> tuple[Any, ...]:
        """Compiled templates cannot be pickled, and everything here can be worked out again."""
        return Document, (self.evaluation, self.overrides)

    @cached_property
    def words(self) -> Words:
        facts, settings = self._facts, self.evaluation.settings
        nouns = {"case": settings.case_noun, "positive": settings.positive_noun, "negative": settings.negative_noun}
        for_templates = {
            "evaluation": self.evaluation,
            "settings": settings,
            "reading": facts.reading,
            "results": self.evaluation.results,
            "verdict": facts.verdict,
            "decision": self.evaluation.results.rule if facts.two else None,
            "m": self.evaluation.results.test.metrics,
            "shown": facts.shown,
        }
        return Words(
            settings.language,
            self.overrides,
            currency=settings.currency,
            fractional=facts.fractional,
            given_nouns=nouns,
            names=for_templates,
        )

    @cached_property
    def summary(self) -> Summary:
        return summary_of(self._page_one, self._facts, self.words)

    @cached_property
    def remarks(self) -> list[Remark]:
        """One for each finding, in their order."""
        return [said(remark_on(finding, self._facts), self.words) for finding in self.evaluation.findings]

    @cached_property
    def targets(self) -> list[Remark]:
        """One for each gate, in their order."""
        return [said(remark_on_target(gate, self._facts), self.words) for gate in self.evaluation.gates]

    def text(self, template: str) -> str:
        accent = colours.readable(self.evaluation.settings.colour)
        context = {"summary": self.summary, "md": markdown_escaped, "accent": accent, "was_read": was_read(self._facts)}
        context["hint"] = could_be_searched(self._facts)
        return self.words.render(template, **context).strip() + "\n"

    def page(self, medium: str) -> str:
        """The report's HTML for `screen` or `paper`."""
        from reportgen.writers.report import report_html

        progress.stage("Writing the report")
        lines = LINES_ON_A_SHEET[self.evaluation.settings.paper] if medium == "paper" else math.inf
        return report_html(self.evaluation, self.outline(lines), self._owner(lines), self.summary, self.words, medium)

    def outline(self, lines: float = math.inf) -> Outline:
        """For a screen or, given the `lines` that a sheet holds, for paper."""
        return outline_of(self._facts, self._page_one, self._owner(lines), self._sections, on_paper=lines < math.inf)

    def _owner(self, lines: float) -> Arrangement:
        if "verdict" not in self.evaluation.settings.sections:
            return without_page_one(self._facts, self._page_one)
        return arranged(self._page_one, self.summary, self._pictures, self.words, lines=lines, alone=not self._sections)

    def pdf(self) -> bytes:
        from reportgen.evaluation.saving import ATTACHMENT, encode
        from reportgen.writers.pdf import typeset

        html = self.page("paper")
        progress.stage("Typesetting the PDF")
        return (self.typeset or typeset)(html, (ATTACHMENT, encode(self.evaluation), self.evaluation.created))

    @cached_property
    def _sections(self) -> list[Section]:
        return sections_of(self._facts)

    @cached_property
    def _pictures(self) -> list[Block]:
        return illustrations_of(self._facts)

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self.evaluation)

    @cached_property
    def _page_one(self) -> PageOne:
        return page_one_of(self._facts)
