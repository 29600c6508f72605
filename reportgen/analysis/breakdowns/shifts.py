"""Whether a score has come to stand for another chance, which breaks a threshold even while the ranking holds."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.breakdowns.periods import Span
from reportgen.analysis.breakdowns.pooling import each_part
from reportgen.analysis.chances import Calibrated
from reportgen.analysis.ranking import Ranking
from reportgen.evaluation.parts import Chances, Shift
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.cells import AS_COUNTED
from reportgen.stats.scores import Scores
from reportgen.stats.sweep import Block
from reportgen.stats.trend import clearest_step

# A step with a larger p-value is not worth a fit on the earlier periods.
WORTH_A_LOOK = 0.05


def shift_of(ranking: Ranking, spans: list[Span]) -> Shift | None:
    """Finds the start by the calibration of all periods, and then measures it by that of the earlier ones."""
    if len(spans) < 2:
        return None
    overall = Calibrated(ranking, AS_COUNTED).table
    # Without its amounts, a part is quicker to sort.
    ranking = replace(ranking, payoff=None)
    scores = each_part(lambda members: ranking.part(members).scores, [span.members for span in spans])
    offsets, variances = np.array([_offset(each, ranking.sign, overall) for each in scores]).T
    if not np.isfinite(variances).all() or (step := clearest_step(offsets, variances)).p_value >= WORTH_A_LOOK:
        return None
    before = ranking.part(np.concatenate([span.members for span in spans[: step.start]]))
    chances = Calibrated(before, AS_COUNTED).table
    blocks = [each.pooled.block() for each in scores[step.start :]]
    cases = sum(float(np.sum(block.pos + block.neg)) for block in blocks)
    return Shift(
        period=spans[step.start].names[0],
        observed=sum(float(block.pos.sum()) for block in blocks) / cases,
        expected=sum(dot(block.pos + block.neg, chances.at(ranking.sign * block.scores)) for block in blocks) / cases,
        earlier=before.sweep.positives / before.sweep.total,
        p_value=step.p_value,
    )


def _offset(scores: Scores, sign: float, table: Chances) -> tuple[float, float]:
    """How far the log-odds of these cases lie above the table's, to a first step; and the variance of that."""

    def residuals(block: Block) -> tuple[Floats, Floats]:
        chances = table.at(sign * block.scores)
        return 1 - chances, -chances

    block = scores.pooled.block()
    above, below = residuals(block)
    information = dot(block.pos + block.neg, -above * below)
    implied = dot(block.pos_squares + block.neg_squares, -above * below)
    variance = max(implied, dot(block.pos_squares, above**2) + dot(block.neg_squares, below**2))
    excess = dot(block.pos, above) + dot(block.neg, below)
    return excess / information, variance * scores.effect(residuals).inflation / information**2
