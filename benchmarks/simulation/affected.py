"""How often the search names a planted weak spot, and how often a switch is said to harm a segment."""

import numpy as np

import reportgen
from benchmarks.simulation.advice import pool_of
from tests.gallery import model, with_features

ROWS, COLUMNS = 5000, 20


def _spots(data, **options):
    return reportgen.evaluate(data, weak_spots=True, **options).evaluation.results.weak_spots.spots


def planted(shift, runs):
    """The shares of runs with any spot, and with the planted pair as one."""
    found = [_spots(with_features(ROWS, COLUMNS, shift, seed)) for seed in range(runs)]
    named = [any({each.column for each in spot.conditions} == {"kind0", "size0"} for spot in spots) for spots in found]
    return np.mean(list(map(bool, found))), np.mean(named)


def unrelated(kind, runs):
    """A real model's scores, beside columns that have nothing to do with them."""
    pool, generator, accused = pool_of(1, kind), np.random.default_rng(27), 0
    for seed in range(runs):
        rows = pool.take(generator.integers(len(pool.outcome), size=ROWS))
        accused += bool(_spots(with_features(ROWS, COLUMNS, seed=seed) | {"actual": rows.outcome, "score": rows.score}))
    return accused / runs, None


def worse_segment(separation, runs):
    """The current model's separation is 1.5. The new one's is 2, but this in the first of five regions."""
    region, named = np.resize(list("abcde"), ROWS), 0
    for seed in range(runs):
        new = np.where(
            region == "a", *(model(ROWS, separation=each, seed=2 * seed)["score"] for each in (separation, 2))
        )
        data = model(ROWS, seed=2 * seed + 1) | {"new": new, "region": region}
        findings = reportgen.evaluate(data, score="new", baseline_score="score", segment="region").evaluation.findings
        named += any(each.code == "segment-worse" for each in findings)
    return named / runs
