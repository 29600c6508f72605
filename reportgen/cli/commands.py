"""What each command does. Each returns its exit code, and prints only once its work is done."""

import importlib
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from reportgen.cli.helper import in_helper
from reportgen.delivery.files import check_outputs, write_all
from reportgen.errors import InputError
from reportgen.settings.options import LOOK, MAIL, OPTIONS, Options, make_options
from reportgen.support import progress
from reportgen.support.text import file_stem, visible

if TYPE_CHECKING:
    from reportgen.api import Report

MISSED = 3


@dataclass
class Run:
    arguments: Namespace
    cleanup: ExitStack
    own_process: bool
    out: list[str] = field(default_factory=list)
    err: list[str] = field(default_factory=list)

    def given(self, group: str | None = None) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self.arguments).items()
            if name in OPTIONS and group in (None, OPTIONS[name].help.group)
        }

    def options(self) -> Options:
        return make_options(self.given(), self.arguments.config)

    def say(self, line: str) -> None:
        self.out.append(visible(line))


def execute(arguments: Namespace, own_process: bool) -> int:
    run = Run(arguments, ExitStack(), own_process)
    try:
        with run.cleanup:
            return COMMANDS[arguments.command](run)
    finally:
        sys.stdout.write("".join(line + "\n" for line in run.out))
        sys.stderr.write("".join(line + "\n" for line in run.err))


def _with_helpers(run: Run, endings: Iterable[str], make: Callable[[], "Report"]) -> "Report":
    """Makes the report while other processes get ready to draw and typeset it."""
    endings = {ending.lower() for ending in endings} if run.own_process and sys.platform == "linux" else set()
    helpers = {}
    if ".pdf" in endings:
        helpers["typeset"] = run.cleanup.enter_context(in_helper("weasyprint", "reportgen.writers.pdf", "typeset"))
    if endings & {".html", ".pdf"}:
        # Both this process and the next need it, so it is loaded once, before the fork.
        importlib.import_module("numpy")
        helpers["draw"] = run.cleanup.enter_context(in_helper("matplotlib", "reportgen.charts.figures", "draw"))
    run.cleanup.enter_context(progress.shown_on_terminal())
    report = make()
    vars(report.document).update(helpers)
    return report


def _report(run: Run) -> int:
    path, options = run.arguments.path, run.options()
    stem = "report" if str(path) == "-" else Path(path.name.removesuffix(".gz")).stem
    outputs = run.arguments.output or [Path("output", file_stem(stem, options.model_version) + ".html")]

    def evaluated() -> "Report":
        from reportgen.api import ENDINGS, evaluate_with, inputs_of

        check_outputs(outputs, ENDINGS, inputs_of(path, options))
        return evaluate_with(path, options)

    report = _with_helpers(run, [output.suffix for output in outputs] + [".pdf"] * bool(options.archive), evaluated)
    written = [f"Wrote {output}" for output in outputs]
    if options.archive:
        from reportgen.delivery.archive import store

        folder, is_new = store(options.archive, report.evaluation, report.content)
        written.append(f"Archived in {folder}" if is_new else f"Already archived in {folder}")
    report.save(*outputs)
    run.out += report.document.text("terminal.txt").splitlines()
    for line in written:
        run.say(line)
    return 0 if report.passed else MISSED


def _metrics(run: Run) -> int:
    from reportgen.api import evaluate_with

    run.cleanup.enter_context(progress.shown_on_terminal())
    report = evaluate_with(run.arguments.path, msgspec.structs.replace(run.options(), archive=None))
    run.out.append(json.dumps(report.metrics, indent=2, allow_nan=False))
    run.err += [f"[{finding.code}] {finding.message}" for finding in report.findings]
    if not report.passed:
        run.err += [
            f"[target-missed] {target.title} {target.body}"
            for target in report.document.summary.targets
            if target.tone != "sound"
        ]
    return 0 if report.passed else MISSED


def _load(run: Run) -> "Report":
    from reportgen.api import load

    return load(run.arguments.path, config=run.arguments.config, **run.given(LOOK))


def _render(run: Run) -> int:
    outputs = run.arguments.output
    _with_helpers(run, [output.suffix for output in outputs], lambda: _load(run)).save(*outputs)
    for output in run.arguments.output:
        run.say(f"Wrote {output}")
    return 0


def _verify(run: Run) -> int:
    from reportgen.delivery.verifying import verify

    run.cleanup.enter_context(progress.shown_on_terminal())
    options = run.options()
    confirmed, failed = verify(run.arguments.path, run.arguments.predictions, options)
    for line in [*(f"OK: {line}" for line in confirmed), *(f"FAILED: {line}" for line in failed)]:
        run.say(line)
    return MISSED if failed else 0


def _history(run: Run) -> int:
    from reportgen.delivery.history import history_page
    from reportgen.writers.pdf import typeset

    run.cleanup.enter_context(progress.shown_on_terminal())
    check_outputs(run.arguments.output, [".html", ".pdf"], [])
    contents, templates = {}, run.options().templates
    for output in run.arguments.output:
        on_paper = output.suffix.lower() == ".pdf"
        page = history_page(run.arguments.path, output, templates, "paper" if on_paper else "screen")
        contents[output] = typeset(page) if on_paper else page.encode()
    write_all(contents)
    for output in contents:
        run.say(f"Wrote {output}")
    return 0


def _send(run: Run) -> int:
    given = run.arguments
    run.cleanup.enter_context(progress.shown_on_terminal())
    _load(run).send(given.to, subject=given.subject, draft=given.draft, config=given.config, **run.given(MAIL))
    run.say(f"Wrote {given.draft}" if given.draft else f"Sent to {', '.join(given.to)}")
    return 0


def _init(run: Run) -> int:
    from reportgen.reading.starter import starter_settings

    target = (run.arguments.output or [Path("reportgen.toml")])[-1]
    if target.exists():
        raise InputError(f"{target} already exists, and stays as it is. Remove it, or name another file with -o.")
    run.cleanup.enter_context(progress.shown_on_terminal())
    text, question = starter_settings(run.arguments.path, run.options())
    write_all({target: text.encode()})
    run.say(f"Wrote {target}. Use it with: reportgen report {run.arguments.path} --config {target}")
    if question:
        run.say(f"One thing is still open: {question}")
    return 0


COMMANDS: dict[str, Callable[[Run], int]] = {
    "report": _report,
    "metrics": _metrics,
    "render": _render,
    "verify": _verify,
    "history": _history,
    "send": _send,
    "init": _init,
}
