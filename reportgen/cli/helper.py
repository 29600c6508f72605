"""Runs a function in a second process, which loads its library while this one reads the predictions."""

import importlib
import io
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from multiprocessing.connection import Connection
from typing import Any


def _serve(connection: Connection, parents_end: Connection, library: str, module: str, name: str) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever goes wrong here goes wrong again in the main process, which reports it.
    with suppress(Exception, KeyboardInterrupt), redirect_stdout(io.StringIO()):
        importlib.import_module(library)
        function = getattr(importlib.import_module(module), name)
        while True:
            connection.send(function(*connection.recv()))


@contextmanager
def in_helper(library: str, module: str, name: str) -> Iterator[Callable[..., Any]]:
    """The function goes by name, as importing it here would take the time that the helper is there to save."""

    def call(*arguments: Any) -> Any:
        with suppress(OSError, EOFError):
            ours.send(arguments)
            return ours.recv()
        return getattr(importlib.import_module(module), name)(*arguments)

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, ours, library, module, name), daemon=True)
    process.start()
    theirs.close()
    try:
        yield call
    finally:
        process.kill()
        process.join()
