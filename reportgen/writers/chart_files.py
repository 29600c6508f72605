"""A report's charts outside the page: as matplotlib figures, and as SVG and PNG files."""

from typing import TYPE_CHECKING, NamedTuple

from reportgen.charts.model import Chart
from reportgen.charts.style import Medium
from reportgen.errors import InputError, quoted, suggestion
from reportgen.story.blocks import Tile
from reportgen.support.text import file_stem
from reportgen.writers.colours import palette
from reportgen.writers.document import Document
from reportgen.writers.figures import ChartWording

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from reportgen.charts.plotting import Plotter

# A chart that stands alone is this much taller than on the page, and a class's tile gets axes like any other.
_ALONE = Medium({"wide": 482, "half": 340}, stretches=False)
_TALLER, _TILE_HEIGHT = 1.4, 180
# A half-width chart is then as wide as a full HD slide.
DOTS_PER_INCH = 410


class NamedChart(NamedTuple):
    chart: Chart
    # For a chart of one class: its name and its figures, each on a line, as the name may run from right to left.
    heading: tuple[str, ...] = ()


def charts_of(document: Document) -> dict[str, NamedChart]:
    """By name, in the report's order. Names differ in more than letter case, as each is a file's too."""
    found: dict[str, NamedChart] = {}
    for each in document.outline().charts():
        if isinstance(each, Tile):
            stem = f"{each.chart.kind}_{file_stem(each.name)}"
            taken = [other.casefold() for other in found]
            name = stem if stem.casefold() not in taken else f"{stem}_{len(taken) + 1}"
            chart = each.chart._replace(size="half", height=_TILE_HEIGHT)
            found[name] = NamedChart(chart, (document.words.say(each.name), document.words.say(each.caption)))
        else:
            found[each.kind] = NamedChart(each)
    return found


def plotter_of(document: Document) -> "Plotter":
    # Only a run that draws with matplotlib waits for its import.
    from reportgen.charts.plotting import Plotter

    return Plotter(ChartWording(document.words), palette(document.evaluation.settings.colour).light._asdict())


def plot(document: Document, name: str, ax: "Axes | None") -> "Figure":
    charts = charts_of(document)
    if name not in charts:
        raise InputError(f"This report has no chart {quoted(name)}. {suggestion(name, charts) if charts else ''}")
    if ax is None:
        return _figure(document, charts[name])
    settings, source = document.evaluation.settings, document.evaluation.reading.sources.get("predictions")
    called = " ".join(filter(None, [settings.model or settings.title, settings.model_version]))
    called = called or (source and source.name) or document.evaluation.models[0].name
    plotter_of(document).add_to(ax, charts[name].chart, document.words.say(called))
    figure = ax.get_figure(root=True)
    assert figure
    return figure


def _figure(document: Document, named: NamedChart) -> "Figure":
    chart = named.chart._replace(height=round(_TALLER * named.chart.height))
    return plotter_of(document).figure(chart, _ALONE, named.heading)


def files_of(document: Document) -> dict[str, bytes]:
    """By file name."""
    from reportgen.charts.plotting import png_of, svg_of

    files = {}
    for name, named in charts_of(document).items():
        figure = _figure(document, named)
        files[f"{name}.svg"] = svg_of(figure, ChartWording(document.words).say(named.chart.description))
        files[f"{name}.png"] = png_of(figure, DOTS_PER_INCH)
    return files
