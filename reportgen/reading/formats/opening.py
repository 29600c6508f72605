"""Any one input -> a Table."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reportgen.evaluation.record import Source
from reportgen.reading.arrays import Arrays
from reportgen.reading.formats.files import open_file
from reportgen.reading.formats.frames import open_arrays, open_frame
from reportgen.reading.formats.table import Table
from reportgen.settings.options import InMemory, Settings


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


@contextmanager
def open_table(data: Any, settings: Settings, name: str = "the data") -> Iterator[tuple[Table, Callable[[], Source]]]:
    """The table, and a function that gives its `Source`. `name` is for messages about an input that is no file."""
    data = data.table if isinstance(data, InMemory) else data
    if is_path(data):
        with open_file(Path(data).expanduser(), settings) as opened:
            yield opened
    elif isinstance(data, Arrays):
        yield open_arrays(data, name, settings.classes), Source
    else:
        yield open_frame(data, name), Source
