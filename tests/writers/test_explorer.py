"""The explorer in real Chromium. Its answers are held against the command that it shows."""

import shlex
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import reportgen
from reportgen.writers.words import Words
from tests.gallery import NOUNS, OFFER, many_classes, model
from tests.support import pdf_pages
from tests.writers.browsing import PHONE, opened_fixture  # noqa: F401

CELLS = ("tp", "fp", "fn", "tn")
COSTS = {"cost_fp": 10, "cost_fn": 40}
DATA = model(1500)
RANDOM = np.random.default_rng(1)
AMOUNTS = DATA | {"amount": RANDOM.lognormal(5, 1, 1500).round(2)}
DATED = DATA | {"day": np.array([f"2026-{month:02}-15" for month in RANDOM.integers(1, 7, 1500)])}
POINTS = DATA | {"score": np.round(700 - 300 * DATA["score"])}


def from_file(data, name="in.csv", **options):
    pyarrow.csv.write_csv(pa.table(data), name)
    return reportgen.evaluate(Path(name), **options)


def live(page, *names):
    return page.evaluate(
        "names => names.map((name) => document.querySelector(`[data-live=${name}]`).textContent)", list(names)
    )


def counts(page):
    return [int("".join(filter(str.isdigit, text))) for text in live(page, *CELLS)]


def note(page):
    return page.locator("#explorer-note").text_content()


def box(page, label):
    return page.get_by_label(label, exact=True)


def command(page):
    return shlex.split(page.locator("#explorer-command").text_content())


@pytest.fixture
def rerun(cli):
    """The evaluation that the command on the page gives."""

    def run(page):
        program, *arguments, _ = command(page)
        assert (program, cli(*arguments, "what-if.json").code) == ("reportgen", 0)
        return reportgen.load("what-if.json")

    return run


def cells_of(report):
    return [report.metrics[name] for name in CELLS]


@pytest.mark.parametrize(
    ("data", "options", "label", "typed"),
    [
        (DATA, {}, "Number to flag", "300"),
        (DATA, {"min_recall": 0.8, "assurance": 0.95}, "Threshold", "0,25"),
        (DATA, {"capacity": 100}, "Cost ratio: a false alarm ÷ a miss", "1/5"),
        (DATA, COSTS, "Cost of a miss", "90"),
        (DATA, OFFER, "Success rate", "25%"),
        (DATA, OFFER, "Number to flag", "1,200"),
        (POINTS, {"direction": "lower"}, "Number to flag", "20%"),
        (AMOUNTS, {"cost_fp": 30, "cost_fn": "amount"}, "Number to flag", "200"),
        (AMOUNTS, {"cost_fp": 30, "cost_fn": "amount", "threshold": 0.5}, "Number to flag", "200"),
        (DATED, {"time": "day", "capacity": "40/month"}, "Number to flag each month", "60"),
        (DATED, {"time": "day", "capacity": "10%/month"}, "Share to flag each month", "20%"),
    ],
)
def test_the_command_gives_what_was_typed_and_what_was_slid_to(opened, rerun, data, options, label, typed):
    page = opened(from_file(data, **options))
    start = counts(page)
    box(page, label).fill(typed)
    assert "Approximate" not in note(page)
    again = rerun(page)
    assert start != counts(page) == cells_of(again)
    if page.locator('[data-live="gain"]').count():
        assert live(page, "gain") == [Words().formats.money(again.metrics["gain"])]
    page.locator("#explorer-slider").fill("23")
    assert counts(page) == cells_of(rerun(page))


def test_the_review_band_moves_with_the_list(opened, rerun):
    for options in ({"review_from": 0.3}, {"review_capacity": 100}):
        page = opened(from_file(DATA, **options))
        box(page, "Number to flag").fill("200")
        again = rerun(page).metrics
        assert live(page, "reviewed", "reviewed_positives") == [
            f"{again[name]:.0f}" for name in ("reviewed", "reviewed_positives")
        ]


def test_many_classes_answer_more_or_fewer(opened, rerun):
    page = opened(from_file(many_classes(4, 900), min_confidence=0.5))
    box(page, "Number to answer").fill("200")
    right, wrong, *_ = counts(page)
    again = rerun(page).metrics
    assert (right + wrong, right / 200) == (again["answered"], pytest.approx(again["answered_accuracy"]))


def test_the_command_keeps_the_users_text_as_it_is(opened, rerun):
    title = 'it\'s "$(HOME)" `x` ; -- </script>'
    page = opened(from_file(DATA, "a b&c.csv", title=title, notes="-one\ntwo", sections=["verdict", "errors"]))
    box(page, "Number to flag").fill("300")
    settings = rerun(page).evaluation.settings
    assert (settings.title, settings.notes, settings.sections) == (title, "-one\ntwo", ("verdict", "errors"))


@pytest.mark.parametrize(
    ("language", "readings"),
    [
        (
            "en",
            {"0.2": 0.2, "0,2": 0.2, "1/5": 0.2, "1 : 5": 0.2, "20 %": 0.2, "1,500": 1500, "1.500": 1.5, "2e-3": 0.002},
        ),
        ("de", {"0,2": 0.2, "0.250": 0.25, "1.500": 1500, "1,500": 1.5, "1.234,5": 1234.5, "1,234.5": None}),
        ("fr", {"1 500,5": 1500.5, "1\u202f500": 1500, "1.500": None, "0.5": 0.5}),
        ("en", dict.fromkeys(["abc", "1/0", "-1", "0", "1/2/3", "1.2.3", "1 5", "0x10", "1e999", "2%%", "."])),
    ],
)
def test_a_typed_number_is_read_or_refused(opened, language, readings):
    page = opened(reportgen.evaluate(DATA, language=language))
    ratio = page.locator("#box-cost_ratio")
    for typed, value in readings.items():
        before = counts(page)
        ratio.fill(typed)
        if value is None:
            assert (ratio.get_attribute("aria-invalid"), counts(page)) == ("true", before), typed
            assert note(page)
        else:
            assert f"--cost-ratio={value}" in command(page), typed


@pytest.mark.parametrize("language", ["en", "es", "fr"])
def test_numbers_are_written_as_python_writes_them(opened, language):
    page = opened(reportgen.evaluate(DATA, language=language, currency="CHF", threshold=0.9, **COSTS))
    formats = Words(language, currency="CHF").formats
    for false_alarm, miss in [(0.0004, 0.0001), (0.37, 0.11), (3, 1), (12.5, 7), (90_000, 4000)]:
        page.fill("#box-cost_fp", formats.exact(false_alarm))
        page.fill("#box-cost_fn", formats.exact(miss))
        for point in ("9", "150"):
            page.locator("#explorer-slider").fill(point)
            tp, fp, _, tn = counts(page)
            assert live(page, "gain", "tn", "precision") == [
                formats.money(tp * miss - fp * false_alarm),
                formats.count(tn),
                formats.percent(tp / (tp + fp)),
            ]


def test_an_answer_between_two_points_says_so(opened, rerun):
    page = opened(from_file(model(20_000)))
    box(page, "Number to flag").fill("4321")
    assert "Approximate" in note(page) and 4100 < sum(counts(page)[:2]) < 4321
    assert rerun(page).metrics["flagged"] == 4321
    box(page, "Threshold").fill("0.43217")
    assert "Approximate" in note(page) and "--threshold=0.43217" in command(page)


def test_buttons_keyboard_and_marks(opened):
    report = reportgen.evaluate(DATA)
    page = opened(report)
    heading, bar = page.locator("#explorer-heading"), page.locator(".what-if-bar")
    assert counts(page) == cells_of(report) and "What-if" not in heading.text_content()
    page.get_by_role("button", name="F1", exact=True).press("Enter")
    best = reportgen.evaluate(DATA, optimize="f1")
    assert counts(page) == cells_of(best)
    assert "F1" in page.get_by_role("button", pressed=True).all_text_contents()
    outcome = f"{best.metrics['flagged']:.0f} flagged, {best.metrics['tp']:.0f} caught"
    assert heading.text_content() == f"What-if · 1,500 cases\n{outcome}"
    mark = [float(page.locator(".chart-roc .mark circle").get_attribute(name)[:-1]) for name in ("cx", "cy")]
    assert mark == pytest.approx([100 * best.metrics["fpr"], 100 - 100 * best.metrics["recall"]], abs=0.01)
    page.locator("#explorer-slider").press("ArrowRight")
    assert sum(counts(page)[:2]) > best.metrics["flagged"]
    page.locator("nav a").last.click()
    bar.get_by_role("button").click()
    assert counts(page) == cells_of(report) and not page.locator(".mark").count() and not bar.is_visible()


def test_a_what_if_survives_a_link_and_printing(opened):
    report = reportgen.evaluate(DATA, **COSTS)
    page = opened(report)
    assert "What-if" not in "".join(pdf_pages(page.pdf()))
    box(page, "Cost of a miss").fill("90")
    box(page, "Number to flag").fill("300")
    page.locator("nav a").last.click()
    page.wait_for_url("**#what-if&cost_fn=90&flagged=300")
    other = opened(report, "#" + page.url.partition("#")[2])
    assert (counts(other), live(other, "gain")) == (counts(page), live(page, "gain"))
    assert not other.locator(".chart-gain .mark").count(), "that curve is for the report's costs"
    printed = normalize("NFKC", " ".join(" ".join(pdf_pages(other.pdf())).split()))
    assert "What-if · 1,500 cases 300 flagged" in printed and "--capacity=300" in printed
    other.goto(other.url.partition("#")[0] + "#what-if&flagged=1;x&point=99999&cost_fn=-1&threshold=NaN")
    other.wait_for_function("() => !document.body.classList.contains('what-if')")
    assert counts(other) == cells_of(report)


def test_on_a_phone_everything_is_in_view_together_and_the_curve_takes_a_tap(opened):
    report = reportgen.evaluate(DATA, language="de", **NOUNS, **OFFER)
    page = opened(report, viewport=PHONE, has_touch=True, is_mobile=True)
    assert page.locator(".panel").bounding_box()["height"] < PHONE["height"]
    page.locator(".curve > svg").tap(position={"x": 300, "y": 40})
    assert sum(counts(page)[:2]) > 1.3 * report.metrics["flagged"]
