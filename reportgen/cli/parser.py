"""The command line's arguments. Nothing heavy is imported here, so that `--help` answers at once."""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NoReturn

from reportgen import __version__
from reportgen.errors import suggestion
from reportgen.settings.keywords import TableKeywords
from reportgen.settings.options import ARCHIVE, CASES, COLUMNS, FILES, LOOK, MAIL, OPTIONS, Option, flag
from reportgen.support.text import visible

# With -o, the ten that most people need. They stand first in the help of the commands that evaluate.
MOST_USED = ("label", "score", "positive", "capacity", "cost_fp", "cost_fn", "segment", "baseline", "require")
_EVALUATING = {option.help.group for option in OPTIONS.values()} - {ARCHIVE, MAIL}
_ALIASES = {"colour": ["--color"], "sender": ["--from"]}
_SAVED = "a .json or .pdf that reportgen wrote, or an archived version's folder"
_PREDICTIONS = "predictions as CSV, TSV, Parquet, xlsx or JSON Lines; - for standard input"
_REPORTS = "a .html, .pdf, .docx, .json, .md or .xlsx file to write"
_CHARTS: dict[str, Any] = {"metavar": "DIR", "type": Path, "help": "write each chart there, as SVG and PNG"}
_EXAMPLES = """examples:
  reportgen report predictions.csv -o report.html -o report.pdf
  reportgen report predictions.csv --cost-fp 20 --cost-fn 100 --currency '$'
  reportgen metrics predictions.csv --require 'auc>=0.8'
  reportgen apply report.pdf new_scores.csv -o list.xlsx

`reportgen COMMAND --help` lists a command's options.
exit codes: 0 done, 1 this machine failed, 2 bad input, 3 a target or check was missed"""
_STYLE: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {visible(message)}\nSee `{self.prog} --help`.\n")


class _Once(argparse.Action):
    """argparse's own way is to keep the last value, in silence."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: Any, name: str | None = None
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{name} is given twice, and takes one value. Keep the one that you mean.")
        setattr(namespace, self.dest, value)


class _Command:
    """One command's parser. Its help lists the groups in the order in which they were first used."""

    def __init__(self, commands: Any, usage: str, does: str) -> None:
        description = f"{does[0].upper()}{does[1:]}."
        self.parser = commands.add_parser(
            usage.split()[0], help=does, description=description, usage=f"reportgen {usage} [options]",
            add_help=False, **_STYLE,
        )  # fmt: skip
        self.groups: dict[str, Any] = {}

    def add(self, title: str, *names: str, **how: Any) -> None:
        if title not in self.groups:
            self.groups[title] = self.parser.add_argument_group(title)
        self.groups[title].add_argument(*names, **{"action": _Once} | how)

    def takes(self, name: str, shown: str, described: str, **how: Any) -> None:
        self.parser.add_argument(name, metavar=shown, type=Path, help=described, **how)

    def writes(self, described: str, title: str = "Output", **how: Any) -> None:
        self.add(title, "-o", "--output", metavar="PATH", type=Path, help=described, **{"action": "append"} | how)

    def options(self, wanted: Collection[str], first: Sequence[str] = ()) -> None:
        """`wanted` holds groups and single options."""
        for name in first:
            self._option("Most used", OPTIONS[name])
        for name, option in OPTIONS.items():
            if name not in first and (name in wanted or option.help.group in wanted):
                self._option(option.help.group, option)
        self.add("General", "--config", metavar="FILE", type=Path, help="a reportgen.toml; the command line wins")
        self.add("General", "-h", "--help", action="help", help="show this help")

    def _option(self, title: str, option: Option) -> None:
        described = option.help.text.replace("%", "%%")
        if option.is_switch:
            self.add(title, flag(option.name), action="store_const", const=True, help=described)
            return
        self.add(
            title,
            flag(option.name),
            *_ALIASES.get(option.name, []),
            metavar=option.help.value or "|".join(option.choices),
            action="append" if option.repeats else _Once,
            help=f"{described} (repeatable)" if option.repeats else described,
        )


def build_parser() -> argparse.ArgumentParser:
    about = "Turn a file of predictions into a model-evaluation report."
    parser = _Parser(prog="reportgen", description=about, epilog=_EXAMPLES, **_STYLE)
    parser.add_argument("--version", action="version", version=f"reportgen {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="reportgen")

    report = _Command(commands, "report FILE...", "evaluate predictions and write the report")
    report.takes("files", "FILE", f"{_PREDICTIONS}. Several files are several models", nargs="+")
    report.writes(f"{_REPORTS} (repeatable); by default output/NAME.html", "Most used")
    report.options({*_EVALUATING, ARCHIVE}, MOST_USED)
    report.add(LOOK, "--charts", **_CHARTS)

    metrics = _Command(commands, "metrics FILE...", "print the numbers as one JSON object")
    metrics.takes("files", "FILE", f"{_PREDICTIONS}. Or a saved evaluation", nargs="+")
    metrics.options(_EVALUATING, MOST_USED)

    apply = _Command(commands, "apply SAVED FILE -o PATH", "rank new cases and decide them by a saved report's rule")
    apply.takes("saved", "SAVED", _SAVED)
    apply.takes("file", "FILE", "the new cases' scores, which need no outcomes; - for standard input")
    apply.writes("a .csv, .parquet or .xlsx file to write (repeatable)", required=True)
    mistakes = "of a file with outcomes, list only the cases that the rule got wrong"
    apply.add("Output", "--mistakes", action="store_true", help=mistakes)
    apply.add("Output", "--top", metavar="K", type=int, help="of many classes, also give the second to Kth answer")
    apply.options(TableKeywords.__annotations__)

    render = _Command(commands, "render SAVED -o PATH", "draw a saved evaluation again")
    render.takes("saved", "SAVED", _SAVED)
    render.writes(f"{_REPORTS} (repeatable)")
    render.add("Output", "--charts", **_CHARTS)
    render.options([LOOK])

    verify = _Command(commands, "verify PATH", "check an archived version")
    verify.takes("saved", "PATH", "the folder DIR/MODEL/VERSION")
    again = "also work out the numbers, targets and verdict again from this file (repeatable)"
    verify.add(FILES, "--predictions", metavar="FILE", type=Path, action="append", help=again)
    verify.options([FILES, "model_file"])

    history = _Command(commands, "history DIR -o PATH", "draw one page across a model's versions")
    history.takes("folder", "DIR", "the folder DIR/MODEL")
    history.writes("a .html or .pdf file to write (repeatable)", required=True)
    history.options(["language", "templates"])

    send = _Command(commands, "send SAVED --to ADDRESS...", "mail page one with the PDF attached")
    send.takes("saved", "SAVED", _SAVED)
    send.add(MAIL, "--to", metavar="ADDRESS", nargs="+", action="extend", required=True, help="the recipients")
    send.add(MAIL, "--subject", metavar="TEXT", help="by default the title and the verdict")
    send.add(MAIL, "--draft", metavar="PATH.eml", type=Path, help="write the mail to this file, and send nothing")
    send.options([MAIL, LOOK])

    init = _Command(commands, "init FILE", "write a commented settings file for a prediction file")
    init.takes("file", "FILE", _PREDICTIONS)
    init.writes("by default reportgen.toml; an existing file is never replaced", action=_Once)
    init.options([COLUMNS, CASES])
    return parser


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Exits after printing the help or a usage error."""
    parser = build_parser()
    given, unknown = parser.parse_known_args(arguments)
    if unknown:
        name = unknown[0].partition("=")[0]
        if not name.startswith("-"):
            parser.error(
                f"{unknown[0]} is one argument too many. Put quotes around a value with spaces, and name several "
                "files one after the other."
            )
        if name[2:].replace("-", "_") in OPTIONS and given.command and "_" not in name:
            parser.error(f"`reportgen {given.command}` takes no {name}.")
        positional = ("command", "files", "file", "saved", "folder")
        known = [flag(option) for option in vars(given) if option not in positional]
        parser.error(f"No such option: {name}. {suggestion(name, known or ['--help'])}")
    if given.command is None:
        parser.print_help()
        parser.exit(2)
    return given
