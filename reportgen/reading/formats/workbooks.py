"""Excel and OpenDocument workbooks."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.reading import limits, vocabulary
from reportgen.reading.formats.arrow import from_values
from reportgen.reading.formats.table import Table, in_memory
from reportgen.reading.formats.title_rows import LAYOUT_ROWS, header_row, is_data
from reportgen.reading.spelling import cell_text
from reportgen.settings.options import Settings


def open_workbook(path: Path, name: str, settings: Settings) -> Table:
    if zipfile.is_zipfile(path):
        _check_size(path, name)
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheet = _sheet_of_predictions(book, name, settings.sheet)
        rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"Cannot read {name} as a workbook: {error}. Save it again as .xlsx or CSV.") from None
    top = _as_text(rows[:LAYOUT_ROWS])
    start = header_row(top, settings, name)
    for (first, left), (last, right) in _merged_ranges(sheet):
        # Merged down a column, a value holds for each row. Merged across columns, it is a title or a note.
        if left == right < len(top[start]) and first > start:
            for row in rows[first + 1 : last + 1]:
                row[left] = rows[first][left]
    kept = [index for index in range(start + 1, len(rows)) if _is_data(rows[index], top[start])]
    data, title = [rows[index] for index in kept], sheet.name

    def cut(position: int, some: slice) -> Any:
        return from_values([row[position] if row[position] != "" else None for row in data[some]])

    table = in_memory(name, top[start], len(data), cut)
    return replace(table, locate=lambda row: f"sheet {quoted(title)}, row {kept[row] + 1:,}", hand_made=True)


def _as_text(rows: list[list[Any]]) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in rows]


def _is_data(row: list[Any], header: list[str]) -> bool:
    has_fraction = any(isinstance(value, float) and not value.is_integer() for value in row)
    return has_fraction or is_data(list(map(cell_text, row)), header)


def _sheet(book: Any, title: str) -> Any:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _merged_ranges(sheet: Any) -> list[Any]:
    """Calamine cannot give them for OpenDocument."""
    try:
        return list(sheet.merged_cell_ranges)
    except MergedCellsNotSupported:
        return []


def _sheet_of_predictions(book: Any, name: str, wanted: str | None) -> Any:
    if wanted:
        if wanted not in book.sheet_names:
            raise InputError(f"{name} has no sheet {quoted(wanted)}. {suggestion(wanted, book.sheet_names)}")
        return _sheet(book, wanted)
    filled = [sheet for title in book.sheet_names if (sheet := _sheet(book, title)).height]
    if not filled:
        raise InputError(f"{name} is empty. It needs a header and a row for each prediction.")
    likely = [
        sheet
        for sheet in filled
        if any(map(vocabulary.header_likeness, _as_text(sheet.to_python(skip_empty_area=False, nrows=LAYOUT_ROWS))))
    ]
    if len(candidates := likely or filled) > 1:
        titles = listed(sheet.name for sheet in candidates)
        raise InputError(f"{name} has several sheets that could hold predictions: {titles}. Pass --sheet.")
    return candidates[0]


def _check_size(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(name, sum(member.file_size for member in archive.infolist()), 0)
        for member in archive.namelist():
            with archive.open(member) as part:
                if extent := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096)):
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
                    if columns * int(extent[2]) > limits.WORKBOOK_CELLS:
                        raise InputError(
                            f"{name} has a sheet that spans more than the limit of {limits.WORKBOOK_CELLS:,} cells. "
                            "Delete the empty rows and columns, or save it as CSV."
                        )
