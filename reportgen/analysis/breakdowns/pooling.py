"""Cuts the rows into parts that are large enough for no individual to show, even by subtraction from the total."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportgen.reading.predictions import Labels, Rows
from reportgen.reading.values.segments import in_ranges
from reportgen.stats.arrays import Floats, Integers, Result, in_parallel, looked_up, runs_of_at_least, tally_of
from reportgen.stats.sweep import distinct
from reportgen.stats.thresholds import shortest_between

FEWEST_CASES = 10
# A segment of this size keeps its name when it has to take in the leftover rows.
NAMED_FROM = 50
MOST_SEGMENTS = 100
RANGES = 5
LARGE_PART = 1_000_000
MISSING, POOLED = "(missing)", "(others)"


class Partition(NamedTuple):
    """The rows in sets: segments of one column, periods or grades."""

    names: list[str]
    codes: Integers
    # The set that holds the leftover rows.
    pool: int | None = None

    def members(self) -> list[Integers]:
        return members_of(self.codes) if self.names else []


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


def cases_in(codes: Integers, length: int, rows: Rows) -> Floats:
    """How many cases have each code. A person's rows count once, wherever that could leave fewer than the floor."""
    sizes = tally_of(codes, length, rows.count)
    if rows.people is None:
        return sizes / rows.repeats
    rows_of_each = np.bincount(rows.people, rows.count)
    in_doubt = np.flatnonzero(looked_up(sizes < FEWEST_CASES * rows_of_each.max(), codes))
    pairs = distinct(np.append(codes[in_doubt].astype(np.int64) * len(rows_of_each) + rows.people[in_doubt], -1))[1:]
    people = np.bincount(pairs // len(rows_of_each), minlength=length)
    return np.where(people > 0, people, sizes / rows_of_each.max())


def segments_of(rows: Rows, column: str) -> Partition:
    values = rows.segments[column]
    labels = values if isinstance(values, Labels) else _ranges(values, rows.count)
    names = [*labels.names, MISSING]
    # A row without a value has the code -1, which is the last name's.
    codes = looked_up(np.arange(len(names), dtype=np.min_scalar_type(len(names))), labels.codes)
    sizes, cases = tally_of(codes, len(names), rows.count) / rows.repeats, cases_in(codes, len(names), rows)
    large = [int(code) for code in np.argsort(-sizes, kind="stable") if cases[code] >= FEWEST_CASES - 1e-9]
    kept, pool = large[:MOST_SEGMENTS], POOLED
    is_left_over = np.ones(len(names), dtype=np.uint8)
    is_left_over[kept] = 0
    if sizes @ is_left_over > 0 and cases_in(looked_up(is_left_over, codes), 2, rows)[1] < FEWEST_CASES - 1e-9:
        if not kept:
            return Partition([], codes)
        smallest = kept.pop()
        is_left_over[smallest] = 1
        pool = f"{names[smallest]} + {POOLED}" if sizes[smallest] >= NAMED_FROM else POOLED
    kept.sort()
    position = np.full(len(names), len(kept), dtype=np.uint8)
    position[kept] = np.arange(len(kept))
    has_pool = sizes @ is_left_over > 0
    titles = [*(names[code] for code in kept), *([pool] if has_pool else [])]
    return Partition(_made_distinct(titles), looked_up(position, codes), len(kept) if has_pool else None)


def _made_distinct(titles: list[str]) -> list[str]:
    """A real value may be spelled like one of our own names."""
    return [title + "*" * titles[:index].count(title) for index, title in enumerate(titles)]


def with_set_pooled(segments: Partition, pooled: int) -> Partition:
    """The pool is the last set, and now has this one's rows too."""
    names = [*(name for index, name in enumerate(segments.names[:-1]) if index != pooled), POOLED]
    position = np.arange(len(segments.names), dtype=np.uint8)
    position[pooled + 1 :] -= 1
    position[pooled] = len(names) - 1
    return Partition(_made_distinct(names), looked_up(position, segments.codes), len(names) - 1)


def periods_of(rows: Rows) -> Partition:
    """A period with too few cases joins its neighbours, as in `2026-08..2026-09`."""
    assert rows.periods
    codes, names = rows.periods
    present = np.flatnonzero(tally_of(codes, len(names)))
    position = np.zeros(len(names), dtype=np.int32)
    position[present] = np.arange(len(present))
    edges, codes = in_large_enough_runs(looked_up(position, codes), len(present), rows)
    spans = [(names[present[start]], names[present[end - 1]]) for start, end in pairwise(edges)]
    return Partition(["..".join(dict.fromkeys(span)) for span in spans], codes)


def in_large_enough_runs(codes: Integers, length: int, rows: Rows) -> tuple[Integers, Integers]:
    """Joins neighbouring codes. Gives the runs' edges among them, and each row's run."""
    edges: Integers = np.arange(length + 1)
    # The same people may fill several neighbours, so a run that seemed large enough is counted again.
    while len(joined := runs_of_at_least(cases_in(codes, len(edges) - 1, rows), FEWEST_CASES)) < len(edges):
        if len(joined) == 1:
            return edges[:1], codes
        edges, codes = edges[joined], in_runs(codes, joined)
    return edges, codes


def in_runs(codes: Integers, edges: Sequence[int]) -> Integers:
    return looked_up(np.repeat(np.arange(len(edges) - 1, dtype=np.int32), np.diff(edges)), codes)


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
    return in_ranges(values, edges) if edges else Labels(np.where(known, 0, -1), [POOLED])
