"""Arguments in, exit code out. Nothing heavy is imported until a command runs."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NoReturn

from reportgen import __version__
from reportgen.errors import ReportgenError, suggestion
from reportgen.settings.options import ARCHIVE, COLUMNS, CONTEXT, COSTS, DECISION, FILES, LOOK, MAIL, OPTIONS, flag
from reportgen.support.text import visible

INTERRUPTED = 130
_EVALUATING = (COLUMNS, FILES, DECISION, COSTS, CONTEXT, LOOK)
_SAVED = "a .json or .pdf that reportgen wrote, or an archived version's folder"
_PREDICTIONS = "predictions as CSV, TSV, Parquet, xlsx or JSON Lines; - for standard input"
_EXAMPLES = """examples:
  reportgen report predictions.csv -o report.html -o report.pdf
  reportgen report predictions.csv --cost-fp 20 --cost-fn 100 --currency '$'
  reportgen metrics predictions.csv --require 'auc>=0.8'

exit codes: 0 done, 1 this machine failed, 2 bad input, 3 a target or check was missed"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {visible(message)}\nSee `{self.prog} --help`.\n")


def _add_options(parser: argparse.ArgumentParser, wanted: Collection[str]) -> None:
    """`wanted` holds groups and single options."""
    groups: dict[str, Any] = {}
    for option in OPTIONS.values():
        title = option.help.group
        if title in wanted or option.name in wanted:
            if title not in groups:
                groups[title] = parser.add_argument_group(title)
            groups[title].add_argument(
                flag(option.name),
                *{"colour": ["--color"], "sender": ["--from"]}.get(option.name, []),
                metavar=option.help.value or "|".join(option.choices),
                action="append" if option.repeats else "store",
                help=option.help.text.replace("%", "%%") + " (repeatable)" * option.repeats,
            )


def build_parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    about = "Turn a file of predictions into a model-evaluation report."
    parser = _Parser(prog="reportgen", description=about, epilog=_EXAMPLES, **style)
    parser.add_argument("--version", action="version", version=f"reportgen {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, does: str, takes: str, described: str, options: Collection[str]) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=does, description=does[0].upper() + does[1:] + ".", **style)
        sub.add_argument("path", metavar=takes, type=Path, help=described)
        sub.add_argument("--config", metavar="FILE", type=Path, help="a reportgen.toml; the command line wins")
        _add_options(sub, options)
        return sub

    def output(sub: argparse.ArgumentParser, described: str, required: bool = False) -> None:
        sub.add_argument(
            "-o", "--output", metavar="PATH", type=Path, action="append", required=required, help=described
        )

    formats = "a .html, .pdf, .json or .md file to write (repeatable)"
    report = command(
        "report", "evaluate predictions and write the report", "FILE", _PREDICTIONS, [*_EVALUATING, ARCHIVE]
    )
    output(report, f"{formats}; by default output/NAME.html")
    command("metrics", "print the numbers as one JSON object", "FILE", _PREDICTIONS, _EVALUATING)
    output(command("render", "draw a saved evaluation again", "SAVED", _SAVED, [LOOK]), formats, required=True)
    verify = command(
        "verify", "check an archived version", "PATH", "the folder DIR/MODEL/VERSION", [FILES, "model_file"]
    )
    verify.add_argument(
        "--predictions", metavar="FILE", type=Path, help="also work out the numbers again from this file"
    )
    history = command(
        "history", "draw one page across a model's versions", "DIR", "the folder DIR/MODEL", ["templates"]
    )
    output(history, "a .html or .pdf file to write", required=True)
    send = command("send", "mail the verdict with the PDF attached", "SAVED", _SAVED, [MAIL, "templates"])
    send.add_argument("--to", metavar="ADDRESS", nargs="+", action="extend", required=True, help="the recipients")
    send.add_argument("--subject", metavar="TEXT", help="by default the title and the verdict")
    send.add_argument("--draft", metavar="PATH.eml", type=Path, help="write the mail to this file, and send nothing")
    init = command("init", "write a commented settings file for a prediction file", "FILE", _PREDICTIONS, [COLUMNS])
    output(init, "by default reportgen.toml; an existing file is never replaced")
    return parser


def main(arguments: Sequence[str] | None = None, own_process: bool = False) -> int:
    parser = build_parser()
    given, unknown = parser.parse_known_args(arguments)
    if unknown:
        name = unknown[0].partition("=")[0]
        if not name.startswith("-"):
            parser.error(f"{unknown[0]} is one argument too many. Put quotes around a value with spaces.")
        known = [flag(option) for option in vars(given) if option not in ("command", "path")]
        parser.error(f"No such option: {name}. {suggestion(name, known or ['--help'])}")
    if given.command is None:
        parser.print_help()
        return 2
    from reportgen.cli import commands

    try:
        return commands.execute(given, own_process)
    except ReportgenError as error:
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_code
    except MemoryError:
        print(
            "Error: this machine ran out of memory. Count the rows per score first, and pass --count.", file=sys.stderr
        )
        return 1


class _WithoutPandas:
    """Arrow would spend half a second importing pandas, where installed, only to learn that we pass it none."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def run() -> NoReturn:
    """The command's own process, which is free to do what a library must not."""
    os.environ["MPLBACKEND"] = "svg"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _WithoutPandas)
    # A run is short and makes few cycles; collecting them would take a fifth of its time.
    gc.disable()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = main(own_process=True)
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = INTERRUPTED
    except OSError as error:
        print(f"Error: {visible(str(error))}", file=sys.stderr)
        code = 1
    sys.stderr.flush()
    # Every file is closed by now, and taking the libraries apart would cost a further tenth of a second.
    os._exit(code)
