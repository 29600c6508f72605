"""A second process that loads matplotlib while this one reads the predictions, and then draws the charts."""

import multiprocessing
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any


def _serve(connection: Connection, parents_end: Connection) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever goes wrong here goes wrong again in the main process, which reports it.
    with suppress(Exception):
        from reportgen.charts.figures import draw

        while True:
            connection.send(draw(*connection.recv()))


@contextmanager
def chart_process() -> Iterator[Any]:
    """Gives a function that starts the drawing, and returns one that waits for the charts."""
    from reportgen.rendering.document import draw_here

    if sys.platform != "linux":
        yield draw_here
        return
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, ours), daemon=True)
    process.start()
    theirs.close()

    def draw_there(*arguments: Any) -> Any:
        try:
            ours.send(arguments)
            return ours.recv()
        except (OSError, EOFError):
            return draw_here(*arguments)

    try:
        yield draw_there
    finally:
        process.kill()
        process.join()
