"""Data frames and arrays -> a Table."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, listed
from reportgen.reading import vocabulary
from reportgen.reading.cells import as_arrow, cell_text
from reportgen.reading.table import Table, from_columns, no_rows

NAME = "the data"


class Arrays(NamedTuple):
    y_true: Any
    y_score: Any = None
    y_pred: Any = None
    sample_weight: Any = None
    classes: Sequence[Any] | None = None


def open_frame(frame: Any) -> Table:
    library = type(frame).__module__.lstrip("_").partition(".")[0]
    if library in ("pyspark", "duckdb"):
        from reportgen.reading.engines import open_engine

        return open_engine(frame)
    if library == "polars" and hasattr(frame, "collect"):
        frame = frame.collect()
    if library == "pandas" and frame.ndim == 2:
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        return _table(list(frame.columns), lambda position: _arrow(frame.iloc[:, position]), len(frame))
    if isinstance(frame, Mapping):
        return _from_mapping(frame)
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        table = pa.table(frame)
        return _table(table.column_names, table.column, table.num_rows)
    raise InputError(
        f"Cannot evaluate a {type(frame).__name__}. Pass a path, a data frame, a dict of columns, "
        "or arrays as y_true= and y_score=."
    )


def _table(header: list[Any], column: Any, rows: int) -> Table:
    if not rows:
        raise no_rows(NAME)
    return from_columns(NAME, header, cache(column))


def _from_mapping(columns: Mapping[Any, Any]) -> Table:
    _check_alignment(columns)
    values = list(columns.values())
    return _table(list(columns), lambda position: _arrow(values[position]), len(values[0]) if values else 0)


def _check_alignment(columns: Mapping[Any, Any]) -> None:
    for name, values in columns.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
            raise InputError(f"{name} must be a list or an array with a value for each case.")
    lengths = {name: len(values) for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The columns need one value for each case, but {sizes}.")
    indexed = [(name, values.index) for name, values in columns.items() if hasattr(values, "iloc")]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise InputError(
                f"The indexes of {indexed[0][0]} and {name} differ, so their rows may not match. Align them with "
                ".reindex(), or pass .to_numpy() of each to pair them by position."
            )


def _arrow(values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "to_arrow"):
        return values.to_arrow()
    if hasattr(values, "iloc"):
        with suppress(pa.ArrowException, TypeError, OverflowError):
            array = pa.array(values)
            # Periods and intervals are stored as numbers, and mean what they print as.
            if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
                return array
        return as_arrow(values.astype(object).where(values.notna(), None).map(cell_text))
    if hasattr(values, "__array__") and not np.ma.isMaskedArray(values):
        values = np.asarray(values)
        values = values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values
    if getattr(values, "ndim", 1) > 1:
        raise InputError(
            "Outcomes, predicted classes and weights need one value per case. Use .argmax(axis=1) on one-hot rows."
        )
    return as_arrow(values)


def open_arrays(arrays: Arrays) -> Table:
    given = {name: values for name, values in zip(Arrays._fields[:4], arrays, strict=False) if values is not None}
    if "y_true" not in given or not {"y_score", "y_pred"} & set(given):
        raise InputError("Pass a path or a data frame, or y_true= together with y_score= or y_pred=.")
    _check_alignment(given)
    try:
        matrix = np.asarray(given.get("y_score", []))
    except ValueError:
        raise InputError("y_score needs the same number of scores for each case.") from None
    if matrix.ndim == 2:
        del given["y_score"]
        names = _score_names(arrays, matrix.shape[1])
        given |= dict(zip(names, matrix.T, strict=True))
    return _from_mapping(given)


def _score_names(arrays: Arrays, width: int) -> list[str]:
    """Column names for a `predict_proba` matrix, which say each column's class."""
    observed = sorted(value for value in _arrow(arrays.y_true).unique().to_pylist() if vocabulary.key(cell_text(value)))
    keys = {vocabulary.key(cell_text(value)) for value in observed}
    named = list(getattr(arrays.y_score, "columns", range(width)))
    by_position = (
        vocabulary.are_conventional(keys) if width == 2 else "0" in keys and keys <= set(map(str, range(width)))
    )
    if width == 1:
        return ["y_score"]
    if arrays.classes is not None:
        order: Sequence[Any] = list(arrays.classes)
    elif named != list(range(width)):
        return [str(name) for name in named]
    else:
        # scikit-learn sorts the classes.
        order = range(width) if len(observed) < width and by_position else observed
    if len(order) != width:
        raise InputError(
            f"y_score has {width} columns, but there are {len(order)} classes ({listed(order)}). "
            "Pass the class of each column, as in classes=model.classes_."
        )
    return [f"y_score[{vocabulary.tidied(cell_text(name))}]" for name in order]
