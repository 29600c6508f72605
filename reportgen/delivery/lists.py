"""A ranked list as CSV, Parquet, a workbook or a data frame."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.delivery.applying import Decided
from reportgen.delivery.files import write_all
from reportgen.errors import InputError, quoted
from reportgen.reading.formats.arrow import from_texts, in_one_piece, is_text, plain, times_as_text, to_numpy, widened
from reportgen.reading.formats.frames import library_of
from reportgen.support import progress

THREADS = 2
MOST_SHEET_ROWS, MOST_SHEET_COLUMNS = 1_048_575, 16_384

# A sign followed by nothing but a number is a number.
_FORMULA = r'^[\s"]*([=@]|[+-][0-9.,% ]*[^0-9.,% ])'
_SIGNED_NUMBER = r"^ *[+-][$€£]?[0-9.,]+([eE][+-]?[0-9]+)? *[$€£]? *$"
# A spreadsheet that splits lines at semicolons or tabs starts a cell there, even inside quotes. This would call a
# function or a program, which "- item(s)" does not.
_CALL_WITHIN = r'[;\t\r\n]"*[=@+-][^;\r\n]*([A-Za-z]\(([^s]|s[^)])|\|.*!)'
# In milliseconds since 1970: the years 1 to 9999.
_FIRST_TIME, _LAST_TIME = -62_135_596_800_000, 253_402_300_799_999


def write_lists(decided: Decided, paths: Sequence[Path]) -> None:
    progress.stage("Writing the list")
    write_all({path: partial(WRITERS[path.suffix.lower()], decided) for path in paths})


def in_kind_of(data: Any, decided: Decided) -> Any:
    """A pandas or Polars frame for one of those, with its own types and index; and else an Arrow table."""
    import narwhals

    if library_of(data) not in ("pandas", "polars"):
        return pa.concat_tables(_parts(_with_types(decided, keeps_point_zero=True)))
    # A named index was read as the first columns.
    names = list(zip(decided.own_names, decided.cases.column_names, strict=True))
    if library_of(data) == "pandas":
        own = zip(data.columns, names[-len(data.columns) :], strict=True)
        frame = narwhals.from_native(data.set_axis([label if old == new else new for label, (old, new) in own], axis=1))
    else:
        frame = narwhals.from_native(data).lazy().collect().rename(dict(names))
    added = narwhals.from_arrow(decided.spelled_out(0, len(decided.order)), backend=frame.implementation)
    return frame[decided.order].with_columns(added.iter_columns()).to_native()


def _parts(decided: Decided) -> Iterator[pa.Table]:
    return _each_part(decided, lambda part: part)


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
    """Categories are spelled out, a duration gets its unit, and lists and the like become JSON."""
    column = widened(plain(in_one_piece(column)))
    if pa.types.is_duration(column.type):
        return pc.replace_substring_regex(column.cast(pa.string()), "^(.+)$", rf"\1 {column.type.unit}")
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
    if not (is_text(column) and _has_a_sign(column)):
        return column
    if len(calls := column.filter(pc.match_substring_regex(column, _CALL_WITHIN))):
        raise InputError(
            f"The cell {quoted(calls[0].as_py())} holds a formula after a semicolon, tab or line break, which a "
            "spreadsheet could run from a CSV file. Write .xlsx or .parquet instead."
        )
    would_run = pc.match_substring_regex(column, _FORMULA)
    if not pc.any(would_run).as_py():
        return column
    would_run = pc.and_not(would_run, pc.match_substring_regex(column, _SIGNED_NUMBER))
    return pc.if_else(would_run, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def _has_a_sign(column: Any) -> bool:
    """A look at the bytes, which spares most columns the search cell by cell."""
    data = bytes(column.buffers()[2] or b"")
    return any(sign in data for sign in b"=@+-")


def _with_types(decided: Decided, *, keeps_point_zero: bool) -> Decided:
    cases, untyped = decided.cases, decided.untyped
    if untyped is None:
        return decided
    ids = {name for role in ("id", "group") for name in decided.evaluation.reading.columns.get(role, [])}

    def typed(position: int, name: str, texts: Any) -> Any:
        return texts if name in ids else untyped.typed(position, name, texts, keeps_point_zero=keeps_point_zero)

    with ThreadPoolExecutor(THREADS) as pool:
        columns = list(pool.map(typed, range(cases.num_columns), cases.column_names, cases.columns))
    return replace(decided, cases=pa.Table.from_arrays(columns, cases.column_names))


def _write_parquet(decided: Decided, file: BinaryIO) -> None:
    from pyarrow import parquet

    parts = _parts(_with_types(decided, keeps_point_zero=True))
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
        for part in _parts(_with_types(decided, keeps_point_zero=False))
        for row in zip(*(_for_a_sheet(column).to_pylist() for column in part.columns), strict=True)
    )
    with new_workbook(file, created=decided.evaluation.created) as workbook:
        workbook.add_table("list", names, rows)


def _for_a_sheet(column: Any) -> Any:
    """A spreadsheet's times have no zone. Those that it cannot hold, such as nanoseconds, are text."""
    column = _for_a_cell(column)
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        local = pc.local_timestamp(column) if getattr(column.type, "tz", None) else column
        try:
            times = local.cast(pa.timestamp("ms"))
        except pa.ArrowInvalid:
            return times_as_text(column)
        counts = to_numpy(times.cast(pa.int64()))
        if ((counts < _FIRST_TIME) | (counts > _LAST_TIME)).any():
            return times_as_text(column)
        return times if pa.types.is_timestamp(column.type) else column
    return column.cast(pa.string()) if pa.types.is_time(column.type) else column


WRITERS: dict[str, Callable[[Decided, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
