"""Settles the classes, and which is positive, from names alone: never from the scores."""

import re
from dataclasses import dataclass

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.reading import vocabulary
from reportgen.reading.cells import number_or_none
from reportgen.reading.sheet import Sheet
from reportgen.reading.vocabulary import are_conventional, key, polarity

# Whole numbers this varied, with so few rows each, are amounts and not classes.
AMOUNTS_FROM_VALUES = 20
AMOUNTS_UNDER_ROWS_EACH = 2


@dataclass(frozen=True)
class Task:
    """`classes` maps keys to names, in order. `positive` is a key, or None for a multiclass report."""

    classes: dict[str, str]
    positive: str | None
    positive_name: str | None = None

    @property
    def conventional(self) -> bool:
        return self.positive is not None and are_conventional({*self.classes, self.positive})

    def is_positive(self, class_key: str) -> bool:
        if self.conventional and polarity(class_key) is not None:
            return polarity(class_key) == polarity(str(self.positive))
        return class_key == self.positive

    def knows(self, class_key: str) -> bool:
        return (
            class_key in self.classes
            or class_key == self.positive
            or (self.conventional and polarity(class_key) is not None)
        )


def natural_order(text: str) -> list[tuple[float, str]]:
    if (number := number_or_none(text)) is not None and number == number:
        return [(number, text)]
    return [
        (int(part), "") if part.isdecimal() else (float("inf"), part)
        for part in re.split(r"(\d{1,18})", text.casefold())
        if part
    ]


def settle(sheet: Sheet, positive: str | None) -> Task:
    observed = sheet.outcome.take(sheet.usable).present()
    classes = _all_classes(sheet, observed)
    if positive is not None:
        return _named(sheet, classes, observed, positive)
    if are_conventional(set(classes)):
        return _conventional(classes)
    numeric = all(number_or_none(each) is not None for each in classes)
    if (
        numeric
        and len(observed) > max(AMOUNTS_FROM_VALUES, sheet.usable.sum() / AMOUNTS_UNDER_ROWS_EACH)
        and not sheet.roles.class_scores
        and not sheet.roles.count
    ):
        raise InputError(
            f"{sheet.name}: nearly every row has its own number in {quoted(sheet.label)}. reportgen evaluates "
            "classifiers, not regression. If the classes are in another column, name it with --label."
        )
    names = listed(classes.values())
    if len(classes) <= 2:
        raise InputError(
            f"{sheet.name}: which outcome does the model look for? {quoted(sheet.label)} holds {names}. "
            "Name it with --positive."
        )
    if not (len(sheet.roles.class_scores) > 1 or (sheet.roles.predicted and not are_conventional(_predicted(sheet)))):
        raise InputError(
            f"{sheet.name}: {quoted(sheet.label)} holds {len(classes):,} classes ({names}), but there is one score. "
            "Correct stray values, name the class that is scored with --positive, or add a probability column for "
            "each class. Regression is not supported."
        )
    return Task(classes, None)


def _predicted(sheet: Sheet) -> set[str]:
    return set(sheet.columns.categories["predicted"].take(sheet.usable).present()) - vocabulary.MISSING


def _all_classes(sheet: Sheet, observed: dict[str, str]) -> dict[str, str]:
    """Those that occur, and those that only the model knows."""
    more = {key(name): name for name in sheet.roles.class_scores}
    if not more and sheet.roles.predicted and (sheet.roles.score is None or len(observed) > 2):
        more = sheet.columns.categories["predicted"].take(sheet.usable).present()
        more = {each: name for each, name in more.items() if each not in vocabulary.MISSING}
        strangers = sorted(more.keys() - observed.keys(), key=natural_order)
        unrelated = len(observed) > 1 and not more.keys() & observed.keys()
        if (
            not are_conventional({*observed, *more})
            and strangers
            and (unrelated or (are_conventional(set(observed)) and len(observed) > 1))
        ):
            raise InputError(
                f"{sheet.name}: {quoted(sheet.roles.predicted)} holds {listed(more[each] for each in strangers)}, "
                "but the "
                f"outcomes are {listed(observed.values())}. Use the same names in both. If these are scores, "
                "pass --score."
            )
    if are_conventional({*observed, *more}):
        more = {each: name for each, name in more.items() if polarity(each) not in map(polarity, observed)}
    classes = more | observed
    return {each: classes[each] for each in sorted(classes, key=natural_order)}


def _conventional(classes: dict[str, str], wanted: bool = True) -> Task:
    members = [each for each in classes if polarity(each) == wanted]
    if members:
        return Task(classes, members[0], classes[members[0]])
    lone = next(iter(classes))
    name = {"0": "1", "-1": "1", "1": "0", "false": "true", "true": "false"}.get(lone, "yes" if wanted else "no")
    return Task(classes, name, name)


def _named(sheet: Sheet, classes: dict[str, str], observed: dict[str, str], positive: str) -> Task:
    wanted = key(positive)
    if wanted in classes:
        return Task(classes, wanted, classes[wanted])
    if are_conventional({*classes, wanted}):
        return _conventional(classes, bool(polarity(wanted)))
    if len(classes) == 1 and wanted and not are_conventional(set(observed)):
        return Task(classes, wanted, vocabulary.tidied(positive))
    raise InputError(
        f"{sheet.name}: --positive {quoted(positive)} is not in {quoted(sheet.label)}. "
        f"{suggestion(positive, classes.values())}"
    )
