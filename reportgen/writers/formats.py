"""How numbers are written. Nothing is rounded before this point."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from reportgen.evaluation.results import Estimate
from reportgen.support.text import clipped, visible

Number = Estimate | float | None
UNDEFINED = "–"
# Below this, a difference is floating-point noise.
_NOISE = 1e-13


def _value(number: Number) -> float | None:
    return number.value if isinstance(number, Estimate) else number


def _width(number: Number) -> float | None:
    if isinstance(number, Estimate) and number.low is not None and number.high is not None:
        return number.high - number.low
    return None


def _fixed(value: float, places: int) -> str:
    text = f"{value:,.{places}f}"
    return text.replace("-", "−" if text.strip("-0.") else "")


def _places_to_show(gap: float, figures: int = 1) -> int:
    """The decimal places at which a small gap keeps this many figures."""
    return figures - 1 - math.floor(math.log10(gap)) if gap > _NOISE else 0


def _percent_places(value: float, width: float | None) -> int:
    places = 0 if width is None else min(max(_places_to_show(100 * width), 0), 2)
    if 0 < abs(value) < 0.0995 and (width is None or width < 0.03) and abs(100 * value - round(100 * value)) > 1e-9:
        places = max(places, 1)
    return places


def _percent(value: float, places: int) -> str:
    """Never 0% or 100% for what is not."""
    nearest = min(abs(value), abs(1 - value))
    if nearest < 0.00995:
        places = max(places, _places_to_show(100 * nearest))
    text = _fixed(100 * value, places if nearest > _NOISE else 0)
    return text.rstrip("0").removesuffix(".") if "." in text else text


def per_hundred(number: Number) -> str:
    value = _value(number)
    return UNDEFINED if value is None else _percent(value, _percent_places(value, _width(number)))


def percent(number: Number) -> str:
    return UNDEFINED if _value(number) is None else per_hundred(number) + "%"


def given_percent(value: float) -> str:
    """A share that the user typed, with all its digits."""
    return exact(float(f"{100 * value:.12g}")) + "%"


def _decimal_places(number: Number) -> int:
    width = _width(number)
    return (
        2
        if width is None
        else min(max(_places_to_show(width / 2), 2), 3 + max(_places_to_show(abs(_value(number) or 0)), 1))
    )


def _decimal(value: float, places: int) -> str:
    nearest = min(abs(value), abs(1 - abs(value)))
    return _fixed(value, max(places, _places_to_show(nearest)) if nearest < 0.5 * 10**-places else places)


def decimal(number: Number, places: int | None = None) -> str:
    value = _value(number)
    return UNDEFINED if value is None else _decimal(value, places or _decimal_places(number))


def times(number: Number) -> str:
    value = _value(number)
    return UNDEFINED if value is None else _fixed(value, 1 if value < 9.95 else 0) + "×"


def exact(value: float | None) -> str:
    """The shortest digits that give this number back, for thresholds and for what the user typed."""
    if value is None:
        return UNDEFINED
    if value and not 1e-7 <= abs(value) < 1e15:
        return repr(float(value))
    return format(Decimal(repr(float(value))).normalize(), "f")


def rough(value: float | None, figures: int = 2) -> str:
    return UNDEFINED if value is None else exact(float(f"{value:.{figures}g}")).replace("-", "−")


def beside(value: float, target: float) -> str:
    """With enough digits to show on which side of the target it lies."""
    shorter = (round(value, max(_places_to_show(abs(value), figures), 0)) for figures in range(3, 14))
    side = (value > target) - (value < target)
    return exact(next((each for each in shorter if (each > target) - (each < target) == side), target))


def like(value: Number, other: Estimate) -> Estimate:
    """A number that will be written to the digits of the one that it stands beside."""
    return Estimate(_value(value), other.low, other.high)


def p_value(number: Number) -> str:
    value = _value(number)
    return UNDEFINED if value is None else "p < 0.001" if value < 0.001 else f"p = {rough(value)}"


def name(text: object, length: int = 48) -> str:
    return _left_to_right_after(visible(clipped(str(text), length)))


def _left_to_right_after(text: str) -> str:
    """Without this mark, a number that follows Hebrew or Arabic would jump in front of it."""
    return text + "\u200e" * any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def quote(text: object, length: int = 48) -> str:
    return f"“{name(text, length)}”"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:] if text[1:2] == text[1:2].lower() else text


def apportioned(parts: Sequence[float], total: int) -> list[int]:
    """Whole numbers in these proportions that add up to `total`, by largest remainder."""
    whole = sum(parts)
    shares = [part * total / whole if whole else 0 for part in parts]
    counts = [math.floor(share) for share in shares]
    for index in sorted(range(len(parts)), key=lambda at: counts[at] - shares[at])[
        : total - sum(counts) if whole else 0
    ]:
        counts[index] += 1
    return counts


@dataclass(frozen=True)
class Formats:
    """The forms that depend on the report: its currency, and whether its weights make fractions of a case."""

    currency: str = ""
    fractional: bool = False

    def count(self, number: Number) -> str:
        value = _value(number)
        if value is None:
            return UNDEFINED
        if self.fractional and value < 100 and value % 1:
            return rough(value, 3)
        return rough(value, 1) if 1e-6 < value < 0.5 else _fixed(math.floor(value + 0.5), 0)

    def money(self, number: Number) -> str:
        """An estimate keeps only the digits that its range supports."""
        value = _value(number)
        return UNDEFINED if value is None else self._amount(value, _width(number))

    def _amount(self, value: float, width: float | None) -> str:
        if width:
            value = round(value, max(_places_to_show(width / 2, 2), _places_to_show(abs(value)) if value else -20))
        places = 0 if abs(value) >= 100 or abs(value - round(value)) < 1e-9 else max(2, _places_to_show(abs(value), 2))
        sign, digits = "−" * (value < -_NOISE), _fixed(abs(value), places)
        return f"{sign}{self.currency}{chr(0xA0) * self.currency[-1:].isalpha()}{digits}"

    def rough_money(self, value: float) -> str:
        return self._amount(float(f"{value:.3g}"), None)

    def price(self, value: float) -> str:
        """An amount that the user typed, with its cents."""
        return (
            self._amount(math.floor(value), None) + f"{value % 1:.2f}"[1:]
            if value >= 100 and 0.005 < value % 1 < 0.995
            else self._amount(value, None)
        )

    def span(self, number: Estimate, form: str, joiner: str = " to ") -> str:
        """The interval, written like its value."""
        if number.value is None or number.low is None or number.high is None:
            return ""
        ends = (number.low, number.high)
        if form in ("percent", "per_hundred"):
            places = _percent_places(number.value, _width(number))
            return joiner.join(_percent(end, places) + "%" * (form == "percent") for end in ends)
        if form == "count":
            return joiner.join(self.count(float(f"{end:.3g}")) for end in ends)
        if form == "money":
            return joiner.join(self._amount(end, _width(number)) for end in ends)
        return joiner.join(times(end) if form == "times" else _decimal(end, _decimal_places(number)) for end in ends)

    def show(self, number: Number, form: str) -> str:
        forms = {"percent": percent, "per_hundred": per_hundred, "decimal": decimal, "times": times}
        return (forms | {"money": self.money, "count": self.count})[form](number)


@dataclass(frozen=True)
class Noun:
    """Prints as its plural. Called with a number, it counts: `1 customer`, `2,818 customers`."""

    one: str
    many: str
    formats: Formats

    def __str__(self) -> str:
        return self.many

    def __call__(self, number: Number) -> str:
        count = self.formats.count(number)
        return f"{count} {self.one if count == '1' else self.many}"


def noun(given: str, formats: Formats) -> Noun:
    """From `person/people`, or from either form of a regular English noun."""
    one, _, many = (part.strip() for part in given.partition("/"))
    if not (one and many):
        one, many = _both_forms(one or many or given)
    return Noun(name(one, 100), name(many, 100), formats)


def _both_forms(word: str) -> tuple[str, str]:
    if not re.search(r"[A-Za-z]$", word):
        return word, word
    if re.search(r"\w[^sui\W]s$", word):
        singular = re.sub(r"(?<=..[^aeiou])ies$", "y", word)
        return re.sub(r"((?<=ss|ch|sh)|(?<=x))es$|s$", "", singular), word
    return word, re.sub(r"(?<=[^aeiou])y$", "ie", word) + ("es" if re.search(r"(s|x|ch|sh)$", word) else "s")
