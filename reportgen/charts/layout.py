"""Where each part of a chart goes. Lengths are in points, from the plot's top left corner."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from reportgen.charts.axes import round_values, shares_along
from reportgen.charts.geometry import traced, visible_pieces
from reportgen.charts.lettering import shortened, width_of
from reportgen.charts.model import Axis, Chart, Dot, Name, Stroke, Text, Values
from reportgen.charts.placement import Placer, Spot
from reportgen.charts.style import FONT_SIZE, ROOMY_WIDTH, Medium
from reportgen.stats.arrays import Floats

DOT_RADIUS, SMALL_DOT_RADIUS = 3.4, 2.3
# Between a tick's text and the plot, and between the texts of two ticks.
TICK_GAP, TICK_SPACING = 4, 7
# The most that a name may take of a chart's width.
NAME_SHARE = 0.42


class Wording(Protocol):
    """The reader's language."""

    def say(self, text: Text) -> str: ...

    def listed(self, name: str, axis: Axis) -> str: ...

    def ticks(self, values: Sequence[float], form: str) -> list[str]: ...

    def value(self, value: float, form: str) -> str: ...


class Margins(NamedTuple):
    top: float
    right: float
    bottom: float
    left: float


class Tick(NamedTuple):
    at: float
    text: str
    # In the data's own units.
    value: float


class Plot(NamedTuple):
    """The area within the axes."""

    x: Axis
    y: Axis
    width: float
    height: float

    def points(self, x: Values, y: Values) -> Floats:
        return np.column_stack([shares_along(self.x, x) * self.width, (1 - shares_along(self.y, y)) * self.height])


class PlacedLine(NamedTuple):
    pieces: list[Floats]
    stroke: Stroke


class PlacedArea(NamedTuple):
    outline: Floats
    stroke: Stroke
    opacity: float


class PlacedDot(NamedTuple):
    x: float
    y: float
    radius: float
    stroke: Stroke


class Label(NamedTuple):
    text: str
    stroke: Stroke
    # None where the plot has no room for it, so that it stands in a key below.
    spot: Spot | None


class Layout(NamedTuple):
    plot: Plot
    margins: Margins
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    areas: list[PlacedArea]
    lines: list[PlacedLine]
    dots: list[PlacedDot]
    labels: list[Label]
    # The same labels, as they stand once the chart has stretched to `ROOMY_WIDTH`.
    roomy_labels: list[Label]


def laid_out(chart: Chart, medium: Medium, wording: Wording) -> Layout:
    full_width = medium.widths[chart.size]
    if chart.size == "tile":
        margins, x_ticks, y_ticks = Margins(3, 3, 3, 3), [], []
        plot = Plot(chart.x, chart.y, full_width - 6, chart.height - 6)
    else:
        top, right, bottom = 8, 13, 16
        height = chart.height - top - bottom
        y_ticks = _y_ticks(chart.y, height, NAME_SHARE * full_width, wording)
        left = math.ceil(max([20, *(width_of(tick.text) for tick in y_ticks)])) + TICK_GAP
        margins, plot = Margins(top, right, bottom, left), Plot(chart.x, chart.y, full_width - left - right, height)
        x_ticks = _x_ticks(plot, margins, wording)
    size = np.array([plot.width, plot.height])
    areas = []
    for area in chart.areas:
        outline = plot.points([*area.x, *reversed(area.x)], [*area.low, *reversed(area.high)])
        areas.append(PlacedArea(outline[np.isfinite(outline).all(axis=1)].clip(0, size), area.stroke, area.opacity))
    lines = [
        PlacedLine([] if line.stroke == "none" else visible_pieces(plot.points(line.x, line.y), size), line.stroke)
        for line in chart.lines
    ]
    dots = _visible_dots(chart.dots, plot)
    labels, roomy_labels = _labels(chart, plot, lines, dots, wording), []
    if medium.stretches and chart.size == "wide" and all(label.spot for label in labels):
        stretch = 1 + (ROOMY_WIDTH - full_width) / plot.width
        roomy_labels = _labels(chart, plot, lines, dots, wording, stretch)
    return Layout(plot, margins, x_ticks, y_ticks, areas, lines, [placed for _, placed in dots], labels, roomy_labels)


def _y_ticks(axis: Axis, height: float, room: float, wording: Wording) -> list[Tick]:
    values: Sequence[float]
    if axis.names:
        values, texts = range(len(axis.names)), shortened([wording.listed(name, axis) for name in axis.names], room)
    elif axis.form:
        values = round_values(axis, 5 if height > 100 else 4)
        texts = wording.ticks(values, axis.form)
    else:
        return []
    return list(map(Tick, ((1 - shares_along(axis, values)) * height).tolist(), texts, values))


def _x_ticks(plot: Plot, margins: Margins, wording: Wording) -> list[Tick]:
    """The most ticks whose texts stay apart."""
    axis = plot.x
    values: Sequence[float]
    for most in (12, 9, 7, 6, 5, 4, 3, 2, 1) if axis.names else (5, 4, 3, 2, 1):
        if axis.names:
            # Counted back from the last, which is the latest.
            values = range(len(axis.names) - 1, -1, -math.ceil(len(axis.names) / most))[::-1]
            texts = shortened([wording.listed(axis.names[at], axis) for at in values], plot.width / 2.4)
        else:
            values = round_values(axis, most)
            texts = wording.ticks(values, axis.form or "exact")
        halves = [width_of(text) / 2 for text in texts]
        # A long text at either end moves inwards rather than off the chart.
        centres = [
            min(max(at, half - margins.left), plot.width + margins.right - half)
            for at, half in zip((shares_along(axis, values) * plot.width).tolist(), halves, strict=True)
        ]
        neighbours = pairwise(zip(centres, halves, strict=True))
        if all(right - left >= first + second + TICK_SPACING for (left, first), (right, second) in neighbours):
            return list(map(Tick, centres, texts, values))
    return [Tick(centres[-1], texts[-1], values[-1])]


def _visible_dots(dots: Sequence[Dot], plot: Plot) -> list[tuple[Dot, PlacedDot]]:
    points = plot.points([dot.x for dot in dots], [dot.y for dot in dots]).tolist()
    return [
        (dot, PlacedDot(x, y, SMALL_DOT_RADIUS if dot.small else DOT_RADIUS, dot.stroke))
        for dot, (x, y) in zip(dots, points, strict=True)
        if -0.5 <= x <= plot.width + 0.5 and -0.5 <= y <= plot.height + 0.5
    ]


def _labels(
    chart: Chart,
    plot: Plot,
    lines: list[PlacedLine],
    dots: list[tuple[Dot, PlacedDot]],
    wording: Wording,
    stretch: float = 1,
) -> list[Label]:
    """Placed on the plot as it is when `stretch` times as wide."""
    # A dot has the fewest spots to choose from, so it goes first.
    wanted: list[tuple[int, Text, Stroke, float | None]] = [
        (len(lines) + index, dot.label, dot.stroke, None) for index, (dot, _) in enumerate(dots) if dot.label
    ]
    wanted += [
        (index, line.label, line.stroke, line.label_at)
        for index, line in enumerate(chart.lines)
        if line.label and lines[index].pieces
    ]
    if not wanted:
        return []
    traces = [traced([piece * (stretch, 1) for piece in line.pieces]) for line in lines]
    traces += [np.array([[dot.x * stretch, dot.y]]) for _, dot in dots]
    placer = Placer(plot.width * stretch, plot.height, traces)
    for _, dot in dots:
        placer.block(dot.x * stretch, dot.y, dot.radius)
    names = [text for _, text, _, _ in wanted if isinstance(text, Name)]
    short = dict(zip(names, shortened([wording.say(name) for name in names], 0.55 * plot.width * stretch), strict=True))
    labels = []
    for index, text, stroke, preferred in wanted:
        words = short[text] if isinstance(text, Name) else wording.say(text)
        spot = placer.place(index, width_of(words), 1.15 * FONT_SIZE, preferred)
        labels.append(Label(words, stroke, spot and spot.narrowed(stretch)))
    return labels
