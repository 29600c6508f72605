"""Settles the classes, and which is positive, from names alone: never from the scores."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.reading import limits, vocabulary
from reportgen.reading.loading.model import Model
from reportgen.reading.spelling import key, natural_order, number_or_none, tidied
from reportgen.reading.values.categories import Categories
from reportgen.reading.vocabulary import are_conventional, polarity
from reportgen.settings.options import Settings

# Whole numbers this varied, with so few rows each, are amounts and not classes.
AMOUNTS_FROM_VALUES = 20
AMOUNTS_UNDER_ROWS_EACH = 2
# More words than this that are predicted and never true are a language model's inventions, unless there are as many
# true classes.
MOST_UNSEEN_CLASSES = 5
MOST_QUOTED = 3


@dataclass(frozen=True)
class Task:
    """`classes` maps keys to names, in order. `positive` is a key, or None for a multiclass report."""

    classes: dict[str, str]
    positive: str | None
    positive_name: str | None = None

    @property
    def conventional(self) -> bool:
        return self.positive is not None and are_conventional({*self.classes, self.positive})

    @property
    def is_one_against_rest(self) -> bool:
        return self.positive is not None and len(self.classes) > 2 and not self.conventional

    def is_positive(self, class_key: str) -> bool:
        if self.conventional and polarity(class_key) is not None:
            return polarity(class_key) == polarity(str(self.positive))
        return class_key == self.positive

    def position(self, class_key: str) -> int:
        """Among the classes, under any of its spellings."""
        same = (
            each == class_key or (self.conventional and polarity(each) == polarity(class_key)) for each in self.classes
        )
        return next((index for index, is_same in enumerate(same) if is_same), len(self.classes))

    def knows(self, class_key: str) -> bool:
        return (
            class_key in self.classes
            or class_key == self.positive
            or (self.conventional and polarity(class_key) is not None)
        )


def settle(models: list[Model], settings: Settings) -> Task:
    first = models[0]
    observed = {each: name for model in reversed(models) for each, name in model.observed.items()}
    unseen = {each: name for model in models for each, name in _known_to(model, observed, settings).items()}
    if are_conventional({*observed, *unseen}):
        unseen = {each: name for each, name in unseen.items() if polarity(each) not in map(polarity, observed)}
    every = unseen | observed
    classes = {each: every[each] for each in sorted(every, key=natural_order)}
    if settings.positive is not None:
        return _named(first, classes, settings.positive, settings.classes)
    if are_conventional(classes):
        return _conventional(classes)
    if len(settings.classes) == 2 and first.origin.has_named_codes:
        return _named(first, classes, settings.classes[1], ())
    _check_not_amounts(first, classes, observed)
    name, label, names = first.origin.name, quoted(first.origin.label), listed(classes.values())
    if len(classes) <= 2:
        raise InputError(
            f"{name}: which outcome does the model look for? {label} holds {names}. Name it with --positive."
        )
    for model in models:
        if not _tells_many_classes_apart(model, classes):
            raise InputError(
                f"{model.origin.name}: {label} holds {len(classes):,} classes ({names}), but there is one score. "
                "Name the predicted classes with --predicted, or the class that is scored with --positive; or add a "
                "probability column for each class, or correct stray values. Regression is not supported."
            )
    return Task(classes, None)


def _tells_many_classes_apart(model: Model, classes: Collection[str]) -> bool:
    """A model that only ever says yes or no does not. One that says 0 or 1 may just be poor at class 2."""
    outputs = model.outputs
    if len(outputs.classes) > 1 or outputs.predicted is None:
        return len(outputs.classes) > 1
    may_be_poor = outputs.score is None and vocabulary.are_codes(classes, len(classes))
    return may_be_poor or not are_conventional(outputs.predicted.present(model.complete))


def _check_not_amounts(model: Model, classes: dict[str, str], observed: dict[str, str]) -> None:
    if model.outputs.classes or model.cases.count is not None or any(number_or_none(each) is None for each in classes):
        return
    if len(observed) > max(AMOUNTS_FROM_VALUES, np.count_nonzero(model.complete) / AMOUNTS_UNDER_ROWS_EACH):
        raise InputError(
            f"{model.origin.name}: nearly every row has its own number in {quoted(model.origin.label)}. reportgen "
            "evaluates classifiers, not regression. If the classes are in another column, name it with --label."
        )


def _known_to(model: Model, observed: dict[str, str], settings: Settings) -> dict[str, str]:
    """The classes that the model scores or predicts, whether or not they occur."""
    outputs = model.outputs
    if outputs.classes or outputs.predicted is None:
        return {key(name): name for name in outputs.classes}
    if outputs.score is not None and len(observed) <= 2:
        return {}
    predicted = outputs.predicted.present(model.complete)
    strangers = {each: name for each, name in predicted.items() if each not in observed}
    if are_conventional({*observed, *strangers}) or not strangers:
        return strangers
    if len(observed) > 1 and mostly_strangers(model, [each for each in strangers if not _is_a_synonym(each, observed)]):
        if outputs.score is None or settings.positive is None:
            raise spellings_differ(model, observed.values())
        return {}
    if settings.classes:
        return {each: name for each, name in strangers.items() if each in map(key, settings.classes)}
    return {each: strangers[each] for each in _like_the_classes(strangers, observed)}


def _is_a_synonym(stranger: str, observed: Collection[str]) -> bool:
    return are_conventional({stranger, *observed})


def mostly_strangers(model: Model, strangers: Collection[str]) -> bool:
    assert model.outputs.predicted
    rows = model.outputs.predicted.among(set(strangers)) & model.complete
    return model.cases.number_of(rows) > model.cases.number_of(model.complete) / 2


def commonest(values: Categories) -> list[str]:
    tally = np.bincount(values.codes[values.codes >= 0], minlength=len(values.names))
    return [values.names[code] for code in np.argsort(-tally, kind="stable")[:MOST_QUOTED] if tally[code]]


def spellings_differ(model: Model, outcomes: Collection[str]) -> InputError:
    predicted = model.outputs.predicted
    assert predicted
    return InputError(
        f"{model.origin.name}: most of {quoted(model.outputs.columns.predicted)} matches no outcome. It holds values "
        f"such as {listed(commonest(predicted))}, and the outcomes are {listed(sorted(outcomes))}. "
        "Use the same names in both, or name the codes 0, 1, 2 with --classes. If these are scores, pass --score."
    )


def _like_the_classes(strangers: Collection[str], observed: Collection[str]) -> list[str]:
    """The predicted values that are classes which merely never occur. The others are answers that are no class."""
    numbers = [number_or_none(each) for each in observed]
    if known := [number for number in numbers if number is not None and None not in numbers]:
        low, high = min(0, *known), 2 * max(known) + 2
        alike = [each for each in strangers if re.fullmatch(r"-?\d{1,18}", each) and low <= int(each) <= high]
        return alike[: limits.CLASSES]
    if are_conventional(observed):
        return [each for each in strangers if each == "neutral" or _is_a_synonym(each, observed)]
    most_words, longest = max(len(each.split()) for each in observed), max(map(len, observed))
    marks = {mark for each in observed for mark in re.findall(r"[^\w ]", each)}
    has_digits = any(re.search(r"\d", each) for each in observed)
    alike = [
        each
        for each in strangers
        if len(each.split()) <= most_words + (most_words > 1)
        and len(each) <= 2 * longest + 6
        and set(re.findall(r"[^\w ]", each)) <= marks
        and (has_digits or not re.search(r"\d", each))
        and vocabulary.NON_ANSWERS.isdisjoint(each.replace("_", " ").split())
    ]
    return alike if len(alike) <= max(MOST_UNSEEN_CLASSES, len(observed)) else []


def _conventional(classes: dict[str, str], wanted: bool = True) -> Task:
    members = [each for each in classes if polarity(each) == wanted]
    if members:
        return Task(classes, members[0], classes[members[0]])
    lone = next(iter(classes))
    name = {"0": "1", "-1": "1", "1": "0", "false": "true", "true": "false"}.get(lone, "yes" if wanted else "no")
    return Task(classes, name, name)


def _named(model: Model, classes: dict[str, str], positive: str, stated: tuple[str, ...]) -> Task:
    wanted = key(positive)
    if model.origin.has_named_codes and vocabulary.are_codes([wanted], len(stated)) and wanted not in classes:
        return _named(model, classes, stated[int(wanted)], ())
    if wanted in classes:
        return Task(classes, wanted, classes[wanted])
    if are_conventional({*classes, wanted}):
        return _conventional(classes, bool(polarity(wanted)))
    if len(classes) == 1 and wanted and not are_conventional(model.observed):
        return Task(classes, wanted, tidied(positive))
    raise InputError(
        f"{model.origin.name}: --positive {quoted(positive)} is not in {quoted(model.origin.label)}. "
        f"{suggestion(positive, classes.values())}"
    )
