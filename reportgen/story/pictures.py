"""The out-of-100 pictures and the confusion matrix, in whole cases that add up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.stats.estimate import Metrics
from reportgen.story.messages import Message

DOTS = 100
DOTS_PER_COLUMN = 5
# A rarer class would get too few dots, so the picture looks at the flagged and the positive cases instead.
RAREST_DRAWN = 0.1
CELLS = ("tp", "fp", "fn", "tn")
# Where the negatives are the ones to be found, they get the marks of the positives.
_FROM_THE_OTHER_SIDE = {"tn": "tp", "fn": "fp", "fp": "fn"}


class Group(NamedTuple):
    # Whose mark it is drawn with.
    cell: str
    # Its line in the key.
    number: Message
    meaning: Message
    # Each dot's column and row.
    positions: list[tuple[int, int]]


class Picture(NamedTuple):
    title: Message
    groups: list[Group]


def apportioned(parts: Sequence[float], total: int) -> list[int]:
    """Whole numbers in these proportions that add up to `total`, by largest remainder."""
    whole = sum(parts)
    if not whole:
        return [0] * len(parts)
    shares = [part * total / whole for part in parts]
    counts = [math.floor(share) for share in shares]
    by_remainder = sorted(range(len(parts)), key=lambda index: counts[index] - shares[index])
    rounded_up = set(by_remainder[: total - sum(counts)])
    return [count + 1 if index in rounded_up else count for index, count in enumerate(counts)]


def whole_cells(cells: dict[str, float], total: int) -> dict[str, int]:
    """The flagged and the positive totals are rounded first, so that they agree with the shares in the text."""
    scale = total / (sum(cells.values()) or 1)
    flagged, positives = (math.floor((cells["tp"] + cells[other]) * scale + 0.5) for other in ("fp", "fn"))
    possible = range(max(flagged + positives - total, 0), min(flagged, positives) + 1)
    near = {min(max(math.floor(cells["tp"] * scale) + step, possible[0]), possible[-1]) for step in (-1, 0, 1, 2)}
    options = [
        dict(zip(CELLS, (tp, flagged - tp, positives - tp, total - flagged - positives + tp), strict=True))
        for tp in sorted(near)
    ]
    # A cell with no cases gets none; then the least error wins.
    return min(
        options, key=lambda whole: sum((whole[c] - cells[c] * scale) ** 2 * (1 if cells[c] else 100) for c in CELLS)
    )


def matrix_counts(cells: dict[str, float], fractional: bool) -> dict[str, float]:
    """The four cells with their totals."""
    whole: dict[str, float] = dict(cells if fractional else whole_cells(cells, round(sum(cells.values()))))
    tp, fp, fn, tn = (whole[cell] for cell in CELLS)
    return whole | {
        "flagged": tp + fp,
        "unflagged": fn + tn,
        "positives": tp + fn,
        "negatives": fp + tn,
        "cases": tp + fp + fn + tn,
    }


def counts_of(metrics: Metrics, fractional: bool) -> dict[str, float]:
    return matrix_counts({cell: metrics[cell].number for cell in CELLS}, fractional)


def pictures_of(metrics: Metrics, *, always_scale: bool, mostly_positive: bool, offer: bool) -> list[Picture]:
    """Without `always_scale`, a hundred cases or fewer are each a dot of their own."""
    prevalence = metrics["prevalence"].number
    views: dict[str, tuple[str, ...]] = {"cases": CELLS}
    if 0 < prevalence < RAREST_DRAWN:
        views = {"flagged": ("tp", "fp"), "positives": ("tp", "fn")}
    elif mostly_positive:
        views = {"unflagged": ("tn", "fn"), "negatives": ("tn", "fp")}
    return [
        _picture(metrics, view, cells, always_scale, offer) for view, cells in views.items() if metrics[view].number > 0
    ]


def _picture(metrics: Metrics, view: str, drawn: tuple[str, ...], always_scale: bool, offer: bool) -> Picture:
    total = metrics[view].number
    scaled = always_scale or total > DOTS or any(metrics[cell].number % 1 for cell in drawn)
    dots = DOTS if scaled else round(total)
    counts = whole_cells({cell: metrics[cell].number if cell in drawn else 0 for cell in CELLS}, dots)
    groups, start = [], 0
    for cell in drawn:
        too_few_for_a_dot = counts[cell] == 0 and metrics[cell].number > 0
        number = Message("dots_under_one") if too_few_for_a_dot else Message("plain", text=str(counts[cell]))
        # An offer may be turned down, so it reaches a case without catching it.
        called = "reached" if offer and cell == "tp" and view != "flagged" else cell
        meaning = Message(f"dots_{view}_{called}", number=1 if too_few_for_a_dot else counts[cell])
        positions = [divmod(dot, DOTS_PER_COLUMN) for dot in range(start, start + counts[cell])]
        groups.append(
            Group(
                _FROM_THE_OTHER_SIDE[cell] if view in ("unflagged", "negatives") else cell, number, meaning, positions
            )
        )
        start += counts[cell]
    whole = Message(f"dots_of_{view}", number=dots)
    return Picture(Message("dots_out_of_every" if scaled else "dots_in_all", whole=whole), groups)
