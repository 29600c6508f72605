"""The options as Python's keywords, typed so that editors complete and check them. A test holds them to the table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from reportgen.settings.options import Period

PathLike = str | os.PathLike[str]
# A name, or several.
Names = str | Sequence[str]
# 0.9, or "90%".
Share = float | str
# One amount for every case, or the name of a column.
Amount = float | str


class TableKeywords(TypedDict, total=False):
    """How to read a table of scores, with or without outcomes."""

    label: str | None
    score: Names | None
    predicted: Names | None
    model_column: str | None
    time: str | None
    date_order: Literal["dmy", "mdy"] | None
    encoding: str | None
    decimal: Literal["point", "comma"] | None
    sheet: str | None


class LookKeywords(TypedDict, total=False):
    language: str | None
    title: str | None
    model: str | None
    model_version: str | int | None
    case_noun: str | None
    positive_noun: str | None
    negative_noun: str | None
    currency: str | None
    notes: str | None
    intended_use: str | None
    outcome_definition: str | None
    colour: str | None
    paper: Literal["a4", "letter"] | None
    sections: Names | None
    sign_off: Names | None
    logo: PathLike | None
    templates: PathLike | None
    word_template: PathLike | None


class MailKeywords(TypedDict, total=False):
    sender: str | None
    smtp_host: str | None
    smtp_port: int | None
    smtp_user: str | None
    smtp_security: Literal["starttls", "tls", "none"] | None
    smtp_timeout: float | None


class SendKeywords(MailKeywords, LookKeywords, total=False):
    pass


class Keywords(TableKeywords, LookKeywords, MailKeywords, total=False):
    positive: Any
    classes: Iterable[Any] | None
    id: Names | None
    count: str | None
    weight: str | None
    segment: Names | None
    bands: Names | Mapping[str, Sequence[float]] | None
    weak_spots: bool | None
    ignore: Names | None
    protected: Names | None
    split: str | None
    baseline_score: str | None
    direction: Literal["higher", "lower"] | None
    baseline_direction: Literal["higher", "lower"] | None
    score_kind: Literal["probability", "confidence", "other-class", "rank"] | None

    group: str | None
    fold: str | None
    repeat: str | None
    period: Period | None

    threshold: Share | None
    optimize: str | Mapping[str, float] | None
    mean: Literal["arithmetic", "geometric", "harmonic"] | None
    min_recall: Share | None
    min_precision: Share | None
    capacity: int | str | None
    min_confidence: Share | None
    min_accuracy: Share | None

    assurance: Share | None
    review_from: Share | None
    review_capacity: int | str | None
    baseline_threshold: Share | None
    rank_by: Literal["value", "score"] | None

    cost_ratio: float | None
    cost_fp: Amount | None
    cost_fn: Amount | None
    action_cost: Amount | None
    case_value: Amount | None
    success_rate: Share | None

    purpose: Literal["alert", "rank", "overall"] | None
    prevalence: Share | None
    population: int | None

    require: Names | None
    accept: Names | Mapping[str, str] | None

    # Each is a path or a table.
    train: Any
    truth: Any
    cost_table: Any
    baseline: Any

    archive: PathLike | None
    model_file: PathLike | None
