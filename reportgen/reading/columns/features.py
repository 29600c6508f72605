"""The columns that may be searched for weak spots: never ids, people, free text or a model's outputs."""

from reportgen.reading import vocabulary
from reportgen.reading.columns.identifiers import names_someone
from reportgen.reading.columns.layouts import Layout
from reportgen.reading.columns.roles import Roles, column_of_entry
from reportgen.reading.formats.table import Table, is_unnamed
from reportgen.reading.spelling import slug, words
from reportgen.settings.options import Settings

_OUTPUT_WORDS = (vocabulary.PROBABILITY_WORDS - {"p", "pr"}) | vocabulary.PREDICTION_AFFIXES | vocabulary.LOGIT_WORDS
_NO_FEATURES = vocabulary.SCORES | vocabulary.PREDICTIONS | vocabulary.ROW_NUMBERS | vocabulary.WEIGHTS | {"p0", "p1"}


def feature_columns(table: Table, roles: Roles, layout: Layout, settings: Settings) -> tuple[str, ...]:
    """By their names alone, in the file's order."""
    barred = {table.find(column, "--ignore") for column in settings.ignore}
    barred |= {column for column in layout if isinstance(column, str)}
    barred |= {column_of_entry(column) for output in roles.outputs for column in output.columns}
    possible = {*roles.free(table), *roles.segment, *roles.amounts.values()}

    def is_a_feature(column: str) -> bool:
        is_an_output = slug(column) in _NO_FEATURES or bool(_OUTPUT_WORDS & set(words(column)))
        return not (column_of_entry(column) in barred or is_an_output or is_unnamed(column) or names_someone(column))

    return tuple(column for column in table.columns if column in possible and is_a_feature(column))
