"""A real Prometheus on loopback."""

import contextlib
import json
import subprocess
import urllib.request
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlencode

from . import tools
from .control_plane import free_port
from .kube.servers import serving
from .kubectl import wait_until


def config(*targets):
    job = {"job_name": "agent", "honor_labels": True, "static_configs": [{"targets": list(targets)}]}
    # A scrape that times out ends every series, so it needs time to spare on a busy machine.
    return json.dumps({"global": {"scrape_interval": "1s", "scrape_timeout": "1s"}, "scrape_configs": [job]})


class _Exporter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(f"{line}\n" for line in self.server.metrics()).encode())

    def log_message(self, *_):
        pass


class Prometheus(contextlib.ExitStack):
    """It scrapes the lines that `exporter.metrics()` gives."""

    def __init__(self, folder):
        super().__init__()
        self.exporter = self.enter_context(serving(_Exporter, metrics=list))
        (folder / "prometheus.yml").write_text(config(self.exporter.address))
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        command = [tools.bin_dir("prometheus") / "prometheus", f"--web.listen-address={address}"]
        with open(folder / "log", "w") as log:
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        wait_until(lambda: self.query("up"), "Prometheus' first scrape")

    def query(self, query):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with (
            contextlib.suppress(OSError),
            opener.open(f"{self.url}/api/v1/query?{urlencode({'query': query})}") as answer,
        ):
            return json.load(answer)["data"]["result"]

    def check(self, query, timeout=1, **fields):
        return {"prometheus": {"url": self.url, "query": query, **fields}, "timeout": timeout}
