import base64
import io
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import matplotlib
import numpy as np
import pypdf
import pytest
from PIL import Image

import reportgen
from reportgen import InputError, MachineError
from tests.gallery import labelled, many_classes, model, report_of
from tests.support import COMMAND, ROOT, page_text, pdf_of, pdf_pages

HOSTILE = ["</script><img src=x>", "{{ 7*7 }} {% x %}", "$5_$ & $10-$20", "\"a\" 'b' |c| *d*", "<chart-0>"]


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(text):
    data = labelled(model(200), text, "other")
    data = {text: data["actual"], "score": data["score"], f"g{text}": np.where(data["score"] > 0.3, text, "b")}
    words = {"title": text, "notes": text, "case_noun": text.replace("/", ""), "currency": text[:12]}
    report = reportgen.evaluate(data, label=text, positive=text, segment=f"g{text}", cost_fp=1, cost_fn=2, **words)
    html = report.content(".html").decode()
    assert page_text(html).count(text) >= 5
    assert "<img" not in html and html.count("</script>") == 2
    assert text.replace(" ", "") in pdf_pages(report.content(".pdf"))[0].replace(" ", "")
    title = report.content(".md").decode().splitlines()[0]
    assert title.replace("\\", "").replace("\u2060", "") == f"## {text}"
    assert not any(mark in title.replace("\\" + mark, "") for mark in "<*|$")


def test_class_names_stay_text():
    html = reportgen.evaluate(many_classes(5, 300, HOSTILE)).content(".html").decode()
    assert all(text in page_text(html) for text in HOSTILE)
    assert "<img" not in html


def test_control_characters_are_spelled_out(cli, write):
    name = write('actual,score\n"a\x1b[31m\nb",0.9\nc,0.1\n', "in\x07.csv")
    result = cli(
        "report",
        name,
        "--positive",
        "a\x1b[31m\nb",
        "--title",
        "x\x00\u202e",
        "-o",
        "r.html",
        "-o",
        "r.pdf",
        "-o",
        "r.md",
    )
    assert result.code == 0
    for text in (result.out, cli("metrics", name).err, Path("r.html").read_text()):
        assert r"a\x1b[31m\nb" in text
        assert not set(text) & set("\x1b\x07\x00\u202e")


def test_making_a_pdf_reads_no_file_and_no_url(write):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    Image.new("RGB", (9, 9)).save("secret.png")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        places = [f"http://127.0.0.1:{server.server_port}/a.png", Path("secret.png").resolve().as_uri()]
        images = "".join(f'<image href="{place}" width="9" height="9"/>' for place in places)
        logo = write(f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{images}</svg>', "logo.svg")
        pdf = reportgen.evaluate(model(100), logo=logo, notes=f'<img src="{places[0]}">', sections="verdict").content(
            ".pdf"
        )
        server.shutdown()
    assert requests == []
    assert not pypdf.PdfReader(io.BytesIO(pdf)).pages[0].images


def test_a_teams_own_look():
    Image.new("RGB", (120, 40), "red").save("logo.png")
    report = reportgen.evaluate(model(), logo="logo.png", colour="#ffee00", paper="Letter", sections="verdict")
    reader = pypdf.PdfReader(io.BytesIO(report.content(".pdf")))
    assert (len(reader.pages), reader.pages[0].mediabox.width, len(reader.pages[0].images)) == (1, 612, 1)
    html = report.content(".html")
    assert base64.b64encode(Path("logo.png").read_bytes()) in html
    assert b"#ffee00" not in html and b"#1d5fa8" not in html, "too pale to read, so darkened"


def test_templates_can_be_overridden_one_sentence_at_a_time():
    Path("ours/words").mkdir(parents=True)
    with pytest.raises(InputError, match="none would be used"):
        reportgen.evaluate(model(), templates="ours").content(".md")
    Path("ours/words/verdict.txt").write_text(
        "{% macro headline() %}Trefferquote {{ m.recall|percent }} <b>{% endmacro %}"
    )
    Path("ours/custom.css").write_text("h1 { letter-spacing: 1px }")
    html = reportgen.evaluate(model(), templates="ours").content(".html").decode()
    assert "<h1>Trefferquote 56% &lt;b&gt;</h1>" in html and "letter-spacing" in html and "usual starting point" in html
    assert "Trefferquote" not in reportgen.evaluate(model()).verdict
    Path("ours/report.html").write_text("\n{% if %}")
    with pytest.raises(InputError, match=r"report\.html, line 2"):
        reportgen.evaluate(model(), templates="ours").content(".html")


def test_a_missing_font_is_named():
    with pytest.raises(MachineError, match=r"U\+10FFF0"):
        reportgen.evaluate(model(100), title="\U0010fff0", sections="verdict").content(".pdf")


def test_matplotlib_settings_neither_leak_in_nor_out_even_across_threads():
    report = reportgen.evaluate(model(300))
    report.save("saved.json")
    with (
        matplotlib.rc_context({"lines.linestyle": ":", "text.usetex": True, "font.size": 30}),
        ThreadPoolExecutor(3) as pool,
    ):
        pages = set(pool.map(lambda _: reportgen.load("saved.json").content(".html"), range(3)))
        assert matplotlib.rcParams["font.size"] == 30
    assert pages == {report.content(".html")}


def test_the_same_bytes_under_source_date_epoch(samples, pango):
    for run in "ab":
        environment = os.environ | {
            "SOURCE_DATE_EPOCH": "1700000000",
            "PYTHONHASHSEED": str(ord(run)),
            "MPLBACKEND": "module://absent",
            "PYTHONPATH": str(ROOT),
        }
        outputs = [part for ending in ("html", "pdf", "json", "md") for part in ("-o", f"{run}.{ending}")]
        subprocess.run(
            [*COMMAND, "report", samples / "churn.csv", "--config", samples / "churn.toml", *outputs],
            env=environment,
            check=True,
        )
    for ending in ("html", "pdf", "json", "md"):
        assert Path(f"a.{ending}").read_bytes() == Path(f"b.{ending}").read_bytes()


def test_pdfs_pass_verapdf():
    if not shutil.which("verapdf"):
        pytest.skip("needs veraPDF on PATH")
    Image.new("RGBA", (120, 40), (200, 0, 0, 128)).save("logo.png")
    Path("logo.pdf").write_bytes(pdf_of(reportgen.evaluate(model(), logo="logo.png", title="Churn ✅")))
    names = ["crowded", "non-Latin", "10 classes", "segments"]
    for name in names:
        Path(f"{name}.pdf").write_bytes(pdf_of(report_of(name)))
    checked = subprocess.run(
        ["verapdf", "--flavour", "3a", "--format", "text", "-v", *Path().glob("*.pdf")], capture_output=True, text=True
    )
    assert checked.stdout.count("PASS") == len(names) + 1, checked.stdout


def test_a_notebook_gets_the_report_in_a_frame(browser):
    with browser.new_page() as page:
        page.set_content("<h1>Notebook</h1>" + reportgen.evaluate(model())._repr_html_())
        assert page.evaluate("getComputedStyle(document.body).margin") == "8px"
        assert "catches 56%" in page.frame_locator("iframe").locator("h1").text_content()
