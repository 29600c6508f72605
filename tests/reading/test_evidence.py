"""A guess that the rows contradict is asked about, and one that they bear out is not."""

import json
import shlex
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from pytest import approx

import reportgen
from reportgen import InputError
from reportgen.errors import Question
from reportgen.settings.capacity import limit_of
from reportgen.settings.combining import make_options
from tests.gallery import model
from tests.reading.support import read, rows_of, saved

TWO = pd.DataFrame(model(400)).round(4).sample(frac=1, random_state=0).reset_index(drop=True)
ILL, SAYS = (np.where(each, "sick", "well") for each in (TWO.actual, TWO.score > 0.5))
NAMES = np.array(["billing", "fault", "sales"])


def classified(classes, rows=600, strength=2.5, seed=0):
    generator = np.random.default_rng(seed)
    codes = generator.integers(classes, size=rows)
    odds = np.exp(generator.normal(size=(rows, classes)) + strength * np.eye(classes)[codes])
    return codes, odds / odds.sum(axis=1, keepdims=True)


def answered(data, **options):
    """The rows, once the question's own likely answer is given."""
    with pytest.raises(Question) as asked:
        read(data, **options)
    assert asked.value.likely
    return rows_of(data, **options | asked.value.likely)


@pytest.mark.parametrize("order", [[1, 0], [2, 0, 1], sorted(range(12), key=str)])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_vector_in_another_order(order, is_sorted):
    codes, shares = classified(len(order), rows=3000)
    frame = pd.DataFrame({"target": codes, "probabilities": shares[:, order].tolist()})
    rows = answered(frame.sort_values("target") if is_sorted else frame)
    top = rows.score > 0.5 if len(order) == 2 else rows.score.argmax(axis=0)
    assert np.mean(top == rows.outcome) == approx(np.mean(shares.argmax(axis=1) == codes))


@pytest.mark.parametrize("seed", range(30))
def test_a_poor_model_is_no_reason_to_ask(seed):
    classes, rows = [2, 3, 12][seed % 3], [25, 80, 600][seed // 10]
    codes, shares = classified(classes, rows, strength=[0, 0.5][seed % 2], seed=seed)
    assert len(rows_of({"target": codes, "probabilities": shares.tolist()}).outcome) == rows


def test_spark_states_its_order_in_a_column_of_any_name():
    codes, shares = classified(3)
    columns = {"grade": codes, "idx": 2.0 - codes, "rawPrediction": shares.tolist()}
    columns |= {"probability": shares[:, ::-1].tolist(), "prediction": 2.0 - shares.argmax(axis=1)}
    fields = [{"name": "idx", "metadata": {"ml_attr": {"vals": ["2", "1", "0"]}}}]
    metadata = {"org.apache.spark.sql.parquet.row.metadata": json.dumps({"fields": fields})}
    pyarrow.parquet.write_table(pa.table(columns, metadata=metadata), "in.parquet")
    for rows in (rows_of("in.parquet", label="grade"), answered(columns, label="grade")):
        assert (rows.score.tolist(), rows.predicted.tolist()) == (shares.T.tolist(), shares.argmax(axis=1).tolist())


@pytest.mark.parametrize("name", ["prediction_score", "score"])
def test_the_other_class_s_probability_is_asked_about(name):
    frame = pd.DataFrame({"target": ILL, "prediction_label": SAYS, name: 1 - TWO.score})
    assert answered(frame, positive="sick").score == approx(TWO.score)
    assert rows_of(frame, positive="well", score_kind="probability").score == approx(1 - TWO.score)
    report = reportgen.evaluate(frame, positive="sick", score_kind="other-class", threshold=0.5)
    assert report.apply({name: [0.9, 0.2]}).to_pydict()[name] == [0.2, 0.9]


def test_a_score_s_name_says_which_class_it_is_for():
    frame = pd.DataFrame({"true_label": ILL, "predicted_label": SAYS, "mean_prob_sick": TWO.score})
    assert rows_of(frame, positive="well").score == approx(1 - TWO.score)
    assert rows_of(frame, positive="well", direction="lower").score == approx(TWO.score)
    listed = reportgen.evaluate(frame, positive="well").apply(frame[["mean_prob_sick"]])
    assert listed.mean_prob_sick.is_monotonic_increasing
    with pytest.raises(InputError, match=r"by its name.* low where that class is predicted"):
        read(frame.assign(mean_prob_sick=1 - TWO.score), positive="sick")
    negated = pd.DataFrame({"actual": ILL, "prob_not_sick": 1 - TWO.score, "pred_0": TWO.score})
    assert rows_of(negated, positive="well", score="prob_not_sick").score == approx(1 - TWO.score)
    assert rows_of(negated.assign(actual=TWO.actual), score="pred_0").score == approx(TWO.score)


def test_sas_s_level_is_not_about_a_column_that_names_its_class():
    frame = pd.DataFrame({"y": TWO.actual, "IP_0": 1 - TWO.score, "IP_1": TWO.score, "_LEVEL_": 0})
    for column in ("IP_0", "IP_1"):
        assert rows_of(frame, score=column).score == approx(TWO.score)


@pytest.mark.parametrize("options", [{}, {"positive": "billing"}])
def test_predicted_classes_under_an_unknown_heading_are_offered(options):
    codes, shares = classified(3)
    top = shares.argmax(axis=1)
    rows = answered({"true_label": NAMES[codes], "diagnosis": NAMES[top], "confidence": shares.max(axis=1)}, **options)
    assert rows.predicted.tolist() == (top == 0 if options else top).tolist()


@pytest.mark.parametrize("column", ["bad_loan", "status"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_feature_that_is_named_like_an_outcome(column, is_sorted):
    data = pd.DataFrame(model(4000)).sample(frac=1, random_state=0).rename(columns={"actual": column})
    data["default"] = np.random.default_rng(0).choice(["no", "yes"], 4000)
    data = data.sort_values(column) if is_sorted else data
    with pytest.raises(Question, match=f'the score fits "{column}" far better') as asked:
        read(saved(data))
    assert asked.value.likely == ({"label": column} if column == "bad_loan" else {})
    assert rows_of(data, label="default").outcome.tolist() == data.default.eq("yes").tolist()


def test_a_confidence_is_noticed_where_positives_are_rare():
    rare = model(3000, 0.1)
    top = np.maximum(rare["score"], 1 - rare["score"])
    rows = answered({"actual": rare["actual"], "score": top, "outcome_2": (rare["score"] > 0.5) * 1})
    assert rows.score == approx(rare["score"])


def test_a_threshold_on_high_scores_is_no_predicted_class_of_a_confidence():
    high = TWO.assign(score=0.55 + 0.4 * TWO.score, approved=TWO.score > 0.4)
    assert rows_of(high).score == approx(high.score)


def test_a_feature_that_drives_the_score_is_no_outcome():
    frame = TWO.rename(columns={"actual": "churn"}).assign(monthly=TWO.score > 0.3)
    assert read(frame).reading.columns["label"] == ["churn"]


def test_a_row_of_data_is_never_the_header(write):
    rows = [f"{'Obs' if n % 3 == 2 else 'Lev'},{'' if n % 2 else 2},{n % 2},{n % 7}" for n in range(60)]
    with pytest.raises(InputError, match=r'The columns are .*"status"'):
        read(write("\n".join(["rx,nodes,status,risk", *rows])))
    with pytest.raises(InputError, match="ARFF"):
        read(write("% A run\n@RELATION run\n\n@ATTRIBUTE actual {0,1}\n@DATA\n0\n"))


def test_all_that_is_missing_is_asked_at_once_with_a_command_that_works(cli):
    name = saved(pd.DataFrame({"how it went": ILL, "age": TWO.index, "points": TWO.score}), "my file.csv")
    asked = cli("metrics", name)
    assert "It will need --score and --positive too" in asked.err
    _, *command = shlex.split(asked.err.splitlines()[-1])
    assert command[2:] == ["--label", "how it went", "--score", "points", "--positive", "sick"]
    assert json.loads(cli(*command).out)["auc"] == approx(reportgen.evaluate(TWO).metrics["auc"])


def test_dressed_answers_count_and_invalid_ones_show_only_in_the_terminal(cli):
    answers = ["Fail.", "**pass**", "`FAIL`", '"Pass."', "fail", "pass", "not pass, sorry", "pass or fail?"] * 10
    name = saved(pd.DataFrame({"actual": ["fail", "pass"] * 40, "predicted": answers}))
    result = cli("report", name, "--positive", "fail", "-o", "r.json", "-o", "r.html")
    assert reportgen.load("r.json").metrics["accuracy"] == 0.75
    assert '"not pass, sorry", "pass or fail?"' in result.err
    assert "sorry" not in Path("r.json").read_text() + Path("r.html").read_text()


def test_many_classes_from_azure_sas_and_weka(write):
    codes, shares = classified(3)
    top, sure = shares.argmax(axis=1), shares.max(axis=1)
    for pattern in ("Scored Probabilities_{}", 'Scored Probabilities for Class "{}"'):
        scores = {pattern.format(name): shares[:, at] for at, name in enumerate(NAMES)}
        assert rows_of({"target": NAMES[codes], **scores, "Scored Labels": NAMES[top]}).score == approx(shares.T)
    miner = {"target": NAMES[codes], "EM_EVENTPROBABILITY": shares[:, 2], "EM_PROBABILITY": sure}
    assert rows_of(miner | {"EM_CLASSIFICATION": NAMES[top]}).confidence == approx(sure)
    rows = ["1,1:?,1:a,,0.9", *["2,1:a,1:a,,0.9", "3,2:'b c',2:b c,,0.8", "4,3:d,2:b c,+,0.5"] * 3]
    reading = read(write("\n".join(["inst#,actual,predicted,error,prediction", *rows]))).reading
    assert (reading.classes, reading.skipped) == (["1:a", "2:b c", "3:d"], {"no-outcome": 1})


def test_json_lines_with_no_ending_a_join_and_a_frame_s_subclass():
    class Frame(pd.DataFrame):
        pass

    TWO.to_json("results-00000-of-00001", orient="records", lines=True)
    known, scored = (TWO[[column]].assign(id=TWO.index) for column in ("actual", "score"))  # noqa: RUF059
    joined = duckdb.sql("FROM known JOIN scored ON known.id = scored.id")
    for data in ("results-00000-of-00001", joined, Frame(TWO)):
        assert reportgen.evaluate(data).metrics["auc"] == approx(reportgen.evaluate(TWO).metrics["auc"])


@pytest.mark.parametrize("text", ["1.000", "1,000", "1 000", "1'000/month", "1000.0"])
def test_a_count_s_marks_group_its_digits(text):
    assert limit_of(text).number == make_options({"population": text.partition("/")[0]}).population == 1000


@pytest.mark.parametrize(
    ("text", "amount"),
    [("1,500", None), ("1.500", None), ("12,5", None), ("1,500.50", 1500.5), ("1,500,000", 1.5e6), ("0.125", 0.125)],
)
def test_an_amount_that_reads_in_two_ways_is_refused(text, amount):
    if amount:
        assert make_options({"cost_fp": text, "cost_fn": 1}).cost_fp == amount
    else:
        with pytest.raises(InputError, match="two ways"):
            make_options({"cost_fp": text, "cost_fn": 1})


def test_a_version_stays_as_it_was_typed(write):
    options = make_options({}, write("model_version = 1.10\ncost_fp = 1_000.5\ncost_fn = 2.5e3", "s.toml"))
    assert (options.model_version, options.cost_fp, options.cost_fn) == ("1.10", 1000.5, 2500)
    with pytest.raises(InputError, match="as text"):
        make_options({"model_version": 1.10})
