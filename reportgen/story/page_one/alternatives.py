"""Page one's tables: the alternatives side by side, the three bands of a review, and the classes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from reportgen.evaluation.alternatives import Alternative, alternative_with
from reportgen.evaluation.decisions import Decision
from reportgen.stats.estimate import Metrics
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Text
from reportgen.story.page_one.pricing import cost_table
from reportgen.story.pictures import CELLS, apportioned, matrix_counts
from reportgen.story.tables import Cell, Row, Table, bar_of, column, number, ranged

MOST_CLASSES = 12
WEAKEST_CLASSES = 8


class Offered(NamedTuple):
    name: Text
    alternative: Alternative
    # The action that would take it.
    actions: tuple[str, ...]


def alternatives_of(facts: Facts) -> Table | None:
    if facts.verdict.rules_out or facts.has_only_answers:
        return None
    if facts.many and facts.many.pricing:
        return cost_table(facts, _own_name(facts))
    return _for_many_classes(facts) if facts.many else _for_two_classes(facts)


def _own_name(facts: Facts) -> Text:
    if facts.better_rule:
        return Message("option_this_rule")
    return facts.model_name if facts.evaluation.league else Message("this_model")


def _expected_counts(facts: Facts) -> list[Text]:
    """Says why the table differs from the confusion matrix."""
    decision = facts.decision or facts.answering
    is_corrected = decision.is_corrected if decision else bool(facts.many and facts.many.expected)
    has_rule = not facts.does_without_model and not facts.top_of_list
    return [Message("tuned_on_test")] if is_corrected and has_rule else []


def _offered(facts: Facts) -> Iterator[Offered]:
    alternatives = facts.alternatives
    flags_some = 0 < alternatives.model.cells.flagged < alternatives.model.cells.total
    if flags_some or not facts.does_without_model:
        yield Offered(_own_name(facts), alternatives.model, ("use", "switch", "trial"))
    if better := facts.better_rule:
        yield Offered(Message("option_better_rule"), alternative_with(better.metrics), ())
    if alternatives.current:
        yield Offered(Message("current_model"), alternatives.current, ("keep",))
    if flags_some and not facts.money:
        yield Offered(Message("option_random"), alternatives.at_random, ())
    everyone = Message("option_everyone_over_capacity" if facts.cannot_act_on_all else "option_everyone")
    yield Offered(everyone, alternatives.everyone, ("act-on-all",))
    yield Offered(Message("option_nothing"), alternatives.nobody, ("do-nothing",))


def _about_the_current(facts: Facts) -> Iterator[Text]:
    current, baseline, comparison = facts.alternatives.current, facts.evaluation.baseline, facts.evaluation.comparison
    if not (current and baseline and comparison):
        return
    if not _same_cases(baseline.results.test.metrics, facts.test):
        yield Message("current_is_scaled_up" if comparison.paired else "current_is_scaled")
    if not current.is_allowed and comparison.judged_on == "auc" and facts.decision:
        yield Message("current_is_over_capacity" if facts.decision.capacity else "current_is_under_floor")
    elif comparison.judged_on == "auc" and facts.money:
        yield Message("current_is_for_another_goal")


def _for_two_classes(facts: Facts) -> Table:
    shown = {"flagged": "flagged", "tp": "reached" if facts.is_offer else "caught", "fp": "false_alarms"}
    if facts.mostly_positive:
        shown = {"unflagged": "set_aside", "tn": "negatives_set_aside", "fn": "positives_set_aside"}
    rows = []
    for name, alternative, actions in _offered(facts):
        counts = matrix_counts(dict(zip(CELLS, alternative.cells.counts.tolist(), strict=True)), facts.fractional)
        total, *parts = (counts[each] for each in shown)
        if facts.projected and not facts.fractional and 0 < total < counts["cases"]:
            parts = _to_three_figures(parts)
        cells = [number(count, "count") for count in (sum(parts), *parts)]
        gain = [Cell(facts.gain(alternative.gain), look="key-value")] if facts.priced else []
        rows.append(Row(name, gain + cells, chosen=facts.verdict.action in actions))
    columns = [column("option", 28), *([column("gain")] if facts.priced else []), *map(column, shown.values())]
    notes = [*_expected_counts(facts), *_about_the_current(facts)]
    return Table(Message("options_title", on=facts.counted_on), columns, rows, titled=True, notes=notes)


def _to_three_figures(parts: list[float]) -> list[float]:
    """A projection is not good to the last case. All are rounded alike, by the smallest, so that they add up."""
    places = 2 - math.floor(math.log10(min(part for part in parts if part)))
    return [round(part, min(places, 0)) for part in parts]


def _same_cases(first: Metrics, second: Metrics) -> bool:
    return all(math.isclose(first[name].number, second[name].number) for name in ("positives", "negatives"))


def _for_many_classes(facts: Facts) -> Table | None:
    """Without a current model or a choice to hand cases over, the paragraph above has said it all."""
    many, cases = facts.many, facts.test["cases"].number
    assert many
    baseline, comparison = facts.evaluation.baseline, facts.evaluation.comparison
    if not (facts.answering or baseline):
        return None

    def row(name: Text, right: float, answered: float = 1, chosen: bool = False) -> Row:
        parts = [cases * answered * right, cases * answered * (1 - right), cases * (1 - answered)]
        counts = parts if facts.fractional else apportioned(parts, round(cases))
        return Row(name, [number(count, "count") for count in counts[: 3 if facts.answering else 2]], chosen=chosen)

    action, accuracy = facts.verdict.action, facts.shown["accuracy"].number
    advised = facts.advises_the_model
    rows = [row(_own_name(facts), accuracy, chosen=advised)]
    if facts.answering:
        rows = [
            row(Message("option_when_sure"), *_when_sure(facts.answering), advised),
            row(Message("option_always"), accuracy),
        ]
    notes = _expected_counts(facts)
    if baseline and comparison and comparison.lead.value is not None:
        rule = baseline.results.rule if comparison.judged_on == "share_answered" else None
        right, answered = _when_sure(rule) if rule else (facts.current_test["accuracy"].number, 1)
        rows.append(row(Message("current_model"), right, answered, chosen=action == "keep"))
        notes += [] if comparison.mix == "as-tested" else [Message("current_is_scaled")]
    rows.append(row(Message("option_largest"), many.guessing["largest_class"] or 0))
    columns = [column("option", 40), column("right"), column("wrong")]
    columns += [column("handed_over")] if facts.answering else []
    title = Message("options_title", on=facts.counted_on)
    return Table(title, columns, rows, titled=True, notes=notes)


def _when_sure(rule: Decision) -> tuple[float, float]:
    """The share of its answers that are right, and the share of the cases that it answers."""
    return rule.expected["precision"].value or 0, rule.expected["share_flagged"].number


def review_table(facts: Facts) -> Table | None:
    review = facts.decision.review if facts.decision else None
    if review is None:
        return None
    bands = {"band_act": review.act, "band_review": review.review, "band_pass": review.rest}

    def adding_up(parts: list[float]) -> list[float]:
        return parts if facts.fractional else list(apportioned(parts, round(sum(parts))))

    cases = adding_up([band.cases for band in bands.values()])
    positives = adding_up([band.positives for band in bands.values()])
    rows = [
        Row(Message(key), [number(size, "count"), number(found, "count"), ranged(band.rate, "percent")])
        for (key, band), size, found in zip(bands.items(), cases, positives, strict=True)
    ]
    columns = [column("band", 28), column("cases"), column("positives"), column("share_positive", 30)]
    notes = [Message("review_not_in_gain")] if facts.priced else []
    return Table(Message("review_title"), columns, rows, titled=True, notes=notes)


def class_bars(facts: Facts) -> Table:
    many, weak = facts.many, facts.finding("weak-class")
    assert many
    marked = weak.evidence["classes"] if weak else []
    assert isinstance(marked, list)
    names = many.weakest if len(many.weakest) <= MOST_CLASSES else many.weakest[:WEAKEST_CLASSES]
    rows = []
    for name in names:
        metrics = many.classes[name].metrics
        bar = Cell(look="marked" if name in marked else "", bar=bar_of(metrics["recall"]))
        cells = [number(metrics["positives"], "count"), number(metrics["recall"], "percent"), bar]
        rows.append(Row(facts.class_names[name], cells))
    title = Message("classes_title")
    if len(names) < len(many.weakest):
        title = Message("weakest_classes_title", shown=len(names), classes=len(many.weakest))
    columns = [column("class", 36), column("cases", 15), column("found", 13), column("bar", words=True)]
    notes = [Message("classes_cover_all")] if facts.answering else []
    return Table(title, columns, rows, traits=("bars",), titled=True, notes=notes)
