import errno
import hashlib
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen import InputError, MachineError
from reportgen.evaluation.checksums import checked
from tests.gallery import model
from tests.support import COMMAND, reseal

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


def test_verify_rechecks_the_targets_and_the_verdict(cli):
    assert cli("report", "a.csv", "--require", "auc>=0.99", *STORE, "1").code == 3
    stored = contents()
    for edit, named in [
        (lambda saved: saved["gates"][0].update(met=True), "otherwise: gates"),
        (lambda saved: saved.update(passed=True), "otherwise: passed"),
        (lambda saved: saved["verdict"].update(action="use"), "otherwise: verdict"),
        (lambda saved: saved["models"][0]["results"]["test"]["metrics"]["auc"].update(value=0.99), "numbers: auc."),
        (lambda saved: saved["models"][0]["results"]["points"]["tp"].reverse(), "numbers: results/points/tp."),
    ]:
        reseal(FOLDER, edit)
        result = cli("verify", FOLDER, "--predictions", "a.csv")
        assert result.code == 3 and named in result.out
        (FOLDER / "evaluation.json").write_bytes(stored[FOLDER / "evaluation.json"])
    reseal(FOLDER, lambda saved: saved.update(methods=99))
    assert "Upgrade" in cli("verify", FOLDER, "--predictions", "a.csv").err


def without_kappa(part):
    """As a release that did not have this metric would have saved it."""
    if isinstance(part, dict):
        part.pop("kappa", None)
    if isinstance(part, list):
        part[:] = [each for each in part if not (isinstance(each, dict) and each.get("goal") == "kappa")]
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else []:
        without_kappa(inner)


@pytest.mark.parametrize("data", ["a.csv", model(300)], ids=["file", "frame"])
def test_a_metric_added_since_is_no_damage(cli, data):
    given = {"archive": "store", "model": "churn", "model_version": "1", "sections": "verdict"}
    reportgen.evaluate(data, **given)
    reseal(FOLDER, without_kappa)
    before = contents()
    assert "kappa" not in reportgen.load(FOLDER).metrics and "kappa" in reportgen.evaluate(data, **given).metrics
    assert cli("verify", FOLDER, "--predictions", "a.csv").code == 0
    assert cli("render", FOLDER, "--sections", "verdict,errors,threshold,measures", "-o", "r.html").code == 0
    with pytest.raises(InputError, match="different evaluation"):
        reportgen.evaluate(model(300, seed=1), **given)
    assert contents() == before


def test_several_files_are_verified_under_any_names(cli):
    for name, seed in (("a.csv", 0), ("b.csv", 1)):
        pd.DataFrame({"id": range(300)} | model(300, seed=seed)).to_csv(name, index=False)
    cli("report", "a.csv", "b.csv", "-o", "r.json")
    Path("a.csv").rename("z.csv")
    result = cli("verify", "--predictions", "b.csv", "--predictions", "z.csv", "r.json")
    assert result.code == 0 and "predictions/a file has the recorded hash" in result.out


def test_an_archive_that_fails_its_checksums_is_refused_everywhere(cli):
    cli("report", "a.csv", *STORE, "1")
    stored = FOLDER / "evaluation.json"
    auc = str(reportgen.load(FOLDER).metrics["auc"])
    stored.write_text(stored.read_text().replace(auc, "0.99"))
    for path in (FOLDER, stored, FOLDER / "report.pdf"):
        for command in (
            ["render", path, "-o", "r.html"],
            ["metrics", path],
            ["send", path, "--to", "a@example.com", "--draft", "r.eml"],
            ["apply", path, "b.csv", "-o", "r.csv"],
            ["metrics", "b.csv", "--baseline", path],
        ):
            result = cli(*command)
            assert result.code == 2 and "evaluation.json has changed" in result.err
    (FOLDER / "SHA256SUMS").unlink()
    with pytest.raises(InputError, match="no SHA256SUMS"):
        reportgen.load(FOLDER)
    assert not list(Path().glob("r.*"))


KILLED_AT_SYNC = """
import os, signal, sys, itertools
from reportgen.cli.main import main
calls = itertools.count(1)
os.fsync = lambda _: next(calls) == int(sys.argv[1]) and os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[2:])
"""


@pytest.mark.parametrize(("sync", "is_stored"), [(5, False), (6, True)])
def test_a_killed_run_leaves_a_whole_version_or_none(cli, sync, is_stored, pango):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_SYNC, str(sync), "report", "a.csv", *STORE, "1"])
    assert killed.returncode == -signal.SIGKILL
    assert FOLDER.exists() == is_stored
    assert cli("report", "a.csv", *STORE, "1").code == cli("verify", FOLDER).code == 0
    assert "no earlier version" in cli("history", "store", "-o", "h.html").out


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
        subprocess.Popen([*COMMAND, "report", name, *STORE, "1", "-o", "r.md"]) for name in ("a.csv", "b.csv", "a.csv")
    ]
    assert [run.wait() for run in runs] in ([0, 2, 0], [2, 0, 2])
    assert checked(FOLDER).problems == []
    assert list(FOLDER.parent.iterdir()) == [FOLDER]
