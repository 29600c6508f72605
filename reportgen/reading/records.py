"""Formats whose cells have types: Parquet, workbooks and JSON Lines."""

import json
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.reading import limits, vocabulary
from reportgen.reading.cells import as_arrow, as_text, cell_text
from reportgen.reading.delimited import LAYOUT_ROWS, encoding_of, head_of
from reportgen.reading.table import BATCH_ROWS, SAMPLE_ROWS, Batch, Table, from_columns, header_row, no_rows
from reportgen.settings.options import Settings

JSON_BATCH_LINES = 20_000


def open_parquet(path: Path, name: str, settings: Settings) -> Table:
    """One file, or a folder of parts as Spark writes it, whose `name=value` folders are columns too."""
    import pyarrow.parquet

    if path.is_dir():
        import pyarrow.dataset

        dataset = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
        schema, rows = dataset.schema, dataset.count_rows()

        def read(columns: list[str], size: int) -> Any:
            return dataset.to_batches(columns, batch_size=size, batch_readahead=1, fragment_readahead=1)
    else:
        file = pyarrow.parquet.ParquetFile(pa.OSFile(bytes(path)), buffer_size=1 << 20)
        schema, rows = file.schema_arrow, file.metadata.num_rows

        def read(columns: list[str], size: int) -> Any:
            return file.iter_batches(size, columns=columns)

    if not rows:
        raise no_rows(name)
    if rows > limits.ROWS:
        raise InputError(
            f"{name} has {rows:,} rows; the limit is {limits.ROWS:,}. Evaluate it through DuckDB or Spark."
        )

    header = schema.names

    def batches(positions: list[int], size: int = BATCH_ROWS) -> Iterator[Batch]:
        columns = [header[position] for position in positions]
        for field in map(schema.field, positions):
            if size == BATCH_ROWS and "pandas.period" in f"{field.type}{field.metadata}":
                raise InputError(
                    f"{name}: {quoted(field.name)} holds pandas periods. Save it as text, with .astype(str)."
                )
        for batch in read(columns, size):
            if batch.num_rows:
                yield [batch.column(batch.schema.get_all_field_indices(column)[0]) for column in columns]

    return Table(name, header, lambda position: next(batches([position], SAMPLE_ROWS))[0], batches)


def open_workbook(path: Path, name: str, settings: Settings) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        _check_workbook_size(path, name)
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if settings.sheet and settings.sheet not in book.sheet_names:
            raise InputError(
                f"{name} has no sheet {quoted(settings.sheet)}. {suggestion(settings.sheet, book.sheet_names)}"
            )
        titles = [settings.sheet] if settings.sheet else book.sheet_names
        sheets = {title: book.get_sheet_by_name(title).to_python(skip_empty_area=False) for title in titles}
    except CalamineError as error:
        raise InputError(f"Cannot read {name} as a workbook: {error}. Save it again as .xlsx or CSV.") from None
    tops = {title: [as_text(list(row)) for row in rows[:LAYOUT_ROWS]] for title, rows in sheets.items() if rows}
    likely = [title for title, top in tops.items() if any(vocabulary.header_likeness(row, frozenset()) for row in top)]
    if len(candidates := likely or list(tops)) > 1:
        raise InputError(f"{name} has several sheets that could hold predictions: {listed(candidates)}. Pass --sheet.")
    title = candidates[0] if candidates else ""
    start = header_row(tops.get(title, []), settings, name)
    data = sheets[title][start + 1 :]
    if not data:
        raise no_rows(name)
    return from_columns(
        name,
        tops[title][start],
        lambda position: _column([row[position] if row[position] != "" else None for row in data]),
        head=lambda position: [row[position] for row in data[:SAMPLE_ROWS]],
        locate=lambda row: f"sheet {quoted(title)}, row {start + row + 2:,}",
        hand_made=True,
    )


def _column(values: list[Any]) -> Any:
    """Arrow would read True among numbers as 1, and a number among dates as a date."""
    kinds = set(map(type, values)) - {type(None)}
    mixed = len(kinds) > 1 and kinds != {int, float}
    return pa.array(map(cell_text, values), pa.string()) if mixed else as_arrow(values)


def _check_workbook_size(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(name, sum(member.file_size for member in archive.infolist()), 0)
        for member in archive.namelist():
            with archive.open(member) as part:
                if extent := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096)):
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
                    if columns * int(extent[2]) > limits.WORKBOOK_CELLS:
                        raise InputError(
                            f"{name} has a sheet that spans more than the limit of {limits.WORKBOOK_CELLS:,} cells. "
                            "Delete the empty rows and columns, or save it as CSV."
                        )


def open_json_lines(path: Path, name: str, settings: Settings) -> Table:
    """One object per line, or one array of objects. Nested objects give columns such as `scores.yes`."""
    encoding = encoding_of(head_of(path), name, settings).replace("utf-8", "utf-8-sig")

    def lines() -> Iterator[tuple[int, str]]:
        with path.open(encoding=encoding, errors="replace") as file:
            limited = iter(lambda: file.readline(limits.JSON_LINE_CHARACTERS), "")
            yield from ((number, line) for number, line in enumerate(limited, 1) if not line.isspace())

    is_array = next(lines(), (0, ""))[1].lstrip().startswith("[")

    @cache
    def whole_array() -> list[dict[str, Any]]:
        return _objects(path.read_text(encoding=encoding, errors="replace"), name, 1)

    def within_limit(numbered: tuple[int, str]) -> tuple[int, str]:
        if len(numbered[1]) == limits.JSON_LINE_CHARACTERS:
            raise InputError(
                f"{name}, line {numbered[0]:,}: this is past the limit of {limits.JSON_LINE_CHARACTERS:,} "
                "characters. Drop its long fields."
            )
        return numbered

    def chunks(size: int) -> Iterator[list[dict[str, Any]]]:
        if is_array:
            yield whole_array()
            return
        remaining = lines()
        while chunk := list(islice(map(within_limit, remaining), size)):
            try:
                yield _objects(f"[{','.join(line for _, line in chunk)}]", name, 1)
            except InputError:
                yield [record for number, line in chunk for record in _objects(f"[{line.strip()}]", name, number)]

    sample = next(chunks(SAMPLE_ROWS), [])[:SAMPLE_ROWS]
    if not sample:
        raise no_rows(name)
    if len(sample) == 1 and all(isinstance(value, dict | list) for value in sample[0].values()):
        raise InputError(
            f'{name} is laid out by column. Write one object per row, as pandas does with orient="records".'
        )
    keys = list(dict.fromkeys(key for record in sample for key in _key_paths(record)))

    def values(records: list[Any], position: int) -> list[Any]:
        for step in keys[position]:
            records = [record.get(step) if type(record) is dict else None for record in records]
        return records

    return Table(
        name,
        [".".join(key) for key in keys],
        lambda position: values(sample, position),
        lambda positions: ([_column(values(chunk, at)) for at in positions] for chunk in chunks(JSON_BATCH_LINES)),
        lambda row: f"record {row + 1:,}" if is_array else f"line {next(islice(lines(), row, None), [row + 1])[0]:,}",
    )


def _key_paths(record: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    for key, value in record.items():
        yield from ((key, inner) for inner in value) if isinstance(value, dict) else [(key,)]


def _objects(text: str, name: str, line: int) -> list[dict[str, Any]]:
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        records = None
    if not isinstance(records, list) or set(map(type, records)) - {dict}:
        raise InputError(
            f'{name}, line {line:,}: this is not a JSON object. Write one per line: {{"actual": 1, "score": 0.9}}'
        )
    return records
