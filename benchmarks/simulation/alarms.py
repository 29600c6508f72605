"""How often findings are raised on healthy models, and on models with a planted fault."""

from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.simulation.worlds import World, facts_of, in_periods, trained
from reportgen.judging.findings import findings_of
from reportgen.reading.predictions import Labels, Rows
from reportgen.settings.options import Settings

ANY = "any caution"
FAULT_SIZES = (1000, 6000)
MONTHS = 6
TRUE_OF_HEALTHY = ("overfit", "drift", "miscalibrated", "uneven-segments")


def _in_segments(rows, codes):
    return replace(rows, segments={"segment": Labels(codes, list("abcd"))})


def _with_parts(rows, generator):
    """Four segments that keep groups whole, and six months that cut across them, but not across a case's repeats."""
    size = len(rows.outcome)
    members = np.arange(size) if rows.groups is None else rows.groups
    months = generator.integers(MONTHS, size=size)
    rows = in_periods(rows, months[members] if rows.repeats > 1 else months)
    return _in_segments(rows, generator.integers(4, size=size)[members])


def _rates(make, settings, runs):
    generator, raised = np.random.default_rng(3), Counter()
    for _ in range(runs):
        findings = findings_of(facts_of(settings, *make(generator))[0])
        raised.update({finding.code for finding in findings})
        raised[ANY] += any(finding.severity != "note" for finding in findings)
    return {code: count / runs for code, count in raised.items()}


def healthy_rates(world, runs):
    def make(generator):
        return _with_parts(world.big_enough(generator), generator), world.sample(generator)

    return _rates(make, Settings(threshold=world.rate), runs)


def tree_rates(kind, runs, rows=3000):
    train, pool = trained(kind)

    def make(generator):
        return _with_parts(pool.take(generator.integers(len(pool.outcome), size=rows)), generator), train

    return _rates(make, Settings(cost_fp=1, cost_fn=3), runs)


def _joined(parts):
    rows = Rows(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("outcome", "score")))
    return rows, np.repeat(range(len(parts)), [len(part.outcome) for part in parts])


def differing_rates(runs, rows=1000):
    """The true model on segments with event rates from 10 to 70%: a trap for a test that pools them."""

    def make(generator):
        return [_in_segments(*_joined([World(rows, rate, 1.5).sample(generator) for rate in (0.1, 0.3, 0.5, 0.7)]))]

    return _rates(make, Settings(), runs)


def wobbling_months(runs, rows=2000):
    """A model whose AUC varies a little from month to month, with no trend."""

    def make(generator):
        months = [World(rows, 0.3, generator.normal(1.5, 0.15)).sample(generator) for _ in range(MONTHS)]
        return [in_periods(*_joined(months))]

    return _rates(make, Settings(), runs)


def _one_odd_segment(world, generator, **oddity):
    quarter = world._replace(rows=world.rows // 4)
    return [
        _in_segments(*_joined([quarter.sample(generator, **oddity), *(quarter.sample(generator) for _ in range(3))]))
    ]


def _latest_months(world, generator, odd, months=MONTHS, **oddity):
    month = world._replace(rows=world.rows // months)
    parts = [month.sample(generator, **(oddity if index >= months - odd else {})) for index in range(months)]
    return [in_periods(*_joined(parts))]


def lasting_fall(months, odd, rows, runs):
    """The AUC falls from 0.87 to 0.66 for the `odd` latest months. How often is that found, and dated right?"""
    generator, starts = np.random.default_rng(3), []
    for _ in range(runs):
        test = _latest_months(World(rows * months, 0.3, 1.6), generator, odd, months, separation=0.6)
        findings = findings_of(facts_of(Settings(), *test)[0])
        starts += [each.evidence["period"] for each in findings if each.code == "decline"]
    return len(starts) / runs, starts.count(f"2026-{months - odd + 1:02}") / runs


def gain_coverage(months, runs, rows=2000):
    """The event rate differs by month. How often does the gain's range hold that of an average month?"""
    generator, settings, covered = np.random.default_rng(3), Settings(threshold=0.3, cost_fp=1, cost_fn=3), 0

    def month(rows):
        return World(rows, generator.uniform(0.2, 0.4), 1.5).sample(generator)

    future = _joined([month(200) for _ in range(20_000)])[0]
    truth = np.mean((future.score >= 0.3) * np.where(future.outcome, 3, -1)) * rows * months
    for _ in range(runs):
        facts = facts_of(settings, in_periods(*_joined([month(rows) for _ in range(months)])))[0]
        low, high = facts.metric("gain").bounds
        covered += low <= truth <= high
    return covered / runs


# Finding -> (the planted fault, how to make its test and training rows).
FAULTS = {
    "worse-than-chance": ("the score is upside down", lambda w, g: [w.sample(g, separation=-w.separation)]),
    "no-better-than-chance": ("the score is noise", lambda w, g: [w.sample(g, separation=0)]),
    "possible-leakage": ("AUC 0.9998", lambda w, g: [w._replace(separation=5).sample(g)]),
    "overfit": ("AUC 0.98 in training, 0.86 held out", lambda w, g: [w.sample(g), w.sample(g, separation=3)]),
    "drift": ("log-odds 1 higher than in training", lambda w, g: [w.sample(g, shift=1), w.sample(g)]),
    "miscalibrated": ("odds twice what they should be", lambda w, g: [w.sample(g, shift=np.log(2))]),
    "weak-segment": ("AUC 0.61 in one of four segments", lambda w, g: _one_odd_segment(w, g, separation=0.4)),
    "miscalibrated-segment": ("log-odds 1 too low in one of four", lambda w, g: _one_odd_segment(w, g, shift=-1)),
    "uneven-segments": ("log-odds 1.5 lower in one of four", lambda w, g: _one_odd_segment(w, g, shift=-1.5)),
    "decline": ("the last of six months is noise", lambda w, g: _latest_months(w, g, 1, separation=0)),
    "scores-shifted": ("log-odds 1 lower in the last two months", lambda w, g: _latest_months(w, g, 2, shift=-1)),
    "poor-threshold": ("log-odds 3 too low for the threshold", lambda w, g: [w.sample(g, shift=-3)]),
}


def detection(code, rows, runs):
    world = World(rows, 0.3, 1.5)
    return _rates(lambda generator: FAULTS[code][1](world, generator), Settings(threshold=world.rate), runs).get(
        code, 0
    )
