import errno
import hashlib
import json
import os
import random
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen import InputError, MachineError
from reportgen.delivery.archive import changed_files
from tests.gallery import model, report_of
from tests.support import COMMAND, ROOT, page_text

STORE = ["--archive", "store", "--model", "churn", "--sections", "verdict", "--model-version"]
FOLDER = Path("store/churn/1")


@pytest.fixture(autouse=True)
def predictions(in_empty_folder):
    for name, seed in (("a.csv", 0), ("b.csv", 1)):
        pd.DataFrame(model(300, seed=seed)).to_csv(name, index=False)


def contents():
    return {path: path.read_bytes() for path in Path("store").rglob("*") if path.is_file()}


def test_a_version_is_stored_once_and_never_overwritten(cli, write):
    stored = ["report", "a.csv", "--model-file", write(b"weights", "model.bin"), *STORE, "1"]
    assert "Archived in" in cli(*stored).out
    before = contents()
    assert sorted(path.name for path in before) == ["SHA256SUMS", "evaluation.json", "report.html", "report.pdf"]
    sources = json.loads(before[FOLDER / "evaluation.json"])["reading"]["sources"]
    assert sources["model"]["sha256"] == hashlib.sha256(b"weights").hexdigest()
    assert sources["predictions"]["sha256"] == hashlib.sha256(Path("a.csv").read_bytes()).hexdigest()
    assert "Already archived" in cli(*stored).out
    for other in (
        ["report", "b.csv", *stored[2:]],
        [*stored, "--threshold", "0.3"],
        ["report", "a.csv", "-o", FOLDER / "report.html"],
    ):
        refused = cli(*other)
        assert refused.code == 2 and "never overwritten" in refused.err
    assert contents() == before


@pytest.mark.parametrize("name", ["..", "../x", "/tmp/x", "a/b", "a\\b", ".hidden", "x.", "NUL", "a\nb", "c:x"])
def test_names_cannot_escape(name):
    for names in ({"model": name, "model_version": "1"}, {"model": "m", "model_version": name}):
        with pytest.raises(InputError, match="names a folder"):
            reportgen.evaluate("a.csv", archive="store", **names)
    assert not Path("store").exists()


def test_verify(cli, write):
    cli("report", "a.csv", "--train", "b.csv", "--optimize", "f1", *STORE, "1")
    assert cli("verify", FOLDER).code == 0
    assert "--train" in cli("verify", FOLDER, "--predictions", "a.csv").err
    assert cli("verify", FOLDER, "--predictions", "a.csv", "--train", "b.csv").code == 0
    other = cli("verify", FOLDER, "--predictions", "b.csv", "--train", "b.csv")
    assert other.code == 3 and "other numbers" in other.out
    with (FOLDER / "report.pdf").open("ab") as file:
        file.write(b" ")
    assert cli("verify", FOLDER)[:2] == (3, "FAILED: report.pdf has changed.\n")


KILLED_AT_SYNC = """
import os, signal, sys, itertools
from reportgen.cli.parser import main
calls = itertools.count(1)
os.fsync = lambda _: next(calls) == int(sys.argv[1]) and os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[2:])
"""


@pytest.mark.parametrize(("sync", "is_stored"), [(1, False), (5, False), (6, True)])
def test_a_killed_run_leaves_a_whole_version_or_none(cli, sync, is_stored, pango):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_SYNC, str(sync), "report", "a.csv", *STORE, "1"])
    assert killed.returncode == -signal.SIGKILL
    assert FOLDER.exists() == is_stored
    assert cli("report", "a.csv", *STORE, "1").code == cli("verify", FOLDER).code == 0
    assert "1 archived version," in page_text(Path(cli("history", "store", "-o", "h.html").out.split()[1]).read_text())


def test_a_full_disk_leaves_nothing(monkeypatch):
    report = reportgen.evaluate("a.csv", model="churn", model_version="1")
    for ending in (".html", ".pdf", ".md"):
        report.content(ending)
    Path("old.html").write_text("kept")
    # The kernel refuses to let a file grow, part-way through a write, as it does on a full disk.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        for attempt in (lambda: report.archive("store"), lambda: report.save("new.md", "old.html")):
            with pytest.raises(MachineError, match=os.strerror(errno.EFBIG)):
                attempt()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert sorted(path.name for path in Path().rglob("*")) == ["a.csv", "b.csv", "churn", "old.html", "store"]
    assert Path("old.html").read_text() == "kept"


def test_of_racing_runs_one_wins_whole(pango):
    runs = [
        subprocess.Popen([*COMMAND, "report", name, *STORE, "1", "-o", "r.md"])
        for name in ("a.csv", "b.csv", "a.csv", "b.csv")
    ]
    assert [run.wait() for run in runs] in ([0, 2, 0, 2], [2, 0, 2, 0])
    assert changed_files(FOLDER) == []
    assert list(FOLDER.parent.iterdir()) == [FOLDER]


def test_history_says_when_the_test_data_changed(cli):
    pd.DataFrame(model(400)).to_csv("c.csv", index=False)
    for version, name in (("1", "a.csv"), ("2", "b.csv"), ("3 b", "c.csv"), ("4", "c.csv")):
        cli("report", name, "--require", "auc>=0.99", *STORE, version)
    Path("store/churn/4/evaluation.json").write_text("{}")
    assert cli("history", "store/churn", "-o", "out/h.html", "-o", "h.pdf").code == 0
    html = Path("out/h.html").read_text()
    assert 'href="../store/churn/3%20b/report.html"' in html
    for said in ("2 different sets of data", "missed: auc>=0.99", "checksums: 4."):
        assert said in page_text(html)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/saved").glob("format-*")), ids=lambda path: path.name)
def test_files_saved_by_earlier_releases_open_whole(path):
    report = reportgen.load(path)
    expected = json.loads((ROOT / "tests/saved/expected.json").read_text())[path.name]
    assert {name: report.metrics[name] for name in expected} == expected
    if path.suffix == ".json":
        assert json.loads(report.content(".json")) == json.loads(path.read_text())
    assert report.verdict in page_text(report.content(".html").decode())


def test_saved_evaluations_are_not_trusted(cli, write):
    saved = json.loads(report_of("no options").content(".json"))
    for change, message in [
        ({"format": 2, "results": "another shape"}, "Upgrade"),
        ({"logo": "file:///etc/hostname"}, "damaged"),
        ({"settings": {"templates": "/tmp"}}, "damaged"),
        ({"settings": {"colour": "red}</style>"}}, "damaged"),
        ({"findings": [{"code": "__class__", "severity": "note", "evidence": {}}]}, "damaged"),
    ]:
        result = cli("render", write(json.dumps(saved | change), "saved.json"), "-o", "r.html")
        assert result.code == 2 and message in result.err
    for content in (b"", b"[1]", b'{"auc": 0.8}', b"%PDF-1.7 broken"):
        assert cli("render", write(content, "saved.pdf"), "-o", "r.html").code == 2
    assert not Path("r.html").exists()


def test_damage_to_a_saved_evaluation_gives_a_report_or_our_own_error(write):
    generator, content, outcomes = random.Random(0), report_of("production").content(".json"), set()
    for _ in range(60):
        saved = node = json.loads(content)
        while True:
            key = (
                generator.choice(list(node) if isinstance(node, dict) else range(len(node)))
                if node is not saved
                else "results"
            )
            if not (isinstance(node[key], dict | list) and node[key]) or generator.random() < 0.2:
                break
            node = node[key]
        node[key] = generator.choice([None, [], {}, -1, 0, 1e300, "<x>"])
        try:
            outcomes.add(b"<x>" in reportgen.load(write(json.dumps(saved), "saved.json")).content(".html"))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {False, "refused"}
