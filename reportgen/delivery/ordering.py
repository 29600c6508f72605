"""Which version is the latest. An old version may well be archived after a newer one, so numbers come before dates."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

# 7, v1.10, run-12, 2026-09-30, 2.0rc1, 3 retrained
_NUMBERED = re.compile(
    r"(?P<series>\D*?)v?(?P<numbers>\d+(?:(?:[._ :-]|t|-?[qw])\d+)*)"
    r"(?:[._-]?(?P<stage>dev|alpha|beta|pre|rc|a(?=\d)|b(?=\d))[._-]?(?P<step>\d{0,3}))?(?P<rest>[a-z]?|[^0-9a-z].*)"
)
_STAGES = ("dev", "a", "alpha", "b", "beta", "pre", "rc", None)
_HASH = re.compile(r"(?<![0-9a-z])[0-9a-f]{7,}(?![0-9a-z])")
_YEAR_LAST = re.compile(r"\D*(\d\d?[._-])?\d\d?[._-](19|20)\d\d")


def oldest_first(evaluated: Mapping[str, datetime]) -> list[str]:
    """By the time of evaluation; but the numbered versions of one series take their places in the numbers' order."""
    names = sorted(evaluated, key=lambda name: (evaluated[name], name))
    hashes = {len(run) for name in names for run in _HASH.findall(name.lower()) if not run.isdigit()}
    series = defaultdict(list)
    for place, name in enumerate(names):
        parts = _NUMBERED.fullmatch(name.lower())
        if parts and not _YEAR_LAST.fullmatch(name) and not _is_hash(parts, hashes):
            series[parts["series"]].append((_rank(parts), place))
    ordered = list(names)
    for members in series.values():
        for (_, place), (_, source) in zip(members, sorted(members), strict=True):
            ordered[place] = names[source]
    return ordered


def _is_hash(parts: re.Match[str], lengths: set[int]) -> bool:
    """Among commits' hashes, one in thirty has only digits."""
    return any(len(run[0]) in lengths and run.start() <= parts.start("numbers") for run in _HASH.finditer(parts[0]))


def _rank(parts: re.Match[str]) -> tuple[list[int], int, int]:
    numbers = [int(number) for number in re.findall(r"\d+", parts["numbers"])]
    return numbers, _STAGES.index(parts["stage"]), int(parts["step"] or 0)
