"""The given options and those of the settings file -> one checked `Options`."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from reportgen.errors import InputError
from reportgen.settings.options import Options, Settings, flag
from reportgen.settings.values import checked

_DECISIONS = [
    ("threshold",),
    ("optimize",),
    ("min_recall",),
    ("min_precision",),
    ("capacity",),
    ("min_confidence",),
    ("min_accuracy",),
]
_REVIEWS = [("review_from",), ("review_capacity",)]
_COST_KINDS = [("cost_ratio",), ("cost_fp", "cost_fn"), ("action_cost", "case_value", "success_rate")]
_NEEDS = {
    "cost_fp": ["cost_fn"],
    "cost_fn": ["cost_fp"],
    "action_cost": ["case_value"],
    "case_value": ["action_cost"],
    "success_rate": ["action_cost", "case_value"],
}
_NEEDS_ONE_OF = {
    "assurance": ["min_recall", "min_precision", "min_accuracy"],
    "baseline_threshold": ["baseline", "baseline_score"],
    "baseline_direction": ["baseline", "baseline_score"],
}
_ALTERNATIVES = (_DECISIONS, _COST_KINDS, _REVIEWS)
# They are words of one language, so they do not carry over to another.
NOUNS = ("case_noun", "positive_noun", "negative_noun")

S = TypeVar("S", bound=Settings)


def given_values(given: Mapping[str, Any], config: str | os.PathLike[str] | None) -> dict[str, Any]:
    """The given values, each checked, laid over those of the settings file."""
    values = checked(given)
    if config is not None:
        stored = _read_config(Path(config))
        # A decision or a kind of cost given now replaces the file's, as any other value does.
        for alternatives in _ALTERNATIVES:
            if chosen := list(_used(alternatives, values)):
                replaced = {name for kind in alternatives if kind not in chosen for name in kind}
                stored = {name: value for name, value in stored.items() if name not in replaced}
        if "language" in values and not same_language(values["language"], stored.get("language", Settings().language)):
            stored = {name: value for name, value in stored.items() if name not in NOUNS}
        values = stored | values
    return values


def make_options(given: Mapping[str, Any], config: str | os.PathLike[str] | None = None) -> Options:
    values = given_values(given, config)
    for alternatives in _ALTERNATIVES:
        if len(chosen := list(_used(alternatives, values))) > 1:
            flags = " and ".join(flag(next(name for name in kind if name in values)) for kind in chosen)
            raise InputError(f"{flags} cannot be combined. Pass one of them.")
    for name, needs in _NEEDS.items():
        if name in values and (missing := [flag(need) for need in needs if need not in values]):
            raise InputError(f"{flag(name)} also needs {' and '.join(missing)}.")
    for name, needs in _NEEDS_ONE_OF.items():
        if name in values and not any(need in values for need in needs):
            raise InputError(f"{flag(name)} also needs {' or '.join(map(flag, needs))}.")
    return Options(**values)


def same_language(first: str, second: str) -> bool:
    """Whatever the region: en and en-GB."""
    return re.split("[_-]", first)[0] == re.split("[_-]", second)[0]


def as_kind(kind: type[S], settings: Settings) -> S:
    """The same values as `Settings` (without the paths) or as `Options`."""
    return kind(**{name: getattr(settings, name) for name in Settings.__struct_fields__})


def _used(alternatives: list[Any], values: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    return (kind for kind in alternatives if any(name in values for name in kind))


def _read_config(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        # Numbers stay as they were typed: the version 1.10 is not 1.1.
        text = path.read_text(encoding="utf-8-sig")
        stored = checked(tomllib.loads(text, parse_float=lambda number: number.replace("_", "")))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return {name: path.parent / value if isinstance(value, Path) else value for name, value in stored.items()}
