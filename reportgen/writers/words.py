"""Says a story's messages and numbers in one language, as plain text. Each format escapes that in its own way."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
from babel import Locale, UnknownLocaleError

from reportgen.errors import InputError, quoted
from reportgen.stats.estimate import Estimate
from reportgen.story.messages import Interval, Message, Number, Passage, Quantity, Text
from reportgen.story.terms import short_names
from reportgen.support.text import visible
from reportgen.writers.environment import environment_for, template_errors
from reportgen.writers.formats import Formats, name
from reportgen.writers.nouns import Noun
from reportgen.writers.phrasebook import Phrasebook

_SPACES = re.compile(r"[ \n]+")
# What an empty value leaves at the end of a clause.
_STRAY_SPACE = re.compile(r" (?=[.,;](?: |$))")
_PERIOD = re.compile(r"(?P<year>\d{4})-(?:(?P<month>\d\d)(?P<day>-\d\d)?|(?P<unit>[QW])(?P<number>\d+))")


class Words:
    """`words.say(Message("key", a=1))`, or for short `words("key", a=1)`; in a template, `words.key(1)`.

    `given_nouns` are the user's, by `case`, `positive` and `negative`. Every macro and template sees `names`.
    """

    def __init__(
        self,
        language: str = "en",
        overrides: Path | None = None,
        *,
        currency: str | None = None,
        fractional: bool = False,
        given_nouns: dict[str, str | None] | None = None,
        names: dict[str, Any] | None = None,
    ) -> None:
        try:
            locale = Locale.parse(language.replace("-", "_"))
        except (UnknownLocaleError, ValueError):
            raise InputError(f"--language needs a code such as en, de or pt_BR, not {quoted(language)}.") from None
        self.overrides = overrides
        # As HTML and PDF name it: de-CH.
        self.language = str(locale).replace("_", "-")
        self.formats = Formats(locale, name(currency or ""), fractional)
        given = given_nouns or {}
        others = "noun_other" if given.get("positive") else "noun_negative"
        self.context: dict[str, Any] = (names or {}) | {
            "words": self,
            "formats": self.formats,
            "language": self.language,
            "cases": Noun(given.get("case") or Message("noun_case"), self.formats, self.say),
            "positives": Noun(given.get("positive") or Message("noun_positive"), self.formats, self.say),
            "negatives": Noun(given.get("negative") or Message(others), self.formats, self.say),
        }
        self._phrasebook = Phrasebook(str(locale), overrides, self.context)

    def __call__(self, key: str, /, **values: Any) -> str:
        """A macro takes the values that it names, so a team's own may leave some out."""
        with template_errors(self.overrides):
            phrase = self._phrasebook.find(key)
            if phrase is None:
                raise KeyError(f"templates/words/ has no macro {key}")
            taken = {each: self._said(values[each]) for each in phrase.parameters if each in values}
            return _STRAY_SPACE.sub("", _SPACES.sub(" ", phrase.render(**taken)).strip(" "))

    def __getattr__(self, key: str) -> Callable[..., str]:
        phrase = None if key.startswith("_") else self._phrasebook.find(key)
        if phrase is None:
            raise AttributeError(key)
        return lambda *given, **named: self(key, **dict(zip(phrase.parameters, given, strict=False)), **named)

    def has(self, key: str) -> bool:
        with template_errors(self.overrides):
            return self._phrasebook.find(key) is not None

    def say(self, text: Text | Sequence[Text] | None) -> str:
        """Several texts are sentences, which follow one another."""
        match text:
            case Message(key=key, fallback=Message() as fallback) if not self.has(key):
                return self.say(fallback)
            case Message():
                return self(text.key, **text.values)
            case Quantity():
                return self.formats.show(text.number, text.form, text.beside)
            case Interval():
                return self.span(text.estimate, text.form, "–" if text.tight else None)
            case Passage():
                return self.say(text.sentences)
            case str():
                return name(text, 10_000)
        return " ".join(filter(None, map(self.say, text or ())))

    def render(self, template: str, /, **context: Any) -> str:
        """An HTML template escapes what it prints, and says a `Text` by itself."""
        with template_errors(self.overrides):
            return self.template(template).render(self.context, **context)

    def template(self, template: str) -> jinja2.Template:
        return self._environments[template.endswith(".html")].get_template(template)

    def span(self, estimate: Estimate, form: str, joiner: str | None = None) -> str:
        """An estimate's range, or nothing where it has none."""
        ends = self.formats.ends(estimate, form)
        if ends is None:
            return ""
        low, high = ends
        if joiner is None or low.startswith("−"):
            return self("from_to", low=low, high=high)
        return joiner.join([low.removesuffix(self.formats.with_percent_sign("")), high])

    def quote(self, text: object, length: int = 48) -> str:
        return self("quoted", text=name(text, length))

    def agree(self, number: Number, one: str, many: str) -> str:
        return one if self.formats.is_one(number) else many

    def listing(self, items: Sequence[Text]) -> str:
        from babel.lists import format_list

        return format_list([self.say(each) for each in items], locale=self.formats.locale)

    def names(self, names: Sequence[str], most: int = 4) -> str:
        """The user's names in quotes, and how many more there are."""
        short = short_names(names[:most])
        shown: list[Text] = [self.quote(short[each], 200) for each in names[:most]]
        return self.listing([*shown, Message("more", number=len(names) - most)] if names[most:] else shown)

    def period(self, period: str, short: bool = False) -> str:
        """2026-09 -> September 2026; likewise days, weeks, quarters, and several together (2026-08..2026-09)."""
        first, merged, last = period.partition("..")
        if merged:
            return self("from_to", low=self.period(first, short), high=self.period(last, short))
        parts = _PERIOD.fullmatch(period)
        if parts is None:
            return name(period)
        if parts["unit"]:
            return self({"Q": "quarter", "W": "week"}[parts["unit"]], year=parts["year"], number=int(parts["number"]))
        if parts["day"]:
            return self.formats.date(period, "medium" if short else "long")
        return self.formats.month(int(parts["year"]), int(parts["month"]), short)

    @cached_property
    def _environments(self) -> dict[bool, jinja2.Environment]:
        return {html: environment_for(self.overrides, html=html) for html in (True, False)}

    def _said(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._said(each) for each in value]
        if isinstance(value, str):
            return visible(value)
        return self.say(value) if isinstance(value, Message | Quantity | Interval | Passage) else value
