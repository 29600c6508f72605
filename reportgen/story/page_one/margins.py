"""The lines at the head and foot of page one: what was tested, the exact rule, and the small print."""

import re

from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Quantity, Sentences, Text

# `worker_id` tells what a group is.
_NAMES_A_KIND = re.compile(r"([A-Za-z]{4,}?)(?:[_ .-](?i:id|no|number|key)|Id|ID)")


def tested_on(facts: Facts) -> Sentences:
    reading, test = facts.reading, facts.test
    sample = Message("cases_counted", number=test["rows"])
    if reading.groups and reading.groups < test["rows"].number:
        sample = _rows_and_groups(facts, reading.groups)
    if reading.held_out:
        sample = Message("sample_held_out", sample=sample)
    if facts.many:
        tested = Message("tested_in_classes", sample=sample, classes=len(facts.many.classes))
    elif facts.projected:
        tested = Message("tested", sample=sample)
    elif facts.weighted:
        tested = Message("tested_weighted", sample=sample, share=test["prevalence"].value)
    else:
        tested = Message("tested_including", sample=sample, number=test["positives"], share=test["prevalence"].value)
    return [tested, _when(facts), _cross_validation(facts)]


def _rows_and_groups(facts: Facts, groups: int) -> Message:
    column, rows = facts.column("group") or facts.column("id"), facts.test["rows"]
    if kind := _NAMES_A_KIND.fullmatch(column):
        return Message("sample_of_kind", rows=rows, groups=groups, kind=kind[1].lower())
    if column in facts.reading.columns.get("id", ()):
        return Message("sample_of_cases", rows=rows, groups=groups)
    return Message("sample_of_groups", rows=rows, groups=groups, column=column)


def _when(facts: Facts) -> Message | None:
    if not facts.reading.dates:
        return None
    first, last = facts.reading.dates
    if facts.reading.period in ("month", "quarter", "year"):
        first, last = first[:7], last[:7]
    return Message("tested_at", period=first) if first == last else Message("tested_between", first=first, last=last)


def _cross_validation(facts: Facts) -> Message | None:
    folds, repeats = facts.reading.folds, facts.reading.repeats or 1
    if repeats > 1:
        return Message("tested_repeatedly", repeats=repeats)
    return Message("tested_in_folds", folds=folds) if folds else None


def _has_rule(facts: Facts) -> bool:
    """Whether page one describes a rule at all, be it a good or a bad one."""
    return not facts.verdict.rules_out and not facts.does_without_model


def for_the_data_team(facts: Facts) -> Sentences:
    """The exact rule, and what counts as positive."""
    said: Sentences = []
    if _has_rule(facts) and facts.verdict.action != "keep":
        said = _exact_rule(facts)
    if facts.two:
        said.append(Message("positives_are", column=facts.column("label"), positive=facts.reading.positive))
    return said


def _exact_rule(facts: Facts) -> Sentences:
    if facts.many and facts.many.pricing and facts.many.pricing.chances:
        return [Message("exact_least_cost")]
    if facts.answering:
        return [Message("exact_confidence", threshold=facts.answering.threshold)] if facts.verdict.recommends else []
    if not facts.decision or not facts.has_scores:
        return []
    capacity, review = facts.decision.capacity, facts.decision.review
    said: Sentences = _formula(facts) if facts.by_value else []
    if facts.threshold is None:
        said.append(Message("exact_per_period"))
    elif not facts.verdict.recommends:
        said.append(Message("exact_tested", cut=facts.cut(facts.threshold)))
    elif capacity and capacity.drawn_from:
        said.append(Message("exact_draw", cut=facts.cut(facts.threshold)))
    else:
        said.append(
            Message(
                "exact_capacity" if capacity and not capacity.filled else "exact_rule", cut=facts.cut(facts.threshold)
            )
        )
    if capacity and capacity.stops_at is not None and capacity.stops_at != facts.threshold:
        said.append(Message("exact_only_paying", cut=facts.cut(capacity.stops_at)))
    if review and review.threshold is not None and review.review.cases and facts.verdict.recommends:
        said.append(Message("exact_review", cut=facts.cut(review.threshold, by_value=review.by_value)))
    return said


def _formula(facts: Facts) -> Sentences:
    """The expected value, in the file's own columns."""
    settings, is_calibrated = facts.settings, facts.two is not None and facts.two.chances is not None
    chance = Message("formula_chance" if is_calibrated else "formula_score")
    source = Message("chance_is_looked_up") if is_calibrated else None

    def term(given: float | str | None) -> Text:
        return Message("quoted_name", name=given) if isinstance(given, str) else Quantity(given, "exact")

    if facts.is_offer:
        value = term(settings.case_value)
        if (settings.success_rate or 1) < 1:
            value = Message("product", first=term(settings.success_rate), second=value)
        return [Message("formula_offer", chance=chance, value=value, cost=term(settings.action_cost)), source]
    miss, false_alarm = term(settings.cost_fn), term(settings.cost_fp)
    return [Message("formula_errors", chance=chance, miss=miss, false_alarm=false_alarm), source]


def small_print(facts: Facts, *, has_ranges: bool) -> Sentences:
    decision = facts.decision or facts.answering
    tuned_on = decision.tuned_on if decision and _has_rule(facts) and not facts.top_of_list else None
    unknown_origin = not (facts.reading.held_out or facts.reading.folds or facts.finding("training-only"))
    return [
        Message("ranges_are") if has_ranges else None,
        Message("tuned_on_validation") if tuned_on == "validation" else None,
        Message("only_if_unseen") if unknown_origin else None,
    ]
