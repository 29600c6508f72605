"""Analyses every model, picks the one to report, and sets it against the baseline."""

from typing import NamedTuple

from msgspec.structs import replace

from reportgen.analysis.baseline import WANTED, Against, against_rows
from reportgen.analysis.checks import check_fit
from reportgen.analysis.comparing.changes import with_rows_needed
from reportgen.analysis.comparing.differences import SharedRows
from reportgen.analysis.comparing.influences import GOAL
from reportgen.analysis.comparing.league import (
    allowing_for_the_choice,
    league_of,
    widening_for_winner,
    without_flattery,
)
from reportgen.analysis.comparing.mixes import in_the_same_mix
from reportgen.analysis.comparing.saved import against_saved, check_saved
from reportgen.analysis.curves import FEW_CURVE_POINTS
from reportgen.analysis.rivals import with_rivals
from reportgen.analysis.routing import restated_cost
from reportgen.analysis.run import Measured, Run, figure_name
from reportgen.analysis.treatment import Treatment
from reportgen.analysis.two_class_details import in_full
from reportgen.analysis.two_classes import CHANCE, TwoClassAnalysis
from reportgen.analysis.weak_spots import search
from reportgen.evaluation.goal import Goal
from reportgen.evaluation.parts import Sample
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import Comparison, League, ManyClasses, Model, TwoClasses
from reportgen.reading.predictions import ModelRows, Predictions
from reportgen.settings.options import Settings
from reportgen.stats.arrays import in_parallel
from reportgen.stats.intervals import difference
from reportgen.support import progress


class Analysed(NamedTuple):
    models: list[Model]
    league: League | None = None
    comparison: Comparison | None = None


def analyse(predictions: Predictions, settings: Settings, saved_baseline: Evaluation | None = None) -> Analysed:
    check_fit(predictions, settings)
    if saved_baseline:
        check_saved(saved_baseline, predictions.reading, settings)
    run, model, league = Run(predictions, settings), predictions.candidates[0], None
    goal, shared = run.goal_for(predictions.candidates), SharedRows(model.test)
    candidates = _each_in_brief(run, goal) if len(predictions.candidates) > 1 else {}
    scores = {name: each.figures[figure_name(goal.criterion)] for name, each in candidates.items()}
    if candidates:
        has_spare = any(goal.from_spare_places(each.results.rule) for each in candidates.values())
        guessing = [name for name, each in candidates.items() if _may_be_guessing(each, goal)]
        league = replace(league_of(shared, scores, goal.criterion, guessing), counts_spare_places=has_spare)
        model = next(each for each in predictions.candidates if each.name == league.standings[0].name)
    reported = _in_full(run, model, goal, league.flattery if league else None)
    if league and (timeline := reported.results.timeline):
        reported = reported._replace(
            results=replace(reported.results, timeline=with_rivals(timeline, run, model.name, goal))
        )
    runners_up = league.standings[1:] if league else []
    models = [Model(model.name, "candidate", reported.results)]
    models += [Model(each.name, "candidate", candidates[each.name].results) for each in runners_up]
    if saved_baseline:
        baseline, comparison = against_saved(reported.results, predictions.reading, saved_baseline, goal)
        against = Against(baseline, comparison, None, bool(saved_baseline.reading.groups))
    elif predictions.baseline:
        against = against_rows(run, model, reported, shared)
    else:
        return Analysed(_with_weak_spots(models, run, reported, None), league)
    paired_figure = against.paired_figure if against.comparison.judged_on == goal.criterion else None
    widening = widening_for_winner(shared, list(scores.values()), paired_figure)
    comparison = allowing_for_the_choice(against.comparison, widening)
    if comparison.judged_on == goal.criterion:
        has_spare = any(goal.from_spare_places(each.results.rule) for each in (reported, against.baseline))
        comparison = replace(comparison, counts_spare_places=has_spare)
    if league:
        comparison = without_flattery(comparison, _flattery_by_name(reported, goal))
    # This comes last: what it adds to the range is the same for every candidate, so the choice must not widen it.
    if isinstance(reported.results, ManyClasses) and isinstance(theirs := against.baseline.results, ManyClasses):
        comparison = in_the_same_mix(comparison, reported.results, theirs, grouped=against.grouped)
        if run.costs is not None and not comparison.paired:
            # Whatever prices it was saved with, and whatever its test's size and mix.
            cost = restated_cost(theirs, reported.results, run.costs)
            comparison = replace(comparison, lead=difference(cost, reported.results.expected["cost"]))
            theirs = replace(theirs, test=Sample(theirs.test.metrics | {"cost": cost}), expected={"cost": cost})
            against = against._replace(baseline=replace(against.baseline, results=theirs))
    models = _with_weak_spots(models, run, reported, against.treatment)
    return Analysed([*models, against.baseline], league, with_rows_needed(comparison, model.test.size))


def _with_weak_spots(models: list[Model], run: Run, reported: Measured, current: Treatment | None) -> list[Model]:
    if not (run.settings.weak_spots and reported.treatment):
        return models
    progress.stage("Searching for weak spots")
    own, results = reported.treatment, reported.results
    if isinstance(results, TwoClasses) and results.under_the_list and results.top_of_list:
        # The misses are those of page one's rule.
        threshold = own.ranking.sign * (results.top_of_list.threshold or 0)
        own = own._replace(flags=own.ranking.key >= threshold)
    found = search(run.predictions.features, own, current, run.predictions.scored_by_baseline)
    return [replace(models[0], results=replace(results, weak_spots=found)), *models[1:]]


def _may_be_guessing(model: Measured, goal: Goal) -> bool:
    skill = goal.score(model.results, goal.skill)
    return goal.criterion == "gain" and (skill.bounds[0] <= CHANCE or skill.number <= CHANCE)


def _each_in_brief(run: Run, goal: Goal) -> dict[str, Measured]:
    def in_brief(model: ModelRows) -> Measured:
        progress.stage(f"Evaluating {model.name}")
        analysis = run.analysis_of(model, goal, by_row=goal.criterion == "auc")
        summary = analysis.summary(FEW_CURVE_POINTS) if isinstance(analysis, TwoClassAnalysis) else analysis.summary()
        return Measured(summary, analysis.figures([figure_name(goal.criterion)]))

    models = run.predictions.candidates
    measured = in_parallel(in_brief, models, len(models[0].test.outcome))
    return {model.name: each for model, each in zip(models, measured, strict=True)}


def _in_full(run: Run, model: ModelRows, goal: Goal, flattery: float | None) -> Measured:
    progress.stage("Working out the statistics")
    is_compared = run.predictions.baseline is not None
    analysis = run.analysis_of(model, goal, by_row=is_compared, flattery=flattery)
    rounded = "rounded" in run.predictions.reading.remarks
    results = in_full(analysis, rounded=rounded) if isinstance(analysis, TwoClassAnalysis) else analysis.in_full()
    return Measured(results, analysis.figures(WANTED) if is_compared else {}, run.treatment(analysis))


def _flattery_by_name(reported: Measured, goal: Goal) -> dict[str, float]:
    """How far page one's figures lie under those that were compared with the baseline's."""
    results = reported.results
    if isinstance(results, ManyClasses) and results.pricing:
        return (
            {"cost": reported.figures[GOAL].estimate.number + results.expected["cost"].number}
            if reported.figures
            else {}
        )
    if isinstance(results, ManyClasses):
        return {name: results.test.metrics[name].number - each.number for name, each in results.expected.items()}
    if not reported.figures:
        # A saved baseline was compared with what is expected.
        return {}
    expected = results.decision.expected
    flattery = {
        name: figure.estimate.number - expected[name].number
        for name, figure in reported.figures.items()
        if name in expected
    }
    if GOAL in reported.figures and results.decision.floor_met is not False:
        on_page_one = goal.score_as_it_stands(results.decision).number + goal.from_spare_places(results.decision)
        flattery[goal.criterion] = reported.figures[GOAL].estimate.number - on_page_one
    return flattery
