"""What may be compared between a model and a baseline that was tested on other cases, or allowed more flags."""

import math

from reportgen.evaluation.results import Criterion, ManyClasses, TwoClasses

Results = TwoClasses | ManyClasses


def fair_criterion(wanted: Criterion, own: Results, theirs: Results) -> Criterion:
    if wanted in ("tp", "gain") and _is_past_capacity(own, theirs):
        return free_of_the_rule(own, theirs)
    return wanted


def free_of_the_rule(own: Results, theirs: Results) -> Criterion:
    """The criterion that depends neither on the mix of classes nor, given scores, on how many are flagged."""
    have_scores = all(isinstance(each, TwoClasses) and each.scores != "classes" for each in (own, theirs))
    return "auc" if have_scores else "balanced_accuracy"


def has_same_rate(own: TwoClasses, theirs: TwoClasses) -> bool:
    """Of positives. Money depends on it, whatever the model."""
    return math.isclose(own.decision.expected["prevalence"].number, theirs.decision.expected["prevalence"].number)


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
