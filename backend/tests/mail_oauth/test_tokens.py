"""XOAUTH2 against real Dovecot and aiosmtpd. Only the providers' token endpoints are stand-ins."""

import asyncio
import gzip
import json
import logging
import socket
import stat
import threading
import uuid
from contextlib import ExitStack

import pytest
import requests

from leeway.db.database import Database, sqlite_url
from leeway.db.unit_of_work import Store
from leeway.domain.errors import RefusedInput
from leeway.inbox.mailbox import Mailbox
from leeway.mail_oauth.choice import password_advice, token_source
from leeway.operations.doctor import run_checks
from leeway.outbox.mail import Mail
from leeway.outbox.messages import Message
from leeway.settings import Settings
from leeway.settings.inbox import InboxPolicy
from testkit.command import leeway
from testkit.dovecot import running_dovecot
from testkit.in_process import running_desk
from testkit.inbox import mail
from testkit.loopback import HttpResponse
from testkit.machine import eventually, free_port
from testkit.mail_providers import (
    CLIENT_SECRET,
    Entra,
    GoogleAccounts,
    IssuedTokens,
    TokenMailbox,
    write_certificate,
)

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")

WORDS = {"type": "email", "purpose": "rfq", "to": "quotes@birch.example", "subject": "Quote", "body": "Hello"}
MESSAGE = Message(id="A-1", status="sending", version=1, edited=False, note=None, finished_at=None, **WORDS)
WHAT_TO_DO = {
    "secret": "client secret has expired",
    "certificate": "AADSTS7000222",
    "service account": "Domain-wide delegation",
    "consent": "leeway mail-consent",
}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """The providers' libraries know their real hosts. None may be looked up, even where an error is swallowed."""
    look_up, other_hosts = socket.getaddrinfo, []

    def on_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            other_hosts.append(host)
            raise OSError(f"{host} is not on loopback")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    monkeypatch.setenv("no_proxy", "*")
    yield
    assert other_hosts == []


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with IssuedTokens() as tokens, running_dovecot(tokens.info_url) as dovecot:
        yield tokens, dovecot, write_certificate(tmp_path_factory.mktemp("keys"))


class Account:
    """One mailbox at a provider, with the settings that reach it."""

    def __init__(self, method, servers, stack):
        tokens, self.dovecot, pem_file = servers
        self.method, self.address = method, f"{uuid.uuid4().hex}@company.example"
        endpoint = Entra if method in ("secret", "certificate") else GoogleAccounts
        self.provider = stack.enter_context(endpoint(tokens, pem_file, self.address))
        self.smtp = stack.enter_context(TokenMailbox(tokens))
        self.env = self.provider.env | self.smtp.env | self.dovecot.env(self.address)
        self.env["MAIL_ADDRESS"] = f"Purchasing <{self.address}>"
        for name in ("SMTP_FROM", "IMAP_USER", "IMAP_PASS"):
            del self.env[name]
        if method == "certificate":
            del self.env["MAIL_CLIENT_SECRET"]
            self.env["MAIL_KEY_FILE"] = pem_file
        elif method == "service account":
            self.provider.write_service_account_key()
        elif method == "consent":
            self.provider.write_consent()

    def settings(self, **env):
        return Settings(**{name.lower(): value for name, value in (self.env | env).items()})

    def faults(self, **env):
        checks = run_checks(self.settings(**env), None).checks
        return {check.service: check.detail for check in checks if check.state == "fault"}


@pytest.fixture
def account(request, servers, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(servers[2]))
    with ExitStack() as stack:
        yield Account(request.param, servers, stack)


def by(*methods):
    return pytest.mark.parametrize("account", methods, indirect=True)


def send(channel):
    return asyncio.run(channel.send(MESSAGE))


@by(*WHAT_TO_DO)
@pytest.mark.long
def test_a_revoked_grant_says_what_to_do_and_loses_no_mail_in_or_out(account, tmp_path, clock, caplog):
    caplog.set_level(logging.INFO)
    database, fetched = Database(sqlite_url(tmp_path / "test.db")), []
    database.migrate()
    inbox = Mailbox(account.settings(), InboxPolicy(), Store(database, clock), fetched.append)
    channel = Mail.set_up(account.settings())

    def exchange_mail():
        account.dovecot.deliver(account.address, bytes(mail()))
        inbox.poll()
        return send(channel), inbox.cursor().fault

    for _ in range(2):
        result, fault = exchange_mail()
        assert (result.status, fault) == ("sent", None)
    assert (len(fetched), len(account.provider.issued)) == (2, 2), "one token for each direction, used twice"
    assert account.smtp.messages[0]["From"] == f"Purchasing <{account.address}>"

    account.provider.revoke()
    refused, refused_fault = exchange_mail()
    assert "535" in refused.note
    assert "refused the token" in refused_fault
    result, fault = exchange_mail()
    assert WHAT_TO_DO[account.method] in result.note
    assert fault == result.note
    for waiting in (refused, result):
        assert (waiting.status, waiting.retry_after_seconds, waiting.pauses_channel) == ("failed", 60, True)

    account.provider.restore()
    result, fault = exchange_mail()
    assert (result.status, fault, len(fetched), len(account.smtp.messages)) == ("sent", None, 5, 3)
    own_log = [record.getMessage() for record in caplog.records if record.name != "mail.log"]  # That is aiosmtpd's.
    assert not any(secret in f"{own_log} {refused.note}" for secret in ("access-", "refresh-", "dXNlcj", CLIENT_SECRET))
    database.close()


@by("secret", "service account", "consent")
def test_a_token_is_renewed_before_it_runs_out(account):
    account.provider.lifetime_seconds = 120
    channel = Mail.set_up(account.settings())
    assert send(channel).status == "sent"
    account.provider.end_access_tokens()
    assert (send(channel).status, len(account.provider.issued)) == ("sent", 2)


@by("secret", "consent")
@pytest.mark.parametrize(
    "outage", [HttpResponse(502, "<html>Bad gateway"), HttpResponse(200, "<html>Sign in to Wi-Fi")]
)
def test_mail_waits_while_the_token_endpoint_is_out(account, outage):
    account.provider.lifetime_seconds = 120
    running = Mail.set_up(account.settings())
    assert send(running).status == "sent"
    account.provider.outage = outage
    for result in (send(running), send(Mail.set_up(account.settings()))):
        assert (result.status, result.retry_after_seconds) == ("failed", 60)
        assert "firewall" in result.note


@pytest.mark.long
@by("secret")
def test_the_doctor_names_the_setting_to_put_right_and_sends_nothing(account, tmp_path):
    assert account.faults() == {}
    by_certificate = {"MAIL_CLIENT_SECRET": None, "MAIL_KEY_FILE": write_certificate(tmp_path)}
    (tmp_path / "empty.pem").touch()
    mistakes = [
        ({"MAIL_CLIENT_SECRET": "its-id-not-its-value"}, "MAIL_CLIENT_SECRET to its Value"),
        ({"MAIL_CLIENT_ID": "another"}, "Check MAIL_CLIENT_ID"),
        ({"MAIL_TENANT_ID": "another"}, "Set MAIL_TENANT_ID"),
        ({"MAIL_TENANT_ID": None}, "also set MAIL_TENANT_ID"),
        ({"MAIL_ADDRESS": "director@company.example"}, "FullAccess"),
        ({"MAIL_LOGIN_URL": f"https://127.0.0.1:{free_port()}"}, "firewall"),
        (by_certificate, "not registered"),
        (by_certificate | {"MAIL_KEY_FILE": tmp_path / "empty.pem"}, "a certificate and its private key"),
        (by_certificate | {"MAIL_KEY_FILE": tmp_path / "none.pem"}, "cannot be read"),
    ]
    for env, advice in mistakes:
        faults = account.faults(**env)
        assert [service for service, detail in faults.items() if advice in detail] == ["SMTP", "IMAP"], faults
    assert account.smtp.messages == []


@by("consent")
@pytest.mark.parametrize("content", ["", "[]", '{"installed": {}}', '{"type": "service_account"}'])
def test_another_file_is_not_taken_for_a_google_key(account, content):
    account.provider.key_file.write_text(content)
    assert "must be a service account's JSON key" in send(Mail.set_up(account.settings())).note


@by("consent")
def test_consent_replaces_the_key_file_only_when_the_mailboxs_own_user_gives_it(account, tmp_path, monkeypatch):
    google, client_file = account.provider, tmp_path / "client.json"
    client_file.write_text(json.dumps({"installed": google.client | {"auth_uri": f"{google.url}/auth"}}))
    for name, value in account.env.items():
        monkeypatch.setenv(name, str(value))

    def open_link(prompt):
        threading.Thread(target=requests.get, args=(prompt.split()[-1],), daemon=True).start()

    def consent():
        return leeway("mail-consent", client_file, "--port", free_port())

    monkeypatch.setattr("google_auth_oauthlib.flow.print", open_link, raising=False)
    before = google.key_file.read_text()
    google.user_consents = False
    assert "No consent was given" in consent().err
    google.user_consents, google.mailbox = True, "director@company.example"
    assert "the user who gave the consent" in consent().err
    assert google.key_file.read_text() == before

    google.revoke()
    google.mailbox = account.address
    run = consent()
    assert (run.code, "refresh-" in run.out + run.err, account.faults()) == (0, False, {})
    assert stat.S_IMODE(google.key_file.stat().st_mode) == 0o600


@by("consent")
def test_the_desk_shows_a_revoked_grant_and_keeps_its_tokens_to_itself(account, folder, clock, tmp_path):
    with running_desk(folder, clock, account.env) as desk:
        assert desk.post("/connections/check")["healthy"]
        case = desk.only_case()
        mails = [action for action in case["actions"] if action["type"] == "email"]
        desk.execute(case, mails)
        eventually(lambda: len(account.smtp.messages) == len(mails) > 0)
        account.provider.revoke()
        desk.context.inbox.mailbox.poll()
        report, today = desk.post("/connections/check"), desk.get("/today")
    assert [check["service"] for check in report["checks"] if "mail-consent" in check["detail"]] == ["SMTP", "IMAP"]
    assert any("mail-consent" in trouble["text"] for trouble in today["troubles"])
    assert leeway("backup", tmp_path / "desk.db.gz").code == 0
    shown = f"{report} {today}".encode() + gzip.decompress((tmp_path / "desk.db.gz").read_bytes())
    refresh_token = json.loads(account.provider.key_file.read_text())["refresh_token"]
    assert not any(secret.encode() in shown for secret in (refresh_token, CLIENT_SECRET, *account.provider.issued))


GOOGLE = {"mail_provider": "google", "mail_address": "buying@company.example", "mail_key_file": "key.json"}


def test_the_provider_and_address_are_all_that_the_servers_need():
    settings = Settings(**GOOGLE)
    assert (settings.smtp_server, settings.imap_server) == ("smtp.gmail.com", "imap.gmail.com")
    assert settings.smtp_user == settings.imap_user == "buying@company.example"
    assert Settings(**GOOGLE, mail_use="send").imap_server is None


def test_a_token_goes_only_to_its_provider_and_only_encrypted():
    """These only read settings. Nothing connects."""
    for mistake in ({"smtp_server": "relay.example"}, {"smtp_server": "gmail.com.example"}, {"smtp_security": "none"}):
        with pytest.raises(RefusedInput, match="token"):
            token_source(Settings(**GOOGLE, **mistake), "smtp")
    assert token_source(Settings(**GOOGLE, smtp_server="relay.example", smtp_pass="its own"), "smtp") is None
    assert token_source(Settings(**GOOGLE, smtp_pass="left over"), "smtp")
    assert "MAIL_PROVIDER=microsoft" in password_advice(Settings(imap_server="outlook.office365.com"), "imap")
