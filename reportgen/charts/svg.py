"""Writes a laid-out chart as SVG that is safe to inline: no ids, no style sheet, and all text escaped."""

from collections.abc import Iterator, Mapping
from html import escape

from reportgen.charts.layout import TICK_GAP, Label, Layout, PlacedDot
from reportgen.charts.lettering import needs_shaping
from reportgen.charts.model import Stroke
from reportgen.charts.style import FONT_SIZE, PENS, Medium, text_colour
from reportgen.stats.arrays import Floats

# A screen's pixels for each point of a line's width, a margin or a letter.
SCREEN_SCALE = 12 / FONT_SIZE
_ANCHORS = {-1: "end", 0: "middle", 1: "start"}
_ALIGNMENTS = {-1: "right", 0: "center", 1: "left"}


class Drawing:
    """`colours` gives the value to write for each of the page's named colours."""

    def __init__(self, layout: Layout, medium: Medium, colours: Mapping[str, str]) -> None:
        self._layout, self._plot, self._stretches, self._colours = layout, layout.plot, medium.stretches, colours
        self._scale = SCREEN_SCALE if medium.stretches else 1

    def markup(self, description: str) -> str:
        layout, plot = self._layout, self._plot
        top, right, bottom, left = layout.margins
        texts = [self._text(x, plot.height, 0, 3, text, "grey", (0, 1)) for x, text, _ in layout.x_ticks]
        texts += [self._text(0, y, -TICK_GAP, 0, text, "grey", (-1, 0)) for y, text, _ in layout.y_ticks]
        if layout.roomy_labels:
            texts += [f'<g class="narrow">{"".join(self._labels(layout.labels))}</g>']
            texts += [f'<g class="roomy">{"".join(self._labels(layout.roomy_labels))}</g>']
        else:
            texts += self._labels(layout.labels)
        overlays = [text for text in texts if text.startswith("<span")]
        inside = "".join([*(text for text in texts if text not in overlays), *map(self._dot, layout.dots)])
        title = f"<title>{escape(description)}</title>"
        if self._stretches:
            padding = " ".join(f"{margin * self._scale:.0f}px" for margin in layout.margins)
            height = (top + plot.height + bottom) * self._scale
            return (
                f'<svg role="img" style="padding:{padding};--height:{height:.0f}px">{title}'
                f'<svg viewBox="0 0 {plot.width:g} {plot.height:g}" preserveAspectRatio="none" fill="none">'
                f"{self._shapes()}</svg>{inside}</svg>"
            )
        view = f"{-left:g} {-top:g} {left + plot.width + right:g} {top + plot.height + bottom:g}"
        return (
            f'<svg role="img" viewBox="{view}" font-family="Report Sans, sans-serif" font-size="{FONT_SIZE}">{title}'
            f'<g fill="none" stroke-linejoin="round" stroke-linecap="round">{self._shapes()}</g>{inside}</svg>'
        ) + "".join(overlays)

    def sample(self, stroke: Stroke) -> str:
        """A short piece of line, for a key."""
        return f'<svg viewBox="0 0 20 6" aria-hidden="true">{self._stroked("M1,3H19", stroke)}</svg>'

    def _shapes(self) -> str:
        layout, (_, _, width, height) = self._layout, self._plot
        if layout.x_ticks:
            grid = "".join(f"M0,{tick.at:.1f}H{width:g}" for tick in layout.y_ticks)
            shapes = [self._path(grid, "faint", 0.6), self._path(f"M0,{height:g}H{width:g}", "neutral", 0.8)]
        else:
            shapes = [self._path(f"M0,0H{width:g}V{height:g}H0Z", "faint", 0.8)]
        for outline, stroke, opacity in layout.areas:
            if len(outline):
                fill = self._colours[PENS[stroke].colour]
                shapes.append(f'<path d="{_path_data(outline)}Z" fill="{fill}" fill-opacity="{opacity}"/>')
        for stroke in PENS:
            pieces = [piece for line in layout.lines if line.stroke == stroke for piece in line.pieces]
            shapes.append(self._stroked("".join(map(_path_data, pieces)), stroke))
        return "".join(shapes)

    def _stroked(self, data: str, stroke: Stroke) -> str:
        return self._path(data, *PENS[stroke])

    def _path(self, data: str, colour: str, width: float, dashes: str = "") -> str:
        if not data:
            return ""
        lengths = " ".join(f"{float(length) * self._scale:.2g}" for length in dashes.split())
        dashed = f' stroke-dasharray="{lengths}"' if dashes else ""
        return f'<path d="{data}" stroke="{self._colours[colour]}" stroke-width="{width * self._scale:.2g}"{dashed}/>'

    def _position(self, x: float, y: float) -> tuple[str, str]:
        if self._stretches:
            return f"{100 * x / self._plot.width:.2f}%", f"{100 * y / self._plot.height:.2f}%"
        return f"{x:.1f}", f"{y:.1f}"

    def _dot(self, dot: PlacedDot) -> str:
        x, y = self._position(dot.x, dot.y)
        paint = f'fill="{self._colours[PENS[dot.stroke].colour]}" stroke="{self._colours["paper"]}"'
        return f'<circle cx="{x}" cy="{y}" r="{(dot.radius + 0.4) * self._scale:.1f}" {paint} stroke-width="0.8"/>'

    def _labels(self, labels: list[Label]) -> Iterator[str]:
        for text, stroke, spot in labels:
            colour = text_colour(stroke)
            if spot and spot.needs_leader:
                (x1, y1), (x2, y2) = self._position(*spot.anchor), self._position(*spot.corner)
                paint = f'stroke="{self._colours[colour]}" stroke-width="{0.4 * self._scale:.1g}"'
                yield f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" {paint}/>'
            if spot:
                yield self._text(*spot.corner, spot.side[0], 0, text, colour, spot.side)

    def _text(self, x: float, y: float, dx: float, dy: float, text: str, colour: str, side: tuple[int, int]) -> str:
        """`side` is where the text lies from the point: -1, 0 or 1 along each axis. `dx` and `dy` do not stretch."""
        across, down = side
        middle, paint = dy + down * 0.575 * FONT_SIZE, self._colours[colour]
        if not self._stretches and needs_shaping(text):
            return self._overlay(x + dx, y + middle, text, paint, across)
        at_x, at_y = self._position(x, y)
        shift = f'dy="{(middle + 0.33 * FONT_SIZE) * self._scale:.1f}"' + (
            f' dx="{dx * self._scale:.1f}"' if dx else ""
        )
        return (
            f'<text x="{at_x}" y="{at_y}" {shift} text-anchor="{_ANCHORS[across]}" fill="{paint}">{escape(text)}</text>'
        )

    def _overlay(self, x: float, middle: float, text: str, paint: str, across: int) -> str:
        """HTML laid over the chart, as the PDF's typesetter sets SVG text letter by letter."""
        top, right, bottom, left = self._layout.margins
        from_left = 100 * (left + x) / (left + self._plot.width + right) + (across - 1) * 50
        from_top = 100 * (top + middle) / (top + self._plot.height + bottom)
        style = f"left:{from_left:.2f}%;top:{from_top:.2f}%;text-align:{_ALIGNMENTS[across]};color:{paint}"
        return f'<span style="{style}">{escape(text)}</span>'


def _path_data(points: Floats) -> str:
    return "M" + ("%.1f,%.1f " * len(points) % tuple(points.ravel().tolist())).rstrip()
