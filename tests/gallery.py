"""Hard cases, each with the verdict that it should get. To read them: python -m tests.gallery FOLDER [LANGUAGE]"""

import re
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

import reportgen
from reportgen.writers.document import Document

NOUNS = {"case_noun": "customer", "positive_noun": "leaver", "negative_noun": "stayer", "currency": "€"}
LANGUAGES = ("de", "es", "fr")
NOUN_OPTIONS = ("case_noun", "positive_noun", "negative_noun")
TRANSLATED_NOUNS = {
    "de": ("Kunde/Kunden/m", "Kündiger/Kündiger/m", "Bestandskunde/Bestandskunden/m"),
    "es": ("cliente", "baja/bajas/f", "renovación"),
    "fr": ("client", "résiliation/résiliations/f", "abonné fidèle/abonnés fidèles"),
}
OFFER = {"action_cost": 20, "case_value": 200, "success_rate": 0.4}
LONG = "customers who cancelled their subscription within ninety days of the renewal notice, by any channel, " * 2

# What a broken sentence looks like.
SLIPS = re.compile(
    r"\b(nan|None|inf|Undefined|Estimate|Message|Quantity)\b|–\s?%|{{|}}"
    r"|(?<![\d.,])1 (customers|leavers|stayers|cases|rows|false alarms|positive cases)"
    r"|\b(is|of|at|to|about) –|[a-z]{3}\.[A-Z][a-z]| [,.] |\(\s*\)|−0([.,]0+)?\b(?![.,\d])"
)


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


def rivals(*separations, rows=3000):
    """Models of the same cases, by their scores' columns."""
    scores = {f"model {n}": model(rows, separation=each, seed=n)["score"] for n, each in enumerate(separations, 1)}
    return {"actual": model(rows)["actual"]} | scores


def monthly(*separations, rows=800, rates=None):
    months = {
        f"2026-{n:02}-15": model(rows, rates[n - 1] if rates else 0.3, each, seed=n) if each else coin_flip(rows, n)
        for n, each in enumerate(separations, 1)
    }
    return stacked("scored_on", **months)


def shifted(months, latest, by):
    """In the `latest` months, the scores' log-odds are higher by this much."""
    data = monthly(*[1.5] * months)
    odds = data["score"] / (1 - data["score"]) * np.exp(by * (data["scored_on"] > f"2026-{months - latest + 1:02}"))
    return data | {"score": odds / (1 + odds)}


def coin_flip(rows, seed):
    data = model(rows, seed=seed)
    return data | {"score": np.random.default_rng(seed).permutation(data["score"])}


def with_amounts(data, spread=1.0, seed=9):
    return data | {"amount": np.random.default_rng(seed).lognormal(4.5, spread, len(data["actual"])).round(2)}


def retrained(rows=6000):
    """The new model is ahead overall, and far behind in the region "a"."""
    region = np.resize(list("abcde"), rows)
    new = np.where(region == "a", *(model(rows, separation=each, seed=1)["score"] for each in (0.5, 2.2)))
    return {"actual": model(rows)["actual"], "score": new, "old": model(rows)["score"], "region": region}


def with_features(rows, columns=8, shift=0.0, seed=0):
    """The score is the true chance, but for a twentieth of the rows: `kind0` is "a" and `size0` is 80 or more."""
    generator = np.random.default_rng(seed)
    data = {f"kind{n}": generator.choice(list("abcd"), rows) for n in range(columns // 2)}
    data |= {f"size{n}": generator.uniform(0, 100, rows).round(1) for n in range(columns // 2)}
    log_odds = generator.normal(-1.4, 1.2, rows) + 0.8 * (data["kind1"] == "b") + data["size1"] / 100 - 0.5
    true_odds = np.exp(log_odds + shift * (data["kind0"] == "a") * (data["size0"] >= 80))
    return data | {
        "actual": (generator.random(rows) < true_odds / (1 + true_odds)) * 1,
        "score": 1 / (1 + np.exp(-log_odds)),
    }


def cross_validated(repeats, rows=600):
    parts = {
        n: model(rows, seed=n) | {"id": np.arange(rows), "fold": (np.arange(rows) + n) % 5} for n in range(repeats)
    }
    return stacked("repeat", **{f"Rep{n + 1}": part for n, part in parts.items()})


def answers(data, invalid):
    """A language model's answers, of which this share are no class."""
    names = np.array([name.removeprefix("prob_") for name in data if name != "actual"])
    picked = names[np.argmax([data[f"prob_{name}"] for name in names], axis=0)]
    rambling = [f"As an AI, I would rather not say ({n})." for n in range(len(picked))]
    return {"actual": data["actual"], "predicted": np.where(noise(data) < invalid, rambling, picked)}


class Case(NamedTuple):
    action: str
    code: str
    data: dict
    options: dict


FRAUD = {"case_noun": "payment", "positive_noun": "fraud", "currency": "$", "cost_fp": 5, "cost_fn": "amount"}
TICKETS = many_classes(5, 3000, ["billing", "delivery", "returns", "account", "other"])
STEADY = monthly(*[1.5] * 8)
SEGMENTED = stacked(
    "region", north=model(), south=model(seed=1), west=model(separation=0.4, seed=2), isle=model(7, seed=3)
)
OVERFIT = stacked("split", train=model(separation=3.5), test=model(separation=1.0, seed=1))
RIVAL = changed(model(), old=lambda d: model(separation=2.5, seed=1)["score"])
CROWDED = changed(
    OVERFIT, **{f"group {n}": lambda d, n=n: np.where(d["score"] > 0.1 * n, LONG, "b") for n in (1, 2, 3, 4)}
)

GALLERY = {
    "excellent": Case("use", "usable", model(separation=2.7), NOUNS | OFFER),
    "no options": Case("use", "usable", model(), {}),
    "mediocre": Case("use", "usable", model(rate=0.5, separation=0.4), NOUNS),
    "coin flip": Case("do-not-use", "no-better-than-chance", changed(model(), score=noise), NOUNS | OFFER),
    "constant": Case("do-not-use", "no-better-than-chance", changed(model(), score=lambda d: np.full(3000, 0.3)), {}),
    "inverted": Case("check", "worse-than-chance", changed(model(), score=lambda d: 1 - d["score"]), NOUNS),
    "almost perfect": Case("use", "usable", model(separation=4), NOUNS),
    "overfit": Case("use", "usable", OVERFIT, NOUNS),
    "1 in 10,000": Case(
        "use", "usable", model(500_000, 0.0001, 2.5), {"case_noun": "payment", "positive_noun": "fraud"}
    ),
    "1 in 10,000, priced": Case(
        "use", "usable", model(500_000, 0.0001, 3), {"cost_fp": 2.5, "cost_fn": 900, "currency": "CHF"}
    ),
    "90% positive": Case("use", "usable", model(rate=0.9), {"purpose": "overall", "optimize": "mcc"}),
    "98% positive": Case("use", "usable", model(rate=0.98, separation=2), {"threshold": 0.95}),
    "30 rows": Case("more-data", "few-cases", model(30), NOUNS),
    "2 rows": Case("more-data", "few-cases", {"actual": [1, 0], "score": [0.9, 0.2]}, NOUNS),
    "one class": Case("more-data", "one-class", {"actual": [1, 1, 1], "score": [0.9, 0.8, 0.4]}, NOUNS),
    "one row": Case("more-data", "one-class", {"actual": [0], "score": [0.9]}, NOUNS | OFFER | {"threshold": 0.5}),
    "five scores": Case(
        "use",
        "usable",
        changed(model(), score=lambda d: np.floor(d["score"] * 5) / 5 + 0.1),
        NOUNS | {"capacity": 500},
    ),
    "not probabilities": Case(
        "use", "usable", changed(model(), score=lambda d: np.round(600 + 50 * np.log(d["score"]))), NOUNS
    ),
    "classes only": Case(
        "use",
        "usable",
        changed({"actual": model()["actual"]}, predicted=lambda d: model()["score"] > 0.4),
        NOUNS | OFFER,
    ),
    "classes, inverted": Case("check", "worse-than-chance", {"actual": [0, 1] * 50, "predicted": [1, 0] * 50}, {}),
    "never pays": Case(
        "do-nothing", "no-pay", model(), NOUNS | {"action_cost": 200, "case_value": 300, "success_rate": 0.5}
    ),
    "always pays": Case("act-on-all", "act-on-all", model(separation=0.6), NOUNS | {"cost_fp": 1, "cost_fn": 500}),
    "losing threshold": Case(
        "do-not-use", "loses-money", model(), NOUNS | OFFER | {"threshold": 0.02, "action_cost": 40}
    ),
    "flags nobody": Case("do-not-use", "flags-nobody", model(), NOUNS | {"threshold": 1}),
    "floor out of reach": Case(
        "do-not-use",
        "floor-missed",
        changed(model(), score=lambda d: np.minimum(d["score"], 0.5)),
        NOUNS | {"min_precision": 0.95},
    ),
    "production": Case(
        "use",
        "usable",
        model(),
        NOUNS | {"prevalence": 0.03, "population": 200_000, "capacity": 5000, "cost_fp": 5, "cost_fn": 90},
    ),
    "billions": Case(
        "switch",
        "ahead-of-baseline",
        RIVAL,
        {"score": "old", "baseline_score": "score", "population": 1_696_238_000, "currency": "CHF"} | OFFER,
    ),
    "validated": Case(
        "use",
        "usable",
        stacked("split", train=model(), validation=model(seed=1), test=model(seed=2)),
        {"min_recall": 0.8},
    ),
    "weighted": Case(
        "use",
        "usable",
        changed(model(), w=lambda d: noise(d) * np.where(d["actual"], 2, 9)),
        NOUNS | {"weight": "w", "cost_ratio": 0.2},
    ),
    "weights under 1": Case("use", "usable", changed(model(), w=lambda d: noise(d) / 1500), {"weight": "w"}),
    "segments": Case("use", "usable", SEGMENTED, NOUNS | {"segment": "region"}),
    "behind": Case("keep", "behind-baseline", RIVAL, NOUNS | OFFER | {"baseline_score": "old"}),
    "missed target": Case(
        "do-not-use", "misses-targets", model(), NOUNS | {"require": ["auc>=0.9", "recall_low>0.3", "gain>0"]}
    ),
    "crowded": Case(
        "do-not-use",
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
    "non-Latin": Case(
        "use",
        "usable",
        labelled(model(), "解約", "يبقى"),
        {"positive": "解約", "title": "Модель оттока 解約モデル", "case_noun": "顧客", "positive_noun": "מבטל"},
    ),
    "3 classes": Case(
        "use",
        "usable",
        changed(many_classes(3, 900), shop=lambda d: np.where(noise(d) > 0.5, "a", "b")),
        {"segment": "shop"},
    ),
    "10 classes": Case("use", "usable", many_classes(10, 4000), {"case_noun": "image"}),
    "300 classes": Case("use", "usable", many_classes(300, 6000, separation=4), {}),
    "classes, guessed": Case("do-not-use", "no-better-than-chance", many_classes(4, 2000, separation=0), {}),
    "classes, no scores": Case("use", "usable", {"actual": list("aabbcc" * 50), "predicted": list("aabcca" * 50)}, {}),
    "12 digits": Case("use", "usable", many_classes(12, 6000, [str(11 - n) for n in range(12)], separation=3.5), {}),
    "long class names": Case("use", "usable", many_classes(4, 900, [f"{LONG}{n} {LONG}and so on" for n in "ABCD"]), {}),
    "classes, modest": Case("use", "usable", many_classes(3, 3000, separation=0.4), {}),
    "answers when sure": Case("use", "usable", TICKETS, {"min_accuracy": 0.9, "case_noun": "ticket"}),
    "never sure": Case("do-not-use", "flags-nobody", TICKETS, {"min_confidence": 1}),
    "invalid answers": Case("use", "usable", answers(TICKETS, 0.06), {"case_noun": "ticket"}),
    "copied outcomes": Case("check", "possible-leakage", {"actual": [0, 1] * 50, "score": [0.1, 0.9] * 50}, NOUNS),
    "training rows": Case("check", "training-only", stacked("split", train=model()), NOUNS),
    "accepted": Case("use", "usable", model(50), NOUNS | {"accept": "few-cases=A pilot; the full test is in May."}),
    "flags everyone": Case("do-not-use", "flags-everyone", model(), NOUNS | {"threshold": 0}),
    "poor threshold": Case("use", "usable", model(), NOUNS | {"threshold": 0.9}),
    "uncertain gain": Case("trial", "gain-uncertain", model(250), NOUNS | OFFER | {"action_cost": 56}),
    "thin margin": Case("trial", "thin-margin", model(30_000), NOUNS | OFFER | {"action_cost": 40, "threshold": 0.22}),
    "target in test only": Case(
        "use", "usable", model(30_000), NOUNS | {"prevalence": 0.05, "capacity": "2%", "require": "precision>=0.8"}
    ),
    "extrapolated": Case("check", "extrapolated", model(separation=2.5), {"prevalence": 0.0001, "capacity": "0.01%"}),
    "assured": Case("use", "usable", model(), NOUNS | {"min_recall": 0.9, "assurance": 0.95}),
    "cannot be assured": Case("do-not-use", "floor-missed", model(200), {"min_recall": 0.99, "assurance": 0.99}),
    "documented": Case(
        "use",
        "usable",
        model(),
        NOUNS | {"intended_use": "To choose whom to call.", "outcome_definition": "Left within 90 days."},
    ),
    "workers": Case("use", "usable", changed(model(), worker_id=lambda d: np.arange(3000) // 8), {}),
    "five shops": Case("trial", "few-groups", changed(model(), shop=lambda d: np.arange(3000) % 5), {"group": "shop"}),
    "cross-validated": Case("use", "usable", cross_validated(3), NOUNS),
    "steady months": Case("use", "usable", STEADY, NOUNS | OFFER | {"time": "scored_on"}),
    "fading": Case("use", "usable", monthly(*[1.8] * 7, 0.9), NOUNS | {"time": "scored_on"}),
    "died": Case("check", "decline", monthly(*[1.5] * 9, 0), NOUNS | OFFER | {"time": "scored_on"}),
    "monthly capacity": Case("use", "usable", STEADY, NOUNS | {"time": "scored_on", "capacity": "100/month"}),
    "protected": Case(
        "use",
        "usable",
        stacked("sex", f=model(rate=0.1), m=changed(model(rate=0.5, seed=1), score=lambda d: d["score"] ** 1.6)),
        NOUNS | {"segment": "sex"},
    ),
    "ahead": Case("switch", "ahead-of-baseline", RIVAL, NOUNS | OFFER | {"score": "old", "baseline_score": "score"}),
    "level": Case(
        "keep",
        "no-clear-lead",
        rivals(1.5, 1.5),
        NOUNS | {"score": "model 1", "baseline_score": "model 2", "capacity": 500},
    ),
    "clear winner": Case(
        "use", "usable", rivals(1, 2, 1.4), NOUNS | OFFER | {"score": ["model 1", "model 2", "model 3"]}
    ),
    "fifty models": Case(
        "use", "usable", rivals(*np.linspace(1, 1.6, 50), rows=1000), {"score": [f"model {n + 1}" for n in range(50)]}
    ),
    "money per case": Case("use", "usable", with_amounts(model(20_000, 0.03, 2)), FRAUD),
    "few large cases": Case("use", "usable", with_amounts(model(6000, 0.03, 2), spread=2.2), FRAUD),
    "scorecard": Case(
        "use",
        "usable",
        changed(model(), score=lambda d: np.round(520 - 40 * np.log(d["score"] / (1 - d["score"])))),
        {"direction": "lower", "threshold": 520, "case_noun": "applicant", "positive_noun": "defaulter"},
    ),
    "review band": Case("use", "usable", model(), NOUNS | OFFER | {"threshold": 0.6, "review_from": 0.3}),
    "drawn from ties": Case(
        "use",
        "usable",
        changed(model(), score=lambda d: np.floor(d["score"] * 2) / 2 + 0.25),
        NOUNS | {"capacity": 300},
    ),
    "stops paying": Case("use", "usable", model(), NOUNS | OFFER | {"capacity": 2500}),
}


@cache
def report_of(name):
    return reportgen.evaluate(GALLERY[name].data, **GALLERY[name].options)


def document_of(name, language="en", **look):
    """In another language, with that language's nouns in place of `NOUNS`."""
    evaluation = report_of(name).evaluation
    nouns = {}
    if language != "en":
        own = evaluation.settings.case_noun == NOUNS["case_noun"]
        nouns = dict(zip(NOUN_OPTIONS, TRANSLATED_NOUNS[language] if own else [None] * 3, strict=True))
    return Document(replace(evaluation, settings=replace(evaluation.settings, language=language, **nouns, **look)))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for index, name in enumerate(GALLERY):
        document = document_of(name, *sys.argv[2:])
        (folder / f"{index:02} {name}.html").write_text(document.page("screen"), "utf-8")
        (folder / f"{index:02} {name}.pdf").write_bytes(document.pdf())
