"""Proxies and a recording web server, all on loopback."""

import base64
import contextlib
import json
import select
import socket
import socketserver
import ssl
import threading
from http.server import BaseHTTPRequestHandler


@contextlib.contextmanager
def serving(handler, certificates=None, **attributes):
    """With TLS if `certificates` is a folder with server.crt and server.key. `seen` has what the handler notes."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(attributes, daemon_threads=True, seen=[], address=f"127.0.0.1:{server.server_address[1]}")
        if certificates:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificates / "server.crt", certificates / "server.key")
            # A client that never shakes hands must block its own thread only.
            server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Proxy(socketserver.BaseRequestHandler):
    """HTTP and SOCKS5. It leads to the port `target` whatever it is asked for, and notes (kind, address, login)."""

    def handle(self):
        with contextlib.suppress(OSError):
            first = self.request.recv(65536)
            if self._socks() if first[:1] == b"\5" and self._greet(first) else self._connect(first.decode()):
                self._relay()

    def _connect(self, text):
        line, *lines = text.strip().split("\r\n")
        headers = dict(header.split(": ", 1) for header in lines)
        login = base64.b64decode(headers.get("Proxy-Authorization", "").removeprefix("Basic ")).decode()
        self.server.seen.append(("http", line.split()[1], login))
        is_admitted = login == self.server.login
        self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n" if is_admitted else b"HTTP/1.1 407 Who are you\r\n\r\n")
        return is_admitted

    def _greet(self, offer):
        self.login = ""
        self.request.sendall(b"\5\2" if 2 in offer[2:] else b"\5\0")
        if 2 in offer[2:]:
            data = self.request.recv(1024)
            self.login = f"{data[2 : 2 + data[1]].decode()}:{data[3 + data[1] :].decode()}"
            self.request.sendall(b"\1\0" if self.login == self.server.login else b"\1\1")
        return True

    def _socks(self):
        if not (data := self.request.recv(1024)):
            return False
        host = data[5:-2].decode() if data[3] == 3 else socket.inet_ntoa(data[4:8])
        self.server.seen.append(("socks", f"{host}:{int.from_bytes(data[-2:], 'big')}", self.login))
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        return True

    def _relay(self):
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            peers = {upstream: self.request, self.request: upstream}
            while data := (source := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[source].sendall(data)


class Recorder(BaseHTTPRequestHandler):
    """Notes (path, headers, body), and replies with the status and the JSON that `answer` gives for the same."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append(request := (self.path.partition("?")[0], self.headers, body))
        status, answer = self.server.answer(*request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
