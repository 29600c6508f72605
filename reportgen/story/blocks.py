"""What a section is made of. templates/parts.html has a macro for each kind of block, named by its `kind`."""

from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct

from reportgen.charts.model import Chart
from reportgen.evaluation.record import Evaluation
from reportgen.story.charts import chart_of
from reportgen.story.messages import Message, Text
from reportgen.story.pictures import Picture
from reportgen.story.remarks import Remark
from reportgen.story.tables import Table


class Paragraph(Struct, frozen=True):
    kind: ClassVar = "paragraph"
    sentences: Sequence[Text]
    look: Literal["", "small", "notice"] = ""
    # Set in bold before the sentences.
    opening: Text | None = None


class Subheading(Struct, frozen=True):
    kind: ClassVar = "subheading"
    text: Text


class Charts(Struct, frozen=True):
    """One wide chart, or half-width ones side by side."""

    kind: ClassVar = "charts"
    charts: list[Chart]
    title: Text | None = None
    on_paper: bool = True


class Tile(NamedTuple):
    chart: Chart
    name: str
    caption: Message


class Tiles(Struct, frozen=True):
    kind: ClassVar = "tiles"
    tiles: list[Tile]


class Pictures(Struct, frozen=True):
    kind: ClassVar = "pictures"
    pictures: list[Picture]


class Remarks(Struct, frozen=True):
    kind: ClassVar = "remarks"
    remarks: list[Remark]
    title: Text | None = None


class Entry(NamedTuple):
    term: Text
    sentences: Sequence[Text]
    note: Text | None = None


class Entries(Struct, frozen=True):
    kind: ClassVar = "entries"
    entries: list[Entry]


class Points(Struct, frozen=True):
    """A list, each of whose points is a sentence or two."""

    kind: ClassVar = "points"
    points: list[Text]


class KeyFigure(NamedTuple):
    value: Text
    meaning: Text
    # Its range, and what it would be without a model.
    context: Text


class Opening(Struct, frozen=True):
    """The head of page one. In a report without that page, it is `brief`: the title and the headline."""

    kind: ClassVar = "opening"
    title: Text
    tested_on: Text
    headline: Text
    lead: Text
    figures: list[KeyFigure]
    # `go`, `doubt` or `stop`.
    stance: str
    # As a data URL.
    logo: str | None
    brief: bool


class Closing(Struct, frozen=True):
    """The foot of page one."""

    kind: ClassVar = "closing"
    data_team: Sequence[Text]
    small_print: Text
    # How many cautions and targets had to go to the next page.
    carried_over: int = 0


Block = Opening | Closing | Points | Paragraph | Subheading | Charts | Tiles | Pictures | Remarks | Entries | Table


class Section(NamedTuple):
    """The reader's question, a heading that answers it, and the evidence.

    templates/section.html lays it out, unless there is a sections/NAME.html.
    """

    name: str
    heading: Message
    blocks: Sequence[Block | None]

    @property
    def question(self) -> Message:
        return Message(f"question_{self.name}")

    def for_paper(self) -> "Section":
        """Without the charts that only a screen has room for."""
        kept = [block for block in self.blocks if not isinstance(block, Charts) or block.on_paper]
        return self._replace(blocks=kept)


def charts(evaluation: Evaluation, *kinds: str, title: Text | None = None, on_paper: bool = True) -> Charts | None:
    """Those that this evaluation has the data for."""
    drawn = [chart for kind in kinds if (chart := chart_of(evaluation, kind))]
    return Charts(drawn, title, on_paper) if drawn else None


def paragraph(*sentences: Text | None, look: Literal["", "small", "notice"] = "") -> Paragraph | None:
    """Of the sentences that apply."""
    said = [sentence for sentence in sentences if sentence]
    return Paragraph(said, look) if said else None
