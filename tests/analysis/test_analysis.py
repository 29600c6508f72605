import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import InputError
from tests.gallery import changed, many_classes, model, noise, stacked

# 0.9 flags 60 of 100 positives and 20 of 400 negatives; 0.4 adds 30 and 130.
COUNTS = {"actual": [1, 0, 1, 0, 1, 0], "score": [0.9, 0.9, 0.4, 0.4, 0.1, 0.1], "n": [60, 20, 30, 130, 10, 250]}


def counted(**options):
    return reportgen.evaluate(COUNTS, count="n", **options)


def defined(report):
    return {name: value for name, value in report.metrics.items() if value is not None}


def rich_data():
    data = stacked("split", train=model(300), test=model(400, seed=1))
    generator = np.random.default_rng(0)
    return changed(
        data,
        score=lambda d: d["score"].round(2),
        old=lambda d: (d["score"] + generator.normal(0, 0.2, 700)).round(1),
        w=lambda d: generator.lognormal(size=700),
        n=lambda d: generator.integers(1, 4, 700),
        age=lambda d: generator.integers(18, 80, 700),
        shop=lambda d: generator.choice(["A", "a ", "b", ""], 700),
    )


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (rich_data(), {"segment": ["age", "shop"], "baseline_score": "old", "optimize": "f1", "weight": "w"}),
        (rich_data(), {"segment": ["age", "shop"], "baseline_score": "old", "cost_ratio": 0.3, "count": "n"}),
        (rich_data(), {"group": "age", "count": "none", "cost_fp": 1, "cost_fn": "w", "baseline_score": "old"}),
        (changed(many_classes(4, 300), w=noise), {"weight": "w"}),
    ],
)
def test_row_order_changes_no_figure(data, options):
    order = np.random.default_rng(1).permutation(len(data["actual"]))
    shuffled = {name: values[order] for name, values in data.items()}
    first, second = (reportgen.evaluate(each, **options) for each in (data, shuffled))
    assert defined(first) == approx(defined(second), rel=1e-11, abs=1e-13)
    assert first.evaluation.verdict == second.evaluation.verdict


def test_counts_equal_repeated_rows():
    data, options = rich_data(), {"segment": ["age", "shop"], "baseline_score": "old", "optimize": "f1"}
    repeated = {name: np.repeat(values, data["n"]) for name, values in data.items() if name != "n"}
    assert defined(reportgen.evaluate(data, count="n", **options)) == approx(
        defined(reportgen.evaluate(repeated, **options)), rel=1e-5, abs=1e-7
    )


def test_the_scale_of_weights_changes_no_rate_or_interval():
    data = model(300)
    plain, heavy = (
        reportgen.evaluate(data | {"w": np.full(300, w)}, weight="w", optimize="f1").metrics for w in (1, 250)
    )
    unweighted = reportgen.evaluate(data, optimize="f1").metrics
    for name in ("recall_low", "auc_low", "mcc_high", "brier_high", "expected/f1_low"):
        assert heavy[name] == approx(plain[name]) == approx(unweighted[name])
    assert (heavy["rows"], heavy["tp"]) == (300, 250 * plain["tp"])


def test_money_by_hand():
    errors = counted(cost_fp=10, cost_fn=30).metrics
    assert (errors["tp"], errors["cost"], errors["gain"], errors["gain_over_everyone"]) == (60, 1400, 1600, 2600)
    report = counted(action_cost=10, case_value=100, success_rate=0.4)
    assert report.metrics["gain"] == approx(60 * 40 - 80 * 10)
    assert report.metrics["gain_low"] < 1600 < report.metrics["gain_high"]
    money = report.evaluation.results.decision.money
    assert money.break_even_success_rate == approx(800 / 6000)
    # Acting on the 420 others pays below 40 × 40 / 420 an action; acting on the 80 stops paying above 60 × 40 / 80.
    assert money.pays_between == approx((1600 / 420, 30))
    assert money.pays_between[0] < money.holds_between[0] < 10 < money.holds_between[1] <= 30.0001


def test_production_figures_by_hand():
    found = counted(prevalence="2%", population=10_000, threshold=0.5, cost_fp=1, cost_fn=10).metrics
    assert found["production/flagged"] == approx(200 * 0.6 + 9800 * 0.05)
    assert found["production/precision"] == approx(120 / 610)
    assert found["gain"] == found["production/gain"] == approx(1200 - 490)
    assert (found["precision"], found["production/recall_low"]) == (0.75, found["recall_low"])


def test_capacity_takes_whole_ties_and_prices_the_rest():
    decision = counted(capacity="32%").evaluation.results.decision
    assert decision.expected["flagged"].value == 80
    assert (decision.capacity.spare, decision.capacity.spare_hits) == approx((80, 15))
    assert counted(capacity="2,400", population=5000).metrics["flagged"] == 240


def test_thresholds_are_tuned_on_validation_and_reported_on_test():
    validation, test = model(300, seed=1), model(300, seed=2)
    found = reportgen.evaluate(stacked("split", train=model(), validation=validation, test=test), optimize="f1").metrics
    assert found["threshold"] == reportgen.evaluate(validation, optimize="f1").metrics["threshold"]
    assert found["f1"] == found["expected/f1"] == reportgen.evaluate(test, threshold=found["threshold"]).metrics["f1"]


def test_a_fixed_threshold_needs_no_correction():
    assert not [name for name in counted(threshold=0.5).metrics if name.startswith("expected/")]


def test_segments_are_measured_binned_and_pooled():
    data = changed(model(500), age=lambda d: 18 + noise(d) * 60)
    data["shop"] = np.array(["big"] * 300 + ["mid"] * 150 + ["small"] * 46 + ["Ann", "Bo", "Cy", "Di"])[
        np.argsort(noise(data, 9))
    ]
    report = reportgen.evaluate(data, segment=["shop", "age"])
    sizes = {(each.column, each.value): each.metrics["rows"].value for each in report.evaluation.results.segments}
    assert {value: rows for (column, value), rows in sizes.items() if column == "shop"} == {
        "big": 300,
        "mid": 150,
        "(others)": 50,
    }
    first = next(value for column, value in sizes if column == "age")
    assert sizes["age", first] == (data["age"] < float(first.removeprefix("< "))).sum() == approx(100, abs=10)
    big = data["shop"] == "big"
    assert report.metrics["segment/shop/big/auc"] == approx(roc_auc_score(data["actual"][big], data["score"][big]))
    assert b"Ann" not in report.content(".json")


def test_one_class_of_many_gets_the_binary_report():
    data = many_classes(4, 300)
    found = reportgen.evaluate(data, positive="KIND 2", cost_ratio=0.5).metrics
    assert found["auc"] == approx(roc_auc_score(data["actual"] == "kind 2", data["prob_kind 2"]))
    with pytest.raises(InputError, match="--positive"):
        reportgen.evaluate(data, cost_ratio=0.5)


@pytest.mark.parametrize("sizes", [[300, 200, 3], [300, 9], [12, 10, 1], [40, 40, 4, 4], [9], [5, 5]])
def test_no_few_rows_can_be_had_by_subtracting_segments_from_the_total(sizes):
    data = model(sum(sizes)) | {"shop": np.repeat([f"shop {n}" for n in range(len(sizes))], sizes)}
    shown = [
        each.metrics["rows"].value for each in reportgen.evaluate(data, segment="shop").evaluation.results.segments
    ]
    assert min(shown, default=10) >= 10
    assert sum(shown) == (sum(sizes) if sum(sizes) >= 10 else 0)


def test_a_large_segment_keeps_its_name_when_it_takes_in_leftovers():
    data = model(503) | {"shop": np.repeat(["a", "b", "c"], [300, 200, 3])}
    assert reportgen.evaluate(data, segment="shop").metrics["segment/shop/b + (others)/rows"] == 203


@pytest.mark.parametrize(
    "options",
    [
        {"cost_fp": 1, "cost_fn": 4},
        {"optimize": "f1"},
        {"min_precision": 0.7},
        {"cost_ratio": 0.05, "prevalence": 0.03},
    ],
)
def test_the_promise_is_about_the_printed_threshold(options):
    data = model(600)
    found = reportgen.evaluate(data, **options).metrics
    flagged = data["score"] >= found["threshold"]
    by_class = [flagged[data["actual"] == outcome].mean() for outcome in (1, 0)]
    rate = options.get("prevalence", 0.3)
    assert found["expected/share_flagged"] == approx(rate * by_class[0] + (1 - rate) * by_class[1])
    assert found["expected/tp"] + found["expected/fp"] == approx(found["expected/flagged"])
    assert found["recall"] - 0.06 < found["expected/recall"] < found["recall"]


def test_assurance_buys_a_margin_over_the_floor():
    plain, assured = (reportgen.evaluate(model(), min_recall=0.9, **more) for more in ({}, {"assurance": "95%"}))
    # Of 900 positives, at most 74 may be missed: P(Binomial(900, 0.1) ≤ 74) is the last under 5%.
    assert (plain.metrics["fn"], assured.metrics["fn"]) == (90, 74)
    assert plain.evaluation.results.decision.assured.threshold == assured.metrics["threshold"]
    assert reportgen.evaluate(model(80), min_recall=0.9, assurance=0.95).evaluation.verdict.code == "floor-missed"


def test_lower_scores_mirror_higher_ones_in_the_users_own_points():
    data = changed(model(), score=lambda d: np.round(600 - 40 * np.log(d["score"] / (1 - d["score"]))))
    options = {"cost_fp": 1, "cost_fn": 3}
    lower = reportgen.evaluate(data, direction="lower", review_from=660, **options)
    negated = reportgen.evaluate(changed(data, score=lambda d: -d["score"]), review_from=-660, **options)
    threshold, results = lower.metrics["threshold"], lower.evaluation.results
    assert lower.metrics == approx(negated.metrics | {"threshold": -negated.metrics["threshold"]})
    assert lower.metrics["flagged"] == (data["score"] <= threshold).sum()
    assert lower.metrics["reviewed"] == ((data["score"] > threshold) & (data["score"] <= 660)).sum()
    edges = [-np.inf, *results.histogram.edges[1:-1], np.inf]
    assert results.histogram.positives == approx(np.histogram(data["score"][data["actual"] == 1], edges)[0] / 900)
    assert all(cut.values["flagged"] == (data["score"] <= cut.threshold).sum() for cut in results.cut_offs)


@pytest.mark.parametrize("options", [{}, {"capacity": 450}, {"cost_fp": 1, "cost_fn": 3}, {"direction": "lower"}])
def test_every_point_of_the_explorer_has_its_thresholds_counts(options):
    data, sign = model(), -1 if "direction" in options else 1
    report = reportgen.evaluate(data, **options)
    points = report.evaluation.results.points
    flagged = sign * data["score"] >= sign * np.array(points.thresholds)[:, None]
    assert (points.tp, points.fp) == ((flagged @ data["actual"]).tolist(), (flagged @ (1 - data["actual"])).tolist())
    assert points.thresholds[points.chosen] == report.metrics["threshold"]
    assert {0, 100, 300, 3000} <= set(flagged.sum(axis=1))
