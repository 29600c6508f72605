"""The report in Word, and the lines to sign."""

import hashlib
import io
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pandas as pd
import pytest
from docx.shared import Mm, Pt
from PIL import Image

import reportgen
from reportgen import InputError
from tests.gallery import GALLERY, NOUNS, OFFER, SEGMENTED, TICKETS, model
from tests.support import page_text, pdf_of, pdf_pages

HOSTILE = "</w:t><b>&amp; {{ 7*7 }} $x_$ \x0b\ufffe"


def opened(report):
    return docx.Document(io.BytesIO(report.content(".docx")))


def text_of(document):
    paragraphs = document.element.body.xpath(".//w:p")
    return " ".join(" ".join(each.text for each in paragraphs).split())


@pytest.fixture(scope="module")
def report():
    return reportgen.evaluate(SEGMENTED, segment="region", **NOUNS, **OFFER)


def test_it_has_every_word_and_number_of_the_page(report):
    page = report.document.page("paper")
    for start, end in (("<head>", "</head>"), ("<figure", "</figure>"), ("<svg", "</svg>")):
        page = "".join([page.split(start)[0], *(part.rpartition(end)[2] for part in page.split(start)[1:])])
    # Only the PDF cuts a table short.
    text = re.sub(r"These are \d+ of \d+ rows\.|[^.]*HTML[^.]*\.", "", page_text(page))
    assert set(text.split()) - set(text_of(opened(report)).split()) == set()


def test_headings_header_rows_alternatives_and_page_numbers_are_words_own(report):
    document = opened(report)
    headings = [(each.style.name, each.text) for each in document.paragraphs if each.style.name.startswith("Heading")]
    assert headings[0] == ("Heading 1", report.verdict)
    assert [name for name, _ in headings].count("Heading 2") == len(report.document.outline().sections)
    body = document.element.body
    assert len(body.xpath(".//w:tbl[.//w:tblCaption]")) == len(body.xpath(".//w:tr[1]/w:trPr/w:tblHeader")) > 5
    assert len([text for text in body.xpath(".//wp:docPr/@descr") if len(text) > 20]) == len(document.inline_shapes) > 5
    assert document.sections[0].footer._element.xpath(".//w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]


def test_the_same_evaluation_gives_the_same_bytes(report):
    report.save("saved.json")
    assert reportgen.load("saved.json").content(".docx") == report.content(".docx")


def test_users_text_stays_text_in_its_language():
    data = model(600) | {"shop": [HOSTILE, "b"] * 300}
    options = {"title": HOSTILE, "notes": HOSTILE, "sign_off": HOSTILE, "currency": "$_$", "language": "de"}
    document = opened(reportgen.evaluate(data, segment="shop", **options, **OFFER))
    assert text_of(document).count("</w:t><b>&amp; {{ 7*7 }}") == 4
    assert set(document.styles.element.xpath(".//w:lang/@w:val")) == {"de"}


@pytest.mark.parametrize("name", ["logo.png", "logo.jpg", "logo.svg"])
def test_the_logo_keeps_its_proportions(name):
    if name.endswith("svg"):
        Path(name).write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 60 20"><circle r="9"/></svg>')
    else:
        Image.new("RGB", (60, 20), "red").save(name)
    report = reportgen.evaluate(model(300), logo=name, sections="verdict")
    logo, archive = opened(report).inline_shapes[0], zipfile.ZipFile(io.BytesIO(report.content(".docx")))
    assert logo.width / logo.height == pytest.approx(3)
    assert Path(name).read_bytes() in map(archive.read, archive.namelist())


def firms_template(name):
    """Its headings go by German ids, and it lacks the third."""
    template = docx.Document()
    template.add_paragraph("Sample text")
    section = template.sections[0]
    section.left_margin = section.right_margin = Mm(30)
    section.header.paragraphs[0].text, section.footer.paragraphs[0].text = "Acme Bank", "Internal"
    template.styles["Heading 1"].style_id, template.styles["Heading 1"].font.size = "berschrift1", Pt(17)
    template.styles["Heading 3"].delete()
    template.save(written := io.BytesIO())
    with zipfile.ZipFile(written) as source, zipfile.ZipFile(name, "w") as target:
        kind = b"template.main" if name.endswith("dotx") else b"document.main"
        for member in source.namelist():
            target.writestr(member, source.read(member).replace(b"document.main", kind))
    return name


@pytest.mark.parametrize("name", ["firm.docx", "firm.dotx"])
def test_a_firms_template_gives_styles_header_footer_and_margins(name):
    report = reportgen.evaluate(model(300), sections="verdict", word_template=firms_template(name))
    document = opened(report)
    section, heading = document.sections[0], next(each for each in document.paragraphs if each.text == report.verdict)
    assert (heading.style.style_id, heading.style.font.size.pt, round(section.left_margin.mm)) == (
        "berschrift1",
        17,
        30,
    )
    assert [part.paragraphs[0].text for part in (section.header, section.footer)] == ["Acme Bank", "Internal"]
    assert "Sample text" not in text_of(document)
    assert max(shape.width for shape in document.inline_shapes) <= section.page_width - 2 * section.left_margin
    with pytest.raises(InputError, match="input of this run" if name.endswith("docx") else "format"):
        report.save(name)


def test_a_file_that_is_no_word_document_is_refused(report, write):
    report.save("saved.json", "tables.xlsx")
    for name in ("tables.xlsx", write("text", "notes.docx")):
        with pytest.raises(InputError, match="is no Word document"):
            reportgen.load("saved.json", word_template=name).save("report.html", "report.docx")
    assert not Path("report.html").exists()


def test_what_is_signed_and_what_is_left_open():
    pd.DataFrame(model(300)).to_csv("in.csv", index=False)
    report = reportgen.evaluate("in.csv", model_version="1.10", sign_off=["Owner", "Validator"], sections="verdict")
    for text in (text_of(opened(report)), pdf_pages(pdf_of(report))[-1]):
        signed = text.partition("What this evaluation does not show")[2]
        order = [
            "holds up over time",
            "No costs were given",
            "1.10",
            hashlib.sha256(Path("in.csv").read_bytes()).hexdigest(),
        ]
        places = [signed.index(each) for each in (*order, "Signature", "Owner", "Validator")]
        assert places == sorted(places)
    assert "Validator" not in page_text(report.content(".html").decode())
    priced = text_of(opened(reportgen.evaluate(model(300), sign_off="Owner", sections="verdict", **OFFER)))
    assert ("No costs were given" in priced, "were given, not measured" in priced) == (False, True)


def test_page_one_fits_a_page_in_libreoffice():
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed.")
    crowded = GALLERY["excellent"]
    reports = {
        "plain": reportgen.evaluate(crowded.data, **crowded.options),
        "classes": reportgen.evaluate(TICKETS, language="de", paper="letter"),
        "firm": reportgen.evaluate(crowded.data, word_template=firms_template("firm.dotx"), **crowded.options),
    }
    for name, report in reports.items():
        report.save(f"{name}.docx")
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", *(f"{name}.docx" for name in reports)]
    subprocess.run(command, check=True, capture_output=True)
    for name, report in reports.items():
        first, *others = pdf_pages(Path(f"{name}.pdf").read_bytes())
        assert report.document.summary.small_print.split()[-1] in first.split()[-8:]
        assert f"1 / {len(others) + 1}" in first


@pytest.mark.parametrize(
    ("ending", "unused"), [(".html", "matplotlib docx"), (".pdf", "matplotlib docx"), (".docx", "weasyprint")]
)
def test_a_run_imports_only_what_its_format_needs(ending, unused, pango):
    program = f"""import sys, reportgen
reportgen.evaluate(y_true=[0, 1] * 50, y_score=[0.2, 0.7, 0.6, 0.4] * 25).save("r{ending}", "r.json")
print(*sys.modules.keys() & {set(unused.split())})"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "\n"
