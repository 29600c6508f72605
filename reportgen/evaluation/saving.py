"""An evaluation to and from its saved forms: JSON, a PDF with that JSON attached, or an archived version.

What is read is not trusted.
"""

import io
import logging
import os
import re
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from reportgen.errors import InputError
from reportgen.evaluation import checksums
from reportgen.evaluation.checksums import CHECKSUMS, EVALUATION, MOST_BYTES, PDF
from reportgen.evaluation.migrations import migrated
from reportgen.evaluation.record import FORMAT, Evaluation
from reportgen.evaluation.results import ManyClasses, TwoClasses

ATTACHMENT = EVALUATION
# It stands at the start as we write it, and at the end where a tool has sorted the keys.
_SIGNATURE = re.compile(rb'"versions"\s*:\s*\{[^{}]*"reportgen"\s*:')
_SIGNATURE_WITHIN = 1024
_ALWAYS_THERE = {TwoClasses: ("rows", "cases", "threshold", "flagged"), ManyClasses: ("rows", "cases")}
_SILENCE = logging.NullHandler()

T = TypeVar("T")


class NewerFormatError(InputError):
    """Nothing is wrong with the file."""


class Saved(NamedTuple):
    evaluation: Evaluation
    # The PDF that it came in, or was archived with.
    pdf: bytes | None


class _Stamp(msgspec.Struct):
    format: int


def encode(evaluation: Evaluation) -> bytes:
    return msgspec.json.encode(evaluation) + b"\n"


def decode(content: bytes, name: str) -> Evaluation:
    evaluation = decode_as(Evaluation, content, name)
    if missing := [
        each for each in _ALWAYS_THERE[type(evaluation.results)] if each not in evaluation.results.test.metrics
    ]:
        raise damaged(name, f"it lacks the metric {missing[0]}")
    return evaluation


def decode_as(kind: type[T], content: bytes, name: str) -> T:
    """`kind` is an `Evaluation`, or a type with only some of its fields, which is quicker to read."""
    version = _format_of(content, name)
    try:
        if version == FORMAT:
            return msgspec.json.decode(content, type=kind)
        return msgspec.convert(migrated(msgspec.json.decode(content)), kind)
    except ValueError as error:
        raise damaged(name, str(error)[:200]) from None
    except (LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise damaged(name, "its parts do not fit together") from None


def _format_of(content: bytes, name: str) -> int:
    try:
        version = msgspec.json.decode(content, type=_Stamp).format
    except (ValueError, RecursionError):
        if _SIGNATURE.search(content[:_SIGNATURE_WITHIN]):
            raise damaged(name, "it is cut short, or is no longer JSON") from None
        version = 0
    if version < 1:
        raise InputError(f"{name} is not a saved evaluation. Pass a .json or .pdf that `reportgen report` wrote.")
    if version > FORMAT:
        raise NewerFormatError(
            f"{name} is in format {version}, and this reportgen reads up to format {FORMAT}. Upgrade reportgen."
        )
    return version


def damaged(name: str, reason: str) -> InputError:
    return InputError(f"{name} is damaged ({reason}). Use another copy, or evaluate the predictions again.")


def is_saved(path: Path) -> bool:
    """Whether this is meant as a saved evaluation, rather than as predictions. It reads little, and never a pipe."""
    try:
        if not path.is_file():
            return checksums.looks_archived(path)
        with path.open("rb") as file:
            start = file.read(_SIGNATURE_WITHIN)
            file.seek(-len(start), os.SEEK_END)
            ends = start + file.read()
    except OSError:
        return False
    return start.startswith(b"%PDF") or (start.lstrip().startswith(b"{") and bool(_SIGNATURE.search(ends)))


def read_saved(path: Path) -> Evaluation:
    return open_saved(path).evaluation


def open_saved(path: Path) -> Saved:
    """An archived version, or any of its files, opens only if all its checksums hold."""
    if folder := path if path.is_dir() else checksums.version_holding(path):
        return _from_archive(folder)
    try:
        if path.stat().st_size > MOST_BYTES or not path.is_file():
            raise InputError(
                f"{path.name} is not a file of at most {MOST_BYTES // 10**6} MB, so it is not a saved evaluation."
            )
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if content.startswith(b"%PDF"):
        return Saved(decode(_attachment(content, path.name), path.name), content)
    return Saved(decode(content, path.name), None)


def _from_archive(folder: Path) -> Saved:
    if not checksums.looks_archived(folder):
        raise InputError(f"{folder} is not an archived version. Pass the folder DIR/MODEL/VERSION, or a .json or .pdf.")
    if not (folder / CHECKSUMS).exists():
        raise InputError(
            f"{folder} has no {CHECKSUMS}, so its files cannot be checked. If it is an archived version, restore "
            f"that file; if not, pass {folder / EVALUATION}."
        )
    contents, problems = checksums.checked(folder)
    if problems:
        raise InputError(
            f"{folder} no longer matches its checksums: {' '.join(problems)} "
            "Restore it from a backup, or evaluate the predictions again."
        )
    return Saved(decode(contents[EVALUATION], str(folder / EVALUATION)), contents[PDF])


def _attachment(content: bytes, name: str) -> bytes:
    import pypdf

    logging.getLogger("pypdf").addHandler(_SILENCE)
    try:
        return pypdf.PdfReader(io.BytesIO(content)).attachments[ATTACHMENT][0]
    except MemoryError:
        raise
    except Exception:  # A broken PDF can fail in any way inside the parser.
        raise InputError(
            f"{name} holds no readable evaluation. Pass the PDF as reportgen wrote it: printing or "
            "exporting it again drops the attachment."
        ) from None
