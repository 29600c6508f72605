"""A team's own text, look and templates."""

import base64
import io
import pickle
from pathlib import Path

import numpy as np
import pypdf
import pytest
from PIL import Image

import reportgen
from reportgen import InputError
from reportgen.writers.document import Document
from tests.gallery import labelled, many_classes, model, report_of
from tests.support import page_text, pdf_pages

HOSTILE = ["</script><img src=x>", "{{ 7*7 }} {% x %}", "$5_$ & $10-$20", "\"a\" 'b' |c| *d*"]


def with_templates(files, name="no options"):
    for file, text in files.items():
        Path("ours", file).parent.mkdir(parents=True, exist_ok=True)
        Path("ours", file).write_text(text, "utf-8")
    return Document(report_of(name).evaluation, Path("ours"))


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(text):
    data = labelled(model(200), text, "other")
    data = {text: data["actual"], "score": data["score"], f"g{text}": np.where(data["score"] > 0.3, text, "b")}
    words = dict.fromkeys(["title", "notes", "intended_use"], text)
    words |= {"case_noun": text.replace("/", ""), "currency": text[:12], "accept": f"few-cases={text}"}
    report = reportgen.evaluate(data, label=text, positive=text, segment=f"g{text}", cost_fp=1, cost_fn=2, **words)
    for html in (report.content(".html").decode(), report.document.page("paper"), report.document.text("mail.html")):
        assert page_text(html).count(text) >= 3
        assert "<img" not in html and html.count("</script>") == html.count("<script")
    title = report.content(".md").decode().splitlines()[0]
    assert title.replace("\\", "").replace("\u2060", "") == f"## {text}"
    assert not any(mark in title.replace("\\" + mark, "") for mark in "<*|$")


def test_the_names_of_classes_and_models_stay_text():
    scores = {text: model(300, seed=seed)["score"] for seed, text in enumerate(HOSTILE)}
    for report in (
        reportgen.evaluate(many_classes(4, 300, HOSTILE)),
        reportgen.evaluate({"actual": model(300)["actual"]} | scores, score=HOSTILE),
    ):
        html = report.content(".html").decode()
        assert all(text in page_text(html) for text in HOSTILE)
        assert "<img" not in html and "<img" not in report.content(".md").decode().replace("\\<", "")


def test_control_characters_are_spelled_out(cli, write):
    name = write('actual,score\n"a\x1b[31m\nb",0.9\nc,0.1\n', "in\x07.csv")
    result = cli("report", name, "--positive", "a\x1b[31m\nb", "--title", "x\x00\u202e", "-o", "r.html", "-o", "r.md")
    assert result.code == 0
    for text in (result.out, Path("r.html").read_text()):
        assert r"a\x1b[31m\nb" in text
        assert not set(text) & set("\x1b\x07\x00\u202e")


def test_a_teams_own_look():
    Image.new("RGB", (120, 40), "red").save("logo.png")
    report = reportgen.evaluate(model(), logo="logo.png", colour="#ffee00", paper="Letter", sections="verdict")
    reader = pypdf.PdfReader(io.BytesIO(report.content(".pdf")))
    assert (len(reader.pages), reader.pages[0].mediabox.width, len(reader.pages[0].images)) == (1, 612, 1)
    html = report.content(".html")
    assert base64.b64encode(Path("logo.png").read_bytes()) in html
    assert b"#1d5fa8" not in html


def test_page_one_alone_is_one_page_and_still_names_every_finding(samples):
    report = reportgen.evaluate(samples / "churn.csv", config=samples / "churn.toml", sections="verdict")
    (page,) = pdf_pages(report.content(".pdf"))
    assert report.findings and all(remark.title in page for remark in report.document.remarks)


def test_one_sentence_can_be_replaced():
    own = "{% macro headline() %}{{ cases|capital }}: {{ m.recall|percent }}, {{ shown.precision|span('percent') }} <b>"
    html = with_templates({"words/verdict.txt": own + "{% endmacro %}", "custom.css": "h1 { letter-spacing: 1px }"})
    html = html.page("screen")
    assert ">Cases: 56%, 68% to 75% &lt;b&gt;</h1>" in html
    assert "letter-spacing" in html and "usual starting point" in html
    assert "56%, 68%" not in report_of("no options").verdict


def test_a_teams_headline_does_not_hide_that_a_model_is_ruled_out():
    document = with_templates({"words/verdict.txt": "{% macro headline() %}Fine{% endmacro %}"}, "coin flip")
    assert document.summary.headline.startswith("Do not use")


def test_a_replaced_macro_takes_effect_wherever_it_is_called():
    html = with_templates(
        {
            "words/figures.txt": "{% macro figure(estimate, form) %}[{{ estimate|show(form) }}]{% endmacro %}",
            "parts.html": "{% macro figure(chart, caption=none) %}<i>a {{ chart.kind }} chart</i>{% endmacro %}",
            "sections/errors.html": '<p>Ours first</p>{% include "default/sections/errors.html" %}',
        }
    ).page("paper")
    assert "<b>[56%]</b>" in html and "<i>a roc chart</i>" in html and "<figure" not in html
    assert html.index("Ours first") < html.index('id="errors"')


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("report.html", "\n\n{% if %}", "Expected an expression"),
        ("sections/errors.html", "\n\n{{ m.recal.value }}", "recal"),
        ("sections/errors.html", "\n\n{% include 'gone.html' %}", "no template gone.html"),
        ("custom.css", "\n\n{{ 1 / 0 }}", "division by zero"),
        ("words/verdict.txt", "{% macro headline() %}\n\n{{ setings.title }}{% endmacro %}", "setings"),
        ("words/verdict.txt", "{% macro headline() %}\n\n{{ 'x'|percent }}{% endmacro %}", "TypeError"),
        ("words/verdict.txt", "\n\n{% macro headlin() %}x{% endmacro %}", 'Did you mean "headline"'),
        ("words/findings.txt", "{% macro give_costs() %}\n\n{{ m|nope }}{% endmacro %}", "nope"),
    ],
)
def test_a_slip_is_reported_with_its_file_and_line(file, text, cause):
    with pytest.raises(InputError, match=rf"{file}, line 3\).*{cause}"):
        with_templates({file: text}).page("screen")


def test_a_folder_without_templates_is_refused():
    with pytest.raises(InputError, match=r'none would be used. Did you mean "report.html"'):
        with_templates({"reprt.html": ""}).text("summary.md")


def test_a_document_can_be_pickled_after_use():
    document = Document(report_of("excellent").evaluation)
    page = document.page("screen")
    assert pickle.loads(pickle.dumps(document)).page("screen") == page
