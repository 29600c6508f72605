"""How often each interval holds the truth, and how far tuned figures are biased."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from msgspec import structs

from benchmarks.simulation.worlds import facts_of, many_classes, trained
from reportgen.analysis.comparing.differences import SharedRows
from reportgen.analysis.two_classes import TwoClassAnalysis, by_score_of
from reportgen.evaluation.goal import goal_of
from reportgen.reading.predictions import ModelRows
from reportgen.settings.options import Settings
from reportgen.stats.cells import Projection
from reportgen.stats.measuring import values

POPULATION = 2_000_000
CASES = 1000
# What page one shows of a rule.
PROMISED = ("recall", "precision", "share_flagged", "fpr", "gain", "gain_over_everyone")
DIFFERENCES = ("auc", "gain", "recall", "capture_at_20")


def analysis_of(rows, settings, by_row=False):
    model, projection = ModelRows("model", rows), Projection(settings.prevalence, settings.population)
    return TwoClassAnalysis(
        model, settings, by_score_of(model, settings, projection, by_row=by_row), goal_of(settings, "scores")
    )


def _rival(rows, generator):
    """A worse model on the same scale."""
    logit = np.log(rows.score + 1e-6) - np.log(1 - rows.score + 1e-6)
    return replace(rows, score=1 / (1 + np.exp(-logit - generator.normal(size=len(logit)))))


def _rules(rate, amounts):
    costs = {"cost_fp": rate, "cost_fn": "amount" if amounts else 1 - rate, "population": CASES}
    return Settings(threshold=rate, **costs), {
        "costs": Settings(**costs),
        "costs, in production": Settings(prevalence=rate / 2, **costs | {"cost_fp": rate / 2}),
        "best F1": Settings(optimize="f1", population=CASES),
        "recall floor": Settings(min_recall=0.8, population=CASES),
        "capacity": Settings(capacity="20%", **costs),
    }


def _real(analysis, threshold):
    return values(analysis.tuning.cells(analysis.tuning.test.from_threshold(threshold)))


def coverage(draw, population, rate, runs):
    """Interval name -> the share of runs in which it holds the truth; and the bias of the tuned figures."""
    generator = np.random.default_rng(1)
    given, rules = _rules(rate, bool(population.amounts))
    whole, rival = analysis_of(population, given), analysis_of(_rival(population, generator), given)
    truth = {name: each.value for name, each in whole.metrics.items()}
    truth |= {f"{name}_difference": truth[name] - rival.metrics[name].value for name in DIFFERENCES}
    wholes = {rule: analysis_of(population, settings) for rule, settings in rules.items()}
    held, errors = defaultdict(list), defaultdict(list)

    def record(name, estimate, real):
        if estimate.low is not None and real is not None:
            held[name].append(estimate.low - 1e-9 <= real <= estimate.high + 1e-9)

    for _ in range(runs):
        rows = draw(generator)
        own, other = (analysis_of(each, given, by_row=True) for each in (rows, _rival(rows, generator)))
        for name, estimate in own.metrics.items():
            record(name, estimate, truth[name])
        first, second = own.figures(DIFFERENCES), other.figures(DIFFERENCES)
        for name in DIFFERENCES:
            difference = SharedRows(rows).paired(first[name], second[name]).estimate
            record(f"{name}_difference", difference, truth[f"{name}_difference"])
        for rule, settings in rules.items():
            tuned = analysis_of(rows, settings)
            decision = tuned.choice.decision
            # These get no promise on page one, or one for a draw, which no threshold describes.
            if (
                decision.extrapolation
                or decision.expected["share_flagged"].value in (0, 1)
                or (decision.capacity and decision.capacity.drawn_from)
            ):
                continue
            real = _real(wholes[rule], decision.threshold)
            for name in PROMISED:
                if name in real:
                    record(f"{rule}: {name}", decision.expected[name], real[name])
            for name, scale in {"costs": [("gain", CASES * rate)], "best F1": [("f1", 1)]}.get(rule, []):
                errors[f"{name}, as counted"].append((tuned.metrics[name].value - real[name]) / scale)
                errors[f"{name}, expected"].append((decision.expected[name].value - real[name]) / scale)
    shares = {name: float(np.mean(each)) for name, each in held.items() if len(each) >= runs / 2}
    return shares, {name: float(np.mean(each)) for name, each in errors.items()}


def world_coverage(world, runs, population=POPULATION):
    return coverage(world.big_enough, world.unlimited(population).sample(np.random.default_rng(0)), world.rate, runs)


def tree_coverage(kind, runs, rows=1500):
    pool = trained(kind)[1]
    return coverage(lambda generator: pool.take(generator.integers(len(pool.outcome), size=rows)), pool, 0.3, runs)


def class_coverage(case, runs, population=POPULATION // 4):
    rows, shares, groups = case
    generator, settings = np.random.default_rng(2), Settings(min_accuracy=0.9)
    everyone = many_classes(generator, population, shares)
    truth = facts_of(Settings(), everyone)[0].results.test.metrics
    confidence, right = everyone.score.max(axis=0), everyone.score.argmax(axis=0) == everyone.outcome
    held = defaultdict(list)
    for _ in range(runs):
        facts = facts_of(settings, many_classes(generator, rows, shares, groups))[0]
        answered = confidence >= facts.decision.threshold
        real = {name: each.value for name, each in truth.items()}
        estimates = {name: each for name, each in facts.results.test.metrics.items() if name in truth}
        if facts.decision.floor_met and answered.any():
            real |= {"answered_accuracy": right[answered].mean(), "share_answered": answered.mean()}
            promise = facts.decision.expected
            estimates |= {"answered_accuracy": promise["precision"], "share_answered": promise["share_flagged"]}
        for name, estimate in estimates.items():
            if estimate.low is not None:
                held[f"many classes: {name}"].append(estimate.low <= real[name] <= estimate.high)
    return {name: float(np.mean(each)) for name, each in held.items() if len(each) >= runs / 2}, {}


def floor_misses(world, runs, population=POPULATION):
    """How often a floor is missed on new cases, without and with `--assurance 95%`."""
    generator = np.random.default_rng(4)
    whole, missed = analysis_of(world.unlimited(population).sample(generator), Settings()), defaultdict(list)
    for _ in range(runs):
        rows = world.big_enough(generator)
        for name, floor in (("recall", 0.9), ("precision", 0.7)):
            plain = Settings(**{f"min_{name}": floor})
            for title, settings in ((name, plain), (f"{name}, assured", structs.replace(plain, assurance=0.95))):
                decision = analysis_of(rows, settings).choice.decision
                missed[title].append(decision.floor_met and _real(whole, decision.threshold)[name] < floor)
    return {name: float(np.mean(each)) for name, each in missed.items()}
