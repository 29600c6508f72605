"""The difference between two models' figures, from how much each row moves each figure."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.ranking import sampling_of
from reportgen.evaluation.results import Comparison
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Floats, Integers, looked_up, tally_of
from reportgen.stats.catalogue import COMPARED
from reportgen.stats.crossfit import VARIANCE_ALLOWANCE
from reportgen.stats.distributions import critical_value, two_sided_p
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import difference, normal
from reportgen.stats.sampling import IndependentRows, Sampling
from reportgen.stats.selection import fold_covariance, pair_variances


@dataclass(frozen=True)
class ByKind:
    """An influence that depends only on which of a few kinds a row is, such as its cell. Figures may share `kinds`."""

    table: Floats
    kinds: Integers

    def __call__(self) -> Floats:
        """In single precision, which is plenty for a variance."""
        return looked_up(self.table.astype(np.float32), self.kinds)


class Figure(NamedTuple):
    """Holds on to no sweep, so that many models' figures fit in memory."""

    estimate: Estimate
    influence: Callable[[], Floats]
    # What was taken off it for a threshold tuned on the same rows; None where there was no such tuning.
    optimism: float | None = None


class Difference(NamedTuple):
    estimate: Estimate
    p_value: Estimate


class SharedRows:
    """The test rows that several models scored."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self.sampling: Sampling = sampling_of(rows)
        # By the ids of two arrays of kinds, which are kept so that the ids stay theirs.
        self._pairs_of_kinds: dict[tuple[int, int], tuple[Floats, Integers, Integers]] = {}

    def variances(self, figures: Sequence[Figure]) -> tuple[Floats, Floats]:
        """Of each difference between two of the figures; and the figures' covariance."""
        rows, (sampling, influences) = self._rows, self._influences(figures)
        covariance = sampling.covariance(influences)
        variances = pair_variances(covariance)
        if rows.folds is not None:
            by_fold = pair_variances(fold_covariance(influences, rows.folds, rows.mass, rows.repeats))
            variances = np.maximum(variances, by_fold)
        if any(figure.optimism is not None for figure in figures):
            # Each correction is an estimate itself. Two models that flag alike must not differ by those alone.
            corrections = np.array([figure.optimism or 0.0 for figure in figures])
            variances = variances * VARIANCE_ALLOWANCE + (corrections[:, None] - corrections) ** 2
        return variances, covariance

    def _influences(self, figures: Sequence[Figure]) -> tuple[Sampling, list[Floats]]:
        """Independent rows that are alike under both of two models become one, which spares a pass for each figure."""
        rows, tables = self._rows, [each.influence for each in figures if isinstance(each.influence, ByKind)]
        if not (len(figures) == len(tables) == 2 and rows.groups is None and rows.folds is None):
            return self.sampling, [figure.influence() for figure in figures]
        first, second = tables
        if (key := (id(first.kinds), id(second.kinds))) not in self._pairs_of_kinds:
            pair = first.kinds.astype(np.int16) * len(second.table) + second.kinds
            squares = tally_of(
                pair, len(first.table) * len(second.table), rows.mass if rows.squares is None else rows.squares
            )
            self._pairs_of_kinds[key] = squares, first.kinds, second.kinds
        merged = IndependentRows(self._pairs_of_kinds[key][0])
        return merged, [np.repeat(first.table, len(second.table)), np.tile(second.table, len(first.table))]

    def paired(self, first: Figure, second: Figure) -> Difference:
        if math.isnan(first.estimate.number - second.estimate.number):
            return undefined(first.estimate, second.estimate)
        variance = float(self.variances([first, second])[0][0, 1])
        return tested(first.estimate, second.estimate, variance, self.sampling.degrees)

    def unpaired(self, first: Figure, other: "SharedRows", second: Figure) -> Difference:
        if math.isnan(first.estimate.number - second.estimate.number):
            return undefined(first.estimate, second.estimate)
        variance = sum(
            float(rows.sampling.covariance([figure.influence()])[0, 0])
            * (1 if figure.optimism is None else VARIANCE_ALLOWANCE)
            for rows, figure in ((self, first), (other, second))
        )
        degrees = float(np.minimum(self.sampling.degrees, other.sampling.degrees))
        return tested(first.estimate, second.estimate, variance or math.nan, degrees)


def undefined(first: Estimate, second: Estimate) -> Difference:
    nothing = Estimate(reason=first.reason or second.reason)
    return Difference(nothing, nothing)


def tested(first: Estimate, second: Estimate, variance: float, degrees: float, widening: float = 1.0) -> Difference:
    gap = first.number - second.number
    # Influences are in single precision, so this little is their noise.
    variance = 0.0 if variance < (1e-7 * first.number) ** 2 else variance
    if variance > 0 and degrees > 0:
        p_value = two_sided_p(gap / math.sqrt(variance), degrees)
        return Difference(normal(gap, variance, critical_value(degrees) * widening), Estimate(p_value))
    # The same influence on every row is a true zero. Otherwise the rows show nothing to take a variance from.
    if variance == 0 and abs(gap) <= 1e-12 * abs(first.number):
        return Difference(Estimate(0.0, 0.0, 0.0), Estimate(1.0))
    return Difference(difference(first, second), Estimate(reason="too-few"))


def flat(differences: Mapping[str, Difference]) -> Metrics:
    """Under the names that users know."""
    metrics = {f"{name}_difference": differences[name].estimate for name in COMPARED if name in differences}
    return metrics | ({"auc_difference_p": differences["auc"].p_value} if "auc" in differences else {})


def with_lead(comparison: Comparison, lead: Estimate) -> Comparison:
    """The lead may be one of the differences too. A widened range stays within what two shares can differ by."""
    name = f"{comparison.judged_on}_difference"
    if lead.low is not None and comparison.judged_on not in ("gain", "cost", "tp", "tn", "optimized"):
        low, high = lead.bounds
        lead = Estimate(lead.value, max(low, -1.0), min(high, 1.0))
    is_listed = comparison.differences.get(name) == comparison.lead or comparison.judged_on == "accuracy"
    return replace(comparison, lead=lead, differences=comparison.differences | ({name: lead} if is_listed else {}))
