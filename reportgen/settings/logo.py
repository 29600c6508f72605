"""A team's logo, as it is kept in an evaluation."""

import base64
from pathlib import Path

from reportgen.errors import InputError

MOST_LOGO_BYTES = 200_000
_PICTURES = {
    ".png": ("png", b"PNG"),
    ".jpg": ("jpeg", b"\xff\xd8"),
    ".jpeg": ("jpeg", b"\xff\xd8"),
    ".svg": ("svg+xml", b"<svg"),
}


def logo_of(path: Path | None) -> str | None:
    """As a data URL, so that the saved evaluation names no file."""
    if path is None:
        return None
    kind, signature = _PICTURES.get(path.suffix.lower(), ("", b""))
    try:
        with path.open("rb") as file:
            picture = file.read(MOST_LOGO_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the logo {path}: {error.strerror}.") from None
    if not kind or signature not in picture[:4096] or len(picture) > MOST_LOGO_BYTES:
        raise InputError(
            f"The logo must be a PNG, JPEG or SVG file of at most {MOST_LOGO_BYTES // 1000} KB; {path.name} is not."
        )
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"
