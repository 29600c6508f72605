"""Which columns of a text file become numbers in a format that has types: only those that lose nothing by it."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.reading.formats.arrow import from_numpy, text_scalar
from reportgen.reading.values.numbers import Decimal
from reportgen.stats.arrays import Floats

# A double, and a spreadsheet, keep this many digits of any number.
SURE_DIGITS = 15
_WHOLE = rf"0|-?[1-9][0-9]{{0,{SURE_DIGITS - 1}}}"
# No zero at either end, as in the code 250.10. An exponent only as programs write it, unlike in the code 12E3.
_FRACTION = r"-?(0|[1-9][0-9]*)\.[0-9]*[1-9]|-?[1-9](\.[0-9]*[1-9])?e[+-][0-9]{1,2}"
_WHOLE_AS_FRACTION = rf"({_WHOLE})\.0"
_NAMED_LIKE_AN_ID = re.compile(r"(?i:(^|[^a-z])(id|key|code|no|nr|number|sku|zip))$|[a-z](Id|ID)$|^(?i:id)[^a-z]")


class Untyped(NamedTuple):
    """What is known of a text file's cells."""

    # By position: the scores and amounts, as they were read.
    numbers: dict[int, Floats]
    decimal: Decimal | None

    def typed(self, position: int, name: str, texts: Any, *, keeps_point_zero: bool) -> Any:
        """A spreadsheet shows 250.0 as 250, so it does not keep the point and the zero."""
        if position not in self.numbers and _NAMED_LIKE_AN_ID.search(name):
            return texts
        if _all_match(texts, _WHOLE):
            return _as(pa.int64(), texts)
        if (known := self.numbers.get(position)) is not None:
            return from_numpy(known, missing=np.isnan(known))
        forms = [f"{_FRACTION}|{whole}" for whole in (_WHOLE, _WHOLE_AS_FRACTION)[: 1 + keeps_point_zero]]
        # Under a decimal comma, 1.625 is no fraction. Elsewhere 1,625 is none.
        mark = "," if self.decimal == "comma" else r"\."
        if not any(_all_match(texts, form.replace(r"\.", mark)) for form in forms):
            return texts
        with_point = pc.replace_substring(texts, ",", ".") if self.decimal == "comma" else texts
        numbers = _as(pa.float64(), with_point)
        return numbers if _keep_their_digits(with_point, numbers) else texts


def _all_match(texts: Any, pattern: str) -> bool:
    """But for empty cells, if not all are. Most columns of text show it in their first rows."""
    parts = [texts[:100], texts[100:]] if len(texts) > 100 else [texts]
    matches = (pc.all(pc.match_substring_regex(part, f"^({pattern}|)$")).as_py() for part in parts)
    return all(matches) and bool(pc.max(pc.binary_length(texts)).as_py())


def _as(kind: pa.DataType, texts: Any) -> Any:
    return pc.if_else(pc.equal(texts, text_scalar("")), pa.nulls(1, texts.type)[0], texts).cast(kind)


def _keep_their_digits(texts: Any, numbers: Any) -> bool:
    def digits(written: Any) -> Any:
        return pc.utf8_trim(pc.replace_substring_regex(written, r"e.*|[-.]", ""), "0")

    is_long = pc.match_substring_regex(texts, f".{{{SURE_DIGITS + 2}}}")
    printed = numbers.filter(is_long).cast(texts.type)
    return bool(pc.all(pc.equal(digits(texts.filter(is_long)), digits(printed)), min_count=0).as_py())
