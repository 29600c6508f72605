"""One page across a model's archived versions."""

import os
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from reportgen.delivery.archive import changed_files
from reportgen.delivery.files import CHECKSUMS
from reportgen.errors import InputError, listed
from reportgen.evaluation.record import Evaluation, Gate
from reportgen.evaluation.results import Estimate, Metrics
from reportgen.evaluation.saving import read_saved
from reportgen.reading.classes import natural_order
from reportgen.settings.options import Settings
from reportgen.support import progress
from reportgen.writers.document import shared_look
from reportgen.writers.environment import environment_for, template_errors
from reportgen.writers.formats import Formats

BINARY_TRENDS = ("auc", "average_precision", "recall", "precision")
MULTICLASS_TRENDS = ("accuracy", "balanced_accuracy", "macro_f1", "auc")


class Version(NamedTuple):
    """The little of an evaluation that the page needs: hundreds of whole ones would fill the memory."""

    folder: Path
    created: datetime
    settings: Settings
    metrics: Metrics
    verdict: str
    gates: list[Gate]
    # Versions in which this is equal were tested on data that cannot be told apart.
    test_set: tuple[object, ...]


def _version_folders(folder: Path) -> list[Path]:
    def versions(parent: Path) -> list[Path]:
        return [path.parent for path in parent.glob(f"*/{CHECKSUMS}") if not path.parent.name.startswith(".")]

    if found := versions(folder):
        return found
    models = sorted(child for child in folder.glob("*") if versions(child))
    if len(models) != 1:
        advice = f"Name one model's folder: {listed(map(str, models))}" if models else "Pass the folder DIR/MODEL"
        raise InputError(f"{folder} holds {'several models' if models else 'no archived versions'}. {advice}.")
    return versions(models[0])


def _test_set(evaluation: Evaluation) -> tuple[object, ...]:
    results, reading = evaluation.results, evaluation.reading
    classes = results.multiclass.classes.values() if results.multiclass else [results.test]
    return (
        reading.cases_hash,
        reading.positive,
        results.test.metrics["cases"].value,
        *(each.metrics["positives"].value for each in classes),
    )


def _version(folder: Path) -> Version:
    progress.stage(f"Reading {folder.name}")
    saved = read_saved(folder)
    metrics = saved.results.test.metrics
    return Version(folder, saved.created, saved.settings, metrics, saved.verdict.code, saved.gates, _test_set(saved))


def history_page(folder: Path, output: Path, overrides: Path | None, medium: str) -> str:
    from reportgen.charts.figures import trend

    folders = _version_folders(folder)
    damaged = sorted(each.name for each in folders if changed_files(each))
    versions = [_version(each) for each in folders if each.name not in damaged]
    if not versions:
        raise InputError(f"No version in {folder} is intact. Run `reportgen verify` on one to see what changed.")
    versions.sort(key=lambda version: (version.created, natural_order(version.folder.name)))
    test_sets = list(dict.fromkeys(version.test_set for version in versions))
    breaks = [index for index, (old, new) in enumerate(pairwise(versions), 1) if old.test_set != new.test_set]
    latest = versions[-1]
    trends = {
        name: [version.metrics.get(name, Estimate()) for version in versions]
        for name in (MULTICLASS_TRENDS if "classes" in latest.metrics else BINARY_TRENDS)
    }
    with template_errors(overrides):
        look = shared_look(latest.settings.colour, latest.settings.paper, overrides, medium)
        template = environment_for(overrides, html=True).get_template("history.html")
        return template.render(
            look,
            model=latest.folder.resolve().parent.name,
            versions=versions,
            test_sets=test_sets,
            by_ids=all(test_set[0] for test_set in test_sets),
            damaged=damaged,
            measures=[name for name, estimates in trends.items() if any(e.value is not None for e in estimates)],
            chart=lambda name, text: Markup(trend(name, trends[name], breaks, text, look["accent"])),
            link=lambda version: _link(version.folder / "report.html", output),
            formats=Formats(),
        )


def _link(target: Path, page: Path) -> str:
    """Relative, so that the archive and the page can move together."""
    return quote(Path(os.path.relpath(target.resolve(), page.resolve().parent)).as_posix())
