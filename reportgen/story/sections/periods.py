"""Does it still work?"""

from reportgen.evaluation.parts import Timeline
from reportgen.story.blocks import Section, charts, paragraph
from reportgen.story.charts.periods import declined_periods
from reportgen.story.facts import Facts, likely_range
from reportgen.story.findings import in_or_since
from reportgen.story.messages import Message, Quantity
from reportgen.story.sections.shared import backtest_cell, backtest_note
from reportgen.story.tables import Column, Row, Table, column, number, ranged
from reportgen.story.terms import form_of, in_sentence, metric, title

MOST_ON_PAPER = 13
_CHARTS = ("period_ranking", "period_rate", "period_volume", "period_calibration", "period_gain")


def periods(facts: Facts) -> Section | None:
    timeline = facts.results.timeline
    if timeline is None or not timeline.periods[1:]:
        return None
    decline, shifted, trend = facts.finding("decline"), facts.finding("scores-shifted"), timeline.trend
    if decline and timeline.fall and timeline.fall.period == decline.evidence["period"]:
        trend = timeline.fall
    heading, compared = Message("periods_cannot_tell"), None
    if trend:
        form = form_of(trend.measure)
        if trend.periods[-1] == timeline.periods[-1].name:
            heading = Message("periods_steady_since" if trend.later else "periods_steady", period=trend.period)
        compared = Message(
            "periods_since" if trend.later else "periods_latest",
            period=trend.period,
            measure=in_sentence(trend.measure),
            latest=Quantity(trend.latest, form, (trend.earlier,)),
            likely=likely_range(trend.latest, form),
            earlier=Quantity(trend.earlier, form, (trend.latest,)),
        )
    if decline:
        heading = in_or_since(f"periods_{decline.evidence['kind']}", decline.evidence)
    elif shifted:
        heading = Message("periods_shifted", period=shifted.evidence["period"])
    return Section(
        "periods",
        heading,
        [
            paragraph(
                compared,
                Message("periods_immature", period=timeline.immature[0]) if timeline.immature else None,
                Message("periods_gain_is_projected" if facts.priced else "periods_are_tested")
                if facts.projected
                else None,
                facts.at_usual_threshold,
            ),
            charts(facts.evaluation, *_CHARTS),
            _table(facts, timeline),
        ],
    )


def _table(facts: Facts, timeline: Timeline) -> Table:
    def anywhere(name: str) -> bool:
        return any(metric(period.metrics, name).value is not None for period in timeline.periods)

    per_period = facts.decision is not None and facts.decision.threshold is None
    plain = {} if facts.many else {"recall": "percent", "precision": "percent"}
    plain = ({"threshold": "exact"} if per_period else {}) | plain | ({"gain": "money"} if facts.priced else {})
    backtested, measure = facts.two is not None and anywhere("mean_score"), facts.skill_measure
    rows = []
    for age, period in enumerate(reversed(timeline.periods)):
        metrics, declined = period.metrics, period.name in declined_periods(facts.evaluation)
        cells = [number(metrics["rows"], "count")]
        cells += [number(metrics["prevalence"].value, "fine_percent")] if facts.two else []
        cells += [backtest_cell(metrics)] if backtested else []
        cells.append(ranged(metric(metrics, measure), form_of(measure), marked=declined))
        cells += [number(metric(metrics, name).value, form) for name, form in plain.items()]
        rows.append(Row(Message("period_name", period=period.name), cells, on_paper=age < MOST_ON_PAPER))
    columns = [column("period", 14), column("rows"), *([column("observed")] if facts.two else [])]
    columns += [column("expected_and_backtest")] if backtested else []
    columns += [Column(title(name)) for name in (measure, *plain)]
    notes = backtest_note(facts, "periods") if backtested else []
    if facts.priced and any(metric(period.metrics, "gain").reason == "withheld" for period in timeline.periods):
        notes.append(Message("gain_is_withheld"))
    return Table(Message("table_periods"), columns, rows, traits=("notes-below", "wide", "long"), notes=notes)
