"""CSV and its relatives, in blocks of whole rows.

Arrow parses each block. Where it finds anything but rows, Python's parser goes through that block line by line, and
leaves out what is no data or names the line at fault.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError, quoted
from reportgen.reading import vocabulary
from reportgen.reading.formats.arrow import (
    compute,
    dictionary_of,
    from_texts,
    in_one_piece,
    is_text,
    texts_of,
    to_numpy,
)
from reportgen.reading.formats.dialect import Dialect, dialect_of, unclosed_quote
from reportgen.reading.formats.table import Batch, Content, Table, Wanted, no_rows
from reportgen.reading.formats.text import whole_lines
from reportgen.reading.formats.title_rows import bare, is_data
from reportgen.reading.spelling import number_or_none
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans

BLOCK_BYTES = 1 << 21
# Each column of each block has a cost, so wide files get larger blocks.
BLOCK_BYTES_PER_COLUMN = 1 << 13
LARGEST_BLOCK_BYTES = 1 << 24
PARSERS = 2
# Later rows may be shorter than the first ones.
ROWS_MARGIN = 1.2

_TYPES: dict[Content, Any] = {
    "numbers": pa.float64(),
    "categories": pa.dictionary(pa.int32(), pa.string()),
    "anything": pa.string(),
}
_QUOTE, _LF, _CR = b'"\n\r'
_UNDECODED = re.compile("[\udc80-\udcff]")


class _Block(NamedTuple):
    # How many bytes of data come before it.
    start: int
    content: bytes
    # Where that is sure, Arrow can skip a pass in search of the rows' ends.
    has_a_row_per_line: bool = False

    def lines(self) -> list[str]:
        return io.StringIO(self.content.decode(errors="surrogateescape"), newline="").readlines()


def open_delimited(path: Path, name: str, settings: Settings) -> Table:
    dialect = dialect_of(path, name, settings)
    file = _File(path, name, dialect)
    # Without a row that fits the header, reading on finds the line to blame.
    if not dialect.sample and next(file.batches({0: "anything"}), None) is None:
        raise no_rows(name)
    sample = dialect.sample
    sampled_bytes = sum(sum(map(len, row)) + len(row) for row in sample)
    expected = int(ROWS_MARGIN * path.stat().st_size * len(sample) / max(sampled_bytes, 1))
    return Table(
        name,
        dialect.header,
        lambda at: [row[at] for row in sample],
        file.batches,
        file.locate,
        hand_made=True,
        has_types=False,
        expected_rows=expected,
    )


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    dialect: Dialect

    def batches(self, wanted: Wanted) -> Iterator[Batch]:
        return (batch for batch in self._parsed_ahead(wanted) if _length(batch))

    def locate(self, row: int) -> str:
        for block in self._blocks():
            rows = _length(self._parsed(block, {0: "anything"}))
            if row < rows:
                line, _ = next(islice(self._rows(block), row, None))
                return self._line(block, line)
            row -= rows
        return "its last line"

    def _parsed_ahead(self, wanted: Wanted) -> Iterator[Batch]:
        if self.path.stat().st_size <= BLOCK_BYTES:
            yield from (self._parsed(block, wanted) for block in self._blocks())
            return
        with ThreadPoolExecutor(PARSERS) as pool:
            pending: deque[Future[Batch]] = deque()
            for block in self._blocks():
                pending.append(pool.submit(self._parsed, block, wanted))
                if len(pending) > PARSERS:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def _pieces(self) -> Iterator[bytes]:
        size = min(max(BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * len(self.dialect.header)), LARGEST_BLOCK_BYTES)
        return whole_lines(self.path, self.name, self.dialect.encoding, self.dialect.skipped_lines, size)

    def _blocks(self) -> Iterator[_Block]:
        start, unfinished = 0, b""
        for piece in self._pieces():
            content = unfinished + piece
            is_plain = self._has_a_row_per_line(content)
            end = len(content) if is_plain else self._end_of_rows(_Block(start, content))
            yield _Block(start, content[:end], is_plain)
            start, unfinished = start + end, content[end:]
        if unfinished:
            raise unclosed_quote(f"{self.name}, {self._line(_Block(start, unfinished), 0)}")

    def _has_a_row_per_line(self, content: bytes) -> bool:
        """Surely so where the quotes come in pairs that start a cell and hold no line break."""
        if b'"' not in content:
            return True
        characters = np.frombuffer(content, np.uint8)
        is_mark = characters == _QUOTE
        for line_break in (_LF, _CR):
            if line_break in content:
                is_mark |= characters == line_break
        marks = np.flatnonzero(is_mark)
        quotes = np.flatnonzero(characters.take(marks) == _QUOTE)
        if len(quotes) % 2 or (quotes[1::2] != quotes[::2] + 1).any():
            return False
        opening = marks[quotes[::2]]
        before = characters[opening[opening > 0] - 1]
        return bool(np.isin(before, [ord(self.dialect.delimiter), _QUOTE, _LF, _CR]).all())

    def _end_of_rows(self, block: _Block) -> int:
        """Where the last row ends whose quotes are closed. Two stray quotes must not pass for one long cell."""
        lines = block.lines()
        # The added line is a row of its own, unless a quote is still open.
        starts = [line for line, _ in self._records(block, [*lines, "end"])]
        for first, following in pairwise(starts):
            if following - first > 1 and self.dialect.are_rows_run_together(lines[first:following]):
                raise InputError(
                    f"{self.name}, {self._line(block, first)}: a quote opens a cell that runs on to "
                    f"{self._line(block, following - 1)} and swallows the rows between. "
                    'Remove the stray quote, or write it as "" inside a quoted cell.'
                )
        return len(block.content) - len("".join(lines[starts[-1] :]).encode(errors="surrogateescape"))

    def _records(self, block: _Block, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
        """Each with the line of the block that it starts on."""
        reader, line = csv.reader(lines, delimiter=self.dialect.delimiter), 0
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num
        except csv.Error:
            raise unclosed_quote(f"{self.name}, {self._line(block, line)}") from None

    def _rows(self, block: _Block) -> Iterator[tuple[int, list[str]]]:
        header = self.dialect.header
        for line, cells in self._records(block, block.lines()):
            if len(cells) == len(header):
                if is_data(cells, header):
                    yield line, cells
            elif not self.dialect.is_filler(cells):
                too_many = len(cells) > len(header)
                raise InputError(
                    f"{self.name}, {self._line(block, line)}: {quoted(self.dialect.delimiter.join(cells))} does not "
                    f"have {len(header)} values like the header, but {len(cells)}. "
                    + ("Put quotes around values that hold the separator." if too_many else "Complete or remove it.")
                )

    def _line(self, block: _Block, line: int) -> str:
        before, remaining = self.dialect.skipped_lines, block.start
        for piece in self._pieces():
            if remaining <= 0:
                break
            before, remaining = before + len(piece[:remaining].splitlines()), remaining - len(piece)
        return f"line {before + line + 1:,}"

    def _parsed(self, block: _Block, wanted: Wanted) -> Batch:
        # One column cannot tell a blank row from a missing value.
        first_two: Wanted = dict.fromkeys(range(len(self.dialect.header))[:2], "anything")
        converted = first_two | wanted if len(wanted) == 1 else wanted
        as_text: Wanted = {at: "anything" if content == "numbers" else content for at, content in converted.items()}
        for attempt in [converted] if as_text == converted else [converted, as_text]:
            with suppress(pa.ArrowInvalid):
                batch = self._parsed_by_arrow(block, attempt)
                if not self._may_hold_other_rows(batch):
                    return {position: batch[position] for position in wanted}
        return self._parsed_by_line(block, wanted)

    def _parsed_by_arrow(self, block: _Block, wanted: Wanted) -> Batch:
        # For these, Arrow's own dictionary would be a fifth of the parsing.
        binary = [at for at in self._of_zeros_and_ones if wanted.get(at) == "categories"]
        types = {str(at): _TYPES["anything" if at in binary else content] for at, content in wanted.items()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.content),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=len(block.content) + 1,
                column_names=[str(position) for position in range(len(self.dialect.header))],
            ),
            pyarrow.csv.ParseOptions(delimiter=self.dialect.delimiter, newlines_in_values=not block.has_a_row_per_line),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=vocabulary.missing_as_written()
            ),
        )
        batch = dict(zip(wanted, map(in_one_piece, table.columns), strict=True))
        return batch | {at: dictionary_of(batch[at]) for at in binary}

    @cached_property
    def _of_zeros_and_ones(self) -> list[int]:
        """The columns that hold nothing else in the sample."""
        return [at for at, cells in enumerate(zip(*self.dialect.sample, strict=True)) if set(cells) <= {"0", "1"}]

    def _may_hold_other_rows(self, batch: Batch) -> bool:
        """Whether some row has only blanks and header names in these columns."""
        names = {position: bare(self.dialect.header[position]) for position in batch}
        all_numbers = [at for at, array in batch.items() if pa.types.is_floating(array.type) and not array.null_count]
        if any(number_or_none(names[position]) is None for position in all_numbers):
            return False
        suspect = np.ones(_length(batch), bool)
        for position, array in batch.items():
            suspect &= _blank_or(names[position], array)
            if not suspect.any():
                return False
        return True

    def _parsed_by_line(self, block: _Block, wanted: Wanted) -> Batch:
        rows = list(self._rows(block))
        columns = {position: [cells[position] for _, cells in rows] for position in wanted}
        for texts in columns.values():
            if _UNDECODED.search("".join(texts)):
                row = next(index for index, text in enumerate(texts) if _UNDECODED.search(text))
                raise InputError(
                    f"{self.name}, {self._line(block, rows[row][0])}: {quoted(_UNDECODED.sub('?', texts[row]))} is "
                    f"not {self.dialect.encoding} like the lines before it. Save the whole file in one encoding, or "
                    "pass --encoding."
                )
        return {position: from_texts(texts) for position, texts in columns.items()}


def _length(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def _blank_or(name: str, array: Any) -> Booleans:
    if pa.types.is_dictionary(array.type):
        by_value = np.array([bare(text).strip() in ("", name) for text in texts_of(array.dictionary)], bool)
        return np.asarray(by_value[to_numpy(array.indices)])
    if not is_text(array):
        values = to_numpy(array, np.nan)
        return np.asarray(
            np.isnan(values) | (values == (np.nan if (number := number_or_none(name)) is None else number))
        )
    pc = compute()
    bared = pc.utf8_trim_whitespace(pc.utf8_trim(array, ' \t"\ufeff'))
    return np.asarray(to_numpy(pc.is_in(bared, from_texts(["", name]).cast(array.type))))
