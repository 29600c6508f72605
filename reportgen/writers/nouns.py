"""The user's words for the cases, with their plural and gender."""

import re
from collections.abc import Callable
from functools import cached_property

from reportgen.story.messages import Message, Number, Text
from reportgen.writers.formats import Formats, name

GENDERS = ("m", "f", "n")


class Noun:
    """Prints as its plural. Called with a number, it counts: `1 customer`, `2,818 customers`.

    It is given as `one`, `one/many` or `one/many/gender`. The language's own words supply what is left out.
    """

    def __init__(self, given: Text, formats: Formats, say: Callable[[Text], str]) -> None:
        self._given, self._formats, self._say = given, formats, say

    @cached_property
    def _parts(self) -> list[str]:
        given = self._say(self._given)
        return [name(part.strip(), 100) for part in given.split("/") if part.strip()] or [given]

    @cached_property
    def _forms(self) -> list[str]:
        return [self._parts[0], *(part for part in self._parts[1:] if part not in GENDERS)]

    @cached_property
    def one(self) -> str:
        return self._forms[0] if self._forms[1:] else self._say(Message("singular_of", word=self._forms[0]))

    @cached_property
    def many(self) -> str:
        return self._forms[1] if self._forms[1:] else self._say(Message("plural_of", word=self._forms[0]))

    @cached_property
    def gender(self) -> str:
        given = [part for part in self._parts[1:] if part in GENDERS]
        return given[0] if given else self._say(Message("gender_of", word=self.one))

    def __str__(self) -> str:
        return self.many

    def __call__(self, number: Number) -> str:
        return f"{self._formats.count(number)} {self.form(number)}"

    def form(self, number: Number) -> str:
        return self.one if self._formats.is_one(number) else self.many

    def by_gender(self, masculine: str, feminine: str, neuter: str | None = None) -> str:
        return {"f": feminine, "n": neuter or masculine}.get(self.gender, masculine)


def english_form(word: str, count: int) -> str:
    """Either form of an English noun -> its form for this count. Of "point of sale", the first word changes."""
    from pluralizer import Pluralizer

    rules = Pluralizer()  # type: ignore[no-untyped-call]
    rules.add_irregular_rule("virus", "viruses")
    head, *rest = re.split(r"(?= (?:of|in|on|for|to|with|who|that) )", word, maxsplit=1)
    before, space, last = head.rpartition(" ")
    if last.isupper() and last.isascii():
        last = last if count == 1 or last.endswith("S") else last + "s"
    elif re.search(r"[A-Za-z]$", last):
        last = rules.pluralize(last, count)
    return "".join([before, space, last, *rest])
