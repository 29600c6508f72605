"""Numbers and amounts of money, as tools and people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.errors import quoted
from reportgen.reading import limits, vocabulary
from reportgen.reading.formats.arrow import compute, from_texts, is_text, plain, texts_of, to_numpy, widened
from reportgen.reading.formats.table import BadCell, Table
from reportgen.reading.spelling import number_or_none
from reportgen.reading.values.readers import Growing, Reader
from reportgen.stats.arrays import Booleans, Floats

Decimal = Literal["point", "comma"]

_MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}
_SPACES = "[ \u00a0\u202f'’]"
_PADDING = " \t\u00a0\u202f\"'"
_EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩₽₺₪₫฿₦₱]|[A-Z]{3}|kr\.?|zł|Kč|Fr\.|Ft|Rs\.?|円|元"


class Check(NamedTuple):
    """The values that pass lie between `low` and `high`."""

    low: float
    high: float
    problem: str


_HUGE = 1e300
SCORE = [Check(-_HUGE, _HUGE, "is infinite or too large. Replace it with a finite number.")]
COUNT = [
    Check(0, np.inf, "is negative, and a count cannot be."),
    Check(0, limits.TOTAL_WEIGHT, f"is past the limit of {limits.TOTAL_WEIGHT:.0e} cases."),
]
WEIGHT = [
    Check(0, np.inf, "is negative, and a weight cannot be."),
    Check(0, limits.TOTAL_WEIGHT, f"is past the limit of {limits.TOTAL_WEIGHT:.0e}. Rescale the weights."),
]
AMOUNT = [
    Check(0, np.inf, "is negative. Give each cost or value as a positive amount, or 0 where nothing is at stake."),
    Check(0, limits.AMOUNT, f"is past the limit of {limits.AMOUNT:.0e}. Give the amounts in a larger unit."),
]


def decimal_mark(texts: Sequence[str]) -> Decimal | None:
    """The mark that these values prove. 1,234 proves nothing: it is a number either way."""
    for text in texts:
        text = re.sub(_CURRENCY, "", text).strip(_PADDING + "%()")
        last = re.fullmatch(rf"[-+−]?(?:[\d.,]|{_SPACES})*([.,])\d+([eE][-+]?\d+)?", text)
        if last and not re.fullmatch(_EITHER_WAY, text):
            repeated = text.count(last[1]) > 1
            return "comma" if (last[1] == ",") != repeated else "point"
    return None


def looks_like_money(texts: Sequence[str]) -> bool:
    filled = [text for text in texts if text.strip().casefold() not in vocabulary.MISSING_NUMBERS]
    return all(re.fullmatch(rf"(?:[-\d.,]|{_SPACES})+", re.sub(_CURRENCY, "", text)) for text in filled)


class Decimals(NamedTuple):
    """A table's decimal mark: as given, or as a column proves it, or else as another column does."""

    given: Decimal | None
    elsewhere: Decimal | None

    @classmethod
    def of(cls, table: Table, numeric: Sequence[str], given: Decimal | None) -> "Decimals":
        return cls(given, next(filter(None, (decimal_mark(table.sample(column)) for column in numeric)), None))

    def mark(self, sample: Sequence[str]) -> Decimal | None:
        return self.given or decimal_mark(sample) or self.elsewhere


class NumberReader(Reader):
    """One column, or several side by side. A missing value is NaN."""

    def __init__(self, table: Table, *columns: str, decimals: Decimals, checks: list[Check]) -> None:
        super().__init__(table, *columns)
        self._marks = [decimals.mark(table.sample(column)) for column in columns]
        self._checks, self._values = checks, Growing(np.float64, table.expected_rows * len(columns))
        self.content = "anything" if "comma" in self._marks else "numbers"

    def add(self, *arrays: Any) -> None:
        converted = []
        for column, mark, array in zip(self.columns, self._marks, arrays, strict=True):
            try:
                converted.append(self._converted(array, mark))
            except BadCell as bad:
                raise BadCell(bad.row, bad.problem, column) from None
        values = converted[0][:, None] if len(converted) == 1 else np.array(converted).T
        for check in self._checks:
            if (outside := (values < check.low) | (values > check.high)).any():
                row, index = np.argwhere(outside)[0].tolist()
                raise BadCell(row, f"{quoted(_text_at(arrays[index], row))} {check.problem}", self.columns[index])
        self._values.extend(values)

    def values(self) -> Floats:
        return np.asarray(self._values.values())

    def by_column(self) -> Floats:
        return self.values().reshape(-1, len(self.columns)).T

    def _converted(self, array: Any, mark: Decimal | None) -> Floats:
        return to_numbers(array, mark)


class CountReader(NumberReader):
    def _converted(self, array: Any, mark: Decimal | None) -> Floats:
        values = to_numbers(array, mark)
        _refuse(values > np.floor(values), array, "is not a whole number. For sampling weights, use --weight.")
        return values


class AmountReader(NumberReader):
    """Money: with a currency before or after it, and negative in brackets."""

    def __init__(self, table: Table, column: str, decimals: Decimals) -> None:
        super().__init__(table, column, decimals=decimals, checks=AMOUNT)
        self.content = "numbers" if self._marks == ["point"] else "anything"
        self._currency: str | None = None

    def _converted(self, array: Any, mark: Decimal | None) -> Floats:
        array = plain(array)
        if not is_text(array):
            return to_numbers(array, mark)
        pc = compute()
        text = _without_missing(array)
        self._check_currency(text)
        text = pc.replace_substring_regex(text, rf"{_SPACES}*(?:{_CURRENCY}){_SPACES}*", "")
        text = pc.replace_substring_regex(text, r"^\((.+)\)$|^(.*\d)-$", r"-\1\2")
        # Accountants write a dash for no cents, and after a currency for zero.
        text = pc.replace_substring_regex(pc.replace_substring_regex(text, "[.,][-–]+$", ""), "^[-–]$", "0")
        _refuse(_matching(text, "%|^$"), array, "is not an amount. Correct it, or empty the cell.")
        if mark is None:
            _refuse(_matching(text, f"^{_EITHER_WAY}$"), array, _COULD_BE_EITHER)
        return to_numbers(text, mark, written=array)

    def _check_currency(self, text: Any) -> None:
        found = compute().extract_regex(text, f"(?P<currency>{_CURRENCY})").flatten()[0]
        for currency in filter(None, texts_of(found.unique())):
            # Three capitals alone are a word, such as TBD.
            if _matching(text, rf"{re.escape(currency)}.*\d|\d.*{re.escape(currency)}").any():
                self._currency = self._currency or currency
                if currency != self._currency:
                    raise BadCell(
                        texts_of(found).index(currency),
                        f"this is in {currency}, and earlier amounts are in {self._currency}. Use one currency.",
                    )


_COULD_BE_EITHER = "could have decimals or thousands. Pass --decimal comma or --decimal point."


def _matching(text: Any, pattern: str) -> Booleans:
    return np.asarray(to_numpy(compute().match_substring_regex(text, pattern), False))


def _text_at(array: Any, row: int) -> str:
    return texts_of(array[row : row + 1])[0].strip()


def _refuse(bad: Booleans, array: Any, problem: str) -> None:
    if bad.any():
        row = int(np.argmax(bad))
        raise BadCell(row, f"{quoted(_text_at(array, row))} {problem}")


def to_numbers(array: Any, decimal: Decimal | None, written: Any = None) -> Floats:
    """NaN where a value is missing. A message quotes from `written`, where that is what the file holds."""
    array = plain(array)
    if pa.types.is_temporal(array.type) or pa.types.is_nested(array.type):
        _refuse(np.ones(len(array), bool), array, "is not a number.")
    if pa.types.is_decimal(array.type):
        # Through its digits, so that 0.3 is the same double as in a text file.
        return _doubles(array.cast(pa.string()))
    if not is_text(array):
        return _doubles(widened(array))
    if decimal != "comma":
        with suppress(pa.ArrowInvalid):
            return _doubles(array)
    return _written_numbers(_without_missing(array), decimal, array if written is None else written)


def _doubles(array: Any) -> Floats:
    doubles = array if pa.types.is_float64(array.type) else array.cast(pa.float64(), safe=False)
    return np.asarray(to_numpy(doubles, np.nan))


def _without_missing(array: Any) -> Any:
    pc = compute()
    text = pc.utf8_trim(array, _PADDING)
    missing = pc.is_in(pc.ascii_lower(text), from_texts(sorted(vocabulary.MISSING_NUMBERS)).cast(text.type))
    return pc.if_else(missing, pa.nulls(1, text.type)[0], text)


def _written_numbers(text: Any, decimal: Decimal | None, written: Any) -> Floats:
    """With spaces, grouped digits, decimal commas or a percent sign."""
    pc = compute()
    with suppress(pa.ArrowInvalid):
        if decimal != "comma":
            return _doubles(text)
        if not pc.any(pc.match_substring(text, ".")).as_py():
            return _doubles(pc.replace_substring(text, ",", "."))
    mark, group = _MARKS[decimal or "point"]
    # Until the file shows its decimal mark, 1,234 could be either.
    separator = f"(?:{group}|{_SPACES})" if decimal else _SPACES
    in_lakhs = rf"[1-9]\d?(?:{separator}\d\d)+{separator}\d{{3}}"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{separator}\d{{3}})+|{in_lakhs})"
    pattern = rf"(?i)^[-+−]?(?:(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:e[-+]?\d+|{_SPACES}?%)?|inf|infinity)$"
    if (unreadable := ~to_numpy(pc.match_substring_regex(text, pattern), True)).any():
        _refuse(unreadable, written, _why_not_a_number(_text_at(written, int(np.argmax(unreadable))), decimal))
    percent = to_numpy(pc.ends_with(text, "%"), False)
    text = pc.replace_substring_regex(text, separator, "")
    for old, new in [(",", "."), ("−", "-"), ("%", "e-2")]:
        text = pc.replace_substring(text, old, new)
    numbers = _doubles(text)
    if percent.any():
        _refuse(~percent & (numbers > 1), written, "has no percent sign, though other values do. Add it.")
    return numbers


def _why_not_a_number(text: str, decimal: Decimal | None) -> str:
    digits = re.sub(_CURRENCY, "", text) if re.search(r"\d[.,]\d", text) else ""
    if number_or_none(digits) is None:
        return "is not a number. Correct it, or empty the cell to leave the row out."
    if decimal:
        return f"is not written with a decimal {decimal}, as the other numbers are. Use one form."
    return _COULD_BE_EITHER
