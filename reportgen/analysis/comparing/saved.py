"""The reported model against a saved evaluation of the one in use, which has no rows."""

import math

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.comparing.differences import Difference, flat
from reportgen.errors import InputError, listed
from reportgen.evaluation.alternatives import alternative_with
from reportgen.evaluation.decisions import Decision, Money
from reportgen.evaluation.goal import Goal, goal_of, keeps_the_limits, output_of
from reportgen.evaluation.parts import Sample
from reportgen.evaluation.record import Evaluation, Reading
from reportgen.evaluation.results import Comparison, Criterion, ManyClasses, Model, TwoClasses
from reportgen.reading.spelling import key
from reportgen.settings.options import Settings
from reportgen.stats.arrays import ratio
from reportgen.stats.catalogue import COMPARED
from reportgen.stats.cells import Projection
from reportgen.stats.distributions import Z, two_sided_p
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import difference

# Mean amounts that differ by less than this share would have led to the same rule.
LIKE_AMOUNTS = 0.02
_MONEY = ("gain", "gain_over_everyone", "cost")


def check_saved(saved: Evaluation, reading: Reading, settings: Settings) -> None:
    theirs, own_classes = saved.reading, set(map(key, reading.classes))
    if (theirs.positive is None) != (reading.positive is None) or (
        reading.positive is None and own_classes.isdisjoint(map(key, theirs.classes))
    ):
        raise InputError(
            f"The saved baseline is about other classes: {listed(theirs.classes)}. Pass one for the same task."
        )
    if theirs.positive and reading.positive and key(theirs.positive) in own_classes - {key(reading.positive)}:
        raise InputError(
            f"The saved baseline looks for {listed([theirs.positive])}, and this run for {listed([reading.positive])}. "
            "Pass the same --positive."
        )
    own_threshold = saved.results.decision.threshold if isinstance(saved.results, TwoClasses) else None
    if settings.baseline_threshold not in (None, own_threshold):
        raise InputError(
            "A saved evaluation stays at the threshold that it was made with. "
            "Leave out --baseline-threshold, or pass the baseline's predictions."
        )
    if settings.baseline_direction not in (None, saved.settings.direction):
        raise InputError(
            "A saved evaluation keeps the direction that it was made with. "
            "Leave out --baseline-direction, or pass the baseline's predictions."
        )


def against_saved(
    own: TwoClasses | ManyClasses, reading: Reading, saved: Evaluation, goal: Goal
) -> tuple[Model, Comparison]:
    """Without its rows, a baseline keeps its own threshold."""
    theirs = _restated(saved.results, own)
    first, second = _comparable(own), _comparable(theirs)
    differences = {
        name: _from_intervals(first[name], second[name]) for name in COMPARED if name in first and name in second
    }
    if isinstance(own, ManyClasses):
        differences.pop("auc", None)

    def lead_on(criterion: Criterion) -> Estimate:
        score = goal.score(theirs, criterion)
        if criterion == "tn":
            score = score.rescaled(float(ratio(first["negatives"].number, second["negatives"].number)))
        elif criterion == "optimized" and score.value is not None:
            assert theirs.rule
            at_this_rate = Projection(first["prevalence"].number).apply(alternative_with(theirs.rule.expected).cells)
            score = score.rescaled(1, float(np.nan_to_num(goal.formula(at_this_rate) - score.value)))
        elif criterion in ("tp", "share_answered") and not _is_same_test(own, theirs):
            # These depend on the mix of classes, and only the rows could restate them.
            score = Estimate(reason="other-mix")
        return difference(goal.score(own, criterion), score)

    is_for_this_goal = goal == goal_of(saved.settings, output_of(saved.results)) and _is_alike(own, saved.results)
    judged_on = goal.judged_on(own, theirs, lead_on, is_for_this_goal=is_for_this_goal)
    name = " ".join(filter(None, [saved.settings.model, saved.settings.model_version])) or saved.models[0].name
    hashes = {reading.cases_hash, saved.reading.cases_hash} - {None}
    measured_on = None if _is_same_test(own, theirs) and len(hashes) < 2 else saved.created.date()
    is_restated = bool(goal.settings.amount_columns) and second["gain"].value is not None
    comparison = Comparison(
        judged_on,
        lead_on(judged_on),
        False,
        flat(differences),
        "saved",
        has_restated_amounts=is_restated,
        measured_on=measured_on,
    )
    return Model(name, "baseline", theirs), comparison


def _is_same_test(own: TwoClasses | ManyClasses, theirs: TwoClasses | ManyClasses) -> bool:
    """As far as the sizes of the classes can tell, in the test and on page one."""

    def sizes(results: TwoClasses | ManyClasses) -> list[float]:
        if isinstance(results, ManyClasses):
            return [results.test.metrics["cases"].number, *(results.shares.get(name, 0) for name in own_classes)]
        both = (results.test.metrics, results.decision.expected)
        return [metrics[name].number for metrics in both for name in ("positives", "negatives")]

    own_classes = own.classes if isinstance(own, ManyClasses) else {}
    return all(map(math.isclose, sizes(own), sizes(theirs)))


def _is_alike(own: TwoClasses | ManyClasses, theirs: TwoClasses | ManyClasses) -> bool:
    """Whether the saved rule had as much room, amounts like these and, where that matters, this rate of positives."""
    if not (isinstance(own, TwoClasses) and isinstance(theirs, TwoClasses)):
        return True
    if not keeps_the_limits(theirs.decision, own.decision) and theirs.decision.capacity:
        return False
    if own.decision.rule == "min_precision" and not _has_same_rate(own.decision, theirs.decision):
        return False
    ours, other = own.decision.money, theirs.decision.money
    if ours is None or other is None or not ours.per_case:
        return True
    pairs = ((ours.hit, other.hit), (ours.false_alarm, other.false_alarm))
    has_like_amounts = all(math.isclose(*pair, rel_tol=LIKE_AMOUNTS) for pair in pairs)
    return has_like_amounts and _has_same_rate(own.decision, theirs.decision)


def _has_same_rate(own: Decision, theirs: Decision) -> bool:
    return math.isclose(own.expected["prevalence"].number, theirs.expected["prevalence"].number)


def _comparable(results: TwoClasses | ManyClasses) -> Metrics:
    """Hits are counts of different sets of cases, and so are left out."""
    promised = results.decision.expected if isinstance(results, TwoClasses) else {}
    return {name: estimate for name, estimate in (results.test.metrics | promised).items() if name != "tp"}


def _from_intervals(first: Estimate, second: Estimate) -> Difference:
    gap = difference(first, second)
    low, high = gap.bounds
    # The interval's half on the side of zero stands in for 1.96 standard errors.
    reach = gap.number - low if gap.number > 0 else high - gap.number
    return Difference(
        gap, Estimate(two_sided_p(Z * gap.number / reach)) if reach > 0 else Estimate(reason=gap.reason or "too-few")
    )


def _restated(theirs: TwoClasses | ManyClasses, own: TwoClasses | ManyClasses) -> TwoClasses | ManyClasses:
    """Only what a comparison shows, with the money for this report's cases, and the classes in its spelling."""
    if isinstance(theirs, ManyClasses):
        assert isinstance(own, ManyClasses)
        spellings = {key(name): name for name in own.classes}
        return ManyClasses(
            test=theirs.test,
            rarer_cases=theirs.rarer_cases,
            guessing=theirs.guessing,
            classes={spellings.get(key(name), name): Sample(each.metrics) for name, each in theirs.classes.items()},
            matrix=theirs.matrix if own.pricing else [],
            invalid=theirs.invalid if own.pricing else [],
            weakest=theirs.weakest,
            sparse=theirs.sparse,
            largest=theirs.largest,
            answering=theirs.answering if own.rule and theirs.rule else None,
        )
    assert isinstance(own, TwoClasses)

    def repriced(metrics: Metrics) -> Metrics:
        gain = _gain_on_these_cases(own.decision, theirs.decision, metrics)
        money, promise = own.decision.money, own.decision.expected
        if money is None or gain.value is None:
            return metrics | {name: Estimate(reason="no-costs") for name in _MONEY}
        restated = {"gain": gain, "gain_over_everyone": gain.rescaled(1, -money.everyone)}
        restated["cost"] = Estimate(reason="no-costs")
        if money.kind == "errors":
            restated["cost"] = gain.rescaled(-1, promise["cost"].number + promise["gain"].number)
        return metrics | restated

    return TwoClasses(
        test=replace(theirs.test, metrics=repriced(theirs.test.metrics)),
        rarer_cases=theirs.rarer_cases,
        guessing=theirs.guessing,
        scores=theirs.scores,
        distinct_scores=theirs.distinct_scores,
        decision=replace(theirs.decision, expected=repriced(theirs.decision.expected), money=None, production=None),
        larger_class=theirs.larger_class,
    )


def _gain_on_these_cases(own: Decision, theirs: Decision, figures: Metrics) -> Estimate:
    """What a saved rule with these figures brings on this decision's cases, at this decision's prices."""
    money, expected = own.money, own.expected
    # A capacity's list would end elsewhere among other cases.
    if money is None or (theirs.capacity and not _has_same_rate(own, theirs)):
        return Estimate()
    positives, negatives = expected["positives"].number, expected["negatives"].number
    if not money.per_case:
        hits, false_alarms = figures["recall"].rescaled(positives), figures["fpr"].rescaled(negatives)
        return difference(hits.rescaled(money.hit), false_alarms.rescaled(money.false_alarm))
    if not (theirs.money and theirs.money.per_case and theirs.money.kind == money.kind):
        return Estimate()
    # The rule keeps its share of the money at stake, and its share of what flagging everyone would cost.
    (stake, outlay), (their_stake, their_outlay) = _at_stake(own, money), _at_stake(theirs, theirs.money)
    caught, gain = figures["value_recall"].number, figures["gain"]
    restated = caught * stake - (caught * their_stake - gain.number) * ratio(outlay, their_outlay)
    factor = max(ratio(stake, their_stake), ratio(outlay, their_outlay))
    is_known = np.isfinite(restated * factor)
    return gain.rescaled(float(factor), float(restated - gain.number * factor)) if is_known else Estimate()


def _at_stake(decision: Decision, money: Money) -> tuple[float, float]:
    """What flagging everyone would bring, and what it would cost. An offer is paid for on every case."""
    paid_for = decision.expected["cases" if money.kind == "offer" else "negatives"].number
    return money.everyone + money.false_alarm * paid_for, money.false_alarm * paid_for
