"""The tables as a workbook in the reader's language, after a sheet with page one's words."""

import io
import re
from collections.abc import Iterator
from typing import Any

from reportgen.story.messages import keyed
from reportgen.writers.document import Document
from reportgen.writers.spreadsheet import Formatted, new_workbook
from reportgen.writers.tables import Table, heading, tables_of
from reportgen.writers.words import Words

_PATTERNS = {"percent": "0.0%", "decimal": "0.000", "times": '0.00"×"', "count": "#,##0"}
_WIDTHS = {"metric": 30, "title": 55, "message": 110, "code": 24}
NUMBER_WIDTH, MOST_WIDTH = 15, 40
# Below this, a share would show as 0.0%.
SMALL_SHARE = 0.001


def workbook_of(document: Document) -> bytes:
    words, summary, file = document.words, document.summary, io.BytesIO()
    opening = [summary.tested_on, summary.headline, summary.lead, summary.data_team, summary.small_print]
    with new_workbook(file, title=summary.title, created=document.evaluation.created) as workbook:
        workbook.add_text(
            _sheet_name(words, "verdict"), summary.title, [*filter(None, opening), words("workbook_note")]
        )
        for name, table in tables_of(document).items():
            keys = table.keys
            headings = [words.say(heading(key)) for key in keys]
            widths = [_width(table, key) for key in keys]
            workbook.add_table(_sheet_name(words, name), headings, _cells(table, words), widths)
    return file.getvalue()


def _sheet_name(words: Words, table: str) -> str:
    """Within what a spreadsheet allows, whatever a team's own words are."""
    return re.sub(r"[][:*?/\\]", " ", words.say(keyed("workbook_sheet", table)))[:31].strip("' ")


def _width(table: Table, key: str) -> int:
    longest = max((len(value) for row in table.rows if isinstance(value := row.get(key), str)), default=0)
    return _WIDTHS.get(key, min(max(longest + 2, NUMBER_WIDTH), MOST_WIDTH))


def _cells(table: Table, words: Words) -> Iterator[list[Any]]:
    before, after = (f'"{affix.replace(chr(34), "")}"' if affix else "" for affix in words.formats.currency_affixes)
    patterns = _PATTERNS | {"money": f"{before}#,##0.00{after}"}

    def cell(value: Any, form: str | None) -> Any:
        if form is None or value is None:
            return value
        if form == "count" and value % 1:
            return Formatted(value, "#,##0.00")
        if form in ("percent", "decimal") and 0 < min(abs(value), abs(1 - value)) < SMALL_SHARE:
            return Formatted(value, "0.0000##%" if form == "percent" else "0.00000###")
        return Formatted(value, patterns[form])

    keys = table.keys
    for row in table.rows:
        yield [cell(row.get(key), table.form(key, row)) for key in keys]
