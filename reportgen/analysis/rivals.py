"""Whether another candidate has held up in the periods in which the reported model fell."""

from dataclasses import replace as changed

from msgspec.structs import replace

from reportgen.analysis.comparing.differences import SharedRows
from reportgen.analysis.comparing.league import league_of
from reportgen.analysis.run import Run
from reportgen.evaluation.goal import Goal
from reportgen.evaluation.parts import Timeline, Trend
from reportgen.reading.predictions import ModelRows


def with_rivals(timeline: Timeline, run: Run, reported: str, goal: Goal) -> Timeline:
    def with_rival(trend: Trend | None) -> Trend | None:
        if trend is None or not trend.latest.bounds[1] < trend.earlier:
            return trend
        return replace(trend, rival=_clearly_ahead(trend, run, reported, goal))

    return replace(timeline, trend=with_rival(timeline.trend), fall=with_rival(timeline.fall))


def _clearly_ahead(trend: Trend, run: Run, reported: str, goal: Goal) -> tuple[str, float] | None:
    candidates = run.predictions.candidates
    periods = candidates[0].test.periods
    assert periods
    is_since = periods.codes >= periods.names.index(trend.period.partition("..")[0])
    models = [
        ModelRows(model.name, changed(model.test, folds=None, segments={}).take(is_since)) for model in candidates
    ]
    figures = {model.name: run.skill_of(model, trend.measure, goal) for model in models}
    first, *others = league_of(SharedRows(models[0].test), figures, trend.measure).standings
    is_behind = any(each.name == reported and not each.tied for each in others)
    return (first.name, first.value.number) if is_behind else None
