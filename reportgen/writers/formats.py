"""How numbers, dates and names are written in the reader's language, and how many digits a number keeps."""

import datetime
import math
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from babel import Locale, numbers

from reportgen.stats.estimate import Estimate
from reportgen.story.messages import Number
from reportgen.support.text import clipped, visible

UNDEFINED = "–"
# The forms whose digits follow from the number's range. `fine_percent` always has tenths, for a column of rates.
ESTIMATED_FORMS = ("percent", "fine_percent", "per_hundred", "decimal", "times", "money")
# Below this, a difference is floating-point noise.
_NOISE = 1e-13
_MOST_EXTRA_PLACES = 3


def _value(number: Number) -> float | None:
    return number.value if isinstance(number, Estimate) else number


def _width(number: Number) -> float | None:
    if isinstance(number, Estimate) and number.low is not None and number.high is not None:
        return number.high - number.low
    return None


def _places_to_show(gap: float, figures: int = 1) -> int:
    """The decimal places at which a small gap keeps this many figures."""
    return figures - 1 - math.floor(math.log10(gap)) if gap > _NOISE else 0


def _is_whole(value: float) -> bool:
    return abs(value - round(value)) < 1e-9


def _supported_places(value: float, width: float | None, form: str) -> int:
    """The decimal places that a number's range supports. Money can have fewer than none: -2 rounds to hundreds."""
    if form == "fine_percent":
        return 1
    if form == "times":
        return 1 if value < 9.95 else 0
    if form == "money":
        most = 0 if abs(value) >= 100 or _is_whole(value) else max(2, _places_to_show(abs(value), 2))
        return min(most, _places_to_show(width / 2, 2)) if width else most
    if form == "decimal":
        most = 3 + max(_places_to_show(abs(value)), 1)
        return 2 if width is None else min(max(_places_to_show(width / 2), 2), most)
    places = 0 if width is None else min(max(_places_to_show(100 * width), 0), 2)
    if 0 < abs(value) < 0.0995 and (width is None or width < 0.03) and not _is_whole(100 * value):
        return max(places, 1)
    return places


def _shared_places(compared: Sequence[Number], form: str) -> int:
    """Where some have a range, those set the digits. More are added while two different numbers would look alike."""
    known = [(value, _width(each)) for each in compared if (value := _value(each)) is not None]
    ranged = [(value, width) for value, width in known if width] or known
    places = max(_supported_places(value, width, form) for value, width in ranged)
    scale = 100 if form in ("percent", "per_hundred") else 1

    def distinct_at(digits: int) -> int:
        return len({round(scale * value, digits) for value, _ in known})

    distinct = distinct_at(places + _MOST_EXTRA_PLACES)
    while distinct_at(places) < distinct:
        places += 1
    return places


class Formats:
    """`fractional` is for weights that make fractions of a case."""

    def __init__(self, locale: Locale, currency: str = "", fractional: bool = False) -> None:
        self.locale, self.currency, self.fractional = locale, currency, fractional
        self.decimal_mark = numbers.get_decimal_symbol(locale)
        self.group_mark = numbers.get_group_symbol(locale)
        # Python then groups digits as Babel would, in a twentieth of the time; the explorer writes thousands of counts.
        self._groups_by_three = locale.decimal_formats[None].grouping == (3, 3)

    def show(self, number: Number, form: str, beside: Sequence[Number] = ()) -> str:
        """In one of `ESTIMATED_FORMS`, or by the method that `form` names, such as `count` or `exact`."""
        value = _value(number)
        if value is None:
            return UNDEFINED
        if form not in ESTIMATED_FORMS:
            return str(getattr(self, form)(value))
        places = _shared_places([number, *beside], form) if beside else _supported_places(value, _width(number), form)
        return self._written(value, places, form)

    def ends(self, estimate: Estimate, form: str) -> tuple[str, str] | None:
        """The ends of the range, written like its value."""
        if estimate.value is None or estimate.low is None or estimate.high is None:
            return None
        if form == "count":
            figures = max(3, _places_to_show(estimate.high - estimate.low, 2) - _places_to_show(estimate.high) + 1)
            return self.count(float(f"{estimate.low:.{figures}g}")), self.count(float(f"{estimate.high:.{figures}g}"))
        places = _supported_places(estimate.value, _width(estimate), form)
        return self._written(estimate.low, places, form), self._written(estimate.high, places, form)

    def percent(self, number: Number) -> str:
        return self.show(number, "percent")

    def per_hundred(self, number: Number) -> str:
        return self.show(number, "per_hundred")

    def times(self, number: Number) -> str:
        return self.show(number, "times")

    def money(self, number: Number) -> str:
        return self.show(number, "money")

    def decimal(self, number: Number, places: int | None = None) -> str:
        value = _value(number)
        return self._written(value, places, "decimal") if places and value is not None else self.show(number, "decimal")

    def count(self, number: Number) -> str:
        value = _value(number)
        if value is None:
            return UNDEFINED
        if self.fractional and abs(value) < 100 and value % 1:
            return self.rough(value, 3)
        return self.rough(value, 1) if 1e-6 < value < 0.5 else self.fixed(math.floor(value + 0.5), 0)

    def exact(self, number: Number) -> str:
        """The shortest digits that give this number back, for thresholds and for what the user typed."""
        value = _value(number)
        if value is None:
            return UNDEFINED
        digits = repr(float(value))
        if not value or 1e-7 <= abs(value) < 1e15:
            digits = format(Decimal(digits).normalize(), "f")
        return digits.replace(".", self.decimal_mark)

    def rough(self, number: Number, figures: int = 2) -> str:
        value = _value(number)
        if value is None:
            return UNDEFINED
        value = float(f"{value:.{figures}g}")
        return self.fixed(value, 0) if 1000 <= abs(value) < 1e15 else self.exact(value).replace("-", "−")

    def given_percent(self, value: float) -> str:
        """A share that the user typed, with all its digits."""
        return self.with_percent_sign(self.exact(float(f"{100 * value:.12g}")))

    def rough_money(self, value: float) -> str:
        return self.money(float(f"{value:.3g}"))

    def price(self, value: float) -> str:
        """An amount that the user typed, with its cents."""
        return self.money(value) if abs(value) < 100 or _is_whole(value) else self._amount(value, 2)

    def beside(self, value: float, target: float) -> str:
        """With enough digits to show on which side of the target it lies."""
        shorter = (round(value, max(_places_to_show(abs(value), figures), 0)) for figures in range(3, 14))
        side = (value > target) - (value < target)
        return self.exact(next((each for each in shorter if (each > target) - (each < target) == side), target))

    def p_value(self, number: Number) -> str:
        value = _value(number)
        if value is None:
            return UNDEFINED
        if value < 0.001:
            return f"p\xa0<\xa0{self.exact(0.001)}"
        return f"p\xa0>\xa0{self.exact(0.99)}" if value > 0.99 else f"p\xa0=\xa0{self.rough(value)}"

    def date(self, day: datetime.date | str, length: str = "long") -> str:
        from babel.dates import format_date

        return format_date(datetime.date.fromisoformat(day) if isinstance(day, str) else day, length, self.locale)

    def month(self, year: int, month: int, short: bool = False) -> str:
        from babel.dates import format_skeleton

        return format_skeleton("yMMM" if short else "yMMMM", datetime.datetime(year, month, 1), locale=self.locale)

    def is_one(self, number: Number) -> bool:
        """Whether a noun after this count, as it is written, takes the singular."""
        value = _value(number)
        if value is None:
            return False
        whole = not (self.fractional and value % 1) and not 1e-6 < value < 0.5
        return self.locale.plural_form(math.floor(value + 0.5) if whole else round(value, 2)) == "one"

    def fixed(self, value: float, places: int) -> str:
        """With the language's marks for thousands and decimals, and a true minus sign."""
        whole, _, fraction = f"{abs(round(value, places)):.{max(places, 0)}f}".partition(".")
        if self._groups_by_three or len(whole) > 24:
            whole = f"{int(whole):,}".replace(",", self.group_mark)
        else:
            whole = numbers.format_decimal(int(whole), locale=self.locale)
        sign = "−" if round(value, places) < 0 else ""
        return f"{sign}{whole}{self.decimal_mark}{fraction}" if fraction else sign + whole

    def with_percent_sign(self, digits: str) -> str:
        pattern = self.locale.percent_formats[None]
        return f"{pattern.prefix[0]}{digits}{pattern.suffix[0]}"

    @cached_property
    def currency_affixes(self) -> tuple[str, str]:
        """What stands before and after an amount."""
        if not self.currency:
            return "", ""
        if self.currency.isalpha() and self.currency.islower():
            # A unit that is a word, such as min.
            return "", f"\xa0{self.currency}"
        pattern = self.locale.currency_formats["standard"]
        before, after = (affix[0].replace("¤", self.currency) for affix in (pattern.prefix, pattern.suffix))
        return (before + "\xa0" if before[-1:].isalpha() else before), after

    def _amount(self, value: float, places: int) -> str:
        before, after = self.currency_affixes
        sign = "−" if value < -_NOISE else ""
        return f"{sign}{before}{self.fixed(abs(value), places)}{after}"

    def _written(self, value: float, places: int, form: str) -> str:
        """Never 0, 1 or 100% for what is not."""
        if form == "money":
            places = max(places, _places_to_show(abs(value))) if abs(value) > _NOISE else 0
            whole = places <= 0 or _is_whole(round(value, places))
            return self._amount(round(value, places), 0 if whole else max(places, 2))
        if form == "times":
            return self.fixed(value, places) + "×"
        nearest = min(abs(value), abs(1 - abs(value)))
        if form == "decimal":
            return self.fixed(value, max(places, _places_to_show(nearest)) if nearest < 0.5 * 10**-places else places)
        if nearest < 0.00995:
            places = max(places, _places_to_show(100 * nearest)) if nearest > _NOISE else 0
        digits = self.fixed(100 * value, places)
        if form == "fine_percent":
            return self.with_percent_sign(digits)
        digits = digits.rstrip("0").removesuffix(self.decimal_mark) if places else digits
        return self.with_percent_sign(digits) if form == "percent" else digits


def like(value: Number, other: Estimate) -> Estimate:
    """A number that will be written to the digits of the one that it stands beside."""
    return Estimate(_value(value), other.low, other.high)


def name(text: object, length: int = 48) -> str:
    """The user's own text, harmless and short."""
    short = visible(clipped(str(text), length))
    # Without this mark, a number that follows Hebrew or Arabic would jump in front of it.
    right_to_left = not short.isascii() and any(unicodedata.bidirectional(each) in ("R", "AL") for each in short)
    return short.removesuffix("\u200e") + "\u200e" if right_to_left else short


def capital(text: object) -> str:
    """Leaves a word such as "iPhone" alone."""
    text = str(text)
    return text[:1].upper() + text[1:] if text[1:2] == text[1:2].lower() else text


def uncapital(text: str) -> str:
    """Leaves a word such as "AUC" or "F1" alone."""
    return text[:1].lower() + text[1:] if text[1:2].islower() else text
