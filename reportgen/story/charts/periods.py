"""One figure over a series of periods, or of a model's versions."""

from collections.abc import Sequence
from itertools import pairwise

from reportgen.charts.axes import known, listing, spanning
from reportgen.charts.model import Area, Axis, Chart, Dot, Line, Name, Text, reference
from reportgen.evaluation.record import Evaluation
from reportgen.stats.estimate import Estimate, Series
from reportgen.story.charts.shared import two_classes, value_of

# Up to this many, each value has a dot and its range an upright line. More make a line in a band.
FEW = 40
HEIGHT = 112


def _series_chart(
    kind: str, description: Text, x: Axis, y: Axis, estimates: Sequence[Estimate], breaks: Sequence[int] = ()
) -> Chart:
    """The line breaks before each of `breaks`."""
    places: Series = []
    values: Series = []
    for start, end in pairwise([0, *breaks, len(estimates)]):
        places += [*range(start, end), None]
        values += [*(estimate.value for estimate in estimates[start:end]), None]
    lines, areas = [Line(places[:-1], values[:-1])], []
    ranged = [(place, estimate) for place, estimate in enumerate(estimates) if estimate.low is not None]
    if len(estimates) <= FEW:
        ends = [end for _, estimate in ranged for end in (estimate.low, estimate.high, None)]
        lines.append(reference([place for place, _ in ranged for _ in range(3)], ends, "plain"))
        dotted = [place for place, estimate in enumerate(estimates) if estimate.value is not None]
    else:
        lows, highs = [estimate.low for _, estimate in ranged], [estimate.high for _, estimate in ranged]
        areas.append(Area([place for place, _ in ranged], lows, highs))
        lines[0] = lines[0]._replace(stroke="thin")
        # A value without a neighbour is on no line.
        around = zip(places, [None, *values], values[1:], strict=False)
        dotted = [int(place) for place, before, after in around if place is not None and before is None is after]
    dots = [Dot(place, estimates[place].value, small=True) for place in dotted]
    return Chart(kind, description, "half", HEIGHT, x, y, lines, areas, dots)


def _value_axis(title: Text, estimates: Sequence[Estimate], form: str, including: float | None = None) -> Axis:
    ends = [end for estimate in estimates for end in (estimate.value, estimate.low, estimate.high)]
    return spanning(title, [*ends, including], form, above=0.1, below=0 if including == 0 <= min(known(ends)) else 0.1)


def trend_chart(
    names: list[str], estimates: list[Estimate], breaks: list[int], form: str, title: str, description: str
) -> Chart:
    """One measure over a model's versions. The line breaks before each of `breaks`."""
    x, y = listing(Name(""), names), _value_axis(Name(title), estimates, form)
    return _series_chart("trend", Name(description), x, y, estimates, breaks)


def _by_period(
    evaluation: Evaluation, kind: str, metric: str, title: str, form: str, including: float | None = None
) -> Chart | None:
    periods = timeline.periods if (timeline := evaluation.results.timeline) else []
    estimates = [period.metrics.get(metric, Estimate()) for period in periods]
    if len(periods) < 2 or not known(estimate.value for estimate in estimates):
        return None
    x, y = (
        listing(Name(""), [period.name for period in periods], "period"),
        _value_axis(title, estimates, form, including),
    )
    return _series_chart(kind, f"{kind}_chart", x, y, estimates)


def _with_level(chart: Chart | None, level: float, label: str) -> Chart | None:
    if chart is None:
        return None
    line = reference([chart.x.low, chart.x.high], [level, level], "dashed", label, 0.1)
    return chart._replace(lines=[*chart.lines, line])


def _with_marks(chart: Chart | None, names: Sequence[str], label: str) -> Chart | None:
    """With these periods picked out, and the first of them labelled."""
    if chart is None:
        return None
    places = [place for place, name in enumerate(chart.x.names) if name in names]
    marks = [Dot(place, chart.lines[0].y[place], label if place == places[0] else None, "second") for place in places]
    return chart._replace(dots=[*chart.dots, *marks])


def rate(evaluation: Evaluation) -> Chart | None:
    if not (two_classes(evaluation) and (timeline := evaluation.results.timeline)):
        return None
    chart = _by_period(evaluation, "period_rate", "prevalence", "rate_axis", "percent", including=0)
    return _with_marks(chart, timeline.immature, "immature")


def volume(evaluation: Evaluation) -> Chart | None:
    chart = _by_period(evaluation, "period_volume", "cases", "volume_axis", "count", including=0)
    if chart is None or not evaluation.results.timeline:
        return None
    flagged = [value_of(period.metrics, "flagged") for period in evaluation.results.timeline.periods]
    cases = chart.lines[0]
    if not known(flagged):
        return chart
    lines = [cases._replace(label="all_cases"), Line(cases.x, flagged, "second", "flagged_cases")]
    return chart._replace(lines=lines, areas=[])


def ranking(evaluation: Evaluation) -> Chart | None:
    if not (timeline := evaluation.results.timeline):
        return None
    results = two_classes(evaluation)
    if results is None:
        measure = timeline.trend.measure if timeline.trend else "accuracy"
        chart = _by_period(evaluation, "period_ranking", measure, f"{measure}_axis", "percent")
    else:
        measure, form = ("balanced_accuracy", "percent") if results.scores == "classes" else ("auc", "decimal")
        chart = _with_level(
            _by_period(evaluation, "period_ranking", measure, f"{measure}_axis", form, 0.5), 0.5, "guess"
        )
    return _with_marks(chart, declined_periods(evaluation), "decline")


def declined_periods(evaluation: Evaluation) -> list[str]:
    for evidence in (finding.evidence for finding in evaluation.findings if finding.code == "decline"):
        later = evidence.get("later")
        return [str(evidence["period"]), *(later if isinstance(later, list) else [])]
    return []


def calibration(evaluation: Evaluation) -> Chart | None:
    chart = _by_period(evaluation, "period_calibration", "observed_to_expected", "expected_axis", "decimal", 1)
    return _with_level(chart, 1, "as_expected")


def gain(evaluation: Evaluation) -> Chart | None:
    title, form = ("ratio_gain_axis", "count") if evaluation.settings.cost_ratio else ("gain_axis", "money")
    return _with_level(_by_period(evaluation, "period_gain", "gain", title, form, including=0), 0, "doing_nothing")
