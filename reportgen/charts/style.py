"""The one look of all charts: an accent, a colour for misses, and greys. Lines differ in black and white too."""

from typing import NamedTuple

from reportgen.charts.model import Size, Stroke


class Pen(NamedTuple):
    # The name of one of the page's colours.
    colour: str
    width: float
    dashes: str = ""


# In the order in which they are drawn.
PENS: dict[Stroke, Pen] = {
    "faint": Pen("neutral", 0.7),
    "plain": Pen("grey", 0.8),
    "dotted": Pen("grey", 0.9, "0.4 2.4"),
    "dashed": Pen("grey", 0.9, "3 3"),
    "fifth": Pen("accent", 1, "4 2.5"),
    "fourth": Pen("miss", 1.1, "1.5 2.5"),
    "third": Pen("ink", 1.1, "5 2.5 0.5 2.5"),
    "second": Pen("miss", 1.1),
    "thin": Pen("accent", 1),
    "main": Pen("accent", 2),
}


def text_colour(stroke: Stroke) -> str:
    """The faintest lines would be too pale as words."""
    return "grey" if stroke == "faint" else PENS[stroke].colour


class Medium(NamedTuple):
    """Lengths are in points."""

    widths: dict[Size, int]
    # A chart that stretches keeps the size of its text, and is laid out for the narrowest screen. Stretching only
    # moves its labels further from each other and from the lines.
    stretches: bool


FONT_SIZE = 8.5
# The least width of a wide chart on a screen that is not a phone's, for which its labels are placed a second time.
ROOMY_WIDTH = 440
MEDIA = {
    "paper": Medium({"wide": 482, "half": 234, "tile": 88}, stretches=False),
    "screen": Medium({"wide": 204, "half": 204, "tile": 88}, stretches=True),
}
