"""Between Arrow, numpy and Python.

Arrow's own conversions (`pa.array`, `pa.scalar`, `to_numpy`, and a Python value given to a compute function) import
pandas wherever it is installed, which takes longer than a small report. These go through the buffers instead.
"""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.reading.formats.short_floats import as_printed
from reportgen.reading.spelling import cell_text
from reportgen.stats.arrays import Booleans

# Whole numbers up to this are exact as floats.
_EXACT = 2**53


def compute() -> Any:
    """`pyarrow.compute`, which is slow to import, and which a plain CSV file does not need."""
    import pyarrow.compute

    return pyarrow.compute


def is_text(array: Any) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def in_one_piece(array: Any) -> Any:
    if not isinstance(array, pa.ChunkedArray):
        return array
    if array.num_chunks == 1:
        return array.chunk(0)
    return array.combine_chunks() if array.num_chunks else pa.nulls(0, array.type)


def plain(array: Any) -> Any:
    """The values themselves, however they are stored."""
    array = getattr(array, "storage", array)
    if pa.types.is_dictionary(array.type):
        return plain(array.dictionary).take(array.indices)
    return array.cast(pa.large_string()) if pa.types.is_string_view(array.type) else array


def without_views(kind: Any) -> Any:
    """The type with plain text and bytes in place of views, whose rows Arrow cannot pick."""
    types = pa.types
    if types.is_string_view(kind) or types.is_binary_view(kind):
        return pa.large_string() if types.is_string_view(kind) else pa.large_binary()
    if types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, without_views(kind.value_type), kind.ordered)
    if types.is_map(kind):
        return pa.map_(without_views(kind.key_type), without_views(kind.item_type))
    fields = [field.with_type(without_views(field.type)) for field in map(kind.field, range(kind.num_fields))]
    if types.is_struct(kind):
        return pa.struct(fields)
    if types.is_list(kind) or types.is_fixed_size_list(kind):
        return pa.list_(fields[0], getattr(kind, "list_size", -1))
    return pa.large_list(fields[0]) if types.is_large_list(kind) else kind


def widened(array: Any) -> Any:
    """Floats of 16 or 32 bits as the doubles that they print as. Any other array stays as it is."""
    if not pa.types.is_floating(array.type) or pa.types.is_float64(array.type):
        return array
    doubles = as_printed(to_numpy(array, np.nan))
    return from_numpy(doubles, to_numpy(array.is_null()) if array.null_count else None)


def to_numpy(array: Any, missing: Any = 0) -> Any:
    """Numbers or truth values, with `missing` for each null."""
    array = in_one_piece(array)
    validity, data = array.buffers()
    if pa.types.is_boolean(array.type):
        values = _bits(data, array)
    else:
        kind = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
        size = array.type.byte_width
        values = np.frombuffer(data or b"", f"{kind}{size}", len(array), array.offset * size)
    return np.where(_bits(validity, array), values, values.dtype.type(missing)) if array.null_count else values


def _bits(buffer: Any, array: Any) -> Booleans:
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(buffer or b"", np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(bool)


def _packed(bits: Any) -> Any:
    return pa.py_buffer(np.packbits(bits, bitorder="little"))


def from_numpy(values: Any, missing: Booleans | None = None) -> Any:
    """Numbers, truth values or times, with a null wherever `missing` is true."""
    if values.dtype.kind == "M":
        values, missing = values.astype("datetime64[us]"), np.isnat(values)
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    data = _packed(values) if values.dtype == bool else pa.py_buffer(values.view(np.uint8))
    validity = None if missing is None else _packed(~missing)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def from_texts(texts: Sequence[str], missing: Booleans | None = None) -> Any:
    """A lone surrogate, which JSON and Python allow and UTF-8 does not, is spelled out."""
    joined = "".join(texts)
    if joined.isascii():
        data, lengths = joined.encode(), map(len, texts)
    else:
        encoded = [text.encode(errors="backslashreplace") for text in texts]
        data, lengths = b"".join(encoded), map(len, encoded)
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(lengths, np.int64, len(texts)), out=offsets[1:])
    validity = None if missing is None else _packed(~missing)
    return pa.Array.from_buffers(pa.large_string(), len(texts), [validity, pa.py_buffer(offsets), pa.py_buffer(data)])


def dictionary_of(texts: Any) -> Any:
    """Of a valid `pa.string()` array without nulls. Two neighbouring characters, such as 0 and 1, need no look-up."""
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int32, len(texts) + 1, texts.offset * 4)
    if len(texts) and (np.diff(ends) == 1).all():
        characters = np.frombuffer(data, np.int8, len(texts), ends[0])
        first, last = int(characters.min()), int(characters.max())
        if last - first <= 1:
            values = from_texts([chr(code) for code in range(first, last + 1)])
            return pa.DictionaryArray.from_arrays(from_numpy(characters - first), values, safe=False)
    return texts.dictionary_encode()


def text_scalar(text: str) -> Any:
    return from_texts([text])[0]


def from_values(values: Sequence[Any]) -> Any:
    """Python values as one array: typed where they agree, otherwise text."""
    kinds = set(map(type, values))
    missing = np.array([value is None for value in values]) if type(None) in kinds else None
    kinds.discard(type(None))
    if kinds and kinds <= {bool, np.bool_}:
        return from_numpy(np.array(values, bool), missing)
    fractions = {kind for kind in kinds if issubclass(kind, float | np.floating)}
    wholes = {kind for kind in kinds if kind is int or issubclass(kind, np.integer)}
    if kinds and kinds == fractions | wholes:
        if not wholes or max(map(abs, filter(None, values)), default=0) < _EXACT:
            numbers = np.array(values, np.float32 if kinds == {np.float32} else np.float64)
            return from_numpy(numbers if fractions else np.nan_to_num(numbers).astype(np.int64), missing)
    elif kinds == {str} and missing is None:
        return from_texts(values)
    elif kinds == {date}:
        days = np.array(values, "datetime64[D]").astype(np.int32)
        return from_numpy(days, missing).view(pa.date32())
    elif datetime in kinds and kinds <= {date, datetime} and not any(getattr(each, "tzinfo", None) for each in values):
        return from_numpy(np.array(values, "datetime64[us]"))
    return from_texts([cell_text(value) for value in values], missing)


def texts_of(array: Any) -> list[str]:
    """Each value as a text file would hold it; a null is empty."""
    array = in_one_piece(array)
    if pa.types.is_dictionary(array.type) and len(array.dictionary) <= len(array):
        texts = [*texts_of(array.dictionary), ""]
        return [texts[-1 if index is None else index] for index in array.indices.to_pylist()]
    array = widened(plain(array))
    if pa.types.is_temporal(array.type):
        array = times_as_text(array)
    elif _holds_times(array.type):
        return [""] * len(array)
    return [cell_text(value) for value in array.to_pylist()]


def times_as_text(array: Any) -> Any:
    """Python's own types hold neither nanoseconds nor every year. Midnight is left off."""
    if pa.types.is_interval(array.type):
        return pa.nulls(len(array), pa.string())
    if getattr(array.type, "tz", None):
        array = compute().local_timestamp(array)
    return compute().replace_substring_regex(array.cast(pa.string()), r"( 00:00:00(\.0+)?|\.0+)$", "")


def _holds_times(kind: Any) -> bool:
    inner = (kind.field(index).type for index in range(kind.num_fields))
    return bool(pa.types.is_temporal(kind)) or any(map(_holds_times, inner))
