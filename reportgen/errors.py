"""The errors that users see, and the pieces their messages share."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from reportgen.support.text import clipped, visible

MOST_LISTED = 12


class ReportgenError(Exception):
    """Carries a short message that says what to do, and the command's exit code."""

    exit_code = 1

    def __init__(self, message: str) -> None:
        super().__init__(visible(message))


class MachineError(ReportgenError):
    """The input is fine, but this machine cannot write, send or typeset."""


class InputError(ReportgenError, ValueError):
    """The data or the options need to change."""

    exit_code = 2


class Question(InputError):
    """The input can be read in several ways. `likely` maps options to the values that would probably settle it."""

    def __init__(self, message: str, likely: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.likely = likely or {}


_MEMORY = "memory. Raise its limits (see ulimit -a), use a larger one, or have DuckDB or Spark count the rows"
_THREADS = "memory or threads. Raise its limits (see ulimit -a), or use a larger one"
_HANDLES = "file handles. Raise its limit (see ulimit -n)"
_SPACE = "disk space. Free some, or set TMPDIR to a folder with more room"
_SHORTAGES: dict[int | None, str] = {
    errno.ENOMEM: _MEMORY,
    errno.EAGAIN: _THREADS,
    **dict.fromkeys([errno.EMFILE, errno.ENFILE], _HANDLES),
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EFBIG], _SPACE),
}
# Python and Arrow report some shortages only in words.
_SHORTAGE_WORDS = {
    **dict.fromkeys(["start new thread", "launch worker thread", "temporarily unavailable"], _THREADS),
    **dict.fromkeys(["failed to map segment", "bad_alloc", "out of memory"], _MEMORY),
    "no usable temporary directory": _SPACE,
}


def _shortage(error: Exception) -> str | None:
    if isinstance(error, MemoryError):
        return _MEMORY
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return _SHORTAGES[error.errno]
    return next((what for words, what in _SHORTAGE_WORDS.items() if words in str(error).lower()), None)


@contextmanager
def blaming_the_machine() -> Iterator[None]:
    """Turns a lack of memory, threads, file handles or space into our own error, however a library reports it."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        if shortage := _shortage(error):
            raise MachineError(f"This machine ran out of {shortage}.") from error
        raise


def quoted(value: object) -> str:
    return f'"{clipped(str(value), 80)}"'


def listed(values: Iterable[object]) -> str:
    every = list(values)
    shown = ", ".join(quoted(value) for value in every[:MOST_LISTED])
    return shown if len(every) <= MOST_LISTED else f"{shown} and {len(every) - MOST_LISTED:,} more"


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known name or, where none is near, the known names."""
    import difflib

    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(wanted.casefold(), by_folded, n=1)
    return f"Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else f"Choose from {listed(by_folded.values())}."
