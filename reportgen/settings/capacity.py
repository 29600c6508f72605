"""A limit on the number of cases, as the user writes it: 500, 20% or 500/month."""

import math
import re
from typing import NamedTuple, get_args

from reportgen.errors import InputError, quoted
from reportgen.settings.options import Period

_UNITS: dict[str, Period] = {unit: unit for unit in get_args(Period)}


class Limit(NamedTuple):
    number: float
    is_share: bool
    per: Period | None

    def of(self, cases: float) -> float:
        """How many of these cases the limit allows."""
        return cases * self.number if self.is_share else min(self.number, cases)


def ungrouped(count: str) -> str:
    """A number of cases has no decimals, so the marks in 1,000 and 1.000 and 1 000 all group its digits."""
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}([.,'’_ \u00a0\u202f])\d{3}(\1\d{3})*", count)
    return re.sub(r"\D", "", count) if is_grouped else count


def limit_of(text: str, option: str = "--capacity") -> Limit:
    amount, slash, unit = (part.strip() for part in text.partition("/"))
    per = _UNITS.get(unit.lower())
    try:
        number = float(ungrouped(amount).removesuffix("%"))
    except ValueError:
        number = math.nan
    is_share = amount.endswith("%")
    in_range = 0 < number <= 100 if is_share else 1 <= number < math.inf and number.is_integer()
    if not in_range or (slash and per is None):
        raise InputError(
            f"{option} needs a whole number of cases (500), a share (20%), or either for each "
            f"day, week, month, quarter or year (500/month); not {quoted(text)}."
        )
    return Limit(number / 100 if is_share else number, is_share, per)
