"""A saved rule on new cases, through the same rankings and capacities that the report used."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.answering import with_top_class
from reportgen.analysis.breakdowns.pooling import members_of
from reportgen.analysis.deciding.capacity import Batches
from reportgen.analysis.deciding.review import at_least_reviewed
from reportgen.analysis.drift import stability
from reportgen.analysis.payoffs import payoff_of
from reportgen.analysis.ranking import CLASS_THRESHOLD, Ranking, by_score, by_value
from reportgen.analysis.routing import cheapest_answers
from reportgen.errors import InputError
from reportgen.evaluation.parts import Chances
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.evaluation.routing import cost_matrix
from reportgen.evaluation.top_of_list import as_page_one_has
from reportgen.reading.predictions import Rows
from reportgen.settings.capacity import limit_of
from reportgen.stats.arrays import SEED, Booleans, Floats, Integers
from reportgen.stats.sorting import falling_order

PASS, REVIEW, ACT = 0, 1, 2
MISTAKES = ("false-alarm", "miss", "wrong-class")
APPLICABLE = ("use", "trial", "switch", "keep")
LARGE_SHIFT = 0.25
# Two shares lie far apart where their odds differ by this factor, and by this many standard errors.
FAR_ODDS, FAR_ERRORS = 1.5, 4
ONE_EACH = (1.0, 1.0)
# A rule that ranks by value, and was saved without a table of chances, took the scores as they stand.
SCORES_AS_CHANCES = Chances([0.0, 1.0], [0.0, 1.0])


class Applied(NamedTuple):
    # The rows' indexes: those to act on first, then those to review, each from the top of the list.
    order: Integers
    decision: Integers
    # The stability index of the new scores against the test's, where it is large.
    shift: float | None
    # The share of the cases to act on, and the report's, where the two lie far apart.
    shares: tuple[float, float] | None
    # For many classes: each row's predicted class, as an index; -1 where it is none.
    answer: Integers | None
    # Each row's calibrated chance of the positive outcome, where the evaluation has the table for it.
    chance: Floats | None


def check_applicable(evaluation: Evaluation) -> None:
    verdict = evaluation.verdict
    # A rule that gains, only less than acting on everyone, is the user's to choose. Its list comes with a warning.
    if verdict.rules_out or not (verdict.action in APPLICABLE or verdict.code == "behind-everyone"):
        raise InputError(
            f"The report ruled this rule out ({verdict.action}: {verdict.code}), so it is not applied. "
            "Read its page one, settle that, and evaluate again."
        )


def decisions_for(rows: Rows, evaluation: Evaluation) -> Applied:
    """Each row is one case."""
    rows = replace(rows, count=None, weight=None, squares=None, groups=None, repeats=1)
    results, answer, chance = as_page_one_has(evaluation), None, None
    if isinstance(results, ManyClasses):
        rows = with_top_class(rows)
        if results.pricing and results.pricing.chances:
            costs = cost_matrix(evaluation.reading.prices, evaluation.reading.classes)
            rows = replace(rows, predicted=cheapest_answers(rows, results.pricing.chances, costs))
        key, decision, shift = _answers(rows, results)
        answer = rows.predicted
    else:
        chance = results.chances.at(rows.score) if results.chances and rows.score is not None else None
        key, decision = _actions(replace(rows, outcome=np.zeros(len(rows.outcome), dtype=bool)), results, evaluation)
        shift = _score_shift(rows, results)
    order = falling_order(key)[0]
    order = order[np.argsort(-decision[order], kind="stable")]
    return Applied(order, decision, shift, _far_apart(decision == ACT, results), answer, chance)


def further_answers(rows: Rows, answer: Integers | None, top: int) -> list[Integers]:
    """Each row's second to `top`th answer: the other classes, by the file's own scores."""
    if answer is None or rows.score is None:
        raise InputError("--top needs three or more classes, with a score for each.")
    if not 1 <= top <= len(rows.score):
        raise InputError(f"--top must be from 1 to {len(rows.score):,}, the number of classes.")
    left, answers, each_row = rows.score.copy(), [answer], np.arange(len(answer))
    for _ in range(top - 1):
        left[answers[-1], each_row] = -np.inf
        answers.append(left.argmax(axis=0).astype(np.int16))
    return answers[1:]


def mistakes_of(rows: Rows, applied: Applied, evaluation: Evaluation) -> tuple[Integers, Integers]:
    """The rows that were decided wrongly, the costliest and then the surest first; and each one's index in `MISTAKES`.

    A case that goes to a person for review is no mistake.
    """
    if applied.answer is not None:
        sureness = with_top_class(rows).confidence
        wrong = np.flatnonzero((applied.decision == ACT) & (applied.answer != rows.outcome))
        order = wrong if sureness is None else wrong[np.argsort(-sureness[wrong], kind="stable")]
        if prices := evaluation.reading.prices:
            costs = cost_matrix(prices, evaluation.reading.classes)[rows.outcome, applied.answer]
            order = order[np.argsort(-costs[order], kind="stable")]
        return order, np.full(len(order), MISTAKES.index("wrong-class"), np.int8)
    wrong = np.flatnonzero(applied.decision == np.where(rows.outcome, PASS, ACT))
    # Without chances, a case's place by score stands in for one.
    key = by_score(rows, evaluation.settings).key
    chance = np.searchsorted(np.sort(key), key) / len(key) if applied.chance is None else applied.chance
    payoff = payoff_of(evaluation.settings, rows)
    cost: Any = np.where(rows.outcome, payoff.hit, payoff.false_alarm) if payoff else np.zeros(len(key))
    by_sureness = np.where(rows.outcome, key, -key), -np.where(rows.outcome, 1 - chance, chance)
    order = wrong[np.lexsort([each[wrong] for each in (*by_sureness, -cost)])]
    return order, rows.outcome[order].astype(np.int8)


def _far_apart(acted: Booleans, results: TwoClasses | ManyClasses) -> tuple[float, float] | None:
    if results.rule is None:
        return None
    new, tested = float(acted.mean()), results.rule.expected["share_flagged"].number
    error = math.sqrt(tested * (1 - tested) * (1 / len(acted) + 1 / results.test.metrics["rows"].number))
    low, high = sorted([new, tested])
    is_far = high * (1 - low) >= FAR_ODDS * low * (1 - high) and high - low > FAR_ERRORS * error + 1 / len(acted)
    return (new, tested) if is_far else None


def _answers(rows: Rows, results: ManyClasses) -> tuple[Floats, Integers, float | None]:
    rule = results.rule
    confidence = np.ones(len(rows.predicted)) if rows.confidence is None else rows.confidence
    if rule and rows.confidence is None:
        raise InputError("This rule answers only when sure, so the new file needs the model's confidence too.")
    answered = (
        confidence >= rule.threshold if rule and rule.threshold is not None else np.ones(len(confidence), dtype=bool)
    )
    tested = np.sum(results.matrix, axis=0)
    predicted = np.bincount(rows.predicted[rows.predicted >= 0], minlength=len(tested))
    return confidence, np.where(answered, ACT, REVIEW).astype(np.int8), _shift(tested, predicted, results)


def _actions(rows: Rows, results: TwoClasses, evaluation: Evaluation) -> tuple[Floats, Integers]:
    settings, rule = evaluation.settings, results.decision
    payoff = payoff_of(settings, rows) if rule.ranked_by == "value" else None
    if rule.ranked_by == "value" and payoff is None:
        raise InputError("This rule ranks by expected value, so the new file needs each case's amount too.")
    ranking = by_score(rows, settings)
    if payoff:
        ranking = Ranking(rows, by_value(rows, payoff, results.chances or SCORES_AS_CHANCES).key)
    if rule.capacity and settings.capacity:
        limit = limit_of(settings.capacity)
        batches = Batches(ranking, ONE_EACH, limit.per is not None)
        lowest = -math.inf if rule.capacity.stops_at is None else ranking.sign * rule.capacity.stops_at
        chances = batches.joined(batches.selections(batches.allowed(limit), lowest)).flags()
    else:
        assert rule.threshold is not None
        chances = ranking.key >= (CLASS_THRESHOLD if rows.score is None else ranking.sign * rule.threshold)
    per_period = rule.capacity is not None and rule.capacity.per is not None
    decision = np.where(_drawn(chances, rows, per_period), ACT, PASS).astype(np.int8)
    if rule.review:
        both = _drawn(at_least_reviewed(ranking, ONE_EACH, chances, settings)[0], rows, per_period)
        decision[both & (decision == PASS)] = REVIEW
    return ranking.key, decision


def _drawn(chances: Any, rows: Rows, per_period: bool) -> Booleans:
    """Of the rows that have only a chance, as many as those chances add up to. The lots are the same at every call."""
    chosen: Booleans = chances >= 1
    lots = np.random.default_rng(SEED).permutation(np.flatnonzero((chances > 0) & ~chosen))
    draws = (
        [lots[each] for each in members_of(rows.periods.codes[lots])]
        if per_period and rows.periods and len(lots)
        else [lots]
    )
    for members in draws:
        chosen[members[: math.floor(chances[members].sum() + 1e-6)]] = True
    return chosen


def _score_shift(rows: Rows, results: TwoClasses) -> float | None:
    prevalence, histogram = results.decision.expected["prevalence"].number, results.histogram
    if rows.score is None or histogram is None:
        share = results.decision.expected["share_flagged"].number
        return (
            None
            if rows.score is not None
            else _shift(np.array([1 - share, share]), np.bincount(rows.predicted, minlength=2), results)
        )
    tested = prevalence * np.array(histogram.positives) + (1 - prevalence) * np.array(histogram.negatives)
    bins = np.searchsorted(histogram.edges[1:-1], rows.score, "right")
    return _shift(tested, np.bincount(bins, minlength=len(tested)), results)


def _shift(tested: Floats, new: Integers, results: TwoClasses | ManyClasses) -> float | None:
    if not new.any():
        return None
    drift = stability([tested / tested.sum(), new / new.sum()], [results.test.metrics["rows"].number, float(new.sum())])
    return drift.psi if drift.psi > max(LARGE_SHIFT, 2 * drift.noise) else None
