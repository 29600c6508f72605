"""A figure with its interval: what every statistic gives."""

from msgspec import Struct


class Estimate(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value with its 95% interval where one is known, or the code of the reason why it is undefined."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @property
    def number(self) -> float:
        """The value for arithmetic: NaN where undefined, which fails every comparison."""
        return float("nan") if self.value is None else self.value

    @property
    def bounds(self) -> tuple[float, float]:
        return (float("nan"), float("nan")) if self.low is None or self.high is None else (self.low, self.high)

    def rescaled(self, factor: float, offset: float = 0.0) -> "Estimate":
        value, low, high = (
            None if each is None else each * factor + offset for each in (self.value, self.low, self.high)
        )
        return Estimate(value, *((low, high) if factor >= 0 else (high, low)), self.reason)


Metrics = dict[str, Estimate]
Series = list[float | None]
Values = dict[str, float | None]
