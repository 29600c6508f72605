"""Every figure that the explorer shows, at each operating point. All are for page one's cases."""

from typing import NamedTuple

import numpy as np

from reportgen.evaluation.decisions import Decision, OperatingPoints
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats
from reportgen.stats.catalogue import METRICS
from reportgen.stats.cells import Cells
from reportgen.story.operating_points import cells_along, figures_along
from reportgen.story.pictures import CELLS, matrix_counts


class Column(NamedTuple):
    values: Floats
    form: str


def metric_columns(points: OperatingPoints, names: list[str]) -> dict[str, Column]:
    return {name: Column(values, METRICS[name].form) for name, values in figures_along(points, *names).items()}


def count_columns(points: OperatingPoints, shown: int, fractional: bool) -> dict[str, Column]:
    cells = cells_along(points) if fractional else _in_whole_cases(cells_along(points), shown)
    return {
        name: Column(np.asarray(METRICS[name].formula(cells)), "count") for name in (*CELLS, "flagged", "unflagged")
    }


def _in_whole_cases(cells: Cells, shown: int) -> Cells:
    """Counts that add up, never run backwards, and at the report's own point are those that the report prints."""
    printed = matrix_counts(dict(zip(CELLS, cells.counts[:, shown].tolist(), strict=True)), False)

    def whole(counts: Floats, at_shown: float, total: float) -> Floats:
        rounded = np.where(counts == counts[-1], total, np.minimum(np.floor(counts + 0.5), total))
        return np.concatenate([rounded[:shown].clip(max=at_shown), [at_shown], rounded[shown + 1 :].clip(min=at_shown)])

    positives, negatives = printed["tp"] + printed["fn"], printed["fp"] + printed["tn"]
    tp, fp = (
        whole(np.asarray(cells.tp), printed["tp"], positives),
        whole(np.asarray(cells.fp), printed["fp"], negatives),
    )
    return Cells(tp, fp, positives - tp, negatives - fp)


def review_columns(
    points: OperatingPoints, counts: dict[str, Column], decision: Decision, settings: Settings
) -> dict[str, Column]:
    """The band after each point. None where it follows another order than the points, such as within each period."""
    review = decision.review
    if review is None or decision.threshold is None or review.by_value != (decision.ranked_by == "value"):
        return {}
    flagged, tp = counts["flagged"].values, counts["tp"].values
    if settings.review_capacity:
        ends = np.minimum(flagged + np.floor(limit_of(settings.review_capacity).of(flagged[-1])), flagged[-1])
        if points.complete:
            ends = flagged[np.searchsorted(flagged, ends, side="right") - 1]
    else:
        ends = np.maximum(flagged, flagged[points.chosen] + round(review.review.cases))
    reviewed, positives = ends - flagged, np.interp(ends, flagged, tp) - tp
    reviewed[points.chosen], positives[points.chosen] = review.review.cases, review.review.positives
    return {"reviewed": Column(reviewed, "count"), "reviewed_positives": Column(positives, "count")}
