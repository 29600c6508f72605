"""States that the gallery does not reach, each with a sentence that must be said."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

import reportgen
from reportgen.writers.document import Document
from tests.gallery import (
    FRAUD,
    LANGUAGES,
    OFFER,
    RIVAL,
    SLIPS,
    STEADY,
    TICKETS,
    changed,
    many_classes,
    model,
    monthly,
    noise,
    rivals,
    stacked,
    with_amounts,
)
from tests.support import page_text

AHEAD, BEHIND = {"score": "old", "baseline_score": "score"}, {"baseline_score": "old"}
BY_MONTH = {"time": "scored_on"}
OTHER_CASES = {"baseline": model(1500, 0.2, 0.8, seed=4)}
CLASSES_ONLY = {"actual": model()["actual"], "predicted": model()["score"] > 0.4}
ODDS_HALVED = changed(model(seed=1), score=lambda d: d["score"] / (3 - 2 * d["score"]))


def blurred_in_july(data):
    blurred = (data["scored_on"] > "2026-07") & (noise(data) < 0.6)
    return np.where(blurred, np.random.default_rng(0).permutation(data["score"]), data["score"])


STATES = {
    "ahead in ranking": (RIVAL, AHEAD, "it ranks cases better than the current one"),
    "ahead in hits": (RIVAL, AHEAD | {"capacity": 600}, "more positive cases than the current one"),
    "ahead at a cost ratio": (RIVAL, AHEAD | {"cost_ratio": 0.2}, "it saves the cost of"),
    "behind at a cost ratio": (RIVAL, BEHIND | {"cost_ratio": 0.2}, "it adds the cost of"),
    "level in ranking": (rivals(1.5, 1.5), {"score": "model 1", "baseline_score": "model 2"}, "in 100 worse to"),
    "the same model": (changed(model(), old=lambda d: d["score"]), BEHIND | OFFER, "do equally well"),
    "given threshold": (RIVAL, AHEAD | {"baseline_threshold": 0.7}, "the threshold that it runs at, 0.7"),
    "unpaired": (model(), OTHER_CASES | OFFER, "its rates are carried over"),
    "not comparable": (model(), {"baseline": {"actual": [1, 1], "score": [0.2, 0.9]}}, "cannot compare the two"),
    "classes, ahead": (many_classes(3, 900), {"baseline": many_classes(3, 900, separation=1)}, "right more often"),
    "no candidate is ahead": (
        rivals(1, 1.2, 2),
        {"score": ["model 1", "model 2"], "baseline_score": "model 3"},
        "even the best candidate does worse",
    ),
    "two tied": (rivals(1.5, 1.5), {"score": ["model 1", "model 2"]}, "this test cannot tell it from “model"),
    "overall": (model(rate=0.5), {"optimize": "accuracy"}, "of cases are called right"),
    "flags do not pay": (CLASSES_ONLY, OFFER | {"action_cost": 70}, "Acting on the model’s flags gains nothing."),
    "no threshold pays": (model(), OFFER | {"action_cost": 90, "threshold": 0.5}, "Doing nothing would pay better."),
    "thin on costs": (model(30_000), {"cost_fp": 10, "cost_fn": 10.5, "threshold": 0.19}, "once a false alarm costs"),
    "stops each month": (STEADY, BY_MONTH | OFFER | {"capacity": "700/month"}, "Take only those that score"),
    "a share each month": (STEADY, BY_MONTH | {"capacity": "10%/month"}, "Each month, take the 10% of cases"),
    "outcomes to come": (
        changed(STEADY, actual=lambda d: d["actual"] * ((d["scored_on"] < "2026-08") | (noise(d) < 0.2))),
        BY_MONTH,
        "From August 2026 on, ",
    ),
    "lost money": (
        changed(monthly(*[2] * 7), score=blurred_in_july),
        BY_MONTH | OFFER | {"action_cost": 45},
        "It lost money in July 2026",
    ),
    "scores too low": (
        stacked("shop", a=model(), b=ODDS_HALVED, c=model(seed=2)),
        {"segment": "shop"},
        "Its scores are too low for “b” (shop).",
    ),
    "accuracy out of reach": (
        {
            name: values if name == "actual" else values.round(1)
            for name, values in many_classes(3, 3000, None, 0, 1).items()
        },
        {"min_accuracy": 0.999, "assurance": 0.95},
        "Do not use it yet",
    ),
    "sure enough": (TICKETS, {"min_confidence": 0.6}, "Answer where the confidence is 0.6 or more."),
    "rows left out": (
        changed(model(), score=lambda d: np.where(noise(d) < 0.05, np.nan, d["score"])),
        {},
        "had no prediction.",
    ),
    "odd scores": (changed(model(), score=lambda d: np.where(noise(d) < 0.01, -1, d["score"])), {}, "outside 0 to 1"),
    "unused weights": (model() | {"sample_weight": 1 + noise(model())}, {}, "again with --weight"),
    "own predictions": (model() | {"predicted": model()["score"] > 0.3}, {}, "“predicted” follows another"),
    "one against the rest": (TICKETS, {"positive": "billing"}, "sets “billing” against all other outcomes"),
    "repeated ids": (model() | {"id": np.arange(3000) // 2}, {"id": "id"}, "3,000 rows from 1,500 cases"),
    "ids taken as independent": (model() | {"id": np.arange(3000) // 2}, {"id": "id", "group": "none"}, "repeat one"),
    "amounts known after": (
        changed(with_amounts(model()), amount=lambda d: d["amount"] * d["actual"]),
        FRAUD,
        "known only after the outcome",
    ),
    "an offer per case": (
        with_amounts(model()),
        {"action_cost": 20, "case_value": "amount", "success_rate": 0.4},
        "Expected value = score × 0.4 × “amount” − 20.",
    ),
    "a target beside the projection": (
        model(),
        {"prevalence": 0.1, "threshold": 0.5, "require": ["precision>=0.3", "production/recall_high<0.9"]},
        "Recall (projected, high end of its range) below 90%.",
    ),
    "made for production": (
        changed(model(20_000), score=lambda d: d["score"] / (d["score"] + (1 - d["score"]) * 0.3 / 0.7 * 19)),
        {"prevalence": 0.05, "capacity": "5%"},
        "Reweighted to your rate of 5%, the scores fit.",
    ),
}


@cache
def evaluation_of(name):
    data, options, _ = STATES[name]
    return reportgen.evaluate(data, **options).evaluation


def told(name, language="en"):
    evaluation = evaluation_of(name)
    document = Document(replace(evaluation, settings=replace(evaluation.settings, language=language)))
    return document.text("terminal.txt") + page_text(document.page("paper"))


@pytest.mark.parametrize("name", STATES)
def test_it_is_said(name):
    text = told(name)
    assert STATES[name][2] in text
    assert not SLIPS.search(text)


@pytest.mark.parametrize("name", STATES)
def test_it_can_be_said_in_another_language(name):
    assert not SLIPS.search(told(name, LANGUAGES[list(STATES).index(name) % len(LANGUAGES)]))
