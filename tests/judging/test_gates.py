import re

import numpy as np
import pytest

import reportgen
from reportgen import InputError
from reportgen.evaluation.record import Finding, Gate
from reportgen.judging.gates import PREFIXES, gates_of, parse_gate, with_accepted
from reportgen.stats.catalogue import METRICS
from tests.gallery import changed, many_classes, model, noise, rivals, stacked
from tests.support import ROWS

LEAKED = {"actual": [0, 1] * 50, "score": [0, 1] * 50}


@pytest.mark.parametrize(
    ("target", "met"),
    [
        ("auc>=0.8", True),
        ("AUC > 0.8", False),
        ("auroc ≥ 80%", True),
        ("auc<=0.8", True),
        ("auc<0.8", False),
        ("auc>=81%", False),
        ("auc<=1", True),
        ("sensitivity_low<0.5", True),
        ("recall_HIGH<0.7", False),
        ("gain>0", False),
        ("train/auc>0", False),
        ("tp==2", True),
        ("tp==3", False),
        ("expected/tp==2", True),
        ("production/tp==2", True),
    ],
)
def test_a_target(target, met):
    actual, score = zip(*ROWS, strict=True)
    (gate,) = reportgen.evaluate(y_true=actual, y_score=score, require=target).gates
    assert gate.met is met


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ("auc", "needs a form"),
        ("acu>0.8", 'Did you mean "auc"'),
        ("trian/auc>0.8", 'Did you mean "train"'),
        ("auc>80", "write 80%"),
        ("mcc>-2", "at most 1"),
        ("ks_low>0.1", "no interval"),
        ("flagged_low>1", "no interval"),
        ("expected/auc>0.8", "not worked out under expected/"),
    ],
)
def test_a_target_that_could_never_be_met_is_refused(target, advice):
    with pytest.raises(InputError, match=advice):
        parse_gate(target)


def test_a_gate_records_what_was_asked_and_found():
    gates = gates_of(
        ["Recall>=30%", "segment/age/≥ 60/auc < 0.3"], {"recall": 0.1 + 0.2, "segment/age/≥ 60/auc": 0.7 - 0.4}
    )
    assert gates == [
        Gate("recall", ">=", 0.3, 0.1 + 0.2, True),
        Gate("segment/age/≥ 60/auc", "<", 0.3, 0.7 - 0.4, False),
    ]


def test_passing_takes_every_target_and_no_critical_finding():
    assert reportgen.evaluate(model(), require=["auc>0.8", "recall>0.1"]).passed
    assert not reportgen.evaluate(model(), require=["auc>0.8", "recall>0.99"]).passed
    assert not reportgen.evaluate(LEAKED, require="auc>0.8").passed
    assert not reportgen.evaluate(LEAKED).passed


def test_an_accepted_finding_is_kept_with_its_reason_and_decides_nothing():
    report = reportgen.evaluate(LEAKED, require="auc>0.8", accept="Possible-Leakage = a rule, x=y")
    assert (report.passed, report.action, report.evaluation.findings[0].accepted) == (True, "use", "a rule, x=y")
    assert not reportgen.evaluate(LEAKED, accept="few-cases=a pilot").passed


@pytest.mark.parametrize(
    ("text", "advice"), [("few-cases", "reason"), ("few-cases= ", "reason"), ("leakage=x", "possible-leakage")]
)
def test_accepting_takes_a_known_code_and_a_reason(text, advice):
    with pytest.raises(InputError, match=advice):
        reportgen.evaluate(LEAKED, accept=text)


def with_every_column(data):
    rows = np.arange(len(data["actual"]))
    return data | {
        "id": rows,
        "fold": rows % 5,
        "site": rows % 40,
        "shop": rows % 2,
        "day": np.where(rows % 3, "2026-01-05", "2026-02-05"),
    }


def test_every_name_that_is_accepted_is_computed_by_some_run():
    two = changed(model(600), other=lambda d: d["score"] ** 2, old=lambda d: (d["score"] + noise(d)) / 2, amount=noise)
    many = with_every_column(many_classes(6, 600))
    parts = {"segment": "shop", "time": "day", "period": "month", "group": "site"}
    priced = {"cost_fp": 0.1, "cost_fn": "amount", "prevalence": 0.2, "review_capacity": 9}
    runs = [
        reportgen.evaluate(with_every_column(two), score=["score", "other"], baseline_score="old", **priced, **parts),
        reportgen.evaluate(with_every_column(two), score="score", baseline_score="old", **parts),
        reportgen.evaluate(with_every_column(two), score="score", capacity="20/month", time="day"),
        reportgen.evaluate(stacked("repeat", a=many, b=many)),
        reportgen.evaluate(two, score=["score", "other"], population=900, optimize="f1"),
        reportgen.evaluate(model(600), train=model(600, seed=1), prevalence=0.2),
        reportgen.evaluate({"a": many, "b": many}, baseline=many, min_accuracy=0.9, **parts),
        reportgen.evaluate(many_classes(6, 600), train=many_classes(6, 600, seed=1)),
        reportgen.evaluate(with_every_column(two), score="other", baseline_score="old", weak_spots=True),
        reportgen.evaluate(model(600) | {"sex": np.arange(600) % 2}, segment="sex", threshold=0.3),
        reportgen.evaluate(rivals(1.5, 1.5), score="model 1", baseline_score="model 2"),
    ]
    computed = {re.sub(r"/.*/", "/", name) for run in runs for name, value in run.metrics.items() if value is not None}
    accepted = set()
    for name in (
        prefix + metric + end
        for prefix in ["", *(f"{p}/" for p in PREFIXES)]
        for metric in METRICS
        for end in ("", "_low")
    ):
        try:
            accepted.add(gates_of([f"{name}>0"], {})[0].metric)
        except InputError:
            continue
    assert not accepted - computed, " ".join(sorted(accepted - computed))
    assert not (refused := {name for name in computed if not name.endswith("_high")} - accepted), " ".join(refused)


def test_a_finding_that_was_accepted_before_stays_accepted():
    findings = [Finding("few-cases", "critical", {}, "A pilot."), Finding("decline", "critical", {})]
    assert [each.accepted for each in with_accepted(findings, ["decline=Known."])] == ["A pilot.", "Known."]


@pytest.mark.parametrize(("value", "met"), [(0.8 - 1e-15, True), (0.8 - 1e-10, False)])
def test_only_floating_point_noise_is_forgiven(value, met):
    assert gates_of(["auc>=0.8"], {"auc": value})[0].met == met


def test_a_target_must_be_finite():
    with pytest.raises(InputError, match="gain<1e999"):
        parse_gate("gain<1e999")
