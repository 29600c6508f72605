"""Against a real SMTP server on loopback."""

import socket
import ssl
from email import message_from_bytes, policy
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
from tests.gallery import model
from tests.support import page_text

PASSWORD = "correct horse"


class Mailbox:
    def __init__(self):
        self.messages, self.recipients, self.logins = [], [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients += envelope.rcpt_tos
        return "250 OK"

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login.password)
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)


@pytest.fixture
def serve(monkeypatch):
    authority, controllers = trustme.CA(), []
    authority.cert_pem.write_to_path("ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(Path("ca.pem").resolve()))
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", PASSWORD)
    reportgen.evaluate(model(200), sections="verdict", title="Churn\r\nBcc: x@example.com").save("saved.json")

    def start(security="starttls", name="127.0.0.1"):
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
            Controller(mailbox, "127.0.0.1", port, authenticator=mailbox.authenticate, **secured[security])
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
        stored = ["--archive", "store", "--model", "tumour", "--model-version", version]
        codes.append(cli("report", f"{version}.csv", "--require", "auc>=0.9", *stored).code)
    assert codes == [3, 3, 0]
    assert cli("history", "store/tumour", "-o", "history.html").code == 0
    history = page_text(Path("history.html").read_text())
    assert "The latest version is 3: usable" in history and "the same ids" in history and history.count("missed:") == 2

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
    result = cli("send", "saved.json", "--to", "a@example.com", "gone@example.com", *server, "--smtp-security", "tls")
    assert result.code == 1 and "gone@example.com (550 No such user)" in result.err
    assert mailbox.recipients == ["a@example.com"]


def test_the_password_is_never_sent_unprotected(cli, serve):
    plain, server = serve("none")
    assert cli("send", "saved.json", "--to", "a@example.com", *server).code == 1
    assert (
        "never sent unencrypted"
        in cli("send", "saved.json", "--to", "a@example.com", *server, "--smtp-security", "none").err
    )
    impostor, server = serve(name="other.example.com")
    assert "certificate is not trusted" in cli("send", "saved.json", "--to", "a@example.com", *server).err
    assert plain.logins == impostor.logins == plain.messages == impostor.messages == []


def test_a_wrong_password_is_named_but_not_shown(cli, serve, monkeypatch):
    _, server = serve()
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", "hunter2")
    result = cli("send", "saved.json", "--to", "a@example.com", *server)
    assert "login was refused" in result.err and "hunter2" not in result.err


def test_a_silent_server_times_out(cli, serve):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = ["--smtp-host", "127.0.0.1", "--smtp-port", silent.getsockname()[1], "--smtp-timeout", "0.2"]
        result = cli("send", "saved.json", "--to", "a@example.com", "--from", "ml@example.com", *server)
    assert result.code == 1 and "in time" in result.err


def test_no_header_can_be_injected(cli, serve):
    for subject in ([], ["--subject", "=?utf-8?q?x=0D=0ABcc:_x@example.com?="]):
        assert cli("send", "saved.json", "--to", "a@example.com", "--draft", "d.eml", *subject).code == 0
        draft = message_from_bytes(Path("d.eml").read_bytes(), policy=policy.default)
        assert "Bcc" not in draft and "\n" not in draft["Subject"] and len(list(draft.iter_attachments())) == 1
    for address in ("a@example.com\nBcc: x@example.com", "nobody", "a@", "=?utf-8?q?a=0Ab?= <a@example.com>"):
        assert cli("send", "saved.json", "--to", address, "--draft", "e.eml").code == 2
