"""Money per case, capacities, review bands and answering, against plain arithmetic."""

import numpy as np
import pytest
from pytest import approx

import reportgen
from reportgen import InputError
from tests.gallery import changed, many_classes, model

DATA = changed(
    model(1500, 0.2),
    amount=lambda d: np.random.default_rng(7).lognormal(4, 1, 1500).round(2),
    fee=lambda d: np.random.default_rng(8).uniform(5, 25, 1500).round(2),
)
ACTUAL, SCORE, AMOUNT, FEE = (DATA[name] for name in ("actual", "score", "amount", "fee"))
# Options, and each row's payoff if it is positive and if it is not.
PRICINGS = [
    ({"cost_fp": 12, "cost_fn": "amount"}, AMOUNT, np.full(1500, -12.0)),
    ({"cost_fp": "fee", "cost_fn": 80}, np.full(1500, 80.0), -FEE),
    ({"action_cost": "fee", "case_value": "amount", "success_rate": 0.6}, 0.6 * AMOUNT - FEE, -FEE),
]


@pytest.mark.parametrize(("options", "if_positive", "if_negative"), PRICINGS)
def test_the_cut_on_expected_value_is_zero_and_can_be_copied(options, if_positive, if_negative):
    report = reportgen.evaluate(DATA, **options)
    found, table = report.metrics, report.tables["chances"]
    chance = np.interp(SCORE, table.score, table.chance)
    payoff, value = np.where(ACTUAL, if_positive, if_negative), chance * if_positive + (1 - chance) * if_negative
    assert found["threshold"] == 0 and found["gain"] == approx(payoff[value >= 0].sum())
    assert found["gain_over_everyone"] == approx(found["gain"] - payoff.sum())
    assert found["by_score/gain"] == approx(payoff[np.argsort(-SCORE)].cumsum().max())
    assert found["by_score/gain"] == approx(reportgen.evaluate(DATA, rank_by="score", **options).metrics["gain"])
    assert found["expected/gain_low"] < found["expected/gain"] <= found["gain"]
    assert found["expected/gain"] - found["expected/gain_over_everyone"] == approx(payoff.sum())


def test_the_pruned_search_allows_for_hits_that_lose_money():
    data = changed(model(20_000), amount=lambda d: np.random.default_rng(1).lognormal(2, 1.5, 20_000))
    found = reportgen.evaluate(data, action_cost=10, case_value="amount", rank_by="score").metrics
    assert found["gain"] == approx((data["actual"] * data["amount"] - 10)[np.argsort(-data["score"])].cumsum().max())


def test_a_given_threshold_ranks_by_score_and_counts_the_money_caught():
    report = reportgen.evaluate(DATA, threshold=0.3, cost_fp=12, cost_fn="amount")
    flagged, at_stake = SCORE >= 0.3, AMOUNT * ACTUAL
    assert report.metrics["value_recall"] == approx(at_stake[flagged].sum() / at_stake.sum())
    assert report.metrics["cost"] == approx(at_stake[~flagged].sum() + 12 * (flagged & (ACTUAL == 0)).sum())
    assert report.evaluation.results.depths[1].value_recall == approx(
        at_stake[np.argsort(-SCORE)[:300]].sum() / at_stake.sum(), abs=0.003
    )


def test_the_interval_on_the_gain_is_a_bootstrap_ts():
    found = reportgen.evaluate(DATA, threshold=0.3, cost_fp=12, cost_fn="amount").metrics
    gains = np.where(ACTUAL, AMOUNT, -12) * (SCORE >= 0.3)
    resampled = np.random.default_rng(0).choice(gains, (3000, 1500))
    low, high = np.quantile((resampled.mean(axis=1) - gains.mean()) / resampled.std(axis=1), [0.025, 0.975])
    assert found["gain_high"] - found["gain"] == approx(-low * gains.std() * 1500, rel=0.1)
    assert found["gain"] - found["gain_low"] == approx(max(high, 1.96 / 1500**0.5) * gains.std() * 1500, rel=0.1)


def five_flags(hits):
    """Five flags among 2,000 cases. There are 20 positives, worth 200 each but for the first."""
    actual = np.isin(np.arange(2000), [*range(hits), *range(5, 25 - hits)])
    amount = np.where(np.arange(2000) == 0, 9000, 200)
    data = {"actual": actual, "score": np.linspace(0.9, 0.1, 2000), "amount": amount}
    return reportgen.evaluate(data, threshold=data["score"][4], cost_fp=5, cost_fn="amount").metrics


def test_five_flags_without_a_hit_may_still_pay():
    found = five_flags(hits=0)
    # Jeffreys' limit for no event is 2.51 of them.
    assert (found["gain"], found["gain_high"]) == (-25, approx(2.51 * 200 - 25, rel=0.1))


def test_one_large_hit_gives_a_range_that_is_possible():
    found = five_flags(hits=1)
    # Wilson's limit for 5 flags of 2,000 is 11.7; the exact Poisson limit for one event is 5.57.
    assert (found["gain_low"], found["gain_high"]) == (approx(-5 * 11.7, abs=0.5), approx(5.57 * 9000, rel=0.01))


def test_weights_and_prevalence_scale_each_cases_own_amount():
    found = reportgen.evaluate(
        DATA, weight="fee", threshold=0.3, cost_fp=12, cost_fn="amount", prevalence=0.05, population=1000
    )
    flagged, positive = SCORE >= 0.3, ACTUAL == 1
    won, lost = (
        np.average((AMOUNT * flagged)[positive], weights=FEE[positive]),
        np.average(flagged[~positive], weights=FEE[~positive]),
    )
    assert found.metrics["gain"] == approx(50 * won - 950 * 12 * lost)


def test_a_constant_column_is_that_number():
    by_column = reportgen.evaluate(DATA | {"amount": np.full(1500, 90.0)}, cost_fp=12, cost_fn="amount")
    assert by_column.metrics == reportgen.evaluate(DATA, cost_fp=12, cost_fn=90).metrics


def test_an_amount_that_records_the_outcome_does_not_rank():
    report = reportgen.evaluate(DATA | {"amount": AMOUNT * ACTUAL}, cost_fp=12, cost_fn="amount")
    assert report.evaluation.results.decision.ranked_by == "score"
    assert "amount-follows-outcome" in [finding.code for finding in report.findings]


def test_a_few_large_cases_are_named():
    amount = np.where(np.arange(1500) == np.argmax(SCORE * ACTUAL), 50_000, AMOUNT)
    report = reportgen.evaluate(DATA | {"amount": amount}, threshold=0.3, cost_fp=12, cost_fn="amount")
    hits = np.sort(amount[(SCORE >= 0.3) & (ACTUAL == 1)])
    evidence = next(finding.evidence for finding in report.findings if finding.code == "gain-concentrated")
    assert evidence == approx({"cases": 5, "share": hits[-5:].sum() / hits.sum()})
    assert "gain-concentrated" not in [
        each.code for each in reportgen.evaluate(DATA, cost_fp=12, cost_fn="amount").findings
    ]


def test_a_top_score_shared_by_too_many_is_drawn_from():
    counts = {"actual": [1, 0, 1, 0], "score": [0.9, 0.9, 0.1, 0.1], "n": [150, 50, 50, 750]}
    report = reportgen.evaluate(counts, count="n", capacity=40)
    assert (report.metrics["flagged"], report.metrics["tp"], report.action) == (40, 30, "use")
    assert report.evaluation.results.decision.capacity.drawn_from == 200


def test_a_list_stops_where_it_stops_paying():
    costs = {"cost_fp": 10, "cost_fn": 10}
    best, capped, short = (
        reportgen.evaluate(DATA, **costs, **more) for more in ({}, {"capacity": 600}, {"capacity": 80})
    )
    assert (capped.metrics["flagged"], capped.metrics["expected/gain"]) == (
        best.metrics["flagged"],
        best.metrics["expected/gain"],
    )
    filled = capped.evaluation.results.decision.capacity.filled.metrics
    assert filled["gain"].value == (20 * ACTUAL - 10)[np.argsort(-SCORE)[:600]].sum()
    assert (short.metrics["flagged"], short.evaluation.results.decision.capacity.filled) == (80, None)


@pytest.mark.parametrize(
    ("options", "reviewed"),
    [
        ({"threshold": 0.6, "review_from": 0.2}, (SCORE < 0.6) & (SCORE >= 0.2)),
        ({"capacity": 100, "review_capacity": "10%"}, np.isin(np.argsort(np.argsort(-SCORE)), range(100, 250))),
        ({"capacity": 1000, "review_from": 0.9}, np.zeros(1500, dtype=bool)),
    ],
)
def test_the_review_band(options, reviewed):
    report = reportgen.evaluate(DATA, **options)
    assert (report.metrics["reviewed"], report.metrics["reviewed_positives"]) == (
        reviewed.sum(),
        ACTUAL[reviewed].sum(),
    )
    review = report.evaluation.results.decision.review
    bands = review.act, review.review, review.rest
    assert (sum(band.cases for band in bands), sum(band.positives for band in bands)) == (1500, 300)


def test_many_classes_answer_when_sure():
    data = many_classes(4, 2000)
    scores = np.array(list(data.values())[1:])
    confidence, right = scores.max(axis=0), np.char.add("kind ", scores.argmax(axis=0).astype(str)) == data["actual"]
    given = reportgen.evaluate(data, min_confidence=0.7).metrics
    assert (given["answered"], given["answered_accuracy"]) == approx(
        ((confidence >= 0.7).sum(), right[confidence >= 0.7].mean())
    )
    tuned = reportgen.evaluate(data, min_accuracy=0.95).metrics
    running = right[np.argsort(-confidence)].cumsum()
    assert tuned["answered"] * tuned["answered_accuracy"] == approx(running[running >= 0.95 * np.arange(1, 2001)].max())
    assert tuned["expected/answered"] == approx(tuned["answered"])
    assert 0.93 < tuned["expected/answered_accuracy"] <= tuned["answered_accuracy"]


@pytest.mark.parametrize(
    ("data", "options", "advice"),
    [
        (DATA, {"rank_by": "value", "cost_ratio": 2}, "needs an amount"),
        (DATA, {"rank_by": "value", "cost_fp": 1, "cost_fn": "amount", "threshold": 0.5}, "Pass one of them"),
        (DATA, {"threshold": 0.3, "review_from": 0.6}, "must lie below"),
        (DATA, {"threshold": 0.6, "review_from": 0.3, "direction": "lower"}, "must lie above"),
        (DATA, {"min_confidence": 0.8}, "three or more"),
        (DATA, {"capacity": "5/month"}, "--time"),
        (DATA, {"capacity": "5/fortnight"}, "500/month"),
        (DATA, {"assurance": 0.9}, "--min-recall"),
        ({"actual": list("abc" * 9), "predicted": list("abb" * 9)}, {"min_accuracy": 0.9}, "confidence"),
    ],
)
def test_options_that_cannot_apply_are_refused(data, options, advice):
    with pytest.raises(InputError, match=advice):
        reportgen.evaluate(data, **options)
