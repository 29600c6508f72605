"""What every format is turned into: named columns that can be sampled, and read in batches."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from reportgen.errors import InputError, quoted, suggestion
from reportgen.reading import limits, vocabulary
from reportgen.reading.formats.arrow import in_one_piece, texts_of
from reportgen.reading.spelling import key, number_or_none, slug, tidied

SAMPLE_ROWS = 1000
BATCH_ROWS = 1 << 18
BATCH_CELLS = 1 << 21

# What a column should hold. A format may convert it at once, or hand it over as it is.
Content = Literal["numbers", "categories", "anything"]
# Both by the column's position. A batch holds Arrow arrays of one length.
Wanted = dict[int, Content]
Batch = dict[int, Any]


class BadCell(Exception):
    """Raised where only the row within a batch is known. The loop over the batches adds the rest."""

    def __init__(self, row: int, problem: str, column: str | None = None) -> None:
        self.row, self.problem, self.column = row, problem, column


def _row_number(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass
class Table:
    name: str
    header: Sequence[object]
    # The first values at a position, as text.
    head: Callable[[int], list[str]]
    batches: Callable[[Wanted], Iterator[Batch]]
    locate: Callable[[int], str] = _row_number
    # Files that people edit can end in a totals row; typed data cannot.
    hand_made: bool = False
    # A text file's numbers are text too. In any other format, text is meant as text.
    has_types: bool = True
    # What the codes 0, 1, 2 stand for in a column, where the file says.
    code_names: dict[str, list[str]] = field(default_factory=dict)
    # The lazy frame, where the rows are in Spark or DuckDB. The batches then hold only distinct values.
    engine: Any = None
    # A guess, and better too high than too low.
    expected_rows: int = 0
    _samples: dict[str, list[str]] = field(default_factory=dict, init=False)
    _values: dict[str, list[float | None]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        limits.check_columns(self.name, len(self.header))

    @cached_property
    def names(self) -> list[str]:
        return [tidied(str(name)) or unnamed(index) for index, name in enumerate(self.header)]

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each name's position."""
        return {name: index for index, name in enumerate(self.names)}

    def position(self, column: str) -> int:
        if self._uses[column] > 1:
            raise InputError(
                f"{self.name} has {self._uses[column]} columns named {quoted(column)}. Rename all but one."
            )
        if len(column) > limits.NAME_CHARACTERS:
            raise InputError(
                f"{self.name}: the column name {quoted(column)} is over {limits.NAME_CHARACTERS:,} characters."
            )
        return self.columns[column]

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.names)

    def sample(self, column: str) -> list[str]:
        if column not in self._samples:
            self._samples[column] = self.head(self.columns[column])
        return self._samples[column]

    def sample_keys(self, column: str) -> set[str]:
        return {key(text) for text in set(self.sample(column))} - vocabulary.MISSING

    def sample_values(self, column: str) -> list[float | None]:
        """Each of the sample's values as a number, if it is one."""
        if column not in self._values:
            try:
                self._values[column] = list(map(float, self.sample(column)))
            except ValueError:
                self._values[column] = list(map(number_or_none, self.sample(column)))
        return self._values[column]

    def sample_numbers(self, column: str) -> list[float] | None:
        """The sample's numbers, or None where it is not mostly numbers."""
        numbers = [value for value in self.sample_values(column) if value is not None and not math.isnan(value)]
        if len(numbers) > 0.5 * len(self.sample(column)):
            return numbers
        filled = sum(text.strip().casefold() not in vocabulary.MISSING_NUMBERS for text in self.sample(column))
        return numbers if len(numbers) > 0.5 * filled else None

    def lookup(self, wanted: str) -> str | None:
        """The column of that name, whatever its letter case and spaces."""
        if wanted in self.columns:
            return wanted
        for same in (key, slug):
            if len(matches := [name for name in self.columns if same(name) == same(wanted)]) == 1:
                return matches[0]
        return None

    def find(self, wanted: str, option: str) -> str:
        if column := self.lookup(wanted):
            return column
        raise InputError(f"{self.name} has no column {quoted(wanted)} for {option}. {suggestion(wanted, self.columns)}")

    def bad_cell(self, row: int, column: str, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.locate(row)}, column {quoted(column)}: {problem}")


def unnamed(position: int) -> str:
    return f"(column {position + 1})"


def is_unnamed(column: str) -> bool:
    return column.startswith("(column ")


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has no data rows. It needs a header and a row for each prediction.")


def batch_rows(wanted: Wanted) -> int:
    return min(BATCH_ROWS, BATCH_CELLS // len(wanted))


def in_memory(name: str, header: Sequence[object], rows: int, cut: Callable[[int, slice], Any]) -> Table:
    """A table whose columns are at hand. `cut` gives some rows of one of them as an Arrow array."""
    if not rows:
        raise no_rows(name)

    def batches(wanted: Wanted) -> Iterator[Batch]:
        size = batch_rows(wanted)
        for start in range(0, rows, size):
            yield {position: in_one_piece(cut(position, slice(start, start + size))) for position in wanted}

    return Table(
        name, header, lambda position: texts_of(cut(position, slice(SAMPLE_ROWS))), batches, expected_rows=rows
    )
