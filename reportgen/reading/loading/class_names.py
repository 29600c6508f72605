"""Brings the outcomes, the predicted classes and the classes of the scores into the same terms."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError, Question, listed, quoted
from reportgen.reading import vocabulary
from reportgen.reading.evidence import COMPARED_ROWS, TELLING_ROWS, Rival, check_guess, mean_recall, some_of
from reportgen.reading.loading.model import Model, Outputs
from reportgen.reading.spelling import key, tidied
from reportgen.reading.values.categories import Categories
from reportgen.reading.vocabulary import are_codes, are_conventional, polarity
from reportgen.settings.options import Settings
from reportgen.stats.arrays import SEED, Integers

# The predicted classes reveal a vector's order if this share of them is the class with the top score.
AGREEING = 0.98
_PLACEHOLDER = re.compile(r"label_(\d{1,4})")
_NUMBERED = re.compile(r"(\d{1,4}):(.+)")
# What a language model puts around its answer.
_BEFORE, _AFTER = " *_`\"'“„«[(", " *_`\"'”“»]).!。"


def known_outcomes(outcome: Categories, outputs: list[Outputs], settings: Settings) -> Categories:
    """Without the values that stand for none."""
    # Weka numbers its classes, quotes only the outcome's name, and writes 1:? for none.
    numbered = {each: _NUMBERED.fullmatch(name) for each, name in zip(outcome.keys, outcome.names, strict=True)}
    outcome = outcome.renamed({each: _plainly(match) for each, match in numbered.items() if match})
    none = vocabulary.MISSING | vocabulary.NOT_LABELLED
    are_numbered = all(each.isdecimal() or each == "-1" for each in set(outcome.keys) - none)
    return outcome.without((none if are_numbered else vocabulary.MISSING) - _named_classes(outputs, settings))


def _plainly(numbered: re.Match[str]) -> str:
    return "" if numbered[2] == "?" else f"{numbered[1]}:{tidied(numbered[2])}"


def _named_classes(outputs: list[Outputs], settings: Settings) -> set[str]:
    """NA is a class where a probability column or an option names it."""
    return set(
        map(key, [*(name for each in outputs for name in each.classes), *settings.classes, settings.positive or ""])
    )


def with_codes_named(outcome: Categories, classes: Sequence[str]) -> Categories | None:
    """None unless the outcomes are codes for these classes."""
    if (
        classes
        and are_codes(present := outcome.present(), len(classes))
        and present.keys().isdisjoint(map(key, classes))
    ):
        return outcome.renamed(_names_of_codes(classes))
    return None


def _names_of_codes(names: Sequence[str]) -> dict[str, str]:
    return {str(code): tidied(name) for code, name in enumerate(names)}


def respelled(model: Model, observed: dict[str, str], settings: Settings) -> Model:
    """`observed` maps the outcomes' keys to their names."""
    outputs = model.outputs
    order = settings.classes or outputs.columns.order
    predicted = outputs.predicted
    if predicted:
        predicted = predicted.without(vocabulary.MISSING - _named_classes([outputs], settings) - observed.keys())
        predicted = predicted.renamed(_undressed(predicted.keys, observed))
        predicted = predicted.renamed(_translation(predicted.keys, observed, order, outputs.columns.predicts_positions))
    outputs = replace(outputs, predicted=predicted)
    if outputs.classes:
        outputs = replace(outputs, classes=tuple(_classes_of_scores(outputs, observed, order, model.origin.name)))
        if outputs.columns.by_position and not order:
            _check_order(replace(model, outputs=outputs))
    if outputs.scored_class:
        names = _translation([key(outputs.scored_class)], observed, order, False)
        outputs = replace(outputs, scored_class=names.get(key(outputs.scored_class), outputs.scored_class))
    return replace(model, outputs=outputs)


def _undressed(answers: Collection[str], observed: dict[str, str]) -> dict[str, str]:
    """The class, for answers such as `Fail.` and `**pass**`."""
    bare = {each: each.lstrip(_BEFORE).rstrip(_AFTER) for each in answers if each not in observed}
    synonyms = are_conventional(observed)
    return {
        each: observed.get(word, word)
        for each, word in bare.items()
        if word != each and (word in observed or (synonyms and polarity(word) is not None))
    }


def _translation(
    keys: Collection[str], observed: Collection[str], order: Sequence[str], positions: bool
) -> dict[str, str]:
    """New names for the keys that are codes, or placeholders such as LABEL_1, where the outcomes say which class."""
    by_code = _names_of_codes(order)
    if order and (positions or by_code.keys().isdisjoint({*observed, *map(key, order)})):
        names = {each: by_code[each] for each in keys if each in by_code}
    else:
        names = {}
    counts_from_zero = are_conventional(observed) or ("0" in observed and all(map(str.isdecimal, observed)))
    for each in set(keys) - set(observed):
        if (code := _PLACEHOLDER.fullmatch(each)) and (order or counts_from_zero):
            names[each] = by_code.get(code[1], code[1])
    return names


def _classes_of_scores(outputs: Outputs, observed: dict[str, str], order: Sequence[str], name: str) -> Sequence[str]:
    entries, columns = outputs.classes, outputs.columns
    if not columns.by_position:
        names = _translation([key(entry) for entry in entries], observed, order, False)
        entries = tuple(names.get(key(entry), entry) for entry in entries)
        keys = set(map(key, entries))
        if keys & observed.keys() or are_conventional({*keys, *observed}) or len(entries) == 1:
            return entries
    in_positions = are_codes(entries, len(entries))
    if in_positions and order:
        if len(order) != len(entries):
            raise InputError(f"{name} has {len(entries)} scores in each row, but --classes names {len(order)}.")
        return [tidied(each) for each in order]
    found = _revealed(outputs, observed)
    if in_positions and not found:
        found = _by_convention(len(entries), observed, columns.predicts_positions)
    if found:
        return found
    if in_positions:
        advice = "Name the class of each, in their order, as in --classes A,B,C."
    elif are_codes(observed, len(entries)):
        advice = "Name the classes that the codes 0, 1, 2 stand for, as in --classes A,B,C."
    else:
        advice = "Use the same names in both, or name one column with --score."
    raise InputError(
        f"{name}: cannot tell which of the outcomes ({listed(sorted(observed.values()))}) "
        f"{quoted(next(iter(columns.class_scores.values())))} and the other scores are for. {advice}"
    )


def _revealed(outputs: Outputs, observed: dict[str, str]) -> list[str] | None:
    """The class that is predicted wherever each entry has the top score."""
    if (
        outputs.predicted is None
        or outputs.class_scores is None
        or len(outputs.predicted.keys) > 2 * len(outputs.classes)
    ):
        return None
    some = outputs.take(slice(None, None, 1 + len(outputs.predicted.codes) // COMPARED_ROWS))
    assert some.predicted and some.class_scores is not None
    known = some.are_given & (some.predicted.codes >= 0)
    together = np.zeros((len(outputs.classes), len(some.predicted.keys)))
    np.add.at(together, (some.class_scores.argmax(axis=0)[known], some.predicted.codes[known]), 1)
    if not known.any() or together.max(axis=1).sum() < AGREEING * together.sum():
        return None
    found = [some.predicted.keys[row.argmax()] if row.any() else None for row in together]
    unclaimed = [each for each in observed if each not in found]
    if found.count(None) == len(unclaimed) == 1:
        found[found.index(None)] = unclaimed[0]
    names = dict(zip(some.predicted.keys, some.predicted.names, strict=True)) | observed
    classes = [names[each] for each in dict.fromkeys(found) if each is not None]
    return classes if len(classes) == len(found) and observed.keys() <= set(found) else None


def _by_convention(entries: int, observed: dict[str, str], is_indexed: bool) -> list[str] | None:
    """Codes are positions, Weka numbers its classes from 1, and no is before yes unless an indexer set the order."""
    codes = [str(code) for code in range(entries)]
    if are_codes(observed, entries):
        return codes
    numbered = {int(match[1]): name for each, name in observed.items() if (match := _NUMBERED.fullmatch(each))}
    if len(numbered) == len(observed) and numbered.keys() <= set(range(1, entries + 1)):
        return [numbered.get(number, f"{number}:?") for number in range(1, entries + 1)]
    if entries == 2 and are_conventional(observed) and not is_indexed:
        by_polarity = {polarity(each): name for each, name in observed.items()}
        return [by_polarity.get(False, "0"), by_polarity.get(True, "1")]
    return None


def _check_order(model: Model) -> None:
    """Against the order that fits best. That is found on half of the rows, and measured on the others."""
    outputs, outcome = model.outputs, model.cases.outcome
    assert outputs.class_scores is not None
    entries = {key(name): entry for entry, name in enumerate(outputs.classes)}
    rows = some_of(model.complete & outcome.among(entries))
    outcomes = outcome.take(rows).mapped([entries.get(each, -1) for each in outcome.keys], -1, np.intp)
    if len(rows) < TELLING_ROWS or len(np.unique(outcomes)) < 2:
        return
    top = outputs.class_scores[:, rows].argmax(axis=0)
    halves = np.array_split(np.random.default_rng(SEED).permutation(len(rows)), 2)
    fresh = np.empty_like(top)
    for found_on, measured_on in (halves, halves[::-1]):
        fresh[measured_on] = _best_order(top[found_on], outcomes[found_on], len(entries))[top[measured_on]]
    order = ",".join(outputs.classes[entry] for entry in _best_order(top, outcomes, len(entries)))
    question = Question(
        f"{model.origin.name}: the entries of {quoted(outputs.columns.name)} fit the outcomes far better in the order "
        f"{quoted(order)} than as {quoted(','.join(outputs.classes))}. Name the class of each entry with --classes.",
        {"classes": order},
    )
    check_guess(mean_recall(top, outcomes), [Rival(mean_recall(fresh, outcomes), question)])


def _best_order(top: Integers, outcomes: Integers, classes: int) -> Integers:
    """For each entry, a class of its own. The pairs that hold most of a class's rows are settled first."""
    together = np.zeros((classes, classes))
    np.add.at(together, (top, outcomes), 1 / np.bincount(outcomes)[outcomes])
    order, is_free = np.full(classes, -1), np.ones(classes, bool)
    pairs = np.argwhere(together)
    for entry, each in pairs[np.argsort(-together[tuple(pairs.T)], kind="stable")].tolist():
        if order[entry] < 0 and is_free[each]:
            order[entry], is_free[each] = each, False
    order[order < 0] = np.flatnonzero(is_free)
    return order
