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


Block = Paragraph | Subheading | Charts | Tiles | Pictures | Remarks | Entries | Table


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
