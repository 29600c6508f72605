"""The headline: the action, with any deal-breaker in it."""

from typing import Literal, NamedTuple

from reportgen.evaluation.record import Finding
from reportgen.settings.capacity import limit_of
from reportgen.story.comparisons import (
    current_misses_the_floor,
    may_lead_by_threshold,
    standing_of_first,
    tied_with_first,
)
from reportgen.story.facts import Facts, size_of
from reportgen.story.findings import in_or_since
from reportgen.story.messages import Message, keyed
from reportgen.story.page_one.pricing import rule_by_cost
from reportgen.story.remarks import Remark
from reportgen.story.terms import segment_name

Stance = Literal["go", "doubt", "stop"]
# A list that falls short of the capacity by less than this share counts as full.
ROUNDING = 0.01
# The cautions that a headline names, the weightiest first. It points to any other.
_NAMED_CAVEATS = (
    "decline", "possible-leakage", "scores-shifted", "folds-differ", "floor-missed", "poor-threshold", "modest",
    "one-sided-goal", "invalid-predictions", "uneven-segments", "weak-segment", "miscalibrated-segment", "weak-class",
    "few-cases", "gain-concentrated",
)  # fmt: skip
# Those that hold for all of several tied models.
_OF_THE_TEST = ("decline", "possible-leakage", "modest")


class Headline(NamedTuple):
    stance: Stance
    sentences: list[Message]


def headline_of(facts: Facts, cautions: list[Finding], targets: list[Remark]) -> Headline:
    action = facts.verdict.action
    if action in ("check", "more-data", "do-not-use"):
        return Headline("stop", [_refusal(facts), *_better_rule(facts)])
    if action == "use":
        advice, proof = _advice(facts)
    else:
        advice, proof = _other_action(facts), None
    caveat = _caveat(facts, cautions)
    if action in ("use", "switch") and any(target.tone == "caution" for target in targets):
        caveat = caveat or Message("caveat_target")
    dated = _measured_earlier(facts)
    stance: Stance = "go" if action in ("use", "switch") and not (caveat or dated) else "doubt"
    sentences = [each for each in (advice, caveat or proof, *dated) if each]
    return Headline(stance, [*sentences, *_better_rule(facts)] if action == "trial" else sentences)


def _measured_earlier(facts: Facts) -> list[Message]:
    comparison = facts.evaluation.comparison
    if comparison and comparison.measured_on and facts.verdict.action in ("switch", "keep"):
        return [Message("current_was_measured_earlier", day=comparison.measured_on)]
    return []


def _better_rule(facts: Facts) -> list[Message]:
    return [Message("better_rule_exists")] if facts.better_rule else []


def deciding_finding(facts: Facts) -> Finding | None:
    """The finding that the headline states, and whose body follows it."""
    findings = facts.evaluation.findings
    return next((each for each in findings if each.code == facts.verdict.code and each.accepted is None), None)


def _refusal(facts: Facts) -> Message:
    code, finding = facts.verdict.code, deciding_finding(facts)
    evidence = finding.evidence if finding else {}
    if code == "misses-targets":
        gates = facts.evaluation.gates
        missed = sum(not gate.met for gate in gates)
        return Message("headline_misses_target" if len(gates) == 1 else "headline_misses_targets",
                       missed=missed, targets=len(gates))  # fmt: skip
    if code == "no-better-than-chance":
        return keyed("headline", str(evidence["kind"]))
    if code == "decline":
        if evidence["kind"] == "loses-money":
            return in_or_since("headline_stopped_paying", evidence)
        return Message("headline_stopped_working", period=evidence["period"])
    if code == "worse-than-chance" and evidence.get("cause") == "folds":
        return Message("headline_folds_differ")
    if code == "worse-than-chance" and "models" in evidence:
        return Message("headline_current_worse_than_chance")
    if code == "floor-missed":
        decision = facts.decision or facts.answering
        assert decision
        floor = next(iter(decision.goal.values()))
        if facts.settings.assurance:
            return Message("headline_floor_unsure", floor=floor, level=facts.settings.assurance)
        return Message("headline_accuracy_floor" if facts.many else "headline_floor", floor=floor)
    if code == "loses-money" and facts.shown["gain"].bounds[1] > 0:
        return Message("headline_did_not_pay")
    if facts.many and code == "flags-nobody":
        return Message("headline_answers_nothing")
    return keyed("headline", code)


def _other_action(facts: Facts) -> Message:
    action, league = facts.verdict.action, facts.evaluation.league
    if action == "switch":
        model = Message("quoted_name", name=facts.model_name) if league else Message("switch_to_this")
        return Message("headline_switch", model=model, reason=_lead_over_current(facts))
    if facts.verdict.code == "current-earns-most":
        return Message("headline_current_earns_most")
    if facts.verdict.retune_current:
        return Message("headline_keep_and_retune")
    if action == "keep":
        standing = facts.verdict.against_baseline or "too-close"
        return keyed("headline_keep_of_many" if league else "headline_keep", standing)
    if action == "trial":
        model = Message("quoted_name", name=facts.model_name) if league else Message("try_this")
        # A migrated evaluation keeps the code `usable`.
        return keyed("headline", facts.verdict.code.replace("usable", "gain-uncertain"), model=model)
    return keyed("headline", action)


def _lead_over_current(facts: Facts) -> Message:
    comparison = facts.evaluation.comparison
    assert comparison
    if current_misses_the_floor(facts):
        return Message("ahead_at_the_floor")
    criterion = "ratio" if comparison.judged_on == "gain" and not facts.priced else comparison.judged_on
    return keyed("ahead_in", criterion, lead=size_of(comparison.lead))


def _advice(facts: Facts) -> tuple[Message, Message | None]:
    """What to do with a model that can be used, and what that achieves."""
    if len(tied := tied_with_first(facts)) > 1:
        return Message("advice_tie", names=tied), Message("use_any_of_the_tied")
    if facts.evaluation.league:
        return Message("advice_model", name=facts.model_name), standing_of_first(facts)
    return rule_of(facts)


def rule_of(facts: Facts) -> tuple[Message, Message]:
    """The one rule as an instruction, and what it achieves."""
    shown = facts.shown
    if facts.answering:
        expected = facts.answering.expected
        advice = Message("advice_answer", share=expected["share_flagged"])
        if expected["share_flagged"].number >= 1:
            advice = Message("advice_answer_all")
        return advice, Message("proof_answers", accuracy=expected["precision"])
    if facts.many and facts.many.pricing:
        return rule_by_cost(facts)
    if facts.many:
        return Message("advice_use"), Message("proof_classes", accuracy=shown["accuracy"])
    reached = Message("proof_reaches" if facts.is_offer else "proof_catches", recall=shown["recall"])
    if facts.top_of_list:
        proof = Message("proof_top", share=shown["share_flagged"], recall=shown["recall"])
        return Message("advice_work_down", order=facts.order), proof
    if facts.decision and facts.decision.capacity and facts.fills_up:
        advice = Message("advice_fill_up", number=shown["flagged"], capacity=int(facts.decision.capacity.allowed))
        return advice, Message("proof_before_filling", number=shown["flagged"], recall=shown["recall"])
    if facts.decision and facts.decision.capacity:
        return _within_capacity(facts), reached
    if facts.mostly_positive and not facts.has_only_answers:
        proof = Message("proof_sets_aside", specificity=shown["specificity"], lost=facts.share_missed)
        advice = Message("advice_set_aside", share=1 - shown["share_flagged"].number, order=facts.reverse_order)
        return advice if facts.has_scores else Message("advice_follow_flags"), proof
    if facts.verdict.purpose == "overall" or facts.has_only_answers:
        return Message("advice_use"), Message("proof_both", recall=shown["recall"], specificity=shown["specificity"])
    if not facts.has_scores:
        return Message("advice_follow_flags"), reached
    return Message("advice_flag", share=shown["share_flagged"], order=facts.order), reached


def _within_capacity(facts: Facts) -> Message:
    assert facts.decision and facts.decision.capacity and facts.settings.capacity
    capacity, flagged, limit = facts.decision.capacity, facts.shown["flagged"], limit_of(facts.settings.capacity)
    if limit.per:
        most = Message("share_of_cases" if limit.is_share else "number_of_cases", limit=limit.number)
        key = "advice_each_stop_early" if capacity.filled else "advice_each_at_most" if capacity.tied else "advice_each"
        return Message(key, each=keyed("each", limit.per), most=most, order=facts.order)
    if capacity.drawn_from:
        return Message("advice_draw", number=flagged, tier=capacity.drawn_from)
    if capacity.filled:
        return Message("advice_stop_early", number=flagged)
    # Ties, and rows that stand for several cases, leave a few places that a real list will fill.
    is_full = capacity.spare < ROUNDING * capacity.allowed
    number = int(capacity.allowed) if is_full else flagged.number
    # The table of options has the test's own count, and rounds a projected one.
    is_exact = not facts.projected and round(number) == round(flagged.number)
    return Message("advice_take" if is_exact else "advice_take_about", number=number, order=facts.order)


def _everyone_gains_as_much(facts: Facts) -> bool:
    """And is allowed by the capacity or the floor."""
    everyone = facts.alternatives.everyone if facts.money else None
    return bool(everyone and everyone.is_allowed and everyone.gain.number >= facts.shown["gain"].number)


def _caveat(facts: Facts, cautions: list[Finding]) -> Message | None:
    """A decline reaches any headline; the other doubts only one that would otherwise sound sure."""
    evidence = {finding.code: finding.evidence for finding in reversed(cautions)}
    if facts.verdict.action not in ("use", "switch"):
        return in_or_since("caveat_decline", evidence["decline"]) if "decline" in evidence else None
    if facts.verdict.action == "switch" and "segment-worse" in evidence and "decline" not in evidence:
        return Message("caveat_segment_worse", value=segment_name(str(evidence["segment-worse"]["value"])))
    if any(finding.accepted is not None and finding.severity == "critical" for finding in cautions):
        return Message("caveat_accepted")
    if may_lead_by_threshold(facts):
        return Message("caveat_by_threshold")
    if facts.verdict.modest:
        evidence["modest"] = {}
    code = next((code for code in _NAMED_CAVEATS if code in evidence), None)
    if code is None and _everyone_gains_as_much(facts):
        return Message("caveat_everyone")
    # After a tie, a caveat about "it" would not say which model is meant.
    is_unclear = facts.verdict.action == "use" and len(tied_with_first(facts)) > 1 and code not in _OF_THE_TEST
    if code is None or is_unclear:
        return Message("caveat_other", number=len(evidence)) if evidence else None
    if code == "decline":
        return in_or_since("caveat_decline", evidence[code])
    if isinstance(classes := evidence[code].get("classes"), list):
        if code == "weak-class" and len(classes) == 1:
            return Message("caveat_one_weak_class", name=facts.class_names[str(classes[0])])
        return keyed("caveat", f"{code}-of-classes", number=len(classes))
    if isinstance(segment := evidence[code].get("value"), str):
        return keyed("caveat", code, column=evidence[code]["column"], value=segment_name(segment))
    return keyed("caveat", code, **evidence[code])
