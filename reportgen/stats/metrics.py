"""The registry of metrics at a threshold. The tables, optimiser, slider, gates and glossary follow from it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.evaluation.results import Estimate
from reportgen.stats.arrays import Numbers, ratio
from reportgen.stats.intervals import proportion
from reportgen.stats.sweep import Cells, Tally

Formula = Callable[[Cells], Numbers]
Parts = Callable[[Cells], tuple[Numbers, Numbers]]


@dataclass(frozen=True)
class Metric:
    """A formula must never get worse with one more hit or one fewer false alarm: the optimiser relies on it.

    With `parts` (successes, failures) the metric is `from_share` of a proportion and gets Wilson's interval.
    Any other gets its interval from random draws of the matrix.
    """

    name: str
    formula: Formula
    aliases: tuple[str, ...] = ()
    parts: Parts | None = None
    from_share: Callable[[Numbers], Numbers] = lambda share: share
    lowest: float = 0.0
    higher_is_better: bool = True
    # Within one class, so the same at any event rate.
    per_class: bool = False

    def merit(self, cells: Cells) -> Numbers:
        value = self.formula(cells)
        return value if self.higher_is_better else 1 - value

    def wilson(self, tally: Tally) -> Estimate:
        assert self.parts
        share = proportion(*self.parts(tally.cells), *self.parts(tally.squares))
        return Estimate(float(self.formula(tally.cells)), *(self.from_share(end) for end in share.bounds))


def share_metric(
    name: str, parts: Parts, *aliases: str, per_class: bool = False, higher_is_better: bool = True
) -> Metric:
    def formula(cells: Cells) -> Numbers:
        successes, failures = parts(cells)
        return ratio(successes, successes + failures)

    return Metric(name, formula, aliases, parts, per_class=per_class, higher_is_better=higher_is_better)


def _determinant(c: Cells) -> Numbers:
    return c.tp * c.tn - c.fp * c.fn


def informedness(c: Cells) -> Numbers:
    return ratio(_determinant(c), c.positives * c.negatives)


def _markedness(c: Cells) -> Numbers:
    return ratio(_determinant(c), c.flagged * (c.fn + c.tn))


def _mcc(c: Cells) -> Numbers:
    return np.clip(ratio(_determinant(c), np.sqrt(c.positives * c.negatives * c.flagged * (c.fn + c.tn))), -1, 1)


def _kappa(c: Cells) -> Numbers:
    return ratio(2 * _determinant(c), c.flagged * c.negatives + c.positives * (c.fn + c.tn))


METRICS = {
    metric.name: metric
    for metric in [
        share_metric("recall", lambda c: (c.tp, c.fn), "sensitivity", "tpr", "true_positive_rate", per_class=True),
        share_metric("precision", lambda c: (c.tp, c.fp), "ppv"),
        share_metric("specificity", lambda c: (c.tn, c.fp), "tnr", "true_negative_rate", per_class=True),
        share_metric("fpr", lambda c: (c.fp, c.tn), "false_positive_rate", per_class=True, higher_is_better=False),
        share_metric("npv", lambda c: (c.tn, c.fn)),
        share_metric("accuracy", lambda c: (c.tp + c.tn, c.fp + c.fn)),
        Metric("balanced_accuracy", lambda c: (informedness(c) + 1) / 2),
        Metric(
            "f1",
            lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
            ("f1_score", "f_measure"),
            parts=lambda c: (c.tp, c.fp + c.fn),
            from_share=lambda jaccard: 2 * jaccard / (1 + jaccard),
        ),
        Metric("informedness", informedness, ("youden", "youdens_j"), lowest=-1),
        Metric("markedness", _markedness, lowest=-1),
        Metric("mcc", _mcc, ("matthews",), lowest=-1),
        Metric("kappa", _kappa, ("cohen_kappa",), lowest=-1),
    ]
}
SHARE_FLAGGED = share_metric("share_flagged", lambda c: (c.flagged, c.fn + c.tn))
PREVALENCE = share_metric("prevalence", lambda c: (c.positives, c.negatives))
ALIASES = {alias: metric.name for metric in METRICS.values() for alias in metric.aliases}


def why_undefined(cells: Cells) -> str:
    if cells.positives == 0:
        return "no-positives"
    if cells.negatives == 0:
        return "no-negatives"
    return "none-flagged" if cells.flagged == 0 else "all-flagged"


def guessing(cells: Cells, share_flagged: float) -> Cells:
    """The matrix expected from flagging this share at random."""
    tp, fp = cells.positives * share_flagged, cells.negatives * share_flagged
    return Cells(tp, fp, cells.positives - tp, cells.negatives - fp)
