"""How the alerts of `watch` reach people: through Apprise, and in a file that keeps them."""

import csv
import email.policy
import io
import json
import logging
import socket
import ssl
import sys

import pytest
import robotsfile
import trustme
from aiosmtpd.controller import Controller
from apprise.plugins.slack import NotifySlack
from loopback import RULES, Answer, Server, _Handler
from robotsfile.cli.watch import _urls_in_environment
from robotsfile.jobs.watch import notify

TOKEN = "hunter2token"
SECRET = f"{RULES}Disallow: /secret\n"
SHUT = "User-agent: *\nDisallow: /\n"
MARKUP = "<!channel> <@U1> <at>Ann</at> @everyone [a](http://127.0.0.1/) <b>"


class _HookHandler(_Handler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        statuses = self.server.statuses
        status = statuses.pop(0) if statuses else 200
        if status == 200:
            self.server.messages.append(message)
        self.send_response(status)
        self.send_header("Location", "/login")
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")


class Hook(Server):
    """Accepts JSON, once it has answered with each of the `statuses`."""

    def __init__(self, statuses, tls):
        self.statuses, self.messages = list(statuses), []
        super().__init__({"/login": "Sign in"}, tls)
        self.RequestHandlerClass = _HookHandler
        self.address = f"json://me:{TOKEN}@127.0.0.1:{self.server_port}/{TOKEN}"

    @property
    def text(self):
        return "\n".join(message["message"] for message in self.messages)


@pytest.fixture
def hook(no_dns):
    hooks = []

    def start(*statuses, tls=None):
        hooks.append(Hook(statuses, tls))
        return hooks[-1]

    yield start
    for one in hooks:
        one.stop()


@pytest.fixture
def watch(tmp_path):
    return lambda sites, *urls: robotsfile.watch(sites, tmp_path / "robots.db", notify=urls)


@pytest.fixture
def marked_up(serve, tmp_path):
    """A list of one closed site, whose client has markup for a name."""
    (tmp_path / "sites.csv").write_text(f"URL,Client\n{serve({'/robots.txt': SHUT}).url},{MARKUP}")
    return robotsfile.read_urls(tmp_path / "sites.csv")


def test_an_alert_is_sent_once_with_its_lines_and_nothing_else_is(serve, hook, watch):
    site, to = serve({"/robots.txt": [RULES, SECRET]}), hook()
    assert [len(watch(site.url, to.address)) for _ in range(3)] == [0, 1, 0]
    (message,) = to.messages
    assert message["title"] == f"robots.txt warning: 1 alert for {site.url}"
    assert message["type"] == "warning"
    assert "\nSince 20" in to.text and to.text.endswith("line 3 added: Disallow: /secret")


@pytest.mark.parametrize("status", [500, 429, 302])
def test_only_the_recipient_that_failed_gets_an_alert_again(serve, hook, watch, status):
    site, good, bad = serve({"/robots.txt": SHUT}), hook(), hook(status)
    with pytest.warns(UserWarning, match=f"notify URL 1 .JSON.: it answered HTTP {status}"):
        first = watch(site.url, bad.address, good.address)
    assert (first.complete, len(good.messages), len(bad.messages)) == (False, 1, 0)
    second, third = (watch(site.url, good.address, bad.address) for _ in range(2))
    assert (second.to_dicts(), second.complete, len(third)) == (first.to_dicts(), True, 0)
    assert len(good.messages) == 1 and good.messages == bad.messages


@pytest.mark.filterwarnings("ignore:1 alert could not")
def test_an_alert_waits_for_a_corrected_url_but_goes_to_no_other_list(serve, hook, watch):
    site, other, to = serve({"/robots.txt": [RULES, SECRET, RULES]}), serve(), hook()
    watch(site.url)
    watch(site.url, hook(404).address)
    assert (len(watch(other.url, to.address)), to.messages) == (0, [])
    assert watch(site.url, to.address)["kind"] == ["urls-blocked", "urls-opened"]
    assert "added: Disallow: /secret" in to.text and "removed: Disallow: /secret" in to.text


def test_a_crash_between_recipients_loses_and_repeats_nothing(serve, hook, watch, monkeypatch):
    site, first, second = serve({"/robots.txt": SHUT}), hook(), hook()
    send = notify.Recipient._send

    def die_at_the_second(recipient, *message):
        if first.messages:
            raise KeyboardInterrupt
        send(recipient, *message)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(notify.Recipient, "_send", die_at_the_second)
        watch(site.url, first.address, second.address)
    assert len(watch(site.url, first.address, second.address)) == 1
    assert (len(first.messages), len(second.messages)) == (1, 1)


@pytest.mark.filterwarnings("ignore:.*could not be delivered")
def test_many_alerts_are_split_between_messages_and_none_is_cut(serve, hook, watch, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 1_000)
    rules = "".join(f"Disallow: /{number}{'x' * 150}y\n" for number in range(12))
    urls = [serve({"/robots.txt": [RULES, SECRET]}).url for _ in range(8)]
    urls.append(serve({"/robots.txt": [RULES, RULES + rules]}).url)
    to = hook(200, 503)
    for _ in range(3):
        watch(urls, f"{to.address}?overflow=truncate")
    assert max(len(message["message"]) for message in to.messages) <= 1_000
    assert [to.text.count(f"{url}: ") for url in urls] == [1] * 9
    assert all(f"line {number} added" in to.text for number in range(3, 15))


def assert_is_only_text(text):
    for markup in ("<!channel", "<@U1", "<at>", "@everyone", "](", "<b>"):
        assert markup not in text
    assert "channel" in text and "Disallow" in text


def test_markup_reaches_a_webhook_as_text(hook, watch, marked_up):
    to = hook()
    watch(marked_up, to.address)
    assert_is_only_text(to.text)
    title = to.messages[0]["title"]
    assert title.startswith("robots.txt error: 1 alert for <\u200b!channel>") and "<@" not in title
    assert "take that rule out now" in to.text
    assert f"Client: {MARKUP}" in to.text.replace("\u200b", "")


def test_slack(hook, watch, marked_up, monkeypatch):
    to = hook()
    monkeypatch.setattr(NotifySlack, "webhook_url", to.url)
    assert watch(marked_up, f"slack://T1/B2/{TOKEN}").complete
    (message,) = to.messages
    assert message["mrkdwn"] is False
    assert_is_only_text(message["attachments"][0]["text"])


def test_teams(hook, watch, marked_up, monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    to = hook(tls=tls)
    assert watch(marked_up, f"workflows://127.0.0.1:{to.server_port}/flow/{TOKEN}").complete
    card = to.messages[0]["attachments"][0]["content"]
    assert "entities" not in card["msteams"]
    assert_is_only_text(card["body"][-1]["text"])


class Mailbox:
    def __init__(self):
        self.answers, self.mails = ["451 Try later", "250 OK"], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.answers.pop(0)


@pytest.fixture
def box():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box = Mailbox()
    server = Controller(box, "127.0.0.1", port)
    server.start()
    box.url = f"mailto://127.0.0.1:{port}?from=watch@agency.example&to=team@agency.example"
    yield box
    server.stop()


@pytest.mark.parametrize("more", [",gone@agency.example", "&cc=gone@agency.example"])
def test_a_refused_address_is_named_as_the_cause(watch, marked_up, box, more):
    box.answers = ["250 OK"]
    with pytest.warns(UserWarning, match="refused one of its addresses"):
        (note,) = watch(marked_up, box.url + more).notes
    assert "give each address a URL of its own" in note.advice and "gone@" not in note


def test_mail_is_plain_text_and_is_tried_again(watch, marked_up, box):
    with pytest.warns(UserWarning, match="could not be delivered"):
        watch(marked_up, box.url)
    assert [len(watch(marked_up, box.url)) for _ in range(2)] == [1, 0]
    _, mail = box.mails
    assert mail.get_content_type() == "text/plain" and "1 alert for" in mail["Subject"]
    assert_is_only_text(mail.get_content())


@pytest.mark.filterwarnings("ignore:1 alert could not")
def test_the_url_is_in_no_log_result_or_store(serve, hook, watch, caplog, tmp_path):
    caplog.set_level(1)
    changes = watch(serve({"/robots.txt": SHUT}).url, hook().address, hook(401).address)
    with pytest.raises(ValueError, match="notify URL 1 cannot be read") as error:
        watch("127.0.0.1", f"slak://{TOKEN}")
    stream = io.StringIO()
    changes.write(stream, "json")
    assert TOKEN not in caplog.text + stream.getvalue() + changes.to_html() + str(error.value)
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.iterdir())
    logging.getLogger("apprise").warning("The program's own use of Apprise")
    assert "own use" in caplog.text


def test_the_command_takes_urls_from_the_environment_and_fails_aloud(serve, hook, cli):
    site, good, bad = serve({"/robots.txt": SHUT}), hook(), hook(500)
    env = {"ROBOTSFILE_NOTIFY": f"{good.address}\n{bad.address}"}
    runs = [cli("watch", site.url, "--store", "robots.db", env=env) for _ in range(3)]
    assert [(run.returncode, bool(run.out)) for run in runs] == [(2, True), (1, True), (0, False)]
    assert "could not be delivered to notify URL 2 (JSON): it answered HTTP 500" in runs[0].err
    assert TOKEN not in runs[0].out + runs[0].err
    assert (len(good.messages), len(bad.messages)) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["--notify", f"slack://{TOKEN}"], {}, "notify URL 1 cannot be read by Apprise"),
        (["--notify", f"http://127.0.0.1:1/{TOKEN}"], {}, "write jsons://"),
        (["--notify", ""], {}, "notify URL 1 is empty"),
        ([], {"ROBOTSFILE_NOTIFY": " "}, "ROBOTSFILE_NOTIFY is set but empty"),
        ([f"slack://{TOKEN}/{TOKEN}"], {}, "and not with slack://"),
    ],
)
def test_a_bad_url_is_named_by_its_place_alone(serve, cli, arguments, env, cause):
    result = cli("watch", serve().url, "--store", "robots.db", *arguments, env=env)
    assert (result.returncode, cause in result.err) == (2, True)
    assert TOKEN not in result.out + result.err


def test_without_the_extra_it_says_what_to_install(watch, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[notify\] extra"):
        watch("127.0.0.1", "json://127.0.0.1")


@pytest.mark.parametrize("name", ["alerts.txt", "alerts.html", "alerts.csv", "alerts.json"])
def test_a_file_keeps_its_alerts_until_it_is_deleted(serve, cli, tmp_path, name):
    blog = f"{SECRET}Disallow: /blog\n"
    site, path = serve({"/robots.txt": [RULES, SECRET, SECRET, blog]}), tmp_path / name

    def run():
        result = cli("watch", site.url, "--store", "robots.db", "-o", name)
        text = path.read_text()
        return result.returncode, "/secret" in text, "/blog" in text

    assert [run() for _ in range(4)] == [
        (0, False, False),
        (1, True, False),
        (0, True, False),
        (1, True, True),
    ]
    if name.endswith("json"):
        assert [row["is_new"] for row in json.loads(path.read_text())["rows"]] == [True, False]
    elif name.endswith("csv"):
        assert len(list(csv.DictReader(io.StringIO(path.read_text())))) == 2
    else:
        assert "From earlier runs" in path.read_text()
    path.unlink()
    assert run() == (0, False, False)
    assert [one.name for one in tmp_path.glob("alerts*")] == [name]


def test_a_file_that_the_store_does_not_know_is_kept_under_its_date(serve, cli, tmp_path):
    site = serve({"/robots.txt": RULES})
    for text in ("An alert of an older release", "Somebody's remarks"):
        (tmp_path / "alerts.txt").write_text(text)
        result = cli("watch", site.url, "--store", "robots.db", "-o", "alerts.txt")
        assert result.returncode == 0 and "is kept as alerts.20" in result.err
    kept = {path.read_text() for path in tmp_path.glob("alerts.20*.txt")}
    assert kept == {"An alert of an older release", "Somebody's remarks"}


def test_an_alert_that_comes_again_is_in_the_file_once(serve, hook, cli, tmp_path):
    site, to = serve({"/robots.txt": SHUT}), hook(500)
    command = ["watch", site.url, "--store", "robots.db", "--notify", to.address, "-o"]
    assert (cli(*command, "missing/alerts.json").returncode, site.hits) == (2, [])
    assert [cli(*command, "alerts.json").returncode for _ in range(3)] == [2, 1, 0]
    assert len(json.loads((tmp_path / "alerts.json").read_text())["rows"]) == 1


@pytest.mark.parametrize("separator", [",", ", ", ";", " ", " | ", "\n"])
def test_urls_in_one_value_each_go_to_their_own_server(serve, hook, watch, separator):
    first, second = hook(), hook()
    watch(serve({"/robots.txt": SHUT}).url, first.address + separator + second.address)
    assert (len(first.messages), len(second.messages)) == (1, 1)


def test_the_variable_may_have_commas_between_its_urls(monkeypatch):
    monkeypatch.setenv("ROBOTSFILE_NOTIFY", "json://127.0.0.1/a, json://127.0.0.1/b,json://[::1]")
    assert _urls_in_environment() == ["json://127.0.0.1/a", "json://127.0.0.1/b", "json://[::1]"]


@pytest.mark.parametrize("separator", ["", "&", "+", ":", "/", "','", "?a="])
def test_a_url_that_holds_another_is_refused(separator):
    with pytest.raises(ValueError, match="notify URL 1 holds a second URL") as error:
        notify.recipients(f"json://127.0.0.1/one{separator}json://127.0.0.1/{TOKEN}")
    assert TOKEN not in str(error.value)


@pytest.mark.parametrize(
    "url",
    [
        "mailto://127.0.0.1?from=a@agency.example&to=b@agency.example,c@agency.example",
        "json://127.0.0.1/a,b?:link=http://127.0.0.1/",
    ],
)
def test_a_url_may_hold_commas_and_links(url):
    assert len(notify.recipients(url)) == 1


def test_a_run_without_recipients_leaves_an_undelivered_alert_waiting(serve, hook, cli):
    site, to = serve({"/robots.txt": SHUT}), hook(500)
    command = ["watch", site.url, "--store", "robots.db"]
    assert cli(*command, "--notify", to.address).returncode == 2
    for look in (cli(*command), cli(*command, "-f", "json")):
        assert (look.returncode, "blocks Google" in look.out) == (0, False)
        assert "keeps 1 alert that an earlier run could not deliver" in look.err
    assert (cli(*command, "--notify", to.address).returncode, len(to.messages)) == (1, 1)
    assert cli(*command).err == ""


@pytest.mark.filterwarnings("ignore:.*could not be delivered")
@pytest.mark.parametrize("fault", [SHUT, Answer(404), Answer(503), "<!doctype html><p>Hi"])
def test_late_alerts_are_in_time_order_and_say_what_has_ended(
    serve, hook, watch, monkeypatch, fault
):
    monkeypatch.setattr("robotsfile.jobs.watch.run.RETRY_WAITS", ())
    site, to = serve({"/robots.txt": [RULES, SECRET, fault, fault, SECRET]}), hook(500, 500, 500)
    *_, during, after = (watch(site.url, to.address) for _ in range(5))
    assert "has since ended" not in during[0].change and "has since ended" in after[0].change
    blocked, failed, back = to.text.split("\n\n")
    assert blocked.startswith("Warning: ") and back.startswith("Info: ")
    assert failed.startswith(f"Error: {site.url}: this has since ended. The alert was: ")
    assert to.messages[0]["type"] == "failure"


def test_a_page_keeps_earlier_alerts_in_order_and_with_their_lines(serve, cli, tmp_path):
    site = serve({"/robots.txt": [RULES, SHUT, RULES, Answer(404)]})
    for _ in range(5):
        cli("watch", site.url, "--store", "robots.db", "-o", "alerts.html")
    page = (tmp_path / "alerts.html").read_text()
    parts = ["has since ended", "<code>Disallow: /<", "no longer shuts out", "the file is gone"]
    assert sorted(parts, key=page.index) == parts and page.count("has since ended") == 1
    assert "Nothing new, but this file holds 3 earlier alerts, with 1 error." in page
    assert "put the file back" in page and page.count("The advice was: Unless the site") == 1
    assert page.count(" Error</span>") == 1 == page.count(" Ended</span>")
    assert "rf-marked rf-good" in page and "rf-marked rf-bad" in page


def test_a_page_marks_each_fault_that_is_over_even_if_it_has_come_back(serve, cli, tmp_path):
    site = serve({"/robots.txt": [RULES, Answer(404), RULES, Answer(404)]})
    (tmp_path / "expect.csv").write_text("Googlebot,/private*,blocked\n")
    command = ["watch", site.url, "--store", "robots.db", "--expect", "expect.csv", "-o", "a.html"]
    pages = []
    for _ in range(4):
        cli(*command)
        pages.append((tmp_path / "a.html").read_text())
    badges = [(page.count(" Error</span>"), page.count(" Ended</span>")) for page in pages]
    assert badges == [(0, 0), (2, 0), (0, 2), (2, 2)]
    assert "2 changes on 1 site" in pages[2] and "i 2 changes" not in pages[2]


def test_a_page_marks_flapping_as_over_once_the_site_has_settled(serve, cli, tmp_path):
    site = serve({"/robots.txt": [RULES, Answer(404)] * 3 + [RULES]})
    for _ in range(11):
        cli("watch", site.url, "--store", "robots.db", "-o", "a.html")
    page = (tmp_path / "a.html").read_text()
    assert "The alert was: robots.txt keeps switching" in page and " Error</span>" not in page
