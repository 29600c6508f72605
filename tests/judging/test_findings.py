"""Each rule at its edges, on a healthy model whose figures are then set by hand."""

import numpy as np
import pytest
from msgspec.structs import replace

import reportgen
from reportgen.evaluation.decisions import Extrapolation, OperatingPoint
from reportgen.evaluation.parts import Drift, FoldSpread, Gap, Segment
from reportgen.judging.calibration import calibration_verdict
from reportgen.judging.findings import findings_of
from reportgen.judging.segments import is_miscalibrated, is_uneven, is_weak
from reportgen.judging.skill import rows_needed
from reportgen.stats.estimate import Estimate
from tests.gallery import changed, many_classes, model, stacked
from tests.judging.facts import HEALTHY, PRICED, altered, facts_of

STEP = 1e-6

ROWS = {"rows": Estimate(500)}


def codes(facts):
    return [f"{finding.code} {finding.severity}" for finding in findings_of(facts)]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"auc": (0.45, 0.4, 0.5 - STEP)}, ["worse-than-chance critical"]),
        ({"auc": (0.45, 0.4, 0.5)}, ["no-better-than-chance critical"]),
        ({"auc": (0.53, 0.51, 0.55 - STEP)}, ["no-better-than-chance critical"]),
        ({"auc": (0.53, 0.51, 0.55)}, ["modest note"]),
        ({"auc": (0.6, 0.5, 0.7 - STEP)}, ["no-better-than-chance critical"]),
        ({"auc": (0.6, 0.5, 0.7)}, ["few-cases critical"]),
        ({"auc": (0.6, 0.5 + STEP, 0.7)}, []),
        ({"auc": (0.54,)}, ["no-better-than-chance critical"]),
        ({"auc": (0.56,)}, ["modest note"]),
        ({"auc": (0.99, 0.97, 1)}, ["possible-leakage caution"]),
        ({"auc": (0.99, 0.97 - STEP, 1)}, []),
        ({"auc": (0.99 - STEP, 0.98, 1)}, []),
        ({"auc": (0.999, 0.9, 1), "rarer_cases": 30}, ["possible-leakage caution"]),
        ({"auc": (0.999, 0.9, 1), "rarer_cases": 29}, ["few-cases caution"]),
        ({"auc": (1, 0.99, 1), "rarer_cases": 499}, ["possible-leakage caution"]),
        ({"auc": (1, 0.99, 1), "rarer_cases": 500}, ["possible-leakage critical"]),
        (
            {"auc": (1, 0.9, 1), "rarer_cases": 5, "distinct_scores": 2},
            ["few-cases critical", "possible-leakage critical"],
        ),
        ({"auc": (1, 0.9, 1), "rarer_cases": 4, "distinct_scores": 2}, ["few-cases critical"]),
        ({"distinct_scores": 1}, ["no-better-than-chance critical"]),
        ({"rarer_cases": 30}, []),
        ({"rarer_cases": 20}, ["few-cases caution"]),
        ({"rarer_cases": 19}, ["few-cases critical"]),
        ({"overfit": Estimate(0.1, 0.02, 0.2)}, []),
        ({"overfit": Estimate(0.1, 0.02 + STEP, 0.2)}, ["overfit note"]),
        ({"drift": Drift(0.1, 0.01)}, []),
        ({"drift": Drift(0.1 + STEP, 0.01)}, ["drift note"]),
        ({"drift": Drift(0.3, 0.3)}, []),
        ({"outside_unit": 0.1}, ["odd-scores caution"]),
        ({"outside_unit": 0.1 + STEP}, []),
        ({"accuracy": (0.719,), "share_flagged": (0.2,)}, ["accuracy-misleads note"]),
        ({"accuracy": (0.721,), "share_flagged": (0.2,)}, []),
        ({"accuracy": (0.719,), "share_flagged": (0.2,), "rows": (500,)}, []),
        ({"accuracy": (0.69,), "prevalence": (0.31,)}, []),
        (
            {"accuracy": (0.9,), "prevalence": (0.9,), "share_flagged": (0.99,), "rows": (500,)},
            ["accuracy-misleads note"],
        ),
        ({"informedness": (0.2, 0.15, 0.25)}, ["poor-threshold note"]),
        ({"informedness": (0.2, 0.15, 0.25), "rule": "given"}, ["poor-threshold caution"]),
        ({"informedness": (0.2, 0.15, 0.25), "rule": "capacity"}, []),
        ({"informedness": (0.2, -0.2, 0.6)}, []),
        ({"informedness": (0.3, 0.25, 0.35)}, []),
        ({"extrapolation": Extrapolation(1, 5000)}, ["extrapolated critical"]),
        ({"floor_met": False}, ["floor-missed critical"]),
        (
            {"floor_met": True, "goal": {"recall": 0.9}, "promise": {"recall": (0.85, 0.8, 0.9 - STEP)}},
            ["floor-missed caution"],
        ),
        ({"floor_met": True, "goal": {"recall": 0.9}, "promise": {"recall": (0.85, 0.8, 0.9)}}, []),
        ({"skipped": {"no-score": 30}}, ["rows-skipped note"]),
        ({"skipped": {"no-score": 20}, "unused_outcomes": 11}, ["rows-skipped caution"]),
        ({"skipped": {"no-score": 5}, "rarer_cases": 49}, ["rows-skipped caution"]),
        ({"skipped_elsewhere": 900}, ["rows-skipped note"]),
        ({"shared_ids": 29}, ["possible-leakage caution"]),
        ({"shared_ids": 30}, ["possible-leakage critical"]),
        ({"repeated_ids": 29}, []),
        ({"repeated_ids": 30}, ["repeated-ids caution"]),
        ({"groups": 9}, ["few-groups caution"]),
        ({"groups": 10}, []),
        ({"remarks": ["groups-ignored"], "columns": {"group": ["user"]}}, ["groups-ignored caution"]),
        ({"remarks": ["unused-weights", "one-against-rest"]}, ["unused-weights caution", "one-against-rest note"]),
        ({"remarks": ["training-only"]}, ["training-only critical"]),
        ({"invalid_predictions": {"score": 29, "other": 900}}, ["invalid-predictions note"]),
        ({"invalid_predictions": {"score": 30}}, ["invalid-predictions caution"]),
    ],
)
def test_rules_at_their_edges(changes, expected):
    assert codes(altered(HEALTHY, **changes)) == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"promise": {"gain": (50, 0, 100)}}, ["gain-uncertain caution"]),
        ({"promise": {"gain": (50, STEP, 100)}}, []),
        ({"promise": {"gain": (0, -50, 50), "gain_over_everyone": (9, -1, 20)}}, []),
        ({"promise": {"gain_over_everyone": (9, 0, 20)}}, ["thin-margin caution"]),
        ({"promise": {"gain_over_everyone": (0, -9, 9)}}, []),
        ({"pays_between": (1, 11.4)}, ["thin-margin caution"]),
        ({"pays_between": (1, 11.6)}, []),
        ({"break_even_success_rate": 0.88}, ["thin-margin caution"]),
        ({"break_even_success_rate": 0.86}, []),
        ({"largest_cases": 5, "largest_share": 0.3}, ["gain-concentrated caution"]),
        ({"largest_cases": 5, "largest_share": 0.3 - STEP}, []),
        ({"largest_cases": 5, "largest_share": 0.4, "recall": (0.04,)}, []),
        ({"rule": "given", "promise": {"gain": (5000, 4000, 6000)}}, ["poor-threshold caution"]),
        ({"rule": "given", "promise": {"gain": (14_000, 13_000, 15_000)}}, []),
        ({"promise": {"gain": (5000, 4000, 6000)}}, []),
    ],
)
def test_rules_on_money_at_their_edges(changes, expected):
    assert [code for code in codes(altered(PRICED, **changes)) if not code.endswith("note")] == expected


@pytest.mark.parametrize(
    ("own", "best", "is_poor"),
    [
        (79, (100, 90, 110), True),
        (80, (100, 90, 110), False),
        (70, (100, 70, 130), False),
        (0, (0.5, -9, 9), True),
        (0, (0, -9, 9), False),
        (0.5, (5, -9, 9), False),
    ],
)
def test_a_rule_is_poor_where_it_surely_gains_far_less_or_alone_gains_nothing(own, best, is_poor):
    better = OperatingPoint(0.2, {"gain": Estimate(*best)})
    facts = altered(PRICED, rule="given", promise={"gain": (own,)}, best=better)
    assert ("poor-threshold caution" in codes(facts)) == is_poor


@pytest.mark.parametrize(
    ("metric", "values", "named"),
    [("recall", [0.95, 0.35, 0.25], "c"), ("fpr", [0.05, 0.75, 0.65], "b"), ("recall", [0.95, 0.65, 0.5], "a")],
)
def test_the_segment_that_is_treated_worst_is_named(metric, values, named):
    segments = [
        Segment("shop", name, ROWS, [Gap(metric, value, 0.5, 0.0)]) for name, value in zip("abc", values, strict=True)
    ]
    (finding,) = findings_of(altered(HEALTHY, segments=segments))
    assert (finding.evidence["value"], finding.evidence["values"]) == (
        named,
        ["a", "b"] if named == "a" else ["b", "c"],
    )


def test_a_high_threshold_is_not_poor_above_a_review_band():
    assert "poor-threshold" in raised(reportgen.evaluate(model(), threshold=0.9))
    assert "poor-threshold" not in raised(reportgen.evaluate(model(), threshold=0.9, review_from=0.3))


def test_a_capacity_is_poor_only_where_the_better_rule_would_fit():
    costs = {"cost_fp": 10, "cost_fn": 30}
    assert "poor-threshold" not in raised(reportgen.evaluate(model(), capacity=100, **costs))
    assert "poor-threshold" not in raised(reportgen.evaluate(model(), capacity=2900, **costs))


@pytest.mark.parametrize(
    ("misplaced", "p_value", "changes", "verdict", "severity"),
    [
        (0.1, 0.029, {}, "rough", "note"),
        (0.1, 0.029, {"ranked_by": "value"}, "rough", "note"),
        (0.25, 0.029, {}, "off", "caution"),
        (0.25, 0.029, {"rule": "capacity"}, "off", "note"),
        (0.1 - STEP, 0.0, {}, "sound", None),
        (0.5, 0.03, {"rarer_cases": 100}, "sound", None),
        (0.5, 0.03, {"rarer_cases": 99}, "unclear", None),
        (0.5, None, {}, "unclear", None),
    ],
)
def test_calibration_at_its_edges(misplaced, p_value, changes, verdict, severity):
    found = replace(HEALTHY.results.calibration, misplaced=misplaced, p_value=p_value)
    facts = altered(HEALTHY, calibration=found, **changes)
    assert (calibration_verdict(facts), codes(facts)) == (verdict, [f"miscalibrated {severity}"] if severity else [])


def test_scores_calibrated_to_the_production_rate_are_not_miscalibrated():
    data = model(3000, 0.5)
    for_production = changed(data, score=lambda d: d["score"] / (d["score"] + 19 * (1 - d["score"])))
    verdicts = [
        reportgen.evaluate(each, prevalence=rate, capacity="20%").evaluation.verdict.calibration
        for each, rate in [(for_production, 0.05), (for_production, 0.3), (data, 0.05), (data, 0.48)]
    ]
    assert verdicts == ["production", "off", "shifted", "sound"]


@pytest.mark.parametrize(("mean", "cause"), [(None, "folds"), (0.5, "folds"), (0.3, "direction")])
def test_pooled_folds_are_blamed_before_the_direction(mean, cause):
    facts = altered(HEALTHY, auc=(0.3, 0.2, 0.4), folds=FoldSpread("auc", [], mean, None))
    assert findings_of(facts)[0].evidence["cause"] == cause


def test_how_many_rows_would_be_enough():
    assert rows_needed(HEALTHY) is None
    assert rows_needed(altered(HEALTHY, rarer_cases=45)) == 6700
    assert rows_needed(altered(HEALTHY, auc=(0.8, 0.7, 0.899))) == 12_000


def test_a_wide_range_asks_for_more_rows_by_its_square():
    # 2.5 and 1.25 times as wide as is enough.
    assert rows_needed(altered(HEALTHY, auc=(0.75, 0.625, 0.875), rows=(1000,))) == 6300
    assert rows_needed(altered(HEALTHY, auc=(0.75, 0.6875, 0.8125), rows=(1000,))) == 1600


def test_many_classes_are_put_on_the_scale_of_the_auc():
    facts = facts_of({"actual": list("abcd" * 100), "predicted": list("abcd" * 70 + "bcda" * 30)})
    # Guessing gets 0.25, so 0.7 is three fifths of the way from guessing to perfect.
    assert facts.skill.value == pytest.approx(0.8)
    assert facts.on_auc_scale(Estimate(0.25, 0.25, 1)).bounds == pytest.approx((0.5, 1))


def test_two_classes_that_occur_are_enough_among_many():
    data = many_classes(3, 900)
    facts = facts_of({name: values[data["actual"] != "kind 0"] for name, values in data.items()})
    assert not facts.one_class


@pytest.mark.parametrize(("rows", "verdict"), [(300, "unclear"), (1500, "sound")])
def test_a_confidence_is_judged_on_enough_wrong_answers(rows, verdict):
    generator = np.random.default_rng(0)
    confidence = generator.uniform(0.6, 1, rows)
    actual = generator.integers(3, size=rows)
    predicted = np.where(generator.random(rows) < confidence, actual, (actual + 1) % 3)
    facts = facts_of({"actual": actual, "predicted": predicted, "confidence": confidence})
    assert calibration_verdict(facts) == verdict


@pytest.mark.parametrize(
    ("goal", "degenerate", "is_one_sided"),
    [
        ({"recall": 1}, None, True),
        ({"f1": 1}, None, False),
        ({"f1": 1}, "few", True),
        ({"recall": 1, "npv": 1}, None, False),
    ],
)
def test_a_goal_is_one_sided_by_its_metric_or_by_what_it_flags(goal, degenerate, is_one_sided):
    facts = altered(HEALTHY, rule="optimize", goal=goal, degenerate=degenerate)
    assert ("one-sided-goal caution" in codes(facts)) == is_one_sided


def test_rows_without_a_score_and_outcomes_without_a_row_add_up():
    facts = altered(HEALTHY, skipped={"no-score": 6}, unused_outcomes=5, rarer_cases=100, rows=(9989,))
    (finding,) = findings_of(facts)
    assert (finding.severity, finding.evidence["share"]) == ("caution", pytest.approx(0.0011))


def test_a_sound_segment_column_does_not_hide_the_next():
    segments = [Segment("shop", "a", ROWS, []), Segment("region", "west", ROWS, [Gap("auc", 0.6, 0.8, 0.0)])]
    assert codes(altered(HEALTHY, segments=segments)) == ["weak-segment caution"]


def test_the_segment_whose_scores_are_furthest_off_is_named_whichever_way():
    gaps = {"low": Gap("prevalence", 0.43, 0.36, 0.0), "high": Gap("prevalence", 0.024, 0.29, 0.0)}
    facts = altered(HEALTHY, segments=[Segment("shop", name, ROWS, [gap]) for name, gap in gaps.items()])
    assert [finding.evidence["value"] for finding in findings_of(facts)] == ["high"]


def test_a_segment_gap_must_be_both_large_and_sure():
    assert is_weak(Gap("auc", 0.7, 0.751, 0.029)) and is_weak(Gap("accuracy", 0.7, 0.751, 0.029))
    assert not any(
        is_weak(Gap(*gap)) for gap in [("auc", 0.7, 0.749, 0), ("auc", 0.5, 0.9, 0.03), ("recall", 0.1, 0.9, 0)]
    )
    assert is_uneven(Gap("fpr", 0.3, 0.199, 0.029)) and is_uneven(Gap("recall", 0.199, 0.3, 0.029))
    assert not any(
        is_uneven(Gap(*gap)) for gap in [("fpr", 0.3, 0.201, 0), ("fpr", 0.9, 0.1, 0.03), ("auc", 0.1, 0.9, 0)]
    )
    assert is_miscalibrated(Gap("prevalence", 0.116, 0.1, 0.029)) and is_miscalibrated(
        Gap("prevalence", 0.884, 0.9, 0.029)
    )
    assert not any(is_miscalibrated(Gap("prevalence", *gap)) for gap in [(0.114, 0.1, 0), (0.5, 0.1, 0.03)])


@pytest.mark.parametrize(
    ("column", "options", "severity"),
    [
        ("shop", {}, "note"),
        ("shop", {"protected": "shop"}, "caution"),
        ("ageBand", {}, "caution"),
        ("account_age", {}, "note"),
    ],
)
def test_the_true_model_treats_segments_unevenly_which_matters_only_where_they_are_protected(column, options, severity):
    data = stacked(column, a=model(rate=0.1), b=model(rate=0.5, seed=1))
    (finding,) = reportgen.evaluate(data, segment=column, **options).findings
    assert (finding.code, finding.severity, finding.evidence["value"]) == ("uneven-segments", severity, "a")


def test_a_segment_is_miscalibrated_only_beyond_what_all_share():
    data = stacked("shop", a=model(), b=model(seed=1), c=model(seed=2))
    factor = np.where(data["shop"] == "b", 2.5, 1)

    def with_odds(times):
        return raised(
            reportgen.evaluate(
                changed(data, score=lambda d: d["score"] / (d["score"] + (1 - d["score"]) / times)), segment="shop"
            )
        )

    evidence = with_odds(factor)["miscalibrated-segment"].evidence
    assert (evidence["values"], evidence["own"]) == (["b"], 0.3) and evidence["others"] > 0.4
    assert "miscalibrated-segment" not in with_odds(2.5)


def test_a_rule_on_a_few_heavy_negatives_is_extrapolated():
    data, production = model(1000, 0.5, 2), {"prevalence": 0.002, "population": 1_000_000}
    assert raised(reportgen.evaluate(data, capacity=1000, **production))["extrapolated"].evidence["stands_for"] == 1996
    assert "extrapolated" not in raised(reportgen.evaluate(data, capacity="20%", **production))
    assert "extrapolated" not in raised(reportgen.evaluate(data, capacity=10_000, population=1_000_000))


def raised(report):
    return {finding.code: finding for finding in report.findings}


def test_findings_name_their_evidence():
    segmented = stacked("region", north=model(), south=model(seed=1), west=model(separation=0.4, seed=2))
    assert raised(reportgen.evaluate(segmented, segment="region"))["weak-segment"].evidence["values"] == ["west"]
    assert raised(reportgen.evaluate(many_classes(10, 4000)))["weak-class"].evidence["classes"] == [
        "kind 0",
        "kind 1",
        "kind 2",
    ]
    assert raised(reportgen.evaluate(many_classes(4, 100)))["few-cases"].evidence["kind"] == "classes"
    assert "one-sided-goal" in raised(reportgen.evaluate(model(), optimize="precision"))
    assert "one-sided-goal" in raised(reportgen.evaluate(model(rate=0.02, separation=0.8), optimize="accuracy"))
    assert "one-sided-goal" not in raised(reportgen.evaluate(model(), optimize="recall,precision"))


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
    assert (raised(report)["possible-leakage"].evidence, report.action) == ({"sign": "same-file"}, "check")


def test_repeated_ids_and_codes_among_the_scores_are_named():
    data = changed(model(100), score=lambda d: np.where(np.arange(100) < 2, -1, d["score"])) | {"id": [*range(50)] * 2}
    found = raised(reportgen.evaluate(data, group="none"))
    assert (found["repeated-ids"].evidence, found["odd-scores"].evidence) == ({"rows": 50}, {"share": 0.02})


def test_the_files_own_predictions_are_held_against_the_threshold():
    data = changed(model(), predicted=lambda d: (d["score"] >= 0.3) * 1)
    between = int(((data["score"] >= 0.3) & (data["score"] < 0.5)).sum())
    assert raised(reportgen.evaluate(data))["predictions-disagree"].evidence == {"rows": between}
    assert "predictions-disagree" not in raised(reportgen.evaluate(data, threshold=0.3))


@pytest.mark.parametrize(("column", "action"), [("patient_id", "check"), ("clinic", "use")])
def test_people_shared_with_training_are_a_leak_and_sites_are_not(column, action):
    data = stacked("split", train=model(600), test=model(600, seed=1)) | {column: np.arange(1200) % 40}
    assert reportgen.evaluate(data, group=column).action == action


@pytest.mark.parametrize(("share", "is_poor"), [(0, True), (1, True), (0.5, False)])
def test_a_given_rule_that_flags_nobody_or_everyone_is_poor_however_unsure_the_best_is(share, is_poor):
    facts = altered(HEALTHY, rule="given", share_flagged=(share,), informedness=(0.0, -0.9, 0.9))
    assert ("poor-threshold caution" in codes(facts)) == is_poor


def test_a_rule_within_the_best_ones_range_is_not_poor():
    best = OperatingPoint(0.3, {"informedness": Estimate(0.5, 0.1, 0.9)})
    assert codes(altered(HEALTHY, balanced=best, informedness=(0.2, 0.15, 0.25))) == []


@pytest.mark.parametrize(("largest", "misleads"), [(480, True), (450, False)])
def test_accuracy_misleads_among_many_classes_where_one_is_far_the_largest(largest, misleads):
    actual = np.repeat(list("abc"), [10 * largest, 5 * (1000 - largest), 5 * (1000 - largest)])
    facts = facts_of({"actual": actual, "predicted": [*"a" * 9998, "b", "c"]})
    assert ("accuracy-misleads note" in codes(facts)) == misleads
