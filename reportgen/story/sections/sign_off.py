"""Who approves this? What the evaluation leaves open, what exactly is signed, and a line for each role."""

from reportgen.story.blocks import Block, Entries, Entry, Points, Section, Subheading
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Text, keyed
from reportgen.story.sections.method import source_entry
from reportgen.story.tables import Cell, Row, Table, column

_TO_FILL_IN = {"signer": 24, "signed_decision": 18, "signed_on": 14, "signature": 24}


def sign_off(facts: Facts) -> Section | None:
    settings = facts.settings
    if not settings.sign_off:
        return None
    signed = [
        Entry(Message("entry_model"), [settings.model or Message("not_given")]),
        Entry(Message("entry_version"), [settings.model_version or Message("not_given")]),
        *(source_entry(role, source) for role, source in facts.reading.sources.items()),
        Entry(Message("entry_evaluated"), [f"{facts.evaluation.created:%Y-%m-%d %H:%M} UTC"]),
    ]
    columns = [column("role", 20), *(column(key, width, words=True) for key, width in _TO_FILL_IN.items())]
    rows = [Row(role, [Cell() for _ in _TO_FILL_IN]) for role in settings.sign_off]
    blocks: list[Block] = [
        Subheading(Message("heading_not_shown")),
        Points(_not_shown(facts)),
        Subheading(Message("heading_what_is_signed")),
        Entries(signed),
        Table(Message("table_signatures"), columns, rows, ("form",), titled=True),
    ]
    return Section("sign_off", Message("sign_off_heading"), blocks)


def _not_shown(facts: Facts) -> list[Text]:
    reading, settings, timeline = facts.reading, facts.settings, facts.results.timeline
    applies = {
        "unseen": not (reading.held_out or reading.folds),
        "inputs": True,
        "left-out": any(reading.skipped.values()),
        "dependence": not reading.groups and (reading.repeats or 1) == 1,
        "future" if timeline and timeline.trend else "time": True,
        "other-segments" if facts.results.segments else "segments": True,
        "equal-treatment": not settings.protected,
        "baseline": facts.evaluation.comparison is None,
        "effect" if facts.money or reading.prices else "money": True,
        "prevalence": settings.prevalence is not None,
        "compliance": True,
    }
    return [keyed("not_shown", code) for code, applicable in applies.items() if applicable]
