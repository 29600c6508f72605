import itertools

import pytest

import reportgen
from reportgen.evaluation.record import Finding, Gate
from reportgen.evaluation.results import Comparison
from reportgen.judging.advice import advice_of
from reportgen.judging.verdict import verdict_of
from reportgen.stats.estimate import Estimate
from tests.gallery import many_classes, model
from tests.judging.facts import HEALTHY, PRICED, altered

MISSED, MET = (Gate("auc", ">=", 0.8, 0.8, met) for met in (False, True))


def critical(code, accepted=None):
    return Finding(code, "critical", {}, accepted)


def lead(*estimate):
    return Comparison("auc", Estimate(*estimate), True, {})


# In order of precedence: what is so, and the action and code that it leads to.
CAUSES = [
    ({"findings": [critical("training-only")]}, "check", "training-only"),
    ({"findings": [critical("possible-leakage")]}, "check", "possible-leakage"),
    ({"findings": [critical("worse-than-chance")]}, "check", "worse-than-chance"),
    ({"findings": [critical("decline")]}, "check", "decline"),
    ({"findings": [critical("extrapolated")]}, "check", "extrapolated"),
    ({"findings": [critical("one-class")]}, "more-data", "one-class"),
    ({"findings": [critical("few-cases")]}, "more-data", "few-cases"),
    ({"findings": [critical("no-better-than-chance")]}, "do-not-use", "no-better-than-chance"),
    ({"findings": [critical("floor-missed")]}, "do-not-use", "floor-missed"),
    ({"gates": [MET, MISSED]}, "do-not-use", "misses-targets"),
    ({"promise": {"gain_over_everyone": (0,)}}, "act-on-all", "act-on-all"),
    ({"comparison": lead(0.02, 0.001, 0.04)}, "switch", "ahead-of-baseline"),
    ({"findings": [Finding("gain-uncertain", "caution", {})]}, "trial", "gain-uncertain"),
    ({"findings": [Finding("thin-margin", "caution", {})]}, "trial", "thin-margin"),
    ({"findings": [Finding("decline", "caution", {}), critical("few-cases", "A pilot")]}, "use", "usable"),
]


def verdict(*causes, facts=PRICED):
    findings, gates = ([item for cause in causes for item in cause.get(part, [])] for part in ("findings", "gates"))
    changes = {name: value for cause in causes for name, value in cause.items() if name not in ("findings", "gates")}
    return verdict_of(altered(facts, **changes), findings, gates)


def test_the_first_action_that_fits_wins():
    for (first, action, code), (second, *_) in itertools.combinations_with_replacement(CAUSES, 2):
        found = verdict(second, first)
        assert (found.action, found.code) == (action, code)
        assert found.recommends == (action in ("use", "trial", "switch"))
        assert found.rules_out == (action in ("check", "more-data") or code == "no-better-than-chance")


@pytest.mark.parametrize(
    ("changes", "action", "code"),
    [
        ({"promise": {"gain": (0,)}, "everyone": 0}, "do-nothing", "no-pay"),
        ({"promise": {"gain": (-5,), "gain_over_everyone": (-6,)}, "everyone": 1}, "act-on-all", "act-on-all"),
        ({"promise": {"gain": (1,)}, "everyone": -9}, "use", "usable"),
        ({"promise": {"share_flagged": (1,)}}, "act-on-all", "act-on-all"),
        ({"promise": {"gain_over_everyone": (0.5,)}}, "use", "usable"),
        ({"promise": {"gain": (0,)}, "rule": "given"}, "do-not-use", "loses-money"),
        ({"promise": {"gain": (1,)}, "rule": "given"}, "use", "usable"),
        ({"promise": {"gain": (0,), "share_flagged": (0,)}, "rule": "given"}, "do-not-use", "flags-nobody"),
        ({"promise": {"share_flagged": (1,)}, "rule": "given"}, "do-not-use", "flags-everyone"),
    ],
)
def test_what_is_wrong_with_a_rule(changes, action, code):
    assert (verdict(changes).action, verdict(changes).code) == (action, code)


@pytest.mark.parametrize(
    ("estimate", "standing", "code"),
    [
        ((0.02, 0, 0.04), "too-close", "no-clear-lead"),
        ((-0.02, -0.04, 0), "too-close", "no-clear-lead"),
        ((-0.02, -0.04, -0.001), "worse", "behind-baseline"),
        ((0.3,), "too-close", "no-clear-lead"),
        ((), "not-comparable", "no-clear-lead"),
    ],
)
def test_no_clear_lead_means_keep(estimate, standing, code):
    found = verdict({"comparison": lead(*estimate)})
    assert (found.action, found.against_baseline, found.code) == ("keep", standing, code)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"overfit": Estimate(0, -0.05, 0.049), "rarer_cases": 30}, "holds"),
        ({"overfit": Estimate(0, -0.05, 0.05)}, "unclear"),
        ({"overfit": Estimate(0, -0.01, 0.01), "rarer_cases": 29}, "unclear"),
        ({"findings": [Finding("overfit", "note", {})]}, "overfit"),
        ({"overfit": None}, None),
    ],
)
def test_against_training(changes, said):
    assert verdict(changes, facts=HEALTHY).against_training == said


def test_a_poor_default_threshold_gives_way_to_the_top_of_the_list():
    rare = model(40_000, 0.002, 1.2)
    default, given = (reportgen.evaluate(rare, **options).evaluation.verdict for options in ({}, {"threshold": 0.5}))
    assert (default.action, default.shows, default.purpose) == ("use", "top-of-list", "rank")
    assert (given.code, given.shows, given.purpose) == ("flags-nobody", "decision", "alert")


def test_many_classes_may_answer_everything_but_not_nothing():
    actions = [reportgen.evaluate(many_classes(3, 600), min_confidence=level).action for level in (0.01, 1)]
    assert actions == ["use", "do-not-use"]


def test_every_kind_of_report_gets_the_weak_model_remark():
    weak = model(separation=0.4, rate=0.5)
    for data in (
        weak,
        {"actual": weak["actual"], "predicted": weak["score"] > 0.5},
        many_classes(3, 3000, separation=0.4),
    ):
        assert reportgen.evaluate(data).evaluation.verdict.modest
    assert not reportgen.evaluate(many_classes(3, 3000)).evaluation.verdict.modest


@pytest.mark.parametrize(
    ("options", "purpose", "watch", "ignore"),
    [
        ({}, "alert", ["recall", "precision"], ["accuracy"]),
        ({"capacity": "10%"}, "rank", ["recall", "precision", "auc"], ["accuracy", "f1"]),
        ({"optimize": "mcc"}, "overall", ["balanced_accuracy", "mcc"], ["accuracy", "f1"]),
        ({"optimize": "f1", "prevalence": 0.35}, "alert", ["recall", "precision"], []),
        ({"optimize": "mcc", "prevalence": 0.6}, "overall", ["accuracy", "mcc"], ["f1"]),
        ({"cost_fp": 3, "cost_fn": 2, "prevalence": 0.5}, "alert", ["gain", "precision", "recall"], ["accuracy", "f1"]),
        ({"cost_ratio": 1, "prevalence": 0.5}, "alert", ["recall", "precision"], ["f1"]),
        ({"purpose": "rank", "prevalence": 0.09}, "rank", ["recall", "precision", "auc"], ["accuracy", "npv", "f1"]),
        ({"threshold": 0.3, "prevalence": 0.7}, "alert", ["specificity", "npv", "recall"], ["accuracy", "f1"]),
    ],
)
def test_purpose_and_advice_follow_the_options(options, purpose, watch, ignore):
    evaluation = reportgen.evaluate(model(600), **options).evaluation
    assert (evaluation.verdict.purpose, evaluation.advice.watch, evaluation.advice.ignore) == (purpose, watch, ignore)


@pytest.mark.parametrize(("hit", "costlier"), [(11, "miss"), (10, "equal"), (9, "false_alarm")])
def test_which_error_costs_more(hit, costlier):
    assert advice_of(altered(PRICED, hit=hit), "alert").costlier == costlier
