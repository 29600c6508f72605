"""One option's value, checked and converted alike from the command line, the settings file and Python."""

import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import NoneType
from typing import Any, get_args

import msgspec

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.settings.capacity import ungrouped
from reportgen.settings.options import (
    AMOUNTS,
    CONTEXT,
    COSTS,
    DECISION,
    FILES,
    OPTIONS,
    REFINING,
    InMemory,
    Option,
    flag,
)

_PERCENTAGES = {
    "threshold", "min_recall", "min_precision", "min_confidence", "min_accuracy", "assurance", "review_from",
    "baseline_threshold", "success_rate", "prevalence",
}  # fmt: skip


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in OPTIONS:
            raise InputError(f"There is no option {quoted(key)}. {suggestion(name, OPTIONS)}")
        if value is not None:
            values[name] = _converted(OPTIONS[name], value)
    return values


def _converted(option: Option, value: Any) -> Any:
    if option.is_path:
        if option.help.group == FILES and (isinstance(value, Mapping) or hasattr(value, "columns")):
            return InMemory(value)
        if not isinstance(value, str | os.PathLike):
            wanted = "a path or a table" if option.help.group == FILES else "a path"
            raise InputError(f"{flag(option.name)} takes {wanted}, not a {type(value).__name__}.")
        return Path(value).expanduser()
    if option.name == "classes" and isinstance(value, Iterable) and not isinstance(value, str):
        value = list(value)
    if (
        hasattr(value, "__len__")
        and not isinstance(value, str | list | tuple | dict)
        and getattr(value, "ndim", None) != 0
    ):
        raise InputError(
            f"{option.name}= takes a name or a value, not a {type(value).__name__}. Put the column in the table, "
            "and name it."
        )
    if option.name == "model_version" and isinstance(value, float):
        raise InputError(f'Pass the model_version as text, such as "{value}". As a number, 1.10 would be 1.1.')
    try:
        converted = msgspec.convert(_as_typed(option, value), option.kind, strict=False)
    except ValueError as error:
        reason = f"Choose from {listed(option.choices)}" if option.choices else _in_plain_words(str(error))
        if option.name in _PERCENTAGES:
            reason += ", or a percentage such as 90%"
        raise InputError(f"{flag(option.name)} cannot be {quoted(value)}. {reason}.") from None
    if isinstance(converted, float) and not math.isfinite(converted):
        raise InputError(f"{flag(option.name)} must be a finite number.")
    return converted


def _as_typed(option: Option, value: Any) -> Any:
    """The value as it would be typed on the command line, so that all three interfaces read it alike."""
    if option.name == "accept" and isinstance(value, Mapping):
        return [f"{code}={reason}" for code, reason in value.items()]
    if option.name == "bands" and isinstance(value, Mapping):
        return [f"{column}={','.join(map(str, edges))}" for column, edges in value.items()]
    if option.is_switch:
        return value
    if option.repeats:
        items = [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
        if option.choices:
            return [part.strip().lower() for item in items for part in item.split(",")]
        if option.name == "classes" and len(items) == 1:
            return [part.strip() for part in items[0].split(",")]
        # One score or id stays plain text, which is how templates and saved settings have it.
        return (
            items[0]
            if len(items) == 1 and str in get_args(option.kind) and NoneType in get_args(option.kind)
            else items
        )
    if isinstance(value, Mapping):
        return ",".join(f"{name}={weight}" for name, weight in value.items())
    if isinstance(value, list | tuple):
        return value
    text = str(value)
    if option.name == "population":
        text = ungrouped(text)
    if option.name in AMOUNTS and isinstance(value, str):
        text = _plain_amount(option, text)
    if option.name in _PERCENTAGES and text.endswith("%"):
        text = text.removesuffix("%").strip() + "e-2"
    if option.help.group in (COSTS, DECISION, REFINING, CONTEXT) and re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", text):
        if option.name in ("capacity", "review_capacity"):
            return text
        return int(text) if isinstance(value, numbers.Integral) else float(text)
    return text.lower() if option.choices else text


def _plain_amount(option: Option, text: str) -> str:
    """Any other text names a column. 1,500 and 1.500 are each read in two ways around the world."""
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(,\d{3}|\.\d+)", text):
        return text.replace(",", "")
    if re.fullmatch(r"\d[\d.]*,\d+|[1-9]\d{0,2}(\.\d\d0|(\.\d{3}){2,})", text):
        raise InputError(
            f"{flag(option.name)} cannot be {quoted(text)}, as its marks could be read in two ways. "
            "Write a number with no mark for thousands, and with a point for decimals, such as 1500 or 1.5."
        )
    return text


def _in_plain_words(error: str) -> str:
    for pattern, words in [
        (r"`str` matching regex '\^#.*", "a colour such as #1d5fa8"),
        (r"`str` matching regex .*", "a language's code, such as de or pt-BR"),
        (r"`float[^`]*`", "a number"),
        (r"`int[^`]*`", "a whole number"),
        (r"`str[^`]*`", "text"),
        (r", got .*", ""),
    ]:
        error = re.sub(pattern, words, error)
    return error
