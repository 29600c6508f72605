"""What release 2.0.0 wrote stands in tests/saved/format-2/, and must open, render, verify and apply for good."""

import hashlib
import json
import shutil
import tomllib
import warnings
from pathlib import Path

import pytest

import reportgen
from reportgen.delivery.archive import store
from reportgen.evaluation.saving import read_saved
from tests.support import ROOT, page_text

SAVED = ROOT / "tests/saved/format-2"
RUNS = {name: line.split() for name, line in tomllib.loads((SAVED / "runs.toml").read_text("utf-8")).items()}
# That release wrote this default out.
DEFAULTS = {"threshold_from": "same-rule"}
LISTS = json.loads((SAVED / "lists.json").read_bytes())


def holds(whole, part):
    """Whether everything that was stored is still there."""
    if isinstance(part, dict):
        return all(holds(whole.get(key, DEFAULTS.get(key, "lost")), value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", RUNS)
def test_it_opens_whole_and_renders(name):
    report, stored = reportgen.load(SAVED / f"{name}.json"), json.loads((SAVED / f"{name}.json").read_bytes())
    assert holds(json.loads(report.content(".json")), stored | {"format": report.evaluation.format})
    assert holds(report.metrics, json.loads((SAVED / f"{name}.metrics").read_bytes()))
    assert report.action == LISTS[name]["action"] and report.verdict in page_text(report.content(".html").decode())
    assert "chances" not in report.tables


@pytest.mark.parametrize("name", RUNS)
def test_its_rule_gives_the_list_that_it_gave(name):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        listed = reportgen.load(SAVED / f"{name}.json").apply(SAVED / RUNS[name][0])
    assert "".join(decision[0] for decision in listed["decision"].to_pylist()) == LISTS[name]["decisions"]
    assert hashlib.sha256(str(listed.column(0).to_pylist()).encode()).hexdigest()[:16] == LISTS[name]["order"]
    assert "chance" not in listed.column_names


def verified(cli, name, path=None):
    words = RUNS[name]
    files = [SAVED / word for word in words[: next((n for n, word in enumerate(words) if word[0] == "-"), None)]]
    baseline = ["--baseline", SAVED / words[words.index("--baseline") + 1]] if "--baseline" in words else []
    predictions = [each for file in files for each in ("--predictions", file)]
    return cli("verify", path or SAVED / f"{name}.json", *predictions, *baseline)


@pytest.mark.parametrize("name", RUNS)
def test_it_verifies_as_far_as_the_methods_are_the_same(cli, name):
    result = verified(cli, name)
    assert result.code == 0 and "stored metrics whose method has not changed" in result.out, result.out + result.err
    assert "NOT CHECKED: As computed by reportgen 2.0.0" in result.out
    assert ("; threshold, tp, fp" in result.out) == ("amount" in RUNS[name])


@pytest.mark.parametrize(
    ("name", "metric"), [("amounts", "auc"), ("offer", "gain"), ("stopped", "tp"), ("many", "mcc")]
)
def test_an_edit_is_still_found(cli, write, name, metric):
    saved = json.loads((SAVED / f"{name}.json").read_bytes())
    saved["models"][0]["results"]["test"]["metrics"][metric]["value"] *= 1.01
    result = verified(cli, name, write(json.dumps(saved), "saved.json"))
    assert result.code == 3 and f"other numbers: {metric}" in result.out


def test_every_kind_appears_in_a_history_beside_a_new_version(cli):
    shutil.copytree(SAVED / "archive", "store")
    arguments = [
        "--score",
        "score",
        "--cost-fp",
        20,
        "--cost-fn",
        100,
        "--require",
        "auc>=0.8",
        "--sections",
        "verdict",
    ]
    again = ["report", SAVED / "two.csv", *arguments, "--model", "churn", "--archive", "store", "--model-version"]
    assert "Already archived" in cli(*again, "1").out and cli(*again, "2").code == 0
    assert "not clearly better or worse than version 1.\nGain" in cli("history", "store", "-o", "h.html").out.replace(
        " It meets its target.", ""
    )
    for number, name in enumerate(RUNS, 3):
        content = (SAVED / f"{name}.json").read_bytes()
        versioned = reportgen.load(SAVED / f"{name}.json", model="churn", model_version=str(number)).evaluation
        store(Path("store"), versioned, lambda ending, content=content: content if ending == ".json" else b"")
        assert f"Version {number} " in cli("history", "store", "-o", "h.html").out
    assert read_saved(Path("store/churn/1/report.pdf")).methods == 2
