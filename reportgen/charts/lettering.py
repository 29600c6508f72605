"""How much room words take. The widths are those of the widest usual screen fonts, so that paper has room to spare."""

import unicodedata
from collections.abc import Sequence
from functools import cache

from reportgen.charts.style import FONT_SIZE
from reportgen.support.text import clipped, shared_length


@cache
def _letter_width(letter: str) -> float:
    if letter in "iljtfrI.,:;'’!|()/- \u00a0\u202f":
        return 0.32
    if letter in "mwMW%…@—жмшщюЖМШЩЮ":
        return 0.92
    if unicodedata.east_asian_width(letter) in "WF" or unicodedata.category(letter) == "So":
        return 1.15
    if letter.isupper():
        return 0.74
    return 0.58 if letter < "\u0590" else 0.8


def width_of(text: str) -> float:
    return FONT_SIZE * sum(map(_letter_width, text))


def shortened(names: Sequence[str], room: float) -> list[str]:
    """Names that fit the room, and still differ from each other."""
    if all(width_of(name) <= room for name in names):
        return list(names)
    short = [_fitted(name, room) for name in names]
    if len(set(short)) == len(set(names)):
        return short
    return [_fitted(_from_difference(name, names), room, keep_start=True) for name in names]


def _fitted(name: str, room: float, keep_start: bool = False) -> str:
    length = min(len(name), int(room / (0.3 * FONT_SIZE)))
    while True:
        short = name[: length - 1] + "…" if keep_start and length < len(name) else clipped(name, length)
        if length <= 4 or width_of(short) <= room:
            return short
        length -= 1


def _from_difference(name: str, names: Sequence[str]) -> str:
    """The name from just before the letter at which it parts from the one most like it."""
    shared = max((shared_length([name, other]) for other in names if other != name), default=0)
    return name if shared <= 4 else "…" + name[shared - 3 :]


def needs_shaping(text: str) -> bool:
    """Whether its letters join, reorder or run from right to left, so that they cannot be set one by one."""
    return any(
        unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter) in ("Mn", "Mc")
        for letter in text
    )


def wrapped(text: str, room: float) -> list[str]:
    """Lines that fit the room. A word is cut only where it alone would not fit."""
    lines: list[str] = []
    for word in text.split(" ") if text else ():
        if lines and width_of(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for letter in word:
            if lines[-1] and width_of(lines[-1] + letter) > room:
                lines.append("")
            lines[-1] += letter
    return lines
