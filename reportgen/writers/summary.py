"""Page one as plain text. HTML, PDF, Markdown, mail and the terminal all show this."""

import re
from typing import NamedTuple

from reportgen.evaluation.record import Evaluation, Finding
from reportgen.writers.environment import SEPARATOR, Words

# Where there is no rule to apply, these would only distract. Their own sections still give them.
_ONLY_WITH_A_RULE = {"miscalibrated", "accuracy-misleads"}


class Figure(NamedTuple):
    value: str
    meaning: str
    range: str


class Remark(NamedTuple):
    tone: str
    tag: str
    title: str
    body: str


class Summary(NamedTuple):
    title: str
    tested_on: str
    headline: str
    lead: str
    figures: list[Figure]
    targets: list[Remark]
    remarks: list[Remark]
    small_print: str


def remark_on(finding: Finding, words: Words) -> Remark:
    title, body = _parts(getattr(words, "finding_" + finding.code.replace("-", "_"))(finding.evidence), 2)
    return Remark(finding.severity, words.tags[finding.severity], title, body)


def _parts(text: str, count: int) -> list[str]:
    return [part.strip() for part in (text.split(SEPARATOR) + [""] * count)[:count]]


def summary_of(evaluation: Evaluation, words: Words) -> Summary:
    verdict = evaluation.verdict
    has_rule = not verdict.rules_out and verdict.code not in ("no-pay", "act-on-all", "loses-money")
    findings = [
        finding
        for finding in evaluation.findings
        if (finding.code, finding.severity) != ("rows-skipped", "note")
        and (has_rule or finding.code not in _ONLY_WITH_A_RULE)
    ]
    if verdict.rules_out or verdict.code == "floor-missed":
        # The finding that decides the verdict is the headline, and is not said twice.
        deciding = next(finding for finding in findings if finding.code == verdict.code)
        findings.remove(deciding)
        _, _, headline, lead = remark_on(deciding, words)
    else:
        headline, lead = words.headline(), words.lead()
    extras = {
        name: Remark(*_parts(getattr(words, f"remark_{name}")(), 4)) for name in ("baseline", "assumption", "skill")
    }
    remarks = [remark_on(finding, words) for finding in findings]
    warnings = sum(remark.tone != "note" for remark in remarks)
    ordered = [extras["baseline"], *remarks[:warnings], extras["assumption"], *remarks[warnings:], extras["skill"]]
    targets = [Remark(*_parts(words.target(gate), 4)) for gate in sorted(evaluation.gates, key=lambda gate: gate.met)]
    figures = [Figure(*_parts(getattr(words, f"figure_{name}")(), 3)) for name in words.figure_names().split()]
    return Summary(
        words.title(),
        words.tested_on(),
        headline,
        lead,
        [figure for figure in figures if figure.value],
        targets,
        [remark for remark in ordered if remark.title],
        words.small_print(),
    )


def markdown_escaped(text: str) -> str:
    """Also stops links, mentions and emoji from forming on a pull request."""
    text = re.sub(r"[\\`*_{}\[\]<>|~$&!#]|^[-+=]|(?<=^\d)\.(?= )", r"\\\g<0>", text)
    return re.sub(r"@|:(?=\S)|(?<=www)\.|#(?=\d)", lambda match: match[0] + "\u2060", text)
