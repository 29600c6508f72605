"""Runs the rules. A finding needs both a difference that matters and evidence that it is not noise."""

from typing import get_args

from reportgen.evaluation.record import Finding, Severity
from reportgen.judging import affected, calibration, decisions, inputs, periods, segments, skill
from reportgen.judging.facts import Facts, Rule

# Among findings of one severity, the earlier rule's come first.
RULES: list[Rule] = [
    skill.one_class,
    skill.training_only,
    skill.against_chance,
    skill.others_against_chance,
    skill.leakage,
    periods.decline,
    skill.selected_outcomes,
    affected.segment_worse,
    periods.scores_shifted,
    skill.folds_differ,
    decisions.extrapolated,
    decisions.poor_threshold,
    decisions.floors_and_goals,
    decisions.margins,
    decisions.amounts,
    inputs.dependent_rows,
    periods.immature_outcomes,
    inputs.skipped_rows,
    inputs.invalid_predictions,
    affected.weak_spots,
    segments.segments,
    skill.classes,
    calibration.miscalibrated,
    skill.modest,
    skill.against_training,
    skill.accuracy_misleads,
    inputs.reading_remarks,
]


def findings_of(facts: Facts) -> list[Finding]:
    """Worst first."""
    found = [finding for rule in RULES for finding in rule(facts)]
    return sorted(found, key=lambda finding: get_args(Severity).index(finding.severity))
