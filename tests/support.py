"""Inputs and readers that several tests share."""

import hashlib
import html
import json
import re
import sys
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

from reportgen import MachineError

COMMAND = [sys.executable, "-m", "reportgen"]
ROOT = Path(__file__).parent.parent
# A short run has no use for Java's optimising compiler.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
RELEASED = ROOT / "tests/saved/format-1"

# By hand: 12 of the 15 pairs are in order, and 0.5 flags two of three positives and one negative.
ROWS = [(1, 0.95), (0, 0.7), (1, 0.6), (0, 0.45), (1, 0.3), (0, 0.25), (0, 0.15), (0, 0.1)]
ANSWER = {"rows": 8, "auc": 0.8, "tp": 2, "fp": 1}


def csv_of(header="actual,score", row=lambda actual, score: f"{actual},{score}"):
    return "".join(f"{line}\n" for line in [header, *(row(*each) for each in ROWS)])


def answer_in(metrics):
    return {name: round(metrics[name], 9) for name in ANSWER}


def tied_sample(seed, most_rows=120):
    """Both classes, any balance and quality, and anything from all scores tied to none."""
    generator = np.random.default_rng(seed)
    rows = int(generator.integers(4, most_rows))
    actual = np.concatenate([[0, 1], generator.random(rows - 2) < generator.uniform(0.1, 0.9)]).astype(int)
    score = 1 / (1 + np.exp(-generator.normal(size=rows) - generator.uniform(-1, 2.5) * (actual - 0.5)))
    levels = generator.choice([1, 3, 10, 100, 10**9])
    return actual, (np.floor(score * levels) + 0.5) / levels


def page_text(page):
    without_code = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(
        html.unescape(re.sub(r"</?(b|span)\b[^>]*>|(<[^>]+>)", lambda m: " " * bool(m[2]), without_code)).split()
    )


def pdf_of(report):
    try:
        return report.content(".pdf")
    except MachineError as error:
        pytest.skip(str(error))


def pdf_pages(content):
    with pypdfium2.PdfDocument(content) as document:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def reseal(folder, edit):
    """Edits an archived evaluation and makes the checksums fit, as someone who can write there could."""
    stored = Path(folder, "evaluation.json")
    saved = json.loads(stored.read_bytes())
    edit(saved)
    stored.write_text(json.dumps(saved))
    files = [Path(folder, name) for name in ("report.html", "report.pdf", "evaluation.json")]
    sums = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    Path(folder, "SHA256SUMS").write_text("".join(sums))
