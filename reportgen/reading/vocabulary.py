"""The words that people use in prediction files. Those of single tools are in `columns.layouts`."""

from collections.abc import Collection

from reportgen.reading.spelling import slug, words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Nobody calls a prediction one of these.
TRUTHS = _set(
    """actual actuals actual_class actual_label actual_value y_true y_actual ytrue truth true true_class true_label
    ground_truth groundtruth gold gold_label"""
)
# The outcome in most files, and the prediction in some.
OUTCOME_OR_PREDICTION = _set("label class")
LABELS = TRUTHS | OUTCOME_OR_PREDICTION | _set("labels y y_test target outcome observed obs reference response")
EVENTS = _set("churn churned fraud is_fraud is_churn default defaulted survived converted clicked click exited event")
# These make a longer name an outcome's, at its start or end: `true_genre`, `dropout_target`.
TRUTH_AFFIXES = _set("true actual truth gold gt groundtruth observed")
OUTCOME_AFFIXES = TRUTH_AFFIXES | _set("target label outcome y")
OUTCOME_WORDS = OUTCOME_AFFIXES | LABELS | EVENTS | _set("bad good")

SCORES = _set(
    """score scores y_score y_prob y_proba y_pred_prob y_pred_proba prob probs proba probability probabilities p phat
    p_hat pred_prob pred_proba predict_proba predicted_prob predicted_proba predicted_probability predicted_score
    prediction_probability prediction_score pred_score model_score propensity confidence"""
)
SCORE_WORDS = _set(
    "score prob proba probability propensity risk likelihood confidence logit logits pred prediction p pd"
)
PROBABILITY_WORDS = _set("p pr prob probs proba probability probabilities")
LOGIT_WORDS = _set("logit logits")
CONFIDENCES = _set("confidence conf prediction_score prediction_confidence max_probability max_prob")
# These hold classes in some files and scores in others; their values tell.
PREDICTIONS = _set(
    """predicted prediction predictions pred preds predict y_pred y_predicted ypred y_hat yhat prediction_label
    predicted_label predicted_class predicted_value pred_class pred_label"""
)
OUTPUT_WORDS = SCORE_WORDS | SCORES | PREDICTIONS | _set("output outputs")
PREDICTION_AFFIXES = _set("prediction predicted pred")
# What may stand around a class's name in the name of its probability column.
CLASS_COLUMN_WORDS = SCORE_WORDS | _set("pr probs probabilities scores predicted predict class y of is")

ID_WORDS = _set("id uuid key")
ROW_NUMBERS = _set("index idx row row_number row_index unnamed_0 column_1")
PEOPLE = _set(
    """customer cust client user account acct member subscriber patient subject participant person household worker
    employee student borrower applicant visitor player driver donor cardholder policyholder respondent speaker"""
)
PERSON_ID_WORDS = ID_WORDS | _set("no nr nbr num number code ref hash")
# What stands in for the id of someone who is not known.
NOBODY = _set("guest anonymous anon unknown unassigned walk-in walkin -1")
# A column that ends like this says who someone is.
PERSONAL_DETAILS = _set(
    """email e_mail email_address phone phone_number mobile_number first_name last_name full_name firstname lastname
    surname username user_name login iban ssn mrn"""
)
FOLDS = _set("fold folds cv_fold kfold k_fold fold_id foldid fold_no fold_number fold_idx fold_index resample")
REPEATS = _set("repeat repeats rep repetition cv_repeat repeat_id rep_id repeat_no repeat_number seed iteration")
MODELS = _set(
    """model models model_name model_id model_type model_version algorithm algo estimator classifier clf learner
    learner_id method candidate config run run_id run_name experiment"""
)
# A name made only of such words is the time of scoring. `signup_month` is not.
TIME_WORDS = _set("date day week month quarter year time timestamp datetime period dt ts ds yyyymm datum fecha")
SCORING_WORDS = _set(
    """scored scoring score predicted prediction snapshot as of asof on at event observation obs inference run batch
    report reporting reference transaction txn application decision utc"""
)
AMOUNT_WORDS = _set("amount amt value revenue balance exposure loss price cost clv ltv margin premium spend charges")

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
# Among numbered classes, these stand for "not labelled".
NOT_LABELLED = _set("-100 -99 -999 -9999")
# What a language model, or the code around it, gives in place of a class.
NON_ANSWERS = _set(
    """unsure uncertain unclear unknown maybe both neither none abstain sorry refused refusal error timeout invalid
    failed"""
)


def missing_as_written(more: frozenset[str] = frozenset()) -> list[str]:
    """The usual spellings of a missing value, for comparisons that heed letter case."""
    spellings = {spelled for word in MISSING_NUMBERS | more for spelled in (word, word.upper(), word.title())}
    return sorted(spellings | {"NaN"})


def polarity(class_key: str) -> bool | None:
    """True and False for the members of a conventional pair."""
    return True if class_key in _YES else False if class_key in _NO else None


def are_conventional(class_keys: Collection[str]) -> bool:
    return all(polarity(each) is not None for each in class_keys) and not {"0", "-1"} <= set(class_keys)


def are_codes(class_keys: Collection[str], classes: int) -> bool:
    """Whether these are among 0, 1, 2 and so on, for that many classes."""
    return set(class_keys) <= set(map(str, range(classes)))


def part_named(text: str) -> str | None:
    """Which part of the data a value such as `Train` or `2_Testing` stands for."""
    return next((part for part, names in PARTS.items() if names & set(words(text))), None)


def header_likeness(cells: list[str], given: frozenset[str] = frozenset()) -> int:
    """How many of a row's cells are names that we know. A cell such as `true` could be data, so it does not count."""
    known = (LABELS | EVENTS | SCORES | PREDICTIONS) - _YES
    return len({slug(cell) for cell in cells if len(cell) < 100} & (known | given))
