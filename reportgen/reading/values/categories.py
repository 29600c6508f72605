"""Classes, segments and other columns of few values."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import quoted
from reportgen.reading import limits
from reportgen.reading.formats.arrow import from_texts, plain, texts_of, to_numpy
from reportgen.reading.formats.table import BadCell, Content, Table
from reportgen.reading.predictions import ByRow, Labels
from reportgen.reading.spelling import key, natural_order, tidied
from reportgen.reading.values.readers import Growing, Reader
from reportgen.stats.arrays import Booleans, Integers, looked_up, spans

# Up to this many values, a comparison for each is faster than looking every row up.
_FEW = 4


def _code_type(values: int) -> Any:
    return np.min_scalar_type(-values - 1)


@dataclass(frozen=True)
class Categories(ByRow):
    """Each row's index into `keys` and `names`; -1 where it has none."""

    codes: Integers
    keys: list[str]
    names: list[str]

    def mapped(self, values: list[Any], missing: Any, dtype: Any) -> Any:
        """Each row's entry of `values`, which has one for each key."""
        return looked_up(np.array([*values, missing], dtype=dtype), self.codes)

    def among(self, keys: Collection[str]) -> Booleans:
        codes = [code for code, each in enumerate(self.keys) if each in keys]
        if len(codes) > _FEW:
            return np.asarray(self.mapped([each in keys for each in self.keys], False, bool))
        rows = np.zeros(len(self.codes), bool)
        for code in codes:
            rows |= self.codes == code
        return rows

    def present(self, rows: Booleans | None = None) -> dict[str, str]:
        """Key -> name, of the values that some of these rows have."""
        seen = np.zeros(len(self.keys) + 1, dtype=bool)
        for start, end in spans(len(self.codes)):
            codes = self.codes[start:end]
            seen[codes if rows is None else codes[rows[start:end]]] = True
            if seen[:-1].all():
                break
        return {each: name for each, name, used in zip(self.keys, self.names, seen[:-1], strict=True) if used}

    def renamed(self, names: Mapping[str, str]) -> "Categories":
        """With new names for some keys. Values that get the same name become one, and an empty name is none."""
        if not any(each in names for each in self.keys):
            return self
        new_names = [names.get(each, name) for each, name in zip(self.keys, self.names, strict=True)]
        by_key = {key(name): name for name in new_names if name}
        codes = {each: code for code, each in enumerate(by_key)}
        new_codes = self.mapped([codes.get(key(name), -1) for name in new_names], -1, self.codes.dtype)
        return Categories(new_codes, list(by_key), list(by_key.values()))

    def without(self, keys: Collection[str]) -> "Categories":
        return self.renamed(dict.fromkeys(keys, ""))

    def in_order(self) -> Labels:
        """Numbered so that the order of the rows does not matter."""
        order = sorted(range(len(self.keys)), key=lambda code: natural_order(self.keys[code]))
        return Labels(self.mapped(np.argsort(order).tolist(), -1, self.codes.dtype), [self.names[at] for at in order])


class CategoryReader(Reader):
    """Spellings that differ in case, spaces or a trailing .0 are one value."""

    content: Content = "categories"
    longest = limits.NAME_CHARACTERS

    def __init__(
        self, table: Table, column: str, most: int = limits.SEGMENT_VALUES, advice: str = "Group them."
    ) -> None:
        super().__init__(table, column)
        self._most, self._advice = most, advice
        self._code_of_key: dict[str, int] = {"": -1}
        self._code_of_text: dict[str, int] = {}
        self._names: list[str] = []
        self._codes = Growing(np.int8, table.expected_rows)

    def add(self, *arrays: Any) -> None:
        indices, texts = _encoded(arrays[0])
        for index, text in enumerate(texts):
            if text not in self._code_of_text and (problem := self._learn(text)):
                raise BadCell(int(np.argmax(indices == index)), problem)
        codes = np.array([*(self._code_of_text[text] for text in texts), -1], _code_type(len(self._names)))
        self._codes.extend(codes.take(indices))

    def _learn(self, text: str) -> str | None:
        if len(text) > self.longest:
            return f"{quoted(text)} is longer than the limit of {self.longest:,} characters. Shorten it."
        name = tidied(text)
        code = self._code_of_text[text] = self._code_of_key.setdefault(key(text), len(self._names))
        if code == len(self._names):
            self._names.append(name)
        elif code >= 0:
            # The same spelling wins in any row order.
            self._names[code] = min(name, self._names[code], key=lambda each: (each.isupper(), len(each), each))
        if len(self._names) > self._most:
            return f"there are more than {self._most:,} different values by here, which is the limit. {self._advice}"
        return None

    def categories(self) -> Categories:
        return Categories(self._codes.values(), list(self._code_of_key)[1:], self._names)


def class_reader(table: Table, column: str) -> CategoryReader:
    advice = "If these are amounts, note that reportgen evaluates classifiers, not regression; or name another column."
    return CategoryReader(table, column, limits.CLASSES, advice)


class PredictionReader(CategoryReader):
    """A language model's answers can be long, and each one different."""

    longest = limits.CELL_CHARACTERS

    def __init__(self, table: Table, column: str) -> None:
        super().__init__(table, column, limits.DIFFERENT_PREDICTIONS, "If these are scores, pass --score.")


class TentativeReader(CategoryReader):
    """For a column that has a role only by its name. One whose values do not fit that role loses it."""

    fits = True

    def add(self, *arrays: Any) -> None:
        try:
            if self.fits:
                super().add(*arrays)
        except BadCell:
            self.fits = False


def _encoded(array: Any) -> tuple[Integers, list[str]]:
    """Each row's index into the distinct texts; -1 for a null."""
    array = array if pa.types.is_dictionary(array.type) and len(array.dictionary) <= len(array) else _dictionary(array)
    indices = array.indices if pa.types.is_signed_integer(array.indices.type) else array.indices.cast(pa.int64())
    codes, texts = to_numpy(indices, -1), texts_of(array.dictionary)
    if len(texts) <= _FEW:
        return codes, texts
    # A frame's categories may be far more than its rows use.
    used = np.bincount(codes[codes >= 0], minlength=len(texts))
    return codes, [text if rows else "" for text, rows in zip(texts, used.tolist(), strict=True)]


def _dictionary(array: Any) -> Any:
    array = plain(array)
    if pa.types.is_nested(array.type) or pa.types.is_null(array.type) or pa.types.is_float16(array.type):
        array = from_texts(texts_of(array))
    elif pa.types.is_decimal(array.type):
        array = array.cast(pa.decimal256(76, array.type.scale))
    return array.dictionary_encode()
