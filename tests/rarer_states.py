"""States that the gallery does not reach, each with a sentence that must be said."""

from functools import cache

import numpy as np

import reportgen
from tests.gallery import (
    FRAUD,
    OFFER,
    RIVAL,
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

AHEAD, BEHIND = {"score": "old", "baseline_score": "score"}, {"baseline_score": "old"}
BY_MONTH = {"time": "scored_on"}
OTHER_CASES = {"baseline": model(1500, 0.2, 0.8, seed=4)}
CLASSES_ONLY = {"actual": model()["actual"], "predicted": model()["score"] > 0.4}
ODDS_HALVED = changed(model(seed=1), score=lambda d: d["score"] / (3 - 2 * d["score"]))

OVERCONFIDENT = {name: values if name == "actual" else values**4 for name, values in TICKETS.items()}
OVERCONFIDENT |= {name: OVERCONFIDENT[name] / sum(list(OVERCONFIDENT.values())[1:]) for name in list(TICKETS)[1:]}
CLASSES_BY_MONTH = stacked(
    "scored_on", **{f"2026-0{n}-15": many_classes(3, 600, seed=n, separation=2 if n < 6 else 0.8) for n in range(1, 7)}
)
# Within each fold the scores are right, but a fold with more positives scores lower.
LEFT_OUT_IN_TURN = stacked(
    "fold",
    **{
        str(n): changed(model(600, rate, seed=n), score=lambda d, rate=rate: 1 - rate + d["score"] / 20)
        for n, rate in enumerate((0.1, 0.3, 0.5, 0.7, 0.9))
    },
)


def sometimes_right(share):
    return np.where(noise(TICKETS, round(100 * share)) < share, TICKETS["actual"], "other")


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
    "one of many classes": (TICKETS | {"actual": ["billing"] * 3000}, {}, "Every case here is “billing”."),
    "a rare class": (
        changed(
            TICKETS, actual=lambda d: np.where((d["actual"] == "other") & (noise(d) > 0.01), "billing", d["actual"])
        ),
        {},
        "But it finds under half of “billing”.",
    ),
    "classes, shifted": (
        {"actual": list("abc" * 100), "predicted": list("bca" * 100)},
        {},
        "The likely cause is a mix-up",
    ),
    "too sure": (OVERCONFIDENT, {"min_accuracy": 0.9}, "Do not take the model’s confidence at face value."),
    "classes by month": (CLASSES_BY_MONTH, BY_MONTH, "It was then right 60% of the time, against 83% earlier."),
    "classes, weighted": (changed(many_classes(3, 900), w=lambda d: 1 + 4 * noise(d)), {"weight": "w"}, "weight “w”"),
    "classes, overfit": (
        stacked("split", train=many_classes(3, 900, separation=4), test=many_classes(3, 900)),
        {},
        "Its accuracy is 95% there, and 83% in the test.",
    ),
    "classes, three models": (
        {"actual": TICKETS["actual"]}
        | {name: sometimes_right(share) for name, share in zip("abc", (0.7, 0.69, 0.5), strict=True)},
        {"score": ["a", "b", "c"]},
        "this test cannot tell it from “b”",
    ),
    "outcomes without a row": (
        {"id": np.arange(3000), "score": model()["score"]},
        {"truth": {"id": np.arange(3300), "actual": [*model()["actual"], *[0] * 300]}},
        "300 in the file of outcomes had no matching prediction.",
    ),
    "baseline rows left out": (
        model(),
        {"baseline": changed(model(1500, seed=4), score=lambda d: np.where(noise(d) < 0.1, np.nan, d["score"]))},
        "Only rows for comparison were left out.",
    ),
    "folds on their own scales": (LEFT_OUT_IN_TURN, {}, "its folds’ scores do not fit together"),
    "flags by month": (
        changed(
            {"actual": STEADY["actual"], "scored_on": STEADY["scored_on"]}, predicted=lambda d: STEADY["score"] > 0.4
        ),
        BY_MONTH,
        "Act on the model’s flags.",
    ),
    "sixty days": (
        changed(model(12_000), scored_on=lambda d: (np.datetime64("2026-01-01") + np.arange(12_000) % 60).astype(str)),
        BY_MONTH | {"period": "day", "cost_ratio": 0.2},
        "from January 1, 2026 to March 1, 2026",
    ),
    "drawn each month": (
        changed(STEADY, score=lambda d: (d["score"] > 0.4) / 2 + 0.25),
        BY_MONTH | {"capacity": "50/month"},
        "draw among them at random",
    ),
    "spare places": (
        changed(model(), score=lambda d: np.floor(d["score"] * 5) / 5 + 0.1),
        {"capacity": 380},
        "Take the top 221 cases, and fill up to 380",
    ),
    "under one row": (model(), {"capacity": 20, "population": 1_000_000}, "less than one row of this test stands for"),
    "a band by capacity": (model(), {"capacity": 300, "review_capacity": 200}, "Have the next 200 cases reviewed"),
    "a one-sided goal": (model(), {"optimize": "recall"}, "The best recall is not a sensible goal here."),
    "two goals": (model(), {"optimize": "recall=2,precision=1"}, "recall (weight 2) and precision (weight 1)"),
    "a floor that slips": (
        stacked("split", validation=model(separation=2.5, seed=1), test=model(separation=1.0)),
        {"min_precision": 0.8},
        "The floor of 80% will probably not hold.",
    ),
    "a ratio of costs": (model(), {"cost_ratio": 0.2}, "0.2 times as much as a miss"),
    "lower is riskier": (
        changed(model(), score=lambda d: 1 - d["score"]),
        {"direction": "lower", "cost_fp": 1, "cost_fn": 4},
        "Flag the 49% of cases with the lowest scores.",
    ),
    "targets of every kind": (
        changed(RIVAL, shop=lambda d: np.where(noise(d) > 0.5, "a", "b")),
        AHEAD
        | {
            "segment": "shop",
            "require": ["auc_difference_low>0", "segment/shop/a/recall>=0.5", "tp>=100", "lift_at_10>2"],
        },
        "Recall (shop: a) at least 50%.",
    ),
    "unpaired, by hits": (model(), OTHER_CASES | {"capacity": "10%"}, "its rates are carried over"),
    "a tie among candidates and the current": (
        rivals(2, 2, 1.9, 1),
        OFFER | {"score": ["model 1", "model 2", "model 3"], "baseline_score": "model 4"},
        "cannot tell it from 2 others",
    ),
    "common positives, priced": (
        model(rate=0.9, separation=2),
        {"cost_fp": 50, "cost_fn": 10},
        "Leave out the 16% of cases with the lowest scores",
    ),
    "classes in another mix": (
        many_classes(3, 900, separation=3),
        {"baseline": many_classes(3, 700, seed=3, separation=1)},
        "Counting each outcome equally",
    ),
    "stops each month, by value": (
        with_amounts(STEADY),
        BY_MONTH | FRAUD | {"capacity": "700/month", "cost_fp": 30, "review_capacity": "20/month"},
        "expected value",
    ),
    "a band by score": (with_amounts(model()), FRAUD | {"review_from": 0.01, "cost_fp": 30}, "review those that score"),
    "a target that is undefined": (CLASSES_ONLY, {"require": "auc>0.7"}, "AUC above 0.7."),
    "accuracy is the target": (
        model(rate=0.1),
        {"require": "accuracy>0.8", "purpose": "overall"},
        "Do not judge it by",
    ),
    "shifted scores": (
        stacked("split", train=model(rate=0.1), test=model(rate=0.5, seed=1)),
        {},
        "spread differently from those in training",
    ),
}


@cache
def evaluation_of(name):
    data, options, _ = STATES[name]
    return reportgen.evaluate(data, **options).evaluation
