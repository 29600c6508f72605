"""Under a capacity or a floor the threshold moves to keep the limit, and so every row moves a figure in two ways."""

import math

import numpy as np

from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.ranking import Selection
from reportgen.stats import formulas
from reportgen.stats.arrays import Floats, ratio
from reportgen.stats.capture import Factors, filled_to, workload
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import Cells, Projection
from reportgen.stats.crossfit import VARIANCE_ALLOWANCE
from reportgen.stats.estimate import Estimate
from reportgen.stats.formulas import Formula
from reportgen.stats.intervals import normal
from reportgen.stats.sweep import Sweep

# The slope of a curve at a cut is read over this share of the flagged cases on each side, and at least this many rows.
WINDOW_SHARE, WINDOW_ROWS = 0.15, 15
# However flat it looks in the window, a list of twice the length is taken to move the floor's figure by this share.
LEAST_MOVE = 0.05


def slope(sweep: Sweep, formula: Formula, flagged: float, projection: Projection, factors: Factors) -> float:
    """What one more flagged case adds. Under a fixed workload, each flag also displaces that much."""
    total = float(workload(sweep, sweep.last, factors))
    reach = max(WINDOW_SHARE * flagged, WINDOW_ROWS * total / sum(sweep.effective_sizes))
    ends = np.clip([flagged - reach, flagged + reach], flagged / 2, total)
    before, after = formula(projection.apply(sweep.cells_of(filled_to(sweep, ends, factors))))
    return float(np.nan_to_num(ratio(after - before, ends[1] - ends[0])))


def exchange_rate(tuning: Tuning, selection: Selection, formula: Formula, floor_on: str) -> float:
    """How far a figure moves as the threshold does, for each unit that the floor's own figure moves."""
    cells, held = tuning.cells(selection), METRICS[floor_on].formula
    if not (cells.flagged and cells.unflagged and held(cells)):
        return 0.0
    moved, held_moved = (
        slope(tuning.test.sweep, each, float(cells.flagged), tuning.projection, tuning.factors)
        for each in (formula, held)
    )
    least = LEAST_MOVE * float(held(cells) / cells.flagged)
    return moved / (max(held_moved, least) if floor_on == "recall" else min(held_moved, -least))


def at_the_floor(tuning: Tuning, selection: Selection, formula: Formula, floor_on: str) -> Formula:
    """The figure, up to a constant, once the threshold has moved to bring a changed matrix back to the floor."""
    rate, held = exchange_rate(tuning, selection, formula, floor_on), METRICS[floor_on].formula
    return lambda cells: formula(cells) - rate * held(cells)


def through_the_floor(tuning: Tuning, selection: Selection, formula: Formula, floor_on: str) -> Floats:
    """What a row in each of the four cells does to a figure by moving the threshold."""
    cells = tuning.test.sweep.cells_of(selection.sums)
    # Fewer validation rows than test rows make the threshold that much less sure.
    sizes = [sum(ranking.sweep.effective_sizes) for ranking in (tuning.test, tuning.source)]
    rate = exchange_rate(tuning, selection, formula, floor_on) * math.sqrt(max(sizes[0] / sizes[1], 1))
    return np.asarray(-rate * np.nan_to_num(by_cell(METRICS[floor_on].formula, cells, tuning.projection)))


def by_cell(formula: Formula, cells: Cells, projection: Projection) -> Floats:
    """What a row in each of the four cells does to a figure at a fixed threshold."""
    return np.asarray(formulas.gradient(lambda each: formula(projection.sized(cells.total).apply(each)), cells))


def left_free(tuning: Tuning, selection: Selection, name: str, value: float, floor_on: str) -> Estimate:
    """The figure that a floor leaves free, with a range that allows for the threshold moving."""
    tally, formula = tuning.test.tally(selection), METRICS[name].formula
    influence = by_cell(formula, tally.cells, tuning.projection)
    influence = np.nan_to_num(influence) + through_the_floor(tuning, selection, formula, floor_on)
    variance = tally.squares.counts @ influence**2 * tally.design.effect(lambda: influence).inflation
    ranged = normal(value, float(variance) * VARIANCE_ALLOWANCE)
    if ranged.low is None:
        return ranged
    most = float(tuning.cells(selection).negatives) if name == "tn" else 1.0
    return Estimate(value, max(ranged.bounds[0], 0.0), min(ranged.bounds[1], most))
