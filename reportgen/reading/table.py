"""What every format is turned into: named columns that can be sampled, and read in batches."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from reportgen.errors import InputError, quoted, suggestion
from reportgen.reading import limits, vocabulary
from reportgen.reading.cells import as_text, number_or_none
from reportgen.settings.options import Settings
from reportgen.support.text import clipped

if TYPE_CHECKING:
    from reportgen.reading.engines import Engine

SAMPLE_ROWS = 1000
BATCH_ROWS = 1 << 18
HEADER_WITHIN_ROWS = 50

# Arrow arrays of one length, one for each column position asked for.
Batch = list[Any]


def _row_number(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass
class Table:
    name: str
    header: Sequence[object]
    head: Callable[[int], Any]
    batches: Callable[[list[int]], Iterator[Batch]]
    locate: Callable[[int], str] = _row_number
    # Files that people edit can have blank rows and a totals row; typed data cannot.
    hand_made: bool = False
    engine: "Engine | None" = None
    _samples: dict[str, list[str]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        limits.check_columns(self.name, len(self.header))

    @cached_property
    def _names(self) -> list[str]:
        return [vocabulary.tidied(str(name)) or f"(column {index + 1})" for index, name in enumerate(self.header)]

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each name's position."""
        return {name: index for index, name in enumerate(self._names)}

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
        return Counter(self._names)

    def sample(self, column: str) -> list[str]:
        """The column's first values, as text."""
        if column not in self._samples:
            self._samples[column] = as_text(self.head(self.columns[column]))
        return self._samples[column]

    def sample_keys(self, column: str) -> set[str]:
        return {vocabulary.key(text) for text in set(self.sample(column))} - vocabulary.MISSING

    def sample_numbers(self, column: str) -> list[float] | None:
        """The sample's numbers, or None where it is not mostly numbers."""
        present = [text for text in self.sample(column) if text.strip().casefold() not in vocabulary.MISSING_NUMBERS]
        numbers = [number for number in map(number_or_none, present) if number is not None]
        return numbers if len(numbers) > 0.5 * len(present) else None

    def lookup(self, wanted: str) -> str | None:
        """The column of that name, whatever its letter case and spaces."""
        if wanted in self.columns:
            return wanted
        for same in (vocabulary.key, vocabulary.slug):
            if len(matches := [name for name in self.columns if same(name) == same(wanted)]) == 1:
                return matches[0]
        return None

    def find(self, wanted: str, option: str) -> str:
        if column := self.lookup(wanted):
            return column
        raise InputError(f"{self.name} has no column {quoted(wanted)} for {option}. {suggestion(wanted, self.columns)}")

    def bad_cell(self, row: int, column: str, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.locate(row)}, column {quoted(column)}: {problem}")


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has no data rows. It needs a header and a row for each prediction.")


def from_columns(name: str, header: Sequence[object], column: Callable[[int], Any], **more: Any) -> Table:
    """A table over whole Arrow columns, each made only when it is first needed."""

    def batches(positions: list[int]) -> Iterator[Batch]:
        table = pa.table([column(position) for position in positions], names=[str(p) for p in positions])
        return (batch.columns for batch in table.to_batches(BATCH_ROWS))

    head = more.pop("head", lambda position: column(position)[:SAMPLE_ROWS])
    return Table(name, header, head, batches, **more)


def header_row(rows: list[list[str]], settings: Settings, name: str) -> int:
    """Among the first rows, the one that names most known columns; failing that, the first that is wide enough."""
    given = [settings.label, *settings.scores, settings.predicted, *settings.ids, settings.count, *settings.segment]
    slugs = frozenset(vocabulary.slug(column) for column in given if column)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise InputError(f"{name} is empty. It needs a header and a row for each prediction.")
    usual = Counter(count for count in reversed(filled) if count).most_common(1)[0][0]
    least = min(max(2, usual // 2), max(filled))
    wide = [index for index, count in enumerate(filled) if count >= least]
    best = max(wide[:HEADER_WITHIN_ROWS], key=lambda index: vocabulary.header_likeness(rows[index], slugs))
    cells = [cell for cell in rows[best] if cell.strip()]
    numbers = [number_or_none(cell) for cell in cells]
    if not vocabulary.header_likeness(cells, slugs) and (None not in numbers or any(n and n % 1 for n in numbers)):
        raise InputError(
            f"{name} seems to have no header: it starts with {clipped(', '.join(cells))}. "
            "Add a first line that names the columns, such as actual,score."
        )
    return best
