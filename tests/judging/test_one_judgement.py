"""Every option is scored on the decision's goal, in the report and in the history."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn.metrics import precision_recall_curve, roc_auc_score
from statsmodels.stats.multitest import multipletests

import reportgen
from reportgen import InputError
from reportgen.delivery.archive import store
from reportgen.evaluation.saving import encode
from tests.gallery import OFFER, changed, many_classes, model, noise, rivals, with_amounts
from tests.support import page_text

COSTS = {"cost_fp": 10, "cost_fn": 30}


def crossing(rows=6000):
    """`broad` has the higher AUC, and `sharp` the better top of the list."""
    generator, actual = np.random.default_rng(1), np.arange(rows) < rows // 10
    sharp = generator.normal(size=rows) + actual * np.where(generator.random(rows) < 0.5, 5, 0.1)
    return {"actual": actual * 1, "sharp": sharp, "broad": generator.normal(size=rows) + 1.5 * actual}


def recall_at(data, column, floor):
    precision, recall, _ = precision_recall_curve(data["actual"], data[column])
    return recall[precision >= floor].max()


@pytest.mark.parametrize("goal", [{"min_precision": 0.65}, {"optimize": "f1"}, {"min_recall": 0.4}])
def test_a_floor_or_a_metric_outweighs_the_auc(goal):
    data = crossing()
    assert roc_auc_score(data["actual"], data["broad"]) > roc_auc_score(data["actual"], data["sharp"]) + 0.05
    assert reportgen.evaluate(data, score="broad", baseline_score="sharp", **goal).action == "keep"
    assert reportgen.evaluate(data, score="sharp", baseline_score="broad", **goal).action == "switch"
    assert reportgen.evaluate(data, score=["broad", "sharp"], **goal).evaluation.models[0].name == "sharp"


def test_the_lead_at_a_floor_is_the_gap_in_recall():
    data = crossing()
    lead = reportgen.evaluate(
        data, score="sharp", baseline_score="broad", min_precision=0.65
    ).evaluation.comparison.lead
    assert lead.value == approx(recall_at(data, "sharp", 0.65) - recall_at(data, "broad", 0.65), abs=0.02)


@pytest.mark.parametrize("goal", [{"min_precision": 0.65}, {"optimize": "f1"}])
def test_a_saved_baseline_is_held_to_the_goal_too(goal):
    reportgen.evaluate(crossing(5000), score="sharp", **goal).save("old.json")
    report = reportgen.evaluate(crossing(), score="broad", baseline="old.json", **goal)
    assert report.action == "keep" and report.evaluation.comparison.lead.high < 0


def test_answering_is_judged_on_the_share_answered():
    """`sure` is right less often, but knows when it is."""
    generator, rows = np.random.default_rng(2), 3000
    actual = generator.integers(3, size=rows)

    def answers(right, confidence):
        return {"actual": actual, "predicted": np.where(right, actual, (actual + 1) % 3), "confidence": confidence}

    right, luck = generator.random(rows) < 0.7, generator.random(rows)
    sure = answers(right, 0.4 + 0.3 * luck + 0.25 * right)
    right = generator.random(rows) < 0.85
    vague = answers(right, 0.5 + 0.4 * luck + 0.03 * right)
    candidates = {"vague": vague, "sure": sure}
    assert reportgen.evaluate(candidates).evaluation.models[0].name == "vague"
    assert reportgen.evaluate(candidates, min_accuracy=0.95).evaluation.models[0].name == "sure"
    with_ids = {name: each | {"id": np.arange(rows)} for name, each in candidates.items()}
    assert reportgen.evaluate(with_ids["sure"], baseline=with_ids["vague"], min_accuracy=0.95).action == "switch"


@pytest.mark.parametrize(("cost_ratio", "alone"), [(0.02, "act-on-all"), (30, "do-nothing")])
def test_a_weak_candidate_leaves_a_current_model_that_earns_in_place(cost_ratio, alone):
    data = rivals(0.5, 2.5)
    data["model 1"] = data["model 1"].clip(0.15, 0.45)
    assert reportgen.evaluate(data, score="model 1", cost_ratio=cost_ratio).action == alone
    assert reportgen.evaluate(data, score="model 1", baseline_score="model 2", cost_ratio=cost_ratio).action == "keep"
    reportgen.evaluate(data, score="model 2", cost_ratio=cost_ratio).save("old.json")
    assert reportgen.evaluate(data, score="model 1", baseline="old.json", cost_ratio=cost_ratio).action == "keep"


@pytest.mark.parametrize(
    ("separation", "rule", "action"),
    [
        (0.6, {"min_recall": 0.5}, "act-on-all"),
        (3, {"min_recall": 0.5}, "do-not-use"),
        (3, {"capacity": "15%"}, "use"),
        (1.5, {"min_precision": 0.8}, "use"),
    ],
)
def test_acting_on_everyone_wins_where_it_is_allowed(separation, rule, action):
    report = reportgen.evaluate(model(separation=separation), cost_ratio=0.02, **rule)
    assert report.metrics["gain_over_everyone_high"] < 0 and report.action == action


def test_a_model_behind_the_commonest_class_is_not_advised():
    data = many_classes(3, 900, separation=1)
    data["actual"] = np.where(noise(data) < 0.6, "kind 0", data["actual"])
    report = reportgen.evaluate(data)
    lead = report.metrics["accuracy"] - np.mean(data["actual"] == "kind 0")
    assert report.evaluation.results.lead_over_largest.value == approx(lead) and report.action == "do-not-use"


def test_a_reversed_baseline_fails_the_gate_until_its_direction_is_given():
    data = changed(rivals(1, 2), points=lambda d: 700 - 100 * d["model 2"])
    options = {"score": "model 1", "baseline_score": "points", "require": "auc_difference_low>0"}
    silent = reportgen.evaluate(data, **options)
    given = reportgen.evaluate(data, score="model 1", baseline_score="points", baseline_direction="lower")
    assert (silent.action, silent.passed, given.action) == ("check", False, "keep")
    assert given.metrics["baseline/auc"] == approx(roc_auc_score(data["actual"], data["model 2"]))
    with pytest.raises(InputError, match="also needs --baseline"):
        reportgen.evaluate(data, score="model 1", baseline_direction="lower")


def test_a_baseline_that_lacks_a_few_rows_is_paired_on_the_rest():
    data = changed(model(), old=lambda d: np.where(np.arange(3000) % 100, d["score"] + 0.1 * noise(d), np.nan))
    shared = {name: values[np.arange(3000) % 100 > 0] for name, values in data.items()}
    whole, part = (reportgen.evaluate(each, score="score", baseline_score="old", **COSTS) for each in (data, shared))
    assert whole.metrics["rows"] == 3000 and whole.evaluation.comparison.left_out == 30
    assert whole.evaluation.comparison.differences == part.evaluation.comparison.differences


def test_ties_that_leave_places_spare_do_not_make_the_better_model_lose():
    data = changed(rivals(1.4, 2.2), grades=lambda d: np.digitize(d["model 2"], [0.4, 0.97]))
    report = reportgen.evaluate(data, score="model 1", baseline_score="grades", capacity="25%")
    top, tie = (data["actual"][data["grades"] == grade] for grade in (2, 1))
    filled = top.sum() + (750 - len(top)) * tie.mean()
    assert report.metrics["tp_difference"] > 100 and report.action == "keep"
    assert report.evaluation.comparison.lead.value == approx(report.metrics["tp"] - filled)


@pytest.mark.parametrize("form", ["rows", "saved"])
def test_a_model_does_not_beat_itself_on_larger_amounts(form):
    earlier, options = with_amounts(model(seed=1)), {"cost_fp": 40, "cost_fn": "amount"}
    reportgen.evaluate(earlier, **options).save("old.json")
    later = changed(with_amounts(model(), seed=2), amount=lambda d: 3 * d["amount"])
    report = reportgen.evaluate(later, baseline=earlier if form == "rows" else "old.json", **options)
    assert report.action == "keep" and report.metrics["baseline/gain"] == approx(report.metrics["gain"], rel=0.2)


def test_a_saved_baseline_is_priced_at_this_success_rate_and_not_at_its_own():
    old = reportgen.evaluate(model(), threshold=0.3, **OFFER | {"success_rate": 0.9})
    old.save("old.json")
    report = reportgen.evaluate(model(), threshold=0.3, baseline="old.json", **OFFER)
    gain = old.metrics["tp"] * 0.4 * 200 - old.metrics["flagged"] * 20
    assert report.metrics["baseline/gain"] == approx(gain) and report.metrics["gain_difference"] == approx(0, abs=1e-6)
    assert report.evaluation.comparison.judged_on == "auc" and report.action == "keep"


def test_page_one_prices_the_current_model_only_where_the_metrics_do():
    reportgen.evaluate(model(seed=1, rate=0.2), capacity="10%", **COSTS).save("old.json")
    report = reportgen.evaluate(model(), capacity="10%", baseline="old.json", **COSTS)
    assert report.metrics["baseline/gain"] is None and "| The current model | – |" in report.content(".md").decode()


@pytest.mark.parametrize(("rows", "is_earlier"), [(3000, False), (2000, True)])
def test_the_headline_says_when_a_saved_baseline_was_measured(monkeypatch, rows, is_earlier):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    reportgen.evaluate(model(rows, separation=1)).save("old.json")
    said = "earlier test, on November 14, 2023: ask for its scores on these cases."
    assert reportgen.evaluate(model(), baseline="old.json").verdict.endswith(said) == is_earlier


@pytest.mark.parametrize(("options", "name"), [(COSTS, "gain"), ({"capacity": "10%"}, "tp")])
def test_what_is_expected_of_the_best_of_many_loses_its_flattery(options, name):
    data = rivals(*[1] * 12, rows=1000)
    best = reportgen.evaluate(data, score=list(data)[1:], **options)
    alone = reportgen.evaluate(data, score=best.evaluation.models[0].name, **options).metrics
    flattery = best.evaluation.league.flattery
    assert flattery > 0.02 * alone[name] and best.metrics[name] == alone[name]
    assert best.metrics[f"expected/{name}"] == approx(alone.get(f"expected/{name}", alone[name]) - flattery)


@pytest.mark.parametrize("form", ["saved", "over capacity"])
def test_a_current_model_that_loses_money_is_kept_only_with_another_threshold(form):
    data, costs = rivals(1.5, 1.6), {"cost_fp": 100, "cost_fn": 50}
    reportgen.evaluate(data, score="model 2", threshold=0.2).save("old.json")
    held = {"baseline_score": "model 2", "baseline_threshold": 0.2, "capacity": "20%"}
    report = reportgen.evaluate(
        data, score="model 1", **costs, **({"baseline": "old.json"} if form == "saved" else held)
    )
    assert report.metrics["baseline/gain"] < 0 and report.verdict.startswith("Keep the current model, but change its")


def test_a_dummy_among_the_candidates_does_not_hide_the_advice():
    scores = {"dummy": np.full(3000, 0.3), "real": model()["score"]}
    report = reportgen.evaluate(y_true=model()["actual"], y_score=scores, cost_fp=1, cost_fn=500)
    assert report.evaluation.models[0].name == "real" and report.action != "do-not-use"


def test_the_current_model_stands_beside_the_top_of_the_list():
    data = changed(model(6000, 0.02), old=lambda d: d["score"] * (0.5 + noise(d)) / 1.5)
    report = reportgen.evaluate(data, score="score", baseline_score="old")
    flagged = report.metrics["top_of_list/flagged"]
    hits = data["actual"][np.argsort(-data["old"])[:flagged]].sum()
    assert f"| The current model | {flagged:,} | {hits} |" in report.content(".md").decode()


def test_candidates_that_answer_when_sure_can_be_drawn_and_saved():
    candidates = {name: many_classes(3, 300, separation=each) for name, each in (("a", 2), ("b", 2.05))}
    assert b"Share answered at the accuracy" in reportgen.evaluate(candidates, min_accuracy=0.9).content(".html")
    tiny = reportgen.evaluate(y_true=[0, 1, 2], y_pred={"a": [0, 1, 1], "b": [0, 2, 2]})
    assert b'"league"' in tiny.content(".json")


def test_counts_are_used_beside_weights():
    data = {"actual": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1], "n": [30, 10, 20, 40], "w": [1, 2, 3, 4]}
    found = reportgen.evaluate(data, count="n", weight="w").metrics
    assert [found[name] for name in ("rows", "tp", "fp", "fn", "tn")] == [100, 30, 20, 60, 160]


def test_tests_of_segments_are_holm_corrected():
    data = changed(model(), shop=lambda d: np.where(noise(d) < 0.5, "a", "b"))
    data["region"] = np.where(noise(data, 6) < 0.3 + 0.3 * data["score"], "north", "south")
    segments = reportgen.evaluate(data, segment=["shop", "region"]).evaluation.results.segments
    plain, corrected = [], []
    for segment in segments:
        for gap in (gap for gap in segment.gaps if gap.metric in ("recall", "fpr")):
            among = data["actual"] == (gap.metric == "recall")
            inverse = sum(1 / np.sum(among & ((data[segment.column] == segment.value) == side)) for side in (0, 1))
            pooled = np.mean(data["score"][among] >= 0.5)
            excess = max(abs(gap.value - gap.others) - inverse / 2, 0)
            plain.append(2 * norm.sf(excess / np.sqrt(pooled * (1 - pooled) * inverse)))
            corrected.append(gap.p_value)
    assert min(plain) < 0.1 and corrected == approx(multipletests(plain, method="holm")[1])


def test_every_section_speaks_of_the_list_on_page_one(samples):
    report = reportgen.evaluate(samples / "loans.csv")
    text, found = page_text(report.content(".html").decode()), report.metrics
    assert found["threshold"] == 0.5 and found["fn"] == 514
    assert f"It misses {found['top_of_list/fn']} " in text and "514" not in text.partition("For the analyst")[2][:900]
    assert "The better one" not in text


def test_segments_are_shown_under_the_list_and_keep_their_flat_metrics():
    data = changed(model(6000, 0.02), shop=lambda d: np.where(noise(d) < 0.5, "a", "b"))
    report = reportgen.evaluate(data, segment="shop")
    inside = (data["shop"] == "a") & (data["actual"] == 1)
    listed = report.evaluation.results.under_the_list.segments[0].metrics["recall"].value
    assert listed == approx(np.mean(data["score"][inside] >= report.metrics["top_of_list/threshold"]))
    assert report.metrics["segment/shop/a/recall"] == approx(np.mean(data["score"][inside] >= 0.5))
    assert f"{listed:.0%}" in page_text(report.content(".html").decode()).partition("Does it work for everyone?")[2]


def history_of(cli, *versions):
    for number, (data, options) in enumerate(versions, 1):
        report = reportgen.evaluate(data, model="churn", model_version=str(number), **options)
        saved = encode(report.evaluation)
        store(Path("store"), report.evaluation, lambda ending, saved=saved: saved if ending == ".json" else b"")
    return report, cli("history", "store", "-o", "history.html").out


@pytest.mark.parametrize("baseline", [{}, {"baseline_score": "broad"}])
def test_the_history_agrees_with_the_report_under_a_ratio_of_costs(cli, baseline):
    old, new = ({"score": name, "cost_ratio": 1} for name in ("broad", "sharp"))
    report, said = history_of(cli, (crossing(), old), (crossing(), new | baseline))
    assert said.startswith("Version 2 is better") and report.action == ("switch" if baseline else "use")


def test_the_history_sees_recall_fall_at_a_fixed_threshold(cli):
    shifted = changed(model(), score=lambda d: d["score"] ** 5)
    _, said = history_of(cli, (model(), {"threshold": 0.5}), (shifted, {"threshold": 0.5}))
    assert said.startswith("Version 2 is worse") and "catches 13% of positive cases, where version 1 caught" in said
    assert "A threshold of 0.5 flags too few cases" in said


def test_the_history_does_not_compare_gains_across_populations(cli):
    _, said = history_of(cli, (model(), COSTS | {"population": 1000}), (model(), COSTS | {"population": 90_000}))
    assert said.startswith("Version 2 is not clearly better or worse") and "AUC" in said


def test_a_link_to_a_version_is_no_version(cli):
    history_of(cli, (model(separation=1), {}), (model(), {}))
    Path("store/churn/latest").symlink_to("2")
    assert cli("history", "store", "-o", "history.html").out.startswith("Version 2 is better than version 1.")
