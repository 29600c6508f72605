"""Says what a long run is doing. Stages are log records, so a library user can show them too."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from reportgen.support.text import visible

QUIET_SECONDS = 2.0
_log = logging.getLogger("reportgen.progress")


def stage(message: str) -> None:
    _log.info("%s", visible(message))


class _Latest(logging.Handler):
    message = "Working"

    def emit(self, record: logging.LogRecord) -> None:
        self.message = record.getMessage()


@contextmanager
def shown_on_terminal() -> Iterator[None]:
    """A spinner with the current stage, once the work has lasted a while. It leaves no trace."""
    if not sys.stderr.isatty():
        yield
        return
    latest, done = _Latest(), threading.Event()

    def show() -> None:
        if done.wait(QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(latest.message)) as status:
            while not done.wait(0.1):
                status.update(Text(latest.message))

    thread = threading.Thread(target=show, daemon=True)
    _log.setLevel(logging.INFO)
    with ExitStack() as undo:
        _log.addHandler(latest)
        thread.start()
        undo.callback(_log.removeHandler, latest)
        undo.callback(thread.join)
        undo.callback(done.set)
        yield
