"""Writes the explorer, with every figure already in the reader's language, so that the script only looks them up."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from reportgen.evaluation.record import Evaluation
from reportgen.stats.arrays import Floats
from reportgen.story.explorer import Box, Explorer, explorer_of
from reportgen.story.explorer_columns import Column
from reportgen.writers.figures import script_data
from reportgen.writers.formats import Formats
from reportgen.writers.words import Words

# Figures that only place a mark on a chart need no more decimals than this.
_MARK_PLACES = 7
_IN_FULL = ("flagged", "threshold", "gain", "tp", "fp")
_SCRIPT_MESSAGES = (
    "not_a_number", "unclear_number", "needs_count", "needs_share", "needs_chance", "needs_score", "needs_amount",
    "needs_ratio", "read_as", "near_count", "no_such_count", "near_threshold", "near_costs", "stops_paying", "what_if",
    "report_rule", "copied",
)  # fmt: skip


def explorer_html(evaluation: Evaluation, words: Words) -> Markup:
    """Empty where there is nothing to explore."""
    explorer = explorer_of(evaluation, words.formats.fractional)
    if explorer is None:
        return Markup()
    return Markup(
        words.render("explorer.html", explorer=explorer, data=script_data(_data(explorer, evaluation, words)))
    )


def _data(explorer: Explorer, evaluation: Evaluation, words: Words) -> dict[str, Any]:
    points, settings = explorer.points, evaluation.settings
    # Whole counts only need their marks for thousands, which the script adds.
    whole = {name: each for name, each in explorer.columns.items() if each.form == "count" and _is_whole(each.values)}
    others = {name: each for name, each in explorer.columns.items() if name not in whole}
    return {
        "shown": explorer.shown,
        "texts": texts_of(others, words.formats) | {name: _compact(each.values, name) for name, each in whole.items()},
        "numbers": {name: _compact(values, name) for name, values in explorer.numbers.items()},
        "boxes": [_box(box, words.formats) for box in explorer.boxes],
        "costBoxes": [_box(box, words.formats) for box in explorer.cost_boxes],
        "costRatios": points.cost_ratios,
        "costPoints": points.cost_points,
        "costsExact": points.costs_exact,
        "complete": points.complete,
        "curve": explorer.curve.column,
        "command": explorer.command._asdict() | {"ranking": explorer.ranking_option},
        "reviewFrom": settings.review_from,
        "heading": words(explorer.heading, flagged="{flagged}", tp="{tp}"),
        "words": {key: words(f"explorer_{key}", threshold="{threshold}") for key in _SCRIPT_MESSAGES},
    }


def _box(box: Box, formats: Formats) -> dict[str, Any]:
    form = "given_percent" if box.takes == "share" else "exact"
    text = "" if box.given is None else formats.show(box.given, form)
    return {name: value for name, value in box._asdict().items() if name != "label"} | {"text": text}


def _is_whole(values: Floats) -> bool:
    return bool((np.abs(values) < 1e15).all() and not (values % 1).any())


def _compact(values: Floats, name: str) -> list[float]:
    if _is_whole(values):
        return list(values.astype(np.int64).tolist())
    return list((values if name in _IN_FULL else values.round(_MARK_PLACES)).tolist())


def texts_of(columns: dict[str, Column], formats: Formats) -> dict[str, list[str]]:
    """Columns of one form are written together, as most of their thousands of values share a few hundred texts."""
    texts: dict[str, list[str]] = {}
    for form in dict.fromkeys(column.form for column in columns.values()):
        names = [name for name, column in columns.items() if column.form == form]
        values = np.concatenate([columns[name].values for name in names])
        distinct, places = np.unique(np.where(np.isfinite(values), values, np.nan), return_inverse=True)
        known = distinct[np.isfinite(distinct)].tolist()
        written = np.array(
            [*_in_order(known, partial(formats.show, form=form)), formats.show(None, form)], dtype=object
        )
        texts |= dict(zip(names, written[places].reshape(len(names), -1).tolist(), strict=True))
    return texts


def _in_order(rising: list[float], write: Callable[[float], str]) -> list[str]:
    """Whatever lies between two values that are written alike is written like them."""
    texts = [""] * len(rising)

    def fill(first: int, last: int) -> None:
        if texts[first] == texts[last]:
            texts[first:last] = [texts[first]] * (last - first)
        elif last - first > 1:
            middle = (first + last) // 2
            texts[middle] = write(rising[middle])
            fill(first, middle)
            fill(middle, last)

    if rising:
        texts[0], texts[-1] = write(rising[0]), write(rising[-1])
        fill(0, len(rising) - 1)
    return texts
