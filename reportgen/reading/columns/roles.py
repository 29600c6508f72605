"""The roles that a table's columns can have, and how to ask where that is unclear."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from reportgen.errors import Question, listed
from reportgen.reading.formats.table import Table
from reportgen.reading.spelling import key, natural_order
from reportgen.settings.options import NONE, Settings, flag

# Class name -> column.
Family = dict[str, str]
# `case`: names a case. `kind`: is only called an id, and may name a shop or a run. `row`: a frame's index.
IdKind = Literal["case", "kind", "row"]


@dataclass(frozen=True)
class ModelColumns:
    """Where one model's output is."""

    score: str | None = None
    class_scores: Family = field(default_factory=dict)
    predicted: str | None = None
    # The scores are the entries 0, 1, 2 of a vector, whose classes are yet to be found.
    by_position: bool = False
    # The classes in the order of that vector, where the file says.
    order: tuple[str, ...] = ()
    # The predicted classes are positions in that vector, whatever the outcomes are.
    predicts_positions: bool = False
    called_confidence: bool = False
    # A saved rule says that the class scores are logits.
    are_logits: bool = False
    # The column that names the class which the score is for.
    scored_class: str | None = None
    # The class that the score's own name says it is for.
    named_class: str | None = None

    @property
    def name(self) -> str:
        """What `--score` calls it."""
        return column_of_entry(self.columns[0]) if self.class_scores else self.columns[0]

    @property
    def ordered_class_scores(self) -> Family:
        """In the order that classes of these names will have, which saves a copy of all their scores."""
        return dict(sorted(self.class_scores.items(), key=lambda entry: natural_order(key(entry[0]))))

    @property
    def scores(self) -> list[str]:
        return [self.score] if self.score else list(self.ordered_class_scores.values())

    @property
    def columns(self) -> list[str]:
        return [column for column in (*self.scores, self.predicted, self.scored_class) if column]


@dataclass(frozen=True)
class Roles:
    label: str | None = None
    models: tuple[ModelColumns, ...] = ()
    baseline: ModelColumns | None = None
    id: tuple[str, ...] = ()
    id_kind: IdKind = "case"
    count: str | None = None
    weight: str | None = None
    # Only in counts made by an engine, where `weight` is already a sum.
    squares: str | None = None
    segment: tuple[str, ...] = ()
    # By option.
    amounts: dict[str, str] = field(default_factory=dict)
    # Unless an option names them, the rest keep their role only if their values bear it out.
    split: str | None = None
    groups: tuple[str, ...] = ()
    fold: str | None = None
    repeat: str | None = None
    model_columns: tuple[str, ...] = ()
    time: str | None = None
    # The cut points of some segments.
    bands: dict[str, list[float]] = field(default_factory=dict)
    # What the names allow to be searched for weak spots, whether or not that was asked for.
    features: tuple[str, ...] = ()

    @property
    def outputs(self) -> list[ModelColumns]:
        return [*self.models, self.baseline] if self.baseline else list(self.models)

    def free(self, table: Table) -> list[str]:
        used = {self.label, self.count, self.weight, self.split, self.fold, self.repeat, self.time}
        used |= {*self.id, *self.segment, *self.amounts.values(), *self.groups, *self.model_columns}
        used |= {column for output in self.outputs for column in output.columns}
        return [column for column in table.columns if column not in used]


def column_of_entry(name: str) -> str:
    """`probability`, of a vector's entry probability[1]."""
    return name.partition("[")[0]


def is_named(given: str | None) -> bool:
    """Whether an option that also takes `none` names a column."""
    return given is not None and given.casefold() != NONE


def named_column(table: Table, settings: Settings, option: str) -> str | None:
    given = getattr(settings, option)
    return table.find(given, flag(option)) if is_named(given) else None


def only(table: Table, candidates: list[str], what: str, option: str, otherwise: str = "") -> str | None:
    if len(candidates) > 1:
        raise Question(
            f"{table.name}: {what} could be in any of {listed(candidates)}. Name one with {flag(option)}{otherwise}.",
            {option: candidates[0]},
        )
    return candidates[0] if candidates else None


def not_found(table: Table, what: str, advice: str, option: str, likelihood: Callable[[str], float]) -> Question:
    """Of hundreds of columns only a few are listed, so the likely ones come first."""
    columns = sorted(table.columns, key=likelihood, reverse=True)
    return Question(
        f"{table.name}: cannot tell which column holds {what}. {advice} The columns are {listed(columns)}.",
        {option: columns[0]} if likelihood(columns[0]) > 0 else {},
    )
