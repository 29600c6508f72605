"""What a story is told in. Nothing here has a language or digits yet: `writers.words.Words.say` gives it both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from reportgen.stats.estimate import Estimate

Number = Estimate | float | None


@dataclass(init=False)
class Message:
    """The macro `key` of templates/words/, with its named values. A value may itself be a `Text`, or a list of them."""

    key: str
    values: dict[str, Any]
    # Said in its place where the words have no such macro.
    fallback: "Message | None"

    def __init__(self, key: str, fallback: "Message | None" = None, /, **values: Any) -> None:
        self.key, self.values, self.fallback = key, values, fallback

    def otherwise(self, fallback: "Message") -> "Message":
        return Message(self.key, fallback, **self.values)


class Quantity(Struct, frozen=True):
    """A number in one of the forms of `writers.formats.Formats.show`."""

    number: Number
    form: str
    # What the reader will compare it with. All get the same digits, and enough of them to differ.
    beside: tuple[Number, ...] = ()


class Interval(Struct, frozen=True):
    """An estimate's range, as in "61% to 68%" or, if `tight`, "61–68%". Empty where it has none."""

    estimate: Estimate
    form: str
    tight: bool = False


class Passage(Struct, frozen=True):
    """Several sentences, as one value of a message."""

    sentences: Sequence["Text"]


# A plain string is the user's own text, such as the name of a class.
Text = Message | Quantity | Interval | Passage | str
# Those that do not apply are None.
Sentences = list[Text | None]


# The messages that give a range in words.
_OF_A_RANGE = ("likely", "either_way_", "gain_range")


def states_a_range(text: object) -> bool:
    if isinstance(text, Message):
        return text.key.startswith(_OF_A_RANGE) or any(map(states_a_range, text.values.values()))
    return isinstance(text, Interval) and text.estimate.low is not None


def keyed(prefix: str, code: str, /, **values: Any) -> Message:
    """The message for one of a family of codes: `keyed("reason", "no-fit")` is the macro `reason_no_fit`."""
    return Message(f"{prefix}_{code.replace('-', '_')}", **values)
