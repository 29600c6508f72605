"""Whether an archived version is better than the one before, by the same policy as a report's own comparison."""

import math

from reportgen.evaluation.goal import SKILLS, Goal, goal_of, output_of, standing_of
from reportgen.evaluation.results import Criterion
from reportgen.evaluation.versions import Change, Version
from reportgen.stats.estimate import Estimate
from reportgen.stats.intervals import difference

# Two models of one test that agree on all of these are the same model.
_FINGERPRINT = ("rows", "auc", "average_precision", "brier", "macro_f1")


def change_between(new: Version, old: Version) -> Change | None:
    """None where they share no measure."""
    own, theirs = new.digest.results, old.digest.results
    if own.kind != theirs.kind:
        return None
    goal = goal_of(new.digest.settings, output_of(own))
    if change := _as_its_report_found(new, old, goal):
        return change

    def lead_on(criterion: Criterion) -> Estimate:
        # A rule's figures can be compared only for the same cases and prices, and by the same methods.
        is_alike = new.pricing == old.pricing and (criterion != "cost" or new.class_sizes == old.class_sizes)
        if criterion in SKILLS or is_alike:
            return difference(goal.score(own, criterion), goal.score(theirs, criterion))
        return Estimate()

    is_for_this_goal = goal == goal_of(old.digest.settings, output_of(theirs))
    judged_on = goal.judged_on(own, theirs, lead_on, is_for_this_goal=is_for_this_goal)
    lead = lead_on(judged_on)
    if lead.value is None:
        return None
    return Change(judged_on, goal.score(own, judged_on), goal.score(theirs, judged_on), lead, standing_of(lead))


def _as_its_report_found(new: Version, old: Version, goal: Goal) -> Change | None:
    """Where the older version was the newer one's baseline."""
    comparison, baseline = new.digest.comparison, new.digest.models[-1].results
    if comparison is None or comparison.lead.value is None:
        return None
    names = _FINGERPRINT if old.test["auc"].value is not None else ("rows", "mcc", "accuracy")
    pairs = [(baseline.test.metrics.get(name, Estimate()), old.test.get(name, Estimate())) for name in names]
    if not all(first.value == second.value or math.isclose(first.number, second.number) for first, second in pairs):
        return None
    judged_on, lead = comparison.judged_on, comparison.lead
    score = goal.score(new.digest.results, judged_on)
    before = Estimate(score.number - lead.number)
    return Change(judged_on, score, before, lead, standing_of(lead), is_from_report=True, paired=comparison.paired)
