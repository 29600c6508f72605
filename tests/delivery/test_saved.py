"""What release 1.0.0 wrote stands in tests/saved/, and must open, render, verify and be archived for good."""

import json
import random
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.evaluation.record import FORMAT, METHODS
from reportgen.evaluation.saving import encode, is_saved, read_saved
from tests.gallery import model
from tests.support import RELEASED, ROOT, csv_of, page_text, reseal

RUNS = {name: line.split() for name, line in tomllib.loads((RELEASED / "runs.toml").read_text("utf-8")).items()}
ARCHIVED = "--score score --cost-fp 20 --cost-fn 100 --require auc>=0.8 --sections verdict --model churn".split()  # noqa: SIM905
ACTIONS = {"baseline": "switch", "missed": "do-not-use", "one-class": "more-data", "plain": "use", "many": "use"}


@pytest.mark.parametrize("name", RUNS)
def test_format_1_keeps_every_figure_finding_and_verdict(name):
    path = RELEASED / f"{name}.json"
    report, stored = reportgen.load(path), json.loads(path.read_bytes())
    printed = json.loads(path.with_suffix(".metrics").read_bytes())
    assert {key: report.metrics.get(key, "absent") for key in printed} == printed
    migrated = json.loads(report.content(".json"))
    assert (migrated["format"], migrated["methods"]) == (FORMAT, 1)
    for part in ("created", "versions", "settings", "reading", "findings", "advice", "gates"):
        assert migrated[part] == stored[part]
    assert migrated["verdict"]["code"] == stored["verdict"]["code"]
    assert report.passed == (name != "missed")
    assert report.action == ACTIONS.get(name, report.action)
    assert report.verdict in page_text(report.content(".html").decode())
    assert report.tables["metrics"].set_index("metric").value["rows"] == printed["rows"]


@pytest.mark.parametrize("path", sorted((ROOT / "tests/saved").glob("format-1-*")), ids=lambda path: path.name)
def test_large_files_and_a_pdf_of_format_1_open(path):
    report = reportgen.load(path)
    expected = json.loads((ROOT / "tests/saved/expected.json").read_text())[path.name]
    assert {name: report.metrics[name] for name in expected} == expected
    assert report.verdict in page_text(report.content(".html").decode())


def test_the_explorers_points_are_migrated_to_the_production_cases():
    results = read_saved(RELEASED / "production.json").results
    points = results.points
    for index, point in (
        (points.chosen, results.decision.production),
        (points.named["top-of-list"], results.top_of_list.metrics),
    ):
        assert points.tp[index] * points.per_positive == pytest.approx(point["tp"].value)
        assert points.fp[index] * points.per_negative == pytest.approx(point["fp"].value)
        assert points.gain[index] == pytest.approx(point["gain"].value)


@pytest.mark.parametrize("name", RUNS)
def test_format_1_verifies_as_far_as_the_methods_are_the_same(cli, name):
    result = cli("verify", RELEASED / f"{name}.json", "--predictions", RELEASED / RUNS[name][0])
    assert result.code == 0 and "stored metrics whose method has not changed" in result.out, result.out
    assert "NOT CHECKED: As computed by reportgen 1.0.0" in result.out


@pytest.mark.parametrize(
    ("name", "edit", "named"),
    [
        ("plain", lambda saved: saved["results"]["test"]["metrics"]["auc"].update(value=0.99), "numbers: auc"),
        ("customers", lambda saved: saved["results"]["test"]["metrics"]["auc"].update(low=0.8), "numbers: auc_low"),
        ("production", lambda saved: saved["results"]["test"]["metrics"]["tp"].update(value=70), "numbers: tp"),
        ("many", lambda saved: saved["results"]["test"]["metrics"]["macro_f1"].update(value=0.9), "numbers: macro_f1"),
        ("missed", lambda saved: saved["gates"][0].update(met=True), "stored metrics: auc"),
        ("missed", lambda saved: saved["gates"][0].update(target=0.5, met=True), "stored metrics: auc"),
        ("missed", lambda saved: saved["gates"].clear(), "their number"),
        ("missed", lambda saved: saved["verdict"].update(code="usable"), "the verdict"),
    ],
)
def test_an_edit_to_format_1_is_still_found(cli, write, name, edit, named):
    saved = json.loads((RELEASED / f"{name}.json").read_bytes())
    edit(saved)
    result = cli("verify", write(json.dumps(saved), "saved.json"), "--predictions", RELEASED / RUNS[name][0])
    assert result.code == 3 and named in result.out, result.out


def test_a_file_that_is_now_read_better_is_not_damage(cli):
    result = cli("verify", RELEASED / "misread.json", "--predictions", RELEASED / "misread.csv")
    assert result.code == 0 and "reads them otherwise" in result.out and "may be wrong" in result.out
    assert cli("verify", RELEASED / "misread.json", "--predictions", RELEASED / "classes.csv").code == 3


def test_a_released_archive_is_left_alone_mailed_and_listed(cli):
    shutil.copytree(RELEASED / "archive", "store")
    before = {path: path.read_bytes() for path in Path("store").rglob("*.*")}
    again = ["report", RELEASED / "two.csv", *ARCHIVED, "--archive", "store", "--model-version"]
    assert "Already archived" in cli(*again, "1").out
    assert "--group differs" in cli(*again, "1", "--group", "none").err
    assert {path: path.read_bytes() for path in Path("store").rglob("*.*")} == before
    assert cli("verify", "store/churn/1", "--predictions", RELEASED / "two.csv").code == 0
    assert cli("send", "store/churn/1", "--to", "a@example.com", "--draft", "d.eml").code == 0
    assert cli(*again, "2").code == 0
    assert "Version 2 is not clearly better or worse than version 1" in cli("history", "store", "-o", "h.html").out


def test_a_frame_is_known_again_by_its_figures():
    frame = pd.read_csv(RELEASED / "two.csv")
    given = {"score": "score", "cost_fp": 20, "cost_fn": 100, "require": "auc>=0.8", "sections": "verdict"}
    given |= {"model": "churn", "model_version": "1", "archive": "store"}
    shutil.copytree(RELEASED / "archive", "store")
    reseal("store/churn/1", lambda saved: saved["reading"].update(sources={"predictions": {}}))
    assert reportgen.evaluate(frame, **given).evaluation.methods == METHODS
    assert reportgen.load("store/churn/1").evaluation.methods == 1
    with pytest.raises(InputError, match="already holds a different evaluation"):
        reportgen.evaluate(frame.assign(score=frame.old), **given)


def test_a_saved_evaluation_is_told_from_predictions(write):
    saved = json.loads((RELEASED / "plain.json").read_bytes())
    ours = [RELEASED / "plain.json", RELEASED / "archive/churn/1", RELEASED / "archive/churn/1/report.pdf"]
    ours.append(write(json.dumps(saved, sort_keys=True, indent=4), "sorted.json"))
    ours.append(write(encode(read_saved(ours[0]))[:5000], "cut.json"))
    others = [write(csv_of()), write('{"format": 1, "actual": 1, "score": 0.5}\n', "rows.json"), write("", "empty")]
    assert all(is_saved(Path(path)) for path in ours)
    assert not any(is_saved(Path(path)) for path in [*others, ".", "-", "absent.json"])
    with pytest.raises(InputError, match="cut short"):
        reportgen.load("cut.json")


def test_saved_evaluations_are_not_trusted(cli, write):
    saved = json.loads(reportgen.evaluate(model(300)).content(".json"))
    for change, message in [
        ({"format": FORMAT + 1, "models": "another shape"}, "Upgrade"),
        ({"format": 1}, "damaged"),
        ({"logo": "file:///logo.png"}, "damaged"),
        ({"settings": {"templates": "."}}, "damaged"),
        ({"settings": {"colour": "red}</style>"}}, "damaged"),
        ({"models": []}, "damaged"),
    ]:
        result = cli("render", write(json.dumps(saved | change), "saved.json"), "-o", "r.html")
        assert result.code == 2 and message in result.err
    for content in (b"", b"[1]", b'{"auc": 0.8}', b"%PDF-1.7 broken"):
        assert cli("render", write(content, "saved.pdf"), "-o", "r.html").code == 2
    assert not Path("r.html").exists()


@pytest.mark.parametrize("format", [1, FORMAT])
def test_damage_gives_a_report_or_our_own_error(write, format):
    path, generator, outcomes = RELEASED / "production.json", random.Random(0), set()
    content = path.read_bytes() if format == 1 else encode(read_saved(path))
    for _ in range(30):
        saved = node = json.loads(content)
        key = "results" if format == 1 else "models"
        while isinstance(node[key], dict | list) and node[key] and generator.random() > 0.1:
            node = node[key]
            key = generator.choice(list(node) if isinstance(node, dict) else range(len(node)))
        node[key] = generator.choice([None, [], {}, -1, 0, 1e300, "<x>"])
        try:
            outcomes.add(b"<x>" in reportgen.load(write(json.dumps(saved), "saved.json")).content(".html"))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {False, "refused"}
