"""HTML -> a tagged PDF/A-3 that carries its own evaluation. Importing this module does not load WeasyPrint."""

import hashlib
import re
import sys
import threading
import unicodedata
from datetime import datetime
from typing import Any

from reportgen.errors import MachineError
from reportgen.writers import fonts

# A file's name, content and date.
Attached = tuple[str, bytes, datetime]

# The id of the last element that belongs on page one, and the sizes, against the body's, at which that page is tried.
PAGE_ONE_END = "page-one-end"
SMALLER_SIZES = (0.94, 0.88, 0.82, 0.75, 0.68, 0.6)

_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
    "linux": "apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (or dnf install pango)",
}
# Pango and Fontconfig are not safe across threads.
_LOCK = threading.Lock()


def load_weasyprint() -> Any:
    try:
        import weasyprint
    except OSError:
        install = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO["linux"])
        raise MachineError(f"A PDF needs the Pango library. Run: {install}. HTML works without it.") from None
    return weasyprint


def typeset(html: str, attached: Attached | None = None) -> bytes:
    weasyprint = load_weasyprint()
    # WeasyPrint breaks a line after its first word if all but a trailing space would fit.
    html = re.sub(r"(?<![ \n])[ \n]+(?=</(?:p|h1|h2|h3|dd|li)>)", "", unicodedata.normalize("NFC", html))
    with _LOCK, fonts.configuration(weasyprint) as font_config:
        typesetter = _Typesetter(weasyprint, font_config)
        document = typesetter.laid_out(html)
        if _page_one_runs_on(document):
            document = typesetter.laid_out(html, typesetter.size_that_fits(html))
        content = document.write_pdf(
            pdf_variant="pdf/a-3a",
            pdf_identifier=hashlib.sha256(html.encode()).hexdigest()[:32].encode(),
            attachments=[_attachment(weasyprint, attached)] if attached else [],
            finisher=_finish,
        )
    return bytes(content)


class _Typesetter:
    def __init__(self, weasyprint: Any, font_config: Any) -> None:
        self._weasyprint, self._font_config, self._fetcher = weasyprint, font_config, fonts.fetcher(weasyprint)

    def laid_out(self, html: str, page_one_size: float | None = None) -> Any:
        if page_one_size:
            html = html.replace("</head>", f"<style>.page-one {{ font-size: {page_one_size}em }}</style></head>", 1)
        return self._weasyprint.HTML(string=html, url_fetcher=self._fetcher).render(font_config=self._font_config)

    def size_that_fits(self, html: str) -> float:
        """Tried on page one alone, which takes a fraction of the time."""
        page_one = html[: html.find("</section>", html.find(f'id="{PAGE_ONE_END}"'))]
        fitting = (size for size in SMALLER_SIZES if not _page_one_runs_on(self.laid_out(page_one, size)))
        return next(fitting, SMALLER_SIZES[-1])


def _page_one_runs_on(document: Any) -> bool:
    return any(PAGE_ONE_END in page.anchors for page in document.pages[1:])


def _attachment(weasyprint: Any, attached: Attached) -> Any:
    name, content, created = attached
    return weasyprint.Attachment(
        string=content, name=name, description="The evaluation", relationship="Data", created=created, modified=created
    )


def _finish(document: Any, pdf: Any) -> None:
    fonts.refuse_missing(document)
    for item in pdf.objects:
        entries = getattr(item, "extra", {})
        # PDF/A forbids interpolated images, which a logo or a colour emoji would be.
        if "Interpolate" in entries:
            entries["Interpolate"] = "false"
        if entries.get("Subtype") == "/OpenType":
            fonts.pack_tightly(item)
