"""All that the story says. After a wanted change: pytest --snapshot-update, and read the difference."""

from datetime import timedelta

import msgspec
import pytest

from reportgen.evaluation.digest import Digest
from reportgen.evaluation.saving import encode
from reportgen.story.history import history_of
from reportgen.story.history_versions import Unusable, Version
from reportgen.writers.document import Document
from reportgen.writers.words import Words
from tests.gallery import GALLERY, report_of
from tests.rarer_states import evaluation_of
from tests.transcript import DAY, Transcript

# By part, the cases of the gallery and the rarer states that between them take each of its turns.
CASES = {"page one": [*GALLERY]}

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
    "hits within a capacity": ["a band by capacity", "ahead in hits", "a better 300"],
    "no rule, and a ratio": ["a ratio of costs", "1 in 10,000"],
    "all targets missed": ["no options", "a target that is undefined"],
    "blocked": ["targets on training rows"],
    "paired": ["churn, the old model", "churn against the old model"],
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


def told_of(versions):
    history = history_of("churn", versions, {}, most_rows=4)
    lines = Transcript(Words(currency=history.settings.currency)).lines(history)
    return "\n".join(filter(None, lines))


@pytest.mark.parametrize(("part", "name"), [(part, name) for part, names in CASES.items() for name in names])
def test_a_report(part, name, snapshot):
    assert Transcript(Document(case(name)).words).of(case(name), part) == snapshot


@pytest.mark.parametrize("name", HISTORIES)
def test_a_history(name, snapshot):
    assert told_of(versions_of(name)) == snapshot
