"""Data frames and arrays -> a Table."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, listed
from reportgen.reading import vocabulary
from reportgen.reading.arrays import Arrays
from reportgen.reading.formats.arrow import from_numpy, from_values, in_one_piece, plain, texts_of
from reportgen.reading.formats.table import Table, in_memory
from reportgen.reading.spelling import cell_text, key, number_or_none, tidied

_LIBRARIES = ("pandas", "polars", "pyarrow", "duckdb", "pyspark")


def library_of(value: Any) -> str:
    """Also of a subclass, such as GeoPandas' frame."""
    own, *bases = (kind.__module__.lstrip("_").partition(".")[0] for kind in type(value).__mro__)
    return own if own in _LIBRARIES else next((library for library in bases if library in _LIBRARIES), own)


def is_table(value: Any) -> bool:
    """As opposed to one column."""
    return isinstance(value, Mapping | Arrays) or hasattr(type(value), "columns") or hasattr(type(value), "schema")


def open_frame(frame: Any, name: str) -> Table:
    library = library_of(frame)
    if library in ("pyspark", "duckdb"):
        from reportgen.reading.formats.engines import open_engine

        return open_engine(frame, name)
    if library == "polars" and is_table(frame):
        frame = frame.collect() if hasattr(frame, "collect") else frame
        return _table(name, frame.columns, frame.get_columns())
    if library == "pandas" and frame.ndim == 2:
        named = [level for level in frame.index.names if level is not None and level not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        return _table(name, list(frame.columns), [column for _, column in frame.items()])
    if isinstance(frame, Mapping):
        _check_alignment(frame)
        return _table(name, list(frame), list(frame.values()))
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        table = pa.RecordBatchReader.from_stream(frame).read_all()
        return _table(name, table.column_names, table.columns)
    raise InputError(
        f"Cannot evaluate a {type(frame).__name__}. Pass a path, a data frame, a dict of columns, "
        "or arrays as y_true= and y_score=."
    )


def _table(name: str, header: list[Any], columns: list[Any]) -> Table:
    columns = [_sliceable(column) for column in columns]
    return in_memory(name, header, len(columns[0]) if columns else 0, lambda at, rows: _cut(columns[at], rows))


def _check_alignment(columns: Mapping[Any, Any]) -> None:
    for name, values in columns.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
            raise InputError(f"{name} must be a list or an array with a value for each case.")
    lengths = {name: len(values) for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The columns need one value for each case, but {sizes}.")
    check_indexes(columns)


def check_indexes(columns: Mapping[Any, Any]) -> None:
    indexed = [(name, values.index) for name, values in columns.items() if hasattr(values, "iloc")]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise InputError(
                f"The indexes of {indexed[0][0]} and {name} differ, so their rows may not match. Align them with "
                ".reindex(), or pass .to_numpy() of each to pair them by position."
            )


def _sliceable(values: Any) -> Any:
    library = library_of(values)
    if library in ("pyarrow", "polars", "pandas") and not is_table(values):
        return values.to_series() if library == "pandas" and hasattr(values, "to_series") else values
    if isinstance(values, Mapping):
        return list(values.values())
    if not hasattr(values, "__array__"):
        return values if isinstance(values, list | tuple | range) else list(values)
    values = values if np.ma.isMaskedArray(values) else np.asarray(values)
    if values.ndim > 1 and values.shape[1:] != (1,):
        raise InputError(
            "Outcomes, predicted classes and weights need one value per case. Use .argmax(axis=1) on one-hot rows."
        )
    return values.reshape(-1)


def _cut(values: Any, rows: slice) -> Any:
    """Some rows of a column, as an Arrow array."""
    values = values.iloc[rows] if hasattr(values, "iloc") else values[rows]
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if library_of(values) == "pandas":
        return _from_pandas(values)
    if library_of(values) == "polars":
        with suppress(pa.ArrowException):
            if not values.dtype.is_object():
                return values.to_arrow()
        return from_values(values.to_list())
    if type(values) is np.ndarray and values.dtype.kind in "biufM" and values.dtype.itemsize <= 8:
        return from_numpy(values)
    return from_values(values.tolist() if hasattr(values, "tolist") else values)


def _from_pandas(values: Any) -> Any:
    with suppress(pa.ArrowException, TypeError, OverflowError, UnicodeError):
        array = pa.array(values, from_pandas=True)
        # Periods and intervals are stored as numbers, and mean what they print as.
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    return from_values([None if missing else value for value, missing in zip(values, values.isna(), strict=True)])


def open_arrays(arrays: Arrays, name: str, classes: Sequence[str]) -> Table:
    given = {field: values for field, values in arrays._asdict().items() if values is not None}
    if "y_true" not in given or not {"y_score", "y_pred"} & set(given):
        raise InputError("Pass a path or a data frame, or y_true= together with y_score= or y_pred=.")
    _check_alignment(given)
    try:
        matrix = np.asarray(given.get("y_score", []))
    except ValueError:
        raise InputError("y_score needs the same number of scores for each case.") from None
    if matrix.ndim == 2:
        del given["y_score"]
        given |= dict(zip(_score_names(arrays, matrix.shape[1], classes), matrix.T, strict=True))
    return _table(name, list(given), list(given.values()))


def _score_names(arrays: Arrays, width: int, classes: Sequence[str]) -> list[str]:
    """Column names for a `predict_proba` matrix, which say each column's class."""
    if width == 1:
        return ["y_score"]
    named = list(getattr(arrays.y_score, "columns", range(width)))
    if not classes and named != list(range(width)):
        return [str(name) for name in named]
    order = classes or _sorted_classes(arrays.y_true, width)
    if len(order) != width:
        raise InputError(
            f"y_score has {width} columns, but there are {len(order)} classes ({listed(order)}). "
            "Pass the class of each column, as in classes=model.classes_."
        )
    return [f"y_score[{tidied(name)}]" for name in order]


def _sorted_classes(outcomes: Any, width: int) -> list[str]:
    """As scikit-learn sorts them: numbers by size, and anything else as text."""
    distinct = plain(in_one_piece(_cut(_sliceable(outcomes), slice(None)))).unique()
    observed = sorted(text for text in texts_of(distinct) if key(text))
    if pa.types.is_integer(distinct.type) or pa.types.is_floating(distinct.type):
        observed = sorted(set(observed) - vocabulary.NOT_LABELLED, key=lambda text: number_or_none(text) or 0)
    keys = set(map(key, observed))
    by_position = vocabulary.are_conventional(keys) if width == 2 else "0" in keys and vocabulary.are_codes(keys, width)
    return list(map(cell_text, range(width))) if len(observed) < width and by_position else observed
