"""A saved rule and new scores -> the ranked list with its decisions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.analysis.applying import MISTAKES, Applied, check_applicable, decisions_for, further_answers, mistakes_of
from reportgen.delivery.column_types import Untyped
from reportgen.errors import listed, quoted
from reportgen.evaluation.record import Evaluation, OwnReading
from reportgen.reading.formats.arrow import from_numpy, from_texts, in_one_piece, plain
from reportgen.reading.unlabelled import read_unlabelled
from reportgen.settings.options import Options
from reportgen.stats.arrays import Floats, Integers
from reportgen.support import progress

# In the order of the codes that `decisions_for` gives.
DECISIONS = ("pass", "review", "act")
ROWS_AT_A_TIME = 250_000
_READINGS = {
    "softmax": "as logits",
    "confidence": "as the confidence in the predicted class",
    "other-class": "as the other class's probability",
}


@dataclass(frozen=True)
class Decided:
    """The list is put in order a part at a time, so that ten million rows are not held twice."""

    evaluation: Evaluation
    # In the input's order.
    cases: pa.Table
    # The rows of `cases`, best first, and last those that could not be decided.
    order: Integers
    # `rank`, `decision`, `chance` or `answer`, and any `mistake`, in the list's order. Empty where a row is undecided.
    added: pa.Table
    # The names that the columns of `cases` had, before they made room for those and for each other.
    own_names: list[str]
    # For a text file, whose cells have no types yet.
    untyped: Untyped | None
    # What was read, and how many rows got each decision.
    summary: list[str]
    warnings: list[str]

    def part(self, start: int) -> pa.Table:
        cases = self.cases.take(from_numpy(self.order[start : start + ROWS_AT_A_TIME]))
        added = self.spelled_out(start, ROWS_AT_A_TIME)
        return pa.Table.from_arrays([*cases.columns, *added.columns], [*cases.column_names, *added.column_names])

    def spelled_out(self, start: int, rows: int) -> pa.Table:
        """Some rows of `added`, which holds its words as codes."""
        added = self.added.slice(start, rows)
        return pa.Table.from_arrays([plain(in_one_piece(column)) for column in added.columns], added.column_names)

    def starts(self) -> range:
        return range(0, max(len(self.order), 1), ROWS_AT_A_TIME)


def decide(
    data: Any, evaluation: Evaluation, options: Options, *, mistakes: bool = False, top: int | None = None
) -> Decided:
    """With `mistakes`, only the cases that the rule got wrong. That rule may even be one that is ruled out."""
    if not mistakes:
        check_applicable(evaluation)
    read = read_unlabelled(data, evaluation, options, with_outcomes=mistakes)
    table, rows, decidable = read.table, read.rows, read.decidable
    progress.stage("Ranking the cases")
    applied = decisions_for(rows, evaluation)
    order, kinds = mistakes_of(rows, applied, evaluation) if mistakes else (applied.order, None)
    undecided = np.flatnonzero(~decidable)[: 0 if mistakes else None]

    def words(codes: Integers, names: Sequence[str]) -> pa.Array:
        return pa.DictionaryArray.from_arrays(_padded(codes, len(undecided)), from_texts(names))

    added = {
        "rank": _padded(np.arange(1, len(order) + 1), len(undecided)),
        "decision": words(applied.decision[order], DECISIONS),
    }
    if applied.chance is not None:
        added["chance"] = _padded(applied.chance[order], len(undecided))
    if applied.answer is not None:
        added["answer"] = words(applied.answer[order], evaluation.reading.classes)
    for place, answer in enumerate([] if top is None else further_answers(rows, applied.answer, top), 2):
        added[f"answer_{place}"] = words(answer[order], evaluation.reading.classes)
    if kinds is not None:
        added["mistake"] = words(kinds, MISTAKES)
    names = _making_room(table.column_names, added)
    renamed = [(old, new) for old, new in zip(table.column_names, names, strict=True) if old != new]
    counts = dict(zip(DECISIONS, np.bincount(applied.decision, minlength=len(DECISIONS)), strict=True))
    return Decided(
        evaluation=evaluation,
        # Arrow would join a column's pieces again for each part that is taken from it.
        cases=table.rename_columns(names).combine_chunks(),
        order=np.concatenate([np.flatnonzero(decidable)[order], undecided]),
        added=pa.Table.from_arrays(list(added.values()), list(added)),
        own_names=table.column_names,
        untyped=None if read.numbers is None else Untyped(read.numbers, read.decimal),
        summary=[
            f"Read {table.num_rows:,} {'row' if table.num_rows == 1 else 'rows'}. {_what_was_used(read.used)}",
            f"Decided: {', '.join(f'{counts[name]:,} {name}' for name in reversed(DECISIONS))}.",
            *([f"Listed the {len(order):,} mistakes among the {len(rows.outcome):,} rows with an outcome."] * mistakes),
        ],
        warnings=list(_warnings(evaluation, read.used, len(undecided), applied, renamed)),
    )


def _what_was_used(used: OwnReading) -> str:
    scores = used.columns.get("class_scores") or used.columns.get("score") or used.columns.get("confidence")
    if not scores:
        return f"The rule goes by the predicted classes in {listed(used.columns['predicted'])}."
    how = "".join(f", {text}" for remark, text in _READINGS.items() if remark in used.remarks)
    return f"The rule goes by {listed(scores)}{how}."


def _padded(values: Integers | Floats, empty: int) -> pa.Array:
    """A negative value is none."""
    numbers = from_numpy(values, missing=values < 0)
    return pa.concat_arrays([numbers, pa.nulls(empty, numbers.type)])


def _making_room(names: list[str], added: Collection[str]) -> list[str]:
    """The input may be an earlier list, or repeat a name. Spreadsheets and SQL take `Rank` for `rank`."""
    taken, seen, distinct = {name.casefold() for name in names}, set(), []
    for name in names:
        stem = f"original_{name}" if name.casefold() in added else name
        if stem != name or name in seen:
            numbered = (f"{stem}_{number}" for number in count(2))
            name = next(each for each in chain([stem], numbered) if each.casefold() not in taken)
            taken.add(name.casefold())
        seen.add(name)
        distinct.append(name)
    return distinct


def _warnings(
    evaluation: Evaluation, used: OwnReading, undecided: int, applied: Applied, renamed: list[tuple[str, str]]
) -> Iterator[str]:
    if evaluation.verdict.code == "behind-everyone":
        yield "The report says not to use this rule: acting on everyone gains more, and so does another threshold."
    if "totals-row" in used.remarks:
        yield "A totals row at the end of the file was left out."
    if evaluation.verdict.action == "keep":
        yield "The report says to keep the current model, and this list is by the new one."
    if undecided:
        rows = "1 row lacks" if undecided == 1 else f"{undecided:,} rows lack"
        yield (
            f"{rows} this model's score, or an amount or date that the rule needs. "
            "A code such as 999 is no score. Such rows stand last, with no rank and no decision."
        )
    if applied.shift is not None:
        yield (
            f"The new scores are distributed very differently from the report's (PSI {applied.shift:.2f}), so its "
            "figures may not hold. Check that they come from the same model and the same kind of cases."
        )
    if applied.shares:
        new_share, tested_share = (f"{100 * share:.3g}%" for share in applied.shares)
        yield (
            f"The rule acts on {new_share} of these cases, against {tested_share} in the report, so its figures may "
            "not hold. Check that this batch is like the tested cases."
        )
    for old, new in renamed:
        yield f"The input's own column {quoted(old)} is kept as {quoted(new)}."
