"""Several models, and the baseline."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from reportgen import InputError
from reportgen.reading.arrays import Arrays
from reportgen.reading.formats import engines
from reportgen.reading.values import ids
from tests.reading.support import cases, read, same_partition, saved, shuffled

MODELS = {name: cases(seed=seed) for seed, name in enumerate(["boosting", "forest", "linear"])}
FIRST = MODELS["boosting"]
STACKED = pd.concat([frame.assign(model=name) for name, frame in MODELS.items()])


def by_case(predictions):
    """For each case, its outcome and every model's score, in an order of their own."""
    tests = [model.test for model in predictions.candidates]
    return sorted(zip(tests[0].outcome, *(rows.score for rows in tests), strict=True))


def expected(kept=slice(None)):
    return sorted(zip(FIRST.actual[kept], *(frame.score[kept] for frame in MODELS.values()), strict=True))


WAYS = {
    "files": lambda: ([saved(shuffled(frame, len(name)), f"{name}.csv.gz") for name, frame in MODELS.items()], {}),
    "tables": lambda: ({name: shuffled(frame, len(name)) for name, frame in MODELS.items()}, {}),
    "outcomes only in the first": lambda: (MODELS | {"linear": shuffled(MODELS["linear"][["id", "score"]])}, {}),
    "with a truth": lambda: (
        {n: shuffled(f[["id", "score"]]) for n, f in MODELS.items()},
        {"truth": FIRST[["id", "actual"]]},
    ),
    "no ids, one order": lambda: ({name: frame[["actual", "score"]] for name, frame in MODELS.items()}, {}),
    "columns": lambda: (FIRST.assign(**{name: frame.score for name, frame in MODELS.items()}), {"score": list(MODELS)}),
    "a column in each": lambda: (
        {n: f.rename(columns={"score": n}) for n, f in MODELS.items()},
        {"score": list(MODELS)},
    ),
    "stacked": lambda: (shuffled(STACKED), {}),
    "stacked, with a truth": lambda: (STACKED.drop(columns="actual"), {"truth": FIRST[["id", "actual"]]}),
    "stacked, by the index": lambda: (saved(shuffled(STACKED.drop(columns="id")), index=True), {}),
    "stacked, named": lambda: (STACKED.drop(columns="id").rename(columns={"model": "m"}), {"model_column": "m"}),
    "stacked, in an engine": lambda: (duckdb.read_csv(saved(STACKED)), {}),
    "arrays": lambda: (Arrays(FIRST.actual, {name: frame.score for name, frame in MODELS.items()}), {}),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_gives_the_same_cases(way):
    data, options = WAYS[way]()
    found = read(data, **options)
    assert ([model.name for model in found.candidates], by_case(found)) == (list(MODELS), expected())
    assert (found.reading.skipped, found.candidates[0].test.groups) == ({}, None)


def test_ids_in_buckets_are_matched_as_few_are(monkeypatch):
    monkeypatch.setattr(ids, "BUCKETS_FROM_IDS", 10)
    assert by_case(read(WAYS["tables"]()[0])) == expected()


def test_differing_cases_are_cut_and_counted():
    forest = MODELS["forest"].assign(score=lambda frame: frame.score.mask(frame.index == 20))
    found = read({"boosting": FIRST[3:], "forest": shuffled(forest), "linear": MODELS["linear"][:-5]})
    assert by_case(found) == expected(~FIRST.index.isin([0, 1, 2, 20, *range(195, 200)]))
    assert found.reading.skipped == {"not-in-every-model": 9}


def test_names_are_distinct():
    for folder in "ab":
        Path(folder).mkdir()
        saved(FIRST, f"{folder}/p.csv")
    found = read(["a/p.csv", "b/p.csv", FIRST, saved(FIRST), "in.csv"])
    assert [model.name for model in found.candidates] == ["a p", "b p", "model 3", "in", "in (2)"]
    assert found.reading.sources["predictions/b p"].name == "p.csv"


def test_a_make_of_phone_is_no_model():
    makes = np.random.default_rng(1).choice(["Pixel", "Galaxy"], 200)
    for frame in (
        cases(model=makes),
        cases(model=makes).drop(columns="id"),
        cases(model=makes, id=np.arange(200) // 4),
    ):
        assert [model.test.size for model in read(frame).candidates] == [200]
    assert read(STACKED, model_column="none").reading.groups == 200


def test_tuning_settings_name_the_models():
    grid = [(2, "gini"), (2, "extratrees"), (10, "gini")]
    frames = [
        pd.DataFrame(
            {"pred": "no", "obs": FIRST.actual.map({0: "no", 1: "yes"}), "no": 1 - frame.score, "yes": frame.score}
        )
        .assign(rowIndex=frame.index, mtry=mtry, splitrule=rule, nodes=1, Resample=f"Fold{fold}.Rep{repeat}")
        .query(f"(rowIndex + {repeat}) % 4 == {fold}")
        for (mtry, rule), frame in zip(grid, MODELS.values(), strict=True)
        for repeat in (1, 2)
        for fold in range(4)
    ]
    found = read(shuffled(pd.concat(frames)))
    assert [model.name for model in found.candidates] == ["mtry=2, extratrees", "mtry=2, gini", "mtry=10, gini"]
    assert (found.reading.folds, found.reading.repeats, len(set(by_case(found)))) == (4, 2, 200)


def repeated(frame, repeats):
    return pd.concat([frame.assign(repeat=repeat) for repeat in range(repeats)])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([FIRST, FIRST.assign(actual=FIRST.actual[::-1].to_numpy())], {}, "different outcomes"),
        ([FIRST, FIRST.assign(id=FIRST.id + "x")], {}, "no case in common"),
        ([FIRST.drop(columns="id"), shuffled(FIRST.drop(columns="id"))], {}, "no id.*--id"),
        ([repeated(FIRST, 3), FIRST], {}, "3 times.*only 1"),
        (STACKED.drop(columns="id"), {}, "--model-column none"),
        (STACKED[:-150], {}, "differ in part.*--model-column none"),
        (
            STACKED.assign(actual=[1 - STACKED.actual.iloc[0], *STACKED.actual[1:]]),
            {"model_column": "model"},
            "outcomes",
        ),
        (STACKED[:400].assign(actual=[1 - FIRST.actual[0], *STACKED.actual[1:400]]), {}, "differ in part"),
        (STACKED, {"train": FIRST}, "no predictions of"),
        (FIRST, {"baseline": STACKED}, "holds 3 models"),
        ([], {}, "empty"),
        (Arrays(FIRST.actual, {"a": FIRST.score}, FIRST.actual), {}, "dicts"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        read(data, **options)


def test_many_classes_of_several_models_share_their_classes():
    actual = ["a", "b", "c"] * 10
    found = read(
        {"actual": actual, "one": actual, "two": ["a", "d", "c"] * 10, "old": ["b"] * 30},
        score=["one", "two"],
        baseline_score="old",
    )
    predicted = [model.test.predicted[:3].tolist() for model in (*found.candidates, found.baseline)]
    assert (found.reading.classes, predicted, found.paired) == (list("abcd"), [[0, 1, 2], [0, 3, 2], [1, 1, 1]], True)


VISITS = np.arange(200) // 5
MONTHS = [f"2026-0{n % 5 + 1}" for n in range(200)]


@pytest.mark.parametrize(
    ("shape", "options", "order"),
    [
        (lambda frame: frame, {}, shuffled),
        (lambda frame: frame.assign(id=VISITS), {}, lambda frame: frame),
        (lambda frame: frame.assign(id=VISITS), {}, lambda frame: frame.drop(columns="actual")),
        (lambda frame: frame.assign(id=VISITS, month=MONTHS), {"time": "month"}, shuffled),
        (lambda frame: frame.assign(id=VISITS, month=MONTHS), {"id": ["id", "month"]}, shuffled),
        (lambda frame: repeated(frame, 3).assign(score=lambda each: each.score / (1 + each.repeat)), {}, shuffled),
    ],
)
def test_a_baseline_is_paired_case_by_case(shape, options, order):
    frame = shape(FIRST)
    found = read(frame, baseline=order(frame.assign(score=frame.score / 2)), **options)
    assert found.paired
    assert (found.baseline.test.score == found.candidates[0].test.score / 2).all()
    assert found.baseline.test.groups is found.candidates[0].test.groups


def test_a_customer_s_rows_in_another_order_are_paired_only_where_that_changes_nothing():
    frame = FIRST.assign(id=VISITS, amount=np.arange(200))
    found = read(frame, baseline=shuffled(frame))
    pairs = [
        sorted(zip(rows.groups, rows.outcome, rows.score, strict=True))
        for rows in (found.baseline.test, found.candidates[0].test)
    ]
    assert (found.paired, pairs[0]) == (True, pairs[1])
    assert not read(frame, baseline=shuffled(frame), cost_fp=1, cost_fn="amount").paired
    with pytest.raises(InputError, match="own column for --cost-fn"):
        read(frame, baseline=shuffled(frame).drop(columns="amount"), cost_fp=1, cost_fn="amount")


@pytest.mark.parametrize(("lacking", "paired"), [(10, True), (11, False)])
def test_a_baseline_is_paired_if_it_lacks_at_most_a_twentieth_of_the_cases(lacking, paired):
    for options in ({"baseline": FIRST[lacking:]}, {"baseline_score": "old"}):
        found = read(FIRST.assign(old=FIRST.score.mask(FIRST.index < lacking)), score="score", **options)
        assert (found.paired, found.baseline.test.size, found.candidates[0].test.size) == (paired, 200 - lacking, 200)


def test_neither_a_shop_nor_an_index_pairs_a_baseline():
    frame = FIRST.drop(columns="id")
    for each in (frame.assign(shop_id=VISITS), frame.assign(model="v1").reset_index()):
        assert not read(each, baseline=each.assign(actual=each.actual[::-1].to_numpy())).paired


def test_an_engine_carries_groups_times_and_amounts_or_says_that_it_cannot(monkeypatch):
    frame = cases(customer_id=VISITS, at=pd.date_range("2026-01-01", periods=200, freq="23h"), amount=VISITS % 2)
    frame = frame.assign(score=frame.score.round(1))
    engine, options = (
        duckdb.read_csv(saved(frame)),
        {"time": "at", "period": "quarter", "cost_fp": 1, "cost_fn": "amount"},
    )
    rows = read(engine, **options).candidates[0].test
    assert sorted(np.bincount(rows.groups, rows.count)) == [5] * 40
    assert np.bincount(rows.periods.codes, rows.count).tolist() == frame.groupby(frame["at"].dt.quarter).size().tolist()
    assert (rows.amounts["cost_fn"] * rows.count).sum() == 100
    monkeypatch.setattr(engines, "MOST_COLLECTED", 50)
    reading = read(engine).reading
    assert (reading.remarks, reading.columns["group"], reading.groups) == (
        ["counted", "groups-ignored"],
        ["customer_id"],
        None,
    )
    with pytest.raises(InputError, match="single rows"):
        read(engine, baseline=frame)


def test_groups_of_several_models_are_the_first_s():
    frames = [shuffled(frame.assign(patient=VISITS), len(name)) for name, frame in MODELS.items()]
    assert same_partition(read(frames).candidates[2].test.groups, frames[0].patient)
