"""One object per line, or one array of objects. Nested objects give columns such as `scores.yes`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from reportgen.errors import InputError
from reportgen.reading import limits
from reportgen.reading.formats.arrow import from_values
from reportgen.reading.formats.table import SAMPLE_ROWS, Batch, Table, Wanted, no_rows
from reportgen.reading.formats.text import encoding_of, lines_of, open_text, whole_lines
from reportgen.reading.spelling import cell_text
from reportgen.settings.options import Settings

BLOCK_BYTES = 1 << 20
DEEPEST = 3

Record = dict[str, Any]
KeyPath = tuple[str, ...]


def open_json_lines(path: Path, name: str, settings: Settings) -> Table:
    file = _File(path, name, encoding_of(path, settings))
    # A key may first occur anywhere, so all records are gone through. Its sample starts with its first value.
    samples: dict[KeyPath, list[Any]] = {}
    records, only = 0, {}
    for chunk in file.chunks():
        for key_path in _key_paths(chunk):
            if not samples.get(key_path):
                samples[key_path] = _sample(_values(chunk, key_path), from_start=not records)
            limits.check_columns(name, len(samples))
        records, only = records + len(chunk), chunk[0]
    if not samples:
        raise no_rows(name)
    if records == 1 and all(isinstance(value, dict | list) for value in only.values()):
        raise InputError(
            f'{name} is laid out by column. Write one object per row, as pandas does with orient="records".'
        )
    key_paths = list(samples)

    def head(position: int) -> list[str]:
        return list(map(cell_text, samples[key_paths[position]] or [None]))

    def batches(wanted: Wanted) -> Iterator[Batch]:
        for chunk in file.chunks():
            yield {position: from_values(_values(chunk, key_paths[position])) for position in wanted}

    return Table(
        name, [".".join(key_path) for key_path in key_paths], head, batches, file.locate, expected_rows=records
    )


def _sample(values: list[Any], from_start: bool) -> list[Any]:
    first = next((index for index, value in enumerate(values) if value is not None), None)
    if first is None:
        return []
    start = 0 if from_start and first < SAMPLE_ROWS else first
    return values[start : start + SAMPLE_ROWS]


def _key_paths(records: list[Record], depth: int = 1) -> Iterator[KeyPath]:
    has_objects = depth < DEEPEST and dict in set(map(type, chain.from_iterable(map(dict.values, records))))
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = [record[key] for record in records if record.get(key) is not None] if has_objects else []
        objects = [value for value in values if type(value) is dict]
        if len(objects) < len(values) or not objects:
            yield (key,)
        yield from ((key, *inner) for inner in _key_paths(objects, depth + 1) if objects)


def _values(records: list[Any], key_path: KeyPath) -> list[Any]:
    for key in key_path:
        records = [record.get(key) if type(record) is dict else None for record in records]
    return records


def _decoded(text: bytes) -> Any:
    """msgspec is the faster, and Python's own parser reads the NaN that it writes."""
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return json.loads(text.decode(errors="replace"))


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    encoding: str

    def chunks(self) -> Iterator[list[Record]]:
        if self._array is not None:
            yield from filter(None, [self._array])
            return
        lines_before = 0
        for piece in whole_lines(self.path, self.name, self.encoding, 0, BLOCK_BYTES):
            lines = piece.replace("\ufeff".encode(), b"").splitlines()
            filled = list(filter(bytes.strip, lines))
            try:
                chunk = self._objects(b"[%b]" % b",".join(filled), 1)
            except InputError:
                chunk = []
            if len(chunk) != len(filled):
                numbered = [(number, line) for number, line in enumerate(lines, lines_before + 1) if line.strip()]
                chunk = [self._object(line, number) for number, line in numbered]
            if chunk:
                yield chunk
            lines_before += len(lines)

    def locate(self, row: int) -> str:
        if self._array is not None:
            return f"record {row + 1:,}"
        with open_text(self.path, self.encoding) as file:
            numbers = (number for number, line in enumerate(lines_of(file, self.name), 1) if line.strip())
            return f"line {next(islice(numbers, row, None), row + 1):,}"

    @cached_property
    def _array(self) -> list[Record] | None:
        with open_text(self.path, self.encoding) as file:
            start = file.read(4096).removeprefix("\ufeff")
            if not start.lstrip().startswith("["):
                return None
            return self._objects((start + file.read()).encode(errors="surrogateescape"), 1)

    def _object(self, line: bytes, number: int) -> Record:
        records = self._objects(b"[%b]" % line, number)
        if len(records) != 1:
            raise self._not_an_object(number)
        return records[0]

    def _objects(self, array: bytes, first_line: int) -> list[Record]:
        try:
            records = _decoded(array)
        except (ValueError, RecursionError) as error:
            raise self._not_an_object(first_line + getattr(error, "lineno", 1) - 1) from None
        if not isinstance(records, list) or set(map(type, records)) - {dict}:
            raise self._not_an_object(first_line)
        return records

    def _not_an_object(self, line: int) -> InputError:
        return InputError(
            f'{self.name}, line {line:,}: this is not a JSON object. Write one per line: {{"actual": 1, "score": 0.9}}'
        )
