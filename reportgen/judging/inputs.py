"""Rules on what was read, and what was left out."""

from collections.abc import Iterator

from reportgen.evaluation.record import Finding
from reportgen.judging.facts import Facts
from reportgen.judging.purpose import under_page_ones_rule
from reportgen.stats.sampling import FEWEST_GROUPS

# As shares of the rows.
MANY_ROWS = 0.01
FEW_OUTSIDE = 0.1
# In a rare event, a few rows without a score could be many of the positives.
MANY_OF_RARER_CLASS = 0.1


def skipped_rows(facts: Facts) -> Iterator[Finding]:
    skipped, unused = sum(facts.reading.skipped.values()), facts.reading.unused_outcomes
    if skipped or unused or facts.reading.skipped_elsewhere:
        cases = skipped / (facts.reading.repeats or 1) + unused
        share = cases / (cases + facts.rows)
        matters = share >= MANY_ROWS or cases > MANY_OF_RARER_CLASS * facts.rarer_cases
        yield Finding("rows-skipped", "caution" if matters else "note", {"rows": skipped, "share": share})


def invalid_predictions(facts: Facts) -> Iterator[Finding]:
    if rows := facts.reading.invalid_predictions.get(facts.models[0].name):
        share = rows / (facts.reading.repeats or 1) / facts.rows
        yield Finding(
            "invalid-predictions", "caution" if share >= MANY_ROWS else "note", {"rows": rows, "share": share}
        )


def dependent_rows(facts: Facts) -> Iterator[Finding]:
    reading = facts.reading
    if "groups-ignored" in reading.remarks:
        yield Finding("groups-ignored", "caution", {"column": reading.columns["group"][0]})
    elif reading.groups is not None and reading.groups < FEWEST_GROUPS:
        yield Finding("few-groups", "caution", {"groups": reading.groups})
    if reading.repeated_ids >= MANY_ROWS * facts.rows:
        yield Finding("repeated-ids", "caution", {"rows": reading.repeated_ids})


def reading_remarks(facts: Facts) -> Iterator[Finding]:
    reading = facts.reading
    if rows := under_page_ones_rule(facts).disagreements:
        yield Finding("predictions-disagree", "note", {"rows": rows})
    if "one-against-rest" in reading.remarks:
        yield Finding(
            "one-against-rest", "note", {"classes": [name for name in reading.classes if name != reading.positive]}
        )
    if facts.two_classes and 0 < (outside := facts.two_classes.outside_unit) <= FEW_OUTSIDE:
        yield Finding("odd-scores", "caution", {"share": outside})
    if "unused-weights" in reading.remarks:
        yield Finding("unused-weights", "caution", {})
