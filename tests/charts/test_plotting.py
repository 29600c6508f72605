"""Charts as matplotlib figures and files."""

import os
import subprocess
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import reportgen
from reportgen import InputError
from reportgen.story.charts import CHARTS, CLASS_CHARTS
from tests.gallery import LONG, OFFER, STEADY, cross_validated, many_classes, model, monthly, rivals
from tests.support import COMMAND, RELEASED

NAMES = [LONG[:90], "_$10-$20 $5_$", "勾配ブースティング 🚀", "نموذج الغابة", "मॉडल"]
NAMES += [f"{LONG[:70]} {n}" for n in range(4)]
MODELS = dict(zip(["actual", *NAMES], rivals(*np.linspace(1.5, 0.7, 9)).values(), strict=True))
REPORTS = [
    (STEADY, OFFER | {"time": "scored_on", "currency": "$"}),
    (MODELS, {"score": NAMES}),
    ({name: np.where(values > 0.5, "yes", "no") for name, values in MODELS.items()}, {"score": NAMES}),
    (cross_validated(2), {}),
    (many_classes(3, 900, NAMES[1:4]), {"min_accuracy": 0.9}),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("language", ["en", "de", "es", "fr"])
def test_no_text_of_any_chart_is_clipped_or_covers_another(language):
    drawn = set()
    for data, options in REPORTS:
        report = reportgen.evaluate(data, language=language, **options)
        for name in set(report.charts) - drawn:
            figure = report.plot(name)
            figure.set_dpi(200)
            FigureCanvasAgg(figure).draw()
            texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
            boxes = [(text.get_text(), text.get_window_extent().padded(-2)) for text in texts]
            assert [text for text, box in boxes if not all(figure.bbox.contains(*each) for each in box.corners())] == []
            assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == [], name
            drawn.add(name)
    assert {*CHARTS, *CLASS_CHARTS} == {kind for kind in (*CHARTS, *CLASS_CHARTS) if kind in " ".join(drawn)}


def test_a_curve_is_in_the_datas_own_units_and_no_setting_changes():
    before = dict(matplotlib.rcParams)
    report = reportgen.evaluate(model(), colour="#0a6b5e")
    figure = report.plot("roc")
    (ax,) = figure.axes
    curve = max(ax.lines, key=lambda line: len(line.get_xdata()))
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(report.metrics["auc"], abs=0.002)
    assert (curve.get_color(), ax.get_xticklabels()[-1].get_text()) == ("#0a6b5e", "100%")
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert dict(matplotlib.rcParams) == before
    with pytest.raises(InputError, match='Did you mean "roc"'):
        report.plot("rocs")


def test_two_reports_on_one_pair_of_axes():
    ax = Figure().add_subplot()
    for name, separation in (("_old", 1), ("new", 2)):
        report = reportgen.evaluate(model(separation=separation), model=name, **OFFER)
        assert report.plot("gain", ax) is ax.figure
    entries = dict(
        zip([text.get_text() for text in ax.get_legend().get_texts()], ax.get_legend().get_lines(), strict=True)
    )
    assert entries["_old"].get_color() != entries["new"].get_color()
    assert ax.get_ylim()[1] > report.metrics["gain"]
    ax.clear()
    reportgen.evaluate(STEADY, time="scored_on").plot("period_rate", ax)
    with pytest.raises(InputError, match="other periods"):
        reportgen.evaluate(monthly(1.5, 1.5, 1.5), time="scored_on").plot("period_rate", ax)


def test_the_command_writes_each_chart_the_same_every_time(cli):
    pd.DataFrame(many_classes(3, 300, ["a/b", "A:B", "c"])).to_csv("in.csv", index=False)
    assert cli("report", "in.csv", "-o", "r.json", "--charts", "first").code == 0
    notebook = os.environ | {"MPLBACKEND": "no such backend"}
    subprocess.run([*COMMAND, "render", "r.json", "--charts", "again"], env=notebook, check=True, capture_output=True)
    names = reportgen.load("r.json").charts
    assert len({name.casefold() for name in names}) == len(list(Path("first").iterdir())) / 2 > 6
    for name in names:
        svg = Path("first", f"{name}.svg").read_bytes()
        assert svg == Path("again", f"{name}.svg").read_bytes()
        assert ElementTree.fromstring(svg).find("{*}title").text
        with Image.open(f"first/{name}.png") as picture:
            assert picture.width >= 1920
    assert cli("render", "r.json", "--charts", "in.csv").code == cli("render", "r.json").code == 2


def test_what_the_first_release_saved_is_drawn():
    report = reportgen.load(RELEASED.with_name("format-1-binary.json"), language="fr")
    assert "100" in report.plot("roc").axes[0].get_xticklabels()[-1].get_text()
