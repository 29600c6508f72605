"""The paragraph under the headline: why, and on what assumptions."""

from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.goal import standing_of
from reportgen.evaluation.record import Finding
from reportgen.story.affected import how_to_settle, who_changes
from reportgen.story.comparisons import against_current, among_candidates, standing_of_first
from reportgen.story.facts import Facts, likely_range, size_of
from reportgen.story.findings import goal_of, remark_on
from reportgen.story.messages import Message, Quantity, Sentences, keyed
from reportgen.story.page_one.headline import ROUNDING, Headline, deciding_finding, rule_of
from reportgen.story.page_one.pricing import about_the_costs
from reportgen.story.terms import is_at_threshold, metric


def lead_of(facts: Facts, headline: Headline) -> Sentences:
    action, finding = facts.verdict.action, deciding_finding(facts)
    deciding = _beyond_the_headline(finding, facts) if finding else []
    if facts.verdict.rules_out:
        futile = Message("no_model_could_pay") if facts.no_model_could_pay else None
        return [*deciding, futile, *among_candidates(facts)]
    if action == "keep":
        step = Message("retune_next_step") if facts.verdict.retune_current else how_to_settle(facts)
        reasons = [*against_current(facts), who_changes(facts), _everyone_beats_both(facts), step]
    elif facts.does_without_model:
        reasons = [facts.costs, *_without_the_model(facts)]
    elif facts.verdict.code == "behind-one-answer":
        reasons = about_the_costs(facts)
    elif action == "do-not-use":
        reasons = deciding or _why_not(facts)
    else:
        return [*_for_an_advised_model(facts, headline), *deciding, _projection(facts)]
    return [*reasons, *among_candidates(facts), _projection(facts)]


def _everyone_beats_both(facts: Facts) -> Message | None:
    if not (facts.money and facts.alternatives.current and facts.alternatives.current.gain.value is not None):
        return None
    alternatives = facts.alternatives
    beats_this_one = alternatives.everyone.gain.number > alternatives.model.gain.number
    return (
        Message("everyone_beats_both")
        if beats_this_one and alternatives.best_without_this_model == "everyone"
        else None
    )


def _for_an_advised_model(facts: Facts, headline: Headline) -> Sentences:
    action, league = facts.verdict.action, facts.evaluation.league
    is_called_a_tie = headline.sentences[0].key == "advice_tie"
    standing = standing_of_first(facts) if league and not is_called_a_tie else None
    if is_called_a_tie:
        standing = Message("page_is_about", name=facts.model_name)
    rule_is_headline = action == "use" and not league
    # It names the part of the list that the figures are about, so it is said even where the headline has no room.
    top_part = rule_of(facts)[1] if facts.top_of_list else None
    return [
        *([*against_current(facts), who_changes(facts)] if action == "switch" else []),
        *among_candidates(facts),
        standing if standing not in headline.sentences else None,
        *([] if rule_is_headline else _rule_in_short(facts)),
        *(_classes(facts) if facts.many else _why_this_rule(facts)),
        top_part if top_part not in headline.sentences else None,
    ]


def _beyond_the_headline(finding: Finding, facts: Facts) -> Sentences:
    """A finding's title is usually the headline in other words."""
    remark = remark_on(finding, facts)
    names_the_sign = finding.code == "few-groups" or finding.evidence.get("sign") in (
        "copy",
        "same-file",
        "near-perfect",
    )
    return [remark.title if names_the_sign else None, *remark.body]


def _rule_in_short(facts: Facts) -> Sentences:
    advice, proof = rule_of(facts)
    return [proof] if advice.key == "advice_use" else [advice]


def _projection(facts: Facts) -> Message | None:
    if not facts.projected:
        return None
    share = facts.shown["prevalence"].value
    if not facts.settings.population:
        return Message("projected_to_rate", share=share, tested=facts.test["prevalence"].value)
    return Message("projected_to", number=facts.shown["cases"], share=share)


def _without_the_model(facts: Facts) -> Sentences:
    money = facts.money
    assert money
    if facts.verdict.action == "act-on-all":
        return [Message("nothing_to_leave_out")]
    if facts.no_model_could_pay:
        return [Message("no_model_could_pay")]
    no_gain = Message("no_threshold_pays" if facts.has_scores else "flags_do_not_pay")
    return [no_gain, Message("break_even_precision", share=money.theory_threshold) if money.theory_threshold else None]


def _why_not(facts: Facts) -> Sentences:
    code, shown, decision = facts.verdict.code, facts.shown, facts.decision
    if code == "loses-money":
        gain = metric(shown, "gain")
        loss = Message("rule_loses", share=shown["share_flagged"], loss=facts.gain(size_of(gain)), on=facts.counted_on)
        assert facts.money
        others_pay = metric(facts.money.best.metrics, "gain").number > 0
        effect = loss if facts.priced else Message("rule_does_worse")
        return [
            facts.costs,
            effect if gain.number < 0 else Message("rule_gains_nothing"),
            None if others_pay else Message("no_other_rule_pays"),
        ]
    if code == "behind-everyone":
        return [facts.costs]
    if code == "behind-commonest":
        proof = Message("proof_classes", accuracy=shown["accuracy"].value)
        return [proof, _always_the_largest(facts), Message("rarer_may_matter")]
    if code == "flags-everyone":
        return [Message("everyone_is_flagged"), facts.how_to_choose]
    if code != "flags-nobody":
        return _about_missed_targets(facts)
    if decision and decision.capacity:
        key = "top_tier_exceeds_capacity" if decision.capacity.tied else "capacity_under_one_row"
        return [Message(key, capacity=decision.capacity.allowed, hits=decision.capacity.spare_hits)]
    return [Message("never_sure_enough")] if facts.many else [Message("nobody_is_flagged"), facts.how_to_choose]


def _about_missed_targets(facts: Facts) -> Sentences:
    missed = [gate for gate in facts.evaluation.gates if not gate.met and gate.metric != "action"]
    measured = [gate.metric for gate in missed if gate.value is not None]
    depends_on_rule = facts.has_scores and any(map(is_at_threshold, measured))
    return [
        Message("targets_follow_of_rule" if depends_on_rule else "targets_follow") if measured else None,
        Message("targets_unchecked") if len(measured) < len(missed) else None,
    ]


def _classes(facts: Facts) -> Sentences:
    many = facts.many
    assert many
    if many.pricing:
        return about_the_costs(facts)
    if facts.answering:
        hands_over = facts.answering.expected["share_flagged"].number < 1
        return [Message("hand_over_the_rest") if hands_over else None, *_floor(facts, facts.answering, "min_accuracy")]
    mistakes = [
        Message("commonest_mistake", said=facts.class_names[each.predicted], truth=facts.class_names[each.actual])
        for each in many.confusions[:1]
    ]
    places = next((places for places in (3, 2) if f"top_{places}_accuracy" in facts.test), None)
    among = Message("among_the_first", places=places, share=facts.test[f"top_{places}_accuracy"]) if places else None
    return [_always_the_largest(facts), *mistakes, among]


def _always_the_largest(facts: Facts) -> Message:
    many = facts.many
    assert many
    return Message("always_the_largest", name=facts.class_names[many.largest], share=many.guessing["largest_class"])


def _why_this_rule(facts: Facts) -> Sentences:
    decision = facts.decision
    assert decision
    origin: Sentences = []
    if facts.has_only_answers:
        return []
    if not facts.has_scores:
        origin = [Message("rule_predicted")]
    elif facts.top_of_list:
        origin = [Message("rule_top_of_list")]
    elif decision.capacity:
        origin = _capacity(facts)
    elif decision.rule == "default":
        origin = [Message("rule_balanced" if decision.tuned_on else "rule_default")]
    elif decision.rule == "costs":
        origin = [Message("rule_by_value" if facts.by_value and facts.threshold == 0 else "rule_costs")]
    elif decision.rule == "given":
        origin = [Message("rule_given")]
    elif decision.rule == "optimize":
        origin = [Message("rule_optimized", goal=goal_of(facts))]
    elif decision.rule in ("min_recall", "min_precision"):
        origin = _floor(facts, decision, decision.rule)
    if decision.review and decision.review.review.cases:
        origin = [*origin, Message("review_the_next", number=decision.review.review.cases)]
    return [*origin, *(_money(facts) if facts.money else [])]


def _floor(facts: Facts, decision: Decision, option: str) -> Sentences:
    """A floor that is just met in the test is missed on new cases half the time."""
    if not decision.floor_met or facts.finding("floor-missed"):
        return []
    ((measure, floor),) = decision.goal.items()
    if facts.settings.assurance:
        return [Message("floor_assured", level=facts.settings.assurance, floor=floor)]
    if decision.expected[measure].bounds[0] >= floor:
        return [Message("floor_cleared", floor=floor)]
    return [keyed("floor", option, floor=floor), Message("floor_not_assured")]


def _capacity(facts: Facts) -> Sentences:
    assert facts.decision and facts.decision.capacity
    capacity = facts.decision.capacity
    allowed = int(capacity.allowed)
    if capacity.filled and capacity.per:
        return [Message("capacity_not_worth_filling_always")]
    if capacity.filled and facts.priced:
        lost = metric(facts.shown, "gain").number - metric(capacity.filled.metrics, "gain").number
        if lost > 0:
            return [Message("capacity_would_lose", capacity=allowed, loss=Quantity(lost, "rough_money"))]
    if capacity.filled:
        return [Message("capacity_not_worth_filling", capacity=allowed)]
    spare = None
    if capacity.tied and capacity.spare >= max(1, ROUNDING * allowed):
        spare = Message("capacity_spare", capacity=allowed, hits=capacity.spare_hits)
    if capacity.per:
        drawn = Message("capacity_drawn_in_periods") if capacity.drawn_from else None
        return [Message("capacity_per_period", number=facts.shown["flagged"]), drawn, spare]
    if capacity.drawn_from:
        return [Message("capacity_drawn")]
    if facts.fills_up:
        return [Message("capacity_fill_up", hits=capacity.spare_hits, number=facts.shown["flagged"])]
    return [spare or Message("capacity_filled")]


def _money(facts: Facts) -> Sentences:
    assert facts.money
    said: Sentences = [facts.costs]
    if facts.verdict.action == "use" and not facts.priced:
        low, high = metric(facts.shown, "gain_over_everyone").bounds
        behind = "beats_nothing_within_capacity" if facts.cannot_act_on_all else "beats_nothing_only"
        said.append(Message("beats_both" if low > 0 else behind if high < 0 else "beats_nothing"))
    if facts.by_value:
        said.append(Message("expected_value_is"))
    lead = facts.money.lead_over_score
    if facts.by_value and lead and lead.value is not None:
        key = {"better": "value_beats_score", "worse": "score_beats_value"}.get(standing_of(lead), "value_like_score")
        size = lead if key == "value_like_score" else size_of(lead)
        said.append(Message(key, lead=size, likely=likely_range(size, "money")))
    return said
