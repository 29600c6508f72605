"""The Python interface, which the command uses too."""

import html
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec

from reportgen.delivery import archive
from reportgen.delivery.files import ARCHIVED, check_outputs, write_all
from reportgen.errors import InputError, ReportgenError, listed
from reportgen.evaluation import saving as saved
from reportgen.evaluation.flat import flat_metrics
from reportgen.evaluation.record import Evaluation, Evidence, Gate
from reportgen.settings.logo import logo_of
from reportgen.settings.options import LOOK, OPTIONS, Options, Settings, given_values, make_options
from reportgen.writers.document import Document

ENDINGS = (".html", ".pdf", ".json", ".md")
PathLike = str | os.PathLike[str]


class Finding(NamedTuple):
    code: str
    severity: str
    message: str
    evidence: Evidence


class Report:
    """An evaluated model. Made by `evaluate` or `load`."""

    def __init__(self, evaluation: Evaluation, options: Options, inputs: list[Path], loaded: bool = False) -> None:
        self.evaluation = evaluation
        self.document = Document(evaluation, options.templates)
        self._inputs, self._loaded = [path.absolute() for path in inputs], loaded
        self._contents: dict[str, bytes] = {}

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        """Every metric by name; None where it is undefined."""
        with self._distrusting():
            return flat_metrics(self.evaluation.results, self.evaluation.reading)

    @property
    def findings(self) -> list[Finding]:
        """Worst first."""
        with self._distrusting():
            pairs = zip(self.evaluation.findings, self.document.remarks, strict=True)
            return [
                Finding(each.code, each.severity, f"{said.title} {said.body}".strip(), each.evidence)
                for each, said in pairs
            ]

    @property
    def verdict(self) -> str:
        """Page one's headline."""
        with self._distrusting():
            return self.document.summary.headline

    @property
    def gates(self) -> list[Gate]:
        return list(self.evaluation.gates)

    @property
    def passed(self) -> bool:
        """Whether every `require` target is met."""
        return all(gate.met for gate in self.evaluation.gates)

    def content(self, ending: str) -> bytes:
        """The bytes of the file with this ending: ".html", ".pdf", ".json" or ".md"."""
        writers: dict[str, Callable[[], bytes]] = {
            ".html": lambda: self.document.page("screen").encode(),
            ".pdf": self.document.pdf,
            ".json": lambda: saved.encode(self.evaluation),
            ".md": lambda: self.document.text("summary.md").encode(),
        }
        if ending not in writers:
            raise InputError(f"There is no format {ending}. Choose from {listed(ENDINGS)}.")
        if ending not in self._contents:
            with self._distrusting():
                self._contents[ending] = writers[ending]()
        return self._contents[ending]

    def save(self, *paths: PathLike) -> None:
        """Write each path in the format of its ending. If one cannot be made, none is written."""
        targets = [Path(path).expanduser() for path in paths]
        check_outputs(targets, ENDINGS, self._inputs)
        write_all({target: self.content(target.suffix.lower()) for target in targets})

    def archive(self, folder: PathLike) -> Path:
        """Store this evaluation in FOLDER/MODEL/VERSION/, unless it is there already."""
        return archive.store(Path(folder).expanduser(), self.evaluation, self.content)[0]

    def send(
        self, to: str | Sequence[str], *, subject: str | None = None, draft: PathLike | None = None,
        config: PathLike | None = None, **server: Any,
    ) -> None:  # fmt: skip
        """Mail the verdict with the PDF attached, or write that mail to the `.eml` file `draft`."""
        from reportgen.delivery import mail

        options, recipients = make_options(server, config), [to] if isinstance(to, str) else list(to)
        mail.addresses(recipients)
        if draft is None:
            mail.check_server(options)
        else:
            check_outputs([Path(draft)], [".eml"], self._inputs)
        message = mail.compose(
            self.document, self._stored_pdf() or self.content(".pdf"), recipients, options.sender, subject
        )
        if draft is None:
            mail.deliver(message, options)
        else:
            write_all({Path(draft): mail.draft_of(message)})

    def _stored_pdf(self) -> bytes | None:
        """The PDF that this report was loaded from, if it still says the same: it has the look that was approved."""
        stored = [path for path in self._inputs if self._loaded and path.suffix.lower() == ".pdf" and path.is_file()]
        if stored and self.document.overrides is None and saved.read_saved(stored[0]) == self.evaluation:
            return stored[0].read_bytes()
        return None

    @contextmanager
    def _distrusting(self) -> Iterator[None]:
        """A saved file can have the right types and still lack what a sentence or chart needs."""
        try:
            yield
        except ReportgenError:
            raise
        except (
            jinja2.TemplateError,
            LookupError,
            ValueError,
            TypeError,
            ArithmeticError,
            AttributeError,
            AssertionError,
            StopIteration,
        ):
            if not self._loaded:
                raise
            raise saved.damaged("The saved evaluation", "its parts do not fit together") from None

    def _repr_html_(self) -> str:
        """In a frame of its own, so that neither the notebook's style nor the report's reaches the other."""
        page = html.escape(self.content(".html").decode())
        style = "width:100%;height:900px;border:0"
        return f'<iframe title="Model evaluation" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"


def evaluate(
    data: Any = None,
    *unnamed: Any,
    y_true: Any = None,
    y_score: Any = None,
    y_pred: Any = None,
    sample_weight: Any = None,
    classes: Sequence[Any] | None = None,
    config: PathLike | None = None,
    **options: Any,
) -> Report:
    """Evaluate the predictions in a file, a data frame or arrays.

    `data` is a path, a dict of columns, or a pandas, Polars, Arrow, DuckDB or PySpark table. Otherwise pass `y_true`
    with `y_score` (scores, or a `predict_proba` matrix whose columns are `classes`) or with `y_pred`.
    `options` are those of `reportgen report`, with underscores: `label="churned"`, `cost_ratio=0.2`.
    """
    from reportgen.reading.frames import Arrays

    if unnamed:
        raise InputError("Arrays go by name: evaluate(y_true=..., y_score=...).")
    arrays = Arrays(y_true, y_score, y_pred, sample_weight, classes)
    if data is None:
        data = arrays
        options = ({"weight": "sample_weight"} if sample_weight is not None else {}) | options
    elif any(part is not None for part in arrays):
        raise InputError("Pass either a table or arrays. For a table, name its columns: label=, score=, weight=.")
    checked = make_options(options, config)
    report = evaluate_with(data, checked)
    if checked.archive:
        report.archive(checked.archive)
    return report


def inputs_of(data: Any, options: Options) -> list[Path]:
    paths = [Path(data).expanduser()] if isinstance(data, str | os.PathLike) else []
    return paths + [value for name in OPTIONS if isinstance(value := getattr(options, name), Path)]


def evaluate_with(data: Any, options: Options) -> Report:
    from reportgen.pipeline import evaluation_of

    if options.archive:
        archive.version_folder(options.archive, options.model, options.model_version)
    return Report(evaluation_of(data, options), options, inputs_of(data, options))


def load(path: PathLike, *, config: PathLike | None = None, **look: Any) -> Report:
    """Open a saved evaluation: a `.json`, a `.pdf` that reportgen wrote, or an archived version's folder.

    `look` takes the options for words and look, such as `sections="verdict"`. The numbers cannot be changed.
    """
    look = {name: value for name, value in look.items() if value is not None}
    options, source = make_options(look, config), Path(path).expanduser()
    if others := [name for name in look if OPTIONS[name.replace("-", "_")].help.group != LOOK]:
        raise InputError(
            f"A saved evaluation can only be given another look, not {listed(others)}. Evaluate the predictions again."
        )
    evaluation = saved.read_saved(source)
    # A settings file describes the next run, so its model and version are not this evaluation's.
    named = {name for name in given_values(look, config) if name in look or name not in ("model", "model_version")}
    changes = {
        name: getattr(options, name)
        for name in named & set(Settings.__struct_fields__)
        if OPTIONS[name].help.group == LOOK
    }
    settings = msgspec.structs.replace(evaluation.settings, **changes)
    evaluation = msgspec.structs.replace(evaluation, settings=settings, logo=logo_of(options.logo) or evaluation.logo)
    stored = [source / name for name in ARCHIVED] if source.is_dir() else [source]
    return Report(evaluation, options, stored, loaded=True)
