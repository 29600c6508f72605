"""Each segment's figures, and tests of each against the others."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.breakdowns.parts import ClassMatrix, TwoClassPart, TwoClassParts
from reportgen.analysis.breakdowns.pooling import MISSING, each_part
from reportgen.analysis.breakdowns.publishing import Breakdowns, mostly_the_same
from reportgen.analysis.breakdowns.selection_rates import with_selection_ratios
from reportgen.analysis.breakdowns.withholding import rounded
from reportgen.evaluation.parts import Gap, Segment
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Floats, dot, plain, ratio
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import Cells
from reportgen.stats.distributions import holm, two_sided_p
from reportgen.stats.gaps import FEWEST_EXPECTED, Counted, Tested, auc_gap, proportion_gap
from reportgen.stats.measuring import Tally
from reportgen.stats.sweep import Block

COMPARED_RATES = ("recall", "fpr")
# Holm's correction runs within each of these, over all segments of all columns.
FAMILIES = (COMPARED_RATES, ("auc", "accuracy"), ("prevalence",))
# What all segments share is not one segment's fault: it must be this far off after the scores are corrected overall.
OFF_AFTER_CORRECTION = 0.1
# A segment is of one outcome where the other has under this share of its overall rate; and surely so where this many
# cases of the other are lacking.
NEARLY_NONE, SURELY_LACKING = 0.03, 10


def two_class_segments(parts: TwoClassParts, whole: Tally, breakdowns: Breakdowns) -> list[Segment]:
    segments = []
    for column, partition in breakdowns.segments.items():
        measured = dict(zip(partition.names, each_part(parts.measure, partition.members()), strict=True))
        follows = _follows_outcome({value: part.tally.cells for value, part in measured.items()}, whole)
        for value, part in measured.items():
            counts, squares = (
                whole.cells.counts - part.tally.cells.counts,
                whole.squares.counts - part.tally.squares.counts,
            )
            rest = Tally(Cells(*np.where(counts > 1e-12 * whole.cells.total, counts, 0)), Cells(*np.abs(squares)))
            tests = {
                name: proportion_gap(_counted(name, part.tally, part.tally), _counted(name, rest, whole))
                for name in COMPARED_RATES
            }
            if part.auc:
                tests["auc"] = auc_gap(
                    part.auc, [other.auc for other in measured.values() if other.auc and other is not part]
                )
            if len(measured) > 1 and not follows:
                tests["prevalence"] = _against_scores(part, parts)
            others = plain(METRICS["prevalence"].formula(rest.cells))
            segments.append(Segment(column, value, part.metrics, _gaps(tests), others, follows))
    return with_selection_ratios(_published(segments, breakdowns, parts.ranking.rows))


def _follows_outcome(cells: dict[str, Cells], whole: Tally) -> bool:
    """Whether a column is filled in by the outcome, as a reason for leaving is. A model must never be given that."""
    rate = float(METRICS["prevalence"].formula(whole.cells))
    shares = {value: float(METRICS["prevalence"].formula(each)) for value, each in cells.items()}
    pure = {
        value: share > 0.5
        for value, share in shares.items()
        if min(share, 1 - share) <= NEARLY_NONE * min(rate, 1 - rate)
    }
    mixed = shares.keys() - pure.keys()
    # The cases of the other outcome that the pure segments would hold, were they like the rest.
    lacking = sum(cells[value].total * (1 - rate if is_positive else rate) for value, is_positive in pure.items())
    if len(mixed) > 1 or lacking * whole.cells.total / whole.squares.total < SURELY_LACKING:
        return False
    # A real kind of case may well lack the rarer outcome, but hardly the commoner one.
    return mixed <= {MISSING} or all(is_positive == (rate < 0.5) for is_positive in pure.values())


def _gaps(tests: Mapping[str, Tested | None]) -> list[Gap]:
    return [Gap(name, *map(float, tested)) for name, tested in tests.items() if tested]


def _counted(name: str, tally: Tally, design_from: Tally) -> Counted:
    metric = METRICS[name]
    assert metric.parts
    return Counted(*metric.parts(tally.cells), *metric.parts(tally.squares), design_from.inflation(metric))


def _against_scores(part: TwoClassPart, parts: TwoClassParts) -> Tested | None:
    """Observed against expected positives: by the scores as they stand, and after one correction for all segments."""
    if part.chances is None or (fit := parts.ranking.scores.recalibration) is None:
        return None
    (block, inflation), whole = part.chances, parts.ranking.scores.pooled.block()
    cases, observed = block.pos + block.neg, float(block.pos.sum())
    corrected, total = fit.chances(block.scores), float(cases.sum())
    gaps = [observed - dot(cases, chances) for chances in (block.scores, corrected)]
    # The correction was fitted on this segment too, which takes up its share of the gap.
    own_share = ratio(_variance(block, corrected), _variance(whole, fit.chances(whole.scores)))
    variances = [_variance(block, block.scores), _variance(block, corrected) * max(1 - own_share, 0.01)]
    rarer = min(observed - gaps[1], total - observed + gaps[1])
    row_weight = float((block.pos_squares + block.neg_squares).sum()) / total
    if not (inflation > 0 and min(variances) > 0 and rarer >= FEWEST_EXPECTED * row_weight):
        return None
    statistic = min(
        max(abs(gap) - row_weight / 2, 0) / math.sqrt(v * inflation) for gap, v in zip(gaps, variances, strict=True)
    )
    is_its_own = gaps[0] * gaps[1] > 0 and abs(gaps[1]) >= OFF_AFTER_CORRECTION * rarer
    return Tested(observed / total, (observed - gaps[0]) / total, two_sided_p(statistic) if is_its_own else 1.0)


def _variance(block: Block, chances: Floats) -> float:
    """The larger of what the chances imply and what was observed, which differ under weights."""
    implied = dot(block.pos_squares + block.neg_squares, chances * (1 - chances))
    return max(implied, dot(block.pos_squares, (1 - chances) ** 2) + dot(block.neg_squares, chances**2))


def many_class_segments(whole: ClassMatrix, breakdowns: Breakdowns) -> list[Segment]:
    """Each is held against what the others' recall per class would give on its own mix of classes."""
    segments = []
    for column, partition in breakdowns.segments.items():
        overall_inflation = whole.inflation()
        for value, members in zip(partition.names, partition.members(), strict=True):
            part = whole.part(members)
            rest, rest_squares = whole.counts - part.counts, whole.squares - part.squares
            shared = (rest.sum(axis=1) > 1e-12 * whole.counts.sum()) & (part.counts.sum(axis=1) > 0)
            scale = np.where(shared, ratio(part.counts.sum(axis=1), rest.sum(axis=1)), 0)[:, None]
            own = _right_and_wrong(part.counts * shared[:, None], part.squares * shared[:, None], part.inflation())
            others = _right_and_wrong(rest * scale, rest_squares * scale**2, overall_inflation)
            gaps = _gaps({"accuracy": proportion_gap(own, others)})
            segments.append(Segment(column, value, part.metrics(drawn=False), gaps))
    return _published(segments, breakdowns, whole.rows)


def _right_and_wrong(counts: Floats, squares: Floats, inflation: float) -> Counted:
    right, right_squares = np.trace(counts), np.trace(squares)
    return Counted(right, counts.sum() - right, right_squares, squares.sum() - right_squares, inflation)


def _published(segments: list[Segment], breakdowns: Breakdowns, rows: Rows) -> list[Segment]:
    alike = mostly_the_same(breakdowns, rows)
    segments = [replace(each, alike=alike.get((each.column, each.value), [])) for each in _corrected(segments)]
    return [rounded(each) if each.column in breakdowns.rounded else each for each in segments]


def _corrected(segments: list[Segment]) -> list[Segment]:
    adjusted: dict[tuple[int, str], float] = {}
    for family in FAMILIES:
        tests = {
            (index, gap.metric): gap.p_value
            for index, each in enumerate(segments)
            for gap in each.gaps
            if gap.metric in family
        }
        adjusted |= zip(tests, holm(list(tests.values())), strict=True)
    return [
        replace(segment, gaps=[replace(gap, p_value=adjusted[index, gap.metric]) for gap in segment.gaps])
        for index, segment in enumerate(segments)
    ]
