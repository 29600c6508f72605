"""Where a model can be improved: the cases whose outcomes differ from its calibrated chances.

The conditions do not depend on the outcomes, so Bonferroni's correction over all of them is valid on all rows.
"""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from reportgen.analysis.breakdowns.pooling import cases_in
from reportgen.analysis.ranking import sampling_of
from reportgen.analysis.treatment import Treatment
from reportgen.evaluation.affected import Condition, Misses, Search, Spot
from reportgen.reading.predictions import Feature, Rows
from reportgen.stats.arrays import Booleans, Floats, Numbers, ratio
from reportgen.stats.blurring import FEWEST_AMOUNTS
from reportgen.stats.distributions import expit, logit, two_sided_p
from reportgen.stats.spots import Candidate, Column, Screen, Terms, family_size, statistic_of

Kind = Literal["outcomes", "answers", "chances", "mistakes"]
LEVEL = 0.03
MOST_SPOTS, FEWEST_CASES = 3, 30
# Of the rarer outcome as it is expected, or of the current model's loss.
OFF_BY = 0.3
# One condition is preferred to two while it has this share of their deviance.
NEARLY_AS_GOOD = 0.8
# So many candidates are measured on the rows in each round.
MOST_CONFIRMED = 12
# The pairs of columns, times the rows, that one round may count; and the bounds on the columns that this gives.
WORK, FEWEST_PAIRED, MOST_PAIRED = 300_000_000, 20, 80
# A column gives the outcome away if it explains this share of what the model leaves, or if one of its values holds
# this share of a class and next to nothing else, though the model does not expect that.
EXPLAINS, HOLDS, PURE, EXPECTED_PURE = 0.5, 0.25, 0.98, 0.8
# A group holds the misses if it has this share of them, and misses this many times as often as the rest.
OF_THE_MISSES, AS_OFTEN = 1 / 3, 1.5


class Searched(NamedTuple):
    column: Column
    conditions: list[Condition]


def search(features: dict[str, Feature], new: Treatment, old: Treatment | None, scored: Booleans | None) -> Search:
    """`old` is the current model, on the rows that are `scored`, or on all."""
    every = {name: found for name, feature in features.items() if (found := _searched(name, feature))}
    chances = new.chances()
    terms = Terms(new.ranking.rows.outcome * 1.0, chances, chances * (1 - chances), are_chances=True)
    set_aside = _giving_away(every, new, terms)
    searched = [each for name, each in every.items() if name not in set_aside]
    paired = min(len(searched), int(np.clip(math.sqrt(2 * WORK / len(chances)), FEWEST_PAIRED, MOST_PAIRED)))
    if not searched or not new.ranking.sweep.has_both_classes:
        return Search([], len(searched), paired, set_aside)
    spots = list(_spots(searched, paired, terms, new, "answers" if new.flags is None else "outcomes"))
    misses = _most_misses(searched, new)
    if old:
        if scored is not None:
            new, chances = new.part(np.flatnonzero(scored)), chances[scored]
            searched = [
                each._replace(column=each.column._replace(codes=each.column.codes[scored])) for each in searched
            ]
        by_chances = new.flags is not None and new.has_scores and old.has_scores
        own, theirs = (
            ((each - new.rows.outcome) ** 2 for each in (chances, old.chances()))
            if by_chances
            else (1 - each.right for each in (new, old))
        )
        losses = Terms(own, theirs, (own - theirs) ** 2, are_chances=False)
        spots += _spots(searched, paired, losses, new, "chances" if by_chances else "mistakes")
    return Search(spots, len(searched), paired, set_aside, misses)


def _searched(name: str, feature: Feature) -> Searched | None:
    """Each frequent value, all but the commonest, each side of a number's edges, and being missing."""
    codes = np.arange(feature.levels)
    known = codes < codes[-1]
    meets = [(Condition(name, "is", value), codes == code) for code, value in enumerate(feature.values)]
    if len(feature.values) > 2:
        meets.append((Condition(name, "is-not", feature.values[0]), known & (codes > 0)))
    for code, edge in enumerate(feature.edges):
        meets += [
            (Condition(name, "under", edge), codes <= code),
            (Condition(name, "from", edge), known & (codes > code)),
        ]
    meets.append((Condition(name, "missing"), ~known))
    sizes = np.bincount(feature.codes, minlength=feature.levels)
    kept = [(condition, levels) for condition, levels in meets if 0 < sizes @ levels < sizes.sum()]
    if not kept:
        return None
    return Searched(
        Column(feature.codes, np.array([levels for _, levels in kept], dtype=float)), [each for each, _ in kept]
    )


def _giving_away(every: dict[str, Searched], new: Treatment, terms: Terms) -> list[str]:
    """Such as a reason for leaving, which is known only afterwards."""
    screen, outcome, found = (
        Screen([each.column for each in every.values()], terms, new.rows.mass),
        new.rows.outcome,
        [],
    )
    for index, (name, (column, _)) in enumerate(every.items()):
        if new.flags is None:
            table = np.bincount(
                column.codes * np.intp(outcome.max() + 1) + outcome,
                minlength=column.conditions.shape[1] * (outcome.max() + 1),
            )
            tells = (
                table.reshape(column.conditions.shape[1], -1).max(axis=1).sum()
                >= PURE * len(outcome)
                > np.bincount(outcome).max()
            )
        else:
            cases, observed, expected, variance = screen.by_code(index).T
            explained = np.nansum(ratio((observed - expected) ** 2, cases) * (cases >= FEWEST_CASES)) / max(
                variance.sum(), 1e-9
            )
            tells = explained >= EXPLAINS or any(
                (
                    (seen >= np.maximum(PURE * cases, max(HOLDS * seen.sum(), FEWEST_CASES)))
                    & (due < EXPECTED_PURE * cases)
                ).any()
                for seen, due in ((observed, expected), (cases - observed, cases - expected))
            )
        found += [name] * bool(tells)
    return found


def _spots(searched: list[Searched], paired: int, terms: Terms, new: Treatment, kind: Kind) -> Iterator[Spot]:
    """Each is allowed for before the next is sought."""
    columns, rows, as_it_stands = [each.column for each in searched], new.rows, terms
    level = LEVEL / family_size(columns)
    taken: list[Booleans] = []
    for _ in range(MOST_SPOTS):
        confirmed = []
        for candidate in _candidates(Screen(columns, terms, rows.mass), paired, rows, level, kind):
            members = np.logical_and.reduce(
                [columns[at].conditions[which].astype(bool)[columns[at].codes] for at, which in candidate.path]
            )
            # A spot that is told must also be off as the model stands, and not only once another is allowed for.
            is_off = _is_large(_sums(members, as_it_stands, rows), kind)
            if is_off and (statistic := _confirmed(members, terms, rows, level, kind)):
                confirmed.append(
                    (statistic**2 / (NEARLY_AS_GOOD if len(candidate.path) == 1 else 1), candidate, members)
                )
        if not confirmed:
            return
        _, best, members = max(confirmed, key=lambda each: each[0])
        if not any(np.count_nonzero(members & other) > np.count_nonzero(members | other) / 2 for other in taken):
            conditions = [searched[at].conditions[which] for at, which in best.path]
            yield _told(kind, conditions, members, as_it_stands, new)
        taken.append(members)
        terms = _allowing_for(members, terms, rows)


def _candidates(screen: Screen, paired: int, rows: Rows, level: float, kind: Kind) -> list[Candidate]:
    """The strongest single conditions and pairs. With too many columns, pairs are of those that are strongest alone."""
    # The screen's sums are rough and take the rows as independent, so it lets a little more through.
    least = -0.9 * NormalDist().inv_cdf(level / 2)
    weight = 1.0 if rows.weight is None or rows.squares is None else rows.squares.sum() / rows.weight.sum()
    singles = screen.singles()
    strongest = sorted(range(len(singles)), key=lambda index: -np.abs(screen.statistics(singles[index][1])).max())
    found: list[Candidate] = []
    for tables in (singles, screen.pairs(sorted(strongest[:paired]))):
        some = []
        for indexes, sums in tables:
            sizes = (
                np.abs(screen.statistics(sums))
                * _is_large(np.moveaxis(sums, -1, 0), kind)
                / math.sqrt(weight * rows.repeats)
            )
            sizes *= sums[..., 0] >= FEWEST_CASES * weight / 2
            if sizes.max() >= least / (1 if rows.weight is None else 2):
                path = tuple(zip(indexes, map(int, np.unravel_index(sizes.argmax(), sizes.shape)), strict=True))
                some.append(Candidate(path, float(sizes.max())))
        found += sorted(some, key=lambda each: -each.statistic)[: MOST_CONFIRMED // 2]
    return found


def _sums(members: Booleans, terms: Terms, rows: Rows) -> Floats:
    mass = np.ones(np.count_nonzero(members)) if rows.mass is None else rows.mass[members]
    return np.array([mass.sum(), *(mass @ each[members] for each in terms[:3])]) / rows.repeats


def _is_large(sums: Numbers, kind: Kind) -> Numbers:
    cases, observed, expected, _ = sums
    if kind in ("chances", "mistakes"):
        return observed - expected >= OFF_BY * expected
    gap = expected - observed if kind == "answers" else np.abs(observed - expected)
    return gap >= OFF_BY * np.minimum(expected, cases - expected)


def _confirmed(members: Booleans, terms: Terms, rows: Rows, level: float, kind: Kind) -> float | None:
    """Its statistic, if it is large and sure once weights and groups are allowed for."""
    cases, observed, expected, variance = sums = _sums(members, terms, rows)
    if not _is_large(sums, kind) or cases_in(members.view(np.uint8), 2, rows)[1] < FEWEST_CASES:
        return None
    statistic, sampling = float(statistic_of(cases, observed, expected, variance, terms.are_chances)), sampling_of(rows)
    if rows.groups is not None or rows.weight is not None:
        # Around the spot's own mean, or a true spot would widen its own range; and never less than chance implies.
        residuals = (terms.observed - terms.expected - (observed - expected) / cases) * members
        implied = variance if rows.squares is None else rows.squares[members] @ terms.variance[members] / rows.repeats
        statistic /= math.sqrt(max(sampling.covariance([residuals])[0, 0], implied) / variance)
    degrees = math.inf if rows.groups is None else min(sampling.degrees, len(np.unique(rows.groups[members])) - 1)
    return statistic if degrees > 0 and two_sided_p(statistic, degrees) < level else None


def _allowing_for(members: Booleans, terms: Terms, rows: Rows) -> Terms:
    if not terms.are_chances:
        return terms._replace(
            observed=np.where(members, terms.expected, terms.observed), variance=terms.variance * ~members
        )
    # The rest is corrected too, as the calibration had spread the spot's gap over all rows.
    log_odds = logit(np.clip(terms.expected, 1e-6, 1 - 1e-6))
    for _ in range(4):
        chances = expit(log_odds)
        terms = terms._replace(expected=chances, variance=chances * (1 - chances))
        for some in (members, ~members):
            _, observed, expected, variance = _sums(some, terms, rows)
            log_odds = log_odds + some * np.clip((observed - expected) / max(variance, 1e-9), -2, 2)
    chances = expit(log_odds)
    return terms._replace(expected=chances, variance=chances * (1 - chances))


def _told(kind: Kind, conditions: list[Condition], members: Booleans, terms: Terms, new: Treatment) -> Spot:
    """In tens, so that no case shows where a spot is subtracted from a segment or from another spot."""
    rows = new.rows
    cases, observed, expected, _ = _sums(members, terms, rows)
    counted = _in_tens((np.count_nonzero(members) if rows.count is None else rows.count[members].sum()) / rows.repeats)
    cost, worth = None, new.worth_of_flags()
    if worth is not None and kind == "outcomes":
        losses = (np.where(rows.outcome, 1.0 - new.flags, -1.0 * new.flags) * worth)[members]
        total = float(np.sum(losses if rows.mass is None else losses * rows.mass[members])) / rows.repeats
        cost = (
            float(f"{total:.2g}") if total > 0 and np.count_nonzero(losses) >= FEWEST_AMOUNTS * rows.repeats else None
        )
    return Spot(kind, conditions, counted, float(f"{observed / cases:.2g}"), float(f"{expected / cases:.2g}"), cost)


def _in_tens(cases: float) -> int:
    return 10 * math.floor(cases / 10 + 0.5)


def _most_misses(searched: list[Searched], new: Treatment) -> Misses | None:
    rows = new.rows
    if new.flags is None:
        return None
    mass = np.ones(np.count_nonzero(rows.outcome)) if rows.mass is None else rows.mass[rows.outcome]
    missed, most = mass * (1.0 - new.flags[rows.outcome]), 0.0
    found: Misses | None = None
    for column, conditions in searched:
        codes, levels = column.codes[rows.outcome], column.conditions.shape[1]
        positives, misses = (column.conditions @ np.bincount(codes, each, levels) for each in (mass, missed))
        rate, elsewhere = ratio(misses, positives), ratio(missed.sum() - misses, mass.sum() - positives)
        fits = (misses >= max(OF_THE_MISSES * missed.sum(), 1e-9)) & (rate >= AS_OFTEN * elsewhere)
        excess = np.where(fits, misses - positives * missed.sum() / mass.sum(), 0)
        at = int(excess.argmax())
        if excess[at] > most:
            members = column.conditions[at].astype(bool)[column.codes] & rows.outcome
            if (cases := cases_in(members.view(np.uint8), 2, rows)[1]) >= FEWEST_CASES:
                shares = (round(20 * float(share)) / 20 for share in (rate[at], misses[at] / missed.sum()))
                counted = positives[at] / rows.repeats if rows.weight is None else cases
                most, found = excess[at], Misses(conditions[at], _in_tens(counted), *shares)
    return found
