"""Checked columns with the classes settled: what reading hands to analysis."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from reportgen.evaluation.record import Reading
from reportgen.stats.arrays import Booleans, Floats, Integers


class Labels(NamedTuple):
    """Each row's index into `names`; -1 where it has none."""

    codes: Integers
    names: list[str]


@dataclass(frozen=True)
class ByRow:
    """A record whose arrays each have an entry for every row."""

    def take(self, chosen: Any) -> Self:
        """Only these rows, given as a mask, as indexes or as a slice."""
        return replace(self, **{item.name: _taken(getattr(self, item.name), chosen) for item in fields(self)})


@dataclass(frozen=True)
class Feature(ByRow):
    """A column that is searched for weak spots: its frequent `values`, or a number's ranges between `edges`.

    After those, one code stands for all other values, and the last one for none.
    """

    codes: Integers
    values: tuple[str, ...] = ()
    edges: tuple[float, ...] = ()

    @property
    def levels(self) -> int:
        return max(len(self.values), len(self.edges)) + 2


def _taken(value: Any, chosen: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value[..., chosen]
    if isinstance(value, ByRow):
        return value.take(chosen)
    if isinstance(value, Labels):
        return Labels(value.codes[chosen], value.names)
    if isinstance(value, dict):
        return {name: _taken(each, chosen) for name, each in value.items()}
    return value


@dataclass(frozen=True)
class Rows(ByRow):
    """One model's predictions on one set of rows. Models that scored the same rows share the other arrays.

    For two classes, `outcome` and `predicted` are true where positive. For more, they index the classes, and a
    prediction that is no class is -1. Between two classes, such a prediction is the wrong one.
    """

    outcome: Any
    # One score per row, as the file has it whatever its direction; for many classes, one row of scores per class.
    score: Floats | None = None
    predicted: Any = None
    # For many classes without a score for each: how sure the model is of `predicted`.
    confidence: Floats | None = None
    count: Floats | None = None
    # Sampling weights and their squares, each summed over the rows that a row stands for.
    weight: Floats | None = None
    squares: Floats | None = None
    # Rows that belong together share a number from 0 up, which does not depend on the order of the rows.
    # In a repeated cross-validation, the rows of one case belong together.
    groups: Integers | None = None
    # Where a person or case has several rows: a number from 0 up for each. A site or shop is no such case.
    people: Integers | None = None
    # How many times each case occurs.
    repeats: int = 1
    # Numbered from 0, and each repeat's folds have numbers of their own.
    folds: Integers | None = None
    # The names are in order of time, such as 2026-09, 2026-Q3 and 2026-W37. Every row has a period.
    periods: Labels | None = None
    # By option (`cost_fn`), for those that name a column. Each is known, finite and not negative.
    amounts: dict[str, Floats] = field(default_factory=dict)
    segments: dict[str, Labels | Floats] = field(default_factory=dict)

    @property
    def mass(self) -> Floats | None:
        """What each row counts for, before allowing for repeats; None where that is 1."""
        return self.count if self.weight is None else self.weight

    @property
    def are_bare(self) -> bool:
        """Whether a row is nothing but an outcome and a score."""
        others = (getattr(self, item.name) for item in fields(self) if item.name not in ("outcome", "score", "repeats"))
        return not any(each is not None and len(each) for each in others)

    @property
    def size(self) -> float:
        """The number of rows, of one repeat."""
        return float(len(self.outcome) if self.count is None else self.count.sum()) / self.repeats


@dataclass(frozen=True)
class ModelRows:
    name: str
    test: Rows
    train: Rows | None = None
    validation: Rows | None = None


@dataclass(frozen=True)
class Predictions:
    reading: Reading
    # One or more, with distinct names. Their test rows are the same cases in the same order.
    candidates: list[ModelRows]
    baseline: ModelRows | None = None
    # The baseline's test rows are those cases too or, where it lacks a few, those that `scored_by_baseline` marks.
    paired: bool = False
    scored_by_baseline: Booleans | None = None
    # By column, for the candidates' test rows.
    features: dict[str, Feature] = field(default_factory=dict)
    # Sentences for the terminal alone, as they quote cells.
    asides: tuple[str, ...] = ()
