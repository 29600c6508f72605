"""Whose fault it is when reading fails: the file's or the machine's."""

import errno
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from reportgen.errors import InputError, MachineError
from reportgen.reading.formats.text import not_text

_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)
_SHORTAGES = {
    errno.ENOMEM: "memory",
    errno.EAGAIN: "threads",
    errno.EMFILE: "file handles",
    errno.ENFILE: "file handles",
}
# Python and Arrow report some shortages only in words.
_SHORTAGE_WORDS = {
    "start new thread": "memory or threads",
    "launch worker thread": "memory or threads",
    "temporarily unavailable": "memory or threads",
    "failed to map segment": "memory",
    "bad_alloc": "memory",
    "out of memory": "memory",
}


def _shortage(error: Exception) -> str | None:
    if isinstance(error, MemoryError):
        return "memory"
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return _SHORTAGES[error.errno]
    return next((what for words, what in _SHORTAGE_WORDS.items() if words in str(error).lower()), None)


@contextmanager
def blaming_the_machine() -> Iterator[None]:
    try:
        yield
    except (MemoryError, ImportError, OSError, RuntimeError, pa.ArrowException) as error:
        if shortage := _shortage(error):
            raise MachineError(
                f"This machine ran out of {shortage} while reading the predictions. Raise its limits (see ulimit -a), "
                "use a larger one, or have DuckDB or Spark count the rows."
            ) from None
        raise


@contextmanager
def blaming_the_file(name: str, path: Path) -> Iterator[None]:
    try:
        with blaming_the_machine():
            yield
    except UnicodeDecodeError:
        raise not_text(name) from None
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or str(error).replace(str(path.absolute()), name)[:200]
        raise InputError(f"Cannot read {name}: {reason.rstrip('.')}. Check the file, or save it again.") from None
