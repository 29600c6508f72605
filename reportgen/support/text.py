"""Keeps users' text harmless and short wherever it is shown."""

import re
from collections.abc import Sequence

# Control characters, line separators, direction overrides, surrogates and non-characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Spell out what a terminal, a mail header or XML would act on: a line break becomes `\\n`."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def clipped(text: str, length: int = 60) -> str:
    """Shorten in the middle, because long names often differ only at their end."""
    if len(text) <= length:
        return text
    tail = length // 4
    return f"{text[: length - tail - 1]}…{text[-tail:]}"


def shared_length(names: Sequence[str]) -> int:
    """How many letters they all start with."""
    places = enumerate(zip(*names, strict=False))
    return next((place for place, letters in places if len(set(letters)) > 1), min(map(len, names), default=0))


def file_stem(*parts: str | None) -> str:
    """Names joined into one that is safe for a file."""
    joined = re.sub(r"[^\w.+-]+", "-", "-".join(part for part in parts if part))
    return joined.strip("-.").encode()[:200].decode(errors="ignore") or "report"
