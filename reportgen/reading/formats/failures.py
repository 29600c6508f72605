"""Whose fault it is when reading fails: the file's or the machine's."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from reportgen.errors import InputError, blaming_the_machine
from reportgen.reading.formats.text import not_text

_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


@contextmanager
def blaming_the_file(name: str, path: Path) -> Iterator[None]:
    try:
        with blaming_the_machine():
            yield
    except UnicodeError:
        raise not_text(name) from None
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or str(error).replace(str(path.absolute()), name)[:200]
        raise InputError(f"Cannot read {name}: {reason.rstrip('.')}. Check the file, or save it again.") from None
