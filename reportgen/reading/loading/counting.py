"""Spark and DuckDB count the rows that are alike themselves, and hand over only the counts."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import narwhals as nw

from reportgen.errors import InputError, quoted
from reportgen.reading.columns.roles import Roles, is_named
from reportgen.reading.formats import engines
from reportgen.reading.formats.engines import collected, name_at
from reportgen.reading.formats.table import Table, in_memory
from reportgen.reading.limits import FEWEST_GROUPS
from reportgen.settings.options import Settings
from reportgen.support import progress

# Significant digits kept, counted from 0 and, for probabilities, from 1 as well.
DIGITS = (4, 5, 6, 7, 9, 12)
MOST_AUC_ERROR = 1e-4
COUNT, WEIGHT, SQUARES = "(rows counted)", "(weights summed)", "(squares summed)"


class Counted(NamedTuple):
    table: Table
    roles: Roles
    remarks: list[str]
    # A column whose rows belong together, and which the counts lack.
    ignored_group: str | None


def counted(table: Table, roles: Roles, settings: Settings, needs_ids: bool) -> Counted:
    """With the ids and groups if they matter and fit; else without; else with rounded scores as well."""
    progress.stage("Counting in the engine")
    counter = _Counter.of(table, roles)
    repeating = [column for column in dict.fromkeys([*roles.groups, *roles.id]) if counter.makes_groups(column)]
    groups = roles.groups if is_named(settings.group) else tuple(each for each in roles.groups if each in repeating)
    needs_ids = bool(roles.id) and (needs_ids or is_named(settings.model_column) or is_named(settings.repeat))
    keeps_id = needs_ids or bool(roles.id and set(roles.id) <= set(repeating))
    with_cases = replace(roles, groups=groups, id=roles.id if keeps_id else ())
    if found := counter.table_of(with_cases):
        return Counted(found, counter.with_sums(with_cases), ["counted"], None)
    varying = [column for column in (*roles.model_columns, roles.repeat) if column and counter.distinct(column) > 1]
    if needs_ids or (keeps_id and varying and (settings.model_column is None or settings.repeat is None)):
        raise InputError(
            f"Matching cases by their ids needs single rows, and there are over {engines.MOST_COLLECTED:,}. Join or "
            "filter in the engine, or write the rows to Parquet. If the rows are of one model and one repeat, pass "
            'model_column="none" and repeat="none".'
        )
    ignored = next(iter(groups or with_cases.id), None) if settings.group is None or groups else None
    bare, remarks = replace(roles, groups=(), id=()), ["counted", "groups-ignored"] if ignored else ["counted"]
    if bare != with_cases and (found := counter.table_of(bare)):
        return Counted(found, counter.with_sums(bare), remarks, ignored)
    return Counted(
        counter.rounded_table(bare, upwards=settings.direction == "lower"),
        counter.with_sums(bare),
        [*remarks, "rounded"],
        ignored,
    )


@dataclass(frozen=True)
class _Counter:
    table: Table
    # With the columns to be summed.
    frame: Any
    sums: dict[str, str]
    scores: list[str]

    @classmethod
    def of(cls, table: Table, roles: Roles) -> "_Counter":
        frame, schema = table.engine, table.engine.collect_schema()
        scores = {column: name_at(table.position(column)) for output in roles.outputs for column in output.scores}
        for column, name in scores.items():
            if not schema[name].is_numeric():
                raise InputError(
                    f"The column {quoted(column)} must be numeric. Cast it in the engine; "
                    "for a Spark vector use vector_to_array(...)[1]."
                )
        if short := [name for name in scores.values() if schema[name] == nw.Float32]:
            # Through their text, so that a 32-bit 0.7 does not become 0.69999999.
            frame = frame.with_columns(nw.col(short).cast(nw.String))
        frame = frame.with_columns(nw.col(name).cast(nw.Float64).fill_nan(None) for name in scores.values())
        if roles.time and schema[time := name_at(table.position(roles.time))] == nw.Datetime:
            frame = frame.with_columns(nw.col(time).dt.date())
        count = _factor(table, "count", roles.count) if roles.count else nw.lit(1.0)
        sums = {COUNT: count}
        if roles.weight:
            weight = _factor(table, "weight", roles.weight)
            sums |= {WEIGHT: count * weight, SQUARES: count * weight**2}
        names = {column: f"sum{index}" for index, column in enumerate(sums)}
        frame = frame.with_columns(**{names[column]: value for column, value in sums.items()})
        return cls(table, frame.filter(nw.col(names.get(WEIGHT, names[COUNT])) > 0), names, list(scores.values()))

    def with_sums(self, roles: Roles) -> Roles:
        weighted = WEIGHT in self.sums
        return replace(roles, count=COUNT, weight=WEIGHT if weighted else None, squares=SQUARES if weighted else None)

    def _name(self, column: str) -> str:
        return name_at(self.table.position(column))

    def distinct(self, column: str) -> int:
        return self._sizes(column)[0]

    def makes_groups(self, column: str) -> bool:
        groups, largest = self._sizes(column)
        return groups >= FEWEST_GROUPS and largest > 1

    def _sizes(self, column: str) -> tuple[int, int]:
        """The number of values, and the most rows that one has."""
        name = self._name(column)
        sizes = self.frame.select(name).drop_nulls().group_by(name).agg(size=nw.len())
        (found,) = collected(sizes.select(groups=nw.len(), largest=nw.col("size").max())).to_pylist()
        return found["groups"], found["largest"] or 0

    def _counts(self, roles: Roles, frame: Any) -> tuple[dict[str, str], Any]:
        """Column -> its name in the counts; and the counts, or None where they are too many."""
        free = set(replace(roles, count=None, weight=None).free(self.table))
        keys = {column: self._name(column) for column in self.table.columns if column not in free}
        totals = frame.group_by(list(keys.values())).agg(
            nw.col(name).sum().cast(nw.Float64) for name in self.sums.values()
        )
        counts = collected(totals.head(engines.MOST_COLLECTED + 1))
        return keys | self.sums, counts if counts.num_rows <= engines.MOST_COLLECTED else None

    def table_of(self, roles: Roles) -> Table | None:
        names, counts = self._counts(roles, self.frame)
        return None if counts is None else self._as_table(names, counts)

    def _as_table(self, names: dict[str, str], counts: Any) -> Table:
        columns = [counts[name] for name in names.values()]
        table = in_memory(self.table.name, list(names), counts.num_rows, lambda at, rows: columns[at][rows])
        return replace(table, locate=lambda _: "a row")

    def rounded_table(self, roles: Roles, upwards: bool) -> Table:
        """With the fewest digits at which the ties that rounding makes cannot move the AUC by the stated bound."""
        if any(len(output.class_scores) > 2 for output in roles.outputs):
            raise InputError(
                f"Probabilities of many classes need single rows, and there are over {engines.MOST_COLLECTED:,}. Pass "
                "score= and positive= for one class, or predicted= for the predicted classes, or write to Parquet."
            )
        if self.scores and roles.label:
            outside = nw.any_horizontal(
                *((nw.col(name) < 0) | (nw.col(name) > 1) for name in self.scores), ignore_nulls=True
            )
            probabilities = not collected(self.frame.select(self.scores).filter(outside).head(1)).num_rows
            label, mass = self._name(roles.label), self.sums.get(WEIGHT, self.sums[COUNT])
            for digits in DIGITS:
                rounded = self.frame.with_columns(
                    _rounded(name, digits, probabilities, upwards) for name in self.scores
                )
                names, counts = self._counts(roles, rounded)
                if counts is None:
                    break
                if max(_tied_share(counts, name, label, mass) for name in self.scores) < MOST_AUC_ERROR:
                    return self._as_table(names, counts)
        raise InputError(
            f"Even with rounded scores there are over {engines.MOST_COLLECTED:,} kinds of row to collect, or too many "
            "ties. Use fewer segments and models, round amounts and numeric segments in the engine, or write the rows "
            "to Parquet."
        )


def _factor(table: Table, role: str, column: str) -> Any:
    name = name_at(table.position(column))
    value = nw.col(name).cast(nw.Float64)
    unusable = value.is_null() | value.is_nan() | (value < 0)
    is_numeric = table.engine.collect_schema()[name].is_numeric()
    if not is_numeric or collected(table.engine.select(name).filter(unusable).head(1)).num_rows:
        raise InputError(
            f"Every {role} in {quoted(column)} must be a number of 0 or more. Correct or filter the others."
        )
    return value


def _rounded(name: str, digits: int, probabilities: bool, upwards: bool) -> Any:
    """Rounded to a short decimal, away from being flagged, so that such a threshold flags the same rows as before."""
    score = nw.col(name)
    size = nw.min_horizontal(score, 1 - score) if probabilities else score.abs()
    places = (digits - 1 - size.clip(1e-18, 1e300).log(10).floor()).clip(None, 22)
    scale = nw.lit(10.0) ** places
    steps = (score * scale + 0.5).floor()
    overshoots, back = (steps / scale < score, 1) if upwards else (steps / scale > score, -1)
    return nw.when(overshoots).then((steps + back) / scale).otherwise(steps / scale).alias(name)


def _tied_share(counts: Any, score: str, label: str, mass: str) -> float:
    """The largest share, over the classes, of the pairs of a class and the rest that have the same score."""
    table = nw.from_native(counts.select([score, label, mass])).drop_nulls()
    per_class = table.group_by(score, label).agg(nw.col(mass).sum())
    per_class = per_class.join(table.group_by(score).agg(everyone=nw.col(mass).sum()), on=score)
    tied = (
        per_class.with_columns(pairs=nw.col(mass) * (nw.col("everyone") - nw.col(mass)))
        .group_by(label)
        .agg(nw.col("pairs", mass).sum())
    )
    total = tied[mass].sum()
    return max(
        (pairs / (own * (total - own)) for pairs, own in tied.select("pairs", mass).rows() if own < total), default=0.0
    )
