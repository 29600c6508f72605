"""Arguments in, exit code out."""

import sys
from collections.abc import Sequence

from reportgen.cli import process
from reportgen.cli.parser import parse
from reportgen.errors import MachineError, ReportgenError, blaming_the_machine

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
        process.complain([f"Error: {failure}"])
        return failure.exit_code


def run() -> None:
    """What `reportgen` starts."""
    process.prepare()
    try:
        sys.exit(main(own_process=True))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
