"""Which measures to watch, and which to ignore."""

from typing import Literal

from reportgen.evaluation.decisions import Money
from reportgen.evaluation.record import Advice, Purpose
from reportgen.judging.facts import Facts

BALANCED_FROM = 0.35
RARE_BELOW = 0.1
Costlier = Literal["miss", "false_alarm", "equal", "unknown"]


def advice_of(facts: Facts, purpose: Purpose) -> Advice | None:
    if facts.two_classes is None or facts.one_class:
        return None
    decision = facts.two_classes.decision
    money, prevalence = decision.money, decision.expected["prevalence"].number
    balanced, mostly_positive = BALANCED_FROM <= prevalence <= 1 - BALANCED_FROM, prevalence > 1 - BALANCED_FROM
    costlier = _costlier(money)
    if purpose == "overall":
        watch = ["accuracy" if balanced else "balanced_accuracy", "mcc"]
    elif purpose == "rank":
        watch = ["recall", "precision", "auc"]
    elif mostly_positive:
        watch = ["specificity", "npv", "recall"]
    else:
        watch = ["precision", "recall"] if costlier == "false_alarm" else ["recall", "precision"]
    if money and money.kind != "ratio":
        watch = ["gain", *watch]
    misleading = {
        "accuracy": not balanced or costlier in ("miss", "false_alarm") or purpose == "rank",
        "npv": prevalence < RARE_BELOW,
        "f1": mostly_positive or money is not None or purpose != "alert",
    }
    return Advice(
        balanced, costlier, watch, [name for name, misleads in misleading.items() if misleads and name not in watch]
    )


def _costlier(money: Money | None) -> Costlier:
    if money is None:
        return "unknown"
    return "miss" if money.hit > money.false_alarm else "false_alarm" if money.hit < money.false_alarm else "equal"
