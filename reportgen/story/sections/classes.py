"""For many classes: what is taken for what, and how well the scores single out each class."""

from string import ascii_uppercase

from reportgen.evaluation.results import ManyClasses
from reportgen.stats.catalogue import TOP_PLACES
from reportgen.story.blocks import Block, Section, Subheading, Tile, Tiles, paragraph
from reportgen.story.charts import chart_of
from reportgen.story.facts import Facts, likely_range
from reportgen.story.messages import Interval, Message, Quantity, Text
from reportgen.story.pictures import apportioned
from reportgen.story.sections.shared import metrics_table, references
from reportgen.story.tables import Cell, Column, Row, Table, column, number, ranged
from reportgen.story.terms import form_of, metric, title

# In a matrix, and in a table on paper.
MOST_CLASSES = 12
# The letters that the headings of a matrix have room for, all together.
HEADING_LETTERS = 66
# A mistake that takes this share of its class is marked.
NOTABLE_SHARE = 0.1
PER_CLASS = ("recall", "precision", "specificity", "npv", "f1")


def errors(facts: Facts) -> Section | None:
    many, names = facts.many, facts.class_names
    if many is None:
        return None
    heading = Message("no_mistakes" if facts.test["accuracy"].value == 1 else "only_invalid_mistakes")
    if many.confusions:
        worst = many.confusions[0]
        heading = Message("confusion_heading", said=names[worst.predicted], truth=names[worst.actual])
    fits_a_matrix = len(many.classes) <= MOST_CLASSES
    sentences = [
        Message("confusion", share=each.share, truth=names[each.actual], said=names[each.predicted], number=each.cases)
        for each in many.confusions[:3]
    ]
    among = {places: facts.test[name] for places in TOP_PLACES if (name := f"top_{places}_accuracy") in facts.test}
    at_random = references("classes") | many.guessing
    return Section(
        "multiclass_errors",
        heading,
        [
            paragraph(Message("only_a_diagnosis") if facts.verdict.rules_out else None, look="notice"),
            paragraph(*sentences),
            paragraph(
                *(
                    Message(
                        "among_the_first_with_range", places=places, share=share, likely=likely_range(share, "percent")
                    )
                    for places, share in among.items()
                )
            ),
            _costliest(facts, many),
            _matrix(facts, many) if fits_a_matrix else None,
            _each_class(facts, many, with_confusions=not fits_a_matrix),
            metrics_table(
                "classes", facts.test, {"at_random": {k: v for k, v in at_random.items() if k != "log_loss"}}
            ),
        ],
    )


def _costliest(facts: Facts, many: ManyClasses) -> Table | None:
    if not (many.pricing and many.pricing.mistakes):
        return None
    names = facts.class_names
    rows = [
        Row(
            names[each.actual],
            [
                Cell(names.get(each.predicted or "", Message("column_invalid"))),
                number(each.cases, "count"),
                number(each.cost, "money"),
            ],
        )
        for each in many.pricing.mistakes
    ]
    columns = [
        column("the_truth", 30),
        column("the_answer", 30, words=True),
        column("cases"),
        column("cost_of_mistakes"),
    ]
    return Table(Message("table_costliest"), columns, rows, titled=True)


def _matrix(facts: Facts, many: ManyClasses) -> Table:
    names = [facts.class_names[name] for name in many.classes]
    # Letters, since numbers would be taken for classes where the classes are digits.
    lettered = max(map(len, names)) * (len(names) + 1) > HEADING_LETTERS
    headings: list[Text] = list(ascii_uppercase[: len(names)] if lettered else names)
    counted = [[*row, *many.invalid[index : index + 1]] for index, row in enumerate(many.matrix)]
    whole: list[list[float]] = [row if facts.fractional else list(apportioned(row, round(sum(row)))) for row in counted]
    rows = []
    for index, (name, row) in enumerate(zip(names, whole, strict=True)):
        cells = [_matrix_cell(count, sum(row), right=position == index) for position, count in enumerate(row)]
        heading = Message("lettered", letter=headings[index], name=name) if lettered else name
        rows.append(Row(heading, [*cells, number(sum(row), "count")]))
    totals = [sum(cells) for cells in zip(*whole, strict=True)]
    rows.append(Row(Message("column_total"), [number(total, "count") for total in (*totals, sum(totals))]))
    columns = [column("truth_and_prediction", 20), *map(Column, headings)]
    columns += [*([column("invalid")] if many.invalid else []), column("total")]
    notes = [Message("matrix_key"), *([Message("counts_are_weighted")] if facts.weighted else [])]
    return Table(Message("table_matrix"), columns, rows, traits=("many-cells",), notes=notes)


def _matrix_cell(count: float, total: float, right: bool) -> Cell:
    notable = count > 0 and count >= NOTABLE_SHARE * total
    return Cell(Quantity(count, "count"), look="right" if right else "wrong" if notable else "")


def _each_class(facts: Facts, many: ManyClasses, with_confusions: bool) -> Table:
    """Where there are too many for a matrix, the weakest come first, each with what it is taken for."""
    shown = ("recall", "precision", "f1") if with_confusions else PER_CLASS
    order = list(dict.fromkeys([*many.weakest, *many.classes])) if with_confusions else list(many.classes)
    positions = {name: index for index, name in enumerate(many.classes)}
    rows = []
    for place, name in enumerate(order):
        metrics = many.classes[name].metrics
        cells = [
            number(metrics["positives"], "count"),
            *(ranged(metric(metrics, each), form_of(each)) for each in shown),
        ]
        taken_for = [_taken_for(facts, many, positions[name])] if with_confusions else []
        rows.append(Row(facts.class_names[name], cells + taken_for, on_paper=place < MOST_CLASSES))
    columns = [column("class_with_ranges", 22), column("cases"), *(Column(title(name)) for name in shown)]
    columns += [column("taken_for", 24, words=True)] if with_confusions else []
    averages = {f"{kind}_{name}": facts.test[f"{kind}_{name}"] for kind in ("macro", "weighted") for name in shown[:2]}
    notes = [
        Message("class_averages", **averages, macro_f1=facts.test["macro_f1"], weighted_f1=facts.test["weighted_f1"]),
        Message("class_measures_are"),
        *([] if with_confusions else [Message("class_measures_of_rest")]),
        Message("class_dash"),
    ]
    label = Message("table_weakest_first" if with_confusions else "table_each_class")
    return Table(label, columns, rows, traits=("notes-below", "sortable", "long"), titled=True, notes=notes)


def _taken_for(facts: Facts, many: ManyClasses, index: int) -> Cell:
    row = many.matrix[index]
    mistakes = [0 if position == index else count for position, count in enumerate(row)]
    if not (most := max(mistakes)):
        return Cell()
    name = list(facts.class_names.values())[mistakes.index(most)]
    return Cell(name, Quantity(most / (sum(row) + sum(many.invalid[index : index + 1])), "percent"))


def separation(facts: Facts) -> Section | None:
    many = facts.many
    if many is None:
        return None
    every = len(many.classes) <= MOST_CLASSES
    names = [name for name in (many.classes if every else many.weakest[:10]) if many.classes[name].curve]
    if not names:
        return None
    blocks: list[Block | None] = [
        paragraph(Message("class_auc_is"), None if every else Message("class_charts_of_weakest", number=len(names)))
    ]
    for kind in ("class_roc", "class_capture"):
        charted = [(name, chart) for name in names if (chart := chart_of(facts.evaluation, kind, name))]
        tiles = [Tile(chart, facts.class_names[name], _caption(kind, many, name)) for name, chart in charted]
        blocks += [Subheading(Message(f"{kind}_title")), Tiles(tiles)]
    return Section("multiclass_separation", Message("class_separation_heading", auc=facts.test["macro_auc"]), blocks)


def _caption(kind: str, many: ManyClasses, name: str) -> Message:
    metrics = many.classes[name].metrics
    if kind == "class_roc" and metrics["auc"].low is None:
        return Message("class_roc_bare_caption", auc=metrics["auc"])
    if kind == "class_roc":
        return Message("class_roc_caption", auc=metrics["auc"], span=Interval(metrics["auc"], "decimal", tight=True))
    return Message("class_capture_caption", recall=metric(metrics, "capture_at_20"))
