"""The whole result of a run. Every report, mail, gate and history reads this and nothing else."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from reportgen.evaluation.parts import Record
from reportgen.evaluation.results import Comparison, League, ManyClasses, Model, Standing, TwoClasses
from reportgen.evaluation.routing import Price
from reportgen.settings.options import Period, Settings
from reportgen.stats.estimate import Estimate

FORMAT = 3
# Goes up whenever the same inputs and settings can give another figure, finding or verdict than before.
METHODS = 3

Severity = Literal["critical", "caution", "note"]
Evidence = dict[str, float | str | list[str] | None]
Logo = Annotated[str, Meta(pattern=r"^data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/=]+\Z", max_length=300_000)]
Action = Literal["check", "more-data", "do-not-use", "do-nothing", "act-on-all", "switch", "keep", "trial", "use"]
Purpose = Literal["alert", "rank", "overall"]
CalibrationVerdict = Literal["sound", "rough", "off", "shifted", "production", "unclear"]


class Finding(Record, frozen=True):
    code: str
    severity: Severity
    evidence: Evidence
    # The reason given with `--accept`. Such a finding is still shown, but decides nothing.
    accepted: str | None = None

    @property
    def blocks(self) -> bool:
        return self.severity == "critical" and self.accepted is None


class Verdict(Record, frozen=True):
    """What the owner should do (`action`), and why (`code`)."""

    action: Action
    code: str
    # Whether the report stands behind the rule that it shows.
    recommends: bool
    # Whether a finding leaves nothing to recommend, at any threshold.
    rules_out: bool
    purpose: Purpose
    shows: Literal["decision", "top-of-list"] = "decision"
    against_baseline: Standing | None = None
    # The current model is the one to keep, but not at the threshold at which it runs.
    retune_current: bool = False
    against_training: Literal["holds", "overfit", "unclear"] | None = None
    # `production`: the scores fit the production rate, and not the test's.
    calibration: CalibrationVerdict | None = None
    # Better than guessing, but nearer to that than to a perfect model.
    modest: bool = False
    # About how many rows would pin the model down, where this test has fewer.
    rows_needed: int | None = None
    # Where a missed target decides the action: what it would be otherwise.
    without_targets: Action | None = None


class Marks(Record, frozen=True):
    """The gaps that the report points out, as they are unlikely to be chance."""

    # Where a segment is worse off: its column, its value and the metric.
    segments: list[tuple[str, str, str]] = []
    # The largest gap between the scores and the observed rates.
    calibration: bool = False
    # The segment columns in which unequal treatment matters.
    protected: list[str] = []
    # Each segment in which this model is clearly worse than the current one, with its column.
    worse_than_current: list[tuple[str, str]] = []


class Advice(Record, frozen=True):
    """The answers to "Which measure should we watch?"."""

    balanced: bool
    costlier: Literal["miss", "false_alarm", "equal", "unknown"]
    watch: list[str]
    ignore: list[str]


class Gate(Record, frozen=True):
    metric: str
    relation: Literal[">=", ">", "<=", "<", "=="]
    # Both are actions where the `metric` is `action`.
    target: float | str
    value: float | str | None
    met: bool
    # Where the metric has a `*` for any segment, period or class: the full name of the one that is furthest off.
    worst: str | None = None


class Source(Record, frozen=True):
    """A file's bare name and hash. Frames and arrays have neither."""

    name: str | None = None
    sha256: str | None = None


class OwnReading(Record, frozen=True):
    """The part of the `Reading`'s columns and remarks that is about one model's output."""

    columns: dict[str, list[str]]
    remarks: list[str]


class Reading(Record, frozen=True):
    """What was read, and each choice made on the way."""

    # By role: `predictions` (or `predictions/NAME` for each of several files), `truth`, `train`, `baseline`, `model`
    # and `cost_table`.
    sources: dict[str, Source]
    # By role, which is the option's name where there is one.
    columns: dict[str, list[str]]
    classes: list[str]
    positive: str | None
    held_out: bool
    validated: bool
    # Test rows left out, by reason.
    skipped: dict[str, float]
    remarks: list[str]
    # Where there are several candidates, by name.
    by_model: dict[str, OwnReading] = {}
    # The rows of `--cost-table`.
    prices: list[Price] = []
    # Those that `--weak-spots` could search.
    unused_columns: int = 0
    skipped_elsewhere: float = 0
    unused_outcomes: int = 0
    # Where some rows lack an outcome: how often one that has it scores higher than one that does not.
    outcomes_by_score: Estimate | None = None
    # Test rows whose id or person is in the training rows too, unless every test row is later than those.
    shared_ids: int = 0
    # Test rows that repeat an id and are nevertheless taken as independent.
    repeated_ids: int = 0
    # Of the evaluated ids, in any order, where the run read them. It tells test sets apart and shows no id.
    cases_hash: str | None = None
    # Test rows whose prediction is no class, by model.
    invalid_predictions: dict[str, float] = {}
    # The roles that were recognised without being named, of `group`, `fold`, `repeat`, `time` and `model_column`.
    recognised: list[str] = []
    groups: int | None = None
    # In one repeat.
    folds: int | None = None
    repeats: int | None = None
    period: Period | None = None
    # The first and last day of the test rows, as 2026-09-30.
    dates: tuple[str, str] | None = None


class Evaluation(Record, frozen=True):
    format: int
    methods: int
    created: datetime
    versions: dict[str, str]
    settings: Settings
    reading: Reading
    # The reported model first; then any other candidates, best first; then the baseline, if any.
    models: Annotated[list[Model], Meta(min_length=1)]
    findings: list[Finding]
    verdict: Verdict
    advice: Advice | None
    gates: list[Gate]
    # Every gate is met, and no critical finding stands.
    passed: bool
    league: League | None = None
    comparison: Comparison | None = None
    marks: Marks = Marks()
    logo: Logo | None = None

    @property
    def results(self) -> TwoClasses | ManyClasses:
        """Of the reported model."""
        return self.models[0].results

    @property
    def baseline(self) -> Model | None:
        return next((model for model in self.models if model.role == "baseline"), None)
