"""Groups, repeats and periods, against brute force."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

import reportgen
from benchmarks.simulation.worlds import World
from tests.gallery import changed, many_classes, model, stacked


def grouped(groups, rows=1200, seed=0):
    sample = World(rows, 0.3, 1.5, groups=groups).sample(np.random.default_rng(seed))
    return {"actual": sample.outcome * 1, "score": sample.score, "site": np.char.add("s", sample.groups.astype(str))}


def jackknife_error(data, figure):
    names = np.unique(data["site"])
    left_out = [figure(*(data[column][data["site"] != name] for column in ("actual", "score"))) for name in names]
    return np.sqrt((len(names) - 1) * np.var(left_out))


@pytest.mark.parametrize("groups", [15, 60])
def test_standard_errors_are_those_of_leaving_out_one_group_at_a_time(groups):
    data = grouped(groups)
    found = reportgen.evaluate(data, group="site").metrics
    assert found["groups"] == groups
    assert found["auc_se"] == approx(jackknife_error(data, sk.roc_auc_score), rel=0.06)
    for name, figure in {
        "recall": lambda actual, score: sk.recall_score(actual, score >= 0.5),
        "accuracy": lambda actual, score: sk.accuracy_score(actual, score >= 0.5),
        "mcc": lambda actual, score: sk.matthews_corrcoef(actual, score >= 0.5),
        "brier": sk.brier_score_loss,
    }.items():
        half = (found[f"{name}_high"] - found[f"{name}_low"]) / 2
        assert half == approx(stats.t.ppf(0.975, (groups - 1) / 2) * jackknife_error(data, figure), rel=0.2), name


@pytest.mark.parametrize("make", [lambda: model(300), lambda: many_classes(4, 300)])
def test_copies_of_a_customers_row_add_no_certainty(make):
    data = make()
    copies = {name: np.tile(values, 6) for name, values in data.items()} | {"customer_id": np.tile(np.arange(300), 6)}
    once, copied = reportgen.evaluate(data).metrics, reportgen.evaluate(copies).metrics
    ranges = [name for name, value in once.items() if name.endswith("_low") and value is not None]
    assert len(ranges) > 10
    for name in (each.removesuffix("_low") for each in ranges if not each.startswith("top_of_list")):
        width, copied_width = (each[f"{name}_high"] - each[f"{name}_low"] for each in (once, copied))
        if "average_precision" not in name and "auc" not in name and name != "gini":
            assert copied_width == approx(width, rel=0.12), name


def test_pooling_thousands_of_groups_keeps_the_standard_error():
    data = model(5000)
    copies = {name: np.tile(values, 3) for name, values in data.items()} | {"user_id": np.tile(np.arange(5000), 3)}
    assert reportgen.evaluate(copies).metrics["auc_se"] == approx(reportgen.evaluate(data).metrics["auc_se"], rel=0.05)


def test_under_ten_groups_get_no_interval_and_no_plain_recommendation():
    report = reportgen.evaluate(grouped(9), group="site", cost_fp=1, cost_fn=3, segment="site")
    assert [name for name, value in report.metrics.items() if name.endswith("_low") and value is not None] == []
    assert (report.action, report.findings[0].code) == ("trial", "few-groups")


def test_counts_and_money_are_per_case_not_per_repeat():
    data, options = (
        model(200) | {"id": np.arange(200), "fold": np.arange(200) % 5},
        {"threshold": 0.3, "cost_fp": 1, "cost_fn": 3},
    )
    once, repeated = (reportgen.evaluate(each, **options) for each in (data, stacked("repeat", a=data, b=data, c=data)))
    for name in ("rows", "tp", "fp", "gain", "auc", "brier", "capture_at_20"):
        assert repeated.metrics[name] == approx(once.metrics[name])
    assert repeated.metrics["recall_low"] == approx(once.metrics["recall_low"], abs=0.005)
    assert (repeated.metrics["folds"], repeated.metrics["repeats"]) == (5, 3)
    by_fold = sorted(sk.roc_auc_score(data["actual"][fold::5], data["score"][fold::5]) for fold in range(5))
    assert once.evaluation.results.folds.values == approx(by_fold)


def months(separations, rows=600, rates=None):
    rates = rates or [0.3] * len(separations)
    parts = {
        f"2026-{month:02}-15": changed(
            model(rows, rate, 1.5, month), score=lambda d, s=separation, r=rate, m=month: scored(d, s, r, m)
        )
        for month, (separation, rate) in enumerate(zip(separations, rates, strict=True), 1)
    }
    return stacked("scored_on", **parts)


def scored(data, separation, rate, seed):
    evidence = np.random.default_rng(seed).normal(size=len(data["actual"])) + separation * data["actual"]
    return 1 / (1 + np.exp(-1.5 * evidence + 1.5**2 / 2) * (1 - rate) / rate)


def by_month(data, **options):
    return reportgen.evaluate(data, time="scored_on", period="month", **options)


def test_each_period_is_measured_and_the_money_adds_up():
    data = months([1.5] * 3)
    found = by_month(data, cost_fp=1, cost_fn=9, prevalence=0.1, population=5000).metrics
    assert found["period/2026-02/auc"] == approx(sk.roc_auc_score(data["actual"][600:1200], data["score"][600:1200]))
    assert found["period/2026-02/observed_to_expected"] == approx(180 / data["score"][600:1200].sum())
    assert sum(found[f"period/2026-0{month}/gain"] for month in (1, 2, 3)) == approx(found["gain"])


def test_a_capacity_for_each_period_picks_within_each():
    data = months([1.5] * 3, rates=[0.1, 0.3, 0.5])
    report = reportgen.evaluate(data, time="scored_on", capacity="50/month", review_capacity="20/month")
    best_first = np.argsort(-data["score"].reshape(3, 600), axis=1)
    outcomes = np.take_along_axis(data["actual"].reshape(3, 600), best_first, axis=1)
    found, points = report.metrics, report.evaluation.results.points
    assert (found["flagged"], found["tp"], found["threshold"]) == (150, outcomes[:, :50].sum(), None)
    assert (found["reviewed"], found["reviewed_positives"]) == (60, outcomes[:, 50:70].sum())
    assert (data["score"][:600] >= found["period/2026-01/threshold"]).sum() == found["period/2026-01/flagged"] == 50
    assert points.tp == [outcomes[:, : int(capacity)].sum() for capacity in points.thresholds]


@pytest.mark.parametrize(
    ("separations", "options", "expected"),
    [
        ([1.5] * 6, {}, None),
        ([1.5] * 5 + [0.8], {}, ("worse", "caution", "use")),
        ([1.5] * 5 + [0], {}, ("chance", "critical", "check")),
        ([1.5] * 3 + [0] * 2, {}, ("chance", "critical", "check")),
        ([1.5, 0], {}, ("chance", "critical", "check")),
        ([2.2, 1.9, 1.6, 1.3, 1.0, 0.7], {}, ("worse", "caution", "use")),
        ([0.8] + [1.5] * 5, {}, None),
        ([1.5] * 5 + [0.6], {"threshold": 0.3, "cost_fp": 10, "cost_fn": 9}, ("loses-money", "critical", "check")),
    ],
)
def test_decline(separations, options, expected):
    report = by_month(months(separations), **options)
    found = [
        (each.evidence["kind"], each.severity, report.action) for each in report.findings if each.code == "decline"
    ]
    assert found == ([expected] if expected else [])


def test_outcomes_still_to_come_are_told_from_a_change_in_the_cases():
    def codes(data):
        return [finding.code for finding in by_month(data).findings]

    pending = months([1.5] * 4)
    pending["actual"][1800:1930] = 0
    assert "immature-outcomes" in codes(pending)
    assert "immature-outcomes" not in codes(months([1.5] * 4, rates=[0.3, 0.3, 0.3, 0.08]))


def test_small_periods_join_their_neighbours():
    data = model(208) | {
        "scored_on": np.repeat(["2026-01-05", "2026-02-05", "2026-03-05", "2026-04-05"], [100, 4, 100, 4])
    }
    periods = by_month(data).evaluation.results.timeline.periods
    assert [(each.name, each.metrics["rows"].value) for each in periods] == [
        ("2026-01", 100),
        ("2026-02..2026-04", 108),
    ]
