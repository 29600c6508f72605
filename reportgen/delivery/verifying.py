"""Checks an archived version against its checksums, and its numbers, targets and verdict against the predictions."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from reportgen.delivery.diff import differences, metrics_compared, other_numbers_changed
from reportgen.errors import InputError
from reportgen.evaluation import checksums
from reportgen.evaluation.changes import as_it_was_run
from reportgen.evaluation.flat import flat_metrics
from reportgen.evaluation.record import METHODS, Evaluation, Source
from reportgen.evaluation.saving import decode, read_saved
from reportgen.judging.gates import action_before_targets, gates_of, passes
from reportgen.pipeline import evaluation_of, model_source
from reportgen.settings.combining import as_kind
from reportgen.settings.options import Options, flag
from reportgen.support.hashing import sha256_of

MOST_NAMED = 5
_OTHER_INPUTS = ("train", "truth", "baseline", "cost_table")


class Check(NamedTuple):
    result: Literal["OK", "FAILED", "NOT CHECKED"]
    sentence: str


def verify(path: Path, predictions: Sequence[Path] | None, files: Options) -> list[Check]:
    """`files` holds the other inputs of the original run."""
    checks = []
    if folder := path if path.is_dir() else checksums.version_holding(path):
        if not any((folder / name).exists() for name in (*checksums.ARCHIVED, checksums.CHECKSUMS)):
            raise InputError(f"{path} is not an archived version. Pass the folder DIR/MODEL/VERSION.")
        contents, problems = checksums.checked(folder)
        if problems:
            return [Check("FAILED", problem) for problem in problems]
        checks.append(Check("OK", "The stored files match their checksums."))
        stored = decode(contents[checksums.EVALUATION], str(folder))
    elif path.exists() and not predictions and files.model_file is None:
        raise InputError(
            f"{path} is not in an archive, so it has no checksums. Pass --predictions to check its numbers."
        )
    else:
        stored = read_saved(path)
    checks += _hashes(stored, model_source(files.model_file))
    return checks + _from_predictions(stored, predictions, files) if predictions else checks


def _hashes(stored: Evaluation, sources: Mapping[str, Source]) -> Iterator[Check]:
    for role, source in sources.items():
        recorded = stored.reading.sources.get(role)
        if recorded and recorded.sha256 == source.sha256:
            yield Check("OK", f"The {role} file has the recorded hash.")
        elif recorded is None or recorded.sha256:
            yield Check("FAILED", f"The {role} file is not the one that was recorded.")


def _from_predictions(stored: Evaluation, predictions: Sequence[Path], files: Options) -> list[Check]:
    if stored.methods > METHODS:
        raise InputError(f"{_release(stored)} made this evaluation by newer methods. Upgrade reportgen to check it.")
    paths = {role: getattr(files, role) for role in _OTHER_INPUTS if role in stored.reading.sources}
    if missing := [flag(role) for role, path in paths.items() if path is None]:
        raise InputError(f"This evaluation used more files than the predictions. Also pass {' and '.join(missing)}.")
    options = replace(as_kind(Options, stored.settings), **paths)
    if stored.methods < METHODS:
        return _by_older_methods(stored, predictions, options)
    again = evaluation_of(_under_recorded_names(stored, predictions), options)
    numbers = metrics_compared(stored, again).changed or other_numbers_changed(stored, again)
    judged = ("gates", "passed", "findings", "verdict", "advice")
    judgements = [name for name in judged if any(differences(getattr(stored, name), getattr(again, name), name))]
    return [
        _unless(numbers, "The predictions give the stored numbers.", "The predictions give other numbers"),
        _unless(
            judgements, "They give the stored targets' results, findings and verdict.", "They are judged otherwise"
        ),
        *_hashes(stored, again.reading.sources),
    ]


def _under_recorded_names(stored: Evaluation, predictions: Sequence[Path]) -> Any:
    """Of several files, each names its model; the hash finds one that was renamed since."""
    if len(predictions) == 1:
        return predictions[0]
    roles = {role: source for role, source in stored.reading.sources.items() if role.startswith("predictions/")}
    by_hash = {sha256_of(path): path for path in predictions if path.exists()}
    named = {role.partition("/")[2]: by_hash.get(source.sha256 or "") for role, source in roles.items()}
    return named if len(named) == len(predictions) and all(named.values()) else list(predictions)


def _unless(changed: Sequence[str], confirmed: str, failed: str) -> Check:
    return Check("FAILED", f"{failed}: {_named(changed)}.") if changed else Check("OK", confirmed)


def _named(names: Sequence[str]) -> str:
    shown = ", ".join(names[:MOST_NAMED])
    return f"{shown} and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else shown


def _release(stored: Evaluation) -> str:
    return f"reportgen {stored.versions.get('reportgen', '')}".strip()


def _by_older_methods(stored: Evaluation, predictions: Sequence[Path], options: Options) -> list[Check]:
    """A better method is not damage: what it changed is named, and the rest must agree."""
    recorded = {source.sha256 for role, source in stored.reading.sources.items() if role.startswith("predictions")}
    as_then, taken_as_given = as_it_was_run(stored, options)
    try:
        again = evaluation_of(_under_recorded_names(stored, predictions), as_then)
    except InputError as refusal:
        given = {sha256_of(path) if path.exists() else "" for path in predictions}
        if not (given == recorded and _are_recorded(stored, options)):
            raise
        return [
            _read_otherwise(stored, f"refuses them ({refusal})"),
            _gates_follow(stored),
            Check("OK", "The predictions file has the recorded hash."),
        ]
    hashes = list(_hashes(stored, again.reading.sources))
    compared = metrics_compared(stored, again)
    are_the_files = None not in recorded and all(check.result == "OK" for check in hashes)
    if compared.changed and are_the_files and (otherwise := _reading_changed(stored, again)):
        return [_read_otherwise(stored, f"reads them otherwise ({otherwise})"), _gates_follow(stored), *hashes]
    confirmed = f"The predictions give the {len(compared.same):,} stored metrics whose method has not changed."
    rest = ["the findings, the verdict and the advice", "the charts' and the explorer's points"]
    if compared.unchecked:
        rest.append(_named(compared.unchecked))
    rest += taken_as_given
    return [
        _unless(compared.changed, confirmed, "The predictions give other numbers"),
        _gates_follow(stored),
        *hashes,
        Check("NOT CHECKED", f"As computed by {_release(stored)}, whose methods differ there: {'; '.join(rest)}."),
    ]


def _are_recorded(stored: Evaluation, options: Options) -> bool:
    others = {role: path for role in _OTHER_INPUTS if (path := getattr(options, role))}
    return all(
        path.exists() and sha256_of(path) == stored.reading.sources[role].sha256 for role, path in others.items()
    )


def _reading_changed(stored: Evaluation, again: Evaluation) -> str | None:
    def facts(evaluation: Evaluation) -> dict[str, Any]:
        reading, metrics = evaluation.reading, evaluation.results.test.metrics
        return {
            "the columns": [reading.columns.get(role) for role in ("label", "score", "predicted")],
            "the classes": (reading.classes, reading.positive),
            "the rows": (metrics["rows"].value, metrics["cases"].value, reading.skipped.keys()),
            "the groups": reading.groups,
            "what the score is": "confidence" in reading.remarks,
        }

    before, now = facts(stored), facts(again)
    return ", ".join(name for name in before if before[name] != now[name]) or None


def _read_otherwise(stored: Evaluation, how: str) -> Check:
    return Check(
        "NOT CHECKED",
        f"All figures and the verdict are as computed by {_release(stored)}. These are its predictions, but this "
        f"release {how}. The stored figures may be wrong: evaluate the predictions again.",
    )


def _gates_follow(stored: Evaluation) -> Check:
    requirements, metrics = stored.settings.require, flat_metrics(stored)
    wrong = [] if len(requirements) == len(stored.gates) else ["their number"]
    for gate, requirement in zip(stored.gates, requirements, strict=False):
        # A figure that was not worked out then was a miss, whatever becomes of its name now.
        was_absent = gate.value is None and not gate.met
        if not was_absent and any(
            differences([gate], gates_of([requirement], metrics, action_before_targets(stored.verdict)))
        ):
            wrong.append(gate.metric)
    all_met = all(gate.met or gate.metric == "action" for gate in stored.gates)
    # Methods 1 let a run pass whatever its findings.
    has_passed = passes(stored.gates, stored.findings if stored.methods > 1 else [])
    advises_it = stored.verdict.action in ("use", "trial", "switch")
    if stored.passed != has_passed or (advises_it and not all_met):
        wrong.append("the verdict")
    confirmed = "The targets' results follow from the stored metrics."
    return _unless(wrong, confirmed, "The targets' results do not follow from the stored metrics")
