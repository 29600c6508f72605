"""Checks an archived version against its checksums, and its numbers against the predictions."""

from pathlib import Path
from typing import Any

import msgspec

from reportgen.delivery.archive import changed_files, differences
from reportgen.delivery.files import ARCHIVED, CHECKSUMS
from reportgen.errors import InputError
from reportgen.evaluation.flat import flat_metrics
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.saving import read_saved
from reportgen.pipeline import evaluation_of, model_source
from reportgen.settings.options import Options, as_kind, flag

MOST_NAMED = 5


def verify(path: Path, predictions: Any, files: Options) -> tuple[list[str], list[str]]:
    """What was confirmed, and what failed. `files` holds the other inputs of the original run."""
    folder = path.parent if path.is_file() and path.name in ARCHIVED and (path.parent / CHECKSUMS).exists() else path
    confirmed = []
    if folder.is_dir():
        if not any((folder / name).exists() for name in (*ARCHIVED, CHECKSUMS)):
            raise InputError(f"{path} is not an archived version. Pass the folder DIR/MODEL/VERSION.")
        if failed := changed_files(folder):
            return [], failed
        confirmed.append("The stored files match their checksums.")
    elif path.exists() and predictions is None and files.model_file is None:
        raise InputError(
            f"{path} is not in an archive, so it has no checksums. Pass --predictions to check its numbers."
        )
    stored, failed = read_saved(folder), []
    sources = model_source(files.model_file)
    if predictions is not None:
        again = _evaluated_again(stored, predictions, files)
        sources |= again.reading.sources
        if changed := _changed_numbers(stored, again):
            more = f" and {len(changed) - MOST_NAMED:,} more" * (len(changed) > MOST_NAMED)
            failed.append(f"The predictions give other numbers: {', '.join(changed[:MOST_NAMED])}{more}.")
        else:
            confirmed.append("The predictions give the stored numbers.")
    for role, source in sources.items():
        recorded = stored.reading.sources.get(role)
        if recorded and recorded.sha256 == source.sha256:
            confirmed.append(f"The {role} file has the recorded hash.")
        elif recorded is None or recorded.sha256:
            failed.append(f"The {role} file is not the one that was recorded.")
    return confirmed, failed


def _evaluated_again(stored: Evaluation, predictions: Any, files: Options) -> Evaluation:
    paths = {role: getattr(files, role) for role in ("train", "truth", "baseline") if role in stored.reading.sources}
    if missing := [flag(role) for role, path in paths.items() if path is None]:
        raise InputError(f"This evaluation used more files than the predictions. Also pass {' and '.join(missing)}.")
    return evaluation_of(predictions, msgspec.structs.replace(as_kind(Options, stored.settings), **paths))


def _changed_numbers(stored: Evaluation, again: Evaluation) -> list[str]:
    """The named metrics; or, where those agree, any other number."""
    before, now = (flat_metrics(each.results, each.reading) for each in (stored, again))
    return list(differences(before, now)) or list(
        dict.fromkeys(differences(*(msgspec.to_builtins(each.results) for each in (stored, again))))
    )
