"""Page one's decisions, against figures that can be worked out by hand."""

import re

import numpy as np
import pytest

import reportgen
from reportgen.story.pictures import CELLS, apportioned, whole_cells
from reportgen.story.terms import short_names
from tests.gallery import GALLERY, NOUNS, OFFER, document_of, model, report_of
from tests.support import page_text


def counted(**cells):
    """Scores from their counts: hit, false alarm, miss and rightly left alone, at a threshold of 0.5."""
    outcomes = {"tp": (1, 0.8), "fp": (0, 0.7), "fn": (1, 0.3), "tn": (0, 0.2)}
    rows = [outcomes[cell] for cell, count in cells.items() for _ in range(count)]
    return {"actual": [row[0] for row in rows], "score": [row[1] for row in rows]}


def summary(data, **options):
    return reportgen.evaluate(data, **NOUNS | options).document.summary


def rows_of(table):
    return {row[0]: row[1:] for row in table.rows}


DATA = counted(tp=3000, fp=1000, fn=1000, tn=5000)
# It catches 2,000 of the 4,000 positives, with as many false alarms as the other.
WEAKER = counted(tp=2000, fp=1000, fn=2000, tn=5000)
BOTH = {"actual": sorted(DATA["actual"])} | {
    name: [score for _, score in sorted(zip(data["actual"], data["score"], strict=True))]
    for name, data in (("strong", DATA), ("weak", WEAKER))
}


def test_the_options_stand_side_by_side():
    page = summary(DATA, threshold=0.5, cost_fp=20, cost_fn=30)
    assert page.headline.startswith("Flag the 40% of customers with the highest scores.")
    assert rows_of(page.tables[0]) == {
        "This rule": ["€70,000", "4,000", "3,000", "1,000"],
        # Down to the score of 0.3, which only positives have.
        "The better rule": ["€100,000", "5,000", "4,000", "1,000"],
        "Acting on everyone": ["€0", "10,000", "4,000", "6,000"],
        "Doing nothing": ["€0", "0", "0", "0"],
    }
    assert [(each.value, each.meaning) for each in page.figures] == [
        ("75%", "of leavers are caught"),
        ("75%", "of those flagged are leavers"),
        ("€70,000", "gained on 10,000 customers"),
    ]
    assert "a false alarm costs €20, and a miss costs €30" in page.lead


def test_a_loss_is_called_a_loss():
    page = summary(DATA, threshold=0.5, cost_fp=100, cost_fn=10)
    assert page.headline == "Do not use this rule: it does not pay. A much better rule exists."
    assert "would lose €70,000 on 10,000 customers" in page.lead
    assert rows_of(page.tables[0])["This rule"][0] == "−€70,000"


@pytest.mark.parametrize(
    ("own", "current", "headline", "lead"),
    [
        ("strong", "weak", "Switch to this model: it gains €30,000 more than the current one.", "models is likely €2"),
        ("weak", "strong", "Keep the current model: this one does worse.", "it gains €30,000 less than the current"),
    ],
)
def test_the_lead_over_the_current_model_has_its_sign(own, current, headline, lead):
    page = summary(BOTH, score=own, baseline_score=current, threshold=0.5, cost_fp=20, cost_fn=30)
    assert page.headline.startswith(headline) and lead in page.lead
    gains = {name: cells[0] for name, cells in rows_of(page.tables[0]).items()}
    expected = {"strong": "€70,000", "weak": "€40,000"}
    own_gain = gains.get("This rule") or gains["This model"]
    assert (own_gain, gains["The current model"]) == (expected[own], expected[current])


def test_a_range_on_both_sides_of_zero_is_told_both_ways():
    lead = report_of("level").evaluation.comparison.lead
    fewer, more = map(int, re.search(r"from (\d+) fewer to (\d+) more", document_of("level").summary.lead).groups())
    assert (-fewer, more) == (round(lead.low), round(lead.high))


def test_a_target_met_only_in_the_test_is_not_shown_as_met():
    (target,) = summary(DATA, threshold=0.5, prevalence=0.1, require="precision>=0.7").targets
    # 0.1 × 0.75 against 0.9 × 1/6.
    assert (target.tag, re.findall(r"\d+%", target.body)) == ("Caution", ["75%", "33%"])


def test_a_target_shows_on_which_side_its_figure_lies():
    missed, met = summary(counted(tp=7999, fn=2001, tn=9000, fp=10), require=["fpr<=0.5", "recall>=0.8"]).targets
    assert (missed.tag, missed.title, missed.body) == ("Missed", "Recall at least 80%.", "It is 79.99%.")
    assert met.tag == "Met"


def test_a_projected_page_has_no_figure_of_the_test():
    page = summary(DATA, threshold=0.5, prevalence=0.1, population=1000)
    assert page.tested_on == "Tested on 10,000 customers."
    assert rows_of(page.tables[0])["This model"] == ["225", "75", "150"]


def test_a_very_common_event_is_told_from_its_rare_side():
    page = summary(counted(tp=9500, fn=300, fp=50, tn=150), threshold=0.5)
    assert page.headline.startswith("Leave out the 4.5% of customers with the lowest scores, and flag the rest.")
    assert [each.value for each in page.figures] == ["75%", "33%", "3.1%"]


@pytest.mark.parametrize("name", GALLERY)
def test_page_one_has_one_rule_and_its_cut_off_is_for_the_data_team(name):
    page, decision = document_of(name).summary, getattr(report_of(name).evaluation.results, "decision", None)
    assert not re.search(r"\d or (more|less|fewer)\b", page.headline + page.lead)
    more_cuts = [decision.review, decision.capacity and decision.money] if decision else []
    assert len(re.findall(r"or (?:more|less|fewer)\b", page.data_team)) <= 1 + sum(map(bool, more_cuts))


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("died", "It stopped working in October 2026: find out why first."),
        ("fading", "But find out why it did worse in August 2026."),
        ("workers", "Tested on 3,000 rows from 375 workers"),
        ("steady months", "from January 2026 to August 2026"),
        ("scorecard", "with the lowest scores"),
        ("scorecard", "that score 520 or fewer"),
        ("inverted", "--direction lower"),
        ("accepted", "A pilot; the full test is in May."),
        ("monthly capacity", "Each month, take the 100 customers"),
        ("drawn from ties", "Draw 300 at random"),
        ("money per case", "Expected value = chance × “amount” − (1 − chance) × 5."),
        ("few large cases", "$150,000 gained on 6,000 payments (likely $70,000"),
        ("five scores", "Take the top 221 customers, and fill up to 500 at random"),
        ("production", "Take about 5,000 customers"),
        ("almost perfect", "But the model may have seen the answers."),
        ("extrapolated", "flags 0 of the 2,100 negative cases"),
        ("fading", "The large figures cover all periods"),
        ("died", "Until then, do not act on its predictions."),
        ("review band", "Have the next 632 customers reviewed"),
        ("five shops", "The rows come from only 5 groups."),
        ("cannot be assured", "this test cannot make it 99% sure that your floor of 99% holds"),
        ("clear winner", "Use “model 2”."),
    ],
)
def test_page_one_says(name, said):
    assert said in document_of(name).text("mail.txt")


@pytest.mark.parametrize("name", ["thin margin", "losing threshold"])
def test_a_far_better_rule_is_in_the_headline_and_among_the_options(name):
    page, best = document_of(name).summary, report_of(name).evaluation.results.decision.money.best
    rows = rows_of(page.tables[0])
    assert page.headline.endswith("A much better rule exists.") and "This rule" in rows
    assert rows["The better rule"][1] == f"{best.metrics['flagged'].value:,.0f}"


@pytest.mark.parametrize(
    ("hits", "costs", "fills"), [(600, {}, True), (200, {}, False), (600, {"cost_ratio": 3}, False)]
)
def test_spare_capacity_is_filled_only_from_a_tier_that_is_rich_and_pays(hits, costs, fills):
    tiers = {0.9: (270, 30), 0.5: (hits, 1000 - hits), 0.1: (300, 1700)}
    actual = [outcome for positives, negatives in tiers.values() for outcome in [1] * positives + [0] * negatives]
    scores = [score for score, sizes in tiers.items() for _ in range(sum(sizes))]
    assert ("fill up to 600" in summary({"actual": actual, "score": scores}, capacity=600, **costs).headline) == fills


@pytest.mark.parametrize("name", GALLERY)
def test_page_one_has_one_word_for_a_hit_and_explains_only_ranges_that_it_shows(name):
    document = document_of(name)
    page = page_text(re.search(r'<section class="page-one.*?</section>', document.page("paper"), re.DOTALL)[0])
    assert not (re.search(r"(caught|catches)", page) and re.search(r"(leavers?|cases?|are) reached", page))
    has_range = re.search(r"likely( range,)? [−\d€$C]|Likely range|anything from", page)
    assert ("95% intervals" in page) == bool(has_range)


@pytest.mark.parametrize("separation", [0.3, 2])
@pytest.mark.parametrize("several", [False, True])
def test_the_part_of_the_list_that_the_figures_are_about_is_named_once(separation, several):
    data = model(8000, rate=0.03, separation=separation)
    data |= {"score": data["score"] / 2, "other": np.roll(data["score"], 1) / 2}
    report = reportgen.evaluate(data, score=["score", "other"] if several else "score")
    before, figure, _ = page_text(report.document.page("paper")).partition("this part of the list")
    assert figure and len(re.findall(r"The first [\d.]+% include", before)) == 1


def test_held_out_is_said_only_where_the_input_says_so():
    assert "held out" in document_of("overfit").summary.tested_on
    assert not re.search("held.out", page_text(document_of("excellent").page("paper")), re.IGNORECASE)


def test_answers_that_are_no_class_are_never_quoted():
    assert "As an AI" not in report_of("invalid answers").content(".html").decode()


@pytest.mark.parametrize("sections", ["verdict", "method", "verdict,capture"])
@pytest.mark.parametrize("name", ["crowded", "accepted", "coin flip"])
def test_no_choice_of_sections_hides_a_finding(name, sections):
    document = document_of(name, sections=tuple(sections.split(",")))
    text = page_text(document.page("screen"))
    assert document.remarks and all(remark.body in text for remark in document.remarks)


def test_cautions_with_one_cause_are_one_caution():
    data = model(6000) | {"a": np.arange(6000) % 2}
    data["score"] = np.where(data["a"], data["score"], np.random.default_rng(1).permutation(data["score"]))
    report = reportgen.evaluate(data | {"b": data["a"]}, segment=["a", "b"], **OFFER)
    assert [each.code for each in report.findings].count("weak-segment") == 1
    assert report.findings[0].evidence["same_cases_in"] == ["b"]
    assert sum("less well" in remark.title for remark in report.document.summary.remarks) == 1


def test_long_names_stay_distinct():
    names = [f"{'start ' * 20}{middle}{' end' * 20}" for middle in ("one", "two")] + ["short"]
    short = short_names(names)
    assert len(set(short.values())) == 3 and max(map(len, short.values())) <= 48
    assert "one" in short[names[0]] and short["short"] == "short"


def test_rounded_parts_add_up():
    generator = np.random.default_rng(0)
    for _ in range(500):
        parts = generator.random(4) ** 4 * (generator.random(4) < 0.8) + [0, 0, 0, 1e-3]
        whole = whole_cells(dict(zip(CELLS, parts, strict=True)), 100)
        shares = 100 * parts / parts.sum()
        assert sum(apportioned(list(parts), 100)) == sum(whole.values()) == 100
        assert whole["tp"] + whole["fp"] == round(shares[0] + shares[1])
        assert all(
            count >= 0 and abs(count - share) <= 1 and (share or not count)
            for count, share in zip(whole.values(), shares, strict=True)
        )
