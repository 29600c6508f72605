"""The roles of an evaluation, found again in a table of new cases."""

from dataclasses import replace

from reportgen.errors import InputError, quoted
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import TwoClasses
from reportgen.reading.formats.table import Table
from reportgen.reading.roles.assigning import asked_period
from reportgen.reading.roles.layouts import layout_of
from reportgen.reading.roles.outputs import OutputFinder
from reportgen.reading.roles.roles import ModelColumns, Roles, column_of_entry
from reportgen.reading.roles.vectors import with_vectors_spread
from reportgen.reading.spelling import key
from reportgen.settings.options import AMOUNTS, Settings, flag


def roles_as_evaluated(table: Table, evaluation: Evaluation, settings: Settings) -> tuple[Table, Roles]:
    """Only those that the rule needs. The table comes back with a column for each entry of a vector."""
    reading, layout = evaluation.reading, layout_of(table)
    scores = _earlier(evaluation, "score", "confidence", "class_scores")
    table, vectors = with_vectors_spread(table, layout, [*settings.scores, *scores])
    score = table.find(settings.scores[0], "--score") if settings.scores else None
    predicted = table.find(settings.predicted, "--predicted") if settings.predicted else None
    output = None if score else _same_columns(table, evaluation, predicted)
    if output is None:
        classes = {key(name): name for name in reading.classes}
        finder = OutputFinder(table, layout, vectors, settings, reading.columns["label"][0], False, lambda: classes)
        output = finder.single(_free(table, evaluation, score, predicted), score, predicted)
    if scores and not output.scores:
        raise InputError(
            f"{table.name} has no scores, and the rule is for {quoted(scores[0])}. Name them with --score."
        )
    if "other-class" in reading.remarks and not (layout.scored_class or score):
        raise InputError(
            f"{table.name} does not say which class its scores are for, as the evaluated file did. Add that column, "
            f"or name the probability of {quoted(reading.positive)} with --score."
        )
    amounts = settings.amount_columns if _ranks_by_value(evaluation) else {}
    stacked_by = [settings.model_column] if settings.model_column else _earlier(evaluation, "model_column")
    return table, Roles(
        models=(replace(output, scored_class=layout.scored_class if output.score else None),),
        amounts={option: table.find(column, flag(option)) for option, column in amounts.items()},
        time=table.find(settings.time, "--time") if settings.time and asked_period(settings) else None,
        model_columns=tuple(_present(table, stacked_by)),
    )


def _earlier(evaluation: Evaluation, *roles: str) -> list[str]:
    return [column for role in roles for column in evaluation.reading.columns.get(role, [])]


def _present(table: Table, columns: list[str]) -> list[str]:
    return list(filter(None, map(table.lookup, columns)))


def _ranks_by_value(evaluation: Evaluation) -> bool:
    decision = evaluation.results.decision if isinstance(evaluation.results, TwoClasses) else None
    return bool(decision and (decision.ranked_by == "value" or (decision.review and decision.review.by_value)))


def _same_columns(table: Table, evaluation: Evaluation, predicted: str | None) -> ModelColumns | None:
    """The reported model's, if this table has them."""
    name, classes = evaluation.models[0].name, evaluation.reading.classes

    def own(*roles: str) -> list[str]:
        earlier = _earlier(evaluation, *roles)
        return _present(table, [column for column in earlier if name in (column, column_of_entry(column))] or earlier)

    if _earlier(evaluation, "class_scores"):
        # The first release did not list them in the classes' order. Their names then tell the classes.
        is_in_order = evaluation.methods > 1 and len(own("class_scores")) == len(classes)
        return ModelColumns(class_scores=dict(zip(classes, own("class_scores"), strict=True))) if is_in_order else None
    predicted = predicted or (own("predicted")[0] if len(own("predicted")) == 1 else None)
    if not _earlier(evaluation, "score", "confidence"):
        return ModelColumns(predicted=predicted) if predicted else None
    scores = own("score", "confidence")
    if len(scores) != 1:
        return None
    if not gives_confidence(evaluation):
        return ModelColumns(scores[0])
    return ModelColumns(scores[0], predicted=predicted) if predicted else None


def gives_confidence(evaluation: Evaluation) -> bool:
    return "confidence" in evaluation.reading.remarks or "confidence" in evaluation.reading.columns


def _free(table: Table, evaluation: Evaluation, *named: str | None) -> list[str]:
    """Where the model's own column is missing, one that had another role must not be taken for it."""
    roles = ["label", "baseline_score", "weight", "segment", *AMOUNTS]
    if evaluation.league:
        roles += ["score", "predicted"]
    taken = {*named, *_present(table, _earlier(evaluation, *roles))}
    return [column for column in table.columns if column not in taken]
