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
    # A join keeps both columns of one name, which narwhals refuses.
    header = list(native.columns)
    if hasattr(native, "toDF"):
        frame: Any = nw.from_native(native.toDF(*map(name_at, range(len(header)))))
    else:
        frame = nw.from_native(native.project(", ".join(f"#{at + 1} AS {name_at(at)}" for at in range(len(header)))))
    simple = [column for column, kind in frame.collect_schema().items() if not kind.is_nested() and kind != nw.Unknown]
    first = collected(frame.select(simple).head(SAMPLE_ROWS))
    if not first.num_rows:
        raise no_rows(name)

    def head(position: int) -> list[str]:
        return texts_of(first[name_at(position)] if name_at(position) in simple else pa.nulls(first.num_rows))

    def distinct(wanted: Wanted) -> Iterator[Batch]:
        values = collected(frame.select(map(name_at, wanted)).unique().head(MOST_COLLECTED))
        yield dict(zip(wanted, map(in_one_piece, values.columns), strict=True))

    # Where the two agree, they are the key of that join, and one will do.
    names = [
        "" if at > (other := header.index(column)) and head(at) == head(other) else column
        for at, column in enumerate(header)
    ]
    return Table(name, names, head, distinct, engine=frame)
