"""Will it hold up: beyond its training data, across folds, and in production?"""

from reportgen.evaluation.parts import FoldSpread
from reportgen.stats.estimate import Metrics
from reportgen.story.blocks import Block, Section, charts, paragraph
from reportgen.story.facts import Facts, likely_range
from reportgen.story.messages import Message, Quantity, Text, keyed
from reportgen.story.sections.shared import compared_metrics, side_by_side
from reportgen.story.terms import form_of, in_sentence


def robustness(facts: Facts) -> Section | None:
    results, needed = facts.results, facts.verdict.rows_needed
    folds = results.folds if results.folds and results.folds.values[1:] else None
    if results.train:
        heading = keyed("training", facts.verdict.against_training or "unclear")
    elif folds:
        heading = _folds_heading(folds)
    elif facts.projected:
        about = float(f"{facts.shown['flagged'].number:.3g}")
        heading = Message("production_heading", flagged=about, number=facts.shown["cases"])
    elif needed and not facts.finding("few-cases"):
        heading = Message("rows_needed_heading")
    else:
        return None
    blocks = [
        *(_against_training(facts) if results.train else []),
        *(_across_folds(facts, folds) if folds else []),
        *(_in_production(facts) if facts.projected else []),
        paragraph(Message("rows_needed", needed=needed, rows=facts.test["rows"])) if needed else None,
    ]
    return Section("robustness", heading, blocks)


def _against_training(facts: Facts) -> list[Block | None]:
    results = facts.results
    assert results.train
    gap, shift = None, None
    if results.overfit and results.overfit.value is not None:
        measure, likely = in_sentence(facts.skill_measure), likely_range(results.overfit, "decimal")
        gap = Message("training_gap", measure=measure, gap=results.overfit, likely=likely)
    if results.drift:
        shift = Message("training_shift" if facts.finding("drift") else "training_no_shift", psi=results.drift.psi)
    samples: list[tuple[Text, Metrics]] = [
        (Message("column_test_data"), facts.test),
        (Message("column_training_data"), results.train.metrics),
    ]
    table = side_by_side(Message("table_training"), samples, compared_metrics(facts))
    return [paragraph(Message("training_looks_better"), gap, shift, facts.at_usual_threshold), table]


def _folds_heading(folds: FoldSpread) -> Message:
    form, (low, *_, high) = form_of(folds.measure), folds.values
    ends = {"low": Quantity(low, form, (high,)), "high": Quantity(high, form, (low,))}
    return Message("folds_heading", measure=in_sentence(folds.measure), **ends)


def _across_folds(facts: Facts, folds: FoldSpread) -> list[Block | None]:
    form = form_of(folds.measure)
    spread = Message(
        "folds_spread",
        measure=in_sentence(folds.measure),
        mean=Quantity(folds.mean, form),
        deviation=Quantity(folds.deviation, "rough" if form == "decimal" else form),
    )
    return [paragraph(spread, Message("folds_are_pooled")), charts(facts.evaluation, "folds")]


def _in_production(facts: Facts) -> list[Block | None]:
    decision, settings = facts.decision, facts.settings
    assert decision and decision.production
    assumed = Message("production_like_test", number=settings.population)
    if settings.prevalence:
        assumed = Message("production_rate", test=facts.test["prevalence"].value, rate=settings.prevalence)
    samples: list[tuple[Text, Metrics]] = [
        (Message("column_test_data"), facts.test),
        (Message("column_projected"), decision.production),
    ]
    corrected = decision.is_corrected
    if corrected:
        samples.append((Message("column_on_new_data"), decision.expected))
    table = side_by_side(Message("table_production"), samples, ["cases", "flagged", "fn", "recall", "precision"])
    return [paragraph(assumed, Message("production_corrected") if corrected else None), table]
