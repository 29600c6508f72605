"""What the first lines of a text file say about the rest: its separator, its header, and how a row looks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from reportgen.errors import InputError
from reportgen.reading import limits, vocabulary
from reportgen.reading.formats.table import SAMPLE_ROWS, no_rows
from reportgen.reading.formats.text import encoding_of, lines_of, not_text, open_text
from reportgen.reading.formats.title_rows import LAYOUT_ROWS, header_row, is_data, says_total
from reportgen.reading.spelling import number_or_none
from reportgen.settings.options import Settings

# In order of preference: a comma inside a semicolon file is a decimal mark more often than the reverse.
DELIMITERS = "\t;|,"
SAMPLE_CHARACTERS = 1 << 21
_CONTROLS = re.compile("[\x00-\x06]")
# A line that holds no prediction: blanks, a rule, a comment, a code fence, or a database client's row count.
_FILLER = re.compile(r"""[\s,;|"\x1a\x00=+-]*|#[^,;|\t]*|```\w*|\(\d+ rows?( affected)?\)\s*""")


@dataclass(frozen=True)
class Dialect:
    encoding: str
    delimiter: str
    # The header's, and any above it.
    skipped_lines: int
    header: list[str]
    sample: list[list[str]]

    def is_filler(self, cells: list[str]) -> bool:
        """Of a row that is not as wide as the header."""
        return bool(_FILLER.fullmatch(self.delimiter.join(cells))) or says_total(cells[0])

    def are_rows_run_together(self, lines: list[str]) -> bool:
        """Of the lines that one row spans. The last of them ends like a row in any case, so it alone proves nothing."""
        first, *inner, last = map(self._looks_like_a_row, lines)
        return any(inner) or (first and last)

    def _looks_like_a_row(self, line: str) -> bool:
        cells = [cell.strip('" \r\n') for cell in line.split(self.delimiter)]
        if len(cells) != len(self.header):
            return False
        if self._numeric_positions:
            values = [cells[position] for position in self._numeric_positions]
            return any(values) and all(map(_is_number_or_missing, values))
        return any(cell and cell in seen for cell, seen in zip(cells, self._values, strict=True))

    @cached_property
    def _values(self) -> list[set[str]]:
        return [{row[position].strip() for row in self.sample} for position in range(len(self.header))]

    @cached_property
    def _numeric_positions(self) -> list[int]:
        return [at for at, seen in enumerate(self._values) if any(seen) and all(map(_is_number_or_missing, seen))]


def _is_number_or_missing(text: str) -> bool:
    return number_or_none(text) is not None or text.casefold() in vocabulary.MISSING_NUMBERS


def unclosed_quote(place: str) -> InputError:
    return InputError(
        f"{place}: a quote is never closed, or a cell is longer than the limit of "
        f"{limits.CELL_CHARACTERS:,} characters. Correct the line, or drop that column."
    )


def dialect_of(path: Path, name: str, settings: Settings) -> Dialect:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    encoding = encoding_of(path, settings)
    with open_text(path, encoding) as file:
        start = file.read(limits.CELL_CHARACTERS).removeprefix("\ufeff")
    if len(_CONTROLS.findall(start[:2000].rstrip("\0"))) > 3 or start.startswith(
        ("PK\x03\x04", "PAR1", "%PDF", "\x1f")
    ):
        raise not_text(name)
    delimiter = _delimiter_of(start)
    last_lines, rows = [], []
    for last_line, row in _first_rows(path, name, encoding, delimiter):
        last_lines.append(last_line)
        rows.append(row)
    limits.check_columns(name, max(map(len, rows), default=0))
    at = header_row(rows[:LAYOUT_ROWS], settings, name)
    data = [row for row in rows[at + 1 :] if not _FILLER.fullmatch(delimiter.join(row))]
    if not data:
        raise no_rows(name)
    header = _fitted(rows[at], data)
    sample = [row for row in data if len(row) == len(header) and is_data(row, header)]
    return Dialect(encoding, delimiter, last_lines[at], header, sample)


def _first_rows(path: Path, name: str, encoding: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it ends on."""
    with open_text(path, encoding) as file:
        reader = csv.reader(lines_of(file, name), delimiter=delimiter)
        last_line = characters = 0
        try:
            for count, row in enumerate(islice(reader, SAMPLE_ROWS)):
                last_line, characters = reader.line_num, characters + sum(map(len, row))
                yield last_line, row
                if characters > SAMPLE_CHARACTERS and count > 5:
                    return
        except csv.Error:
            raise unclosed_quote(f"{name}, line {last_line + 1:,}") from None


def _delimiter_of(text: str) -> str:
    """The one that cuts most lines into the same number of cells."""
    if declared := re.match(r'"?sep=([ -~\t])"?\s', text, re.IGNORECASE):
        return declared[1]

    def cut_rows(delimiter: str) -> list[list[str]]:
        rows: list[list[str]] = []
        if delimiter in text:
            # Under the wrong separator, quotes need not make sense.
            with suppress(csv.Error):
                rows.extend(islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), LAYOUT_ROWS))
        return [row for row in rows if len(row) > 1]

    def usual_row(delimiter: str) -> tuple[int, int]:
        """The commonest number of cells, and how many rows have it."""
        return next(iter(Counter(map(len, cut_rows(delimiter))).most_common(1)), (0, 0))

    def agreement(delimiter: str) -> int:
        return usual_row(delimiter)[1]

    agreeing = {delimiter: agreement(delimiter) for delimiter in DELIMITERS}
    best = max(agreeing, key=agreeing.__getitem__)
    rival = max(DELIMITERS.replace(",", ""), key=agreeing.__getitem__)
    # A mark within the cells must not outvote a wider header and rows that agree on commas.
    for header in filter(vocabulary.header_likeness, cut_rows(",")[:1]):
        if len(header) == usual_row(",")[0] > usual_row(rival)[0] and agreeing[","] > 1:
            return ","
    # Titles and notes with commas in them must not outvote a header and rows that agree on another mark.
    if agreeing[rival] > 1 and any(map(vocabulary.header_likeness, cut_rows(rival))):
        return rival
    # Nor must the lines of one long cell outvote a plain header.
    if any(vocabulary.header_likeness(row) > 1 for row in cut_rows(",")[:1]):
        return ","
    return best if agreeing[best] > 1 or agreeing[best] >= agreement(" ") else " "


def _fitted(header: list[str], data: list[list[str]]) -> list[str]:
    """The header, allowing for trailing separators on it or on the rows, and for R's unnamed row names."""
    width = Counter(map(len, data)).most_common(1)[0][0]
    rows = [row for row in data if len(row) == width]
    if not any(cell.strip() for row in [header, *rows] for cell in row[min(width, len(header)) :]):
        return (header + [""] * width)[:width]
    if width == len(header) + 1 and len({row[0] for row in rows}) == len(data) > 2:
        return ["", *header]
    return header
