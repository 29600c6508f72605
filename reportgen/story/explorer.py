"""What the explorer asks and shows, for each kind of decision. Its words are in `words/explorer.txt`."""

from typing import Literal, NamedTuple

import numpy as np

from reportgen.evaluation.decisions import Decision, OperatingPoints
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.settings.capacity import limit_of
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats
from reportgen.stats.catalogue import MEASURES, tabled
from reportgen.story.explorer_columns import Column, count_columns, metric_columns, review_columns
from reportgen.story.explorer_command import Command, command_of
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Text, keyed
from reportgen.story.operating_points import cells_along, figures_along, shown_point

# What a box takes. A `count` may be typed as a percentage of all cases, and a `chance` lies between 0 and 1.
Takes = Literal["count", "share", "chance", "score", "amount", "ratio"]


class Box(NamedTuple):
    """A box that picks a point shows that point's figure `name`. A box for a cost shows the setting `name`."""

    name: str
    label: Message
    takes: Takes
    # The option that a what-if typed into it gives to the command, and what follows the option's number.
    option: str
    suffix: str = ""
    given: float | None = None


class Figure(NamedTuple):
    column: str
    label: Text


class Matrix(NamedTuple):
    columns: tuple[Message, Message]
    rows: tuple[Text, Text]
    # By cell.
    remarks: dict[str, Message]


class Jump(NamedTuple):
    label: Text
    point: int


class Explorer(NamedTuple):
    question: Message
    # The message that takes the figures `flagged` and `tp`.
    heading: str
    warning: Message | None
    counted_on: Message
    basis: list[Message]
    points: OperatingPoints
    shown: int
    columns: dict[str, Column]
    # Unrounded figures, by which the script finds a point, works out a gain, and moves the marks on charts.
    numbers: dict[str, Floats]
    boxes: list[Box]
    figures: list[Figure]
    matrix: Matrix
    # The figure that the curve plots against the number flagged.
    curve: Figure
    curve_along: Message
    command: Command
    cost_boxes: tuple[Box, ...] = ()
    review: tuple[Figure, ...] = ()
    jumps: tuple[Jump, ...] = ()
    measures: tuple[Figure, ...] = ()
    # What the command needs besides, for its list to be in this order.
    ranking_option: str = ""


def explorer_of(evaluation: Evaluation, fractional: bool = False) -> Explorer | None:
    """None where there is nothing to choose from. With `fractional`, counts are not rounded to whole cases."""
    results = evaluation.results
    if isinstance(results, ManyClasses):
        points = results.answering.points if results.answering else None
        return _answering(evaluation, points, fractional) if points and len(points.tp) > 2 else None
    points = results.points
    return _flagging(evaluation, results, points, fractional) if points and len(points.tp) > 2 else None


def _answering(evaluation: Evaluation, points: OperatingPoints, fractional: bool) -> Explorer:
    columns = count_columns(points, points.chosen, fractional) | metric_columns(points, ["share_flagged", "precision"])
    columns["threshold"] = Column(np.array(points.thresholds), "exact")
    accuracy = Figure("precision", Message("explorer_answers_right"))
    return Explorer(
        question=Message("explorer_answering_question"),
        heading="explorer_answering_heading",
        warning=_warning(evaluation),
        counted_on=Facts(evaluation).counted_on,
        basis=[Message("explorer_counted")],
        points=points,
        shown=points.chosen,
        columns=columns,
        numbers={name: columns[name].values for name in ("flagged", "threshold", "share_flagged", "precision")},
        boxes=[
            Box("flagged", Message("explorer_number_to_answer"), "count", option=""),
            Box("threshold", Message("explorer_least_confidence"), "chance", "min_confidence"),
        ],
        figures=[
            Figure("share_flagged", Message("explorer_share_answered")),
            accuracy,
            Figure("unflagged", Message("explorer_left_to_a_person")),
        ],
        matrix=Matrix(
            (Message("explorer_answered"), Message("explorer_handed_over")),
            (Message("explorer_model_right"), Message("explorer_model_wrong")),
            {},
        ),
        curve=accuracy._replace(label=Message("chart_answered_accuracy_axis")),
        curve_along=Message("explorer_along_answered"),
        command=command_of(evaluation, ()),
    )


def _flagging(evaluation: Evaluation, results: TwoClasses, points: OperatingPoints, fractional: bool) -> Explorer:
    settings, decision, shown = evaluation.settings, results.decision, shown_point(evaluation, points)
    measures = [metric.name for metric in tabled("measure")]
    counts = count_columns(points, shown, fractional)
    review = review_columns(points, counts, decision, settings)
    boxes, cost_boxes = _boxes(settings, results), _cost_boxes(settings, decision, points)
    columns = counts | review | metric_columns(points, ["share_flagged", *measures]) | _money_columns(decision, points)
    forms = {"share": "given_percent", "count": "count"}
    columns["threshold"] = Column(np.array(points.thresholds), forms.get(boxes[-1].takes, "exact"))
    cells, counted = cells_along(points), ("share_flagged", "recall", "fpr", "precision")
    numbers = {name: columns[name].values for name in ("flagged", "threshold", "share_flagged", "recall", *review)}
    numbers |= {f"counted_{name}": each for name, each in figures_along(points, *counted, as_counted=True).items()}
    if "gain" in columns:
        numbers |= {"gain": columns["gain"].values, "tp": np.asarray(cells.tp), "fp": np.asarray(cells.fp)}
    elif points.gain:
        numbers["gain"] = np.array(points.gain, dtype=np.float64)
    figures = ["recall", "precision", "gain" if "gain" in columns else "share_flagged", "value_recall"]
    curve = ("gain", "chart_gain_axis") if "gain" in columns else ("recall", "chart_recall_axis")
    per_case = decision.money is not None and decision.money.per_case
    return Explorer(
        question=Message("explorer_question"),
        heading="explorer_heading",
        warning=_warning(evaluation),
        counted_on=Facts(evaluation).counted_on,
        basis=_basis(points, decision),
        points=points,
        shown=shown,
        columns=columns,
        numbers=numbers,
        boxes=boxes,
        figures=[Figure(name, keyed("explorer_figure", name)) for name in figures if name in columns],
        matrix=Matrix(
            (Message("explorer_flagged"), Message("explorer_not_flagged")),
            (Message("explorer_positives"), Message("explorer_negatives")),
            {cell: keyed("explorer_cell", cell) for cell in ("tp", "fp", "fn", "tn")},
        ),
        curve=Figure(curve[0], Message(curve[1])),
        curve_along=Message("explorer_along_flagged"),
        command=command_of(evaluation, [*(box.name for box in cost_boxes), "review_from"]),
        cost_boxes=cost_boxes,
        review=tuple(Figure(name, keyed("explorer_figure", name)) for name in review),
        jumps=_jumps(results, points),
        measures=tuple(Figure(name, keyed("metric", name)) for name in measures),
        ranking_option="--rank-by=score" if per_case and decision.ranked_by == "score" and not settings.rank_by else "",
    )


def _warning(evaluation: Evaluation) -> Message | None:
    """Without it, large figures under "The report's rule" would read as advice."""
    if evaluation.verdict.rules_out:
        return Message("explorer_ruled_out")
    return Message("explorer_not_recommended") if evaluation.verdict.action in ("keep", "do-not-use") else None


def _basis(points: OperatingPoints, decision: Decision) -> list[Message]:
    basis = [Message("explorer_projected" if decision.production else "explorer_counted")]
    if decision.is_corrected:
        basis.append(Message("explorer_tuned"))
    if points.is_blurred:
        basis.append(Message("explorer_amounts_are_blurred"))
    return basis


def _money_columns(decision: Decision, points: OperatingPoints) -> dict[str, Column]:
    if decision.money is None or decision.money.kind == "ratio" or not points.gain:
        return {}
    columns = {"gain": Column(np.array(points.gain, dtype=np.float64), "money")}
    if decision.money.per_case and points.value_recall:
        columns["value_recall"] = Column(np.array(points.value_recall, dtype=np.float64), "percent")
    return columns


def _boxes(settings: Settings, results: TwoClasses) -> list[Box]:
    """The last one shows the points' thresholds."""
    limit = limit_of(settings.capacity) if settings.capacity else None
    if limit and limit.per:
        takes: Takes = "share" if limit.is_share else "count"
        label = Message(f"explorer_{takes}_to_flag_each", period=keyed("explorer_each", limit.per))
        return [Box("threshold", label, takes, "capacity", f"/{limit.per}")]
    number = Box("flagged", Message("explorer_number_to_flag"), "count", "capacity")
    if results.decision.ranked_by == "value":
        # No option takes an expected value, so the command gives the length of the list.
        return [number, Box("threshold", Message("explorer_least_value"), "amount", option="")]
    label = Message("explorer_threshold_lower" if settings.direction == "lower" else "explorer_threshold")
    return [number, Box("threshold", label, "chance" if results.scores == "probabilities" else "score", "threshold")]


def _cost_boxes(settings: Settings, decision: Decision, points: OperatingPoints) -> tuple[Box, ...]:
    """The report's own kind of cost. Other amounts for each case would need the rows, which a report does not hold."""
    money = decision.money
    if not points.cost_ratios or decision.threshold is None or (money and money.per_case):
        return ()

    def box(name: str, takes: Takes, default: float | None = None) -> Box:
        return Box(name, keyed("explorer", name), takes, name, given=getattr(settings, name) or default)

    if money is None or money.kind == "ratio":
        return (box("cost_ratio", "ratio"),)
    if money.kind == "errors":
        return box("cost_fp", "amount"), box("cost_fn", "amount")
    return box("action_cost", "amount"), box("case_value", "amount"), box("success_rate", "share", 1)


def _jumps(results: TwoClasses, points: OperatingPoints) -> tuple[Jump, ...]:
    """A goal that is best met by flagging nobody or everyone is no advice."""
    degenerate = {optimum.goal for optimum in results.optima if optimum.degenerate}
    return tuple(
        Jump(keyed("metric" if name in MEASURES else "explorer_jump", name), point)
        for name, point in points.named.items()
        if name not in degenerate and (name in MEASURES or name in ("costs", "top-of-list", "assured"))
    )
