import pytest

import reportgen
from reportgen.evaluation.record import Finding
from reportgen.settings.options import SECTIONS
from reportgen.story.facts import Facts
from reportgen.story.findings import remark_on
from reportgen.story.sections import TELLERS, sections_of
from reportgen.story.tables import Table
from reportgen.writers.document import Document
from tests.gallery import document_of, report_of
from tests.support import ROOT, page_text


def tables_of(name):
    """By the key of their label; each row as its words."""
    document = document_of(name)
    say = document.words.say
    blocks = [block for section in sections_of(Facts(document.evaluation)) for block in section.blocks]
    return {
        table.label.key: [[say(column.title) for column in table.columns]]
        + [[say(row.heading), *(say(cell.text) for cell in row.cells)] for row in table.rows]
        for table in blocks
        if isinstance(table, Table)
    }


def test_every_name_of_a_section_is_told():
    assert tuple(TELLERS) == SECTIONS


def test_the_matrix_has_outcomes_in_rows():
    metrics, (_, positives, negatives, _) = report_of("no options").metrics, tables_of("no options")["table_matrix"]
    assert positives[1:3] + negatives[1:3] == [f"{metrics[cell]:,}" for cell in ("tp", "fn", "fp", "tn")]


def test_no_degenerate_optimum_is_offered():
    for name in ("no options", "1 in 10,000"):
        rules = [row[0] for row in tables_of(name)["rules_title"]]
        assert not any(goal in rule for rule in rules for goal in ("recall", "precision", "specificity", "NPV"))


def test_twelve_classes_are_all_shown_and_digits_head_their_own_columns():
    head, *rows = tables_of("12 digits")["table_matrix"]
    assert head[1:-1] == [row[0] for row in rows[:-1]] and len(rows) == 13


def test_each_of_300_classes_is_listed_with_what_it_is_taken_for():
    results, (_, *rows) = report_of("300 classes").evaluation.results, tables_of("300 classes")["table_weakest_first"]
    names, weakest = list(results.classes), rows[0]
    mistakes = dict(zip(names, results.matrix[names.index(weakest[0])], strict=True)) | {weakest[0]: 0}
    assert len(rows) == 300 and mistakes[weakest[-1]] == max(mistakes.values())
    assert "These are 12 of 300 rows" in page_text(document_of("300 classes").page("paper"))


def test_a_league_of_fifty_is_whole_in_its_section_and_short_on_page_one():
    assert len(tables_of("fifty models")["league_title"]) == 51
    assert len(document_of("fifty models").summary.tables[0].rows) == 5


def test_the_difference_is_this_model_less_the_current_one():
    rows = {row[0]: row[1:4] for row in tables_of("behind")["table_baseline"]}
    own, current, difference = (float(text.replace("−", "-")) for text in rows["AUC"])
    assert difference < 0 and difference == pytest.approx(own - current, abs=0.006)


@pytest.mark.parametrize(("sections", "times"), [(SECTIONS, 1), (("robustness",), 0)])
def test_the_back_test_is_explained_once_where_it_is_shown(sections, times):
    assert document_of("segments", sections=sections).page("paper").count("Jeffreys") == times


def test_a_finding_without_words_still_shows():
    document = document_of("no options")
    remark = remark_on(Finding("from-the-future", "caution", {"a": 1}), Facts(document.evaluation))
    assert (document.words.say(remark.title), document.words.say(remark.body)) == ("from-the-future", "")


@pytest.mark.parametrize("path", sorted((ROOT / "tests/saved/format-1").glob("*.json")), ids=lambda path: path.stem)
def test_a_released_evaluation_is_told_with_its_own_verdict(path):
    evaluation = reportgen.load(path).evaluation
    document = Document(evaluation)
    assert document.summary.headline in page_text(document.page("paper"))
    assert bool(document.summary.figures) == evaluation.verdict.recommends
