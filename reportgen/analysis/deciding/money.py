"""What a decision is worth, and how far the costs could be off before the advice changes."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from reportgen.analysis.deciding.decision import Choice
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.ranking import Ranking, Selection
from reportgen.evaluation.decisions import Money, OperatingPoint
from reportgen.settings.options import Settings
from reportgen.stats import formulas
from reportgen.stats.arrays import plain, ratio
from reportgen.stats.distributions import boundary

# A threshold stays advisable while it keeps this share of the best lead.
KEEPS_LEAD = 0.9
# The search for that range stops at costs this many times the given ones.
FURTHEST_FACTOR = 1e4
LARGEST_CASES = 5


def money_of(tuning: Tuning, choice: Choice, settings: Settings) -> Money | None:
    test, decision = tuning.test, choice.decision
    if test.payoff is None:
        return None
    everyone = tuning.projection.apply(test.sweep.cells(test.sweep.last))
    assert everyone.prices
    hit, false_alarm, per_case = float(everyone.prices.tp), float(everyone.prices.fp), test.payoff.per_case
    best = OperatingPoint(decision.threshold, decision.expected)
    if decision.rule not in ("costs", "predicted") and tuning.source.sweep.has_both_classes:
        best = tuning.point(tuning.most_gain, choice.selection, ("gain", "gain_over_everyone"))

    def as_given(cost_ratio: float) -> float | None:
        """The cost of a false alarm or an action that gives this ratio, with the other amounts as they are."""
        if test.sweep.cost_kind == "offer":
            return plain((hit + false_alarm) * (1 - 1 / (1 + cost_ratio)))
        return plain(hit * cost_ratio)

    tp, fp, fn, tn = (decision.expected[name].number for name in ("tp", "fp", "fn", "tn"))
    pays = not per_case and hit > 0 and tp > 0 and tp * tn > fp * fn
    holds = None
    if pays and decision.rule == "costs" and false_alarm > 0 and choice.selection.threshold is not None:
        holds = _ratios_that_keep(tuning, false_alarm / hit, choice.selection.threshold)
    largest_cases, largest_share = _largest(test, choice.selection) if per_case else (0, None)
    return Money(
        kind=test.payoff.kind,
        hit=hit,
        false_alarm=false_alarm,
        theory_threshold=false_alarm / (false_alarm + hit) if hit > 0 and not per_case else None,
        everyone=float(formulas.gain(everyone)),
        best=best,
        pays_between=(as_given(ratio(fn, tn)), as_given(ratio(tp, fp))) if pays else None,
        holds_between=(as_given(holds[0]), as_given(holds[1])) if holds else None,
        break_even_success_rate=_break_even(tuning, choice, settings) if test.payoff.kind == "offer" else None,
        per_case=per_case,
        largest_cases=largest_cases,
        largest_share=largest_share,
    )


def _break_even(tuning: Tuning, choice: Choice, settings: Settings) -> float | None:
    """The benefit grows in step with the success rate, and the costs stay."""
    prices, promise = tuning.cells(choice.selection).prices, choice.decision.expected
    assert prices
    benefit = float(prices.caught) * promise["tp"].number
    return (settings.success_rate or 1.0) * (1 - promise["gain"].number / benefit) if benefit > 0 else None


def _largest(ranking: Ranking, selection: Selection) -> tuple[int, float | None]:
    """How many of the hits are looked at, and their share of what all the hits bring."""
    rows, payoff = ranking.rows, ranking.payoff
    assert payoff
    flags = selection.flags()
    hits = np.flatnonzero(rows.outcome & (flags > 0))
    amounts = np.broadcast_to(payoff.benefit, rows.outcome.shape)[hits] * flags[hits]
    cases = (np.ones(len(hits)) if rows.count is None else rows.count[hits]) / rows.repeats
    brought = amounts * (cases if rows.weight is None else rows.weight[hits] / rows.repeats)
    if not brought.sum() > 0:
        return 0, None
    order = np.argsort(-brought / cases)
    number = min(LARGEST_CASES, max(round(cases.sum()), 1))
    top = np.interp(number, np.append(0, cases[order].cumsum()), np.append(0, brought[order].cumsum()))
    return number, float(top / brought.sum())


def _ratios_that_keep(tuning: Tuning, cost_ratio: float, threshold: float) -> tuple[float, float] | None:
    """The cost ratios between which this threshold keeps most of the best threshold's lead."""
    sweep = tuning.source.sweep
    corners, own = tuning.project(sweep.cells(sweep.hull)), tuning.project(sweep.cells(sweep.cut_at(threshold)))

    def keeps_lead(log_ratio: float) -> bool:
        gains, gain = (cells.tp - np.exp(log_ratio) * cells.fp for cells in (corners, own))
        without_model = max(gains[0], gains[-1])
        return bool(gain > without_model and gain - without_model >= KEEPS_LEAD * (gains.max() - without_model))

    given = float(np.log(cost_ratio))
    return (_edge(given, -1, keeps_lead), _edge(given, 1, keeps_lead)) if keeps_lead(given) else None


def _edge(start: float, direction: int, holds: Callable[[float], bool]) -> float:
    """Walks outwards in small steps first, as the condition may hold again further out."""
    steps = start + direction * np.linspace(0, np.log(FURTHEST_FACTOR), 200)
    for inside, outside in pairwise(steps):
        if not holds(outside):
            return float(np.exp(boundary(inside, outside, holds)))
    return 0.0 if direction < 0 else np.inf
