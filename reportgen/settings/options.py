"""Each option, declared once for the command line, the settings file and Python."""

import math
import numbers
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from reportgen.errors import InputError, listed, quoted, suggestion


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
Section = Literal[
    "verdict", "errors", "threshold", "capture", "separation", "measures", "calibration", "robustness", "method"
]
SECTIONS: tuple[Section, ...] = get_args(Section)

COLUMNS, FILES, DECISION, COSTS = "Columns", "More files", "Decision (one of)", "Costs (one kind)"
CONTEXT, LOOK, ARCHIVE, MAIL = "Context", "Words and look", "Archive", "Mail"


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The options saved with an evaluation. None of them names a file."""

    label: Annotated[str | None, Help(COLUMNS, "COLUMN", "the true outcome")] = None
    score: Annotated[str | None, Help(COLUMNS, "COLUMN", "the model's score; higher means more likely positive")] = None
    positive: Annotated[str | None, Help(COLUMNS, "VALUE", "the outcome that the model looks for")] = None
    predicted: Annotated[str | None, Help(COLUMNS, "COLUMN", "predicted classes, for a model without scores")] = None
    id: Annotated[str | None, Help(COLUMNS, "COLUMN", "identifies a case across files")] = None
    count: Annotated[str | None, Help(COLUMNS, "COLUMN", "each row stands for this many rows; 'none' for one")] = None
    weight: Annotated[str | None, Help(COLUMNS, "COLUMN", "sampling weights")] = None
    segment: Annotated[tuple[str, ...], Help(COLUMNS, "COLUMN", "groups to compare")] = ()
    split: Annotated[str | None, Help(COLUMNS, "COLUMN", "marks training, validation and test rows; or 'none'")] = None
    baseline_score: Annotated[str | None, Help(COLUMNS, "COLUMN", "another model's score, to compare with")] = None
    score_kind: Annotated[
        Literal["probability", "confidence", "rank"] | None,
        Help(COLUMNS, "", "the score is the positive class's probability, the predicted class's, or only an order"),
    ] = None
    encoding: Annotated[str | None, Help(COLUMNS, "NAME", "of a text file, such as cp1252 or shift_jis")] = None
    decimal: Annotated[Literal["point", "comma"] | None, Help(COLUMNS, "", "the file's decimal mark")] = None
    sheet: Annotated[str | None, Help(COLUMNS, "NAME", "the sheet of a workbook")] = None

    threshold: Annotated[float | None, Help(DECISION, "T", "flag the cases that score T or more")] = None
    optimize: Annotated[
        str | None, Help(DECISION, "METRIC", "best threshold for a metric, or for a mix: recall=2,precision=1")
    ] = None
    mean: Annotated[Literal["arithmetic", "geometric", "harmonic"], Help(DECISION, "", "how a mix is averaged")] = (
        "arithmetic"
    )
    min_recall: Annotated[Share | None, Help(DECISION, "R", "flag the fewest that catch this share")] = None
    min_precision: Annotated[Share | None, Help(DECISION, "P", "catch the most while this share is right")] = None
    capacity: Annotated[str | None, Help(DECISION, "N", "flag at most this many: 500, or 20%")] = None

    cost_ratio: Annotated[Positive | None, Help(COSTS, "R", "cost of a false alarm divided by that of a miss")] = None
    cost_fp: Annotated[Positive | None, Help(COSTS, "AMOUNT", "cost of a false alarm; with --cost-fn")] = None
    cost_fn: Annotated[Positive | None, Help(COSTS, "AMOUNT", "cost of a miss")] = None
    action_cost: Annotated[Positive | None, Help(COSTS, "AMOUNT", "cost of acting on a case; with --case-value")] = None
    case_value: Annotated[Positive | None, Help(COSTS, "AMOUNT", "what a successful action brings")] = None
    success_rate: Annotated[Share | None, Help(COSTS, "S", "share of positive cases on which it works (1)")] = None

    purpose: Annotated[Literal["alert", "rank", "overall"] | None, Help(CONTEXT, "", "what page one leads with")] = None
    prevalence: Annotated[Rate | None, Help(CONTEXT, "RATE", "share of positive cases in production")] = None
    population: Annotated[
        Annotated[int, Meta(gt=0, le=10**15)] | None, Help(CONTEXT, "N", "number of cases in production")
    ] = None
    require: Annotated[tuple[str, ...], Help(CONTEXT, "TARGET", "such as 'auc>=0.8'; a miss exits with 3")] = ()

    title: Annotated[Name | None, Help(LOOK, "TEXT", "the report's title")] = None
    model: Annotated[Name | None, Help(LOOK, "NAME", "the model's name")] = None
    model_version: Annotated[Name | None, Help(LOOK, "V", "the model's version")] = None
    case_noun: Annotated[Noun | None, Help(LOOK, "NOUN", "what a row is: customer, or person/people")] = None
    positive_noun: Annotated[Noun | None, Help(LOOK, "NOUN", "what a positive case is: leaver")] = None
    negative_noun: Annotated[Noun | None, Help(LOOK, "NOUN", "what any other case is: stayer")] = None
    currency: Annotated[
        Annotated[str, Meta(max_length=12)] | None, Help(LOOK, "SYMBOL", "written before amounts: $, € or CHF")
    ] = None
    notes: Annotated[Annotated[str, Meta(max_length=10_000)] | None, Help(LOOK, "TEXT", "the author's notes")] = None
    colour: Annotated[
        Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")], Help(LOOK, "#RRGGBB", "the accent colour")
    ] = "#1d5fa8"
    paper: Annotated[Literal["a4", "letter"], Help(LOOK, "", "the PDF's paper size")] = "a4"
    sections: Annotated[tuple[Section, ...], Help(LOOK, "NAME,...", f"from: {', '.join(SECTIONS)}")] = SECTIONS


class Options(Settings, frozen=True, kw_only=True):
    """Everything that a run can be given: the settings, and the paths and mail server, which are not saved."""

    train: Annotated[Path | InMemory | None, Help(FILES, "FILE", "predictions on the training data")] = None
    truth: Annotated[Path | InMemory | None, Help(FILES, "FILE", "the outcomes, joined on the id")] = None
    baseline: Annotated[Path | InMemory | None, Help(FILES, "FILE", "another model's predictions")] = None
    logo: Annotated[Path | None, Help(LOOK, "FILE", "a PNG, JPEG or SVG picture")] = None
    templates: Annotated[Path | None, Help(LOOK, "DIR", "templates that replace the built-in ones")] = None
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
        return get_origin(self.kind) is tuple

    @property
    def choices(self) -> tuple[str, ...]:
        literals = [kind for kind in (self.kind, *get_args(self.kind)) if get_origin(kind) is Literal]
        return get_args(literals[0]) if literals else ()

    @property
    def is_path(self) -> bool:
        return Path in get_args(self.kind)


def _option(name: str, annotated: Any) -> Option:
    kind, *limits, described = get_args(annotated)
    return Option(name, Annotated[kind, *limits] if limits else kind, described)


OPTIONS = {field.name: _option(field.name, field.type) for field in msgspec.structs.fields(Options)}

_DECISIONS = [("threshold",), ("optimize",), ("min_recall",), ("min_precision",), ("capacity",)]
_COST_KINDS = [("cost_ratio",), ("cost_fp", "cost_fn"), ("action_cost", "case_value", "success_rate")]
_NEEDS = {
    "cost_fp": ["cost_fn"],
    "cost_fn": ["cost_fp"],
    "action_cost": ["case_value"],
    "case_value": ["action_cost"],
    "success_rate": ["action_cost", "case_value"],
}
_PERCENTAGES = {"threshold", "min_recall", "min_precision", "success_rate", "prevalence"}
BINARY_ONLY = [name for kind in _DECISIONS + _COST_KINDS for name in kind] + ["prevalence", "population"]

S = TypeVar("S", bound=Settings)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def given_values(given: Mapping[str, Any], config: str | os.PathLike[str] | None) -> dict[str, Any]:
    """The given values, each checked, laid over those of the settings file."""
    values = _checked(given)
    if config is not None:
        stored = _read_config(Path(config))
        # A decision or a kind of cost given now replaces the file's, as any other value does.
        for alternatives in (_DECISIONS, _COST_KINDS):
            if chosen := list(_used(alternatives, values)):
                replaced = {name for kind in alternatives if kind not in chosen for name in kind}
                stored = {name: value for name, value in stored.items() if name not in replaced}
        values = stored | values
    return values


def make_options(given: Mapping[str, Any], config: str | os.PathLike[str] | None = None) -> Options:
    values = given_values(given, config)
    for alternatives in (_DECISIONS, _COST_KINDS):
        if len(chosen := list(_used(alternatives, values))) > 1:
            flags = " and ".join(flag(next(name for name in kind if name in values)) for kind in chosen)
            raise InputError(f"{flags} cannot be combined. Pass one of them.")
    for name, needs in _NEEDS.items():
        if name in values and (missing := [flag(need) for need in needs if need not in values]):
            raise InputError(f"{flag(name)} also needs {' and '.join(missing)}.")
    return Options(**values)


def as_kind(kind: type[S], settings: Settings) -> S:
    """The same values as `Settings` (without the paths) or as `Options`."""
    return kind(**{name: getattr(settings, name) for name in Settings.__struct_fields__})


def _used(alternatives: list[Any], values: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    return (kind for kind in alternatives if any(name in values for name in kind))


def _read_config(path: Path) -> dict[str, Any]:
    try:
        stored = _checked(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return {name: path.parent / value if isinstance(value, Path) else value for name, value in stored.items()}


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in OPTIONS:
            raise InputError(f"There is no option {quoted(key)}. {suggestion(name, OPTIONS)}")
        if value is not None:
            values[name] = _converted(OPTIONS[name], value)
    return values


def _converted(option: Option, value: Any) -> Any:
    if option.is_path:
        if option.help.group == FILES and (isinstance(value, Mapping) or hasattr(value, "columns")):
            return InMemory(value)
        if not isinstance(value, str | os.PathLike):
            raise InputError(
                f"{flag(option.name)} takes a path{' or a table' * (option.help.group == FILES)}, "
                f"not a {type(value).__name__}."
            )
        return Path(value).expanduser()
    if (
        hasattr(value, "__len__")
        and not isinstance(value, str | list | tuple | dict)
        and getattr(value, "ndim", None) != 0
    ):
        raise InputError(
            f"{option.name}= takes a name or a value, not a {type(value).__name__}. Put the column in the table, "
            "and name it."
        )
    try:
        converted = msgspec.convert(_as_typed(option, value), option.kind, strict=False)
    except ValueError as error:
        reason = f"Choose from {listed(option.choices)}" if option.choices else _in_plain_words(str(error))
        reason += ", or a percentage such as 90%" * (option.name in _PERCENTAGES)
        raise InputError(f"{flag(option.name)} cannot be {quoted(value)}. {reason}.") from None
    if isinstance(converted, float) and not math.isfinite(converted):
        raise InputError(f"{flag(option.name)} must be a finite number.")
    return converted


def _as_typed(option: Option, value: Any) -> Any:
    """The value as it would be typed on the command line, so that all three interfaces read it alike."""
    if option.repeats:
        items = [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
        return [part.strip().lower() for item in items for part in item.split(",")] if option.choices else items
    if isinstance(value, Mapping):
        return ",".join(f"{name}={weight}" for name, weight in value.items())
    if isinstance(value, list | tuple):
        return value
    text = str(value)
    if option.name == "population" and re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        text = text.replace(",", "")
    if option.name in _PERCENTAGES and text.endswith("%"):
        text = text.removesuffix("%").strip() + "e-2"
    if option.help.group in (COSTS, DECISION, CONTEXT) and re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", text):
        return text if option.name == "capacity" or isinstance(value, numbers.Integral) else float(text)
    return text.lower() if option.choices else text


def _in_plain_words(error: str) -> str:
    for pattern, words in [
        (r"`str` matching regex .*", "a colour such as #1d5fa8"),
        (r"`float[^`]*`", "a number"),
        (r"`int[^`]*`", "a whole number"),
        (r"`str[^`]*`", "text"),
        (r", got .*", ""),
    ]:
        error = re.sub(pattern, words, error)
    return error
