"""Several models side by side, and one model's folds."""

from reportgen.charts.axes import listing, spanning
from reportgen.charts.model import Axis, Chart, Dot, Line, Name, Stroke, reference
from reportgen.evaluation.record import Evaluation
from reportgen.story.charts.shared import FPR, at_random, list_by_score, value_of
from reportgen.story.terms import form_of

# The best models get a stroke and a name each; the others share a faint stroke, so that fifty stay readable.
NAMED_STROKES: tuple[Stroke, ...] = ("main", "second", "third", "fourth")
# The third stroke is the current model's, where there is one.
NAMED_BESIDE_BASELINE: tuple[Stroke, ...] = ("main", "second", "fifth", "fourth")
# A faint curve only shows where the crowd lies, for which a few points will do.
FAINT_POINTS = 40
LEAGUE_ROWS = 15


def _overlaid(evaluation: Evaluation, kind: str, x: Axis, y: Axis, along: str) -> Chart | None:
    curves = [(model, curve) for model in evaluation.models if (curve := model.results.test.curve)]
    candidates = [(model, curve) for model, curve in curves if model.role == "candidate"]
    if len(candidates) < 2:
        return None
    strokes = NAMED_BESIDE_BASELINE if evaluation.baseline else NAMED_STROKES
    named = len(candidates) if len(candidates) <= len(strokes) else len(strokes) - 1
    lines = [
        Line(getattr(curve, along), curve.recall, stroke, Name(model.name), 0.7 - 0.15 * rank)
        for rank, ((model, curve), stroke) in enumerate(zip(candidates[:named], strokes, strict=False))
    ]
    lines += [
        Line(getattr(curve, along), curve.recall, "third", "current_model", 0.45)
        for model, curve in curves
        if model.role == "baseline"
    ]
    for model, curve in candidates[named:]:
        shares, step = getattr(curve, along), max(len(curve.recall) // FAINT_POINTS, 1)
        label = "other_models" if model is candidates[-1][0] else None
        lines.append(
            reference([*shares[::step], shares[-1]], [*curve.recall[::step], curve.recall[-1]], "faint", label)
        )
    return Chart(kind, f"{kind}_chart", "half", 190, x, y, [*lines, at_random(0.3)])


def roc(evaluation: Evaluation) -> Chart | None:
    return _overlaid(evaluation, "models_roc", FPR, Axis("roc_axis"), "fpr")


def capture(evaluation: Evaluation) -> Chart | None:
    return _overlaid(evaluation, "models_capture", list_by_score(evaluation), Axis("capture_axis"), "share_flagged")


def league(evaluation: Evaluation) -> Chart | None:
    if not evaluation.league:
        return None
    judged_on, every = evaluation.league.judged_on, evaluation.league.standings
    # The axis runs upwards, and the best stands on top.
    standings = every[:LEAGUE_ROWS][::-1]
    lines, dots = [], []
    for row, standing in enumerate(standings):
        stroke: Stroke = "fifth" if standing.tied else "plain"
        lines.append(reference([standing.value.low, standing.value.high], [row, row], "plain"))
        lines.append(Line([standing.value.value], [row], "none"))
        dots.append(Dot(standing.value.value, row, stroke=stroke, small=not standing.tied))
    ends = [end for each in standings for end in (each.value.low, each.value.value, each.value.high)]
    in_misses = judged_on == "gain" and evaluation.settings.cost_ratio is not None
    title, form = ("ratio_gain_axis", "count") if in_misses else (f"{judged_on}_axis", form_of(judged_on))
    x = spanning(title, ends, form, above=0.04, below=0.04)
    y = listing("league_axis" if len(every) == len(standings) else "league_top_axis", [each.name for each in standings])
    return Chart("league", "league_chart", "wide", 30 + 13 * len(standings), x, y, lines, dots=dots)


def folds(evaluation: Evaluation) -> Chart | None:
    spread = evaluation.results.folds
    if not (spread and len(spread.values) > 1):
        return None
    overall = value_of(evaluation.results.test.metrics, spread.measure)
    # Neighbouring values stand on different levels, so that no dot hides another.
    levels = 1 + min(len(spread.values) // 6, 4)
    heights = [0.1 + 0.5 * (index % levels + 0.5) / levels for index in range(len(spread.values))]
    dots = [Dot(value, height, small=True) for value, height in zip(spread.values, heights, strict=True)]
    lines = [
        Line(spread.values, heights, "none"),
        reference([overall, overall], [0, 1], "dashed", "all_folds", 0.95),
    ]
    x = spanning(f"{spread.measure}_axis", [*spread.values, overall], form_of(spread.measure), above=0.1, below=0.1)
    return Chart("folds", "folds_chart", "wide", 76, x, Axis("folds_axis", form=None), lines, dots=dots)
