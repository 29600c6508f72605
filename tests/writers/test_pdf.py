"""Typesetting: fonts, the standard, and good manners inside another program."""

import io
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pypdf
import pytest
from fontTools.ttLib import TTFont
from PIL import Image

import reportgen
from reportgen import MachineError
from reportgen.writers.pdf import typeset
from tests.gallery import model, report_of
from tests.support import COMMAND, QUICK_JAVA, ROOT, pdf_of, pdf_pages


def page(body):
    style = "@font-face { font-family: own; src: url(font:regular) } body { font: 10pt own, sans-serif }"
    return f'<html lang="en"><head><title>t</title><style>{style}</style></head><body>{body}</body></html>'


@pytest.mark.parametrize("level", [logging.WARNING, logging.CRITICAL])
@pytest.mark.parametrize("body", ["\U0010fff0", '<svg><title>t</title><text y="9">\U0010fff0</text></svg>'])
def test_a_missing_font_is_named_at_any_log_level(caplog, level, body):
    caplog.set_level(level, "weasyprint")
    with pytest.raises(MachineError, match=r"U\+10FFF0"):
        typeset(page(body))


def test_threads_leave_standard_output_and_the_temporary_folder_as_they_were(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = sys.stdout
    with ThreadPoolExecutor(3) as pool:
        contents = set(pool.map(typeset, [page("Hello")] * 6))
    assert len(contents) == 1 and sys.stdout is before
    assert list(tmp_path.iterdir()) == []


def test_a_long_page_one_is_set_smaller_and_the_rest_is_not():
    lines = "<p>line</p>" * 40
    body = (
        f'<section class="page-one">{lines}<p id="page-one-end">end</p></section><p style="break-before: page">rest</p>'
    )
    first, second = pypdf.PdfReader(io.BytesIO(typeset(page(body)))).pages
    sizes = []
    for each in (first, second):
        each.extract_text(visitor_text=lambda text, *state: text.strip() and sizes.append(state[-1]))
    assert "end" in first.extract_text()
    assert sizes[0] < sizes[-1] == pytest.approx(10 * 4 / 3, abs=0.01)


def test_japanese_adds_little_and_its_font_unpacks_whole():
    try:
        content = typeset(page("解約モデル <b>顧客</b>"))
    except MachineError:
        pytest.skip("needs a Japanese font")
    assert len(content) < 40_000
    assert "解約モデル" in pdf_pages(content)[0]
    for font in pypdf.PdfReader(io.BytesIO(content)).pages[0]["/Resources"]["/Font"].values():
        described = font.get_object()["/DescendantFonts"][0].get_object()["/FontDescriptor"]
        file = described.get("/FontFile3") or described["/FontFile2"]
        reader = TTFont(io.BytesIO(file.get_object().get_data()), checkChecksums=2).reader
        assert all(reader[table] for table in ("head", "hmtx", "CFF " if "CFF " in reader else "glyf"))


def test_making_a_pdf_reads_no_file_and_no_url(write):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    Image.new("RGB", (9, 9)).save("other.png")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        places = [f"http://127.0.0.1:{server.server_port}/a.png", Path("other.png").resolve().as_uri()]
        images = "".join(f'<image href="{place}" width="9" height="9"/>' for place in places)
        logo = write(f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{images}</svg>', "logo.svg")
        report = reportgen.evaluate(model(100), logo=logo, notes=f'<img src="{places[0]}">', sections="verdict")
        pdf = report.content(".pdf")
        server.shutdown()
    assert requests == []
    assert not pypdf.PdfReader(io.BytesIO(pdf)).pages[0].images


def test_the_same_bytes_under_source_date_epoch_and_nothing_left_behind(samples, pango, tmp_path):
    (tmp_path / "scratch").mkdir()
    endings = ("html", "pdf", "json", "md")
    for run in "ab":
        environment = os.environ | {
            "SOURCE_DATE_EPOCH": "1700000000",
            "PYTHONHASHSEED": str(ord(run)),
            "PYTHONPATH": str(ROOT),
            "TMPDIR": str(tmp_path / "scratch"),
        }
        outputs = [part for ending in endings for part in ("-o", f"{run}.{ending}")]
        command = [*COMMAND, "report", samples / "churn.csv", "--config", samples / "churn.toml", *outputs]
        subprocess.run([*command, "--sections", "verdict,errors,robustness"], env=environment, check=True)
    for ending in endings:
        assert Path(f"a.{ending}").read_bytes() == Path(f"b.{ending}").read_bytes()
    assert list((tmp_path / "scratch").iterdir()) == []


def test_pdfs_pass_verapdf(monkeypatch):
    if not shutil.which("verapdf"):
        pytest.skip("needs veraPDF on PATH")
    monkeypatch.setenv("JAVA_OPTS", QUICK_JAVA)
    Image.new("RGBA", (120, 40), (200, 0, 0, 128)).save("logo.png")
    scores = {"نموذج": model()["score"], "解約": model(separation=1, seed=1)["score"]}
    data = {"actual": model()["actual"], **scores}
    report = reportgen.evaluate(
        data, score=list(scores), logo="logo.png", title="Churn ✅", sections=["verdict", "models"]
    )
    Path("logo.pdf").write_bytes(report.content(".pdf"))
    names = ["non-Latin", "10 classes"]
    for name in names:
        Path(f"{name}.pdf").write_bytes(pdf_of(report_of(name)))
    assert Path("non-Latin.pdf").stat().st_size < 300_000
    checked = subprocess.run(
        ["verapdf", "--flavour", "3a", "--format", "text", "-v", *Path().glob("*.pdf")], capture_output=True, text=True
    )
    assert len(re.findall("^PASS", checked.stdout, re.MULTILINE)) == len(names) + 1, checked.stdout
