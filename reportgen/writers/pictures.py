"""The out-of-100 pictures and the confusion matrix, in whole cases that add up."""

import math
from typing import NamedTuple

from reportgen.evaluation.results import Metrics

DOTS = 100
DOTS_PER_COLUMN = 5
# A rarer class would get too few dots, so the picture looks at the flagged and the positive cases instead.
RAREST_DRAWN = 0.1
CELLS = ("tp", "fp", "fn", "tn")


class Group(NamedTuple):
    cell: str
    dots: int
    # There are such cases, but too few for a dot.
    faint: bool
    positions: list[tuple[int, int]]


class Picture(NamedTuple):
    of: str
    dots: int
    # False where the dots are the cases themselves.
    scaled: bool
    groups: list[Group]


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


def pictures_of(metrics: Metrics, always_scale: bool) -> list[Picture]:
    prevalence = metrics["prevalence"].number
    views: dict[str, tuple[str, ...]] = {"cases": CELLS}
    if 0 < prevalence < RAREST_DRAWN:
        views = {"flagged": ("tp", "fp"), "positives": ("tp", "fn")}
    elif 1 - RAREST_DRAWN < prevalence < 1:
        views = {"unflagged": ("fn", "tn"), "negatives": ("fp", "tn")}
    pictures = []
    for of, drawn in views.items():
        total = metrics[of].number
        if total <= 0:
            continue
        scaled = always_scale or total > DOTS or any(metrics[cell].number % 1 for cell in drawn)
        dots = DOTS if scaled else round(total)
        counts = whole_cells({cell: metrics[cell].number * (cell in drawn) for cell in CELLS}, dots)
        groups, start = [], 0
        for cell in drawn:
            positions = [divmod(dot, DOTS_PER_COLUMN) for dot in range(start, start + counts[cell])]
            groups.append(Group(cell, counts[cell], counts[cell] == 0 and metrics[cell].number > 0, positions))
            start += counts[cell]
        pictures.append(Picture(of, dots, scaled, groups))
    return pictures
