"""Which of several models is best, and is this one better than the current one?"""

from reportgen.evaluation.results import TwoClasses
from reportgen.story.blocks import Section, charts, paragraph
from reportgen.story.comparisons import flattery, league_table
from reportgen.story.facts import Facts
from reportgen.story.messages import Interval, Message, Quantity, keyed
from reportgen.story.tables import Cell, Row, Table, column, number
from reportgen.story.terms import form_of, metric, title

MOST_ON_PAPER = 50
_COMPARED = ("gain", "tp", "recall", "precision", "auc", "capture_at_20", "accuracy", "balanced_accuracy", "macro_f1")
_OF_TWO_CLASSES = ("gain", "tp", "recall", "precision")


def league(facts: Facts) -> Section | None:
    found = facts.evaluation.league
    if found is None:
        return None
    best, tied = facts.model_names[found.standings[0].name], sum(standing.tied for standing in found.standings)
    heading = Message("league_heading_tied", tied=tied, models=len(found.standings))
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
    )
    p_value = metric(comparison.differences, "auc_difference_p")
    return Section(
        "baseline",
        keyed("baseline", facts.verdict.against_baseline or "not-comparable"),
        [
            paragraph(
                Message("baseline_judged", criterion=keyed("judged_on", comparison.judged_on)),
                Message("baseline_paired" if comparison.paired else "baseline_unpaired"),
                keyed("baseline", comparison.threshold_from, threshold=threshold) if has_threshold else None,
                Message("baseline_auc_test", p_value=p_value) if p_value.value is not None else None,
            ),
            _differences(facts),
        ],
    )


def _differences(facts: Facts) -> Table:
    comparison, other = facts.evaluation.comparison, facts.evaluation.baseline
    assert comparison and other
    own, theirs = facts.test, other.results.test.metrics
    if facts.decision and isinstance(other.results, TwoClasses):
        own, theirs = own | facts.decision.expected, theirs | other.results.decision.expected
    same_cases = comparison.paired or bool(facts.settings.population)
    rows = []
    for name in _COMPARED:
        mine, current, form = metric(own, name), metric(theirs, name), form_of(name)
        difference = metric(comparison.differences, f"{name}_difference")
        of_interest = name == comparison.judged_on or facts.many or name in (*_OF_TWO_CLASSES, "auc", "capture_at_20")
        is_count = form in ("money", "count")
        if (
            mine.value is None
            or not of_interest
            or (name == "gain" and not facts.priced)
            or (is_count and not same_cases)
        ):
            continue
        cells = [number(mine, form, [current]), number(current, form, [mine])]
        cells += [Cell(Quantity(difference, form), look="key-value"), Cell(Interval(difference, form))]
        rows.append(Row(title(name), cells if difference.value is not None else [*cells[:2], Cell(), Cell()],
                        chosen=name == comparison.judged_on))  # fmt: skip
    columns = [column("measure", 28), column("this_model"), column("current_model"), column("difference")]
    return Table(Message("table_baseline"), [*columns, column("range", 24)], rows)
