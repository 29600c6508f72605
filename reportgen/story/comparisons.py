"""This model against the current one and against the other candidates, for page one and for their sections."""

from reportgen.evaluation.results import Criterion, TwoClasses
from reportgen.stats.estimate import Estimate
from reportgen.story.facts import Facts, size_of
from reportgen.story.messages import Interval, Message, Quantity, Sentences, keyed
from reportgen.story.tables import Cell, Column, Row, Table, column, number
from reportgen.story.terms import form_of, in_sentence, metric, title


def criterion_form(facts: Facts, criterion: Criterion) -> str:
    return "count" if criterion == "gain" and not facts.priced else form_of(criterion)


def against_current(facts: Facts) -> Sentences:
    """The difference, on what the decision is for, with its range."""
    comparison = facts.evaluation.comparison
    assert comparison
    lead, criterion = comparison.lead, comparison.judged_on
    if lead.value is None:
        return [Message("not_comparable_classes" if facts.many else "not_comparable")]
    unit = {"gain": "money" if facts.priced else "misses", "tp": "hits"}.get(criterion, "points")
    form = {"money": "money", "points": "per_hundred"}.get(unit, "count")
    size, side = size_of(lead), "behind" if lead.number < 0 else "ahead"
    if unit == "points":
        difference = _scores_of_both(facts, criterion)
    elif facts.verdict.action == "switch" and unit != "misses":
        # The headline has given it.
        difference = None
    elif lead.value == 0:
        difference = Message("level_with_current")
    else:
        difference = keyed(f"{side}_by", unit, size=size, on=facts.counted_on)
    low, high = lead.bounds
    span = None
    if low < 0 < high:
        worse, better = (Quantity(Estimate(end, low, high), form) for end in (-low, high))
        span = keyed("either_way", unit, worse=worse, better=better)
    elif low < high:
        span = keyed("gap", unit, span=Interval(size, form))
    return [
        difference,
        span,
        Message("current_lacked_classes") if comparison.mix == "untested-classes" else None,
        None if comparison.paired else Message("not_paired"),
        Message("retune_the_current") if may_lead_by_threshold(facts) else None,
    ]


def may_lead_by_threshold(facts: Facts) -> bool:
    """Of a switch that rests on the decision, against a current model that was held to a fixed threshold."""
    comparison, baseline = facts.evaluation.comparison, facts.evaluation.baseline
    if not (comparison and baseline and isinstance(baseline.results, TwoClasses)) or facts.verdict.action != "switch":
        return False
    in_ranking = metric(comparison.differences, "auc_difference")
    rule = baseline.results.decision.rule
    if comparison.threshold_from == "saved":
        is_fixed = rule not in ("costs", "capacity", "predicted")
    else:
        is_fixed = rule == "given" and comparison.threshold_from != "same-workload"
    return is_fixed and comparison.judged_on in ("gain", "tp") and in_ranking.bounds[0] <= 0


def _scores_of_both(facts: Facts, criterion: Criterion) -> Message:
    comparison = facts.evaluation.comparison
    assert comparison
    own, other = facts.test[criterion].value, facts.current_test[criterion].value
    form = "per_hundred" if criterion == "auc" else "percent"
    measure = criterion if comparison.mix == "as-tested" else "this-mix"
    return keyed("both_in", measure, own=Quantity(own, form, (other,)), other=Quantity(other, form, (own,)))


def standing_of_first(facts: Facts) -> Message:
    """Whether the reported model can be told from the other candidates."""
    league = facts.evaluation.league
    assert league
    rivals = [facts.model_names[each.name] for each in league.standings[1:] if each.tied]
    if not rivals:
        return Message("proof_best_of", models=len(league.standings))
    return Message("proof_tied_with_many" if rivals[1:] else "proof_tied_with_one", name=rivals[0], number=len(rivals))


def among_candidates(facts: Facts) -> Sentences:
    league = facts.evaluation.league
    if league is None:
        return []
    key = "league_judged_in_short" if facts.verdict.action == "use" else "league_judged"
    criterion = keyed("judged_on", league.judged_on)
    return [Message(key, models=len(league.standings), criterion=criterion, name=facts.model_name)]


def league_table(facts: Facts, most: int, *, on_paper: int | None = None) -> Table:
    league = facts.evaluation.league
    assert league
    form = criterion_form(facts, league.judged_on)
    every = tuple(standing.value for standing in league.standings[:most])
    in_full, rows = on_paper is not None, []
    for place, standing in enumerate(league.standings[:most]):
        value = Cell(Quantity(standing.value, form, every[:5]), look="key-value")
        behind = number(standing.behind.value, form, every[:5]) if place else Cell()
        verdict = Message("league_best" if place == 0 else "league_tied" if standing.tied else "league_behind")
        cells = [value, Cell(verdict), Cell(Interval(standing.value, form)), behind]
        if in_full:
            cells.append(Cell(Interval(standing.behind, form)) if place else Cell())
        name = facts.model_names[standing.name]
        rows.append(Row(name, cells, chosen=name == facts.model_name, on_paper=place < (on_paper or most)))
    in_misses = league.judged_on == "gain" and not facts.priced
    measure = keyed("league_column", "ratio" if in_misses else league.judged_on).otherwise(title(league.judged_on))
    columns = [column("model", 16 if in_full else 22), Column(measure, 13), column("standing", words=True)]
    columns += [column("likely", 21), column("behind", 12 if in_full else 20)]
    columns += [column("behind_range", 21)] if in_full else []
    left_out = len(league.standings) - len(rows)
    return Table(
        Message("league_title"),
        columns,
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
