"""Chooses what stands on the first sheet of paper. The rest of the owner's part goes on to the second.

Heights are estimated from the length of the text, as laying a page out to measure it would double the time of a PDF.
They are in lines of body text, and follow templates/style.css. Where one falls short, `pdf.typeset` sets page one
a little smaller.
"""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.story.blocks import Block, Charts, Pictures, Remarks
from reportgen.story.messages import Message
from reportgen.story.page_one.page import PageOne
from reportgen.story.remarks import Remark
from reportgen.story.tables import Table
from reportgen.writers.summary import Summary
from reportgen.writers.words import Words

LINES_ON_A_SHEET = {"a4": 54.0, "letter": 51.5}
LETTERS_IN_A_LINE = 108
# On any medium, so that the weightiest stand out.
MOST_CAUTIONS, MOST_TARGETS = 4, 6
_HEADING, _TABLE_ROW = 1.9, 1.33
_CHART_HEIGHTS = {"wide": 12.6, "half": 14.5}


class Arrangement(NamedTuple):
    first_page: list[Block]
    second_page: list[Block]
    # How many cautions and targets are on the second.
    carried_over: int


def arranged(page: PageOne, summary: Summary, pictures: list[Block], words: Words, paper: str | None) -> Arrangement:
    """Without `paper`, there is room for everything."""
    room = LINES_ON_A_SHEET[paper] - _fixed_height(summary) if paper else math.inf

    def fits(height: float) -> bool:
        nonlocal room
        if height > room:
            return False
        room -= height
        return True

    def first_that_fit(remarks: Sequence[Remark]) -> int:
        heights = [_remark_height(remark, words) + (0 if place else _HEADING) for place, remark in enumerate(remarks)]
        return next((place for place, height in enumerate(heights) if not fits(height)), len(heights))

    # In the order of their claim to the room.
    missed = sum(target.tone != "sound" for target in page.targets)
    targets = first_that_fit(page.targets[: min(missed, 3)])
    cautions = first_that_fit(page.cautions[:MOST_CAUTIONS])
    tables = [table for table in page.tables if fits(_height(table, words))]
    targets += first_that_fit(page.targets[targets:MOST_TARGETS])
    shown = [block for block in reversed(pictures) if fits(_height(block, words))][::-1]

    advised = summary.action in ("use", "switch", "trial")
    caution_title = Message("heading_before_you_rely" if advised else "heading_also")
    first = [
        Remarks(page.targets[:targets], Message("heading_targets")),
        *tables,
        *shown,
        Remarks(page.cautions[:cautions], caution_title),
    ]
    second = [
        Remarks(page.targets[targets:], Message("heading_more_targets")),
        Remarks(page.cautions[cautions:], Message("heading_more_cautions")),
        *(table for table in page.tables if table not in tables),
        *(block for block in pictures if block not in shown),
    ]
    carried_over = len(page.targets) - targets + sum(each.tone != "note" for each in page.cautions[cautions:])
    return Arrangement(_not_empty(first), _not_empty(second), carried_over)


def _not_empty(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block, Remarks) or block.remarks]


def _lines(text: str, size: float = 1, width: float = 1) -> int:
    """`size` is the type's, and `width` the column's, both against the body text's."""
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(letter) == "W" for letter in text)
    return math.ceil((len(text) + 1.3 * wide) * size / (LETTERS_IN_A_LINE * width))


def _fixed_height(summary: Summary) -> float:
    figures = [2.6 + _lines(each.meaning, 1, 0.28) + 0.9 * _lines(each.range, 0.86, 0.29) for each in summary.figures]
    return (
        _lines(summary.title, 1.05)
        + _lines(summary.tested_on)
        + (1.0 + 1.7 * _lines(summary.headline, 2.3))
        + (0.5 + 1.1 * _lines(summary.lead, 1.1))
        + max(figures, default=0)
        + (1.6 + 0.86 * (_lines(summary.data_team + 20 * " ", 0.86) + _lines(summary.small_print, 0.86)))
    )


def _remark_height(remark: Remark, words: Words) -> float:
    return 0.53 + _lines(f"{words.say(remark.title)} {words.say(remark.body)}", 1.03, 0.88)


def _height(block: Block, words: Words) -> float:
    if isinstance(block, Table):
        first_width = (block.columns[0].width or 25) / 100
        rows = sum(_TABLE_ROW + 0.94 * (_lines(words.say(row.heading), 1, first_width) - 1) for row in block.rows)
        other_width = (1 - first_width) / (len(block.columns) - 1) - 0.02
        head = max(
            _lines(words.say(each.title), 0.92, each.width / 100 if each.width else other_width)
            for each in block.columns
        )
        return _HEADING + 0.8 + 0.9 * head + rows + 0.9 * _lines(words.say(block.notes), 0.86)
    if isinstance(block, Pictures):
        return _HEADING + (6.3 if block.pictures[1:] else 4.3)
    assert isinstance(block, Charts)
    return _HEADING + _CHART_HEIGHTS[block.charts[0].size]
