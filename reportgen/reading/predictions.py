"""Checked columns with the classes settled: what reading hands to analysis."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from reportgen.evaluation.record import Reading
from reportgen.stats.arrays import Floats, Integers


class Grouping(NamedTuple):
    """Each row's index into `names`; -1 where it has none."""

    codes: Integers
    names: list[str]


@dataclass(frozen=True)
class Rows:
    """For two classes, `outcome` and `predicted` are true where positive; for more, they index the classes."""

    outcome: Any
    # One score per row, or for several classes one row of scores per class.
    score: Floats | None = None
    predicted: Any = None
    count: Floats | None = None
    # Sampling weights and their squares, each summed over the rows that a row stands for.
    weight: Floats | None = None
    squares: Floats | None = None
    segments: dict[str, Grouping | Floats] = field(default_factory=dict)

    @property
    def mass(self) -> Floats | None:
        return self.count if self.weight is None else self.weight

    @property
    def size(self) -> float:
        return float(len(self.outcome) if self.count is None else self.count.sum())

    def take(self, chosen: Any) -> Self:
        arrays = {
            item.name: value[..., chosen]
            for item in fields(self)
            if isinstance(value := getattr(self, item.name), np.ndarray)
        }
        segments = {
            name: Grouping(values.codes[chosen], values.names) if isinstance(values, Grouping) else values[chosen]
            for name, values in self.segments.items()
        }
        return replace(self, **arrays, segments=segments)


@dataclass(frozen=True)
class Predictions:
    reading: Reading
    test: Rows
    train: Rows | None = None
    validation: Rows | None = None
    baseline: Rows | None = None
    # The baseline's rows are the test rows, in the same order.
    paired: bool = False
