"""The columns that say which case a row is, and when, in which fold and by which model it was scored."""

import re
from collections.abc import Collection

from reportgen.errors import InputError, quoted
from reportgen.reading import vocabulary
from reportgen.reading.columns.layouts import Layout
from reportgen.reading.columns.roles import IdKind, not_found, only
from reportgen.reading.formats.table import Table, is_unnamed
from reportgen.reading.spelling import number_or_none, slug, words
from reportgen.reading.values.dates import are_dates

# With more values than this in the first rows, a column is no tuning setting.
MOST_SETTINGS = 200
_NUMBERED = re.compile(r"\D\d|\d\d")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_NOT_CASES = vocabulary.OUTCOME_AFFIXES | vocabulary.PREDICTION_AFFIXES | {"class"}


def names_a_person(column: str) -> bool:
    """Or an account: `patient`, `customer_id`, `accountNumber`, `userid`."""
    parts = words(column)
    if len(parts) == 1:
        return parts[0] in vocabulary.PEOPLE or parts[0].removesuffix("id") in vocabulary.PEOPLE
    ends = set(parts[-2:])
    return bool(ends & vocabulary.PEOPLE and ends & vocabulary.PERSON_ID_WORDS)


def _is_called_an_id(column: str) -> bool:
    parts, name = words(column), slug(column)
    if name in vocabulary.FOLDS | vocabulary.REPEATS | vocabulary.MODELS or _NOT_CASES & set(parts):
        return False
    return bool(vocabulary.ID_WORDS & set(parts[-1:])) or (names_a_person(column) and name not in vocabulary.PEOPLE)


def _starts_unique(table: Table, column: str) -> bool:
    filled = [text for text in table.sample(column) if text.strip()]
    return len(set(filled)) == len(filled) > 0


def find_id(table: Table, free: list[str], layout: Layout) -> tuple[str | None, IdKind]:
    if plain := [column for column in free if column == layout.id] or [each for each in free if slug(each) == "id"]:
        return plain[0], "case"
    called = [column for column in free if _is_called_an_id(column)]
    unique = [column for column in called if _starts_unique(table, column)]
    # Of an order's and its customer's id, the first is the row's.
    for candidates in (
        unique,
        [each for each in unique if not names_a_person(each)],
        list(filter(names_a_person, called)),
    ):
        if len(candidates) == 1:
            return candidates[0], "case"
    return called[0] if len(called) == 1 else None, "kind"


def required_id(table: Table, free: list[str], layout: Layout) -> str:
    plain = [column for column in free if column == layout.id or slug(column) == "id"]
    if found := only(table, plain[:1] or list(filter(_is_called_an_id, free)), "the id", "id"):
        return found
    advice = "Files are joined on an id, never by position: name it with --id."
    raise not_found(table, "the id", advice, "id", lambda each: _starts_unique(table, each) + names_a_person(each))


def find_row_numbers(table: Table, free: list[str]) -> str | None:
    """The index that pandas writes, which names the cases where frames were stacked."""
    called = [column for column in free if slug(column) in vocabulary.ROW_NUMBERS]
    return next((column for column in called if all(map(str.isdecimal, table.sample(column)))), None)


def check_not_an_id(table: Table, segment: str, ids: Collection[str]) -> None:
    """A segment of one person's rows would show that person's outcomes."""
    is_the_id = list(ids) == [segment] or slug(segment) == "id"
    if is_the_id or (_is_called_an_id(segment) and (names_a_person(segment) or _starts_unique(table, segment))):
        raise _shows_individuals(table, segment)


def _is_personal(column: str) -> bool:
    parts = words(column)
    is_a_detail = any("_".join(parts[start:]) in vocabulary.PERSONAL_DETAILS for start in range(len(parts)))
    is_a_name = parts == ("name",) or (parts[-1:] == ("name",) and bool(vocabulary.PEOPLE & set(parts[-2:])))
    return names_a_person(column) or is_a_detail or is_a_name


def names_someone(column: str) -> bool:
    """Or any one case or thing, as an id does."""
    return _is_personal(column) or _is_called_an_id(column)


def check_not_people(table: Table, segment: str, names: list[str] | None) -> None:
    """`names` are its values; None for measurements. A `student` or `email` of yes and no is a kind of case."""
    is_two_kinds = names is not None and len(names) <= 2 and not any(_NUMBERED.search(name) for name in names)
    if _is_personal(segment) and not is_two_kinds:
        raise _shows_individuals(
            table, segment, f"If it does hold kinds, rename it, such as to {quoted(segment + '_type')}. "
        )
    if names and any(map(_ADDRESS.fullmatch, names)):
        raise _shows_individuals(table, segment)


def _shows_individuals(table: Table, segment: str, otherwise: str = "") -> InputError:
    return InputError(
        f"{table.name}: {quoted(segment)} identifies cases or people, so as a segment it would show individuals. "
        f"Use a column of kinds, such as a region. {otherwise}"
        f"For rows that belong together, pass --group {quoted(segment)}."
    )


def find_by_name(free: list[str], names: frozenset[str], by_layout: str | None) -> str | None:
    return by_layout if by_layout in free else next((column for column in free if slug(column) in names), None)


def find_model_columns(table: Table, free: list[str], layout: Layout) -> tuple[str, ...]:
    settings = [
        column
        for column in layout.models
        if column in free and not is_unnamed(column) and len(set(table.sample(column))) <= MOST_SETTINGS
    ]
    return tuple(settings or [column for column in free if slug(column) in vocabulary.MODELS])


def time_columns(table: Table, columns: list[str]) -> list[str]:
    """Those that hold dates and are named like the time of scoring."""

    def is_called_so(column: str) -> bool:
        parts = set(words(column))
        is_a_time = parts & vocabulary.TIME_WORDS or (len(parts) > 1 and parts & {"on", "at", "of"}) or "asof" in parts
        return bool(is_a_time) and parts <= vocabulary.TIME_WORDS | vocabulary.SCORING_WORDS

    return [column for column in columns if is_called_so(column) and are_dates(table.sample(column))]


def required_time(table: Table, columns: list[str], reason: str) -> str:
    if found := only(table, time_columns(table, columns), "the time of scoring", "time"):
        return found
    advice = f"{reason} needs it: name it with --time."
    raise not_found(table, "when each case was scored", advice, "time", lambda column: are_dates(table.sample(column)))


def check_for_counts(table: Table, free: list[str], has_id: bool) -> None:
    """A table of counts read as rows would be wrong in every figure."""
    free = [column for column in free if not is_unnamed(column)]
    if len(free) > 4 or has_id or any("id" in words(column) for column in free):
        return
    for column in free:
        numbers = [number_or_none(text) for text in table.sample(column)] if slug(column) in vocabulary.COUNTS else []
        row_numbers = numbers in (list(range(len(numbers))), list(range(1, len(numbers) + 1))) and len(numbers) > 2
        if set(numbers) - {1, None} and not row_numbers:
            raise InputError(
                f"{table.name}: does each row stand for as many cases as {quoted(column)} says? "
                f"If so, pass --count {quoted(column)}. If each row is one case, pass --count none."
            )
