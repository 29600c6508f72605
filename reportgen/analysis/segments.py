"""Each segment's figures, and tests of each against the others."""

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.bench import sweep_of
from reportgen.analysis.grouping import groups_of
from reportgen.evaluation.results import Estimate, Gap, Segment
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import plain
from reportgen.stats.gaps import Counted, auc_gap, proportion_gap
from reportgen.stats.intervals import holm
from reportgen.stats.measuring import Basis
from reportgen.stats.metrics import METRICS, PREVALENCE, why_undefined
from reportgen.stats.ranking import auc_of
from reportgen.stats.sweep import Cells, Sweep, Tally

COMPARED_RATES = ("recall", "fpr")


def binary_segments(rows: Rows, whole: Sweep, threshold: float) -> list[Segment]:
    everyone = whole.tally(whole.stop_at(threshold))
    segments = []
    for column in rows.segments:
        groups = []
        for value, members in groups_of(rows, column):
            sweep = sweep_of(members)
            auc = auc_of(sweep) if sweep.has_both_classes and rows.score is not None else None
            groups.append((value, members.size, sweep.tally(sweep.stop_at(threshold)), auc))
        for value, size, tally, auc in groups:
            rest = Tally(*(Cells(*np.subtract(all_of, own)) for all_of, own in zip(everyone, tally, strict=True)))
            gaps = [proportion_gap(name, _counted(name, tally), _counted(name, rest)) for name in COMPARED_RATES]
            if auc:
                gaps.append(auc_gap(auc, [other for name, _, _, other in groups if other and name != value]))
            reason = "no-scores" if rows.score is None else why_undefined(tally.cells)
            metrics = {"rows": Estimate(size), "auc": auc.estimate() if auc else Estimate(reason=reason)}
            others = plain(PREVALENCE.formula(rest.cells))
            segments.append(
                Segment(column, value, metrics | Basis().measure(tally), [gap for gap in gaps if gap], others)
            )
    return corrected(segments)


def _counted(name: str, tally: Tally) -> Counted:
    parts = METRICS[name].parts
    assert parts
    return (*parts(tally.cells), *parts(tally.squares))


def corrected(segments: list[Segment]) -> list[Segment]:
    """Holm's correction over all segments of all columns: once for the rates, once for the other measure."""
    adjusted: dict[int, Gap] = {}
    for rates in (True, False):
        family = [gap for segment in segments for gap in segment.gaps if (gap.metric in COMPARED_RATES) == rates]
        p_values = holm([gap.p_value for gap in family])
        adjusted |= {id(gap): replace(gap, p_value=p) for gap, p in zip(family, p_values, strict=True)}
    return [replace(segment, gaps=[adjusted[id(gap)] for gap in segment.gaps]) for segment in segments]
