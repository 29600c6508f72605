"""A text file's encoding, and its lines in large pieces."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TextIO

from reportgen.errors import InputError, quoted
from reportgen.reading import limits
from reportgen.settings.options import Settings

_STRETCH_BYTES = 1 << 18
_LAST_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*\Z")


def encoding_of(path: Path, settings: Settings) -> str:
    if settings.encoding:
        try:
            b"a".decode(settings.encoding, "replace")
        except (LookupError, UnicodeError):
            raise InputError(f"There is no encoding {quoted(settings.encoding)}. Try utf-8 or cp1252.") from None
        return codecs.lookup(settings.encoding).name.removesuffix("-sig")
    if telling := _first_stretch_past_ascii(path):
        import ftfy

        return ftfy.guess_bytes(telling)[1].removesuffix("-variants")
    return "utf-8"


def _first_stretch_past_ascii(path: Path) -> bytes:
    """ASCII says nothing about an encoding. The stretch ends on a whole character of UTF-8, at an even length."""
    with path.open("rb") as file:
        for stretch in iter(partial(file.read, _STRETCH_BYTES), b""):
            if not stretch.isascii():
                stretch += file.read(_STRETCH_BYTES)
                if file.read(1):
                    stretch = stretch[:-4] + _LAST_CHARACTER.sub(b"", stretch[-4:])
                return stretch + b" " * (len(stretch) % 2)
    return b""


def not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Pass --encoding, or give it the ending of its "
        "format: .parquet, .xlsx, .gz or .zip."
    )


def open_text(path: Path, encoding: str) -> TextIO:
    """Bytes that are not of the encoding come through as surrogates, as they matter only in a column that is used."""
    return path.open(encoding=encoding, errors="surrogateescape", newline="")


def lines_of(file: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, limits.LINE_CHARACTERS + 3), ""), 1):
        if len(line) > limits.LINE_CHARACTERS and len(line.rstrip("\r\n")) > limits.LINE_CHARACTERS:
            raise _too_long(f"{name}, line {number:,}")
        yield line.removeprefix("\ufeff")


def _too_long(place: str) -> InputError:
    return InputError(f"{place}: a line is past the limit of {limits.LINE_CHARACTERS:,} characters. Drop long fields.")


def whole_lines(path: Path, name: str, encoding: str, skipped_lines: int, size: int) -> Iterator[bytes]:
    """The file as UTF-8, in pieces that end with a line. The last is not short, unless it is the only one."""
    rest = b""
    for piece, following in pairwise(chain(_pieces(path, encoding, skipped_lines, size), [b""])):
        # A CR at the very end could be half of a CRLF.
        end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if end and len(following) >= size:
            yield rest + memoryview(piece)[:end]
            rest = piece[end:]
        elif not end and len(rest) > 4 * limits.LINE_CHARACTERS:
            raise _too_long(name)
        else:
            rest += piece
    yield rest


def _pieces(path: Path, encoding: str, skipped_lines: int, size: int) -> Iterator[bytes]:
    with open_text(path, encoding) as text:
        skipped = "".join(islice(text, skipped_lines))
        if encoding == "utf-8":
            text.buffer.seek(len(skipped.encode(errors="surrogateescape")))
            yield from iter(partial(text.buffer.read, size), b"")
        else:
            yield from (piece.encode(errors="surrogateescape") for piece in iter(partial(text.read, size), ""))
