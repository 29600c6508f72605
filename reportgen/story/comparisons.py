"""This model against the current one and against the other candidates, for page one and for their sections."""

from reportgen.evaluation.goal import SKILLS, goal_of, output_of
from reportgen.evaluation.results import Criterion, TwoClasses
from reportgen.stats.estimate import Estimate
from reportgen.story.criteria import criterion_form, criterion_title, in_own_terms
from reportgen.story.facts import Facts, size_of
from reportgen.story.messages import Interval, Message, Quantity, Sentences, Text, keyed
from reportgen.story.tables import Cell, Column, Row, Table, column, number
from reportgen.story.terms import metric, title

MOST_COUNTED = 5


def _unit(facts: Facts, criterion: Criterion) -> str:
    """Of a lead. Shares and metrics differ by `points`."""
    return {"gain": "money" if facts.priced else "misses", "cost": "cost", "tp": "hits", "tn": "alarms"}.get(
        criterion, "points"
    )


def against_current(facts: Facts) -> Sentences:
    """The difference, on what the decision is for, with its range."""
    comparison = facts.evaluation.comparison
    assert comparison
    lead, criterion = comparison.lead, comparison.judged_on
    if lead.value is None:
        return [Message("not_comparable_classes" if facts.many else "not_comparable")]
    if current_misses_the_floor(facts):
        return [Message("current_cannot_reach_floor"), *_how_compared(facts)]
    unit = _unit(facts, criterion)
    form = {"money": "money", "cost": "money", "points": "per_hundred"}.get(unit, "count")
    size, side = size_of(lead), "behind" if lead.number < 0 else "ahead"
    if unit == "points":
        difference = _both_scores_in_words(facts, criterion)
    elif facts.verdict.action == "switch" and unit != "misses":
        # The headline has given it.
        difference = None
    elif lead.value == 0:
        difference = Message("level_with_current")
    else:
        difference = keyed(f"{side}_by", unit, size=size, on=facts.counted_on)
    low, high = lead.bounds
    span = None
    if unit == "cost" and low < 0 < high:
        span = Message("either_way_cost", more=Quantity(-low, "rough_money"), less=Quantity(high, "rough_money"))
    elif low < 0 < high:
        worse, better = (Quantity(Estimate(end, low, high), form) for end in (-low, high))
        span = keyed("either_way", unit, worse=worse, better=better)
    elif low < high:
        span = keyed("gap", form if unit == "cost" else unit, span=Interval(size, form))
    retune = Message("retune_the_current") if may_lead_by_threshold(facts) else None
    return [difference, _recalls_of_both(facts), span, *_how_compared(facts), retune]


def _how_compared(facts: Facts) -> Sentences:
    comparison = facts.evaluation.comparison
    assert comparison
    return [
        Message("current_lacked_classes") if comparison.mix == "untested-classes" else None,
        Message("current_lacked_rows", rows=comparison.left_out) if comparison.left_out else None,
        Message("spare_places_are_counted") if comparison.counts_spare_places else None,
        None if comparison.paired else Message("not_paired"),
    ]


def current_misses_the_floor(facts: Facts) -> bool:
    """At every threshold."""
    baseline, comparison = facts.evaluation.baseline, facts.evaluation.comparison
    rule = baseline.results.rule if baseline else None
    return bool(rule and comparison and rule.floor_met is False and comparison.judged_on not in SKILLS)


def may_lead_by_threshold(facts: Facts) -> bool:
    """Of a switch that rests on the decision, against a current model that was held to a fixed threshold."""
    comparison, baseline = facts.evaluation.comparison, facts.evaluation.baseline
    if not (comparison and baseline and isinstance(baseline.results, TwoClasses)) or facts.verdict.action != "switch":
        return False
    in_ranking = metric(comparison.differences, "auc_difference")
    rule = baseline.results.decision.rule
    if comparison.threshold_from == "saved":
        is_tuned_for_this_goal = rule in ("costs", "capacity") or comparison.judged_on not in ("gain", *SKILLS)
        is_fixed = rule != "predicted" and not is_tuned_for_this_goal
    else:
        is_fixed = rule == "given" and comparison.threshold_from != "same-workload"
    return is_fixed and not comparison.judged_on.startswith("auc") and in_ranking.bounds[0] <= 0


def scores_of_both(facts: Facts) -> tuple[Estimate, Estimate]:
    """This model's and the current one's, on what they are judged on."""
    comparison, baseline = facts.evaluation.comparison, facts.evaluation.baseline
    assert comparison and baseline
    criterion = comparison.judged_on
    if criterion in SKILLS:
        return facts.shown.get(criterion, facts.test[criterion]), facts.current_test[criterion]
    if criterion == "cost":
        own = facts.shown["cost"].rescaled(-1)
        return own, Estimate(own.number - comparison.lead.number)
    rule = facts.results.rule
    assert rule
    goal = goal_of(facts.settings, output_of(facts.results))
    own = goal.score_of_rule(rule) if comparison.counts_spare_places else goal.score_as_it_stands(rule)
    return own, Estimate(own.number - comparison.lead.number)


def _both_scores_in_words(facts: Facts, criterion: Criterion) -> Message:
    comparison = facts.evaluation.comparison
    assert comparison
    own, other = (score.value for score in scores_of_both(facts))
    form = "per_hundred" if criterion in ("auc", "auc_within_folds", "optimized") else "percent"
    measure = criterion if comparison.mix == "as-tested" else "this-mix"
    return keyed("both_in", measure, own=Quantity(own, form, (other,)), other=Quantity(other, form, (own,)))


def _recalls_of_both(facts: Facts) -> Message | None:
    """Where two rankings were judged by what one fixed threshold does to them."""
    comparison = facts.evaluation.comparison
    if not (comparison and comparison.judged_on == "balanced_accuracy" and facts.decision):
        return None
    if facts.decision.rule != "given" or metric(comparison.differences, "auc_difference").value is None:
        return None
    return Message("recalls_at_threshold", own=facts.shown["recall"].value, other=facts.current_test["recall"].value)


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
    return [Message(key, models=len(league.standings), criterion=criterion, name=facts.model_name), _no_class(facts)]


def _no_class(facts: Facts) -> Message | None:
    """Each candidate's count, as they may differ more in that than in anything else."""
    counts, names = facts.reading.invalid_predictions, list(facts.model_names)[:MOST_COUNTED]
    if not any(name in counts for name in names):
        return None
    each = [Message("so_many_of", number=counts.get(name, 0), name=facts.model_names[name]) for name in names]
    return Message("no_class_by_model", counts=each)


def tied_with_first(facts: Facts) -> list[str]:
    """The reported model, and every candidate that cannot be told from it."""
    league = facts.evaluation.league
    return [facts.model_names[each.name] for each in league.standings if each.tied] if league else []


def league_table(facts: Facts, most: int, *, on_paper: int | None = None) -> Table:
    league = facts.evaluation.league
    assert league
    form, negatives = criterion_form(league.judged_on, facts.priced), metric(facts.shown, "negatives").number
    every = tuple(in_own_terms(league.judged_on, standing.value, negatives) for standing in league.standings[:most])
    in_full, rows = on_paper is not None, []
    for place, standing in enumerate(league.standings[:most]):
        value = Cell(Quantity(every[place], form, every[:5]), look="key-value")
        behind = number(standing.behind.value, form, every[:5]) if place else Cell()
        verdict = Message("league_best" if place == 0 else "league_tied" if standing.tied else "league_behind")
        cells = [value, Cell(verdict), Cell(Interval(every[place], form)), behind]
        if in_full:
            cells.append(Cell(Interval(standing.behind, form)) if place else Cell())
        name = facts.model_names[standing.name]
        rows.append(Row(name, cells, chosen=name == facts.model_name, on_paper=place < (on_paper or most)))
    measure = criterion_title(league.judged_on, facts.priced)
    columns = [column("model", 16 if in_full else 22), Column(measure, 13), column("standing", words=True)]
    columns += [column("likely", 21), column("behind", 12 if in_full else 20)]
    columns += [column("behind_range", 21)] if in_full else []
    left_out = len(league.standings) - len(rows)
    notes: list[Text] = [Message("league_left_out", number=left_out)] if left_out else []
    if league.counts_spare_places:
        notes.append(Message("spare_places_are_counted"))
    if not in_full and _shows_less_than_the_league(facts):
        notes.append(Message("league_is_as_tested"))
    return Table(
        Message("league_title"),
        columns,
        rows,
        traits=("sortable", "long") if on_paper else (),
        titled=not on_paper,
        notes=notes,
    )


def _shows_less_than_the_league(facts: Facts) -> bool:
    """Whether page one also has the winner's figure without its flattery."""
    league, rule = facts.evaluation.league, facts.results.rule
    is_corrected = bool(facts.many and facts.many.expected and league and league.flattery) or (
        facts.two and rule and rule.is_best_of_several
    )
    return bool(league and not league.judged_on.startswith("auc") and is_corrected)


def flattery(facts: Facts) -> Message | None:
    league = facts.evaluation.league
    if league is None or not league.flattery:
        return None
    form = criterion_form(league.judged_on, facts.priced)
    size = Quantity(league.flattery, {"money": "rough_money", "percent": "percent"}.get(form, "rough"))
    is_a_metric = league.judged_on not in ("tn", "optimized")
    measure = title(league.judged_on) if is_a_metric else criterion_title(league.judged_on, facts.priced)
    return Message("winner_is_flattered", measure=Message("in_sentence", title=measure), size=size)
