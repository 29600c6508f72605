"""What page one says, and which measures to watch."""

from typing import Literal

from reportgen.evaluation.record import Advice, Finding, Gate, Verdict
from reportgen.evaluation.results import Binary, Results
from reportgen.judging.findings import FEW_CASES, OVERFIT_MARGIN, USEFUL
from reportgen.settings.options import Settings

Purpose = Literal["alert", "rank", "overall"]

# The critical findings that leave nothing to recommend, in order of precedence.
FATAL = ["one-class", "worse-than-chance", "training-only", "possible-leakage", "no-better-than-chance", "few-cases"]
OVERALL_METRICS = {"accuracy", "balanced_accuracy", "informedness", "markedness", "mcc", "kappa"}
BALANCED_FROM = 0.35
RARE_BELOW = 0.1
# A gap to the training data whose interval stays under this is shown not to matter.
HOLDS_WITHIN = 2.5 * OVERFIT_MARGIN
# With fewer of the rarer class, the test of calibration would miss most faults.
ENOUGH_FOR_CALIBRATION = 100
FAR_MISPLACED = 0.25
SHIFTED_BY = 0.05


def verdict_of(results: Results, findings: list[Finding], gates: list[Gate], settings: Settings) -> Verdict:
    codes = {finding.code for finding in findings}
    critical = {finding.code for finding in findings if finding.severity == "critical"}
    binary = results.binary
    purpose = _purpose(binary, settings)
    shows: Literal["decision", "spotlight"] = "decision"
    if binary and binary.spotlight:
        by_default = binary.decision.rule == "default"
        if by_default and "poor-threshold" in codes:
            purpose = "rank"
        if by_default and purpose == "rank":
            shows = "spotlight"
    against_baseline = _against_baseline(results)
    problems = [
        *(code for code in FATAL if code in critical),
        *(_decision_problems(binary) if binary and shows == "decision" else []),
        *["misses-targets"] * any(not gate.met for gate in gates),
        *["behind-baseline"] * (against_baseline == "worse"),
    ]
    code = problems[0] if problems else "usable"
    return Verdict(
        code=code,
        recommends=code == "usable",
        rules_out=code in FATAL,
        purpose=purpose,
        shows=shows,
        against_baseline=against_baseline,
        against_training=_against_training(results, codes),
        calibration=_calibration(results, codes),
        modest=results.test.metrics["auc"].bounds[1] < USEFUL,
    )


def _calibration(results: Results, codes: set[str]) -> Literal["sound", "rough", "off", "shifted", "unclear"] | None:
    found = results.binary.calibration if results.binary else None
    if found is None:
        return None
    if "miscalibrated" in codes:
        return "off" if found.misplaced >= FAR_MISPLACED else "rough"
    if found.half_in_production is not None and abs(found.half_in_production - 0.5) > SHIFTED_BY:
        return "shifted"
    return "sound" if results.rarer_cases >= ENOUGH_FOR_CALIBRATION else "unclear"


def _purpose(binary: Binary | None, settings: Settings) -> Purpose:
    if binary is None:
        return "overall"
    if settings.purpose and (settings.purpose != "rank" or binary.scores != "classes"):
        return settings.purpose
    if binary.decision.rule == "capacity":
        return "rank"
    return "overall" if binary.decision.rule == "optimize" and set(binary.decision.goal) <= OVERALL_METRICS else "alert"


def _decision_problems(binary: Binary) -> list[str]:
    decision = binary.decision
    outlook, money = decision.outlook, decision.money
    share = outlook["share_flagged"].number
    problems = {
        "no-pay": money and max(money.best.metrics["gain"].number, outlook["gain"].number) <= 0,
        "floor-missed": decision.floor_met is False,
        "flags-nobody": share == 0,
        "loses-money": money and outlook["gain"].number <= 0,
        "act-on-all": money and decision.rule in ("costs", "predicted") and outlook["gain_over_everyone"].number <= 0,
        "flags-everyone": share == 1,
    }
    return [code for code, applies in problems.items() if applies]


def _against_baseline(results: Results) -> Literal["better", "worse", "too-close"] | None:
    if results.baseline is None:
        return None
    low, high = results.baseline.differences["auc_difference"].bounds
    return "better" if low > 0 else "worse" if high < 0 else "too-close"


def _against_training(results: Results, codes: set[str]) -> Literal["holds", "overfit", "unclear"] | None:
    if results.overfit is None:
        return None
    if "overfit" in codes:
        return "overfit"
    return "holds" if results.overfit.bounds[1] < HOLDS_WITHIN and results.rarer_cases >= FEW_CASES else "unclear"


def advice_of(results: Results, verdict: Verdict) -> Advice | None:
    binary = results.binary
    if binary is None or verdict.code == "one-class":
        return None
    decision, money = binary.decision, binary.decision.money
    prevalence = decision.outlook["prevalence"].number
    balanced = BALANCED_FROM <= prevalence <= 1 - BALANCED_FROM
    costlier: Literal["miss", "false_alarm", "equal", "unknown"] = "unknown"
    if money:
        costlier = (
            "miss" if money.hit > money.false_alarm else "false_alarm" if money.hit < money.false_alarm else "equal"
        )
    mostly_positive = prevalence > 1 - BALANCED_FROM
    if verdict.purpose == "overall":
        watch = ["accuracy" if balanced else "balanced_accuracy", "mcc"]
    elif verdict.purpose == "rank":
        watch = ["recall", "precision", "auc"]
    elif mostly_positive:
        watch = ["specificity", "npv", "recall"]
    else:
        watch = ["precision", "recall"] if costlier == "false_alarm" else ["recall", "precision"]
    ignore = [
        *["accuracy"] * (not balanced or costlier in ("miss", "false_alarm") or verdict.purpose == "rank"),
        *["npv"] * (prevalence < RARE_BELOW),
        *["f1"] * (mostly_positive or money is not None or verdict.purpose != "alert"),
    ]
    watch = ["gain"] * (money is not None and money.kind != "ratio") + watch
    return Advice(balanced, costlier, watch, [name for name in ignore if name not in watch])
