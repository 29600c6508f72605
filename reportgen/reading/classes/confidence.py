"""Whether a score is the positive class's, or that of whichever class is predicted."""

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading.classes.task import Task, mostly_strangers, spellings_differ
from reportgen.reading.models.model import Model
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats

# What rounding to two decimals can take off a probability.
ROUNDING = 0.005


def of_other_class(probability: Floats) -> Floats:
    # Rounded, so that 1 - 0.7 is the 0.3 that a person would write.
    return np.round(1 - np.clip(probability, 0, 1), 15)


def of_positive_class(confidence: Floats, predicted: Booleans) -> Floats:
    return np.where(predicted, confidence, of_other_class(confidence))


def is_confidence(model: Model, task: Task, flagged: Booleans | None, settings: Settings) -> bool:
    """`flagged` says where the positive class is predicted, if there is one."""
    name, outputs, kind = model.origin.name, model.outputs, settings.score_kind
    assert outputs.score is not None
    if not (kind or outputs.predicted or outputs.columns.called_confidence or outputs.columns.maybe_predicted):
        return False
    score = outputs.score[model.complete]
    within = not ((score < 0) | (score > 1)).any()
    if kind in ("probability", "confidence") and not within:
        raise InputError(f"{name}: {quoted(outputs.columns.score)} has values outside 0 to 1, so it is not a {kind}.")
    if task.positive is None:
        return within and kind != "rank" and _is_top_score(model, score, len(task.classes), settings)
    found = kind == "confidence" if kind else within and _looks_like_confidence(model, task, score, flagged)
    if found and (outputs.predicted is None or "rounded" in model.origin.remarks):
        raise InputError(f"{name}: a confidence needs the predicted class of every row (--predicted), and single rows.")
    return found


def _is_top_score(model: Model, score: Floats, classes: int, settings: Settings) -> bool:
    """The top one of k probabilities is never under 1/k; one class's own probability often is."""
    is_asked_for = settings.score_kind or settings.score or settings.min_confidence or settings.min_accuracy
    return bool(is_asked_for or model.outputs.columns.called_confidence or score.min() >= 1 / classes - ROUNDING)


def _looks_like_confidence(model: Model, task: Task, score: Floats, flagged: Booleans | None) -> bool:
    """Then the predicted classes follow a threshold only once the score is turned into the positive class's."""
    predicted, called_so = model.outputs.predicted, model.outputs.columns.called_confidence
    classes = len(task.classes) if task.is_one_against_rest else 2
    is_high = bool(score.min() >= 0.5 if classes == 2 else score.min() >= 1 / classes - ROUNDING)
    if predicted is None or flagged is None:
        if is_high and classes == 2:
            raise _ambiguous(model)
        return False
    if not (is_high or called_so):
        return False
    strangers = [each for each in predicted.present(model.complete) if not task.knows(each)]
    if len(task.classes) > 1 and mostly_strangers(model, strangers):
        if is_high:
            raise spellings_differ(model, task.classes.values())
        return False
    known = ((predicted.codes >= 0) & ~predicted.among(set(strangers) if len(task.classes) > 1 else ()))[model.complete]
    score, flagged = score[known], flagged[model.complete][known]
    if not _follows(score, flagged):
        return classes > 2 or _follows(of_positive_class(score, flagged), flagged)
    if classes == 2 and is_high and not flagged.all():
        if not called_so:
            raise _ambiguous(model)
        return True
    return False


def _follows(score: Floats, flagged: Booleans) -> bool:
    return bool(score[flagged].min(initial=np.inf) >= score[~flagged].max(initial=-np.inf))


def _ambiguous(model: Model) -> InputError:
    columns = model.outputs.columns
    likely = columns.predicted or columns.maybe_predicted
    predicted = f"--predicted {quoted(likely)}" if likely else "--predicted"
    return InputError(
        f"{model.origin.name}: no value of {quoted(columns.score)} is under 0.5, so it may be the confidence in the "
        f"predicted class. If so, pass --score-kind confidence and {predicted}; if not, pass --score-kind probability."
    )
