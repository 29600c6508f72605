"""Writes a commented settings file with what a prediction file shows."""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import structs

from reportgen.errors import InputError
from reportgen.evaluation.record import Reading
from reportgen.reading import vocabulary
from reportgen.reading.columns.identifiers import time_columns
from reportgen.reading.columns.outputs import holds_shares
from reportgen.reading.formats.opening import open_table
from reportgen.reading.formats.table import Table
from reportgen.reading.inputs import read_predictions
from reportgen.reading.spelling import words
from reportgen.reading.values.numbers import looks_like_money
from reportgen.settings.options import OPTIONS, Option, Options
from reportgen.support.text import clipped, visible

MOST_PROPOSED_MODELS = 20
_EXAMPLES: dict[str, Any] = {
    "weak_spots": True,
    "bands": ["age=30,60"],
    "threshold": 0.5,
    "optimize": "f1",
    "min_recall": 0.9,
    "min_precision": 0.8,
    "capacity": "20%",
    "min_confidence": 0.8,
    "min_accuracy": 0.95,
    "assurance": 0.95,
    "review_from": 0.2,
    "review_capacity": "5%",
    "baseline_threshold": 0.5,
    "cost_ratio": 0.2,
    "cost_fp": 20,
    "cost_fn": 100,
    "action_cost": 20,
    "case_value": 100,
    "success_rate": 0.5,
    "prevalence": 0.02,
    "population": 100000,
    "require": ["auc>=0.8"],
    "sections": ["verdict"],
    "language": "en",
    "colour": "#1d5fa8",
    "smtp_port": 587,
    "smtp_timeout": 30,
}


def starter_settings(path: Path, options: Options) -> tuple[str, str | None]:
    """The file's text, and the question that is still open, if any."""
    with open_table(path, options) as (table, _):
        columns, times = list(table.columns), time_columns(table, list(table.columns))
        amounts = [column for column in columns if _is_an_amount(table, column)]
        shares = [column for column in columns if column not in amounts and holds_shares(table, column)]
    given = {name: value for name in OPTIONS if (value := getattr(options, name)) != getattr(Options(), name)}
    reading, question = _tried(path, options)
    if reading is None and not options.score and 1 < len(shares) <= MOST_PROPOSED_MODELS:
        reading, _ = _tried(path, structs.replace(options, score=tuple(shares)))
        if reading:
            options, question = structs.replace(options, score=tuple(shares)), None
    if reading and times and not options.time:
        dated, question = _tried(path, structs.replace(options, time=times[0]))
        reading = dated or reading
    found = (_settings_of(reading) if reading else {}) | given
    examples = dict(_EXAMPLES)
    if amounts:
        examples |= {"cost_fn": amounts[0], "case_value": amounts[0]}
    if times:
        examples |= {"time": times[0], "capacity": f"500/{(reading and reading.period) or 'month'}"}
    lines = [
        f"# Settings for {visible(path.name)}. Use them with --config; the command line wins over this file.",
        f"# Its columns: {visible(clipped(', '.join(columns), 2000))}",
    ]
    if reading and reading.unused_columns and not options.weak_spots:
        lines.append("# To search its other columns for where the model fails, switch on weak_spots below.")
    if question:
        lines.append(f"# TO DECIDE: {question}")
    for group, members in groupby(OPTIONS.values(), key=lambda option: option.help.group):
        lines += ["", f"## {group}", *(_line(option, found, examples) for option in members)]
    return "\n".join(lines) + "\n", question


def _is_an_amount(table: Table, column: str) -> bool:
    is_called_so = set(words(column)) & vocabulary.AMOUNT_WORDS and not set(words(column)) & vocabulary.SCORE_WORDS
    return bool(is_called_so) and len(table.sample_keys(column)) > 2 and looks_like_money(table.sample(column))


def _tried(path: Path, options: Options) -> tuple[Reading | None, str | None]:
    try:
        return read_predictions(path, options).reading, None
    except InputError as error:
        return None, str(error)


def _settings_of(reading: Reading) -> dict[str, Any]:
    """Those that make the same choices again."""
    columns = {role: names for role, names in reading.columns.items() if role in OPTIONS and role != "segment"}
    found: dict[str, Any] = {role: names[0] for role, names in columns.items() if len(names) == 1}
    found |= {role: columns[role] for role in ("score", "id") if len(columns.get(role, [])) > 1}
    if "class_scores" in reading.columns:
        found = {role: value for role, value in found.items() if role not in ("score", "predicted")}
    if "confidence" in reading.remarks or "confidence" in reading.columns:
        found |= {"score_kind": "confidence", "score": reading.columns.get("confidence", columns.get("score", []))[0]}
    # Repeats that only the folds' names show have no column to name.
    if found.get("repeat") == found.get("fold"):
        found.pop("repeat", None)
    return found | {name: value for name in ("positive",) if (value := getattr(reading, name))}


def _line(option: Option, found: dict[str, Any], examples: dict[str, Any]) -> str:
    placeholder = option.choices[0] if option.choices else [] if option.repeats else ""
    value = found.get(option.name, examples.get(option.name, placeholder))
    written = json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
    setting = f"{option.name} = {written}" if option.name in found else f"# {option.name} = {written}"
    return f"{setting:<34} # {option.help.text}"
