"""What a model's rule does to each test row. Comparing two models case by case, and the search, start from this."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.analysis.chances import Calibrated
from reportgen.analysis.many_classes import ManyClassAnalysis
from reportgen.analysis.ranking import Ranking
from reportgen.analysis.two_classes import TwoClassAnalysis
from reportgen.reading.predictions import Rows
from reportgen.stats.arrays import Floats, Integers, Numbers, ratio
from reportgen.stats.capture import Factors
from reportgen.stats.cells import AS_COUNTED


class Treatment(NamedTuple):
    """Of many classes, a right answer is the positive outcome, and the confidence is the score."""

    rows: Rows
    # Of the outcomes that the chances are for, by score.
    ranking: Ranking
    has_scores: bool
    # Each row's chance of being flagged; None for many classes.
    flags: Numbers = None
    factors: Factors = (1.0, 1.0)
    # For many classes, from `cost_matrix`.
    costs: Floats | None = None

    @property
    def right(self) -> Floats:
        outcome = self.ranking.rows.outcome
        return np.asarray(outcome * 1.0 if self.flags is None else np.where(outcome, self.flags, 1.0 - self.flags))

    def worth_of_flags(self) -> Floats | None:
        """What flagging each row gains or loses, for production."""
        if (payoff := self.ranking.payoff) is None:
            return None
        hit, false_alarm = payoff.hit * self.factors[0], payoff.false_alarm * self.factors[1]
        return np.asarray(np.where(self.rows.outcome, hit, -false_alarm))

    def chances(self) -> Floats:
        """Calibrated on these rows. Without scores, they are the rate among the rows with the same predicted class."""
        ranking, outcome = self.ranking, self.ranking.rows.outcome
        if self.has_scores and ranking.sweep.has_both_classes:
            return Calibrated(ranking, AS_COUNTED).table.at(ranking.sign * ranking.key)
        kinds = np.zeros(len(outcome), np.intp) if self.rows.predicted is None else self.rows.predicted + 1
        mass = np.ones(len(outcome)) if self.rows.mass is None else self.rows.mass
        return np.asarray(ratio(np.bincount(kinds, mass * outcome), np.bincount(kinds, mass))[kinds])

    def part(self, members: Integers) -> "Treatment":
        ranking = self.ranking.part(members)
        predicted = None if self.rows.predicted is None else self.rows.predicted[members]
        rows = replace(ranking.rows, outcome=self.rows.outcome[members], predicted=predicted)
        return self._replace(rows=rows, ranking=ranking, flags=None if self.flags is None else self.flags[members])


def treatment_of(analysis: TwoClassAnalysis | ManyClassAnalysis) -> Treatment:
    if isinstance(analysis, TwoClassAnalysis):
        flags = analysis.choice.selection.flags()
        return Treatment(analysis.rows, analysis.ranking, analysis.has_scores, flags, analysis.tuning.factors)
    rows = replace(analysis.answered, score=None)
    key = np.zeros(len(rows.outcome)) if rows.confidence is None else rows.confidence
    ranking = Ranking(replace(rows, outcome=rows.predicted == rows.outcome), key)
    return Treatment(
        rows, ranking, rows.confidence is not None, costs=analysis.routing.costs if analysis.routing else None
    )
