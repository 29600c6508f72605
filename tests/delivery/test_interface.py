"""reportgen as a guest in somebody else's process."""

import pickle
import subprocess
import sys
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError, MachineError, pipeline
from reportgen.settings.keywords import Keywords, LookKeywords, MailKeywords
from reportgen.settings.options import LOOK, MAIL, OPTIONS
from tests.gallery import many_classes, model
from tests.support import ROOT, csv_of, pdf_pages


def test_the_typed_keywords_are_the_options():
    hints = typing.get_type_hints(Keywords)
    assert hints.keys() == OPTIONS.keys()
    for keywords, group in ((LookKeywords, LOOK), (MailKeywords, MAIL)):
        assert keywords.__annotations__.keys() == {name for name in OPTIONS if OPTIONS[name].help.group == group}
    for name, option in OPTIONS.items():
        assert (
            option.repeats or not option.choices or typing.get_args(typing.get_args(hints[name])[0]) == option.choices
        )
    assert typing.get_type_hints(reportgen.evaluate)["options"] == typing.Unpack[Keywords]


def test_a_used_report_pickles():
    report = reportgen.evaluate(model(300), cost_ratio=0.2)
    before = (report.verdict, report.metrics, report.findings, report.action, report.content(".html"))
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.verdict, copy.metrics, copy.findings, copy.action, copy.content(".html")) == before


def test_threads_get_their_own_reports_and_leave_the_process_alone():
    def written(language):
        report = reportgen.evaluate(model(300), title=f"Run {language}", language=language, sections="verdict")
        return pdf_pages(report.content(".pdf"))[0], report.verdict

    streams, languages = (sys.stdout, sys.stderr), ["en", "de", "fr"]
    with ThreadPoolExecutor(3) as pool:
        pages, verdicts = zip(*pool.map(written, languages), strict=True)
    assert (sys.stdout, sys.stderr) == streams
    assert all(f"Run {language}" in page for language, page in zip(languages, pages, strict=True))
    assert list(verdicts) == [reportgen.evaluate(model(300), language=each).verdict for each in languages]


def test_a_critical_finding_blocks_until_it_is_accepted():
    few = {"y_true": [1, 0, 1, 0], "y_score": [0.9, 0.2, 0.8, 0.1], "require": "auc>=0.8"}
    blocked = reportgen.evaluate(**few)
    assert [gate.met for gate in blocked.gates] == [True] and not blocked.passed and blocked.action == "more-data"
    codes = [finding.code for finding in blocked.findings if finding.severity == "critical"]
    assert reportgen.evaluate(**few, accept=dict.fromkeys(codes, "a smoke test")).passed


def test_several_models_as_a_list_or_a_dict():
    good, poor = ({"id": range(600)} | model(600, separation=each) for each in (2, 0.7))
    for name, data in (("good", good), ("poor", poor)):
        pd.DataFrame(data).to_csv(f"{name}.csv", index=False)
    for report in (
        reportgen.evaluate(["poor.csv", "good.csv"]),
        reportgen.evaluate({"poor": pd.DataFrame(poor), "good": "good.csv"}),
        reportgen.evaluate(y_true=good["actual"], y_score={"poor": poor["score"], "good": good["score"]}),
    ):
        assert report.metrics["auc"] == report.metrics["model/good/auc"] > report.metrics["model/poor/auc"]


def test_classes_may_be_an_estimators_array():
    data = many_classes(3, 300)
    matrix = np.column_stack([data[f"prob_kind {index}"] for index in (2, 0, 1)])
    report = reportgen.evaluate(y_true=data["actual"], y_score=matrix, classes=np.array(["kind 2", "kind 0", "kind 1"]))
    assert report.metrics["accuracy"] == reportgen.evaluate(data).metrics["accuracy"]


def test_another_language_drops_the_nouns_and_no_number_can_change():
    reportgen.evaluate(model(300), case_noun="customer").save("r.json")
    assert reportgen.load("r.json", language="en").evaluation.settings.case_noun == "customer"
    assert reportgen.load("r.json", language="de").evaluation.settings.case_noun is None
    assert reportgen.load("r.json", language="es", case_noun="cliente").evaluation.settings.case_noun == "cliente"
    Path("s.toml").write_text('case_noun = "customer"')
    for language, noun in (("en-GB", "customer"), ("de", None)):
        assert reportgen.evaluate(model(300), config="s.toml", language=language).evaluation.settings.case_noun == noun
    with pytest.raises(InputError, match="only be given another look"):
        reportgen.load("r.json", threshold=0.2)


@pytest.mark.parametrize(
    ("error", "named"),
    [(MemoryError(), "memory"), (RuntimeError("can't start new thread"), "thread"), (OSError(28, "Full"), "space")],
)
def test_a_shortage_is_the_machines_fault(cli, write, monkeypatch, error, named):
    def fail(*_):
        raise error

    monkeypatch.setattr(pipeline, "evaluation_of", fail)
    with pytest.raises(MachineError, match=named):
        reportgen.evaluate(model(100))
    result = cli("metrics", write(csv_of()))
    assert result.code == 1 and named in result.err


def test_python_imports_pandas_only_for_tables():
    program = f"""
import sys, reportgen
report = reportgen.evaluate({str(ROOT / "sample_data/churn.csv")!r}, segment="contract")
report.save("r.html", "r.xlsx")
report.apply({str(ROOT / "sample_data/churn.csv")!r}, output="list.csv")
assert "pandas" not in sys.modules
assert len(report.tables["segments"]) == 3
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
