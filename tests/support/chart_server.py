"""A chart repository and an OCI registry on loopback, which serve the packages of a folder."""

import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_MANIFEST = "application/vnd.oci.image.manifest.v1+json"


@contextlib.contextmanager
def serving(folder):
    """Yields HOST:PORT. The registry has each chart as charts/NAME."""
    files = dict(_files(folder))

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body, kind = files.get(self.path.partition("?")[0], (None, "text/plain"))
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body or b"")))
            self.send_header("Docker-Content-Digest", _digest(body or b""))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD() or b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _files(folder):
    entries = {}
    for package in sorted(folder.glob("*.tgz")):
        name, version = package.stem.rsplit("-", 1)
        about = {"apiVersion": "v2", "name": name, "version": version}
        entries.setdefault(name, []).append(about | {"urls": [package.name]})
        yield f"/{package.name}", (package.read_bytes(), "application/gzip")
        yield from _in_registry(f"/v2/charts/{name}", version, json.dumps(about).encode(), package.read_bytes())
    yield "/index.yaml", (json.dumps({"apiVersion": "v1", "entries": entries}).encode(), "text/yaml")
    for name, versions in entries.items():
        tags = {"name": name, "tags": [each["version"] for each in versions]}
        yield f"/v2/charts/{name}/tags/list", (json.dumps(tags).encode(), "application/json")


def _in_registry(root, version, config, package):
    blobs = {
        "application/vnd.cncf.helm.config.v1+json": config,
        "application/vnd.cncf.helm.chart.content.v1.tar+gzip": package,
    }
    first, layer = ({"mediaType": kind, "digest": _digest(blob), "size": len(blob)} for kind, blob in blobs.items())
    manifest = json.dumps({"schemaVersion": 2, "mediaType": _MANIFEST, "config": first, "layers": [layer]}).encode()
    yield from ((f"{root}/blobs/{_digest(blob)}", (blob, kind)) for kind, blob in blobs.items())
    yield from ((f"{root}/manifests/{name}", (manifest, _MANIFEST)) for name in (version, _digest(manifest)))


def _digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
