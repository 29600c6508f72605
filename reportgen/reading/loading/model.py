"""One model's part of one input, as it was read: the classes are not settled yet, and no row is left out."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reportgen.evaluation.record import Source
from reportgen.reading.columns.roles import ModelColumns, Roles
from reportgen.reading.predictions import ByRow, Feature, Labels
from reportgen.reading.values.categories import Categories
from reportgen.reading.values.dates import Dates
from reportgen.reading.values.ids import Ids
from reportgen.stats.arrays import Booleans, Floats


@dataclass(frozen=True)
class Origin:
    """What holds for a whole input."""

    name: str
    source: Source
    roles: Roles
    # The outcome's column, which may be in another file.
    label: str
    remarks: tuple[str, ...] = ()
    unused_outcomes: int = 0
    # A column whose rows belong together, which an engine's counts could not carry.
    ignored_group: str | None = None
    # The outcomes are codes, to which `--classes` gave names.
    has_named_codes: bool = False

    def remarking(self, *remarks: str) -> "Origin":
        return replace(self, remarks=self.remarks + remarks)


@dataclass(frozen=True)
class Cases(ByRow):
    """All that an input says about its rows, but for what the models make of them."""

    outcome: Categories
    # Where outcomes were joined from another file: the rows that it lacks.
    unmatched: Booleans | None = None
    # With the keys train, validation and test.
    parts: Categories | None = None
    count: Floats | None = None
    weight: Floats | None = None
    squares: Floats | None = None
    ids: Ids | None = None
    # By column: those that could say which rows belong together.
    groups: dict[str, Ids] = field(default_factory=dict)
    fold: Labels | None = None
    repeat: Labels | None = None
    dates: Dates | None = None
    amounts: dict[str, Floats] = field(default_factory=dict)
    segments: dict[str, Labels | Floats] = field(default_factory=dict)
    features: dict[str, Feature] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.outcome.codes)

    def mass(self) -> Floats | None:
        """What each row counts for; None where that is 1. An engine's weights are sums already."""
        if self.weight is None or self.count is None or self.squares is not None:
            return self.count if self.weight is None else self.weight
        return self.count * self.weight

    def number_of(self, rows: Booleans) -> float:
        """How many observed rows these stand for."""
        return float(np.count_nonzero(rows) if self.count is None else np.nan_to_num(self.count[rows], nan=1).sum())


@dataclass(frozen=True)
class Outputs(ByRow):
    columns: ModelColumns
    score: Floats | None = None
    # A row of scores for each of `classes`.
    class_scores: Floats | None = None
    classes: tuple[str, ...] = ()
    predicted: Categories | None = None
    # The class that `score` is for, where the file says.
    scored_class: str | None = None

    @cached_property
    def are_given(self) -> Booleans:
        if self.class_scores is not None:
            return np.asarray(~np.isnan(self.class_scores.sum(axis=0)))
        if self.score is not None:
            return ~np.isnan(self.score)
        assert self.predicted
        return self.predicted.codes >= 0


@dataclass(frozen=True)
class Model(ByRow):
    # Within its input; None for an input's only model.
    name: str | None
    origin: Origin
    cases: Cases
    outputs: Outputs

    @cached_property
    def complete(self) -> Booleans:
        """The rows with both an outcome and a prediction."""
        complete = (self.cases.outcome.codes >= 0) & self.outputs.are_given
        for masses in (self.cases.count, self.cases.weight):
            if masses is not None:
                complete &= masses != 0
        return complete

    @cached_property
    def observed(self) -> dict[str, str]:
        """Key -> name of the outcomes of those rows."""
        return self.cases.outcome.present(self.complete)
