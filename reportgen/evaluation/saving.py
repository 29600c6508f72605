"""An evaluation to and from its saved forms: JSON, or a PDF with that JSON attached. What is read is not trusted."""

import logging
from pathlib import Path

import msgspec

from reportgen.errors import InputError
from reportgen.evaluation.record import FORMAT, Evaluation

ATTACHMENT = "evaluation.json"
MOST_BYTES = 100_000_000


class _Stamp(msgspec.Struct):
    format: int


def encode(evaluation: Evaluation) -> bytes:
    return msgspec.json.encode(evaluation) + b"\n"


def decode(content: bytes, name: str) -> Evaluation:
    try:
        version = msgspec.json.decode(content, type=_Stamp).format
    except (ValueError, RecursionError):
        raise InputError(
            f"{name} is not a saved evaluation. Pass a .json or .pdf that `reportgen report` wrote."
        ) from None
    if version > FORMAT:
        raise InputError(
            f"{name} is in format {version}, and this reportgen reads up to format {FORMAT}. Upgrade reportgen."
        )
    try:
        evaluation = msgspec.json.decode(content, type=Evaluation)
    except ValueError as error:
        raise damaged(name, str(error)[:200]) from None
    if version < 1 or (evaluation.results.binary is None) == (evaluation.results.multiclass is None):
        raise damaged(name, "its parts do not fit together")
    return evaluation


def damaged(name: str, reason: str) -> InputError:
    return InputError(f"{name} is damaged ({reason}). Use another copy, or evaluate the predictions again.")


def read_saved(path: Path) -> Evaluation:
    """From a file, or from the folder of an archived version."""
    path = path / ATTACHMENT if path.is_dir() else path
    try:
        if path.stat().st_size > MOST_BYTES or not path.is_file():
            raise InputError(
                f"{path.name} is not a file of at most {MOST_BYTES // 10**6} MB, so it is not a saved evaluation."
            )
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return decode(_attachment(path) if content.startswith(b"%PDF") else content, path.name)


def _attachment(path: Path) -> bytes:
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    try:
        return pypdf.PdfReader(path).attachments[ATTACHMENT][0]
    except Exception:  # A broken PDF can fail in any way inside the parser.
        raise InputError(
            f"{path.name} holds no readable evaluation. Pass the PDF as reportgen wrote it: printing or "
            "exporting it again drops the attachment."
        ) from None
