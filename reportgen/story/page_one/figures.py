"""The three large figures. A model that is not to be used gets none."""

from typing import NamedTuple

from reportgen.stats.estimate import Estimate
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Quantity, Text
from reportgen.story.page_one.pricing import amount
from reportgen.story.terms import metric


class Figure(NamedTuple):
    estimate: Estimate
    form: str
    value: Text
    meaning: Message
    # Its range, and what it would be without a model.
    context: list[Message]


def figures_of(facts: Facts) -> list[Figure]:
    if not facts.advises_the_model:
        return []
    figures = _of_many_classes(facts) if facts.many else _of_two_classes(facts)
    return [figure for figure in figures if figure.estimate.value is not None]


def _figure(estimate: Estimate, meaning: Message, at_random: float | None = None, form: str = "percent") -> Figure:
    context = [Message("likely", estimate=estimate, form=form)] if estimate.low is not None else []
    if at_random is not None:
        context.append(Message("at_random", share=at_random))
    return Figure(estimate, form, Quantity(estimate, form), meaning, context)


def _of_two_classes(facts: Facts) -> list[Figure]:
    shown = facts.shown
    flagged, prevalence = shown["share_flagged"].number, shown["prevalence"].number
    if facts.has_only_answers:
        return [
            _figure(shown["accuracy"], Message("figure_right_class")),
            _figure(shown["recall"], Message("figure_right_of_positives")),
            _figure(shown["specificity"], Message("figure_right_of_negatives")),
        ]
    if facts.mostly_positive:
        figures = [
            _figure(shown["specificity"], Message("figure_set_aside"), 1 - flagged),
            _figure(shown["npv"], Message("figure_npv"), 1 - prevalence),
            _figure(facts.share_missed, Message("figure_wrongly_set_aside")),
        ]
    elif facts.verdict.purpose == "overall":
        figures = [
            _figure(shown["accuracy"], Message("figure_accuracy")),
            _figure(shown["balanced_accuracy"], Message("figure_both_outcomes"), 0.5),
            _figure(shown["precision"], Message("figure_precision"), prevalence),
        ]
    else:
        caught = "figure_listed" if facts.top_of_list else "figure_reached" if facts.is_offer else "figure_caught"
        right = "figure_precision_of_list" if facts.top_of_list else "figure_precision"
        figures = [
            _figure(shown["recall"], Message(caught), flagged),
            _figure(shown["precision"], Message(right), prevalence),
            _figure(shown["lift"], Message("figure_lift"), form="times")
            if facts.verdict.purpose == "rank"
            else _figure(shown["fpr"], Message("figure_fpr")),
        ]
        if facts.money and facts.money.per_case and metric(shown, "value_recall").value is not None:
            figures[1] = _figure(shown["value_recall"], Message("figure_value_recall"))
    return [*figures[:2], _gain(facts)] if facts.priced else figures


def _gain(facts: Facts) -> Figure:
    gain = metric(facts.shown, "gain")
    meaning = Message("figure_gain" if gain.number >= 0 else "figure_loss", on=facts.counted_on)
    return _figure(gain, meaning, form="money")._replace(value=facts.gain(gain))


def _of_many_classes(facts: Facts) -> list[Figure]:
    many, test = facts.many, facts.shown
    assert many
    if facts.answering:
        expected = facts.answering.expected
        return [
            _figure(expected["share_flagged"], Message("figure_answered")),
            _figure(expected["precision"], Message("figure_answered_right")),
            _figure(test["accuracy"], Message("figure_if_all_answered")),
        ]
    if many.pricing:
        saving = many.pricing.saving
        return [
            _figure(test["cost"], Message("figure_cost", on=facts.counted_on), form="money")._replace(
                value=amount(test["cost"], facts)
            ),
            _figure(saving, Message("figure_saving", name=facts.class_names[many.pricing.single_answer]), form="money"),
            _figure(test["accuracy"], Message("figure_right_class")),
        ]
    weakest = many.weakest[0]
    return [
        _figure(test["accuracy"], Message("figure_right_class"), many.guessing.get("accuracy")),
        _figure(test["balanced_accuracy"], Message("figure_all_classes"), many.guessing.get("balanced_accuracy")),
        _figure(many.classes[weakest].metrics["recall"], Message("figure_weakest", name=facts.class_names[weakest])),
    ]
