"""Spark and DuckDB count the outcomes per score themselves, and hand over only the counts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import pyarrow as pa

from reportgen.errors import InputError, quoted
from reportgen.reading.roles import Roles
from reportgen.reading.table import SAMPLE_ROWS, Batch, Table, from_columns, no_rows
from reportgen.support import progress

NAME = "the data"
MOST_COLLECTED = 2_000_000
# Significant digits kept, counted from 0 and, for probabilities, from 1 as well.
DIGITS = (4, 5, 6, 7, 9, 12)
MOST_AUC_ERROR = 1e-4


def open_engine(native: Any) -> Table:
    frame: Any = nw.from_native(native)
    # Spark reads a dot in a name as a path into a struct, so columns go by position from here on.
    header = frame.collect_schema().names()
    if frame.implementation.is_spark_like():
        frame = nw.from_native(native.toDF(*(f"c{index}" for index in range(len(header)))))
    else:
        frame = frame.rename({name: f"c{index}" for index, name in enumerate(header)})
    schema = frame.collect_schema()
    plain = [name for name, kind in schema.items() if not kind.is_nested() and kind != nw.Unknown]
    head = _collected(frame.select(plain).head(SAMPLE_ROWS))
    if not head.num_rows:
        raise no_rows(NAME)

    def distinct(positions: list[int]) -> Iterator[Batch]:
        values = _collected(frame.select(f"c{position}" for position in positions).unique().head(MOST_COLLECTED))
        return (batch.columns for batch in values.to_batches())

    def sample(position: int) -> Any:
        return head[f"c{position}"] if f"c{position}" in plain else pa.nulls(head.num_rows)

    return Table(NAME, header, sample, distinct, engine=Engine(frame))


def _collected(frame: Any) -> Any:
    return frame.collect(backend="pyarrow").to_native()


@dataclass(frozen=True)
class Engine:
    frame: Any

    def counted(self, table: Table, roles: Roles, needs_rows: bool) -> tuple[Table, Roles, list[str]]:
        """A table of counts, the roles of its columns, and remarks for the report."""
        if needs_rows or roles.baseline_score:
            raise InputError(
                "A join on ids or a paired comparison needs single rows, and Spark or DuckDB hands over only counts. "
                "Join in the engine first, or write the rows to Parquet."
            )
        if len(roles.class_scores) > 2:
            raise InputError(
                "Probabilities of many classes need single rows. Pass score= and positive= for one class, "
                "or predicted= for the predicted classes, or write the rows to Parquet."
            )
        progress.stage("Counting in the engine")
        scores = [roles.score] if roles.score else list(roles.class_scores.values())
        others = [column for column in (roles.label, roles.predicted, roles.split, *roles.segment) if column]
        names = {column: f"c{table.position(column)}" for column in [*scores, *others]}
        schema = self.frame.collect_schema()
        for column in scores:
            if not schema[names[column]].is_numeric():
                raise InputError(
                    f"The column {quoted(column)} must be numeric. Cast it in the engine; "
                    "for a Spark vector use vector_to_array(...)[1]."
                )
        frame, sums = self._with_masses(table, roles)
        frame = frame.with_columns(nw.col(names[column]).cast(nw.Float64).fill_nan(None) for column in scores)
        keys, score_keys = list(names.values()), [names[column] for column in scores]

        def grouped(rows: Any) -> Any:
            totals = rows.group_by(keys).agg(nw.col(name).sum().cast(nw.Float64) for name in sums)
            return _collected(totals.head(MOST_COLLECTED + 1))

        counts, remarks = grouped(frame), ["counted"]
        if counts.num_rows > MOST_COLLECTED:
            counts = self._rounded_counts(
                frame, score_keys, grouped, names[str(roles.label)], sums[-2 if roles.weight else 0]
            )
            remarks.append("rounded")
        counted = from_columns(
            NAME, [*names, *sums], lambda position: counts[[*keys, *sums][position]], locate=lambda _: "a row"
        )
        weights = dict(zip(("weight", "squares"), sums[1:], strict=False))
        return counted, replace(roles, count=sums[0], **weights), remarks  # type: ignore[arg-type]

    def _with_masses(self, table: Table, roles: Roles) -> tuple[Any, list[str]]:
        frame, factors = self.frame, {}
        for role in ("count", "weight"):
            if column := getattr(roles, role):
                name = f"c{table.position(column)}"
                numeric = frame.collect_schema()[name].is_numeric()
                factors[role] = value = nw.col(name).cast(nw.Float64)
                if (
                    not numeric
                    or _collected(
                        frame.select(name).filter(value.is_null() | value.is_nan() | (value < 0)).head(1)
                    ).num_rows
                ):
                    raise InputError(
                        f"Every {role} in {quoted(column)} must be a number of 0 or more. Correct or filter the others."
                    )
                frame = frame.filter(value > 0)
        count = factors.get("count", nw.lit(1.0))
        sums = {"rows_counted": count}
        if "weight" in factors:
            sums |= {"weights_summed": count * factors["weight"], "squares_summed": count * factors["weight"] ** 2}
        return frame.with_columns(**sums), list(sums)

    def _rounded_counts(self, frame: Any, scores: list[str], grouped: Any, label: str, mass: str) -> Any:
        """With the fewest digits at which the ties that rounding makes cannot move the AUC by the stated bound."""
        outside = nw.any_horizontal(*((nw.col(name) < 0) | (nw.col(name) > 1) for name in scores), ignore_nulls=True)
        probabilities = not _collected(frame.select(scores).filter(outside).head(1)).num_rows
        for digits in DIGITS:
            counts = grouped(frame.with_columns(_floored(name, digits, probabilities) for name in scores))
            if counts.num_rows > MOST_COLLECTED:
                break
            if max(_tied_share(counts, name, label, mass) for name in scores) / 2 < MOST_AUC_ERROR / 2:
                return counts
        raise InputError(
            f"Even with rounded scores there are over {MOST_COLLECTED:,} groups to collect, or too many ties. "
            "Use fewer "
            "segments, group numeric ones into ranges in the engine, or write the rows to Parquet."
        )


def _floored(name: str, digits: int, probabilities: bool) -> Any:
    """Rounded down to a short decimal, so that a threshold among the rounded scores flags the same rows as before."""
    score = nw.col(name)
    size = nw.min_horizontal(score, 1 - score) if probabilities else score.abs()
    places = (digits - 1 - size.clip(1e-18, 1e300).log(10).floor()).clip(None, 22)
    scale = nw.lit(10.0) ** places
    steps = (score * scale + 0.5).floor()
    return nw.when(steps / scale > score).then((steps - 1) / scale).otherwise(steps / scale).alias(name)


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
