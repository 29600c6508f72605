import shutil

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import reportgen
from reportgen import InputError
from reportgen.reading.formats import engines
from tests.gallery import changed, many_classes, model, noise, stacked
from tests.support import ANSWER, QUICK_JAVA, ROWS, answer_in

ACTUAL, SCORE = (list(column) for column in zip(*ROWS, strict=True))
COLUMNS = {"actual": ACTUAL, "score": SCORE}
MATRIX = np.column_stack([1 - np.array(SCORE), SCORE])
WORDS = ["stay" if not actual else "leave" for actual in ACTUAL]


@pytest.mark.parametrize(
    "frame",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).astype({"actual": "category", "score": "Float64"}).assign(junk=[{}, 1] * 4),
        pd.DataFrame({"actual": [1, "0", True, 0.0, "1", 0, 0, 0], "score": SCORE}),
        pd.DataFrame(MATRIX).assign(y=ACTUAL),
        pl.DataFrame(COLUMNS).with_columns(pl.col("actual").cast(pl.String).cast(pl.Categorical)),
        pl.LazyFrame(COLUMNS).with_columns(pl.col("actual").cast(pl.String)),
        pa.table(COLUMNS),
        duckdb.from_arrow(pa.table(COLUMNS)).select("actual, score::decimal(4, 2) as score"),
    ],
    ids=lambda frame: type(frame).__module__,
)
def test_frames(frame):
    assert answer_in(reportgen.evaluate(frame).metrics) == ANSWER


@pytest.mark.parametrize(
    "arrays",
    [
        {"y_true": ACTUAL, "y_score": SCORE},
        {"y_true": np.array(ACTUAL, bool), "y_score": MATRIX, "positive": True},
        {"y_true": pd.Series(ACTUAL), "y_score": MATRIX[:, 1:].astype(np.float32)},
        {"y_true": pl.Series(ACTUAL), "y_score": MATRIX.tolist()},
        {"y_true": WORDS, "y_score": MATRIX[:, ::-1], "positive": "leave"},
        {"y_true": WORDS, "y_score": MATRIX, "positive": "leave", "classes": ["stay", "leave"]},
        {"y_true": WORDS, "y_score": pd.DataFrame(MATRIX, columns=["stay", "leave"]), "positive": "leave"},
        {"y_true": WORDS, "y_score": pd.DataFrame(MATRIX, columns=["p_stay", "p_leave"]), "positive": "leave"},
        {"y_true": [*ACTUAL, None], "y_score": [*SCORE, 0.5]},
    ],
)
def test_arrays(arrays):
    assert answer_in(reportgen.evaluate(**arrays).metrics) == ANSWER


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"y_true": pd.Series(ACTUAL), "y_score": pd.Series(SCORE)[::-1]}, "indexes"),
        ({"y_true": ACTUAL, "y_score": SCORE[1:]}, "y_true has 8, y_score has 7"),
        ({"y_true": WORDS, "y_score": np.full((8, 3), 1 / 3)}, "classes="),
        ({"y_true": ACTUAL}, "y_score="),
        ({"y_true": [], "y_score": []}, "no data rows"),
        ({"data": COLUMNS, "segment": pd.Series(WORDS)}, "not a Series"),
        ({"data": 3}, "Cannot evaluate"),
        ({"data": COLUMNS, "treshold": 0.3}, 'Did you mean "threshold"'),
    ],
)
def test_bad_arrays(arrays, message):
    with pytest.raises(InputError, match=message):
        reportgen.evaluate(**arrays)


def test_bins_periods_and_dates_are_segments_by_their_names():
    frame = pd.DataFrame(model(90)).assign(day=pd.date_range("2024-01-01", periods=90))
    frame = frame.assign(month=frame.day.dt.to_period("M"), band=pd.cut(np.arange(90), [-1, 44, 99]))
    found = reportgen.evaluate(frame, segment=["day", "month", "band"], time="none").metrics
    assert [found[f"segment/{name}/rows"] for name in ("day/2024-02", "month/2024-02", "band/(-1, 44]")] == [29, 29, 45]
    frame.drop(columns="band").to_parquet("periods.parquet")
    with pytest.raises(InputError, match="as text"):
        reportgen.evaluate("periods.parquet", segment="month")


def test_logits_and_confidences_of_many_classes():
    data = many_classes(3, 300)
    actual, shares = data["actual"], np.array(list(data.values())[1:])
    logits = {f"logit_kind {index}": np.log(column) + noise(data) * 9 for index, column in enumerate(shares)}
    assert reportgen.evaluate({"actual": actual} | logits).metrics == approx(reportgen.evaluate(data).metrics)
    predicted = np.char.add("kind ", shares.argmax(axis=0).astype(str))
    found = reportgen.evaluate(
        {"y": actual, "y_pred": predicted, "score": shares.max(axis=0)}, positive="kind 1"
    ).metrics
    assert (found["auc"], found["flagged"]) == (None, (predicted == "kind 1").sum())


def test_the_other_inputs_can_be_frames():
    scores = pd.DataFrame({"id": range(8), "score": SCORE})
    others = {
        "truth": {"id": list(range(8)), "actual": ACTUAL},
        "train": pl.DataFrame(COLUMNS),
        "baseline": scores[::-1],
    }
    found = reportgen.evaluate(scores, **others).metrics
    assert (answer_in(found), found["train/auc"], found["auc_difference"]) == (ANSWER, approx(0.8), 0)


@pytest.fixture(scope="module")
def spark():
    if not shutil.which("java"):
        pytest.skip("needs Java")
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.driver.extraJavaOptions", QUICK_JAVA)
    session = builder.config("spark.driver.host", "127.0.0.1").config("spark.sql.shuffle.partitions", "1").getOrCreate()
    yield session
    session.stop()


@pytest.fixture(params=["duckdb", "spark"])
def in_engine(request, tmp_path):
    """Writes columns to Parquet, and gives the engine's frame of that file, and the file."""

    def opened(columns):
        path = tmp_path / "rows.parquet"
        pd.DataFrame(columns).to_parquet(path)
        read = duckdb.read_parquet if request.param == "duckdb" else request.getfixturevalue("spark").read.parquet
        return read(str(path)), path

    return opened


@pytest.mark.xdist_group("spark")
def test_an_engine_gives_the_files_numbers(in_engine):
    data = stacked("split", train=model(500), test=model(700, seed=1))
    data = changed(
        data, score=lambda d: np.where(noise(d) < 0.01, np.nan, d["score"].round(3)), w=lambda d: noise(d, 1)
    )
    frame, path = in_engine(
        data | {"old": noise(data, 3).round(1), "shop.name": np.where(noise(data, 2) < 0.4, "a", "b")}
    )
    options = {"segment": "shop.name", "cost_ratio": 0.3, "weight": "w", "baseline_score": "old"}
    found, expected = (reportgen.evaluate(each, **options).metrics for each in (frame, path))
    assert found == approx(expected)


@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize(
    ("in_engine", "scale", "direction"),
    [
        ("spark", lambda score: score, "higher"),
        ("duckdb", lambda score: 1 - score[::-1], "higher"),
        ("duckdb", lambda score: 100 * np.log(score), "higher"),
        ("duckdb", lambda score: 1 - score, "lower"),
    ],
    indirect=["in_engine"],
)
def test_rounding_in_the_engine_stays_within_its_stated_bound(in_engine, scale, direction, monkeypatch):
    monkeypatch.setattr(engines, "MOST_COLLECTED", 70_000)
    data = changed(model(90_000, 0.002, 2), score=lambda d: scale(d["score"]))
    frame, path = in_engine(data)
    report = reportgen.evaluate(frame, optimize="f1", direction=direction)
    exact = reportgen.evaluate(path, threshold=report.metrics["threshold"], direction=direction).metrics
    bound = report.evaluation.results.rounding_error
    assert abs(report.metrics["auc"] - exact["auc"]) <= bound < 1e-4
    assert (report.metrics["tp"], report.metrics["fp"]) == (exact["tp"], exact["fp"])
    assert b"moves the AUC by at most" in report.content(".html")


def test_the_callers_arrays_stay_as_they_were():
    actual, score = np.array([False, True, False, True, True]), np.array([0.2, 0.9, 0.4, 0.4, 0.7])
    reportgen.evaluate(y_true=actual, y_score=score)
    assert (actual.tolist(), score.tolist()) == ([False, True, False, True, True], [0.2, 0.9, 0.4, 0.4, 0.7])
