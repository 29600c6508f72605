"""The errors that users see, and the pieces their messages share."""

import difflib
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


_NO_MEMORY = "This machine ran out of memory. Allow more, or count the rows per score first and pass --count."
_NO_THREADS = "This machine cannot start another thread. Allow more threads or memory (ulimit -u, ulimit -v)."
_NO_SPACE = "This machine ran out of disk space. Free some, or set TMPDIR to a folder with more room."


def shortage_in(error: BaseException) -> MachineError | None:
    """Our own error, if this one says that memory, threads or space ran out. Each library has its way to say so."""
    number, said = getattr(error, "errno", None), str(error)
    if isinstance(error, MemoryError) or number == errno.ENOMEM or "failed to map segment" in said:
        return MachineError(_NO_MEMORY)
    if number == errno.EAGAIN or "can't start new thread" in said or "Failed to launch worker thread" in said:
        return MachineError(_NO_THREADS)
    return MachineError(_NO_SPACE) if number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else None


@contextmanager
def shortages_named() -> Iterator[None]:
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        if shortage := shortage_in(error):
            raise shortage from error
        raise


def quoted(value: object) -> str:
    return f'"{clipped(str(value), 80)}"'


def listed(values: Iterable[object]) -> str:
    every = list(values)
    shown = ", ".join(quoted(value) for value in every[:MOST_LISTED])
    return shown if len(every) <= MOST_LISTED else f"{shown} and {len(every) - MOST_LISTED:,} more"


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known name or, where none is near, the known names."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(wanted.casefold(), by_folded, n=1)
    return f"Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else f"Choose from {listed(by_folded.values())}."
