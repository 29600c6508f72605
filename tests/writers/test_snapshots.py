"""What the reader is told about each hard case. After a wanted change: pytest --snapshot-update, and read the diff."""

import pytest

from reportgen.story.facts import Facts
from reportgen.story.sections import sections_of
from tests.gallery import GALLERY, LANGUAGES, document_of


@pytest.mark.parametrize("name", ["no options", "ahead", "missed target", "clear winner", "died"])
def test_what_the_summary_says(name, snapshot):
    assert document_of(name).text("summary.md") == snapshot


@pytest.mark.parametrize("name", GALLERY)
def test_what_the_headings_say(name, snapshot):
    document = document_of(name)
    sections = [section for section in sections_of(Facts(document.evaluation)) if section.name != "method"]
    assert [document.words.say(section.heading) for section in sections] == snapshot


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ["no options", "ahead", "died"])
def test_what_the_mail_says_in_other_languages(name, language, snapshot):
    assert document_of(name, language).text("mail.txt") == snapshot
