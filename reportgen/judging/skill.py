"""Rules on whether the model works at all, and whether the test can show it."""

import math
from collections.abc import Iterator

from reportgen.evaluation.record import Evidence, Finding, Severity
from reportgen.evaluation.results import TwoClasses
from reportgen.judging.facts import CHANCE, FEW_CASES, HARDLY_BETTER, USEFUL, Facts
from reportgen.judging.purpose import under_page_ones_rule

NEAR_PERFECT = 0.99
NEAR_PERFECT_LOW = 0.97
PERFECT = 0.999
TOO_FEW_CASES = 20
ENOUGH_FOR_A_COPY = 5
# Scores that never err on this many of the rarer class are the outcome in another form.
ENOUGH_FOR_FLAWLESS = 500
MANY_SHARED_IDS = 0.01
# A test is large enough with this many of the rarer class, and an interval that reaches no further than this.
ENOUGH_CASES = 100
ENOUGH_REACH = 0.05

LOPSIDED = 0.7
ACCURACY_LEAD = 0.02
ACCURACY_LEAD_HIGH = 0.05
OVERFIT_MARGIN = 0.02
DRIFT_PSI = 0.10
WEAK_RECALL = 0.5
# Outcomes are missing by score where this share of the rows lack one, and the score's AUC for having one is this far
# from a half.
MANY_WITHOUT_OUTCOME, SELECTED_BY, SURELY_SELECTED_BY = 0.05, 0.15, 0.1


def one_class(facts: Facts) -> Iterator[Finding]:
    if facts.one_class:
        yield Finding("one-class", "critical", {})


def training_only(facts: Facts) -> Iterator[Finding]:
    if "training-only" in facts.reading.remarks:
        yield Finding("training-only", "critical", {})


def rows_needed(facts: Facts) -> int | None:
    """To two digits; None where this test is large enough."""
    if facts.one_class:
        return None
    low, high = facts.skill.bounds
    factor = max(ENOUGH_CASES / facts.rarer_cases, ((high - low) / 2 / ENOUGH_REACH) ** 2) if facts.rarer_cases else 0
    if not factor > 1 + 1e-9:
        return None
    step = 10 ** max(math.floor(math.log10(facts.rows * factor)) - 1, 0)
    return int(math.ceil(facts.rows * factor / step) * step)


def against_chance(facts: Facts) -> Iterator[Finding]:
    """Also `few-cases`, since an interval that holds chance means one or the other, by its width."""
    if facts.one_class:
        return
    low, high = facts.skill.bounds
    constant = facts.two_classes is not None and facts.two_classes.distinct_scores == 1
    evidence: Evidence = {"measure": facts.skill_measure}
    if _is_spoilt_by_pooling(facts):
        yield Finding("worse-than-chance", "critical", evidence | {"cause": "folds"})
    elif high < CHANCE:
        folds = facts.results.folds
        by_folds = facts.two_classes and folds and (folds.mean is None or folds.mean >= CHANCE)
        yield Finding("worse-than-chance", "critical", evidence | {"cause": "folds" if by_folds else "direction"})
    elif constant or (seems_to_guess(facts) and not has_selected_outcomes(facts)):
        kind = "constant" if constant else "hardly" if low > CHANCE else "unproven"
        yield Finding("no-better-than-chance", "critical", evidence | {"kind": kind})
    undecided = not constant and low <= CHANCE and high >= USEFUL
    if undecided or facts.rarer_cases < FEW_CASES:
        severity: Severity = "critical" if undecided or facts.rarer_cases < TOO_FEW_CASES else "caution"
        sizes: Evidence = {"cases": facts.rarer_cases, "needed": rows_needed(facts)}
        yield Finding("few-cases", severity, evidence | sizes | {"kind": "undecided" if undecided else "wide"})


def seems_to_guess(facts: Facts) -> bool:
    low, high = facts.skill.bounds
    return high < HARDLY_BETTER or (low <= CHANCE and high < USEFUL)


def _is_spoilt_by_pooling(facts: Facts) -> bool:
    differ = facts.two_classes is not None and facts.two_classes.folds_differ
    return differ and seems_to_guess(facts) and facts.metric("auc_within_folds").bounds[0] > CHANCE


def folds_differ(facts: Facts) -> Iterator[Finding]:
    """Of the first model in which they do."""
    for model in facts.models:
        if isinstance(model.results, TwoClasses) and model.results.folds_differ:
            metrics = model.results.test.metrics
            evidence: Evidence = {"within": metrics["auc_within_folds"].value, "pooled": metrics["auc"].value}
            yield Finding("folds-differ", "caution", evidence | {"model": model.name})
            return


def has_selected_outcomes(facts: Facts) -> bool:
    by_score = facts.reading.outcomes_by_score
    if by_score is None or facts.two_classes is None or _share_with_outcome(facts) > 1 - MANY_WITHOUT_OUTCOME:
        return False
    low, high = by_score.bounds
    return abs(by_score.number - CHANCE) >= SELECTED_BY and max(low - CHANCE, CHANCE - high) >= SURELY_SELECTED_BY


def _share_with_outcome(facts: Facts) -> float:
    lacking = sum(facts.reading.skipped.get(reason, 0) for reason in ("no-outcome", "unmatched"))
    return facts.rows / (facts.rows + lacking / (facts.reading.repeats or 1))


def selected_outcomes(facts: Facts) -> Iterator[Finding]:
    """As for refused loans, or customers who were not called."""
    if (by_score := facts.reading.outcomes_by_score) and has_selected_outcomes(facts):
        side = "higher" if by_score.number > CHANCE else "lower"
        yield Finding("selected-outcomes", "caution", {"share": _share_with_outcome(facts), "side": side})


def others_against_chance(facts: Facts) -> Iterator[Finding]:
    """A model whose scores run the other way loses every comparison, though it may be the best."""
    reversed_models = [model for model in facts.models[1:] if facts.of(model).skill.bounds[1] < CHANCE]
    severities: dict[str, Severity] = {"baseline": "critical", "candidate": "caution"}
    for role, severity in severities.items():
        if names := [model.name for model in reversed_models if model.role == role]:
            yield Finding("worse-than-chance", severity, {"role": role, "models": names})


def is_modest(facts: Facts) -> bool:
    return facts.beats_chance and facts.skill.bounds[1] < USEFUL and not has_selected_outcomes(facts)


def modest(facts: Facts) -> Iterator[Finding]:
    if is_modest(facts):
        yield Finding("modest", "note", {"measure": facts.skill_measure})


def leakage(facts: Facts) -> Iterator[Finding]:
    skill, results, rarer = facts.skill, facts.two_classes, facts.rarer_cases
    is_flawless = skill.number > 1 - 1e-12
    is_two_valued = results is not None and results.distinct_scores == 2
    if is_flawless and (
        (is_two_valued and rarer >= ENOUGH_FOR_A_COPY and facts.rows >= FEW_CASES) or rarer >= ENOUGH_FOR_FLAWLESS
    ):
        yield Finding("possible-leakage", "critical", {"sign": "copy", "measure": facts.skill_measure})
    elif rarer >= FEW_CASES and (
        skill.number >= PERFECT or (skill.number >= NEAR_PERFECT and skill.bounds[0] >= NEAR_PERFECT_LOW)
    ):
        yield Finding("possible-leakage", "caution", {"sign": "near-perfect", "measure": facts.skill_measure})
    if "same-file" in facts.reading.remarks:
        yield Finding("possible-leakage", "critical", {"sign": "same-file"})
    elif shared := facts.reading.shared_ids:
        severity: Severity = "critical" if shared >= MANY_SHARED_IDS * facts.rows else "caution"
        yield Finding("possible-leakage", severity, {"sign": "ids", "ids": shared})


def against_training(facts: Facts) -> Iterator[Finding]:
    """Notes, as most good tree models score their own training rows differently."""
    overfit, drift = facts.results.overfit, facts.results.drift
    if overfit and overfit.bounds[0] > OVERFIT_MARGIN:
        yield Finding("overfit", "note", {"measure": facts.skill_measure, "gap": overfit.value})
    if drift and drift.psi > max(DRIFT_PSI, drift.noise):
        yield Finding("drift", "note", {"psi": drift.psi})


def classes(facts: Facts) -> Iterator[Finding]:
    results = facts.many_classes
    if not results or not facts.beats_chance:
        return
    weak = [name for name in results.weakest if results.classes[name].metrics["recall"].bounds[1] < WEAK_RECALL]
    if results.pricing:
        # A rule that answers by cost gives up cheap classes on purpose.
        weak = [name for name in weak if results.pricing.likeliest_recalls[name].bounds[1] < WEAK_RECALL]
    if weak:
        yield Finding("weak-class", "caution", {"classes": weak})
    if facts.rarer_cases >= FEW_CASES and results.sparse:
        yield Finding("few-cases", "caution", {"kind": "classes", "classes": results.sparse})


def accuracy_misleads(facts: Facts) -> Iterator[Finding]:
    if facts.one_class or (facts.many_classes and facts.many_classes.pricing):
        return
    counted = under_page_ones_rule(facts).test.metrics
    accuracy = counted["accuracy"]
    if results := facts.many_classes:
        larger = results.guessing["largest_class"] or 0
        lopsided, highest = larger >= 2 * LOPSIDED / len(results.weakest), accuracy.bounds[1]
    else:
        prevalence, flagged = counted["prevalence"].number, counted["share_flagged"].number
        # Only the cases on which the model and the larger class disagree can make the difference.
        larger, differing = (1 - prevalence, flagged) if prevalence < 0.5 else (prevalence, 1 - flagged)
        lopsided, highest = larger >= LOPSIDED, accuracy.number + 2 * math.sqrt(differing / facts.rows)
    if lopsided and accuracy.number - larger < ACCURACY_LEAD and highest - larger < ACCURACY_LEAD_HIGH:
        yield Finding("accuracy-misleads", "note", {"accuracy": accuracy.value, "larger_class": larger})
