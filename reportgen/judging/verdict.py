"""What the owner should do, and why."""

from collections.abc import Iterator
from typing import Literal

from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.record import Action, Finding, Gate, Purpose, Standing, Verdict
from reportgen.judging.calibration import calibration_verdict
from reportgen.judging.facts import FEW_CASES, Facts
from reportgen.judging.skill import OVERFIT_MARGIN, is_modest, rows_needed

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
    "no-pay": "do-nothing",
    "act-on-all": "act-on-all",
    "ahead-of-baseline": "switch",
    "behind-baseline": "keep",
    "no-clear-lead": "keep",
    "few-groups": "trial",
    "gain-uncertain": "trial",
    "thin-margin": "trial",
    "usable": "use",
}
_AGAINST_BASELINE = {"better": "ahead-of-baseline", "worse": "behind-baseline"}
OVERALL_METRICS = {"accuracy", "balanced_accuracy", "informedness", "markedness", "mcc", "kappa"}
# A gap to the training data whose interval stays under this is shown not to matter.
HOLDS_WITHIN = 2.5 * OVERFIT_MARGIN


def verdict_of(facts: Facts, findings: list[Finding], gates: list[Gate]) -> Verdict:
    codes, decision = {finding.code for finding in findings}, facts.decision
    purpose, standing = _purpose(facts, codes), _against_baseline(facts)
    has_no_rule = decision is not None and decision.rule == "default" and purpose == "rank"
    shows_list = has_no_rule and facts.two_classes is not None and facts.two_classes.top_of_list is not None
    reasons = {"usable", *(finding.code for finding in findings if finding.blocks)}
    reasons |= {finding.code for finding in findings if ACTIONS.get(finding.code) == "trial"}
    if decision and not shows_list:
        reasons.update(_faults_of(decision, is_answering=facts.many_classes is not None))
    if not all(gate.met for gate in gates):
        reasons.add("misses-targets")
    if standing:
        reasons.add(_AGAINST_BASELINE.get(standing, "no-clear-lead"))
    code = next(code for code in ACTIONS if code in reasons)
    return Verdict(
        action=ACTIONS[code],
        code=code,
        recommends=ACTIONS[code] in ("use", "trial", "switch"),
        rules_out=code in RULING_OUT,
        purpose=purpose,
        shows="top-of-list" if shows_list else "decision",
        against_baseline=standing,
        against_training=_against_training(facts, codes),
        calibration=calibration_verdict(facts),
        modest=is_modest(facts),
        rows_needed=rows_needed(facts),
    )


def _purpose(facts: Facts, codes: set[str]) -> Purpose:
    results, given = facts.two_classes, facts.settings.purpose
    if results is None:
        return "overall"
    decision = results.decision
    if decision.rule == "default" and "poor-threshold" in codes:
        return "rank"
    if given and (given != "rank" or results.scores != "classes"):
        return given
    if decision.rule == "capacity":
        return "rank"
    return "overall" if decision.rule == "optimize" and set(decision.goal) <= OVERALL_METRICS else "alert"


def _faults_of(decision: Decision, *, is_answering: bool) -> Iterator[str]:
    promise, money = decision.expected, decision.money
    share = promise["share_flagged"].number
    if money and decision.rule in ("costs", "predicted"):
        # The costs chose this rule, or there was none to choose, so its failure is the model's.
        if promise["gain"].number <= 0 and money.everyone <= 0:
            yield "no-pay"
        elif promise["gain_over_everyone"].number <= 0 or share == 1:
            yield "act-on-all"
    elif share == 0:
        yield "flags-nobody"
    elif money and promise["gain"].number <= 0:
        yield "loses-money"
    elif share == 1 and not is_answering:
        yield "flags-everyone"


def _against_baseline(facts: Facts) -> Standing | None:
    if facts.comparison is None:
        return None
    lead = facts.comparison.lead
    if lead.value is None:
        return "not-comparable"
    low, high = lead.bounds
    return "better" if low > 0 else "worse" if high < 0 else "too-close"


def _against_training(facts: Facts, codes: set[str]) -> Literal["holds", "overfit", "unclear"] | None:
    overfit = facts.results.overfit
    if overfit is None:
        return None
    if "overfit" in codes:
        return "overfit"
    return "holds" if overfit.bounds[1] < HOLDS_WITHIN and facts.rarer_cases >= FEW_CASES else "unclear"
