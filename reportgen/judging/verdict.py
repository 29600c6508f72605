"""What the owner should do, and why."""

from collections.abc import Iterator
from typing import Literal

from reportgen.evaluation.alternatives import Alternatives, alternatives_of
from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.goal import standing_of
from reportgen.evaluation.record import Action, Finding, Gate, Marks, Verdict
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.evaluation.routing import Pricing
from reportgen.judging.affected import worse_than_current
from reportgen.judging.calibration import calibration_verdict, has_a_clear_gap
from reportgen.judging.decisions import is_chosen_by_costs
from reportgen.judging.facts import FEW_CASES, Facts
from reportgen.judging.purpose import purpose_of, shows_the_list
from reportgen.judging.segments import is_protected, worse_off
from reportgen.judging.skill import OVERFIT_MARGIN, is_modest, rows_needed, seems_to_guess
from reportgen.stats.estimate import Estimate

# The critical findings that leave nothing to recommend at any threshold, in order of precedence.
RULING_OUT: dict[str, Action] = {
    "training-only": "check",
    "possible-leakage": "check",
    "worse-than-chance": "check",
    "decline": "check",
    "extrapolated": "check",
    "one-class": "more-data",
    "few-cases": "more-data",
    "no-better-than-chance": "do-not-use",
}
BLOCKING = (*RULING_OUT, "floor-missed")
# Every reason for a verdict. The first that applies decides.
ACTIONS: dict[str, Action] = RULING_OUT | {
    "floor-missed": "do-not-use",
    "misses-targets": "do-not-use",
    "flags-nobody": "do-not-use",
    "loses-money": "do-not-use",
    "flags-everyone": "do-not-use",
    "behind-commonest": "do-not-use",
    "current-earns-most": "keep",
    "behind-everyone": "do-not-use",
    "behind-one-answer": "do-not-use",
    "no-pay": "do-nothing",
    "act-on-all": "act-on-all",
    "ahead-of-baseline": "switch",
    "behind-baseline": "keep",
    "no-clear-lead": "keep",
    "selected-outcomes": "trial",
    "few-groups": "trial",
    "gain-uncertain": "trial",
    "saving-uncertain": "trial",
    "thin-margin": "trial",
    "usable": "use",
}
_AGAINST_BASELINE = {"better": "ahead-of-baseline", "worse": "behind-baseline"}
# The reasons that cases picked by their score cannot show, as the rest might bear out the model.
_NEED_ALL_CASES = {"flags-nobody", "flags-everyone", "behind-everyone", "no-pay", "act-on-all"}
# The reasons to do without this model, which say nothing against the current one.
_DOES_WITHOUT = {"no-pay", "act-on-all", "behind-everyone"}
# A gap to the training data whose interval stays under this is shown not to matter.
HOLDS_WITHIN = 2.5 * OVERFIT_MARGIN


def verdict_of(facts: Facts, findings: list[Finding], gates: list[Gate]) -> Verdict:
    codes, shows_list = {finding.code for finding in findings}, shows_the_list(facts)
    standing = standing_of(facts.comparison.lead) if facts.comparison else None
    reasons = {"usable", *(finding.code for finding in findings if finding.blocks)}
    reasons |= {finding.code for finding in findings if ACTIONS.get(finding.code) == "trial"}
    if isinstance(facts.results, ManyClasses) and facts.results.pricing:
        reasons.update(_against_one_answer(facts, facts.results.pricing))
    elif isinstance(facts.results, ManyClasses):
        reasons.update(_against_the_commonest(facts, facts.results))
    elif not shows_list:
        reasons.update(_against_the_alternatives(facts, facts.results))
    # A target on the action is about the verdict, and so cannot change it.
    if not all(gate.met or gate.metric == "action" for gate in gates):
        reasons.add("misses-targets")
    if standing:
        reasons.add(_AGAINST_BASELINE.get(standing, "no-clear-lead"))
    has_nothing_to_show = "selected-outcomes" in reasons and (seems_to_guess(facts) or bool(reasons & _NEED_ALL_CASES))
    if "selected-outcomes" in reasons:
        reasons -= {*_NEED_ALL_CASES, "ahead-of-baseline"}
    code = next(code for code in ACTIONS if code in reasons)
    rules_out = code in RULING_OUT or (code == "selected-outcomes" and has_nothing_to_show)
    return Verdict(
        action=ACTIONS[code],
        code=code,
        recommends=ACTIONS[code] in ("use", "trial", "switch") and not rules_out,
        rules_out=rules_out,
        purpose=purpose_of(facts),
        shows="top-of-list" if shows_list else "decision",
        against_baseline=standing,
        retune_current=ACTIONS[code] == "keep" and _current_needs_another_threshold(facts),
        against_training=_against_training(facts, codes),
        calibration=calibration_verdict(facts),
        modest=is_modest(facts),
        rows_needed=rows_needed(facts),
        without_targets=verdict_of(facts, findings, []).action if code == "misses-targets" else None,
    )


def marks_of(facts: Facts) -> Marks:
    protected = [column for column in facts.reading.columns.get("segment", []) if is_protected(column, facts)]
    worse = [(str(part.column), part.value) for part in worse_than_current(facts)]
    return Marks(worse_off(facts), has_a_clear_gap(facts), protected, worse)


def _faults_of(decision: Decision, *, is_answering: bool) -> Iterator[str]:
    promise, money = decision.expected, decision.money
    share, gain = promise["share_flagged"].number, promise.get("gain", Estimate()).number
    if money and (is_chosen_by_costs(decision) or decision.rule == "predicted"):
        # The costs chose this rule, or there was none to choose, so its failure is the model's.
        if gain <= 0 and money.everyone <= 0:
            yield "no-pay"
        elif promise["gain_over_everyone"].number <= 0 or share == 1:
            yield "act-on-all"
    elif decision.capacity and decision.capacity.filled and gain <= 0:
        yield "no-pay"
    elif share == 0:
        yield "flags-nobody"
    elif gain <= 0:
        yield "loses-money"
    elif share == 1 and not is_answering:
        yield "flags-everyone"


def _alternatives(facts: Facts, results: TwoClasses) -> Alternatives:
    theirs = facts.baseline.results.rule if facts.baseline else None
    return alternatives_of(facts.settings, results, theirs, facts.comparison)


def _current_needs_another_threshold(facts: Facts) -> bool:
    """Where the models are judged on how they rank, the one to keep may be running at a threshold that harms."""
    results, comparison = facts.two_classes, facts.comparison
    if not (results and comparison and comparison.judged_on == "auc") or shows_the_list(facts):
        return False
    alternatives = _alternatives(facts, results)
    if alternatives.current is None:
        return False
    earns_less = standing_of(comparison.differences.get("gain_difference", Estimate())) == "better"
    return earns_less or alternatives.current.gain.number < 0 or not alternatives.current.is_allowed


def _against_the_alternatives(facts: Facts, results: TwoClasses) -> Iterator[str]:
    """The rule's own faults, and whatever else the owner could do that beats it."""
    decision, money = results.decision, results.decision.money
    faults = set(_faults_of(decision, is_answering=False))
    alternatives = _alternatives(facts, results)
    if money and alternatives.everyone.is_allowed and decision.expected["gain_over_everyone"].bounds[1] < 0:
        best = money.best.metrics
        could_beat_it = best["gain_over_everyone"].number > 0 and best["share_flagged"].number < 1
        faults.add("behind-everyone" if could_beat_it else "act-on-all" if money.everyone > 0 else "loses-money")
    yield from faults
    if faults & _DOES_WITHOUT and alternatives.best_without_this_model == "current":
        yield "current-earns-most"


def _against_one_answer(facts: Facts, pricing: Pricing) -> Iterator[str]:
    """A current model that costs less than any one answer is ahead of this one, and so is kept."""
    saving, lead = pricing.saving, facts.comparison.lead.number if facts.comparison else 0
    if saving.number <= 0 and not saving.number - lead > 0:
        yield "behind-one-answer"
    elif saving.bounds[0] <= 0:
        yield "saving-uncertain"


def _against_the_commonest(facts: Facts, results: ManyClasses) -> Iterator[str]:
    """A model that answers only when sure is held to the answers that it gives."""
    largest, lead = results.guessing["largest_class"] or 0, results.lead_over_largest
    if results.rule:
        yield from _faults_of(results.rule, is_answering=True)
        if not results.rule.expected["precision"].bounds[1] < largest:
            return
    if lead and standing_of(lead) == "worse":
        current = facts.metric("accuracy").number - facts.comparison.lead.number if facts.comparison else 0
        # A current model that beats the commonest class is ahead of this one, and so is kept.
        if not (facts.comparison and facts.comparison.judged_on == "accuracy" and current > largest):
            yield "behind-commonest"


def _against_training(facts: Facts, codes: set[str]) -> Literal["holds", "overfit", "unclear"] | None:
    overfit = facts.results.overfit
    if overfit is None:
        return None
    if "overfit" in codes:
        return "overfit"
    return "holds" if overfit.bounds[1] < HOLDS_WITHIN and facts.rarer_cases >= FEW_CASES else "unclear"
