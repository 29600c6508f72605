import pytest
from msgspec.structs import replace

from reportgen.writers.document import Document
from tests.gallery import LANGUAGES, SLIPS
from tests.rarer_states import STATES, evaluation_of
from tests.support import page_text


def told(name, language="en"):
    evaluation = evaluation_of(name)
    document = Document(replace(evaluation, settings=replace(evaluation.settings, language=language)))
    return document.text("terminal.txt") + page_text(document.page("paper"))


@pytest.mark.parametrize("name", STATES)
def test_it_is_said_and_can_be_said_in_another_language(name):
    text = told(name)
    assert STATES[name][2] in text
    assert not SLIPS.search(text)
    assert not SLIPS.search(told(name, LANGUAGES[list(STATES).index(name) % len(LANGUAGES)]))
