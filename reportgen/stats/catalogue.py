"""Every metric, once. Results, intervals, tables, the optimiser, the explorer and gates follow from its entry."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from reportgen.stats import formulas, multiclass
from reportgen.stats.arrays import Numbers, ratio
from reportgen.stats.capture import DECILES
from reportgen.stats.cells import Cells, CostKind
from reportgen.stats.estimate import Estimate
from reportgen.stats.formulas import Formula
from reportgen.stats.multiclass import ClassCells, ClassScores
from reportgen.stats.scores import Scores

Family = Literal["measure", "ranking", "probability", "classes"]
Parts = Callable[[Cells], tuple[Numbers, Numbers]]


@dataclass(frozen=True)
class Metric:
    """A metric says how it is computed for each kind of result that it applies to.

    One with none of the five functions is worked out by the part of the analysis that it belongs to.
    """

    name: str
    form: Literal["percent", "decimal", "times", "money", "count"]
    # The tables that show it. A `measure` can be optimised, and so must never get worse with one more hit or one
    # fewer false alarm.
    tables: tuple[Family, ...] = ()
    aliases: tuple[str, ...] = ()
    higher_is_better: bool = True
    # What guessing gets or, for probabilities, the ideal.
    reference: float | None = None
    at_most_one: bool = True
    has_interval: bool = True

    # Two classes: of the confusion matrix, of any scores, and of scores that are probabilities.
    at_threshold: Formula | None = None
    of_ranking: Callable[[Scores], Estimate] | None = None
    of_probabilities: Callable[[Scores], Estimate] | None = None
    # Many classes: of each class's matrix against the rest, and of the classes' scores.
    of_classes: Callable[[ClassCells], Numbers] | None = None
    of_class_scores: Callable[[ClassScores], Estimate] | None = None

    # With successes and failures, it is `from_share` of a proportion, and gets Wilson's interval. Any other function
    # of a matrix gets its interval from random draws.
    parts: Parts | None = None
    from_share: Callable[[Numbers], Numbers] = lambda share: share
    # Within one class, so the same at any event rate.
    per_class: bool = False
    # Of a ranking: it is undefined without negatives, as it always is without positives.
    needs_negatives: bool = True
    # It exists only with one of these kinds of cost.
    costs: tuple[CostKind, ...] = ()
    # It is also given for each segment and period, as those at the threshold are.
    in_breakdowns: bool = False

    def formula(self, cells: Cells) -> Numbers:
        assert self.at_threshold
        return self.at_threshold(cells)

    def merit(self, cells: Cells) -> Numbers:
        return self.formula(cells) if self.higher_is_better else 1 - self.formula(cells)

    def applies_to(self, cells: Cells) -> bool:
        return not self.costs or (cells.prices is not None and cells.prices.kind in self.costs)


def _share(
    name: str, parts: Parts, tables: tuple[Family, ...] = (), aliases: tuple[str, ...] = (), **named: Any
) -> Metric:
    def formula(cells: Cells) -> Numbers:
        successes, failures = parts(cells)
        return ratio(successes, successes + failures)

    return Metric(name, "percent", tables, aliases, at_threshold=formula, parts=parts, **named)


_count = partial(Metric, form="count", at_most_one=False, has_interval=False)
_amount = partial(Metric, form="money", at_most_one=False)
_bare = partial(Metric, form="decimal", has_interval=False)
_of_depth = partial(_bare, needs_negatives=False)
MEASURE: tuple[Family, ...] = ("measure",)
BOTH: tuple[Family, ...] = ("measure", "classes")
RANKING: tuple[Family, ...] = ("ranking",)
PROBABILITY: tuple[Family, ...] = ("probability",)
ANY_COSTS: tuple[CostKind, ...] = ("ratio", "errors", "offer")

_AT_THRESHOLD = [
    _count("tp", at_threshold=lambda c: c.tp),
    _count("fp", at_threshold=lambda c: c.fp),
    _count("fn", at_threshold=lambda c: c.fn),
    _count("tn", at_threshold=lambda c: c.tn),
    _count("flagged", at_threshold=lambda c: c.flagged),
    _count("unflagged", at_threshold=lambda c: c.unflagged),
    _count("positives", at_threshold=lambda c: c.positives),
    _count("negatives", at_threshold=lambda c: c.negatives),
    _count("cases", at_threshold=lambda c: c.total),
    _share("recall", lambda c: (c.tp, c.fn), MEASURE, ("sensitivity", "tpr", "true_positive_rate"), per_class=True),
    _share("precision", lambda c: (c.tp, c.fp), MEASURE, ("ppv",)),
    _share("specificity", lambda c: (c.tn, c.fp), MEASURE, ("tnr", "true_negative_rate"), per_class=True),
    _share("fpr", lambda c: (c.fp, c.tn), MEASURE, ("false_positive_rate",), per_class=True, higher_is_better=False),
    _share("npv", lambda c: (c.tn, c.fn), MEASURE),
    _share("accuracy", lambda c: (c.tp + c.tn, c.fp + c.fn), BOTH, of_classes=multiclass.accuracy),
    Metric(
        "balanced_accuracy",
        "percent",
        BOTH,
        at_threshold=lambda c: (formulas.informedness(c) + 1) / 2,
        of_classes=multiclass.macro_recall,
    ),
    Metric(
        "f1",
        "decimal",
        MEASURE,
        ("f1_score", "f_measure"),
        at_threshold=formulas.f1,
        parts=lambda c: (c.tp, c.fp + c.fn),
        from_share=lambda jaccard: 2 * jaccard / (1 + jaccard),
    ),
    Metric("informedness", "decimal", MEASURE, ("youden", "youdens_j"), at_threshold=formulas.informedness),
    Metric("markedness", "decimal", MEASURE, at_threshold=formulas.markedness),
    Metric("mcc", "decimal", BOTH, ("matthews",), reference=0, at_threshold=formulas.mcc, of_classes=multiclass.mcc),
    Metric(
        "kappa",
        "decimal",
        BOTH,
        ("cohen_kappa",),
        reference=0,
        at_threshold=formulas.kappa,
        of_classes=multiclass.kappa,
    ),
    _share("share_flagged", lambda c: (c.flagged, c.unflagged)),
    _share("prevalence", lambda c: (c.positives, c.negatives)),
    Metric("lift", "times", at_most_one=False, at_threshold=lambda c: ratio(c.tp * c.total, c.flagged * c.positives)),
    _amount("gain", at_threshold=formulas.gain, costs=ANY_COSTS),
    _amount("gain_over_everyone", at_threshold=formulas.gain_over_everyone, costs=ANY_COSTS),
    _amount("cost", higher_is_better=False, at_threshold=formulas.error_cost, costs=("errors",)),
    Metric("value_recall", "percent", at_threshold=formulas.value_recall, costs=("errors", "offer")),
]

_OF_RANKING = [
    Metric(
        "auc",
        "decimal",
        ("ranking", "classes"),
        ("roc_auc", "auroc"),
        reference=0.5,
        of_ranking=lambda s: s.auc.estimate(),
        of_class_scores=ClassScores.pairwise_auc,
        in_breakdowns=True,
    ),
    _bare("auc_se", higher_is_better=False, of_ranking=lambda s: s.auc.standard_error()),
    Metric("gini", "decimal", RANKING, reference=0, of_ranking=lambda s: s.auc.estimate().rescaled(2, -1)),
    _bare("ks", tables=RANKING, reference=0, of_ranking=Scores.ks),
    Metric("average_precision", "decimal", RANKING, of_ranking=Scores.average_precision),
    *(_of_depth(f"capture_at_{n}", form="percent", of_ranking=partial(Scores.capture, share=n / 100)) for n in DECILES),
    *(
        _of_depth(f"lift_at_{n}", form="times", at_most_one=False, of_ranking=partial(Scores.lift, share=n / 100))
        for n in DECILES
    ),
]

_of_probabilities = partial(Metric, form="decimal", tables=PROBABILITY, reference=0, at_most_one=False)
_OF_PROBABILITIES = [
    _of_probabilities("calibration_intercept", of_probabilities=Scores.calibration_intercept),
    _of_probabilities("calibration_slope", reference=1, of_probabilities=Scores.calibration_slope),
    _of_probabilities(
        "observed_to_expected", reference=1, of_probabilities=Scores.observed_to_expected, in_breakdowns=True
    ),
    _of_probabilities("brier", higher_is_better=False, at_most_one=True, of_probabilities=Scores.brier),
    _of_probabilities(
        "log_loss",
        tables=("probability", "classes"),
        higher_is_better=False,
        of_probabilities=Scores.log_loss,
        of_class_scores=ClassScores.log_loss,
    ),
    _bare("brier_miscalibration", higher_is_better=False, of_probabilities=Scores.brier_miscalibration),
    _bare("brier_discrimination", of_probabilities=Scores.brier_discrimination),
    _bare("brier_uncertainty", of_probabilities=Scores.brier_uncertainty),
    _bare("mean_score", form="percent", of_probabilities=Scores.mean_score, in_breakdowns=True),
    _bare("backtest_p", of_probabilities=Scores.backtest_p, in_breakdowns=True),
]

_OF_MANY_CLASSES = [
    Metric("macro_recall", "percent", of_classes=multiclass.macro_recall),
    Metric("macro_precision", "percent", of_classes=partial(multiclass.macro, formula=formulas.precision)),
    Metric("macro_f1", "decimal", of_classes=partial(multiclass.macro, formula=formulas.f1)),
    Metric("weighted_recall", "percent", of_classes=multiclass.accuracy),
    Metric("weighted_precision", "percent", of_classes=partial(multiclass.weighted, formula=formulas.precision)),
    Metric("weighted_f1", "decimal", of_classes=partial(multiclass.weighted, formula=formulas.f1)),
    _bare("macro_auc", tables=("classes",), reference=0.5, of_class_scores=ClassScores.macro_auc),
    _bare("weighted_auc", reference=0.5, of_class_scores=ClassScores.weighted_auc),
]

TOP_PLACES = (2, 3, 5)

_OF_THE_RUN = [
    *(Metric(f"top_{places}_accuracy", "percent") for places in TOP_PLACES),
    *map(_count, ["rows", "rows_skipped", "classes", "groups", "folds", "repeats"]),
    *map(_count, ["reviewed", "reviewed_positives", "answered"]),
    *map(_count, ["newly_flagged", "newly_flagged_positives", "no_longer_flagged", "no_longer_flagged_positives"]),
    *map(_count, ["newly_right", "newly_wrong", "rows_needed", "weak_spots"]),
    *(Metric(name, "decimal") for name in ("flagged_ratio", "unflagged_ratio")),
    Metric("share_answered", "percent"),
    Metric("answered_accuracy", "percent"),
    Metric("auc_within_folds", "decimal"),
    _bare("threshold", at_most_one=False),
    _bare("net_benefit"),
    _bare("psi", higher_is_better=False, at_most_one=False),
]

# The differences that each segment and period has too.
COMPARED_IN_PARTS = ("auc", "recall", "gain", "accuracy")
# Against a baseline, each of these has a `NAME_difference` with an interval.
COMPARED = (
    "auc", "gain", "tp", "recall", "precision", "net_benefit", "accuracy", "balanced_accuracy", "macro_f1",
    *(f"capture_at_{n}" for n in DECILES),
)  # fmt: skip

METRICS = {
    metric.name: metric
    for metric in [*_AT_THRESHOLD, *_OF_RANKING, *_OF_PROBABILITIES, *_OF_MANY_CLASSES, *_OF_THE_RUN]
}
METRICS |= {
    f"{name}_difference": Metric(f"{name}_difference", METRICS[name].form, at_most_one=METRICS[name].at_most_one)
    for name in COMPARED
}
METRICS["auc_difference_p"] = _bare("auc_difference_p")

AT_THRESHOLD = [metric for metric in METRICS.values() if metric.at_threshold]
MEASURES = {metric.name: metric for metric in METRICS.values() if "measure" in metric.tables}
# Of each class's scores against the rest.
FOR_EACH_CLASS = [METRICS["auc"], *(METRICS[f"{name}_at_{n}"] for name in ("capture", "lift") for n in DECILES)]
ALIASES = {alias: metric.name for metric in METRICS.values() for alias in metric.aliases}


def tabled(family: Family) -> list[Metric]:
    return [metric for metric in METRICS.values() if family in metric.tables]
