"""A stored evaluation against one made now, which a later release may have worked out by better methods."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reportgen.evaluation.changes import changed_since
from reportgen.evaluation.flat import flat_metrics, metric_groups
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses, Model, TwoClasses
from reportgen.settings.options import Settings, flag
from reportgen.stats.estimate import Estimate

# Other machines and library versions may differ in the last digits.
SAME_WITHIN = 1e-9

# Whatever the methods and the rule, the same predictions give these.
_OF_THE_DATA = re.compile(
    r"(.*/)?(rows|positives|negatives|classes|auc|average_precision|brier|log_loss|macro_f1)", re.DOTALL
)
_OF_A_CLASSIFIER = re.compile(r"(.*/)?(rows|tp|fp|fn|tn|accuracy)", re.DOTALL)


class Compared(NamedTuple):
    same: list[str]
    changed: list[str]
    # Worked out by a method that has changed since.
    unchecked: list[str]


def differences(stored: Any, again: Any, path: str = "") -> Iterator[str]:
    """The places where `again` does not bear out `stored`. A mapping may have gained entries, such as a metric."""
    if isinstance(stored, Struct) and type(stored) is type(again):
        for name in stored.__struct_fields__:
            yield from differences(getattr(stored, name), getattr(again, name), f"{path}/{name}" if path else name)
    elif isinstance(stored, dict) and isinstance(again, dict):
        for key, value in stored.items():
            yield from differences(value, again.get(key), f"{path}/{key}" if path else key)
    elif isinstance(stored, list | tuple) and isinstance(again, list | tuple) and len(stored) == len(again):
        for one, other in zip(stored, again, strict=True):
            yield from differences(one, other, path)
    elif isinstance(stored, int | float) and isinstance(again, int | float):
        if abs(stored - again) > SAME_WITHIN * max(abs(stored), abs(again), 1e-3):
            yield path
    elif stored != again:
        yield path


def metrics_compared(stored: Evaluation, again: Evaluation) -> Compared:
    before, now = _defined_metrics(stored), _defined_metrics(again)
    unchecked = _worked_out_otherwise(stored, again, before) if stored.methods != again.methods else []
    skipped = set(unchecked)
    checked = {name: value for name, value in before.items() if name not in skipped}
    changed = {name for name in differences(checked, now) if not _agrees_in_single_precision(name, before, now)}
    return Compared(
        [name for name in checked if name not in changed], [name for name in checked if name in changed], unchecked
    )


def _defined_metrics(evaluation: Evaluation) -> dict[str, float]:
    return {name: value for name, value in flat_metrics(evaluation).items() if value is not None}


def _agrees_in_single_precision(name: str, before: dict[str, float], now: dict[str, float]) -> bool:
    """The variance of a paired difference is summed in it, which methods 1 did not do."""
    return name.startswith("auc_difference_") and name in now and abs(before[name] - now[name]) < 1e-6


def _worked_out_otherwise(stored: Evaluation, again: Evaluation, names: Iterable[str]) -> list[str]:
    """Also those of a segment or period that is now pooled, rounded or withheld, so that no individual shows."""
    has_changed, before, now = changed_since(stored), dict(metric_groups(stored)), dict(metric_groups(again))
    rounded = {f"segment/{each.column}/{each.value}/" for each in again.results.segments if each.is_rounded}

    def is_told_otherwise(name: str) -> bool:
        part, _, metric = name.rpartition("/")
        if not name.startswith(("segment/", "period/")):
            return False
        then, figures = before[f"{part}/"], now.get(f"{part}/")
        if figures is None or f"{part}/" in rounded or ("(others)" in part and figures["rows"] != then["rows"]):
            return True
        return figures.get(metric.removesuffix("_low").removesuffix("_high"), Estimate()).reason == "withheld"

    return [name for name in names if has_changed(name) or is_told_otherwise(name)]


def other_numbers_changed(stored: Evaluation, again: Evaluation) -> list[str]:
    """Between evaluations by the same methods: the numbers without a flat name, such as those of the charts."""
    if len(stored.models) != len(again.models):
        return ["models"]
    results = [_as_far_as_stored(*pair) for pair in zip(stored.models, again.models, strict=True)]
    before = {"results": [model.results for model in stored.models], "league": stored.league}
    now = {"results": results, "league": again.league}
    found = [*differences(before, now), *differences(stored.comparison, again.comparison, "comparison")]
    return list(dict.fromkeys(found))


def _as_far_as_stored(stored: Model, again: Model) -> TwoClasses | ManyClasses:
    """A metric that was added since brings its own best threshold, and that moves the explorer's points."""
    before, now = stored.results, again.results
    if not (isinstance(before, TwoClasses) and isinstance(now, TwoClasses)):
        return now
    goals = {optimum.goal for optimum in before.optima}
    known = [optimum for optimum in now.optima if optimum.goal in goals]
    return now if known == now.optima else replace(now, optima=known, points=before.points)


def what_sets_apart(stored: Evaluation, new: Evaluation) -> str | None:
    """None for the same inputs and settings, whenever, by whichever release and from whichever file names."""
    if setting := next(_settings_changed(stored, new), None):
        return flag(setting)
    if stored.logo != new.logo:
        return "the logo"
    before, now = stored.reading.sources, new.reading.sources
    if roles := sorted(before.keys() ^ now.keys()):
        return f"the {roles[0]} file"
    hashed = [role for role in before if before[role].sha256 and now[role].sha256]
    if roles := [role for role in hashed if before[role].sha256 != now[role].sha256]:
        return f"the hash of the {roles[0]} file"
    return None if len(hashed) == len(before) else next(_data_changed(stored, new), None)


def _settings_changed(stored: Evaluation, new: Evaluation) -> Iterator[str]:
    for name in Settings.__struct_fields__:
        # Methods 1 took `classes` beside arrays, and did not record it.
        was_recorded = name != "classes" or stored.methods > 1
        if was_recorded and getattr(stored.settings, name) != getattr(new.settings, name):
            yield name


def _data_changed(stored: Evaluation, new: Evaluation) -> Iterator[str]:
    """A frame has no hash, so only its figures can tell."""
    if stored.methods == new.methods:
        yield from differences(stored.reading.cases_hash, new.reading.cases_hash, "the set of ids")
        yield from metrics_compared(stored, new).changed
        yield from other_numbers_changed(stored, new)
        return
    before, now = _defined_metrics(stored), _defined_metrics(new)
    telling = _OF_THE_DATA if "auc" in before else _OF_A_CLASSIFIER
    unchecked = set(_worked_out_otherwise(stored, new, before))
    names = [name for name in before if telling.fullmatch(name) and name not in unchecked]
    if new.reading.repeats != stored.reading.repeats:
        # Counts are now those of one repeat; the rates stay.
        names = [name for name in names if name.endswith(("auc", "brier", "log_loss", "accuracy"))]
    yield from differences({name: before[name] for name in names}, now)
