"""When two ways of writing a name, a class or a number are the same."""

import json
import math
import re
import unicodedata
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache

_WHOLE = re.compile(r"[-+]?(0|[1-9]\d{0,14})([.,]0+)?(e\+?0+)?")


@lru_cache(maxsize=1 << 16)
def words(name: str) -> tuple[str, ...]:
    """`P (Churn=yes)`, `p_churn_yes` and `pChurnYes` have the same words."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)", " ", name).casefold()))


def slug(name: str) -> str:
    return "_".join(words(name))


def tidied(text: str) -> str:
    """A value as it is shown: without stray spaces and quotes, and 1.0 as 1."""
    text = unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b\0")
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" and text[0] not in text[1:-1]:
        text = text[1:-1].strip()
    if whole := _WHOLE.fullmatch(text.lower().replace("−", "-")):
        return ("-" if whole[0][0] == "-" and whole[1] != "0" else "") + whole[1]
    return text


def key(text: str) -> str:
    """Two values are the same class or segment when their keys are equal."""
    return " ".join(tidied(text).casefold().split())


def cell_text(value: object) -> str:
    """A typed value as a text file would hold it. Lists and objects are written as JSON."""
    match value:
        case str():
            return value
        case None:
            return ""
        case float():
            is_whole = value.is_integer() and abs(value) < 1e16
            return "" if math.isnan(value) else str(int(value) if is_whole else value)
        case Decimal() if value.is_finite():
            return str(int(value)) if value == int(value) else f"{value:f}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False, skipkeys=True, default=_plain)
    return cell_text(_plain(value)) if getattr(value, "ndim", 0) else str(value)


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def number_or_none(text: str) -> float | None:
    """A lenient reading, good enough to tell what a column holds. Results come from `values.numbers`."""
    text = text.strip(" \t\u00a0\u202f\"'").replace("−", "-")
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        return None
    return number / 100 if text.endswith("%") else number


def natural_order(text: str) -> list[tuple[float, str]]:
    """A sort key under which "Fold 2" comes before "Fold 10"."""
    if (number := number_or_none(text)) is not None and not math.isnan(number):
        return [(number, text)]
    return [
        (int(part), "") if part.isdecimal() else (math.inf, part)
        for part in re.split(r"(\d{1,18})", text.casefold())
        if part
    ]
