"""What metrics, columns and classes are called, and in what form a metric is written."""

import re
from collections.abc import Iterable, Sequence

from reportgen.stats.catalogue import METRICS
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.story.messages import Message, Text, keyed
from reportgen.support.text import clipped, shared_length

_FLAT_NAME = re.compile(r"(?:(?P<path>.*)/)?(?P<base>[^/]*?)(?P<difference>_difference)?(?:_(?P<end>low|high))?", re.S)
_AT_DEPTH = re.compile(r"(capture|lift)_at_(\d+)")
# How the analysis names the smallest segments together.
POOLED = "(others)"
_NAMED_PATHS = ("train", "baseline", "expected", "production", "by_score", "top_of_list")


def metric(metrics: Metrics, name: str) -> Estimate:
    """Undefined where this evaluation lacks it."""
    return metrics.get(name, Estimate())


def title(name: str) -> Message:
    if depth := _AT_DEPTH.fullmatch(name):
        return Message(f"metric_{depth[1]}_at", share=int(depth[2]) / 100)
    return keyed("metric", name).otherwise(Message("plain", text=name))


def meaning(name: str) -> Message:
    return keyed("meaning", name).otherwise(title(name))


def in_sentence(name: str) -> Message:
    return Message("in_sentence", title=title(name))


def metric_title(flat_name: str) -> Text:
    """Of any name that a target can have, such as `segment/region/west/recall_low`."""
    parts = _FLAT_NAME.fullmatch(flat_name)
    assert parts
    said = title(parts["base"])
    if parts["difference"]:
        said = Message("metric_lead", metric=in_sentence(parts["base"]))
    qualifiers: list[Text] = []
    if path := parts["path"]:
        if path.startswith("baseline/"):
            qualifiers, path = [keyed("path", "baseline")], path.removeprefix("baseline/")
        if path in ("segment/*", "period/*", "class/*"):
            qualifiers.append(keyed("path_every", path.removesuffix("/*")))
        else:
            qualifiers.append(keyed("path", path) if path in _NAMED_PATHS else part_named(path))
    if parts["end"]:
        qualifiers.append(keyed("end", parts["end"]))
    return Message("metric_qualified", metric=said, qualifiers=qualifiers) if qualifiers else said


def part_named(path: str) -> str:
    """segment/region/west -> region: west"""
    prefix, _, rest = path.partition("/")
    return clipped(rest.replace("/", ": ", 1) if prefix == "segment" else rest, 70)


def form_of(flat_name: str) -> str:
    parts = _FLAT_NAME.fullmatch(flat_name)
    assert parts
    if depth := _AT_DEPTH.fullmatch(parts["base"]):
        return "percent" if depth[1] == "capture" else "times"
    return METRICS[parts["base"]].form if parts["base"] in METRICS else "decimal"


def is_at_threshold(flat_name: str) -> bool:
    parts = _FLAT_NAME.fullmatch(flat_name)
    assert parts
    return parts["base"] in METRICS and METRICS[parts["base"]].at_threshold is not None


def segment_name(value: str) -> Text:
    if value == POOLED:
        return Message("segment_others")
    own, joined, _ = value.rpartition(f" + {POOLED}")
    return Message("segment_with_others", name=own) if joined else value


def short_names(names: Iterable[str], length: int = 48) -> dict[str, str]:
    """Long names shortened so that they still differ: if need be, by leaving out what they all share."""
    every = list(names)
    long = [name for name in every if len(name) > length]
    for shortened in ([clipped(name, length) for name in long], _without_shared_ends(long, length)):
        if len(set(shortened)) == len(long):
            return {name: name for name in every} | dict(zip(long, shortened, strict=True))
    return {name: name for name in every}


def _without_shared_ends(names: Sequence[str], length: int) -> list[str]:
    context = length // 4
    start = max(shared_length(names) - context, 0)
    end = max(shared_length([name[::-1] for name in names]) - context, 0)
    before, after = "…" if start else "", "…" if end else ""
    return [clipped(f"{before}{name[start : len(name) - end]}{after}", length) for name in names]
