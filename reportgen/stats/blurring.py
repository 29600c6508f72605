"""Money along a list, told so that no one case's amount can be read from it.

Each sum of amounts is exact only at anchors that lie at least five priced cases apart, and runs straight between them.
"""

from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, ratio, running_total
from reportgen.stats.sweep import OVER_POSITIVES, Sums, Sweep, distinct

FEWEST_AMOUNTS = 5
# A longer sweep has its anchors among about this many cuts, which crowd towards the top of the list.
MOST_CUTS = 40_000
_AMOUNTS = ("won", "spent", "lost")


class Blur(NamedTuple):
    # By sum of amounts: the count of its class at each anchor, and the sum there.
    anchors: dict[str, tuple[Floats, Floats]]

    def __call__(self, sums: Sums) -> Sums:
        """The counts stay exact."""
        return sums | {name: np.interp(sums[_count_of(name)], *anchors) for name, anchors in self.anchors.items()}


def _count_of(name: str) -> str:
    return "tp" if name in OVER_POSITIVES else "fp"


def blur_of(sweep: Sweep, exact: Sums | None) -> Blur:
    """`exact` is the rule whose own money is told, if it lies on this sweep."""
    if "won" not in sweep.running:
        return Blur({})
    cuts = sweep.spread_cuts(MOST_CUTS)
    if len(cuts) <= sweep.last:
        cuts = distinct(np.append(cuts, np.geomspace(1, sweep.last, MOST_CUTS // 2).astype(cuts.dtype)))
    return blur_along(sweep.sums(cuts), exact)


def blur_along(running: Sums, exact: Sums | None) -> Blur:
    """`running` has each sum for ever longer lists, from nobody to everyone."""
    return Blur({name: _anchors(running, name, exact) for name in _AMOUNTS if name in running})


def _anchors(running: Sums, name: str, exact: Sums | None) -> tuple[Floats, Floats]:
    count = _count_of(name)
    counts, amounts = running[count], running[name]
    cases = np.diff(counts)
    if f"{count}_squares" in running:
        cases = np.nan_to_num(cases * ratio(cases, np.diff(running[f"{count}_squares"])), posinf=0)
    priced = running_total(cases * (np.diff(amounts) > 0)) + 1e-9
    # A cut is kept only if it is far enough from the last candidate, and so from the last one that was kept.
    candidates = np.flatnonzero(np.diff(priced // FEWEST_AMOUNTS, prepend=-1))
    kept = candidates[1:][np.diff(priced[candidates]) > FEWEST_AMOUNTS - 1e-6]
    fixed = [(0.0, 0.0), (counts[-1], amounts[-1]), *([(exact[count], exact[name])] if exact else [])]
    for place, _ in fixed:
        kept = kept[np.abs(priced[kept] - np.interp(place, counts, priced)) > FEWEST_AMOUNTS - 1e-6]
    places, sums = np.concatenate([np.array(fixed).T, [counts[kept], amounts[kept]]], axis=1)
    order = np.argsort(places, kind="stable")
    return places[order], sums[order]
