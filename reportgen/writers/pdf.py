"""HTML -> a tagged PDF/A-3 that carries its own evaluation."""

import contextlib
import hashlib
import io
import logging
import re
import sys
import threading
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from importlib import resources
from typing import Any

from reportgen.errors import MachineError

# A file's name, content and date.
Attached = tuple[str, bytes, datetime]

_FONTS = {"font:regular": "SourceSansPro-Regular.ttf", "font:bold": "SourceSansPro-Semibold.ttf"}
_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
    "linux": "apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (or dnf install pango)",
}
_LOCK = threading.Lock()


def load_weasyprint() -> Any:
    try:
        # Without Pango it prints a banner first.
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        install = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO["linux"])
        raise MachineError(f"A PDF needs the Pango library. Run: {install}. HTML works without it.") from None
    return weasyprint


def typeset(html: str, attached: Attached | None = None, must_fit: bool = False) -> bytes:
    """With `must_fit`, gives no bytes at all if page one runs on to a second page."""
    weasyprint = load_weasyprint()
    with _LOCK, _missing_fonts_refused():
        document = _laid_out(html)
        if must_fit and any("page-one-end" in later.anchors for later in document.pages[1:]):
            return b""
        attachments = []
        if attached:
            name, content, created = attached
            dates = {"created": created, "modified": created}
            attachments.append(
                weasyprint.Attachment(
                    string=content, name=name, description="The evaluation", relationship="Data", **dates
                )
            )
        identifier = hashlib.sha256(html.encode()).hexdigest()[:32].encode()
        return bytes(
            document.write_pdf(
                pdf_variant="pdf/a-3a", pdf_identifier=identifier, attachments=attachments, finisher=_no_smoothing
            )
        )


def _laid_out(html: str) -> Any:
    weasyprint = load_weasyprint()

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc,name-defined]
        """Serves our fonts and data URLs. No text in a report can make it read a file or the network."""

        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in _FONTS:
                font = resources.files("font_source_sans_pro") / "files" / _FONTS[url]
                return weasyprint.urls.URLFetcherResponse(url, font.read_bytes())
            return super().fetch(url, headers)

    source = weasyprint.HTML(string=unicodedata.normalize("NFC", html), url_fetcher=Fetcher(allowed_protocols={"data"}))
    return source.render(font_config=weasyprint.text.fonts.FontConfiguration())


def _no_smoothing(_: Any, pdf: Any) -> None:
    """PDF/A forbids interpolated images, which a logo or a colour emoji would be."""
    for item in pdf.objects:
        if "Interpolate" in getattr(item, "extra", {}):
            item.extra["Interpolate"] = "false"


@contextlib.contextmanager
def _missing_fonts_refused() -> Iterator[None]:
    """WeasyPrint only logs a character that no font has, and prints an empty box."""
    missing: set[str] = set()

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if ".notdef" in record.getMessage():
                missing.update(re.findall(r"U\+[0-9A-F]+", record.getMessage()))

    logger, listener = logging.getLogger("weasyprint"), Listener()
    logger.addHandler(listener)
    try:
        yield
    finally:
        logger.removeHandler(listener)
    if missing:
        names = [f"{unicodedata.name(chr(int(code[2:], 16)), '')} {code}".strip() for code in sorted(missing)[:3]]
        raise MachineError(
            f"No installed font has {', '.join(names)}, so the PDF would show empty boxes. Install a font that does "
            "(such as fonts-noto-core, fonts-noto-cjk or fonts-noto-color-emoji), or write HTML."
        )
