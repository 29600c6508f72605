"""Finds a free spot for each label beside its line, whatever the data. All lengths are in points."""

from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats

ANCHORS = 30
GAPS = (3.5, 9, 20, 38)
SIDES = np.array([(1, -1), (-1, 1), (1, 1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)])
# Another line this near makes it unclear which one is meant.
CROWDING = 5


class Spot(NamedTuple):
    anchor: Floats
    corner: Floats
    side: Floats
    needs_leader: bool


def along(points: Floats, count: int) -> Floats:
    """Evenly spaced points on a path."""
    lengths = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    steps = np.linspace(0, lengths[-1], count)
    return np.column_stack([np.interp(steps, lengths, points[:, axis]) for axis in (0, 1)])


class Placer:
    def __init__(self, width: float, height: float, paths: list[Floats]) -> None:
        self._size = np.array([int(width), int(height)])
        self._traces = [self._within(along(path, 900)) for path in paths]
        self._ink = self._summed(self._traces)
        self._taken: list[Floats] = []

    def _within(self, points: Floats) -> Floats:
        return np.asarray(points[((points >= -1) & (points <= self._size + 1)).all(axis=1)])

    def _summed(self, traces: list[Floats]) -> Floats:
        """A summed-area table of the inked points, which makes the ink in any box four look-ups."""
        grid = np.zeros(self._size + 2, dtype=np.int32)
        for trace in traces:
            grid[tuple((np.clip(trace, 0, self._size).astype(int) + 1).T)] = 1
        return grid.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)

    def _ink_in(self, table: Floats, low: Floats, high: Floats) -> Floats:
        (x0, y0), (x1, y1) = (np.clip(edge, 0, self._size + 1).astype(int).T for edge in (low, high + 1))
        return np.asarray(table[x1, y1] - table[x0, y1] - table[x1, y0] + table[x0, y0])

    def block(self, centre: Floats, radius: float) -> None:
        self._taken.append(np.array([centre - radius, centre + radius]))

    def place(self, path: int, size: tuple[float, float], preferred: float) -> Spot | None:
        """`preferred` is how far along the path the label would best stand. None if the path is out of view."""
        trace = self._traces[path]
        if not len(trace):
            return None
        fractions = np.linspace(0.02, 0.98, ANCHORS)
        at, gap, side = (grid.ravel() for grid in np.meshgrid(fractions, GAPS, np.arange(len(SIDES)), indexing="ij"))
        anchors, sides = trace[(at * (len(trace) - 1)).astype(int)], SIDES[side]
        corners = anchors + sides * gap[:, None]
        low = corners + (sides - 1) / 2 * size
        high = low + size
        others = self._summed([each for index, each in enumerate(self._traces) if index != path])
        cost = 1.2 * gap + 25 * np.abs(at - preferred) + 0.1 * side
        crossed = self._ink_in(self._ink, low - 1.5, high + 1.5)
        cost += 200 * (crossed > 0) + crossed + 14 * (self._ink_in(others, low - CROWDING, high + CROWDING) > 0)
        # Beyond another line, a label would seem to be that line's.
        is_dot = bool((trace[0] == trace[-1]).all())
        start = anchors + sides * GAPS[0] * is_dot
        beyond = self._ink_in(others, np.minimum(start, corners) - 1, np.maximum(start, corners) + 1) > 0
        cost += np.where(beyond, np.where(gap < GAPS[1], 30, 12), 0)
        cost += 10_000 * ((low < 0) | (high > np.add(self._size, (0, 4)))).any(axis=1)
        for taken_low, taken_high in self._taken:
            cost += 5_000 * ((low < taken_high) & (high > taken_low)).all(axis=1)
        best = int(np.argmin(cost))
        self._taken.append(np.array([low[best] - 1, high[best] + 1]))
        return Spot(anchors[best], corners[best], sides[best], bool(gap[best] > GAPS[0]))
