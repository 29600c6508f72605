"""Rows -> a sweep, by one sort."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.arrays import Booleans, Floats, Integers, in_parallel, spans
from reportgen.stats.sweep import OVER_POSITIVES, Sweep

# A sum's name, and what each row of that sum's class adds to it; None for 1.
Term = tuple[str, Floats | None]


def count_rows(scores: Floats, positive: Booleans) -> Sweep:
    """For rows that each count once. Two plain sorts are several times as fast as an argsort, in less memory."""
    return _without_ties(*_sorted_with_hits(scores, positive))


def _sorted_with_hits(scores: Floats, positive: Booleans) -> tuple[Floats, NDArray[np.uint32]]:
    """The negated scores in order and, after a leading zero, the positives that score at least as much as each."""
    ranked, positives = in_parallel(lambda rows: _negated_and_sorted(scores, rows), [None, positive], len(scores))
    tp = np.zeros(len(ranked) + 1, dtype=np.uint32)

    def count_hits(span: tuple[int, int]) -> None:
        run = ranked[slice(*span)]
        first, last = np.searchsorted(positives, run[0]), np.searchsorted(positives, run[-1], "right")
        hits = np.bincount(np.searchsorted(run, positives[first:last]), minlength=len(run))
        hits[0] += first
        np.cumsum(hits, out=tp[span[0] + 1 : span[1] + 1], dtype=np.uint32)

    in_parallel(count_hits, spans(len(ranked)), len(ranked))
    return ranked, tp


def _negated_and_sorted(scores: Floats, rows: Booleans | None) -> Floats:
    ranked = scores.copy() if rows is None else scores[rows]
    np.negative(ranked, out=ranked)
    ranked.sort()
    return ranked


def _without_ties(ranked: Floats, tp: NDArray[np.uint32]) -> Sweep:
    """Keeps the last row of each score, moving it forward within the same arrays."""
    fp, kept = np.zeros(len(tp), dtype=np.uint32), 0
    for start, end in spans(len(ranked)):
        following = ranked[start + 1 : end + 1]
        is_last = np.append(ranked[start : start + len(following)] != following, end == len(ranked))[: end - start]
        rows: Any = slice(None) if is_last.all() else np.flatnonzero(is_last)
        flagged, hits = np.arange(start + 1, end + 1, dtype=np.uint32)[rows], tp[start + 1 : end + 1][rows]
        place = slice(kept + 1, kept + 1 + len(hits))
        fp[place] = flagged - hits
        tp[place] = hits
        ranked[kept : kept + len(hits)] = 0.0 - ranked[start:end][rows]
        kept += len(hits)
    scores, tp, fp = ranked[:kept], tp[: kept + 1], fp[: kept + 1]
    if 2 * kept < len(ranked):
        scores, tp, fp = scores.copy(), tp.copy(), fp.copy()
    return Sweep(scores, {"tp": tp, "fp": fp})


def sum_rows(scores: Floats, positive: Booleans, terms: Iterable[Term]) -> tuple[Sweep, Integers]:
    """The sweep of any sums, and each row's position among the distinct scores, the highest being 0."""
    order = np.argsort(scores)[::-1].astype(np.int32)
    ranked, positive = scores[order], positive[order]
    starts = np.append(True, ranked[1:] != ranked[:-1])
    positions = np.empty(len(scores), dtype=np.int32)
    positions[order] = np.cumsum(starts, dtype=np.int32) - 1
    cuts: Any = slice(None) if starts.all() else np.append(starts, True)

    def running_sum(term: Term) -> tuple[str, NDArray[Any]]:
        name, values = term
        counted = positive if name in OVER_POSITIVES else ~positive
        totals = np.zeros(len(scores) + 1, dtype=np.uint32 if values is None else np.float64)
        for start, end in spans(len(scores)):
            rows = counted[start:end] if values is None else values[order[start:end]] * counted[start:end]
            totals[start + 1 : end + 1] = totals[start] + np.cumsum(rows)
        return name, totals[cuts]

    running = dict(in_parallel(running_sum, terms, len(scores)))
    distinct = ranked if isinstance(cuts, slice) else ranked[starts]
    # Adding 0 turns -0.0 into 0.0.
    return Sweep(np.add(distinct, 0.0, out=distinct), running), positions
