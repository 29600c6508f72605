"""Whether the scores can be taken at face value."""

from collections.abc import Iterator

from reportgen.evaluation.parts import Calibration
from reportgen.evaluation.record import CalibrationVerdict, Evidence, Finding
from reportgen.judging.facts import SIGNIFICANCE, Facts

# The cases that the scores misplace, as a share of the rarer class.
MISPLACED = 0.10
FAR_MISPLACED = 0.25
# With fewer of the rarer class, the test would miss most faults.
ENOUGH_FOR_CALIBRATION = 100
SHIFTED_BY = 0.05
# With a rarer class under this share, a team may have evened out the classes for training.
UNEVEN_BELOW = 0.45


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


def has_a_clear_gap(facts: Facts) -> bool:
    """The worst of many groups often lies outside its own range by chance, so the test of them all must agree."""
    found = _tested(facts)
    if found is None or found.p_value is None or found.p_value >= SIGNIFICANCE:
        return False
    group = found.groups[found.worst_group]
    low, high = group.rate.bounds
    return group.mean_score < low or group.mean_score > high


def miscalibrated(facts: Facts) -> Iterator[Finding]:
    """What a threshold does is counted, whatever the scores mean; so this is mostly the analyst's concern."""
    found, verdict, decision = _tested(facts), calibration_verdict(facts), facts.decision
    if found and verdict in ("rough", "off"):
        takes_at_face_value = verdict == "off" and decision is not None and decision.rule in ("default", "given")
        evidence: Evidence = {"misplaced": found.misplaced, "p_value": found.p_value}
        yield Finding("miscalibrated", "caution" if takes_at_face_value else "note", evidence | _off_overall(facts))


def _off_overall(facts: Facts) -> Evidence:
    """Training on evened-out classes overstates the rarer one, and so takes the mean score towards a half."""
    if facts.many_classes:
        return {}
    mean_score, rate = facts.metric("mean_score").number, facts.metric("prevalence").number
    low, high = facts.metric("observed_to_expected").bounds
    if not (abs(mean_score - rate) >= MISPLACED * min(rate, 1 - rate) and (low > 1 or high < 1)):
        return {}
    overstates_the_rarer = (mean_score > rate) == (rate < 0.5) and min(rate, 1 - rate) < UNEVEN_BELOW
    cause = "rebalancing" if overstates_the_rarer and facts.beats_chance else None
    return {"mean_score": mean_score, "rate": rate, "cause": cause}
