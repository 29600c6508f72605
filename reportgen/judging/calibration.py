"""Whether the scores can be taken at face value."""

from collections.abc import Iterator

from reportgen.evaluation.parts import Calibration
from reportgen.evaluation.record import CalibrationVerdict, Finding
from reportgen.judging.facts import SIGNIFICANCE, Facts

# The cases that the scores misplace, as a share of the rarer class.
MISPLACED = 0.10
FAR_MISPLACED = 0.25
# With fewer of the rarer class, the test would miss most faults.
ENOUGH_FOR_CALIBRATION = 100
SHIFTED_BY = 0.05


def _tested(facts: Facts) -> Calibration | None:
    if results := facts.many_classes:
        return results.answering.calibration if results.answering else None
    return facts.two_classes.calibration if facts.two_classes else None


def _is_off(found: Calibration) -> bool:
    return found.misplaced >= MISPLACED and found.p_value is not None and found.p_value < SIGNIFICANCE


def calibration_verdict(facts: Facts) -> CalibrationVerdict | None:
    found = _tested(facts)
    if found is None:
        return None
    if _is_off(found):
        reweighted = facts.two_classes.production_calibration if facts.two_classes else None
        if reweighted and not _is_off(reweighted) and reweighted.misplaced < found.misplaced:
            return "production"
        return "off" if found.misplaced >= FAR_MISPLACED else "rough"
    if found.half_in_production is not None and abs(found.half_in_production - 0.5) > SHIFTED_BY:
        return "shifted"
    rarer = facts.rarer_cases
    if facts.many_classes:
        accuracy = facts.metric("accuracy").number
        rarer = facts.rows * min(accuracy, 1 - accuracy)
    return "sound" if rarer >= ENOUGH_FOR_CALIBRATION and found.p_value is not None else "unclear"


def miscalibrated(facts: Facts) -> Iterator[Finding]:
    """What a threshold does is counted, whatever the scores mean; so this is mostly the analyst's concern."""
    found, verdict, decision = _tested(facts), calibration_verdict(facts), facts.decision
    if found and verdict in ("rough", "off"):
        reads_chances = decision is not None and decision.ranked_by == "value"
        takes_at_face_value = verdict == "off" and decision is not None and decision.rule in ("default", "given")
        evidence = {"misplaced": found.misplaced, "p_value": found.p_value}
        yield Finding("miscalibrated", "caution" if reads_chances or takes_at_face_value else "note", {**evidence})
