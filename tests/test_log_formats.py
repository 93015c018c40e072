"""The layouts, fields and compression of access logs."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import time
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import pytest
import web_servers
from robotsfile import RobotsFile, check_logs

ROBOTS = RobotsFile("User-agent: GPTBot\nDisallow: /*?q=\nDisallow: /café", "shop.example")
BOT = "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://o.ai)"
URL, LOCAL, ISO = "/find?q=1", "02/Jan/2026:05:04:00 +0200", "2026-01-02T03:04:00Z"
MOMENT = datetime(2026, 1, 2, 3, 4, tzinfo=UTC)
LINE = f'192.0.2.1 - - [{LOCAL}] "GET {URL} HTTP/1.1" 403 5 "-" "{BOT}"'
RECORD = {"time": ISO, "url": URL, "status": 403, "user_agent": BOT}
PLUSSED = BOT.replace(" ", "+")
IIS = "#Fields: date time cs-uri-stem cs-uri-query cs(User-Agent) cs(Cookie) cs-host sc-status\n"
IIS_ROW = f"2026-01-02 03:04:00 /find q=1 {PLUSSED} - shop.example 403\n"
DRAIN = {"deploymentId": "d", "source": "lambda", "host": "a.vercel.app", "path": "/[slug]"}
PROXY = {"host": "shop.example", "path": URL, "userAgent": [BOT], "statusCode": 403}
PROXY["timestamp"] = 1_767_323_040_000
AZURE = {"requestUri": f"https://shop.example:443{URL}", "userAgent": BOT, "httpStatusCode": "403"}
CLOUDFRONT = {"date": "2026-01-02", "time": "03:04:00", "sc-status": "403"}
CLOUDFRONT |= {"cs-uri-stem": "/find", "cs-uri-query": "q=1", "cs(Host)": "d1.cloudfront.net"}

KNOWN = {
    "main": f'{LINE} "198.51.100.1, 198.51.100.2"',
    "more fields": LINE.replace(" 5 ", " 5 0.003 ") + ' rt=0.1 "x"',
    "addresses": f"198.51.100.1, {LINE}",
    "a site and addresses": f"shop.example:443 198.51.100.1, {LINE}",
    "ident and user": LINE.replace("- -", "me Jo Smith"),
    "no user name": LINE.replace("- -", '- ""'),
    "more after the time": LINE.replace('] "', '] TLSv1.3 "').replace('" "', '"  "'),
    "alb": f'h2 {ISO} app/lb/50 2001:db8::1:2817 - -1 -1 -1 403 - 34 366 "GET https://shop.example:443{URL} HTTP/2.0" "{BOT}" - - arn "Root=1"',  # noqa: E501
    "proxy manager": f'[{LOCAL}] - 502, 403 403 - GET https shop.example "{URL}" [Client ::1] [Length 5] [Gzip -] [Sent-to app] "{BOT}" "-"',  # noqa: E501
    "docker": json.dumps({"log": f"{LINE}\n", "stream": "stdout", "time": "2020-01-01T00:00:00Z"}),
    "json in docker": json.dumps({"log": json.dumps(RECORD) + "\n"}),
    "compose": f"web-1  | {ISO} {LINE}",
    "timestamps": f"{ISO} {LINE}",
    "kubectl": f"[pod/web/nginx] {LINE}",
    "cri": f"{ISO} stdout F {json.dumps(RECORD)}",
    "syslog": f"<190>Jan  2 03:04:05 web nginx[7]: {LINE}",
    "rsyslog": f"{ISO} web nginx: {json.dumps(RECORD)}",
    "rfc 5424": f"<190>1 {ISO} web nginx 7 - - {json.dumps(RECORD)}",
    "array": json.dumps([RECORD]),
    "pretty array": json.dumps([RECORD | {"note": '"]}\\'}], indent=2),
    "pretty object": json.dumps(RECORD, indent=2),
    "front door": json.dumps({"records": [{"time": ISO, "properties": AZURE}]}),
    "vercel": json.dumps(DRAIN | {"proxy": PROXY}),
    "cloudfront json": json.dumps(CLOUDFRONT | {"cs(User-Agent)": quote(BOT)}),
    "iis": IIS + IIS_ROW,
    "iis cookie": IIS + IIS_ROW.replace(" - ", ' a="b c";+d=e '),
    "iis lone quote": IIS + IIS_ROW.replace(" - ", ' "a '),
    "urls that agree": json.dumps({"path": "/find"} | RECORD),
    "nginx's rewritten uri": json.dumps(
        {"uri": "/index.php", "request_uri": URL, "time": ISO, "status": 403, "ua": BOT}
    ),
    "a header named url": json.dumps({"headers": {"Url": "/", "Status": "200"}} | RECORD),
}
GIVEN = {
    "$time_local $status $request_uri $http_user_agent": f"{LOCAL} 403 {URL} {BOT}",
    "${msec}|$status|$host$uri$is_args$args|$http_user_agent|$pid": (
        f"1767323040.1|403|shop.example{URL}|{BOT}|7"
    ),
    '"$request" "$http_user_agent" $status $msec': f'"GET {URL} HTTP/1.1" "{BOT}" 403 {ISO}',
    r"%{%d.%m.%Y %T}t\t%>s\t%U%q\t%{User-agent}i": f"02.01.2026 03:04:00\t403\t{URL}\t{BOT}",
    r'"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"" mine': f"web-1  | {LINE}",
    '{"a": {"b": "$request_uri"}, "c": "$http_user_agent", "d": $status, "e": "$time_local"}': (
        json.dumps({"url": "/", "e": LOCAL, "d": 403, "c": BOT, "a": {"b": URL}})
    ),
    '{"Page": "$request_uri", "Who": "$http_user_agent", "Code": "$status", "At": "$msec"}': (
        f'url,Page,Who,Code,At\n/,{URL},"{BOT}",403,{ISO}'
    ),
}


@pytest.fixture
def read(tmp_path):
    def check(content, log_format=None):
        path = tmp_path / "access.log"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return check_logs(path, ROBOTS, log_format=log_format)

    return check


def counts(visits):
    assert visits.complete, visits.notes
    return [(row.crawler, row.requests, row.blocked, row.refused) for row in visits]


def note(visits, code):
    return next(note for note in visits.notes if note.code == code)


@pytest.mark.parametrize(
    ("content", "log_format"),
    [pytest.param(content, None, id=name) for name, content in KNOWN.items()]
    + [pytest.param(content, given, id=given) for given, content in GIVEN.items()],
)
def test_every_layout_gives_the_same_request_however_it_was_saved(read, content, log_format):
    twice = f"{content}\n\n{content}\n"
    for saved in (twice, "\ufeff" + twice.replace("\n", "\r\n"), twice.encode("utf-16")):
        visits = read(saved, log_format)
        assert counts(visits) == [("GPTBot", 2, 2, 2)]
        assert visits[0].first_seen == MOMENT


@pytest.mark.parametrize(
    ("log_format", "why"),
    [
        ("$remote_addr $request", "no user agent, such as \\$http_user_agent"),
        ('%h "%{User-Agent}i"', "no URL, such as %r"),
        ("$http_user_agent $request_uri", "cannot be told from \\$request_uri"),
        ('$request_uri$pid "$http_user_agent"', "cannot be told from \\$pid"),
        ("combined", "not its name"),
        ("log_format a '$request", "not closed"),
        ("log_format a escape=xml '$request';", "escape="),
        ("%r %{User-Agent", "not finished"),
    ],
)
def test_a_format_that_cannot_be_used_says_why(read, log_format, why):
    with pytest.raises(ValueError, match=why):
        read(LINE, log_format)


def test_a_separator_in_a_value_is_not_misread(read):
    visits = read(f"{URL}|{BOT}\n/a|b?q=1|{BOT}\n", "$request_uri|$http_user_agent")
    assert "line 2, where we expected the end of the line" in note(visits, "unreadable-line")


@pytest.mark.parametrize(
    ("good", "bad", "expected"),
    [
        (LINE, f'::1 - hunter2 [{LOCAL}] "GET /?hunter2 HTTP/1.1" hunter2', "$status and then"),
        (LINE, "Cookie: hunter2", "a request in a known layout"),
        (LINE, LINE + LINE, "the end of the line"),
        (LINE, LINE[:-9] + LINE, "the end of the line"),
        (json.dumps(RECORD), '{"hunter2": "hunter2', "one whole JSON object"),
        (json.dumps({"hunter2": RECORD}), '{"hunter2": 1}', "a field with a known name"),
        ("url,ua\n/a,bot", "hunter2,hunter2,hunter2", "the heading's 2 columns"),
    ],
)
def test_an_unreadable_line_is_described_and_never_shown(read, good, bad, expected):
    visits = read(f"{good}\n{bad}\n")
    assert not visits.complete and f"we expected {expected}" in note(visits, "unreadable-line")
    with pytest.raises(ValueError, match="no line could be read") as refusal:
        read(bad)
    assert "hunter" not in f"{visits.notes} {visits!r} {refusal.value}"


def test_a_drain_counts_each_request_once(read):
    requests = [DRAIN | {"requestId": str(number), "proxy": PROXY} for number in range(3_000)]
    build = {"deploymentId": "d", "source": "build", "message": "Done"}
    refresh = DRAIN | {"requestId": "r", "proxy": PROXY | {"statusCode": -1}}
    visits = read("\n".join(map(json.dumps, [build, *requests, refresh, *requests])))
    assert counts(visits) == [("GPTBot", 3_000, 3_000, 3_000)]
    assert "3,002 records" in note(visits, "other-records")
    assert "Vercel drain (URL: proxy.path; user agent: proxy.userAgent;" in note(visits, "fields")


def test_two_urls_that_disagree_are_not_guessed_at(read):
    agreeing, torn = (json.dumps(RECORD | {"path": path}) for path in ("/find", "/other"))
    with pytest.raises(ValueError, match=r"Both url and path could be the URL.*--log-format"):
        read(torn)
    assert note(read(f"{agreeing}\n{torn}"), "two-urls").is_gap
    assert read(torn, '{"url": "$request_uri", "user_agent": "$http_user_agent"}')["blocked"] == [1]


def test_iis_may_change_its_columns_in_any_block(read):
    other = "#Fields: cs(User-Agent) cs-host cs-uri-query cs-uri-stem\n"
    rows = f"{PLUSSED} shop.example q=1 /find\n{PLUSSED} blog.example q=1 /find\n"
    visits = read((IIS + IIS_ROW * 5_000 + other + rows * 3_000) * 3)
    assert counts(visits) == [("GPTBot", 24_000, 24_000, 15_000)]


def test_a_long_array_is_read_and_its_damage_is_found(read):
    array = json.dumps([RECORD] * 9_000)
    assert counts(read(array)) == [("GPTBot", 9_000, 9_000, 9_000)]
    assert "not closed" in note(read(array[:-1]), "damaged-log")
    assert "record 9000" in note(read(array[:-9]), "unreadable-line")


@pytest.mark.skipif(not shutil.which("zstd"), reason="zstd is not installed")
def test_zstd_is_read_to_its_end(read):
    lines = f"{LINE}\n".encode() * 5_000
    packed = subprocess.run(["zstd"], input=lines, capture_output=True, check=True).stdout
    assert counts(read(packed * 2)) == [("GPTBot", 10_000, 10_000, 10_000)]
    assert note(read(packed + packed[:-5]), "damaged-log").is_gap


def test_an_unknown_compression_is_named(read):
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("access.log"))
    packed = {
        "bzip2": bz2.compress(LINE.encode()),
        "xz": lzma.compress(LINE.encode()),
        "tar archive": gzip.compress(tar.getvalue()),
        "zip archive": b"PK\3\4",
        "Parquet": b"PAR1\x15",
    }
    for name, content in packed.items():
        with pytest.raises(ValueError, match=f"access.log: it is .*{name}"):
            read(content)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no FIFOs")
@pytest.mark.parametrize("name", ["-", "fifo"])
def test_ctrl_c_stops_the_reading_of_an_open_pipe(tmp_path, name):
    os.mkfifo(tmp_path / "fifo")
    code = (
        "import signal, robotsfile; signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"check = robotsfile.check_logs; print(flush=True); check({name!r}, '')"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, text=True, **pipes) as child:
        try:
            child.stdout.readline()
            print(f"{LINE}\n" * 9, file=child.stdin, flush=True)
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            child.wait(5)
            assert "KeyboardInterrupt" in child.stderr.read()
        finally:
            child.kill()


NGINX = {
    "main": """log_format NAME '$remote_addr - $remote_user [$time_local] "$request" '
        '$status $body_bytes_sent "$http_referer" '  # A comment's quote does not count.
        '"$http_user_agent" "$http_x_forwarded_for"';""",
    "manager": """log_format NAME '[$time_local] $upstream_cache_status $upstream_status $status - '
        '$request_method $scheme $host "$request_uri" [Client $remote_addr] '
        '[Length $body_bytes_sent] [Gzip $gzip_ratio] [Sent-to $server] '
        '"$http_user_agent" "$http_referer"';""",
    "own_json": """log_format NAME escape=json '{"t":$msec,"s":$status,"who":"$http_user_agent",'
        '"page":"$scheme://$host$request_uri"}';""",
    "own_tabs": r"""log_format NAME escape=none
        "$time_iso8601\t$remote_addr:$remote_port\t${status}\t$http_user_agent\t$request";""",
    "own_parts": """log_format NAME '$time_local $status '
        '"$request_method $uri$is_args$args $server_protocol" $http_user_agent';""",
}
APACHE = {
    "combined": r'LogFormat "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"" NAME',
    "vhost": r'LogFormat "%v:%p %h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\"" NAME',
    "own_tabs": r'LogFormat "%{%F %T}t.%{msec_frac}t %{%z}t\t%a\t%>s\t%U%q\t%{User-Agent}i" NAME',
    "own_parts": 'LogFormat "%{sec}t %V %>s 100%% \\\n'
    r'\"%m %U%q %H\" \"%!200{User-Agent}i\"" NAME',
}


@pytest.mark.slow
@pytest.mark.parametrize("server", ["nginx", "apache", "caddy"])
def test_the_logs_of_real_servers(tmp_path, server):
    directives = {"nginx": NGINX, "apache": APACHE, "caddy": {}}[server]
    start = getattr(web_servers, server)
    with start(tmp_path, directives) if directives else start(tmp_path) as port:
        for target in ("/open", URL, "/caf%C3%A9%20b", '/find?q="\\'):
            with socket.create_connection(("127.0.0.1", port)) as connection:
                head = f'GET {target} HTTP/1.0\r\nHost: shop.example\r\nUser-Agent: {BOT} "é"'
                connection.sendall(f"{head}\r\nX-Forwarded-For: 192.0.2.1\r\n\r\n".encode())
                assert b" 403 " in connection.makefile("rb").read()
        # Apache logs a request after it has answered.
        deadline = time.monotonic() + 10
        logs = list(tmp_path.glob("*.log"))
        while any(log.read_bytes().count(b"\n") < 4 for log in logs):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert len(logs) >= max(len(directives), 1)
    for log in logs:
        formats = {directives.get(log.stem)} | (set() if "own" in log.stem else {None})
        for log_format in formats:
            visits = check_logs(log, ROBOTS, log_format=log_format)
            assert counts(visits) == [("GPTBot", 4, 3, 3)], log.read_text()
            assert abs(visits[0].first_seen.timestamp() - time.time()) < 300


def test_the_manuals_formats_are_accepted(tmp_path):
    page = (Path(__file__).parent.parent / "docs/log-formats.md").read_text("utf-8")
    *blocks, _warning = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    formats = [one for block in blocks for one in block.strip().split("\n\n")]
    (tmp_path / "empty.log").touch()
    for log_format in formats:
        visits = check_logs(tmp_path / "empty.log", "", log_format=log_format)
        assert "empty-log" in [note.code for note in visits.notes]
    assert len(formats) == 4
