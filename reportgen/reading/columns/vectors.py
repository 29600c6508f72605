"""A column with several probabilities in each cell becomes a column for each: `probability[1]`, `scores[yes]`."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.errors import listed, quoted
from reportgen.reading import limits, vocabulary
from reportgen.reading.columns.layouts import Layout
from reportgen.reading.columns.roles import Family, column_of_entry
from reportgen.reading.formats.arrow import compute, from_numpy, from_texts, is_text, plain, texts_of, to_numpy
from reportgen.reading.formats.table import BadCell, Batch, Table, Wanted, is_unnamed, unnamed
from reportgen.reading.spelling import cell_text, number_or_none, tidied, words
from reportgen.reading.values.numbers import to_numbers
from reportgen.stats.arrays import Floats

_BRACKETS = r"^\s*(?:array|tensor|c)?[\[({\s]+|[\])}\s]+$"
_NUMBERS = re.compile(r"\s*(?:array|tensor|c)?[\[({]+[-+\d.eE,\s]+[\])}]+\s*")


class Vector(NamedTuple):
    """By class or, if the file names none, by position."""

    columns: Family
    by_position: bool


class _Cells(NamedTuple):
    """How to take a column apart."""

    # The column itself comes first, and then any that it needs.
    positions: list[int]
    entries: list[str]
    by_position: bool
    # From those columns' arrays to a row of numbers for each entry.
    numbers: Callable[..., Floats]


def with_vectors_spread(table: Table, layout: Layout, scores: list[str]) -> tuple[Table, dict[str, Vector]]:
    """The table with the new columns added, and those by the column that they come from.

    `scores` are known to be scores, or entries of them, however they are called.
    """
    named = {layout.probability_list, layout.distribution, *map(table.lookup, set(map(column_of_entry, scores)))}
    likely = [column for column in table.columns if column in named or set(words(column)) & vocabulary.OUTPUT_WORDS]
    found = {column: cells for column in likely if not table.engine and (cells := _cells_of(table, column, layout))}
    if not found:
        return table, {}
    header, vectors = list(table.header), {}
    # A new column's position -> the column that it comes from, and which of its entries it is.
    origins: dict[int, tuple[str, int]] = {}
    for column, cells in found.items():
        names = {entry: f"{column}[{entry}]" for entry in cells.entries}
        if cells.entries == ["0"]:
            # A vector of one, as Keras gives, is simply the score.
            names["0"], header[cells.positions[0]] = column, unnamed(cells.positions[0])
        else:
            vectors[column] = Vector(names, cells.by_position)
        origins |= {len(header) + index: (column, index) for index in range(len(names))}
        header += names.values()

    @cache
    def sampled(column: str) -> Floats:
        samples = [table.head(position) for position in found[column].positions]
        try:
            return found[column].numbers(*(from_texts(sample[: min(map(len, samples))]) for sample in samples))
        except BadCell:
            # Reading reports it, with its line, if the column is used.
            return np.full((len(found[column].entries), 1), np.nan)

    def head(position: int) -> list[str]:
        if position not in origins:
            return table.head(position)
        column, index = origins[position]
        return list(map(cell_text, sampled(column)[index].tolist()))

    def batches(wanted: Wanted) -> Iterator[Batch]:
        spread = {origins[position][0] for position in wanted if position in origins}
        own: Wanted = {position: content for position, content in wanted.items() if position not in origins}
        own |= {position: "anything" for column in spread for position in found[column].positions}
        rows = 0
        for batch in table.batches(own):
            for column in spread:
                try:
                    numbers = found[column].numbers(*(batch[position] for position in found[column].positions))
                except BadCell as bad:
                    raise table.bad_cell(rows + bad.row, column, bad.problem) from None
                entries = {at: index for at, (origin, index) in origins.items() if origin == column and at in wanted}
                batch |= {position: from_numpy(numbers[index]) for position, index in entries.items()}
            rows += numbers.shape[1] if spread else 0
            yield {position: batch[position] for position in wanted}

    return replace(table, header=header, head=head, batches=batches), vectors


def _cells_of(table: Table, column: str, layout: Layout) -> _Cells | None:
    position = table.columns[column]
    if column == layout.distribution:
        positions = [
            position,
            *takewhile(lambda at: is_unnamed(table.names[at]), range(position + 1, len(table.names))),
        ]
        return _Cells(positions, list(map(str, range(len(positions)))), True, _starred)
    first = next((text for text in table.sample(column) if text.strip().casefold() not in vocabulary.MISSING), "")
    lists_classes = layout.class_list and any(text.startswith("[") for text in table.sample(layout.class_list))
    if column == layout.probability_list and layout.class_list and lists_classes and _NUMBERS.fullmatch(first):
        return _by_class(table, [position, table.columns[layout.class_list]])
    if _NUMBERS.fullmatch(first):
        length = len(re.findall(r"[-+.\d][^\s,\])}]*", first))
    elif isinstance(value := _parsed(first), dict) and isinstance(value.get("values"), list):
        # Spark's vectors. A sparse one is no list of probabilities.
        length = 0 if value.get("indices") else len(value["values"])
    else:
        return _by_class(table, [position]) if value else None
    entries = list(map(str, range(length)))
    return _Cells([position], entries, True, partial(_listed, length)) if 0 < length <= limits.CLASSES else None


def _starred(*arrays: Any) -> Floats:
    """Weka marks the predicted class's probability."""
    bare = [compute().utf8_ltrim(array, "* ") if is_text(array) else array for array in map(plain, arrays)]
    return np.array([to_numbers(array, None) for array in bare])


def _listed(length: int, array: Any) -> Floats:
    pc, array = compute(), plain(array)
    if pa.types.is_null(array.type):
        return np.full((length, len(array)), np.nan)
    if pa.types.is_struct(array.type):
        lists = pc.struct_field(array, "values")
    elif pa.types.is_nested(array.type):
        lists = array
    else:
        text = array if is_text(array) else from_texts(texts_of(array))
        text = pc.replace_substring_regex(text, r'(?s)^\{.*"values": *(\[[^\]]*\]).*$', r"\1")
        lists = pc.split_pattern_regex(pc.replace_substring_regex(text, _BRACKETS, ""), r"\s*,\s*|\s+")
    lengths = to_numpy(pc.list_value_length(lists))
    rows = np.repeat(np.arange(len(lengths)), lengths)
    try:
        values = to_numbers(lists.flatten(), "point")
    except BadCell as bad:
        raise BadCell(int(rows[bad.row]), bad.problem) from None
    whole = lengths[rows] == length
    if (odd := rows[~whole & ~np.isnan(values)]).size:
        raise BadCell(int(odd[0]), f"this has {lengths[odd[0]]} values, and the first row has {length}. Complete it.")
    numbers = np.full((len(lengths), length), np.nan)
    numbers[lengths == length] = values[whole].reshape(-1, length)
    return numbers.T


def _by_class(table: Table, positions: list[int]) -> _Cells | None:
    """Only where every sampled row scores the same classes: the best few of many are no distribution."""
    rows = [_probabilities(*texts) for texts in zip(*map(table.head, positions), strict=False)]
    scored = [row for row in rows if row]
    if not scored or len(scored[0]) < 2 or sum(row.keys() == scored[0].keys() for row in scored) < 0.9 * len(scored):
        return None
    classes = sorted(scored[0])
    return _Cells(positions, classes, False, partial(_named, classes))


def _named(classes: list[str], *arrays: Any) -> Floats:
    numbers, expected = np.full((len(arrays[0]), len(classes)), np.nan), set(classes)
    for row, texts in enumerate(zip(*map(texts_of, arrays), strict=True)):
        if texts[0].strip("[]{} ").casefold() not in vocabulary.MISSING_NUMBERS:
            found = _probabilities(*texts)
            if found is None or found.keys() != expected:
                raise BadCell(row, f"{quoted(texts[0])} does not give a probability for each of {listed(classes)}.")
            numbers[row] = [found[name] for name in classes]
    return numbers.T


def _probabilities(text: str, class_list: str | None = None) -> dict[str, float] | None:
    """Class -> probability, from two lists, from a list of pairs, or from an object."""
    value = _parsed(text) if class_list is None else {"classes": _parsed(class_list), "scores": _parsed(text)}
    if isinstance(value, dict):
        inner = [each for each in value.values() if isinstance(each, list | dict)]
        if len(inner) == 2 and len(inner[0]) == len(inner[1]):
            value = list(zip(*_class_first(list(value), inner), strict=True)) if len(value) == 2 else None
        else:
            value = list((inner[0] if len(inner) == 1 and isinstance(inner[0], dict) else value).items())
    if not isinstance(value, list) or not all(
        isinstance(pair, list | tuple | dict) and len(pair) == 2 for pair in value
    ):
        return None
    pairs = [_class_first(list(pair), list(pair.values())) if isinstance(pair, dict) else pair for pair in value]
    found = {tidied(cell_text(name)): number_or_none(cell_text(number) or "nan") for name, number in pairs}
    numbers = {name: number for name, number in found.items() if number is not None}
    return numbers if len(numbers) == len(pairs) else None


def _class_first(keys: list[Any], values: list[Any]) -> list[Any]:
    return values[::-1] if set(words(str(keys[0]))) & vocabulary.SCORES else values


def _parsed(text: str) -> Any:
    """A list or object, as JSON or Python writes it."""
    for parse in (json.loads, ast.literal_eval) if text.lstrip().startswith(("[", "{")) else ():
        try:
            return parse(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    return None
