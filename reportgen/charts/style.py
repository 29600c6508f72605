"""The one look of all charts: an accent, a colour for misses, and greys. Lines differ in black and white too."""

from typing import Any

INK, GREY, FAINT, MISS = "#1c2430", "#5b6472", "#e3e6ea", "#b4490f"
FONT_SIZE = 8.5
# In points: the width of the page's text, and of one of two charts side by side.
WIDE, HALF = 482, 234

RC: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "font.size": FONT_SIZE,
    "lines.solid_capstyle": "round",
    "lines.scale_dashes": False,
    "path.simplify_threshold": 0.15,
}


def strokes(accent: str) -> dict[str, dict[str, Any]]:
    return {
        "main": {"color": accent, "linewidth": 2, "zorder": 5},
        "second": {"color": MISS, "linewidth": 1.1, "zorder": 4},
        "third": {"color": INK, "linewidth": 1.1, "dashes": (5, 1.5, 1, 1.5), "zorder": 4},
        "dashed": {"color": GREY, "linewidth": 0.9, "dashes": (3.5, 2.5), "zorder": 3},
        "dotted": {"color": GREY, "linewidth": 0.9, "dashes": (1, 1.8), "zorder": 3},
        "plain": {"color": GREY, "linewidth": 0.8, "zorder": 3},
    }
