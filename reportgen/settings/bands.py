"""A policy's own cut points for a numeric segment, as the user writes them: age=30,60."""

import math
from collections.abc import Sequence

from reportgen.errors import InputError, quoted


def bands_of(texts: Sequence[str]) -> dict[str, list[float]]:
    """By column, in rising order."""
    found = {}
    for text in texts:
        column, _, written = text.rpartition("=")
        try:
            edges = [float(edge) for edge in written.split(",")]
        except ValueError:
            edges = [math.nan]
        if not (column.strip() and all(map(math.isfinite, edges)) and edges == sorted(set(edges))):
            raise InputError(f"--bands needs a column and rising numbers, such as age=30,60; not {quoted(text)}.")
        found[column.strip()] = edges
    return found
