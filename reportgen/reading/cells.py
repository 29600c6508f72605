"""Cells -> text, numbers and categories."""

import math
import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import quoted
from reportgen.reading import limits, vocabulary
from reportgen.stats.arrays import Floats, Integers

Decimal = Literal["point", "comma"]

# Codes are looked up in slices, as indexing first widens them to eight bytes each.
_SLICE = 1 << 16
_MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}
_SPACES = "[ \u00a0\u202f'’]"
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class BadCell(Exception):
    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


def cell_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def as_text(values: Any) -> list[str]:
    return [cell_text(value) for value in (values if isinstance(values, list) else values.to_pylist())]


def as_arrow(values: Any) -> Any:
    """Python values as one Arrow array: typed where they agree, otherwise text."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        return pa.array([cell_text(value) for value in values], pa.string())


def is_text(array: Any) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def undictionaried(array: Any) -> Any:
    array = getattr(array, "storage", array)
    if pa.types.is_dictionary(array.type):
        return undictionaried(array.dictionary).take(array.indices)
    return array.cast(pa.large_string()) if pa.types.is_string_view(array.type) else array


def number_or_none(text: str) -> float | None:
    """A lenient reading, good enough to tell what a column holds. Results come from `to_numbers`."""
    text = text.strip(" \t\u00a0\u202f\"'").replace("−", "-")
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        return None
    return number / 100 if text.endswith("%") else number


def decimal_mark(texts: list[str]) -> Decimal | None:
    """The mark that these values prove. 1,234 proves nothing: it is a number either way."""
    for text in texts:
        text = text.strip(' "%\u00a0')
        if not _EITHER_WAY.fullmatch(text) and (last := re.fullmatch(r"[-+−]?[\d., ]*([.,])\d+([eE][-+]?\d+)?", text)):
            repeated = text.count(last[1]) > 1
            return "comma" if (last[1] == ",") != repeated else "point"
    return None


def to_numbers(array: Any, decimal: Decimal | None) -> Floats:
    """NaN where a value is missing."""
    array = undictionaried(array)
    if pa.types.is_temporal(array.type) or pa.types.is_nested(array.type):
        raise BadCell(0, f"{quoted(array[0])} is not a number.")
    if not is_text(array):
        # A decimal type goes through its digits, so that 0.3 is the same double as in a text file.
        array = array.cast(pa.string()) if pa.types.is_decimal(array.type) else array
        return _doubles(array)
    if decimal != "comma":
        try:
            return _doubles(array)
        except pa.ArrowInvalid:
            pass
    return _written_numbers(array, decimal)


def _doubles(array: Any) -> Floats:
    return np.asarray(array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _written_numbers(array: Any, decimal: Decimal | None) -> Floats:
    """Numbers as people write them: with spaces, grouped digits, decimal commas or a percent sign."""
    text = pc.utf8_trim(array, " \t\u00a0\u202f\"'")
    missing = pc.is_in(pc.ascii_lower(text), pa.array(sorted(vocabulary.MISSING_NUMBERS), text.type))
    text = pc.if_else(missing, pa.scalar(None, text.type), text)
    if decimal == "comma" and not pc.any(pc.match_substring(text, ".")).as_py():
        plain = pc.replace_substring(text, ",", ".")
    else:
        plain = None if decimal == "comma" else text
    try:
        if plain is not None:
            return _doubles(plain)
    except pa.ArrowInvalid:
        pass
    mark, group = _MARKS[decimal or "point"]
    # Until the file shows its decimal mark, 1,234 could be either.
    separator = f"(?:{group}|{_SPACES})" if decimal else _SPACES
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{separator}\d{{3}})+)"
    pattern = rf"(?i)^[-+−]?(?:(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:e[-+]?\d+|{_SPACES}?%)?|inf|infinity)$"
    if (row := pc.index(pc.match_substring_regex(text, pattern), False).as_py()) >= 0:
        raise BadCell(row, _why_not_a_number(text[row].as_py(), decimal))
    percent = pc.ends_with(text, "%").fill_null(False).to_numpy(zero_copy_only=False)
    text = pc.replace_substring_regex(text, separator, "")
    for old, new in [(",", "."), ("−", "-"), ("%", "e-2")]:
        text = pc.replace_substring(text, old, new)
    numbers = _doubles(text)
    if percent.any() and (bare := np.flatnonzero(~percent & (numbers > 1))).size:
        raise BadCell(int(bare[0]), f"{quoted(array[bare[0]])} has no percent sign, though other values do. Add it.")
    return numbers


def _why_not_a_number(text: str, decimal: Decimal | None) -> str:
    if number_or_none(text) is None or not re.search("[.,]", text):
        return f"{quoted(text)} is not a number. Correct it, or empty the cell to leave the row out."
    if decimal:
        return f"{quoted(text)} is not written with a decimal {decimal}, as the other numbers are. Use one form."
    return f"the comma in {quoted(text)} could mark decimals or thousands. Pass --decimal comma or --decimal point."


def to_ids(array: Any) -> Any:
    array = undictionaried(array)
    if pa.types.is_floating(array.type) or pa.types.is_nested(array.type) or "binary" in str(array.type):
        array = pa.array(as_text(array), pa.string())
    return pc.utf8_trim_whitespace(array.cast(pa.large_string())).fill_null("")


@dataclass(frozen=True)
class Categories:
    """Each row's index into `keys` and `names`; -1 where it has none."""

    codes: Integers
    keys: list[str]
    names: list[str]

    def mapped(self, values: list[Any], missing: Any, dtype: Any) -> Any:
        """Each row's entry of `values`, which has one for each key."""
        table = np.array([*values, missing], dtype=dtype)
        rows = np.empty(len(self.codes), dtype)
        for start in range(0, len(rows), _SLICE):
            rows[start : start + _SLICE] = table[self.codes[start : start + _SLICE]]
        return rows

    def among(self, keys: Any) -> Any:
        return self.mapped([each in keys for each in self.keys], False, bool)

    def take(self, rows: Any) -> "Categories":
        return Categories(self.codes[rows], self.keys, self.names)

    def present(self) -> dict[str, str]:
        """Key -> name, of the values that some row has."""
        seen = np.zeros(len(self.keys) + 1, dtype=bool)
        for start in range(0, len(self.codes), _SLICE):
            seen[self.codes[start : start + _SLICE]] = True
            if seen[:-1].all():
                break
        return {key: name for key, name, used in zip(self.keys, self.names, seen[:-1], strict=True) if used}


class CategoryReader:
    """Collects a column batch by batch; spellings that differ in case, spaces or a trailing .0 are one value."""

    def __init__(self, limit: int, too_many: str) -> None:
        self._limit, self._too_many = limit, too_many
        self._code_of_key: dict[str, int] = {"": -1}
        self._code_of_text: dict[str, int] = {}
        self._names: list[str] = []

    def __call__(self, array: Any) -> Integers:
        array = undictionaried(array)
        if pa.types.is_nested(array.type) or pa.types.is_null(array.type) or pa.types.is_float16(array.type):
            array = pa.array(as_text(array), pa.string())
        encoded = array.dictionary_encode(null_encoding="encode")
        indices = encoded.indices.to_numpy()
        codes = []
        for index, text in enumerate(as_text(encoded.dictionary)):
            if text not in self._code_of_text and (problem := self._add(text)):
                raise BadCell(int(np.argmax(indices == index)), problem)
            codes.append(self._code_of_text[text])
        return np.asarray(np.array(codes, dtype=np.min_scalar_type(-len(self._names) - 1))[indices])

    def _add(self, text: str) -> str | None:
        if len(text) > limits.NAME_CHARACTERS:
            return f"{quoted(text)} is longer than the limit of {limits.NAME_CHARACTERS:,} characters. Shorten it."
        name = vocabulary.tidied(text)
        code = self._code_of_text[text] = self._code_of_key.setdefault(vocabulary.key(text), len(self._names))
        if code == len(self._names):
            self._names.append(name)
        elif code >= 0:
            # The same spelling wins in any row order.
            self._names[code] = min(name, self._names[code], key=lambda each: (each.isupper(), len(each), each))
        return self._too_many if len(self._names) > self._limit else None

    def finish(self, codes: Integers) -> Categories:
        return Categories(codes, list(self._code_of_key)[1:], self._names)
