"""The Python interface, which the command uses too."""

import os
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from msgspec.structs import replace

from reportgen.delivery.files import check_outputs, write_all
from reportgen.errors import InputError, ReportgenError, blaming_the_machine, listed
from reportgen.evaluation import saving
from reportgen.evaluation.flat import flat_metrics
from reportgen.evaluation.record import Action, Evaluation, Evidence, Gate, Severity
from reportgen.settings.combining import NOUNS, given_values, make_options, same_language
from reportgen.settings.keywords import Keywords, LookKeywords, MailKeywords, PathLike, SendKeywords, TableKeywords
from reportgen.settings.logo import logo_of
from reportgen.settings.options import OPTIONS, Options, Settings
from reportgen.settings.values import checked
from reportgen.writers.document import Document

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ENDINGS = (".html", ".pdf", ".json", ".md", ".xlsx", ".docx")


class Finding(NamedTuple):
    code: str
    severity: Severity
    message: str
    evidence: Evidence


class Report:
    """An evaluated model. Made by `evaluate` or `load`."""

    def __init__(
        self,
        evaluation: Evaluation,
        templates: Path | None,
        inputs: Sequence[Path],
        saved: saving.Saved | None = None,
        word_template: Path | None = None,
    ) -> None:
        self.evaluation = evaluation
        self._templates = templates.absolute() if templates else None
        self._word_template = word_template.absolute() if word_template else None
        self._inputs = [path.absolute() for path in (*inputs, word_template) if path]
        self._saved = saved
        self._contents: dict[str, bytes] = {}

    def __reduce__(self) -> tuple[type["Report"], tuple[Any, ...]]:
        """Whatever was worded or drawn so far is made again when it is needed."""
        return Report, (self.evaluation, self._templates, self._inputs, self._saved, self._word_template)

    @cached_property
    def document(self) -> Document:
        return Document(self.evaluation, self._templates)

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        """Every metric by name; None where it is undefined."""
        with self._guarded():
            return flat_metrics(self.evaluation)

    @cached_property
    def tables(self) -> dict[str, "pandas.DataFrame"]:
        """Every table by name, with unrounded numbers."""
        from reportgen.writers.tables import frames_of

        with self._guarded():
            return frames_of(self.document)

    @property
    def findings(self) -> list[Finding]:
        """Worst first."""
        with self._guarded():
            return [
                Finding(each.code, each.severity, f"{said.title} {said.body}".strip(), each.evidence)
                for each, said in zip(self.evaluation.findings, self.document.remarks, strict=True)
            ]

    @property
    def verdict(self) -> str:
        """Page one's headline."""
        with self._guarded():
            return self.document.summary.headline

    @property
    def action(self) -> Action:
        """What page one tells the owner to do."""
        return self.evaluation.verdict.action

    @property
    def gates(self) -> list[Gate]:
        return list(self.evaluation.gates)

    @property
    def passed(self) -> bool:
        """Whether every `require` target is met, and no critical finding stands that `accept` has not lifted."""
        return self.evaluation.passed

    def content(self, ending: str) -> bytes:
        """The bytes of the file with this ending: ".html", ".pdf", ".docx", ".json", ".md" or ".xlsx"."""
        writers: dict[str, Callable[[], bytes]] = {
            ".html": lambda: self.document.page("screen").encode(),
            ".pdf": self.document.pdf,
            ".docx": self._word,
            ".json": lambda: saving.encode(self.evaluation),
            ".md": lambda: self.document.text("summary.md").encode(),
            ".xlsx": self._workbook,
        }
        if ending not in writers:
            raise InputError(f"There is no format {ending}. Choose from {listed(ENDINGS)}.")
        if ending not in self._contents:
            with self._guarded():
                self._contents[ending] = writers[ending]()
        return self._contents[ending]

    def _workbook(self) -> bytes:
        from reportgen.writers.workbook import workbook_of

        return workbook_of(self.document)

    def _word(self) -> bytes:
        from reportgen.writers.word.blocks import word_of

        return word_of(self.document, self._word_template)

    @property
    def charts(self) -> list[str]:
        """The names of this report's charts, such as "roc"."""
        from reportgen.writers.chart_files import charts_of

        with self._guarded():
            return list(charts_of(self.document))

    def plot(self, name: str, ax: "Axes | None" = None) -> "Figure":
        """Draw one of `charts` with matplotlib, on a new figure or on `ax`, and return the figure.

        >>> report.plot("roc").savefig("roc.png", dpi=300)
        """
        from reportgen.writers.chart_files import plot

        return plot(self.document, name, ax)

    def save(self, *paths: PathLike, charts: PathLike | None = None) -> None:
        """Write each path in the format of its ending, and each chart as SVG and PNG into the folder `charts`.

        If one file cannot be made, none is written.
        """
        targets = [Path(path).expanduser() for path in paths]
        check_outputs(targets, ENDINGS, self._inputs)
        contents = {target: self.content(target.suffix.lower()) for target in targets}
        write_all(contents if charts is None else contents | self._chart_files(Path(charts).expanduser()))

    def _chart_files(self, folder: Path) -> dict[Path, bytes]:
        from reportgen.writers.chart_files import files_of

        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder for the charts.")
        with self._guarded():
            files = {folder / name: content for name, content in files_of(self.document).items()}
        check_outputs(files, (".svg", ".png"), self._inputs)
        return files

    def to_mlflow(self) -> None:
        """Log the main metrics, the action, the HTML report and the evaluation to the active MLflow run.

        >>> with mlflow.start_run():
        ...     report.to_mlflow()
        """
        from reportgen.delivery.tracking import log_to_mlflow

        log_to_mlflow(self.evaluation, self.metrics, self.content)

    def archive(self, folder: PathLike) -> Path:
        """Store this evaluation in FOLDER/MODEL/VERSION/, unless it is there already."""
        from reportgen.delivery.archive import store

        return store(Path(folder).expanduser(), self.evaluation, self.content).folder

    def apply(
        self,
        data: Any,
        *,
        output: PathLike | None = None,
        mistakes: bool = False,
        top: int | None = None,
        **reading: Unpack[TableKeywords],
    ) -> Any:
        """New cases, best first, with their `rank` and this report's `decision`: act, review or pass.

        `data` is a path or a table with scores; it needs no outcomes. A pandas or Polars frame comes back as one, and
        anything else as an Arrow table. `output` also writes the list, as .csv, .parquet or .xlsx.
        With `mistakes`, `data` needs outcomes, and only the cases that the rule got wrong are listed.
        Of many classes, `top` adds each case's further answers.
        """
        from reportgen.delivery import applying, lists

        _refuse_others(reading, TableKeywords.__annotations__, "The rule is the report's own, so apply takes no {}.")
        outputs = [] if output is None else [Path(output).expanduser()]
        check_outputs(outputs, lists.WRITERS, [*self._inputs, *paths_in(data)])
        with blaming_the_machine():
            decided = applying.decide(data, self.evaluation, make_options(reading), mistakes=mistakes, top=top)
            lists.write_lists(decided, outputs)
            for warning in decided.warnings:
                warnings.warn(warning, stacklevel=2)
            return lists.in_kind_of(data, decided)

    def send(
        self, to: str | Sequence[str], *, subject: str | None = None, draft: PathLike | None = None,
        config: PathLike | None = None, **options: Unpack[SendKeywords],
    ) -> None:  # fmt: skip
        """Mail page one with the PDF attached, or write that mail to the `.eml` file `draft`.

        `options` name the mail server, and may give this mail another `language` or look.
        """
        from reportgen.delivery import mail, smtp

        _refuse_others(options, SendKeywords.__annotations__, "A mail takes no {}.")
        server = make_options(_among(options, MailKeywords.__annotations__), config)
        recipients = mail.addresses([to] if isinstance(to, str) else to)
        drafts = [] if draft is None else [Path(draft).expanduser()]
        check_outputs(drafts, [".eml"], self._inputs)
        if not drafts:
            smtp.check_server(server)
        look = _among(options, LookKeywords.__annotations__)
        report = self._with_look(look) if look else self
        with report._guarded():
            message = mail.compose(report.document, report._pdf_to_send(), recipients, server.sender, subject)
        if drafts:
            write_all({drafts[0]: mail.draft_of(message)})
        else:
            smtp.deliver(message, server)

    def _pdf_to_send(self) -> bytes:
        """The stored PDF has the look that was approved, so it goes out unless another look or language is wanted."""
        if self._saved and self._saved.pdf and self._saved.evaluation == self.evaluation and not self._templates:
            return self._saved.pdf
        return self.content(".pdf")

    def _with_look(self, look: Mapping[str, Any]) -> "Report":
        """`look` holds checked values."""
        settings = self.evaluation.settings
        changes = {name: value for name, value in look.items() if name in Settings.__struct_fields__}
        if not same_language(changes.get("language", settings.language), settings.language):
            changes = dict.fromkeys(NOUNS) | changes
        logo = logo_of(look.get("logo")) or self.evaluation.logo
        evaluation = replace(self.evaluation, settings=replace(settings, **changes), logo=logo)
        templates, word_template = (
            look.get("templates", self._templates),
            look.get("word_template", self._word_template),
        )
        return Report(evaluation, templates, self._inputs, self._saved, word_template)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Around any use of the evaluation: a saved one can have the right types and lack what a sentence needs."""
        try:
            with blaming_the_machine():
                yield
        except (ReportgenError, OSError, ImportError):
            raise
        except Exception as error:
            if self._saved is None:
                raise
            raise saving.damaged("The saved evaluation", "its parts do not fit together") from error

    def _repr_html_(self) -> str:
        """In a frame of its own, so that neither the notebook's style nor the report's reaches the other."""
        import html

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
    config: PathLike | None = None,
    **options: Unpack[Keywords],
) -> Report:
    """Evaluate the predictions in a file, a data frame or arrays.

    `data` is a path, a dict of columns, or a pandas, Polars, Arrow, DuckDB or PySpark table; for several models, a
    list of those, or a dict of them by name. Otherwise pass `y_true` with `y_score` (scores, a `predict_proba` matrix
    whose columns are `classes`, or a dict of either by model) or with `y_pred`.
    `options` are those of `reportgen report`, with underscores: `label="churned"`, `cost_ratio=0.2`.
    """
    from reportgen.reading.arrays import Arrays

    if unnamed:
        raise InputError("Arrays go by name: evaluate(y_true=..., y_score=...). Several files or tables go in a list.")
    arrays = Arrays(y_true, y_score, y_pred, sample_weight)
    if data is None:
        data = arrays
        if sample_weight is not None:
            options.setdefault("weight", "sample_weight")
    elif any(part is not None for part in arrays):
        raise InputError("Pass either a table or arrays. For a table, name its columns: label=, score=, weight=.")
    given = make_options(options, config)
    report = evaluate_with(data, given)
    if given.archive:
        report.archive(given.archive)
    return report


def evaluate_with(data: Any, options: Options, tell: Callable[[str], None] | None = None) -> Report:
    if options.archive:
        from reportgen.delivery.archive import version_folder

        # A name that cannot be a folder should not cost the wait for a large file.
        version_folder(options.archive, options.model, options.model_version)
    with blaming_the_machine():
        from reportgen.pipeline import evaluation_of

        evaluation = evaluation_of(data, options, tell)
        return Report(evaluation, options.templates, inputs_of(data, options), word_template=options.word_template)


def load(path: PathLike, *, config: PathLike | None = None, **look: Unpack[LookKeywords]) -> Report:
    """Open a saved evaluation: a `.json`, a `.pdf` that reportgen wrote, or an archived version's folder.

    `look` takes the options for words and look, such as `language="de"`. The numbers cannot be changed.
    """
    names = LookKeywords.__annotations__.keys()
    _refuse_others(look, names, "A saved evaluation can only be given another look, not {}. Evaluate it again.")
    # A settings file describes the next run, so its model and version are not this evaluation's.
    wanted = _among(given_values(look, config), names - {"model", "model_version"}) | checked(look)
    source = Path(path).expanduser()
    saved = saving.open_saved(source)
    return Report(saved.evaluation, None, [source], saved)._with_look(wanted)


def paths_in(data: Any) -> list[Path]:
    parts = data.values() if isinstance(data, Mapping) else data if isinstance(data, list | tuple) else [data]
    return [Path(part).expanduser() for part in parts if isinstance(part, str | os.PathLike)]


def inputs_of(data: Any, options: Options) -> list[Path]:
    named = [value for name in OPTIONS if isinstance(value := getattr(options, name), Path)]
    # These folders are no tables, and may be the one that everything else is in.
    others = [path for path in (options.archive, options.templates, options.model_file) if path and path.is_dir()]
    return paths_in(data) + [path for path in named if path not in others]


def _among(given: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in checked(given).items() if name in names}


def _refuse_others(given: Mapping[str, Any], names: Collection[str], message: str) -> None:
    if others := [name for name in checked(given) if name not in names]:
        raise InputError(message.format(listed(others)))
