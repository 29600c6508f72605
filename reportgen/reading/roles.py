"""Which column is which. Named by an option, or recognised beyond doubt, or asked about."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from reportgen.errors import InputError, listed, quoted
from reportgen.reading import vocabulary
from reportgen.reading.cells import number_or_none
from reportgen.reading.class_columns import Family, class_columns
from reportgen.reading.table import Table
from reportgen.reading.vocabulary import slug, words
from reportgen.settings.options import Settings, flag

NONE = "none"
# Key -> name of the classes in a label column: among its first rows, or (True) among all.
ClassSource = Callable[[bool], dict[str, str]]


@dataclass
class Roles:
    label: str | None = None
    score: str | None = None
    class_scores: Family = field(default_factory=dict)
    predicted: str | None = None
    id: str | None = None
    count: str | None = None
    weight: str | None = None
    # Only in counts made by an engine, where `weight` is already a sum.
    squares: str | None = None
    split: str | None = None
    baseline_score: str | None = None
    segment: list[str] = field(default_factory=list)

    def by_role(self) -> dict[str, list[str]]:
        single = {role: [column] for role, column in vars(self).items() if isinstance(column, str)}
        several = {"class_scores": list(self.class_scores.values()), "segment": self.segment}
        return single | {role: columns for role, columns in several.items() if columns}

    def free(self, table: Table) -> list[str]:
        used = {column for columns in self.by_role().values() for column in columns}
        return [column for column in table.columns if column not in used]


def named_roles(table: Table, settings: Settings, roles: Iterable[str]) -> Roles:
    named = Roles()
    for role in roles:
        wanted = getattr(settings, role)
        if isinstance(wanted, tuple) and role != "segment":
            wanted = wanted[0] if wanted else None
        if role == "segment":
            named.segment = list(dict.fromkeys(table.find(column, "--segment") for column in wanted))
        elif wanted is not None and not (role in ("count", "split") and wanted.casefold() == NONE):
            setattr(named, role, table.find(wanted, flag(role)))
    for role in ("score", "predicted", "baseline_score", "count", "weight"):
        if named.label and getattr(named, role) == named.label:
            raise InputError(f"--label and {flag(role)} both name {quoted(named.label)}. They need a column each.")
    return named


def _only(table: Table, candidates: list[str], what: str, option: str) -> str | None:
    if len(candidates) > 1:
        raise InputError(f"{table.name}: {what} could be in any of {listed(candidates)}. Name one with {option}.")
    return candidates[0] if candidates else None


def _missing(table: Table, what: str, advice: str) -> InputError:
    return InputError(
        f"{table.name}: cannot tell which column holds {what}. {advice} The columns are {listed(table.columns)}."
    )


def find_label(table: Table, roles: Roles) -> str | None:
    free = roles.free(table)
    scored = {slug(column)[2:].rstrip("01_") for column in free if slug(column).startswith("p_")}
    usual, events = (
        [column for column in free if slug(column) in names]
        for names in (vocabulary.LABELS, vocabulary.EVENTS | scored)
    )
    if [slug(column) for column in usual] == ["label"]:
        # PyCaret 2 and Hugging Face call the prediction "label", and its confidence "score".
        scores = [number for column in free if slug(column) == "score" for number in table.sample_numbers(column) or []]
        classes = len(table.sample_keys(usual[0]))
        if len(scores) >= 5 and classes > 1 and min(scores) >= 1 / classes:
            events = [
                column for column in free if 1 < len(table.sample_keys(column)) <= classes and slug(column) != "score"
            ]
        usual = list(dict.fromkeys(usual + events))
    return _only(table, usual or events, "the true outcome", "--label")


def require_label(table: Table, roles: Roles) -> str:
    label = roles.label or find_label(table, roles)
    if label is None:
        raise _missing(table, "the true outcome", "Name it with --label, or pass a file of outcomes with --truth.")
    numbers = set(table.sample_numbers(label) or [])
    if len(numbers) > 2 and sum(number % 1 > 0 for number in numbers) > 1:
        raise regression(table, label)
    return label


def regression(table: Table, label: str) -> InputError:
    return InputError(
        f"{table.name}: {quoted(label)} holds continuous numbers, not classes. reportgen evaluates classifiers, "
        "not regression. If the classes are in another column, name it with --label."
    )


def find_id(table: Table, roles: Roles, required: bool) -> str | None:
    free = roles.free(table)
    candidates = [column for column in free if slug(column) == "id"] or [
        column
        for column in free
        if words(column)[-1:] in (("id",), ("uuid",), ("key",))
        and (required or len(set(table.sample(column))) == len(table.sample(column)))
    ]
    if not required:
        return candidates[0] if len(candidates) == 1 else None
    if found := _only(table, candidates, "the id", "--id"):
        return found
    raise _missing(table, "the id", "Files are joined on an id, never by position: name it with --id.")


def find_split(table: Table, roles: Roles) -> str | None:
    def may_split(column: str) -> bool:
        if slug(column) in vocabulary.SPLITS:
            return True
        if flagged_part(column):
            return vocabulary.are_conventional(table.sample_keys(column))
        values = set(table.sample(column))
        if len(values) > 20 or not any(map(vocabulary.part_named, values)):
            return False
        parts = {vocabulary.part_named(value) for value in table.sample_keys(column)}
        return None not in parts or len(parts) > 2 or slug(column) in vocabulary.MAYBE_SPLITS

    candidates = [column for column in roles.free(table) + roles.segment if may_split(column)]
    return _only(table, candidates, "the mark of training and test rows", "--split (or pass --split none)")


def flagged_part(column: str) -> str | None:
    """The part that a yes/no column such as `is_train` marks."""
    rest = [word for word in words(column) if word not in ("is", "in", "set", "flag", "out")]
    return (
        vocabulary.part_named(rest[0])
        if len(rest) == 1 and rest[0] not in ("fit", "dev", "valid", "val", "held", "hold", "eval", "evaluation")
        else None
    )


def settle_scores(table: Table, roles: Roles, label: str, classes_of: ClassSource, settings: Settings) -> None:
    """Fills in the score, or a score per class, and the predicted class."""
    only_classes = roles.predicted is not None and roles.score is None
    predictions = [column for column in roles.free(table) if _names_a_prediction(column, label, roles)]
    as_classes = [column for column in predictions if _holds_classes(table, column)]
    if roles.predicted is None and len(as_classes) == 1:
        roles.predicted = as_classes[0]
    if roles.score:
        return
    free = [column for column in roles.free(table) if column not in as_classes]
    exact = [
        column
        for column in free
        if (slug(column) in vocabulary.SCORES | vocabulary.CONFIDENCES or column in predictions)
        and f"{column}[0]" not in table.columns
    ]
    if only_classes and settings.score_kind != "confidence":
        return
    if len(exact) != 1 or class_columns(table, free, classes_of(False), label):
        roles.class_scores = class_columns(table, free, classes_of(True), label) if free else {}
    if not roles.class_scores:
        roles.score = _only(table, exact, "the score", "--score") or _likely_score(table, free, roles)
    if not (roles.score or roles.class_scores or roles.predicted):
        _only(table, as_classes, "the predicted class", "--predicted")
        raise _missing(table, "the model's score", "Name it with --score, or name predicted classes with --predicted.")


def _names_a_prediction(column: str, label: str, roles: Roles) -> bool:
    own = {f"{prefix}_{slug(label)}" for prefix in ("prediction", "predicted", "pred", "i")}
    own |= {f"{slug(label)}_{suffix}" for suffix in ("prediction", "predicted", "pred")}
    # With the outcomes in another file, a column named like them is the prediction, as in a Kaggle submission.
    if roles.label is None:
        own |= {slug(label)} if roles.score is None else set()
    return slug(column) in vocabulary.PREDICTIONS | own or (slug(column) == "label" and roles.label is not None)


def _holds_classes(table: Table, column: str) -> bool:
    return not any(number % 1 for number in table.sample_numbers(column) or [])


def _likely_score(table: Table, free: list[str], roles: Roles) -> str | None:
    """A column that is only partly named like a score could be a feature, such as a credit score."""
    numbers = {column: values for column in free if (values := table.sample_numbers(column))}
    shares = [
        column
        for column, values in numbers.items()
        if sum(0 <= v <= 1 for v in values) >= len(values) - 1 and any(v % 1 for v in values)
    ]
    hinted = [column for column in numbers if set(words(column)) & vocabulary.SCORE_WORDS]
    if candidates := [column for column in hinted if column in shares]:
        return _only(table, hinted if len(candidates) > 1 else candidates, "the score", "--score")
    if roles.predicted:
        return None
    others = [column for column in numbers if not column.startswith("(column ") and "id" not in words(column)]
    if len(others) == 1 and others[0] in shares + hinted:
        return others[0]
    if len(shares + hinted) > 1:
        _only(table, list(dict.fromkeys(hinted + shares)), "the score", "--score")
    return None


def has_unused_weights(table: Table, roles: Roles) -> bool:
    return roles.weight is None and any(slug(column) in vocabulary.WEIGHTS for column in roles.free(table))


def check_for_counts(table: Table, roles: Roles) -> None:
    """A table of counts read as rows would be wrong in every figure."""
    free = [column for column in roles.free(table) if not column.startswith("(column ")]
    if len(free) > 4 or any("id" in words(column) for column in free):
        return
    for column in free:
        numbers = [number_or_none(text) for text in table.sample(column)] if slug(column) in vocabulary.COUNTS else []
        row_numbers = numbers in (list(range(len(numbers))), list(range(1, len(numbers) + 1))) and len(numbers) > 2
        if set(numbers) - {1, None} and not row_numbers:
            raise InputError(
                f"{table.name}: does each row stand for as many cases as {quoted(column)} says? "
                f"If so, pass --count {quoted(column)}. If each row is one case, pass --count none."
            )
