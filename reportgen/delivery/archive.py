"""Keeps each model version's report for good, in DIR/MODEL/VERSION/."""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from reportgen.delivery.files import ARCHIVED, CHECKSUMS, write_durably
from reportgen.errors import InputError, MachineError, quoted
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.saving import read_saved
from reportgen.support.hashing import sha256_of

# Other machines and library versions may differ in the last digits.
SAME_WITHIN = 1e-9

_FOLDER_NAME = re.compile(r"\w([\w .+@=,()-]{0,98}[\w)])?")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def version_folder(root: Path, model: str | None, version: str | None) -> Path:
    if model is None or version is None:
        raise InputError("An archive needs --model and --model-version, which name the folders.")
    for option, name in (("--model", model), ("--model-version", version)):
        if not _FOLDER_NAME.fullmatch(name) or _RESERVED_ON_WINDOWS.fullmatch(name) or len(name.encode()) > 200:
            raise InputError(
                f"In an archive, {option} names a folder, and {quoted(name)} cannot. Use up to 100 letters, "
                "digits, spaces, dots, hyphens and underscores, starting and ending with a letter or digit."
            )
    return root / model / version


def store(root: Path, evaluation: Evaluation, content_of: Callable[[str], bytes]) -> tuple[Path, bool]:
    """The version's folder, and whether it is new. It appears by one rename, so it is whole or absent."""
    folder = version_folder(root, evaluation.settings.model, evaluation.settings.model_version)
    if _already_stored(folder, evaluation):
        return folder, False
    contents = {name: content_of(Path(name).suffix) for name in ARCHIVED}
    sums = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in contents.items())
    staging = folder.with_name(f".unfinished-{secrets.token_hex(6)}")
    try:
        staging.mkdir(parents=True)
        for name, content in (contents | {CHECKSUMS: sums.encode()}).items():
            write_durably(staging / name, content)
        _sync(staging)
        staging.rename(folder)
        _sync(folder.parent)
    except OSError as error:
        # Another run may have stored this version in the meantime.
        if _already_stored(folder, evaluation):
            return folder, False
        raise MachineError(f"Cannot write {folder}: {error.strerror}. Check the folder and its free space.") from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return folder, True


def _sync(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _already_stored(folder: Path, evaluation: Evaluation) -> bool:
    if not (folder.is_dir() and any(folder.iterdir())):
        return False
    if problems := changed_files(folder):
        raise InputError(
            f"{folder} exists but is not an intact version: {problems[0]} It stays as it is; "
            "use another --model-version."
        )
    if changes := list(differences(_identity(read_saved(folder)), _identity(evaluation))):
        raise InputError(
            f"{folder} already holds a different evaluation ({changes[0]} differs). "
            "A stored version is never overwritten: use another --model-version."
        )
    return True


def _identity(evaluation: Evaluation) -> dict[str, Any]:
    """What makes two evaluations the same: not when, with which release or from which file names they were made."""
    parts: dict[str, Any] = msgspec.to_builtins(evaluation)
    sources = parts["reading"].pop("sources")
    hashes = {f"hash of the {role} file": source.get("sha256") for role, source in sources.items()}
    return hashes | {name: parts.get(name) for name in ("settings", "logo", "reading", "results")}


def differences(first: Any, second: Any, path: str = "") -> Iterator[str]:
    """The places where two JSON values differ."""
    if isinstance(first, dict) and isinstance(second, dict):
        for key in first | second:
            yield from differences(first.get(key), second.get(key), f"{path}/{key}" if path else key)
    elif isinstance(first, list | tuple) and isinstance(second, list | tuple) and len(first) == len(second):
        for one, other in zip(first, second, strict=True):
            yield from differences(one, other, path)
    elif isinstance(first, int | float) and isinstance(second, int | float):
        if abs(first - second) > SAME_WITHIN * max(abs(first), abs(second), 1e-3):
            yield path
    elif first != second:
        yield path


def changed_files(folder: Path) -> list[str]:
    """A sentence for each file that is missing or differs from its checksum."""
    try:
        lines = (folder / CHECKSUMS).read_text(errors="replace").splitlines()
        recorded = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
        return [
            f"{name} has changed." if (folder / name).is_file() else f"{name} is missing."
            for name in ARCHIVED
            if not (folder / name).is_file() or sha256_of(folder / name) != recorded.get(name)
        ]
    except OSError as error:
        return [f"{Path(error.filename or CHECKSUMS).name} cannot be read ({error.strerror})."]
