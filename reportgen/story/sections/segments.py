"""Does it work for everyone?"""

from itertools import groupby

from reportgen.evaluation.parts import Segment
from reportgen.story.blocks import Section, paragraph
from reportgen.story.facts import Facts
from reportgen.story.messages import Message
from reportgen.story.sections.shared import backtest_cell, backtest_note
from reportgen.story.tables import Column, Row, Table, column, number, ranged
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
        *(backtest_note(facts, "robustness") if any(map(_has_backtest, every)) else []),
        Message("segments_pooled") if any(segment.value.endswith(POOLED) for segment in every) else None,
        look="small",
    )
    heading = heading or ("segments_alike" if any(map(_testable, every)) else "segments_too_small")
    return Section("segments", Message(heading), [intro, *tables, notes] if tables else [])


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
        cells += [backtest_cell(metrics, "prevalence" in marked)] if backtested else []
        cells += [ranged(metric(metrics, each), form_of(each), marked=each in marked, bar=True) for each in drawn]
        heading = segment_name(names[segment.value])
        note = Message("too_few_to_tell") if members[1:] and not _testable(segment) else None
        rows.append(Row(heading, cells, note, on_paper=segment.value in on_paper))
    columns = [Column(name, 36 if facts.many else 16), column("rows", 14 if facts.many else 10)]
    columns += [column("observed", 10)] if facts.two else []
    columns += [column("expected_and_backtest", 11)] if backtested else []
    columns += [Column(title(each), words=True) for each in drawn]
    left_out = facts.test["rows"].number - sum(each.metrics["rows"].number for each in members)
    notes = [Message("segments_left_out", rows=left_out)] if left_out >= 1 else []
    if members[0].is_rounded:
        notes = [Message("segments_are_rounded")]
    if members[0].follows_outcome:
        notes.append(Message("segments_follow_outcome"))
    return Table(Message("table_segment", column=name), columns, rows, traits=("bars", "wide", "sortable"), notes=notes)
