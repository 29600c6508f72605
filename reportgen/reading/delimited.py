"""CSV and its relatives. The first lines settle the layout; Arrow then reads the rest."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError, quoted
from reportgen.reading import limits, vocabulary
from reportgen.reading.table import SAMPLE_ROWS, Batch, Table, header_row, no_rows
from reportgen.settings.options import Settings

# In order of preference: a comma inside a semicolon file is a decimal mark more often than the reverse.
DELIMITERS = "\t;|,"
HEAD_BYTES = 1 << 21
LAYOUT_ROWS = 200
# A line that holds no prediction: blanks, a rule, a comment, or a database client's row count.
_FILLER = re.compile(r"""[\s,;|"\x1a\x00=+-]*|#[^,;|\t]*|\(\d+ rows?( affected)?\)\s*""")


def encoding_of(head: bytes, name: str, settings: Settings) -> str:
    if settings.encoding:
        try:
            b"a".decode(settings.encoding, "replace")
        except (LookupError, UnicodeError):
            raise InputError(f"There is no encoding {quoted(settings.encoding)}. Try utf-8 or cp1252.") from None
        return codecs.lookup(settings.encoding).name
    match = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise _not_text(name)
    return codecs.lookup(match.encoding).name


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Pass --encoding, or give it the ending of its "
        "format: .parquet, .xlsx, .gz or .zip."
    )


def head_of(path: Path) -> bytes:
    """The file's first lines, whole."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if len(head) < HEAD_BYTES:
        return head
    end = max(head.rfind(b"\n"), head.rfind(b"\r"))
    return head[: end - end % 2 if head.startswith(codecs.BOM_UTF16_BE) else end]


@dataclass(frozen=True)
class _Layout:
    path: Path
    name: str
    encoding: str
    delimiter: str
    skipped_lines: int
    width: int

    def records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row after the header with the line that it starts on. Slow, so only for placing an error."""
        with self.path.open(encoding=self.encoding, errors="replace", newline="") as file:
            reader = csv.reader(islice(file, self.skipped_lines, None), delimiter=self.delimiter, strict=strict)
            line = self.skipped_lines + 1
            try:
                for row in reader:
                    yield line, row
                    line = self.skipped_lines + reader.line_num + 1
            except csv.Error as error:
                if "expected after" in str(error) and reader.line_num + self.skipped_lines == line:
                    return
                raise _overlong(f"{self.name}, line {line:,}") from None

    def locate(self, row: int) -> str:
        lines = (line for line, cells in self.records() if len(cells) == self.width)
        return f"line {next(islice(lines, row, None), row + 1):,}"

    def is_filler(self, text: str) -> bool:
        return bool(_FILLER.fullmatch(text)) or vocabulary.slug(text.split(self.delimiter)[0]) in vocabulary.TOTALS

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        names = [str(position) for position in range(self.width)]
        wanted = [names[position] for position in positions]
        try:
            with pa.OSFile(bytes(self.path)) as file:
                for batch in pyarrow.csv.open_csv(
                    file,
                    pyarrow.csv.ReadOptions(
                        use_threads=False,
                        block_size=HEAD_BYTES,
                        skip_rows=self.skipped_lines,
                        column_names=names,
                        encoding=self.encoding.removesuffix("-sig"),
                    ),
                    pyarrow.csv.ParseOptions(
                        delimiter=self.delimiter,
                        newlines_in_values=True,
                        invalid_row_handler=lambda row: "skip" if self.is_filler(row.text) else "error",
                    ),
                    pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted),
                ):
                    yield batch.columns
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise self._explained(error) from None
        if self._may_have_open_quote():
            for _ in self.records(strict=True):
                pass

    def _may_have_open_quote(self) -> bool:
        """Arrow lets an unclosed quote in the last column swallow the rest of the file."""
        with self.path.open("rb") as file:
            size = file.seek(0, io.SEEK_END)
            # Further from the end, the swallowed text would not fit a block, which is an error.
            file.seek(max(size - 4 * HEAD_BYTES, 0))
            tail = file.read()
        if size <= 4 * HEAD_BYTES:
            return b'"' in tail and (size < 1 << 16 or tail.count(b'"') % 2 == 1)
        return b'"' in tail and tail.partition(b"\n")[2].count(b'"') % 2 == 1

    def _explained(self, error: Exception) -> InputError:
        for line, cells in self.records(strict=True):
            text = self.delimiter.join(cells)
            if len(cells) != self.width and not self.is_filler(text):
                return _ragged(f"{self.name}, line {line:,}", text, len(cells), self.width)
            if "\ufffd" in text and (isinstance(error, UnicodeError) or "UTF8" in str(error)):
                return InputError(
                    f"{self.name}, line {line:,}: {quoted(text)} is not {self.encoding} like the lines before it. "
                    "Pass --encoding, for instance --encoding cp1252."
                )
        return _overlong(self.name) if "straddl" in str(error) else _not_text(self.name)


def _overlong(place: str) -> InputError:
    return InputError(
        f"{place}: a quote is never closed, or a cell is longer than the limit of "
        f"{limits.CELL_CHARACTERS:,} characters. Correct the line, or drop that column."
    )


def _ragged(place: str, text: str, found: int, expected: int) -> InputError:
    advice = "Put quotes around values that hold the separator" if found > expected else "Complete or remove the line"
    return InputError(
        f"{place}: {quoted(text)} does not have {expected} values like the header, but {found}. {advice}."
    )


def open_delimited(path: Path, name: str, settings: Settings) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    head = head_of(path)
    encoding = encoding_of(head, name, settings)
    text = head.decode(encoding, "replace").removeprefix("\ufeff")
    if text[:2000].rstrip("\0").count("\0") > 3 or head.startswith((b"PK\x03\x04", b"PAR1", b"%PDF", b"\x1f\x8b")):
        raise _not_text(name)
    try:
        delimiter = _delimiter_of(text)
        reader = _reader(text, delimiter)
        ends_and_rows = [(reader.line_num, row) for row in islice(reader, SAMPLE_ROWS)]
    except csv.Error:
        raise _overlong(name) from None
    rows = [row for _, row in ends_and_rows]
    limits.check_columns(name, max(map(len, rows), default=0))
    start = header_row(rows[:LAYOUT_ROWS], settings, name)
    data = [row for row in rows[start + 1 :] if not _FILLER.fullmatch(delimiter.join(row))]
    if not data:
        raise no_rows(name)
    header = _fitted(rows[start], data)
    layout = _Layout(path, name, encoding, delimiter, ends_and_rows[start][0], len(header))
    sample = [row for row in data if len(row) == len(header)]
    if not sample:
        raise layout._explained(ValueError())
    return Table(name, header, lambda at: [row[at] for row in sample], layout.batches, layout.locate, hand_made=True)


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _delimiter_of(text: str) -> str:
    """The one that cuts most lines into the same number of cells."""
    if declared := re.match(r'"?sep=([ -~\t])"?\s', text, re.IGNORECASE):
        return declared[1]

    def agreement(delimiter: str) -> int:
        if delimiter not in text:
            return 0
        widths = Counter(len(row) for row in islice(_reader(text, delimiter), LAYOUT_ROWS) if len(row) > 1)
        return max(widths.values(), default=0)

    agreeing = {delimiter: agreement(delimiter) for delimiter in DELIMITERS}
    best = max(agreeing, key=lambda delimiter: agreeing[delimiter] + (delimiter != ",") * 0.5)
    # Titles and notes with commas in them must not outvote a header and rows that agree on another mark.
    rival = max(DELIMITERS[:-1], key=agreeing.__getitem__)
    if agreeing[rival] > 1 and any(
        vocabulary.header_likeness(row, frozenset())
        for row in islice(_reader(text, rival), LAYOUT_ROWS)
        if len(row) > 1
    ):
        return rival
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
