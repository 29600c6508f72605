"""Hands a mail to the user's server, and says plainly what became of it."""

import os
import re
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage

from reportgen.errors import InputError, MachineError
from reportgen.settings.options import Options
from reportgen.support.text import clipped

PASSWORD_VARIABLE, TOKEN_VARIABLE = "REPORTGEN_SMTP_PASSWORD", "REPORTGEN_SMTP_TOKEN"
PORTS = {"starttls": 587, "tls": 465, "none": 25}
# A longer log-in would not fit SMTP's command line of 512 bytes once it is in Base64, and follows on the next line.
MOST_IN_AUTH_COMMAND = 370
ACCEPTED, FORWARDED, SEND_THE_TEXT, LOG_IN_FIRST = 250, 251, 354, 530


def check_server(options: Options) -> None:
    needed = {"--smtp-host": options.smtp_host, "--sender": options.sender}
    if missing := [name for name, value in needed.items() if not value]:
        raise InputError(f"Sending needs {' and '.join(missing)}. Or pass --draft to write the mail to a file.")
    if not options.smtp_user:
        return
    if options.smtp_security == "none":
        raise InputError(
            "A password or token is never sent unencrypted. Drop --smtp-user, or use --smtp-security starttls or tls."
        )
    secret = _token() or os.environ.get(PASSWORD_VARIABLE)
    if not secret:
        raise InputError(
            f"--smtp-user needs a password in the environment variable {PASSWORD_VARIABLE}, or an OAuth 2 access "
            f"token in {TOKEN_VARIABLE}."
        )
    if not (options.smtp_user + secret).isascii():
        raise InputError("The user name and the password or token must be plain ASCII.")


def _token() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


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
            server.ehlo_or_helo_if_needed()
            if options.smtp_user:
                _log_in(server, options.smtp_user)
            refused = _address(server, message)
            _hand_over(server, message.as_bytes())
            # The mail is delivered, whatever becomes of the goodbye.
            with suppress(OSError):
                server.quit()
    except (OSError, UnicodeError) as error:
        raise MachineError(f"Nothing was sent through {host}:{port}: {_explained(error)}") from None
    if refused:
        raise MachineError(f"The server refused {', '.join(refused)}. The other recipients got the mail.")


def _log_in(server: smtplib.SMTP, user: str) -> None:
    if not _token():
        server.login(user, os.environ[PASSWORD_VARIABLE])
        return
    if "XOAUTH2" not in server.esmtp_features.get("auth", "").upper().split():
        raise MachineError(f"Nothing was sent: the server takes no token. Unset {TOKEN_VARIABLE} to use a password.")
    login = f"user={user}\x01auth=Bearer {_token()}\x01\x01"
    # A server that refuses the token asks once more, and gives its reason after an empty answer.
    answers = iter([login])
    server.auth("XOAUTH2", lambda *_: next(answers, ""), initial_response_ok=len(login) <= MOST_IN_AUTH_COMMAND)


def _address(server: smtplib.SMTP, message: EmailMessage) -> list[str]:
    """Names the sender and the recipients. Gives those that the server refused, each with its reason."""
    sender = message["From"].addresses[0].addr_spec
    recipients = dict.fromkeys(address.addr_spec for address in message["To"].addresses)
    international = [address for address in (sender, *recipients) if not address.isascii()]
    if international and not server.has_extn("smtputf8"):
        raise MachineError(f"Nothing was sent: the server takes only ASCII before the @, unlike {international[0]}.")
    code, reply = server.mail(sender, ["SMTPUTF8", "BODY=8BITMIME"] if international else [])
    if code != ACCEPTED:
        raise smtplib.SMTPSenderRefused(code, reply, sender)
    replies = {address: server.rcpt(address) for address in recipients}
    refused = [
        f"{address} ({_reason(code, reply)})"
        for address, (code, reply) in replies.items()
        if code not in (ACCEPTED, FORWARDED)
    ]
    if len(refused) == len(recipients):
        raise MachineError(f"Nothing was sent: the server refused {', '.join(refused)}.")
    return refused


def _hand_over(server: smtplib.SMTP, text: bytes) -> None:
    """As `SMTP.data` does, which cannot tell whether the link dropped before or after the last byte."""
    code, reply = server.docmd("DATA")
    if code == SEND_THE_TEXT:
        server.send(re.sub(rb"(?m)^\.", b"..", text) + b".\r\n")
        try:
            code, reply = server.getreply()
        except OSError:
            raise MachineError(
                "The server took the whole mail, and then the link dropped or timed out before it confirmed. "
                "The mail may have been delivered: ask a recipient before you send it again."
            ) from None
    if code != ACCEPTED:
        raise smtplib.SMTPDataError(code, reply)


def _reason(code: int, reply: bytes | str) -> str:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    for secret in filter(None, [_token(), os.environ.get(PASSWORD_VARIABLE)]):
        text = text.replace(secret, "***")
    return f"{code} {clipped(' '.join(text.split()), 400).rstrip('.')}"


def _explained(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}). For a private authority, set SSL_CERT_FILE."
    if isinstance(error, smtplib.SMTPResponseException):
        return _refusal(error)
    if isinstance(error, UnicodeError):
        return "that is no host name. Check --smtp-host."
    if isinstance(error, TimeoutError) or "timed out" in str(error):
        return "it did not answer in time. Check the port and --smtp-security, or raise --smtp-timeout."
    said = getattr(error, "strerror", None) or str(error)
    return f"{clipped(said, 200).rstrip('.')}. Check --smtp-host, --smtp-port and --smtp-security."


def _refusal(error: smtplib.SMTPResponseException) -> str:
    reason = _reason(error.smtp_code, error.smtp_error)
    if isinstance(error, smtplib.SMTPAuthenticationError):
        if _token():
            return f"the login was refused ({reason}). Check --smtp-user, and that {TOKEN_VARIABLE} has not expired."
        return (
            f"the login was refused ({reason}). Check --smtp-user and {PASSWORD_VARIABLE}. If the server takes no "
            f"passwords, put an OAuth 2 access token in {TOKEN_VARIABLE}."
        )
    if error.smtp_code == LOG_IN_FIRST:
        return f"the server said: {reason}. Check --smtp-user and --smtp-security."
    if isinstance(error, smtplib.SMTPSenderRefused):
        return f"the server refused the sender {error.sender} ({reason})."
    return f"the server said: {reason}."
