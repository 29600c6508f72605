"""All that the story says. After a wanted change: pytest --snapshot-update, and read the difference."""

from datetime import timedelta

import msgspec
import pytest

from reportgen.evaluation.digest import Digest
from reportgen.evaluation.saving import encode
from reportgen.evaluation.versions import Unusable, Version
from reportgen.judging.versions import change_between
from reportgen.story.history import Latest, history_of
from reportgen.writers.document import Document
from reportgen.writers.words import Words
from tests.gallery import GALLERY, report_of
from tests.rarer_states import evaluation_of
from tests.transcript import DAY, Transcript

# By part, the cases of the gallery and the rarer states that between them take each of its turns.
CASES = {
    "page one": [
        *GALLERY, "ahead by the threshold alone", "everyone beats both", "a floor that costs", "too little room",
        "two at a ratio", "off at the tested rate", "too few, and futile", "the same top cases",
        "everyone gains as much", "a floor on a few cases", "a class that the current model never met",
        "a band by capacity", "a band by score", "a band that is not advised",
        "a few large cases, dear alarms", "a floor that slips", "a loss at a ratio", "a one-sided goal", "a rare class",
        "a share each month", "a sure offer", "a target beside the projection", "a target for another rule",
        "a target that is undefined", "a tie among candidates and the current", "a weak shop among classes",
        "accuracy is the target", "against a saved report", "against a saved report, under a capacity",
        "ahead at a cost ratio", "amounts known after", "an offer per case", "an offer to everyone",
        "as good as everyone", "baseline rows left out", "churn against the old model", "classes by month",
        "classes in another mix", "classes, behind", "classes, overfit", "classes, shifted",
        "common positives, a short list", "common positives, flags", "common positives, lower", "drawn each month",
        "few negatives, weighted", "few of each class", "flags do not pay", "flags, judged overall",
        "folds on their own scales", "hardly better", "ids taken as independent", "kept, and fading", "lost money",
        "lower, but higher", "made for production", "never right enough", "no candidate is ahead", "no mistakes",
        "no threshold pays", "not comparable", "odd scores", "one against the rest", "one day", "one large class",
        "one of many classes", "other predicted classes", "outcomes to come", "outcomes without a row", "overall",
        "own predictions", "poor spare places", "repeated ids", "right enough throughout", "rows left out",
        "scores too high in two shops", "scores too low", "small months", "stops at a ratio",
        "stops each month, by value", "targets beside what to expect", "targets of every kind", "targets within a hair",
        "the same model", "thin on costs", "ties each month", "too dear for this model", "trained on the same ids",
        "two goals", "two in doubt", "two months, projected", "two repeats", "uncertain at a ratio", "under one row",
        "uneven, weighted", "unused weights", "valued on wrong chances", "worse than everyone",
        "worse than everyone, priced", "a weak candidate", "behind the commonest", "the current model reversed",
        "a candidate reversed", "ahead at a floor on precision", "behind at a floor on recall", "ahead on the goal",
        "candidates at a floor on recall", "the current model under the floor", "the current model lacks rows",
        "the current model has ties", "shifted under the threshold", "trained with class weights",
    ],
    "findings": [
        "cannot be assured", "coin flip", "died", "floor out of reach", "inverted", "one class", "one row",
        "thin on costs", "uncertain gain", "undecided",
    ],
    "pictures": [
        "1 in 10,000, priced", "10 classes", "12 digits", "300 classes", "accuracy is the target", "an offer per case",
        "classes by month", "classes in three shops", "classes only", "common positives, a short list",
        "common positives, priced", "documented", "eighty rows", "folds on their own scales", "hardly better",
        "kept, and fading", "losing threshold", "never pays", "never right enough", "no threshold pays",
        "one against the rest", "outcomes to come", "spare places", "spare places that barely pay",
        "target in test only", "under one row", "weights under 1",
    ],
    "explorer": [
        "10 classes", "a band among ties", "a band by score", "a share each month", "amounts known after",
        "behind at a cost ratio", "churn against the old model", "classes, no scores", "constant", "copied outcomes",
        "crowded", "drawn from ties", "lower is riskier", "never right enough", "review band", "small months",
        "stops each month, by value", "two months, projected", "validated", "weights under 1",
    ],
    "models": [
        "a tie among candidates and the current", "classes, three models", "fifty models", "no candidate is ahead",
    ],
    "errors": [
        "10 classes", "12 digits", "300 classes", "a target for another rule", "classes, inverted", "classes, weighted",
        "coin flip", "common positives, priced", "crowded", "drawn from ties", "extrapolated", "invalid answers",
        "long class names", "lower, but higher", "many classes, some answers invalid", "money per case", "no mistakes",
        "one of many classes", "weights under 1",
    ],
    "threshold": [
        "everyone gains as much",
        "1 in 10,000, priced", "a one-sided goal", "a rare class", "a ratio of costs", "accuracy is the target",
        "always pays", "answers when sure", "cannot be assured", "classes, guessed", "died", "floor out of reach",
        "money per case", "never right enough", "production", "scorecard", "stops paying", "stops paying, projected",
        "thin on costs", "too dear for this model", "validated", "worse than everyone, priced",
    ],
    "capture": [
        "a few spare places", "accepted", "amounts known after", "an offer per case", "common positives, lower",
        "crowded", "extrapolated", "one class", "spare places that barely pay", "spare places that pay",
        "stops each month, by value",
    ],
    "separation": [
        "1 in 10,000, priced", "12 digits", "300 classes", "against a saved report, under a capacity",
        "churn against the old model", "classes in three shops", "made for production",
    ],
    "measures": [
        "90% positive", "98% positive", "accuracy is the target", "against a saved report",
        "common positives, a short list", "flags do not pay", "one class", "overall", "stops at a ratio",
        "uneven against the rates", "weighted",
    ],
    "calibration": [
        "1 in 10,000", "2 rows", "30 rows", "a target beside the projection", "certain and wrong", "coin flip",
        "crowded", "folds on their own scales", "made for production", "nearly the real rate", "one class", "one day",
        "small months", "target in test only", "targets within a hair", "trained with class weights",
    ],
    "periods": [
        "priced months, projected",
        "classes by month", "died", "drawn each month", "excellent", "flags by month", "outcomes to come", "sixty days",
        "small months", "two months, projected",
    ],
    "robustness": [
        "1 in 10,000", "30 rows", "a weak shop among classes", "against a saved report",
        "against a saved report, under a capacity", "behind at a cost ratio", "billions", "churn against the old model",
        "classes in another mix", "classes, overfit", "crowded", "five shops", "folds on their own scales",
        "many shops", "production", "scores too high in two shops", "segments", "shops too small",
        "targets of every kind", "tiny shops", "two repeats", "unpaired, by hits", "behind at a floor on recall",
        "the current model has ties", "the current model lacks rows",
    ],
    "method": [
        "churn against the old model", "cross-validated", "crowded", "lower is riskier", "never right enough",
        "one against the rest", "one row", "outcomes without a row", "stops each month, by value", "two repeats",
        "weighted",
    ],
}  # fmt: skip

# Oldest first. A flaw stands for a version that cannot be used.
HISTORIES = {
    "one version": ["missed target"],
    "better": ["classes only", "excellent"],
    "worse": ["almost perfect", "no options"],
    "level": ["no options", "documented"],
    "by capacity": ["a band by capacity", "drawn from ties"],
    "other costs and currencies": ["excellent", "billions", "an offer per case", "ahead"],
    "other data": ["no options", "mediocre", "missed target"],
    "in doubt": ["30 rows", "no options", "inverted"],
    "flags only": ["no options", "classes only"],
    "classes": ["3 classes", "classes, ahead", "classes, weighted"],
    "another kind": ["3 classes", "targets of every kind"],
    "hits within a capacity": ["ahead in hits", "a band by capacity", "a better 300"],
    "no rule, and a ratio": ["a ratio of costs", "1 in 10,000"],
    "all targets missed": ["no options", "a target that is undefined"],
    "blocked": ["targets on training rows"],
    "paired": ["churn, the old model", "churn against the old model"],
    "paired with another version": ["churn against the old model", "churn against the old model"],
    "other ids": ["some ids", "other ids", "some ids"],
    "unusable": ["no-checksums", "scorecard", "newer", "no options", "damaged"],
}


def case(name):
    return report_of(name).evaluation if name in GALLERY else evaluation_of(name)


def version(number, name):
    day = DAY + timedelta(number)
    if name in ("damaged", "no-checksums", "newer"):
        return Unusable(str(number), day, name)
    return Version(str(number), day, msgspec.json.decode(encode(case(name)), type=Digest))


def versions_of(name):
    return [version(number, each) for number, each in enumerate(HISTORIES[name], 1)]


def told_of(name):
    versions = versions_of(name)
    intact = [each for each in versions if isinstance(each, Version)]
    change = change_between(intact[-1], intact[-2]) if intact[1:] else None
    latest = Latest(case(HISTORIES[name][int(intact[-1].name) - 1]), change)
    history = history_of("churn", versions, latest, {}, most_rows=4)
    lines = Transcript(Words(currency=history.settings.currency)).lines(history)
    return "\n".join(filter(None, lines))


@pytest.mark.parametrize(("part", "name"), [(part, name) for part, names in CASES.items() for name in names])
def test_a_report(part, name, snapshot):
    assert Transcript(Document(case(name)).words).of(case(name), part) == snapshot


@pytest.mark.parametrize("name", HISTORIES)
def test_a_history(name, snapshot):
    assert told_of(name) == snapshot
