"""The errors that users see, and the pieces their messages share."""

import difflib
from collections.abc import Iterable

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
