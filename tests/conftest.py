import gc
import json
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from reportgen import MachineError
from reportgen.cli.main import main
from reportgen.writers import pdf
from tests.support import ROOT


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def metrics(self):
        return json.loads(self.out)


def pytest_configure():
    # Or each worker, and each command that a test starts, would compile the same libraries again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False


def pytest_collection_finish():
    # Or each full collection of garbage would walk through all the libraries that the tests import.
    gc.freeze()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)


@pytest.fixture(autouse=True)
def skip_without_pango(monkeypatch):
    load = pdf.load_weasyprint

    def load_or_skip():
        try:
            return load()
        except MachineError:
            pytest.skip("needs Pango")

    monkeypatch.setattr(pdf, "load_weasyprint", load_or_skip)


@pytest.fixture
def pango(skip_without_pango):
    """For tests that make a PDF in another process."""
    pdf.load_weasyprint()


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def write():
    def written(content, name="in.csv", encoding="utf-8"):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return name

    return written


@pytest.fixture
def samples():
    return ROOT / "sample_data"


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    # The headless shell is the same engine, and opens a page in a third of the time.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
