"""The command that repeats a report, less its decision, to which the explorer adds a what-if's own."""

import shlex
from collections.abc import Collection
from typing import NamedTuple

import msgspec

from reportgen.evaluation.record import Evaluation
from reportgen.settings.options import OPTIONS, Settings, flag
from reportgen.support.text import visible

DECISIONS = (
    "threshold", "optimize", "mean", "min_recall", "min_precision", "capacity", "min_confidence", "min_accuracy",
    "assurance",
)  # fmt: skip
# Stands for a table that was given in Python, and so has no file.
NO_FILE = "FILE"
_LISTED_WITH_COMMAS = ("classes", "sections")
_MORE_FILES = ("truth", "train", "baseline")


class Command(NamedTuple):
    """Quoted for a POSIX shell."""

    start: list[str]
    # The options that a what-if keeps or replaces, as `--name=value` by name.
    replaceable: dict[str, str]


def command_of(evaluation: Evaluation, replaceable: Collection[str]) -> Command:
    sources = evaluation.reading.sources
    files = [source.name for role, source in sources.items() if role.partition("/")[0] == "predictions"] or [None]
    words = [_quoted(f"./{name}" if name and name.startswith("-") else name or NO_FILE) for name in files]
    words += [_option(role, sources[role].name or NO_FILE) for role in _MORE_FILES if role in sources]
    given = {
        field.name: " ".join(_option(field.name, each) for each in _values(field.name, value))
        for field in msgspec.structs.fields(Settings)
        if field.name not in DECISIONS and (value := getattr(evaluation.settings, field.name)) != field.default
    }
    words += [text for name, text in given.items() if name not in replaceable]
    kept = {name: text for name, text in given.items() if name in replaceable}
    return Command(["reportgen report", *words], kept)


def _values(name: str, value: object) -> list[str]:
    if not isinstance(value, tuple):
        return [repr(value).removesuffix(".0") if isinstance(value, float) else str(value)]
    return [",".join(value)] if name in _LISTED_WITH_COMMAS else list(value)


def _option(name: str, value: str) -> str:
    """With an equals sign, a value that starts with a dash is not taken for an option."""
    return flag(name) if OPTIONS[name].is_switch else f"{flag(name)}={_quoted(value)}"


def _quoted(text: str) -> str:
    """Line breaks are safe inside quotes. Other control characters are spelled out, as a terminal would act on them."""
    return shlex.quote("\n".join(map(visible, text.split("\n"))))
