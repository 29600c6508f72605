"""What people put around the data: titles, blank rows, the header once more, and totals."""

import math
from collections import Counter
from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.reading import vocabulary
from reportgen.reading.formats.arrow import texts_of
from reportgen.reading.formats.table import SAMPLE_ROWS, Batch, Table
from reportgen.reading.spelling import number_or_none, slug
from reportgen.settings.options import Settings
from reportgen.support.text import clipped

LAYOUT_ROWS = 200
HEADER_WITHIN_ROWS = 50
TOTALS_WITHIN_ROWS = 20
# What rounding may do to a sum or a mean.
ROUNDING = 0.02


def header_row(rows: list[list[str]], settings: Settings, name: str) -> int:
    """Among the first rows, the one that names most known columns; failing that, the first that is wide enough."""
    given = [settings.label, *settings.scores, *settings.predictions, *settings.ids, settings.count, *settings.segment]
    slugs = frozenset(slug(column) for column in given if column)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise InputError(f"{name} is empty. It needs a header and a row for each prediction.")
    usual = Counter(count for count in reversed(filled) if count).most_common(1)[0][0]
    least = min(max(2, usual // 2), max(filled))
    wide = [index for index, count in enumerate(filled) if count >= least][:HEADER_WITHIN_ROWS]

    below = [rows[index] for index in wide[len(wide) // 2 :]]

    def likeness(index: int) -> int:
        if index > wide[0] and _is_a_row_of_data(rows[index], rows[:index], below):
            return 0
        # Among rows like it, "fraud" is a class.
        is_set_apart = index == wide[0] or filled[index - 1] != filled[index]
        names = [cell for cell in rows[index] if is_set_apart or slug(cell) not in vocabulary.EVENTS - slugs]
        return vocabulary.header_likeness(names, slugs)

    best = max(wide, key=likeness)
    cells = [cell for cell in rows[best] if cell.strip()]
    all_numbers = all(map(_is_number, cells))
    if not vocabulary.header_likeness(cells, slugs) and (all_numbers or _has_fractions(cells)):
        raise InputError(
            f"{name} seems to have no header: it starts with {clipped(', '.join(cells))}. "
            "Add a first line that names the columns, such as actual,score."
        )
    return best


def _is_a_row_of_data(row: list[str], above: list[list[str]], below: list[list[str]]) -> bool:
    """Whatever it reads: it has numbers where the rows below do, under a row that names those; or values as they do."""
    others = [each for each in below if len(each) == len(row) and each != row]
    columns = list(zip(*others, strict=True))
    numeric = [at for at, cells in enumerate(columns) if _are_numbers(cells) and any(map(_is_number, cells))]
    if not numeric:
        return any(cell.strip() and cell in cells for cell, cells in zip(row, columns, strict=False))

    def names_them(earlier: list[str]) -> bool:
        # R and pandas leave the first column without a name.
        names = [""] * (len(row) - len(earlier)) + earlier
        named = [not _are_numbers([names[at]]) for at in numeric if at]
        return len(earlier) >= len(row) - 1 and all(named) and sum(map(bool, earlier)) > 1

    return _are_numbers([row[at] for at in numeric]) and (_has_fractions(row) or any(map(names_them, above)))


def _is_number(cell: str) -> bool:
    return number_or_none(cell) is not None


def _are_numbers(cells: Sequence[str]) -> bool:
    return all(_is_number(cell) or cell.strip().casefold() in vocabulary.MISSING_NUMBERS for cell in cells)


def _has_fractions(cells: list[str]) -> bool:
    return any(number and number % 1 for number in map(number_or_none, cells))


def is_data(cells: list[str], header: list[str]) -> bool:
    """False for a blank row, and for the header where files were joined end to end."""
    if not any(map(str.strip, cells)):
        return False
    return any(bare(cell) != bare(name) for cell, name in zip(cells, header, strict=True))


def bare(cell: str) -> str:
    return cell.strip(' \t"\ufeff')


def totals_row(batch: Batch, table: Table, rows_before: int) -> int | None:
    """In a table's last batch, a row near the end that says "Total", and that can be no case of that name."""
    length = len(next(iter(batch.values())))
    start = max(length - TOTALS_WITHIN_ROWS, 0)
    tails = [texts_of(array[start:]) for array in batch.values()]
    for row in sorted({start + index for tail in tails for index, text in enumerate(tail) if says_total(text)}):
        # Only notes may follow: a row with two filled cells could be a prediction.
        after = zip(*(tail[row - start + 1 :] for tail in tails), strict=True)
        if any(sum(bool(cell.strip()) for cell in cells) > 1 for cells in after):
            continue
        cells = [tail[row - start] for tail in tails]
        above = [texts_of(array[max(row - SAMPLE_ROWS, 0) : row]) for array in batch.values()]
        if rows_before:
            above = [[*table.head(at)[:-1], *texts] for at, texts in zip(batch, above, strict=True)]
        is_all_above = not rows_before and row <= SAMPLE_ROWS
        if any(says_total(cell) and any(map(says_total, texts)) for cell, texts in zip(cells, above, strict=True)):
            continue
        if all(says_total(cell) or not cell.strip() for cell in cells) or any(
            _is_no_value_of(cell, texts, is_all_above) for cell, texts in zip(cells, above, strict=True)
        ):
            return row
    return None


def _is_no_value_of(cell: str, column: list[str], is_whole_column: bool) -> bool:
    """It is the word among numbers, the mean of zeros and ones, or the sum."""
    numbers = [number for number in map(number_or_none, column) if number is not None and math.isfinite(number)]
    if len(numbers) < 2 or not _are_numbers(column):
        return False
    value, total = number_or_none(cell), sum(numbers)
    if value is None:
        return says_total(cell)
    if set(numbers) <= {0, 1} and 0 < value < 1:
        return True
    is_the_sum = math.isclose(value, total, rel_tol=ROUNDING) or (not is_whole_column and value > total / 2 > 0)
    return is_the_sum and not min(numbers) <= value <= max(numbers)


def says_total(text: str) -> bool:
    return len(text) < 30 and slug(text) in vocabulary.TOTALS
