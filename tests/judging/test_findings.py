import numpy as np
import pytest
from msgspec.structs import replace

import reportgen
from reportgen.evaluation.results import Drift, Estimate, Gap
from reportgen.judging import findings as rules
from tests.gallery import changed, model, report_of, stacked
from tests.support import ROWS

HEALTHY = reportgen.evaluate(stacked("split", train=model(), test=model(seed=1))).evaluation
STEP = 1e-6


def codes(auc=None, **changes):
    results = replace(HEALTHY.results, **changes)
    if auc:
        results = replace(results, test=replace(results.test, metrics=results.test.metrics | {"auc": Estimate(*auc)}))
    return [(finding.code, finding.severity) for finding in rules.findings_of(results, HEALTHY.reading)]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, None),
        ({"auc": (0.45, 0.4, 0.5 - STEP)}, ("worse-than-chance", "critical")),
        ({"auc": (0.45, 0.4, 0.5)}, ("no-better-than-chance", "critical")),
        ({"auc": (0.53, 0.51, 0.55 - STEP)}, ("no-better-than-chance", "critical")),
        ({"auc": (0.53, 0.51, 0.55)}, None),
        ({"auc": (0.6, 0.5, 0.7 - STEP)}, ("no-better-than-chance", "critical")),
        ({"auc": (0.6, 0.5, 0.7)}, ("few-cases", "critical")),
        ({"auc": (0.99, 0.97, 1)}, ("possible-leakage", "critical")),
        ({"auc": (0.99, 0.97 - STEP, 1)}, None),
        ({"auc": (0.999, 0.9, 1)}, ("possible-leakage", "critical")),
        ({"rarer_cases": 30}, None),
        ({"rarer_cases": 29}, ("few-cases", "caution")),
        ({"rarer_cases": 19}, ("few-cases", "critical")),
        ({"overfit": Estimate(0.1, 0.02, 0.2)}, None),
        ({"overfit": Estimate(0.1, 0.02 + STEP, 0.2)}, ("overfit", "caution")),
        ({"drift": Drift(0.1, 0.01)}, None),
        ({"drift": Drift(0.1 + STEP, 0.01)}, ("drift", "caution")),
        ({"drift": Drift(0.3, 0.3)}, None),
    ],
)
def test_rules_at_their_edges(changes, expected):
    assert codes(**changes) == ([expected] if expected else [])


def test_a_segment_gap_must_be_both_large_and_sure():
    assert rules.is_weak(Gap("auc", 0.7, 0.751, 0.02))
    assert not rules.is_weak(Gap("auc", 0.7, 0.749, 0.0))
    assert not rules.is_weak(Gap("auc", 0.5, 0.9, 0.04))
    assert rules.is_uneven(Gap("fpr", 0.3, 0.199, 0.02))
    assert not rules.is_uneven(Gap("fpr", 0.3, 0.201, 0.0))


def raised(report):
    return {finding.code: finding for finding in report.findings}


def test_findings_name_their_evidence():
    assert raised(report_of("segments"))["weak-segment"].evidence["values"] == ["west"]
    assert raised(report_of("10 classes"))["weak-class"].evidence["classes"] == ["kind 0", "kind 1", "kind 2"]
    assert {"poor-threshold", "accuracy-misleads"} <= set(raised(report_of("1 in 10,000")))
    assert "one-sided-goal" in raised(reportgen.evaluate(model(), optimize="precision"))


def test_shared_ids_are_a_sign_of_leakage_but_row_numbers_are_not():
    data = stacked("split", train=model(200), test=model(100, seed=1))
    overlapping = data | {"id": [f"c{index}" for index in [*range(200), *range(150, 250)]]}
    assert raised(reportgen.evaluate(overlapping))["possible-leakage"].evidence == {"sign": "ids", "ids": 50}
    assert "possible-leakage" not in raised(reportgen.evaluate(data | {"id": [*range(200), *range(100)]}))


def test_row_numbers_with_the_same_outcomes_are_the_same_cases():
    twice = stacked("split", train=model(100), test=model(100)) | {"id": [*range(100)] * 2}
    assert raised(reportgen.evaluate(twice))["possible-leakage"].evidence["ids"] == 100


def test_a_training_file_equal_to_the_tested_one_is_named(samples):
    report = reportgen.evaluate(samples / "loans.csv", train=samples / "loans.csv")
    assert "the same as the tested one" in report.verdict


def test_repeated_ids_and_codes_among_the_scores_are_named():
    data = changed(model(100), score=lambda d: np.where(np.arange(100) < 2, -1, d["score"])) | {"id": [*range(50)] * 2}
    found = raised(reportgen.evaluate(data))
    assert (found["repeated-ids"].evidence, found["odd-scores"].evidence) == ({"rows": 50}, {"share": 0.02})


def test_a_target_says_when_page_one_shows_another_figure():
    summary = reportgen.evaluate(model(), prevalence=0.02, require="precision>=0.6").content(".md").decode()
    assert "as counted in the test data" in summary and "production/precision, which is 0.1" in summary


def test_spare_capacity_is_blamed_on_ties_only_where_there_are_some():
    assert b"share one score" in report_of("five scores").content(".md")
    assert b"share one score" not in reportgen.evaluate(model(300), capacity=100, population=20_000).content(".md")


def test_the_files_own_predictions_are_held_against_the_threshold():
    data = changed(model(), predicted=lambda d: (d["score"] >= 0.3) * 1)
    between = int(((data["score"] >= 0.3) & (data["score"] < 0.5)).sum())
    assert raised(reportgen.evaluate(data))["predictions-disagree"].evidence == {"rows": between}
    assert "predictions-disagree" not in raised(reportgen.evaluate(data, threshold=0.3))


def test_training_rows_alone_get_no_recommendation():
    assert reportgen.evaluate(model() | {"split": np.full(3000, "train")}).evaluation.verdict.code == "training-only"


@pytest.mark.parametrize(
    ("options", "purpose", "watch"),
    [
        ({}, "alert", ["recall", "precision"]),
        ({"capacity": "10%"}, "rank", ["recall", "precision", "auc"]),
        ({"optimize": "mcc"}, "overall", ["balanced_accuracy", "mcc"]),
        ({"cost_fp": 3, "cost_fn": 2}, "alert", ["gain", "precision", "recall"]),
        ({"purpose": "rank"}, "rank", ["recall", "precision", "auc"]),
    ],
)
def test_purpose_and_advice_follow_the_options(options, purpose, watch):
    evaluation = reportgen.evaluate(model(), **options).evaluation
    assert (evaluation.verdict.purpose, evaluation.advice.watch) == (purpose, watch)


@pytest.mark.parametrize(
    ("target", "met"),
    [
        ("auc>=0.8", True),
        ("AUC > 0.8", False),
        ("auc>=80%", True),
        ("sensitivity_low<0.5", True),
        ("gain>0", False),
        ("train/auc>0", False),
        ("tp==2", True),
    ],
)
def test_gates(target, met):
    actual, score = zip(*ROWS, strict=True)
    assert reportgen.evaluate(y_true=actual, y_score=score, require=target).passed is met
