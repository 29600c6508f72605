"""Lines as points on the plot. Lengths are in points, from its top left corner."""

import numpy as np

from reportgen.stats.arrays import Floats

# Finer than a printer or a wide screen shows.
_GRAIN = 0.25


def visible_pieces(points: Floats, size: Floats) -> list[Floats]:
    """The runs of a line that lie on the plot. It breaks at NaN."""
    if ((points >= -1e-6) & (points <= size + 1e-6)).all():
        return [_thinned(points)] if len(points) > 1 else []
    starts, steps = points[:-1], np.diff(points, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Liang and Barsky: the shares of each segment at which it crosses the plot's near and far edges.
        near, far = (-1e-6 - starts) / steps, (size + 1e-6 - starts) / steps
    enters, leaves = np.minimum(near, far).max(axis=1).clip(min=0), np.maximum(near, far).min(axis=1).clip(max=1)
    shown = np.flatnonzero(enters <= leaves)
    if not len(shown):
        return []
    firsts, lasts = (starts[shown] + share[shown, None] * steps[shown] for share in (enters, leaves))
    breaks = np.flatnonzero((np.diff(shown) > 1) | (enters[shown[1:]] > 0)) + 1
    bounds = zip([0, *breaks], [*breaks, len(shown)], strict=True)
    return [_thinned(np.concatenate([firsts[start : start + 1], lasts[start:end]])) for start, end in bounds]


def _thinned(points: Floats) -> Floats:
    """Without the points that lie in the middle of a level or upright run, or on top of the one before."""
    if len(points) < 3:
        return points
    grains = (points / _GRAIN).round()
    moves = grains[1:] != grains[:-1]
    moved = np.flatnonzero(moves.any(axis=1))
    turns = (moves[moved[:-1]] | moves[moved[1:]]).all(axis=1)
    return np.asarray(points[np.concatenate([[0], moved[:-1][turns] + 1, [-1]])])


def traced(pieces: list[Floats]) -> Floats:
    """Points along the pieces, about a point apart."""
    traces = []
    for piece in pieces:
        lengths = np.concatenate([[0], np.hypot(*(piece[1:] - piece[:-1]).T).cumsum()])
        steps = np.arange(0, lengths[-1] + 1)
        traces.append(np.column_stack([np.interp(steps, lengths, along) for along in piece.T]))
    return np.concatenate(traces) if traces else np.empty((0, 2))
