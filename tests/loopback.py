"""A real HTTP server on the loopback interface, which records what it is asked."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

RULES = "User-agent: *\nDisallow: /private\n"


class Answer(NamedTuple):
    status: int = 200
    body: str | bytes = b""
    headers: dict | None = None
    delay: float = 0


class Hit(NamedTuple):
    path: str
    headers: object
    time: float


def redirect(location, status=302):
    return Answer(status, headers={"Location": location})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.hits.append(Hit(self.path, self.headers, time.monotonic()))
        route = self.server.routes.get(self.path, Answer(404))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        with suppress(OSError):
            if callable(route):
                route(self)
            else:
                self._send(route if isinstance(route, Answer) else Answer(200, route))

    do_CONNECT = do_GET

    def _send(self, answer):
        time.sleep(answer.delay)
        body = answer.body if isinstance(answer.body, bytes) else answer.body.encode()
        self.send_response(answer.status)
        usual = {"Content-Length": len(body), "Content-Type": "text/html"}
        for name, value in (usual | (answer.headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """A route is a body, an `Answer`, a function of the handler, or a list to use in turn."""

    request_queue_size = 128

    def __init__(self, routes, tls=None, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.routes, self.hits = routes, []
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [hit.path for hit in self.hits]

    def stop(self):
        self.shutdown()
        self.server_close()


def drip(start):
    def send(handler):
        handler.wfile.write(start)
        for _ in range(1200):
            handler.wfile.write(b"x")
            time.sleep(0.05)

    return send


def hang_up(handler):
    handler.connection.close()


class Clock:
    now = 0

    def __call__(self):
        return self.now
