"""The thresholds that could have been chosen: the best for each goal, the cut-offs, and the top of the list."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.deciding.decision import degeneracy
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.ranking import Ranking, Selection
from reportgen.evaluation.decisions import CutOff, OperatingPoint, Optimum
from reportgen.stats import formulas
from reportgen.stats.capture import cuts_within
from reportgen.stats.catalogue import MEASURES
from reportgen.stats.formulas import Formula
from reportgen.stats.goals import recall_floor
from reportgen.stats.measuring import values
from reportgen.stats.thresholds import best_cut, threshold_at

CAPTURE_TARGETS = (0.5, 0.8, 0.9, 0.95)
EXAMPLE_COST_RATIOS = (0.2, 5.0)
ROUND_SHARES = np.array(
    [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
)
TOP_OF_LIST_RECALL = 0.5


def optima_of(tuning: Tuning, rule: Selection) -> list[Optimum]:
    def optimum(goal: str, selection: Selection, cost_ratio: float | None = None) -> Optimum:
        assert selection.threshold is not None
        cells = tuning.cells(replace(selection, sums=tuning.test.blur(rule)(selection.sums)))
        return Optimum(goal, tuning.test.outward(selection.threshold), values(cells), degeneracy(cells), cost_ratio)

    def at_ratio(cost_ratio: float) -> Optimum:
        selection = _best(tuning, lambda cells: cells.tp - cost_ratio * cells.fp)
        return optimum(f"ratio_{cost_ratio:g}", selection, cost_ratio)

    for_costs = [optimum("costs", tuning.most_gain)] if tuning.test.payoff else map(at_ratio, EXAMPLE_COST_RATIOS)
    return [*(optimum(name, _best(tuning, metric.merit)) for name, metric in MEASURES.items()), *for_costs]


def _best(tuning: Tuning, formula: Formula) -> Selection:
    return tuning.test.from_threshold(tuning.threshold(tuning.best_cut(formula)))


def cut_offs_of(ranking: Ranking) -> list[CutOff]:
    sweep = ranking.sweep
    cuts = {target: best_cut(sweep, recall_floor(target)) for target in CAPTURE_TARGETS}
    return [
        CutOff(target, ranking.outward(threshold_at(sweep, cut)), values(sweep.cells(cut)._replace(prices=None)))
        for target, cut in cuts.items()
    ]


def most_informed(tuning: Tuning, rule: Selection) -> OperatingPoint:
    return tuning.point(_best(tuning, formulas.informedness), rule)


def top_of_list(tuning: Tuning) -> Selection:
    """The shortest round share of the list that holds half the positives; failing that, the most informed cut."""
    sweep = tuning.test.sweep
    cuts = cuts_within(sweep, ROUND_SHARES * tuning.cases, tuning.factors)
    enough = cuts[sweep.cells(cuts).tp >= TOP_OF_LIST_RECALL * sweep.positives]
    if not len(enough):
        return _best(tuning, formulas.informedness)
    return tuning.test.from_threshold(threshold_at(sweep, int(enough[0])))
