"""The words that people and their tools use in prediction files."""

import re
import unicodedata
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABELS = _set(
    """actual actuals actual_class actual_label actual_value label labels y y_true y_test y_actual ytrue truth
    true true_class true_label ground_truth target outcome observed obs class gold reference response"""
)
EVENTS = _set("churn churned fraud is_fraud is_churn default defaulted survived converted clicked click exited event")
SCORES = _set(
    """score scores y_score y_prob y_proba y_pred_prob y_pred_proba prob probs proba probability probabilities p phat
    p_hat pred_prob pred_proba predict_proba predicted_prob predicted_proba predicted_probability predicted_score
    prediction_probability prediction_score pred_score model_score propensity confidence scored_probabilities
    em_eventprobability"""
)
SCORE_WORDS = _set("score prob proba probability propensity risk likelihood confidence logit logits pred prediction p")
CONFIDENCES = _set("confidence prediction_score prediction_confidence em_probability max_probability")
# These hold classes in some files and scores in others; their values tell.
PREDICTIONS = _set(
    """predicted prediction predictions pred preds predict y_pred y_predicted ypred y_hat yhat prediction_label
    predicted_label predicted_class predicted_value pred_class pred_label scored_labels em_classification"""
)
# What may stand around a class's name in the name of its probability column.
CLASS_COLUMN_WORDS = SCORE_WORDS | _set("pr probs probabilities scores predicted predict class y of is")
COUNTS = _set("n count counts cnt freq n_rows num_rows row_count n_cases")
WEIGHTS = _set("sample_weight sample_weights sampling_weight survey_weight")
SPLITS = _set("split partition partind data_split")
MAYBE_SPLITS = _set("set subset dataset sample data_set part role stage")
PARTS = {
    "train": _set("train training trn fit"),
    "validation": _set("validation valid val validate dev tune tuning"),
    "test": _set("test testing tst holdout heldout held hold oot oos eval evaluation"),
}
TOTALS = _set("total totals sum grand_total subtotal summe gesamt gesamtergebnis somme")

_YES = _set("1 true t yes y positive pos wahr vrai verdadero ja oui")
_NO = _set("0 -1 false f no n negative neg falsch faux falso nein non")
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "-nan", "null", "<na>", "?", "-", ".", "\\n", "#nv", "nat"])
MISSING_NUMBERS = MISSING | {"none"}

_WHOLE = re.compile(r"[-+]?(0|[1-9]\d{0,14})([.,]0+)?(e\+?0+)?")


@lru_cache(maxsize=1 << 16)
def words(name: str) -> tuple[str, ...]:
    """`P (Churn=yes)`, `p_churn_yes` and `pChurnYes` have the same words."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)", " ", name).casefold()))


def slug(name: str) -> str:
    return "_".join(words(name))


def tidied(text: str) -> str:
    """A value as it is shown: without stray spaces and quotes, and 1.0 as 1."""
    text = unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b")
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" and text[0] not in text[1:-1]:
        text = text[1:-1].strip()
    if whole := _WHOLE.fullmatch(text.lower().replace("−", "-")):
        return ("-" if whole[0][0] == "-" and whole[1] != "0" else "") + whole[1]
    return text


def key(text: str) -> str:
    """Two values are the same class or segment when their keys are equal."""
    return " ".join(tidied(text).casefold().split())


def polarity(class_key: str) -> bool | None:
    """True and False for the members of a conventional pair."""
    return True if class_key in _YES else False if class_key in _NO else None


def are_conventional(class_keys: set[str]) -> bool:
    return all(polarity(each) is not None for each in class_keys) and not {"0", "-1"} <= class_keys


def part_named(text: str) -> str | None:
    """Which part of the data a value such as `Train` or `2_Testing` stands for."""
    named = [part for part, names in PARTS.items() if names & set(words(text))]
    return named[0] if named else None


def header_likeness(cells: list[str], given: frozenset[str]) -> int:
    """How many of a row's cells are names that we know. A cell such as `true` could be data, so it does not count."""
    known = (LABELS | EVENTS | SCORES | PREDICTIONS) - _YES
    return len({slug(cell) for cell in cells if len(cell) < 100} & (known | given))
