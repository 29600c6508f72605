"""Working down the list from the highest score: capture, lift, and the curves drawn from them."""

import numpy as np

from reportgen.evaluation.results import Curve, Depth, Histogram
from reportgen.stats.arrays import Floats, ratio, series
from reportgen.stats.measuring import Basis
from reportgen.stats.sweep import Cells, Sweep, first_stop
from reportgen.stats.thresholds import NOISE

CURVE_POINTS = 240
HISTOGRAM_BINS = 25
HISTOGRAM_TAIL = 0.01
DECILES = range(10, 100, 10)


def stop_within(sweep: Sweep, basis: Basis, cases: float) -> int:
    """The last stop that flags at most this many: tied scores move together."""
    return first_stop(sweep.last, lambda stop: basis.apply(sweep.cells(stop)).flagged > cases * (1 + NOISE)) - 1


def filled_to(sweep: Sweep, basis: Basis, cases: float) -> Cells:
    """The matrix expected from flagging exactly this many, the last ones at random among their ties."""
    stop = stop_within(sweep, basis, cases)
    before, after = (basis.apply(sweep.cells(index)) for index in (stop, min(stop + 1, sweep.last)))
    part = max((cases - before.flagged) / (after.flagged - before.flagged), 0) if after.flagged > before.flagged else 0
    return Cells(*(first + part * (second - first) for first, second in zip(before, after, strict=True)))


def depth_at(sweep: Sweep, share: float) -> Depth:
    cases = share * sweep.total
    hits = float(filled_to(sweep, Basis(), cases).tp)
    recall = hits / sweep.positives
    return Depth(share, cases, hits, recall, min(cases / sweep.positives, 1.0), min(hits / cases, 1.0), recall / share)


def lifts_of(sweep: Sweep) -> dict[str, list[float]]:
    """At every second percent of the list, beside a perfect model's."""
    depths = [depth_at(sweep, percent / 100) for percent in range(2, 101, 2)]
    return {
        "share": [depth.share for depth in depths],
        "model": [depth.lift for depth in depths],
        "perfect": [depth.best_recall / depth.share for depth in depths],
    }


def curve_of(sweep: Sweep, points: int = CURVE_POINTS) -> Curve:
    return _curve(sweep.cells(sweep.spread_stops(points)))


def perfect_curve(sweep: Sweep) -> Curve:
    """Of a model that puts every positive case first."""
    tp, fp = np.array([0, 1, 1]) * sweep.positives, np.array([0, 0, 1]) * sweep.negatives
    return _curve(sweep.completed(tp, fp))


def _curve(cells: Cells) -> Curve:
    figures = Basis().figures(cells)
    return Curve(*(series(np.round(figures[name], 9)) for name in Curve.__struct_fields__))


def histogram_of(sweep: Sweep, probabilities: bool) -> Histogram:
    """Each class's share per bin. The outer bins take the outliers too, so no single score shows."""
    low, high = score_range(sweep, HISTOGRAM_TAIL)
    typical = sweep.scores[max(stop_within(sweep, Basis(), sweep.total / 2) - 1, 0)]
    # In a rare event nearly all scores would share the first bin.
    logarithmic = bool(probabilities and 0 < typical < high / HISTOGRAM_BINS)
    edges = _log_edges(max(low, typical / 10), high) if logarithmic else _even_edges(low, high, probabilities)
    stops = np.concatenate([[sweep.last], sweep.stops_at(edges[1:-1]), [0]])
    shares = (series(ratio(-np.diff(side[stops]), side[-1])) for side in (sweep.tp, sweep.fp))
    return Histogram(edges.tolist(), logarithmic, *shares)


def score_range(sweep: Sweep, tail: float) -> tuple[float, float]:
    """The scores between which all but the tails of both classes lie."""
    sides = [side for side in (sweep.tp, sweep.fp) if side[-1] > 0]
    stops = np.concatenate([np.searchsorted(side, [tail * side[-1], (1 - tail) * side[-1]]) for side in sides])
    scores = sweep.scores[np.clip(stops - 1, 0, sweep.last - 1)]
    return float(scores.min()), float(scores.max())


def _log_edges(low: float, high: float) -> Floats:
    first, last = np.floor(np.log10(low)), np.ceil(np.log10(high))
    return 10.0 ** np.linspace(first, last, int((last - first) * max(HISTOGRAM_BINS // (last - first), 1)) + 1)


def _even_edges(low: float, high: float, probabilities: bool) -> Floats:
    if probabilities:
        low, high = 0.0, 1.0 if high > 0.5 or high == 0 else high
    # Halves first: the span of two huge scores can overflow.
    span = (
        max(high / 2 - low / 2, abs(high) * 1e-9, 1e-300) / HISTOGRAM_BINS * 2 if high > low else max(abs(high), 1) / 5
    )
    power = 10.0 ** np.floor(np.log10(span))
    width = next(step * power for step in (1, 2, 5, 10) if step * power >= span * (1 - NOISE))
    first = np.floor(low / width)
    last = np.ceil(high / width - NOISE) if probabilities else np.floor(high / width) + 1
    # Through text, so that an edge is the decimal it prints as, and a score of 0.15 is not below it.
    return np.array([float(f"{step * width:.12g}") for step in np.arange(first, max(last, first + 1) + 1)])
