"""Tables and cells that several sections have."""

from collections.abc import Mapping, Sequence

from reportgen.stats.catalogue import Family, tabled
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.story.facts import Facts
from reportgen.story.messages import Interval, Message, Number, Quantity, Text, keyed
from reportgen.story.tables import Cell, Column, Row, Table, column, number, ranged
from reportgen.story.terms import form_of, meaning, metric, title


def metrics_table(
    family: Family, metrics: Metrics, beside: Mapping[str, Mapping[str, Number]], notes: Sequence[Text] = ()
) -> Table:
    """Each metric of a family in plain words, with its range. `beside` holds more columns, by their title's key."""
    rows = []
    for each in tabled(family):
        if (estimate := metrics.get(each.name)) is None or (family == "classes" and estimate.value is None):
            continue
        cells = [Cell(Quantity(estimate, each.form), look="key-value"), Cell(Interval(estimate, each.form))]
        for values in beside.values():
            cells.append(_like(values[each.name], estimate, each.form) if each.name in values else Cell())
        plain = keyed("meaning", f"{each.name}_of_classes") if family == "classes" else meaning(each.name)
        rows.append(Row(plain.otherwise(meaning(each.name)), cells, title(each.name)))
    reasons = [reason for each in tabled(family) if (reason := metric(metrics, each.name).reason)]
    undefined = [Message("dash_because", reason=keyed("reason", reasons[0]))] if reasons and family != "classes" else []
    columns = [column("measure", 68 - 9 * len(beside)), column("value"), column("range", 17), *map(column, beside)]
    return Table(keyed("table", family), columns, rows, traits=("measures",), notes=[*notes, *undefined])


def _like(value: Number, model: Estimate, form: str) -> Cell:
    """Written to the digits of the model's own figure."""
    return number(Estimate(value.value if isinstance(value, Estimate) else value, model.low, model.high), form)


def references(family: Family) -> dict[str, Number]:
    return {each.name: each.reference for each in tabled(family) if each.reference is not None}


def side_by_side(label: Message, samples: Sequence[tuple[Text, Metrics]], names: Sequence[str]) -> Table:
    """The same metrics for several sets of rows. Those that the first set lacks are left out."""
    rows = [
        Row(title(name), [ranged(metric(metrics, name), form_of(name)) for _, metrics in samples])
        for name in names
        if metric(samples[0][1], name).value is not None
    ]
    return Table(label, [column("measure_with_range"), *(Column(name) for name, _ in samples)], rows)


def compared_metrics(facts: Facts) -> list[str]:
    if facts.many:
        return ["rows", "accuracy", "balanced_accuracy", "macro_f1", "auc"]
    if facts.skill_measure == "auc":
        return ["rows", "auc", "average_precision", "recall", "precision"]
    return ["rows", "balanced_accuracy", "recall", "precision"]


def two_sided(p_value: float | None) -> float | None:
    """The back-test's own p-value is near 1 for scores that are far too high, which would read as a pass."""
    return None if p_value is None else 2 * min(p_value, 1 - p_value)


def backtest_cell(metrics: Metrics, marked: bool = False) -> Cell:
    """The rate that the scores expect, and how likely so large a gap to the observed one is if they are right."""
    p_value = two_sided(metric(metrics, "backtest_p").value)
    note = None if p_value is None else Quantity(p_value, "p_value")
    return Cell(Quantity(metric(metrics, "mean_score").value, "fine_percent"), note, "marked" if marked else "")


def backtest_note(facts: Facts, section: str) -> list[Text]:
    """Under the first table that has a back-test."""
    calibration, timeline = facts.two.calibration if facts.two else None, facts.results.timeline
    has_table = {
        "calibration": calibration and calibration.grades[1:],
        "periods": timeline and timeline.periods[1:],
    }
    first = next((name for name, has in has_table.items() if has and name in facts.settings.sections), section)
    return [Message("backtest_is")] if section == first else []
