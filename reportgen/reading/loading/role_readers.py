"""A reader for each role, and what they have read as `Cases` and `Outputs`."""

from dataclasses import replace

import numpy as np

from reportgen.errors import InputError, listed, quoted
from reportgen.reading import limits, vocabulary
from reportgen.reading.columns.assigning import insists_on_time
from reportgen.reading.columns.identifiers import check_not_people
from reportgen.reading.columns.roles import ModelColumns, Roles, is_named
from reportgen.reading.columns.splits import numbers_folds, parts_of
from reportgen.reading.formats.table import Table
from reportgen.reading.loading.model import Cases, Outputs
from reportgen.reading.loading.outcomes import Outcomes
from reportgen.reading.predictions import Labels
from reportgen.reading.spelling import slug
from reportgen.reading.values import numbers
from reportgen.reading.values.categories import (
    Categories,
    CategoryReader,
    PredictionReader,
    TentativeReader,
    class_reader,
)
from reportgen.reading.values.dates import MOST_UNDATED, NO_DAY, Dates, DayReader, UnreadableDates
from reportgen.reading.values.features import feature_of, feature_reader
from reportgen.reading.values.ids import IdReader, Ids, Numbering, UniquenessReader
from reportgen.reading.values.numbers import AmountReader, CountReader, Decimals, NumberReader
from reportgen.reading.values.readers import Reader, read_columns
from reportgen.reading.values.segments import in_ranges, segment_reader, segment_values
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats


def decimals_of(table: Table, roles: Roles, settings: Settings) -> Decimals:
    """Entries of a vector have a point in any file, so they say nothing about the other columns."""
    scores = [column for output in roles.outputs for column in output.scores if not column.endswith("]")]
    others = [column for column in (roles.count, roles.weight, *roles.amounts.values()) if column]
    return Decimals.of(table, scores + others, settings.decimal)


class OutputReaders:
    def __init__(self, table: Table, columns: ModelColumns, decimals: Decimals) -> None:
        self._table, self._columns = table, columns
        self._classes, scores = tuple(columns.ordered_class_scores), columns.scores
        self._scores = NumberReader(table, *scores, decimals=decimals, checks=numbers.SCORE) if scores else None
        self._predicted = PredictionReader(table, columns.predicted) if columns.predicted else None
        self._scored_class = class_reader(table, columns.scored_class) if columns.scored_class else None

    def all(self) -> list[Reader | None]:
        return [self._scores, self._predicted, self._scored_class]

    def outputs(self) -> Outputs:
        return Outputs(
            self._columns,
            score=self._scores.values() if self._scores and not self._classes else None,
            class_scores=self._scores.by_column() if self._scores and self._classes else None,
            classes=self._classes,
            predicted=self._predicted.categories() if self._predicted else None,
            scored_class=self._only_scored_class(),
        )

    def _only_scored_class(self) -> str | None:
        levels = self._scored_class.categories().without(vocabulary.MISSING).names if self._scored_class else []
        if len(levels) > 1:
            raise InputError(
                f"{self._table.name}: by {quoted(self._columns.scored_class)}, the rows score different classes "
                f"({listed(levels)}). Keep the rows of one, or write a probability column for each class."
            )
        return levels[0] if levels else None


class CaseReaders:
    def __init__(
        self, table: Table, roles: Roles, settings: Settings, decimals: Decimals, keeps_ids: bool = True
    ) -> None:
        """Unless it `keeps_ids`, ids that prove to be all different are of no further use."""
        self._table, self._roles, self._settings = table, roles, settings

        def weights(column: str | None) -> NumberReader | None:
            return NumberReader(table, column, decimals=decimals, checks=numbers.WEIGHT) if column else None

        def values(column: str | None, option: str | None, most: int = limits.SEGMENT_VALUES) -> CategoryReader | None:
            """A column that was not named is read past its role's limit, to tell whether it has that role."""
            if column is None:
                return None
            if is_named(option):
                return CategoryReader(table, column, most)
            return TentativeReader(table, column, limits.SEGMENT_VALUES)

        self._label = class_reader(table, roles.label) if roles.label else None
        self._count = CountReader(table, roles.count, decimals=decimals, checks=numbers.COUNT) if roles.count else None
        self._weight = weights(roles.weight)
        self._squares = NumberReader(table, roles.squares, decimals=decimals, checks=[]) if roles.squares else None
        self._id: IdReader | UniquenessReader | None = IdReader(table, *roles.id) if roles.id else None
        if not keeps_ids and len(roles.id) == 1 and UniquenessReader.suits(table, *roles.id):
            self._id = UniquenessReader(table, *roles.id)
        self._groups = {column: IdReader(table, column) for column in roles.groups if (column,) != roles.id}
        self._split = CategoryReader(table, roles.split) if roles.split else None
        self._fold = values(roles.fold, settings.fold)
        self._repeat = values(roles.repeat, settings.repeat, limits.REPEATS)
        self._models = {each: values(each, settings.model_column, limits.MODELS) for each in roles.model_columns}
        self._time = DayReader(table, roles.time) if roles.time else None
        self._amounts = {option: AmountReader(table, column, decimals) for option, column in roles.amounts.items()}
        self._segments = {
            column: NumberReader(table, column, decimals=decimals, checks=numbers.SCORE)
            if column in roles.bands
            else segment_reader(table, column, decimals)
            for column in roles.segment
        }
        searched = roles.features[: limits.SEARCHED_COLUMNS] if settings.weak_spots else ()
        self._features = {name: reader for name in searched if (reader := feature_reader(table, name, decimals))}

    def all(self) -> list[Reader | None]:
        single = [self._label, self._count, self._weight, self._squares, self._id]
        single += [self._split, self._fold, self._repeat, self._time]
        return [
            *single,
            *self._groups.values(),
            *self._models.values(),
            *self._amounts.values(),
            *self._segments.values(),
            *self._features.values(),
        ]

    def cases(self, ids: Numbering, groups: dict[str, Numbering], truth: Outcomes | None) -> tuple[Cases, int]:
        """Also the number of the `truth`'s outcomes that no row has."""
        own_ids = self._ids(ids)
        if truth and own_ids:
            outcome, unmatched, unused = truth.joined(self._table.name, own_ids)
        else:
            assert self._label
            outcome, unmatched, unused = self._label.categories(), None, 0
        found = {column: groups[slug(column)].of(reader) for column, reader in self._groups.items()}
        grouped = {column: each for column in self._roles.groups if (each := found.get(column, own_ids))}
        return replace(self.cases_with(outcome), unmatched=unmatched, ids=own_ids, groups=grouped), unused

    def _ids(self, numbering: Numbering) -> Ids | None:
        reader = self._id
        if isinstance(reader, UniquenessReader):
            if reader.proved_unique():
                return None
            read_columns(self._table, [reader := IdReader(self._table, *self._roles.id)], beside=self.all())
        return numbering.of(reader) if reader else None

    def cases_with(self, outcome: Categories) -> Cases:
        """Without any ids."""
        parts = self._parts()
        return Cases(
            outcome,
            parts=parts,
            count=_numbers(self._count),
            weight=_numbers(self._weight),
            squares=_numbers(self._squares),
            fold=_labels(self._fold or (None if parts else self._split_of_folds())),
            repeat=_labels(self._repeat),
            dates=self._dates(),
            amounts={option: reader.values() for option, reader in self._amounts.items()},
            segments={name: self._segment(name) for name in self._segments},
            features={name: found for name, reader in self._features.items() if (found := feature_of(reader))},
        )

    def _segment(self, column: str) -> Labels | Floats:
        values = segment_values(self._segments[column], self._settings.date_order)
        check_not_people(self._table, column, values.names if isinstance(values, Labels) else None)
        edges = self._roles.bands.get(column)
        return values if edges is None or isinstance(values, Labels) else in_ranges(values, edges)

    def model_names(self) -> dict[str, Categories]:
        return {column: values for column, reader in self._models.items() if (values := _categories(reader))}

    def _parts(self) -> Categories | None:
        if not (self._split and self._roles.split):
            return None
        return parts_of(self._table.name, self._roles.split, self._split.categories(), is_named(self._settings.split))

    def _split_of_folds(self) -> CategoryReader | None:
        split = self._split if self._settings.fold is None else None
        return split if split and numbers_folds(split.columns[0], split.categories()) else None

    def _dates(self) -> Dates | None:
        if self._time is None:
            return None
        insists = insists_on_time(self._settings)
        try:
            dates = self._time.dates(self._settings.date_order)
        except UnreadableDates as error:
            if insists or error.ambiguous:
                raise self._table.bad_cell(error.index, str(self._roles.time), error.problem) from None
            return None
        return dates if insists or np.mean(dates.days == NO_DAY) <= MOST_UNDATED else None


def _numbers(reader: NumberReader | None) -> Floats | None:
    return reader.values() if reader else None


def _categories(reader: CategoryReader | None) -> Categories | None:
    fits = reader and (not isinstance(reader, TentativeReader) or reader.fits)
    return reader.categories() if reader and fits else None


def _labels(reader: CategoryReader | None) -> Labels | None:
    values = _categories(reader)
    return values.without(vocabulary.MISSING).in_order() if values else None
