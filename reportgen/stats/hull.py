"""The convex hull of a ROC curve."""

from collections.abc import Iterable

import numpy as np

from reportgen.stats.arrays import Floats, Integers


def hull_corners(tp: Floats, fp: Floats, spans: Iterable[tuple[int, int]]) -> Integers:
    stops = np.unique(np.concatenate([_without_dents(tp, fp, np.arange(start, end + 1)) for start, end in spans]))
    stops = _without_dents(tp, fp, stops)
    hull: list[tuple[int, float, float]] = []
    for stop, tp2, fp2 in zip(stops.tolist(), tp[stops].tolist(), fp[stops].tolist(), strict=True):
        while len(hull) > 1:
            (_, tp0, fp0), (_, tp1, fp1) = hull[-2:]
            if (tp1 - tp0) * (fp2 - fp1) > (tp2 - tp1) * (fp1 - fp0):
                break
            hull.pop()
        hull.append((stop, tp2, fp2))
    return np.array([corner[0] for corner in hull])


def _without_dents(tp: Floats, fp: Floats, stops: Integers) -> Integers:
    """Drops inner stops in bulk for as long as that pays; the loop above finishes the job."""
    while len(stops) > 64:
        pos, neg = np.diff(tp[stops]), np.diff(fp[stops])
        kept = stops[np.concatenate([[True], pos[:-1] * neg[1:] > pos[1:] * neg[:-1], [True]])]
        if len(kept) > 0.9 * len(stops):
            return np.asarray(kept)
        stops = kept
    return stops
