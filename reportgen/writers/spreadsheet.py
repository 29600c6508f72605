"""Rows -> an .xlsx file, in which numbers are numbers and text is never run."""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from typing import Any, BinaryIO, NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from reportgen.errors import InputError

MOST_CHARACTERS = 32_767
# A spreadsheet keeps fifteen digits, so a longer id would lose its end.
WHOLE_BELOW = 10**15
FIRST_YEAR = 1901
TEXT_WIDTH = 110


class Formatted(NamedTuple):
    number: float | None
    # In a spreadsheet's own notation, such as 0.0%.
    pattern: str


class _Unrounded(float):
    """XlsxWriter writes sixteen digits, and a double can need seventeen."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0").upper()


def _fits_a_double(value: float | Decimal) -> bool:
    return isinstance(value, float) or Decimal(repr(float(value))) == value


class Workbook:
    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self._book, self._formats = book, dict[str, Any]()
        self._heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})

    def add_text(self, name: str, heading: str, paragraphs: Sequence[str]) -> None:
        sheet = self._book.add_worksheet(name)
        sheet.set_column(0, 0, TEXT_WIDTH)
        wrapped = self._book.add_format({"text_wrap": True, "valign": "top"})
        _write_text(sheet, 0, 0, heading, self._heading)
        for row, paragraph in enumerate(paragraphs, 1):
            _write_text(sheet, 2 * row, 0, paragraph, wrapped)

    def add_table(
        self, name: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], widths: Sequence[float] | None = None
    ) -> None:
        """A sheet whose headings stay in view and filter the rows."""
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for column, heading in enumerate(headings):
            sheet.set_column(column, column, widths[column] if widths else min(max(len(heading) + 4, 12), 40))
            _write_text(sheet, 0, column, heading, self._heading)
        last = 0
        for last, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                self._write(sheet, last, column, value)
        sheet.autofilter(0, 0, last, len(headings) - 1)

    def _write(self, sheet: Any, row: int, column: int, value: Any) -> None:
        match value:
            case None | "" | Formatted(number=None):
                pass
            case bool():
                sheet.write_boolean(row, column, value)
            case int() if abs(value) < WHOLE_BELOW:
                # Without a format, one of twelve digits or more would show as 1.2E+11.
                sheet.write_number(row, column, value, self._format("0"))
            case float() | Decimal() if math.isnan(value):
                pass
            case float() | Decimal() if math.fabs(value) < WHOLE_BELOW and _fits_a_double(value):
                sheet.write_number(row, column, _Unrounded(value))
            case Formatted(number, pattern):
                sheet.write_number(row, column, number, self._format(pattern))
            case date() if value.year >= FIRST_YEAR:
                pattern = "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime) else "yyyy-mm-dd"
                sheet.write_datetime(row, column, value, self._format(pattern))
            case _:
                _write_text(sheet, row, column, str(value))

    def _format(self, pattern: str) -> Any:
        if pattern not in self._formats:
            self._formats[pattern] = self._book.add_format({"num_format": pattern})
        return self._formats[pattern]


def _write_text(sheet: Any, row: int, column: int, text: str, *look: Any) -> None:
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"A cell holds {MOST_CHARACTERS:,} characters, and one in column {column + 1} has more. "
            "Write another format, or drop that column."
        )
    if text.startswith("<r>"):
        # XlsxWriter would take this for its own markup and copy it unescaped. In pieces, it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *look)
    else:
        sheet.write_string(row, column, text, *look)


@contextmanager
def new_workbook(file: BinaryIO, **properties: Any) -> Iterator[Workbook]:
    """Rows go to a temporary folder as they come, so that a long list needs no memory."""
    with tempfile.TemporaryDirectory(prefix="reportgen-") as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties(properties)
        try:
            yield Workbook(book)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
