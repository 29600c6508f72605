"""Array types, and the few array operations that the statistics share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]
# A formula's argument: one number, or an array with one for each threshold or random draw.
Numbers = Any

SEED = 20_240_101


def ratio(top: Numbers, bottom: Numbers) -> Numbers:
    """Division in which 0/0 is NaN, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.true_divide(top, bottom)


def plain(value: Numbers) -> float | None:
    return float(value) if np.isfinite(value) else None


def series(values: Numbers) -> list[float | None]:
    return [value if finite else None for value, finite in zip(values.tolist(), np.isfinite(values), strict=True)]


def summable(values: Floats, rounding: Any = np.rint) -> Floats:
    """Round to the finest binary grid on which every partial sum is exact, so that order cannot change a total."""
    bound = float(np.abs(values).max(initial=0)) * len(values)
    if bound == 0:
        return values
    _, exponent = np.frexp(bound)
    return np.asarray(np.ldexp(rounding(np.ldexp(values, 52 - exponent)), exponent - 52))


def running_total(values: Numbers) -> Floats:
    """Cumulative sums after a leading zero."""
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return totals
