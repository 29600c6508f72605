"""What may be compared between a model and a baseline that was tested on other cases, or allowed more flags."""

import math

import numpy as np

from reportgen.evaluation.results import Criterion, ManyClasses, TwoClasses
from reportgen.stats.arrays import plain
from reportgen.stats.estimate import Estimate
from reportgen.stats.intervals import difference

Results = TwoClasses | ManyClasses


def fair_criterion(wanted: Criterion, own: Results, theirs: Results) -> Criterion:
    if wanted == "accuracy" and not has_same_mix(own, theirs):
        return "balanced_accuracy"
    if wanted in ("tp", "gain") and _is_past_capacity(own, theirs):
        return free_of_the_rule(own, theirs)
    return wanted


def free_of_the_rule(own: Results, theirs: Results) -> Criterion:
    """The criterion that depends neither on the mix of classes nor, given scores, on how many are flagged."""
    have_scores = all(isinstance(each, TwoClasses) and each.scores != "classes" for each in (own, theirs))
    return "auc" if have_scores else "balanced_accuracy"


def has_same_classes(own: Results, theirs: Results) -> bool:
    return _shares(own).keys() == _shares(theirs).keys()


def has_same_mix(own: Results, theirs: Results) -> bool:
    """Of classes. Accuracy and money depend on it, whatever the model."""
    first, second = _shares(own), _shares(theirs)
    return all(math.isclose(share, second.get(name, 0)) for name, share in first.items())


def _shares(results: Results) -> dict[str, float]:
    """Of the classes that occur."""
    if isinstance(results, TwoClasses):
        return {"positive": results.decision.expected["prevalence"].number}
    sizes = {name: sample.metrics["positives"].number for name, sample in results.classes.items()}
    total = sum(sizes.values())
    return {name: size / total for name, size in sizes.items() if size > 0}


def has_same_room(own: Results, theirs: Results) -> bool:
    """Whether both could flag the same share of their cases."""

    def share(results: Results) -> float:
        if not (isinstance(results, TwoClasses) and results.decision.capacity):
            return 1
        return results.decision.capacity.allowed / results.decision.expected["cases"].number

    return math.isclose(share(own), share(theirs), rel_tol=0.01)


def _is_past_capacity(own: Results, theirs: Results) -> bool:
    """Whether the baseline's own threshold flags more of the same number of cases than this model may."""
    assert isinstance(own, TwoClasses) and isinstance(theirs, TwoClasses)
    capacity = own.decision.capacity
    return capacity is not None and theirs.decision.expected["flagged"].number > capacity.allowed * (1 + 1e-9)


def allowing_for_unshared_classes(lead: Estimate, own: Results, theirs: Results) -> Estimate:
    """A lead in balanced accuracy, whose range also covers the lead on just the classes that both tests hold.

    A hard class that only one test holds would otherwise pass for a worse model.
    """
    assert isinstance(own, ManyClasses) and isinstance(theirs, ManyClasses)
    shared = sorted(_shares(own).keys() & _shares(theirs).keys())
    if not shared:
        return Estimate(lead.value)
    gaps = [difference(own.classes[name].metrics["recall"], theirs.classes[name].metrics["recall"]) for name in shared]
    values, (lows, highs) = np.array([gap.number for gap in gaps]), np.transpose([gap.bounds for gap in gaps])
    low = values.mean() - math.hypot(*(values - lows)) / len(gaps)
    high = values.mean() + math.hypot(*(highs - values)) / len(gaps)
    return Estimate(lead.value, plain(np.minimum(low, lead.bounds[0])), plain(np.maximum(high, lead.bounds[1])))
