"""Outputs are written whole or not at all, and never over an input."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from reportgen.errors import InputError, MachineError, listed
from reportgen.evaluation.checksums import version_holding

# A file's bytes; or, where it may be too large to hold, a function that writes them.
Content = bytes | Callable[[BinaryIO], None]


def check_outputs(paths: Iterable[Path], endings: Collection[str], inputs: Collection[Path]) -> None:
    tables = [source.resolve() for source in inputs if _is_a_parquet_folder(source)]
    parts = [part for table in tables for part in table.rglob("*")]
    sources = {_identity(source) for source in (*inputs, *parts)} - {None}
    for path in paths:
        # That is where it will be written, even by way of a folder that does not exist.
        target = Path(os.path.realpath(path))
        if path.suffix.lower() not in endings:
            raise InputError(f"Cannot tell the format of {path}. End its name with one of {listed(endings)}.")
        if target.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if version_holding(path):
            raise InputError(f"{path} belongs to an archived version, which is never overwritten. Choose another name.")
        if _identity(target) in sources:
            raise InputError(f"{path} is an input of this run, and would be overwritten. Choose another name.")
        if any(table in target.parents for table in tables):
            raise InputError(f"{path} lies in an input's folder, and would become a part of it. Choose another place.")


def _is_a_parquet_folder(path: Path) -> bool:
    return path.is_dir() and any(file.suffix.lower() in (".parquet", ".pq") for file in path.rglob("*"))


def _identity(path: Path) -> tuple[int, int] | None:
    """Of the file behind a path or behind standard input, if there is one."""
    with suppress(OSError):
        state = os.fstat(0) if str(path) == "-" else path.stat()
        return state.st_dev, state.st_ino
    return None


def hidden_beside(path: Path, prefix: str) -> Path:
    return path.with_name(f".{prefix}-{os.urandom(6).hex()}")


def write_durably(path: Path, content: Content) -> None:
    with path.open("xb") as file:
        if isinstance(content, bytes):
            file.write(content)
        else:
            content(file)
        file.flush()
        os.fsync(file.fileno())


def cannot_write(path: Path | None, error: OSError) -> MachineError:
    return MachineError(f"Cannot write {path}: {error.strerror or error}. Check the folder and its free space.")


def write_all(contents: Mapping[Path, Content]) -> None:
    """All files are complete beside their places before the first takes its name."""
    staged: dict[Path, Path] = {}
    path = None
    try:
        for path, content in contents.items():
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = hidden_beside(target, "reportgen")
            staged[draft] = target
            write_durably(draft, content)
            if target.exists():
                draft.chmod(target.stat().st_mode)
        for draft, path in staged.items():
            draft.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        for draft in staged:
            with suppress(OSError):
                draft.unlink()
