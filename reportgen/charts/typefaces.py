"""The fonts in which matplotlib sets a chart: the PDF's own, and then any of the machine's that a name needs."""

from functools import cache
from importlib import resources

from matplotlib import font_manager

_OWN_FILE, _OWN, _MATPLOTLIBS = "SourceSansPro-Regular.ttf", "Source Sans Pro", "DejaVu Sans"


def families_for(text: str) -> list[str]:
    needed = (_family_with(letter) for letter in sorted(set(text)) if not letter.isascii())
    return list(dict.fromkeys([_usual()[0].name, *filter(None, needed)]))


def drawable(text: str) -> str:
    """A character that no font has, such as a coloured emoji, is given by its number."""
    return "".join(letter if letter.isascii() or _family_with(letter) else f"U+{ord(letter):04X}" for letter in text)


@cache
def _usual() -> list[font_manager.FontEntry]:
    """In order of preference."""
    manager = font_manager.fontManager
    manager.addfont(str(resources.files("font_source_sans_pro") / "files" / _OWN_FILE))
    # A font that says it has every character draws a box for each.
    upright = [
        font
        for font in manager.ttflist
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith("Last Resort")
    ]
    return sorted(upright, key=lambda font: (font.name != _OWN, _rank(font.name), font.name, font.fname))


def _rank(family: str) -> int:
    """DejaVu has the signs that ours lacks, but Noto is made for each script."""
    return 0 if family == _MATPLOTLIBS else 1 if family.startswith("Noto Sans") else 2


@cache
def _family_with(letter: str) -> str | None:
    for font in _usual():
        try:
            if font_manager.get_font(font.fname).get_char_index(ord(letter)):
                return font.name
        except (OSError, RuntimeError):
            # matplotlib's list of fonts is kept between runs, and may name one that is gone.
            continue
    return None
