import io
import re

import pypdf
import pytest

import reportgen
from tests.gallery import GALLERY, LANGUAGES, SLIPS, document_of, report_of
from tests.support import page_text, pdf_pages

# Typesetting takes a second, so only these are: each kind of page, and the fullest.
TYPESET = [
    "no options", "excellent", "one row", "production", "crowded", "12 digits", "300 classes", "died", "protected",
    "fifty models", "few large cases",
]  # fmt: skip
# Words that the owner need not know.
JARGON = re.compile(r"\b(pairs?|negate|in production|baseline|rows where|AUC|recall|precision)\b", re.IGNORECASE)


def slip_in(text):
    slip = SLIPS.search(text)
    return slip and text[max(slip.start() - 80, 0) :][:160]


@pytest.mark.parametrize("name", GALLERY)
def test_hard_cases_get_the_right_advice_and_read_well(name):
    report = report_of(name)
    assert (report.action, report.evaluation.verdict.code) == (GALLERY[name].action, GALLERY[name].code)
    html = report.content(".html").decode()
    assert len(html.encode()) < 400_000 or name == "300 classes"
    mails = [report.document.text("mail.txt"), page_text(report.document.text("mail.html"))]
    for text in (page_text(html), report.content(".md").decode(), *mails, *(each.message for each in report.findings)):
        assert not slip_in(text)
    summary = report.document.summary
    texts = (page_text(html), *mails, report.document.text("terminal.txt"))
    assert all(summary.headline.replace("\xa0", " ") in text.replace("\xa0", " ") for text in texts)
    assert not JARGON.search(" ".join([summary.headline, summary.lead, *(each.meaning for each in summary.figures)]))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_case_can_be_told_in_every_language(language):
    for name in GALLERY:
        document = document_of(name, language)
        text = page_text(document.page("paper")) + document.text("terminal.txt")
        assert not slip_in(text), name
        assert not re.search(r"\b(the|and|of|with|likely)\b", text) or name in (
            "crowded",
            "accepted",
            "long class names",
        )


@pytest.mark.parametrize("name", GALLERY)
def test_only_an_advised_model_gets_large_figures_and_only_a_sound_one_looks_sound(name):
    report = report_of(name)
    summary, doubts = report.document.summary, [each for each in report.findings if each.severity != "note"]
    doubts += [target for target in summary.targets if target.tone != "sound"]
    assert bool(summary.figures) == (report.action in ("use", "switch", "trial"))
    sound = report.action in ("use", "switch") and not doubts and not report.evaluation.verdict.modest
    assert (summary.stance == "go") == sound


@pytest.mark.parametrize("name", TYPESET)
def test_paper_has_one_page_one_and_no_empty_page(name, caplog):
    pages = pdf_pages(document_of(name).pdf())
    summary = document_of(name).summary
    ending = "".join((summary.small_print or summary.data_team).split())[-30:]
    assert ending in "".join(pages[0].split()), "page one must end on the first page"
    assert "For the analyst" in " ".join(pages[1:3]), "the owner's part is at most two pages"
    assert min(map(len, pages)) > 250
    assert len(pages) <= (8 if name in ("no options", "excellent") else 11)
    assert not [each.getMessage() for each in caplog.records if each.name == "weasyprint" and each.levelname != "INFO"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ["ahead", "money per case", "clear winner"])
def test_a_full_page_one_stays_one_page_in_every_language(name, language):
    document = document_of(name, language, sections=("verdict",))
    first = pdf_pages(document.pdf())[0]
    assert "".join(document.summary.small_print.split())[-30:] in "".join(first.split())


@pytest.mark.parametrize("name", ["excellent", "3 classes", "died", "clear winner", "money per case"])
def test_a_saved_evaluation_draws_the_same_report(name):
    report = report_of(name)
    report.save("saved.json")
    assert reportgen.load("saved.json").content(".html") == report.content(".html")


def test_the_churn_report_is_short_and_has_bookmarks(samples):
    pdf = reportgen.evaluate(samples / "churn.csv", config=samples / "churn.toml").content(".pdf")
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    assert len(reader.pages) <= 8
    assert len(reader.outline) >= 9
    assert len(pdf) < 300_000
    assert not re.search(
        r"C\d{4}|sample_data", " ".join(pdf_pages(pdf)) + reader.attachments["evaluation.json"][0].decode()
    )
