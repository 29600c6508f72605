"""The PDF's fonts: its own, a check that they cover the text, and smaller embedding of the machine's."""

import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from typing import Any

from reportgen.errors import MachineError

_OWN = {"font:regular": "SourceSansPro-Regular.ttf", "font:bold": "SourceSansPro-Semibold.ttf"}
# A whole number of entries of a font's tables, which take two, three or four bytes each.
_ROW = 12
_PNG_UP = 2


def fetcher(weasyprint: Any) -> Any:
    """Serves our fonts and data URLs. No text in a report can make it read a file or the network."""

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in _OWN:
                font = resources.files("font_source_sans_pro") / "files" / _OWN[url]
                return weasyprint.urls.URLFetcherResponse(url, font.read_bytes())
            return super().fetch(url, headers)

    return Fetcher(allowed_protocols={"data"})


@contextmanager
def configuration(weasyprint: Any) -> Iterator[Any]:
    """WeasyPrint copies our fonts to a temporary folder, which it would remove only when collected as garbage."""
    font_config = weasyprint.text.fonts.FontConfiguration()
    try:
        yield font_config
    finally:
        font_config.__del__()


def refuse_missing(document: Any) -> None:
    """Each font of a drawn document lists the characters that it had to show as an empty box."""
    missing = sorted({code for font in document.fonts.values() for code in font.missing})
    if missing:
        names = [f"{unicodedata.name(chr(code), '')} U+{code:04X}".strip() for code in missing[:3]]
        raise MachineError(
            f"No installed font has {', '.join(names)}, so the PDF would show empty boxes. Install a font that does "
            "(such as fonts-noto-core, fonts-noto-cjk or fonts-noto-color-emoji), or write HTML."
        )


def pack_tightly(stream: Any) -> None:
    """Stores a font as the differences between rows of its bytes, which PDF calls a predictor.

    A subset of a Chinese, Japanese or Korean font keeps an entry for each of some 60,000 unused glyphs. Those count
    upwards, so they compress to 75 KB as they are, and to almost nothing as differences.
    """
    import numpy as np
    import pydyf

    (font,) = stream.stream
    rows = np.frombuffer(font + bytes(-len(font) % _ROW), np.uint8).reshape(-1, _ROW)
    differences = np.diff(rows, axis=0, prepend=np.zeros((1, _ROW), np.uint8))
    packed = zlib.compress(np.insert(differences, 0, _PNG_UP, axis=1).tobytes())
    if len(packed) < len(zlib.compress(font)):
        stream.stream, stream.compress = [packed], False
        stream.extra["Filter"] = "/FlateDecode"
        stream.extra["DecodeParms"] = pydyf.Dictionary({"Predictor": 10 + _PNG_UP, "Columns": _ROW})
