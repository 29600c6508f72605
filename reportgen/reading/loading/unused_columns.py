"""Whether a column that was left unused fits the score far better: as the outcome, or as the predicted class."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from reportgen.errors import InputError, Question, quoted
from reportgen.reading import vocabulary
from reportgen.reading.columns.layouts import layout_of
from reportgen.reading.columns.roles import Roles
from reportgen.reading.evidence import (
    TELLING_ROWS,
    Rival,
    check_guess,
    could_be_top_scores,
    in_either_order,
    in_order,
    some_of,
)
from reportgen.reading.formats.arrow import from_texts
from reportgen.reading.formats.table import Table, in_memory
from reportgen.reading.loading.model import Model
from reportgen.reading.spelling import key, slug, words
from reportgen.reading.values.categories import Categories, TentativeReader
from reportgen.reading.values.numbers import Decimals, NumberReader
from reportgen.reading.values.readers import read_columns
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats

# Under this fit, a score seems to be for something else than the outcome.
UNRELATED = 0.6
MOST_RIVALS = 50
# Where this share of a text classifier's "label" is one class, high scores alone are no sign that it is no outcome.
ONE_SIDED = 0.9


def check_unused_columns(table: Table, roles: Roles, model: Model, settings: Settings, decimals: Decimals) -> None:
    """On the first rows; on all of them only if the score fits the outcome poorly, as that takes another pass."""
    column, classes = model.outputs.columns.score, model.observed
    if not (column and roles.label and len(classes) > 1):
        return
    assert model.outputs.score is not None
    rows = some_of(model.complete)
    score, outcome = model.outputs.score[rows], model.cases.outcome.take(rows)
    target = _positive_among(classes, settings)
    may_be_other_outcome = settings.label is None and slug(roles.label) not in vocabulary.LABELS
    may_be_confidence = (
        not (settings.score_kind or model.outputs.predicted)
        and len(score) >= TELLING_ROWS
        and could_be_top_scores(score, len(classes))
    )
    if not (may_be_other_outcome or may_be_confidence):
        return
    unused = [each for each in roles.free(table) if 0 < len(table.sample_keys(each)) <= len(classes)][:MOST_RIVALS]
    if may_be_confidence and roles.label == layout_of(table).predicted and _is_mixed(outcome):
        unused.append(roles.label)
    if not unused:
        return
    is_unrelated = in_either_order(score, outcome.among({target})).share < UNRELATED
    source = table if is_unrelated and not table.engine else _first_rows(table, [column, roles.label, *unused])
    score, values = _read(source, column, [roles.label, *unused], decimals)
    if roles.label not in values or len(values[roles.label].present()) < 2:
        return
    is_target = values[roles.label].among({target})
    others = {each: values[each] for each in unused if each in values}
    outcomes = _as_outcomes(table, roles.label, score, others, is_unrelated) if may_be_other_outcome else ()
    predictions = _as_predictions(model, score, is_target, target, others) if may_be_confidence else ()
    check_guess(in_either_order(score, is_target), outcomes)
    check_guess(in_order(score if settings.direction == "higher" else -score, is_target), predictions)


def _positive_among(classes: dict[str, str], settings: Settings) -> str:
    """Where it is not known yet, the file cannot be read as it is, and any class will do."""
    if settings.positive and key(settings.positive) in classes:
        return key(settings.positive)
    wanted = vocabulary.polarity(key(settings.positive or "yes"))
    return next((each for each in classes if vocabulary.polarity(each) == wanted), min(classes))


def _is_mixed(outcome: Categories) -> bool:
    return bool(np.bincount(outcome.codes).max() < ONE_SIDED * len(outcome.codes))


def _first_rows(table: Table, columns: list[str]) -> Table:
    samples = {column: table.sample(column) for column in columns}
    texts = list(samples.values())
    rows = min(map(len, texts))
    return in_memory(table.name, list(samples), rows, lambda at, some: from_texts(texts[at][:rows][some]))


def _read(table: Table, score: str, columns: list[str], decimals: Decimals) -> tuple[Floats, dict[str, Categories]]:
    """Of rows with a score and an outcome, which is the first of the `columns`. What cannot be read is no evidence."""
    with suppress(InputError):
        scores = NumberReader(table, score, decimals=decimals, checks=[])
        readers = {column: TentativeReader(table, column, MOST_RIVALS**2) for column in columns}
        read_columns(table, [scores, *readers.values()])
        values = {name: each.categories().without(vocabulary.MISSING) for name, each in readers.items() if each.fits}
        if columns[0] in values:
            rows = some_of(~np.isnan(scores.values()) & (values[columns[0]].codes >= 0))
            return scores.values()[rows], {name: each.take(rows) for name, each in values.items()}
    return np.array([]), {}


def _as_outcomes(
    table: Table, label: str, score: Floats, others: dict[str, Categories], is_unrelated: bool
) -> Iterator[Rival]:
    """A feature may well fit the score better than the true outcome does, so it counts only if that fits poorly."""
    for column, values in others.items():
        is_called_so = bool(vocabulary.OUTCOME_WORDS & set(words(column)))
        if len(present := values.present()) == 2 and (is_unrelated or is_called_so):
            message = (
                f"{table.name}: {quoted(label)} is named like an outcome, but the score fits {quoted(column)} far "
                "better. That may also be a feature of a poor model. Name the true outcome with --label."
            )
            question = Question(message, {"label": column} if is_called_so else {})
            yield Rival(in_either_order(score, values.among({min(present)})), question)


def _as_predictions(
    model: Model, score: Floats, is_target: Booleans, target: str, others: dict[str, Categories]
) -> Iterator[Rival]:
    for column, values in others.items():
        present = values.present()
        if len(present) > 1 and (target in present or len(present) == len(model.observed) == 2):
            says = values.among({target if target in present else min(present)})
            if in_either_order(score, says).share == 1:
                # It is a threshold on the score as that stands.
                continue
            fit = in_either_order(np.where(says, score, 1 - score), is_target)
            message = (
                f"{model.origin.name}: {quoted(model.outputs.columns.score)} may be the confidence in a predicted "
                f"class, which {quoted(column)} seems to hold. If so, pass --score-kind confidence and --predicted "
                f"{quoted(column)}; if not, pass --score-kind probability."
            )
            likely = {"score_kind": "confidence", "predicted": column} if column != model.origin.label else {}
            yield Rival(fit, Question(message, likely), is_suggested=fit.share > UNRELATED)
