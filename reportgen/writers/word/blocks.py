"""Walks over the outline. Each kind of block has a method of its name, as it has a macro in templates/parts.html."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt, RGBColor
from docx.table import _Cell

from reportgen.charts.model import Chart
from reportgen.charts.plotting import POINTS_PER_INCH, png_of
from reportgen.charts.style import MEDIA
from reportgen.story import blocks
from reportgen.story.messages import Message, Text
from reportgen.story.tables import Bar, Cell, Row, Table
from reportgen.support.text import visible
from reportgen.writers.chart_files import plotter_of
from reportgen.writers.colours import palette
from reportgen.writers.column_widths import widths_of
from reportgen.writers.document import Document
from reportgen.writers.figures import ChartWording
from reportgen.writers.word import pictures
from reportgen.writers.word.file import STYLES, WordFile, element

TILES_IN_A_ROW = 5
# Against the body text; and in points.
BAR_SIZE, BAR_MARGINS = 0.4, 12
# In points: a line to sign on.
FORM_ROW_HEIGHT = 34
# The width for which charts are laid out.
_PAPER_WIDTH = MEDIA["paper"].widths["wide"]
_TAG_COLOURS = {"critical": "miss_text", "caution": "miss_text", "note": "grey", "sound": "accent"}
_FILLS = {"right": "accent_tint", "wrong": "miss_tint"}


def word_of(document: Document, template: Path | None) -> bytes:
    settings = document.evaluation.settings
    file = WordFile(template, settings.paper, document.words.language, palette(settings.colour).light)
    _Writer(document, file).write()
    return file.content(document.summary.title, document.evaluation.created)


class _Writer:
    def __init__(self, document: Document, file: WordFile) -> None:
        self._document, self._file, self._body = document, file, file.document
        self._words, self._say = document.words, document.words.say
        self._colours, self._plotter = palette(document.evaluation.settings.colour).light, plotter_of(document)
        self._starts_a_page, self._on_page_one = False, True

    def write(self) -> None:
        outline = self._document.outline(self._file.lines)
        self._blocks(outline.page_one)
        self._starts_a_page, self._on_page_one = len(outline.page_one) > 1, False
        self._blocks(outline.page_two)
        if outline.part_title:
            self._paragraph("Report Part", outline.part_title)
        for section in outline.sections:
            self._starts_a_page |= section.name == "sign_off"
            self._paragraph("Report Question", section.question)
            self._paragraph("Heading 2", section.heading)
            first, *others = filter(None, section.blocks)
            self._blocks([first])
            if others and isinstance(first, blocks.Paragraph):
                self._body.paragraphs[-1].paragraph_format.keep_with_next = True
            self._blocks(others)

    def _blocks(self, some: Iterable[blocks.Block | None]) -> None:
        for block in filter(None, some):
            getattr(self, block.kind)(block)

    def opening(self, block: blocks.Opening) -> None:
        if block.brief:
            self._paragraph("Heading 1", block.title)
            self._run(self._paragraph("Report Text", [block.tested_on]), f" {self._say(block.headline)}", bold=True)
            return
        (cells,) = self._grid(1, [74, 26] if block.logo else [100])
        head = self._paragraph("Report Text", within=cells[0])
        self._run(head, block.title, bold=True, colour="grey").add_break()
        self._run(head, block.tested_on, colour="grey")
        if block.logo:
            beside = self._paragraph("Report Text", within=cells[1], to_the_right=True)
            pictures.add_logo(beside.add_run(), block.logo, self._words("logo"))
        headline = self._paragraph("Heading 1")
        self._run(headline, block.headline, colour="miss_text" if block.stance == "stop" else None)
        self._paragraph("Report Lead", block.lead)
        if block.figures:
            (cells,) = self._grid(1, [100 / 3] * len(block.figures), rules={"top": "ink"})
            is_large = block.stance == "go" and not self._document.summary.figures_are_long
            for cell, figure in zip(cells, block.figures, strict=True):
                value = self._paragraph("Report Figure", within=cell)
                self._run(
                    value, figure.value, colour=None if block.stance == "go" else "ink", size=None if is_large else 1.4
                )
                meaning = self._paragraph("Report Cell", figure.meaning, within=cell)
                self._note(meaning, figure.context, below=True)

    def closing(self, block: blocks.Closing) -> None:
        if block.carried_over:
            self._run(self._paragraph("Report Cell"), self._words.more_follow(block.carried_over), bold=True)
        paragraph = self._paragraph("Report Small")
        if block.data_team:
            self._run(paragraph, Message("for_the_data_team"), bold=True)
            self._run(paragraph, f" {self._say(block.data_team)}").add_break()
        self._run(paragraph, block.small_print)

    def subheading(self, block: blocks.Subheading) -> None:
        self._title(block.text)

    def paragraph(self, block: blocks.Paragraph) -> None:
        paragraph = self._paragraph("Report Small" if block.look == "small" else "Report Text")
        if block.opening:
            self._run(paragraph, f"{self._say(block.opening)} ", bold=True)
        self._run(paragraph, block.sentences, colour="miss_text" if block.look == "notice" else None)

    def points(self, block: blocks.Points) -> None:
        for point in block.points:
            paragraph = self._paragraph("Report Cell")
            paragraph.paragraph_format.left_indent, paragraph.paragraph_format.first_line_indent = Pt(12), Pt(-12)
            paragraph.add_run("•\t")
            self._run(paragraph, point)

    def remarks(self, block: blocks.Remarks) -> None:
        self._title(block.title)
        rows = self._grid(len(block.remarks), [13, 87], rules={"top": "faint", "insideH": "faint"})
        for (tag, text), remark in zip(rows, block.remarks, strict=True):
            self._run(
                self._paragraph("Report Cell", within=tag), remark.tag, bold=True, colour=_TAG_COLOURS[remark.tone]
            )
            paragraph = self._paragraph("Report Cell", within=text)
            self._run(paragraph, remark.title, bold=True)
            self._run(paragraph, f" {self._say(remark.body)}")

    def entries(self, block: blocks.Entries) -> None:
        for (term, text), entry in zip(self._grid(len(block.entries), [17, 83]), block.entries, strict=True):
            self._run(self._paragraph("Report Cell", within=term), entry.term, colour="grey")
            self._note(self._paragraph("Report Cell", entry.sentences, within=text), entry.note, below=True)

    def charts(self, block: blocks.Charts) -> None:
        self._title(block.title)
        for start in range(0, len(block.charts), 2):
            paragraph = self._paragraph("Report Picture")
            for chart in block.charts[start : start + 2]:
                self._chart(paragraph, chart)

    def tiles(self, block: blocks.Tiles) -> None:
        rows = self._grid(-(-len(block.tiles) // TILES_IN_A_ROW), [100 / TILES_IN_A_ROW] * TILES_IN_A_ROW)
        for cell, tile in zip((cell for row in rows for cell in row), block.tiles, strict=False):
            self._chart(self._paragraph("Report Close Cell", within=cell), tile.chart, f"{self._say(tile.name)}: ")
            caption = self._paragraph("Report Close Cell", within=cell)
            self._run(caption, tile.name, bold=True)
            self._note(caption, tile.caption, below=True)

    def pictures(self, block: blocks.Pictures) -> None:
        """One has its key beside it; two stand side by side, each above its key."""
        are_two = len(block.pictures) > 1
        self._title(None if are_two else block.pictures[0].title)
        (cells,) = self._grid(1, [50, 50])
        for picture, drawn, key in zip(block.pictures, cells, cells if are_two else cells[1:], strict=False):
            if are_two:
                self._paragraph("Heading 3", picture.title, within=drawn)
            run, png = (
                self._paragraph("Report Picture", within=drawn).add_run(),
                pictures.dots_png(picture, self._colours),
            )
            pictures.add_picture(run, png, 0.44 * min(self._file.width, _PAPER_WIDTH), self._words("dots_description"))
            paragraph = self._paragraph("Report Cell", within=key)
            for place, group in enumerate(picture.groups):
                sign, colour = pictures.MARKS[group.cell]
                paragraph.add_run("\n" * bool(place))
                self._run(paragraph, f"{sign} ", colour=colour)
                self._run(paragraph, group.number, bold=True)
                self._run(paragraph, f" {self._say(group.meaning)}")

    def table(self, table: Table) -> None:
        """Unlike the PDF, with every row, as the reader can delete what is not wanted."""
        self._title(table.label if table.titled else None)
        rows, notes = (table.paper_rows, table.paper_notes) if self._on_page_one else (table.rows, table.notes)
        widths, rule = widths_of(table, self._words), "grey" if "form" in table.traits else "faint"
        is_close = (
            widths.size < 1 or self._file.width < _PAPER_WIDTH * 0.95 or {"wide", "many-cells"} & set(table.traits)
        )
        style = "Report Close Cell" if is_close else "Report Cell"
        head, *body = self._grid(
            len(rows) + 1, widths.percent, {"bottom": rule, "insideH": rule}, self._say(table.label)
        )
        head[0]._tc.getparent().get_or_add_trPr().append(element("tblHeader"))
        for place, (cell, column) in enumerate(zip(head, table.columns, strict=True)):
            self._dress(cell, rule_below="ink")
            paragraph = self._in_column(table, place, cell, style)
            self._run(paragraph, column.title, bold=True, colour="grey")
        for cells, row in zip(body, rows, strict=True):
            self._row(cells, row, table, style)
        # A short table stays on one page, and a long one keeps its first row with its head.
        for cells in [head] if "long" in table.traits or len(rows) > 20 else [head, *body[: None if notes else -1]]:
            for cell in cells:
                cell.paragraphs[0].paragraph_format.keep_with_next = True
        # Word would join two tables that have nothing between them.
        self._paragraph("Report Small", notes)

    def _row(self, cells: list[Any], row: Row, table: Table, style: str) -> None:
        notes_below = bool({"notes-below", "four-cells", "wide"} & set(table.traits))
        if "form" in table.traits:
            cells[0]._tc.getparent().trHeight_val = Pt(FORM_ROW_HEIGHT)
        for place, (cell, content) in enumerate(zip(cells, [Cell(row.heading, row.note), *row.cells], strict=True)):
            if fill := _FILLS.get(content.look, "accent_tint" if row.chosen else None):
                self._dress(cell, fill=fill)
            paragraph = self._in_column(table, place, cell, style)
            colour = "miss_text" if content.look == "marked" else None
            self._run(paragraph, content.text, bold=row.chosen or bool(content.look), colour=colour)
            self._note(paragraph, content.note, below=notes_below)
            if content.bar:
                paragraph.add_run("\n" if content.text else "")
                self._bar(paragraph, content.bar, cell.width.pt, is_marked=content.look == "marked")

    def _bar(self, paragraph: Any, bar: Bar, width: float, *, is_marked: bool) -> None:
        """In characters, so that it can be edited: a faint track, the range on it, and a mark at the value."""
        steps = max(int((width - BAR_MARGINS) / (BAR_SIZE * self._file.body_size)), 2) - 1
        low, value, high = (round(steps * share / 100) for share in (bar.low, bar.value, bar.low + bar.length))
        span = "━" * (value - low) + ("■" if is_marked else "●") + "━" * (high - value)
        for piece, colour in (
            ("━" * low, "neutral"),
            (span, "miss" if is_marked else "accent"),
            ("━" * (steps - high), "neutral"),
        ):
            self._run(paragraph, piece, colour=colour, size=BAR_SIZE)

    def _in_column(self, table: Table, place: int, cell: Any, style: str) -> Any:
        """Numbers stand to the right, and words a little apart from those before them."""
        has_words = table.columns[place].words
        paragraph = self._paragraph(style, within=cell, to_the_right=bool(place) and not has_words)
        if place and has_words:
            paragraph.paragraph_format.left_indent = Pt(6)
        return paragraph

    def _chart(self, paragraph: Any, chart: Chart, subject: str = "") -> None:
        figure = self._plotter.figure(chart, MEDIA["paper"])
        width = figure.get_figwidth() * POINTS_PER_INCH * min(self._file.width / _PAPER_WIDTH, 1) - 1
        description = subject + ChartWording(self._words).say(chart.description)
        pictures.add_picture(paragraph.add_run(), png_of(figure, pictures.DOTS_PER_INCH), width, description)

    def _title(self, text: Text | None) -> None:
        if text:
            self._paragraph("Heading 3", text)

    def _paragraph(
        self, style: str, text: Text | Sequence[Text] | None = None, *, within: Any = None, to_the_right: bool = False
    ) -> Any:
        """At the end of the document, or `within` a cell. A new cell's empty paragraph is used first."""
        if within is None:
            paragraph = self._body.add_paragraph()
        else:
            first = within.paragraphs[0]
            paragraph = within.add_paragraph() if first._p.style else first
        paragraph._p.style = self._file.style_ids[style]
        if to_the_right:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        if self._starts_a_page:
            paragraph.paragraph_format.page_break_before, self._starts_a_page = True, False
        self._run(paragraph, text)
        return paragraph

    def _run(
        self,
        paragraph: Any,
        text: Text | Sequence[Text] | None,
        *,
        bold: bool = False,
        colour: str | None = None,
        size: float | None = None,
    ) -> Any:
        """`size` is against the body text's."""
        if not text:
            return None
        # A string has been said already, or is the user's own. Either way its spaces at the ends are meant.
        run = paragraph.add_run(visible(text) if isinstance(text, str) else self._say(text))
        if bold:
            run.bold = True
        if colour:
            run.font.color.rgb = RGBColor.from_string(getattr(self._colours, colour)[1:])
        if size:
            run.font.size = Pt(round(2 * size * self._file.body_size) / 2)
        return run

    def _note(self, paragraph: Any, note: Text | None, *, below: bool) -> None:
        if said := self._say(note):
            paragraph.add_run("\n" if below else " ")
            self._run(paragraph, said, colour="grey", size=0.9 * STYLES["Report Small"].size)

    def _grid(
        self, rows: int, percents: Sequence[float], rules: dict[str, str] | None = None, label: str = ""
    ) -> list[list[Any]]:
        """A table of these widths, whose rows do not break. `rules` gives the colour of each of its lines."""
        table = self._body.add_table(rows, len(percents))
        table.autofit, properties = False, table._tbl.tblPr
        borders, padding = element("tblBorders"), element("tblCellMar")
        for side, colour in (rules or {}).items():
            borders.append(element(side, val="single", sz=4, color=getattr(self._colours, colour)[1:]))
        padding.extend([element("left", w=50 if label else 0, type="dxa"), element("right", w=50, type="dxa")])
        (layout,) = properties.xpath("w:tblLayout")
        layout.addprevious(borders)
        layout.addnext(padding)
        if label:
            properties.append(element("tblCaption", val=label[:255]))
        widths = [Pt(self._file.width * percent / 100) for percent in percents]
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for row in table._tbl.tr_lst:
            row.get_or_add_trPr().append(element("cantSplit"))
            for cell, width in zip(row.tc_lst, widths, strict=True):
                cell.width = width
        return [[_Cell(cell, table) for cell in row.tc_lst] for row in table._tbl.tr_lst]

    def _dress(self, cell: Any, fill: str | None = None, rule_below: str | None = None) -> None:
        properties = cell._tc.get_or_add_tcPr()
        if rule_below:
            properties.append(borders := element("tcBorders"))
            borders.append(element("bottom", val="single", sz=6, color=getattr(self._colours, rule_below)[1:]))
            properties.append(element("vAlign", val="bottom"))
        if fill:
            properties.append(element("shd", val="clear", color="auto", fill=getattr(self._colours, fill)[1:]))
