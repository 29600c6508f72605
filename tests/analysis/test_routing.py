"""Many classes whose mistakes cost differently, several answers, and two sets of answers side by side."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import top_k_accuracy_score

import reportgen
from reportgen import InputError
from tests.gallery import LANGUAGES

TEAMS = ["billing", "login", "outage", "refund", "sales", "spam"]
PRICES = pd.DataFrame({"actual": ["*", "outage", "login"], "predicted": ["*", "*", "spam"], "cost": [5, 200, 20]})
COLUMNS = [f"prob_{team}" for team in TEAMS]


def tickets(rows=3000, seed=0):
    """With true probabilities, and a model beside them that sees less."""
    random = np.random.default_rng(seed)
    odds = np.exp(1.5 * random.normal(size=(rows, len(TEAMS))) + [1, 1, -1.5, 0, 0, 0])
    chances = odds / odds.sum(axis=1, keepdims=True)
    actual = (chances.cumsum(axis=1) < random.random((rows, 1))).sum(axis=1)
    return pd.DataFrame(chances, columns=COLUMNS).assign(actual=np.array(TEAMS)[actual], id=np.arange(rows))


def blurred(frame):
    odds = frame[COLUMNS] * np.exp(2 * np.random.default_rng(9).normal(size=(len(frame), len(TEAMS))))
    return frame.assign(**odds.div(odds.sum(axis=1), axis=0))


def price(actual, answer):
    return 0 if actual == answer else 200 if actual == "outage" else 20 if (actual, answer) == ("login", "spam") else 5


def cost_of(actual, answers):
    return sum(map(price, actual, answers))


def likeliest(frame):
    return np.array(TEAMS)[frame[COLUMNS].to_numpy().argmax(axis=1)]


def words(report):
    return report.content(".md").decode().replace("\\", "").replace("\N{NO-BREAK SPACE}", " ")


def test_the_cost_is_that_of_the_answers_that_apply_gives(tmp_path):
    report = reportgen.evaluate(frame := tickets(), cost_table=PRICES)
    report.save(tmp_path / "saved.json")
    reportgen.load(tmp_path / "saved.json").apply(frame, output=tmp_path / "list.csv", top=3)
    listed = pd.read_csv(tmp_path / "list.csv")
    assert report.metrics["cost"] == cost_of(listed.actual, listed.answer)
    assert report.metrics["accuracy"] == approx((listed.actual == listed.answer).mean())
    assert report.metrics["by_score/cost"] == cost_of(frame.actual, likeliest(frame))
    assert (listed[["answer", "answer_2", "answer_3"]].nunique(axis=1) == 3).all()


def test_on_fresh_cases_the_rule_costs_about_as_little_as_true_chances_do(tmp_path):
    fresh = tickets(30_000, seed=1)
    reportgen.evaluate(tickets(), cost_table=PRICES).apply(fresh, output=tmp_path / "list.csv")
    listed = pd.read_csv(tmp_path / "list.csv")
    costs = np.array([[price(actual, answer) for answer in TEAMS] for actual in TEAMS])
    best = cost_of(fresh.actual, np.array(TEAMS)[(fresh[COLUMNS].to_numpy() @ costs).argmin(axis=1)])
    plain = cost_of(fresh.actual, likeliest(fresh))
    assert plain - cost_of(listed.actual, listed.answer) > 0.95 * (plain - best)


def test_the_range_allows_for_a_dear_mistake_that_the_test_did_not_hold():
    answers = pd.DataFrame({"actual": TEAMS * 50, "predicted": TEAMS * 40 + ["login", *TEAMS[1:]] * 10})
    metrics = reportgen.evaluate(answers, cost_table=PRICES).metrics
    # None of 50 outages was missed, which is no surprise if two are on average.
    assert metrics["cost"] == 10 * 5
    assert metrics["cost_high"] > 10 * 5 + 2 * 200


def test_answers_alone_are_priced_as_they_stand_and_weights_count():
    frame = tickets()
    answers = pd.DataFrame({"actual": frame.actual, "predicted": likeliest(frame), "w": 1 + frame.id % 3})
    each = np.array(list(map(price, answers.actual, answers.predicted)))
    assert reportgen.evaluate(answers, cost_table=PRICES).metrics["cost"] == each.sum()
    assert reportgen.evaluate(answers, cost_table=PRICES, weight="w").metrics["cost"] == approx(each @ answers.w)


def test_a_model_that_costs_more_than_one_answer_is_not_used():
    frame = tickets()
    answers = pd.DataFrame({"actual": frame.actual, "predicted": likeliest(frame)})
    dear = PRICES.assign(cost=[5, 2000, 20])
    assert reportgen.evaluate(answers, cost_table=dear).evaluation.verdict.code == "behind-one-answer"


@pytest.mark.parametrize("language", LANGUAGES)
def test_models_are_compared_on_cost(language, tmp_path):
    good, priced = tickets(), {"cost_table": PRICES, "language": language}
    poor = blurred(good)
    reportgen.evaluate(blurred(tickets(seed=2)), **priced).save(tmp_path / "old.json")
    reports = [
        reportgen.evaluate(good, baseline=poor, **priced),
        reportgen.evaluate(poor, baseline=good, **priced),
        reportgen.evaluate(good, baseline=tmp_path / "old.json", **priced),
        reportgen.evaluate(good, baseline=blurred(tickets(seed=2)).drop(columns="id").head(2500), **priced),
        reportgen.evaluate({"poor": poor, "good": good}, **priced),
    ]
    assert [report.action for report in reports[:3]] == ["switch", "keep", "switch"]
    assert reports[-1].metrics["cost"] == reports[0].metrics["cost"]
    assert all(report.content(".html") for report in reports)


def test_the_history_goes_by_cost(cli, tmp_path):
    PRICES.to_csv(costs := tmp_path / "costs.csv", index=False)
    for version, frame in enumerate([tickets(), blurred(tickets())], start=1):
        frame.to_csv(file := tmp_path / f"{version}.csv", index=False)
        archive = ["--archive", tmp_path / "archive", "--model", "router", "--model-version", str(version)]
        cli("report", file, "--cost-table", costs, "-o", tmp_path / "report.json", *archive)
    said = cli("history", tmp_path / "archive" / "router", "-o", tmp_path / "history.html").out
    assert "Version 2 is worse than version 1.\nCost of the errors" in said


@pytest.mark.parametrize(
    ("row", "message"), [("outgae,*,9", "line 3.*outgae.*outage"), ("outage,*,-9", "line 3"), ("outage,*,", "line 3")]
)
def test_a_bad_cost_is_an_error_with_its_line(tmp_path, row, message):
    (tmp_path / "costs.csv").write_text(f"actual,predicted,cost\n*,*,1\n{row}\n")
    with pytest.raises(InputError, match=f"(?is){message}"):
        reportgen.evaluate(tickets(300), cost_table=tmp_path / "costs.csv")


def test_a_mistake_without_a_cost_is_an_error():
    with pytest.raises(InputError, match="billing"):
        reportgen.evaluate(tickets(300), cost_table=PRICES.tail(2))


def test_costs_are_refused_with_answering_only_when_sure():
    with pytest.raises(InputError, match="--cost-table"):
        reportgen.evaluate(tickets(300), cost_table=PRICES, min_accuracy=0.9)


def test_a_unit_that_is_a_word_follows_the_number():
    page = words(reportgen.evaluate(tickets(), cost_table=PRICES, currency="min"))
    assert re.search(r"\d min\b", page)
    assert not re.search(r"min \d", page)


@pytest.mark.parametrize("places", [2, 3, 5])
def test_the_first_answers_agree_with_scikit_learn(places):
    frame = tickets()
    expected = top_k_accuracy_score(frame.actual, frame[COLUMNS], k=places)
    assert reportgen.evaluate(frame).metrics[f"top_{places}_accuracy"] == approx(expected)


def test_ties_share_the_credit():
    frame = tickets(600).assign(**dict(zip(COLUMNS, [0.5, 0.1, 0.1, 0.1, 0.1, 0.1], strict=True)))
    first = (frame.actual == "billing").mean()
    assert reportgen.evaluate(frame).metrics["top_3_accuracy"] == approx(first + (1 - first) * 2 / 5)


def prompts():
    """Each is wrong on every fifth row, and on ten more: one with blanks, the other with prose."""
    actual = np.array(TEAMS[:3])[np.arange(300) % 3].astype(object)
    first, second, wrong = actual.copy(), actual.copy(), np.roll(actual, 1)
    first[::5], second[1::5] = wrong[::5], wrong[1::5]
    first[2:50:5], second[3:50:5] = None, "I cannot tell"
    return pd.DataFrame({"actual": actual, "prompt_a": first, "prompt_b": second})


def test_blank_and_malformed_answers_are_equally_wrong_and_a_tie_is_called_one():
    report = reportgen.evaluate(prompts(), predicted=["prompt_a", "prompt_b"])
    assert (report.metrics["rows"], report.metrics["accuracy"]) == (300, approx(230 / 300))
    page = words(report)
    assert "Use “prompt" not in page
    assert "any of 2" not in page
