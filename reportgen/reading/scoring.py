"""A sheet's columns -> Rows, now that the classes are known."""

from typing import Any

import numpy as np

from reportgen.errors import InputError, listed, quoted
from reportgen.reading import limits, vocabulary
from reportgen.reading.cells import Categories
from reportgen.reading.classes import Task, natural_order
from reportgen.reading.predictions import Labels, Rows
from reportgen.reading.sheet import Sheet
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats, summable


def rows_of(sheet: Sheet, task: Task, settings: Settings) -> Rows:
    """Every row of the sheet, usable or not."""
    strangers = [name for key, name in sheet.outcome.take(sheet.usable).present().items() if not task.knows(key)]
    if strangers and (task.positive is None or len({*task.classes, task.positive}) == 2) and len(task.classes) > 1:
        raise InputError(
            f"{sheet.name} has the outcomes {listed(strangers)}, but the evaluated file has "
            f"{listed(task.classes.values())}. "
            "Use the same names in both."
        )
    _logits_to_probabilities(sheet)
    outcome, score, predicted = _multiclass(sheet, task) if task.positive is None else _binary(sheet, task, settings)
    segments = {
        name: _grouping(values) if isinstance(values, Categories) else values
        for name, values in sheet.columns.segments.items()
    }
    count, weight, squares = _masses(sheet)
    return Rows(outcome, score, predicted, count=count, weight=weight, squares=squares, segments=segments)


def _logits_to_probabilities(sheet: Sheet) -> None:
    """A logit means nothing apart from the other classes' in its row."""
    columns, scores = sheet.roles.class_scores.values(), sheet.columns.class_scores
    if len(columns) > 2 and all({"logit", "logits"} & set(vocabulary.words(column)) for column in columns):
        logits = np.array(list(scores.values()))
        odds = np.exp(logits - logits.max(axis=0))
        scores.update(zip(scores, odds / odds.sum(axis=0), strict=True))
        sheet.remarks.append("softmax")


def _grouping(values: Categories) -> Labels:
    order = sorted(range(len(values.keys)), key=lambda code: natural_order(values.keys[code]))
    return Labels(
        values.mapped(np.argsort(order).tolist(), -1, values.codes.dtype), [values.names[code] for code in order]
    )


def _masses(sheet: Sheet) -> tuple[Floats | None, Floats | None, Floats | None]:
    count, weight, squares = (
        None if (values := sheet.columns.numbers.get(role)) is None else np.where(sheet.usable, values, 0)
        for role in ("count", "weight", "squares")
    )
    if weight is not None and squares is None:
        total = weight if count is None else weight * count
        weight, squares = total, total * weight
    for values in (count, weight):
        if values is not None and not 1 / limits.TOTAL_WEIGHT <= values.sum() <= limits.TOTAL_WEIGHT:
            raise InputError(
                f"{sheet.name}: the counts or weights add up to {values.sum():.3g}; the limits are 1e-15 and 1e15. "
                "Rescale them."
            )
    if weight is None or squares is None:
        return count, None, None
    weight, squares = summable(weight), summable(squares, np.ceil)
    # A weight that is lost beside the largest ones counts as 0.
    sheet.usable &= weight > 0
    return count, weight, squares


def _predicted(sheet: Sheet, task: Task) -> Categories | None:
    """The file's own predicted classes, unless there is a score and they are incomplete or in other terms."""
    values = sheet.columns.categories.get("predicted")
    if values is None:
        return None
    used = values.take(sheet.usable)
    strangers = [name for key, name in used.present().items() if not task.knows(key)]
    scored = sheet.roles.class_scores or (sheet.roles.score and task.positive is not None)
    if scored and (
        (used.codes < 0).any()
        or (strangers and len(task.classes) > 1)
        or set(map(vocabulary.key, strangers)) & vocabulary.MISSING
    ):
        sheet.roles.predicted = None
        return None
    if (used.codes < 0).any() or (strangers and task.positive is None):
        raise InputError(
            f"{sheet.name}: {quoted(sheet.roles.predicted)} needs one of {listed(task.classes.values())} in every row."
        )
    return values


def _binary(sheet: Sheet, task: Task, settings: Settings) -> tuple[Any, Floats | None, Any]:
    def positives(values: Categories) -> Booleans:
        return np.asarray(values.among({key for key in values.keys if task.is_positive(key)}))

    classes = _predicted(sheet, task)
    predicted = None if classes is None else positives(classes)
    score = sheet.columns.numbers.get("score")
    if sheet.roles.class_scores:
        own = [name for name in sheet.roles.class_scores if task.is_positive(vocabulary.key(name))]
        _check_all_scored(sheet, task, bool(own))
        score = sheet.columns.class_scores[own[0]]
        sheet.roles.score, sheet.roles.class_scores = sheet.roles.class_scores[own[0]], {}
    elif score is not None and _is_confidence(
        sheet, score, predicted, 2 if task.conventional else len(task.classes), settings
    ):
        if predicted is None or "rounded" in sheet.remarks:
            raise InputError(
                f"{sheet.name}: a confidence needs the predicted class of every row (--predicted), and single rows."
            )
        if len(task.classes) > 2 and not task.conventional:
            # It says nothing about the positive class in rows where another of several is predicted.
            sheet.roles.score = None
            return positives(sheet.outcome), None, predicted
        sheet.remarks.append("confidence")
        score = _of_positive_class(score, predicted)
    return positives(sheet.outcome), score, predicted


def _of_positive_class(confidence: Floats, predicted: Booleans) -> Floats:
    # Rounded, so that 1 - 0.7 is the 0.3 that a person would write.
    return np.where(predicted, confidence, np.round(1 - np.clip(confidence, 0, 1), 15))


def _check_all_scored(sheet: Sheet, task: Task, has_positive: bool) -> None:
    scored = {vocabulary.key(name) for name in sheet.roles.class_scores}
    lacking = [name for key, name in task.classes.items() if key not in scored]
    columns = listed(sheet.roles.class_scores.values())
    if not has_positive:
        raise InputError(
            f"{sheet.name}: {columns} scores {listed(sheet.roles.class_scores)}, but the positive class is "
            f"{quoted(task.positive_name)}. Pass the right --positive, or name the column with --score."
        )
    # Columns p0 and p1 beside outcomes 1 and 2 are numbered by position, so p1 is not class 1.
    unobserved = scored - set(sheet.outcome.take(sheet.usable).present())
    if lacking and len(scored) > 1 and not task.conventional and (unobserved or task.positive is None):
        raise InputError(
            f"{sheet.name}: the probability columns ({columns}) have none for {listed(lacking)}. "
            "Name one column after each class, or pass --score and --positive."
        )


def _is_confidence(sheet: Sheet, score: Floats, predicted: Booleans | None, classes: int, settings: Settings) -> bool:
    """Whether the score is the predicted class's: then the predictions follow a threshold only once it is turned."""
    score = score[sheet.usable] if predicted is not None or settings.score_kind else score
    within = not ((score < 0) | (score > 1)).any()
    if settings.score_kind in ("probability", "confidence") and not within:
        raise InputError(
            f"{sheet.name}: {quoted(sheet.roles.score)} has values outside 0 to 1, "
            f"so it is not a {settings.score_kind}."
        )
    if settings.score_kind:
        return settings.score_kind == "confidence"
    named_so = vocabulary.slug(str(sheet.roles.score)) in vocabulary.CONFIDENCES
    if predicted is None:
        if named_so and within and not (score < 0.5).any():
            raise _ambiguous(sheet)
        return False
    predicted = predicted[sheet.usable]
    # The top one of k probabilities is never under 1/k; one class's own probability often is.
    if classes > 2 and within and (named_so or score.min() >= 1 / classes - 0.005) and not _follows(score, predicted):
        return True
    if not within or (not named_so and (score < 0.5).any()):
        return False
    as_given, turned = _follows(score, predicted), _follows(_of_positive_class(score, predicted), predicted)
    if as_given and turned and not predicted.all() and not (score < 0.5).any():
        if not named_so:
            raise _ambiguous(sheet)
        return True
    return turned and not as_given


def _follows(score: Floats, predicted: Booleans) -> bool:
    return bool(score[predicted].min(initial=np.inf) >= score[~predicted].max(initial=-np.inf))


def _ambiguous(sheet: Sheet) -> InputError:
    return InputError(
        f"{sheet.name}: no value of {quoted(sheet.roles.score)} is under 0.5, "
        "so it may be the confidence in the predicted "
        "class. If so, pass --score-kind confidence and --predicted; if not, pass --score-kind probability."
    )


def _multiclass(sheet: Sheet, task: Task) -> tuple[Any, Floats | None, Any]:
    position = {key: index for index, key in enumerate(task.classes)}

    def indexes(values: Categories) -> Any:
        return values.mapped([position.get(key, -1) for key in values.keys], -1, np.int16)

    classes = _predicted(sheet, task)
    predicted = None if classes is None else indexes(classes)
    sheet.roles.score = None
    if len(sheet.roles.class_scores) < 2:
        if predicted is None:
            raise InputError(f"{sheet.name} needs predicted classes, or a probability column for each class.")
        sheet.roles.class_scores = {}
        return indexes(sheet.outcome), None, predicted
    _check_all_scored(sheet, task, True)
    by_key = {vocabulary.key(name): values for name, values in sheet.columns.class_scores.items()}
    sheet.columns.class_scores.clear()
    scores = np.empty((len(position), len(sheet.usable)))
    for key, index in position.items():
        scores[index] = by_key.pop(key)
    return indexes(sheet.outcome), scores, predicted
