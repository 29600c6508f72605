"""The convex hull of a ROC curve."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.arrays import Integers, spans

SEARCH_ALL_UP_TO = 4096


def hull_corners(tp: NDArray[Any], fp: NDArray[Any]) -> Integers:
    cuts = np.arange(len(tp)) if len(tp) <= SEARCH_ALL_UP_TO else _near_the_hull(tp, fp)
    cuts = np.concatenate([_without_dents(tp, fp, cuts[start:end]) for start, end in spans(len(cuts))])
    return _corners(tp, fp, _without_dents(tp, fp, cuts))


def _near_the_hull(tp: NDArray[Any], fp: NDArray[Any]) -> Integers:
    """The cuts of those runs whose best conceivable point, most hits at fewest false alarms, is above a rough hull."""
    last = len(tp) - 1
    edges = np.append(np.arange(0, last, math.isqrt(last) // 16), last)
    rough = _corners(tp, fp, _without_dents(tp, fp, edges))
    is_near = tp[edges[1:]] >= np.interp(fp[edges[:-1]], fp[rough], tp[rough]) * (1 - 1e-12)
    near = np.append(np.repeat(is_near, np.diff(edges)), True)
    near[edges] = True
    return np.flatnonzero(near)


def _corners(tp: NDArray[Any], fp: NDArray[Any], cuts: Integers) -> Integers:
    hull: list[tuple[int, float, float]] = []
    for cut, tp2, fp2 in zip(cuts.tolist(), tp[cuts].tolist(), fp[cuts].tolist(), strict=True):
        while len(hull) > 1:
            (_, tp0, fp0), (_, tp1, fp1) = hull[-2:]
            if (tp1 - tp0) * (fp2 - fp1) > (tp2 - tp1) * (fp1 - fp0):
                break
            hull.pop()
        hull.append((cut, tp2, fp2))
    return np.array([corner[0] for corner in hull])


def _without_dents(tp: NDArray[Any], fp: NDArray[Any], cuts: Integers) -> Integers:
    """Drops inner cuts in bulk for as long as that pays; `_corners` finishes the job."""
    while len(cuts) > 64:
        pos, neg = np.diff(tp[cuts].astype(np.float64)), np.diff(fp[cuts].astype(np.float64))
        kept = cuts[np.concatenate([[True], pos[:-1] * neg[1:] > pos[1:] * neg[:-1], [True]])]
        if len(kept) > 0.9 * len(cuts):
            return np.asarray(kept)
        cuts = kept
    return cuts
