"""The layouts that other tools write. A new one is an entry here, an example in the tests and a row in the docs."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from reportgen.reading.formats.table import Table


class Layout(NamedTuple):
    """Columns are given in lower case, and `*` stands for any text. An option overrules each role."""

    # The columns by which the layout is known. Those of the roles below need not all be there.
    signs: tuple[str, ...] = ()
    predicted: str | None = None
    score: str | None = None
    # A score that is the predicted class's.
    confidence: str | None = None
    # Names the class that the score is for.
    scored_class: str | None = None
    # Two lists in each row: the classes, and their probabilities.
    class_list: str | None = None
    probability_list: str | None = None
    # The first of a column for each class, of which only the first has a name.
    distribution: str | None = None
    id: str | None = None
    fold: str | None = None
    repeat: str | None = None
    # Those of these columns that vary name the model together.
    models: tuple[str, ...] = ()
    # The predicted class is a position in the vector, whose order need not be the sorted one.
    predicts_positions: bool = False


# Where several fit a file, the first to give a role decides it.
LAYOUTS = {
    "Azure Machine Learning": Layout(("scored labels",), predicted="scored labels", score="scored probabilities"),
    "BigQuery ML": Layout(("predicted_*_probs",), probability_list="predicted_*_probs"),
    "caret": Layout(("pred", "obs", "rowindex"), predicted="pred", id="rowindex", fold="resample", models=("*",)),
    "H2O": Layout(("predict", "p0"), predicted="predict"),
    "Hugging Face pipelines": Layout(("label", "score"), predicted="label"),
    "Hugging Face zero-shot": Layout(("*labels", "*scores"), class_list="*labels", probability_list="*scores"),
    "KNIME": Layout(("prediction (*)",), predicted="prediction (*)"),
    "PyCaret": Layout(("prediction_label",), predicted="prediction_label", confidence="prediction_score"),
    "SageMaker Autopilot": Layout(("labels", "probabilities"), class_list="labels", probability_list="probabilities"),
    "SAS Enterprise Miner": Layout(
        ("em_*",), predicted="em_classification", score="em_eventprobability", confidence="em_probability"
    ),
    "SAS PROC LOGISTIC": Layout(("_level_",), scored_class="_level_"),
    "Snowflake": Layout(("*.class", "*.logs"), predicted="*.class"),
    "Spark": Layout(("rawprediction*",), predicted="prediction", predicts_positions=True),
    "tidymodels, repeated": Layout((".row", "id", "id2"), fold="id2", repeat="id"),
    "tidymodels": Layout((".row",), id=".row", fold="id", models=("wflow_id", "model", ".config", ".iter")),
    "Vertex AI": Layout(("*classes", "*scores"), class_list="*classes", probability_list="*scores"),
    "Others with a class and its score": Layout(("class", "score"), predicted="class"),
    "Weka": Layout(("inst#", "predicted"), predicted="predicted", confidence="prediction", distribution="distribution"),
}


def _fits(name: str, pattern: str) -> bool:
    start, star, end = pattern.partition("*")
    return name.startswith(start) and name[len(start) :].endswith(end) if star else name == pattern


def layout_of(table: Table) -> Layout:
    """The roles that the known layouts give this table's columns, under the table's own names for them."""
    folded = {column.casefold(): column for column in table.columns}

    def matching(patterns: Iterable[str]) -> list[str]:
        return [column for pattern in patterns for name, column in folded.items() if _fits(name, pattern)]

    def found(given: Any) -> Any:
        if isinstance(given, str):
            return next(iter(matching([given])), None)
        return tuple(matching(given)) if isinstance(given, tuple) else given

    fitting = [layout for layout in LAYOUTS.values() if all(matching([sign]) for sign in layout.signs)]
    roles = {
        role: value for each in reversed(fitting) for role, given in each._asdict().items() if (value := found(given))
    }
    return Layout(**roles)
