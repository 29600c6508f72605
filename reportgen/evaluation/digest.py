"""The little of a saved evaluation that a history needs. Reading it skips the curves, points and breakdowns."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from reportgen.evaluation.decisions import Decision, OperatingPoint
from reportgen.evaluation.record import Gate, Reading, Verdict
from reportgen.evaluation.results import Comparison, League
from reportgen.settings.options import Settings
from reportgen.stats.estimate import Estimate, Metrics


class _Size(Struct, frozen=True):
    positives: Estimate


class _Class(Struct, frozen=True):
    metrics: _Size


class _Test(Struct, frozen=True):
    metrics: Metrics


class _Answering(Struct, frozen=True):
    decision: Decision | None


class _Results(Struct, frozen=True):
    kind: Literal["two-classes", "many-classes"]
    test: _Test
    decision: Decision | None = None
    top_of_list: OperatingPoint | None = None
    classes: dict[str, _Class] = {}
    answering: _Answering | None = None

    @property
    def rule(self) -> Decision | None:
        return self.answering.decision if self.answering else self.decision


class _Model(Struct, frozen=True):
    results: _Results


class Digest(Struct, frozen=True):
    """Its fields are those of `Evaluation`."""

    methods: int
    created: datetime
    settings: Settings
    reading: Reading
    models: Annotated[list[_Model], Meta(min_length=1)]
    verdict: Verdict
    gates: list[Gate]
    passed: bool
    league: League | None = None
    comparison: Comparison | None = None

    @property
    def results(self) -> _Results:
        return self.models[0].results
