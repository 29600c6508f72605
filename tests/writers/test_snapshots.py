"""What the reader is told about each hard case. After a wanted change: pytest --snapshot-update, and read the diff."""

import re

import pytest

from reportgen.story.blocks import Paragraph
from reportgen.story.facts import Facts
from reportgen.story.sections import sections_of
from tests.gallery import GALLERY, LANGUAGES, document_of
from tests.support import page_text


@pytest.mark.parametrize("name", GALLERY)
def test_what_page_one_says(name, snapshot):
    assert document_of(name).text("summary.md") == snapshot


@pytest.mark.parametrize("name", GALLERY)
def test_what_the_headings_say(name, snapshot):
    document = document_of(name)
    sections = [section for section in sections_of(Facts(document.evaluation)) if section.name != "method"]
    assert [document.words.say(section.heading) for section in sections] == snapshot


@pytest.mark.parametrize("name", ["ahead", "production", "died", "few large cases", "answers when sure", "protected"])
def test_what_the_sections_say(name, snapshot):
    document = document_of(name)
    sections = [section for section in sections_of(Facts(document.evaluation)) if section.name != "method"]
    paragraphs = [block for section in sections for block in section.blocks if isinstance(block, Paragraph)]
    rows = re.findall(r"<tr.*?</tr>", document.page("paper"), re.DOTALL)
    assert [*(document.words.say(each.sentences) for each in paragraphs), *map(page_text, rows)] == snapshot


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ["no options", "ahead", "died"])
def test_what_the_mail_says_in_other_languages(name, language, snapshot):
    assert document_of(name, language).text("mail.txt") == snapshot
