"""Hard cases, each with the verdict that it should get. To read them: python -m tests.gallery FOLDER"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

import reportgen

NOUNS = {"case_noun": "customer", "positive_noun": "leaver", "negative_noun": "stayer", "currency": "€"}
OFFER = {"action_cost": 20, "case_value": 200, "success_rate": 0.4}
LONG = "customers who cancelled their subscription within ninety days of the renewal notice, by any channel, " * 2


def model(rows=3000, rate=0.3, separation=1.5, seed=0):
    """Calibrated scores of a binormal model, whose AUC is Φ(separation/√2)."""
    generator = np.random.default_rng(seed)
    actual = np.arange(rows) < round(rows * rate)
    evidence = generator.normal(size=rows) + separation * actual
    log_odds = separation * evidence - separation**2 / 2 + np.log(rate / (1 - rate))
    return {"actual": actual.astype(int), "score": 1 / (1 + np.exp(-log_odds))}


def changed(data, **columns):
    return data | {name: make(data) for name, make in columns.items()}


def stacked(column, **parts):
    names = next(iter(parts.values()))
    joined = {name: np.concatenate([part[name] for part in parts.values()]) for name in names}
    return joined | {column: np.repeat(list(parts), [len(part["actual"]) for part in parts.values()])}


def many_classes(classes, rows, names=None, seed=0, separation=2.0):
    generator = np.random.default_rng(seed)
    actual = generator.integers(classes, size=rows)
    strength = separation * np.linspace(0.5, 1.5, classes)
    odds = np.exp(generator.normal(size=(rows, classes)) + np.eye(classes)[actual] * strength)
    names = np.array(names or [f"kind {index}" for index in range(classes)])
    shares = odds / odds.sum(axis=1, keepdims=True)
    return {"actual": names[actual]} | {f"prob_{name}": shares[:, index] for index, name in enumerate(names)}


def noise(data, seed=5):
    return np.random.default_rng(seed).random(len(data["actual"]))


def labelled(data, positive, negative):
    return changed(data, actual=lambda d: np.where(d["actual"], positive, negative))


SEGMENTED = stacked(
    "region", north=model(), south=model(seed=1), west=model(separation=0.4, seed=2), isle=model(7, seed=3)
)
OVERFIT = stacked("split", train=model(separation=3.5), test=model(separation=1.0, seed=1))
RIVAL = changed(model(), old=lambda d: model(separation=2.5, seed=1)["score"])
CROWDED = changed(
    OVERFIT, **{f"group {n}": lambda d, n=n: np.where(d["score"] > 0.1 * n, LONG, "b") for n in (1, 2, 3, 4)}
)

# Name -> (verdict, data, options).
GALLERY = {
    "excellent": ("usable", model(separation=2.7), NOUNS | OFFER),
    "no options": ("usable", model(), {}),
    "mediocre": ("usable", model(rate=0.5, separation=0.4), NOUNS),
    "coin flip": ("no-better-than-chance", changed(model(), score=noise), NOUNS | OFFER),
    "constant": ("no-better-than-chance", changed(model(), score=lambda d: np.full(3000, 0.3)), {}),
    "inverted": ("worse-than-chance", changed(model(), score=lambda d: 1 - d["score"]), NOUNS),
    "leaking": ("possible-leakage", model(separation=6), NOUNS),
    "overfit": ("usable", OVERFIT, NOUNS),
    "1 in 10,000": ("usable", model(500_000, 0.0001, 2.5), {"case_noun": "payment", "positive_noun": "fraud"}),
    "1 in 10,000, priced": ("usable", model(500_000, 0.0001, 3), {"cost_fp": 2.5, "cost_fn": 900, "currency": "CHF"}),
    "90% positive": ("usable", model(rate=0.9), {"purpose": "overall", "optimize": "mcc"}),
    "98% positive": ("usable", model(rate=0.98, separation=2), {"threshold": 0.95}),
    "30 rows": ("few-cases", model(30), NOUNS),
    "2 rows": ("few-cases", {"actual": [1, 0], "score": [0.9, 0.2]}, NOUNS),
    "one class": ("one-class", {"actual": [1, 1, 1], "score": [0.9, 0.8, 0.4]}, NOUNS),
    "one row": ("one-class", {"actual": [0], "score": [0.9]}, NOUNS | OFFER | {"threshold": 0.5}),
    "five scores": (
        "usable",
        changed(model(), score=lambda d: np.floor(d["score"] * 5) / 5 + 0.1),
        NOUNS | {"capacity": 500},
    ),
    "not probabilities": ("usable", changed(model(), score=lambda d: np.round(600 + 50 * np.log(d["score"]))), NOUNS),
    "classes only": (
        "usable",
        changed({"actual": model()["actual"]}, predicted=lambda d: model()["score"] > 0.4),
        NOUNS | OFFER,
    ),
    "classes, inverted": ("worse-than-chance", {"actual": [0, 1] * 50, "predicted": [1, 0] * 50}, {}),
    "never pays": ("no-pay", model(), NOUNS | {"action_cost": 200, "case_value": 300, "success_rate": 0.5}),
    "always pays": ("act-on-all", model(separation=0.6), NOUNS | {"cost_fp": 1, "cost_fn": 500}),
    "losing threshold": ("loses-money", model(), NOUNS | OFFER | {"threshold": 0.02, "action_cost": 40}),
    "flags nobody": ("flags-nobody", model(), NOUNS | {"threshold": 1}),
    "floor out of reach": (
        "floor-missed",
        changed(model(), score=lambda d: np.minimum(d["score"], 0.5)),
        NOUNS | {"min_precision": 0.95},
    ),
    "production": (
        "usable",
        model(),
        NOUNS | {"prevalence": 0.03, "population": 200_000, "capacity": 5000, "cost_fp": 5, "cost_fn": 90},
    ),
    "validated": (
        "usable",
        stacked("split", train=model(), validation=model(seed=1), test=model(seed=2)),
        {"min_recall": 0.8},
    ),
    "weighted": (
        "usable",
        changed(model(), w=lambda d: noise(d) * np.where(d["actual"], 2, 9)),
        NOUNS | {"weight": "w", "cost_ratio": 0.2},
    ),
    "weights under 1": ("usable", changed(model(), w=lambda d: noise(d) / 1500), {"weight": "w"}),
    "segments": ("usable", SEGMENTED, NOUNS | {"segment": "region"}),
    "behind": ("behind-baseline", RIVAL, NOUNS | OFFER | {"baseline_score": "old"}),
    "missed target": ("misses-targets", model(), NOUNS | {"require": ["auc>=0.9", "recall_low>0.3", "gain>0"]}),
    "crowded": (
        "misses-targets",
        labelled(CROWDED, LONG, "other"),
        {"positive": LONG, "title": LONG[:200], "segment": [f"group {n}" for n in (1, 2, 3, 4)], "paper": "letter"}
        | {
            "case_noun": "long-standing business account holder",
            "positive_noun": "account closed within ninety days/accounts closed within ninety days",
        }
        | OFFER
        | {"require": [f"capture_at_{n}0>0.9" for n in range(1, 10)], "notes": "First line.\nSecond line."},
    ),
    "non-Latin": (
        "usable",
        labelled(model(), "解約", "يبقى"),
        {"positive": "解約", "title": "Модель оттока 解約モデル", "case_noun": "顧客", "positive_noun": "מבטל"},
    ),
    "3 classes": (
        "usable",
        changed(many_classes(3, 900), shop=lambda d: np.where(noise(d) > 0.5, "a", "b")),
        {"segment": "shop"},
    ),
    "10 classes": ("usable", many_classes(10, 4000), {"case_noun": "image"}),
    "300 classes": ("usable", many_classes(300, 6000, separation=4), {}),
    "classes, guessed": ("no-better-than-chance", many_classes(4, 2000, separation=0), {}),
    "classes, no scores": ("usable", {"actual": list("aabbcc" * 50), "predicted": list("aabcca" * 50)}, {}),
}


@cache
def report_of(name):
    _, data, options = GALLERY[name]
    return reportgen.evaluate(data, **options)


if __name__ == "__main__":
    for index, name in enumerate(GALLERY):
        report_of(name).save(*(Path(sys.argv[1], f"{index:02} {name}{ending}") for ending in (".html", ".pdf")))
