"""A model's outputs -> its scores and predicted classes as analysis takes them, now that the classes are known."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError, listed, quoted
from reportgen.reading.columns.class_columns import are_logits
from reportgen.reading.loading.model import Cases, Model, Origin, Outputs
from reportgen.reading.meaning.confidence import check_meaning, is_confidence, of_other_class, of_positive_class
from reportgen.reading.meaning.task import Task, commonest, mostly_strangers, spellings_differ
from reportgen.reading.predictions import ByRow, Rows
from reportgen.reading.spelling import key, number_or_none
from reportgen.reading.values.categories import Categories
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats

# So many different fractions among the predicted classes may be a language model's answers.
FEW_FRACTIONS = 2


@dataclass(frozen=True)
class Scored(ByRow):
    name: str | None
    origin: Origin
    cases: Cases
    # Only the outcome and the model's own arrays.
    rows: Rows
    has_prediction: Booleans
    # The rows whose prediction is no class.
    invalid: Booleans | None = None
    # The commonest of those answers. They may hold anything, so they are never saved.
    invalid_answers: tuple[str, ...] = ()
    # By role, the columns that were used.
    columns: dict[str, list[str]] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()

    def on(self, cases: Cases, rows: Any) -> "Scored":
        """These rows of the model's own arrays, beside cases that several models share."""
        invalid = None if self.invalid is None else self.invalid[rows]
        return replace(
            self, cases=cases, rows=self.rows.take(rows), has_prediction=self.has_prediction[rows], invalid=invalid
        )


def scored(model: Model, task: Task, settings: Settings) -> Scored:
    """Every row of the model, usable or not."""
    strangers = [name for each, name in model.observed.items() if not task.knows(each)]
    if strangers and not task.is_one_against_rest and len(task.classes) > 1:
        raise InputError(
            f"{model.origin.name} has the outcomes {listed(strangers)}, but the evaluated file has "
            f"{listed(task.classes.values())}. Use the same names in both."
        )
    found = _many_classes(model, task, settings) if task.positive is None else _two_classes(model, task, settings)
    if found.invalid is None or model.outputs.predicted is None:
        return found
    return replace(found, invalid_answers=tuple(commonest(model.outputs.predicted.take(found.invalid))))


def _softmax(outputs: Outputs) -> Floats | None:
    """A logit means nothing apart from the others in its row. Two raw scores are logits, whatever their name."""
    scores = outputs.class_scores
    assert scores is not None
    is_raw_pair = len(scores) == 2 and bool((scores < 0).any())
    if not (outputs.columns.are_logits or are_logits(outputs.columns.class_scores) or is_raw_pair):
        return None
    odds = np.exp(scores - scores.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def _class_columns(outputs: Outputs) -> dict[str, str]:
    """Class key -> column, in the order of the scores."""
    return dict(zip(map(key, outputs.classes), outputs.columns.ordered_class_scores.values(), strict=True))


def _invalid(model: Model, task: Task) -> Booleans | None:
    predicted = model.outputs.predicted
    assert predicted
    strangers = [each for each in predicted.present(model.complete) if not task.knows(each)]
    if len(task.classes) == 1 and len(strangers) == 1:
        # With one outcome and a score, the other class occurs only here.
        return None
    # A sorted file can hide from its first rows that these are scores.
    if len(fractions := [each for each in strangers if (number_or_none(each) or 0) % 1 > 0]) > FEW_FRACTIONS:
        column = quoted(model.outputs.columns.predicted)
        raise InputError(
            f"{model.origin.name}: {column} holds fractions such as {fractions[0]}, and not only classes. "
            f"If these are scores, pass --score {column}."
        )
    if strangers and mostly_strangers(model, strangers):
        raise spellings_differ(model, task.classes.values())
    return predicted.among(set(strangers)) if strangers else None


def _predicts_throughout(model: Model, task: Task) -> bool:
    """Beside scores, the file's own predicted classes are of use only if every row has one of the classes."""
    predicted = model.outputs.predicted
    if predicted is None or ((predicted.codes < 0) & model.complete).any():
        return False
    return sum(not task.knows(each) for each in predicted.present(model.complete)) <= (len(task.classes) == 1)


def _two_classes(model: Model, task: Task, settings: Settings) -> Scored:
    def positives(values: Categories) -> Booleans:
        return values.among({each for each in values.keys if task.is_positive(each)})

    outputs, columns = model.outputs, model.outputs.columns
    outcome = positives(model.cases.outcome)
    predicted = positives(outputs.predicted) if outputs.predicted else None
    found = Scored(model.name, model.origin, model.cases, Rows(outcome), outputs.are_given)
    if outputs.class_scores is not None:
        found = _with_positive_column(found, model, task)
    elif outputs.score is not None and not is_confidence(model, task, predicted, settings):
        found = _with_score(found, outputs, task, settings)
        if predicted is not None and found.rows.score is not None:
            check_meaning(model, found.rows.score, predicted, task, settings)
    else:
        assert outputs.predicted and predicted is not None
        invalid = _invalid(model, task)
        rows = Rows(outcome, predicted=predicted if invalid is None else np.where(invalid, ~outcome, predicted))
        has_prediction = found.has_prediction & (outputs.predicted.codes >= 0)
        found = replace(
            found,
            rows=rows,
            has_prediction=has_prediction,
            invalid=invalid,
            columns={"predicted": [str(columns.predicted)]},
        )
        # A confidence in another of several classes, or in an answer that is none, says nothing of the positive class.
        if outputs.score is None or task.is_one_against_rest or invalid is not None:
            return found
        score = of_positive_class(outputs.score, predicted)
        check_meaning(model, score, predicted, task, settings)
        rows = replace(rows, score=score)
        return replace(found, rows=rows, columns={"score": columns.scores} | found.columns, remarks=("confidence",))
    if not _predicts_throughout(model, task):
        return found
    used = found.columns | {"predicted": [str(columns.predicted)]}
    return replace(found, rows=replace(found.rows, predicted=predicted), columns=used)


def _with_score(found: Scored, outputs: Outputs, task: Task, settings: Settings) -> Scored:
    score, columns = outputs.score, outputs.columns
    assert score is not None
    found = replace(found, rows=replace(found.rows, score=score), columns={"score": columns.scores})
    # Whoever passes a direction has already turned the other class's score round.
    is_turned = "lower" in (settings.direction, settings.baseline_direction)
    level = outputs.scored_class or (None if is_turned else columns.named_class)
    if settings.score_kind != "other-class":
        if level is None or task.is_positive(key(level)):
            return found
        if task.is_one_against_rest or not task.knows(key(level)) or ((score < 0) | (score > 1)).any():
            raise InputError(
                f"{found.origin.name}: by {quoted(columns.scored_class or columns.score)}, the score is for "
                f"{quoted(level)}, but the positive class is {quoted(task.positive_name)}. "
                f"Pass --positive {quoted(level)}."
            )
    return replace(found, rows=replace(found.rows, score=of_other_class(score)), remarks=("other-class",))


def _with_positive_column(found: Scored, model: Model, task: Task) -> Scored:
    outputs, columns = model.outputs, _class_columns(model.outputs)
    assert outputs.class_scores is not None
    own = next((index for index, each in enumerate(columns) if task.is_positive(each)), None)
    if own is None:
        raise InputError(
            f"{model.origin.name}: {listed(columns.values())} scores {listed(outputs.classes)}, but the positive class "
            f"is {quoted(task.positive_name)}. Pass the right --positive, or name the column with --score."
        )
    # Columns p0 and p1 beside outcomes 1 and 2 are numbered by position, so p1 is not class 1.
    if len(columns) > 1 and not task.conventional and columns.keys() - model.observed.keys():
        _check_all_scored(model, columns)
    used = {"score": [list(columns.values())[own]]}
    if (probabilities := _softmax(outputs)) is None:
        return replace(found, rows=replace(found.rows, score=outputs.class_scores[own].copy()), columns=used)
    used["class_scores"] = [columns[each] for each in sorted(columns, key=task.position)]
    return replace(found, rows=replace(found.rows, score=probabilities[own].copy()), columns=used, remarks=("softmax",))


def _check_all_scored(model: Model, columns: dict[str, str]) -> None:
    if lacking := [name for each, name in model.observed.items() if each not in columns]:
        raise InputError(
            f"{model.origin.name}: the probability columns ({listed(columns.values())}) have none for "
            f"{listed(lacking)}. Name one column after each class, or pass --score and --positive."
        )


def _many_classes(model: Model, task: Task, settings: Settings) -> Scored:
    position = {each: index for index, each in enumerate(task.classes)}

    def indexes(values: Categories) -> Any:
        return values.mapped([position.get(each, -1) for each in values.keys], -1, np.int16)

    outputs, columns = model.outputs, model.outputs.columns
    found = Scored(model.name, model.origin, model.cases, Rows(indexes(model.cases.outcome)), outputs.are_given)
    if len(outputs.classes) > 1:
        found = _with_class_scores(found, model, task)
        if not _predicts_throughout(model, task):
            return found
    elif outputs.predicted is None:
        raise InputError(f"{model.origin.name} needs predicted classes, or a probability column for each class.")
    else:
        has_prediction = outputs.predicted.codes >= 0
        found = replace(found, has_prediction=has_prediction, invalid=_invalid(model, task))
        if outputs.score is not None and is_confidence(model, task, None, settings):
            rows, used = replace(found.rows, confidence=outputs.score), {"confidence": columns.scores}
            # An answer that is no class is wrong with or without a confidence.
            if found.invalid is not None:
                rows = replace(rows, confidence=np.where(found.invalid & np.isnan(outputs.score), 0, outputs.score))
            assert rows.confidence is not None
            found = replace(found, rows=rows, columns=used, has_prediction=has_prediction & ~np.isnan(rows.confidence))
    assert outputs.predicted
    used = found.columns | {"predicted": [str(columns.predicted)]}
    return replace(found, rows=replace(found.rows, predicted=indexes(outputs.predicted)), columns=used)


def _with_class_scores(found: Scored, model: Model, task: Task) -> Scored:
    columns, probabilities = _class_columns(model.outputs), _softmax(model.outputs)
    _check_all_scored(model, columns)
    scores = model.outputs.class_scores if probabilities is None else probabilities
    assert scores is not None
    if list(columns) != list(task.classes):
        # A class that only another model knows has no chance with this one.
        by_class, never = dict(zip(columns, scores, strict=True)), np.zeros(scores.shape[1])
        scores = np.array([by_class.get(each, never) for each in task.classes])
    used = {"class_scores": [columns[each] for each in task.classes if each in columns]}
    remarks = () if probabilities is None else ("softmax",)
    return replace(found, rows=replace(found.rows, score=scores), columns=used, remarks=remarks)
