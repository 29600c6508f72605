"""The column of true outcomes."""

from reportgen.errors import InputError, quoted
from reportgen.reading import vocabulary
from reportgen.reading.columns.roles import not_found, only
from reportgen.reading.formats.table import Table
from reportgen.reading.spelling import slug, words

# A column with more values than this, in the first rows, is not taken for the outcome on a hint in its name alone.
MOST_HINTED_CLASSES = 100


def find_label(table: Table, free: list[str]) -> str | None:
    # SAS scores the outcome BAD in P_BAD1.
    scored = {slug(column)[2:].rstrip("01_") for column in free if slug(column).startswith("p_")}
    usual = [column for column in free if slug(column) in vocabulary.LABELS and not _holds_lists(table, column)]
    events = [column for column in free if slug(column) in vocabulary.EVENTS | scored]
    either = [column for column in usual if slug(column) in vocabulary.OUTCOME_OR_PREDICTION]
    if any(slug(column) in vocabulary.TRUTHS for column in usual):
        usual = [column for column in usual if column not in either]
    elif len(usual) == 1 and either:
        usual = list(dict.fromkeys(usual + _rivals_of(table, either[0], free, events)))
    return only(table, usual or events or _hinted(table, free), "the true outcome", "label")


def _holds_lists(table: Table, column: str) -> bool:
    return any(text.startswith("[") and "," in text for text in table.sample(column)[:1])


def _rivals_of(table: Table, label: str, free: list[str], events: list[str]) -> list[str]:
    """Where `label` could be the prediction, the columns that would then be the outcome."""
    classes = len(table.sample_keys(label))
    confidences = [column for column in free if slug(column) in {"score", *vocabulary.CONFIDENCES}]
    scores = [number for column in confidences for number in table.sample_numbers(column) or []]
    alike = [column for column in free if column not in confidences]
    is_confident = len(scores) >= 5 and classes > 1 and 1 / classes <= min(scores) <= max(scores) <= 1
    if is_confident and not any(slug(column) in vocabulary.PREDICTIONS for column in free):
        return [column for column in alike if 1 < len(table.sample_keys(column)) <= classes]
    truths = [column for column in alike if _has_affix(column, vocabulary.TRUTH_AFFIXES)]
    return events + [column for column in truths if 1 < len(table.sample_keys(column)) <= classes + 1]


def _has_affix(column: str, affixes: frozenset[str]) -> bool:
    parts = words(column)
    return len(parts) > 1 and (parts[0] in affixes or parts[-1] in affixes)


def subject_of(column: str, affixes: frozenset[str]) -> tuple[str, ...]:
    """`genre`, of true_genre or genre_pred."""
    return tuple(word for word in words(column) if word not in affixes)


def _hinted(table: Table, free: list[str]) -> list[str]:
    """Such as true_genre or genre beside pred_genre; failing that, target_dropout or churn_flag."""
    outputs = vocabulary.PREDICTION_AFFIXES | vocabulary.SCORE_WORDS
    predictions = [column for column in free if _has_affix(column, vocabulary.PREDICTION_AFFIXES)]
    predicted = {subject_of(column, vocabulary.PREDICTION_AFFIXES) for column in predictions}
    others = [column for column in free if not set(words(column)) & outputs]
    paired = [column for column in others if subject_of(column, vocabulary.OUTCOME_AFFIXES) in predicted]
    affixed = [column for column in others if _has_affix(column, vocabulary.OUTCOME_AFFIXES)]
    events = [column for column in others if _has_affix(column, vocabulary.EVENTS)]
    return (
        paired
        or [column for column in affixed if _holds_few_classes(table, column)]
        or [column for column in events if (keys := table.sample_keys(column)) and vocabulary.are_conventional(keys)]
    )


def _holds_few_classes(table: Table, column: str) -> bool:
    has_fractions = any(number % 1 for number in table.sample_numbers(column) or [])
    most = min(MOST_HINTED_CLASSES, max(2, len(table.sample(column)) // 2))
    return 0 < len(table.sample_keys(column)) <= most and not has_fractions


def checked_label(table: Table, label: str | None) -> str:
    def likelihood(column: str) -> float:
        hints = set(words(column)) & (vocabulary.OUTCOME_AFFIXES | vocabulary.LABELS | vocabulary.EVENTS)
        values = len(table.sample_keys(column))
        is_an_output = bool(set(words(column)) & vocabulary.OUTPUT_WORDS)
        return (bool(hints) + (1 / values if values > 1 else 0)) / (1 + is_an_output)

    if label is None:
        advice = "Name it with --label, or pass a file of outcomes with --truth."
        raise not_found(table, "the true outcome", advice, "label", likelihood)
    numbers = set(table.sample_numbers(label) or [])
    if len(numbers) > 2 and sum(number % 1 > 0 for number in numbers) > 1:
        raise InputError(
            f"{table.name}: {quoted(label)} holds continuous numbers, not classes. reportgen evaluates classifiers, "
            "not regression. If the classes are in another column, name it with --label."
        )
    return label
