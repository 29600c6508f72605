"""Finds a free spot for each label beside its line, whatever the data. Lengths are in points, and y runs down."""

import math
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats

ANCHORS = 17
GAPS = (3.5, 9, 20, 38)
# Where a label lies from its corner, along x and y; the better ones first.
SIDES = ((1, 1), (-1, -1), (1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))
# Another line this near makes it unclear which one is meant.
CROWDING = 5
# What a spot's faults cost, where being a point further from the line costs 1.2.
CROSSED, SHARED, BEYOND, CROWDED = 200, 20, 24, 12
# A label may reach this far above the plot.
HEADROOM = 5


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


class Spot(NamedTuple):
    anchor: tuple[float, float]
    corner: tuple[float, float]
    side: tuple[int, int]
    needs_leader: bool

    def narrowed(self, factor: float) -> "Spot":
        anchor, corner = ((x / factor, y) for x, y in (self.anchor, self.corner))
        return self._replace(anchor=anchor, corner=corner)


class _Candidate(NamedTuple):
    cost: float
    along: float
    gap: float
    side: tuple[int, int]


@cache
def _candidates(preferred: float | None) -> list[_Candidate]:
    """Cheapest first. A dot, which has no `preferred` place along it, has one anchor."""
    places = [0.0] if preferred is None else [0.02 + 0.96 * step / (ANCHORS - 1) for step in range(ANCHORS)]
    return sorted(
        _Candidate(1.2 * gap + 25 * abs(along - (preferred or 0)) + 0.1 * rank, along, gap, side)
        for along, gap, (rank, side) in product(places, GAPS, enumerate(SIDES))
    )


class Placer:
    """`traces` are the points that each line or dot inks."""

    def __init__(self, width: float, height: float, traces: list[Floats]) -> None:
        self._width, self._height, self._traces = width, height, traces
        self._cells = [tuple(trace.clip(0).astype(np.intp).T) for trace in traces]
        # How many traces ink each square point.
        self._ink = np.zeros((int(width) + 2, int(height) + 2), dtype=np.int16)
        for cells in self._cells:
            self._ink[cells] += 1
        self._taken: list[Box] = []

    def block(self, x: float, y: float, radius: float) -> None:
        self._taken.append(Box(x - radius, y - radius, x + radius, y + radius))

    def place(self, index: int, width: float, height: float, preferred: float | None) -> Spot | None:
        """The best spot for a label of trace `index`; None if all would be clipped or cover another label."""
        trace, others = self._traces[index], self._ink.copy()
        others[self._cells[index]] -= 1
        least, best = math.inf, None
        for cost, along, gap, (across, down) in _candidates(preferred):
            if cost >= least:
                break
            x, y = trace[int(along * (len(trace) - 1))].tolist()
            corner = x + across * gap, y + down * gap
            left, top = corner[0] + (across - 1) / 2 * width, corner[1] + (down - 1) / 2 * height
            box = Box(left, top, left + width, top + height)
            if left < 0 or top < -HEADROOM or box.right > self._width or box.bottom > self._height:
                continue
            if crossed := _ink_in(self._ink, box, 1):
                cost += CROSSED + crossed
            # Where two lines run together, a label could be either's.
            if cost < least and preferred is not None and _ink_in(others, Box(x, y, x, y), 1):
                cost += SHARED
            if cost < least and preferred is not None and _ink_in(others, box, CROWDING):
                cost += CROWDED
            # Beyond another line, a label would seem to be that line's. A dot lies on one, so its own radius is free.
            clear = GAPS[0] if preferred is None else 0
            start = x + across * clear, y + down * clear
            way = Box(*map(min, start, corner), *map(max, start, corner))
            if cost < least and _ink_in(others, way, 0):
                cost += BEYOND if gap == GAPS[0] else BEYOND / 2
            leaders = [way] if gap > GAPS[0] else []
            if cost < least and not any(own.overlaps(other) for own in (box, *leaders) for other in self._taken):
                least, best = cost, (Spot((x, y), corner, (across, down), bool(leaders)), box, leaders)
        if best is None:
            return None
        spot, box, leaders = best
        self._taken += leaders
        self._taken.append(Box(box.left - 2, box.top - 1, box.right + 2, box.bottom + 1))
        return spot


def _ink_in(ink: np.ndarray, box: Box, margin: int) -> int:
    left, top = max(int(box.left) - margin, 0), max(int(box.top) - margin, 0)
    return int(np.count_nonzero(ink[left : int(box.right) + margin + 1, top : max(int(box.bottom) + margin + 1, 0)]))
