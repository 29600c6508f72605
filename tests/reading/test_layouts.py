"""Other tools' layouts, vectors of probabilities, and predictions in other terms than the outcomes."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from pytest import approx

from reportgen import InputError
from reportgen.reading.columns.layouts import LAYOUTS
from tests.reading.support import read, rows_of, saved
from tests.support import ROOT, ROWS, csv_of

ACTUAL, SCORE = (list(column) for column in zip(*ROWS, strict=True))
YES = {1: "yes", 0: "no"}
WEKA = {1: "1:yes", 0: "2:no"}
CLASSES = ["billing", "fault", "sales"]


def top(score):
    return round(max(score, 1 - score), 2)


def rest(score):
    return round(1 - score, 2)


def lines(record):
    return "".join(json.dumps(record(actual, score)) + "\n" for actual, score in ROWS)


def resampled(header, row):
    """Each case in one of two folds, in two repeats."""
    rows = [row(a, s, case, case % 2 + 1, repeat) for repeat in (1, 2) for case, (a, s) in enumerate(ROWS)]
    return "\n".join([header, *rows])


EXAMPLES = {
    "Azure Machine Learning": csv_of(
        "target,Scored Labels,Scored Probabilities", lambda a, s: f"{a},{int(s > 0.5)},{s}"
    ),
    "BigQuery ML": lines(
        lambda a, s: {
            "predicted_left": YES[s > 0.5],
            "predicted_left_probs": [{"label": "yes", "prob": s}, {"prob": rest(s), "label": "no"}],
            "left": YES[a],
        }
    ),
    "caret": resampled(
        "pred,obs,no,yes,rowIndex,mtry,Resample",
        lambda a, s, case, fold, repeat: f"{YES[s > 0.5]},{YES[a]},{rest(s)},{s},{case},2,Fold{fold}.Rep{repeat}",
    ),
    "H2O": csv_of("predict,p0,p1,target", lambda a, s: f"{int(s > 0.2)},{rest(s)},{s},{a}"),
    "Hugging Face pipelines": csv_of("truth,label,score", lambda a, s: f"{a},LABEL_{int(s > 0.5)},{top(s)}"),
    "Hugging Face zero-shot": lines(
        lambda a, s: {"labels": [YES[s > 0.5], YES[s <= 0.5]], "scores": [top(s), rest(top(s))], "truth": YES[a]}
    ),
    "KNIME": csv_of(
        "Churn,P (Churn=yes),P (Churn=no),Prediction (Churn)", lambda a, s: f"{YES[a]},{s},{rest(s)},{YES[s > 0.5]}"
    ),
    "PyCaret": csv_of("target,prediction_label,prediction_score", lambda a, s: f"{a},{int(s > 0.5)},{top(s)}"),
    "SageMaker Autopilot": csv_of(
        "actual,predicted_label,probability,labels,probabilities",
        lambda a, s: f"""{YES[a]},{YES[s > 0.5]},{top(s)},"['yes', 'no']","[{s}, {rest(s)}]\"""",
    ),
    "SAS Enterprise Miner": csv_of(
        "target,EM_CLASSIFICATION,EM_PROBABILITY,EM_EVENTPROBABILITY", lambda a, s: f"{a},{int(s > 0.5)},{top(s)},{s}"
    ),
    "SAS PROC LOGISTIC": csv_of("y,_LEVEL_,phat", lambda a, s: f"{a},0,{rest(s)}"),
    "Snowflake": lines(
        lambda a, s: {
            "actual": YES[a],
            "OUT": {"class": YES[s > 0.5], "logs": None, "probability": {"no": rest(s), "yes": s}},
        }
    ),
    "Others with a class and its score": csv_of("ACTUAL,CLASS,SCORE", lambda a, s: f"{bool(a)},{s > 0.5},{top(s)}"),
    "Spark": csv_of(
        "label,rawPrediction,probability,prediction", lambda a, s: f'{a}.0,"[-2,2]","[{rest(s)},{s}]",{float(s > 0.5)}'
    ),
    "tidymodels": csv_of(
        "id,.pred_no,.pred_yes,.row,truth,.config", lambda a, s: f"Fold{a},{rest(s)},{s},{s * 100:.0f},{YES[a]},Model1"
    ),
    "tidymodels, repeated": resampled(
        "id,id2,.pred_no,.pred_yes,.row,truth",
        lambda a, s, case, fold, repeat: f"Repeat{repeat},Fold{fold},{rest(s)},{s},{case},{YES[a]}",
    ),
    "Vertex AI": lines(
        lambda a, s: {
            "actual": YES[a],
            "prediction": {"classes": ["yes", "no"][:: 2 * a - 1], "scores": [s, rest(s)][:: 2 * a - 1]},
        }
    ),
    "Weka": csv_of(
        "inst#,actual,predicted,error,distribution,",
        lambda a, s: f"1,{WEKA[a]},{WEKA[s > 0.5]},,{'*' if s > 0.5 else ''}{s},{'' if s > 0.5 else '*'}{rest(s)}",
    ),
}


@pytest.mark.parametrize("tool", LAYOUTS)
def test_each_layout_gives_the_positive_class_s_probability(tool, write):
    name = write(EXAMPLES[tool], "in.jsonl" if EXAMPLES[tool].startswith("{") else "in.csv")
    rows = rows_of(name, positive="1:yes" if tool == "Weka" else None)
    repeats = 2 if tool in ("caret", "tidymodels, repeated") else 1
    assert (rows.repeats, rows.outcome.tolist(), rows.score.tolist()) == (repeats, ACTUAL * repeats, SCORE * repeats)
    assert f"\n| {tool} |" in (ROOT / "docs/input.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("groundtruth,label,score", lambda a, s: f"{a},{int(s > 0.5)},{s}"),
        ("actual,label,score", lambda a, s: f"{a},{'POSITIVE' if s > 0.5 else 'NEGATIVE'},{top(s)}"),
        ("target_dropout,score", lambda a, s: f"{a},{s}"),
        ("churn_flag,score", lambda a, s: f"{a},{s}"),
        ("dropout_true,dropout_pred", lambda a, s: f"{a},{s}"),
        ("label,logit_0,logit_1", lambda a, s: f"{a},{9 * s + np.log(1 - s)},{9 * s + np.log(s)}"),
        ("label,logits", lambda a, s: f"{a},[{9 * s + np.log(1 - s)} {9 * s + np.log(s)}]"),
        ("label,scores", lambda a, s: f"""{YES[a]},"{{'no': {rest(s)}, 'yes': {s}}}\""""),
        ("y,probs", lambda a, s: f'{2 * a - 1},"tensor([{rest(s)}, {s}])"'),
        ("y,_LEVEL_,phat", lambda a, s: f"{a},1,{s}"),
        ("label,logit0,logit1", lambda a, s: f"{a},{9 + np.log(1 - s)},{9 + np.log(s)}"),
        ("default,balance,pd", lambda a, s: f"{a},{900 * s},{s}"),
    ],
)
def test_other_spellings(header, row, write):
    rows = rows_of(write(csv_of(header, row)))
    assert (rows.outcome.tolist(), rows.score.tolist()) == (ACTUAL, approx(SCORE))


def test_a_confidence_is_never_taken_for_the_positive_class_s_probability(write):
    words = {1: "spam", 0: "ham"}
    write(csv_of("actual,label,score", lambda a, s: f"{words[a]},LABEL_{int(s > 0.5)},{top(s)}"))
    with pytest.raises(InputError, match=r"matches no outcome.*--classes"):
        read("in.csv", positive="spam")
    assert rows_of("in.csv", positive="spam", classes="ham,spam").score.tolist() == SCORE
    body = "".join(f"{a},{int(s > 0.5)},{top(s)}\n" for a, s in ROWS * 3)
    with pytest.raises(InputError, match='--score-kind confidence and --predicted "verdict"'):
        read(write("actual,verdict,score\n" + body))
    assert rows_of("in.csv", score_kind="confidence", predicted="verdict").score.tolist() == SCORE * 3
    lacking = read(write("actual,predicted,score\n" + body + "0,,0.99\n"))
    assert (lacking.candidates[0].test.score.tolist(), lacking.reading.skipped) == (SCORE * 3, {"no-score": 1})


def test_nor_is_one_with_odd_values():
    actual, says, sure = ACTUAL * 5, [int(s > 0.5) for s in SCORE] * 5, np.array([top(s) for s in SCORE] * 5)
    unsure = np.where(np.arange(40) == 3, 0.3, sure)
    assert read({"actual": actual, "predicted": says, "confidence": unsure}).reading.remarks == ["confidence"]
    for columns, advice in [
        ({"actual": actual, "predicted": says, "score": unsure}, "--score-kind confidence"),
        ({"actual": actual, "predicted": says, "confidence": 100 * sure}, "from 0 to 1"),
        ({"label": says, "score": sure}, '--predicted "label"'),
    ]:
        with pytest.raises(InputError, match=f"may be the confidence.*{advice}"):
            read(columns)
    by_segment = [int(s > (0.65 if n % 3 else 0.4)) for n, s in enumerate(SCORE * 5)]
    assert rows_of({"actual": actual, "predicted": by_segment, "score": SCORE * 5}).score.tolist() == SCORE * 5


@pytest.fixture
def three():
    generator = np.random.default_rng(3)
    codes = generator.integers(3, size=90)
    odds = np.exp(generator.normal(size=(90, 3)) + 2 * np.eye(3)[codes])
    return codes, odds / odds.sum(axis=1, keepdims=True), np.array(CLASSES)


def test_a_vector_s_order_is_stated_or_revealed_or_asked_for(three):
    codes, shares, names = three
    frame = pd.DataFrame({"actual": names[codes], "probability": shares[:, [2, 0, 1]].tolist()})
    with pytest.raises(InputError, match="--classes A,B,C"):
        read(frame)
    with pytest.raises(InputError, match="3 scores in each row, but --classes names 2"):
        read(frame, classes="sales,billing")
    revealing = frame.assign(predicted=names[shares.argmax(axis=1)])
    for rows in (rows_of(frame, classes="sales,billing,fault"), rows_of(revealing), rows_of(saved(revealing))):
        assert rows.score.tolist() == shares.T.tolist()


def test_spark_s_metadata_names_the_order_even_of_0_and_1():
    indexed = [{"name": "label_index", "metadata": {"ml_attr": {"vals": ["1", "0"]}}}]
    columns = {
        "churned": ACTUAL,
        "label_index": [1 - a for a in ACTUAL],
        "rawPrediction": [[0.0, 0.0]] * 8,
        "probability": [{"type": 1, "values": [s, rest(s)]} for s in SCORE],
        "prediction": [float(s <= 0.5) for s in SCORE],
    }
    metadata = {"org.apache.spark.sql.parquet.row.metadata": json.dumps({"fields": indexed})}
    pyarrow.parquet.write_table(pa.table(columns, metadata=metadata), "in.parquet")
    rows = rows_of("in.parquet")
    assert (rows.score.tolist(), rows.predicted.tolist()) == (SCORE, [s > 0.5 for s in SCORE])
    with pytest.raises(InputError, match="--classes"):
        read(columns | {"churned": [YES[a] for a in ACTUAL]})


def test_classes_names_coded_outcomes(three):
    codes, shares, names = three
    frame = pd.DataFrame(shares[:, ::-1], columns=[f"prob_{name}" for name in names[::-1]]).assign(label=codes)
    with pytest.raises(InputError, match="--classes"):
        read(frame)
    found = read(frame, classes=CLASSES)
    rows = found.candidates[0].test
    assert (found.reading.classes, rows.outcome.tolist(), rows.score.tolist()) == (
        CLASSES,
        list(codes),
        shares.T.tolist(),
    )
    two = {"actual": ACTUAL, "score": SCORE}
    assert [read(two, classes="stay,leave", positive=each).reading.positive for each in (None, "0")] == [
        "leave",
        "stay",
    ]


def test_many_classes_keep_a_confidence(three):
    codes, shares, names = three
    frame = {"actual": names[codes], "predicted": names[shares.argmax(axis=1)], "confidence": shares.max(axis=1)}
    found = read(frame)
    assert found.candidates[0].test.confidence.tolist() == shares.max(axis=1).tolist()
    assert found.reading.columns["confidence"] == ["confidence"]


@pytest.mark.parametrize(
    ("cell", "message"), [("[0.1,0.2,0.7]", "3 values"), ("[0.1,x]", '"x" is not a number'), ("[0.5]", "1 values")]
)
def test_an_odd_vector_has_its_line(cell, message, write):
    text = csv_of("label,probability", lambda a, s: f'{a},"[{rest(s)},{s}]"')
    assert read(write(text + "1,\n")).reading.skipped == {"no-score": 1}
    with pytest.raises(InputError, match=f'line 10, column "probability": .*{message}'):
        read(write(text + f'1,"{cell}"\n'))


@pytest.mark.parametrize(
    ("outcomes", "stranger", "is_a_class"),
    [
        (CLASSES, "returns", True),
        (CLASSES, "I cannot tell from this", False),
        (CLASSES, "ERROR: timeout", False),
        (CLASSES, "unsure", False),
        (CLASSES, "billing " * 500, False),
        (["0", "1", "2"], "3", True),
        (["0", "1", "2"], "-1", False),
        (["yes", "no"], "maybe", False),
        (["positive", "negative"], "neutral", True),
    ],
)
def test_a_prediction_that_is_never_an_outcome(outcomes, stranger, is_a_class):
    found = read({"actual": outcomes * 10, "predicted": [stranger, stranger, *(outcomes * 10)[2:]]})
    rows = found.candidates[0].test
    assert (stranger in found.reading.classes, (rows.predicted != rows.outcome).sum()) == (is_a_class, 2)
    assert found.reading.invalid_predictions == ({} if is_a_class else {"model": 2})


def test_thousands_of_different_answers_are_no_classes():
    answers = [f"word{'abcdefghij'[n % 10]}{'x' * (n // 10 % 5)}" if n % 6 else f"Answer {n}." for n in range(15_000)]
    found = read({"actual": CLASSES * 12_000, "predicted": answers + CLASSES * 7000})
    assert (found.reading.classes, found.reading.invalid_predictions) == (CLASSES, {"model": 15_000})


def test_predictions_in_another_spelling_are_refused():
    with pytest.raises(InputError, match="matches no outcome"):
        read({"actual": CLASSES * 10, "predicted": ["billing", "Technical fault", "Sales team"] * 10})


def test_minus_100_is_not_labelled():
    found = read({"label": [0, 1, 2, -100] * 5, "prediction": [0, 1, 1, 2] * 5})
    assert (found.reading.classes, found.reading.skipped) == (["0", "1", "2"], {"no-outcome": 5})


def test_among_hundreds_of_columns_the_likely_ones_are_listed_first():
    features = {f"f{n}": np.arange(50) * 7.5 + n for n in range(300)}
    with pytest.raises(InputError, match='The columns are "went"'):
        read(features | {"went": [0, 1] * 25})
    with pytest.raises(InputError, match='The columns are "risk_points"'):
        read(features | {"actual": [0, 1] * 25, "risk_points": np.arange(50)})
