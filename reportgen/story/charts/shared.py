"""What several charts have in common."""

from reportgen.charts.model import Axis, Line, reference
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import TwoClasses
from reportgen.stats.estimate import Metrics

RECALL = Axis("recall_axis")
FPR = Axis("fpr_axis")
PRECISION = Axis("precision_axis")


def two_classes(evaluation: Evaluation) -> TwoClasses | None:
    return evaluation.results if isinstance(evaluation.results, TwoClasses) else None


def value_of(metrics: Metrics, name: str) -> float | None:
    return metrics[name].value if name in metrics else None


def list_by_score(evaluation: Evaluation) -> Axis:
    """How far down the list, in the order of the scores."""
    return Axis("list_lowest_axis" if evaluation.settings.direction == "lower" else "list_highest_axis")


def at_random(label_at: float) -> Line:
    return reference([0, 1], [0, 1], "dashed", "at_random", label_at)
