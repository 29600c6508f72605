"""This model against the current one and against the other candidates, for page one and for their sections."""

from reportgen.evaluation.results import Criterion
from reportgen.stats.estimate import Estimate
from reportgen.story.facts import Facts, is_loss, likely_range, size_of
from reportgen.story.messages import Interval, Message, Quantity, Text, keyed
from reportgen.story.tables import Cell, Column, Row, Table, column, ranged
from reportgen.story.terms import form_of, in_sentence, title


def criterion_form(facts: Facts, criterion: Criterion) -> str:
    return "decimal" if criterion == "gain" and not facts.priced else form_of(criterion)


def against_current(facts: Facts) -> list[Text | None]:
    """The difference, on what the decision is for, with its range."""
    comparison = facts.evaluation.comparison
    assert comparison
    lead, criterion = comparison.lead, comparison.judged_on
    if lead.value is None:
        return [Message("not_comparable")]
    size, side = size_of(lead), "behind" if is_loss(lead) else "ahead"
    assert isinstance(size, Estimate)
    if lead.value == 0:
        said = Message("level_with_current")
    elif criterion == "gain" and facts.priced:
        said = keyed(side, "by_money", size=size, likely=likely_range(size, "money"), on=facts.counted_on)
    elif criterion == "gain":
        said = keyed(side, "by_misses", size=size, likely=likely_range(size, "count"))
    elif criterion == "tp":
        said = keyed(side, "by_hits", size=size, likely=likely_range(size, "count"))
    else:
        said = _scores_of_both(facts, criterion, side, size)
    return [
        said,
        Message("may_be_chance") if facts.verdict.against_baseline == "too-close" and lead.value else None,
        None if comparison.paired else Message("not_paired"),
    ]


def _scores_of_both(facts: Facts, criterion: Criterion, side: str, size: Estimate) -> Message:
    assert facts.evaluation.baseline
    own, other = facts.test[criterion].value, facts.evaluation.baseline.results.test.metrics[criterion].value
    form = "per_hundred" if criterion == "auc" else "percent"
    both = Message(
        "both_in_auc" if criterion == "auc" else "both_in_accuracy",
        own=Quantity(own, form, (other,)),
        other=Quantity(other, form, (own,)),
    )
    return keyed(side, "by_points", both=both, size=size, likely=likely_range(size, "per_hundred"))


def among_candidates(facts: Facts) -> list[Text | None]:
    league = facts.evaluation.league
    if league is None:
        return []
    criterion = league.judged_on
    judged = keyed("judged_on", criterion)
    return [Message("league_judged", models=len(league.standings), criterion=judged, name=facts.model_name)]


def league_table(facts: Facts, most: int, *, on_paper: int | None = None) -> Table:
    league = facts.evaluation.league
    assert league
    form = criterion_form(facts, league.judged_on)
    every = tuple(standing.value for standing in league.standings[:most])
    rows = []
    for place, standing in enumerate(league.standings[:most]):
        value = Cell(Quantity(standing.value, form, every[:5]), look="key-value")
        behind = ranged(standing.behind, form) if place else Cell()
        verdict = Message("league_best" if place == 0 else "league_tied" if standing.tied else "league_behind")
        cells = [value, Cell(Interval(standing.value, form)), behind, Cell(verdict)]
        name = facts.model_names[standing.name]
        rows.append(Row(name, cells, chosen=name == facts.model_name, on_paper=place < (on_paper or most)))
    measure = keyed("league_column", league.judged_on).otherwise(title(league.judged_on))
    columns = [column("model", 26), Column(measure, 13), column("likely", 21), column("behind", 25)]
    left_out = len(league.standings) - len(rows)
    return Table(
        Message("league_title"),
        [*columns, column("standing", words=True)],
        rows,
        look="sortable long" if on_paper else "",
        titled=not on_paper,
        notes=[Message("league_left_out", number=left_out)] if left_out else [],
    )


def flattery(facts: Facts) -> Message | None:
    league = facts.evaluation.league
    if league is None or not league.flattery:
        return None
    form = criterion_form(facts, league.judged_on)
    size = Quantity(league.flattery, {"money": "rough_money", "percent": "percent"}.get(form, "rough"))
    return Message("winner_is_flattered", measure=in_sentence(league.judged_on), size=size)
