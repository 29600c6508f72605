"""What each finding says: a title, and a body that ends in the next step.

A finding needs no entry here if it always reads the same: `finding_CODE` and `finding_CODE_detail` of
templates/words/findings.txt then get its evidence as their values.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from reportgen.evaluation.record import Finding
from reportgen.evaluation.results import TwoClasses
from reportgen.story.affected import about_a_spot
from reportgen.story.facts import Facts, likely_range
from reportgen.story.messages import Message, Quantity, Sentences, keyed
from reportgen.story.remarks import Remark
from reportgen.story.terms import in_sentence, metric, segment_name

# Gives the title, then the sentences of the body.
Teller = Callable[[Facts, dict[str, Any]], Sentences]
TELLERS: dict[str, Teller] = {}
# Two groups' rates differ from this share of the rarer outcome's.
RATES_DIFFER_BY = 0.1


def tells(code: str) -> Callable[[Teller], Teller]:
    def register(teller: Teller) -> Teller:
        TELLERS[code] = teller
        return teller

    return register


def remark_on(finding: Finding, facts: Facts) -> Remark:
    if teller := TELLERS.get(finding.code):
        said = teller(facts, finding.evidence)
    else:
        said = _as_named(finding.code, **finding.evidence)
    title, *body = (each for each in said if each)
    if finding.accepted is not None:
        return Remark("caution", Message("tag_accepted"), title, [*body, Message("accepted", reason=finding.accepted)])
    return Remark(finding.severity, keyed("tag", finding.severity), title, body)


def _as_named(code: str, /, **values: Any) -> Sentences:
    """A finding from a later release, which has no words here, at least shows its code."""
    return [
        keyed("finding", code, **values).otherwise(Message("plain", text=code)),
        keyed("finding", f"{code}_detail", **values).otherwise(Message("plain", text="")),
    ]


# Whether the test can be trusted.


@tells("one-class")
def _one_class(facts: Facts, _: dict[str, Any]) -> Sentences:
    if facts.many:
        return _as_named("one-class", name=facts.class_names[facts.many.largest])
    missing = "finding_no_negatives" if facts.test["positives"].value else "finding_no_positives"
    return [Message(missing), Message("finding_one_outcome_detail")]


@tells("few-cases")
def _few_cases(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    if evidence["kind"] == "classes":
        return _as_named("few-in-classes", names=[facts.class_names[name] for name in evidence["classes"]])
    rarer = "classes" if facts.many else "positives"
    if facts.two and facts.test["negatives"].number < facts.test["positives"].number:
        rarer = "negatives"
    undecided, needed = evidence["kind"] == "undecided", evidence.get("needed")
    return [
        Message("finding_undecided" if undecided else "finding_few_cases"),
        keyed("rests_on", rarer, number=evidence["cases"]),
        Message("rests_on_weighted") if facts.weighted else None,
        facts.skill(evidence["measure"]) if undecided else None,
        Message("test_on_about", rows=needed) if needed else Message("test_on_more"),
    ]


@tells("possible-leakage")
def _possible_leakage(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    title, detail = _as_named(
        f"leak-{evidence['sign']}",
        rows=evidence.get("ids"),
        column=facts.column("label"),
        names=evidence.get("columns"),
    )
    return [title, facts.skill(evidence["measure"]) if evidence["sign"] == "near-perfect" else None, detail]


@tells("extrapolated")
def _extrapolated(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    assert facts.decision
    sampled = facts.decision.expected["negatives"].number / evidence["stands_for"]
    return _as_named("extrapolated", rows=round(evidence["rows"]), sampled=round(sampled))


@tells("rows-skipped")
def _rows_skipped(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    reading = facts.reading
    title = Message("finding_comparison_rows_skipped")
    if evidence["rows"]:
        title = Message("finding_rows_skipped", rows=evidence["rows"])
    elif reading.unused_outcomes:
        title = Message("finding_outcomes_unused")
    return [
        title,
        *(keyed("skipped", reason, rows=rows) for reason, rows in reading.skipped.items()),
        Message("skipped_outcomes", rows=reading.unused_outcomes) if reading.unused_outcomes else None,
        Message("skipped_elsewhere", rows=reading.skipped_elsewhere) if reading.skipped_elsewhere else None,
        Message("skipped_share", share=evidence["share"]) if evidence["share"] else None,
    ]


@tells("predictions-disagree")
def _predictions_disagree(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    detail = "finding_disagree_classes" if facts.many else "finding_disagree_scores"
    return [Message("finding_disagree", rows=evidence["rows"]), Message(detail, column=facts.column("predicted"))]


@tells("one-against-rest")
def _one_against_rest(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    return _as_named("one-against-rest", positive=facts.reading.positive, names=evidence["classes"])


# Whether the model is any good.


@tells("worse-than-chance")
def _worse_than_chance(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    positive = facts.reading.positive
    if "models" in evidence:
        return _another_is_worse_than_chance(facts, evidence)
    if evidence.get("cause") == "folds":
        cause = Message("cause_folds")
    elif facts.many:
        cause = Message("cause_classes")
    elif not facts.has_scores:
        cause = Message("cause_outcome", column=facts.column("predicted"), positive=positive)
    else:
        cause = Message("cause_higher" if facts.lower else "cause_lower", positive=positive)
    title = Message("finding_pooled_folds" if evidence.get("cause") == "folds" else "finding_worse_than_chance")
    return [title, facts.skill(evidence["measure"]), cause]


def _another_is_worse_than_chance(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    if evidence["role"] == "candidate":
        names = [facts.model_names[name] for name in evidence["models"]]
        return _as_named("candidates-reversed", names=names, number=len(names))
    baseline, comparison = facts.evaluation.baseline, facts.evaluation.comparison
    assert baseline and comparison
    has_scores = isinstance(baseline.results, TwoClasses) and baseline.results.scores != "classes"
    cause = Message("cause_classes")
    if has_scores and comparison.threshold_from != "saved":
        other = "higher" if facts.settings.direction_of_baseline == "lower" else "lower"
        cause = Message("cause_current_direction", direction=other)
    return [Message("finding_current_reversed"), Message("finding_current_reversed_detail"), cause]


@tells("no-better-than-chance")
def _no_better_than_chance(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    if evidence["kind"] == "constant":
        return _as_named("constant")
    return [keyed("finding", evidence["kind"]), facts.skill(evidence["measure"]), Message("improve_first")]


@tells("modest")
def _modest(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    step = None if facts.does_without_model else Message("finding_modest_detail")
    return [Message("finding_modest"), facts.skill(evidence.get("measure")), step]


def in_or_since(prefix: str, evidence: Mapping[str, Any]) -> Message:
    """Of a decline: it lies in one period, or has lasted since that one."""
    return Message(f"{prefix}{'_since' if evidence.get('later') else ''}".replace("-", "_"), period=evidence["period"])


@tells("decline")
def _decline(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    latest, earlier, measure = evidence.get("latest"), evidence.get("earlier"), evidence.get("measure")
    compared, rival, form = None, None, "per_hundred" if measure == "auc" else "percent"
    if measure in ("auc", "accuracy", "balanced_accuracy") and latest is not None and earlier is not None:
        now, before = Quantity(latest, form, (earlier,)), Quantity(earlier, form, (latest,))
        compared = Message("decline_in_auc" if measure == "auc" else "decline_in_accuracy", now=now, before=before)
    if "rival" in evidence:
        name, value = facts.model_names[evidence["rival"]], Quantity(evidence["rival_value"], "per_hundred")
        rival = Message("decline_rival_is_ahead", name=name, value=value)
    steps = [Message("decline_is_averaged") if facts.verdict.recommends else None, Message("finding_decline_detail")]
    if facts.results.timeline and evidence["period"] in facts.results.timeline.immature:
        steps = [Message("decline_may_be_immature")]
    return [
        in_or_since(f"finding_decline_{evidence['kind']}", evidence),
        compared,
        rival,
        Message("decline_of_current_unknown") if facts.evaluation.baseline else None,
        *steps,
        Message("decline_meanwhile") if facts.verdict.code == "decline" else None,
    ]


@tells("scores-shifted")
def _scores_shifted(_: Facts, evidence: dict[str, Any]) -> Sentences:
    observed, expected = evidence["observed"], evidence["expected"]
    shares = {
        "observed": Quantity(observed, "percent", (expected,)),
        "expected": Quantity(expected, "percent", (observed,)),
    }
    effect = Message("shift_flags_too_few" if observed > expected else "shift_flags_too_many")
    return [*_as_named("scores-shifted", period=evidence["period"], **shares), effect, Message("shift_next_step")]


@tells("folds-differ")
def _folds_differ(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    within, pooled, models = evidence["within"], evidence["pooled"], facts.evaluation.models
    figures = {
        "within": Quantity(within, "per_hundred", (pooled,)),
        "pooled": Quantity(pooled, "per_hundred", (within,)),
    }
    title, detail = _as_named("folds-differ", **figures)
    if evidence["model"] != models[0].name:
        title = Message("finding_folds_differ_in", name=facts.model_names[evidence["model"]])
    return [title, detail, Message("folds_next_step")]


@tells("selected-outcomes")
def _selected_outcomes(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    order = Message("order_higher" if evidence["side"] == "higher" else "order_lower")
    return [
        Message("finding_selected_outcomes"),
        Message("selected_share", share=evidence["share"], order=order, rate=facts.test["prevalence"].value),
        Message("selected_cannot_show" if facts.verdict.rules_out else "selected_figures_are_partial"),
        Message("selected_next_step"),
    ]


@tells("overfit")
def _overfit(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    assert facts.results.train
    name = evidence["measure"]
    there, here = metric(facts.results.train.metrics, name).value, metric(facts.test, name).value
    form = "decimal" if name == "auc" else "percent"
    values = {"there": Quantity(there, form, (here,)), "here": Quantity(here, form, (there,))}
    return _as_named("overfit", measure=in_sentence(name), **values)


@tells("weak-class")
def _weak_class(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    names = [facts.class_names[name] for name in evidence["classes"]]
    return _as_named("weak-class", number=len(names), names=names)


@tells("miscalibrated")
def _miscalibrated(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    if facts.many:
        title = "finding_confidence_rough" if facts.verdict.calibration == "rough" else "finding_confidence_off"
        return [Message(title), *clearest_gap(facts), Message("finding_confidence_off_detail")]
    title = "finding_scores_rough" if facts.verdict.calibration == "rough" else "finding_scores_off"
    step = "finding_scores_off_by_value" if facts.by_value else "finding_scores_off_detail"
    if facts.two and facts.two.chances:
        step = "scores_are_corrected" if facts.by_value else "scores_can_be_corrected"
    gap = overall_gap(evidence) or clearest_gap(facts)
    cannot_rank = facts.finding("no-better-than-chance") or facts.finding("worse-than-chance")
    may_rank = not cannot_rank and facts.verdict.code != "few-cases"
    return [Message(title), *gap, *_at_tested_rate(facts), Message(step) if may_rank else None]


def overall_gap(evidence: Mapping[str, Any]) -> Sentences:
    """Of a `miscalibrated` finding, where the scores are too high or too low on average."""
    if "mean_score" not in evidence:
        return []
    score, rate = evidence["mean_score"], evidence["rate"]
    gap = Message("gap_on_average", score=Quantity(score, "percent", (rate,)), rate=Quantity(rate, "percent", (score,)))
    return [gap, Message("cause_rebalancing") if evidence["cause"] else None]


def _at_tested_rate(facts: Facts) -> list[Message]:
    return [Message("gap_at_tested_rate")] if facts.settings.prevalence else []


def clearest_gap(facts: Facts) -> Sentences:
    answering = facts.many.answering if facts.many else None
    calibration = facts.two.calibration if facts.two else answering.calibration if answering else None
    if calibration is None:
        return []
    group = calibration.groups[calibration.worst_group]
    key = "gap_in_confidence" if facts.many else "gap_overall" if len(calibration.groups) == 1 else "gap_in_scores"
    gap = Message(key, score=group.mean_score, rate=group.rate.value)
    if len(calibration.groups) == 1 or group.rate.low is None:
        return [gap]
    return [gap, Message("gap_is_clearest" if facts.evaluation.marks.calibration else "gap_may_be_chance")]


@tells("accuracy-misleads")
def _accuracy_misleads(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    own, trivial = facts.test["accuracy"].value, evidence["larger_class"]
    values = {"own": Quantity(own, "percent", (trivial,)), "trivial": Quantity(trivial, "percent", (own,))}
    if facts.many:
        detail = Message("accuracy_of_largest", name=facts.class_names[facts.many.largest], **values)
    else:
        detail = Message("accuracy_of_none" if facts.test["prevalence"].number < 0.5 else "accuracy_of_all", **values)
    return [Message("finding_accuracy_misleads"), detail]


# Segments.


def _segment_finding(
    title: str,
    detail: str,
    step: str | None,
    evidence: dict[str, Any],
    form: str = "percent",
    about: Sequence[Message] = (),
) -> Sentences:
    """`about` says more on the group that the title names."""
    own, others = evidence["own"], evidence["others"]
    more = [segment_name(value) for value in evidence["values"] if value != evidence["value"]]
    return [
        Message(title, column=evidence["column"], value=segment_name(evidence["value"])),
        Message(detail, own=Quantity(own, form, (others,)), others=Quantity(others, form, (own,))),
        *about,
        Message("segments_likewise", names=more) if more else None,
        Message("segments_same_cases", names=evidence["same_cases_in"]) if "same_cases_in" in evidence else None,
        Message(step) if step else None,
    ]


@tells("segment-worse")
def _segment_worse(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    measure, own, current = evidence["measure"], evidence["own"], evidence["current"]
    form = {"auc": "per_hundred", "gain": "money" if facts.priced or facts.many else "count"}.get(measure, "percent")
    both = {"own": Quantity(own, form, (current,)), "current": Quantity(current, form, (own,))}
    return [
        Message("finding_segment_worse", column=evidence["column"], value=segment_name(evidence["value"])),
        keyed("worse_in", measure, **both),
        Message("worse_in_more_segments", number=evidence["more"]) if evidence["more"] else None,
        Message("segment_worse_step"),
    ]


@tells("weak-spot")
def _weak_spot(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    assert facts.results.weak_spots
    return about_a_spot(facts.results.weak_spots.spots[int(evidence["spot"])], facts)


@tells("weak-segment")
def _weak_segment(_: Facts, evidence: dict[str, Any]) -> Sentences:
    if evidence["measure"] == "auc":
        return _segment_finding("finding_weak_segment", "segment_auc", "segment_weak_step", evidence, "per_hundred")
    return _segment_finding("finding_weak_segment", "segment_accuracy", "segment_weak_step", evidence)


@tells("uneven-segments")
def _uneven_segments(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    uneven = [each.evidence for each in facts.evaluation.findings if each.code == "uneven-segments"]
    first_explained = next((each for each in uneven if not each.get("protected") and _follows_the_rates(each)), None)
    step = "segment_uneven_step" if evidence == first_explained else None
    if evidence.get("protected"):
        step = "segment_protected_step"
    elif not _follows_the_rates(evidence):
        step = "segment_unexplained_step"
    counted = "positives" if evidence["measure"] == "recall" else "negatives"
    # A sum of weights does not say how many rows stand behind the rate.
    size = keyed("segment_has", counted, number=None if facts.weighted else evidence.get(counted))
    rates = Message("segment_rates", own=evidence.get("prevalence"), others=evidence.get("others_prevalence"))
    about = [each for each in (size, rates) if None not in each.values.values()]
    return _segment_finding("finding_uneven_segment", f"segment_{evidence['measure']}", step, evidence, about=about)


def _follows_the_rates(evidence: dict[str, Any]) -> bool:
    """A sound model flags more of both outcomes where the event is common. An old evaluation may lack the rates."""
    own, others = evidence.get("prevalence"), evidence.get("others_prevalence")
    if own is None or others is None:
        return True
    differ = abs(own - others) >= RATES_DIFFER_BY * min(others, 1 - others)
    return bool(differ and (own > others) == (evidence["own"] > evidence["others"]))


@tells("miscalibrated-segment")
def _miscalibrated_segment(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    title = "finding_segment_understated" if evidence["own"] > evidence["others"] else "finding_segment_overstated"
    return _segment_finding(
        title, "segment_expected", "segment_miscalibrated_step", evidence, about=_at_tested_rate(facts)
    )


# The rule.


@tells("poor-threshold")
def _poor_threshold(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    assert facts.two
    # The finding is about the rule of the flat metrics, which page one may have set aside.
    rule = facts.evaluation.results.rule
    assert rule
    own, money = rule.expected, facts.money
    point = money.best if money and evidence["by"] == "gain" else facts.two.balanced
    assert point
    better = point.metrics
    effect = Message("other_rule_effect", share=better["share_flagged"], recall=better["recall"])
    if evidence["by"] == "gain":
        best, used = better["gain"], own["gain"]
        if not facts.some_rule_pays:
            step = "no_model_could_pay" if facts.no_model_could_pay else "improve_first"
            return [Message("finding_nothing_pays_more"), Message(step)]
        gains = Message("other_rule_gain", best=facts.gain(best), used=facts.gain(used))
        floors = facts.two.decision.goal if facts.two.decision.floor_met else {}
        misses_floor = any(metric(better, name).number < least for name, least in floors.items())
        floor = Message("other_rule_misses_floor") if misses_floor else None
        return [Message("finding_rule_pays_less"), effect, gains if facts.priced else None, floor, facts.how_to_choose]
    too_few = own["share_flagged"].number < better["share_flagged"].number
    how_many = Message("too_few_flagged" if too_few else "too_many_flagged")
    flags = Message("poor_threshold_effect", share=own["share_flagged"], recall=own["recall"])
    if facts.top_of_list:
        return [
            Message("finding_poor_default", threshold=rule.threshold, how_many=how_many),
            flags,
            facts.how_to_choose,
        ]
    return [
        Message("finding_poor_threshold", threshold=rule.threshold, how_many=how_many),
        flags,
        effect,
        Message("other_rule_assumes", ratio=evidence["miss_cost"]) if evidence.get("miss_cost") else None,
        facts.how_to_choose,
    ]


@tells("floor-missed")
def _floor_missed(facts: Facts, _: dict[str, Any]) -> Sentences:
    decision = facts.decision or facts.answering
    assert decision
    ((name, floor),) = decision.goal.items()
    expected = decision.expected[name]
    value = Quantity(expected, "percent", (floor,))
    if decision.floor_met:
        return _as_named("floor-slips", floor=floor, value=value, likely=likely_range(expected, "percent"))
    if facts.settings.assurance:
        return _as_named("floor-unsure", floor=floor, level=facts.settings.assurance)
    share = decision.expected["share_flagged"]
    title, detail = _as_named("accuracy-floor" if facts.many else "floor", floor=floor, share=share, value=value)
    return [title, detail if expected.value is not None else None, Message("lower_the_floor")]


@tells("one-sided-goal")
def _one_sided_goal(facts: Facts, _: dict[str, Any]) -> Sentences:
    assert facts.decision
    how = {"nobody": "few", "few": "few", "everyone": "all", None: "blind"}[facts.decision.degenerate]
    return [Message("finding_one_sided_goal", goal=goal_of(facts)), keyed("goal_won", how), facts.how_to_choose]


def goal_of(facts: Facts) -> Message:
    assert facts.decision
    weights = facts.decision.goal
    if len(weights) == 1:
        return in_sentence(next(iter(weights)))
    parts = [Message("goal_part", metric=in_sentence(name), weight=weight) for name, weight in weights.items()]
    return keyed("goal", facts.settings.mean, parts=parts)


@tells("gain-uncertain")
def _gain_uncertain(facts: Facts, _: dict[str, Any]) -> Sentences:
    assert facts.decision
    gain = facts.decision.expected["gain"]
    span = Message("gain_range", gain=gain) if facts.priced and gain.low is not None else Message("gain_may_be_loss")
    return [Message("finding_gain_uncertain"), span, _trial_advice(facts)]


@tells("gain-concentrated")
def _gain_concentrated(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    said = _as_named("gain-concentrated", number=evidence["cases"], share=evidence["share"])
    return [*said, Message("everyone_rests_on_them_too") if facts.money and facts.money.everyone > 0 else None]


@tells("thin-margin")
def _thin_margin(facts: Facts, evidence: dict[str, Any]) -> Sentences:
    assert facts.money
    if evidence["kind"] == "success-rate":
        assumed = facts.settings.success_rate or 1
        break_even = Quantity(evidence["break_even"], "percent", (assumed,))
        margin = Message("margin_success", assumed=assumed, break_even=break_even)
    elif evidence["kind"] == "cost":
        limit = Quantity(evidence["limit"], "rough_money" if facts.priced else "rough")
        margin = keyed("margin", facts.money.kind, limit=limit)
    else:
        margin = Message("margin_everyone")
    return [Message("finding_thin_margin"), margin, _trial_advice(facts)]


def _trial_advice(facts: Facts) -> Message:
    headline_advises_one = facts.verdict.action == "trial"
    return Message("keep_a_control_group" if headline_advises_one else "run_a_trial")
