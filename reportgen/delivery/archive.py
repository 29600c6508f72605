"""Keeps each model version's report for good, in DIR/MODEL/VERSION/."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from reportgen.delivery.diff import what_sets_apart
from reportgen.delivery.files import cannot_write, hidden_beside, write_durably
from reportgen.errors import InputError, quoted
from reportgen.evaluation.checksums import ARCHIVED, CHECKSUMS, EVALUATION, checked, listing_of
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.saving import decode

_FOLDER_NAME = re.compile(r"\w([\w .+@=,()-]{0,98}[\w)])?")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class Stored(NamedTuple):
    folder: Path
    is_new: bool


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


def store(root: Path, evaluation: Evaluation, content_of: Callable[[str], bytes]) -> Stored:
    """The version appears by one rename, so it is whole or absent."""
    folder = version_folder(root, evaluation.settings.model, evaluation.settings.model_version)
    if _already_stored(folder, evaluation):
        return Stored(folder, is_new=False)
    contents = {name: content_of(Path(name).suffix) for name in ARCHIVED}
    staging = hidden_beside(folder, "unfinished")
    try:
        staging.mkdir(parents=True)
        for name, content in (contents | {CHECKSUMS: listing_of(contents)}).items():
            write_durably(staging / name, content)
        _sync(staging)
        staging.rename(folder)
        _sync(folder.parent)
    except OSError as error:
        # Another run may have stored this version in the meantime.
        if _already_stored(folder, evaluation):
            return Stored(folder, is_new=False)
        raise cannot_write(folder, error) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return Stored(folder, is_new=True)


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
    contents, problems = checked(folder)
    if problems:
        raise InputError(
            f"{folder} exists but is not an intact version: {problems[0]} It stays as it is; "
            "use another --model-version."
        )
    if difference := what_sets_apart(decode(contents[EVALUATION], str(folder)), evaluation):
        raise InputError(
            f"{folder} already holds a different evaluation ({difference} differs). "
            "A stored version is never overwritten: use another --model-version."
        )
    return True
