"""Page one as a mail, with the PDF attached."""

from collections.abc import Iterable, Sequence
from email import policy
from email.errors import HeaderParseError, NonASCIILocalPartDefect, ObsoleteHeaderDefect
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Any

import idna

from reportgen.errors import InputError, quoted
from reportgen.support.text import clipped, file_stem, visible
from reportgen.writers.document import Document

# The dot of "J. Smith" is obsolete syntax, and "zoë@" needs a server that can take it; people write both.
_HARMLESS = (ObsoleteHeaderDefect, NonASCIILocalPartDefect)
# The mail library decodes what follows this in a header, which could let a line break in.
_ENCODED_WORD = "=?"


def addresses(written: Iterable[str]) -> list[Address]:
    found = [address for text in written for address in _parsed(text)]
    if not found:
        raise InputError("A mail needs a recipient. Pass --to.")
    return found


def _parsed(text: str) -> list[Address]:
    try:
        header: Any = policy.default.header_factory("To", text)
        found = [Address(each.display_name, each.username, _in_ascii(each.domain)) for each in header.addresses]
        is_sound = all(isinstance(defect, _HARMLESS) for defect in header.defects)
    except (ValueError, IndexError, AttributeError, HeaderParseError):
        found, is_sound = [], False
    spelled = [text, *map(str, found)]
    if (
        not (found and is_sound and all(each.username and each.domain for each in found))
        or any(visible(each) != each for each in spelled)
        or any(_ENCODED_WORD in str(each) for each in found)
    ):
        raise InputError(
            f"{quoted(text)} is not a mail address. Write name@example.com or Name <name@example.com>, with quotes "
            "around a name that has a comma."
        )
    return found


def _in_ascii(domain: str) -> str:
    # Python's own codec follows an older standard, by which straße.de is somebody else's strasse.de.
    return domain if domain.isascii() else idna.encode(domain, uts46=True).decode()


def compose(
    document: Document, pdf: bytes, to: Sequence[Address], sender: str | None, subject: str | None
) -> EmailMessage:
    origin = addresses([sender])[:1] if sender else []
    needs_utf8 = not all(address.username.isascii() for address in (*origin, *to))
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit", utf8=needs_utf8, refold_source="none"))
    summary, settings = document.summary, document.evaluation.settings
    title = clipped(visible(subject or f"{summary.title}: {summary.headline}"), 250)
    message["Subject"] = title.replace(_ENCODED_WORD, "=\u2060?")
    for header, people in (("To", to), ("From", origin)):
        if people:
            # Python's own folding can encode the comma between two addresses, or drop the quotes around a name.
            message.set_raw(header, ",\n ".join(_in_a_header(address, needs_utf8) for address in people))
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=origin[0].domain if origin else "reportgen.invalid")
    message.set_content(document.text("mail.txt"))
    message.add_alternative(document.text("mail.html"), subtype="html")
    name = file_stem(settings.model or "evaluation", settings.model_version)
    message.add_attachment(pdf, maintype="application", subtype="pdf", filename=f"{name}.pdf")
    message["Content-Language"] = settings.language.replace("_", "-")
    return message


def _in_a_header(address: Address, may_be_utf8: bool) -> str:
    if may_be_utf8 or address.display_name.isascii():
        return str(address)
    return f"{Header(address.display_name, 'utf-8').encode()}\n <{address.addr_spec}>"


def draft_of(message: EmailMessage) -> bytes:
    # Mail programs open a message with this header ready to send.
    message["X-Unsent"] = "1"
    return message.as_bytes()
