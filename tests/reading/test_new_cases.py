"""Reading cases without outcomes for `apply`, and proposing settings for `init`."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.reading.starter import starter_settings
from reportgen.reading.unlabelled import read_unlabelled
from reportgen.settings.combining import make_options
from tests.reading.support import cases, read, rows_of, saved

BASE = cases(400)
TOP, SAYS = np.maximum(BASE.score, 1 - BASE.score), (BASE.score > 0.5).astype(int)
NAMES = np.array(["billing", "fault", "sales"])
SHARES = np.random.default_rng(4).dirichlet([1, 1, 1], 400)
THREE = pd.DataFrame({"actual": NAMES[(SHARES + np.random.default_rng(5).random((400, 3)) / 2).argmax(axis=1)]})
PRICED = {"action_cost": 5, "case_value": "amount"}
DATED = BASE.assign(amount=np.arange(400) % 90 + 1, scored_on=pd.date_range("2026-01-01", periods=400, freq="7h"))
BARE = BASE.drop(columns="score")
KINDS = {
    "score": (BASE, {}),
    "confidence": (BARE.assign(predicted=SAYS, confidence=TOP), {}),
    "predicted": (BARE.assign(predicted=SAYS), {}),
    "vector": (BARE.assign(probability=[[1 - score, score] for score in BASE.score]), {}),
    "logits": (BARE.assign(logit_0=BASE.index % 7, logit_1=BASE.index % 7 + 4 * BASE.score - 2), {}),
    "logits in a stated order": (
        BARE.assign(logits=[[0, 4 * score - 2] for score in BASE.score]),
        {"classes": "stay,leave"},
    ),
    "other class": (BARE.assign(_LEVEL_=0, phat=1 - BASE.score), {}),
    "amounts and periods": (DATED, PRICED | {"capacity": "20/month"}),
    "class scores": (THREE.assign(**{f"p_{name}": SHARES[:, at] for at, name in enumerate(NAMES)}), {}),
    "revealed order": (THREE.assign(probs=SHARES[:, ::-1].tolist(), predicted=NAMES[SHARES.argmax(axis=1)]), {}),
    "many, confidence": (THREE.assign(predicted=NAMES[SHARES.argmax(axis=1)], confidence=SHARES.max(axis=1)), {}),
    "codes": (THREE.assign(predicted=SHARES.argmax(axis=1)), {"classes": list(NAMES)}),
}


def new_cases(data, evaluation, **options):
    return read_unlabelled(data, evaluation, make_options(options))


@pytest.mark.parametrize("kind", KINDS)
def test_new_cases_are_converted_as_the_evaluated_ones(kind):
    frame, options = KINDS[kind]
    evaluated = rows_of(saved(frame), **options)
    evaluation = reportgen.evaluate("in.csv", **options).evaluation
    table, rows, decidable, *_ = new_cases(saved(frame.drop(columns="actual"), "new.csv"), evaluation)
    assert (table.column_names, decidable.all()) == (list(frame.columns.drop("actual")), True)
    for name in ("score", "confidence", "predicted") if evaluated.score is None else ("score",):
        np.testing.assert_equal(getattr(rows, name), getattr(evaluated, name))
    np.testing.assert_equal((rows.amounts, rows.periods), (evaluated.amounts, evaluated.periods))


def test_text_stays_as_written_and_every_row_is_kept(write):
    evaluation = reportgen.evaluate(DATED, **PRICED).evaluation
    name = write("id;score;amount\n007;0,50;1.000 €\n;;\n 8 ;;5 €\nNA;0,25;\n1e3;0,125;2,5 €\n")
    table, rows, decidable, *_ = new_cases(name, evaluation)
    assert table.to_pydict()["id"] == ["007", " 8 ", "NA", "1e3"]
    assert table.to_pydict()["score"] == ["0,50", "", "0,25", "0,125"]
    assert (decidable.tolist(), rows.amounts["case_value"].tolist()) == ([True, False, False, True], [1000, 2.5])
    with pytest.raises(InputError, match='no column "amount" for --case-value'):
        new_cases({"score": [0.5]}, evaluation)


def test_what_decides_nothing():
    frame = KINDS["confidence"][0]
    new = {"predicted": ["1", "I cannot tell", "0"], "confidence": [0.9, 0.9, 0.75]}
    _, rows, decidable, *_ = new_cases(new, reportgen.evaluate(frame).evaluation)
    assert (decidable.tolist(), rows.score.tolist()) == ([True, False, True], [0.9, 0.25])
    with pytest.raises(InputError, match="which class its scores are for"):
        new_cases({"phat": [0.2]}, reportgen.evaluate(KINDS["other class"][0]).evaluation)


def test_the_reported_model_s_scores_are_taken():
    noise = cases(400).score[::-1].to_numpy()
    wide = BARE.assign(weak=noise, strong=BASE.score)
    evaluation = reportgen.evaluate(wide, score=["weak", "strong"]).evaluation
    assert new_cases(wide, evaluation).rows.score.tolist() == BASE.score.tolist()
    assert new_cases(wide, evaluation, score="weak").rows.score.tolist() == noise.tolist()
    stacked = pd.concat([BASE.assign(model="a", score=noise), BASE.assign(model="b")])
    assert new_cases(stacked, reportgen.evaluate(stacked).evaluation).decidable.tolist() == [False] * 400 + [True] * 400
    with pytest.raises(InputError, match="--score"):
        new_cases(wide.drop(columns="strong"), evaluation)


def proposed(frame):
    text, question = starter_settings(Path(saved(frame)), make_options({}))
    return tomllib.loads(text), text, question


def test_init_proposes_groups_time_amounts_and_models():
    frame = DATED.rename(columns={"score": "forest"}).assign(linear=cases(400, 1).score, customer_id=BASE.index // 4)
    settings, text, question = proposed(frame)
    assert (settings["score"], settings["group"], settings["time"]) == (
        ["forest", "linear"],
        "customer_id",
        "scored_on",
    )
    assert ('# cost_fn = "amount"' in text, question) == (True, None)


@pytest.mark.parametrize("kind", [kind for kind, (_, options) in KINDS.items() if not options])
def test_init_s_settings_read_the_same(kind):
    settings, _, question = proposed(KINDS[kind][0])
    found, expected = rows_of("in.csv", **settings), rows_of("in.csv")
    assert question is None
    np.testing.assert_equal(
        (found.score, found.confidence, found.outcome), (expected.score, expected.confidence, expected.outcome)
    )


def test_init_on_a_stacked_cross_validation():
    frames = [cases(seed=n, model="ab"[n % 2], fold=np.arange(200) % 4 + 4 * (n // 2)) for n in range(4)]
    settings, _, _ = proposed(pd.concat(frames))
    found = read("in.csv", **settings)
    assert (settings["model_column"], len(found.candidates), found.reading.repeats) == ("model", 2, 2)
