"""Does it work for everyone?"""

from itertools import groupby

from reportgen.evaluation.parts import Segment
from reportgen.story.blocks import Block, Section, Subheading, paragraph
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Quantity
from reportgen.story.tables import Cell, Column, Row, Table, column, number, ranged
from reportgen.story.terms import POOLED, form_of, metric, segment_name, short_names, title

MOST_ON_PAPER = 14
# The headings, by the finding that decides them; the gravest first.
_HEADINGS = {
    "weak-segment": "segments_weak",
    "miscalibrated-segment": "segments_miscalibrated",
    "uneven-segments": "segments_uneven",
}


def segments(facts: Facts) -> Section | None:
    if "segment" not in facts.reading.columns:
        return None
    every = facts.results.segments
    heading = next((key for code, key in _HEADINGS.items() if facts.finding(code)), None)
    intro = paragraph(
        Message("segments_bars"),
        Message("segments_marks") if facts.evaluation.marks.segments else None,
        Message("segments_same_mix") if facts.many else Message("segments_same_rule"),
        Message("segments_rates_differ") if facts.finding("uneven-segments") else None,
        facts.at_usual_threshold,
    )
    tables = [_table(facts, name, list(members)) for name, members in groupby(every, key=lambda each: each.column)]
    notes = paragraph(
        Message("segments_expected_is") if any(map(_has_backtest, every)) else None,
        Message("segments_pooled") if any(segment.value.endswith(POOLED) for segment in every) else None,
        look="small",
    )
    selection = [block for name in facts.evaluation.marks.protected for block in _selection(name, every)]
    heading = heading or ("segments_alike" if any(map(_testable, every)) else "segments_too_small")
    return Section("segments", Message(heading), [intro, *tables, notes, *selection] if tables else [])


def _selection(name: str, every: list[Segment]) -> list[Block | None]:
    """Which side is the favourable one is the owner's to say, so both are shown."""
    members = [
        each for each in every if each.column == name and metric(each.metrics, "flagged_ratio").value is not None
    ]
    if len(members) < 2:
        return []
    names = short_names((each.value for each in members), 40)
    rows = []
    for segment in members:
        metrics, flagged = segment.metrics, segment.metrics["share_flagged"]
        cells = [number(metrics["prevalence"].value, "percent")]
        for share, ratio in ((flagged, "flagged_ratio"), (flagged.rescaled(-1, 1), "unflagged_ratio")):
            is_the_highest = metrics[ratio].low == 1
            cells += [
                number(share.value, "percent"),
                number(1, "count") if is_the_highest else ranged(metrics[ratio], "decimal"),
            ]
        rows.append(Row(segment_name(names[segment.value]), cells))
    keys = ("observed", "share_flagged", "to_the_highest", "share_unflagged", "to_the_highest")
    least, most = (pick(members, key=lambda each: each.metrics["share_flagged"].number) for pick in (min, max))
    gap = Message(
        "selection_gap",
        most=most.metrics["share_flagged"].value,
        first=segment_name(most.value),
        least=least.metrics["share_flagged"].value,
        second=segment_name(least.value),
    )
    table = Table(
        Message("table_selection"), [Column(name, 20), *map(column, keys)], rows, notes=[Message("selection_ratio_is")]
    )
    return [Subheading(Message("selection_title", column=name)), paragraph(gap if least is not most else None), table]


def _marked(facts: Facts, segment: Segment) -> set[str]:
    own = (segment.column, segment.value)
    return {measure for column, value, measure in facts.evaluation.marks.segments if (column, value) == own}


def _testable(segment: Segment) -> bool:
    return any(gap.metric in ("auc", "accuracy", "recall") for gap in segment.gaps)


def _has_backtest(segment: Segment) -> bool:
    return metric(segment.metrics, "mean_score").value is not None and not segment.follows_outcome


def _table(facts: Facts, name: str, members: list[Segment]) -> Table:
    drawn = ["accuracy"] if facts.many else ["recall", "fpr", "precision"]
    drawn += ["auc"] if facts.skill_measure == "auc" else []
    backtested = facts.two is not None and any(map(_has_backtest, members))
    by_weight = sorted(members, key=lambda each: (not _marked(facts, each), -each.metrics["rows"].number))
    on_paper, names = {each.value for each in by_weight[:MOST_ON_PAPER]}, short_names((e.value for e in members), 40)
    rows = []
    for segment in members:
        metrics, marked = segment.metrics, _marked(facts, segment)
        cells = [number(metrics["rows"], "count")]
        cells += [number(metrics["prevalence"].value, "fine_percent")] if facts.two else []
        expected = Quantity(metric(metrics, "mean_score").value, "fine_percent")
        cells += [Cell(expected, look="marked" if "prevalence" in marked else "")] if backtested else []
        cells += [ranged(metric(metrics, each), form_of(each), marked=each in marked, bar=True) for each in drawn]
        heading = segment_name(names[segment.value])
        note = Message("too_few_to_tell") if members[1:] and not _testable(segment) else None
        rows.append(Row(heading, cells, note, on_paper=segment.value in on_paper))
    columns = [Column(name, 36 if facts.many else 16), column("rows", 14 if facts.many else 10)]
    columns += [column("observed", 10)] if facts.two else []
    columns += [column("expected", 10)] if backtested else []
    columns += [Column(title(each), words=True) for each in drawn]
    left_out = facts.test["rows"].number - sum(each.metrics["rows"].number for each in members)
    notes = [Message("segments_left_out", rows=left_out)] if left_out >= 1 else []
    if members[0].is_rounded:
        notes = [Message("segments_are_rounded")]
    if members[0].follows_outcome:
        notes.append(Message("segments_follow_outcome"))
    return Table(Message("table_segment", column=name), columns, rows, traits=("bars", "wide", "sortable"), notes=notes)
