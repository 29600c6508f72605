"""Page one in words. HTML, PDF, Markdown, mail and the terminal all show this."""

import re
from typing import NamedTuple

from reportgen.story import remarks
from reportgen.story.facts import Facts
from reportgen.story.outline import closing_of, opening_of
from reportgen.story.page_one.page import PageOne
from reportgen.story.tables import Table
from reportgen.writers.words import Words

LONGEST_FIGURE = 13


class Figure(NamedTuple):
    value: str
    meaning: str
    range: str


class Remark(NamedTuple):
    tone: str
    tag: str
    title: str
    body: str


class PlainTable(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: str


class Summary(NamedTuple):
    action: str
    # `go`, `doubt` or `stop`.
    stance: str
    title: str
    tested_on: str
    headline: str
    lead: str
    figures: list[Figure]
    tables: list[PlainTable]
    targets: list[Remark]
    remarks: list[Remark]
    # The findings that page one does not state, but that bear on its advice.
    further: list[Remark]
    data_team: str
    small_print: str

    @property
    def figures_are_long(self) -> bool:
        """Too long for a third of the page in the largest type."""
        return any(len(figure.value) > LONGEST_FIGURE for figure in self.figures)


def summary_of(page: PageOne, facts: Facts, words: Words) -> Summary:
    opening, closing = opening_of(page, facts), closing_of(page)
    return Summary(
        action=facts.verdict.action,
        stance=opening.stance,
        title=words.say(opening.title),
        tested_on=words.say(opening.tested_on),
        headline=words.say(opening.headline),
        lead=words.say(opening.lead),
        figures=[Figure(*map(words.say, figure)) for figure in opening.figures],
        tables=[_table(table, words) for table in page.tables],
        targets=[said(remark, words) for remark in page.targets],
        remarks=[said(remark, words) for remark in page.cautions],
        further=[said(remark, words) for remark in page.mentioned],
        data_team=words.say(closing.data_team),
        small_print=words.say(closing.small_print),
    )


def said(remark: remarks.Remark, words: Words) -> Remark:
    return Remark(remark.tone, words.say(remark.tag), words.say(remark.title), words.say(remark.body))


def _table(table: Table, words: Words) -> PlainTable:
    rows = [[words.say(row.heading), *(words.say(cell.text) for cell in row.cells)] for row in table.rows]
    columns = [words.say(column.title) for column in table.columns]
    return PlainTable(words.say(table.label), columns, rows, words.say(table.notes))


def markdown_escaped(text: str) -> str:
    """Also stops links, mentions and emoji from forming on a pull request."""
    text = re.sub(r"[\\`*_{}\[\]<>|~$&!#]|^[-+=]|(?<=^\d)\.(?= )", r"\\\g<0>", text)
    return re.sub(r"@|:(?=\S)|(?<=www)\.|#(?=\d)", lambda match: match[0] + "\u2060", text)
