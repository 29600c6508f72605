"""What each chart plots. A chart's words are the messages in `words/charts.txt` that it names."""

from collections.abc import Callable

from reportgen.charts.model import Chart
from reportgen.evaluation.record import Evaluation
from reportgen.story.charts import calibration, decision, models, periods, ranking
from reportgen.story.charts.periods import trend_chart

__all__ = ["CHARTS", "CLASS_CHARTS", "chart_of", "trend_chart"]

CHARTS: dict[str, Callable[[Evaluation], Chart | None]] = {
    "gain": decision.gain,
    "reach": decision.reach,
    "trade_off": decision.trade_off,
    "scores": decision.scores,
    "gain_by_threshold": decision.gain_by_threshold,
    "answering": decision.answering,
    "capture": ranking.capture,
    "lift": ranking.lift,
    "roc": ranking.roc,
    "precision_recall": ranking.precision_recall,
    "reliability": calibration.reliability,
    "net_benefit": calibration.net_benefit,
    "confidence": calibration.confidence,
    "models_roc": models.roc,
    "models_capture": models.capture,
    "league": models.league,
    "folds": models.folds,
    "period_rate": periods.rate,
    "period_volume": periods.volume,
    "period_ranking": periods.ranking,
    "period_calibration": periods.calibration,
    "period_gain": periods.gain,
}
CLASS_CHARTS: dict[str, Callable[[Evaluation, str], Chart | None]] = {
    "class_roc": ranking.class_roc,
    "class_capture": ranking.class_capture,
}


def chart_of(evaluation: Evaluation, kind: str, subject: str | None = None) -> Chart | None:
    """None where the evaluation has nothing for this chart. `subject` is the class, for a chart of one class."""
    return CHARTS[kind](evaluation) if subject is None else CLASS_CHARTS[kind](evaluation, subject)
