"""The whole result of a run. Every report, mail, gate and history reads this and nothing else."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from reportgen.evaluation.results import Record, Results
from reportgen.settings.options import Settings

FORMAT = 1

Severity = Literal["critical", "caution", "note"]
Evidence = dict[str, float | str | list[str] | None]
Logo = Annotated[str, Meta(pattern=r"^data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/=]+\Z", max_length=300_000)]


class Finding(Record, frozen=True):
    code: str
    severity: Severity
    evidence: Evidence


class Verdict(Record, frozen=True):
    """What page one says (`code`), and which point of the sweep it shows (`shows`)."""

    code: str
    # Whether the report stands behind the rule that it shows.
    recommends: bool
    # Whether a finding leaves nothing to recommend, at any threshold.
    rules_out: bool
    purpose: Literal["alert", "rank", "overall"]
    shows: Literal["decision", "spotlight"] = "decision"
    against_baseline: Literal["better", "worse", "too-close"] | None = None
    against_training: Literal["holds", "overfit", "unclear"] | None = None
    calibration: Literal["sound", "rough", "off", "shifted", "unclear"] | None = None
    # Better than guessing, but nearer to that than to a perfect model.
    modest: bool = False


class Advice(Record, frozen=True):
    """The answers to "Which measure should we watch?"."""

    balanced: bool
    costlier: Literal["miss", "false_alarm", "equal", "unknown"]
    watch: list[str]
    ignore: list[str]


class Gate(Record, frozen=True):
    metric: str
    relation: Literal[">=", ">", "<=", "<", "=="]
    target: float
    value: float | None
    met: bool


class Source(Record, frozen=True):
    """A file's bare name and hash. Frames and arrays have neither."""

    name: str | None = None
    sha256: str | None = None


class Reading(Record, frozen=True):
    """What was read, and each choice made on the way."""

    sources: dict[str, Source]
    columns: dict[str, list[str]]
    classes: list[str]
    positive: str | None
    held_out: bool
    validated: bool
    skipped: dict[str, float]
    remarks: list[str]
    skipped_elsewhere: float = 0
    unused_outcomes: int = 0
    shared_ids: int = 0
    repeated_ids: int = 0
    # Of the evaluated ids, in any order, where the run read them. It tells test sets apart and shows no id.
    cases_hash: str | None = None


class Evaluation(Record, frozen=True):
    format: int
    created: datetime
    versions: dict[str, str]
    settings: Settings
    reading: Reading
    results: Results
    findings: list[Finding]
    verdict: Verdict
    advice: Advice | None
    gates: list[Gate]
    logo: Logo | None = None
