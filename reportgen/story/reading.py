"""What was read as what, so that a wrong guess about a column is seen."""

from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Text, keyed


def columns_read(facts: Facts) -> list[Text]:
    reading = facts.reading
    columns = [Message("role_columns", role=_role(role), names=names) for role, names in reading.columns.items()]
    recognised = [Message("roles_recognised", roles=[_role(role) for role in reading.recognised])]
    return [Message("columns_read", columns=columns), *(recognised if reading.recognised else [])]


def was_read(facts: Facts) -> list[Text]:
    rows, skipped = facts.test["rows"], sum(facts.reading.skipped.values())
    return [
        Message("rows_read_and_skipped" if skipped else "rows_read", rows=rows, skipped=skipped),
        *columns_read(facts),
    ]


def could_be_searched(facts: Facts) -> Message | None:
    unused = facts.reading.unused_columns
    return Message("unused_columns_hint", number=unused) if unused and not facts.settings.weak_spots else None


def _role(role: str) -> Message:
    return keyed("role", role).otherwise(Message("plain", text=role))
