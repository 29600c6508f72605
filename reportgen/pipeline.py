"""Input -> Predictions -> Results -> findings and verdict -> Evaluation."""

import os
import platform
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
import numpy
import pyarrow

from reportgen import __version__
from reportgen.analysis.binary import binary_results
from reportgen.analysis.goals import capacity_of, goal_of
from reportgen.analysis.multiclass import multiclass_results
from reportgen.errors import InputError
from reportgen.evaluation.flat import flat_metrics
from reportgen.evaluation.record import FORMAT, Evaluation, Source
from reportgen.judging.findings import findings_of
from reportgen.judging.gates import gates_of, parse_gate
from reportgen.judging.verdict import advice_of, verdict_of
from reportgen.reading.inputs import read_predictions
from reportgen.settings.logo import logo_of
from reportgen.settings.options import Options, Settings, as_kind
from reportgen.support import progress
from reportgen.support.hashing import sha256_of
from reportgen.support.text import visible


def evaluation_of(data: Any, options: Options) -> Evaluation:
    _check_before_reading(options)
    created, logo, model = _now(), logo_of(options.logo), model_source(options.model_file)
    predictions = read_predictions(data, options)
    reading = msgspec.structs.replace(predictions.reading, sources=predictions.reading.sources | model)
    progress.stage("Sorting the scores")
    results = (multiclass_results if reading.positive is None else binary_results)(predictions, options)
    findings = findings_of(results, reading)
    gates = gates_of(options.require, flat_metrics(results, reading)) if options.require else []
    verdict = verdict_of(results, findings, gates, options)
    return Evaluation(
        format=FORMAT,
        created=created,
        versions={
            "reportgen": __version__,
            "python": platform.python_version(),
            "numpy": numpy.__version__,
            "pyarrow": pyarrow.__version__,
        },
        settings=as_kind(Settings, options),
        reading=reading,
        results=results,
        findings=findings,
        verdict=verdict,
        advice=advice_of(results, verdict),
        gates=gates,
        logo=logo,
    )


def _check_before_reading(options: Options) -> None:
    """A slip in an option should not cost the wait for a large file."""
    goal_of(options)
    if options.capacity is not None:
        capacity_of(options.capacity, 1)
    for requirement in options.require:
        parse_gate(requirement)


def _now() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError("SOURCE_DATE_EPOCH must be a whole number of seconds. Correct it or unset it.") from None


def model_source(path: Path | None) -> dict[str, Source]:
    try:
        return {"model": Source(visible(path.name), sha256_of(path))} if path else {}
    except OSError as error:
        raise InputError(f"Cannot read the model file {path}: {error.strerror}.") from None
