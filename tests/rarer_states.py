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
    answers,
    changed,
    cross_validated,
    many_classes,
    model,
    monthly,
    noise,
    retrained,
    rivals,
    shifted,
    stacked,
    with_amounts,
    with_features,
)
from tests.support import RELEASED, ROOT

AHEAD, BEHIND = {"score": "old", "baseline_score": "score"}, {"baseline_score": "old"}
BY_MONTH = {"time": "scored_on"}
OTHER_CASES = {"baseline": model(1500, 0.2, 0.8, seed=4)}
CLASSES_ONLY = {"actual": model()["actual"], "predicted": model()["score"] > 0.4}
ODDS_HALVED = changed(model(seed=1), score=lambda d: d["score"] / (3 - 2 * d["score"]))

FIVE_SCORES = changed(model(), score=lambda d: np.floor(d["score"] * 5) / 5 + 0.1)
SAMPLES = ROOT / "sample_data"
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


def outcomes_only(low, high):
    """For the cases between these quantiles of the score."""
    data = model(5000, 0.1, 1.2)
    low, high = np.quantile(data["score"], [low, high])
    return data | {"actual": np.where((low <= data["score"]) & (data["score"] <= high), data["actual"], np.nan)}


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
    "two tied": (rivals(1.5, 1.5), {"score": ["model 1", "model 2"]}, "It is a tie between “model"),
    "overall": (model(rate=0.5), {"optimize": "accuracy"}, "of cases are called right"),
    "flags do not pay": (CLASSES_ONLY, OFFER | {"action_cost": 70}, "Acting on the model’s flags does not pay."),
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
        "Expected value = chance × 0.4 × “amount” − 20.",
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
        "It is a tie between “a” and “b”.",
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
        "Use this model. It is right for 67% of positive cases",
    ),
    "sixty days": (
        changed(
            model(12_000),
            scored_on=lambda d: (np.datetime64("2026-01-01") + (np.arange(12_000) % 60).astype("m8[D]")).astype(str),
        ),
        BY_MONTH | {"period": "day", "cost_ratio": 0.2},
        "from January 1, 2026 to March 1, 2026",
    ),
    "drawn each month": (
        changed(STEADY, score=lambda d: (d["score"] > 0.4) / 2 + 0.25),
        BY_MONTH | {"capacity": "50/month"},
        "draw among them at random",
    ),
    "spare places": (
        FIVE_SCORES,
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
        "On the same mix of classes, the current model would be right",
    ),
    "against a rule without scores": (
        model(separation=2.5),
        {"baseline": {"actual": model(seed=9)["actual"], "predicted": model(seed=9, separation=0.5)["score"] > 0.4}},
        "Counting each outcome equally",
    ),
    "a class that the current model never met": (
        many_classes(4, 900, separation=3),
        {"baseline": many_classes(3, 700, seed=3, separation=1)},
        "lacked some of these classes",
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
    "against a saved report": (
        model(rate=0.5),
        OFFER | {"baseline": RELEASED / "offer.json"},
        "its rates are carried over",
    ),
    "against a saved report, under a capacity": (
        model(rate=0.1),
        OFFER | {"baseline": RELEASED / "offer.json", "capacity": 100},
        "flags more than your capacity",
    ),
    "churn, the old model": (SAMPLES / "churn_baseline.csv", {"model_version": 1}, "SHA-256"),
    "churn against the old model": (
        SAMPLES / "churn.csv",
        {"baseline": SAMPLES / "churn_baseline.csv", "model": "churn", "model_version": 2, "segment": "tenure"},
        "The gap goes the same way for",
    ),
    "some ids": (model() | {"id": np.arange(3000)}, {"model_version": 1}, "id “id”"),
    "other ids": (model() | {"id": np.arange(3000) + 5000}, {"model_version": 2}, "id “id”"),
    "a better 300": (model(separation=2.5), {"capacity": 300}, "Take the 300 cases"),
    "targets on training rows": (stacked("split", train=model()), {"require": "auc>0.7"}, "Test it on new cases first"),
    "common positives, a short list": (model(rate=0.9), {"capacity": 300}, "Take the 300 cases"),
    "common positives, lower": (
        changed(model(rate=0.9, separation=2), score=lambda d: 1 - d["score"]),
        {"direction": "lower", "threshold": 0.2},
        "Leave out the 14% of cases with the highest scores",
    ),
    "common positives, flags": (
        {"actual": model(rate=0.9)["actual"], "predicted": model(rate=0.9, separation=2)["score"] > 0.8},
        {},
        "It is right for 92% of positive cases and 74% of negative cases.",
    ),
    "spare places that pay": (FIVE_SCORES, OFFER | {"capacity": 380}, "fill up to 380 at random"),
    "a few spare places": (FIVE_SCORES, {"capacity": 235}, "You have room for 235"),
    "poor spare places": (FIVE_SCORES, {"capacity": 2500}, "Take the 1,480 cases"),
    "a band among ties": (FIVE_SCORES, {"threshold": 0.8, "review_capacity": 400}, "Have the next 308 cases reviewed"),
    "a sure offer": (
        with_amounts(model()),
        {"action_cost": 30, "case_value": "amount"},
        "with an expected value of 0 or more",
    ),
    "an offer to everyone": (
        model(separation=0.6),
        {"action_cost": 1, "case_value": 900, "success_rate": 0.5},
        "The gain rests on the action working for 50%",
    ),
    "few negatives, weighted": (
        changed(model(250, 0.9, 2), w=lambda d: 1 + noise(d)),
        {"weight": "w"},
        "That count allows for the unequal weights.",
    ),
    "undecided": (model(44, 0.5, 0.4, seed=3), {}, "there are too few to tell"),
    "few of each class": (many_classes(3, 36), {}, "23 cases outside the commonest class"),
    "eighty rows": (model(80, 0.5), {"threshold": 0.5}, "80 cases"),
    "eighty rows, projected": (model(80, 0.5), {"threshold": 0.5, "population": 90}, "projected to 90 cases"),
    "trained on the same ids": (
        stacked("split", train=model(), test=model(seed=1)) | {"id": 7 * (np.arange(6000) % 3000)},
        {},
        "3,000 test rows have an id that is in the training data too.",
    ),
    "other predicted classes": (
        TICKETS | {"predicted": sometimes_right(0.7)},
        {},
        "This report takes the class with the highest score",
    ),
    "lower, but higher": (model(), {"direction": "lower"}, "again with --direction higher"),
    "valued on wrong chances": (
        changed(with_amounts(model()), score=lambda d: d["score"] ** 3),
        FRAUD,
        "The expected values use corrected chances",
    ),
    "one large class": (
        {
            "actual": np.repeat(list("abc"), [2700, 150, 150]),
            "predicted": np.repeat(list("abcabca"), [2640, 30, 30, 110, 40, 40, 110]),
        },
        {},
        "always saying “a” would be right 90% of the time",
    ),
    "scores too high in two shops": (
        stacked(
            "shop",
            **{
                name: changed(model(seed=seed), score=lambda d, power=power: d["score"] ** power)
                for seed, (name, power) in enumerate({"a": 1.2, "b": 0.4, "c": 0.6}.items())
            },
        ),
        {"segment": "shop"},
        "Its scores are too high for “b” (shop).",
    ),
    "a weak shop among classes": (
        stacked("shop", a=many_classes(3, 900), b=many_classes(3, 900, seed=1, separation=0.7)),
        {"segment": "shop"},
        "against 82% for the same mix of classes",
    ),
    "many shops": (
        changed(model(), shop=lambda d: np.char.add("s", (noise(d) ** 3 * 60).astype(int).astype(str))),
        {"segment": "shop"},
        "The HTML report and the workbook have all.",
    ),
    "uneven, weighted": (
        changed(stacked("shop", a=model(rate=0.1), b=model(rate=0.5, seed=1)), w=lambda d: 1 + noise(d)),
        {"segment": "shop", "weight": "w"},
        "Even a sound model shows such gaps",
    ),
    "never right enough": (
        changed({name: values if name == "actual" else values.round(0) for name, values in TICKETS.items()}),
        {"min_accuracy": 0.999},
        "it cannot make 99.9% of its answers right",
    ),
    "right enough throughout": (TICKETS, {"min_accuracy": 0.5}, "It clears your floor of 50% with room to spare."),
    "no mistakes": ({"actual": list("abc" * 40), "predicted": list("abc" * 40)}, {}, "almost too good to be true"),
    "uncertain at a ratio": (model(250), {"cost_ratio": 2.5}, "The gain’s likely range includes a loss."),
    "a loss at a ratio": (model(), {"cost_ratio": 3, "threshold": 0.1}, "does worse than doing nothing"),
    "stops at a ratio": (model(), {"cost_ratio": 1, "capacity": 2500}, "a false alarm costs as much as a miss"),
    "as good as everyone": (
        model(separation=0.8),
        {"cost_ratio": 0.1, "threshold": 0.13},
        "against acting on everyone, it is too close to tell",
    ),
    "two in doubt": (
        rivals(1.5, 1.4, rows=250),
        OFFER | {"action_cost": 56, "score": ["model 1", "model 2"]},
        "Try “model 1” on a part first",
    ),
    "kept, and fading": (
        changed(monthly(*[1.8] * 7, 0.9), old=lambda d: d["score"]),
        BY_MONTH | BEHIND,
        "no clear lead. But find out why it did worse",
    ),
    "one day": (model() | {"scored_on": ["2026-09-30"] * 3000}, BY_MONTH, "September 30, 2026"),
    "two months, projected": (
        monthly(1.5, 1.5),
        BY_MONTH | {"prevalence": 0.1, "threshold": 0.3},
        "projected to the real-life share",
    ),
    "two repeats": (cross_validated(2), {}, "Cross-validated 2 times over"),
    "certain and wrong": (changed(model(), score=lambda d: d["score"].round(1)), {}, "exactly"),
    "targets beside what to expect": (
        model(1000),
        OFFER | {"require": ["recall_low>0.5", "precision_high>0.99", "gain>=100", "fp<=100.5"]},
        "The test gave 152. For the cases of this page, expect 162.",
    ),
    "worse than everyone": (
        model(separation=0.8),
        {"cost_ratio": 0.05, "threshold": 0.2},
        "Act on all",
    ),
    "worse than everyone, priced": (
        model(),
        {"cost_fp": 1, "cost_fn": 30, "threshold": 0.3},
        "acting on everyone gains more",
    ),
    "uneven against the rates": (
        stacked("shop", a=changed(model(rate=0.4), score=lambda d: d["score"] ** 3), b=model(seed=1)),
        {"segment": "shop"},
        "The rates do not explain this gap",
    ),
    "ties each month": (
        changed(STEADY, score=lambda d: np.floor(d["score"] * 5) / 5 + 0.1),
        BY_MONTH | {"capacity": "100/month"},
        "You have room for 800",
    ),
    "spare places that barely pay": (
        FIVE_SCORES,
        {"cost_fp": 10, "cost_fn": 12, "capacity": 700},
        "fill up to 700 at random",
    ),
    "a band that is not advised": (
        model(),
        {"threshold": 0.6, "review_from": 0.3, "require": "auc>0.9"},
        "score 0.6 or more. Positive cases have",
    ),
    "classes, behind": (
        many_classes(3, 900, separation=1),
        {"baseline": many_classes(3, 900)},
        "Keep the current model: this one does worse.",
    ),
    "too dear for this model": (
        model(separation=0.6),
        OFFER | {"action_cost": 72},
        "To break even, 90% of flags would have to be right.",
    ),
    "a few large cases, dear alarms": (
        with_amounts(model(6000, 0.03, 2), spread=2.2),
        FRAUD | {"cost_fp": 90},
        "may not recur. Plan with the low end of the range.",
    ),
    "nearly the real rate": (model(), {"prevalence": 0.32}, "Broadly yes: the scores are close"),
    "hardly better": (model(60_000, separation=0.1), {}, "it is hardly better than guessing"),
    "flags, judged overall": (
        CLASSES_ONLY,
        {"purpose": "overall"},
        "It is right for 67% of positive cases and 85% of negative",
    ),
    "tiny shops": (
        changed(model(), shop=lambda d: np.where(noise(d) < 0.02, (np.arange(3000) % 20).astype(str), "main")),
        {"segment": "shop"},
        "“Others” pools the smallest groups.",
    ),
    "shops too small": (
        model(200, 0.15, 2.5) | {"shop": np.tile(list("abcdefghij"), 20)},
        {"segment": "shop"},
        "The groups are too few or too small to compare",
    ),
    "small months": (
        monthly(1.5, 1.5, 1.5, 1.5, rows=30),
        BY_MONTH | {"sections": "verdict,periods"},
        "April 2026 is not clearly worse",
    ),
    "classes in three shops": (
        many_classes(3, 900) | {"shop": np.arange(900) % 3},
        {"group": "shop"},
        "no ranges are given",
    ),
    "many classes, some answers invalid": (
        answers(many_classes(14, 3000), 0.1),
        {},
        "That is 323 rows, counted as wrong.",
    ),
    "stops paying, projected": (
        model(),
        OFFER | {"capacity": 9000, "population": 10_000, "prevalence": 0.2},
        "filling it would gain about 78,600 less",
    ),
    "targets within a hair": (
        model(),
        {"require": ["recall>=0.556", "tp>=501", "class/1/recall>0"]},
        "Recall at least 55.6%. It is 55.56%.",
    ),
    "a target for another rule": (
        model(30_000, 0.01),
        {"require": ["recall>0.5", "precision>0.1"]},
        "under the usual threshold, which this page does not use",
    ),
    "a target on the low end": (
        model(),
        {"prevalence": 0.1, "threshold": 0.5, "require": "precision_low>0.6"},
        "expect 36%, which misses it",
    ),
    "ahead by the threshold alone": (
        rivals(1.5, 1.6),
        OFFER | {"score": "model 1", "baseline_score": "model 2", "baseline_threshold": 0.8},
        "But the lead may come from the thresholds alone.",
    ),
    "everyone beats both": (
        rivals(1, 1),
        {"score": "model 1", "baseline_score": "model 2", "cost_fp": 1, "cost_fn": 12, "threshold": 0.14},
        "Acting on everyone gains more than either.",
    ),
    "a weak candidate": (
        rivals(0.5, 2),
        {"score": "model 1", "baseline_score": "model 2", "cost_fp": 1, "cost_fn": 50},
        "Keep the current model: of all your options",
    ),
    "behind the commonest": (
        changed(many_classes(3, 900, separation=1), actual=lambda d: np.where(noise(d) < 0.6, "kind 0", d["actual"])),
        {},
        "always naming the commonest class is right more often",
    ),
    "the current model reversed": (
        changed(model(), old=lambda d: 700 - 100 * d["score"]),
        {"score": "score", "baseline_score": "old"},
        "--baseline-direction lower",
    ),
    "a candidate reversed": (
        changed(model(), other=lambda d: 1 - d["score"]),
        {"score": ["score", "other"]},
        "“other” does worse than guessing",
    ),
    "ahead at a floor on precision": (
        rivals(2, 1.2),
        {"score": "model 1", "baseline_score": "model 2", "min_precision": 0.7},
        "at your floor, it catches more",
    ),
    "behind at a floor on recall": (
        rivals(1.2, 2),
        {"score": "model 1", "baseline_score": "model 2", "min_recall": 0.8},
        "more false alarms than the current model",
    ),
    "candidates at a floor on recall": (
        rivals(1.5, 1.5, 1.4),
        {"score": ["model 1", "model 2", "model 3"], "min_recall": 0.8},
        "the false alarms that they raise at your floor",
    ),
    "ahead on the goal": (
        rivals(2, 1.2),
        {"score": "model 1", "baseline_score": "model 2", "optimize": "f1"},
        "On your goal, it scores",
    ),
    "the current model under the floor": (
        changed(rivals(2.5, 0.6), old=lambda d: d["model 2"].round(1).clip(max=0.4)),
        {"score": "model 1", "baseline_score": "old", "min_precision": 0.9},
        "it reaches your floor, and the current one cannot",
    ),
    "the current model lacks rows": (
        changed(rivals(2, 1.2), old=lambda d: np.where(noise(d) < 0.02, np.nan, d["model 2"])),
        {"score": "model 1", "baseline_score": "old", "cost_fp": 10, "cost_fn": 30},
        "that the current model did not score",
    ),
    "the current model has ties": (
        changed(rivals(1.2, 2), old=lambda d: (d["model 2"] * 3).round() / 3),
        {"score": "model 1", "baseline_score": "old", "capacity": "22%"},
        "the comparison fills them at random",
    ),
    "shifted under the threshold": (
        changed(model(), new=lambda d: d["score"] ** 4),
        {"score": "new", "baseline_score": "score", "threshold": 0.5},
        "At your threshold, it catches",
    ),
    "trained with class weights": (
        changed(model(), score=lambda d: 7 * d["score"] / (7 * d["score"] + 3 * (1 - d["score"]))),
        {},
        "class weights or undersampling",
    ),
    "a floor that costs": (model(), {"cost_fp": 20, "cost_fn": 10, "min_recall": 0.9}, "It would miss your floor."),
    "too little room": (model(), {"cost_ratio": 0.05, "capacity": "10%"}, "more capacity would pay"),
    "two at a ratio": (rivals(1.5, 1), {"score": ["model 1", "model 2"], "cost_ratio": 0.2}, "Gain (miss = 1)"),
    "off at the tested rate": (ODDS_HALVED, {"prevalence": 0.5, "threshold": 0.2}, "not at the real-life one"),
    "too few, and futile": (model(40), OFFER | {"action_cost": 90}, "so no model could help"),
    "the same top cases": (
        rivals(3, 3, rows=300),
        {"score": "model 1", "baseline_score": "model 2", "capacity": 15},
        "the two models do equally well.",
    ),
    "everyone gains as much": (
        model(separation=0.8),
        {"cost_fp": 1, "cost_fn": 10, "threshold": 0.17},
        "But acting on everyone gains at least as much.",
    ),
    "a loss that may be chance": (
        model(2000, 0.02, 1.2),
        {"cost_fp": 5, "cost_fn": 20, "threshold": 0.1},
        "did not pay in",
    ),
    "a little too sure": (
        many_classes(3, 3000, separation=1.4),
        {"min_accuracy": 0.9},
        "confidence is only a rough guide",
    ),
    "a floor on a few cases": (model(600, 0.15, 0.8, seed=4), {"min_precision": 0.8}, "will probably not hold"),
    "priced months, projected": (STEADY, BY_MONTH | OFFER | {"prevalence": 0.2}, "Only the gain is projected"),
    "worse for months": (monthly(*[1.6] * 4, 0.8, 0.8, 0.8), BY_MONTH, "It has done worse since May 2026."),
    "dead for months": (monthly(*[1.6] * 4, 0, 0), BY_MONTH, "It stopped working in May 2026"),
    "losing for months": (
        monthly(*[2.2] * 5, 0.6, 0.6, rates=[0.3] * 5 + [0.2] * 2),
        BY_MONTH | OFFER | {"action_cost": 36, "threshold": 0.2},
        "It has lost money since June 2026",
    ),
    "scores fell": (shifted(8, 3, -1.2), BY_MONTH | OFFER, "So a fixed threshold now flags too few."),
    "scores rose": (shifted(8, 2, 1.2), BY_MONTH | OFFER, "So a fixed threshold now flags too many."),
    "only the called": (outcomes_only(0.9, 0.96), {}, "neither that the model works nor that it fails"),
    "only the accepted": (outcomes_only(0, 0.7), {}, "do not show how the rest would have turned out"),
    "a reason for leaving": (
        changed(model(), reason=lambda d: np.where(d["actual"], "price", "")),
        {"segment": "reason"},
        "Never give it to the model.",
    ),
    "nearly the same columns": (
        changed(model(), half=lambda d: noise(d) < 0.5, nearly=lambda d: noise(d) < 0.501),
        {"segment": ["half", "nearly"]},
        "counts rounded to tens",
    ),
    "worse in one region": (retrained(), BEHIND | {"segment": "region"}, "But it is worse for “a”."),
    "worse in one region, in money": (retrained(), BEHIND | OFFER | {"segment": "region"}, "There it gains"),
    "worse somewhere": (retrained(), BEHIND | {"weak_spots": True}, "than the current one where “region” is “a”"),
    "a weak spot": (with_features(6000, shift=2), OFFER | {"weak_spots": True}, "false alarms there cost about"),
    "no weak spot": (with_features(3000), {"weak_spots": True}, "The search found no clear weak spot"),
    "nothing to search": (model(), {"weak_spots": True}, "no column that could be searched"),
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
