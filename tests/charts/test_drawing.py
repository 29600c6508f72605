"""Charts as geometry and as SVG, whatever the data."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.charts.axes import listing, round_values, spanning
from reportgen.charts.geometry import visible_pieces
from reportgen.charts.layout import laid_out
from reportgen.charts.lettering import shortened, width_of
from reportgen.charts.model import Axis, Chart, Dot, Line, Name
from reportgen.charts.placement import HEADROOM, Box
from reportgen.charts.style import FONT_SIZE, MEDIA
from reportgen.stats.estimate import Estimate
from reportgen.story.charts import trend_chart
from reportgen.writers.figures import ChartWording, Figures
from reportgen.writers.words import Words

WORDING = ChartWording(Words())
SHARE = Axis(Name("share"))
quickly = settings(max_examples=60, deadline=None, derandomize=True)


def chart(*lines, x=SHARE, y=SHARE, dots=()):
    return Chart("test", Name("a chart"), "half", 160, x, y, lines, dots=dots)


def svg_of(drawn, medium="paper"):
    return ElementTree.fromstring(Figures(Words(), "#1d5fa8", medium)(drawn)).find(".//svg")


def test_x_runs_right_and_y_runs_up():
    drawn = chart(Line([0, 0.25, 1], [0, 0.8, 1]))
    plot = laid_out(drawn, MEDIA["paper"], WORDING).plot
    path = svg_of(drawn).find(".//path[@stroke='#1d5fa8']").get("d")
    points = [float(number) for point in path[1:].split() for number in point.split(",")]
    assert points == pytest.approx([0, plot.height, plot.width / 4, plot.height / 5, plot.width, 0], abs=0.06)


def test_on_screen_a_dot_stands_at_shares_of_the_plot():
    x = Axis(Name("score"), 0.001, 1, "exact", logarithmic=True)
    dot = svg_of(chart(x=x, dots=[Dot(0.01, 0.75)]), "screen").find("circle")
    assert (dot.get("cx"), dot.get("cy")) == ("33.33%", "25.00%")


def test_a_line_is_cut_at_the_plots_edges_and_at_gaps():
    points = np.array([[-5, 5], [5, 5], [5, 15], [8, 5], [np.nan, 1], [1, 1], [2, 3]])
    pieces = [piece.round(3).tolist() for piece in visible_pieces(points, np.array([10, 10]))]
    assert pieces == [[[0, 5], [5, 5], [5, 10]], [[6.5, 10], [8, 5]], [[1, 1], [2, 3]]]


def test_thinning_keeps_a_corner_that_is_given_twice():
    points = np.array([[0.0, 0], [2, 0], [4, 0], [4, 0], [4, 4]])
    assert visible_pieces(points, np.array([10, 10]))[0].tolist() == [[0, 0], [4, 0], [4, 4]]


@quickly
@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=3), st.sampled_from(["exact", "money", "count"]))
def test_any_range_gets_a_few_distinct_ticks_inside_it(values, form):
    axis = spanning(Name("x"), values, form)
    ticks, slack = round_values(axis, 5), 1e-4 * (axis.high - axis.low)
    assert 1 <= len(set(WORDING.ticks(ticks, form))) == len(ticks) <= 6
    assert all(axis.low - slack <= tick <= axis.high + slack for tick in ticks)


@pytest.mark.parametrize(
    ("language", "form", "values", "texts"),
    [
        ("en", "percent", [0, 0.025], ["0%", "2.5%"]),
        ("de", "percent", [0, 0.025], ["0\xa0%", "2,5\xa0%"]),
        ("en", "money", [-20_000, 0], ["−€20,000", "€0"]),
        ("de", "money", [500_000, 2_500_000], ["500.000\xa0€", "2,5\xa0Mio.\xa0€"]),
        ("fr", "exact", [0.25, 1200], ["0,25", "1200"]),
    ],
)
def test_ticks_follow_the_language(language, form, values, texts):
    assert ChartWording(Words(language, currency="€")).ticks(list(map(float, values)), form) == texts


shares = st.lists(st.floats(-0.2, 1.2), min_size=4, max_size=4)
labelled_lines = st.tuples(shares, shares, st.text("Wi 解é", min_size=1, max_size=40))


@quickly
@given(st.lists(labelled_lines, min_size=1, max_size=9), st.sampled_from(list(MEDIA.values())))
def test_labels_never_overlap_or_leave_the_plot(lines, medium):
    layout = laid_out(chart(*(Line(x, y, label=Name(text)) for x, y, text in lines)), medium, WORDING)
    assert len(layout.labels) == sum(bool(line.pieces) for line in layout.lines)
    boxes = []
    for text, _, spot in layout.labels:
        if spot:
            left = spot.corner[0] + (spot.side[0] - 1) / 2 * width_of(text)
            top = spot.corner[1] + (spot.side[1] - 1) / 2 * FONT_SIZE
            boxes.append(Box(left, top, left + width_of(text), top + FONT_SIZE))
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(box.left >= 0 and box.right <= layout.plot.width for box in boxes)
    assert all(box.top >= -HEADROOM and box.bottom <= layout.plot.height for box in boxes)


def test_labels_without_room_stand_in_a_key():
    lines = [Line([0, 0.01], [0, 0.01], label=Name(f"model number {number}")) for number in range(12)]
    figure = Figures(Words(), "#1d5fa8", "paper")(chart(*lines))
    assert "line-key" in figure
    assert all(figure.count(f"model number {number}<") == 1 for number in range(12))


def test_shortened_names_still_differ():
    names = [f"gradient_boosting_with_depth_{depth}_and_learning_rate_0.1" for depth in (3, 5, 12)]
    short = shortened(names, 80)
    assert len(set(short)) == 3 and max(map(width_of, short)) <= 80


@pytest.mark.parametrize("medium", MEDIA)
def test_names_stay_text(medium):
    name = "</svg>'\"&<b>"
    drawn = chart(Line([0, 1], [0, 1], label=Name(name)), x=listing(Name("x"), [name, "b"]))
    assert [text.text for text in svg_of(drawn, medium).iter("text")].count(name) == 2


def test_on_paper_a_name_that_needs_shaping_is_html():
    figure = ElementTree.fromstring(
        Figures(Words(), "#1d5fa8", "paper")(chart(Line([0, 1], [0, 1], label=Name("نموذج"))))
    )
    assert figure.find(".//span").text.startswith("نموذج")


def test_a_thousand_versions_make_a_small_chart_that_names_the_latest():
    names = [f"v2.{number}" for number in range(1000)]
    estimates = [Estimate(value, value - 0.02, value + 0.02) for value in np.linspace(0.7, 0.8, 1000).tolist()]
    drawn = trend_chart(names, estimates, [500], "decimal", "AUC", "AUC by version")
    layout = laid_out(drawn, MEDIA["paper"], WORDING)
    assert layout.x_ticks[-1].text == "v2.999" and 3 <= len(layout.x_ticks) <= 12
    assert len(layout.lines[0].pieces) == 2
    assert len(Figures(Words(), "#1d5fa8", "paper")(drawn)) < 40_000
