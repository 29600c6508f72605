"""Widens a comparison's ranges for what the difference between two figures does not know of."""

import math

from msgspec.structs import replace

from reportgen.evaluation.results import Comparison, ManyClasses
from reportgen.stats.estimate import Estimate


def allowing_for_the_choice(comparison: Comparison, widening: float) -> Comparison:
    """Of the best of several candidates."""
    lead = comparison.lead
    if lead.low is None or widening == 1:
        return comparison
    low, high = (lead.number + (end - lead.number) * widening for end in lead.bounds)
    return _with_difference(comparison, comparison.judged_on, Estimate(lead.value, low, high))


def allowing_for_the_classes(
    comparison: Comparison, own: ManyClasses, theirs: ManyClasses, *, grouped: bool
) -> Comparison:
    """The range of the difference in balanced accuracy also covers that on just the classes that both tests hold.

    A hard class that only one test holds would otherwise pass for a worse model. The same sum gives the range where
    a saved baseline has too many classes to have one of its own.
    """
    difference = comparison.differences["balanced_accuracy_difference"]
    shared = sorted(own.shares.keys() & theirs.shares.keys())
    same_classes = own.shares.keys() == theirs.shares.keys()
    if len(shared) < 2:
        return _with_difference(comparison, "balanced_accuracy", Estimate(reason="one-class"))
    has_too_few_groups = any(each.test.metrics["accuracy"].low is None for each in (own, theirs))
    if has_too_few_groups or (same_classes and difference.low is not None):
        return comparison
    (first, first_reach), (second, second_reach) = (_mean_recall(each, shared, grouped) for each in (own, theirs))
    reach = math.hypot(first_reach, second_reach)
    ends = [max(first - second - reach, -1.0), min(first - second + reach, 1.0)]
    ends += [end for end in (difference.value, difference.low, difference.high) if end is not None]
    widened = Estimate(difference.value, min(ends), max(ends))
    return replace(_with_difference(comparison, "balanced_accuracy", widened), covers_shared_classes=not same_classes)


def _mean_recall(results: ManyClasses, names: list[str], grouped: bool) -> tuple[float, float]:
    """With how far its range reaches to each side. Classes that share groups may all be off in the same direction."""
    recalls = [results.classes[name].metrics["recall"] for name in names]
    reaches = [_longer_reach(recall) for recall in recalls]
    total_reach = sum(reaches) if grouped else math.hypot(*reaches)
    return sum(recall.number for recall in recalls) / len(names), total_reach / len(names)


def _longer_reach(recall: Estimate) -> float:
    """The shorter one is nothing for a small class that is all right. Without a range, a recall may be anything."""
    low, high = (0, 1) if recall.low is None else recall.bounds
    return max(recall.number - low, high - recall.number)


def _with_difference(comparison: Comparison, name: str, difference: Estimate) -> Comparison:
    lead = difference if name == comparison.judged_on else comparison.lead
    return replace(comparison, lead=lead, differences=comparison.differences | {f"{name}_difference": difference})
