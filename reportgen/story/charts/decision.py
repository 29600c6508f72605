"""What the rule in use does, beside the rules that could have been used."""

import numpy as np

from reportgen.charts.axes import known, spanning
from reportgen.charts.model import Area, Axis, Chart, Dot, Line, Phrase, Stroke, reference
from reportgen.evaluation.decisions import OperatingPoints
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.stats.arrays import Floats
from reportgen.stats.estimate import Series
from reportgen.story.charts.shared import RECALL, at_random, list_by_score, two_classes, value_of
from reportgen.story.facts import Facts
from reportgen.story.operating_points import figures_along, shown_point

# A list shorter than this share would be a dot on the chart's left edge.
SHORT_LIST = 0.02


def _series(values: Floats) -> Series:
    return [None if value != value else value for value in values.tolist()]


def _list_axis(evaluation: Evaluation, results: TwoClasses, widest: float) -> Axis:
    by_value = results.decision.ranked_by == "value"
    return (Axis("list_value_axis") if by_value else list_by_score(evaluation))._replace(high=widest)


def _rule_label(evaluation: Evaluation) -> str:
    return "top_of_list" if evaluation.verdict.shows == "top-of-list" else "this_rule"


def reach(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and (points := results.points)):
        return None
    figures, shown = figures_along(points, "share_flagged", "recall"), shown_point(evaluation, points)
    shares, recalls = _series(figures["share_flagged"]), _series(figures["recall"])
    share = shares[shown] or 0
    x = _list_axis(evaluation, results, 10 * share if 0 < share < SHORT_LIST else 1)
    lines = [Line(shares, recalls, "main", "this_model", 0.6), at_random(0.6)]
    dots = [Dot(share, recalls[shown], _rule_label(evaluation))] if evaluation.verdict.recommends else []
    return Chart("reach", "reach_chart", "wide", 130, x, RECALL, lines, dots=dots, follows=("share_flagged", "recall"))


def _gain_axis(evaluation: Evaluation, gains: Series, chosen: float) -> Axis:
    """Losses far deeper than the peak is high are cut off, or they would flatten it."""
    peak, trough = max([0, *known(gains)]), min([0, *known(gains)])
    lowest = max(trough, min(-2 * peak, 1.2 * chosen)) if peak else trough
    if evaluation.settings.cost_ratio:
        return spanning("ratio_gain_axis", [lowest, peak], "count", above=0.16)
    title = Phrase("counted_gain_axis", {"counted_on": Facts(evaluation).counted_on})
    return spanning(title, [lowest, peak], "money", above=0.16)


def gain(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and (points := results.points) and known(points.gain)):
        return None
    shares, gains = _series(figures_along(points, "share_flagged")["share_flagged"]), points.gain
    shown = shown_point(evaluation, points)
    y = _gain_axis(evaluation, gains, gains[shown] or 0)
    in_view = max(index for index, value in enumerate(gains) if value is not None and value >= y.low)
    widest = max(known([shares[min(in_view + 1, len(shares) - 1)], shares[shown]]))
    x = _list_axis(evaluation, results, widest if 0 < widest < 0.6 else 1)
    lines = [Line(shares, gains), reference([0, 1], [0, 0], "plain", "doing_nothing", 0.95)]
    dots = [Dot(shares[shown], gains[shown], _rule_label(evaluation))] if shares[shown] else []
    return Chart("gain", "gain_chart", "wide", 130, x, y, lines, dots=dots, follows=("share_flagged", "gain"))


def _score_axis(results: TwoClasses, name: str) -> Axis:
    logarithmic = results.histogram is not None and results.histogram.logarithmic
    title = f"{name}_log_axis" if logarithmic else f"{name}_axis"
    return spanning(title, results.by_threshold["threshold"], "exact")._replace(logarithmic=logarithmic)


def _has_score_threshold(results: TwoClasses) -> bool:
    return results.decision.threshold is not None and results.decision.ranked_by == "score"


def _with_threshold(chart: Chart, evaluation: Evaluation, results: TwoClasses) -> Chart:
    """With an upright line at the threshold that page one gives, where that is a score."""
    if not _has_score_threshold(results):
        return chart
    top_of_list = results.top_of_list if evaluation.verdict.shows == "top-of-list" else None
    threshold = (top_of_list or results.decision).threshold
    label = "top_of_list" if top_of_list else "report_rule"
    upright = reference([threshold, threshold], [chart.y.low, chart.y.high], "dotted", label, 0.95)
    return chart._replace(lines=[*chart.lines, upright], follows=("threshold",))


def trade_off(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and (values := results.by_threshold)):
        return None
    lines = [
        Line(values["threshold"], values["recall"], "main", "recall_line", 0.25),
        Line(values["threshold"], values["precision"], "second", "precision_line", 0.7),
    ]
    y = Axis("trade_off_projected_axis" if evaluation.settings.prevalence else "trade_off_axis")
    chart = Chart("trade_off", "trade_off_chart", "half", 160, _score_axis(results, "threshold"), y, lines)
    return _with_threshold(chart, evaluation, results)


def gain_by_threshold(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and known(results.by_threshold.get("gain", []))):
        return None
    x, gains = _score_axis(results, "threshold"), results.by_threshold["gain"]
    y = _gain_axis(evaluation, gains, value_of(results.decision.expected, "gain") or 0)
    lines = [
        Line(
            results.by_threshold["threshold"], gains, label=None if _has_score_threshold(results) else "one_threshold"
        ),
        reference([x.low, x.high], [0, 0], "plain", "doing_nothing", 0.6),
    ]
    chart = Chart("gain_by_threshold", "gain_by_threshold_chart", "wide", 112, x, y, lines)
    return _with_threshold(chart, evaluation, results)


def scores(evaluation: Evaluation) -> Chart | None:
    if not ((results := two_classes(evaluation)) and (histogram := results.histogram) and results.by_threshold):
        return None
    steps = [edge for edge in histogram.edges for _ in range(2)]
    # The positives lie towards the end that is flagged.
    flagged_end = 0.25 if evaluation.settings.direction == "lower" else 0.75
    classes: list[tuple[Series, Stroke, str, float]] = [
        (histogram.positives, "main", "positives_line", flagged_end),
        (histogram.negatives, "second", "negatives_line", 1 - flagged_end),
    ]
    lines, areas = [], []
    for shares, stroke, label, label_at in classes:
        heights = [share for share in shares for _ in range(2)]
        lines.append(Line(steps[1:-1], heights, stroke, label, label_at))
        areas.append(Area(steps[1:-1], [0] * len(heights), heights, stroke))
    y = spanning("scores_axis", [0, *histogram.positives, *histogram.negatives], "percent", above=0.14)
    chart = Chart("scores", "scores_chart", "half", 160, _score_axis(results, "score"), y, lines, areas)
    return _with_threshold(chart, evaluation, results)


def _accuracy_axis(points: OperatingPoints, accuracies: Floats) -> Axis:
    """Down to a round share below nearly all of the curve; its first few cases can swing anywhere."""
    settled = accuracies[np.add(points.tp, points.fp) >= 0.05 * (points.tp[-1] + points.fp[-1])]
    lowest = float(np.nanmin([*settled, accuracies[points.chosen]]))
    return Axis("answered_accuracy_axis", max(lowest - 0.25 * (1 - lowest) - 0.005, 0), 1)


def answering(evaluation: Evaluation) -> Chart | None:
    if not (isinstance(results := evaluation.results, ManyClasses) and results.answering):
        return None
    points = results.answering.points
    figures = figures_along(points, "share_flagged", "precision")
    shares, accuracies = _series(figures["share_flagged"]), _series(figures["precision"])
    lines = [
        Line(shares, accuracies, "main", "this_model", 0.4),
        reference([0, 1], [accuracies[-1], accuracies[-1]], "dashed", "answering_all", 0.2),
    ]
    dots = [Dot(shares[points.chosen], accuracies[points.chosen], "this_rule")] if results.answering.decision else []
    x, y = Axis("answered_axis"), _accuracy_axis(points, figures["precision"])
    follows = ("share_flagged", "precision")
    return Chart("answering", "answering_chart", "half", 160, x, y, lines, dots=dots, follows=follows)
