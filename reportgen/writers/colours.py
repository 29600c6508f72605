"""The page's colours around a team's accent, for a light and for a dark background."""

import colorsys
from typing import NamedTuple

WHITE, NIGHT = "#ffffff", "#14181f"
# Enough for small text on the page and on the accent's own tint (WCAG asks for 4.5).
LEAST_CONTRAST, LEAST_CONTRAST_AT_NIGHT = 5.5, 7.5


class Palette(NamedTuple):
    """Style sheets know each as a variable: `accent_tint` is `--accent-tint`."""

    paper: str
    ink: str
    grey: str
    neutral: str
    faint: str
    accent: str
    accent_tint: str
    miss: str
    miss_text: str
    miss_tint: str

    @property
    def variables(self) -> str:
        return "; ".join(f"--{name.replace('_', '-')}: {colour}" for name, colour in self._asdict().items())


class Palettes(NamedTuple):
    light: Palette
    dark: Palette


def palette(colour: str) -> Palettes:
    accent, bright = readable(colour), _shifted(colour, 1, NIGHT, LEAST_CONTRAST_AT_NIGHT)
    light = Palette(
        paper=WHITE,
        ink="#1c2430",
        grey="#5b6472",
        neutral="#c5cbd4",
        faint="#e3e6ea",
        accent=accent,
        accent_tint=tint(accent, 0.1),
        miss="#b4490f",
        miss_text="#a5400a",
        miss_tint="#fbeee5",
    )
    dark = Palette(
        paper=NIGHT,
        ink="#e6e9ee",
        grey="#a9b2bf",
        neutral="#566070",
        faint="#2d343f",
        accent=bright,
        accent_tint=_mixed(NIGHT, bright, 0.16),
        miss="#f59a62",
        miss_text="#f7a877",
        miss_tint="#35261f",
    )
    return Palettes(light, dark)


def readable(colour: str) -> str:
    """The colour, darkened if need be."""
    return _shifted(colour, 0, WHITE, LEAST_CONTRAST)


def tint(colour: str, strength: float) -> str:
    return _mixed(WHITE, colour, strength)


def _shifted(colour: str, towards: float, background: str, contrast: float) -> str:
    """Moved towards this lightness, as little as gives the contrast with the background."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(colour[1:])))
    steps = (colorsys.hls_to_rgb(hue, lightness + (towards - lightness) * step / 25, saturation) for step in range(26))
    shades = ("#" + bytes(round(255 * share) for share in step).hex() for step in steps)
    return next(shade for shade in shades if _contrast(shade, background) >= contrast)


def _mixed(base: str, added: str, share: float) -> str:
    channels = zip(bytes.fromhex(base[1:]), bytes.fromhex(added[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * share) for start, end in channels).hex()


def _contrast(first: str, second: str) -> float:
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    shares = [channel / 255 for channel in bytes.fromhex(colour[1:])]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
