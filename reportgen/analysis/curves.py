"""What the charts and the tables of the list draw on, all by score."""

import math
from itertools import groupby

import numpy as np

from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.parts import Curve, DecisionCurve, Depth, Histogram
from reportgen.stats import formulas
from reportgen.stats.arrays import NOISE, Floats, ratio, series
from reportgen.stats.blurring import Blur
from reportgen.stats.capture import cut_within, filled_to, score_range
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import Cells, Projection
from reportgen.stats.estimate import Series
from reportgen.stats.measuring import figures
from reportgen.stats.sweep import Sweep

CURVE_POINTS = 240
# For curves that are drawn small, or among many.
FEW_CURVE_POINTS = 60
PROFILE_POINTS = 121
HISTOGRAM_BINS = 25
HISTOGRAM_TAIL = 0.01


def curve_of(sweep: Sweep, points: int = CURVE_POINTS) -> Curve | None:
    return _curve(sweep.cells(sweep.spread_cuts(points))) if sweep.has_both_classes else None


def perfect_curve(sweep: Sweep) -> Curve:
    """Of a model that puts every positive case first."""
    tp, fp = np.array([0, 1, 1]) * sweep.positives, np.array([0, 0, 1]) * sweep.negatives
    return _curve(Cells(tp, fp, sweep.positives - tp, sweep.negatives - fp))


def _curve(cells: Cells) -> Curve:
    return Curve(*(series(np.round(METRICS[name].formula(cells), 9)) for name in Curve.__struct_fields__))


def depths_of(sweep: Sweep, shares: Floats, *priced: tuple[Sweep, Blur]) -> list[Depth]:
    """`priced` are the lists by score and, where there is one, by expected value."""
    cases = shares * sweep.total
    hits = filled_to(sweep, cases)["tp"]

    money_caught = [
        series(formulas.value_recall(order.cells_of(blur(filled_to(order, cases)))))
        for order, blur in priced
        if "won" in order.running
    ]

    recall = hits / sweep.positives
    columns = (
        shares,
        cases,
        hits,
        recall,
        np.minimum(cases / sweep.positives, 1),
        np.minimum(hits / cases, 1),
        recall / shares,
    )
    rows = zip(*(column.tolist() for column in columns), *money_caught, strict=True)
    return [Depth(*row) for row in rows]


def lifts_of(sweep: Sweep) -> dict[str, list[float]]:
    """At every second percent of the list, beside a perfect model's."""
    depths = depths_of(sweep, np.arange(2, 101, 2) / 100)
    return {
        "share": [depth.share for depth in depths],
        "model": [depth.lift for depth in depths],
        "perfect": [depth.best_recall / depth.share for depth in depths],
    }


def histogram_of(ranking: Ranking, probabilities: bool) -> Histogram:
    """Each class's share per bin. The outer bins take the outliers too, so no single score shows."""
    sweep = ranking.sweep
    low, high = sorted(map(ranking.outward, score_range(sweep, HISTOGRAM_TAIL)))
    typical = sweep.scores[max(cut_within(sweep, sweep.total / 2) - 1, 0)]
    # In a rare event nearly all scores would share the first bin.
    logarithmic = bool(probabilities and 0 < typical < high / HISTOGRAM_BINS)
    edges = _log_edges(max(low, typical / 10), high) if logarithmic else _even_edges(low, high, probabilities)
    # A score on an edge belongs to the bin above it, in either direction.
    if ranking.sign > 0:
        cuts = [sweep.last, *sweep.cuts_at(edges[1:-1]), 0]
    else:
        cuts = [0, *sweep.cuts_at(np.nextafter(-edges[1:-1], np.inf)), sweep.last]
    sums = sweep.sums(np.array(cuts))
    shares = (series(ratio(np.abs(np.diff(sums[name])), sweep.totals[name])) for name in ("tp", "fp"))
    return Histogram(edges.tolist(), logarithmic, *shares)


def _log_edges(low: float, high: float) -> Floats:
    first, last = np.floor(np.log10(low)), np.ceil(np.log10(high))
    return 10.0 ** np.linspace(first, last, int((last - first) * max(HISTOGRAM_BINS // (last - first), 1)) + 1)


def _even_edges(low: float, high: float, probabilities: bool) -> Floats:
    if probabilities:
        low, high = 0.0, 1.0 if high > 0.5 or high == 0 else high
    width = round_step(low, high, HISTOGRAM_BINS)
    last = np.ceil(high / width - NOISE) if probabilities else np.floor(high / width) + 1
    return multiples(width, np.floor(low / width), last)


def round_step(low: float, high: float, steps: int) -> float:
    """1, 2 or 5 times a power of ten, of which at most this many span the range."""
    # Halves first: the span of two huge scores can overflow.
    span = max(high / 2 - low / 2, abs(high) * 1e-9, 1e-300) / steps * 2 if high > low else max(abs(high), 1) / 5
    power = 10.0 ** math.floor(math.log10(span))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= span * (1 - NOISE))


def multiples(step: float, first: float, last: float) -> Floats:
    """Through text, so that each is the decimal that it prints as, and a score of 0.15 is not below 0.15."""
    return np.array([float(f"{index * step:.12g}") for index in np.arange(first, max(last, first + 1) + 1)])


def by_threshold(
    ranking: Ranking, projection: Projection, histogram: Histogram, chosen: float | None, blur: Blur
) -> dict[str, Series]:
    """Evenly spaced thresholds over the bulk of the scores, and the chosen one unless it lies far outside."""
    low, high = histogram.edges[0], histogram.edges[-1]
    least, most = (math.ulp(0.0), 1) if histogram.logarithmic else (2 * low - high, 2 * high - low)
    nearby = [chosen] if chosen is not None and least <= chosen <= most else []
    spaced = np.geomspace if histogram.logarithmic else np.linspace
    thresholds = np.array(
        sorted({*spaced(min([low, *nearby]), max([high, *nearby]), PROFILE_POINTS).tolist(), *nearby})
    )
    sweep = ranking.sweep
    sums = blur(sweep.sums(sweep.cuts_at(ranking.sign * thresholds)))
    found = figures(projection.apply(sweep.cells_of(sums)))
    names = [name for name in ("recall", "precision", "share_flagged", "gain") if name in found]
    return {"threshold": series(thresholds)} | {name: series(found[name]) for name in names}


def decision_curve_of(sweep: Sweep) -> DecisionCurve:
    """What acting on the probabilities as they stand is worth."""
    top = score_range(sweep, 0.15)[1]
    power = 1.0 if top > 0.1 or top < 1e-200 else 10.0 ** math.ceil(math.log10(top))
    thresholds = multiples(next((step for step in (0.002, 0.005) if top <= 100 * step * power), 0.01) * power, 1, 99)
    model = formulas.net_benefit(sweep.cells(sweep.cuts_at(thresholds)), thresholds)
    everyone = formulas.net_benefit(sweep.cells(sweep.last), thresholds)
    helps = model > np.maximum(everyone, 0) + NOISE * sweep.positives / sweep.total
    runs = [list(run) for helping, run in groupby(range(len(helps)), key=lambda index: helps[index]) if helping]
    longest = max(runs, key=len, default=None)
    between = (float(thresholds[longest[0]]), float(thresholds[longest[-1]])) if longest else None
    return DecisionCurve(thresholds.tolist(), model.tolist(), everyone.tolist(), between)
