"""Dates -> the periods by which to report."""

from datetime import date, timedelta

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.loading.model import Origin
from reportgen.reading.predictions import Labels
from reportgen.reading.values.dates import PERIODS, Dates
from reportgen.settings.options import Period

# Unasked, the period is the shortest that gives no more than these.
MOST_PERIODS: dict[Period, int] = {"day": 14, "week": 13, "month": 36, "quarter": 24}
_MONTHS: dict[Period, int] = {"month": 1, "quarter": 3, "year": 12}


def _name(day: date, period: Period) -> str:
    match period:
        case "day":
            return day.isoformat()
        case "week":
            return f"{day:%G-W%V}"
        case "month":
            return f"{day:%Y-%m}"
        case "quarter":
            return f"{day.year}-Q{(day.month + 2) // 3}"
    return str(day.year)


def _distinct_days(dates: Dates) -> list[date]:
    first = int(dates.days.min())
    return [date.fromordinal(first + int(offset)) for offset in np.flatnonzero(np.bincount(dates.days - first))]


def period_of(dates: Dates, asked: Period | None, origin: Origin) -> Period:
    possible = PERIODS[PERIODS.index(dates.precision) :]
    if asked:
        if asked not in possible:
            raise InputError(
                f"{origin.name}: {quoted(origin.roles.time)} gives only the {dates.precision}, which cannot be cut by "
                f"the {asked}. Go by the {dates.precision}, or name a column of dates with --time."
            )
        return asked
    days = _distinct_days(dates)
    counts = {period: len({_name(day, period) for day in days}) for period in possible}
    shortest = next(period for period in possible if counts[period] <= MOST_PERIODS.get(period, counts[period]))
    # Six month ends are six months, not six days.
    return (
        [period for period in possible if counts[period] == counts[shortest]][-1] if counts[shortest] > 1 else shortest
    )


def periods_of(dates: Dates, period: Period) -> Labels:
    days = _distinct_days(dates)
    names = [_name(day, period) for day in days]
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    if len(codes) > limits.PERIODS:
        raise InputError(
            f"The dates make {len(codes):,} periods; the limit is {limits.PERIODS:,}. Pass a longer --period."
        )
    by_offset = np.zeros((days[-1] - days[0]).days + 1, np.int16)
    by_offset[[(day - days[0]).days for day in days]] = [codes[name] for name in names]
    return Labels(by_offset[dates.days - days[0].toordinal()], list(codes))


def first_and_last_day(dates: Dates) -> tuple[str, str]:
    first, last = date.fromordinal(int(dates.days.min())), date.fromordinal(int(dates.days.max()))
    if months := _MONTHS.get(dates.precision):
        years, month = divmod(last.month - 1 + months, 12)
        last = date(last.year + years, month + 1, 1) - timedelta(days=1)
    elif dates.precision == "week":
        last += timedelta(days=6)
    return first.isoformat(), last.isoformat()
