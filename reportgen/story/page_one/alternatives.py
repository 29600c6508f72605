"""Page one's tables: the alternatives side by side, the three bands of a review, and the classes."""

import math
from typing import NamedTuple

from reportgen.stats.estimate import Metrics
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Number, Text
from reportgen.story.pictures import apportioned, counts_of, matrix_counts
from reportgen.story.tables import Cell, Row, Table, bar_of, column, number, ranged
from reportgen.story.terms import metric

MOST_CLASSES = 12
WEAKEST_CLASSES = 8


class Alternative(NamedTuple):
    name: Text
    counts: dict[str, float]
    gain: Number
    # The action that would take it.
    actions: tuple[str, ...]


def alternatives_of(facts: Facts) -> Table | None:
    if facts.verdict.rules_out:
        return None
    return _for_many_classes(facts) if facts.many else _for_two_classes(facts)


def _own_name(facts: Facts) -> Text:
    if facts.better_rule:
        return Message("option_this_rule")
    return facts.model_name if facts.evaluation.league else Message("this_model")


def _expected_counts(facts: Facts) -> list[Text]:
    """Says why the table differs from the confusion matrix."""
    decision = facts.decision or facts.answering
    has_rule = not facts.does_without_model and not facts.top_of_list
    return [Message("tuned_on_test")] if decision and decision.tuned_on == "test" and has_rule else []


def _for_two_classes(facts: Facts) -> Table:
    own = counts_of(facts.shown, facts.fractional)
    positives, negatives, money = own["positives"], own["negatives"], facts.money

    def flagging(share: float) -> dict[str, float]:
        tp, fp = share * positives, share * negatives
        return matrix_counts({"tp": tp, "fp": fp, "fn": positives - tp, "tn": negatives - fp}, facts.fractional)

    options = []
    if not facts.does_without_model or 0 < own["flagged"] < own["cases"]:
        options.append(Alternative(_own_name(facts), own, metric(facts.shown, "gain"), ("use", "switch", "trial")))
    if better := facts.better_rule:
        counts = counts_of(better.metrics, facts.fractional)
        options.append(Alternative(Message("option_better_rule"), counts, metric(better.metrics, "gain"), ()))
    notes = _expected_counts(facts)
    if facts.current and facts.current["positives"].value and facts.current["negatives"].value:
        options.append(_current(facts, facts.current, own))
        assert facts.evaluation.baseline
        is_same_test = _same_cases(facts.evaluation.baseline.results.test.metrics, facts.test)
        notes += [] if is_same_test else [Message("current_is_scaled")]
        notes += [Message("current_is_over_capacity")] if _is_over_capacity(facts, options[-1]) else []
    if not money and 0 < own["flagged"] < own["cases"]:
        options.append(Alternative(Message("option_random"), flagging(own["flagged"] / own["cases"]), None, ()))
    everyone = Message("option_everyone_over_capacity" if facts.cannot_act_on_all else "option_everyone")
    options += [
        Alternative(everyone, flagging(1), money.everyone if money else None, ("act-on-all",)),
        Alternative(Message("option_nothing"), flagging(0), 0.0, ("do-nothing",)),
    ]
    shown = {"flagged": "flagged", "tp": "reached" if facts.is_offer else "caught", "fp": "false_alarms"}
    if facts.mostly_positive:
        shown = {"unflagged": "set_aside", "tn": "negatives_set_aside", "fn": "positives_set_aside"}
    rows = []
    for option in options:
        total, *parts = (option.counts[name] for name in shown)
        if facts.projected and not facts.fractional and 0 < total < own["cases"]:
            parts = _to_three_figures(parts)
        cells = [number(count, "count") for count in (sum(parts), *parts)]
        gain = [Cell(facts.gain(option.gain), look="key-value")] if facts.priced else []
        rows.append(Row(option.name, gain + cells, chosen=facts.verdict.action in option.actions))
    columns = [column("option", 28), *([column("gain")] if facts.priced else []), *map(column, shown.values())]
    return Table(Message("options_title", on=facts.counted_on), columns, rows, titled=True, notes=notes)


def _is_over_capacity(facts: Facts, current: Alternative) -> bool:
    capacity, comparison = facts.decision.capacity if facts.decision else None, facts.evaluation.comparison
    is_by_ranking = comparison is not None and comparison.judged_on == "auc"
    return capacity is not None and is_by_ranking and current.counts["flagged"] > capacity.allowed + 0.5


def _to_three_figures(parts: list[float]) -> list[float]:
    """A projection is not good to the last case. All are rounded alike, by the smallest, so that they add up."""
    places = 2 - math.floor(math.log10(min(part for part in parts if part)))
    return [round(part, min(places, 0)) for part in parts]


def _same_cases(first: Metrics, second: Metrics) -> bool:
    return all(math.isclose(first[name].number, second[name].number) for name in ("positives", "negatives"))


def _current(facts: Facts, current: Metrics, own: dict[str, float]) -> Alternative:
    """Where it was tested on other cases, its rates are carried over to these, so that the table has one set."""
    if _same_cases(current, facts.shown):
        counts, gain = counts_of(current, facts.fractional), metric(current, "gain")
        return Alternative(Message("current_model"), counts, gain, ("keep",))
    tp, fp = current["recall"].number * own["positives"], current["fpr"].number * own["negatives"]
    cells = {"tp": tp, "fp": fp, "fn": own["positives"] - tp, "tn": own["negatives"] - fp}
    money, comparison = facts.money, facts.evaluation.comparison
    scaled = None
    if comparison and comparison.judged_on == "gain" and comparison.lead.value is not None:
        scaled = metric(facts.shown, "gain").number - comparison.lead.value
    elif money and not money.per_case:
        scaled = money.hit * tp - money.false_alarm * fp
    return Alternative(Message("current_model"), matrix_counts(cells, facts.fractional), scaled, ("keep",))


def _for_many_classes(facts: Facts) -> Table | None:
    """Without a current model or a choice to hand cases over, the paragraph above has said it all."""
    many, cases = facts.many, facts.test["cases"].number
    assert many
    if not (facts.answering or facts.current):
        return None

    def row(name: Text, right: float, answered: float = 1, chosen: bool = False) -> Row:
        parts = [cases * answered * right, cases * answered * (1 - right), cases * (1 - answered)]
        counts = parts if facts.fractional else apportioned(parts, round(cases))
        return Row(name, [number(count, "count") for count in counts[: 3 if facts.answering else 2]], chosen=chosen)

    action, accuracy = facts.verdict.action, facts.test["accuracy"].number
    advised = facts.advises_the_model
    rows = [row(_own_name(facts), accuracy, chosen=advised)]
    if facts.answering:
        right, answered = (facts.answering.expected[name].value or 0 for name in ("precision", "share_flagged"))
        rows = [row(Message("option_when_sure"), right, answered, advised), row(Message("option_always"), accuracy)]
    notes, comparison = _expected_counts(facts), facts.evaluation.comparison
    if facts.current and comparison and comparison.lead.value is not None:
        rows.append(row(Message("current_model"), facts.current["accuracy"].number, chosen=action == "keep"))
        notes += [] if comparison.mix == "as-tested" else [Message("current_is_scaled")]
    rows.append(row(Message("option_largest"), many.guessing["largest_class"] or 0))
    columns = [column("option", 40), column("right"), column("wrong")]
    columns += [column("handed_over")] if facts.answering else []
    title = Message("options_title", on=facts.counted_on)
    return Table(title, columns, rows, titled=True, notes=notes)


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
    return Table(title, columns, rows, look="bars", titled=True, notes=notes)
