"""A ranked list as CSV, Parquet, a workbook or a data frame."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.delivery.applying import Decided
from reportgen.delivery.files import write_all
from reportgen.errors import InputError
from reportgen.reading.formats.arrow import from_texts, in_one_piece, is_text, plain
from reportgen.reading.formats.frames import library_of
from reportgen.support import progress

THREADS = 2
MOST_SHEET_ROWS, MOST_SHEET_COLUMNS = 1_048_575, 16_384

# A sign followed by nothing but a number is a number. A spreadsheet that splits lines at semicolons or tabs starts a
# cell there too, even inside quotes.
_FORMULA = r'(^|[;\t\r\n])([ "]*(?:[=@]|[+-][0-9.,% ]*[^0-9.,% ;\t\r\n]))'
_SIGNED_NUMBER = r"^ *[+-][$€£]?[0-9.,]+([eE][+-]?[0-9]+)? *[$€£]? *$"
# Those that lose nothing as a number: no leading zeros, and no more digits than a spreadsheet keeps.
_WHOLE = r"(0|-?[1-9][0-9]{0,14})"
_DECIMAL = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+([eE][+-]?[0-9]{1,3})?|[eE][+-][0-9]{1,3})?"
_MISSING = ("", "NA", "N/A", "NaN", "nan", "null", "NULL")
_NAMED_LIKE_AN_ID = re.compile(r"(?i:(^|[^a-z])(id|key|code|no|nr|number|sku|zip))$|[a-z](Id|ID)$|^(?i:id)[^a-z]")


def write_lists(decided: Decided, paths: Sequence[Path]) -> None:
    progress.stage("Writing the list")
    write_all({path: partial(WRITERS[path.suffix.lower()], decided) for path in paths})


def in_kind_of(data: Any, decided: Decided) -> Any:
    """A pandas or Polars frame for one of those, with its own types and index; and else an Arrow table."""
    import narwhals

    if library_of(data) not in ("pandas", "polars"):
        return pa.concat_tables(_typed_parts(decided))
    frame = narwhals.from_native(data).lazy().collect()[decided.order].rename(decided.renamed)
    added = narwhals.from_arrow(decided.spelled_out(0, len(frame)), backend=frame.implementation)
    return frame.with_columns(added.iter_columns()).to_native()


def _each_part(decided: Decided, finished: Callable[[pa.Table], Any]) -> Iterator[Any]:
    """In order. Only a few parts are ahead of the writer, however slow that is."""
    starts = decided.starts()
    with ThreadPoolExecutor(THREADS) as pool:
        for first in range(0, len(starts), 2 * THREADS):
            yield from pool.map(lambda start: finished(decided.part(start)), starts[first : first + 2 * THREADS])


def _write_csv(decided: Decided, file: BinaryIO) -> None:
    from pyarrow import csv

    def lines(part: pa.Table, *, header: bool = False) -> pa.Buffer:
        names = _defused(from_texts(part.column_names)).to_pylist()
        columns = [_defused(_for_a_cell(column)) for column in part.columns]
        written = pa.BufferOutputStream()
        csv.write_csv(pa.Table.from_arrays(columns, names), written, csv.WriteOptions(include_header=header))
        return written.getvalue()

    file.write(lines(decided.part(len(decided.order)), header=True))
    file.writelines(_each_part(decided, lines))


def _for_a_cell(column: Any) -> Any:
    """Categories are spelled out, and lists and the like become JSON."""
    column = plain(in_one_piece(column))
    if is_text(column) or pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
        return column
    return from_texts([_as_text(value) for value in column.to_pylist()])


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_as_text)
    return "" if value is None else value.hex() if isinstance(value, bytes) else str(value)


def _defused(column: Any) -> Any:
    """With an apostrophe before whatever a spreadsheet would run."""
    if pa.types.is_floating(column.type) and pc.any(pc.is_inf(column)).as_py():
        # To a spreadsheet, -inf is no number.
        column = column.cast(pa.string())
    if not (is_text(column) and _has_a_sign(column) and pc.any(pc.match_substring_regex(column, _FORMULA)).as_py()):
        return column
    defused = pc.replace_substring_regex(column, _FORMULA, r"\1'\2")
    return pc.if_else(pc.match_substring_regex(column, _SIGNED_NUMBER), column, defused)


def _has_a_sign(column: Any) -> bool:
    """A look at the bytes, which spares most columns the search cell by cell."""
    data = bytes(column.buffers()[2] or b"")
    return any(sign in data for sign in b"=@+-")


def _typed_parts(decided: Decided) -> Iterator[pa.Table]:
    """A text file has no types. Its columns of plain numbers become numbers, unless they are ids."""
    cases, kinds = decided.cases, {}
    ids = [name for role in ("id", "group") for name in decided.evaluation.reading.columns.get(role, [])]
    if all(map(is_text, cases.columns)):
        candidates = [
            index
            for index, name in enumerate(cases.column_names)
            if name not in ids and not _NAMED_LIKE_AN_ID.search(name)
        ]
        with ThreadPoolExecutor(THREADS) as pool:
            kinds = dict(zip(candidates, pool.map(_kind_of_number, map(cases.column, candidates)), strict=True))

    def typed(part: pa.Table) -> pa.Table:
        for index, kind in kinds.items():
            if kind is not None:
                part = part.set_column(index, part.column_names[index], _without_missing(part[index]).cast(kind))
        return part

    return _each_part(decided, typed)


def _without_missing(column: Any) -> Any:
    is_missing = pc.is_in(column, from_texts(list(_MISSING)).cast(column.type))
    return pc.if_else(is_missing, pa.nulls(1, column.type)[0], column)


def _kind_of_number(column: Any) -> pa.DataType | None:
    def all_are(pattern: str, values: Any) -> bool:
        return bool(pc.all(pc.match_substring_regex(values, f"^{pattern}$"), min_count=0).as_py())

    # Most columns of text show it in their first rows.
    start = _without_missing(column[:100])
    for pattern, kind in ((_WHOLE, pa.int64()), (_DECIMAL, pa.float64())):
        if all_are(pattern, start) and all_are(pattern, values := _without_missing(column)):
            return kind if values.null_count < len(values) else None
    return None


def _write_parquet(decided: Decided, file: BinaryIO) -> None:
    from pyarrow import parquet

    parts = _typed_parts(decided)
    first = next(parts)
    with parquet.ParquetWriter(file, first.schema) as writer:
        for part in chain([first], parts):
            writer.write_table(part)


def _write_workbook(decided: Decided, file: BinaryIO) -> None:
    from reportgen.writers.spreadsheet import new_workbook

    names = [*decided.cases.column_names, *decided.added.column_names]
    if len(decided.order) > MOST_SHEET_ROWS or len(names) > MOST_SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {MOST_SHEET_ROWS:,} rows of {MOST_SHEET_COLUMNS:,} columns, and the list has "
            f"{len(decided.order):,} of {len(names):,}. Write .csv or .parquet instead."
        )
    rows = (
        row
        for part in _typed_parts(decided)
        for row in zip(*(_for_a_sheet(column).to_pylist() for column in part.columns), strict=True)
    )
    with new_workbook(file, created=decided.evaluation.created) as workbook:
        workbook.add_table("list", names, rows)


def _for_a_sheet(column: Any) -> Any:
    """A spreadsheet's times have no zone and no nanoseconds."""
    column = _for_a_cell(column)
    if pa.types.is_timestamp(column.type):
        local = pc.local_timestamp(column) if column.type.tz else column
        return local.cast(pa.timestamp("ms"), safe=False)
    return column.cast(pa.string()) if pa.types.is_time(column.type) or pa.types.is_duration(column.type) else column


WRITERS: dict[str, Callable[[Decided, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
