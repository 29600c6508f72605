"""The owner's targets, each beside the figure that it was judged on."""

import math
import operator

from reportgen.evaluation.record import Gate
from reportgen.stats.estimate import Estimate
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Quantity
from reportgen.story.remarks import Remark
from reportgen.story.terms import form_of, metric, metric_title, part_named

_RELATIONS = {
    ">=": ("target_at_least", operator.ge),
    ">": ("target_above", operator.gt),
    "<=": ("target_at_most", operator.le),
    "<": ("target_below", operator.lt),
    "==": ("target_exactly", operator.eq),
}
# Two figures this close are not worth telling apart.
ALIKE = 0.005
_AS_TYPED = {"percent": "given_percent", "money": "price"}


def target_text(gate: Gate) -> Message:
    """Such as "AUC at least 0.8"."""
    if isinstance(gate.target, str):
        return Message("target_action", action=gate.target)
    target = Quantity(gate.target, _AS_TYPED.get(form_of(gate.metric), "exact"))
    return Message(_RELATIONS[gate.relation][0], metric=metric_title(gate.metric), target=target)


def remark_on_target(gate: Gate, facts: Facts) -> Remark:
    title = Message("target", target=target_text(gate))
    if gate.value is None:
        return Remark("critical", Message("tag_missed"), title, [Message("target_undefined")])
    if isinstance(gate.value, str) or isinstance(gate.target, str) or gate.worst:
        return _plainly(gate, title)
    value, on_page = _beside_target(gate.value, gate), _on_page_one(gate, facts)
    tag = Message("tag_met" if gate.met else "tag_missed")
    meets_on_page = on_page is not None and _RELATIONS[gate.relation][1](on_page, gate.target)
    if on_page is None or (meets_on_page == gate.met and math.isclose(on_page, gate.value, rel_tol=ALIKE)):
        return Remark("sound" if gate.met else "critical", tag, title, [Message("target_value", value=value)])
    title = Message("target_in_test", target=target_text(gate))
    counted = Message("target_value_counted", value=value)
    if facts.top_of_list:
        body = [
            Message("target_other_rule", value=value),
            Message("target_on_list", value=_beside_target(on_page, gate)),
        ]
        return Remark("sound" if gate.met else "critical", tag, title, body)
    if gate.met and not meets_on_page:
        body = [counted, Message("target_would_miss", value=_beside_target(on_page, gate))]
        title = Message("target_met_in_test_only", target=target_text(gate))
        return Remark("caution", Message("tag_caution"), title, body)
    body = [counted, Message("target_on_page", value=_beside_target(on_page, gate))]
    return Remark("sound" if gate.met else "critical", tag, title, body)


def _plainly(gate: Gate, title: Message) -> Remark:
    """Of a target on the action, or on every segment."""
    assert gate.value is not None
    if isinstance(gate.value, str):
        body = Message("target_action_is", action=gate.value)
    else:
        where = part_named(str(gate.worst).rpartition("/")[0].removeprefix("baseline/"))
        body = Message("target_worst_value", value=_beside_target(gate.value, gate), where=where)
    return Remark("sound" if gate.met else "critical", Message("tag_met" if gate.met else "tag_missed"), title, [body])


def _on_page_one(gate: Gate, facts: Facts) -> float | None:
    """Page one's own figure for this target, where that is not the one counted in the test data."""
    name = gate.metric.removesuffix("_low").removesuffix("_high")
    shown, counted = metric(facts.shown, name), metric(facts.evaluation.results.test.metrics, name)
    if shown.value is None or counted.value is None or abs(shown.value - counted.value) < 1e-9:
        return None
    return {name: shown.value, f"{name}_low": shown.low, f"{name}_high": shown.high}[gate.metric]


def _beside_target(value: float, gate: Gate) -> Quantity:
    form = form_of(gate.metric)
    return Quantity(Estimate(value), form) if form == "count" else Quantity(value, form, (float(gate.target),))
