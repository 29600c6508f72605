"""The HTML report in real Chromium."""

from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

import reportgen
from reportgen.writers.formats import decimal, percent
from tests.gallery import NOUNS, model, report_of

DATA = model(2000)
COSTS = {"cost_fp": 10, "cost_fn": 40}


@pytest.fixture
def opened(browser):
    complaints, contexts = [], []

    def open_report(report, **options):
        report.save("report.html")
        address = Path("report.html").resolve().as_uri()
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url != address and complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(address)
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert complaints == []


def live(page, name):
    return page.locator(f'[data-live="{name}"]').text_content()


def counts(page):
    return [int(live(page, name).replace(",", "")) for name in ("tp", "fp", "fn", "tn")]


def counts_of(metrics):
    return [metrics[name] for name in ("tp", "fp", "fn", "tn")]


def test_the_slider_shows_pythons_numbers(opened):
    page = opened(reportgen.evaluate(DATA, **NOUNS, **COSTS))
    slider = page.locator("#threshold-slider")
    for position in range(5, int(slider.get_attribute("max")), 17):
        slider.fill(str(position))
        expected = reportgen.evaluate(DATA, threshold=live(page, "threshold"), **COSTS).metrics
        assert counts(page) == counts_of(expected)
        assert (live(page, "precision"), live(page, "mcc")) == (
            percent(expected["precision"]),
            decimal(expected["mcc"]),
        )
        assert f"€{abs(expected['gain']):,.0f} against doing nothing" in live(page, "sentence")
        for chart, across in (("roc", "fpr"), ("capture", "share_flagged")):
            left, bottom, width, height = map(float, page.locator(f"#chart-{chart}").get_attribute("data-plot").split())
            ring = [float(page.locator(f"#chart-{chart} .ring").get_attribute(name)) for name in ("cx", "cy")]
            assert ring == pytest.approx(
                [left + width * expected[across], bottom - height * expected["recall"]], abs=0.1
            )


def test_buttons_cost_ratio_and_keyboard(opened):
    page = opened(reportgen.evaluate(DATA))
    start = counts(page)
    for title, name in [("F1", "f1"), ("MCC", "mcc"), ("Accuracy", "accuracy"), ("Recall", "recall")]:
        page.get_by_role("button", name=title, exact=True).click()
        assert counts(page) == counts_of(reportgen.evaluate(DATA, optimize=name).metrics)
    for ratio in (0.01, 0.2, 1, 3.7, 500):
        page.fill("#cost-ratio", str(ratio))
        assert counts(page) == counts_of(reportgen.evaluate(DATA, cost_ratio=ratio).metrics)
    page.get_by_role("button", name="Reset").press("Enter")
    assert (counts(page), live(page, "threshold")) == (start, "0.5")
    page.locator("#threshold-slider").press("ArrowRight")
    assert sum(counts(page)[:2]) < sum(start[:2])


def test_rare_events_on_a_phone(opened):
    report = report_of("1 in 10,000")
    assert (np.array(report.evaluation.results.binary.stops.thresholds) < 0.01).mean() > 0.7
    page = opened(report, viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    page.locator("#threshold-slider").tap()
    assert 0 < float(live(page, "threshold")) < 0.01


@pytest.mark.parametrize("name", ["crowded", "segments", "10 classes"])
def test_no_serious_accessibility_finding(opened, name):
    found = Axe().run(opened(report_of(name), bypass_csp=True)).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []


def test_complete_without_scripts(opened):
    report = reportgen.evaluate(DATA)
    page = opened(report, java_script_enabled=False)
    assert counts(page) == counts_of(report.metrics)
    assert not page.locator("#threshold-slider").is_visible()
