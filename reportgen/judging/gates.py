"""The owner's targets (`auc>=0.8`), the findings that they accept, and whether a model passes."""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args

from msgspec.structs import replace

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.evaluation.record import Action, Finding, Gate, Verdict
from reportgen.evaluation.results import ANSWERED
from reportgen.judging.verdict import BLOCKING
from reportgen.stats.arrays import NOISE
from reportgen.stats.catalogue import ALIASES, COMPARED_IN_PARTS, FOR_EACH_CLASS, METRICS, Metric

_RELATIONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt, "==": operator.eq}
_FORM = re.compile(
    r"\s*(.+?)\s*(>=|<=|==|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*(%?)\s*", re.IGNORECASE | re.DOTALL
)
_ON_THE_ACTION = re.compile(r"\s*action\s*([<>=!]+)\s*(.*?)\s*", re.IGNORECASE)
LONGEST_REASON = 1000


def _of_a_model(metric: Metric) -> bool:
    computed = (
        metric.at_threshold,
        metric.of_ranking,
        metric.of_probabilities,
        metric.of_classes,
        metric.of_class_scores,
    )
    return (
        any(computed)
        or metric.name.startswith("top_")
        or metric.name in ("rows", "classes", "threshold", "net_benefit", "auc_within_folds")
    )


def _of_a_rule(metric: Metric) -> bool:
    return metric.at_threshold is not None or metric.name == "threshold"


def _of_a_class(metric: Metric) -> bool:
    return metric in FOR_EACH_CLASS or (metric.at_threshold is not None and not metric.costs)


def _of_a_part(metric: Metric) -> bool:
    is_named = metric.name in ("rows", *(f"{name}_difference" for name in COMPARED_IN_PARTS))
    return bool(metric.at_threshold or metric.of_classes or metric.in_breakdowns) or is_named


_ONLY_OF_SEGMENTS = ("flagged_ratio", "unflagged_ratio")
# Each prefix, and which metrics it has.
PREFIXES: dict[str, Callable[[Metric], bool]] = {
    "baseline": _of_a_model,
    "model": _of_a_model,
    "train": lambda metric: _of_a_model(metric) and not metric.costs and metric.name != "auc_within_folds",
    "expected": lambda metric: metric.at_threshold is not None or metric.name in ANSWERED.values(),
    "production": lambda metric: metric.at_threshold is not None or metric.name == "net_benefit",
    "by_score": _of_a_rule,
    "top_of_list": lambda metric: _of_a_rule(metric) and not metric.costs,
    "class": _of_a_class,
    "segment": lambda metric: _of_a_part(metric) or metric.name in _ONLY_OF_SEGMENTS,
    "period": lambda metric: _of_a_part(metric) or metric.name == "threshold",
}
# Where a rule needs no correction, or there is no production to project to, the figure is the next one's.
_FALLS_BACK_TO = {"expected/": "production/", "production/": ""}


def _has_interval(metric: Metric, prefix: str) -> bool:
    if metric.name == "flagged":
        return prefix in ("production", "expected", "top_of_list")
    is_class_average = (
        metric.of_classes is not None and metric.at_threshold is None and metric.name != "weighted_recall"
    )
    return metric.has_interval and not (is_class_average and prefix in ("segment", "period"))


def parse_gate(text: str) -> tuple[str, Any, float | str]:
    """A name that no evaluation could have is refused. One that this evaluation lacks is a miss."""
    if wanted := _ON_THE_ACTION.fullmatch(text):
        action = wanted[2].lower()
        if wanted[1] != "==" or action not in get_args(Action):
            raise InputError(f"--require: write action==NAME, with one of {listed(get_args(Action))}.")
        return "action", "==", action
    form = _FORM.fullmatch(text if "/" in text else text.replace("≥", ">=").replace("≤", "<="))
    if not form or len(text) > 3000 or not math.isfinite(float(form[3])):
        raise InputError(f'--require needs a form such as "auc>=0.8", in quotes for the shell; not {quoted(text)}.')
    path, slash, written = form[1].rpartition("/")
    end = next((end for end in ("_low", "_high") if written.lower().endswith(end)), "")
    name = written.lower().removesuffix(end)
    if (metric := METRICS.get(ALIASES.get(name, name))) is None:
        raise InputError(f"--require: there is no metric {quoted(written)}. {suggestion(name, METRICS)}")
    prefix = path.partition("/")[0]
    if slash and prefix not in PREFIXES:
        raise InputError(f"--require: there is no prefix {quoted(prefix)}. {suggestion(prefix, PREFIXES)}")
    if slash and not PREFIXES[prefix](metric):
        raise InputError(
            f"--require: {metric.name} is not worked out under {prefix}/. `reportgen metrics` lists what is."
        )
    if not slash and metric.name in _ONLY_OF_SEGMENTS:
        raise InputError(f"--require: {metric.name} belongs to a segment. Write segment/COLUMN/*/{metric.name}.")
    if end and not _has_interval(metric, prefix):
        raise InputError(f"--require: {path}{slash}{metric.name} has no interval. Leave out the {end}.")
    target = float(form[3]) / (100 if form[4] else 1)
    if abs(target) > 1 and metric.at_most_one:
        raise InputError(
            f"--require: {metric.name} is at most 1, so {form[3]} cannot be meant. For a percentage, write {form[3]}%."
        )
    return path + slash + metric.name + end, form[2], target


def _value_of(name: str, metrics: Mapping[str, float | None]) -> float | None:
    for prefix, following in _FALLS_BACK_TO.items():
        if name not in metrics and name.startswith(prefix):
            name = following + name.removeprefix(prefix)
    return metrics.get(name)


def check_segments(requirements: Sequence[str], columns: Sequence[str]) -> None:
    """A value may be absent from one test, but a column that is no segment is absent from every one."""
    for name, _, _ in map(parse_gate, requirements):
        path = name.removeprefix("baseline/")
        if path.startswith("segment/") and not path.startswith(tuple(f"segment/{each}/" for each in ("*", *columns))):
            column = path.split("/")[1]
            hint = suggestion(column, columns) if columns else f"Pass --segment {quoted(column)} too."
            raise InputError(f"--require: {quoted(column)} is no segment of this evaluation. {hint}")


def action_before_targets(verdict: Verdict) -> Action | None:
    """None where an earlier release saved only that a target was missed."""
    return verdict.without_targets if verdict.code == "misses-targets" else verdict.action


def gates_of(
    requirements: Sequence[str], metrics: Mapping[str, float | None], action: Action | None = None
) -> list[Gate]:
    """`action` is as it stands before any target."""
    gates = []
    for name, relation, target in map(parse_gate, requirements):
        if isinstance(target, str):
            gates.append(Gate(name, relation, target, action, action == target))
            continue
        worst = _furthest_off(name, relation, target, metrics) if "/*/" in name and name not in metrics else None
        value = _value_of(worst or name, metrics)
        # 4 of 5 meets 0.8, whichever way the floating-point arithmetic fell.
        compared = target if value is not None and math.isclose(value, target, rel_tol=NOISE) else value
        is_met = compared is not None and _RELATIONS[relation](compared, target)
        gates.append(Gate(name, relation, target, value, is_met, worst))
    return gates


def _furthest_off(pattern: str, relation: str, target: float, metrics: Mapping[str, float | None]) -> str | None:
    """Of the names that fit the pattern and have a value."""
    start, _, end = pattern.partition("*")
    gaps = {
        name: value - target
        for name, value in metrics.items()
        if value is not None and name.startswith(start) and name.endswith(end)
    }
    badness = {">": operator.neg, "<": operator.pos, "=": abs}[relation[0]]
    return max(gaps, key=lambda name: badness(gaps[name]), default=None)  # type: ignore[operator]


def parse_accepted(texts: Sequence[str]) -> dict[str, str]:
    """Each finding's code, with the reason for accepting it."""
    reasons = {}
    for text in texts:
        code, _, reason = (part.strip() for part in text.partition("="))
        if code.lower() not in BLOCKING:
            raise InputError(
                f"--accept needs the code of a critical finding, not {quoted(code)}. {suggestion(code, BLOCKING)}"
            )
        if not 0 < len(reason) <= LONGEST_REASON:
            raise InputError(
                f"--accept needs a reason of up to {LONGEST_REASON:,} characters, as in '{code}=why it is fine'."
            )
        reasons[code.lower()] = reason
    return reasons


def with_accepted(findings: Sequence[Finding], texts: Sequence[str]) -> list[Finding]:
    reasons = parse_accepted(texts)
    return [replace(finding, accepted=reasons.get(finding.code, finding.accepted)) for finding in findings]


def passes(gates: Sequence[Gate], findings: Sequence[Finding]) -> bool:
    return all(gate.met for gate in gates) and not any(finding.blocks for finding in findings)
