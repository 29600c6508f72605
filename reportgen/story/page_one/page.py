"""Puts page one together. HTML, PDF, Markdown, mail and the terminal all show this."""

from collections.abc import Iterable
from typing import NamedTuple

from reportgen.evaluation.record import Finding
from reportgen.story.comparisons import league_table
from reportgen.story.facts import Facts
from reportgen.story.findings import remark_on
from reportgen.story.messages import Message, Quantity, Text, states_a_range
from reportgen.story.page_one import margins
from reportgen.story.page_one.alternatives import alternatives_of, review_table
from reportgen.story.page_one.figures import Figure, figures_of
from reportgen.story.page_one.headline import Headline, deciding_finding, headline_of
from reportgen.story.page_one.lead import lead_of
from reportgen.story.remarks import Remark
from reportgen.story.tables import Table
from reportgen.story.targets import remark_on_target

LEAGUE_PLACES = 5
# Where page one advises no rule, these would only distract.
_ABOUT_A_RULE = {"miscalibrated", "poor-threshold", "thin-margin", "gain-uncertain", "gain-concentrated"}
# Where the advice is to do without the model, these would reopen the question.
_ABOUT_THE_MODEL = {"modest", "accuracy-misleads", "poor-threshold"}
# Findings that have the same cause as another.
_SAME_CAUSE = {
    "thin-margin": "gain-uncertain",
    "miscalibrated-segment": "weak-segment",
    "rows-skipped": "selected-outcomes",
    "folds-differ": "worse-than-chance",
}


class PageOne(NamedTuple):
    title: Message
    tested_on: list[Text]
    headline: Headline
    lead: list[Text]
    figures: list[Figure]
    tables: list[Table]
    # Missed ones first.
    targets: list[Remark]
    cautions: list[Remark]
    # The findings that page one does not state.
    further: list[Remark]
    # Those of them that bear on the advice, which a summary lists by their titles.
    mentioned: list[Remark]
    data_team: list[Text]
    small_print: list[Text]


def page_one_of(facts: Facts) -> PageOne:
    deciding, cautions = deciding_finding(facts), _cautions(facts)
    stated = [deciding, *cautions, *_notes_for_the_owner(facts)]
    further = [finding for finding in facts.evaluation.findings if finding not in stated]
    remarks = [remark_on(finding, facts) for finding in stated[1:] if finding]
    league = league_table(facts, LEAGUE_PLACES) if facts.evaluation.league and not facts.verdict.rules_out else None
    review = review_table(facts) if facts.verdict.recommends else None
    gates = sorted(facts.evaluation.gates, key=lambda gate: gate.met)
    targets = sorted((remark_on_target(gate, facts) for gate in gates), key=lambda target: target.tone == "sound")
    headline = headline_of(facts, cautions, targets)
    lead, figures = _said(lead_of(facts, headline)), figures_of(facts)
    tables = [table for table in (league, alternatives_of(facts), review) if table]
    shown: list[Text | None] = [
        *lead,
        *(each for figure in figures for each in figure.context),
        *(each for remark in remarks for each in remark.body),
        *(each for table in tables for row in table.rows for cell in row.cells for each in (cell.text, cell.note)),
    ]
    has_class_bars = facts.many is not None and not facts.verdict.rules_out
    return PageOne(
        title=title_of(facts),
        tested_on=_said(margins.tested_on(facts)),
        headline=headline,
        lead=lead,
        figures=figures,
        tables=tables,
        targets=targets,
        cautions=[*remarks, *_assumption(facts)],
        further=[remark_on(finding, facts) for finding in further],
        mentioned=[remark_on(finding, facts) for finding in further if not _is_moot(finding, facts)],
        data_team=_said(margins.for_the_data_team(facts)),
        small_print=_said(margins.small_print(facts, has_ranges=has_class_bars or any(map(states_a_range, shown)))),
    )


def title_of(facts: Facts) -> Message:
    settings = facts.settings
    given = settings.title or settings.model
    title = Message("title_given", title=given) if given else Message("title_default")
    return (
        Message("title_with_version", title=title, version=settings.model_version) if settings.model_version else title
    )


def _said(sentences: Iterable[Text | None]) -> list[Text]:
    return [sentence for sentence in sentences if sentence]


def _cautions(facts: Facts) -> list[Finding]:
    """One for each cause, and none for the cause that the headline states."""
    deciding = deciding_finding(facts)
    by_cause: dict[str, Finding | None] = {_cause_of(deciding): None} if deciding else {}
    for finding in facts.evaluation.findings:
        irrelevant = finding.code in _ABOUT_A_RULE and not facts.advises_a_rule
        about_another_threshold = finding.code == "poor-threshold" and facts.top_of_list is not None
        if finding.accepted is not None:
            by_cause[f"accepted {finding.code}"] = by_cause.get(f"accepted {finding.code}") or finding
        elif finding.severity != "note" and not irrelevant and not about_another_threshold:
            by_cause.setdefault(_cause_of(finding), finding)
    return [finding for finding in by_cause.values() if finding]


def _cause_of(finding: Finding) -> str:
    """The same fault in another model is another cause."""
    return f"{_SAME_CAUSE.get(finding.code, finding.code)} {finding.evidence.get('role', '')}"


def _is_moot(finding: Finding, facts: Facts) -> bool:
    return finding.code in _ABOUT_THE_MODEL and facts.does_without_model


def _notes_for_the_owner(facts: Facts) -> list[Finding]:
    if facts.verdict.rules_out:
        return []
    leads_with_accuracy = facts.verdict.purpose == "overall" and not facts.mostly_positive
    accuracy_counts = leads_with_accuracy or any(gate.metric.startswith("accuracy") for gate in facts.evaluation.gates)
    codes = ("modest", "accuracy-misleads") if accuracy_counts else ("modest",)
    return [
        each
        for each in facts.evaluation.findings
        if each.code in codes and each.severity == "note" and not each.accepted and not _is_moot(each, facts)
    ]


def _assumption(facts: Facts) -> list[Remark]:
    """What the gain rests on. A trial's headline has said as much."""
    money = facts.money
    if money is None or not facts.priced or facts.verdict.action not in ("use", "switch", "act-on-all"):
        return []
    tag, trial = Message("tag_note"), Message("only_a_trial_shows")
    if facts.verdict.action == "act-on-all":
        title = Message("assumes_success", success=facts.settings.success_rate or 1)
        return [Remark("note", tag, title if facts.is_offer else Message("assumes_prevention"), [])]
    if not facts.is_offer:
        return [Remark("note", tag, Message("assumes_prevention"), [Message("assumes_prevention_detail"), trial])]
    success, break_even = facts.settings.success_rate or 1, money.break_even_success_rate
    body = [trial]
    if break_even and break_even < success:
        body = [Message("break_even_success", rate=Quantity(break_even, "percent", (success,))), trial]
    return [Remark("note", tag, Message("assumes_success", success=success), body)]
