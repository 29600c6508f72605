"""Mails the verdict with the PDF attached."""

import os
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from email import policy
from email.errors import HeaderParseError
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Any

from reportgen.errors import InputError, MachineError, quoted
from reportgen.settings.options import Options
from reportgen.support.text import clipped, file_stem, visible
from reportgen.writers.document import Document

PASSWORD_VARIABLE = "REPORTGEN_SMTP_PASSWORD"
PORTS = {"starttls": 587, "tls": 465, "none": 25}


def addresses(written: Sequence[str]) -> list[Any]:
    found = []
    for text in written:
        try:
            header: Any = policy.default.header_factory("To", text)
            sound = visible(text) == text and header.addresses and not header.defects
        except (ValueError, IndexError, AttributeError, HeaderParseError):
            sound = False
        if not sound or not all(
            each.username and each.domain and visible(str(each)) == str(each) for each in header.addresses
        ):
            raise InputError(
                f"{quoted(text)} is not a mail address. Write name@example.com or Name <name@example.com>."
            )
        found += header.addresses
    if not found:
        raise InputError("A mail needs a recipient. Pass --to.")
    return found


def check_server(options: Options) -> None:
    if missing := [
        name for name, value in (("--smtp-host", options.smtp_host), ("--sender", options.sender)) if not value
    ]:
        raise InputError(f"Sending needs {' and '.join(missing)}. Or pass --draft to write the mail to a file.")
    if options.smtp_user and options.smtp_security == "none":
        raise InputError(
            "A password is never sent unencrypted. Drop --smtp-user, or use --smtp-security starttls or tls."
        )
    if options.smtp_user and not os.environ.get(PASSWORD_VARIABLE):
        raise InputError(f"--smtp-user needs the password in the environment variable {PASSWORD_VARIABLE}.")


def compose(document: Document, pdf: bytes, to: Sequence[str], sender: str | None, subject: str | None) -> EmailMessage:
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    summary, settings = document.summary, document.evaluation.settings
    # The mail library would decode "=?...?=" in a header, and so let a line break in.
    message["Subject"] = clipped(visible(subject or f"{summary.title}: {summary.headline}"), 250).replace(
        "=?", "=\u2060?"
    )
    message["To"] = addresses(to)
    domain = "reportgen.invalid"
    if sender:
        message["From"] = origin = addresses([sender])[0]
        domain = origin.domain
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=domain)
    message.set_content(document.text("mail.txt"))
    message.add_alternative(document.text("mail.html"), subtype="html")
    name = file_stem(settings.model or "evaluation", settings.model_version)
    message.add_attachment(pdf, maintype="application", subtype="pdf", filename=f"{name}.pdf")
    return message


def draft_of(message: EmailMessage) -> bytes:
    # Mail programs open a message with this header ready to send.
    message["X-Unsent"] = "1"
    return message.as_bytes()


def deliver(message: EmailMessage, options: Options) -> None:
    host, port = str(options.smtp_host), options.smtp_port or PORTS[options.smtp_security]
    context = ssl.create_default_context()
    try:
        if options.smtp_security == "tls":
            server: smtplib.SMTP = smtplib.SMTP_SSL(host, port, timeout=options.smtp_timeout, context=context)
        else:
            server = smtplib.SMTP(host, port, timeout=options.smtp_timeout)
        with closing(server):
            if options.smtp_security == "starttls":
                server.starttls(context=context)
            if options.smtp_user:
                server.login(options.smtp_user, os.environ[PASSWORD_VARIABLE])
            refused = server.send_message(message)
            # The mail is delivered, whatever becomes of the goodbye.
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        raise MachineError(f"Nothing was sent: the server refused {_named(error.recipients)}.") from None
    except (OSError, UnicodeError) as error:
        raise MachineError(f"Cannot send through {host}:{port}: {_explained(error)}") from None
    if refused:
        raise MachineError(f"The server refused {_named(refused)}. The other recipients got the mail.")


def _named(refused: dict[str, tuple[int, bytes]]) -> str:
    return ", ".join(
        f"{address} ({code} {clipped(reply.decode(errors='replace'), 80)})"
        for address, (code, reply) in refused.items()
    )


def _explained(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}). For a private authority, set SSL_CERT_FILE."
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return f"the login was refused. Check --smtp-user and {PASSWORD_VARIABLE}."
    if isinstance(error, UnicodeError):
        return "the host, user name and password must be plain ASCII."
    if isinstance(error, TimeoutError) or "timed out" in str(error):
        return "it did not answer in time. Check the port and --smtp-security, or raise --smtp-timeout."
    return f"{clipped(str(error), 200).rstrip('.')}. Check --smtp-host, --smtp-port and --smtp-security."
