"""Plain REST calls as the cluster's admin. They share no code with the collection, and cost less than kubectl."""

import base64
import contextlib
import json
import queue
import select
import ssl
import tempfile
import time
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import yaml

_GROUPS = {
    "apps/v1": ("DaemonSet", "ControllerRevision", "Deployment", "ReplicaSet", "StatefulSet"),
    "autoscaling/v1": ("HorizontalPodAutoscaler",),
    "policy/v1": ("PodDisruptionBudget",),
    "batch/v1": ("Job", "CronJob"),
    "coordination.k8s.io/v1": ("Lease",),
    "rbac.authorization.k8s.io/v1": ("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
    "apiextensions.k8s.io/v1": ("CustomResourceDefinition",),
    "upkeep.test/v1": ("Widget", "Gadget"),
}
_CLUSTER_WIDE = (
    "Namespace",
    "Node",
    "PersistentVolume",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
)


class Refused(AssertionError):
    def __init__(self, status, text):
        super().__init__(f"{status}: {text}")
        self.status = status


def path_of(kind, name=None, namespace=None):
    root = next((f"/apis/{group}" for group, kinds in _GROUPS.items() if kind in kinds), "/api/v1")
    scope = f"/namespaces/{namespace}" if namespace and kind not in _CLUSTER_WIDE else ""
    return f"{root}{scope}/{kind.lower()}s" + (f"/{name}" if name else "")


class Api:
    """A `disposable` cluster ends with the tests. Deleting a namespace in it would cost more than most tests do."""

    def __init__(self, kubeconfig, disposable=False):
        self.disposable = disposable
        self.kubeconfig = Path(kubeconfig)
        config = yaml.safe_load(self.kubeconfig.read_text())
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        self._address = urlsplit(cluster["server"]).netloc
        self._idle = queue.LifoQueue()
        self._tls = ssl.create_default_context(cadata=_pem(cluster, "certificate-authority"))
        with tempfile.NamedTemporaryFile("w") as identity:
            print(_pem(user, "client-certificate"), _pem(user, "client-key"), sep="\n", file=identity, flush=True)
            self._tls.load_cert_chain(identity.name)

    def connect(self):
        return HTTPSConnection(self._address, context=self._tls, timeout=900)

    def text(self, method, path, body=None, content_type="application/json", **query):
        connection = self._idle_connection()
        payload = None if body is None else json.dumps(body)
        connection.request(method, f"{path}?{urlencode(query)}", payload, {"Content-Type": content_type})
        response = connection.getresponse()
        text = response.read().decode()
        self._idle.put((connection, time.monotonic()))
        if response.status >= 300:
            raise Refused(response.status, text)
        return text

    def _idle_connection(self):
        """A handshake costs more than a request. One that has lain for long may have been closed by the server."""
        with contextlib.suppress(queue.Empty):
            while True:
                connection, since = self._idle.get_nowait()
                if time.monotonic() - since < 30 and connection.sock and not _is_readable(connection.sock):
                    return connection
                connection.close()
        return self.connect()

    def call(self, *request, **query):
        return json.loads(self.text(*request, **query))

    def get(self, kind, name, namespace=None):
        try:
            return self.call("GET", path_of(kind, name, namespace))
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    def list(self, kind, namespace=None, labels=""):
        return self.call("GET", path_of(kind, None, namespace), labelSelector=labels)["items"]

    def create(self, body, namespace=None):
        return self.call("POST", path_of(body["kind"], None, namespace), body, fieldManager="someone-else")

    def patch(self, kind, name, change, namespace=None):
        """A JSON merge patch. `name` may end in /status."""
        path = path_of(kind, name, namespace)
        return self.call("PATCH", path, change, "application/merge-patch+json", fieldManager="someone-else")

    def delete(self, kind, name=None, namespace=None, **options):
        """Without a name, all of the kind."""
        try:
            self.call(
                "DELETE", path_of(kind, name, namespace), {"kind": "DeleteOptions", "apiVersion": "v1", **options}
            )
        except Refused as refusal:
            if refusal.status != 404:
                raise

    def events(self, connection, kind, namespace, version):
        """Watch over `connection` until it breaks."""
        connection.request("GET", f"{path_of(kind, None, namespace)}?watch=true&resourceVersion={version}")
        for line in connection.getresponse():
            if line.endswith(b"\n"):
                event = json.loads(line)
                yield event["type"], event["object"]

    def follow(self, kind, version=0):
        """Events until the server ends: each one after `version`, or else from the present state, which may repeat."""
        with contextlib.suppress(OSError, HTTPException):
            while True:  # a server closes a watch after half an hour, or when its reader lags
                with contextlib.closing(self.connect()) as connection:
                    connection.timeout = None  # a cluster may lie idle for longer than any limit
                    for change, obj in self.events(connection, kind, None, version):
                        version = version and obj["metadata"]["resourceVersion"]
                        yield change, obj

    def changed_pods(self):
        """Each pod that is on a node, now and at each change."""
        return (
            pod for change, pod in self.follow("Pod") if change in ("ADDED", "MODIFIED") and "nodeName" in pod["spec"]
        )


def _pem(entry, key):
    return base64.b64decode(entry[f"{key}-data"]).decode() if f"{key}-data" in entry else Path(entry[key]).read_text()


def _is_readable(sock):
    poll = select.poll()
    poll.register(sock, select.POLLIN)
    return bool(poll.poll(0))
