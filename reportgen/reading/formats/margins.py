"""What people put around the data: titles, blank rows, the header once more, and totals."""

from collections import Counter

from reportgen.errors import InputError
from reportgen.reading import vocabulary
from reportgen.reading.formats.arrow import texts_of
from reportgen.reading.formats.table import Batch
from reportgen.reading.spelling import number_or_none, slug
from reportgen.settings.options import Settings
from reportgen.support.text import clipped

LAYOUT_ROWS = 200
HEADER_WITHIN_ROWS = 50
TOTALS_WITHIN_ROWS = 20


def header_row(rows: list[list[str]], settings: Settings, name: str) -> int:
    """Among the first rows, the one that names most known columns; failing that, the first that is wide enough."""
    given = [settings.label, *settings.scores, settings.predicted, *settings.ids, settings.count, *settings.segment]
    slugs = frozenset(slug(column) for column in given if column)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise InputError(f"{name} is empty. It needs a header and a row for each prediction.")
    usual = Counter(count for count in reversed(filled) if count).most_common(1)[0][0]
    least = min(max(2, usual // 2), max(filled))
    wide = [index for index, count in enumerate(filled) if count >= least][:HEADER_WITHIN_ROWS]

    def likeness(index: int) -> int:
        if index == wide[0] or filled[index - 1] != filled[index]:
            return vocabulary.header_likeness(rows[index], slugs)
        # Among rows like it, "fraud" is a class; and beside a fraction, so is "target".
        names = [cell for cell in rows[index] if slug(cell) not in vocabulary.EVENTS - slugs]
        return 0 if _has_fractions(names) else vocabulary.header_likeness(names, slugs)

    best = max(wide, key=likeness)
    cells = [cell for cell in rows[best] if cell.strip()]
    all_numbers = all(number_or_none(cell) is not None for cell in cells)
    if not vocabulary.header_likeness(cells, slugs) and (all_numbers or _has_fractions(cells)):
        raise InputError(
            f"{name} seems to have no header: it starts with {clipped(', '.join(cells))}. "
            "Add a first line that names the columns, such as actual,score."
        )
    return best


def _has_fractions(cells: list[str]) -> bool:
    return any(number and number % 1 for number in map(number_or_none, cells))


def is_data(cells: list[str], header: list[str]) -> bool:
    """False for a blank row, and for the header where files were joined end to end."""
    if not any(map(str.strip, cells)):
        return False
    return any(bare(cell) != bare(name) for cell, name in zip(cells, header, strict=True))


def bare(cell: str) -> str:
    return cell.strip(' \t"\ufeff')


def totals_row(batch: Batch) -> int | None:
    """In a table's last batch, a row near the end that says "Total" in a column where nothing else does."""
    length = len(next(iter(batch.values())))
    start = max(length - TOTALS_WITHIN_ROWS, 0)
    tails = {position: texts_of(array[start:]) for position, array in batch.items()}
    for position, tail in tails.items():
        marked = [index for index, text in enumerate(tail) if says_total(text)]
        if marked and sum(map(says_total, texts_of(batch[position][-50 * TOTALS_WITHIN_ROWS :]))) == 1:
            # Only notes may follow: a row with two filled cells could be a prediction.
            after = zip(*(texts[marked[0] + 1 :] for texts in tails.values()), strict=True)
            if all(sum(bool(cell.strip()) for cell in row) <= 1 for row in after):
                return start + marked[0]
    return None


def says_total(text: str) -> bool:
    return len(text) < 30 and slug(text) in vocabulary.TOTALS
