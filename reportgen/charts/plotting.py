"""Draws a chart with matplotlib, in the data's own units, so that the user can restyle it or draw more on it.

No setting of matplotlib's is changed, and pyplot is not used. Every text is literal: `$5` is no formula.
"""

import io
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reportgen.charts.axes import round_values
from reportgen.charts.layout import DOT_RADIUS, SMALL_DOT_RADIUS, TICK_GAP, Label, Layout, Wording, laid_out
from reportgen.charts.lettering import shortened, wrapped
from reportgen.charts.model import Axis, Chart, Stroke, Text
from reportgen.charts.style import FONT_SIZE, PENS, Medium, text_colour
from reportgen.charts.typefaces import drawable, families_for
from reportgen.errors import InputError

POINTS_PER_INCH = 72
LINE_HEIGHT = 1.25 * FONT_SIZE
# The most that a name may take of a legend or beside an axis that is not ours, in points.
NAME_ROOM = 170
# For the second report on one pair of axes, and so on.
FURTHER_ACCENTS = ("#b4490f", "#2e7d32", "#7b3fa0", "#1c2430", "#00838f")
_ACROSS, _DOWN = {-1: "right", 0: "center", 1: "left"}, {-1: "bottom", 0: "center", 1: "top"}
_SETTINGS_LOCK = threading.Lock()


class ChartFigure(Figure):
    """A notebook shows it, though pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        return png_of(self, 150)


def png_of(figure: Figure, dots_per_inch: int) -> bytes:
    before, canvas, written = figure.dpi, figure.canvas, io.BytesIO()
    try:
        figure.set_dpi(dots_per_inch)
        FigureCanvasAgg(figure).print_png(written, metadata={"Software": None})  # type: ignore[no-untyped-call]
    finally:
        figure.set_dpi(before)
        figure.set_canvas(canvas)
    return written.getvalue()


def svg_of(figure: Figure, description: str) -> bytes:
    """Letters are outlines, so it looks the same where the fonts are lacking."""
    written = io.BytesIO()
    # Only a setting keeps the ids from changing in every run.
    with _SETTINGS_LOCK, matplotlib.rc_context({"svg.hashsalt": "reportgen", "svg.fonttype": "path"}):
        figure.savefig(written, format="svg", metadata={"Title": description, "Date": None, "Creator": None})
    return written.getvalue()


@dataclass(frozen=True)
class _Drawable:
    """The same words, in characters that some font has."""

    wording: Wording

    def say(self, text: Text) -> str:
        return drawable(self.wording.say(text))

    def listed(self, name: str, axis: Axis) -> str:
        return drawable(self.wording.listed(name, axis))

    def ticks(self, values: Sequence[float], form: str) -> list[str]:
        return list(map(drawable, self.wording.ticks(values, form)))

    def value(self, value: float, form: str) -> str:
        return self.wording.value(value, form)


class Plotter:
    """`colours` gives the value of each of the page's named colours."""

    def __init__(self, wording: Wording, colours: Mapping[str, str]) -> None:
        self._wording, self._colours = _Drawable(wording), colours

    def figure(self, chart: Chart, medium: Medium, heading: Sequence[str] = ()) -> Figure:
        """As the page has it: the title of y above the plot, and each label beside its line."""
        layout, width = laid_out(chart, medium, self._wording), medium.widths[chart.size]
        margins, is_tile = layout.margins, chart.size == "tile"
        above = [] if is_tile else [*map(drawable, heading), self._wording.say(chart.y.title)]
        above = [line for text in above for line in wrapped(text, width - 4)]
        below = [] if is_tile else wrapped(self._wording.say(chart.x.title), layout.plot.width)
        unplaced = [label for label in layout.labels if not label.spot]
        top, bottom = margins.top + LINE_HEIGHT * len(above), margins.bottom + LINE_HEIGHT * len(below + unplaced)
        top, bottom = (top, bottom) if is_tile else (top + 3, bottom + 5)
        height = top + layout.plot.height + bottom
        figure = ChartFigure((width / POINTS_PER_INCH, height / POINTS_PER_INCH), facecolor=self._colours["paper"])
        figure.set_layout_engine("none")
        figure.subplots_adjust(margins.left / width, bottom / height, 1 - margins.right / width, 1 - top / height)
        ax = figure.add_subplot()
        self._marks(ax, chart, self._colours)
        self._frame(ax, is_tile)
        ticks = ([(tick.value, tick.text) for tick in each] for each in (layout.x_ticks, layout.y_ticks))
        self._scales(ax, (chart.x, chart.y), *ticks)
        for label, tick in zip(ax.get_xticklabels(), layout.x_ticks, strict=True):
            # The layout has moved a long text at either end inwards.
            if abs(shift := tick.at - layout.plot.points([tick.value], [0])[0, 0]) > 0.1:
                label.set_transform(
                    matplotlib.transforms.offset_copy(label.get_transform(), figure, shift, units="points")
                )
        self._titles(ax, "\n".join(below), "\n".join(above), margins.top, (2 - margins.left) / layout.plot.width)
        for placed in layout.labels:
            self._label(ax, placed, layout)
        if unplaced:
            handles = [Line2D([], [], **_pen(label.stroke, self._colours)) for label in unplaced]
            self._legend(figure, handles, [label.text for label in unplaced], "lower left")
        return figure

    def add_to(self, ax: Axes, chart: Chart, name: str) -> None:
        """On the user's axes, with a legend. Each further report there gets another colour, and is told by `name`."""
        earlier: list[tuple[Chart, str, list[Line2D]]] = vars(ax).setdefault("reportgen_charts", [])
        # The axes may have been cleared since.
        earlier[:] = [each for each in earlier if any(line in ax.lines for line in each[2])]
        x, y = (_spanning([getattr(each, side) for each in (chart, *(e[0] for e in earlier))]) for side in "xy")
        accent = FURTHER_ACCENTS[(len(earlier) - 1) % len(FURTHER_ACCENTS)] if earlier else self._colours["accent"]
        lines = self._marks(ax, chart, {**self._colours, "accent": accent})
        earlier.append((chart, drawable(name), lines))
        self._frame(ax, is_tile=False)
        self._scales(ax, (x, y), self._ticks(x, 4), self._ticks(y, len(y.names)))
        width = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi * POINTS_PER_INCH
        titles = ("\n".join(wrapped(self._wording.say(axis.title), width)) for axis in (chart.x, chart.y))
        self._titles(ax, next(titles), next(titles), 6, 0)
        entries = _legend_entries(earlier)
        if entries:
            self._legend(ax, list(entries.values()), list(entries), "best")

    def _marks(self, ax: Axes, chart: Chart, colours: Mapping[str, str]) -> list[Line2D]:
        """Gives the lines and dots, each with its label if it has one."""

        def label(text: Text | None) -> str:
            return self._wording.say(text) if text else ""

        for area in chart.areas:
            x, low, high = (np.array(values, dtype=float) for values in (area.x, area.low, area.high))
            ax.fill_between(x, low, high, color=colours[PENS[area.stroke].colour], alpha=area.opacity, linewidth=0)
        drawn, labels = [], []
        for line in (line for line in chart.lines if line.stroke != "none"):
            x, y = (np.array(values, dtype=float) for values in (line.x, line.y))
            drawn += ax.plot(x, y, zorder=2 + list(PENS).index(line.stroke) / 100, **_pen(line.stroke, colours))
            labels.append(label(line.label))
        for dot in (dot for dot in chart.dots if dot.x is not None and dot.y is not None):
            size, colour = 2 * (SMALL_DOT_RADIUS if dot.small else DOT_RADIUS) + 0.8, colours[PENS[dot.stroke].colour]
            is_within = chart.x.low <= dot.x <= chart.x.high and chart.y.low <= dot.y <= chart.y.high  # type: ignore[operator]
            look = {"ms": size, "color": colour, "mec": colours["paper"], "mew": 0.8, "clip_on": not is_within}
            drawn += ax.plot([dot.x], [dot.y], "o", zorder=3, **look)  # type: ignore[arg-type]
            labels.append(label(dot.label))
        for mark, text in zip(drawn, labels, strict=True):
            mark.set_label(text)
        return drawn

    def _frame(self, ax: Axes, is_tile: bool) -> None:
        for side, spine in ax.spines.items():
            spine.set(visible=is_tile or side == "bottom", color=self._colours["faint" if is_tile else "neutral"])
            spine.set_zorder(1)
        ax.set_facecolor(self._colours["paper"])
        ax.set_axisbelow(True)
        ax.grid(visible=False, axis="x")
        ax.grid(visible=True, axis="y", color=self._colours["faint"], linewidth=0.6, linestyle="-")
        ax.tick_params(length=0, pad=TICK_GAP)

    def _scales(self, ax: Axes, axes: tuple[Axis, Axis], *ticks: list[tuple[float, str]]) -> None:
        for name, axis, own in zip("xy", axes, ticks, strict=True):
            if axis.logarithmic:
                ax.set(**{f"{name}scale": "log"})
            side, texts = getattr(ax, f"{name}axis"), [text for _, text in own]
            side.set_ticks([], minor=True)
            side.set_ticks([value for value, _ in own], texts, **self._lettering("".join(texts), "grey"))
            ax.set(**{f"{name}lim": (axis.low, axis.high)})

    def _ticks(self, axis: Axis, most_names: int) -> list[tuple[float, str]]:
        if axis.names:
            places = range(len(axis.names) - 1, -1, -((len(axis.names) - 1) // most_names + 1))[::-1]
            names = [self._wording.listed(axis.names[place], axis) for place in places]
            return list(zip(places, shortened(names, NAME_ROOM / 2), strict=True))
        values = round_values(axis, 5) if axis.form else []
        return list(zip(values, self._wording.ticks(values, axis.form or "exact"), strict=True))

    def _titles(self, ax: Axes, x_title: str, y_title: str, gap: float, left: float) -> None:
        """A long title of y would be clipped if it were turned upright."""
        ax.set_xlabel(x_title, labelpad=3, **self._lettering(x_title, "grey"))
        ax.set_title(y_title, loc="left", pad=gap, x=left, y=1, **self._lettering(y_title, "grey"))

    def _label(self, ax: Axes, label: Label, layout: Layout) -> None:
        if (spot := label.spot) is None:
            return
        anchor, corner = ((x / layout.plot.width, 1 - y / layout.plot.height) for x, y in (spot.anchor, spot.corner))
        colour, (across, down) = text_colour(label.stroke), spot.side
        if spot.needs_leader:
            leader = Line2D(*zip(anchor, corner, strict=True), color=self._colours[colour], linewidth=0.4)
            ax.add_artist(leader).set_transform(ax.transAxes)
        lettering = self._lettering(label.text, colour)
        ax.text(*corner, label.text, transform=ax.transAxes, ha=_ACROSS[across], va=_DOWN[down], **lettering)

    def _legend(self, holder: Axes | Figure, handles: list[Line2D], texts: list[str], place: Any) -> None:
        font = {"family": families_for("".join(texts)), "size": FONT_SIZE}
        spacing = {"borderpad": 0.1, "borderaxespad": 0.1, "labelspacing": 0.2}
        legend = holder.legend(handles, texts, loc=place, frameon=False, prop=font, **spacing)
        for text in legend.get_texts():
            text.set(**self._lettering(text.get_text(), "ink"))

    def _lettering(self, text: str, colour: str) -> dict[str, Any]:
        font = {"fontfamily": families_for(text), "fontsize": FONT_SIZE, "fontweight": "normal"}
        return font | {"color": self._colours[colour], "parse_math": False, "usetex": False}


def _pen(stroke: Stroke, colours: Mapping[str, str]) -> dict[str, Any]:
    colour, width, dashes = PENS[stroke]
    # matplotlib measures dashes in widths of the line.
    pattern = (0, [float(length) / width for length in dashes.split()]) if dashes else "-"
    caps = {"dash_capstyle": "round", "solid_capstyle": "round"}
    return {"color": colours[colour], "linewidth": width, "linestyle": pattern, "marker": "none", **caps}


def _spanning(axes: list[Axis]) -> Axis:
    if len({(tuple(axis.names), axis.form) for axis in axes}) > 1:
        raise InputError("These axes already show other periods, models or units. Draw this chart on axes of its own.")
    low, high = min(axis.low for axis in axes), max(axis.high for axis in axes)
    return axes[0]._replace(low=low, high=high, logarithmic=all(axis.logarithmic for axis in axes))


def _legend_entries(drawn: list[tuple[Chart, str, list[Line2D]]]) -> dict[str, Line2D]:
    """Of several reports, each one's own lines carry its name, and what they share is listed once."""
    entries: dict[str, Line2D] = {}
    names = shortened([name for _, name, _ in drawn], NAME_ROOM)
    for number, ((chart, _, marks), name) in enumerate(zip(drawn, names, strict=True), 1):
        own = name if name and names.count(name) == 1 else f"{name} ({number})".strip()
        lines = [line for line in chart.lines if line.stroke != "none"]
        for place, mark in enumerate(marks):
            is_own = len(drawn) > 1 and place < len(lines) and lines[place].readable
            is_only = is_own and sum(line.readable for line in lines) == 1
            label = "" if is_only else shortened([str(mark.get_label())], NAME_ROOM)[0]
            text = (
                ": ".join(filter(None, [own, label])) if is_own and (label or lines[place].stroke == "main") else label
            )
            if text:
                entries.setdefault(text, mark)
    return entries
