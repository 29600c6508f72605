"""The reported model against the one in use."""

from collections.abc import Mapping

from msgspec.structs import replace

from reportgen.analysis.comparing.differences import Difference
from reportgen.analysis.comparing.fairness import free_of_the_rule, has_same_rate, has_same_room
from reportgen.errors import InputError, listed
from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.parts import Sample
from reportgen.evaluation.record import Evaluation, Reading
from reportgen.evaluation.results import Comparison, Criterion, ManyClasses, Model, ThresholdFrom, TwoClasses
from reportgen.reading.spelling import key
from reportgen.settings.options import AMOUNTS, Settings
from reportgen.stats.catalogue import COMPARED
from reportgen.stats.distributions import Z, two_sided_p
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import difference

_PRICING = (*AMOUNTS, "cost_ratio", "success_rate", "prevalence")
_MONEY = ("gain", "gain_over_everyone", "cost")


def comparison_of(
    differences: Mapping[str, Difference], judged_on: Criterion, paired: bool, threshold_from: ThresholdFrom
) -> Comparison:
    metrics = {f"{name}_difference": differences[name].estimate for name in COMPARED if name in differences}
    if "auc" in differences:
        metrics["auc_difference_p"] = differences["auc"].p_value
    return Comparison(judged_on, differences[judged_on].estimate, paired, metrics, threshold_from)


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


def against_saved(
    own: TwoClasses | ManyClasses, saved: Evaluation, settings: Settings, judged_on: Criterion
) -> tuple[Model, Comparison]:
    """Without its rows, a baseline keeps its own threshold, and its money counts only if it was priced alike."""
    priced_alike = all(getattr(settings, name) == getattr(saved.settings, name) for name in _PRICING)
    theirs = _restated(saved.results, own, priced_alike and has_same_room(own, saved.results))
    first, second = _comparable(own), _comparable(theirs)
    differences = {
        name: _from_intervals(first[name], second[name]) for name in COMPARED if name in first and name in second
    }
    if isinstance(own, ManyClasses):
        differences.pop("auc", None)
    elif judged_on not in differences or differences[judged_on].estimate.value is None:
        # Hits never can be compared, and money only where it could be restated.
        judged_on = free_of_the_rule(own, theirs)
    name = " ".join(filter(None, [saved.settings.model, saved.settings.model_version])) or saved.models[0].name
    return Model(name, "baseline", theirs), comparison_of(differences, judged_on, False, "saved")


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


def _restated(
    theirs: TwoClasses | ManyClasses, own: TwoClasses | ManyClasses, priced_alike: bool
) -> TwoClasses | ManyClasses:
    """Only what a comparison shows, with the money for this report's cases, and the classes in its spelling."""
    if isinstance(theirs, ManyClasses):
        assert isinstance(own, ManyClasses)
        spellings = {key(name): name for name in own.classes}
        return ManyClasses(
            test=theirs.test,
            rarer_cases=theirs.rarer_cases,
            guessing=theirs.guessing,
            classes={spellings.get(key(name), name): Sample(each.metrics) for name, each in theirs.classes.items()},
            weakest=theirs.weakest,
            sparse=theirs.sparse,
            largest=theirs.largest,
        )
    assert isinstance(own, TwoClasses)
    factor = own.decision.expected["cases"].number / theirs.decision.expected["cases"].number

    def repriced(metrics: Metrics) -> Metrics:
        money = {name: Estimate(reason="no-costs") for name in _MONEY}
        if priced_alike and has_same_rate(own, theirs):
            money = {name: metrics[name].rescaled(factor) for name in _MONEY if name in metrics}
        elif priced_alike:
            money |= _money_at_rates(own.decision, metrics["recall"], metrics["fpr"])
        return metrics | money

    return TwoClasses(
        test=replace(theirs.test, metrics=repriced(theirs.test.metrics)),
        rarer_cases=theirs.rarer_cases,
        guessing=theirs.guessing,
        scores=theirs.scores,
        distinct_scores=theirs.distinct_scores,
        decision=replace(theirs.decision, expected=repriced(theirs.decision.expected), money=None, production=None),
        larger_class=theirs.larger_class,
    )


def _money_at_rates(decision: Decision, recall: Estimate, fpr: Estimate) -> Metrics:
    """What a rule with these rates brings on the decision's cases. Amounts per case, or a capacity, need the rows."""
    money, expected = decision.money, decision.expected
    if money is None or money.per_case or decision.capacity:
        return {}
    gain = difference(
        recall.rescaled(money.hit * expected["positives"].number),
        fpr.rescaled(money.false_alarm * expected["negatives"].number),
    )
    restated = {"gain": gain, "gain_over_everyone": gain.rescaled(1, -money.everyone)}
    if money.kind == "errors":
        restated["cost"] = gain.rescaled(-1, expected["cost"].number + expected["gain"].number)
    return restated
