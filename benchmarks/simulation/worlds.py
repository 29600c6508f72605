"""Test sets whose truth is known."""

from dataclasses import replace
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reportgen.analysis.models import analyse
from reportgen.evaluation.record import Reading
from reportgen.judging.facts import Facts
from reportgen.reading.predictions import Labels, ModelRows, Predictions, Rows

FEWEST_OF_A_CLASS = 30


class World(NamedTuple):
    """A calibrated binormal model: its AUC is Φ(separation/√2), before any ties.

    Groups and repeats make rows depend on each other, and leave each row's own distribution as it is.
    """

    rows: int
    rate: float
    separation: float
    levels: int = 0
    weights: str = ""
    groups: int = 0
    uneven: bool = False
    repeats: int = 1
    # The standard deviation of the log of each case's amount.
    amounts: float = 0

    def sample(self, generator, separation=None, shift=0.0):
        rows, separation = self.rows * self.repeats, self.separation if separation is None else separation
        groups = self.members(generator)
        # A case-control sample holds as many positives as negatives, and weights them back.
        drawn_rate = 0.5 if self.weights == "case-control" else self.rate
        outcome = self.noise(generator, groups, 1.0 if self.repeats > 1 else 0.4) < NormalDist().inv_cdf(drawn_rate)
        evidence = self.noise(generator, groups, 0.8 if self.repeats > 1 else 0.4) + separation * outcome
        weight = None
        if self.weights == "case-control":
            weight = np.where(outcome, self.rate, 1 - self.rate) * 2
        elif self.weights:
            weight = generator.lognormal(-0.125, 0.5, rows)
        amounts = {}
        if self.amounts:
            amounts["cost_fn"] = np.exp(self.amounts * self.noise(generator, groups, 0.4) - self.amounts**2 / 2)
        return Rows(
            outcome,
            self.scored(evidence, shift),
            weight=weight,
            squares=None if weight is None else weight**2,
            groups=groups,
            repeats=self.repeats,
            amounts=amounts,
        )

    def members(self, generator):
        if self.repeats > 1:
            return np.tile(np.arange(self.rows), self.repeats)
        if not self.groups:
            return None
        sizes = generator.lognormal(0, 0.8 if self.uneven else 0, self.groups)
        extra = generator.choice(self.groups, self.rows - self.groups, p=sizes / sizes.sum())
        return np.append(np.arange(self.groups), extra)

    def noise(self, generator, groups, shared):
        """Standard normal, with this share of its variance common to a group."""
        own = generator.normal(size=self.rows * self.repeats)
        if groups is None:
            return own
        return np.sqrt(shared) * generator.normal(size=groups.max() + 1)[groups] + np.sqrt(1 - shared) * own

    def scored(self, evidence, shift=0.0):
        d, odds = self.separation, self.rate / (1 - self.rate)
        if not self.levels:
            return 1 / (1 + np.exp(-(d * evidence - d**2 / 2 + shift)) / odds)
        edges = d / 2 + np.linspace(-1.2, 1.2, self.levels - 1)
        positive, negative = (np.diff([0, *(NormalDist(mean).cdf(edge) for edge in edges), 1]) for mean in (d, 0))
        return (1 / (1 + negative / positive / odds / np.exp(shift)))[np.searchsorted(edges, evidence)]

    def big_enough(self, generator):
        while True:
            rows = self.sample(generator)
            if FEWEST_OF_A_CLASS <= rows.outcome.sum() / self.repeats <= self.rows - FEWEST_OF_A_CLASS:
                return rows

    def unlimited(self, rows):
        return self._replace(rows=rows, groups=0, repeats=1)


GRID = {
    "small": World(130, 0.3, 1.5),
    "balanced": World(400, 0.5, 1.5),
    "large": World(5000, 0.3, 1.5),
    "very large": World(30_000, 0.2, 1.5),
    "weak": World(400, 0.3, 0.8),
    "strong": World(400, 0.3, 2.6),
    "rare": World(4000, 0.01, 1.8),
    "rare, large": World(30_000, 0.005, 2.0),
    "tied": World(300, 0.3, 1.5, levels=5),
    "weighted": World(400, 0.3, 1.5, weights="lognormal"),
    "case-control": World(400, 0.05, 1.5, weights="case-control"),
    "10 groups": World(1000, 0.3, 1.5, groups=10),
    "30 uneven groups": World(1500, 0.3, 1.5, groups=30, uneven=True),
    "200 groups": World(1600, 0.3, 1.5, groups=200),
    "5,000 groups": World(15_000, 0.3, 1.5, groups=5000, uneven=True),
    "5 repeats": World(300, 0.3, 1.5, repeats=5),
    "amounts": World(2000, 0.15, 1.5, amounts=1.0),
    "amounts, 200 groups": World(2000, 0.15, 1.5, groups=200, amounts=1.0),
}


def many_classes(generator, rows, shares, groups=0, separation=1.6):
    world = World(rows, 0.5, separation, groups=groups)
    members = world.members(generator)
    cuts = [NormalDist().inv_cdf(share) for share in np.cumsum(shares)[:-1]]
    outcome = np.searchsorted(cuts, world.noise(generator, members, 0.4))
    evidence = np.array([world.noise(generator, members, 0.4) for _ in shares])
    odds = np.exp(separation * (evidence + separation * (np.arange(len(shares))[:, None] == outcome)))
    odds *= np.array(shares)[:, None]
    return Rows(outcome, odds / odds.sum(axis=0), groups=members)


def _falling(classes, ratio):
    shares = ratio ** np.arange(classes)
    return tuple(shares / shares.sum())


CLASS_GRID = {
    "3 classes": (150, _falling(3, 1), 0),
    "10 classes": (500, _falling(10, 1), 0),
    "uneven classes": (800, (0.7, 0.15, 0.1, 0.05), 0),
    "sparse classes": (300, _falling(10, 0.7), 0),
    "20 sparse classes": (200, _falling(20, 1), 0),
    "3 classes, 30 groups": (900, _falling(3, 1), 30),
}


@cache
def trained(kind, rows=250_000):
    """A real model's scores on its training rows, and on a large pool of new ones."""
    from sklearn.datasets import make_classification
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    inputs, outcome = make_classification(rows, 12, n_informative=6, weights=[0.75], flip_y=0.12, random_state=3)
    outcome, seen = outcome == 1, slice(5000)
    model = {
        "forest": RandomForestClassifier(100, random_state=0),
        "boosting": HistGradientBoostingClassifier(random_state=0),
        "logistic": LogisticRegression(),
    }[kind].fit(inputs[seen], outcome[seen])
    everyone = Rows(outcome, model.predict_proba(inputs)[:, 1])
    return everyone.take(seen), everyone.take(slice(seen.stop, None))


def in_periods(rows, codes):
    return replace(rows, periods=Labels(codes, [f"2026-{month + 1:02}" for month in range(codes.max() + 1)]))


def reading_of(rows):
    many = rows.outcome.dtype != bool
    classes = [str(index) for index in range(len(rows.score) if many else 2)]
    groups = None if rows.groups is None else int(rows.groups.max()) + 1
    return Reading({}, {}, classes, None if many else "1", True, False, {}, [], groups=groups)


def facts_of(settings, test, train=None, rivals=(), baseline=None):
    """Also gives the league, where there are rivals: other models' scores on the same rows."""
    others = [ModelRows(f"rival {index}", replace(test, score=score)) for index, score in enumerate(rivals)]
    current = None if baseline is None else ModelRows("baseline", replace(test, score=baseline))
    predictions = Predictions(reading_of(test), [ModelRows("model", test, train), *others], current, paired=True)
    models, league, comparison = analyse(predictions, settings)
    return Facts(settings, predictions.reading, models, comparison), league
