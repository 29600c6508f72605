"""Which of several candidates is best, and which cannot be told from it."""

import math
from collections.abc import Collection, Mapping

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.comparing.differences import Figure, SharedRows, tested, undefined, with_lead
from reportgen.evaluation.results import Comparison, Criterion, League, Placing
from reportgen.stats.arrays import Floats
from reportgen.stats.estimate import Estimate
from reportgen.stats.selection import errors_of, flattery, pair_variances, widening_against


def league_of(
    rows: SharedRows, figures: Mapping[str, Figure], judged_on: Criterion, guessing: Collection[str] = ()
) -> League:
    """Hsu's comparisons with the best: a model stays in the set unless another beats it, allowing for their number.

    Models that may be only `guessing` come last. They can score what doing without a model does, and so win by luck.
    """
    if any(figure.estimate.value is None for figure in figures.values()):
        unranked = [
            Placing(name, each.estimate, undefined(each.estimate, each.estimate).estimate, True)
            for name, each in figures.items()
        ]
        return League(judged_on, unranked, None)
    names = sorted(figures, key=lambda name: (name in guessing, -figures[name].estimate.number))
    estimates = [figures[name].estimate for name in names]
    variances, covariance = rows.variances([figures[name] for name in names])
    is_known = bool(np.isfinite(covariance).all()) and rows.sampling.degrees > 0
    errors = errors_of(covariance) if is_known else None
    standings = []
    for index, (name, estimate) in enumerate(zip(names, estimates, strict=True)):
        widening = 1.0 if errors is None else widening_against(index, errors, pair_variances(covariance))
        behind = tested(estimates[0], estimate, float(variances[0, index]), rows.sampling.degrees, widening).estimate
        standings.append(Placing(name, estimate, behind, not behind.bounds[0] > 0))
    values = np.array([estimate.number for estimate in estimates])
    return League(judged_on, standings, None if errors is None else flattery(values, errors))


def widening_for_winner(rows: SharedRows, candidates: list[Figure], baseline: Figure | None) -> float:
    """The best of many beats a baseline by luck more often than one model does. None stands for an unpaired one."""
    if len(candidates) < 2 or any(
        math.isnan(each.estimate.number) for each in [*candidates, *filter(None, [baseline])]
    ):
        return 1.0
    covariance: Floats = rows.variances([baseline or candidates[0], *candidates])[1]
    if baseline is None:
        covariance[0, 1:] = covariance[1:, 0] = 0
    return (
        widening_against(0, errors_of(covariance), pair_variances(covariance)) if np.isfinite(covariance).all() else 1.0
    )


def allowing_for_the_choice(comparison: Comparison, widening: float) -> Comparison:
    lead = comparison.lead
    if lead.low is None or widening == 1:
        return comparison
    low, high = (lead.number + (end - lead.number) * widening for end in lead.bounds)
    return with_lead(comparison, Estimate(lead.value, low, high))


def without_flattery(comparison: Comparison, flattery: Mapping[str, float]) -> Comparison:
    """The differences of what is expected, by metric or criterion. The ranges have allowed for the choice already."""

    def lowered(estimate: Estimate, name: str) -> Estimate:
        if estimate.value is None or not flattery.get(name):
            return estimate
        value = estimate.value - flattery[name]
        return Estimate(value, None if estimate.low is None else min(estimate.low, value), estimate.high)

    differences = {
        name: lowered(each, name.removesuffix("_difference")) for name, each in comparison.differences.items()
    }
    return replace(comparison, lead=lowered(comparison.lead, comparison.judged_on), differences=differences)
