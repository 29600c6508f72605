"""What each command does. Each returns its exit code, and prints only once its work is done."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from reportgen.cli import process
from reportgen.errors import InputError
from reportgen.settings.combining import given_values, make_options
from reportgen.settings.keywords import LookKeywords, MailKeywords
from reportgen.settings.options import OPTIONS, Options, flag
from reportgen.support import progress
from reportgen.support.text import file_stem, visible

if TYPE_CHECKING:
    from reportgen.api import Report
    from reportgen.evaluation.record import Evaluation

DONE, MISSED = 0, 3


@dataclass
class Run:
    arguments: Namespace
    # Where a second process stands ready to typeset, the call to it.
    typeset: Callable[..., bytes] | None = None
    out: list[str] = field(default_factory=list)
    err: list[str] = field(default_factory=list)

    def given(self, names: Collection[str] = OPTIONS) -> dict[str, Any]:
        return {name: value for name, value in vars(self.arguments).items() if name in names and value is not None}

    def options(self) -> Options:
        return make_options(self.given(), self.arguments.config)

    def say(self, *lines: str) -> None:
        self.out += map(visible, lines)

    def warn(self, *lines: str) -> None:
        self.err += map(visible, lines)

    def wrote(self, paths: Iterable[Path]) -> None:
        self.say(*(f"Wrote {path}" for path in paths))


def execute(arguments: Namespace, own_process: bool) -> int:
    run = Run(arguments)
    with ExitStack() as stack:
        if own_process and sys.platform == "linux" and _writes_a_pdf(arguments):
            run.typeset = stack.enter_context(process.typesetter())
        stack.enter_context(progress.shown_on_terminal())
        code = COMMANDS[arguments.command](run)
    process.say(run.out)
    process.complain(run.err)
    return code


def _writes_a_pdf(arguments: Namespace) -> bool:
    if arguments.command not in ("report", "render", "history"):
        return False
    endings = [path.suffix.lower() for path in arguments.output or []]
    return ".pdf" in endings or getattr(arguments, "archive", None) is not None


def _data(files: list[Path]) -> Path | list[Path]:
    return files[0] if len(files) == 1 else files


def _with_typesetter(report: "Report", run: Run) -> "Report":
    if run.typeset:
        report.document.typeset = run.typeset
    return report


def _report(run: Run) -> int:
    from reportgen.api import ENDINGS, evaluate_with, inputs_of
    from reportgen.delivery.files import check_outputs
    from reportgen.evaluation.saving import is_saved

    files, options = run.arguments.files, run.options()
    if saved := next(filter(is_saved, files), None):
        raise InputError(f"{saved} is a report, not predictions. Use `reportgen render`, or pass it as --baseline.")
    outputs = run.arguments.output or [Path("output", f"{file_stem(_stem(files), options.model_version)}.html")]
    check_outputs(outputs, ENDINGS, inputs_of(files, options))
    report = _with_typesetter(evaluate_with(_data(files), options, run.warn), run)
    run.say(*report.document.text("terminal.txt").splitlines())
    run.wrote(outputs)
    if options.archive:
        from reportgen.delivery.archive import store

        folder, is_new = store(options.archive, report.evaluation, report.content)
        run.say(f"Archived in {folder}" if is_new else f"Already archived in {folder}")
    _save(report, outputs, run)
    return _gate(report.evaluation, run)


def _save(report: "Report", outputs: list[Path], run: Run) -> None:
    report.save(*outputs, charts=run.arguments.charts)
    if run.arguments.charts:
        run.say(f"Wrote the charts to {run.arguments.charts}" if report.charts else "This report has no charts.")


def _stem(files: list[Path]) -> str:
    from reportgen.reading.formats.files import STANDARD_INPUT, stem_of

    if len(files) > 1:
        return "models"
    return "report" if str(files[0]) == STANDARD_INPUT else stem_of(files[0])


def _gate(evaluation: "Evaluation", run: Run) -> int:
    """Without a target, nobody asked for a gate, whatever was found."""
    if evaluation.passed or not evaluation.gates:
        return DONE
    for code in dict.fromkeys(finding.code for finding in evaluation.findings if finding.blocks):
        run.warn(
            f"[not-passed] The critical finding {code} stands, so the run does not pass whatever its targets. "
            f"If you have ruled it out, say why: --accept '{code}=REASON'."
        )
    return MISSED


def _metrics(run: Run) -> int:
    from reportgen.api import evaluate_with
    from reportgen.evaluation.saving import is_saved

    files = run.arguments.files
    if any(map(is_saved, files)):
        report = _saved_alone(run)
        judged = _held_to_given_targets(report, run)
    else:
        report = evaluate_with(_data(files), replace(run.options(), archive=None), run.warn)
        judged = report.evaluation
    run.out.append(json.dumps(report.metrics, indent=2, allow_nan=False))
    run.warn(*(f"[{finding.code}] {finding.message}" for finding in report.findings))
    run.warn(*(f"[accepted] {finding.code}: {finding.accepted}" for finding in judged.findings if finding.accepted))
    for gate in judged.gates:
        if not gate.met:
            found = "This evaluation has no such figure" if gate.value is None else f"It is {_plain(gate.value)}"
            where = f" for {gate.worst}" if gate.worst else ""
            run.warn(f"[target-missed] {gate.metric}{gate.relation}{_plain(gate.target)}. {found}{where}.")
    return _gate(judged, run)


def _plain(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def _saved_alone(run: Run) -> "Report":
    if len(run.arguments.files) > 1:
        raise InputError("Pass one saved evaluation, or only predictions. To compare with a saved one, use --baseline.")
    if others := list(run.given(OPTIONS.keys() - {"require", "accept", *LookKeywords.__annotations__})):
        raise InputError(f"A saved evaluation's numbers are fixed, so {flag(others[0])} needs the predictions.")
    return _load(run.arguments.files[0], run)


def _held_to_given_targets(report: "Report", run: Run) -> "Evaluation":
    from reportgen.judging.gates import action_before_targets, check_segments, gates_of, passes, with_accepted

    stored, given = report.evaluation, given_values(run.given(["require", "accept"]), run.arguments.config)
    if "require" not in given and "accept" not in given:
        return stored
    check_segments(given.get("require", ()), stored.reading.columns.get("segment", []))
    gates = (
        gates_of(given["require"], report.metrics, action_before_targets(stored.verdict))
        if "require" in given
        else stored.gates
    )
    findings = with_accepted(stored.findings, given.get("accept", ()))
    return replace(stored, gates=gates, findings=findings, passed=passes(gates, findings))


def _load(path: Path, run: Run) -> "Report":
    from reportgen.api import load

    return _with_typesetter(load(path, config=run.arguments.config, **run.given(LookKeywords.__annotations__)), run)


def _apply(run: Run) -> int:
    from reportgen.delivery import applying, lists
    from reportgen.delivery.files import check_outputs
    from reportgen.evaluation.saving import read_saved

    given = run.arguments
    check_outputs(given.output, lists.WRITERS, [given.saved, given.file])
    decided = applying.decide(
        given.file, read_saved(given.saved), run.options(), mistakes=given.mistakes, top=given.top
    )
    lists.write_lists(decided, given.output)
    run.say(*decided.summary)
    run.wrote(given.output)
    run.warn(*(f"Warning: {warning}" for warning in decided.warnings))
    return DONE


def _render(run: Run) -> int:
    outputs = run.arguments.output or []
    if not (outputs or run.arguments.charts):
        raise InputError("Name a file to write with -o, or a folder with --charts.")
    run.wrote(outputs)
    _save(_load(run.arguments.saved, run), outputs, run)
    return DONE


def _verify(run: Run) -> int:
    from reportgen.delivery.verifying import verify

    checks = verify(run.arguments.saved, run.arguments.predictions, run.options())
    run.say(*(f"{check.result}: {check.sentence}" for check in checks))
    return MISSED if any(check.result == "FAILED" for check in checks) else DONE


def _history(run: Run) -> int:
    from reportgen.delivery.history import write_history

    given = run.arguments
    run.say(*write_history(given.folder, given.output, given_values(run.given(), given.config), run.typeset))
    run.wrote(given.output)
    return DONE


def _send(run: Run) -> int:
    given, server = run.arguments, run.given(MailKeywords.__annotations__)
    _load(given.saved, run).send(given.to, subject=given.subject, draft=given.draft, config=given.config, **server)
    run.say(f"Wrote {given.draft}" if given.draft else f"Sent to {', '.join(given.to)}")
    return DONE


def _init(run: Run) -> int:
    from reportgen.delivery.files import write_all
    from reportgen.reading.starter import starter_settings

    file, target = run.arguments.file, run.arguments.output or Path("reportgen.toml")
    if target.exists():
        raise InputError(f"{target} already exists, and stays as it is. Remove it, or name another file with -o.")
    text, question = starter_settings(file, run.options())
    write_all({target: text.encode()})
    run.say(f"Wrote {target}. Use it with: reportgen report {file} --config {target}")
    if question:
        run.say(f"One thing is still open: {question}")
    return DONE


COMMANDS: dict[str, Callable[[Run], int]] = {
    "report": _report,
    "metrics": _metrics,
    "apply": _apply,
    "render": _render,
    "verify": _verify,
    "history": _history,
    "send": _send,
    "init": _init,
}
