"""The roles of an evaluation, found again in a table of new cases."""

from dataclasses import replace

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.evaluation.record import Evaluation, OwnReading
from reportgen.evaluation.results import TwoClasses
from reportgen.reading.arrays import Arrays
from reportgen.reading.columns.assigning import asked_period
from reportgen.reading.columns.class_columns import class_named_by
from reportgen.reading.columns.layouts import Layout, layout_of
from reportgen.reading.columns.outputs import OutputFinder
from reportgen.reading.columns.roles import ModelColumns, Roles, column_of_entry
from reportgen.reading.columns.vectors import with_vectors_spread
from reportgen.reading.formats.table import Table
from reportgen.reading.spelling import key
from reportgen.settings.options import AMOUNTS, Settings, flag

_OUTPUT_ROLES = ("score", "class_scores", "confidence", "predicted")


def roles_as_evaluated(
    table: Table, evaluation: Evaluation, settings: Settings, *, with_amounts: bool
) -> tuple[Table, Roles]:
    """Only those that the rule needs. The table comes back with a column for each entry of a vector."""
    reading, layout, own = evaluation.reading, layout_of(table), own_reading(evaluation)
    scores = _among(own.columns, "class_scores") or _among(own.columns, "score", "confidence")
    table, vectors = with_vectors_spread(table, layout, [*settings.scores, *scores])
    score = table.find(settings.scores[0], "--score") if settings.scores else None
    predicted = table.find(settings.predictions[0], "--predicted") if settings.predicted else None
    output = None if score else _same_columns(table, evaluation, own, predicted)
    if output is None:
        free = _free(table, evaluation, score, predicted) if score else _stand_ins(table, evaluation, own, predicted)
        classes = {key(name): name for name in reading.classes}
        finder = OutputFinder(table, layout, vectors, settings, reading.columns["label"][0], False, lambda: classes)
        output = finder.single(free, score, predicted)
    if scores and not output.scores:
        raise InputError(
            f"{table.name} has no scores, and the rule is for {quoted(scores[0])}. Name them with --score."
        )
    output = _with_its_class(output, evaluation, layout)
    says_its_class = output.scored_class or output.named_class or evaluation.settings.score_kind == "other-class"
    if "other-class" in own.remarks and not (says_its_class or score):
        raise InputError(
            f"{table.name} does not say which class its scores are for, as the evaluated file did. Add that column, "
            f"or name the probability of {quoted(reading.positive)} with --score."
        )
    amounts = settings.amount_columns if with_amounts or _ranks_by_value(evaluation) else {}
    stacked_by = [settings.model_column] if settings.model_column else _among(reading.columns, "model_column")
    return table, Roles(
        models=(replace(output, are_logits="softmax" in own.remarks),),
        amounts={option: table.find(column, flag(option)) for option, column in amounts.items()},
        time=table.find(settings.time, "--time") if settings.time and asked_period(settings) else None,
        model_columns=tuple(_present(table, stacked_by)),
    )


def _with_its_class(output: ModelColumns, evaluation: Evaluation, layout: Layout) -> ModelColumns:
    """As the report read it. Before the methods of format 3, a score's name said nothing."""
    if output.score is None:
        return output
    classes = {key(name): name for name in evaluation.reading.classes if evaluation.methods > 2}
    named = class_named_by(output.score, classes, numbers_too=layout.scored_class is not None)
    return replace(output, named_class=named, scored_class=None if named else layout.scored_class)


def own_reading(evaluation: Evaluation) -> OwnReading:
    """The reported model's. Before format 3, several models were told apart only by their columns' names."""
    reading, name = evaluation.reading, evaluation.models[0].name
    if name in reading.by_model:
        return reading.by_model[name]
    outputs = {role: reading.columns[role] for role in _OUTPUT_ROLES if role in reading.columns}
    named = {
        role: own
        for role, columns in outputs.items()
        if (own := [column for column in columns if name in (column, column_of_entry(column))])
    }
    return OwnReading(named if named and evaluation.league else outputs, reading.remarks)


def _among(columns: dict[str, list[str]], *roles: str) -> list[str]:
    return [column for role in roles for column in columns.get(role, [])]


def _present(table: Table, columns: list[str]) -> list[str]:
    return list(filter(None, map(table.lookup, columns)))


def _ranks_by_value(evaluation: Evaluation) -> bool:
    decision = evaluation.results.decision if isinstance(evaluation.results, TwoClasses) else None
    return bool(decision and (decision.ranked_by == "value" or (decision.review and decision.review.by_value)))


def _same_columns(table: Table, evaluation: Evaluation, own: OwnReading, predicted: str | None) -> ModelColumns | None:
    """The reported model's, if this table has them."""
    classes = evaluation.reading.classes
    if class_scores := _among(own.columns, "class_scores"):
        # The first release did not list them in the classes' order. Their names then tell the classes.
        present = _present(table, class_scores)
        is_in_order = evaluation.methods > 1 and len(present) == len(class_scores) == len(classes)
        return ModelColumns(class_scores=dict(zip(classes, present, strict=True))) if is_in_order else None

    def only_one(*roles: str) -> str | None:
        columns = _among(own.columns, *roles)
        return table.lookup(columns[0]) if len(columns) == 1 else None

    score, predicted = only_one("score", "confidence"), predicted or only_one("predicted")
    if not _among(own.columns, "score", "confidence"):
        return ModelColumns(predicted=predicted) if predicted else None
    if not gives_confidence(own):
        return ModelColumns(score) if score else None
    return ModelColumns(score, predicted=predicted) if score and predicted else None


def gives_confidence(own: OwnReading) -> bool:
    return "confidence" in own.remarks or "confidence" in own.columns


def _stand_ins(table: Table, evaluation: Evaluation, own: OwnReading, predicted: str | None) -> list[str]:
    """The columns that may be searched for the model's output. Only arrays had no names of the user's to go by."""
    wanted = _among(own.columns, "class_scores") or _among(own.columns, "score", "confidence")
    if not predicted and (not wanted or gives_confidence(own)):
        wanted += _among(own.columns, "predicted")
    if all(column_of_entry(column) in Arrays._fields for column in wanted) and not evaluation.league:
        return _free(table, evaluation, predicted)
    if lacking := [column for column in wanted if not table.lookup(column)]:
        option = "--predicted" if lacking[0] in _among(own.columns, "predicted") else "--score"
        raise InputError(
            f"{table.name} has no column {listed(lacking)}, which the rule is for. If the same model's output has "
            f"another name here, give it with {option}. {suggestion(lacking[0], table.columns)}"
        )
    return _present(table, wanted)


def _free(table: Table, evaluation: Evaluation, *named: str | None) -> list[str]:
    """A column that had another role must not be taken for the model's."""
    roles = ["label", "baseline_score", "weight", "segment", *AMOUNTS]
    taken = {*named, *_present(table, _among(evaluation.reading.columns, *roles))}
    return [column for column in table.columns if column not in taken]
