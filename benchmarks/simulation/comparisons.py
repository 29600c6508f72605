"""How often one of several equally good models is declared the better."""

from dataclasses import replace

import numpy as np

from benchmarks.simulation.worlds import GRID, World, facts_of
from reportgen.settings.options import Settings

CRITERIA = {
    "AUC": Settings(),
    "gain, tuned": Settings(cost_fp=1, cost_fn=3),
    "hits in a capacity": Settings(capacity="20%"),
    "recall at a floor": Settings(min_precision=0.7),
    "false alarms at a floor": Settings(min_recall=0.8),
    "F1": Settings(optimize="f1"),
}
WORLDS = {
    "300 rows": World(300, 0.3, 1.5),
    "2,000 rows": World(2000, 0.3, 1.5),
    "200 groups": GRID["200 groups"],
    "5 repeats of 5 folds": GRID["5 repeats"],
}


def _equals(world, generator, count):
    """The rows, and equally good scores that share most of their noise."""
    rows = world.big_enough(generator)
    if world.repeats > 1:
        folds = [5 * repeat + generator.permutation(world.rows) % 5 for repeat in range(world.repeats)]
        rows = replace(rows, folds=np.concatenate(folds))
    shared, *own = (world.noise(generator, rows.groups, 0.8 if world.repeats > 1 else 0.4) for _ in range(count + 1))
    scores = [world.scored(0.85 * shared + 0.53 * noise + world.separation * rows.outcome) for noise in own]
    return replace(rows, score=scores[0]), scores[1:]


def false_winners(world, settings, runs):
    generator, wrong = np.random.default_rng(5), np.zeros(3)
    for _ in range(runs):
        rows, (baseline, *rivals) = _equals(world, generator, 9)
        low, high = facts_of(settings, rows, baseline=baseline)[0].comparison.lead.bounds
        facts, league = facts_of(settings, rows, rivals=rivals, baseline=baseline)
        wrong += [
            low > 0 or high < 0,
            sum(each.tied for each in league.standings) == 1,
            facts.comparison.lead.bounds[0] > 0,
        ]
    names = ("One of two is called better", "One of eight is the clear winner", "The best of eight beats the baseline")
    return dict(zip(names, (wrong / runs).tolist(), strict=True))
