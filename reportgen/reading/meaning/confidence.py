"""Whether a score is the positive class's, the other class's, or that of whichever class is predicted."""

import numpy as np

from reportgen.errors import InputError, Question, quoted
from reportgen.reading.evidence import (
    TELLING_ROWS,
    Rival,
    are_shares,
    check_guess,
    could_be_top_scores,
    in_order,
    some_of,
)
from reportgen.reading.loading.model import Model
from reportgen.reading.meaning.task import Task, mostly_strangers, spellings_differ
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Booleans, Floats

# Predicted classes follow a reading that puts this share of their pairs in order, even where thresholds differ.
IN_ORDER = 0.9
# The standard error of that share with about five rows on each side.
SURE_OF_AN_ORDER = 0.15


def of_other_class(probability: Floats) -> Floats:
    # Rounded, so that 1 - 0.7 is the 0.3 that a person would write.
    return np.round(1 - np.clip(probability, 0, 1), 15)


def of_positive_class(confidence: Floats, predicted: Booleans) -> Floats:
    return np.where(predicted, confidence, of_other_class(confidence))


def is_confidence(model: Model, task: Task, flagged: Booleans | None, settings: Settings) -> bool:
    """`flagged` says where the positive class is predicted, if there is one."""
    name, outputs, kind = model.origin.name, model.outputs, settings.score_kind
    assert outputs.score is not None
    if not (kind or outputs.predicted or outputs.columns.called_confidence):
        return False
    score = outputs.score[model.complete]
    if kind not in (None, "rank") and not are_shares(score):
        what = "confidence" if kind == "confidence" else "probability"
        raise InputError(f"{name}: {quoted(outputs.columns.score)} has values outside 0 to 1, so it is not a {what}.")
    if task.positive is None:
        return kind != "rank" and _is_top_score(model, score, len(task.classes), settings)
    names_its_class = outputs.scored_class or outputs.columns.named_class
    found = kind == "confidence" if kind or names_its_class else _looks_like_confidence(model, task, score, flagged)
    if found and (outputs.predicted is None or "rounded" in model.origin.remarks):
        raise InputError(f"{name}: a confidence needs the predicted class of every row (--predicted), and single rows.")
    return found


def _is_top_score(model: Model, score: Floats, classes: int, settings: Settings) -> bool:
    is_asked_for = settings.score_kind or settings.score or settings.min_confidence or settings.min_accuracy
    if is_asked_for or model.outputs.columns.called_confidence:
        return are_shares(score)
    return could_be_top_scores(score, classes)


def _looks_like_confidence(model: Model, task: Task, score: Floats, flagged: Booleans | None) -> bool:
    """Then the predicted classes follow a threshold only once the score is turned into the positive class's."""
    predicted, called_so = model.outputs.predicted, model.outputs.columns.called_confidence
    classes = len(task.classes) if task.is_one_against_rest else 2
    is_high = could_be_top_scores(score, classes)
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
    if not (is_high or (called_so and are_shares(score))):
        return False
    # A few odd values, or a language model's own estimate, must not make a confidence pass for a probability.
    as_confidence = of_positive_class(score, flagged)
    return classes > 2 or _follows(as_confidence, flagged) or _is_high_whatever_is_predicted(score, flagged)


def _is_high_whatever_is_predicted(score: Floats, flagged: Booleans) -> bool:
    fit = in_order(score, flagged).share
    return len(score) >= TELLING_ROWS and bool(np.median(score[~flagged]) > 0.5) and fit < IN_ORDER


def check_meaning(model: Model, taken: Floats, flagged: Booleans, task: Task, settings: Settings) -> None:
    """Holds the score, as it was `taken`, against the predicted classes."""
    outputs, predicted = model.outputs, model.outputs.predicted
    assert outputs.score is not None and predicted
    rows = some_of(model.complete & predicted.among(set(filter(task.knows, predicted.keys))))
    if settings.score_kind or "lower" in (settings.direction, settings.baseline_direction) or len(rows) < TELLING_ROWS:
        return
    score, taken, flagged = outputs.score[rows], taken[rows], flagged[rows]
    in_percent = 1 < score.max() <= 100 and score.min() >= (0 if outputs.columns.called_confidence else 50)
    if not (are_shares(score) or in_percent):
        return
    shares = score / 100 if in_percent else score
    fit = in_order(taken, flagged)
    as_confidence = in_order(of_positive_class(shares, flagged), flagged)
    rivals = [Rival(as_confidence, _ambiguous(model, "{} is high whichever class is predicted"))]
    if outputs.scored_class or outputs.columns.named_class:
        rivals = [Rival(in_order(-taken, flagged), _contradicted(model))]
    elif not (in_percent or task.is_one_against_rest):
        # A confidence would hardly be lower in every flagged row than in any other.
        is_exact = _follows(-score, flagged) and not _follows(score, flagged) and fit.error < SURE_OF_AN_ORDER
        rivals.append(Rival(in_order(-score, flagged), _for_the_other_class(model, task), is_suggested=is_exact))
    check_guess(fit, [rival for rival in rivals if rival.fit.share >= IN_ORDER])


def _for_the_other_class(model: Model, task: Task) -> Question:
    return Question(
        f"{model.origin.name}: {quoted(model.outputs.columns.score)} is low where {quoted(task.positive_name)} is "
        "predicted, so it seems to be the other class's probability. If so, pass --score-kind other-class; if not, "
        "pass --score-kind probability or confidence.",
        {"score_kind": "other-class"},
    )


def _contradicted(model: Model) -> Question:
    outputs, columns = model.outputs, model.outputs.columns
    sign = quoted(columns.scored_class) if outputs.scored_class else "its name"
    return Question(
        f"{model.origin.name}: by {sign}, {quoted(columns.score)} is for "
        f"{quoted(outputs.scored_class or columns.named_class)}, but it is low where that class is predicted. "
        "Correct the file, or pass --score-kind probability to take the file's word."
    )


def _follows(score: Floats, flagged: Booleans) -> bool:
    return bool(score[flagged].min(initial=np.inf) >= score[~flagged].max(initial=-np.inf))


def _ambiguous(model: Model, sign: str) -> Question:
    """`sign` has a place for the column's name."""
    columns, score = model.outputs.columns, model.outputs.score
    likely = columns.predicted
    options = (
        f"--score-kind confidence and --predicted {quoted(likely)}"
        if likely
        else "--score-kind confidence and --predicted"
    )
    if score is not None and are_shares(score):
        advice = f"pass {options}; if not, pass --score-kind probability"
    else:
        advice = "write it from 0 to 1, or with percent signs; if not, pass --score-kind rank"
    return Question(
        f"{model.origin.name}: {sign.format(quoted(columns.score))}, so it may be the confidence in the predicted "
        f"class. If so, {advice}."
    )
