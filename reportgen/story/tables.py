"""Tables as data, and the cells that many of them share."""

from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct

from reportgen.stats.estimate import Estimate
from reportgen.story.messages import Interval, Message, Number, Quantity, Text

Trait = Literal[
    # The four cells of two classes, in large type; and a matrix of many.
    "four-cells", "many-cells",
    # It has so many columns that it is set closely.
    "wide",
    # A cell's note, such as a range, stands under its value.
    "notes-below",
    # It may run over several pages; a reader may want its rows in another order.
    "long", "sortable",
    # It lists measures; it has a bar in each row; it is to be filled in by hand.
    "measures", "bars", "form",
]  # fmt: skip


class Column(NamedTuple):
    title: Text
    # In percent. Columns without one share the rest.
    width: int | None = None
    # Words, which wrap and stand to the left; numbers do neither.
    words: bool = False


class Bar(NamedTuple):
    """A share with its range, in percent of the bar's length."""

    low: float
    value: float
    length: float


class Cell(NamedTuple):
    text: Text | None = None
    note: Text | None = None
    look: Literal["", "key-value", "marked", "right", "wrong"] = ""
    bar: Bar | None = None


class Row(NamedTuple):
    heading: Text
    cells: Sequence[Cell]
    note: Text | None = None
    chosen: bool = False
    # A screen has room for every row of a long table; paper gets the ones that matter most.
    on_paper: bool = True
    # A relative URL, to which the heading leads.
    link: str | None = None


class Table(Struct, frozen=True):
    kind: ClassVar = "table"
    label: Text
    # The first is that of the rows' headings.
    columns: Sequence[Column]
    rows: Sequence[Row]
    traits: tuple[Trait, ...] = ()
    # Whether the label stands above it as a heading.
    titled: bool = False
    notes: Sequence[Text] = ()

    @property
    def paper_rows(self) -> list[Row]:
        return [row for row in self.rows if row.on_paper]

    @property
    def paper_notes(self) -> list[Text]:
        shown, every = len(self.paper_rows), len(self.rows)
        return [*self.notes, Message("table_is_cut", shown=shown, rows=every)] if shown < every else list(self.notes)


def column(key: str, width: int | None = None, *, words: bool = False) -> Column:
    return Column(Message(f"column_{key}"), width, words)


def number(value: Number, form: str, beside: Sequence[Number] = ()) -> Cell:
    return Cell(Quantity(value, form, tuple(beside)))


def ranged(estimate: Estimate, form: str, *, marked: bool = False, bar: bool = False) -> Cell:
    """A value, with its range in small type."""
    span = Interval(estimate, form, tight=True) if estimate.low is not None else None
    return Cell(Quantity(estimate, form), span, "marked" if marked else "", bar_of(estimate) if bar else None)


def bar_of(share: Estimate) -> Bar | None:
    if share.value is None:
        return None
    low, high = (share.value, share.value) if share.low is None else share.bounds
    return Bar(*(round(100 * each, 1) for each in (low, share.value, high - low)))
