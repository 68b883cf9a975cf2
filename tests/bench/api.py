"""A small API client that shares no code with the collection, and rides out a restart of the server."""

import json
import threading
import time
from urllib.parse import urlencode

import urllib3
from kubernetes import client, config

PATIENCE = 180


class Api:
    def __init__(self, kubeconfig):
        settings = client.Configuration()
        config.load_kube_config(str(kubeconfig), client_configuration=settings, persist_config=False)
        self._host = settings.host
        token = next(iter(settings.api_key.values()), None)  # Its key differs between versions of the library.
        self._headers = {"Authorization": token} if token else {}
        self._pool = urllib3.PoolManager(
            maxsize=32, ca_certs=settings.ssl_ca_cert, cert_file=settings.cert_file, key_file=settings.key_file
        )
        self.closed = threading.Event()

    def call(self, method, path, body=None, **query):
        """Return the answer, or None for an object that is absent or in the way."""
        deadline = time.monotonic() + PATIENCE
        while not self.closed.is_set():
            try:
                response = self._open(method, path, query, body=body and json.dumps(body))
            except urllib3.exceptions.HTTPError as error:
                problem = error
            else:
                if response.status < 300:
                    return json.loads(response.data)
                if response.status in (404, 409):
                    return None
                problem = response.data
                assert response.status in (403, 429) or response.status >= 500, f"{method} {path}: {problem}"
            assert time.monotonic() < deadline, f"{method} {path}: {problem}"
            self.closed.wait(0.2)
        return None

    def follow(self, path, on_list, on_event):
        """Call `on_list(items)` now and after each gap, and `on_event(type, object)` from a thread, until closed."""
        version = self._list(path, on_list)
        threading.Thread(target=self._watch, args=(path, version, on_list, on_event), daemon=True).start()

    def _list(self, path, on_list):
        if listed := self.call("GET", path):
            on_list(listed["items"])
            return listed["metadata"]["resourceVersion"]
        return None

    def _watch(self, path, version, on_list, on_event):
        while not self.closed.is_set():
            try:
                for line in self._open("GET", path, {"watch": 1, "resourceVersion": version}, preload_content=False):
                    event = json.loads(line)
                    if self.closed.is_set() or event["type"] not in ("ADDED", "MODIFIED", "DELETED"):
                        break
                    on_event(event["type"], event["object"])
            except (urllib3.exceptions.HTTPError, json.JSONDecodeError):
                self.closed.wait(0.2)
            version = self._list(path, on_list)

    def _open(self, method, path, query, **options):
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {**self._headers, "Content-Type": content_type}
        url = f"{self._host}{path}?{urlencode(query)}"
        return self._pool.request(method, url, headers=headers, retries=False, **options)
