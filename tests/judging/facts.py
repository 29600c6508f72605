"""Healthy models' facts, and a way to set any of their figures by hand."""

from msgspec.structs import replace

import reportgen
from reportgen.judging.facts import Facts
from reportgen.stats.estimate import Estimate
from tests.gallery import model, stacked


def facts_of(data, **options):
    evaluation = reportgen.evaluate(data, **options).evaluation
    return Facts(evaluation.settings, evaluation.reading, evaluation.models)


HEALTHY = facts_of(stacked("split", train=model(), test=model(seed=1)))
PRICED = facts_of(model(), cost_fp=10, cost_fn=30)


def altered(facts, promise=None, comparison=None, **changes):
    """Each change goes to the field or test metric of its name. `promise` changes the expected metrics."""

    def changed(part):
        return replace(part, **{name: changes.pop(name) for name in part.__struct_fields__ if name in changes})

    results, reading = changed(facts.results), changed(facts.reading)
    decision = changed(results.decision)
    expected = decision.expected | {name: Estimate(*values) for name, values in (promise or {}).items()}
    decision = replace(decision, expected=expected, money=decision.money and changed(decision.money))
    assert changes.keys() <= results.test.metrics.keys()
    test = replace(
        results.test, metrics=results.test.metrics | {name: Estimate(*each) for name, each in changes.items()}
    )
    reported = replace(facts.models[0], results=replace(results, decision=decision, test=test))
    return Facts(facts.settings, reading, [reported], comparison)
