"""Whether new scores lie on the scale that a rule was made for."""

from dataclasses import replace

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.evaluation.parts import Histogram
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import TwoClasses
from reportgen.reading.formats.table import Table
from reportgen.reading.loading.model import Outputs
from reportgen.stats.arrays import Booleans, Floats
from reportgen.stats.estimate import Estimate

# What people write for "no score". Each is a code only where it lies beyond the scale.
CODES = (0, -1, -2, -9, -99, -100, -999, -9999, -99999, 9, 99, 999, 9999, 99999, 999999)
# A score is beyond the scale from this share of the tested range on.
MARGIN = 0.2
# More than this share of the scores beyond it are no outliers.
ANOTHER_SCALE = 0.25
# With up to this share of other values, the tested scores were probabilities with a few odd ones.
ODD_SHARE = 0.1
# Scores that all lie from 0 to 1 are on another scale if the tested ones would do so this rarely.
RARELY = 1e-4


def on_the_saved_scale(outputs: Outputs, evaluation: Evaluation, table: Table, *, is_confidence: bool) -> Outputs:
    """With no score in place of a stray code. Scores on another scale are refused."""
    role = "score" if outputs.class_scores is None else "class_scores"
    scores, results, name = getattr(outputs, role), evaluation.results, outputs.columns.name
    if scores is None:
        return outputs
    if outputs.columns.are_logits and outputs.class_scores is not None:
        totals = scores[:, outputs.are_given].sum(axis=0)
        if totals.size and not (scores < 0).any() and np.allclose(totals, 1, atol=0.02):
            raise _another_scale(table, name, "probabilities", "logits")
        return outputs
    low, high, is_strict = _tested_range(evaluation, has_confidence=role == "score")
    beyond = (scores < low - MARGIN * (high - low)) | (scores > high + MARGIN * (high - low))
    if low >= 0 and (low, high) != (0, 1):
        beyond |= scores < 0
    if beyond.any():
        is_code = beyond & np.isin(scores, CODES)
        scores, beyond = np.where(is_code, np.nan, scores), beyond & ~is_code
    given = np.count_nonzero(~np.isnan(scores))
    tested = f"scores from about {low:g} to {high:g}"
    if np.count_nonzero(beyond) > (0 if is_strict else max(ANOTHER_SCALE * given, 2)):
        raise _another_scale(table, name, _first_of(beyond, scores, table), tested)
    histogram = results.histogram if isinstance(results, TwoClasses) and (low, high) != (0, 1) else None
    are_fractions = not ((scores < 0) | (scores > 1)).any() and ((scores > 0) & (scores < 1)).any()
    if histogram and are_fractions and _share_in_unit(histogram) ** given < RARELY:
        raise _another_scale(table, name, "only values from 0 to 1", tested)
    if is_confidence and len(evaluation.reading.classes) == 2 and np.count_nonzero(scores < 0.5) > max(given / 2, 1):
        raise _another_scale(table, name, "mostly values under 0.5", "the confidence in the predicted class")
    return replace(outputs, **{role: scores})


def _tested_range(evaluation: Evaluation, has_confidence: bool) -> tuple[float, float, bool]:
    """Also whether a score beyond it is impossible, as it is for a probability."""
    results = evaluation.results
    if not isinstance(results, TwoClasses):
        are_shares = has_confidence or results.test.metrics.get("log_loss", Estimate()).value is not None
        return (0, 1, True) if are_shares else (-np.inf, np.inf, False)
    if results.histogram is None:
        return -np.inf, np.inf, False
    low, high = results.histogram.edges[0], results.histogram.edges[-1]
    if (low >= 0 and high <= 1) or 0 < results.outside_unit <= ODD_SHARE:
        return 0, 1, results.outside_unit == 0 and evaluation.settings.score_kind != "rank"
    return low, high, False


def _share_in_unit(histogram: Histogram) -> float:
    """At most, for either class: all of each bin that reaches in there. The outer bins hold the outliers too."""
    edges = np.array(histogram.edges)
    reaches_in = (edges[1:] >= 0) & (edges[:-1] <= 1)
    shares = np.nan_to_num(np.array([histogram.positives, histogram.negatives], dtype=float))
    return max(float(shares[:, reaches_in].sum(axis=1).max()), RARELY / 2)


def _first_of(beyond: Booleans, scores: Floats, table: Table) -> str:
    place = np.argwhere(beyond.T)[0]
    return f"{scores.T[tuple(place)]:g} ({table.locate(int(place[0]))})"


def _another_scale(table: Table, column: str, found: str, tested: str) -> InputError:
    return InputError(
        f"{table.name}: {quoted(column)} holds {found}, but the rule is for {tested}. "
        "Give the scores on that scale, or evaluate the model again on this one."
    )
