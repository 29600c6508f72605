"""Random small inputs under random options: a report without slips, or our own error."""

import numpy as np
import pytest

import reportgen
from reportgen import InputError
from tests.gallery import LANGUAGES, NOUNS, SLIPS, many_classes
from tests.support import page_text

SCALES = [
    lambda p: p,
    lambda p: p.round(1),
    lambda p: p.round(),
    lambda p: p**40,
    lambda p: 1 - p**9 / 1e6,
    lambda p: (p * 900).round() - 300,
    lambda p: p * 1e-200,
    lambda p: (p - 0.5) * 1e12,
    lambda p: 0 * p,
]
DECISIONS = [{"threshold": t} for t in (0, 0.3, 1, -5)] + [{"capacity": c} for c in (1, 30, "100%")] + [{}] * 5
DECISIONS += [{"optimize": name} for name in ("f1", "npv", "fpr", "mcc", "recall=2,kappa")]
DECISIONS += [{"min_recall": 1}, {"min_recall": 0.5}, {"min_precision": 0.99}]
COSTS = [{}, {}, {"cost_ratio": 0.1}, {"cost_fp": 0.02, "cost_fn": 0.05}, {"cost_fp": 1, "cost_fn": 1e6}]
COSTS += [{"action_cost": 5, "case_value": value, "success_rate": 0.5} for value in (10, 50)]
COSTS += [{"cost_fp": 2, "cost_fn": "amount"}, {"action_cost": "amount", "case_value": 300}]
REFINEMENTS = [{}] * 5 + [{"direction": "lower"}, {"review_capacity": "10%"}, {"accept": ["few-cases=a", "decline=b"]}]
CONTEXTS = [{}, {}, {}, {"prevalence": 0.001}, {"population": 7}, {"purpose": "rank"}, {"purpose": "overall"}]


def random_case(seed):
    generator = np.random.default_rng(seed)

    def pick(choices):
        return choices[generator.integers(len(choices))]

    rows = pick([1, 3, 12, 80, 400, 400, 3000])
    actual = (generator.random(rows) < pick([0.01, 0.3, 0.5, 0.97])).astype(int)

    def scores():
        return 1 / (1 + np.exp(-generator.normal(size=rows) - pick([-1, 0, 1, 2, 2, 20]) * (actual - 0.5)))

    kind = pick(["scores"] * 5 + ["classes", "many"])
    data, options = {"actual": actual, "score": pick(SCALES)(scores())}, pick(DECISIONS) | pick(COSTS) | pick(CONTEXTS)
    options |= pick(REFINEMENTS)
    if kind == "scores" and generator.random() < 0.2:
        data, options = data | {"rival": pick(SCALES)(scores())}, options | {"score": ["score", "rival"]}
    elif kind == "classes":
        data, options = {"actual": actual, "predicted": scores() > pick([0.5, 1])}, pick(COSTS) | pick(CONTEXTS)
    elif kind == "many":
        data, options = many_classes(pick([3, 15]), rows, seed=seed, separation=pick([-2, 0, 2, 30])), {}
        options = pick([{}, {"min_accuracy": 0.9}, {"min_confidence": 0.5}])
    extras = {
        "weight": generator.lognormal(pick([-9, 0, 5]), pick([0.5, 4]), rows),
        "count": generator.integers(0, pick([3, 10**6]), rows),
        "segment": generator.integers(pick([1, 3, 60]), size=rows),
        "split": generator.choice(["train", "test", "validation"][: pick([2, 3])], rows),
        "group": generator.integers(pick([3, 50]), size=rows),
        "time": generator.choice([f"2026-0{month}-11" for month in range(1, pick([2, 3, 8]))], rows),
        "baseline_score": pick(SCALES)(scores()),
    }
    for name, values in extras.items():
        if generator.random() < 0.25 and (name != "baseline_score" or kind == "scores"):
            data[f"the {name}"], options[name] = values, f"the {name}"
    if "time" in options and isinstance(options.get("capacity"), int):
        options["capacity"] = f"{options['capacity']}/month"
    if "amount" in options.values():
        data["amount"] = generator.lognormal(3, pick([0.1, 2]), rows)
    options |= {"language": pick(["en", "en", *LANGUAGES])}
    return data, options | pick([{}, NOUNS]) | pick([{}, {}, {}, {"require": "auc>=0.8"}])


@pytest.mark.parametrize("seed", range(100))
def test_any_input(seed):
    data, options = random_case(seed)
    try:
        report = reportgen.evaluate(data, **options)
    except InputError as error:
        assert any(cause in str(error) for cause in ("one class", "only one", " no "))
        return
    assert all(value is None or np.isfinite(value) for value in report.metrics.values())
    report.save("saved.json")
    assert reportgen.load("saved.json").evaluation == report.evaluation
    text = page_text(report.document.page("screen" if seed % 4 else "paper"))
    assert not (slip := SLIPS.search(text)), text[max(slip.start() - 100, 0) :][:200]
