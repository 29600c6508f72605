"""The columns with each model's scores and predicted classes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.errors import InputError, listed
from reportgen.reading import vocabulary
from reportgen.reading.columns.class_columns import (
    add_up_to_one,
    class_columns,
    class_named_by,
    summing_class_columns,
    unmatched_class_columns,
)
from reportgen.reading.columns.layouts import Layout
from reportgen.reading.columns.outcome import subject_of
from reportgen.reading.columns.roles import Family, ModelColumns, not_found, only
from reportgen.reading.columns.vectors import Vector
from reportgen.reading.formats.table import Table, is_unnamed
from reportgen.reading.spelling import key, slug, tidied, words
from reportgen.settings.options import Settings

_OR_SEVERAL = ", or repeat that to compare models"


def holds_shares(table: Table, column: str) -> bool:
    """Whether the first values could be probabilities, but for a total."""
    values = table.sample_numbers(column) or []
    return sum(0 <= value <= 1 for value in values) >= len(values) - 1 and any(value % 1 for value in values)


@dataclass(frozen=True)
class OutputFinder:
    table: Table
    layout: Layout
    vectors: dict[str, Vector]
    settings: Settings
    # The outcome's name, and whether it is a column of this table.
    label: str
    has_label: bool
    # Key -> name of the classes among all rows, which may take a pass over the file.
    all_classes: Callable[[], dict[str, str]]

    def named(self, column: str, may_be_codes: bool) -> ModelColumns:
        if vector := self.vectors.get(column):
            return self._of_vector(vector)
        keys = self.table.sample_keys(column)
        is_numeric = self.table.sample_numbers(column) is not None
        are_codes = len(self._classes) > 2 and self.settings.positive is None and self._holds_classes(column)
        if keys & self._classes.keys() and ((are_codes and may_be_codes) or not is_numeric):
            return ModelColumns(predicted=column)
        return self._of_score(column)

    def single(self, free: list[str], score: str | None, predicted: str | None) -> ModelColumns:
        """The one model of a table. `score` and `predicted` are what the options name."""
        inside_vectors = {column for each in self.vectors.values() for column in each.columns.values()}
        free = [column for column in free if column not in inside_vectors and column not in self.vectors]
        predictions = [column for column in free if self._names_a_prediction(column, score)]
        as_classes = [column for column in predictions if self._holds_classes(column)]
        if score:
            found = self.named(score, may_be_codes=False)
        elif predicted and not self._needs_confidence:
            found = ModelColumns()
        else:
            rest = [column for column in free if column not in as_classes]
            found = self._recognised(rest, predictions, has_classes=bool(predicted or len(as_classes) == 1))
        found = replace(found, predicted=predicted or found.predicted or self._predicted_among(as_classes))
        if not found.columns:
            only(self.table, as_classes, "the predicted class", "predicted")
            advice = "Name it with --score, or name predicted classes with --predicted."
            option = (
                "predicted" if self._is_like_the_classes(max(self.table.columns, key=self._likelihood)) else "score"
            )
            raise not_found(self.table, "the model's score", advice, option, self._likelihood)
        return found

    @property
    def _needs_confidence(self) -> bool:
        settings = self.settings
        return settings.score_kind == "confidence" or bool(settings.min_confidence or settings.min_accuracy)

    @cached_property
    def _classes(self) -> dict[str, str]:
        """As far as they are known without a pass over the file."""
        if not self.has_label:
            return self.all_classes()
        return {key(text): tidied(text) for text in sorted(set(self.table.sample(self.label))) if text.strip()}

    def _of_score(self, column: str) -> ModelColumns:
        called_confidence = column == self.layout.confidence or slug(column) in vocabulary.CONFIDENCES
        named = class_named_by(column, self._classes, numbers_too=self.layout.scored_class is not None)
        level = None if named else self.layout.scored_class
        return ModelColumns(column, called_confidence=called_confidence, scored_class=level, named_class=named)

    def _of_vector(self, vector: Vector) -> ModelColumns:
        return ModelColumns(
            class_scores=vector.columns,
            by_position=vector.by_position,
            order=self._stated_order(),
            predicts_positions=self.layout.predicts_positions,
        )

    def _stated_order(self) -> tuple[str, ...]:
        """Of the column that the outcome was indexed into. Features are indexed too, and may have the same values."""
        if self.label in self.table.code_names:
            return ()
        telling, coded = {*words(self.label), "label", "target", "prediction"}, self.table.code_names
        orders = [names for column, names in coded.items() if self._indexes_the_outcome(column, names)]
        orders += [names for column, names in coded.items() if telling & set(words(column))]
        return next((tuple(names) for names in orders if self._classes.keys() <= set(map(key, names))), ())

    def _indexes_the_outcome(self, column: str, names: list[str]) -> bool:
        if not (self.has_label and column in self.table.columns):
            return False
        by_code = {str(code): key(name) for code, name in enumerate(names)}
        pairs = set(zip(self.table.sample(column), self.table.sample(self.label), strict=False))
        return all(by_code.get(key(code)) == key(outcome) for code, outcome in pairs if outcome)

    def _names_a_prediction(self, column: str, score: str | None) -> bool:
        if column == self.layout.confidence:
            return False
        subject = subject_of(column, vocabulary.PREDICTION_AFFIXES | {"i"})
        about_the_label = subject in (words(self.label), subject_of(self.label, vocabulary.OUTCOME_AFFIXES))
        # With the outcomes in another file, a column named like them is the prediction, as in a Kaggle submission.
        like_the_label = not self.has_label and not score and slug(column) == slug(self.label)
        return (
            slug(column) in vocabulary.PREDICTIONS
            or column == self.layout.predicted
            or (slug(column) == "label" and self.has_label)
            or (about_the_label and subject != words(column))
            or like_the_label
        )

    def _holds_classes(self, column: str) -> bool:
        return not any(number % 1 for number in self.table.sample_numbers(column) or [])

    def _predicted_among(self, candidates: list[str]) -> str | None:
        if self.layout.predicted in candidates and slug(str(self.layout.predicted)) not in vocabulary.LABELS:
            spelled_out = [column for column in candidates if slug(column) == "predicted_label"]
            return spelled_out[0] if spelled_out else self.layout.predicted
        if len(candidates) > 1:
            candidates = [column for column in candidates if self.table.sample_keys(column) & self._classes.keys()]
        return candidates[0] if len(candidates) == 1 else None

    def _recognised(self, free: list[str], predictions: list[str], has_classes: bool) -> ModelColumns:
        if vector := self._vector():
            return self._of_vector(vector)
        # Of many classes, a tool's one score is for a class that the file does not name.
        laid_out = (self.layout.score, self.layout.confidence)[:: -1 if len(self._classes) > 2 else 1]
        by_layout = [column for column in laid_out if column in free]
        names = vocabulary.SCORES | vocabulary.CONFIDENCES
        exact = by_layout[:1] or [column for column in free if slug(column) in names or column in predictions]
        if family := self._class_columns(free, has_rival=len(exact) == 1):
            return ModelColumns(class_scores=family)
        if not exact and (
            family := summing_class_columns(self.table, free, self._classes)
            or unmatched_class_columns(self.table, free)
        ):
            return ModelColumns(class_scores=family)
        score = only(self.table, [str(column) for column in exact], "the score", "score", _OR_SEVERAL)
        score = score or self._likely_score(free, has_classes)
        return self._of_score(score) if score else ModelColumns()

    def _vector(self) -> Vector | None:
        allowed = {*vocabulary.CLASS_COLUMN_WORDS, *vocabulary.OUTPUT_WORDS, *words(self.label), "label", "values"}
        by_layout = [
            column for column in self.vectors if column in (self.layout.probability_list, self.layout.distribution)
        ]
        usual = by_layout or [column for column in self.vectors if set(words(column)) <= allowed]
        summing = [column for column in usual if add_up_to_one(self.table, self.vectors[column].columns)]
        if len(candidates := summing or usual) > 1:
            raise InputError(f"{self.table.name} has several vectors of scores: {listed(candidates)}. Pass --score.")
        return self.vectors[candidates[0]] if candidates else None

    def _class_columns(self, free: list[str], has_rival: bool) -> Family:
        stated = {key(name): tidied(name) for name in self.settings.classes}
        family = class_columns(self.table, free, self._classes, self.label)
        is_whole = add_up_to_one(self.table, family) and set(map(key, family)) == self._classes.keys()
        # The first rows may lack a class. Beside a plain score, that is worth a pass only if they give a hint.
        if (
            free
            and not (is_whole and len(family) == sum(holds_shares(self.table, column) for column in free))
            and (family or not has_rival)
        ):
            family = class_columns(self.table, free, self.all_classes(), self.label)
        return family or class_columns(self.table, free, stated, self.label)

    def _likely_score(self, free: list[str], has_classes: bool) -> str | None:
        """A column that is only partly named like a score could be a feature, such as a credit score."""
        numeric = [column for column in free if self.table.sample_numbers(column)]
        shares = [column for column in numeric if holds_shares(self.table, column)]
        hinted = [column for column in numeric if set(words(column)) & vocabulary.SCORE_WORDS]
        if candidates := [column for column in hinted if column in shares]:
            return only(self.table, hinted if len(candidates) > 1 else candidates, "the score", "score", _OR_SEVERAL)
        if has_classes:
            return None
        others = [column for column in numeric if not is_unnamed(column) and "id" not in words(column)]
        if len(others) == 1 and others[0] in shares + hinted:
            return others[0]
        if len(shares + hinted) > 1:
            only(self.table, list(dict.fromkeys(hinted + shares)), "the score", "score", _OR_SEVERAL)
        return None

    def _likelihood(self, column: str) -> float:
        hints = set(words(column)) & vocabulary.OUTPUT_WORDS
        return 2 * bool(hints) + 2 * holds_shares(self.table, column) + self._is_like_the_classes(column)

    def _is_like_the_classes(self, column: str) -> bool:
        return column != self.label and self.table.sample_keys(column) == self._classes.keys()
