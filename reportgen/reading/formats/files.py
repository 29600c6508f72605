"""A path or standard input -> a Table, by the file's ending."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from reportgen.errors import InputError, MachineError, listed
from reportgen.evaluation.record import Source
from reportgen.reading import limits
from reportgen.reading.formats.failures import blaming_the_file
from reportgen.reading.formats.table import Table
from reportgen.settings.options import Settings
from reportgen.support.hashing import sha256_of
from reportgen.support.text import visible

STANDARD_INPUT = "-"
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
TEXT = (".csv", ".tsv")
PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_JSON_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*{\s*"')
_ARFF = re.compile(rb"(?im)^@relation\s.*\s+(^%.*\s+)*^@attribute\s")


@contextmanager
def open_file(path: Path, settings: Settings) -> Iterator[tuple[Table, Callable[[], Source]]]:
    """The table, and a function that gives its `Source`. The hash is made meanwhile, on another core."""
    is_piped = str(path) == STANDARD_INPUT
    name = "standard input" if is_piped else path.name or str(path)
    with blaming_the_file(name, path), ExitStack() as cleanup:
        given = _as_a_file(path, name, cleanup)
        before = _state_of(given)
        try:
            readable, ending = given, path.suffix.lower()
            if ending in PACKED and given.is_file():
                stream, inner_name = _unpacking(given, path)
                ending = Path(inner_name).suffix.lower()
                readable = _copied(cleanup.enter_context(stream), name, cleanup, packed=given.stat().st_size)
            table = _table_of(readable, ending, name, settings)
            digest = cleanup.enter_context(ThreadPoolExecutor(1)).submit(sha256_of, given)
            yield table, lambda: Source(None if is_piped else visible(path.name), digest.result())
        finally:
            # Also after an error, of which the change is then the likely cause.
            if _state_of(given) != before:
                raise InputError(f"{name} changed while it was read. Wait until it is written, and try again.")


def stem_of(path: Path) -> str:
    """`forest` for forest.csv and forest.csv.gz."""
    name = Path(path.absolute().name)
    return name.with_suffix("").stem if name.suffix.lower() in PACKED else name.stem


def _table_of(path: Path, ending: str, name: str, settings: Settings) -> Table:
    """Each format's library is imported only for its own files."""
    if ending in PARQUET or path.is_dir():
        from reportgen.reading.formats.parquet import open_parquet

        return open_parquet(path, name)
    if ending in WORKBOOKS:
        from reportgen.reading.formats.workbooks import open_workbook

        return open_workbook(path, name, settings)
    with path.open("rb") as file:
        start = file.read(1 << 16)
    if _ARFF.search(start):
        raise InputError(f"{name} is in the ARFF format, which is not read. Save it as CSV, with a header.")
    # Some services write their predictions to files with no ending.
    if ending in JSON or (ending not in TEXT and _JSON_OBJECT.match(start)):
        from reportgen.reading.formats.json_lines import open_json_lines

        return open_json_lines(path, name, settings)
    from reportgen.reading.formats.delimited import open_delimited

    return open_delimited(path, name, settings)


def _as_a_file(path: Path, name: str, cleanup: ExitStack) -> Path:
    """A pipe can be read only once, so it is copied."""
    if str(path) == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.closed:
            raise InputError("Standard input is closed. Pipe the predictions in, or name their file.")
        return _copied(sys.stdin.buffer, name, cleanup)
    if path.is_fifo():
        return _copied(cleanup.enter_context(path.open("rb")), name, cleanup)
    if not path.exists():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not a regular file. Name the prediction file.")
    return path


def _state_of(path: Path) -> list[tuple[Path, int, int, int]]:
    files = sorted(filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]))
    return [(file, (state := file.stat()).st_ino, state.st_size, state.st_mtime_ns) for file in files]


def _unpacking(file: Path, named: Path) -> tuple[Any, str]:
    """A stream of the content, and the content's own name."""
    import bz2
    import gzip
    import lzma
    import zipfile

    ending = named.suffix.lower()
    if ending == ".zst":
        return pa.input_stream(pa.OSFile(bytes(file)), compression="zstd"), named.stem
    if ending != ".zip":
        return {".gz": gzip, ".bz2": bz2, ".xz": lzma}[ending].open(file), named.stem
    with zipfile.ZipFile(file) as archive:
        members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(members) != 1:
            raise InputError(f"{named.name} must hold one file, but holds {listed(members) or 'none'}. Unpack it.")
        return archive.open(members[0]), members[0]


def _copied(stream: IO[bytes], name: str, cleanup: ExitStack, packed: int | None = None) -> Path:
    with _temporary_space(name):
        target = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")), "input")
        target.touch()
    size = 0
    while piece := stream.read(1 << 22):
        size += len(piece)
        if packed is not None:
            limits.check_unpacked(name, size, packed)
        with _temporary_space(name), target.open("ab") as copy:
            copy.write(piece)
    return target


@contextmanager
def _temporary_space(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MachineError(
            f"Cannot keep a temporary copy of {name}: {error.strerror}. Set TMPDIR to a folder with room."
        ) from None
