"""What a chart shows, in the data's own units. Nothing here says where on the page it goes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Values = Sequence[float | None]
Size = Literal["wide", "half", "tile"]
# A line with the stroke `none` is not drawn, but its values can be read.
Stroke = Literal["main", "thin", "second", "third", "fourth", "fifth", "faint", "dashed", "dotted", "plain", "none"]


class Name(NamedTuple):
    """Words that are shown as they are, such as a model's name."""

    text: str


class Phrase(NamedTuple):
    """A message that takes values."""

    key: str
    values: dict[str, object]


# A plain string is a message's key: `at_random` is the macro `chart_at_random` in `words/charts.txt`.
Text = str | Name | Phrase


class Axis(NamedTuple):
    title: Text
    low: float = 0
    high: float = 1
    # How its numbers are written: a metric's form, or `exact`. Without one, the axis has no ticks.
    form: str | None = "percent"
    logarithmic: bool = False
    # Where the axis lists things, such as periods: the names of positions 0, 1, 2. Its form is then `name` or `period`.
    names: Sequence[str] = ()


class Line(NamedTuple):
    """It breaks where a value is None."""

    x: Values
    y: Values
    stroke: Stroke = "main"
    label: Text | None = None
    # How far along the line its label would best stand.
    label_at: float = 0.5
    # Whether a reader can point at it for its values. A line of reference has none worth reading.
    readable: bool = True


class Area(NamedTuple):
    x: Values
    low: Values
    high: Values
    stroke: Stroke = "main"
    opacity: float = 0.16


class Dot(NamedTuple):
    x: float | None
    y: float | None
    label: Text | None = None
    stroke: Stroke = "main"
    small: bool = False


class Chart(NamedTuple):
    kind: str
    description: Text
    size: Size
    # On paper, in points.
    height: int
    x: Axis
    y: Axis
    lines: Sequence[Line] = ()
    areas: Sequence[Area] = ()
    dots: Sequence[Dot] = ()
    # The explorer's figures that place a what-if along x and y. With x alone, it is an upright line.
    follows: tuple[str, ...] = ()


def reference(x: Values, y: Values, stroke: Stroke, label: Text | None = None, label_at: float = 0.5) -> Line:
    """A line to compare with, such as what guessing gets."""
    return Line(x, y, stroke, label, label_at, readable=False)
