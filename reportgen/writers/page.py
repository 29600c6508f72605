"""What every HTML page is given, be it a report or a history."""

from types import SimpleNamespace
from typing import Any

from jinja2.runtime import Macro
from markupsafe import Markup

from reportgen.story.tables import Cell, Row, Table
from reportgen.writers import colours
from reportgen.writers.column_widths import widths_of
from reportgen.writers.environment import template_errors
from reportgen.writers.scripts import scripts_of
from reportgen.writers.words import Words

_STYLE_SHEETS = {
    "paper": ("style", "charts", "paper", "custom"),
    "screen": ("style", "charts", "screen", "explorer", "custom"),
}
# A table's trait is its class in style.css, but for these.
_CLASSES = {"four-cells": "matrix", "many-cells": "grid", "wide": "segments", "notes-below": "stacked"}


class _StyledTable:
    """A table of the story, with its classes of style.css."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.look = " ".join(_CLASSES.get(trait, trait) for trait in table.traits)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._table, name)

    def looks(self, row: Row) -> list[tuple[Cell, str]]:
        cells = zip(row.cells, self._table.columns[1:], strict=True)
        return [(cell, f"words {cell.look}".strip() if column.words else cell.look) for cell, column in cells]


def render_page(words: Words, template: str, medium: str, colour: str, paper: str, **context: Any) -> str:
    """`medium` is `screen` or `paper`."""
    palette = colours.palette(colour)
    accent = palette.light.accent
    look = {"palette": palette, "accent": accent, "tint": lambda strength: colours.tint(accent, strength)}
    context |= look | {"paper": paper, "medium": medium, "widths_of": lambda table: widths_of(table, words)}
    stylesheet = Markup("".join(words.render(f"{sheet}.css", **context) for sheet in _STYLE_SHEETS[medium]))
    scripts = scripts_of(words) if medium == "screen" else None
    return words.render(template, stylesheet=stylesheet, scripts=scripts, parts=_parts(words, context), **context)


def _parts(words: Words, context: dict[str, Any]) -> SimpleNamespace:
    """The macros of parts.html. A team's own file need hold only those that it changes; all call each other here."""
    parts = SimpleNamespace()
    with template_errors(words.overrides):
        for name in ("default/parts.html", "parts.html") if words.overrides else ("parts.html",):
            module = words.template(name).make_module(words.context | context | {"parts": parts})
            vars(parts).update({key: value for key, value in vars(module).items() if isinstance(value, Macro)})
    lay_out = parts.table
    parts.table = lambda table, *more, **named: lay_out(_StyledTable(table), *more, **named)
    return parts
