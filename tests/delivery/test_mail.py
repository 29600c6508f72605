"""Against a real SMTP server on loopback."""

import base64
import email.policy
import random
import socket
import ssl
from email import message_from_bytes, message_from_string, policy
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import reportgen
from reportgen.delivery import mail
from tests.gallery import model
from tests.support import page_text, pdf_pages

PASSWORD, TOKEN = "correct horse", "ey.short"


class Mailbox:
    def __init__(self):
        self.messages, self.recipients, self.logins = [], [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_string(envelope.content.decode(), policy=policy.default))
        self.recipients += envelope.rcpt_tos
        if "drop@example.com" in envelope.rcpt_tos:
            server.transport.abort()
        return "552-5.3.4 Too large\r\n552 5.3.4 Ask IT" if "full@example.com" in envelope.rcpt_tos else "250 OK"

    async def auth_XOAUTH2(self, server, arguments):
        login = base64.b64decode(arguments[1]) if arguments[1:] else await server.challenge_auth("")
        self.logins.append(login)
        if login.startswith(b"user=ml\x01auth=Bearer ey.") and login.endswith(b"\x01\x01"):
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False, message="535 5.7.3 Token expired")

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login.password)
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)


@cache
def saved_pdf():
    return reportgen.evaluate(model(200), sections="verdict", title="Churn\r\nBcc: x@example.com").content(".pdf")


@pytest.fixture
def serve(monkeypatch):
    authority, controllers = trustme.CA(), []
    authority.cert_pem.write_to_path("ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(Path("ca.pem").resolve()))
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", PASSWORD)
    monkeypatch.delenv("REPORTGEN_SMTP_TOKEN", raising=False)
    Path("saved.pdf").write_bytes(saved_pdf())

    def start(security="starttls", name="127.0.0.1", **server):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        secured = {
            "starttls": {"tls_context": context, "require_starttls": True, "auth_required": True},
            "tls": {"ssl_context": context, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        mailbox = Mailbox()
        controllers.append(
            Controller(mailbox, "127.0.0.1", port, authenticator=mailbox.authenticate, **secured[security], **server)
        )
        controllers[-1].start()
        return mailbox, [
            "--smtp-host",
            "127.0.0.1",
            "--smtp-port",
            port,
            "--smtp-user",
            "ml",
            "--from",
            "ml@example.com",
        ]

    yield start
    for controller in controllers:
        controller.stop()


def test_three_versions_from_training_to_the_mailbox(cli, serve):
    inputs, benign = load_breast_cancer(return_X_y=True)
    train, test, train_y, test_y = train_test_split(inputs, 1 - benign, test_size=0.5, random_state=0)
    codes = []
    for version, features in (("1", [9]), ("2", [1, 4]), ("3", [0, 1, 4])):
        forest = RandomForestClassifier(30, min_samples_leaf=5, random_state=0).fit(train[:, features], train_y)
        scores = forest.predict_proba(test[:, features])[:, 1]
        pd.DataFrame({"id": range(len(test)), "actual": test_y, "score": scores}).to_csv(f"{version}.csv", index=False)
        stored = ["--sections", "verdict", "--archive", "store", "--model", "tumour", "--model-version", version]
        codes.append(cli("report", f"{version}.csv", "--require", "auc>=0.9", *stored).code)
    assert codes == [3, 3, 0]
    assert cli("history", "store/tumour", "-o", "history.html").code == 0
    history = page_text(Path("history.html").read_text())
    assert "Version 3 is better" in history and "the same ids" in history and history.count("Missed:") == 2

    mailbox, server = serve()
    assert cli("send", "store/tumour/3", "--to", "a@example.com", "Zoë <b@example.com>", *server).code == 0
    assert mailbox.recipients == ["a@example.com", "b@example.com"]
    (attachment,) = mailbox.messages[0].iter_attachments()
    Path(attachment.get_filename()).write_bytes(attachment.get_content())
    assert attachment.get_content() == Path("store/tumour/3/report.pdf").read_bytes()
    received = reportgen.load("tumour-3.pdf")
    assert received.metrics == cli("metrics", "3.csv").metrics
    assert all(received.verdict in mailbox.messages[0].get_body([kind]).get_content() for kind in ("plain", "html"))


def test_implicit_tls_and_refused_recipients(cli, serve):
    mailbox, server = serve("tls")
    result = cli("send", "saved.pdf", "--to", "a@example.com", "gone@example.com", *server, "--smtp-security", "tls")
    assert result.code == 1 and "gone@example.com (550 No such user)" in result.err
    assert mailbox.recipients == ["a@example.com"]


def test_the_password_is_never_sent_unprotected(cli, serve):
    plain, server = serve("none")
    assert cli("send", "saved.pdf", "--to", "a@example.com", *server).code == 1
    assert (
        "never sent unencrypted"
        in cli("send", "saved.pdf", "--to", "a@example.com", *server, "--smtp-security", "none").err
    )
    impostor, server = serve(name="other.example.com")
    assert "certificate is not trusted" in cli("send", "saved.pdf", "--to", "a@example.com", *server).err
    assert plain.logins == impostor.logins == plain.messages == impostor.messages == []


def test_a_wrong_password_is_named_but_not_shown(cli, serve, monkeypatch):
    _, server = serve()
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", "hunter2")
    result = cli("send", "saved.pdf", "--to", "a@example.com", *server)
    assert "login was refused" in result.err and "hunter2" not in result.err


def test_a_silent_server_times_out(cli, serve):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = ["--smtp-host", "127.0.0.1", "--smtp-port", silent.getsockname()[1], "--smtp-timeout", "0.2"]
        result = cli("send", "saved.pdf", "--to", "a@example.com", "--from", "ml@example.com", *server)
    assert result.code == 1 and "in time" in result.err


def test_no_header_can_be_injected(cli, serve):
    for subject in ([], ["--subject", "=?utf-8?q?x=0D=0ABcc:_x@example.com?="]):
        assert cli("send", "saved.pdf", "--to", "a@example.com", "--draft", "d.eml", *subject).code == 0
        draft = message_from_bytes(Path("d.eml").read_bytes(), policy=policy.default)
        assert "Bcc" not in draft and "\n" not in draft["Subject"] and len(list(draft.iter_attachments())) == 1
    for address in ("a@example.com\nBcc: x@example.com", "nobody", "a@", "=?utf-8?q?a=0Ab?= <a@example.com>"):
        assert cli("send", "saved.pdf", "--to", address, "--draft", "e.eml").code == 2


@pytest.mark.parametrize("token", [TOKEN, "ey." + "x" * 600], ids=["short", "long"])
def test_a_token_logs_in_in_place_of_the_password(cli, serve, monkeypatch, token):
    mailbox, server = serve()
    monkeypatch.setenv("REPORTGEN_SMTP_TOKEN", f"{token}\n")
    assert cli("send", "saved.pdf", "--to", "a@example.com", *server).code == 0
    assert mailbox.logins == [f"user=ml\x01auth=Bearer {token}\x01\x01".encode()] and len(mailbox.messages) == 1
    monkeypatch.setenv("REPORTGEN_SMTP_TOKEN", "stale")
    result = cli("send", "saved.pdf", "--to", "a@example.com", *server)
    assert result.code == 1 and "(535 5.7.3 Token expired)" in result.err and "stale" not in result.err


def test_what_became_of_the_mail_is_said_plainly(cli, serve):
    _, server = serve()
    for address, said in [
        ("full@example.com", "the server said: 552 5.3.4 Too large 5.3.4 Ask IT."),
        ("gone@example.com", "Nothing was sent: the server refused gone@example.com (550 No such user)."),
        ("drop@example.com", "may have been delivered"),
    ]:
        result = cli("send", "saved.pdf", "--to", address, *server)
        assert result.code == 1 and said in result.err
    assert "Nothing was sent" not in result.err


def test_names_and_addresses_as_people_write_them(cli, serve):
    mailbox, server = serve()
    written = ["J. Smith <j@example.com>", '"Müller, Zoë" <z@straße.example>', "zoë@example.com"]
    for to in (written[:2], written):
        assert cli("send", "saved.pdf", "--to", *to, "--subject", "Grüße", *server).code == 0
        message = mailbox.messages[-1]
        assert [each.display_name for each in message["To"].addresses[:2]] == ["J. Smith", "Müller, Zoë"]
        assert message["Subject"] == "Grüße"
        assert next(message.iter_attachments()).get_content() == saved_pdf()
    assert mailbox.recipients[2:] == ["j@example.com", "z@xn--strae-oqa.example", "zoë@example.com"]
    ascii_only, server = serve(enable_SMTPUTF8=False)
    assert "only ASCII before the @" in cli("send", "saved.pdf", "--to", *written, *server).err
    assert ascii_only.messages == []


def test_a_line_that_starts_with_a_dot_arrives(cli, serve):
    mailbox, server = serve()
    assert cli("send", "saved.pdf", "--to", "a@example.com", "--title", ".", *server).code == 0
    assert "." in mailbox.messages[0].get_body(["plain"]).get_content().splitlines()


def test_the_stored_pdf_goes_out_only_in_its_own_language(serve):
    attached = {}
    for language in ("en", "de"):
        reportgen.load("saved.pdf").send("a@example.com", draft="d.eml", language=language)
        draft = message_from_bytes(Path("d.eml").read_bytes(), policy=policy.default)
        attached[language] = next(draft.iter_attachments()).get_content()
    german = reportgen.load("saved.pdf", language="de").verdict
    assert attached["en"] == saved_pdf() and german[:20] in pdf_pages(attached["de"])[0]
    assert german in draft.get_body(["plain"]).get_content() and german != reportgen.load("saved.pdf").verdict


@pytest.mark.parametrize("seed", range(40))
def test_no_recipient_is_lost_or_added_where_the_header_is_folded(seed):
    generator = random.Random(seed)
    parts = ["Zoë", "Müller-Lüdenscheidt", "Ångström,", "Dr.", "Smith,", "Accounts and Billing", "李", "(Köln)"]
    names = [" ".join(generator.choices(parts, k=generator.randint(1, 7))) for _ in range(3)]
    people = mail.addresses(f'"{name}" <p{n}@example.com>' for n, name in enumerate(names))
    message = mail.compose(reportgen.evaluate(model(200)).document, b"%PDF", people, "me@example.com", None)
    received = email.message_from_bytes(message.as_bytes(), policy=email.policy.default)
    for header in (message["To"], received["To"]):
        assert [each.addr_spec for each in header.addresses] == [f"p{n}@example.com" for n in range(3)]
        assert [each.display_name.replace(" ", "") for each in header.addresses] == [n.replace(" ", "") for n in names]
