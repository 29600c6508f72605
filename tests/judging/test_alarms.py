"""Alarms on whole files, and on what comes after the fault."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import InputError
from tests.gallery import OFFER, changed, cross_validated, model, monthly, noise, shifted, stacked

BY_MONTH = {"time": "scored_on"}


def finding(report, code):
    return next((each for each in report.evaluation.findings if each.code == code), None)


@pytest.mark.parametrize("bad_months", [1, 2, 3, 4, 6])
def test_a_fall_is_found_however_long_it_has_lasted_and_dated_by_its_start(bad_months):
    found = finding(reportgen.evaluate(monthly(*[1.6] * 4, *[0.6] * bad_months), **BY_MONTH), "decline")
    assert (found.evidence["period"], len(found.evidence["later"])) == ("2026-05", bad_months - 1)


@pytest.mark.parametrize("rows", [12, 40, 150, 400])
def test_the_first_rows_of_the_next_month_do_not_hide_a_dead_one(rows):
    data = pd.DataFrame(monthly(*[1.6] * 5, 0, 0, rows=1000))
    partial = pd.concat([data[:6000], data[6000:].sample(rows, random_state=0)])
    found = finding(reportgen.evaluate(partial, **BY_MONTH), "decline")
    assert (found.severity, found.evidence["period"]) == ("critical", "2026-06")


def test_a_dip_that_is_over_is_no_decline():
    assert not finding(reportgen.evaluate(monthly(1.6, 1.6, 0.6, *[1.6] * 5), **BY_MONTH), "decline")


@pytest.mark.parametrize(("months", "by"), [(1, -1.2), (3, -1.2), (5, -1.2), (3, 1.2)])
def test_scores_that_shift_while_the_ranking_holds(months, by):
    report = reportgen.evaluate(shifted(8, months, by), **BY_MONTH)
    found = finding(report, "scores-shifted")
    assert found.evidence["period"] == f"2026-{9 - months:02}"
    assert found.evidence["observed"] == pytest.approx(0.3)
    assert (found.evidence["expected"] < 0.3) == (by < 0)
    assert not finding(report, "decline")


def test_a_true_model_of_changing_cases_has_not_shifted():
    report = reportgen.evaluate(monthly(*[1.5] * 6, rates=[0.3, 0.3, 0.3, 0.1, 0.1, 0.1]), **BY_MONTH)
    assert [each.code for each in report.evaluation.findings if each.severity != "note"] == []


def test_the_range_of_the_gain_grows_where_months_differ():
    data = monthly(*[1.5] * 8, rows=3000, rates=[0.2, 0.4] * 4)
    by_month, pooled = (reportgen.evaluate(data, threshold=0.3, **OFFER, **more).metrics for more in (BY_MONTH, {}))
    flagged, frame = data["score"] >= 0.3, pd.DataFrame(data)
    gains = frame.assign(gain=flagged * (80 * frame.actual - 20)).groupby("scored_on").gain.sum()
    width = 2 * 2.365 * gains.std() * np.sqrt(8)
    assert by_month["gain"] == pooled["gain"] == pytest.approx(gains.sum())
    assert by_month["gain_high"] - by_month["gain_low"] == pytest.approx(width, rel=0.1)
    assert pooled["gain_high"] - pooled["gain_low"] < width / 4


def test_a_rival_that_is_ahead_since_the_fall_is_named():
    data = monthly(*[2.2] * 6, 0.7, 0.7)
    data["steady"] = np.concatenate([model(800, separation=1.4, seed=20 + n)["score"] for n in range(8)])
    report = reportgen.evaluate(data, score=["score", "steady"], **BY_MONTH)
    evidence, since = finding(report, "decline").evidence, data["scored_on"] > "2026-07"
    assert evidence["rival"] == "steady"
    assert evidence["rival_value"] == pytest.approx(
        roc_auc_score(data["actual"][since], data["steady"][since]), abs=0.01
    )


def test_one_large_id_leaves_the_grouping_on():
    people = pd.DataFrame(model(300)).sample(frac=1, random_state=0).assign(customer_id=[f"c{n}" for n in range(300)])
    guests = pd.DataFrame(model(400, seed=1)).assign(customer_id="guest")
    data = pd.concat([*[people] * 10, guests])
    grouped, ungrouped = (reportgen.evaluate(data, **more).metrics for more in ({}, {"group": "none"}))
    assert grouped["auc_high"] - grouped["auc_low"] > 2.5 * (ungrouped["auc_high"] - ungrouped["auc_low"])


def test_the_model_that_wins_every_fold_wins():
    def fold(n):
        sharp = model(600, separation=2, seed=n)["score"]
        return model(600, separation=1.2, seed=10 + n) | {"sharp": (sharp + 2 * n) / 9}

    data = stacked("fold", **{str(n): fold(n) for n in range(5)})
    report = reportgen.evaluate(data, score=["score", "sharp"])
    within = [roc_auc_score(part.actual, part.sharp) for _, part in pd.DataFrame(data).groupby("fold")]
    assert finding(report, "folds-differ").evidence["within"] == pytest.approx(np.mean(within))
    assert report.evaluation.models[0].name == "sharp" or report.metrics["best_model"] == "sharp"
    assert not finding(reportgen.evaluate(data, score="score"), "folds-differ")


@pytest.mark.parametrize("index", ["id", "rowIndex"])
def test_a_capacity_does_not_count_the_rows_of_bootstrap_resamples(index):
    cases = pd.DataFrame(model(400)).rename_axis(index).reset_index()
    data = pd.concat([cases.sample(frac=0.37, random_state=n).assign(Resample=f"B{n}") for n in range(25)])
    with pytest.raises(InputError, match="--population 400"):
        reportgen.evaluate(data, capacity=40)
    recall = cases.nlargest(40, "score").actual.sum() / cases.actual.sum()
    for way_out in ({"capacity": "10%"}, {"capacity": 40, "population": 400}):
        assert reportgen.evaluate(data, **way_out).metrics["recall"] == pytest.approx(recall, abs=0.03)


def test_row_numbers_that_start_again_in_each_fold_are_different_cases():
    data = stacked("fold", **{str(n): model(100, seed=n) | {"index": np.arange(100)} for n in range(5)})
    metrics = reportgen.evaluate(data, capacity=40).metrics
    assert metrics["tp"] + metrics["fp"] == 40


def test_repeats_past_the_limit_are_refused():
    with pytest.raises(InputError, match="1,001 times; the limit is 1,000"):
        reportgen.evaluate(cross_validated(1001, rows=10))


def test_skipped_rows_are_whole():
    data = cross_validated(5)
    data["score"][7] = np.nan
    assert reportgen.evaluate(data).metrics["rows_skipped"] == 1


def test_a_column_that_is_filled_in_by_the_outcome_is_not_held_against_the_scores():
    data = changed(model(), reason=lambda d: np.where(d["actual"], np.where(noise(d) < 0.5, "price", "moved"), ""))
    report = reportgen.evaluate(data, segment="reason")
    assert [each.code for each in report.evaluation.findings if "segment" in each.code] == []


@pytest.mark.parametrize(("known", "side"), [(slice(300), "higher"), (slice(2000, None), "lower")])
def test_outcomes_that_are_missing_by_score(known, side):
    data = pd.DataFrame(model(5000, 0.1, 1.2)).sort_values("score", ascending=False)
    report = reportgen.evaluate(data.assign(actual=data.actual.iloc[known]))
    assert finding(report, "selected-outcomes").evidence["side"] == side
    assert report.evaluation.verdict.action == "trial"


def test_outcomes_that_are_missing_at_random_are_not_selected():
    data = pd.DataFrame(model(5000, 0.1, 1.2))
    assert not finding(
        reportgen.evaluate(data.assign(actual=data.actual.sample(600, random_state=0))), "selected-outcomes"
    )
