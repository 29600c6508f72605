"""Finds probability columns that are named after their class: `p1`, `.pred_Yes`, `P (Churn=yes)`."""

import re
import string
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from reportgen.errors import InputError, listed
from reportgen.reading import vocabulary
from reportgen.reading.columns.roles import Family
from reportgen.reading.formats.table import Table
from reportgen.reading.spelling import slug, tidied, words
from reportgen.stats.arrays import Floats

# What stands before and after the class in a column's name.
Stem = tuple[str, str]
SUMMED_ROWS = 200
_ALIASES = {True: ("1", "true", "yes", "positive", "pos"), False: ("0", "false", "no", "negative", "neg")}
_PREFIXED = re.compile(r"(\W?[^\W\d_]+(?:[_. ]|(?=\d)))(.+)")


def class_columns(table: Table, free: list[str], classes: dict[str, str], label: str) -> Family:
    """`classes` maps keys to names. A class that never occurs is found by its column making the sum 1."""
    allowed = vocabulary.CLASS_COLUMN_WORDS | set(words(label))
    spellings = _spellings(classes)
    by_stem: dict[Stem, Family] = defaultdict(dict)
    for column in free:
        if match := _match(column, spellings, allowed):
            by_stem[match[0]][classes[match[1]]] = column
    families = {
        stem: family
        for stem, matched in by_stem.items()
        if (family := _completed(table, stem, matched, free, len(classes.keys() - vocabulary.MISSING)))
    }
    found = [family for stem, family in families.items() if _names_a_score(stem)] or list(families.values())
    if len(found) > 1:
        columns = [column for family in found for column in family.values()]
        raise InputError(f"{table.name} has several sets of probability columns: {listed(columns)}. Pass --score.")
    return found[0] if found else {}


def summing_class_columns(table: Table, free: list[str], classes: dict[str, str]) -> Family:
    """Such as `out.probability.yes`: whatever else their names hold, they are called probabilities and add up to 1."""
    called = [column for column in free if vocabulary.PROBABILITY_WORDS & set(words(column))]
    family = class_columns(table, called, classes, label=" ".join(called))
    return family if add_up_to_one(table, family) else {}


def class_named_by(column: str, classes: dict[str, str], numbers_too: bool) -> str | None:
    """`sick`, of mean_prob_sick. The 0 of pred_0 may number a model, so that counts only with `numbers_too`."""
    parts = words(column)
    for name in sorted(classes.values(), key=len, reverse=True):
        own = words(name)
        if own and len(parts) > len(own) and parts[-len(own) :] == own:
            is_a_number = all(map(str.isdecimal, own))
            if numbers_too if is_a_number else parts[-len(own) - 1] in vocabulary.PROBABILITY_WORDS:
                return name
    return None


def unmatched_class_columns(table: Table, free: list[str]) -> Family:
    """Columns such as prob_billing and prob_sales that add up to 1, under names that the outcomes do not use."""
    by_prefix: dict[str, Family] = defaultdict(dict)
    for column in free:
        if (parts := _PREFIXED.fullmatch(column)) and _names_a_score((parts[1], "")):
            by_prefix[parts[1]][tidied(parts[2])] = column
    return next((family for family in by_prefix.values() if add_up_to_one(table, family)), {})


def add_up_to_one(table: Table, family: Family) -> bool:
    return len(family) > 1 and _is_one(np.sum([_sample(table, column) for column in family.values()], 0), len(family))


def are_logits(family: Family) -> bool:
    named = (words(column.rstrip(string.digits)) for column in family.values())
    return len(family) > 1 and all(vocabulary.LOGIT_WORDS.intersection(parts) for parts in named)


def _flat(text: str) -> str:
    """Tools write a class's spaces as dots or underscores. The length stays, so that positions carry over."""
    return re.sub(r"[ .]", "_", "".join(letter.lower()[0] for letter in text))


def _spellings(classes: dict[str, str]) -> list[tuple[str, str]]:
    """(spelling, class key), longest first."""
    spellings = {_flat(name): key for key, name in classes.items()}
    spellings |= {f"{key}_0": key for key in classes if key.lstrip("-").isdigit()}
    if vocabulary.are_conventional(present := classes.keys() - vocabulary.MISSING):
        for key in sorted(present):
            for alias in _ALIASES[bool(vocabulary.polarity(key))]:
                spellings.setdefault(alias, key)
    return sorted(spellings.items(), key=lambda item: -len(item[0]))


def _match(column: str, spellings: list[tuple[str, str]], allowed: Collection[str]) -> tuple[Stem, str] | None:
    flat = _flat(column)
    for spelling, key in spellings:
        if spelling not in flat or (slug(column) in vocabulary.SCORES | vocabulary.PREDICTIONS and flat != spelling):
            continue
        for start in (flat.rfind(spelling), flat.find(spelling)):
            stem = (flat[:start], flat[start + len(spelling) :])
            if all(word in allowed for word in words(" ".join(stem))):
                return stem, key
    return None


def _names_a_score(stem: Stem) -> bool:
    return bool(set(words(" ".join(stem))) & (vocabulary.CLASS_COLUMN_WORDS - {"class", "y", "of", "is"}))


def _completed(table: Table, stem: Stem, matched: Family, free: list[str], classes: int) -> Family | None:
    if any(table.sample_numbers(column) is None for column in matched.values()):
        return None
    values = np.array([_sample(table, column) for column in matched.values()])
    # Columns of only 0 and 1 under a bare class name are the outcome in one-hot form, or a feature.
    if not _names_a_score(stem) and not ((values > 0) & (values < 1)).any():
        return None
    prefix, suffix = stem
    taken = set(matched.values())
    total, family, strangers = values.sum(axis=0), dict(matched), False
    for column in free:
        flat = _flat(column)
        if column in taken or not (
            flat.startswith(prefix) and flat.endswith(suffix) and len(flat) > len(prefix + suffix)
        ):
            continue
        if stem == ("", "") and _is_one(total, len(family)):
            break
        sample = _sample(table, column)
        if (sample >= 0).any() and not (sample < 0).any() and not (total + sample > 1 + _slack(len(family) + 1)).any():
            family[tidied(column[len(prefix) : len(column) - len(suffix)])] = column
            total = total + sample
        strangers |= stem != ("", "") and table.sample_numbers(column) is not None
    if len(family) > 1 and _is_one(total, len(family)):
        return family
    # Scores that do not sum to 1 count only where nothing suggests that the columns are rival models.
    is_a_set = classes > 2 or are_logits(matched) or suffix == "]"
    return matched if not strangers and (len(matched) == 1 or (len(matched) == classes and is_a_set)) else None


def _sample(table: Table, column: str) -> Floats:
    return np.array((table.sample_values(column) + [None] * SUMMED_ROWS)[:SUMMED_ROWS], dtype=np.float64)


def _slack(columns: int) -> float:
    """What rounding each probability to two decimals can do to their sum."""
    return min(0.005 * columns + 0.001, 0.06)


def _is_one(total: Floats, columns: int) -> bool:
    known = total[np.isfinite(total)]
    # A totals row or a damaged one must not hide what the columns are.
    return bool(len(known)) and int((np.abs(known - 1) > _slack(columns)).sum()) <= (len(known) > 3) + len(known) // 50
