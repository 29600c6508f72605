"""Widens a table's columns on paper, or sets it smaller, so that no number or word has to break.

The typesetter could measure every cell itself, but a table of fixed widths takes it a fraction of the time.
"""

import re
from typing import NamedTuple

from reportgen.story.tables import Cell, Table
from reportgen.writers.words import Words

# The widths below are in digits of the table's type, and follow templates/style.css.
DIGITS_IN_A_LINE, DIGITS_IN_A_DENSE_LINE = 99, 106
PADDING, DENSE_PADDING = 1.8, 1.0
# Text that is longer than this may break, even within a word.
LONGEST_WORD = 18
_NARROW = re.compile("[.,'’ilt \xa0\u202f]")
_BREAKS = re.compile("[ \xad]|(?<=\\w)[-/]")


class Widths(NamedTuple):
    percent: list[float]
    # Against the table's usual type.
    size: float


def widths_of(table: Table, words: Words) -> Widths:
    dense = bool({"many-cells", "wide"} & set(table.traits))
    line, padding = (DIGITS_IN_A_DENSE_LINE, DENSE_PADDING) if dense else (DIGITS_IN_A_LINE, PADDING)
    needed = [100 * (width + padding) / line for width in _needed(table, words)]
    if sum(needed) >= 100:
        return Widths([round(100 * each / sum(needed), 1) for each in needed], round(100 / sum(needed), 2))
    given = [column.width for column in table.columns]
    rest = (100 - sum(width or 0 for width in given)) / max(given.count(None), 1)
    # What is left over goes to the columns that want more than they need.
    wanted = [max((width or rest) - least, 0) for width, least in zip(given, needed, strict=True)]
    share = (100 - sum(needed)) / sum(wanted)
    return Widths([round(least + share * more, 1) for least, more in zip(needed, wanted, strict=True)], 1)


def _needed(table: Table, words: Words) -> list[float]:
    rows = table.paper_rows
    needed = [0.92 * min(_longest_word(words.say(column.title)), LONGEST_WORD) for column in table.columns]
    needed[0] = max([needed[0], *(min(_width(words.say(row.heading)), LONGEST_WORD) for row in rows)])
    for place, column in enumerate(table.columns[1:], 1):
        cells = [row.cells[place - 1] for row in rows]
        if column.words:
            widths = [min(_longest_word(words.say(cell.text)), LONGEST_WORD) + 1 for cell in cells]
        else:
            widths = [_unbroken(cell, table, words) for cell in cells]
        needed[place] = max([needed[place], *widths])
    return needed


def _unbroken(cell: Cell, table: Table, words: Words) -> float:
    text, note = _width(words.say(cell.text)), 0.86 * _width(words.say(cell.note))
    if "four-cells" in table.traits:
        return max(1.4 * text, note)
    note_is_below = "notes-below" in table.traits or "wide" in table.traits
    return max(text, note) if note_is_below or not note else text + 1 + note


def _longest_word(text: str) -> float:
    return max(map(_width, _BREAKS.split(text)))


def _width(text: str) -> float:
    return len(text) - 0.45 * len(_NARROW.findall(text)) + 0.6 * text.count("%") + 0.6 * text.count("m")
