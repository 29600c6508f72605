"""What each chart plots, against counts taken straight from the rows."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen
from reportgen.charts.model import Name
from reportgen.story.charts import CHARTS, chart_of
from reportgen.writers.figures import Figures
from reportgen.writers.words import Words
from tests.gallery import GALLERY, many_classes, model, report_of

DATA = model(2000)
ACTUAL, SCORE = DATA["actual"] == 1, DATA["score"]
RANDOM = np.random.default_rng(2)
AMOUNT, MONTH = RANDOM.lognormal(5, 1, 2000), RANDOM.integers(1, 7, 2000)
DATED = DATA | {"day": np.array([f"2026-{month:02}-15" for month in MONTH])}


def evaluated(data=DATA, **options):
    return reportgen.evaluate(data, **options).evaluation


def line(chart, label=None):
    found = next(each for each in chart.lines if each.label == label)
    return np.array(found.x, dtype=float), np.array(found.y, dtype=float)


def test_the_roc_curve_has_the_auc_under_it_and_the_rule_on_it():
    chart = chart_of(evaluated(threshold=0.4), "roc")
    x, y = line(chart, "this_model")
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(ACTUAL, SCORE), abs=0.002)
    assert chart.dots[0][:2] == pytest.approx([(SCORE[~ACTUAL] >= 0.4).mean(), (SCORE[ACTUAL] >= 0.4).mean()])
    assert (chart.x.title, chart.y.title) == ("fpr_axis", "roc_axis")


def test_the_precision_recall_steps_have_the_average_precision_under_them():
    x, y = line(chart_of(evaluated(), "precision_recall"), "this_model")
    assert np.trapezoid(y, x) == pytest.approx(average_precision_score(ACTUAL, SCORE), abs=0.01)


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_charts_along_the_list_and_along_the_threshold(direction, sign):
    evaluation = evaluated(DATA | {"score": sign * 100 * SCORE}, direction=direction, cost_fp=10, cost_fn=40)
    in_order = ACTUAL[np.argsort(-SCORE)]
    hits, gains = np.append(0, in_order.cumsum()), np.append(0, np.where(in_order, 40, -10).cumsum())
    recalls = hits / hits[-1]
    for kind, label, expected in [
        ("gain", None, gains),
        ("reach", "this_model", recalls),
        ("capture", "this_model", recalls),
    ]:
        chart = chart_of(evaluation, kind)
        x, y = line(chart, label)
        assert y == pytest.approx(expected[np.rint(x * 2000).astype(int)], abs=1e-3)
        assert chart.x.title == {"higher": "list_highest_axis", "lower": "list_lowest_axis"}[direction]
    assert chart_of(evaluation, "gain").dots[0].y == gains.max()
    chart = chart_of(evaluation, "trade_off")
    x, y = line(chart, "recall_line")
    assert y == pytest.approx([(100 * SCORE[ACTUAL] >= sign * each).mean() for each in x], abs=0.003)
    assert line(chart, "report_rule")[0][0] == evaluation.results.decision.threshold
    scores = chart_of(evaluation, "scores")
    means = [np.average(x, weights=y) for x, y in (line(scores, "positives_line"), line(scores, "negatives_line"))]
    assert means == pytest.approx([sign * 100 * SCORE[each].mean() for each in (ACTUAL, ~ACTUAL)], abs=2)


def test_the_money_curve_is_for_production_and_the_roc_curve_for_the_test():
    evaluation = evaluated(threshold=0.6, cost_fp=1, cost_fn=40, prevalence=0.02, population=100_000)
    recall, fpr = (SCORE[ACTUAL] >= 0.6).mean(), (SCORE[~ACTUAL] >= 0.6).mean()
    expected = [0.02 * recall + 0.98 * fpr, 2000 * recall * 40 - 98_000 * fpr]
    assert chart_of(evaluation, "gain").dots[0][:2] == pytest.approx(expected, rel=1e-4)
    assert chart_of(evaluation, "roc").dots[0][:2] == pytest.approx([fpr, recall])


def test_with_amounts_capture_is_in_money_too_and_the_rule_is_on_no_curve_of_the_score():
    evaluation = evaluated(DATA | {"amount": AMOUNT}, cost_fp=30, cost_fn="amount")
    chart = chart_of(evaluation, "capture")
    chance = evaluation.results.chances.at(SCORE)
    for label, order in [("money_by_score", SCORE), ("money_by_value", chance * AMOUNT - (1 - chance) * 30)]:
        caught = np.append(0, (AMOUNT * ACTUAL)[np.argsort(-order)].cumsum())
        x, y = line(chart, label)
        assert y == pytest.approx(caught[np.rint(x * 2000).astype(int)] / caught[-1], abs=0.015)
    assert not chart.dots and not chart.follows and not chart_of(evaluation, "trade_off").follows
    assert chart_of(evaluation, "gain").x.title == "list_value_axis"


def test_reliability_has_the_score_along_and_the_rate_up():
    x, y = line(chart_of(evaluated(DATA | {"score": SCORE / 2}), "reliability"), "this_model")
    assert np.interp(0.25, x, y) == pytest.approx(0.5, abs=0.1)


def test_charts_by_period():
    evaluation = evaluated(DATED, time="day", capacity="50/month", cost_fp=1, cost_fn=40)
    months = [month == MONTH for month in range(1, 7)]
    hits = np.array([ACTUAL[each][np.argsort(-SCORE[each])[:50]].sum() for each in months])
    for kind, label, expected in [
        ("period_rate", None, [ACTUAL[each].mean() for each in months]),
        ("period_volume", "all_cases", [each.sum() for each in months]),
        ("period_volume", "flagged_cases", [50] * 6),
        ("period_ranking", None, [roc_auc_score(ACTUAL[each], SCORE[each]) for each in months]),
        ("period_calibration", None, [ACTUAL[each].sum() / SCORE[each].sum() for each in months]),
        ("period_gain", None, 40 * hits - (50 - hits)),
    ]:
        chart = chart_of(evaluation, kind)
        assert list(chart.x.names) == [f"2026-{month:02}" for month in range(1, 7)]
        assert line(chart, label)[1] == pytest.approx(expected, rel=1e-4)
    assert not chart_of(evaluation, "roc").dots


def test_of_many_models_the_best_are_named_and_stand_on_top():
    scores = {f"m{n}": model(2000, separation=0.3 * n, seed=n)["score"] for n in range(1, 9)}
    evaluation = evaluated({"actual": DATA["actual"], **scores}, score=list(scores))
    aucs = {name: roc_auc_score(ACTUAL, score) for name, score in scores.items()}
    chart, league = chart_of(evaluation, "models_roc"), chart_of(evaluation, "league")
    assert [each.label for each in chart.lines if each.label] == [
        *map(Name, ["m8", "m7", "m6"]),
        "other_models",
        "at_random",
    ]
    x, y = line(chart, Name("m7"))
    assert np.trapezoid(y, x) == pytest.approx(aucs["m7"], abs=0.003)
    assert {league.y.names[dot.y]: dot.x for dot in league.dots} == pytest.approx(aucs)
    assert league.y.names[-1] == "m8"


def test_each_fold_is_a_dot():
    chart = chart_of(evaluated(DATA | {"fold": MONTH}), "folds")
    aucs = [roc_auc_score(ACTUAL[fold == MONTH], SCORE[fold == MONTH]) for fold in range(1, 7)]
    assert [dot.x for dot in chart.dots] == pytest.approx(sorted(aucs), abs=1e-4)


def test_accuracy_against_the_share_answered():
    data = many_classes(4, 900)
    chances = np.column_stack([data[f"prob_kind {index}"] for index in range(4)])
    right, sure = np.char.add("kind ", chances.argmax(axis=1).astype(str)) == data["actual"], chances.max(axis=1) >= 0.6
    evaluation = evaluated(data, min_confidence=0.6)
    assert chart_of(evaluation, "answering").dots[0][:2] == pytest.approx([sure.mean(), right[sure].mean()])
    x, y = line(chart_of(evaluation, "confidence"), "this_model")
    assert np.interp(chances.max(axis=1), x, y).mean() == pytest.approx(right.mean(), abs=0.02)


@pytest.mark.parametrize("name", GALLERY)
def test_every_kind_is_drawn_or_left_out(name):
    evaluation, figures = report_of(name).evaluation, Figures(Words("de"), "#1d5fa8", "screen")
    drawn = "".join(figures(chart) for kind in CHARTS if (chart := chart_of(evaluation, kind)))
    assert "nan" not in drawn.replace("dominant", "") and "line-key" not in drawn
