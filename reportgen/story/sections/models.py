"""Which of several models is best, and is this one better than the current one?"""

import math

from reportgen.evaluation.affected import PartChange
from reportgen.evaluation.results import TwoClasses
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.story.affected import how_to_settle, who_changes
from reportgen.story.blocks import Section, charts, paragraph
from reportgen.story.comparisons import flattery, league_table, scores_of_both
from reportgen.story.criteria import criterion_form, criterion_title, in_own_terms
from reportgen.story.facts import Facts
from reportgen.story.messages import Interval, Message, Quantity, keyed
from reportgen.story.tables import Cell, Row, Table, column, number
from reportgen.story.terms import form_of, is_at_threshold, metric, segment_name, title

MOST_ON_PAPER, PARTS_ON_PAPER = 50, 14
LIKE_RATES = 0.05
_OF_TWO_CLASSES = ("recall", "precision", "auc", "capture_at_20")
_OF_MANY_CLASSES = ("accuracy", "balanced_accuracy", "macro_f1")


def league(facts: Facts) -> Section | None:
    found = facts.evaluation.league
    if found is None:
        return None
    best, tied = facts.model_names[found.standings[0].name], sum(standing.tied for standing in found.standings)
    heading = Message("league_heading_tied", tied=tied, models=len(found.standings))
    if tied == len(found.standings):
        heading = Message("league_heading_all_tied", models=tied)
    if tied == 1:
        heading = Message("league_heading_clear", name=best, models=len(found.standings))
    return Section(
        "models",
        heading,
        [
            paragraph(
                Message("league_method", criterion=keyed("judged_on", found.judged_on)),
                flattery(facts),
                Message("league_rest_is_on", name=facts.model_name),
            ),
            league_table(facts, len(found.standings), on_paper=MOST_ON_PAPER),
            charts(facts.evaluation, "models_roc", "models_capture") or charts(facts.evaluation, "league"),
        ],
    )


def baseline(facts: Facts) -> Section | None:
    comparison, other = facts.evaluation.comparison, facts.evaluation.baseline
    if comparison is None or other is None:
        return None
    threshold = other.results.decision.threshold if isinstance(other.results, TwoClasses) else None
    has_threshold = (
        isinstance(other.results, TwoClasses) and other.results.scores != "classes" and threshold is not None
    ) and not facts.top_of_list
    p_value = metric(comparison.differences, "auc_difference_p")
    return Section(
        "baseline",
        keyed("baseline", facts.verdict.against_baseline or "not-comparable"),
        [
            paragraph(
                Message("baseline_judged", criterion=keyed("judged_on", comparison.judged_on)),
                Message("baseline_paired" if comparison.paired else "baseline_unpaired"),
                Message("current_lacked_rows", rows=comparison.left_out) if comparison.left_out else None,
                Message("baseline_same_amounts") if comparison.has_restated_amounts else None,
                None if comparison.mix == "as-tested" else Message("baseline_other_mix"),
                Message("current_lacked_classes") if comparison.mix == "untested-classes" else None,
                keyed("baseline", comparison.threshold_from, threshold=threshold) if has_threshold else None,
                Message("baseline_auc_test", p_value=p_value) if p_value.value is not None else None,
            ),
            _differences(facts),
            paragraph(who_changes(facts), how_to_settle(facts) if comparison.rows_needed else None),
            *_by_part(facts),
        ],
    )


def _by_part(facts: Facts) -> list[Table]:
    """A table for the segments, and one for the periods."""
    changes = facts.evaluation.comparison.changes if facts.evaluation.comparison else None
    tables = []
    for key, is_period in (("segments", False), ("periods", True)):
        parts = [part for part in (changes.parts if changes else []) if (part.column is None) == is_period]
        worse = facts.evaluation.marks.worse_than_current
        first = sorted(parts[::-1] if is_period else parts, key=lambda part: (part.column, part.value) not in worse)
        rows = [
            _part_row(part, facts, (part.column, part.value) in worse, part in first[:PARTS_ON_PAPER]) for part in parts
        ]
        columns = [column(key.removesuffix("s"), 24), column("measure", 16, words=True), column("this_model")]
        columns += [column("current_model"), column("difference"), column("range", 20)]
        notes = [
            Message("parts_are_as_counted"),
            *([Message("parts_worse_are_marked")] if worse and not is_period else []),
        ]
        if len(rows) > 1:
            tables.append(Table(keyed("table_both_by", key), columns, rows, ("long",), titled=True, notes=notes))
    return tables


def _part_row(part: PartChange, facts: Facts, is_worse: bool, on_paper: bool) -> Row:
    current = part.baseline[part.judged_on]
    own = Estimate() if part.lead.value is None else Estimate(current.number + part.lead.value)
    form = "count" if part.judged_on == "gain" and facts.two and not facts.priced else form_of(part.judged_on)
    *both, difference, span = _cells(own, current, part.lead, form)
    cells = [Cell(title(part.judged_on)), *both, difference._replace(look="marked") if is_worse else difference, span]
    if part.column is None:
        return Row(Message("period_name", period=part.value), cells, on_paper=on_paper)
    return Row(segment_name(part.value), cells, part.column, on_paper=on_paper)


def _have_like_rates(first: Metrics, second: Metrics) -> bool:
    return math.isclose(first["prevalence"].number, second["prevalence"].number, rel_tol=LIKE_RATES)


def _differences(facts: Facts) -> Table:
    comparison, other = facts.evaluation.comparison, facts.evaluation.baseline
    assert comparison and other
    own, theirs, names = facts.test | facts.shown, facts.current_test, list(_OF_MANY_CLASSES)
    if facts.decision and isinstance(other.results, TwoClasses):
        priced = facts.alternatives.current
        theirs = theirs | other.results.decision.expected | {"gain": priced.gain if priced else Estimate()}
        # Counts can be compared only on the same cases.
        names = [
            *(["gain"] if facts.priced and theirs["gain"].value is not None else []),
            *(["tp"] if comparison.paired and not comparison.left_out else []),
            *_OF_TWO_CLASSES,
        ]
        # These two move with the share of positives, whatever the model.
        bases = {"precision": (own, theirs), "capture_at_20": (facts.test, facts.current_test)}
        names = [name for name in names if name not in bases or _have_like_rates(*bases[name])]
        # The current model's figures at a threshold are for one that page one does not use.
        names = [name for name in names if not (facts.top_of_list and is_at_threshold(name))]
    else:
        names = [name for name in names if metric(comparison.differences, f"{name}_difference").reason != "other-mix"]
    is_listed = comparison.judged_on in (*names, "gain") and not comparison.counts_spare_places
    rows = [] if is_listed else [_judged_on(facts)]
    for name in names:
        mine, current, form = metric(own, name), metric(theirs, name), form_of(name)
        if mine.value is None:
            continue
        difference = metric(comparison.differences, f"{name}_difference")
        rows.append(
            Row(title(name), _cells(mine, current, difference, form), chosen=is_listed and name == comparison.judged_on)
        )
    columns = [column("measure", 28), column("this_model"), column("current_model"), column("difference")]
    return Table(Message("table_baseline"), [*columns, column("range", 24)], rows, notes=[Message("differences_are")])


def _judged_on(facts: Facts) -> Row:
    comparison = facts.evaluation.comparison
    assert comparison
    criterion, negatives = comparison.judged_on, metric(facts.shown, "negatives").number
    own, current = (in_own_terms(criterion, score, negatives) for score in scores_of_both(facts))
    cells = _cells(own, current, in_own_terms(criterion, comparison.lead, 0), criterion_form(criterion, facts.priced))
    note = Message("with_spare_places") if comparison.counts_spare_places else None
    return Row(criterion_title(criterion, facts.priced), cells, note, chosen=True)


def _cells(own: Estimate, current: Estimate, difference: Estimate, form: str) -> list[Cell]:
    in_points = "per_hundred" if form == "percent" else form
    both = [number(own, form, [current]), number(current, form, [own])]
    return [*both, Cell(Quantity(difference, in_points), look="key-value"), Cell(Interval(difference, in_points))]
