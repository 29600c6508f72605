"""What a switch changes, who is selected, where a model fails, and targets on all of that."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import InputError
from tests.gallery import LANGUAGES, SLIPS, many_classes, model, retrained, with_features
from tests.support import page_text

SWITCH = pd.DataFrame(retrained())
BOTH = {"baseline_score": "old", "segment": "region"}
AT = {"threshold": 0.3, "baseline_threshold": 0.3}


def findings(report, code):
    return [each for each in report.evaluation.findings if each.code == code]


@pytest.mark.parametrize("more", [{}, {"weight": "weight"}, {"group": "site"}])
def test_who_is_flagged_anew_and_both_models_in_each_part(more):
    data = SWITCH.assign(
        weight=1.0 + SWITCH.index % 3, site=SWITCH.index % 200, day=[f"2026-0{n % 3 + 1}-05" for n in SWITCH.index]
    )
    metrics = reportgen.evaluate(data, cost_fp=2, cost_fn=7, time="day", period="month", **BOTH, **AT, **more).metrics
    weight, new, old = data.weight if "weight" in more else data.weight * 0 + 1, data.score >= 0.3, data.old >= 0.3
    for name, rows in (("newly_flagged", new & ~old), ("no_longer_flagged", old & ~new)):
        assert (metrics[name], metrics[f"{name}_positives"]) == approx((weight @ rows, weight @ (rows * data.actual)))
    for path, rows in (("segment/region/a/", data.region == "a"), ("period/2026-02/", data.day == "2026-02-05")):
        part, own = data[rows], weight[rows]
        aucs = [roc_auc_score(part.actual, part[column], sample_weight=own) for column in ("score", "old")]
        moved = (new * 1 - old)[rows] * own
        assert metrics[f"baseline/{path}auc"] == approx(aucs[1])
        assert metrics[f"{path}auc_difference"] == approx(aucs[0] - aucs[1])
        assert metrics[f"{path}gain_difference"] == approx(moved @ (9 * part.actual - 2))
        assert metrics[f"{path}recall_difference"] == approx(moved @ part.actual / (own @ part.actual))


def test_a_segments_range_is_that_of_a_report_on_its_rows():
    whole = reportgen.evaluate(SWITCH, **BOTH, **AT).metrics
    alone = reportgen.evaluate(SWITCH[SWITCH.region == "a"], baseline_score="old", **AT).metrics
    for name in ("auc_difference_low", "recall_difference_high", "accuracy_difference_low"):
        assert whole[f"segment/region/a/{name}"] == approx(alone[name], abs=1e-5)


@pytest.mark.parametrize("goal", [{}, {"capacity": "20%"}, {"cost_fp": 2, "cost_fn": 7}, {"min_precision": 0.7}])
def test_a_worse_segment_is_in_the_headline_of_a_switch(goal):
    report = reportgen.evaluate(SWITCH, **BOTH, **goal)
    assert (report.action, report.verdict.endswith("But it is worse for “a”.")) == ("switch", True)
    assert not findings(reportgen.evaluate(SWITCH[SWITCH.region != "a"], **BOTH, **goal), "segment-worse")


def test_of_many_classes_answers_become_right_or_wrong():
    new, old = (pd.DataFrame(many_classes(3, 900, separation=each)).set_index("actual") for each in (2.5, 1))
    says = {
        name: each.idxmax(axis=1).str.removeprefix("prob_").to_numpy() for name, each in (("new", new), ("old", old))
    }
    data = pd.DataFrame(says | {"actual": new.index, "half": np.arange(900) % 2})
    metrics = reportgen.evaluate(data, predicted="new", baseline_score="old", segment="half").metrics
    moved = (data.new == data.actual) * 1 - (data.old == data.actual)
    assert (metrics["newly_right"], metrics["newly_wrong"]) == ((moved > 0).sum(), (moved < 0).sum())
    assert metrics["segment/half/1/accuracy_difference"] == approx(moved[data.half == 1].mean())


def test_a_difference_in_gain_that_rests_on_few_amounts_is_withheld():
    data = SWITCH.assign(amount=100 + SWITCH.index * 1.37, old=np.where(SWITCH.region == "b", SWITCH.score, SWITCH.old))
    data.loc[data[(data.region == "b") & (data.actual == 1) & (data.score > 0.3)].index[0], "old"] = 0
    metrics = reportgen.evaluate(data, cost_fp=50, cost_fn="amount", **BOTH, **AT).metrics
    withheld = [region for region in "abcde" if metrics[f"segment/region/{region}/gain_difference"] is None]
    assert "b" in withheld and len(withheld) == 2
    assert metrics["baseline/segment/region/b/gain"] is None


def test_the_rows_that_would_settle_a_close_comparison():
    data = model(600) | {"old": model(600, separation=1.35, seed=1)["score"]}
    report = reportgen.evaluate(data, baseline_score="old")
    metrics = report.metrics
    error = (metrics["auc_difference_high"] - metrics["auc_difference"]) / 1.96
    assert metrics["rows_needed"] == approx(600 * (2.8 * error / metrics["auc_difference"]) ** 2, rel=0.05)
    assert f"about {metrics['rows_needed']:,} cases would settle it" in report.document.summary.lead


def test_a_target_on_the_action_leaves_the_action_as_it_is(cli):
    behind = {"score": "old", "baseline_score": "score"}
    report = reportgen.evaluate(SWITCH, require="action==switch", **behind)
    assert (report.passed, report.action, report.gates[0].value) == (False, "keep", "keep")
    report = reportgen.evaluate(SWITCH, require=["action==switch", "auc>0.99"], **BOTH)
    assert ([gate.met for gate in report.gates], report.action) == ([True, False], "do-not-use")
    report.save("r.json", "r.xlsx", "r.html")
    assert [cli("metrics", "r.json", "--require", f"action=={each}").code for each in ("switch", "keep", "go")] == [
        0,
        3,
        2,
    ]


def test_a_target_for_every_segment():
    targets = ["segment/*/auc_difference_high>0", "segment/*/auc>0.55", "period/*/auc>0", "segment/region/z/auc>0"]
    report = reportgen.evaluate(SWITCH, require=targets, **BOTH)
    assert [gate.met for gate in report.gates] == [False, True, False, False]
    assert report.gates[0].worst == "segment/region/a/auc_difference_high"
    with pytest.raises(InputError, match='"regoin" is no segment.* "region"'):  # noqa: RUF043
        reportgen.evaluate(SWITCH, require="segment/regoin/a/auc>0.5", **BOTH)


def test_selection_rates_in_a_policys_own_bands():
    data = pd.DataFrame(model(4000))
    data["age"] = (65 - 40 * data.score + np.random.default_rng(5).normal(0, 15, 4000)).round()
    report = reportgen.evaluate(data, threshold=0.3, bands={"age": [30, 60]})
    flagged = (data.score >= 0.3).groupby(pd.cut(data.age, [-99, 30, 60, 999], right=False), observed=True)
    shares, sizes, metrics = flagged.mean().to_numpy(), flagged.size().to_numpy(), report.metrics
    assert [metrics[f"segment/age/{name}/rows"] for name in ("< 30", "30 to < 60", "≥ 60")] == list(sizes)
    assert metrics["segment/age/< 30/unflagged_ratio"] == approx((1 - shares[0]) / (1 - shares[2]))
    katz = np.exp(-1.96 * np.sqrt(((1 - shares) / shares / sizes)[[0, 2]].sum()))
    assert metrics["segment/age/≥ 60/flagged_ratio_low"] == approx(shares[2] / shares[0] * katz, rel=0.01)
    assert f"The rule flags {shares[0]:.0%} of the group “< 30”" in page_text(report.content(".html").decode())
    assert "first" not in report.verdict
    with pytest.raises(InputError, match="rising numbers"):
        reportgen.evaluate(data, bands="age=60,30")


def test_findings_on_the_same_cases_are_merged_and_the_largest_comes_first():
    data = pd.DataFrame(model(4000))
    low, other = data.score < 0.08, (data.score < 0.25) & (data.index % 2 == 0)
    data = data.assign(
        **{name: np.where(low, "none", "some") for name in ("tv", "backup", "security")}, plan=other | low
    )
    found = findings(
        reportgen.evaluate(data, threshold=0.2, segment=["tv", "backup", "security", "plan"]), "uneven-segments"
    )
    assert [(each.evidence["column"], each.evidence.get("same_cases_in")) for each in found] == [
        ("plan", None),
        ("tv", ["backup", "security"]),
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("more", [{}, {"weight": "weight"}, {"group": "site"}])
def test_a_planted_pair_is_named_and_a_sound_model_is_not_accused(seed, more):
    for shift in (1.5, 0):
        data = pd.DataFrame(with_features(6000, shift=shift, seed=seed))
        data = data.assign(weight=1.0 + data.index % 2, site=data.index % 500)
        spots = reportgen.evaluate(data, weak_spots=True, **more).evaluation.results.weak_spots.spots
        assert [{each.column for each in spot.conditions} for spot in spots] == [{"kind0", "size0"}] * bool(shift)


def test_a_spots_figures_and_what_is_never_searched():
    data = pd.DataFrame(with_features(6000, shift=2))
    planted = (data.kind0 == "a") & (data.size0 >= 80)
    data = data.assign(
        customer_name=planted.map({True: "Ann Lee", False: "Bo"}), old_proba=planted * 0.9, shop_id=planted * 1
    )
    data = data.assign(
        note=[f"text {n}" for n in data.index], reason=np.where(data.actual & (data.index % 2), "price", "")
    )
    report = reportgen.evaluate(
        data, score="score", weak_spots=True, threshold=0.5, cost_fp=10, cost_fn=40, group="none"
    )
    search = report.evaluation.results.weak_spots
    (spot,) = search.spots
    within = data[(data.kind0 == "a") & (data.size0 >= spot.conditions[1].value)]
    errors = np.where(within.actual, 40 * (within.score < 0.5), 10 * (within.score >= 0.5))
    assert (spot.cases, spot.observed) == (round(len(within), -1), round(within.actual.mean(), 2))
    assert spot.cost == approx(errors.sum(), rel=0.05)
    assert (search.columns, search.set_aside) == (8, ["reason"])
    assert findings(report, "possible-leakage")[0].severity == "caution"
    assert b"Ann Lee" not in report.content(".json")
    assert (
        reportgen.evaluate(data, score="score", weak_spots=True, ignore=["kind0", "size0"]).metrics["weak_spots"] == 0
    )
    with pytest.raises(InputError, match="single rows"):
        reportgen.evaluate(duckdb.from_df(data), score="score", weak_spots=True)


def test_where_the_new_model_is_worse_and_where_many_classes_fail():
    spots = reportgen.evaluate(SWITCH, baseline_score="old", weak_spots=True).evaluation.results.weak_spots.spots
    assert [[each.value for each in spot.conditions] for spot in spots if spot.kind == "chances"] == [["a"]]
    data = pd.DataFrame(many_classes(3, 3000, separation=3)).assign(channel=np.arange(3000) % 5)
    data.loc[data.channel == 2, "actual"] = np.roll(data.actual[data.channel == 2], 1)
    report = reportgen.evaluate(data.assign(team=data.actual + "!"), weak_spots=True)
    search = report.evaluation.results.weak_spots
    assert ([(spot.kind, spot.conditions[0].value) for spot in search.spots], search.set_aside) == (
        [("answers", "2")],
        ["team"],
    )


def test_the_group_that_holds_the_misses_is_a_fact_and_no_finding():
    generator = np.random.default_rng(0)
    contract = generator.choice(["monthly", "one year", "two years"], 5000, p=[0.5, 0.25, 0.25])
    score = np.where(contract == "monthly", generator.uniform(0.2, 0.7, 5000), generator.uniform(0.02, 0.12, 5000))
    actual = generator.random(5000) < score
    report = reportgen.evaluate(
        {"actual": actual, "score": score, "contract": contract}, threshold=0.3, weak_spots=True
    )
    misses = report.evaluation.results.weak_spots.misses
    assert (misses.condition.relation, misses.condition.value, misses.missed) == ("is-not", "monthly", 1)
    assert misses.positives == approx((actual & (contract != "monthly")).sum(), abs=5)
    assert not findings(report, "weak-spot")


def test_the_search_is_off_until_asked_for_and_the_terminal_says_so(cli):
    pd.DataFrame(with_features(3000, shift=2.5)).to_csv("in.csv", index=False)
    assert "The file has 8 other columns" in cli("report", "in.csv", "-o", "off.json").out
    assert "kind0" not in Path("off.json").read_text()
    assert "other columns" not in cli("report", "in.csv", "--weak-spots", "-o", "on.html").out
    assert " --weak-spots" in page_text(Path("on.html").read_text())
    cli("init", "in.csv")
    assert "# weak_spots = true" in Path("reportgen.toml").read_text()


@pytest.mark.parametrize("language", ["en", *LANGUAGES])
def test_every_output_can_say_all_of_it(language):
    data = SWITCH.assign(sex=np.where(SWITCH.index % 2, "f", "m"), day=[f"2026-0{n % 3 + 1}-05" for n in SWITCH.index])
    options = {
        "segment": ["sex"],
        "time": "day",
        "cost_fp": 2,
        "cost_fn": 7,
        "require": ["action==switch", "segment/*/auc>0.5"],
    }
    report = reportgen.evaluate(data, baseline_score="old", weak_spots=True, language=language, **options)
    report.save("r.xlsx", "r.md", "r.json")
    assert not SLIPS.search(page_text(report.document.page("paper")))
    assert {"changes", "weak_spots"} <= report.tables.keys()
    assert reportgen.load("r.json").metrics == report.metrics


def test_the_list_of_mistakes():
    data = pd.DataFrame(model(500)).assign(amount=lambda frame: 1 + frame.index * 7 % 90)
    wrong = data[(data.score >= 0.4) != data.actual]
    listed = reportgen.evaluate(data, threshold=0.4, cost_fp=20, cost_fn="amount").apply(data, mistakes=True)
    assert sorted(listed.index) == list(wrong.index)
    assert list(listed.mistake) == ["miss" if each else "false-alarm" for each in listed.actual]
    assert pd.Series(np.where(listed.actual, listed.amount, 20)).is_monotonic_decreasing
    surest = reportgen.evaluate(data, threshold=0.4).apply(data, mistakes=True)
    assert (surest.chance - surest.actual).abs().is_monotonic_decreasing
    classes = pd.DataFrame(many_classes(3, 300))
    report = reportgen.evaluate(classes)
    listed = report.apply(classes, mistakes=True)
    assert (len(listed), (listed.answer == listed.actual).any()) == (
        round(300 * (1 - report.metrics["accuracy"])),
        False,
    )
    with pytest.raises(InputError, match="--label"):
        report.apply(classes.drop(columns="actual"), mistakes=True)
