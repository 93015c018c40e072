"""Serves the workbench to one person's browser.

It can fetch any address, so it answers only on loopback, to its own host name, with the token,
and to no other page's requests.
"""

import json
import os
import secrets
import socket
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qs

from . import assets
from .session import Session

MAX_REQUEST_BYTES = 32 << 20
USUAL_PORT = 7626


def listen(session: Session, port: int | None) -> "Server":
    """A browser keeps drafts by port, so the next run is to have the same one if it can."""
    if port is None:
        with suppress(OSError):
            return Server(session, USUAL_PORT)
    return Server(session, port or 0)


class Server(ThreadingHTTPServer):
    # With the default of 5, the system resets the connections that come in a burst.
    request_queue_size = socket.SOMAXCONN
    # On Windows, this option would let two servers have one port.
    allow_reuse_address = os.name != "nt"

    def __init__(self, session: Session, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise OSError(f"port {port} cannot be used: {error.strerror}") from None
        self.session = session
        self.token = secrets.token_urlsafe(24)
        port = self.server_address[1]
        self.url = f"http://127.0.0.1:{port}/?token={self.token}"
        # A browser leaves the default port out of the Host header.
        port_suffix = "" if port == 80 else f":{port}"
        self.hosts = {f"127.0.0.1{port_suffix}", f"localhost{port_suffix}"}
        self.script = assets.script("page.js")
        digest = b64encode(sha256(self.script.encode()).digest()).decode()
        self.policy = (
            f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
            "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
            "frame-ancestors 'none'"
        )

    def server_bind(self) -> None:
        """`HTTPServer` would also ask DNS for this machine's name, which can take seconds."""
        TCPServer.server_bind(self)

    def page(self) -> str:
        parts = {"style": assets.style(), "markup": assets.markup(), "script": self.script}
        return assets.render("page.html", state=json.dumps(self.session.state), **parts)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def handle(self) -> None:
        try:
            super().handle()
        except OSError:
            self.close_connection = True

    def do_GET(self) -> None:
        if self._is_admitted():
            self._send(HTTPStatus.OK, "text/html", self.server.page())

    def do_POST(self) -> None:
        if not self._is_admitted():
            return
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdecimal()):
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "The request has no length.")
        elif len(length) > 10 or int(length) > MAX_REQUEST_BYTES:
            text = f"A request may have at most {MAX_REQUEST_BYTES >> 20} MiB."
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, text)
        else:
            reply = self.server.session.answer(self.rfile.read(int(length)))
            self._send(HTTPStatus.OK, "application/json", reply)

    def _is_admitted(self) -> bool:
        path, _, query = self.path.partition("?")
        token = parse_qs(query).get("token", [""])[0]
        if not self._is_from_own_page():
            self._refuse(HTTPStatus.FORBIDDEN, "Only the workbench's own page may ask this.")
        elif not secrets.compare_digest(token.encode(), self.server.token.encode()):
            text = "Open the whole address that robotsfile serve printed last, with its token."
            self._refuse(HTTPStatus.FORBIDDEN, text)
        elif path != "/":
            self._refuse(HTTPStatus.NOT_FOUND, "There is nothing here.")
        else:
            return True
        return False

    def _is_from_own_page(self) -> bool:
        host = self.headers.get("Host")
        origin = self.headers.get("Origin")
        if host not in self.server.hosts:
            return False
        # A browser sends the origin with every POST, but not when it opens a page.
        if origin is None:
            return self.command == "GET"
        return origin == f"http://{host}"

    def _refuse(self, status: HTTPStatus, text: str) -> None:
        # Its body is not read, so the connection cannot carry another request.
        self.close_connection = True
        self._send(status, "text/plain", text)

    def _send(self, status: HTTPStatus, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        headers = {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": self.server.policy,
            "Cache-Control": "no-store",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Connection": "close" if self.close_connection else "keep-alive",
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Nothing is logged, since each line would show the token."""
