"""Scores become chances, and money follows those."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies
from pytest import approx
from scipy.special import expit, logit

import reportgen
from tests.gallery import model, stacked, with_amounts
from tests.support import tied_sample

COSTS = {"cost_fp": 40, "cost_fn": "amount"}
# What training with class weights, a margin and a scorecard do to true chances.
DISTORTIONS = {
    "class weights": (lambda chance: expit(logit(chance) + 2), {}),
    "margins": (lambda chance: 3 * logit(chance), {}),
    "points": (lambda chance: np.round(600 - 40 * logit(chance)), {"direction": "lower"}),
}


def chances(data, **options):
    table = reportgen.evaluate(data, **options).tables["chances"]
    return lambda scores: np.interp(scores, table.score, table.chance)


@pytest.mark.parametrize("name", DISTORTIONS)
def test_the_true_chances_are_found_and_earn_nearly_all_that_they_can(name):
    distort, options = DISTORTIONS[name]
    test, new = (with_amounts(model(rows, 0.15, seed=rows), seed=rows) for rows in (8000, 100_000))
    report = reportgen.evaluate(test | {"score": distort(test["score"])}, **COSTS, **options)
    listed = report.apply(pd.DataFrame(new).assign(true=new["score"], score=distort(new["score"])))
    reward = np.where(listed.actual, listed.amount, -40)
    assert np.abs(listed.chance - listed.true).mean() < 0.01
    assert reward[listed.decision == "act"].sum() > 0.99 * reward[listed.true * (listed.amount + 40) >= 40].sum()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(strategies.integers(0, 10**6))
def test_chances_never_fall_and_are_never_certain_in_any_row_order(seed):
    actual, score = tied_sample(seed, 300)
    table = reportgen.evaluate(y_true=actual, y_score=score).evaluation.results.chances
    assert table == reportgen.evaluate(y_true=actual[::-1], y_score=score[::-1]).evaluation.results.chances
    assert np.all(np.diff(table.scores) > 0) and np.all(np.diff(table.chances) >= 0)
    assert table.chances[0] > 0 and table.chances[-1] < 1 and len(table.scores) <= max(len(actual) // 10, 1)


def test_grades_with_many_cases_get_their_own_rates():
    data = {
        "actual": [0, 1] * 4,
        "score": [1, 1, 2, 2, 3, 3, 4, 4],
        "n": [9900, 100, 8000, 2000, 7900, 2100, 500, 9500],
    }
    assert chances(data, count="n")([1, 2, 3, 4]) == approx([0.01, 0.2, 0.21, 0.95], abs=0.002)


def test_chances_are_for_the_production_rate():
    data = model(20_000, 0.5)
    assert logit(chances(data, prevalence=0.1)([0.2, 0.5, 0.8])) == approx(logit([0.2, 0.5, 0.8]) - np.log(9), abs=0.1)


def test_chances_are_fitted_on_the_validation_rows():
    validation = model(seed=1) | {"score": model(seed=1)["score"] ** 2}
    scores = np.linspace(0, 1, 9)
    assert chances(stacked("split", validation=validation, test=model()))(scores) == approx(chances(validation)(scores))


def test_the_expected_gain_allows_for_the_fit():
    """On noise the fit still finds a part of the list that seems to pay."""
    counted, expected = [], []
    for seed in range(25):
        data = with_amounts(model(300, 0.3, seed=seed), 0.2, seed)
        data["score"] = np.random.default_rng(seed).random(300)
        found = reportgen.evaluate(data, cost_fp=39, cost_fn="amount").metrics
        counted, expected = [*counted, found["gain"]], [*expected, found["expected/gain"]]
    assert np.mean(expected) < np.mean(counted) - 60


def test_a_capacity_that_the_test_filled_stops_where_a_small_batch_stops_paying():
    report = reportgen.evaluate(model(12_000), capacity=600, cost_fp=10, cost_fn=20)
    stop, batch = report.evaluation.results.decision.capacity.stops_at, pd.DataFrame(model(1000, seed=3))
    assert report.metrics["flagged"] == 600 and stop == approx(1 / 3, abs=0.07)
    assert f"Take only those that score {stop} or more" in report.document.summary.data_team
    with pytest.warns(UserWarning, match="against 5% in the report"):
        listed = report.apply(batch)
    assert (listed.decision == "act").sum() == (batch.score >= stop).sum() < 600


def test_a_capacity_stops_at_the_same_cut_however_little_filling_it_would_lose():
    best = reportgen.evaluate(model(), cost_fp=10, cost_fn=20).metrics
    found = reportgen.evaluate(model(), cost_fp=10, cost_fn=20, capacity=best["flagged"] + 5).metrics
    assert (found["flagged"], found["threshold"]) == (best["flagged"], best["threshold"])
