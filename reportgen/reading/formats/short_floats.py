"""Floats of 16 and 32 bits, as the numbers that they stand for.

The 32-bit 0.7 is 0.699999988 when it is simply widened, and would fall under a threshold of 0.7. A text file holds its
shortest decimal, 0.7, and every format must give the same list.
"""

from typing import Any

import numpy as np

from reportgen.stats.arrays import Floats

# A 32-bit float needs at most nine digits. Rounding to six also finds any shorter form.
FEWEST_DIGITS, MOST_DIGITS = 6, 9
# These are exact as doubles, so dividing by one gives the very double that the decimal is read as.
_POWERS = np.array([float(10**power) for power in range(23)])
_SMALLEST, _LARGEST = 1e-13, 1e5
# So many stay in the processor's cache.
AT_A_TIME = 1 << 14


def as_printed(values: Any) -> Floats:
    doubles, sizes = values.astype(np.float64), np.abs(values)
    by_text = np.isfinite(values) & (values != 0)
    if values.dtype == np.float32:
        by_text &= (sizes < _SMALLEST) | (sizes > _LARGEST)
        for start in range(0, len(values), AT_A_TIME):
            doubles[start : start + AT_A_TIME] = _shortest(values[start : start + AT_A_TIME])
    distinct, positions = np.unique(values[by_text], return_inverse=True)
    doubles[by_text] = distinct.astype(str).astype(np.float64)[positions]
    return np.asarray(doubles)


def _shortest(values: Any) -> Floats:
    """Right for sizes from the smallest to the largest, for zero, and for what is not finite."""
    exact = values.astype(np.float64)
    sizes = np.fmin(np.fmax(np.abs(exact), _SMALLEST), _LARGEST)
    scale = _POWERS.take(MOST_DIGITS - 1 - np.floor(np.log10(sizes)).astype(np.intp))
    shortest = np.rint(exact * scale) / scale
    for _ in range(MOST_DIGITS - FEWEST_DIGITS):
        scale /= 10
        rounded = np.rint(exact * scale) / scale
        shortest = np.where(rounded.astype(np.float32) == values, rounded, shortest)
    return np.asarray(shortest)
