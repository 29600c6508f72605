"""Runs the code in the docs, each page in a folder of its own. `.ci/run` runs the README's two set-up commands."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.settings.options import OPTIONS, flag
from reportgen.stats.catalogue import METRICS
from tests.support import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(name, languages):
    return re.findall(
        rf"^```({languages})\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def environment():
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_STEP_SUMMARY": "job.md",
        "MLFLOW_TRACKING_URI": Path("mlruns").resolve().as_uri(),
        "MLFLOW_ALLOW_FILE_STORE": "true",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "sh|python|yaml")])
def test_code_blocks_run(name, samples, pango):
    shutil.copytree(samples, "sample_data")
    for language, code in blocks(name, "sh|python|yaml"):
        code = "\n".join(re.findall(r"run: (.*)", code)) if language == "yaml" else code
        command = [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", code]
        run = subprocess.run(command, env=environment(), capture_output=True, text=True)
        assert run.returncode == 0, f"{code}\n{run.stderr[-1500:]}"
    if name == "pipeline.md":
        assert "AUC" in Path("job.md").read_text(encoding="utf-8")
        assert list(Path("mlruns").rglob("report.html")) and list(Path("mlruns").rglob("metrics/auc"))


def test_the_group_by_gives_the_files_numbers(samples):
    ((_, query),) = blocks("input.md", "sql")
    database = sqlite3.connect(":memory:")
    pd.read_csv(samples / "churn.csv").to_sql("predictions", database)
    counted = reportgen.evaluate(pd.read_sql(query, database), count="n", segment="contract").metrics
    database.close()
    assert counted == pytest.approx(reportgen.evaluate(samples / "churn.csv", segment="contract").metrics)


def test_the_query_gives_the_lists_chances(samples):
    ((_, query),) = blocks("apply.md", "sql")
    report, cases = reportgen.evaluate(samples / "credit.csv"), pd.DataFrame({"score": np.linspace(0, 1, 101)})
    database = sqlite3.connect(":memory:")
    cases.to_sql("cases", database)
    report.tables["chances"].to_sql("chances", database)
    found = pd.read_sql(query, database).sort_values("score").chance
    database.close()
    assert list(found) == pytest.approx(list(report.apply(cases).sort_values("score").chance))


def test_mlflow_gets_the_main_metrics_under_names_that_no_segment_changes():
    program = """import json, mlflow, pytest, reportgen
data = {"actual": [0, 1] * 50, "score": [0.2, 0.7, 0.6, 0.4] * 25, "age": ["<25"] * 100}
report = reportgen.evaluate(data, segment="age")
pytest.raises(reportgen.InputError, report.to_mlflow)
with mlflow.start_run() as run:
    report.to_mlflow()
data = mlflow.get_run(run.info.run_id).data
assert all(report.metrics[name] == value for name, value in data.metrics.items())
assert data.tags["reportgen.action"] == report.action
saved = mlflow.artifacts.download_artifacts(run.info.artifact_uri + "/evaluation/evaluation.json")
assert reportgen.load(saved).metrics == report.metrics
print(json.dumps(list(data.metrics)))"""
    run = subprocess.run([sys.executable, "-c", program], env=environment(), capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-1500:]
    logged = json.loads(run.stdout.splitlines()[-1])
    assert {"auc", "auc_low", "recall"} <= set(logged) and len(logged) < 30


def test_every_option_metric_and_finding_is_documented():
    options, metrics = (PAGES[name].read_text(encoding="utf-8") for name in ("options.md", "metrics.md"))
    judging = (ROOT / "reportgen/judging").rglob("*.py")
    codes = re.findall(r'Finding\(\s*"([a-z-]+)"', "".join(path.read_text("utf-8") for path in judging))
    assert [name for name in OPTIONS if not re.search(f"`{flag(name)}[ `]", options)] == []
    named = [name for name in METRICS if not re.search("_at_|_difference", name)] + codes
    assert codes and [name for name in named if f"`{name}`" not in metrics] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", PAGES[name].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []
