"""Outputs are written whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from reportgen.errors import InputError, MachineError, listed

ARCHIVED = ("report.html", "report.pdf", "evaluation.json")
CHECKSUMS = "SHA256SUMS"


def check_outputs(paths: Iterable[Path], endings: Collection[str], inputs: Iterable[Path]) -> None:
    sources = [source for source in inputs if source.exists()]
    for path in paths:
        if path.suffix.lower() not in endings:
            raise InputError(f"Cannot tell the format of {path}. End its name with one of {listed(endings)}.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if path.exists() and path.resolve().with_name(CHECKSUMS).exists() and path.resolve().name in ARCHIVED:
            raise InputError(f"{path} belongs to an archived version, which is never overwritten. Choose another name.")
        if path.exists() and any(path.samefile(source) for source in sources):
            raise InputError(f"{path} is an input of this run, and would be overwritten. Choose another name.")


def write_durably(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_all(contents: Mapping[Path, bytes]) -> None:
    """All files are complete beside their places before the first takes its name."""
    staged: dict[Path, Path] = {}
    path = None
    try:
        for path, content in contents.items():
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".reportgen-{secrets.token_hex(6)}")
            staged[draft] = target
            write_durably(draft, content)
            if target.exists():
                draft.chmod(target.stat().st_mode)
        for draft, path in staged.items():
            draft.replace(path)
    except OSError as error:
        raise MachineError(f"Cannot write {path}: {error.strerror}. Check the folder and its free space.") from None
    finally:
        for draft in staged:
            draft.unlink(missing_ok=True)
