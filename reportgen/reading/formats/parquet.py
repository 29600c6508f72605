"""A Parquet file, or a folder of parts whose `name=value` folders are columns too."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.reading.formats.arrow import text_scalar, texts_of
from reportgen.reading.formats.table import SAMPLE_ROWS, Batch, Table, Wanted, batch_rows, no_rows

# Lists such as embeddings are slow to turn into text, and fewer tell as much.
NESTED_SAMPLE_ROWS = 200
# Opening a file takes time for each of its columns, so neighbouring ones are sampled at once.
SAMPLED_TOGETHER = 16
# Arrow's decoder of a column holds about as much as this many values do. A smaller row group is read whole.
DECODER_ROWS = 1 << 17
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
# Folders whose files still hold deleted rows: what marks each, and how DuckDB reads it.
_TABLE_FORMATS = {
    "Delta": ("_delta_log", "duckdb.sql(\"FROM delta_scan('PATH')\")"),
    "Iceberg": ("metadata/*.metadata.json*", "duckdb.sql(\"FROM iceberg_scan('PATH')\")"),
    "Hudi": (".hoodie", 'spark.read.format("hudi").load("PATH")'),
}


@dataclass(frozen=True)
class _Part:
    path: Path
    metadata: Any
    schema: Any
    partitions: dict[str, str]

    @cached_property
    def names(self) -> set[str]:
        return set(self.schema.names)

    def heads(self, columns: Sequence[str], size: int) -> dict[str, Any]:
        with self._opened() as file:
            batches = file.iter_batches(size, columns=self._own(columns), use_threads=False)
            first = next(batch for batch in batches if batch.num_rows)
            return {column: self._column(first, column) for column in columns}

    def batches(self, columns: list[tuple[str, int]], size: int) -> Iterator[list[Any]]:
        """Each column by its name, and by how many of that name come before it. One that this part lacks is empty."""
        names = self._own([name for name, _ in columns])
        with self._opened() as file:
            for group in range(self.metadata.num_row_groups):
                for batch in _batches_of(file, group, names, size):
                    if batch.num_rows:
                        yield [self._column(batch, *column) for column in columns]

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with pa.OSFile(bytes(self.path)) as source:
            yield _file(source, metadata=self.metadata, buffer_size=1 << 16, pre_buffer=False)

    def _own(self, columns: Sequence[str]) -> list[str]:
        """At least one, which gives the number of rows."""
        return [column for column in dict.fromkeys(columns) if column in self.names] or self.schema.names[:1]

    def _column(self, batch: Any, column: str, namesakes: int = 0) -> Any:
        if indexes := batch.schema.get_all_field_indices(column)[namesakes:]:
            return batch.column(indexes[0])
        if (value := self.partitions.get(column, _NO_PARTITION)) == _NO_PARTITION:
            return pa.nulls(batch.num_rows)
        return pa.repeat(text_scalar(value), batch.num_rows)


def _file(source: Any, **options: Any) -> Any:
    # In nanoseconds, Spark's 9999-12-31 would wrap round to 1816.
    return pyarrow.parquet.ParquetFile(source, coerce_int96_timestamp_unit="us", **options)


def _batches_of(file: Any, group: int, columns: list[str], size: int) -> Iterable[Any]:
    batches: Iterable[Any]
    if size < file.metadata.row_group(group).num_rows <= DECODER_ROWS:
        # Many columns, such as a score for each of a thousand classes: one decoder at a time.
        tables = {column: file.read_row_group(group, [column], use_threads=False) for column in columns}
        found = [(name, table[at]) for name, table in tables.items() for at in table.schema.get_all_field_indices(name)]
        batches = pa.Table.from_arrays([array for _, array in found], [name for name, _ in found]).to_batches(size)
    else:
        batches = file.iter_batches(size, row_groups=[group], columns=columns, use_threads=False)
    return batches


def open_parquet(path: Path, name: str) -> Table:
    files = _files_in(path, name) if path.is_dir() else [path]
    parts = [part for file in files if (part := _part(file, path)).metadata.num_rows]
    if not parts:
        raise no_rows(name)
    rows = sum(part.metadata.num_rows for part in parts)
    limits.check_rows(name, rows)
    first = parts[0].schema
    every = dict.fromkeys(column for part in parts for column in [*part.schema.names, *part.partitions])
    header = first.names + [column for column in every if not first.get_all_field_indices(column)]
    periods = {field.name for field in first if "pandas.period" in f"{field.type}{field.metadata}"}
    nested = {field.name for field in first if pa.types.is_nested(field.type)}

    @cache
    def heads(part: int, columns: tuple[str, ...], size: int) -> dict[str, Any]:
        return parts[part].heads(columns, size)

    def head(position: int) -> list[str]:
        column, texts = header[position], list[str]()
        neighbours = header[position - position % SAMPLED_TOGETHER :][:SAMPLED_TOGETHER]
        together, size = tuple(dict.fromkeys(each for each in neighbours if each not in nested)), SAMPLE_ROWS
        if column in nested:
            together, size = (column,), NESTED_SAMPLE_ROWS
        for index, part in enumerate(parts):
            if len(texts) < size and (column in part.partitions or column in part.names):
                texts += texts_of(heads(index, together, size)[column][: size - len(texts)])
        return texts

    def batches(wanted: Wanted) -> Iterator[Batch]:
        columns = [(header[at], sum(other < at for other in first.get_all_field_indices(header[at]))) for at in wanted]
        for column in periods.intersection(header[position] for position in wanted):
            raise InputError(f"{name}: {quoted(column)} holds pandas periods. Save it as text, with .astype(str).")
        for part in parts:
            yield from (dict(zip(wanted, arrays, strict=True)) for arrays in part.batches(columns, batch_rows(wanted)))

    return Table(name, header, head, batches, code_names=_code_names(parts[0].metadata), expected_rows=rows)


def _files_in(folder: Path, name: str) -> list[Path]:
    """Writers keep their notes in files and folders that start with `_` or a dot."""
    every = sorted(folder.rglob("*"))
    around = [folder.resolve(), *folder.resolve().parents, *filter(Path.is_dir, every)]
    for kind, (mark, reader) in _TABLE_FORMATS.items():
        if any(any(place.glob(mark)) for place in around):
            raise InputError(
                f"{name} belongs to a table in {kind} format, whose files still hold deleted rows. Export the table "
                f"to Parquet, or pass it in Python: reportgen.evaluate({reader})."
            )
    files = [file for file in every if file.is_file() and not any(map(_is_hidden, file.relative_to(folder).parts))]
    if not any(file.suffix.lower() in (".parquet", ".pq") for file in files):
        raise InputError(f"{folder} is a folder with no Parquet files. Name one file; join CSV parts first.")
    return files


def _is_hidden(name: str) -> bool:
    return name.startswith(("_", ".")) and "=" not in name


def _part(file: Path, given: Path) -> _Part:
    try:
        with pa.OSFile(bytes(file)) as source:
            opened = _file(source)
    except pa.ArrowInvalid:
        if file == given:
            raise
        raise InputError(f"{file} is not a whole Parquet file. Write it again, or move it out of the folder.") from None
    folders = [folder.partition("=") for folder in file.relative_to(given).parts[:-1] if "=" in folder]
    partitions = {unquote(column): unquote(value) for column, _, value in folders}
    return _Part(file, opened.metadata, opened.schema_arrow, partitions)


def _code_names(metadata: Any) -> dict[str, list[str]]:
    """Spark keeps a StringIndexer's order with the column that it made."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        fields = json.loads(metadata.metadata[_SPARK_SCHEMA])["fields"]
        attributes = {field["name"]: field["metadata"].get("ml_attr", {}) for field in fields}
        return {column: list(map(str, each["vals"])) for column, each in attributes.items() if "vals" in each}
    return {}
