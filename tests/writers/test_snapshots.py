"""What the reader is told about each hard case. After a wanted change: pytest --snapshot-update, and read the diff."""

import re

import pytest

from tests.gallery import GALLERY, report_of
from tests.support import page_text


@pytest.mark.parametrize("name", GALLERY)
def test_what_page_one_says(name, snapshot):
    assert report_of(name).content(".md").decode() == snapshot


@pytest.mark.parametrize("name", GALLERY)
def test_what_the_headings_say(name, snapshot):
    page = report_of(name).content(".html").decode()
    headings = [page_text(heading) for heading in re.findall(r"<h2 id=.*?</h2>", page, re.DOTALL)]
    assert [re.sub(r"\d{4}-\d\d-\d\d", "DATE", heading) for heading in headings] == snapshot


def test_the_roc_curve_of_a_good_model_lies_above_the_diagonal():
    page = report_of("excellent").content(".html").decode()
    chart = re.search(r'<svg id="chart-roc".*?</svg>', page, re.DOTALL)[0]
    left, bottom, width, height = map(float, re.search(r'data-plot="(.*?)"', chart)[1].split())
    points = re.findall(r"[ML] ([\d.]+) ([\d.]+)", max(re.findall(r' d="(.*?)"', chart), key=len))
    leads = [(bottom - float(y)) / height - (float(x) - left) / width for x, y in points]
    assert max(leads) == pytest.approx(report_of("excellent").metrics["ks"], abs=0.02)
