"""What acting on probabilities as they stand is worth."""

import math
from itertools import groupby

import numpy as np

from reportgen.evaluation.results import DecisionCurve
from reportgen.stats.arrays import Numbers
from reportgen.stats.capture import score_range
from reportgen.stats.sweep import Cells, Sweep


def net_benefit(cells: Cells, threshold: Numbers) -> Numbers:
    """Vickers and Elkin (2006): hits, less false alarms at the threshold's odds, per case."""
    return (cells.tp - cells.fp * threshold / (1 - threshold)) / cells.total


def decision_curve_of(sweep: Sweep) -> DecisionCurve:
    top = score_range(sweep, 0.15)[1]
    power = 1.0 if top > 0.1 or top < 1e-200 else 10.0 ** math.ceil(math.log10(top))
    step = next((step for step in (0.002, 0.005) if top <= 100 * step * power), 0.01) * power
    thresholds = np.array([float(f"{index * step:.6g}") for index in range(1, 100)])
    model = net_benefit(sweep.cells(sweep.stops_at(thresholds)), thresholds)
    everyone = net_benefit(sweep.cells(sweep.last), thresholds)
    helps = model > np.maximum(everyone, 0) + 1e-12 * sweep.positives / sweep.total
    runs = [list(run) for helping, run in groupby(range(len(helps)), key=lambda index: helps[index]) if helping]
    longest = max(runs, key=len, default=None)
    between = (float(thresholds[longest[0]]), float(thresholds[longest[-1]])) if longest else None
    return DecisionCurve(thresholds.tolist(), model.tolist(), everyone.tolist(), between)
