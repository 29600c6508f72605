"""Whether a score is the positive class's, or that of whichever class is predicted."""

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.reading.loading.model import Model
from reportgen.reading.meaning.task import Task, mostly_strangers, spellings_differ
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats

# What rounding to two decimals can take off a probability.
ROUNDING = 0.005
# The positive class's score puts at least this share of the pairs of a flagged and an unflagged row in order, even
# where thresholds differ by segment.
IN_ORDER = 0.9
TELLING_ROWS = 20
COMPARED_ROWS = 100_000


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
    if kind in ("probability", "confidence") and not _are_shares(score):
        raise InputError(f"{name}: {quoted(outputs.columns.score)} has values outside 0 to 1, so it is not a {kind}.")
    if task.positive is None:
        return kind != "rank" and _is_top_score(model, score, len(task.classes), settings)
    found = kind == "confidence" if kind else _looks_like_confidence(model, task, score, flagged)
    if found and (outputs.predicted is None or "rounded" in model.origin.remarks):
        raise InputError(f"{name}: a confidence needs the predicted class of every row (--predicted), and single rows.")
    return found


def _are_shares(score: Floats) -> bool:
    return not ((score < 0) | (score > 1)).any()


def _could_be_top_scores(score: Floats, classes: int) -> bool:
    """The top one of k probabilities is never under 1/k; one class's own probability often is."""
    return _are_shares(score) and bool(score.min() >= (0.5 if classes == 2 else 1 / classes - ROUNDING))


def _is_top_score(model: Model, score: Floats, classes: int, settings: Settings) -> bool:
    is_asked_for = settings.score_kind or settings.score or settings.min_confidence or settings.min_accuracy
    if is_asked_for or model.outputs.columns.called_confidence:
        return _are_shares(score)
    return _could_be_top_scores(score, classes)


def _looks_like_confidence(model: Model, task: Task, score: Floats, flagged: Booleans | None) -> bool:
    """Then the predicted classes follow a threshold only once the score is turned into the positive class's."""
    predicted, called_so = model.outputs.predicted, model.outputs.columns.called_confidence
    classes = len(task.classes) if task.is_one_against_rest else 2
    is_high = _could_be_top_scores(score, classes)
    if predicted is None or flagged is None:
        if is_high and classes == 2:
            raise _ambiguous(model, "no value of {} is under 0.5")
        return False
    strangers = {each for each in predicted.present(model.complete) if not task.knows(each) and len(task.classes) > 1}
    if strangers and mostly_strangers(model, strangers):
        if is_high:
            raise spellings_differ(model, task.classes.values())
        return False
    known = ((predicted.codes >= 0) & ~predicted.among(strangers))[model.complete]
    score, flagged = score[known], flagged[model.complete][known]
    if _follows(score, flagged):
        is_unclear = classes == 2 and is_high and not flagged.all()
        if is_unclear and not called_so:
            raise _ambiguous(model, "no value of {} is under 0.5")
        return is_unclear
    is_plausible = is_high or (called_so and _are_shares(score))
    if is_plausible and (classes > 2 or _follows(of_positive_class(score, flagged), flagged)):
        return True
    # A few odd values, or a language model's own estimate, must not make a confidence pass for a probability.
    if _is_high_whatever_is_predicted(score, flagged, called_so):
        if is_plausible:
            return True
        raise _ambiguous(model, "{} is high whichever class is predicted")
    return False


def _follows(score: Floats, flagged: Booleans) -> bool:
    return bool(score[flagged].min(initial=np.inf) >= score[~flagged].max(initial=-np.inf))


def _is_high_whatever_is_predicted(score: Floats, flagged: Booleans, called_so: bool) -> bool:
    step = 1 + len(score) // COMPARED_ROWS
    of_flagged, of_others = score[flagged][::step], np.sort(score[~flagged][::step])
    in_percent = score.max() > 1
    if len(score) < TELLING_ROWS or score.max() > 100 or (in_percent and not called_so and score.min() < 50):
        return False
    below = (np.searchsorted(of_others, of_flagged) + np.searchsorted(of_others, of_flagged, "right")) / 2
    return bool(np.median(of_others) > (50 if in_percent else 0.5) and below.mean() < IN_ORDER * len(of_others))


def _ambiguous(model: Model, sign: str) -> InputError:
    """`sign` has a place for the column's name."""
    columns, score = model.outputs.columns, model.outputs.score
    likely = columns.predicted or columns.maybe_predicted
    options = (
        f"--score-kind confidence and --predicted {quoted(likely)}"
        if likely
        else "--score-kind confidence and --predicted"
    )
    if score is not None and _are_shares(score):
        advice = f"pass {options}; if not, pass --score-kind probability"
    else:
        advice = "write it from 0 to 1, or with percent signs; if not, pass --score-kind rank"
    return InputError(
        f"{model.origin.name}: {sign.format(quoted(columns.score))}, so it may be the confidence in the predicted "
        f"class. If so, {advice}."
    )
