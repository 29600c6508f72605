"""Cuts the rows into parts that are large enough for no individual to show, even by subtraction from the total."""

from collections.abc import Callable, Collection
from itertools import pairwise

import numpy as np

from reportgen.reading.predictions import Labels, Rows
from reportgen.stats.arrays import Floats, Integers, Result, in_parallel, looked_up, runs_of_at_least, tally_of
from reportgen.stats.thresholds import shortest_between

FEWEST_ROWS = 10
# A segment of this size keeps its name when it has to take in the leftover rows.
NAMED_FROM = 50
MOST_SEGMENTS = 100
RANGES = 5
LARGE_PART = 1_000_000
MISSING, POOLED = "(missing)", "(others)"

Part = tuple[str, Integers]


def members_of(codes: Integers) -> list[Integers]:
    """The rows of each code from 0 up."""
    # Small integers are sorted in one pass.
    highest = int(codes.max())
    order = np.argsort(codes.astype(np.min_scalar_type(highest), copy=False), kind="stable").astype(np.int32)
    return np.split(order, np.cumsum(tally_of(codes, highest + 1), dtype=np.intp)[:-1])


def each_part(measure: Callable[[Integers], Result], parts: Collection[Integers]) -> list[Result]:
    """Side by side, unless a part is large: that uses both cores itself, and two would need twice the memory."""
    sizes = [len(members) for members in parts]
    return in_parallel(measure, parts, 0 if max(sizes, default=0) > LARGE_PART else sum(sizes))


def _sizes(codes: Integers, rows: Rows, length: int) -> Floats:
    return tally_of(codes, length, rows.count) / rows.repeats


def segments_of(rows: Rows, column: str) -> list[Part]:
    values = rows.segments[column]
    labels = values if isinstance(values, Labels) else _ranges(values, rows.count)
    names = [*labels.names, MISSING]
    # A row without a value has the code -1, which is the last name's.
    codes = looked_up(np.arange(len(names), dtype=np.min_scalar_type(len(names))), labels.codes)
    sizes = _sizes(codes, rows, len(names))
    kept = [int(code) for code in np.argsort(-sizes, kind="stable")[:MOST_SEGMENTS] if sizes[code] >= FEWEST_ROWS]
    pool = POOLED
    if 1e-9 < sizes.sum() - sizes[kept].sum() < FEWEST_ROWS:
        if not kept:
            return []
        smallest = kept.pop()
        pool = f"{names[smallest]} + {POOLED}" if sizes[smallest] >= NAMED_FROM else POOLED
    kept.sort()
    position = np.full(len(names), len(kept), dtype=np.uint8)
    position[kept] = np.arange(len(kept))
    titles = [*(names[code] for code in kept), pool]
    # A real value may be spelled like one of our own names.
    unique = [title + "*" * titles[:index].count(title) for index, title in enumerate(titles)]
    return list(zip(unique, members_of(looked_up(position, codes)), strict=False))


def periods_of(rows: Rows) -> list[Part]:
    """A period with too few rows joins its neighbours, as in `2026-08..2026-09`."""
    assert rows.periods
    codes, names = rows.periods
    sizes = _sizes(codes, rows, len(names))
    present = np.flatnonzero(sizes)
    edges = runs_of_at_least(sizes[present], FEWEST_ROWS)
    position, titles = np.zeros(len(names), dtype=np.int32), []
    for index, (start, end) in enumerate(pairwise(edges)):
        position[present[start:end]] = index
        titles.append("..".join(dict.fromkeys([names[present[start]], names[present[end - 1]]])))
    return list(zip(titles, members_of(looked_up(position, codes)), strict=False))


def _ranges(values: Floats, counts: Floats | None) -> Labels:
    """About equally filled, with edges that are short decimals."""
    known = ~np.isnan(values)
    if not known.any():
        return Labels(np.full(len(values), -1), [])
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
    return Labels(np.where(known, np.searchsorted(edges, values, "right"), -1), names)
