"""Many classes against a baseline that was tested on another mix of them."""

import math

from msgspec.structs import replace

from reportgen.analysis.comparing.differences import with_lead
from reportgen.evaluation.results import Comparison, ManyClasses, Mix
from reportgen.stats.estimate import Estimate

# These count each class equally, so they can be compared wherever the classes are the same.
_FREE_OF_THE_MIX = ("balanced_accuracy_difference", "auc_difference", "auc_difference_p")
_NOT_COMPARABLE = Estimate(reason="other-mix")


def in_the_same_mix(comparison: Comparison, own: ManyClasses, theirs: ManyClasses, *, grouped: bool) -> Comparison:
    """Otherwise a test with more of an easy class would pass for a better model."""
    here, there = own.shares, theirs.shares
    if comparison.judged_on not in ("accuracy", "cost") or all(
        math.isclose(share, there.get(name, 0)) for name, share in here.items()
    ):
        return comparison
    kept = _FREE_OF_THE_MIX if here.keys() == there.keys() else ()
    differences = {name: each if name in kept else _NOT_COMPARABLE for name, each in comparison.differences.items()}
    if comparison.judged_on == "cost":
        return replace(comparison, differences=differences, mix="restated")
    if len(here.keys() & there.keys()) < 2:
        return replace(comparison, lead=_NOT_COMPARABLE, differences=differences)
    lead = _restated(comparison.lead, own, theirs, grouped)
    mix: Mix = "restated" if here.keys() <= there.keys() else "untested-classes"
    return with_lead(replace(comparison, differences=differences, mix=mix), lead)


def _restated(lead: Estimate, own: ManyClasses, theirs: ManyClasses, grouped: bool) -> Estimate:
    """The lead in accuracy, had the baseline kept its recall of each class and met them in this test's shares."""
    here, there = own.shares, theirs.shares
    moves = [(here.get(name, 0) - share, theirs.classes[name].metrics["recall"]) for name, share in there.items()]
    # On a class that its test lacks, the baseline counts as level, and could be always right or never.
    untested = [name for name in here if name not in there]
    right_on_untested = sum(here[name] * own.classes[name].metrics["recall"].number for name in untested)
    wrong_on_untested = sum(here[name] for name in untested) - right_on_untested
    shift = -sum(move * recall.number for move, recall in moves) - right_on_untested
    if lead.low is None:
        return Estimate(lead.number + shift)
    # Classes that share groups may all be off in the same direction.
    arms = [abs(move) * _longer_arm(recall) for move, recall in moves]
    reach = sum(arms) if grouped else math.hypot(*arms)
    low, high = (end + shift for end in lead.bounds)
    return Estimate(lead.number + shift, low - reach - wrong_on_untested, high + reach + right_on_untested)


def _longer_arm(recall: Estimate) -> float:
    """The shorter one is nothing for a small class that is all right. Without a range, a recall may be anything."""
    low, high = (0, 1) if recall.low is None else recall.bounds
    return max(recall.number - low, high - recall.number)
