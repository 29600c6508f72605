"""For many classes with a cost for each mistake: the answer with the least expected cost, and what answers cost."""

import math
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property

import numpy as np

from reportgen.analysis.answering import with_top_class
from reportgen.analysis.breakdowns.parts import ClassMatrix, class_matrix
from reportgen.analysis.comparing.differences import Figure, SharedRows
from reportgen.analysis.ranking import sampling_of
from reportgen.evaluation.results import ManyClasses
from reportgen.evaluation.routing import ClassChances, CostlyMistake, Pricing
from reportgen.reading.predictions import ModelRows, Rows
from reportgen.stats.arrays import Floats, Integers
from reportgen.stats.class_chances import calibrated, fit_class_chances
from reportgen.stats.distributions import Z, critical_value
from reportgen.stats.estimate import Estimate
from reportgen.stats.intervals import proportion
from reportgen.stats.multiclass import add_up_to_one

FOLDS, MOST_MISTAKES = 5, 5


def cheapest_answers(rows: Rows, chances: ClassChances, costs: Floats) -> Integers:
    assert rows.score is not None
    fit = chances.scale, np.array(chances.biases), np.array(chances.weights)
    return np.asarray((costs[:, :-1].T @ calibrated(rows.score, fit)).argmin(axis=0).astype(np.int16))


def _fitted(rows: Rows) -> ClassChances:
    """With six decimals, so that the rule is the same on every machine."""
    assert rows.score is not None
    mass = np.ones(len(rows.outcome)) if rows.mass is None else rows.mass
    weight = 1.0 if rows.squares is None else rows.squares.sum() / mass.sum()
    scale, biases, weights = fit_class_chances(rows.score, rows.outcome, mass / weight / rows.repeats)
    return ClassChances(round(scale, 6), biases.round(6).tolist(), weights.round(6).tolist())


def total_cost(rows: Rows, answers: Integers, costs: Floats) -> Figure:
    """Its range is normal on the log scale, as a few dear mistakes make the sum skewed.

    A test may happen to hold few of those, so the high end allows for one more (as in Fay and Feuer 1997).
    """
    each, sampling = costs[rows.outcome, answers], sampling_of(rows)
    mean = float(np.average(each, weights=rows.mass))
    total = mean * (len(each) if rows.mass is None else float(rows.mass.sum())) / rows.repeats
    error = math.sqrt(sampling.covariance([each - mean])[0, 0])
    if not (sampling.degrees > 0 and error > 0):
        return Figure(Estimate(total), lambda: each - mean)
    reach = math.exp(critical_value(sampling.degrees) * error / total)
    high = total * reach + _for_one_more_mistake(rows, answers, costs, error)
    return Figure(Estimate(total, total / reach, high), lambda: each - mean)


def _for_one_more_mistake(rows: Rows, answers: Integers, costs: Floats, error: float) -> float:
    """How far the dearest possible mistake would move the end of a range, through the sum and through its error."""
    weight = 1.0 if rows.squares is None or rows.mass is None else float(rows.squares.sum() / rows.mass.sum())
    dearest = float(costs[np.ix_(np.unique(rows.outcome), np.unique(answers))].max()) * weight
    return dearest + Z * (math.hypot(error, dearest) - error)


def as_a_score(cost: Figure) -> Figure:
    """Models are compared on figures in which more is better."""
    return Figure(cost.estimate.rescaled(-1), lambda: -cost.influence())


@dataclass(frozen=True)
class Routing:
    model: ModelRows
    # From `cost_matrix`.
    costs: Floats
    # The scores are only an order.
    are_ranks: bool

    @cached_property
    def chances(self) -> ClassChances | None:
        """From the validation rows where there are some. None where there are no probabilities."""
        scores = self.model.test.score
        if scores is None or self.are_ranks or not add_up_to_one(scores):
            return None
        return _fitted(self.model.validation or self.model.test)

    def answered(self, rows: Rows) -> Rows:
        """With the rule's answers. They have no confidence, as the cheapest answer need not be likely."""
        if self.chances is None or rows.score is None:
            return changed(with_top_class(rows), confidence=None)
        return changed(rows, predicted=cheapest_answers(rows, self.chances, self.costs), confidence=None)

    @cached_property
    def on_new_cases(self) -> Figure:
        """The cost where each case is answered by chances that were fitted without it."""
        rows = changed(self.model.test, segments={})
        answers = self.answered(rows).predicted
        if self.chances and rows.score is not None and self.model.validation is None and len(answers) >= FOLDS:
            # In turn down each class's scores, so that the folds do not depend on the order of the rows.
            places = np.argsort(np.lexsort([*rows.score[:3], rows.outcome])) if rows.groups is None else rows.groups
            for held_out in (places % FOLDS == fold for fold in range(FOLDS)):
                if held_out.any() and not held_out.all():
                    answers[held_out] = cheapest_answers(rows.take(held_out), _fitted(rows.take(~held_out)), self.costs)
        return total_cost(rows, answers, self.costs)

    def pricing(self, matrix: ClassMatrix, names: list[str]) -> Pricing:
        rows, by_cell = matrix.rows, matrix.counts * self.costs
        likeliest = class_matrix(with_top_class(self.model.test), len(names))
        observed, said = likeliest.counts.sum(axis=1), likeliest.counts.sum(axis=0)[:-1]
        right, right_squares = np.diag(likeliest.counts), np.diag(likeliest.squares)
        recalls = map(proportion, right, observed - right, right_squares, likeliest.squares.sum(axis=1) - right_squares)
        single = int((observed @ self.costs[:, :-1]).argmin())
        always = total_cost(rows, np.full(len(rows.outcome), single), self.costs)
        saving = SharedRows(rows).paired(always, self.on_new_cases).estimate
        if saving.low is not None:
            further = _for_one_more_mistake(rows, rows.predicted, self.costs, (saving.number - saving.low) / Z)
            saving = Estimate(saving.value, saving.low - further, saving.high)
        cells = [divmod(int(cell), len(names) + 1) for cell in np.argsort(-by_cell, axis=None, kind="stable")]
        costly = [cell for cell in cells[: len(names) + MOST_MISTAKES] if cell[0] != cell[1] and by_cell[cell] > 0]
        return Pricing(
            chances=self.chances,
            likeliest={
                "cost": total_cost(rows, likeliest.rows.predicted, self.costs).estimate,
                "accuracy": likeliest.metrics(drawn=False)["accuracy"],
            },
            likeliest_guessing=float(observed @ said / observed.sum() ** 2),
            likeliest_recalls=dict(zip(names, recalls, strict=True)),
            single_answer=names[single],
            single_answer_cost=always.estimate,
            saving=saving,
            mistakes=[
                CostlyMistake(
                    names[row], [*names, None][said], float(matrix.counts[row, said]), float(by_cell[row, said])
                )
                for row, said in costly[:MOST_MISTAKES]
            ],
        )


def restated_cost(theirs: ManyClasses, own: ManyClasses, costs: Floats) -> Estimate:
    """What a model that was tested on other cases would cost on these, had it kept its answers to each class."""
    places = [list(own.classes).index(name) if name in own.classes else -1 for name in theirs.classes]
    counts = np.zeros((len(costs) + 1, len(costs) + 1))
    if not theirs.matrix:
        return Estimate(reason="other-mix")
    # A class that this test lacks is no class here, as an answer; and as an outcome it does not count.
    np.add.at(counts, np.ix_(places, places), theirs.matrix)
    np.add.at(counts[:, -1], places, theirs.invalid or 0)
    here = np.array([each.metrics["positives"].number for each in own.classes.values()])
    counts, costs, here = counts[:-1][here > 0], costs[here > 0], here[here > 0]
    if not (there := counts.sum(axis=1)).all():
        return Estimate(reason="other-mix")
    means = (counts * costs).sum(axis=1) / there
    variances = (counts * (costs - means[:, None]) ** 2).sum(axis=1) / there**2
    total, reach = float(here @ means), Z * math.sqrt(here**2 @ variances)
    # Its own range allows for its weights and groups, so this one is at least as wide.
    accuracy, cases = theirs.test.metrics["accuracy"], theirs.test.metrics["cases"].number
    if accuracy.low is None:
        return Estimate(total)
    plain = 2 * Z * math.sqrt(max(accuracy.number * (1 - accuracy.number), 1 / cases) / cases)
    reach *= max((accuracy.bounds[1] - accuracy.low) / plain, 1)
    return Estimate(total, max(total - reach, 0), total + reach)
