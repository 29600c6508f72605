"""A finding, a target or an assumption, as the reader meets it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from reportgen.story.messages import Message, Text

Tone = Literal["critical", "caution", "note", "sound"]


class Remark(NamedTuple):
    tone: Tone
    tag: Message
    title: Text
    body: Sequence[Text]
