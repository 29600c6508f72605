"""Options that do not fit each other, or the kind of predictions."""

import numpy as np

from reportgen.analysis.deciding.objectives import objective_of
from reportgen.errors import InputError, quoted
from reportgen.evaluation.record import Reading
from reportgen.evaluation.routing import cost_matrix
from reportgen.reading.predictions import Predictions
from reportgen.settings.bands import bands_of
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import AMOUNTS, Settings, flag

_NEED_SCORES = ("threshold", "optimize", "min_recall", "min_precision", "capacity", "review_from", "review_capacity")
_TWO_CLASSES_ONLY = (*_NEED_SCORES, *AMOUNTS, "cost_ratio", "prevalence", "population", "baseline_threshold", "rank_by")
_MANY_CLASSES_ONLY = ("min_confidence", "min_accuracy")


def check_settings(settings: Settings) -> None:
    """What can be told before a large file is read."""
    objective_of(settings)
    bands_of(settings.bands)
    if settings.ignore and not settings.weak_spots:
        raise InputError("--ignore keeps a column out of --weak-spots, so it needs that too.")
    acting = limit_of(settings.capacity) if settings.capacity else None
    reviewing = limit_of(settings.review_capacity, "--review-capacity") if settings.review_capacity else None
    if acting and acting.per and reviewing and reviewing.per != acting.per:
        raise InputError(
            f"Beside a capacity for each {acting.per}, write --review-capacity that way too: 200/{acting.per}."
        )
    if settings.rank_by == "value" and not settings.amount_columns:
        raise InputError("--rank-by value needs an amount for each case. Name its column, as in --cost-fn amount.")
    if settings.rank_by == "value" and settings.threshold is not None:
        raise InputError("--threshold is a score, so it cannot be combined with --rank-by value. Pass one of them.")
    if settings.threshold is not None and settings.review_from is not None:
        side = "above" if settings.direction == "lower" else "below"
        if (settings.threshold - settings.review_from) * (-1 if settings.direction == "lower" else 1) <= 0:
            raise InputError(f"--review-from must lie {side} --threshold, or no case would be left to review.")


def _check_prices(reading: Reading, when_sure: str | None) -> None:
    if when_sure:
        raise InputError(
            f"--cost-table has no price for handing a case to a person. Leave out either it or {when_sure}."
        )
    if len(lacking := np.argwhere(np.isnan(cost_matrix(reading.prices, reading.classes)[:, :-1]))):
        actual, predicted = (quoted(reading.classes[place]) for place in lacking[0])
        raise InputError(
            f"The cost table has no cost for answering {predicted} where the truth is {actual}. "
            "Add that row, or a first row *,*,COST for all other mistakes."
        )


def check_fit(predictions: Predictions, settings: Settings) -> None:
    def first_given(names: tuple[str, ...]) -> str | None:
        return next((flag(name) for name in names if getattr(settings, name) is not None), None)

    if predictions.reading.positive is None:
        reversed_by = (flag(name) for name in ("direction", "baseline_direction") if getattr(settings, name) == "lower")
        if option := first_given(_TWO_CLASSES_ONLY) or next(reversed_by, None):
            raise InputError(f"{option} applies to one class against the rest. Name that class with --positive.")
        if predictions.reading.prices:
            _check_prices(predictions.reading, first_given(_MANY_CLASSES_ONLY))
        return
    if option := first_given(_MANY_CLASSES_ONLY):
        raise InputError(f"{option} applies to three or more classes. For two, use --threshold and --review-from.")
    if any(model.test.score is None for model in predictions.candidates) and (option := first_given(_NEED_SCORES)):
        raise InputError(f"{option} needs scores, and there are only predicted classes. Name them with --score.")
    if settings.baseline_threshold is not None and predictions.baseline and predictions.baseline.test.score is None:
        raise InputError("--baseline-threshold needs the baseline's scores. Name them with --baseline-score.")
    per = limit_of(settings.review_capacity, "--review-capacity").per if settings.review_capacity else None
    if per and per != predictions.reading.period:
        raise InputError(f"--review-capacity is for each {per}. Pass --time, and --period {per}.")
