"""Which rows are for training, validation and test."""

from reportgen.errors import InputError, listed, quoted
from reportgen.reading import vocabulary
from reportgen.reading.cells import Categories
from reportgen.reading.roles import flagged_part
from reportgen.stats.arrays import Booleans

# With more values than this and no word that we know, the column numbers the folds of a cross-validation.
MOST_PARTS = 3


def parts_of(name: str, column: str | None, values: Categories | None, named: bool) -> dict[str, Booleans]:
    if column is None or values is None:
        return {}
    present = {key: text for key, text in values.present().items() if key not in vocabulary.MISSING}
    part_of = {key: vocabulary.part_named(text) for key, text in present.items()}
    marked = flagged_part(column) if vocabulary.are_conventional(set(present)) else None
    if marked:
        if not named and len(vocabulary.words(column)) == 1 and len(present) > 1:
            raise InputError(
                f"{name}: does {quoted(column)} mark the {marked} rows? If so, pass --split {quoted(column)}. "
                "If not, pass --split none."
            )
        other = "test" if marked == "train" else "train"
        part_of = {key: marked if vocabulary.polarity(key) else other for key in present}
    unknown = [present[key] for key, part in part_of.items() if part is None]
    # Under another name, a column that only says "valid", or "test" and "control", is about something else.
    split_like = marked or vocabulary.slug(column) in vocabulary.SPLITS | vocabulary.MAYBE_SPLITS
    if not (named or split_like) and len(set(part_of.values()) - {None}) < 2:
        return {}
    if not named and len(unknown) == len(present) and not 1 < len(present) <= MOST_PARTS:
        return {}
    if unknown or not present:
        raise InputError(
            f"{name}: {quoted(column)} should say which rows were used for training, but holds "
            f"{listed(sorted(unknown)) or 'nothing'}. Use the values train, validation and test, "
            "or pass --split none to evaluate all rows together."
        )
    if not named and not marked and len(tests := sorted(present[key] for key in present if part_of[key] == "test")) > 1:
        raise InputError(
            f"{name}: {quoted(column)} marks several held-out sets: {listed(tests)}. Keep the rows of one, or pass "
            f"--split {quoted(column)} to pool them, with --segment {quoted(column)} to see each."
        )
    return {
        part: values.among({key for key in part_of if part_of[key] == part})
        for part in vocabulary.PARTS
        if part in part_of.values()
    }
