"""Cuts a segment column into groups that are large enough for no individual to show."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from reportgen.reading.predictions import Grouping, Rows
from reportgen.stats.arrays import Floats, Integers
from reportgen.stats.thresholds import shortest_between

FEWEST_ROWS = 10
ABSORBED_BELOW = 50
MOST_GROUPS = 100
RANGES = 5
MISSING, POOLED = "(missing)", "(others)"


def groups_of(rows: Rows, column: str) -> Iterator[tuple[str, Rows]]:
    values = rows.segments[column]
    grouping = values if isinstance(values, Grouping) else _ranges(values, rows.count)
    names = [*grouping.names, MISSING]
    codes = np.where(grouping.codes < 0, len(names) - 1, grouping.codes.astype(np.int32))
    kept = _kept(np.bincount(codes, rows.count, len(names)))
    position = np.full(len(names), len(kept), dtype=np.uint8)
    position[kept] = np.arange(len(kept))
    groups = position[codes]
    order = np.argsort(groups, kind="stable")
    ends = np.cumsum(np.bincount(groups, minlength=len(kept) + 1))
    labels = [names[code] for code in kept] + [POOLED]
    bare = Rows(rows.outcome, rows.score, rows.predicted, rows.count, rows.weight, rows.squares)
    for index, (start, end) in enumerate(pairwise([0, *ends])):
        if (members := bare.take(order[start:end])).size >= FEWEST_ROWS:
            # A real value may be spelled like one of our two names.
            yield labels[index] + "*" * labels[:index].count(labels[index]), members


def _kept(sizes: Floats | Integers) -> list[int]:
    """The values that stand alone. A pool that is too small takes in the smallest of them, if that is small too."""
    by_size = [int(code) for code in np.argsort(-sizes, kind="stable")[:MOST_GROUPS] if sizes[code] >= FEWEST_ROWS]
    if 0 < sizes.sum() - sizes[by_size].sum() < FEWEST_ROWS and by_size and sizes[by_size[-1]] < ABSORBED_BELOW:
        by_size = by_size[:-1]
    return sorted(by_size)


def _ranges(values: Floats, counts: Floats | None) -> Grouping:
    """About equally filled, with edges that are short decimals."""
    known = ~np.isnan(values)
    if not known.any():
        return Grouping(np.full(len(values), -1), [])
    distinct, sizes = np.unique(values[known], return_counts=True)
    if counts is not None:
        sizes = np.bincount(np.searchsorted(distinct, values[known]), counts[known])
    running = np.cumsum(sizes)

    def quantile(share: float) -> int:
        return int(np.searchsorted(running, share * running[-1], "right"))

    slack = 0.05 / RANGES
    spans = [
        (max(quantile(part / RANGES - slack) - 1, 0), max(quantile(part / RANGES + slack), 1))
        for part in range(1, RANGES)
    ]
    edges = sorted(
        {shortest_between(float(distinct[low]), float(distinct[high])) for low, high in spans if high < len(distinct)}
    )
    texts = [f"{edge:,.15g}" for edge in edges]
    names = (
        [f"< {texts[0]}", *(f"{low} to < {high}" for low, high in pairwise(texts)), f"≥ {texts[-1]}"]
        if edges
        else [POOLED]
    )
    return Grouping(np.where(known, np.searchsorted(edges, values, "right"), -1), names)
