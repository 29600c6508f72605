"""Writes a chart as a `<figure>`, in the reader's language and the page's colours."""

from collections.abc import Sequence
from typing import Any

import msgspec
from babel.numbers import format_compact_decimal
from markupsafe import Markup

from reportgen.charts.layout import Plot, laid_out
from reportgen.charts.model import Axis, Chart, Name, Phrase, Text
from reportgen.charts.readings import readings_of
from reportgen.charts.style import MEDIA
from reportgen.charts.svg import Drawing
from reportgen.writers.colours import Palette, palette
from reportgen.writers.words import Words

# From here up, ticks are written as 2M; beyond the range, as 2e+15.
COMPACT_RANGE = (1e6, 1e15)


def script_data(data: Any) -> Markup:
    """JSON that no text can break out of, inside a script or an attribute in single quotes."""
    text = msgspec.json.encode(data).decode()
    return Markup(text.replace("<", "\\u003c").replace("&", "\\u0026").replace("'", "\\u0027"))


class ChartWording:
    def __init__(self, words: Words) -> None:
        self._words, self._formats = words, words.formats

    def say(self, text: Text) -> str:
        if isinstance(text, Name):
            return self._words.say(text.text)
        key, values = text if isinstance(text, Phrase) else (text, {})
        return self._words(f"chart_{key}", **values)

    def listed(self, name: str, axis: Axis) -> str:
        return self._words.period(name, short=True) if axis.form == "period" else self._words.say(name)

    def ticks(self, values: Sequence[float], form: str) -> list[str]:
        formats = self._formats
        if form == "percent":
            return [formats.given_percent(value).replace("-", "−") for value in values]
        before, after = {"money": formats.currency_affixes, "times": ("", "×")}.get(form, ("", ""))
        digits = [self._digits(abs(value), form) for value in values]
        return [f"{'−' if value < 0 else ''}{before}{text}{after}" for value, text in zip(values, digits, strict=True)]

    def _digits(self, value: float, form: str) -> str:
        if COMPACT_RANGE[0] <= value < COMPACT_RANGE[1]:
            return format_compact_decimal(value, locale=self._formats.locale, fraction_digits=12)
        grouped = form != "exact" and value.is_integer() and value < COMPACT_RANGE[1]
        return self._formats.fixed(value, 0) if grouped else self._formats.exact(value)

    def value(self, value: float, form: str) -> str:
        return self._formats.exact(float(f"{value:.5g}")) if form == "exact" else self._formats.show(value, form)


class Figures:
    """`Figures(words, "#1d5fa8", "screen")(chart)`. The other medium is `paper`."""

    def __init__(self, words: Words, colour: str, medium: str) -> None:
        self._words, self._wording, self._medium = words, ChartWording(words), MEDIA[medium]
        self._on_screen = medium == "screen"
        # A screen's colours change with its theme; the PDF's typesetter reads no variable inside SVG.
        variables = {name: f"var(--{name})" for name in Palette._fields}
        self._colours = variables if self._on_screen else palette(colour).light._asdict()

    def __call__(self, chart: Chart, caption: Markup | None = None) -> Markup:
        layout, say = laid_out(chart, self._medium, self._wording), self._wording.say
        drawing, is_tile = Drawing(layout, self._medium, self._colours), chart.size == "tile"
        figure = self._words.render(
            "chart.html",
            chart=chart,
            drawn=Markup(drawing.markup(say(chart.description))),
            x="" if is_tile else say(chart.x.title),
            y="" if is_tile else say(chart.y.title),
            key=[(Markup(drawing.sample(label.stroke)), label.text) for label in layout.labels if not label.spot],
            caption=caption,
            data=self._for_scripts(chart, layout.plot) if self._on_screen and not is_tile else None,
        )
        return Markup(figure)

    def _for_scripts(self, chart: Chart, plot: Plot) -> Markup:
        axes = [
            {"name": name, "low": axis.low, "high": axis.high, "logarithmic": axis.logarithmic}
            for name, axis in zip(chart.follows, (chart.x, chart.y), strict=False)
        ]
        return script_data({"readings": readings_of(chart, plot, self._wording), "follows": axes})
