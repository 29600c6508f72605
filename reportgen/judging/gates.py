"""The owner's targets: `auc>=0.8`."""

import math
import operator
import re
from collections.abc import Mapping
from typing import Any

from reportgen.errors import InputError, quoted, suggestion
from reportgen.evaluation.flat import KNOWN_NAMES, PREFIXES
from reportgen.evaluation.record import Gate
from reportgen.stats.metrics import ALIASES, METRICS
from reportgen.stats.thresholds import NOISE

_AT_MOST_ONE = {*METRICS, "gini", "ks", "average_precision", "share_flagged", "prevalence"}
_RELATIONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt, "==": operator.eq}
_FORM = re.compile(
    r"\s*(.+?)\s*(>=|<=|==|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*(%?)\s*", re.IGNORECASE | re.DOTALL
)


def parse_gate(text: str) -> tuple[str, Any, float]:
    """A name that no evaluation could have is refused. One that this evaluation lacks is a miss."""
    form = _FORM.fullmatch(text if "/" in text else text.replace("≥", ">=").replace("≤", "<="))
    if not form or len(text) > 3000 or not math.isfinite(float(form[3])):
        raise InputError(f'--require needs a form such as "auc>=0.8", in quotes for the shell; not {quoted(text)}.')
    path, slash, name = form[1].rpartition("/")
    base, end = re.fullmatch(r"(.*?)(_low|_high|)", name.lower(), re.DOTALL).groups()  # type: ignore[union-attr]
    base = (ALIASES | {"roc_auc": "auc", "auroc": "auc"}).get(base, base)
    target = float(form[3]) / (100 if form[4] else 1)
    if base not in KNOWN_NAMES:
        raise InputError(f"--require: there is no metric {quoted(name)}. {suggestion(base, KNOWN_NAMES)}")
    if slash and (prefix := path.partition("/")[0]) not in PREFIXES:
        raise InputError(f"--require: there is no prefix {quoted(prefix)}. {suggestion(prefix, PREFIXES)}")
    if abs(target) > 1 and (
        base in _AT_MOST_ONE or base.startswith(("capture_", "macro_", "weighted_", "auc", "brier"))
    ):
        raise InputError(
            f"--require: {base} is at most 1, so {form[3]} cannot be meant. For a percentage, write {form[3]}%."
        )
    return path + slash + base + end, form[2], target


def gates_of(requirements: tuple[str, ...], metrics: Mapping[str, float | None]) -> list[Gate]:
    gates = []
    for name, relation, target in map(parse_gate, requirements):
        value = metrics.get(name)
        # 4 of 5 meets 0.8, whichever way the floating-point arithmetic fell.
        compared = target if value is not None and math.isclose(value, target, rel_tol=NOISE) else value
        gates.append(
            Gate(name, relation, target, value, compared is not None and _RELATIONS[relation](compared, target))
        )
    return gates
