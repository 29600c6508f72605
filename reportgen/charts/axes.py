"""The ranges and tick labels of axes."""

from collections.abc import Callable, Iterable

from reportgen.charts.canvas import Axis


def percent(value: float) -> str:
    return f"{value * 100:.6g}%".replace("-", "−")


def short(value: float) -> str:
    if 1e-6 <= abs(value) < 1e-3:
        return f"{value:.8f}".rstrip("0").replace("-", "−")
    size, suffix = next(((size, suffix) for size, suffix in _SUFFIXES if size <= abs(value) < 1e15), (1, ""))
    return f"{value / size + 0.0:.6g}{suffix}".replace("-", "−")


_SUFFIXES = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")]
SHARE = Axis(0, 1, percent)
BARE = Axis(0, 1, None)


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def spanning(values: Iterable[float | None], text: Callable[[float], str] = short, room: float = 0.0) -> Axis:
    """From the least to the greatest value, with `room` above as a share of the span."""
    present = known(values) or [0.0]
    low, high = min(present), max(present)
    if high - low <= max(abs(high) * 1e-9, 1e-250):
        high = low + (abs(low) or 1)
    return Axis(low, high + room * (high - low), text)
