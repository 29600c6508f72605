"""The values that a reader gets by pointing at a chart, written out so that the script formats no number."""

from typing import NamedTuple

import numpy as np

from reportgen.charts.layout import Plot, Wording
from reportgen.charts.model import Axis, Chart, Text, Values

# Points nearer to each other than this, along the line, share a reading.
SPACING = 12


class Readings(NamedTuple):
    label: str
    # Per cent of the plot from its left and its top, then the two values in words.
    points: list[tuple[float, float, str, str]]


def readings_of(chart: Chart, plot: Plot, wording: Wording) -> list[Readings]:
    series: list[tuple[Text | None, Values, Values]] = [
        (line.label, line.x, line.y) for line in chart.lines if line.readable
    ]
    series += [(dot.label, [dot.x], [dot.y]) for dot in chart.dots if dot.label]
    found = [Readings(wording.say(label) if label else "", _points(plot, x, y, wording)) for label, x, y in series]
    return [each for each in found if each.points]


def _points(plot: Plot, x: Values, y: Values, wording: Wording) -> list[tuple[float, float, str, str]]:
    points, size = plot.points(x, y), np.array([plot.width, plot.height])
    shown = np.flatnonzero(((points >= -0.5) & (points <= size + 0.5)).all(axis=1))
    if len(shown) > plot.width / SPACING:
        travelled = np.abs(np.diff(points[shown], axis=0, prepend=0)).max(axis=1).cumsum()
        spacing = max(SPACING, travelled[-1] / 30)
        starts_a_stretch = np.diff(travelled // spacing, prepend=-1) > 0
        shown = np.append(shown[:-1][starts_a_stretch[:-1]], shown[-1])
    positions = (100 * points[shown] / size).round(1).tolist()
    return [
        (left, top, _written(plot.x, x[index], wording), _written(plot.y, y[index], wording))
        for index, (left, top) in zip(shown.tolist(), positions, strict=True)
    ]


def _written(axis: Axis, value: float | None, wording: Wording) -> str:
    assert value is not None
    if axis.names:
        return wording.listed(axis.names[round(value)], axis)
    return wording.value(value, axis.form) if axis.form else ""
