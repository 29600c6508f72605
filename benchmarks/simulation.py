"""Measures interval coverage, false alarms, detection and bias on models whose truth is known.

python benchmarks/simulation.py [RUNS]
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reportgen.analysis.bench import Bench, sweep_of
from reportgen.analysis.binary import binary_results
from reportgen.analysis.decision import decide
from reportgen.analysis.goals import basis_of
from reportgen.analysis.multiclass import multiclass_results
from reportgen.analysis.samples import sample_of
from reportgen.evaluation.record import Reading
from reportgen.judging.findings import ACCURACY_LEAD, findings_of
from reportgen.reading.predictions import Grouping, Predictions, Rows
from reportgen.settings.options import Settings
from reportgen.stats.intervals import difference
from reportgen.stats.measuring import Basis, Payoff
from reportgen.stats.ranking import auc_difference, auc_of, paired_variance, placements

POPULATION = 2_000_000
FEWEST_POSITIVES = 30


class World(NamedTuple):
    """A calibrated binormal model: its AUC is Φ(separation/√2), before any ties."""

    rows: int
    rate: float
    separation: float
    levels: int = 0
    weights: str = ""

    def sample(self, generator, rows=None, separation=None, shift=0.0):
        rows, separation = rows or self.rows, self.separation if separation is None else separation
        # A case-control sample holds as many positives as negatives, and weights them back.
        drawn_rate = 0.5 if self.weights == "case-control" else self.rate
        outcome = generator.random(rows) < drawn_rate
        evidence = generator.normal(size=rows) + separation * outcome
        weight = None
        if self.weights == "case-control":
            weight = np.where(outcome, self.rate, 1 - self.rate) * 2
        elif self.weights:
            weight = generator.lognormal(-0.125, 0.5, rows)
        score = self.scored(evidence, shift)
        return Rows(outcome, score, weight=weight, squares=None if weight is None else weight**2)

    def scored(self, evidence, shift=0.0):
        d, odds = self.separation, self.rate / (1 - self.rate)
        if not self.levels:
            return 1 / (1 + np.exp(-(d * evidence - d**2 / 2 + shift)) / odds)
        edges = d / 2 + np.linspace(-1.2, 1.2, self.levels - 1)
        positive, negative = (np.diff([0, *(NormalDist(mean).cdf(edge) for edge in edges), 1]) for mean in (d, 0))
        return (1 / (1 + negative / positive / odds / np.exp(shift)))[np.searchsorted(edges, evidence)]

    def big_enough(self, generator):
        """A sample with at least 30 of each class."""
        while True:
            rows = self.sample(generator)
            if FEWEST_POSITIVES <= rows.outcome.sum() <= self.rows - FEWEST_POSITIVES:
                return rows


GRID = {
    "small": World(130, 0.3, 1.5),
    "balanced": World(400, 0.5, 1.5),
    "large": World(5000, 0.3, 1.5),
    "weak": World(400, 0.3, 0.8),
    "strong": World(400, 0.3, 2.6),
    "rare": World(4000, 0.01, 1.8),
    "rare, large": World(30_000, 0.005, 2.0),
    "tied": World(300, 0.3, 1.5, levels=5),
    "weighted": World(400, 0.3, 1.5, weights="lognormal"),
    "case-control": World(400, 0.05, 1.5, weights="case-control"),
}
TUNED = {"f1": Settings(optimize="f1"), "informedness": Settings(optimize="informedness")}


def _estimates(world, rows):
    sweep = sweep_of(rows)
    metrics = sample_of(sweep, rows.size, world.rate, has_scores=True, probabilities=True).metrics
    tally, payoff = sweep.tally(sweep.stop_at(world.rate)), Payoff(1 - world.rate, world.rate)
    priced = Basis(population=1000, payoff=payoff).measure(tally)
    production = Basis(world.rate / 3, 1000, payoff).measure(tally)
    metrics |= {name: priced[name] for name in ("gain", "gain_over_everyone")}
    return metrics | {f"production/{name}": production[name] for name in ("precision", "share_flagged", "gain")}


def _rival(rows, generator):
    return np.log(rows.score) - np.log1p(-rows.score) + generator.normal(size=len(rows.score))


@cache
def _population(world):
    generator = np.random.default_rng(0)
    rows = world.sample(generator, POPULATION)
    truth = {name: estimate.value for name, estimate in _estimates(world, rows).items()}
    rival = auc_of(sweep_of(replace(rows, score=_rival(rows, generator)))).value
    exact = {"calibration_intercept": 0, "calibration_slope": 1, "train - test auc": 0}
    return sweep_of(rows), truth | exact | {"auc_difference": truth["auc"] - rival}


def coverage(world, runs):
    """Interval name -> the share of runs in which it holds the truth; and the bias of the tuned figures."""
    generator, (population, truth) = np.random.default_rng(1), _population(world)
    held, errors = defaultdict(list), defaultdict(list)
    for _ in range(runs):
        rows = world.big_enough(generator)
        estimates, sweep, truths = _estimates(world, rows), sweep_of(rows), dict(truth)
        rival = _rival(rows, generator)
        other = sweep_of(replace(rows, score=rival))
        own_auc, other_auc = auc_of(sweep), auc_of(other)
        gaps = placements(sweep, rows.score, rows.outcome) - placements(other, rival, rows.outcome)
        variance = paired_variance(gaps - own_auc.value + other_auc.value, rows.outcome, rows.squares, sweep)
        estimates |= auc_difference(own_auc, other_auc, variance)
        estimates["train - test auc"] = difference(
            auc_of(sweep_of(world.big_enough(generator))).estimate(), estimates["auc"]
        )
        costs = Settings(cost_fp=world.rate, cost_fn=1 - world.rate, population=1000)
        for name, settings in (TUNED | {"gain": costs}).items():
            bench = Bench(sweep, sweep, basis_of(settings), True, True)
            decision = decide(bench, settings)
            real = bench.basis.values(population.cells(population.stop_at(decision.threshold)))[name]
            estimates[f"expected/{name}"], truths[f"expected/{name}"] = decision.outlook[name], real
            scale = 1000 * world.rate * (1 - world.rate) if name == "gain" else 1
            errors[f"{name}, as counted"].append((bench.point(decision.threshold).metrics[name].value - real) / scale)
            errors[f"{name}, expected"].append((decision.outlook[name].value - real) / scale)
        for name, estimate in estimates.items():
            if estimate.low is not None:
                held[name].append(estimate.low - 1e-9 <= truths[name] <= estimate.high + 1e-9)
    return ({name: float(np.mean(values)) for name, values in each.items()} for each in (held, errors))


def _classes(generator, rows, shares, separation=1.6):
    outcome = generator.choice(len(shares), rows, p=shares)
    odds = np.exp(
        separation
        * (generator.normal(size=(len(shares), rows)) + separation * (np.arange(len(shares))[:, None] == outcome))
    )
    odds *= np.array(shares)[:, None]
    return Rows(outcome, odds / odds.sum(axis=0))


def _reading(classes=None):
    return Reading({}, {}, classes or ["0", "1"], None if classes else "1", True, False, {}, [])


CLASS_GRID = {
    "3 classes": (150, [1 / 3] * 3),
    "10 classes": (500, [0.1] * 10),
    "uneven classes": (800, [0.7, 0.15, 0.1, 0.05]),
}


def class_coverage(case, runs):
    rows, shares = case
    generator, reading = np.random.default_rng(2), _reading([str(index) for index in range(len(shares))])

    def results(size, train=None):
        return multiclass_results(Predictions(reading, _classes(generator, size, shares), train), Settings())

    truth, held, raised = results(POPULATION // 4).test.metrics, defaultdict(list), defaultdict(int)
    for _ in range(runs):
        found = results(rows, _classes(generator, rows, shares))
        for name, estimate in found.test.metrics.items():
            if estimate.low is not None:
                held[f"multiclass {name}"].append(estimate.low <= truth[name].value <= estimate.high)
        for code in {finding.code for finding in findings_of(found, reading)} & FAULT_CODES:
            raised[code] += 1 / runs
    return {name: float(np.mean(values)) for name, values in held.items()}, dict(raised)


# These claim that something is wrong with the model. The other findings state a fact about the data.
FAULT_CODES = {
    "worse-than-chance", "no-better-than-chance", "possible-leakage", "overfit", "drift", "miscalibrated",
    "weak-segment", "uneven-segments", "poor-threshold",
}  # fmt: skip


def _in_groups(rows, codes):
    return replace(rows, segments={"group": Grouping(codes, list("abcd"))})


def _healthy(world, generator):
    test = _in_groups(world.sample(generator), generator.integers(4, size=world.rows))
    return test, world.sample(generator)


def _one_odd_group(world, generator, **oddity):
    usual, odd, codes = (
        world.sample(generator),
        world.sample(generator, **oddity),
        generator.integers(4, size=world.rows),
    )
    mixed = Rows(*(np.where(codes == 0, getattr(odd, part), getattr(usual, part)) for part in ("outcome", "score")))
    return _in_groups(mixed, codes), None


def _differing_rates(world, generator):
    """Healthy, but a trap for a test that pools the other segments."""
    parts = [world._replace(rate=rate).sample(generator) for rate in (0.1, 0.3, 0.5, 0.7)]
    joined = Rows(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("outcome", "score")))
    return _in_groups(joined, np.repeat(range(4), world.rows)), None


# Finding -> (the planted fault, how to make it).
FAULTS = {
    "worse-than-chance": ("the score is upside down", lambda w, g: (w.sample(g, separation=-w.separation), None)),
    "no-better-than-chance": ("the score is noise", lambda w, g: (w.sample(g, separation=0), None)),
    "possible-leakage": ("AUC 0.9998", lambda w, g: (w._replace(separation=5).sample(g), None)),
    "overfit": ("AUC 0.98 in training, 0.86 held out", lambda w, g: (w.sample(g), w.sample(g, separation=3))),
    "drift": ("log-odds 1 higher than in training", lambda w, g: (w.sample(g, shift=1), w.sample(g))),
    "miscalibrated": ("odds twice what they should be", lambda w, g: (w.sample(g, shift=np.log(2)), None)),
    "weak-segment": ("AUC 0.61 in one of four segments", lambda w, g: _one_odd_group(w, g, separation=0.4)),
    "uneven-segments": ("log-odds 1.5 lower in one of four", lambda w, g: _one_odd_group(w, g, shift=-1.5)),
    "poor-threshold": ("log-odds 3 too low for the threshold", lambda w, g: (w.sample(g, shift=-3), None)),
    "accuracy-misleads": ("3% positive, threshold 0.5", lambda w, g: (w._replace(rate=0.03).sample(g), None)),
}
FAULT_SIZES = (300, 3000)


def finding_rates(world, runs, fault=None):
    """Code -> the share of runs that raise it, on healthy data or with the planted fault."""
    make = _differing_rates if fault == "rates" else FAULTS[fault][1] if fault else _healthy
    generator, raised = np.random.default_rng(3), defaultdict(float)
    settings = Settings(threshold=0.5 if fault == "accuracy-misleads" else world.rate)
    for _ in range(runs):
        results = binary_results(Predictions(_reading(), *make(world, generator)), settings)
        for code in {finding.code for finding in findings_of(results, _reading())}:
            raised[code] += 1 / runs
    return dict(raised)


def _accuracy_leads(world):
    """Elsewhere the larger class really does about as well, and saying so is no false alarm."""
    return _population(world)[1]["accuracy"] - max(world.rate, 1 - world.rate) >= ACCURACY_LEAD


def _listed(function, *arguments):
    return list(function(*arguments))


def main(runs):
    healthy = GRID | {"30 rows": World(30, 0.4, 1.5), "60 rows": World(60, 0.3, 1.5)}
    with ProcessPoolExecutor() as pool:
        covered = {name: pool.submit(_listed, coverage, world, runs) for name, world in GRID.items()}
        classes = {name: pool.submit(class_coverage, case, runs) for name, case in CLASS_GRID.items()}
        alarms = {name: pool.submit(finding_rates, world, runs // 2) for name, world in healthy.items()}
        trap = pool.submit(finding_rates, World(1000, 0.3, 1.5), runs // 2, "rates")
        detected = {
            (code, n): pool.submit(finding_rates, World(n, 0.3, 1.5), runs // 10, code)
            for code in FAULTS
            for n in FAULT_SIZES
        }
    by_interval = defaultdict(dict)
    for world, job in (covered | classes).items():
        for name, share in job.result()[0].items():
            by_interval[name][world] = share
    print("| Interval | Mean coverage | Lowest | Where |\n|---|--:|--:|---|")
    for name, shares in by_interval.items():
        worst = min(shares, key=shares.get)
        print(f"| `{name}` | {np.mean(list(shares.values())):.1%} | {shares[worst]:.1%} | {worst} |")
    rates = {name: job.result() for name, job in alarms.items()} | {
        name: job.result()[1] for name, job in classes.items()
    }
    rates["differing event rates"] = {"weak-segment": trap.result().get("weak-segment", 0)}
    print(f"\n| Finding | Most false alarms | Planted fault | Found at {FAULT_SIZES[0]} rows | At {FAULT_SIZES[1]:,} |")
    print("|---|--:|---|--:|--:|")
    for code, (fault, _) in FAULTS.items():
        counted = rates if code in FAULT_CODES else {name: rates[name] for name in GRID if _accuracy_leads(GRID[name])}
        worst = max(counted, key=lambda name: counted[name].get(code, 0))
        rate = counted[worst].get(code, 0)
        found = " | ".join(f"{detected[code, n].result().get(code, 0):.0%}" for n in FAULT_SIZES)
        print(f"| `{code}` | {rate:.1%}{f' ({worst})' if rate else ''} | {fault} | {found} |")
    biases = {name: job.result()[1] for name, job in covered.items()}
    print(f"\n| Data | {' | '.join(biases['small'])} |\n|---|{'--:|' * len(biases['small'])}")
    for name, bias in biases.items():
        print(f"| {name} | {' | '.join(f'{value:+.3f}' for value in bias.values())} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
