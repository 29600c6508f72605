import csv
import warnings
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reportgen
from reportgen import InputError
from reportgen.delivery import applying, lists
from tests.gallery import many_classes, model

OFFER = {"action_cost": 20, "case_value": 200, "success_rate": 0.4}
PER_CASE = {"cost_fp": 15, "cost_fn": "amount"}
RULES = {
    "default": {},
    "given": {"threshold": 0.4},
    "ranking": {"purpose": "rank"},
    "optimised": {"optimize": "f1"},
    "recall floor": {"min_recall": 0.8},
    "assured floor": {"min_precision": 0.6, "assurance": 0.9},
    "capacity": {"capacity": 150},
    "share": {"capacity": "15%"},
    "each month": {"capacity": "40/month", "time": "scored_on"},
    "offer": OFFER,
    "capacity that stops paying": OFFER | {"capacity": "90%"},
    "by value": PER_CASE,
    "by value within a capacity": PER_CASE | {"capacity": 100},
    "by score despite amounts": PER_CASE | {"rank_by": "score"},
    "review from": {"threshold": 0.6, "review_from": 0.3},
    "review capacity": {"capacity": 100, "review_capacity": 80},
    "review by value": PER_CASE | {"review_capacity": "5%"},
    "lower": {"score": "points", "direction": "lower", "min_recall": 0.7},
    "lower with review": {"score": "points", "direction": "lower", "threshold": 550, "review_from": 620},
    "predicted": {"score": None, "predicted": "guess"},
}


def cases(seed):
    generator, data = np.random.default_rng(seed), model(800, seed=seed)
    score = data["score"].round(generator.choice([2, 3, 12]))
    more = {
        "score": score,
        "points": (700 - 300 * score).round(),
        "guess": (score > 0.4).astype(int),
        "amount": generator.lognormal(4, 1, 800).round(2),
        "scored_on": generator.choice(["2026-01-15", "2026-02-15", "2026-03-15"], 800),
    }
    return pd.DataFrame(data | more).sample(frac=1, random_state=seed)


@pytest.mark.parametrize("rule", RULES)
def test_on_the_test_rows_it_gives_the_reports_counts(rule):
    for seed in range(3):
        data, options = cases(seed), {"score": "score"} | RULES[rule]
        if rule == "predicted":
            data = data[["actual", "guess"]]
        report = reportgen.evaluate(data, **options)
        with warnings.catch_warnings(action="error"):
            decided = report.apply(data)
        counts = report.metrics
        prefix = "top_of_list/" if report.evaluation.verdict.shows == "top-of-list" else ""
        acted, reviewed = (decided.actual[decided.decision == name] for name in ("act", "review"))
        assert (len(acted), acted.sum()) == (counts[f"{prefix}flagged"], counts[f"{prefix}tp"])
        assert (len(reviewed), reviewed.sum()) == (counts.get("reviewed") or 0, counts.get("reviewed_positives") or 0)
        assert list(decided["rank"]) == list(range(1, 801)) and 0 < len(acted) < 800


@pytest.mark.parametrize("rule", [{"min_confidence": 0.7}, {"min_accuracy": 0.9}])
def test_many_classes_are_answered_as_the_report_counts(rule):
    data = pd.DataFrame(many_classes(3, 900))
    report = reportgen.evaluate(data, **rule)
    answered = report.apply(data).query("decision == 'act'")
    assert len(answered) == report.metrics["answered"]
    assert (answered.answer == answered.actual).mean() == pytest.approx(report.metrics["answered_accuracy"])


@pytest.fixture
def saved():
    reportgen.evaluate({"id": range(500)} | model(500), threshold=0.5, review_from=0.3).save("saved.json")
    return "saved.json"


NEW = """id,score,note,balance,Rank
007,0.2,=1+1,-12.5,a
1.10,0.9,@SUM(A1),-1e-3,b
12345678901234567890,,"-2+3, or so",3,c
0042,0.4,<r><t>x</t></r>,NA,d
5,0.6,a;=1+1,4,e
"""


def test_csv_is_ranked_as_written_and_runs_nothing(cli, write, saved):
    result = cli("apply", saved, write(NEW), "-o", "list.csv")
    assert result.code == 0 and "2 act, 1 review, 1 pass" in result.out
    assert "1 row lacks this model's score" in result.err and '"Rank" is kept as "original_Rank"' in result.err
    assert [row[:-1] for row in csv.reader(Path("list.csv").read_text().splitlines())] == [
        ["id", "score", "note", "balance", "original_Rank", "rank", "decision"],
        ["1.10", "0.9", "'@SUM(A1)", "-1e-3", "b", "1", "act"],
        ["5", "0.6", "a;=1+1", "4", "e", "2", "act"],
        ["0042", "0.4", "<r><t>x</t></r>", "NA", "d", "3", "review"],
        ["007", "0.2", "'=1+1", "-12.5", "a", "4", "pass"],
        ["12345678901234567890", "", "'-2+3, or so", "3", "c", "", ""],
    ]


def test_a_workbook_and_parquet_have_numbers_and_keep_text(cli, write, saved):
    assert cli("apply", saved, write(NEW), "-o", "list.xlsx", "-o", "list.parquet").code == 0
    expected = [
        ("1.10", 0.9, "@SUM(A1)", "-1e-3", "b", 1, "act"),
        ("5", 0.6, "a;=1+1", "4", "e", 2, "act"),
        ("0042", 0.4, "<r><t>x</t></r>", "NA", "d", 3, "review"),
        ("007", 0.2, "=1+1", "-12.5", "a", 4, "pass"),
        ("12345678901234567890", None, "-2+3, or so", "3", "c", None, None),
    ]
    sheet = openpyxl.load_workbook("list.xlsx").active
    assert [row[:-1] for row in sheet.values][1:] == expected
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert [tuple(row.values())[:-1] for row in pq.read_table("list.parquet").to_pylist()] == expected


def test_typed_columns_of_any_kind_are_written(cli, saved):
    table = pa.table(
        {
            "id": [2**60, 7],
            "score": [0.1, 0.8],
            "=when": pa.array([datetime(2026, 1, 2, 3, tzinfo=UTC), None], pa.timestamp("ns", "UTC")),
            "tags": [["=a"], []],
            "shop": pa.array(["+x", "y"]).dictionary_encode(),
            "nothing": pa.nulls(2),
            "limit": [-np.inf, -2.0],
        }
    )
    pq.write_table(table, "new.parquet")
    assert cli("apply", saved, "new.parquet", *"-o l.csv -o l.xlsx -o l.parquet".split()).code == 0  # noqa: SIM905
    assert pq.read_table("l.parquet").select(range(7)).equals(pq.read_table("new.parquet").take([1, 0]))
    header, first, last = csv.reader(Path("l.csv").read_text().splitlines())
    assert (header[2], last[0], last[3], last[4], last[6], first[6]) == (
        "'=when",
        str(2**60),
        '["=a"]',
        "'+x",
        "'-inf",
        "-2",
    )
    assert list(openpyxl.load_workbook("l.xlsx").active.values)[2][:3] == (str(2**60), 0.1, datetime(2026, 1, 2, 3))


def test_the_parts_of_a_long_list_follow_in_order(cli, saved, monkeypatch):
    monkeypatch.setattr(applying, "ROWS_AT_A_TIME", 7)
    scores = pd.DataFrame({"score": model(100, seed=4)["score"]})
    scores.to_csv("new.csv", index=False)
    cli("apply", saved, "new.csv", "-o", "l.csv", "-o", "l.parquet")
    for written in (pd.read_csv("l.csv"), pd.read_parquet("l.parquet")):
        assert list(written.score) == pytest.approx(sorted(scores.score, reverse=True))
        assert list(written["rank"]) == list(range(1, 101))


def test_nothing_is_written_unless_all_can_be(cli, write, saved, monkeypatch):
    monkeypatch.setattr(lists, "MOST_SHEET_ROWS", 3)
    result = cli("apply", saved, write(NEW), "-o", "list.csv", "-o", "list.xlsx")
    assert result.code == 2 and ".parquet instead" in result.err
    assert "is an input" in cli("apply", saved, "in.csv", "-o", "in.csv").err
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "saved.json"]


def test_a_capacity_is_for_the_new_batch_and_a_frame_comes_back_in_kind():
    report, new = reportgen.evaluate(model(1000), capacity=100), {"score": model(3000, seed=2)["score"]}
    for table in (pl.DataFrame(new), pd.DataFrame(new), pa.table(new)):
        decided = report.apply(table)
        assert type(decided) is type(table) and np.sum(np.asarray(decided["decision"]) == "act") == 100


def test_a_pandas_frame_keeps_its_index_and_types():
    new = pd.DataFrame({"score": [0.2, None, 0.9], "rank": pd.Categorical(list("abc")), 7: [1, 2, 3]}, index=[5, 5, 1])
    new = pd.concat([new, pd.DataFrame([{}], index=[9])])
    with pytest.warns(UserWarning) as warned:
        decided = reportgen.evaluate(model(500), threshold=0.5).apply(new)
    pd.testing.assert_frame_equal(decided.iloc[:, :3], new.iloc[[2, 0, 1, 3]].rename(columns={"rank": "original_rank"}))
    assert list(decided.decision.fillna("")) == ["act", "pass", "", ""] and len(warned) == 2


def test_shifted_scores_are_warned_of_and_a_rule_that_was_ruled_out_is_refused():
    data = model(1000)
    with pytest.warns(UserWarning, match="distributed very differently"):
        reportgen.evaluate(data).apply({"score": data["score"] ** 0.2})
    with pytest.raises(InputError):
        reportgen.evaluate(data | {"score": 1 - data["score"]}).apply(data, output="list.csv")
    with pytest.raises(InputError, match='takes no "threshold"'):
        reportgen.evaluate(data).apply(data, threshold=0.2)
    assert not Path("list.csv").exists()
