import io
import re

import pypdf
import pytest

import reportgen
from tests.gallery import GALLERY, report_of
from tests.support import page_text, pdf_of, pdf_pages

SLIPS = re.compile(
    r"\b(nan|None|inf|Undefined|Estimate)\b|–%|(?<![\d.,])1 (customers|leavers|stayers|cases|rows"
    r"|false alarms|positive cases)"
    r"|\b(is|of|at|to|about) –|[a-z]{3}\.[A-Z][a-z]| [,.;] |\(\s*\)|\ue000|−0(\.0+)?\b(?![.\d])"
)
# Lays each text of a chart over the others and over its frame, as the browser measures them.
CLASHES = """() => [...document.querySelectorAll("svg[data-plot]")].flatMap((chart) => {
  const frame = chart.getBoundingClientRect();
  const texts = [...chart.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && Math.abs(a.top - b.top) < 0.6 * a.height;
  const clipped = (a) => a.left < frame.left - 1 || a.right > frame.right + 1;
  return texts
    .filter(([, a], i) => clipped(a) || texts.slice(0, i).some(([, b]) => overlap(a, b)))
    .map(([text]) => `${chart.id}: ${text}`);
})"""


@pytest.mark.parametrize("name", GALLERY)
def test_hard_cases_read_well(name, caplog):
    report = report_of(name)
    assert report.evaluation.verdict.code == GALLERY[name][0]
    html, pdf = report.content(".html").decode(), pdf_of(report)
    for text in (page_text(html), report.content(".md").decode(), *(each.message for each in report.findings)):
        assert not SLIPS.search(text), text[max(SLIPS.search(text).start() - 80, 0) :][:160]
    pages = pdf_pages(pdf)
    assert "95% intervals" in pages[0], "page one must end on the first page"
    assert min(map(len, pages)) > 250, "no near-empty page"
    assert len(html.encode()) < 400_000
    # Fonts for other scripts come on top.
    assert len(pdf) < (400_000 if name == "non-Latin" else 300_000)
    assert not [
        record.getMessage()
        for record in caplog.records
        if record.name.startswith(("weasyprint", "matplotlib")) and record.levelname != "INFO"
    ]


@pytest.mark.parametrize("name", GALLERY)
def test_nothing_overlaps_or_overflows_on_a_desktop_or_a_phone(name, browser):
    with browser.new_page() as page:
        page.set_content(report_of(name).content(".html").decode())
        for width in (1100, 375):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate(CLASHES) == []


@pytest.mark.parametrize("name", GALLERY)
def test_a_saved_evaluation_draws_the_same_report(name):
    report = report_of(name)
    report.save("saved.json")
    assert reportgen.load("saved.json").content(".html") == report.content(".html")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("coin flip", "Do not use this model"),
        ("inverted", "worse than guessing"),
        ("never pays", "does not pay"),
        ("30 rows", "too few leavers"),
        ("1 in 10,000", "The 0.5% of payments with the highest scores include 52% of the frauds"),
        ("floor out of reach", "No threshold makes 95% of flags right"),
    ],
)
def test_headlines(name, said):
    assert said in report_of(name).verdict


def test_the_churn_report_is_short_and_has_bookmarks(samples):
    pdf = reportgen.evaluate(samples / "churn.csv", config=samples / "churn.toml").content(".pdf")
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    assert len(reader.pages) <= 10
    assert len(reader.outline) >= 9
    assert not re.search(
        r"C\d{4}|sample_data", " ".join(pdf_pages(pdf)) + reader.attachments["evaluation.json"][0].decode()
    )
