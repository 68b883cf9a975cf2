"""A loopback proxy in front of a real API server. It records requests, and can refuse, hold or change them."""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

_FORWARDED = ("Accept", "Accept-Encoding", "Content-Type")
_RELAYED = ("Content-Type", "Content-Encoding", "Retry-After", "Warning")


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    status: int | None = None

    @property
    def is_write(self):
        """Whether it can change what the cluster stores."""
        rehearsed = "dryRun" in self.query if self.method != "DELETE" else b'"dryRun"' in self.body
        return self.method != "GET" and not rehearsed and "selfsubject" not in self.path

    @property
    def is_watch(self):
        return self.query.get("watch") in ("true", "True", "1")

    def __repr__(self):
        return f"{self.method} {self.path}"


@dataclass
class Reply:
    """An answer of the proxy's own."""

    status: int
    body: str
    headers: tuple = ()


HANG_UP = Reply(0, "")


def status_object(code, reason, message):
    return {
        "kind": "Status",
        "apiVersion": "v1",
        "status": "Failure",
        "code": code,
        "reason": reason,
        "message": message,
    }


class ApiProxy(ThreadingHTTPServer):
    """Plain HTTP on `url`; `connect()` returns an authenticated HTTPSConnection to the server behind it.

    `before(call)` runs before a request goes on, and `after(call)` once the server has acted on it. Either may
    block, and may return a Reply to send in place of the server's.
    """

    request_queue_size = 64

    def __init__(self, connect):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.connect = connect
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.streams = set()
        self.before = self.after = lambda call: None
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.2,), daemon=True).start()

    @property
    def writes(self):
        return [call for call in self.calls if call.is_write]

    def cut_watches(self):
        for stream in list(self.streams):
            with contextlib.suppress(OSError):
                # SSLSocket.shutdown would drop TLS, and what is still in the buffer would be relayed as ciphertext.
                socket.socket.shutdown(stream, socket.SHUT_RDWR)

    def close(self):
        self.closed.set()
        self.cut_watches()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.closing(self.server.connect()) as self.upstream, contextlib.suppress(OSError, HTTPException):
            super().handle()

    def do_GET(self):
        target = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, target.path, dict(parse_qsl(target.query)), self.headers, body)
        self.server.calls.append(call)
        if reply := self.server.before(call):
            return self._send(reply)
        headers = {name: call.headers[name] for name in _FORWARDED if name in call.headers}
        self.upstream.request(call.method, f"{call.path}?{urlencode(call.query)}", body or None, headers)
        response = self.upstream.getresponse()
        call.status = response.status
        if reply := self.server.after(call):
            self.close_connection = True
            return self._send(reply)
        return self._relay(call, response)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _send(self, reply):
        if reply is HANG_UP:
            self.close_connection = True
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body) + "\n").encode()
        self._begin(reply.status, [*reply.headers, ("Content-Length", len(body))])
        self.wfile.write(body)

    def _relay(self, call, response):
        headers = [(name, value) for name, value in response.getheaders() if name in _RELAYED]
        self._begin(response.status, [*headers, ("Transfer-Encoding", "chunked")])
        stream = self.upstream.sock
        if call.is_watch:
            self.server.streams.add(stream)
        try:
            while chunk := response.read1(65536):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        finally:
            self.server.streams.discard(stream)
        response.close()
        self.wfile.write(b"0\r\n\r\n")

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
