"""What a tuned threshold can be expected to do on cases that it was not tuned on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reportgen.stats.arrays import running_total
from reportgen.stats.cells import Projection
from reportgen.stats.distributions import boundary
from reportgen.stats.formulas import Formula
from reportgen.stats.sweep import OVER_POSITIVES, Sums, Sweep
from reportgen.stats.thresholds import best_cut

MOST_CUTS = 1500
# The choice of threshold varies too. Without this factor, simulated coverage falls to 91%.
VARIANCE_ALLOWANCE = 1.25


def cross_fitted(coarse: Sweep, deals: Iterable[Sums], goal: Formula, chosen: int) -> Sums:
    """Tune on all folds but one, count that one, and add up. Averaged over the deals."""
    counted = []
    for deal in deals:
        sums = dict.fromkeys(deal, 0.0)
        for fold in range(len(deal["tp"])):
            others = {name: running_total(np.delete(each, fold, axis=0).sum(axis=0)) for name, each in deal.items()}
            tuning = replace(coarse, running=others)
            # Without both classes there is nothing to tune on, and the rule at hand is all there is.
            cut = _middle_of_gap(tuning, goal) if tuning.has_both_classes else chosen
            for name, each in deal.items():
                sums[name] += each[fold, :cut].sum()
        counted.append(sums)
    return {name: min(float(np.mean([sums[name] for sums in counted])), coarse.totals[name]) for name in counted[0]}


def _middle_of_gap(tuning: Sweep, goal: Formula) -> int:
    """A real threshold lies between two tuning scores, so left-out cases in that gap fall on either side."""
    cut = best_cut(tuning, goal)
    flagged = tuning.running["tp"] + tuning.running["fp"]
    end = int(np.searchsorted(flagged, flagged[cut], "right")) - 1
    if cut == 0 or end == tuning.last:
        return cut and end
    return tuning.cut_at(tuning.scores[cut - 1] / 2 + tuning.scores[end] / 2)


def optimism(sweep: Sweep, sums: Sums, projection: Projection, measure: Formula, fair: float) -> float:
    """How many hits must be taken for false alarms to bring a measure down to its cross-fitted value."""

    def flatters(hits: float) -> bool:
        return bool(measure(projection.apply(sweep.cells_of(without_hits(sweep, sums, projection, hits)))) > fair)

    return boundary(0.0, _most_hits(sweep, sums, projection), flatters) if flatters(0.0) else 0.0


def _most_hits(sweep: Sweep, sums: Sums, projection: Projection) -> float:
    cells = projection.apply(sweep.cells_of(sums))
    return float(min(cells.tp, cells.tn))


def without_hits(sweep: Sweep, sums: Sums, projection: Projection, hits: float) -> Sums:
    """As many cases flagged, of which this many fewer are hits. Weights and amounts move in proportion."""
    cells = projection.apply(sweep.cells_of(sums))
    hits = min(hits, _most_hits(sweep, sums, projection))
    if hits <= 0:
        return sums
    lost, added = hits / cells.tp, hits / cells.tn
    return {
        name: value * (1 - lost) if name in OVER_POSITIVES else value + added * (sweep.totals[name] - value)
        for name, value in sums.items()
    }
