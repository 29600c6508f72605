"""Chooses what stands on the first sheet of paper. The rest of the owner's part goes on to the second.

Heights are estimated from the length of the text, as laying a page out to measure it would double the time of a PDF.
They are in lines of body text, and follow templates/style.css. Where one falls short, `pdf.typeset` sets page one
a little smaller.
"""

import math
import unicodedata
from collections.abc import Sequence

from reportgen.story.blocks import Block, Charts, Pictures, Remarks
from reportgen.story.messages import Message
from reportgen.story.outline import Arrangement
from reportgen.story.page_one.page import PageOne
from reportgen.story.remarks import Remark
from reportgen.story.tables import Table
from reportgen.writers.summary import Summary
from reportgen.writers.words import Words

LINES_ON_A_SHEET = {"a4": 55.4, "letter": 52.0}
LETTERS_IN_A_LINE = 114
# On any medium, so that the weightiest stand out.
MOST_CAUTIONS, MOST_TARGETS = 4, 6
# So many missed targets come before anything else.
FIRST_TARGETS = 3
_HEADING, _TABLE_ROW, _POINTER = 1.9, 1.29, 1.5
_LARGE_FIGURE = {"go": 2.6, "doubt": 1.9}
_CHART_HEIGHTS = {"wide": 12.0, "half": 14.5}


class _Sheet:
    """Hands out its room, in the order in which it is asked for."""

    def __init__(self, room: float, words: Words) -> None:
        self._room, self._words = room, words

    def takes(self, block: Block, in_place_of: Block | None = None) -> bool:
        return self._takes(_height(block, self._words) - (_height(in_place_of, self._words) if in_place_of else 0))

    def takes_first(self, remarks: Sequence[Remark], *, has_heading: bool = False) -> int:
        """How many of them fit."""
        for place, remark in enumerate(remarks):
            if not self._takes(_remark_height(remark, self._words) + (0 if place or has_heading else _HEADING)):
                return place
        return len(remarks)

    def _takes(self, height: float) -> bool:
        fits = height <= self._room
        if fits:
            self._room -= height
        return fits


def arranged(
    page: PageOne, summary: Summary, pictures: list[Block], words: Words, *, lines: float, alone: bool
) -> Arrangement:
    """For a sheet of this many `lines`. A page that stands `alone` takes the notes too, if it can, and gets no
    second page for a picture's sake.
    """
    may_carry_over = len(page.targets) + len(page.cautions) > 2
    taken = _fixed_height(summary) + (_POINTER if may_carry_over else 0)
    sheet = _Sheet(lines - taken, words)
    missed = sum(target.tone != "sound" for target in page.targets)
    targets = sheet.takes_first(page.targets[: min(missed, FIRST_TARGETS)])
    cautions = sheet.takes_first(page.cautions[:MOST_CAUTIONS])
    tables = [table for table in page.tables if sheet.takes(table)]
    targets += sheet.takes_first(page.targets[targets:MOST_TARGETS], has_heading=targets > 0)
    in_full = Remarks(page.further if alone else [], Message("heading_notes_on_test"))
    in_brief = Remarks(
        [each._replace(body=[]) if each.tone == "note" else each for each in in_full.remarks], in_full.title
    )
    has_notes = bool(in_full.remarks) and sheet.takes(in_brief)
    # The last has the best claim; the dots, which come first, repeat the table of options.
    shown = [block for block in reversed(pictures) if sheet.takes(block)][::-1]
    notes = Remarks([])
    if has_notes:
        notes = in_full if sheet.takes(in_full, in_place_of=in_brief) else in_brief

    advised = summary.action in ("use", "switch", "trial")
    to_mind = Remarks(page.cautions[:cautions], Message("heading_before_you_rely" if advised else "heading_also"))
    # A reader on a phone should meet a caution before the tables and pictures.
    urgent = any(remark.tone != "note" for remark in to_mind.remarks)
    evidence = [to_mind, *tables, *shown] if urgent else [*tables, *shown, to_mind]
    first = [Remarks(page.targets[:targets], Message("heading_targets")), *evidence, notes]
    second = [
        Remarks(page.targets[targets:], Message("heading_more_targets")),
        Remarks(page.cautions[cautions:], Message("heading_more_cautions")),
        *(table for table in page.tables if not _is_among(table, tables)),
        *(block for block in pictures if not _is_among(block, shown) and not alone),
    ]
    carried_over = len(page.targets) - targets + sum(each.tone != "note" for each in page.cautions[cautions:])
    return Arrangement(_not_empty(first), _not_empty(second), carried_over, [] if notes.remarks else page.further)


def _is_among(block: Block, blocks: Sequence[Block]) -> bool:
    return any(block is each for each in blocks)


def _not_empty(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block, Remarks) or block.remarks]


def _lines(text: str, size: float = 1, width: float = 1) -> int:
    """`size` is the type's, and `width` the column's, both against the body text's."""
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(letter) == "W" for letter in text)
    return math.ceil((len(text) + 1.3 * wide) * size / (LETTERS_IN_A_LINE * width))


def _fixed_height(summary: Summary) -> float:
    figures = [
        _LARGE_FIGURE[summary.stance] + _lines(each.meaning, 1, 0.28) + 0.9 * _lines(each.range, 0.86, 0.29)
        for each in summary.figures
    ]
    return (
        _lines(summary.title, 1.05)
        + _lines(summary.tested_on)
        + (0.9 + 1.68 * _lines(summary.headline, 2.25))
        + (0.5 + 1.1 * _lines(summary.lead, 1.1))
        + max(figures, default=0)
        + (0.7 + 0.86 * (_lines(summary.data_team + 20 * " ", 0.86) + _lines(summary.small_print, 0.86)))
    )


def _remark_height(remark: Remark, words: Words) -> float:
    return 0.5 + _lines(f"{words.say(remark.title)} {words.say(remark.body)}", 1, 0.88)


def _height(block: Block, words: Words) -> float:
    if isinstance(block, Table):
        first_width = (block.columns[0].width or 25) / 100
        rows = sum(_TABLE_ROW + 0.94 * (_lines(words.say(row.heading), 1, first_width) - 1) for row in block.rows)
        other_width = (1 - first_width) / (len(block.columns) - 1) - 0.02
        head = max(
            _lines(words.say(each.title), 0.92, each.width / 100 if each.width else other_width)
            for each in block.columns
        )
        return _HEADING + 0.7 + 0.87 * head + rows + 0.9 * _lines(words.say(block.notes), 0.86)
    if isinstance(block, Remarks):
        return _HEADING + sum(_remark_height(remark, words) for remark in block.remarks)
    if isinstance(block, Pictures):
        return _HEADING + (6.3 if block.pictures[1:] else 4.3)
    assert isinstance(block, Charts)
    return _HEADING + _CHART_HEIGHTS[block.charts[0].size]
