"""Whether a column that was left unused fits the score far better: as the outcome, or as the predicted class."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from reportgen.errors import InputError, Question, quoted
from reportgen.reading import vocabulary
from reportgen.reading.columns.layouts import layout_of
from reportgen.reading.columns.roles import Roles
from reportgen.reading.evidence import TELLING_ROWS, Rival, check_guess, could_be_top_scores, in_either_order, some_of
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
    # Of two classes, either will do. Without --positive, a file of more classes cannot be read as it is.
    target = key(settings.positive) if settings.positive and len(classes) > 2 else min(classes)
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
    rivals = [
        *(_as_outcomes(table, roles.label, score, others, is_unrelated) if may_be_other_outcome else ()),
        *(_as_predictions(model, score, is_target, target, others) if may_be_confidence else ()),
    ]
    check_guess(in_either_order(score, is_target), rivals)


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
        if len(present := values.present()) == 2 and (is_unrelated or vocabulary.OUTCOME_WORDS & set(words(column))):
            message = (
                f"{table.name}: {quoted(label)} is named like an outcome, but the score fits {quoted(column)} far "
                "better. Name the true outcome with --label."
            )
            yield Rival(in_either_order(score, values.among({min(present)})), Question(message, {"label": column}))


def _as_predictions(
    model: Model, score: Floats, is_target: Booleans, target: str, others: dict[str, Categories]
) -> Iterator[Rival]:
    for column, values in others.items():
        present = values.present()
        if len(present) > 1 and (target in present or len(present) == len(model.observed) == 2):
            says = values.among({target if target in present else min(present)})
            fit = in_either_order(np.where(says, score, 1 - score), is_target)
            message = (
                f"{model.origin.name}: {quoted(model.outputs.columns.score)} may be the confidence in a predicted "
                f"class, which {quoted(column)} seems to hold. If so, pass --score-kind confidence and --predicted "
                f"{quoted(column)}; if not, pass --score-kind probability."
            )
            likely = {"score_kind": "confidence", "predicted": column} if column != model.origin.label else {}
            yield Rival(fit, Question(message, likely), is_suggested=fit.share > UNRELATED)
