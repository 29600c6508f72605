"""Whether two sets of cases are spread alike."""

import numpy as np

from reportgen.evaluation.results import Drift
from reportgen.stats.arrays import Floats
from reportgen.stats.capture import stop_within
from reportgen.stats.intervals import boundary, chi_square_p
from reportgen.stats.measuring import Basis
from reportgen.stats.sweep import Sweep, effective_size

BINS = 10
CASES_PER_BIN = 10
SIGNIFICANCE = 0.025


def score_drift(reference: Sweep, other: Sweep) -> Drift:
    """Over the reference's deciles, or fewer bins where cases are few."""
    sizes = [effective_size(sweep.total, sweep.tp_squares[-1] + sweep.fp_squares[-1]) for sweep in (reference, other)]
    bins = int(np.clip(min(sizes) / CASES_PER_BIN, 2, BINS))
    stops = {max(stop_within(reference, Basis(), reference.total * part / bins), 1) for part in range(1, bins)}
    edges = [reference.scores[stop - 1] for stop in sorted(stops)]
    shares = [
        np.diff(sweep.cells(sweep.stops_at(edges)).flagged, prepend=0, append=sweep.total) / sweep.total
        for sweep in (reference, other)
    ]
    return stability(shares, sizes)


def stability(shares: list[Floats], sizes: list[float]) -> Drift:
    """The population stability index, and what chance alone seldom exceeds (Yurdakul and Naranjo 2020)."""
    used = (shares[0] > 0) | (shares[1] > 0)
    # Half a case in each bin keeps an empty one from giving infinity.
    first, second = (
        (share[used] * size + 0.5) / (size + 0.5 * used.sum()) for share, size in zip(shares, sizes, strict=True)
    )
    degrees = int(np.clip(used.sum() - 1, 1, 200))
    critical = boundary(0, 1000, lambda statistic: chi_square_p(statistic, degrees) > SIGNIFICANCE)
    return Drift(float(np.sum((first - second) * np.log(first / second))), critical * sum(1 / size for size in sizes))
