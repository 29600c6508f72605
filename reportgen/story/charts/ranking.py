"""How well the scores order the cases, at every threshold. All of these are as counted in the test data."""

from collections.abc import Iterator

from reportgen.charts.axes import spanning
from reportgen.charts.model import Axis, Chart, Dot, Line, Stroke, reference
from reportgen.evaluation.parts import Curve, Sample
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.evaluation.top_of_list import as_page_one_has
from reportgen.story.charts.shared import FPR, PRECISION, RECALL, at_random, list_by_score, two_classes, value_of
from reportgen.story.operating_points import figures_along


def _curves(evaluation: Evaluation, with_training: bool = True) -> Iterator[tuple[Curve, Stroke, str]]:
    """Each curve with its stroke and label."""
    results, baseline = evaluation.results, evaluation.baseline
    train = results.train if with_training else None
    samples: list[tuple[Sample | None, Stroke, str]] = [
        (results.test, "main", "test_data" if train and not baseline else "this_model"),
        (train, "second", "training_data"),
        (baseline.results.test if baseline else None, "third", "current_model"),
    ]
    for sample, stroke, label in samples:
        if sample and sample.curve:
            yield sample.curve, stroke, label


def _with_rule(chart: Chart, evaluation: Evaluation, results: TwoClasses, x: str, y: str) -> Chart:
    """With a dot at page one's rule. A rule that is no cut on the score is not on these curves."""
    if results.decision.ranked_by != "score" or results.decision.threshold is None:
        return chart
    metrics = as_page_one_has(evaluation).test.metrics
    label = "report_rule" if evaluation.verdict.shows == "decision" else "top_of_list"
    return chart._replace(
        dots=[Dot(value_of(metrics, x), value_of(metrics, y), label)], follows=(f"counted_{x}", f"counted_{y}")
    )


def _money_lines(results: TwoClasses) -> list[Line]:
    """Known at each tenth of the list, and in the decision's own order at all its points."""
    shares = [depth.share for depth in results.depths]
    lines = {
        "score": Line(shares, [depth.value_recall for depth in results.depths], "second", "money_by_score", 0.2),
        "value": Line(
            shares, [depth.value_recall_by_value for depth in results.depths], "fourth", "money_by_value", 0.25
        ),
    }
    decision, points = results.decision, results.points
    if points and points.value_recall and decision.threshold is not None:
        along = figures_along(points, "share_flagged", as_counted=True)["share_flagged"].tolist()
        lines[decision.ranked_by] = lines[decision.ranked_by]._replace(x=along, y=points.value_recall)
    return [line for line in lines.values() if any(line.y)]


def capture(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and results.test.curve and (perfect := results.perfect)):
        return None
    money = _money_lines(results)
    curves = _curves(evaluation, with_training=not money)
    lines = [Line(curve.share_flagged, curve.recall, stroke, label) for curve, stroke, label in curves]
    if money:
        lines = [lines[0]._replace(label="positives_reached"), *lines[1:], *money]
    else:
        lines.append(reference(perfect.share_flagged, perfect.recall, "dotted", "perfect_model", 0.25))
    lines.append(at_random(0.55))
    y = Axis("capture_money_axis" if money else "capture_axis")
    chart = Chart("capture", "capture_chart", "wide", 170, list_by_score(evaluation), y, lines)
    return _with_rule(chart, evaluation, results, "share_flagged", "recall")


def lift(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and (lifts := results.lifts)):
        return None
    lines = [
        Line(lifts["share"], lifts["model"], "main", "this_model", 0.3),
        reference(lifts["share"], lifts["perfect"], "dotted", "perfect_model", 0.2),
        reference([0, 1], [1, 1], "dashed", "at_random", 0.1),
    ]
    y = spanning("lift_axis", [0, 1, *lifts["model"]], "times", above=0.25)
    return Chart("lift", "lift_chart", "wide", 120, list_by_score(evaluation), y, lines)


def roc(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and results.test.curve):
        return None
    lines = [Line(curve.fpr, curve.recall, stroke, label, 0.6) for curve, stroke, label in _curves(evaluation)]
    chart = Chart("roc", "roc_chart", "half", 180, FPR, Axis("roc_axis"), [*lines, at_random(0.4)])
    return _with_rule(chart, evaluation, results, "fpr", "recall")


def precision_recall(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and results.test.curve):
        return None
    lines = []
    for curve, stroke, label in _curves(evaluation, with_training=False):
        # Steps, as average precision sums them: a straight line between two points would overstate it.
        recalls = [recall for recall in curve.recall for _ in range(2)][1:-1]
        precisions = [precision for precision in curve.precision[1:] for _ in range(2)]
        lines.append(Line(recalls, precisions, stroke, label, 0.4))
    prevalence = value_of(results.test.metrics, "prevalence")
    lines.append(reference([0, 1], [prevalence, prevalence], "dashed", "at_random", 0.2))
    chart = Chart("precision_recall", "precision_recall_chart", "half", 180, RECALL, PRECISION, lines)
    return _with_rule(chart, evaluation, results, "recall", "precision")


def _class_tile(evaluation: Evaluation, name: str, kind: str, x: Axis, along: str) -> Chart | None:
    if not (isinstance(results := evaluation.results, ManyClasses) and (curve := results.classes[name].curve)):
        return None
    metrics = results.classes[name].metrics
    lines = [Line(getattr(curve, along), curve.recall, readable=False), reference([0, 1], [0, 1], "dashed")]
    if along == "share_flagged":
        lines.append(reference([0, value_of(metrics, "prevalence")], [0, 1], "dotted"))
    dot = Dot(value_of(metrics, along), value_of(metrics, "recall"), small=True)
    return Chart(kind, f"{kind}_chart", "tile", 88, x, RECALL, lines, dots=[dot])


def class_roc(evaluation: Evaluation, name: str) -> Chart | None:
    return _class_tile(evaluation, name, "class_roc", FPR, "fpr")


def class_capture(evaluation: Evaluation, name: str) -> Chart | None:
    return _class_tile(evaluation, name, "class_capture", list_by_score(evaluation), "share_flagged")
