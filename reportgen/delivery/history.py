"""One page across a model's archived versions."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from reportgen import progress
from reportgen.delivery.archive import changed_files
from reportgen.delivery.files import CHECKSUMS
from reportgen.errors import InputError, listed
from reportgen.evaluation import Evaluation, Gate
from reportgen.reading.classes import natural_order
from reportgen.rendering.document import shared_look
from reportgen.rendering.environment import environment_for, template_errors
from reportgen.rendering.formats import Formats
from reportgen.results import Estimate, Metrics
from reportgen.saved import read_saved

BINARY_TRENDS = ("auc", "average_precision", "recall", "precision")
MULTICLASS_TRENDS = ("accuracy", "balanced_accuracy", "macro_f1", "auc")


class Version(NamedTuple):
    name: str
    link: str
    created: str
    metrics: Metrics
    verdict: str
    gates: list[Gate]
    # Versions with the same number were tested on data that cannot be told apart.
    test_set: int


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


def history_page(folder: Path, output: Path, overrides: Path | None, medium: str) -> str:
    from reportgen.charts.figures import trend

    stored, damaged = [], []
    for version in _version_folders(folder):
        progress.stage(f"Reading {version.name}")
        if changed_files(version):
            damaged.append(version.name)
            continue
        evaluation = read_saved(version)
        # The curves of hundreds of versions need not stay in memory.
        order = (evaluation.created, natural_order(version.name))
        stored.append(
            (
                order,
                version,
                evaluation.results.test.metrics,
                evaluation.verdict.code,
                evaluation.gates,
                _test_set(evaluation),
                evaluation.settings,
            )
        )
    if not stored:
        raise InputError(f"No version in {folder} is intact. Run `reportgen verify` on one to see what changed.")
    stored.sort(key=lambda entry: entry[0])
    sets = {key: number for number, key in enumerate(dict.fromkeys(entry[5] for entry in stored), 1)}
    versions = [
        Version(
            path.name, _link(path / "report.html", output), f"{order[0]:%Y-%m-%d}", metrics, verdict, gates, sets[key]
        )
        for order, path, metrics, verdict, gates, key, _ in stored
    ]
    settings = stored[-1][6]
    measures = MULTICLASS_TRENDS if "classes" in versions[-1].metrics else BINARY_TRENDS
    measures = tuple(
        name for name in measures if any(v.metrics.get(name, Estimate()).value is not None for v in versions)
    )  # type: ignore[assignment]
    breaks = [index for index in range(1, len(versions)) if versions[index].test_set != versions[index - 1].test_set]
    with template_errors(overrides):
        look = shared_look(settings.colour, settings.paper, overrides, medium)

        def chart(measure: str, description: str) -> Markup:
            estimates = [version.metrics.get(measure, Estimate()) for version in versions]
            return Markup(trend(measure, estimates, breaks, description, look["accent"]))

        return (
            environment_for(overrides, html=True)
            .get_template("history.html")
            .render(
                look,
                model=stored[-1][1].parent.name,
                versions=versions,
                test_sets=len(sets),
                by_ids=all(key[0] for key in sets),
                damaged=sorted(damaged),
                measures=measures,
                chart=chart,
                formats=Formats(),
            )
        )


def _link(target: Path, page: Path) -> str:
    """Relative, so that the archive and the page can move together."""
    return quote(Path(os.path.relpath(target.resolve(), page.resolve().parent)).as_posix())
