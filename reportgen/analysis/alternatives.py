"""The thresholds that could have been chosen: the best for each goal, the cut-offs, and the slider's stops."""

import numpy as np

from reportgen.analysis.bench import Bench
from reportgen.analysis.decision import degeneracy
from reportgen.evaluation.results import CutOff, Histogram, Optimum, Point, Series, Stops
from reportgen.stats.arrays import ratio, series
from reportgen.stats.capture import stop_within
from reportgen.stats.measuring import Basis, Payoff
from reportgen.stats.metrics import METRICS
from reportgen.stats.sweep import Sweep
from reportgen.stats.thresholds import best_stop, recall_floor, threshold_at

CAPTURE_TARGETS = (0.5, 0.8, 0.9, 0.95)
EXAMPLE_COST_RATIOS = (0.2, 5.0)
SPOTLIGHT_SHARES = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
SPOTLIGHT_RECALL = 0.5
SLIDER_SPREAD = 110
SLIDER_CORNERS = 90
PROFILE_POINTS = 121


def optima_of(bench: Bench) -> list[Optimum]:
    goals = [(name, metric.merit, None) for name, metric in METRICS.items()]
    payoff = bench.basis.payoff
    costs = (
        [("costs", payoff.gain, None)]
        if payoff
        else [(f"ratio_{r:g}", Payoff(1, r).gain, r) for r in EXAMPLE_COST_RATIOS]
    )
    optima = []
    for name, formula, cost_ratio in [*goals, *costs]:
        _, threshold = bench.tune(formula)
        cells = bench.sweep.cells(bench.sweep.stop_at(threshold))
        optima.append(Optimum(name, threshold, bench.basis.values(cells), degeneracy(cells), cost_ratio))
    return optima


def cut_offs_of(sweep: Sweep) -> list[CutOff]:
    stops = [best_stop(sweep, recall_floor(target)) for target in CAPTURE_TARGETS]
    return [
        CutOff(target, threshold_at(sweep, stop), Basis().values(sweep.cells(stop)))
        for target, stop in zip(CAPTURE_TARGETS, stops, strict=True)
    ]


def spotlight_of(bench: Bench, otherwise: Point) -> Point:
    """The shortest round share of the list that holds half the positives: where a ranking is shown without a rule."""
    sweep = bench.sweep
    cases = bench.basis.apply(sweep.cells(0)).total
    for share in SPOTLIGHT_SHARES:
        stop = stop_within(sweep, bench.basis, share * cases)
        if sweep.tp[stop] >= SPOTLIGHT_RECALL * sweep.positives:
            return bench.point(threshold_at(sweep, stop))
    return otherwise


def stops_of(bench: Bench, chosen: float, optima: list[Optimum]) -> Stops:
    sweep, tuning = bench.sweep, bench.tuning
    corners = tuning.hull[np.unique(np.linspace(0, len(tuning.hull) - 1, SLIDER_CORNERS).round().astype(int))]
    at_corners = [bench.threshold(int(stop)) for stop in corners]
    spread = [threshold_at(sweep, int(stop)) for stop in sweep.spread_stops(SLIDER_SPREAD)]

    def effect(threshold: float) -> tuple[int, int]:
        return sweep.stop_at(threshold), tuning.stop_at(threshold)

    # Of thresholds that flag the same cases, the later in this list stands for all.
    by_effect = {effect(t): t for t in [*spread, *at_corners, *(optimum.threshold for optimum in optima), chosen]}
    position = {key: index for index, key in enumerate(sorted(by_effect))}
    cells = sweep.cells(np.array([stop for stop, _ in position]))
    applied = bench.basis.figures(cells)
    hull = bench.basis.apply(tuning.cells(corners))
    slopes = np.append(ratio(np.diff(hull.tp), np.diff(hull.fp)), 0)
    bands = [(float(slope), position[effect(t)]) for slope, t in zip(slopes, at_corners, strict=True) if slope < np.inf]
    return Stops(
        thresholds=[by_effect[key] for key in position],
        chosen=position[effect(chosen)],
        best={optimum.goal: position[effect(optimum.threshold)] for optimum in optima},
        observed={name: series(values) for name, values in Basis().figures(cells).items() if name != "prevalence"},
        applied={
            name: series(applied[name])
            for name in ("flagged", "share_flagged", "recall", "precision", "gain")
            if name in applied
        },
        cost_ratios=[slope for slope, _ in bands],
        cost_stops=[stop for _, stop in bands],
    )


def by_threshold(bench: Bench, histogram: Histogram, chosen: float) -> dict[str, Series]:
    """Evenly spaced thresholds over the bulk of the scores, and the chosen one unless it lies far outside."""
    low, high = histogram.edges[0], histogram.edges[-1]
    nearby = (
        [chosen] if (0 < chosen <= 1 if histogram.logarithmic else 2 * low - high <= chosen <= 2 * high - low) else []
    )
    spaced = np.geomspace if histogram.logarithmic else np.linspace
    thresholds = np.union1d(spaced(min([low, *nearby]), max([high, *nearby]), PROFILE_POINTS), nearby)
    figures = bench.basis.figures(bench.sweep.cells(bench.sweep.stops_at(thresholds)))
    names = [name for name in ("recall", "precision", "share_flagged", "gain") if name in figures]
    return {"threshold": series(thresholds)} | {name: series(figures[name]) for name in names}
