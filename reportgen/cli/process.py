"""All that the command does to its own process, which a library must not. Each part gives its reason.

The gains are in CPU time, on a file of 20,000 rows whose HTML takes 0.55 s in all.
"""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

from reportgen.errors import MachineError, ReportgenError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


def prepare() -> None:
    _reopen_closed_streams()
    # A run is short and leaves few cycles. Not looking for them saves 0.03 s, and 0.1 s or more for a PDF.
    gc.disable()
    # Nor at the end: 0.05 s. Exit handlers still run, and temporary files are removed.
    atexit.register(gc.freeze)
    # numpy would start a thread for each core, for matrix products that we do not have: 0.05 s.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator keeps what reading has freed, where numpy cannot use it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A notebook names a backend that only its own process has, and matplotlib would fail on import.
    os.environ["MPLBACKEND"] = "agg"
    # Being told to stop unwinds like Ctrl-C, so that temporary and half-written files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _reopen_closed_streams() -> None:
    """On the null device. Otherwise the next file that we open would take a closed stream's place."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, errors="backslashreplace"))


def say(lines: Sequence[str]) -> None:
    """A reader that has left, such as `head`, is no failure. A full disk is."""
    try:
        _write(sys.stdout, lines)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise MachineError(f"Cannot write to standard output: {error.strerror}.") from None


def complain(lines: Sequence[str]) -> None:
    with suppress(OSError):
        _write(sys.stderr, lines)


def _write(stream: TextIO, lines: Sequence[str]) -> None:
    try:
        stream.write("".join(f"{line}\n" for line in lines))
        stream.flush()
    except OSError:
        # Python flushes once more as it exits, which would fail again and replace the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


@contextmanager
def typesetter() -> Iterator[Callable[..., bytes]]:
    """`typeset` in a second process, which loads WeasyPrint while this one reads and evaluates.

    With a free second core, that saves 0.3 s of waiting on a small file and 0.6 s on 10 million rows. Enter this
    before any thread starts: a process with threads cannot safely fork.
    """
    import multiprocessing

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=_serve, args=(theirs, ours), daemon=True)
    child.start()
    theirs.close()

    def typeset(*arguments: Any) -> bytes:
        try:
            ours.send(arguments)
            answer: bytes | Exception = ours.recv()
        except (OSError, EOFError):
            raise MachineError("The process that typesets the PDF was stopped. Check this machine's memory.") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    try:
        yield typeset
    finally:
        child.kill()
        child.join()


def _serve(connection: "Connection", parents_end: "Connection") -> None:
    """Answers each request with the PDF or with the error, until the parent is gone."""
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    from reportgen.writers import pdf

    # Without Pango, WeasyPrint prints a banner, and `typeset` raises our own error again for the parent to report.
    sys.stdout = io.StringIO()
    with suppress(ReportgenError):
        pdf.load_weasyprint()
    with suppress(EOFError, ConnectionError):
        while True:
            arguments = connection.recv()
            try:
                connection.send(pdf.typeset(*arguments))
            except Exception as error:
                connection.send(error)
