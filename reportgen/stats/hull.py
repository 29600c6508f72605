"""The convex hull of a ROC curve."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.arrays import BLOCK, Booleans, Integers, in_parallel, spans

SEARCH_ALL_UP_TO = 4096


def hull_corners(tp: NDArray[Any], fp: NDArray[Any]) -> Integers:
    cuts = np.arange(len(tp)) if len(tp) <= SEARCH_ALL_UP_TO else _candidates(tp, fp)
    return _corners(tp, fp, _without_dents(tp, fp, cuts))


def _candidates(tp: NDArray[Any], fp: NDArray[Any]) -> Integers:
    """Found a block at a time, so that no array as long as the sweep is needed."""
    last = len(tp) - 1
    # A power of two, so that each block holds whole runs.
    run = min(1 << math.isqrt(last).bit_length() - 5, BLOCK)
    is_near = _runs_near_the_hull(tp, fp, np.append(np.arange(0, last, run), last))

    def in_block(span: tuple[int, int]) -> Integers:
        start, end = span
        near = np.repeat(is_near[start // run : (start + BLOCK) // run], run)[: end - start]
        return _without_dents(tp, fp, start + np.flatnonzero(near))

    return np.concatenate([*in_parallel(in_block, spans(last), last), [last]])


def _runs_near_the_hull(tp: NDArray[Any], fp: NDArray[Any], edges: Integers) -> Booleans:
    """The first run, and those whose best conceivable point (most hits, fewest alarms) is above a rough hull."""
    rough = _corners(tp, fp, _without_dents(tp, fp, edges))
    is_near = tp[edges[1:]] >= np.interp(fp[edges[:-1]], fp[rough], tp[rough]) * (1 - 1e-12)
    is_near[0] = True
    return np.asarray(is_near)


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
