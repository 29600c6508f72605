"""One chart: fixed axes, directly labelled lines, and SVG that is safe to inline.

Users' own words never go in here. They stand around the chart as HTML, where they can wrap and run in any direction.
"""

import io
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from reportgen.charts.placement import Placer
from reportgen.charts.style import FAINT, FONT_SIZE, GREY, HALF, strokes
from reportgen.stats.arrays import Floats, ratio

# Left, bottom, right, top. They leave room for the larger text that wide charts get on a phone.
MARGINS = (36, 18, 16, 8)
LETTER_WIDTH = 0.54
PHONE_ENLARGEMENT = 1.35
_SVG = "{http://www.w3.org/2000/svg}"


class Axis(NamedTuple):
    low: float
    high: float
    text: Callable[[float], str] | None
    logarithmic: bool = False

    def shares(self, values: Any) -> Floats:
        """How far along the axis the values lie."""
        scaled = np.array([self.low, self.high, *values], dtype=np.float64)
        if self.logarithmic:
            scaled = np.log10(np.maximum(scaled, self.low / 10))
        # Far outside, a point only needs to be out of view.
        return np.asarray(np.clip(ratio(scaled[2:] - scaled[0], scaled[1] - scaled[0]), -1e4, 1e4))


class _Label(NamedTuple):
    path: int
    text: str
    colour: str
    preferred: float


class Canvas:
    """Draws on the figure itself: matplotlib's Axes and ticks would take four fifths of a chart's time."""

    def __init__(self, size: tuple[int, int], x: Axis, y: Axis, accent: str) -> None:
        self._figure = Figure(figsize=(size[0] / 72, size[1] / 72), dpi=72, frameon=False)
        left, bottom, right, top = MARGINS if x.text else (2, 2, 2, 2)
        self._size, self._frame = size, Bbox.from_extents(left, bottom, size[0] - right, size[1] - top)
        self._axes = x, y
        self._strokes = strokes(accent)
        self._paths: list[Floats] = []
        self._labels: list[_Label] = []
        self._dots: list[Floats] = []
        self._draw_axes(x, y)

    def _draw_axes(self, x: Axis, y: Axis) -> None:
        frame = self._frame
        if not (x.text and y.text):
            self._add(Rectangle((frame.x0, frame.y0), frame.width, frame.height, fill=False, edgecolor=FAINT))
            return
        grid: list[tuple[float, float]] = []
        for tick in _ticks(y, 5 if frame.height > 105 else 4):
            height = self._points([x.low], [tick])[0, 1]
            grid += [(frame.x0, height), (frame.x1, height), (np.nan, np.nan)]
            self._text((frame.x0 - 4, height), y.text(tick), GREY, (-1, 0))
        self._stroke(np.array(grid), color=FAINT, linewidth=0.6, zorder=0)
        self._stroke(np.array([(frame.x0, frame.y0), (frame.x1, frame.y0)]), color="#b9bfc8", linewidth=0.6, zorder=1)
        ticks = _ticks(x, 5)
        if max(len(x.text(tick)) for tick in ticks) * len(ticks) * FONT_SIZE * 0.7 > frame.width:
            ticks = _ticks(x, 3)
        for tick in ticks:
            self._text((self._points([tick], [y.low])[0, 0], frame.y0 - 6.5), x.text(tick), GREY, (0, -1))

    def _add(self, artist: Any, clipped: bool = False) -> None:
        artist.set_transform(Affine2D())
        self._figure.add_artist(artist)
        if clipped:
            artist.set_clip_box(TransformedBbox(self._frame.padded(1.5), Affine2D()))

    def _stroke(self, points: Floats, clipped: bool = False, **style: Any) -> None:
        self._add(Line2D(points[:, 0], points[:, 1], **style), clipped)

    def _text(self, corner: Any, text: str, colour: str, side: Any) -> None:
        """`side` is where the text lies from the corner: -1, 0 or 1 along each axis."""
        baseline = corner[1] + FONT_SIZE * (-0.33 + 0.5 * side[1])
        align = ("right", "center", "left")[int(side[0]) + 1]
        self._figure.text(corner[0], baseline, text, color=colour, ha=align, transform=Affine2D(), zorder=9)

    def _points(self, x: Sequence[float | None], y: Sequence[float | None]) -> Floats:
        shares = np.column_stack([self._axes[0].shares(x), self._axes[1].shares(y)])
        return np.asarray(self._frame.p0 + shares[np.isfinite(shares).all(axis=1)] * self._frame.size)

    def line(
        self, x: Sequence[float | None], y: Sequence[float | None], kind: str, label: str = "", at: float = 0.5
    ) -> None:
        points = self._points(x, y)
        if len(points):
            self._stroke(points, clipped=True, **self._strokes[kind])
            self._register(points, label, self._strokes[kind]["color"], at)

    def area(
        self, x: Sequence[float], low: Sequence[float | None], high: Sequence[float | None], kind: str, opacity: float
    ) -> None:
        outline = self._points([*x, *reversed(x)], [*low, *reversed(high)])
        self._add(Polygon(outline, facecolor=self._strokes[kind]["color"], alpha=opacity, linewidth=0, zorder=2), True)

    def dot(self, x: float | None, y: float | None, label: str = "", radius: float = 3.6) -> None:
        colour = self._strokes["main"]["color"]
        for point in self._points([x], [y]):
            if self._frame.padded(1).contains(*point):
                self._stroke(
                    point[None], marker="o", markersize=2 * radius, color=colour, markeredgecolor="white", zorder=8
                )
                self._dots.append(point)
                self._register(point[None], label, colour, 0.5)

    def _register(self, points: Floats, label: str, colour: str, at: float) -> None:
        if label:
            self._labels.append(_Label(len(self._paths), label, colour, at))
        self._paths.append(points)

    def _draw_labels(self) -> None:
        origin = self._frame.p0
        placer = Placer(self._frame.width, self._frame.height, [path - origin for path in self._paths])
        for dot in self._dots:
            placer.block(dot - origin, 3.4)
        size = FONT_SIZE * (PHONE_ENLARGEMENT if self._size[0] > HALF else 1)
        # A dot has the fewest spots to choose from, so it goes first.
        for label in sorted(self._labels, key=lambda label: len(self._paths[label.path]) > 1):
            if spot := placer.place(label.path, (len(label.text) * size * LETTER_WIDTH, size * 1.1), label.preferred):
                self._text(spot.corner + origin, label.text, label.colour, spot.side)
                if spot.needs_leader:
                    self._stroke(
                        np.array([spot.anchor, spot.corner - spot.side]) + origin, color=label.colour, linewidth=0.4
                    )

    def svg(self, name: str, description: str) -> str:
        if self._labels:
            self._draw_labels()
        drawn = io.StringIO()
        # Not savefig, which would lay the figure out twice.
        backend: Any = FigureCanvasSVG(self._figure)
        backend.print_svg(drawn, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        frame = self._frame
        plot = f"{frame.x0:g} {self._size[1] - frame.y0:g} {frame.width:g} {frame.height:g}"
        return _inlined(drawn.getvalue(), {"id": f"chart-{name}", "data-plot": plot}, description)


def _ticks(axis: Axis, most: int) -> list[float]:
    if axis.logarithmic:
        first, last = math.ceil(math.log10(axis.low) - 1e-9), math.floor(math.log10(axis.high) + 1e-9)
        return [10.0**power for power in range(last, first - 1, -((last - first) // (most + 1) + 1))]
    slack = (axis.high - axis.low) * 1e-9
    ticks = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(axis.low, axis.high)
    return [float(tick) for tick in ticks if axis.low - slack <= tick <= axis.high + slack] or [axis.low]


def _inlined(svg: str, attributes: dict[str, str], description: str) -> str:
    """Without style sheets, groups or shared ids, which would reach the page or slow the PDF."""
    drawn = ElementTree.fromstring(svg)
    root = ElementTree.Element("svg", attributes | {"viewBox": drawn.attrib["viewBox"], "role": "img"})
    root.attrib |= {"font-family": "Report Sans, sans-serif", "font-size": f"{FONT_SIZE}", "stroke-linejoin": "round"}
    ElementTree.SubElement(root, "title").text = description

    def copy(source: ElementTree.Element, target: ElementTree.Element) -> None:
        for child in source:
            tag = child.tag.removeprefix(_SVG)
            if tag in ("g", "defs") and "clip-path" not in child.attrib:
                copy(child, root if tag == "g" else ElementTree.SubElement(target, tag))
            elif tag != "style":
                element = ElementTree.SubElement(target, tag, _presentation(child.attrib))
                element.text = child.text if tag == "text" else None
                copy(child, element)

    copy(drawn, root)
    return ElementTree.tostring(root, encoding="unicode").replace("<defs />", "")


def _presentation(attributes: dict[str, str]) -> dict[str, str]:
    styles = dict(re.findall(r"([\w-]+): ([^;]+)", attributes.get("style", "")))
    merged = {name.rpartition("}")[2]: value for name, value in attributes.items() if name != "style"} | styles
    return {
        name: " ".join(re.sub(r"(\.\d\d)\d+", r"\1", value).split())
        for name, value in merged.items()
        if not name.startswith("font") and not (name == "transform" and re.match(r"rotate\(-?0 ", value))
    }
