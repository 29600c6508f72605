"""Reads a model's archived versions, and writes the one page across them."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reportgen.delivery.files import check_outputs, write_all
from reportgen.delivery.ordering import oldest_first
from reportgen.errors import InputError, listed
from reportgen.evaluation.checksums import ARCHIVED, CHECKSUMS, EVALUATION, PAGE, checked
from reportgen.evaluation.digest import Digest
from reportgen.evaluation.saving import NewerFormatError, decode_as, read_saved
from reportgen.evaluation.versions import Flaw, Unusable, Version
from reportgen.judging.versions import change_between
from reportgen.story.blocks import Charts
from reportgen.story.charts import trend_chart
from reportgen.story.history import History, Latest, history_of
from reportgen.support import progress
from reportgen.writers import pdf
from reportgen.writers.figures import Figures
from reportgen.writers.page import render_page
from reportgen.writers.words import Words

# Hashing leaves the interpreter free, so a second thread nearly halves the time.
THREADS = 2
# Rows of the table; a thousand would take half a minute to typeset. The charts and the HTML have every version.
MOST_ON_PAPER = 20


def write_history(
    folder: Path, outputs: Sequence[Path], look: Mapping[str, Any], typeset: Callable[[str], bytes] | None = None
) -> list[str]:
    """Gives the page's first sentences. `look` may hold a `language` and `templates`."""
    check_outputs(outputs, [".html", ".pdf"], [])
    model = _model_folder(folder)
    versions, contents = _versions(model), {}
    latest = _latest([each for each in versions if isinstance(each, Version)], model)
    for output in outputs:
        on_paper = output.suffix.lower() == ".pdf"
        links, most_rows = ({}, MOST_ON_PAPER) if on_paper else (_links(versions, model, output), None)
        history = history_of(model.resolve().name, versions, latest, links, most_rows)
        settings = history.settings
        words = Words(look.get("language", settings.language), look.get("templates"), currency=settings.currency)
        progress.stage(f"Writing {output.name}")
        page = _page(history, words, "paper" if on_paper else "screen")
        contents[output] = (typeset or pdf.typeset)(page) if on_paper else page.encode()
    write_all(contents)
    return [words.say(history.headline), words.say(history.lead), *map(words.say, history.notices)]


def _latest(intact: list[Version], model: Path) -> Latest:
    change = change_between(intact[-1], intact[-2]) if intact[1:] else None
    return Latest(read_saved(model / intact[-1].name), change)


def _version_folders(model: Path) -> list[Path]:
    """A link such as `latest` is another name for a version, and no version of its own."""
    by_target: dict[Path, Path] = {}
    for child in sorted(model.glob("[!.]*"), key=lambda each: (each.is_symlink(), each)):
        if child.is_dir() and any((child / name).is_file() for name in (*ARCHIVED, CHECKSUMS)):
            by_target.setdefault(child.resolve(), child)
    return list(by_target.values())


def _model_folder(folder: Path) -> Path:
    """The folder of one model: this one, or the only one in it."""
    if any(folder.glob(f"[!.]*/{CHECKSUMS}")) or any(folder.glob(f"[!.]*/{EVALUATION}")):
        return folder
    models = [child for child in sorted(folder.glob("[!.]*")) if _version_folders(child)]
    if len(models) > 1:
        raise InputError(f"{folder} holds several models. Name one model's folder: {listed(map(str, models))}.")
    if not models:
        raise InputError(f"{folder} holds no archived versions. Pass the folder DIR/MODEL.")
    return models[0]


def _versions(model: Path) -> list[Version | Unusable]:
    """Oldest first."""
    progress.stage("Reading the versions")
    with ThreadPoolExecutor(THREADS) as pool:
        found = {version.name: version for version in pool.map(_version, _version_folders(model))}
    if not any(isinstance(version, Version) for version in found.values()):
        raise InputError(f"No version in {model} is intact. Run `reportgen verify` on one to see what changed.")
    return [found[name] for name in oldest_first({name: version.created for name, version in found.items()})]


def _version(folder: Path) -> Version | Unusable:
    contents, problems = checked(folder)
    flaw: Flaw = "damaged" if (folder / CHECKSUMS).exists() else "no-checksums"
    try:
        digest = decode_as(Digest, contents.get(EVALUATION, b""), folder.name)
    except InputError as error:
        is_newer = isinstance(error, NewerFormatError) and not problems
        return Unusable(folder.name, _stored_at(folder), "newer" if is_newer else flaw)
    created = digest.created.astimezone(UTC)
    return Unusable(folder.name, created, flaw) if problems else Version(folder.name, created, digest)


def _stored_at(folder: Path) -> datetime:
    """Damage may have touched any of the files, so the oldest is the best guess."""
    files = [file for name in (*ARCHIVED, CHECKSUMS) if (file := folder / name).is_file()]
    return datetime.fromtimestamp(min(file.stat().st_mtime for file in files), UTC)


def _links(versions: Sequence[Version | Unusable], model: Path, page: Path) -> dict[str, str]:
    """To the reports that can be trusted. Relative, so that the archive and the page can move together."""
    base = Path(os.path.relpath(model.resolve(), page.resolve().parent))
    names = [version.name for version in versions if isinstance(version, Version)]
    return {name: quote(os.fsencode((base / name / PAGE).as_posix())) for name in names}


def _page(history: History, words: Words, medium: str) -> str:
    charts = [
        trend_chart(
            history.names, trend.estimates, trend.breaks, trend.form, words.say(trend.title),
            words("history_chart", measure=trend.title),
        )
        for trend in history.trends
    ]  # fmt: skip
    colour, paper = history.settings.colour, history.settings.paper
    draw = Figures(words, colour, medium)
    return render_page(words, "history.html", medium, colour, paper, history=history, charts=Charts(charts), draw=draw)
