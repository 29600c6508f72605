"""Input -> Predictions -> results -> findings and verdict -> Evaluation."""

import os
import platform
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy
import pyarrow
from msgspec.structs import replace

from reportgen import __version__
from reportgen.analysis.checks import check_settings
from reportgen.analysis.models import analyse
from reportgen.errors import InputError
from reportgen.evaluation.flat import flat_metrics
from reportgen.evaluation.record import FORMAT, METHODS, Evaluation, Source
from reportgen.evaluation.saving import is_saved, read_saved
from reportgen.judging.advice import advice_of
from reportgen.judging.facts import Facts
from reportgen.judging.findings import findings_of
from reportgen.judging.gates import check_segments, gates_of, parse_accepted, parse_gate, passes, with_accepted
from reportgen.judging.verdict import marks_of, verdict_of
from reportgen.reading.inputs import read_predictions
from reportgen.settings.combining import as_kind
from reportgen.settings.logo import logo_of
from reportgen.settings.options import Options, Settings
from reportgen.support.hashing import sha256_of
from reportgen.support.text import visible


def evaluation_of(data: Any, options: Options, tell: Callable[[str], None] | None = None) -> Evaluation:
    """`tell` is given what is for the terminal alone, and never saved."""
    _check_before_reading(options)
    created, logo, sources = _now(), logo_of(options.logo), model_source(options.model_file)
    saved_baseline = None
    if isinstance(options.baseline, Path) and is_saved(options.baseline):
        saved_baseline = read_saved(options.baseline)
        sources |= _source("baseline", options.baseline)
        options = replace(options, baseline=None)
    predictions = read_predictions(data, options)
    if tell:
        for aside in predictions.asides:
            tell(aside)
    check_segments(options.require, predictions.reading.columns.get("segment", []))
    settings = as_kind(Settings, options)
    reading = replace(predictions.reading, sources=predictions.reading.sources | sources)
    models, league, comparison = analyse(predictions, settings, saved_baseline)
    facts = Facts(settings, reading, models, comparison)
    findings = with_accepted(findings_of(facts), settings.accept)
    verdict, gates = verdict_of(facts, findings, []), []
    if settings.require:
        gates = gates_of(settings.require, flat_metrics(facts), verdict.action)
        verdict = verdict_of(facts, findings, gates)
    return Evaluation(
        format=FORMAT,
        methods=METHODS,
        created=created,
        versions={
            "reportgen": __version__,
            "python": platform.python_version(),
            "numpy": numpy.__version__,
            "pyarrow": pyarrow.__version__,
        },
        settings=settings,
        reading=reading,
        models=models,
        findings=findings,
        verdict=verdict,
        advice=advice_of(facts, verdict.purpose),
        gates=gates,
        passed=passes(gates, findings),
        league=league,
        comparison=comparison,
        marks=marks_of(facts),
        logo=logo,
    )


def _check_before_reading(options: Options) -> None:
    """A slip in an option should not cost the wait for a large file."""
    check_settings(options)
    parse_accepted(options.accept)
    for requirement in options.require:
        parse_gate(requirement)


def _now() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError("SOURCE_DATE_EPOCH must be a whole number of seconds. Correct it or unset it.") from None


def model_source(path: Path | None) -> dict[str, Source]:
    return _source("model", path) if path else {}


def _source(role: str, path: Path) -> dict[str, Source]:
    try:
        return {role: Source(visible(path.name), sha256_of(path))}
    except OSError as error:
        raise InputError(f"Cannot read the {role} file {path}: {error.strerror}.") from None
