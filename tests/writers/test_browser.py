"""Reading the HTML report in real Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe

import reportgen
from reportgen.writers.scripts import scripts_of
from reportgen.writers.words import Words
from tests.gallery import GALLERY, document_of, model, report_of
from tests.support import ROOT
from tests.writers.browsing import PHONE, opened_fixture  # noqa: F401

# The texts of a chart that cover another or leave its frame, and the numbers and words of a table that break.
# A soft hyphen is where a word may.
FAULTS = r"""() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && Math.abs(a.top - b.top) < 0.6 * a.height;
  const clashes = all(".plot > svg, .curve > svg").flatMap((chart) => {
    const frame = chart.getBoundingClientRect();
    const shown = all("text", chart).filter((text) => text.getBoundingClientRect().width);
    const texts = shown.map((text) => [text.textContent, text.getBoundingClientRect()]);
    const clipped = (a) => a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 3;
    const clashing = texts.filter(([, a], i) => clipped(a) || texts.slice(0, i).some(([, b]) => overlap(a, b)));
    return clashing.map(([text]) => `${chart.closest("figure").className}: ${text}`);
  });
  const range = new Range();
  const broken = all("tr:nth-child(-n+12) :is(th, td, th *, td *), .figures b").flatMap((cell) =>
    [...cell.childNodes].filter((node) => node.data).flatMap((node) =>
      [...node.data.matchAll(/[\d,.]{2,}|[\p{sc=Latin}\u00ad]{2,}/gu)].filter((word) => {
        if (word[0].includes("\u00ad")) return false;
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size > 1;
      }).map(([word]) => `broken: ${word}`)));
  const overflow = document.documentElement.scrollWidth > innerWidth ? ["wider than the screen"] : [];
  return [...clashes, ...broken, ...overflow];
}"""


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page() as page:
        yield page


def faults_at_three_widths(page, document):
    errors, faults = [], {}
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.set_content(document.page("screen"))
    for width in (1400, 700, 320):
        page.set_viewport_size({"width": width, "height": 800})
        faults[width] = page.evaluate(FAULTS) + errors
    return {width: found for width, found in faults.items() if found}


# German has the longest words.
@pytest.mark.parametrize(
    ("name", "language"), [*((name, "de") for name in GALLERY), ("crowded", "en"), ("died", "es"), ("ahead", "fr")]
)
def test_nothing_overlaps_breaks_or_overflows(page, name, language):
    assert faults_at_three_widths(page, document_of(name, language)) == {}


@pytest.mark.parametrize(
    ("name", "theme", "fragment"),
    [
        ("excellent", "light", "#what-if&flagged=300"),
        ("segments", "dark", "#what-if&point=9"),
        ("10 classes", "dark", ""),
    ],
)
def test_no_accessibility_violation(opened, name, theme, fragment):
    page = opened(report_of(name), fragment, bypass_csp=True, color_scheme=theme)
    found = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []


def test_the_dark_theme_follows_the_system_but_not_onto_paper(opened):
    page = opened(report_of("excellent"), color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(20, 24, 31)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.locator(".key").first.evaluate("key => getComputedStyle(key).printColorAdjust") == "exact"


def test_complete_without_scripts(opened):
    report = report_of("excellent")
    page = opened(report, java_script_enabled=False)
    assert not page.locator("#explorer").is_visible() and page.locator(".chart-roc path").first.is_visible()
    assert f"{report.metrics['tn']:,.0f}" in page.locator("main").inner_text()
    for link in page.locator("nav a").all():
        assert page.locator(link.get_attribute("href")).is_visible()


def test_a_chart_gives_its_values_on_focus_hover_and_tap(opened):
    report = report_of("excellent")
    page = opened(report, has_touch=True, viewport=PHONE)
    plot, tip = page.locator(".chart-roc .plot"), page.locator(".chart-roc .tip")
    plot.focus()
    first = tip.text_content()
    plot.press("ArrowRight")
    assert "Share of leavers caught" in first != tip.text_content()
    dot = page.locator(".chart-roc circle:not(.cursor)")
    for point_at in (dot.hover, dot.tap):
        plot.press("Escape")
        assert tip.text_content() == ""
        point_at(force=True)
        shown = [float(each) / 100 for each in re.findall(r"([\d.]+)%", tip.text_content())]
        assert shown == pytest.approx([report.metrics["recall"], report.metrics["fpr"]], abs=0.02)


def test_what_the_first_release_saved_can_be_explored(page):
    explored = 0
    for file in sorted((ROOT / "tests/saved/format-1").glob("*.json")):
        page.set_content(reportgen.load(file).content(".html").decode())
        if page.locator("#explorer").count():
            page.locator("#explorer-slider").fill(page.locator("#explorer-slider").get_attribute("max"))
            assert page.locator('.outcomes [data-live="recall"]').text_content() == "100%"
            assert page.evaluate(FAULTS) == []
            explored += 1
    assert explored


def test_a_long_table_sorts_and_searches(opened):
    report = report_of("300 classes")
    page = opened(report)
    table = page.locator("table.sortable").filter(has=page.locator("tbody tr:nth-child(300)")).first
    names = table.locator("tbody tr:visible > th")
    original = names.all_text_contents()
    cases = {name: each.metrics["positives"].value for name, each in report.evaluation.results.classes.items()}
    for expected in (sorted(original, key=cases.get), sorted(original, key=cases.get, reverse=True), original):
        table.locator("thead button").nth(1).click()
        assert names.all_text_contents() == expected
    table.locator("xpath=../preceding-sibling::p[1]//input").fill("KIND 29")
    assert {"kind 29", "kind 299"} <= set(names.all_text_contents()) and names.count() < 60


def test_a_column_sorts_by_the_numbers_that_it_shows(page):
    shown = ["−1.200 €", "-3", "0,85", "0,9", "12 %", "1.000<small> 900–1.100</small>", "–"]
    rows = "".join(f"<tr><th>a</th><td>{shown[index]}</td></tr>" for index in (3, 6, 5, 0, 4, 2, 1))
    table = f'<table class="sortable"><thead><tr><th>Name</th><th>Value</th></tr></thead>{rows}</table>'
    page.set_content(f'<html lang="de"><meta charset="utf-8">{table}{scripts_of(Words("de", currency="€"))}')
    page.get_by_role("button", name="Value").click()
    assert page.locator("td").evaluate_all("cells => cells.map((cell) => cell.innerHTML)") == shown


def test_a_notebook_gets_the_report_in_a_frame(page):
    page.set_content("<h1>Notebook</h1>" + reportgen.evaluate(model())._repr_html_())
    assert page.evaluate("getComputedStyle(document.body).margin") == "8px"
    frame = page.frame_locator("iframe")
    frame.locator("nav a").last.click()
    frame.get_by_label("Number to flag").fill("300")
    assert "300 flagged" in frame.locator("#explorer-heading").text_content()
