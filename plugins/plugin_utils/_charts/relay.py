"""Lets Helm read the cluster through the task's own connection: as the same user, and unable to write."""

from __future__ import annotations

import json
import re
import secrets
import threading
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from ...module_utils._errors import UpkeepError
from ...module_utils._kube import kubeconfig
from ...module_utils._kube.client import ApiError, Client
from ...module_utils._kube.objects import Json, dig
from ...module_utils._rollout.output.redaction import Secrets

_DISCOVERY = re.compile(r"/version|/api(/v1)?|/apis(/[^/]+/[^/]+)?")
_PATIENCE_SECONDS = 2.0  # an aggregated API that is down must not hold up each render
_REASONS = {401: "Unauthorized", 403: "Forbidden", 404: "NotFound"}


class Relay(ThreadingHTTPServer):
    """On loopback, under a path that only a private kubeconfig tells. `seen` gets the Secrets that a chart looks up."""

    request_queue_size = 512  # Helm asks for every API group at once

    def __init__(self, client: Client, seen: Secrets) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._client, self._seen = client, seen
        self.prefix = f"/{secrets.token_hex(16)}"
        self._discovered: dict[str, tuple[int, bytes]] = {}
        self._coming: dict[str, list[Json]] = {}  # by group and version

    def __enter__(self) -> Relay:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def kubeconfig(self) -> Json:
        cluster = {"server": f"http://127.0.0.1:{self.server_port}{self.prefix}"}
        return kubeconfig.single(cluster, {}, "relay", "relay", "relay")

    def expect(self, crds: Iterable[Json]) -> bool:
        """Helm installs a chart's `crds/` before it renders. True if the cluster lacks one of their kinds."""
        is_news = False
        for spec in (dig(crd, "spec") for crd in crds if crd["kind"] == "CustomResourceDefinition"):
            kind, plural = dig(spec, "names", "kind"), dig(spec, "names", "plural")
            resource = {"name": plural, "kind": kind, "namespaced": dig(spec, "scope") != "Cluster", "verbs": ["get"]}
            for version in (each for each in dig(spec, "versions") or () if dig(each, "served")):
                api_version = f"{dig(spec, 'group')}/{dig(version, 'name')}"
                if resource not in self._coming.get(api_version, ()) and not self._client.serves(api_version, kind):
                    self._coming.setdefault(api_version, []).append(resource)
                    is_news = True
        return is_news

    def answer(self, target: str) -> tuple[int, bytes]:
        path = urlsplit(target).path
        if not _DISCOVERY.fullmatch(path):
            status, body = self._ask(target)
            if status == 200 and re.match(r"/api/v1/(namespaces/[^/]+/)?secrets\b", path):
                found = json.loads(body)
                self._seen.note({**each, "apiVersion": "v1", "kind": "Secret"} for each in found.get("items", [found]))
            return status, body
        if path not in self._discovered:
            self._discovered[path] = self._ask(path)
        return self._with_coming_kinds(path, *self._discovered[path])

    def _ask(self, target: str) -> tuple[int, bytes]:
        try:
            return 200, self._client.transport.send("GET", target, patience=_PATIENCE_SECONDS).data
        except ApiError as error:
            return refusal(error.status or 502, error.detail)
        except UpkeepError as error:
            return refusal(502, error.message)

    def _with_coming_kinds(self, path: str, status: int, body: bytes) -> tuple[int, bytes]:
        if path == "/apis" and status == 200 and self._coming:
            listed = json.loads(body)
            for api_version in self._coming:
                _add_version(listed["groups"], api_version)
            return 200, json.dumps(listed).encode()
        if coming := self._coming.get(api_version := path.removeprefix("/apis/")):
            served = json.loads(body)["resources"] if status == 200 else []
            listed = {"kind": "APIResourceList", "groupVersion": api_version, "resources": served + coming}
            return 200, json.dumps(listed).encode()
        return status, body


def refusal(status: int, message: str) -> tuple[int, bytes]:
    body = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": status, "message": message}
    return status, json.dumps({**body, "reason": _REASONS.get(status, "")}).encode()


def _add_version(groups: list[Json], api_version: str) -> None:
    name, _, version = api_version.partition("/")
    entry = {"groupVersion": api_version, "version": version}
    group = next((each for each in groups if each["name"] == name), None)
    if group is None:
        groups.append({"name": name, "versions": [entry], "preferredVersion": entry})
    elif entry not in group["versions"]:
        group["versions"].append(entry)


class _Handler(BaseHTTPRequestHandler):
    """Any method but GET is refused by the base class."""

    server: Relay

    def do_GET(self) -> None:
        prefix = self.server.prefix
        is_helms = secrets.compare_digest(self.path[: len(prefix) + 1].encode(), f"{prefix}/".encode())
        status, body = self.server.answer(self.path.removeprefix(prefix)) if is_helms else refusal(403, "Forbidden")
        with suppress(OSError):  # Helm has ended
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A request's path holds the prefix."""
