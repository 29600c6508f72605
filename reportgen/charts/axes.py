"""The ranges of axes, and the round values at which they get a tick."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.charts.model import Axis, Text, Values
from reportgen.stats.arrays import Floats

# Far outside its axis, a point only needs to be out of view.
_FAR = 1e4


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def spanning(title: Text, values: Iterable[float | None], form: str, above: float = 0, below: float = 0) -> Axis:
    """From the least to the greatest value, with room `above` and `below` as shares of the span."""
    present = known(values) or [0.0]
    low, high = min(present), max(present)
    if high - low <= max(abs(high) * 1e-9, 1e-250):
        high = low + (abs(low) or 1)
    return Axis(title, low - below * (high - low), high + above * (high - low), form)


def listing(title: Text, names: Sequence[str], form: str = "name") -> Axis:
    return Axis(title, -0.5, len(names) - 0.5, form, names=names)


def shares_along(axis: Axis, values: Values) -> Floats:
    """How far along the axis the values lie, from 0 to 1; NaN for None."""
    scaled = np.array([axis.low, axis.high, *values], dtype=np.float64)
    if axis.logarithmic:
        scaled = np.log10(np.maximum(scaled, axis.low / 10))
    # Halved, as the span between two finite numbers can overflow.
    scaled /= 2
    with np.errstate(over="ignore"):
        return np.asarray(((scaled[2:] - scaled[0]) / (scaled[1] - scaled[0])).clip(-_FAR, _FAR))


def round_values(axis: Axis, most: int) -> list[float]:
    """The ticks that cut the axis into at most `most` steps."""
    if axis.logarithmic:
        first, last = math.ceil(math.log10(axis.low) - 1e-9), math.floor(math.log10(axis.high) + 1e-9)
        if last > first:
            return [10.0**power for power in range(last, first - 1, -math.ceil((last - first) / most))][::-1]
    if (axis.low, axis.high) == (0, 1):
        most = min(most, 4)
    least_step = (axis.high / most - axis.low / most) * (1 - 1e-9)
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= least_step)
    if axis.form == "count" and axis.high - axis.low >= 1:
        step = 5 if step == 2.5 else max(step, 1)
    multiples = range(math.ceil(axis.low / step - 1e-9), math.floor(axis.high / step + 1e-9) + 1)
    return [float(f"{multiple * step:.14g}") for multiple in multiples] or [axis.low]
