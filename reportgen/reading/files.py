"""A path or standard input -> a Table, by the file's ending."""

import bz2
import gzip
import lzma
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError, MachineError, listed
from reportgen.reading import limits
from reportgen.reading.delimited import open_delimited
from reportgen.reading.records import open_json_lines, open_parquet, open_workbook
from reportgen.reading.table import Table
from reportgen.settings.options import Settings

STANDARD_INPUT = "-"

Opener = Callable[[Path, str, Settings], Table]
_FORMATS: dict[str, Opener] = {
    **dict.fromkeys([".parquet", ".pq"], open_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], open_workbook),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], open_json_lines),
}
_UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
    ".zip": lambda path: _only_member(path),
}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


@contextmanager
def open_file(path: Path, settings: Settings) -> Iterator[tuple[Table, Path]]:
    """The table, and a file with the input's own bytes, to hash."""
    name = "standard input" if str(path) == STANDARD_INPUT else path.name or str(path)
    with ExitStack() as cleanup:

        def scratch(file_name: str) -> Path:
            return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")), file_name)

        try:
            given = path
            if str(path) == STANDARD_INPUT or path.is_fifo():
                given = scratch("input")
                with given.open("wb") as copy:
                    shutil.copyfileobj(
                        cleanup.enter_context(path.open("rb")) if path.is_fifo() else sys.stdin.buffer, copy
                    )
            elif not path.exists():
                raise InputError(f"There is no file {path}. Check the name and the folder.")
            readable, ending = given, path.suffix.lower()
            if ending in _UNPACKERS:
                with _UNPACKERS[ending](given) as stream:
                    ending = Path(stream.name if ending == ".zip" else path.stem).suffix.lower()
                    readable = _unpacked(stream, scratch("unpacked" + ending), name, given.stat().st_size)
            opener = _FORMATS.get(ending, open_delimited)
            if path.is_dir():
                if not any(path.rglob("*.parquet")):
                    raise InputError(f"{path} is a folder with no Parquet files. Name one file; join CSV parts first.")
                opener = open_parquet
            elif not readable.is_file():
                raise InputError(f"{path} is not a regular file. Name the prediction file.")
            yield opener(readable, name, settings), given
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or str(error).replace(str(path.absolute()), name)[:200]
            raise InputError(f"Cannot read {name}: {reason.rstrip('.')}. Check the file, or save it again.") from None


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(members) != 1:
            raise InputError(f"{path.name} must hold one file, but holds {listed(members) or 'none'}. Unpack it.")
        return archive.open(members[0])


def _unpacked(stream: Any, target: Path, name: str, packed: int) -> Path:
    with target.open("wb", buffering=0) as file:
        while chunk := stream.read(1 << 22):
            limits.check_unpacked(name, file.tell() + len(chunk), packed)
            try:
                file.write(chunk)
            except OSError as error:
                raise MachineError(f"Cannot unpack {name}: {error.strerror}. Set TMPDIR to a roomier folder.") from None
    return target
