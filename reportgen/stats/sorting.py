"""Rows -> a sweep, by one sort."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.arrays import Booleans, Floats, Integers, in_parallel, sort_in_place, spans
from reportgen.stats.sweep import OVER_POSITIVES, Sweep

# A sum's name, and what each row of that sum's class adds to it; None for 1.
Term = tuple[str, Floats | None]


def count_rows(scores: Floats, positive: Booleans) -> Sweep:
    """For rows that each count once. A plain sort is several times as fast as an argsort, in less memory."""
    return _without_ties(*_sorted_with_hits(scores.copy(), positive))


def count_rows_in_place(scores: Floats, positive: Booleans) -> Sweep:
    """Needs no copy of the scores. The two arrays then hold the same rows in another order: first one for each
    distinct score, which the sweep shares, and then the rest.
    """
    sweep = _without_ties(*_sorted_with_hits(scores, positive))
    tp, fp, end_of_rest = sweep.running["tp"], sweep.running["fp"], sweep.last
    for start, end in spans(sweep.last):
        first_is_positive = positive[start:end] = tp[start + 1 : end + 1] > tp[start:end]
        if tp[end] + fp[end] - tp[start] - fp[start] == end - start:
            continue
        for outcome, running in ((True, tp), (False, fp)):
            rest = np.repeat(
                sweep.scores[start:end], np.diff(running[start : end + 1]) - (first_is_positive == outcome)
            )
            place = slice(end_of_rest, end_of_rest := end_of_rest + len(rest))
            scores[place], positive[place] = rest, outcome
    return sweep


def _sorted_with_hits(scores: Floats, positive: Booleans) -> tuple[Floats, NDArray[np.int32]]:
    """Sorts the scores, the highest first. Also gives, after a leading zero, the number of positives so far.

    So that a plain sort carries the outcomes along, each score gives up its sign bit to make room for its outcome.
    """
    keys = scores.view(np.uint64)
    first_below_zero = _pack(scores, positive)
    from_zero_up, below_zero = keys[:first_below_zero], keys[first_below_zero:]
    sort_in_place(from_zero_up)
    sort_in_place(below_zero)
    np.invert(from_zero_up, out=from_zero_up)
    tp = np.zeros(len(keys) + 1, dtype=np.int32)
    np.bitwise_and(keys, 1, out=tp[1:], casting="unsafe")
    # The keys share the scores' memory, so this brings back each score but for its sign.
    keys >>= 1
    scores[first_below_zero:] *= -1
    return scores, np.cumsum(tp, dtype=np.int32, out=tp)


def _pack(scores: Floats, positive: Booleans) -> int:
    """Overwrites each score with a key: its bits without the sign, then its outcome. Gives how many are 0 or more.

    Their keys come first, inverted, so that on both sides of zero a higher score has a lower key. -0.0 becomes 0.0.
    """
    keys, is_below_zero = scores.view(np.uint64), scores < 0
    below_zero = np.empty(np.count_nonzero(is_below_zero), np.uint64)
    kept = moved = 0
    for start, end in spans(len(scores)):
        block, is_moved = keys[start:end] << 1 | positive[start:end], is_below_zero[start:end]
        if count := int(np.count_nonzero(is_moved)):
            below_zero[moved : moved + count] = block.compress(is_moved)
            block, moved = block.compress(~is_moved), moved + count
        np.invert(block, out=keys[kept : kept + len(block)])
        kept += len(block)
    keys[kept:] = below_zero
    return kept


def _without_ties(ranked: Floats, tp: NDArray[np.int32]) -> Sweep:
    """Keeps the last row of each score, moving it forward within the same arrays."""
    fp, kept = np.zeros(len(tp), dtype=np.int32), 0
    for start, end in spans(len(ranked)):
        following = ranked[start + 1 : end + 1]
        is_last = np.append(ranked[start : start + len(following)] != following, end == len(ranked))[: end - start]
        rows: Any = slice(None) if is_last.all() else np.flatnonzero(is_last)
        flagged, hits = np.arange(start + 1, end + 1, dtype=np.int32)[rows], tp[start + 1 : end + 1][rows]
        place = slice(kept + 1, kept + 1 + len(hits))
        fp[place] = flagged - hits
        tp[place] = hits
        ranked[kept : kept + len(hits)] = ranked[start:end][rows]
        kept += len(hits)
    scores, tp, fp = ranked[:kept], tp[: kept + 1], fp[: kept + 1]
    if 2 * kept < len(ranked):
        scores, tp, fp = scores.copy(), tp.copy(), fp.copy()
    return Sweep(scores, {"tp": tp, "fp": fp})


def falling_order(scores: Floats) -> tuple[Integers, Floats]:
    """The rows from the highest score down, ties in their own order; and the scores in that order.

    A plain sort is several times as fast as an argsort. So each row's number takes the place of its score's last bits,
    and only the few rows that those bits tell apart are sorted again.
    """
    row_bits = (1 << len(scores).bit_length()) - 1
    packed = np.empty(len(scores))

    def pack(span: tuple[int, int]) -> None:
        bits = np.negative(scores[slice(*span)], out=packed[slice(*span)]).view(np.int64)
        bits &= ~row_bits
        bits |= _counting_away(np.arange(*span), bits) & row_bits

    in_parallel(pack, spans(len(scores)), len(scores))
    sort_in_place(packed)
    order, ranked = np.empty(len(scores), dtype=np.int32), packed

    def unpack(span: tuple[int, int]) -> None:
        bits = packed[slice(*span)].view(np.int64)
        rows = _counting_away(bits, bits) & row_bits
        order[slice(*span)], ranked[slice(*span)] = rows, scores.take(rows)

    in_parallel(unpack, spans(len(scores)), len(scores))
    if (ranked[1:] > ranked[:-1]).any():
        leading = (ranked.view(np.int64) & ~row_bits).view(np.float64)
        alike = leading[1:] == leading[:-1]
        close = np.flatnonzero(np.append(alike, False) | np.append(False, alike))
        settled = close[np.argsort(-ranked[close], kind="stable")]
        order[close], ranked[close] = order[settled], ranked[settled]
    return order, ranked


def _counting_away(numbers: Integers, bits: Integers) -> Integers:
    """In a negative float, higher bits mean a lower value, so there the numbers are inverted."""
    return numbers ^ (bits >> 63)


def sum_rows(
    scores: Floats, positive: Booleans, terms: Iterable[Term], *, by_row: bool
) -> tuple[Sweep, Integers | None]:
    """The sweep of any sums. `by_row` adds each row's position among the distinct scores, the highest being 0."""
    order, ranked = falling_order(scores)
    running = _running_sums(order, positive, dict(terms))
    starts = np.append(True, ranked[1:] != ranked[:-1])
    positions = _positions(order, starts) if by_row else None
    if not starts.all():
        ranked, cuts = ranked[starts], np.append(starts, True)
        running = {name: running.pop(name)[cuts] for name in list(running)}
    # Adding 0 turns -0.0 into 0.0.
    return Sweep(np.add(ranked, 0.0, out=ranked), running), positions


def _positions(order: Integers, starts: Booleans) -> Integers:
    in_order, positions = starts.astype(np.int32), np.empty(len(order), dtype=np.int32)
    np.cumsum(in_order, dtype=np.int32, out=in_order)

    def fill(span: tuple[int, int]) -> None:
        positions[order[slice(*span)].astype(np.intp)] = in_order[slice(*span)] - 1

    in_parallel(fill, spans(len(order)), len(order))
    return positions


def _running_sums(order: Integers, positive: Booleans, terms: dict[str, Floats | None]) -> dict[str, NDArray[Any]]:
    running = {
        name: np.zeros(len(order) + 1, np.int32 if values is None else np.float64) for name, values in terms.items()
    }
    # Fetching rows out of order is most of the work, so an array that two sums share is fetched once.
    arrays = {id(values): values for values in terms.values() if values is not None}

    def fill(span: tuple[int, int]) -> None:
        rows = order[slice(*span)].astype(np.intp)
        is_positive, fetched = positive.take(rows), {key: values[rows] for key, values in arrays.items()}
        for name, values in terms.items():
            counted = is_positive if name in OVER_POSITIVES else ~is_positive
            running[name][span[0] + 1 : span[1] + 1] = counted if values is None else fetched[id(values)] * counted

    in_parallel(fill, spans(len(order)), len(order))
    in_parallel(lambda sums: np.cumsum(sums, dtype=sums.dtype, out=sums), running.values(), len(order))
    return running
