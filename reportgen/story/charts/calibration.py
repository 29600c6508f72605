"""Whether scores can be taken as chances."""

from reportgen.charts.axes import spanning
from reportgen.charts.model import Area, Axis, Chart, Dot, Line, reference
from reportgen.evaluation.parts import Calibration
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses
from reportgen.story.charts.shared import two_classes, value_of

# With so few distinct scores, each gets a dot.
FEW_SCORES = 10


def _reliability(kind: str, found: Calibration, x_title: str, y_title: str) -> Chart:
    top = max(*found.scores, *found.rates)
    high = 1.15 * top if 0 < top < 0.6 else 1
    lines = [
        Line(found.scores, found.rates, "main", "this_model", 0.6),
        reference([0, 1], [0, 1], "dashed", "face_value", 0.85),
    ]
    band = Area(found.scores, found.band_low, found.band_high, "plain", 0.18)
    points = zip(found.scores, found.rates, strict=True)
    dots = [Dot(score, rate, small=True) for score, rate in points] if len(found.scores) <= FEW_SCORES else []
    return Chart(
        kind, f"{kind}_chart", "half", 160, Axis(x_title, 0, high), Axis(y_title, 0, high), lines, [band], dots
    )


def reliability(evaluation: Evaluation) -> Chart | None:
    if not (results := two_classes(evaluation)):
        return None
    if evaluation.verdict.calibration == "production" and results.production_calibration:
        return _reliability("reliability", results.production_calibration, "chance_axis", "projected_rate_axis")
    if not results.calibration:
        return None
    return _reliability("reliability", results.calibration, "chance_axis", "observed_rate_axis")


def confidence(evaluation: Evaluation) -> Chart | None:
    results = evaluation.results
    if not (isinstance(results, ManyClasses) and results.answering and results.answering.calibration):
        return None
    return _reliability("confidence", results.answering.calibration, "confidence_axis", "right_axis")


def net_benefit(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and (curve := results.decision_curve)):
        return None
    top = value_of(results.test.metrics, "prevalence") or 1
    lines = [
        Line(curve.thresholds, curve.model, "main", "this_model", 0.35),
        Line(curve.thresholds, curve.everyone, "second", "flag_all", 0.8),
        reference([0, 1], [0, 0], "plain", "flag_none", 0.6),
    ]
    x, y = spanning("worth_axis", [0, *curve.thresholds], "percent"), Axis("net_benefit_axis", -0.25 * top, 1.1 * top)
    return Chart("net_benefit", "net_benefit_chart", "half", 160, x, y, lines)
