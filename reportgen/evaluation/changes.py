"""The figures whose method has changed since an earlier release. `verify`, the archive and the history all ask here."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from reportgen.evaluation.digest import Digest
from reportgen.evaluation.record import Evaluation
from reportgen.settings.options import NONE, Settings
from reportgen.stats.catalogue import AT_THRESHOLD

Stored = Evaluation | Digest
S = TypeVar("S", bound=Settings)

_FREE_OF_THE_RULE = ("positives", "negatives", "cases", "prevalence")
_RULE_METRICS = "|".join(metric.name for metric in AT_THRESHOLD if metric.name not in _FREE_OF_THE_RULE)
_MONEY = "gain|gain_over_everyone|cost"
_OF_THE_RULE = rf"(.*/)?({_RULE_METRICS}|threshold|net_benefit|reviewed.*)(_difference)?(_low|_high)?|by_score/.*"


class Change(NamedTuple):
    # The first `methods` to have it.
    methods: int
    applies: Callable[[Stored], object]
    # A pattern for the flat names of the figures that it changes.
    names: str


def _has_many_classes(stored: Stored) -> bool:
    return stored.reading.positive is None


def _is_unpaired(stored: Stored) -> bool:
    return stored.comparison is not None and not stored.comparison.paired


def _has_a_floor_or_metric(stored: Stored) -> bool:
    return stored.results.rule is not None and stored.results.rule.rule in ("min_recall", "min_precision", "optimize")


def _now_ranks_by_chances(stored: Stored) -> bool:
    settings, rule = stored.settings, stored.results.rule
    is_for_gain = rule is not None and (rule.rule in ("costs", "capacity") or rule.ranked_by == "value")
    return bool(settings.amount_columns) and settings.rank_by != "score" and is_for_gain


def _now_stops_sooner(stored: Stored) -> bool:
    """Of a capacity with costs. Any other model's list may stop sooner too."""
    rule = stored.results.rule
    if stored.methods < 2 or not (rule and rule.capacity and rule.money):
        return False
    pays_for_fewer = rule.money.best.metrics["flagged"].number < rule.expected["flagged"].number
    return bool(pays_for_fewer or rule.capacity.per or stored.models[1:])


def _may_have_another_winner(stored: Stored) -> bool:
    is_judged_otherwise = _has_a_floor_or_metric(stored) or _now_ranks_by_chances(stored) or _now_stops_sooner(stored)
    return stored.league is not None and (is_judged_otherwise or stored.reading.folds is not None)


CHANGES = [
    # What is expected allows for tuning at the printed threshold, and leftover rows join the smallest segment.
    Change(2, lambda stored: True, r"expected/.*|gain_difference.*|segment/.*/\(others\)/[^/]*"),
    # The averages over many classes have other intervals.
    Change(2, _has_many_classes, r"(?!class/)(.*/)?(?!accuracy)[^/]*_(low|high)"),
    # A baseline is paired on the shared cases, or restated for this test's cases and amounts.
    Change(3, _is_unpaired, r"baseline/.*|.*_difference.*"),
    # Under a floor, the lead's range allows for the threshold moving.
    Change(3, _has_a_floor_or_metric, r"(recall|gain)_difference_(low|high)"),
    # What is expected of the best of several allows for its having been picked.
    Change(3, lambda stored: stored.league, r"expected/.*|top_of_list/.*|(?!auc|capture).*_difference.*"),
    Change(3, _may_have_another_winner, r"(?!model/).*"),
    Change(3, _now_ranks_by_chances, _OF_THE_RULE),
    Change(3, _now_stops_sooner, _OF_THE_RULE),
    # The range on money allows for periods that differ.
    Change(3, lambda stored: stored.reading.period, rf"(?!segment/|period/)(.*/)?({_MONEY})_(low|high)"),
    # Rows that were left out are counted over all repeats.
    Change(3, lambda stored: stored.reading.repeats, r"rows_skipped"),
]


def changed_since(stored: Stored) -> Callable[[str], bool]:
    """Tells by its flat name whether a figure of this evaluation would now be worked out otherwise."""
    patterns = [change.names for change in CHANGES if stored.methods < change.methods and change.applies(stored)]
    pattern = re.compile("|".join(f"(?:{each})" for each in patterns), re.DOTALL)
    return lambda name: bool(pattern.fullmatch(name))


def as_it_was_run(stored: Evaluation, settings: S) -> tuple[S, list[str]]:
    """Settings under which today's methods make the choices that were made then; and the choices taken as given."""
    settings, given = replace(settings, require=()), list[str]()
    if stored.methods > 1:
        return settings, given
    # Methods 1 took all rows as independent cases of one model.
    settings = replace(settings, group=NONE, fold=NONE, repeat=NONE, time=NONE, model_column=NONE)
    rule, counted = stored.results.rule, stored.results.test.metrics
    # They filled a capacity whatever it cost, and flagged nobody where the top score was tied.
    if rule and rule.capacity and (rule.money or counted["flagged"].value == 0):
        settings = replace(settings, capacity=None, threshold=counted["threshold"].value)
        given.append("the choice of the threshold")
    if stored.baseline:
        settings = replace(settings, baseline_threshold=stored.baseline.results.test.metrics["threshold"].value)
        given.append("the choice of the baseline's threshold")
    return settings, given
