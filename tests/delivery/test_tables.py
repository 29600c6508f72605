import io

import numpy as np
import openpyxl
import pytest
from sklearn.metrics import confusion_matrix

import reportgen
from tests.gallery import many_classes, model

SHOPS = ['=HYPERLINK("x")', "<r><t>x</t></r>", "https://example.com", "007"]


@pytest.fixture(scope="module")
def data():
    rows = np.arange(2000)
    more = {"shop": np.array(SHOPS)[rows % 4], "day": np.array(["2026-01-05", "2026-02-05", "2026-03-05"])[rows % 3]}
    return model(2000) | more | {"old": model(2000, separation=1, seed=1)["score"], "fold": rows % 5}


@pytest.fixture(scope="module")
def report(data):
    given = {"score": "score", "baseline_score": "old", "segment": "shop", "time": "day", "review_capacity": 100}
    return reportgen.evaluate(data, cost_fp=20, cost_fn=100, currency="€", require="recall>=0.5", title="=1+1", **given)


def workbook(report):
    return openpyxl.load_workbook(io.BytesIO(report.content(".xlsx")))


def test_frames_hold_the_reports_numbers(report, data):
    tables, metrics = report.tables, report.metrics
    for row in tables["metrics"].itertuples():
        assert row.value == metrics[row.metric]
    for row in tables["segments"].itertuples():
        assert (row.auc, row.auc_low) == tuple(metrics[f"segment/shop/{row.segment}/{n}"] for n in ("auc", "auc_low"))
    for row in tables["thresholds"].iloc[1::10].itertuples():
        tn, fp, fn, tp = confusion_matrix(data["actual"], data["score"] >= row.threshold).ravel()
        assert (row.tp, row.fp, row.fn, row.tn, row.gain) == (tp, fp, fn, tn, 100 * tp - 20 * fp)
    assert tables["thresholds"].query("chosen").threshold.item() == metrics["threshold"]
    assert tables["confusion_matrix"].set_index("actual").loc["1", "predicted/0"] == metrics["fn"]
    assert tables["review"].cases.sum() == tables["periods"].rows.sum() == 2000
    assert list(tables["models"].role) == ["candidate", "baseline"]


def test_the_workbook_has_real_numbers_with_formats_and_no_formula(report):
    book = workbook(report)
    assert len(book.sheetnames) == len(report.tables) + 1
    values = {row[0].value: row[2] for row in book["Metrics"]}
    assert values["auc"].value == pytest.approx(report.metrics["auc"], rel=1e-15)
    formats = {name: values[name].number_format for name in ("recall", "gain", "rows", "threshold")}
    assert formats == {"recall": "0.0%", "gain": '"€"#,##0.00', "rows": "#,##0", "threshold": "General"}
    assert sorted(cell.value for cell in book["Segments"]["B"][1:]) == sorted(SHOPS)
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "b"} and not any(cell.hyperlink for cell in cells)
    assert report.verdict in [cell.value for cell in book["Verdict"]["A"]]


def test_headings_follow_the_language_and_keys_do_not(report):
    report.save("r.json")
    german = reportgen.load("r.json", language="de")
    assert "Segments" not in workbook(german).sheetnames
    assert {name: list(frame) for name, frame in german.tables.items()} == {
        name: list(frame) for name, frame in report.tables.items()
    }


def test_many_classes_and_several_models():
    first, second = many_classes(3, 600), many_classes(3, 600, separation=1)
    report = reportgen.evaluate({"a": first | {"id": range(600)}, "b": second | {"id": range(600)}}, min_confidence=0.7)
    tables = report.tables
    assert np.trace(tables["confusion_matrix"].iloc[:, 1:]) / 600 == pytest.approx(report.metrics["accuracy"])
    assert list(tables["models"].tied_with_best) == [True, False]
    assert report.metrics["answered"] in list(tables["answering"].answered)
    assert len(workbook(report).sheetnames) == len(tables) + 1
