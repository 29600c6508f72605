"""Writes a commented settings file with what a prediction file shows."""

import json
from itertools import groupby
from pathlib import Path

from reportgen.errors import InputError
from reportgen.reading.inputs import read_predictions
from reportgen.reading.sheet import open_table
from reportgen.settings.options import OPTIONS, Option, Options
from reportgen.support.text import clipped, visible

_EXAMPLES = {
    "threshold": "0.5",
    "optimize": '"f1"',
    "min_recall": "0.9",
    "min_precision": "0.8",
    "capacity": '"20%"',
    "cost_ratio": "0.2",
    "cost_fp": "20",
    "cost_fn": "100",
    "action_cost": "20",
    "case_value": "100",
    "success_rate": "0.5",
    "prevalence": "0.02",
    "population": "100000",
    "require": '["auc>=0.8"]',
    "sections": '["verdict"]',
    "colour": '"#1d5fa8"',
    "smtp_port": "587",
    "smtp_timeout": "30",
}


def starter_settings(path: Path, options: Options) -> tuple[str, str | None]:
    """The file's text, and the question that is still open, if any."""
    with open_table(path, options) as (table, _):
        columns = list(table.columns)
    found: dict[str, object] = {
        name: value for name in OPTIONS if (value := getattr(options, name)) != getattr(Options(), name)
    }
    question = None
    try:
        reading = read_predictions(path, options).reading
    except InputError as error:
        question = str(error)
    else:
        found |= {role: names[0] for role, names in reading.columns.items() if role in OPTIONS and role != "segment"}
        found |= {"positive": reading.positive} if reading.positive else {}
        found |= {"score_kind": "confidence"} if "confidence" in reading.remarks else {}
        if "class_scores" in reading.columns:
            found.pop("predicted", None)
    lines = [
        f"# Settings for {visible(path.name)}. Use them with --config; the command line wins over this file.",
        f"# Its columns: {visible(clipped(', '.join(columns), 2000))}",
        *([f"# TO DECIDE: {question}"] if question else []),
    ]
    for group, members in groupby(OPTIONS.values(), key=lambda option: option.help.group):
        lines += ["", f"## {group}"]
        for option in members:
            value = (
                json.dumps(found[option.name], ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
                if option.name in found
                else None
            )
            setting = f"{option.name} = {value}" if value else f"# {option.name} = {_example(option)}"
            lines.append(f"{setting:<34} # {option.help.text}")
    return "\n".join(lines) + "\n", question


def _example(option: Option) -> str:
    return _EXAMPLES.get(option.name) or (
        f'"{option.choices[0]}"' if option.choices else "[]" if option.repeats else '""'
    )
