"""One test's namespace: set it up, run the modules in it, and look at what became of it."""

import base64
import contextlib
import json
import re
import secrets

from ..api_proxy import ApiProxy
from ..kubectl import wait_until
from .api import path_of
from .objects import JOURNAL, LOCK, PLANTED, encoded, manifest
from .pods import History, Pod, belongs_to

ROLLOUT, INFO = "upkeep.cluster.k8s_daemonset_rollout", "upkeep.cluster.k8s_daemonset_info"
PATIENCE = 240
_WORKLOADS = ("DaemonSet", "Deployment", "StatefulSet", "Job")


def kubeconfig_for(url, cluster=(), **user):
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": url, **dict(cluster)}}],
        "users": [{"name": "test", "user": user}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    }


def assert_no_secret_in(result):
    for text in (json.dumps(result), result.output):
        for form in (PLANTED, encoded(PLANTED)[:16]):
            assert form not in text, text[max(0, text.index(form) - 400) :][:800]


def assert_names(text, *facts):
    """Each fact is a regular expression, matched without regard to case."""
    missing = [fact for fact in facts if not re.search(fact, text, re.IGNORECASE)]
    assert not missing, f"{missing} not in:\n{text}"


class Case(contextlib.ExitStack):
    """`defaults` are the options of every rollout unless it sets them itself; None takes one away."""

    def __init__(self, api, player, **defaults):
        super().__init__()
        self.api, self.player = api, player
        self.namespace = f"rollout-{secrets.token_hex(4)}"
        self.defaults = {"kubeconfig": api.kubeconfig, "namespace": self.namespace, **defaults}
        api.create(manifest("v1", "Namespace", self.namespace))
        if not api.disposable:
            self.callback(api.delete, "Namespace", self.namespace)
        # The pods stop sooner than if it were left to the namespace controller.
        self.callback(api.delete, "DaemonSet", None, self.namespace)

    # The modules

    def options(self, definition=None, **options):
        merged = {**self.defaults, "definition": definition, **options}
        return {name: value for name, value in merged.items() if value is not None}

    def start(self, definition=None, *, keywords=(), **options):
        self.player.start(ROLLOUT, self.options(definition, **options), **dict(keywords))

    def finish(self, failed=False):
        """Wait for the task that was started. `failed` is what to expect, or None for either."""
        result = self.player.results()["localhost"]
        assert_no_secret_in(result)
        assert "Traceback" not in result.output, result.output[-3000:]
        assert failed in (None, result["failed"]), json.dumps(result, indent=1)[:5000].replace("\\n", "\n")
        return result

    def roll(self, definition=None, **options):
        self.start(definition, **options)
        return self.finish()

    def fail(self, definition=None, **options):
        self.start(definition, **options)
        return self.finish(failed=True)

    def check(self, definition=None, **options):
        with self.unchanged():
            return self.roll(definition, keywords={"check_mode": True, "diff": True}, **options)

    def refuse(self, definition=None, **options):
        """A task that must fail before it changes anything. Returns the message."""
        with self.unchanged():
            result = self.fail(definition, **options)
        assert not result["changed"]
        return result["msg"]

    def repeat(self, definition=None, **options):
        """A task that must find nothing to do."""
        with self.unchanged():
            result = self.roll(definition, **options)
        assert not result["changed"], result
        return result

    def info(self, *, failed=False, **options):
        merged = {"kubeconfig": self.defaults["kubeconfig"], "namespace": self.namespace, **options}
        self.player.start(INFO, {name: value for name, value in merged.items() if value is not None})
        return self.finish(failed)

    def proxy(self):
        """Send the following tasks through a proxy."""
        proxy = ApiProxy(self.api.connect)
        self.callback(proxy.close)
        self.defaults["kubeconfig"] = kubeconfig_for(proxy.url)
        return proxy

    # The cluster

    def create(self, *objects):
        return [self.api.create(body, self.namespace) for body in objects]

    def get(self, kind, name):
        return self.api.get(kind, name, self.namespace)

    def list(self, kind, labels=""):
        return self.api.list(kind, self.namespace, labels)

    def names(self, kind, labels=""):
        return sorted(body["metadata"]["name"] for body in self.list(kind, labels))

    def patch(self, kind, name, **change):
        return self.api.patch(kind, name, change, self.namespace)

    def delete(self, kind, name, **options):
        self.api.delete(kind, name, self.namespace, **options)

    def wait(self, condition, what):
        return wait_until(condition, what, PATIENCE)

    def install(self, *objects):
        """As another tool would, and wait for the pods."""
        for body in self.create(*objects):
            if body["kind"] == "DaemonSet":
                self.settle(body["metadata"]["name"])

    def settle(self, name="agent"):
        def settled():
            status, pods = self.get("DaemonSet", name)["status"], self.all_pods(name)
            counts = (status["desiredNumberScheduled"], status.get("numberAvailable"), len(pods))
            return len(set(counts)) == 1 and all(pod.ready for pod in pods)

        self.wait(settled, f"the pods of {name}")

    def all_pods(self, name="agent"):
        return [pod for pod in map(Pod.of, self.list("Pod")) if belongs_to(pod, name)]

    def pods(self, name="agent"):
        """The pod of each node, leaving out those that are stopping."""
        pods = [pod for pod in self.all_pods(name) if not pod.stopping]
        assert len(pods) == len({pod.node for pod in pods}), pods
        return {pod.node: pod for pod in pods}

    def images(self, name="agent"):
        """Of the ready pods, by node."""
        return {node: pod.image for node, pod in self.pods(name).items() if pod.ready}

    def modes(self, name="agent"):
        """What each ready pod says that it read from its ConfigMap."""
        ready = {node: pod.name for node, pod in self.pods(name).items() if pod.ready}
        logs = {node: self.api.text("GET", path_of("Pod", f"{pod}/log", self.namespace)) for node, pod in ready.items()}
        return {node: log.split("\n")[0].removeprefix("mode=") for node, log in logs.items()}

    def mode(self):
        return self.get("ConfigMap", "settings")["data"]["MODE"]

    def token(self):
        return base64.b64decode(self.get("Secret", "token")["data"]["TOKEN"]).decode().removeprefix(f"{PLANTED}-")

    def spec(self, name="agent"):
        return self.get("DaemonSet", name)["spec"]

    def image(self, name="agent"):
        return self.spec(name)["template"]["spec"]["containers"][0]["image"]

    def strategy(self, name="agent"):
        return self.spec(name)["updateStrategy"]["type"]

    def locks(self):
        return self.names("ConfigMap", LOCK)

    def journal(self):
        return self.names("Secret", JOURNAL)

    def history(self, name="agent"):
        return History(self.api, self.namespace, name)

    @contextlib.contextmanager
    def unchanged(self):
        before = self._contents()
        yield
        assert self._contents() == before

    def _contents(self):
        contents = {}
        for kind in (*_WORKLOADS, "Pod", "ConfigMap", "Secret", "Service", "ServiceAccount", "Role"):
            for body in self.list(kind):
                metadata = body["metadata"]
                if metadata["name"] not in ("default", "kube-root-ca.crt"):  # the cluster adds these in its own time
                    declared = [body.get("spec"), metadata.get("labels"), metadata.get("annotations")]
                    state = declared if "status" in body else metadata["resourceVersion"]
                    contents[kind, metadata["name"]] = (metadata["uid"], "deletionTimestamp" in metadata, state)
        return contents
