"""Arguments in, exit code out."""

import shlex
import sys
from collections.abc import Sequence

from reportgen.cli import process
from reportgen.cli.parser import parse
from reportgen.errors import MachineError, Question, ReportgenError, blaming_the_machine
from reportgen.settings.options import flag
from reportgen.support.text import visible

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None, *, own_process: bool = False) -> int:
    """Unless the process is our own, this changes nothing in it."""
    given = parse(arguments)
    try:
        with blaming_the_machine():
            from reportgen.cli.commands import execute

            return execute(given, own_process)
    except (ReportgenError, OSError) as error:
        failure = error if isinstance(error, ReportgenError) else MachineError(str(error))
        lines = [f"Error: {failure}"]
        if isinstance(failure, Question) and failure.likely and given.command in ("report", "metrics"):
            lines += [
                "If this guess is right, run:",
                _command(sys.argv[1:] if arguments is None else arguments, failure),
            ]
        process.complain(lines)
        return failure.exit_code


def _command(arguments: Sequence[str], question: Question) -> str:
    words = ["reportgen", *map(str, arguments)]
    for option, value in question.likely.items():
        words += [f"{flag(option)}={value}"] if value.startswith("-") else [flag(option), value]
    return "  " + visible(shlex.join(words))


def run() -> None:
    """What `reportgen` starts."""
    process.prepare()
    try:
        sys.exit(main(own_process=True))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
