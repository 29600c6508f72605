"""What a tuned threshold can be expected to do on cases that it was not tuned on."""

import numpy as np

from reportgen.stats.arrays import SEED, Floats, ratio, running_total
from reportgen.stats.metrics import Formula
from reportgen.stats.sweep import Cells, Sweep, Tally
from reportgen.stats.thresholds import best_stop

FOLDS = 10
REPEATS = 5
MOST_STOPS = 1500
# The choice of threshold varies too. Without this factor, simulated coverage falls to 91%.
VARIANCE_ALLOWANCE = 1.25


def cross_fitted(sweep: Sweep, goal: Formula, chosen: int) -> Tally:
    """Tune on nine tenths of the counts, count the remaining tenth, and add up. Averaged over several splits."""
    stops = np.union1d(sweep.spread_stops(MOST_STOPS), [chosen])
    coarse = sweep.merged(stops)
    block = coarse.block()
    generator = np.random.default_rng(SEED)
    flagged = np.zeros(4)
    for _ in range(REPEATS):
        pos, pos_squares = _dealt(block.pos, block.pos_squares, generator)
        neg, neg_squares = _dealt(block.neg, block.neg_squares, generator)
        for fold in range(FOLDS):
            tp, fp = (running_total(np.delete(side, fold, axis=0).sum(axis=0)) for side in (pos, neg))
            # Without both classes there is nothing to tune on, and the rule at hand is all there is.
            tunable = tp[-1] > 0 and fp[-1] > 0
            stop = _middle_of_gap(Sweep(coarse.scores, tp, fp, tp, fp), goal) if tunable else stops.searchsorted(chosen)
            flagged += [side[fold, :stop].sum() for side in (pos, neg, pos_squares, neg_squares)]
    tp, fp, tp_squares, fp_squares = np.minimum(
        flagged / REPEATS, [sweep.positives, sweep.negatives, sweep.tp_squares[-1], sweep.fp_squares[-1]]
    )
    squares = Cells(tp_squares, fp_squares, sweep.tp_squares[-1] - tp_squares, sweep.fp_squares[-1] - fp_squares)
    return Tally(sweep.completed(tp, fp), Cells(*(VARIANCE_ALLOWANCE * square for square in squares)))


def _dealt(totals: Floats, squares: Floats, generator: np.random.Generator) -> tuple[Floats, Floats]:
    """Each score's cases dealt at random into the folds, as whole cases of that score's typical weight."""
    cases = np.maximum(np.rint(np.nan_to_num(totals * ratio(totals, squares), posinf=1)), 1).astype(np.int64)
    dealt = generator.multinomial(cases, np.full(FOLDS, 1 / FOLDS)).T
    return dealt * (totals / cases), dealt * (squares / cases)


def _middle_of_gap(tuning: Sweep, goal: Formula) -> int:
    """A real threshold lies between two tuning scores, so left-out cases in that gap fall on either side."""
    stop = best_stop(tuning, goal)
    flagged = tuning.tp + tuning.fp
    end = int(np.searchsorted(flagged, flagged[stop], "right")) - 1
    if stop == 0 or end == tuning.last:
        return stop and end
    return tuning.stop_at(tuning.scores[stop - 1] / 2 + tuning.scores[end] / 2)
