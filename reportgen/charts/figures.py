"""The report's charts. Each takes its numbers from the evaluation and its words from the templates."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib

from reportgen.charts.axes import BARE, SHARE, known, percent, spanning
from reportgen.charts.canvas import Axis, Canvas
from reportgen.charts.style import HALF, RC, WIDE
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import Binary, Curve, Estimate, Metrics, Series

SMALL = (HALF, 168)
TILE = (88, 88)
# matplotlib's settings are global, so threads take turns.
_LOCK = threading.Lock()


class Scene(NamedTuple):
    evaluation: Evaluation
    words: Mapping[str, str]
    accent: str
    subject: str | None

    @property
    def binary(self) -> Binary:
        assert self.evaluation.results.binary
        return self.evaluation.results.binary

    @property
    def shown(self) -> Metrics:
        """The point that page one is about."""
        spotlight = self.binary.spotlight if self.evaluation.verdict.shows == "spotlight" else None
        return (
            spotlight.metrics if spotlight else self.binary.decision.production or self.evaluation.results.test.metrics
        )

    def canvas(self, size: tuple[int, int], x: Axis = SHARE, y: Axis = SHARE) -> Canvas:
        return Canvas(size, x, y, self.accent)

    def curves(self) -> Iterator[tuple[Curve, str, str]]:
        """Each curve with its stroke and label."""
        results = self.evaluation.results
        baseline = results.baseline.sample if results.baseline else None
        own = "held_out" if results.train and not baseline else "model"
        for sample, stroke, label in [
            (results.test, "main", own),
            (results.train, "second", "train"),
            (baseline, "third", "baseline"),
        ]:
            if sample and sample.curve:
                yield sample.curve, stroke, self.words[label]

    def mark(self, canvas: Canvas, x: str, y: str) -> None:
        if self.evaluation.verdict.shows == "decision":
            metrics = self.evaluation.results.test.metrics
            canvas.dot(metrics[x].value, metrics[y].value, self.words["threshold"])


@contextmanager
def chart_style(salt: str) -> Iterator[None]:
    """Neither the user's settings get in nor ours out."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key.startswith(_USED_SETTINGS)}
    with _LOCK, matplotlib.rc_context(defaults | RC | {"svg.hashsalt": salt}):
        yield


_USED_SETTINGS = (
    "lines.",
    "patch.",
    "text.",
    "font.",
    "svg.",
    "path.",
    "figure.",
    "markers.",
    "axes.autolimit",
    "_internal",
)


def draw(
    evaluation: Evaluation, requests: list[tuple[str, str, str | None]], words: Mapping[str, str], accent: str
) -> list[str]:
    """A request is a chart's kind, its text alternative and, for a chart of one class, that class."""
    charts = []
    for index, (kind, description, subject) in enumerate(requests):
        name = kind if subject is None else f"{kind}-{index}"
        with chart_style(name):
            charts.append(CHARTS[kind](Scene(evaluation, words, accent, subject)).svg(name, description))
    return charts


def _reach(scene: Scene) -> Canvas:
    assert scene.binary.stops
    applied, share = scene.binary.stops.applied, scene.shown["share_flagged"].number
    # A short list would otherwise be a dot on the left edge.
    widest = 10 * share if 0 < share < 0.02 else 1
    canvas = scene.canvas((WIDE, 138), Axis(0, widest, percent))
    canvas.line(applied["share_flagged"], applied["recall"], "main", scene.words["model"], 0.6)
    canvas.line([0, 1], [0, 1], "dashed", scene.words["random"], 0.6)
    if scene.evaluation.verdict.recommends:
        canvas.dot(share, scene.shown["recall"].value, scene.words[scene.evaluation.verdict.shows])
    return canvas


def _gain_axis(gains: Series, chosen: float) -> Axis:
    """Losses far deeper than the peak is high are cut off, or they would flatten it."""
    peak, trough = max([0, *known(gains)]), min([0, *known(gains)])
    return spanning([max(trough, min(-2 * peak, 1.2 * chosen)) if peak else trough, peak], room=0.16)


def _gain(scene: Scene) -> Canvas:
    assert scene.binary.stops
    shares, gains = (scene.binary.stops.applied[name] for name in ("share_flagged", "gain"))
    y, chosen = _gain_axis(gains, scene.evaluation.results.test.metrics["gain"].number), scene.binary.stops.chosen
    in_view = max(index for index, gain in enumerate(gains) if gain is not None and gain >= y.low)
    widest = max(known([shares[min(in_view + 1, len(shares) - 1)], shares[chosen]]))
    canvas = scene.canvas((WIDE, 138), Axis(0, widest if 0 < widest < 0.6 else 1, percent), y)
    canvas.line(shares, gains, "main")
    canvas.line([0, 1], [0, 0], "plain", scene.words["nothing"], 0.95)
    if shares[chosen]:
        canvas.dot(shares[chosen], gains[chosen], scene.words["decision"])
    return canvas


def _against_threshold(scene: Scene, size: tuple[int, int], y: Axis) -> Canvas:
    assert scene.binary.histogram
    x = spanning(scene.binary.by_threshold["threshold"])._replace(logarithmic=scene.binary.histogram.logarithmic)
    canvas = scene.canvas(size, x, y)
    threshold = scene.binary.decision.threshold
    canvas.line([threshold, threshold], [y.low, y.high], "dotted", scene.words["threshold"], 0.05)
    return canvas


def _trade_off(scene: Scene) -> Canvas:
    canvas, values = _against_threshold(scene, SMALL, SHARE), scene.binary.by_threshold
    canvas.line(values["threshold"], values["recall"], "main", scene.words["recall"], 0.25)
    canvas.line(values["threshold"], values["precision"], "second", scene.words["precision"], 0.7)
    return canvas


def _gain_by_threshold(scene: Scene) -> Canvas:
    values = scene.binary.by_threshold
    canvas = _against_threshold(
        scene, (WIDE, 112), _gain_axis(values["gain"], scene.evaluation.results.test.metrics["gain"].number)
    )
    canvas.line(values["threshold"], values["gain"], "main")
    canvas.line(values["threshold"], [0] * len(values["gain"]), "plain", scene.words["nothing"], 0.6)
    return canvas


def _scores(scene: Scene) -> Canvas:
    histogram = scene.binary.histogram
    assert histogram
    canvas = _against_threshold(scene, SMALL, spanning([0, *histogram.positives, *histogram.negatives], percent, 0.12))
    steps = [edge for edge in histogram.edges for _ in range(2)]
    for shares, stroke, label in [
        (histogram.positives, "main", "positives"),
        (histogram.negatives, "second", "negatives"),
    ]:
        heights = [0, *(share for share in shares for _ in range(2)), 0]
        canvas.area(steps, [0] * len(steps), heights, stroke, 0.14)
        canvas.line(steps, heights, stroke, scene.words[label], 0.75 if stroke == "main" else 0.2)
    return canvas


def _capture(scene: Scene) -> Canvas:
    canvas, perfect = scene.canvas((WIDE, 205)), scene.binary.perfect
    assert perfect
    for curve, stroke, label in scene.curves():
        canvas.line(curve.share_flagged, curve.recall, stroke, label)
    canvas.line(perfect.share_flagged, perfect.recall, "dotted", scene.words["perfect"], 0.25)
    canvas.line([0, 1], [0, 1], "dashed", scene.words["random"], 0.55)
    scene.mark(canvas, "share_flagged", "recall")
    return canvas


def _lift(scene: Scene) -> Canvas:
    lifts = scene.binary.lifts
    canvas = scene.canvas((WIDE, 120), y=spanning([0, 1, *lifts["model"]], lambda value: f"{value:g}×", 0.25))
    canvas.line(lifts["share"], lifts["model"], "main", scene.words["model"], 0.3)
    canvas.line(lifts["share"], lifts["perfect"], "dotted", scene.words["perfect"], 0.2)
    canvas.line([0, 1], [1, 1], "dashed", scene.words["random"], 0.1)
    return canvas


def _roc(scene: Scene) -> Canvas:
    canvas = scene.canvas((HALF, 190))
    for curve, stroke, label in scene.curves():
        canvas.line(curve.fpr, curve.recall, stroke, label, 0.6)
    canvas.line([0, 1], [0, 1], "dashed", scene.words["random"], 0.4)
    scene.mark(canvas, "fpr", "recall")
    return canvas


def _precision_recall(scene: Scene) -> Canvas:
    canvas, prevalence = scene.canvas((HALF, 190)), scene.evaluation.results.test.metrics["prevalence"].value
    for curve, stroke, label in scene.curves():
        if stroke != "second":
            # Steps, as average precision sums them: a straight line between two points would overstate it.
            recalls = [recall for recall in curve.recall for _ in range(2)]
            canvas.line(recalls[1:-1], [value for value in curve.precision[1:] for _ in range(2)], stroke, label, 0.4)
    canvas.line([0, 1], [prevalence, prevalence], "dashed", scene.words["random"], 0.2)
    scene.mark(canvas, "recall", "precision")
    return canvas


def _reliability(scene: Scene) -> Canvas:
    found = scene.binary.calibration
    assert found
    top = max(*found.scores, *found.rates)
    axis = Axis(0, 1.15 * top if 0 < top < 0.6 else 1, percent)
    canvas = scene.canvas(SMALL, axis, axis)
    canvas.area(found.scores, found.band_low, found.band_high, "plain", 0.18)
    canvas.line(found.scores, found.rates, "main", scene.words["model"], 0.6)
    canvas.line([0, 1], [0, 1], "dashed", scene.words["calibrated"], 0.85)
    if len(found.scores) <= 10:
        for score, rate in zip(found.scores, found.rates, strict=True):
            canvas.dot(score, rate, radius=2.8)
    return canvas


def _net_benefit(scene: Scene) -> Canvas:
    curve = scene.binary.decision_curve
    assert curve
    top = scene.evaluation.results.test.metrics["prevalence"].number
    canvas = scene.canvas(SMALL, spanning([0, *curve.thresholds], percent), Axis(-0.25 * top, 1.1 * top, percent))
    canvas.line(curve.thresholds, curve.model, "main", scene.words["model"], 0.35)
    canvas.line(curve.thresholds, curve.everyone, "second", scene.words["everyone"], 0.8)
    canvas.line([0, 1], [0, 0], "plain", scene.words["nobody"], 0.6)
    return canvas


def _class_tile(x: str) -> Callable[[Scene], Canvas]:
    def tile(scene: Scene) -> Canvas:
        assert scene.evaluation.results.multiclass and scene.subject is not None
        sample, canvas = scene.evaluation.results.multiclass.classes[scene.subject], scene.canvas(TILE, BARE, BARE)
        assert sample.curve
        canvas.line(getattr(sample.curve, x), sample.curve.recall, "main")
        canvas.line([0, 1], [0, 1], "dashed")
        if x == "share_flagged":
            canvas.line([0, sample.metrics["prevalence"].value], [0, 1], "dotted")
        canvas.dot(sample.metrics[x].value, sample.metrics["recall"].value, radius=3)
        return canvas

    return tile


def trend(name: str, estimates: list[Estimate], breaks: list[int], description: str, accent: str) -> str:
    """One measure over a model's versions, numbered from 1. The line is broken before each of `breaks`."""
    ends = known(end for estimate in estimates for end in (estimate.value, estimate.low, estimate.high))
    y = spanning([min(ends) - 0.01, max(ends) + 0.01])
    with chart_style(name):
        x = Axis(0.5, len(estimates) + 0.5, lambda value: f"{value:g}" if value % 1 == 0 else "")
        canvas = Canvas((HALF, 130), x, y, accent)
        for start, end in zip([0, *breaks], [*breaks, len(estimates)], strict=True):
            run, numbers = estimates[start:end], range(start + 1, end + 1)
            canvas.line(numbers, [estimate.value for estimate in run], "main")
        for number, estimate in enumerate(estimates, 1):
            canvas.line([number, number], [estimate.low, estimate.high], "plain")
            if len(estimates) <= 40 or number - 1 in breaks:
                canvas.dot(number, estimate.value, radius=2.8)
        return canvas.svg(name, description)


CHARTS: dict[str, Callable[[Scene], Canvas]] = {
    "reach": _reach,
    "gain": _gain,
    "trade_off": _trade_off,
    "gain_by_threshold": _gain_by_threshold,
    "scores": _scores,
    "capture": _capture,
    "lift": _lift,
    "roc": _roc,
    "precision_recall": _precision_recall,
    "reliability": _reliability,
    "net_benefit": _net_benefit,
    "class_roc": _class_tile("fpr"),
    "class_capture": _class_tile("share_flagged"),
}
