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
        (changed(many_classes(4, 300), w=noise), {"weight": "w"}),
    ],
)
def test_row_order_changes_no_digit(data, options):
    order = np.random.default_rng(1).permutation(len(data["actual"]))
    shuffled = {name: values[order] for name, values in data.items()}
    first, second = (reportgen.evaluate(each, **options).evaluation for each in (data, shuffled))
    assert (first.results, first.findings) == (second.results, second.findings)


def test_counts_equal_repeated_rows():
    data, options = rich_data(), {"segment": ["age", "shop"], "baseline_score": "old", "optimize": "f1"}
    repeated = {name: np.repeat(values, data["n"]) for name, values in data.items() if name != "n"}
    assert reportgen.evaluate(data, count="n", **options).metrics == approx(
        reportgen.evaluate(repeated, **options).metrics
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
    money = report.evaluation.results.binary.decision.money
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
    decision = counted(capacity="32%").evaluation.results.binary.decision
    assert decision.outlook["flagged"].value == 80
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


def test_a_baseline_file_is_paired_by_id_or_said_not_to_be(samples, write):
    def compared(baseline):
        return reportgen.evaluate(samples / "churn.csv", baseline=baseline, cost_fp=1, cost_fn=3)

    header, *lines = (samples / "churn_baseline.csv").read_text().splitlines()
    paired = compared(write("\n".join([header, *reversed(lines)])))
    assert paired.metrics == compared(samples / "churn_baseline.csv").metrics
    assert paired.evaluation.verdict.against_baseline == "better"
    bare = compared(write("\n".join(",".join(line.split(",")[0:3:2]) for line in [header, *lines])))
    assert bare.metrics["auc_difference_p"] == paired.metrics["auc_difference_p"]
    unpaired = compared(write("\n".join([header, *lines[:5000]])))
    assert not unpaired.evaluation.results.baseline.paired
    assert "could not be matched" in unpaired.content(".md").decode()
    assert unpaired.evaluation.results.baseline.outlook["cases"].value == approx(2818)
    with pytest.raises(InputError, match="different outcomes"):
        compared(write("\n".join([header, *(line.replace(",No,", ",Yes,") for line in lines[:50]), *lines[50:]])))


def test_a_model_against_itself_is_too_close_to_tell():
    report = reportgen.evaluate(changed(model(), old=lambda d: d["score"] / 2), baseline_score="old")
    assert (report.metrics["auc_difference_p"], report.evaluation.verdict.against_baseline) == (1, "too-close")
