"""Array types, and the few array operations that the statistics share."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]
# A formula's argument: one number, or an array with one for each threshold or random draw.
Numbers = Any

SEED = 20_240_101
# Values this close are equal but for floating-point noise.
NOISE = 1e-12
# Formulas run on this many entries at a time, so that their temporary arrays stay in the cache.
BLOCK = 1 << 17
# Up to this many rows, a second thread gains nothing.
MOST_FOR_ONE_THREAD = 2 * BLOCK

Item = TypeVar("Item")
Result = TypeVar("Result")


def ratio(top: Numbers, bottom: Numbers) -> Numbers:
    """Division in which 0/0 is NaN, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.true_divide(top, bottom)


def plain(value: Numbers) -> float | None:
    return float(value) if np.isfinite(value) else None


def series(values: Numbers) -> list[float | None]:
    pairs = zip(values.tolist(), np.isfinite(values).tolist(), strict=True)
    return [value if finite else None for value, finite in pairs]


def exact_step(largest: float, count: int) -> float:
    """Of the finest binary grid on which every partial sum of that many values is exact."""
    return math.ldexp(1.0, max(math.frexp(largest * count)[1] - 52, -1000))


def summable(values: Floats, rounding: Any = np.rint) -> Floats:
    """Values of 0 or more, rounded to that grid, so that order cannot change a total."""
    step = exact_step(float(values.max(initial=0)), len(values))
    steps = values / step
    return np.asarray(np.multiply(rounding(steps, out=steps), step, out=steps))


def running_total(values: Numbers) -> Floats:
    """Cumulative sums after a leading zero."""
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return totals


def effective_size(total: Numbers, squares: Numbers) -> float:
    """How many equally weighted cases would carry as much information (Kish)."""
    return float(total * ratio(total, squares)) if squares > 0 else 0.0


def spans(length: int) -> list[tuple[int, int]]:
    return [(start, min(start + BLOCK, length)) for start in range(0, length, BLOCK)]


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """On two threads, where there are enough rows for numpy to spend its time outside the interpreter."""
    if rows <= MOST_FOR_ONE_THREAD:
        return [function(item) for item in items]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


def sort_in_place(values: NDArray[Any]) -> None:
    """A long array's halves on two threads. The stable sort then finds the two runs, and only merges them."""
    if len(values) <= MOST_FOR_ONE_THREAD:
        values.sort()
    else:
        in_parallel(np.ndarray.sort, np.array_split(values, 2), len(values))
        values.sort(kind="stable")


def looked_up(table: NDArray[Any], indexes: Integers) -> NDArray[Any]:
    """`table[indexes]` a block at a time, as numpy would first widen all the indexes to eight bytes each."""
    found = np.empty(len(indexes), table.dtype)

    def fill(span: tuple[int, int]) -> None:
        table.take(indexes[slice(*span)], out=found[slice(*span)], mode="wrap")

    in_parallel(fill, spans(len(indexes)), len(indexes))
    return found


def tally_of(codes: Integers, length: int, amounts: Floats | None = None) -> Floats:
    """The number of rows with each code, or their amounts' sum. A block at a time, for the same reason."""

    def in_block(span: tuple[int, int]) -> NDArray[Any]:
        return np.bincount(codes[slice(*span)], None if amounts is None else amounts[slice(*span)], length)

    return np.asarray(sum(map(in_block, spans(len(codes))), np.zeros(length)))


def dot(first: Floats, second: Floats) -> float:
    """Not by BLAS, whose own threads would fight ours, and whose sums depend on their number."""
    return float(np.einsum("i,i", first, second))


def runs_of_at_least(sizes: Floats, least: float) -> list[int]:
    """The edges of runs of neighbours that each add up to this much. A short last run joins the one before it."""
    edges, total = [0], 0.0
    for index, size in enumerate(sizes.tolist(), 1):
        total += size
        if total >= least - 1e-9:
            edges.append(index)
            total = 0.0
    return [*edges[:-1], len(sizes)] if len(edges) > 1 else edges
