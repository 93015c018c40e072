"""A fault of our own machine is waited out or raised, and never blamed on a site."""

import errno
import json
import os
import socket
import ssl
import subprocess
import sys

import httpcore2
import pytest
from loopback import RULES, Answer
from platforms import unix_only
from robotsfile import Client
from robotsfile.net import transport
from robotsfile.net.failures import failure_of

needs_a_limit = unix_only("limit on file descriptors")

# Its resolver behaves as a real one does: it needs a socket, and without one knows no name.
PRELUDE = """
import json, os, socket, sys, threading, time
from collections import Counter
import robotsfile
from robotsfile import Client
from robotsfile.net import background

urls = json.load(sys.stdin)
refusals = []

def resolve(host, port, *_, **__):
    try:
        with socket.socket():
            time.sleep(0.01)
    except OSError:
        refusals.append(host)
        raise socket.gaierror(socket.EAI_NONAME, "unknown name") from None
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

socket.getaddrinfo = resolve
if sys.platform != "win32":
    import resource
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

def use_up_descriptors(but=0):
    held = []
    try:
        while True:
            held.append(os.open(os.devnull, os.O_RDONLY))
    except OSError:
        for _ in range(but):
            os.close(held.pop())
    return held
"""


def run(program, urls, folder):
    """Runs the program with 256 descriptors, as on a Mac, and gives the JSON that it prints."""
    result = subprocess.run(
        [sys.executable, "-c", f"{PRELUDE}\nif True:{program}"],
        input=json.dumps(urls),
        capture_output=True,
        text=True,
        cwd=folder,
        timeout=300,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


@pytest.fixture
def slow_sites(serve):
    """Gives a blocked URL of each of so many sites. They share ten servers."""

    def start(count, delay):
        ports = [
            serve({"/robots.txt": Answer(200, RULES, delay=delay)}).server_port for _ in range(10)
        ]
        return [f"http://site{n}.test:{ports[n % 10]}/private" for n in range(count)]

    return start


@pytest.mark.slow
def test_all_the_clients_of_a_process_stay_within_what_it_may_open(slow_sites, tmp_path):
    program = """
        from concurrent.futures import ThreadPoolExecutor

        def reasons(part):
            store = "robots.db" if part else None
            with Client(timeout=120, concurrency=700, store=store) as client:
                return client.check_many(urls[part::2], "a")["reason"]

        with ThreadPoolExecutor(2) as pool:
            counts = Counter(reason for part in pool.map(reasons, [0, 1]) for reason in part)
        print(json.dumps([counts, refusals]))"""
    assert run(program, slow_sites(700, 2), tmp_path) == [{"rule": 700}, []]


@needs_a_limit
@pytest.mark.slow
def test_fetches_wait_for_the_few_descriptors_that_a_program_leaves(slow_sites, tmp_path):
    program = """
        client = Client(timeout=60)
        client.check_many(urls[:1], "a")
        use_up_descriptors(but=20)
        print(json.dumps(Counter(client.check_many(urls, "a")["reason"])))"""
    assert run(program, slow_sites(100, 0.1), tmp_path) == {"rule": 100}


@needs_a_limit
@pytest.mark.slow
@pytest.mark.parametrize("host", ["127.0.0.1", "site.test"])
def test_a_lasting_shortage_raises_and_is_not_kept(serve, tmp_path, host):
    program = """
        client = Client(timeout=60, store="robots.db")
        client.robots(urls[0])
        client._fetcher.timeout = 0.5
        held = use_up_descriptors()
        try:
            client.robots(urls[1])
        except OSError as error:
            words = str(error)
        for descriptor in held:
            os.close(descriptor)
        client._fetcher.timeout = 60
        print(json.dumps([words, len(client.snapshot()), client.check(urls[1], "a").reason]))"""
    port = serve({"/robots.txt": RULES}).server_port
    words, stored, reason = run(program, [serve().url, f"http://{host}:{port}/private"], tmp_path)
    assert words.startswith("this machine cannot open another connection (Too many open files)")
    assert (stored, reason) == (1, "rule")


@pytest.mark.parametrize("number", [errno.EMFILE, errno.ENFILE, errno.ENOBUFS])
def test_a_shortage_at_one_address_is_not_hidden_by_the_next(serve, monkeypatch, number):
    site = serve({"/robots.txt": RULES})
    errors = [OSError(errno.ECONNREFUSED, "refused"), OSError(number, os.strerror(number))]
    connect = httpcore2.AnyIOBackend.connect_tcp

    async def fail_at_first(*arguments):
        if errors and (error := errors.pop()):
            raise httpcore2.ConnectError(error)
        return await connect(*arguments)

    place = (socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", site.server_port))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [place, place])
    monkeypatch.setattr(httpcore2.AnyIOBackend, "connect_tcp", fail_at_first)
    assert Client().check(f"http://site.test:{site.server_port}/private", "a").reason == "rule"


@pytest.mark.parametrize(("failures", "reason"), [(1, "rule"), (2, "unreachable")])
def test_only_a_second_failed_lookup_is_blamed_on_the_site(serve, monkeypatch, failures, reason):
    port = serve({"/robots.txt": RULES}).server_port
    errors = [socket.gaierror(socket.EAI_NONAME, "unknown name")] * failures

    def resolve(*_, **__):
        if errors:
            raise errors.pop()
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    assert Client().check(f"http://site.test:{port}/private", "a").reason == reason


@pytest.mark.slow
def test_callers_get_an_error_when_the_loop_dies(serve, tmp_path):
    program = """
        import asyncio, selectors
        from concurrent.futures import ThreadPoolExecutor

        client = Client(timeout=120)
        client.robots(urls[0])
        calls = [
            lambda: client.wait_turn(urls[0], "a"),
            lambda: client.robots(urls[1]),
            lambda: client.check_many(urls, "a"),
            lambda: asyncio.run(client.arobots(urls[1])),
        ]

        def overflow(timeout):
            raise ValueError("too many file descriptors in select()")

        async def break_the_loop():
            asyncio.get_running_loop()._selector.select = overflow

        with ThreadPoolExecutor(len(calls)) as pool:
            waits = [pool.submit(call) for call in calls]
            while len(background._threads[os.getpid()]._unfinished) < len(calls):
                time.sleep(0.01)
            background.start(break_the_loop())
            errors = [wait.exception() for wait in waits]
            errors += [pool.submit(call).exception() for call in calls]
        print(json.dumps([f"{type(error).__name__}: {error}" for error in errors]))"""
    delayed = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 60\n"})
    hanging = serve({"/robots.txt": Answer(delay=120)})
    cause = "ValueError: too many file descriptors in select()"
    error = f"OSError: the thread that fetches has ended ({cause}): restart the program"
    assert run(program, [delayed.url, hanging.url], tmp_path) == [error] * 8


def test_the_system_judges_certificates_unless_the_environment_names_some(monkeypatch):
    system = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(httpcore2, "default_ssl_context", lambda: system)
    assert transport._context.__wrapped__(None, None) is system
    assert transport._context.__wrapped__("ca.pem", None) is not system


@pytest.mark.parametrize("kind", [ssl.SSLCertVerificationError, ssl.SSLError])
def test_an_error_from_the_systems_own_check_is_a_tls_failure(kind):
    failure = failure_of(httpcore2.ConnectError(kind("Peer sent no certificates")), False, False)
    assert failure.kind == "tls" and "Peer sent no certificates" in failure
