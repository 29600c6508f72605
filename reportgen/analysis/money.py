"""What a decision is worth, and how far the costs could be off before the advice changes."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

import numpy as np

from reportgen.analysis.bench import Bench
from reportgen.evaluation.results import Decision, Money, Point
from reportgen.settings.options import Settings
from reportgen.stats.arrays import plain, ratio
from reportgen.stats.intervals import boundary
from reportgen.stats.measuring import Payoff

# Giving up this share of the model's lead over acting on nobody or on everyone is nearly as good.
MONEY_TOLERANCE = 0.05
# A threshold stays advisable while it keeps this share of the best lead.
KEEPS_LEAD = 0.9
# The search for that range stops at costs this many times the given ones.
FURTHEST_FACTOR = 1e4


def money_tolerance(bench: Bench, stop: int) -> float:
    assert bench.basis.payoff
    gains = bench.on_basis(bench.basis.payoff.gain)(bench.tuning.cells([stop, 0, bench.tuning.last]))
    return MONEY_TOLERANCE * float(gains[0] - gains[1:].max())


def money_of(bench: Bench, settings: Settings, decision: Decision) -> Money | None:
    payoff = bench.basis.payoff
    if payoff is None:
        return None
    kind: Literal["ratio", "errors", "offer"] = (
        "ratio" if settings.cost_ratio else "errors" if settings.cost_fp else "offer"
    )
    best = Point(decision.threshold, decision.outlook)
    if decision.rule != "costs" and bench.has_scores and bench.tuning.has_both_classes:
        stop, threshold = bench.tune(payoff.gain)
        best = Point(threshold, bench.outlook(payoff.gain, stop))

    def as_given(cost_ratio: float) -> float | None:
        """The cost of a false alarm or an action that gives this ratio, with the other amounts as they are."""
        if kind == "offer":
            return plain((payoff.hit + payoff.false_alarm) * (1 - 1 / (1 + cost_ratio)))
        return plain(payoff.hit * cost_ratio)

    tp, fp, fn, tn = (decision.outlook[name].number for name in ("tp", "fp", "fn", "tn"))
    pays = payoff.hit > 0 and tp > 0 and tp * tn > fp * fn
    holds = _ratios_that_keep(bench, payoff, decision.threshold) if pays and decision.rule == "costs" else None
    offer_value = (settings.case_value or 0) * tp
    return Money(
        kind=kind,
        hit=payoff.hit,
        false_alarm=payoff.false_alarm,
        theory_threshold=payoff.false_alarm / (payoff.false_alarm + payoff.hit) if payoff.hit > 0 else None,
        everyone=float(payoff.gain(bench.basis.apply(bench.sweep.cells(bench.sweep.last)))),
        best=best,
        pays_between=(as_given(ratio(fn, tn)), as_given(ratio(tp, fp))) if pays else None,
        holds_between=(as_given(holds[0]), as_given(holds[1])) if holds else None,
        break_even_success_rate=payoff.false_alarm * (tp + fp) / offer_value if offer_value else None,
    )


def _ratios_that_keep(bench: Bench, payoff: Payoff, threshold: float) -> tuple[float, float] | None:
    """The cost ratios between which this threshold keeps most of the best threshold's lead."""
    corners = bench.basis.apply(bench.tuning.cells(bench.tuning.hull))
    own = bench.basis.apply(bench.tuning.cells(bench.tuning.stop_at(threshold)))

    def keeps_lead(log_ratio: float) -> bool:
        gain = Payoff(1.0, float(np.exp(log_ratio))).gain
        gains = gain(corners)
        without_model = max(gains[0], gains[-1])
        return bool(
            gain(own) > without_model and gain(own) - without_model >= KEEPS_LEAD * (gains.max() - without_model)
        )

    given = float(np.log(payoff.false_alarm / payoff.hit))
    return (_edge(given, -1, keeps_lead), _edge(given, 1, keeps_lead)) if keeps_lead(given) else None


def _edge(start: float, direction: int, holds: Callable[[float], bool]) -> float:
    """Walks outwards in small steps first, as the condition may hold again further out."""
    steps = start + direction * np.linspace(0, np.log(FURTHEST_FACTOR), 200)
    for inside, outside in pairwise(steps):
        if not holds(outside):
            return float(np.exp(boundary(inside, outside, holds)))
    return 0.0 if direction < 0 else np.inf
