"""Which rows are for training, validation and test."""

from reportgen.errors import InputError, listed, quoted
from reportgen.reading import vocabulary
from reportgen.reading.columns.roles import only
from reportgen.reading.formats.table import Table
from reportgen.reading.spelling import slug, words
from reportgen.reading.values.categories import Categories

# With more values than this and no word that we know, the column numbers the folds of a cross-validation.
MOST_PARTS = 3
MOST_SPELLINGS = 20
# As a yes/no column's name, these are about something else as often as not.
_VAGUE = ("fit", "dev", "valid", "val", "held", "hold", "eval", "evaluation")


def find_split(table: Table, columns: list[str]) -> str | None:
    candidates = [column for column in columns if _may_split(table, column)]
    return only(table, candidates, "the mark of training and test rows", "--split (or pass --split none)")


def _may_split(table: Table, column: str) -> bool:
    if slug(column) in vocabulary.SPLITS:
        return True
    if _flagged_part(column):
        return vocabulary.are_conventional(table.sample_keys(column))
    values = set(table.sample(column))
    if len(values) > MOST_SPELLINGS or not any(map(vocabulary.part_named, values)):
        return False
    parts = {vocabulary.part_named(value) for value in table.sample_keys(column)}
    return None not in parts or len(parts) > 2 or slug(column) in vocabulary.MAYBE_SPLITS


def _flagged_part(column: str) -> str | None:
    """The part that a yes/no column such as `is_train` marks."""
    rest = [word for word in words(column) if word not in ("is", "in", "set", "flag", "out")]
    return vocabulary.part_named(rest[0]) if len(rest) == 1 and rest[0] not in _VAGUE else None


def numbers_folds(column: str, values: Categories) -> bool:
    return slug(column) in vocabulary.SPLITS and len(values.keys) > MOST_PARTS


def parts_of(name: str, column: str, values: Categories, named: bool) -> Categories | None:
    """With the keys train, validation and test; None where the column turns out to be about something else."""
    present = {key: text for key, text in values.present().items() if key not in vocabulary.MISSING}
    part_of = {key: vocabulary.part_named(text) for key, text in present.items()}
    marked = _flagged_part(column) if vocabulary.are_conventional(present) else None
    if marked:
        if not named and len(words(column)) == 1 and len(present) > 1:
            raise InputError(
                f"{name}: does {quoted(column)} mark the {marked} rows? If so, pass --split {quoted(column)}. "
                "If not, pass --split none."
            )
        other = "test" if marked == "train" else "train"
        part_of = {key: marked if vocabulary.polarity(key) else other for key in present}
    unknown = [present[key] for key, part in part_of.items() if part is None]
    # Under another name, a column that only says "valid", or "test" and "control", is about something else.
    split_like = marked or slug(column) in vocabulary.SPLITS | vocabulary.MAYBE_SPLITS
    if not (named or split_like) and len(set(part_of.values()) - {None}) < 2:
        return None
    if not named and len(unknown) == len(present) and not 1 < len(present) <= MOST_PARTS:
        return None
    if unknown or not present:
        raise InputError(
            f"{name}: {quoted(column)} should say which rows were used for training, but holds "
            f"{listed(sorted(unknown)) or 'nothing'}. Use the values train, validation and test, "
            "or pass --split none to evaluate all rows together."
        )
    tests = sorted(present[key] for key in present if part_of[key] == "test")
    if not named and not marked and len(tests) > 1:
        raise InputError(
            f"{name}: {quoted(column)} marks several held-out sets: {listed(tests)}. Keep the rows of one, or pass "
            f"--split {quoted(column)} to pool them, with --segment {quoted(column)} to see each."
        )
    return values.renamed({key: part_of.get(key) or "" for key in values.keys})
