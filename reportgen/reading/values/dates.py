"""Dates as people write them: 2026-09-30, 30.09.2026, 9/30/26, 30 Sep 2026, 2026-09, Sep-26, Q3 2026, 2026-W37."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from reportgen.errors import quoted
from reportgen.reading import vocabulary
from reportgen.reading.formats.arrow import compute, from_numpy, is_text, plain, to_numpy
from reportgen.reading.formats.table import BadCell, Table
from reportgen.reading.predictions import ByRow
from reportgen.reading.spelling import number_or_none
from reportgen.reading.values.categories import CategoryReader
from reportgen.reading.values.numbers import to_numbers
from reportgen.settings.options import Period
from reportgen.stats.arrays import Integers

Order = Literal["dmy", "mdy"]

PERIODS: tuple[Period, ...] = get_args(Period)
NO_DAY = 0
# Unasked, dates are relied on only if no more than this share of the rows lacks one.
MOST_UNDATED = 0.01
# Outside these, a date such as 9999-12-31 or 1900-01-01 stands for none.
YEARS = range(1901, 2200)
LANGUAGES = ("en", "de", "es", "fr")
_TIME_OF_DAY = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)?"
_ZONE = r"(?:Z|[A-Z]{3,4})? ?(?:[-+]\d\d:?(?:\d\d)?)?"
_CLOCK = rf"(?i)(?:T|,? +|_){_TIME_OF_DAY} ?{_ZONE}$"


class _Count(NamedTuple):
    """Times that are written as a number: the sizes that such numbers have, how many make a day, and day 0."""

    low: float
    high: float
    per_day: float
    start: date


_COUNTS = [
    _Count(20_000, 80_000, 1, date(1899, 12, 30)),
    *(_Count(3e8 * unit, 5e9 * unit, 86_400 * unit, date(1970, 1, 1)) for unit in (1, 1e3, 1e6, 1e9)),
]


class Span(NamedTuple):
    first_day: date
    length: Period


@dataclass(frozen=True)
class Dates(ByRow):
    # The first day of each row's span, as `date.toordinal` counts; `NO_DAY` where it has none.
    days: Integers
    # The longest span that a value names.
    precision: Period
    # Whether rows of the same day can be earlier and later.
    has_clock: bool


class UnreadableDates(Exception):
    def __init__(self, index: int, problem: str, ambiguous: bool = False) -> None:
        self.index, self.problem, self.ambiguous = index, problem, ambiguous


def spans_of(texts: Sequence[str], order: Order | None) -> list[Span | None]:
    """None for a missing date. Unless it is given, the order of day and month is the one that fits every value."""
    readings = [_readings(text) for text in texts]
    for index, reading in enumerate(readings):
        if reading == {}:
            raise UnreadableDates(index, f"{quoted(texts[index])} is not a date. Write it as 2026-09-30 or 2026-09.")
    orders: set[Order] = {order} if order else set(get_args(Order))
    for index, reading in enumerate(readings):
        if reading and not (orders := orders & set(reading)):
            wanted = f"--date-order {order}" if order else "the other dates"
            raise UnreadableDates(index, f"day and month in {quoted(texts[index])} are not in the order of {wanted}.")
    for index, reading in enumerate(readings):
        if reading and len({reading[each] for each in orders}) > 1:
            problem = f"{quoted(texts[index])} could start with the day or the month. Pass --date-order dmy or mdy."
            raise UnreadableDates(index, problem, ambiguous=True)
    spans = [reading[min(orders)] if reading else None for reading in readings]
    return [span if span and span.first_day.year in YEARS else None for span in spans]


def are_dates(texts: Sequence[str]) -> bool:
    readings = [_readings(text) for text in dict.fromkeys(texts)]
    return any(readings) and {} not in readings


def _readings(text: str) -> dict[Order, Span] | None:
    """What the text is under each order in which it is a date at all; None where it is missing."""
    text = re.sub(_CLOCK, "", text.strip()).casefold()
    if text in vocabulary.MISSING_NUMBERS:
        return None
    readings = {}
    for order in get_args(Order):
        with suppress(ValueError, OverflowError):
            readings[order] = _span(text, order)
    return readings


def _span(text: str, order: Order) -> Span:
    if match := re.fullmatch(r"(\d{4})([-/.]?)(\d\d)\2(\d\d)|(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text):
        year, month, day = match.group(1, 3, 4) if match[1] else match.group(5, 6, 7)
        return Span(date(int(year), int(month), int(day)), "day")
    if match := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        # Nobody who writes dots puts the month first.
        day, month = match.group(1, 3) if order == "dmy" or match[2] == "." else match.group(3, 1)
        return Span(date(_year(match[4]), int(month), int(day)), "day")
    if match := re.fullmatch(r"(\d{4})(?:[-/.m](\d\d?)|(\d\d))|(\d\d?)[-/.](\d{4})", text):
        return Span(date(int(match[1] or match[5]), int(match[2] or match[3] or match[4]), 1), "month")
    if match := re.fullmatch(r"(\d{4})[-/ ]?q([1-4])|q([1-4])[-/ ]?(\d{4})", text):
        return Span(date(int(match[1] or match[4]), 3 * int(match[2] or match[3]) - 2, 1), "quarter")
    if match := re.fullmatch(r"(\d{4})[- ]?w(\d\d?)", text):
        return Span(date.fromisocalendar(int(match[1]), int(match[2]), 1), "week")
    if re.fullmatch(r"(19|20)\d\d", text):
        return Span(date(int(text), 1, 1), "year")
    return _span_with_a_named_month(text)


def _span_with_a_named_month(text: str) -> Span:
    numbers = re.findall(r"\d+", text)
    names = re.findall(r"[^\W\d]{3,}", text) if len(text) < 50 and len(numbers) in (1, 2) else []
    months = [_months()[name] for name in names if name in _months()]
    # One other word may be the day of the week.
    if not months or len(names) > 2:
        raise ValueError(text)
    if len(numbers) == 1:
        return Span(date(_year(numbers[0]), months[-1], 1), "month")
    year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
    return Span(date(_year(year), months[-1], int(day)), "day")


def _year(digits: str) -> int:
    if len(digits) not in (2, 4):
        raise ValueError(digits)
    return int(digits) if len(digits) == 4 else 1969 + (int(digits) - 69) % 100


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    names = [get_month_names(width, locale=each) for each in LANGUAGES for width in ("wide", "abbreviated")]
    spelled = {name.casefold().rstrip("."): month for each in names for month, name in each.items()}
    return {name[:3]: month for name, month in spelled.items() if not name.startswith("jui")} | spelled | {"mrz": 3}


class DayReader(CategoryReader):
    """Leaves off the time of day, so that few different values remain. It is the day as written, in any time zone."""

    def __init__(self, table: Table, column: str) -> None:
        super().__init__(table, column, advice="Name a column of dates.")
        sample = [text for text in table.sample(column) if text.strip().casefold() not in vocabulary.MISSING_NUMBERS]
        numbers = [number_or_none(text) or 0 for text in sample] or [0]
        self._count = next((each for each in _COUNTS if each.low <= min(numbers) <= max(numbers) < each.high), None)
        self._has_clock = any(":" in text for text in sample) or bool(self._count and self._count.per_day > 1)
        if self._has_clock or self._count:
            self.content = "anything"

    def add(self, *arrays: Any) -> None:
        super().add(self._days(plain(arrays[0])))

    def _days(self, array: Any) -> Any:
        pc = compute()
        if pa.types.is_timestamp(array.type):
            return array.cast(pa.date32(), safe=False)
        if self._count:
            numbers = to_numbers(array, None)
            if (outside := (numbers < self._count.low) | (numbers >= self._count.high)).any():
                raise BadCell(int(np.argmax(outside)), "this number is not a time like the others. Correct it.")
            days = np.nan_to_num(numbers) // self._count.per_day + (self._count.start - date(1970, 1, 1)).days
            return from_numpy(days.astype(np.int32), np.isnan(numbers)).cast(pa.date32())
        if not is_text(array):
            return array
        if to_numpy(pc.match_substring_regex(array, r"^\d{4}-\d\d-\d\d(?:[T ]|$)"), True).all():
            return pc.utf8_slice_codeunits(array, 0, len("2026-09-30"))
        return pc.replace_substring_regex(array, _CLOCK, "")

    def dates(self, order: Order | None) -> Dates:
        values = self.categories()
        try:
            spans = spans_of(values.names, order)
        except UnreadableDates as error:
            error.index = int(np.argmax(values.codes == error.index))
            raise
        days = values.mapped([span.first_day.toordinal() if span else NO_DAY for span in spans], NO_DAY, np.int32)
        precision = max((span.length for span in spans if span), key=PERIODS.index, default=PERIODS[0])
        return Dates(days, precision, self._has_clock)
