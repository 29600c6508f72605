"""The middle band between acting and passing."""

from typing import Any

import numpy as np

from reportgen.analysis.deciding.capacity import Batches
from reportgen.analysis.deciding.tuning import Tuning
from reportgen.analysis.figures import measured
from reportgen.analysis.ranking import Ranking, Selection
from reportgen.evaluation.decisions import Band, Review
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Settings
from reportgen.stats.capture import Factors


def at_least_reviewed(ranking: Ranking, factors: Factors, flags: Any, settings: Settings) -> tuple[Any, float | None]:
    """Each row's chance of being acted on or reviewed, and the band's far end in the user's units."""
    if settings.review_from is not None:
        score = ranking.rows.score
        assert score is not None
        within = score <= settings.review_from if settings.direction == "lower" else score >= settings.review_from
        return np.maximum(flags, within), settings.review_from
    assert settings.review_capacity
    limit = limit_of(settings.review_capacity, "--review-capacity")
    batches = Batches(ranking, factors, limit.per is not None)
    acted = batches.workloads([batch.ranking.flagging(flags[batch.rows]) for batch in batches.each])
    both = batches.joined(batches.selections(np.add(acted, batches.allowed(limit)).tolist()))
    return np.maximum(flags, both.flags()), None if both.threshold is None else ranking.outward(both.threshold)


def review_of(tuning: Tuning, selection: Selection, settings: Settings, *, by_value: bool) -> Review | None:
    if settings.review_from is None and settings.review_capacity is None:
        return None
    test, flags = tuning.test, selection.flags()
    both, threshold = at_least_reviewed(test, tuning.factors, flags, settings)

    def band(members: Selection) -> Band:
        metrics = measured(test, members, tuning.projection, ranged=())
        return Band(metrics["flagged"].number, metrics["tp"].number, metrics["precision"])

    reviewed, rest = test.flagging(both * 1.0 - flags), test.flagging(1.0 - both)
    return Review(threshold, by_value and settings.review_from is None, band(selection), band(reviewed), band(rest))
