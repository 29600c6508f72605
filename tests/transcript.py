"""A report's story as lines of text: every sentence, cell and mark, and the outline of each chart. No layout."""

import math
from datetime import UTC, datetime
from functools import singledispatchmethod

from msgspec.structs import replace

from reportgen.charts.model import Chart, Name, Phrase
from reportgen.story import blocks
from reportgen.story.charts import trend_chart
from reportgen.story.explorer import Explorer, explorer_of
from reportgen.story.facts import Facts
from reportgen.story.findings import remark_on
from reportgen.story.history import History
from reportgen.story.page_one.illustrations import from_the_author, illustrations_of
from reportgen.story.page_one.page import PageOne, page_one_of
from reportgen.story.reading import was_read
from reportgen.story.sections import TELLERS
from reportgen.story.tables import Table

DAY = datetime(2026, 10, 1, tzinfo=UTC)
PARTS = ["page one", "findings", "pictures", "explorer", *(name for name, tellers in TELLERS.items() if tellers)]


def rounded(value):
    return "-" if value is None else f"{value + 0:.3g}"


def outline(values):
    """The ends, the middle and the sum, which between them show a wrong series."""
    known = [value for value in values if value is not None and value == value]
    ends = [values[0], values[len(values) // 2], values[-1]] if len(values) > 2 else values
    return " ".join(map(rounded, ends)) + (f" (sum {rounded(math.fsum(known))})" if len(values) > 3 else "")


class Transcript:
    def __init__(self, words):
        self.words, self.say = words, words.say

    def of(self, evaluation, part):
        facts = Facts(replace(evaluation, created=DAY))
        if part == "page one":
            lines = [*self.lines(page_one_of(facts)), self.say(was_read(facts))]
        elif part == "findings":
            lines = self.lines([remark_on(finding, facts) for finding in evaluation.findings])
        elif part == "pictures":
            lines = self.lines([*illustrations_of(facts), *from_the_author(facts)])
        elif part == "explorer":
            lines = self.lines(explorer_of(facts.evaluation, facts.fractional))
        else:
            lines = self.lines([tell(facts) for tell in TELLERS[part]])
        return "\n".join(filter(None, lines))

    @singledispatchmethod
    def lines(self, nothing):
        assert nothing is None, nothing
        return []

    @lines.register
    def _(self, page: PageOne):
        say = self.say
        yield from (say(page.title), say(page.tested_on), f"[{page.headline.stance}] {say(page.headline.sentences)}")
        yield say(page.lead)
        yield from (f"{say(each.value)} {say(each.meaning)}; {say(each.context)}" for each in page.figures)
        yield from self.lines([*page.tables, *page.targets, *page.cautions])
        for remark in page.further:
            yield from (
                f"{'Mentioned' if remark in page.mentioned else 'Later'}: {line}" for line in self.lines(remark)
            )
        yield from (say(page.data_team), say(page.small_print))

    @lines.register
    def _(self, history: History):
        yield from (self.say(history.headline), self.say(history.lead), self.say(history.notices))
        for trend in history.trends:
            yield f"Trend: {self.say(trend.title)}, {trend.form}, broken at {trend.breaks}"
        for trend in history.trends[-1:]:
            yield from self.lines(trend_chart(history.names, trend.estimates, trend.breaks, trend.form, "y", "trend"))
        yield from self.lines(history.table)

    @lines.register
    def _(self, several: list):
        return [line for each in several for line in self.lines(each)]

    @lines.register
    def _(self, section: blocks.Section):
        heading = self.say([section.question, section.heading])
        return [f"# {heading}", *self.lines(list(section.blocks))]

    @lines.register
    def _(self, paragraph: blocks.Paragraph):
        return [self.say([paragraph.opening, *paragraph.sentences])]

    @lines.register
    def _(self, heading: blocks.Subheading):
        return [f"## {self.say(heading.text)}"]

    @lines.register
    def _(self, remark: blocks.Remark):
        return [f"[{remark.tone}] {self.say(remark.tag)}: {self.say(remark.title)} {self.say(remark.body)}"]

    @lines.register
    def _(self, listed: blocks.Entries):
        lasting = [entry for entry in listed.entries if entry.term.key != "entry_software"]
        return [f"{self.say(entry.term)}: {self.say([*entry.sentences, entry.note])}" for entry in lasting]

    @lines.register
    def _(self, table: Table):
        yield " | ".join(map(self.say, [table.label, *(column.title for column in table.columns)]))
        for row in table.rows if len(table.rows) <= 14 else [*table.rows[:3], *table.rows[-2:]]:
            marks = "> " * row.chosen + "(screen) " * (not row.on_paper)
            yield marks + " | ".join([self.say([row.heading, row.note]), *map(self.cell, row.cells)])
        yield self.say(table.paper_notes)

    def cell(self, cell):
        look = f" [{cell.look}]" if cell.look in ("marked", "right", "wrong") else ""
        return self.say([cell.text, cell.note]) + look + (f" [bar {outline(cell.bar)}]" if cell.bar else "")

    @lines.register
    def _(self, shown: blocks.Pictures):
        for picture in shown.pictures:
            yield self.say(picture.title)
            yield from (f"  {g.cell} {g.positions[-1:]}: {self.say([g.number, g.meaning])}" for g in picture.groups)

    @lines.register
    def _(self, shown: blocks.Charts):
        return ["(screen)" * (not shown.on_paper), self.say(shown.title), *self.lines(shown.charts)]

    @lines.register
    def _(self, shown: blocks.Tiles):
        return [*(f"{tile.name}: {self.say(tile.caption)}" for tile in shown.tiles), *self.lines(shown.tiles[0].chart)]

    @lines.register
    def _(self, chart: Chart):
        yield f"Chart: {self.label(chart.description)} {' '.join(chart.follows)}".strip()
        for name, axis in (("x", chart.x), ("y", chart.y)):
            scale = f"{rounded(axis.low)} to {rounded(axis.high)}{', logarithmic' * axis.logarithmic}"
            yield f"  {name}: {self.label(axis.title)}, {axis.form}, {scale} {' '.join(axis.names[:3])}".rstrip()
        for line in chart.lines if len(chart.lines) <= 8 else [*chart.lines[:4], *chart.lines[-2:]]:
            yield f"  line {self.label(line.label)}: x {outline(line.x)}; y {outline(line.y)}"
        yield from (f"  area: x {outline(a.x)}; y {outline(a.low)} to {outline(a.high)}" for a in chart.areas)
        if chart.dots:
            labels = " ".join(self.label(dot.label) for dot in chart.dots if dot.label)
            yield f"  dots {labels}: x {outline([d.x for d in chart.dots])}; y {outline([d.y for d in chart.dots])}"

    def label(self, text):
        if isinstance(text, Phrase):
            return self.words(f"chart_{text.key}", **text.values)
        return text.text if isinstance(text, Name) else self.words(f"chart_{text}") if text else ""

    @lines.register
    def _(self, explorer: Explorer):
        say, at = self.say, explorer.shown

        def figure(each):
            column = explorer.columns[each.column]
            return f"{say(each.label)} {rounded(column.values[at])} ({column.form})"

        yield say([explorer.question, explorer.warning, *explorer.basis, explorer.counted_on])
        for box in (*explorer.boxes, *explorer.cost_boxes):
            yield f"Box {say(box.label)}: {box.name}, a {box.takes}, for {box.option}{box.suffix} {box.given or ''}"
        for figures in (explorer.figures, explorer.review, explorer.measures, [explorer.curve]):
            yield "; ".join(map(figure, figures))
        matrix = explorer.matrix
        yield " | ".join(map(say, [*matrix.columns, *matrix.rows, *matrix.remarks.values(), explorer.curve_along]))
        yield "; ".join(f"{say(jump.label)} at {jump.point}" for jump in explorer.jumps)
        yield "; ".join(f"{name} {outline(column.values.tolist())}" for name, column in explorer.columns.items())
        yield "; ".join(f"{name} {rounded(values[at])}" for name, values in explorer.numbers.items())
        yield " ".join([*explorer.command.start, "|", *explorer.command.replaceable.values(), explorer.ranking_option])
