"""What page one leads with."""

from reportgen.evaluation.record import Purpose
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.evaluation.top_of_list import under_the_list
from reportgen.judging.decisions import poor_threshold
from reportgen.judging.facts import Facts

OVERALL_METRICS = {"accuracy", "balanced_accuracy", "informedness", "markedness", "mcc", "kappa"}


def purpose_of(facts: Facts) -> Purpose:
    results, given = facts.two_classes, facts.settings.purpose
    if results is None:
        return "overall"
    decision = results.decision
    if decision.rule == "default" and any(poor_threshold(facts)):
        return "rank"
    if given and (given != "rank" or results.scores != "classes"):
        return given
    if decision.rule == "capacity":
        return "rank"
    return "overall" if decision.rule == "optimize" and set(decision.goal) <= OVERALL_METRICS else "alert"


def shows_the_list(facts: Facts) -> bool:
    """Whether the top of the list takes the place of a threshold that nobody chose."""
    results = facts.two_classes
    return bool(results and results.top_of_list and results.decision.rule == "default" and purpose_of(facts) == "rank")


def under_page_ones_rule(facts: Facts) -> TwoClasses | ManyClasses:
    return under_the_list(facts.two_classes) if facts.two_classes and shows_the_list(facts) else facts.results
