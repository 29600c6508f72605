"""Shades of a team's accent colour."""

# Enough for small text on white and on the accent's own tint (WCAG asks for 4.5).
LEAST_CONTRAST = 5.5


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def _written(channels: list[int]) -> str:
    return "#" + bytes(channels).hex()


def _contrast_with_white(channels: list[int]) -> float:
    linear = [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels]
    return float(1.05 / (0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05))


def readable(colour: str) -> str:
    """The colour, darkened if need be."""
    channels = _channels(colour)
    while _contrast_with_white(channels) < LEAST_CONTRAST:
        channels = [int(channel * 0.95) for channel in channels]
    return _written(channels)


def tint(colour: str, strength: float) -> str:
    return _written([round(255 - (255 - channel) * strength) for channel in _channels(colour)])
