"""The rows beside the test rows: for training, for validation, and the baseline's."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from reportgen.errors import InputError, quoted
from reportgen.reading.assembly.matching import matched
from reportgen.reading.assembly.resampling import resampling_of
from reportgen.reading.assembly.rows import rows_of, with_own_arrays
from reportgen.reading.assembly.selection import Selection, part_of, reported_part, reported_rows, usable_rows
from reportgen.reading.columns.assigning import asked_period
from reportgen.reading.meaning.outputs import Scored
from reportgen.reading.predictions import Rows
from reportgen.settings.options import Options, Period, flag
from reportgen.stats.arrays import Booleans

# A baseline that scored this share of the evaluated rows is compared on those.
PAIRED_FROM = 0.95


class Part(NamedTuple):
    # Before any row was left out.
    model: Scored
    rows: Rows
    skipped: float


class BaselinePart(NamedTuple):
    part: Part
    is_paired: bool
    # Where it is paired and lacks a few of the evaluated rows: those that it has.
    scored: Booleans | None = None


def _on_its_own(model: Scored, options: Options, period: Period | None = None) -> Part | None:
    if options.weight and model.cases.weight is None:
        raise InputError(f"{model.origin.name} has no column {quoted(options.weight)} for --weight. Add it.")
    dated = model if period else replace(model, cases=replace(model.cases, dates=None))
    selection = usable_rows([dated], resampling_of(model.cases, model.origin, options, checked=False))
    if selection is None:
        return None
    return Part(model, rows_of(selection, options, period).models[0], sum(selection.skipped.values()))


def unreported(model: Scored, name: str) -> Scored | None:
    return None if name == reported_part(model) else part_of(model, name)


def training_part(model: Scored | None, options: Options) -> Part | None:
    """Training rows are only compared, so they can do without amounts."""
    if model is None:
        return None
    amounts = model.cases.amounts
    if amounts.keys() != options.amount_columns.keys() or any(np.isnan(each).any() for each in amounts.values()):
        model = replace(model, cases=replace(model.cases, amounts={}))
    return _on_its_own(model, options)


def validation_part(model: Scored, options: Options) -> Part | None:
    """Validation rows tune the rule, for which they need the amounts."""
    rows = unreported(model, "validation")
    return _on_its_own(rows, options) if rows and rows.cases.amounts.keys() == options.amount_columns.keys() else None


def baseline_part(
    baseline: Scored, test: Selection, shared: Rows, options: Options, period: Period | None
) -> BaselinePart:
    """It is paired if it scored all or nearly all of the evaluated cases. Its other rows then play no part."""
    own = reported_rows(baseline)
    match = matched(test.whole, own, shared.repeats, by_position=not options.baseline)
    if match:
        rows = with_own_arrays(shared, match.model.rows if test.kept.all() else match.model.rows.take(test.kept))
        scored = match.model.has_prediction[test.kept]
        if scored.all():
            return BaselinePart(Part(own, rows, 0), True)
        if test.cases.number_of(scored) >= PAIRED_FROM * shared.size * shared.repeats:
            return BaselinePart(Part(own, rows.take(scored), 0), True, scored)
    lacking = [flag(option) for option in options.amount_columns if option not in own.cases.amounts]
    if asked_period(structs.replace(options, period=None)) and not own.cases.dates:
        lacking.append("--time")
    if lacking:
        raise InputError(
            f"{own.origin.name} does not score every evaluated case, so it needs its own column for {lacking[0]}. "
            "Add that, or give both the same cases and ids."
        )
    part = _on_its_own(replace(own, cases=replace(own.cases, segments={})), options, period)
    if part is None:
        raise InputError(f"{own.origin.name}: the evaluated rows have no baseline scores. Check --baseline-score.")
    return BaselinePart(part, False)
