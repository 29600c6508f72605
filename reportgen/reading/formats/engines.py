"""A Spark or DuckDB frame, whose rows stay where they are. `loading.counting` has the engine count them."""

from collections.abc import Iterator
from typing import Any

import narwhals as nw
import pyarrow as pa

from reportgen.reading.formats.arrow import in_one_piece, texts_of
from reportgen.reading.formats.table import SAMPLE_ROWS, Batch, Table, Wanted, no_rows

MOST_COLLECTED = 2_000_000


def name_at(position: int) -> str:
    """Spark reads a dot in a name as a path into a struct, so the engine's columns go by position."""
    return f"c{position}"


def collected(frame: Any) -> Any:
    return frame.collect(backend="pyarrow").to_native()


def open_engine(native: Any, name: str) -> Table:
    frame: Any = nw.from_native(native)
    header = frame.collect_schema().names()
    if frame.implementation.is_spark_like():
        frame = nw.from_native(native.toDF(*map(name_at, range(len(header)))))
    else:
        frame = frame.rename({column: name_at(position) for position, column in enumerate(header)})
    simple = [column for column, kind in frame.collect_schema().items() if not kind.is_nested() and kind != nw.Unknown]
    first = collected(frame.select(simple).head(SAMPLE_ROWS))
    if not first.num_rows:
        raise no_rows(name)

    def head(position: int) -> list[str]:
        return texts_of(first[name_at(position)] if name_at(position) in simple else pa.nulls(first.num_rows))

    def distinct(wanted: Wanted) -> Iterator[Batch]:
        values = collected(frame.select(map(name_at, wanted)).unique().head(MOST_COLLECTED))
        yield dict(zip(wanted, map(in_one_piece, values.columns), strict=True))

    return Table(name, header, head, distinct, engine=frame)
