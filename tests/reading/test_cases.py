"""Groups, folds, repeats, and what training and test rows share."""

import hashlib
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from reportgen import InputError
from tests.reading.support import cases, read, rows_of, same_partition, saved, shuffled

FIVES = np.arange(200) // 5


@pytest.mark.parametrize(
    ("columns", "options", "group"),
    [
        ({"id": FIVES}, {}, "id"),
        ({"customer_id": FIVES}, {}, "customer_id"),
        ({"PatientID": FIVES, "visit_id": np.arange(200)}, {}, "PatientID"),
        ({"household": FIVES // 2, "person_id": FIVES}, {}, "household"),
        ({"site": FIVES % 3}, {"group": "site"}, "site"),
        ({"customer_id": FIVES}, {"group": "none"}, None),
        ({"customer_id": FIVES % 9}, {}, None),
        ({"customer_id": np.maximum(FIVES, 4)}, {}, "customer_id"),
        ({"run_id": 7, "shop_id": FIVES % 5, "customer_age": FIVES}, {}, None),
    ],
)
def test_which_column_makes_groups(columns, options, group):
    frame = cases(**columns)
    found = read(frame, **options)
    assert found.reading.columns.get("group") == ([group] if group else None)
    assert ("group" in found.reading.recognised) == bool(group and not options)
    if group:
        assert same_partition(found.candidates[0].test.groups, frame[group])
        assert found.reading.groups == frame[group].nunique()


@pytest.mark.parametrize("spelled", [lambda n: n, lambda n: f"k{n}"])
def test_the_whole_column_is_judged(spelled):
    ids = [spelled(n % 1500) for n in range(3000)]
    assert read(saved(cases(3000, id=ids))).reading.groups == 1500
    assert read(saved(shuffled(cases(3000, id=[spelled(n) for n in range(3000)])))).reading.groups is None


def test_a_blank_id_is_a_case_of_its_own_and_order_does_not_matter():
    frame = cases(id=[f"c{n}" if n > 9 else ["", " ", "NA", "NULL"][n % 4] for n in FIVES])
    found = [rows_of(saved(each)) for each in (frame, shuffled(frame))]
    assert found[0].groups.max() + 1 == 30 + 50
    assert dict(zip(found[0].score, found[0].groups, strict=True)) == dict(
        zip(found[1].score, found[1].groups, strict=True)
    )


def test_ids_that_repeat_without_making_groups_are_counted():
    assert read(cases(id=FIVES), group="none").reading.repeated_ids == 160
    assert read(cases(id=FIVES)).reading.repeated_ids == 0


def cross_validated(repeats=3):
    generator = np.random.default_rng(2)
    return pd.concat([cases(seed=n, repeat=n, fold=generator.permutation(200) % 4) for n in range(repeats)])


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        (shuffled, {}),
        (lambda frame: frame.rename(columns={"repeat": "r", "fold": "f"}), {"repeat": "r", "fold": "f"}),
        (lambda frame: frame.assign(fold=4 * frame.repeat + frame.fold).drop(columns="repeat"), {}),
        (lambda frame: frame.assign(split=4 * frame.repeat + frame.fold).drop(columns=["repeat", "fold"]), {}),
        (lambda frame: frame.drop(columns="id"), {"repeat": "repeat"}),
        (lambda frame: shuffled(frame.drop(columns="id").reset_index()), {}),
    ],
)
def test_folds_and_repeats(shape, options):
    frame = cross_validated()
    found = read(shape(frame), **options)
    rows = found.candidates[0].test
    assert (rows.size, found.reading.repeats, found.reading.folds, found.reading.groups) == (200, 3, 4, None)
    in_order = frame.set_index("score").loc[rows.score]
    assert same_partition(rows.groups, in_order.id)
    assert same_partition(rows.folds, list(zip(in_order.repeat, in_order.fold, strict=True)))


def test_repeats_within_groups_and_with_missing_scores():
    frame = cross_validated().assign(patient=np.tile(FIVES, 3))
    found = read(frame.assign(score=frame.score.mask(frame.id == "c7")))
    assert (found.reading.groups, found.reading.repeats, found.reading.skipped) == (40, 3, {"no-score": 3})


def test_a_repeat_buyer_is_no_repeat():
    twice = cases(id=np.arange(200) // 2, repeat=np.arange(200) % 2)
    for frame in (twice, cases(repeat=FIVES % 2), cases(repeat=FIVES % 3).drop(columns="id")):
        assert rows_of(frame).size == 200
    with pytest.raises(InputError, match="does not mark repeats"):
        read(twice, repeat="repeat")


def test_repeats_without_ids_are_asked_about():
    frame = cross_validated().drop(columns="id")
    with pytest.raises(InputError, match="--repeat none"):
        read(frame)
    assert rows_of(frame, repeat="none").size == 600


def halves(train, test, **columns):
    return cases(split=["train"] * 100 + ["test"] * 100, month=[train] * 100 + [test] * 100, **columns)


@pytest.mark.parametrize(
    ("frame", "options", "shared"),
    [
        (halves("2026-01", "2026-02", id=[f"c{n % 130}" for n in range(200)]), {}, 70),
        (halves("2026-01", "2026-02", id=[f"c{n % 130}" for n in range(200)]), {"time": "month"}, 0),
        (halves("2026-02", "2026-02", id=[f"c{n % 130}" for n in range(200)]), {"time": "month"}, 70),
        (halves("", "", customer_id=[f"c{n % 130}" for n in range(200)]), {}, 70),
        (halves("", "", id=np.arange(200) % 100), {}, 0),
        (halves("", "", member=["yes", "no"] * 100), {}, 0),
        (halves("", "", shop_id=np.arange(200) % 20).drop(columns="id"), {}, 0),
        (pd.concat([cases(fold=k, split=np.where(k == FIVES % 2, "test", "train")) for k in (0, 1)]), {}, 0),
    ],
)
def test_what_training_and_test_share(frame, options, shared):
    assert read(frame, **options).reading.shared_ids == shared


def test_a_key_of_several_columns():
    frame = cases(customer=FIVES, day=pd.to_datetime("2026-01-01") + pd.to_timedelta(np.arange(200) % 5, "D"))
    truth = saved(shuffled(frame[["customer", "day", "actual"]]))
    rows = rows_of(frame[["customer", "day", "score"]], truth=truth, id=["customer", "day"])
    assert rows.outcome.tolist() == frame.actual.tolist()
    with pytest.raises(InputError, match="repeat --id"):
        read(frame[["customer", "score"]], truth=truth, id="customer", label="actual")


def test_binary_ids_stay_distinct():
    ids = [uuid.UUID(int=2**128 - 1 - n) for n in range(200)]
    frame, raw = cases(id=list(map(str, ids))), [each.bytes for each in ids]
    assert read(frame.assign(id=raw)).reading.repeated_ids == 0
    typed = pa.table({"id": pa.array(raw, pa.uuid()), "score": frame.score})
    assert rows_of(typed, truth=shuffled(frame[["id", "actual"]])).outcome.tolist() == frame.actual.tolist()


def test_the_hash_of_the_ids_is_that_of_their_sorted_text():
    frame = cases()
    ordered = sorted(frame.id)
    ends = np.cumsum([0, *map(len, ordered)], dtype=np.int64)
    digest = hashlib.sha256(ends.tobytes() + "".join(ordered).encode()).hexdigest()
    assert {read(each, model_version="1").reading.cases_hash for each in (frame, shuffled(frame))} == {digest}


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({}, {"segment": "id"}),
        ({"name": FIVES}, {"segment": "name", "id": "name"}),
        ({"patient_id": FIVES}, {"segment": "patient_id"}),
        ({"order_id": np.arange(200)}, {"protected": "order_id"}),
    ],
)
def test_an_id_is_no_segment(columns, options):
    with pytest.raises(InputError, match="would show individuals"):
        read(cases(**columns), **options)


def test_protected_columns_are_segments():
    found = read(cases(sex=["f", "m"] * 100, shop_id=FIVES % 3), segment="shop_id", protected="sex")
    assert list(found.candidates[0].test.segments) == found.reading.columns["segment"] == ["shop_id", "sex"]
