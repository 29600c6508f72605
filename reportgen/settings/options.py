"""The table of options. The command line, the settings file, `init` and Python's keywords follow from it."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
from msgspec import Meta, Struct


class Help(NamedTuple):
    group: str
    value: str
    text: str


class InMemory(NamedTuple):
    """A table given in Python where the command line takes a file. Unlike a data frame, it has a truth value."""

    table: Any


Positive = Annotated[float, Meta(gt=0, le=1e15)]
Share = Annotated[float, Meta(gt=0, le=1)]
Rate = Annotated[float, Meta(ge=1e-12, lt=1)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]
Noun = Annotated[str, Meta(min_length=1, max_length=80)]
Paragraph = Annotated[str, Meta(min_length=1, max_length=2000)]
# One amount for every case, or the name of the column that holds each case's own.
Amount = Positive | str
Period = Literal["day", "week", "month", "quarter", "year"]
Section = Literal[
    "verdict", "models", "errors", "threshold", "capture", "separation", "measures", "calibration", "periods",
    "robustness", "method",
]  # fmt: skip
SECTIONS: tuple[Section, ...] = get_args(Section)

COLUMNS, FILES, DECISION, COSTS = "Columns", "More files", "Decision (one of)", "Costs (one kind)"
CASES, REFINING, GATES = "Cases that belong together", "Beside a decision", "Gates"
CONTEXT, LOOK, ARCHIVE, MAIL = "Context", "Words and look", "Archive", "Mail"
# Given for a column that would otherwise be recognised, this says that there is none.
NONE = "none"
AMOUNTS = ("cost_fp", "cost_fn", "action_cost", "case_value")


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The options saved with an evaluation. None of them names a file."""

    label: Annotated[str | None, Help(COLUMNS, "COLUMN", "the true outcome")] = None
    score: Annotated[str | tuple[str, ...] | None, Help(COLUMNS, "COLUMN", "the model's score; one for each model")] = (
        None
    )
    positive: Annotated[str | None, Help(COLUMNS, "VALUE", "the outcome that the model looks for")] = None
    predicted: Annotated[
        str | tuple[str, ...] | None, Help(COLUMNS, "COLUMN", "predicted classes, for a model without scores")
    ] = None
    classes: Annotated[
        tuple[str, ...], Help(COLUMNS, "A,B,C", "a vector's order, and the names of the codes 0, 1, 2")
    ] = ()
    id: Annotated[str | tuple[str, ...] | None, Help(COLUMNS, "COLUMN", "identifies a case across files")] = None
    count: Annotated[str | None, Help(COLUMNS, "COLUMN", "each row stands for this many rows; 'none' for one")] = None
    weight: Annotated[str | None, Help(COLUMNS, "COLUMN", "sampling weights")] = None
    segment: Annotated[tuple[str, ...], Help(COLUMNS, "COLUMN", "kinds of case to compare")] = ()
    protected: Annotated[
        tuple[str, ...], Help(COLUMNS, "COLUMN", "a segment in which unequal treatment is a caution")
    ] = ()
    bands: Annotated[tuple[str, ...], Help(COLUMNS, "COLUMN=30,60", "a segment, cut at these numbers")] = ()
    weak_spots: Annotated[bool, Help(COLUMNS, "", "search the other columns for where the model fails")] = False
    ignore: Annotated[tuple[str, ...], Help(COLUMNS, "COLUMN", "keep a column out of that search")] = ()
    split: Annotated[str | None, Help(COLUMNS, "COLUMN", "marks training, validation and test rows; or 'none'")] = None
    model_column: Annotated[str | None, Help(COLUMNS, "COLUMN", "names the model of each row; or 'none'")] = None
    baseline_score: Annotated[str | None, Help(COLUMNS, "COLUMN", "the score of the model in use")] = None
    direction: Annotated[Literal["higher", "lower"], Help(COLUMNS, "", "which scores mean positive")] = "higher"
    baseline_direction: Annotated[
        Literal["higher", "lower"] | None, Help(COLUMNS, "", "the same for the model in use, where it differs")
    ] = None
    score_kind: Annotated[
        Literal["probability", "confidence", "other-class", "rank"] | None,
        Help(COLUMNS, "", "the probability of the positive, the predicted or the other class; or only an order"),
    ] = None
    encoding: Annotated[str | None, Help(COLUMNS, "NAME", "of a text file, such as cp1252 or shift_jis")] = None
    decimal: Annotated[Literal["point", "comma"] | None, Help(COLUMNS, "", "the file's decimal mark")] = None
    sheet: Annotated[str | None, Help(COLUMNS, "NAME", "the sheet of a workbook")] = None

    group: Annotated[str | None, Help(CASES, "COLUMN", "rows of one customer, patient or site; or 'none'")] = None
    fold: Annotated[str | None, Help(CASES, "COLUMN", "the fold of a cross-validation; or 'none'")] = None
    repeat: Annotated[str | None, Help(CASES, "COLUMN", "the repeat of a cross-validation; or 'none'")] = None
    time: Annotated[str | None, Help(CASES, "COLUMN", "when each case was scored; or 'none'")] = None
    period: Annotated[Period | None, Help(CASES, "", "the span of time by which to report")] = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, Help(CASES, "", "how to read a date such as 01/02/2026")] = None

    threshold: Annotated[float | None, Help(DECISION, "T", "flag the cases that score T or more")] = None
    optimize: Annotated[
        str | None, Help(DECISION, "METRIC", "best threshold for a metric, or for a mix: recall=2,precision=1")
    ] = None
    mean: Annotated[Literal["arithmetic", "geometric", "harmonic"], Help(DECISION, "", "how a mix is averaged")] = (
        "arithmetic"
    )
    min_recall: Annotated[Share | None, Help(DECISION, "R", "flag the fewest that catch this share")] = None
    min_precision: Annotated[Share | None, Help(DECISION, "P", "catch the most while this share is right")] = None
    capacity: Annotated[str | None, Help(DECISION, "N", "flag at most this many: 500, 20% or 500/month")] = None
    min_confidence: Annotated[Share | None, Help(DECISION, "C", "of many classes, answer only when this sure")] = None
    min_accuracy: Annotated[
        Share | None, Help(DECISION, "A", "of many classes, answer the most that keep this accuracy")
    ] = None

    assurance: Annotated[
        Annotated[float, Meta(ge=0.5, le=0.9999)] | None,
        Help(REFINING, "LEVEL", "how sure a floor must be to hold, such as 95%"),
    ] = None
    review_from: Annotated[float | None, Help(REFINING, "T", "review the unflagged cases that score T or more")] = None
    review_capacity: Annotated[str | None, Help(REFINING, "N", "review the next N cases: 200, or 5%")] = None
    baseline_threshold: Annotated[float | None, Help(REFINING, "T", "the threshold at which the model in use runs")] = (
        None
    )
    rank_by: Annotated[
        Literal["value", "score"] | None,
        Help(REFINING, "", "with an amount per case: order by expected value, or by score"),
    ] = None

    cost_ratio: Annotated[Positive | None, Help(COSTS, "R", "cost of a false alarm divided by that of a miss")] = None
    cost_fp: Annotated[Amount | None, Help(COSTS, "AMOUNT|COLUMN", "cost of a false alarm; with --cost-fn")] = None
    cost_fn: Annotated[Amount | None, Help(COSTS, "AMOUNT|COLUMN", "cost of a miss")] = None
    action_cost: Annotated[
        Amount | None, Help(COSTS, "AMOUNT|COLUMN", "cost of acting on a case; with --case-value")
    ] = None
    case_value: Annotated[Amount | None, Help(COSTS, "AMOUNT|COLUMN", "what a successful action brings")] = None
    success_rate: Annotated[Share | None, Help(COSTS, "S", "share of positive cases on which it works (1)")] = None

    purpose: Annotated[Literal["alert", "rank", "overall"] | None, Help(CONTEXT, "", "what page one leads with")] = None
    prevalence: Annotated[Rate | None, Help(CONTEXT, "RATE", "share of positive cases in production")] = None
    population: Annotated[
        Annotated[int, Meta(gt=0, le=10**15)] | None, Help(CONTEXT, "N", "number of cases in production")
    ] = None

    require: Annotated[tuple[str, ...], Help(GATES, "TARGET", "such as 'auc>=0.8'; a miss exits with 3")] = ()
    accept: Annotated[tuple[str, ...], Help(GATES, "CODE=REASON", "lifts a critical finding, and records why")] = ()

    language: Annotated[
        Annotated[str, Meta(pattern=r"^[a-z]{2,3}([_-][A-Za-z0-9]{2,8}){0,2}\Z")],
        Help(LOOK, "en|de|es|fr", "the reader's language"),
    ] = "en"
    title: Annotated[Name | None, Help(LOOK, "TEXT", "the report's title")] = None
    model: Annotated[Name | None, Help(LOOK, "NAME", "the model's name")] = None
    model_version: Annotated[Name | None, Help(LOOK, "V", "the model's version")] = None
    case_noun: Annotated[Noun | None, Help(LOOK, "NOUN", "what a row is: customer, or person/people")] = None
    positive_noun: Annotated[Noun | None, Help(LOOK, "NOUN", "what a positive case is: leaver")] = None
    negative_noun: Annotated[Noun | None, Help(LOOK, "NOUN", "what any other case is: stayer")] = None
    currency: Annotated[
        Annotated[str, Meta(max_length=12)] | None, Help(LOOK, "SYMBOL", "the unit of amounts: $, €, CHF or min")
    ] = None
    notes: Annotated[Annotated[str, Meta(max_length=10_000)] | None, Help(LOOK, "TEXT", "the author's notes")] = None
    intended_use: Annotated[Paragraph | None, Help(LOOK, "TEXT", "what the model is for, and what it is not for")] = (
        None
    )
    outcome_definition: Annotated[Paragraph | None, Help(LOOK, "TEXT", "what counts as a positive outcome")] = None
    colour: Annotated[
        Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")], Help(LOOK, "#RRGGBB", "the accent colour")
    ] = "#1d5fa8"
    paper: Annotated[Literal["a4", "letter"], Help(LOOK, "", "the paper size of the PDF and Word")] = "a4"
    sections: Annotated[tuple[Section, ...], Help(LOOK, "NAME,...", f"from: {', '.join(SECTIONS)}")] = SECTIONS
    sign_off: Annotated[tuple[Name, ...], Help(LOOK, "ROLE", "a line to sign, in the PDF and in Word")] = ()

    @property
    def scores(self) -> tuple[str, ...]:
        return _as_tuple(self.score)

    @property
    def predictions(self) -> tuple[str, ...]:
        return _as_tuple(self.predicted)

    @property
    def ids(self) -> tuple[str, ...]:
        return _as_tuple(self.id)

    @property
    def direction_of_baseline(self) -> Literal["higher", "lower"]:
        return self.baseline_direction or self.direction

    @property
    def amount_columns(self) -> dict[str, str]:
        """The costs and values that are given per case: option -> column."""
        return {name: given for name in AMOUNTS if isinstance(given := getattr(self, name), str)}


def _as_tuple(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given or ()


class Options(Settings, frozen=True, kw_only=True):
    """Everything that a run can be given: the settings, and the paths and mail server, which are not saved."""

    train: Annotated[Path | InMemory | None, Help(FILES, "FILE", "predictions on the training data")] = None
    truth: Annotated[Path | InMemory | None, Help(FILES, "FILE", "the outcomes, joined on the id")] = None
    baseline: Annotated[
        Path | InMemory | None, Help(FILES, "FILE", "the predictions of the model in use, or its saved evaluation")
    ] = None
    cost_table: Annotated[
        Path | InMemory | None, Help(FILES, "FILE", "of many classes, each mistake's cost: actual,predicted,cost")
    ] = None
    logo: Annotated[Path | None, Help(LOOK, "FILE", "a PNG, JPEG or SVG picture")] = None
    templates: Annotated[Path | None, Help(LOOK, "DIR", "templates that replace the built-in ones")] = None
    word_template: Annotated[Path | None, Help(LOOK, "FILE", "a .docx or .dotx with your styles and header")] = None
    archive: Annotated[Path | None, Help(ARCHIVE, "DIR", "store the report in DIR/MODEL/VERSION/")] = None
    model_file: Annotated[Path | None, Help(ARCHIVE, "PATH", "the model's file or folder, whose hash is kept")] = None

    sender: Annotated[str | None, Help(MAIL, "ADDRESS", "the From address")] = None
    smtp_host: Annotated[str | None, Help(MAIL, "HOST", "the mail server")] = None
    smtp_port: Annotated[
        Annotated[int, Meta(gt=0, lt=65536)] | None, Help(MAIL, "PORT", "587 for starttls, 465 for tls, 25 for none")
    ] = None
    smtp_user: Annotated[str | None, Help(MAIL, "NAME", "log in, with the password in REPORTGEN_SMTP_PASSWORD")] = None
    smtp_security: Annotated[Literal["starttls", "tls", "none"], Help(MAIL, "", "how the link is encrypted")] = (
        "starttls"
    )
    smtp_timeout: Annotated[
        Annotated[float, Meta(gt=0, le=3600)], Help(MAIL, "SECONDS", "how long to wait for the server")
    ] = 30


class Option(NamedTuple):
    name: str
    kind: Any
    help: Help

    @property
    def repeats(self) -> bool:
        return any(get_origin(kind) is tuple for kind in (self.kind, *get_args(self.kind)))

    @property
    def choices(self) -> tuple[str, ...]:
        literals = [kind for kind in (self.kind, *get_args(self.kind)) if get_origin(kind) is Literal]
        return get_args(literals[0]) if literals else ()

    @property
    def is_switch(self) -> bool:
        """It takes no value."""
        return self.kind is bool

    @property
    def is_path(self) -> bool:
        return Path in get_args(self.kind)


def _option(name: str, annotated: Any) -> Option:
    kind, *limits, described = get_args(annotated)
    return Option(name, Annotated[kind, *limits] if limits else kind, described)


OPTIONS = {field.name: _option(field.name, field.type) for field in msgspec.structs.fields(Options)}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
