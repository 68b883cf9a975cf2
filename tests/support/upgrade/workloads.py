"""What runs on the cluster while it is upgraded. As a script, it logs how many replicas are ready."""

import contextlib
import json
import subprocess
import sys
import time
from urllib.parse import quote

from . import kind
from .ready_pods import serves

SLEEP = {"name": "main", "command": ["sh", "-c", "trap exit TERM; sleep 2; touch /tmp/up; sleep 86400 & wait"]}
ANYWHERE = [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}]


def _template(name, tag, **container):
    containers = [{**SLEEP, "image": f"upkeep.test/busybox:{tag}", **container}]
    spec = {"containers": containers, "tolerations": ANYWHERE, "terminationGracePeriodSeconds": 1}
    return {
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": spec},
    }


def _object(api_version, kind_name, namespace, name, spec, **metadata):
    metadata = {"name": name, "namespace": namespace, **metadata}
    return {"apiVersion": api_version, "kind": kind_name, "metadata": metadata, "spec": spec}


def budget(namespace, available):
    spec = {"minAvailable": available, "selector": {"matchLabels": {"app": "web"}}}
    return _object("policy/v1", "PodDisruptionBudget", namespace, "web", spec)


def drain_only(namespace, tag):
    spec = {**_template("network", tag), "updateStrategy": {"type": "OnDelete"}}
    return _object(
        "apps/v1", "DaemonSet", namespace, "network", spec, annotations={"upkeep.cluster/replace": "drained"}
    )


def daemonset(namespace, name, script):
    return _object("apps/v1", "DaemonSet", namespace, name, _template(name, 1, command=["sh", "-c", script]))


def install(namespace, node, replicas, available):
    """All replicas start on one node, so that only the budget keeps a drain from taking them together."""
    kubectl = kind.kubectl()
    probe = {"exec": {"command": ["test", "-e", "/tmp/up"]}, "periodSeconds": 1, "timeoutSeconds": 20}
    web = {**_template("web", 1, startupProbe={**probe, "failureThreshold": 120}), "replicas": replicas}
    others = sorted(set(kind.nodes()) - {node})
    kubectl("create", "namespace", namespace)
    kubectl("cordon", *others)
    try:
        deployment = _object("apps/v1", "Deployment", namespace, "web", web)
        kubectl.apply(deployment, budget(namespace, available), drain_only(namespace, 1))
        for name in ("deployment/web", "daemonset/network"):
            field = "readyReplicas" if name.startswith("deployment") else "numberReady"
            count = replicas if name.startswith("deployment") else len(others) + 1
            kubectl("wait", "-n", namespace, name, f"--for=jsonpath={{.status.{field}}}={count}", "--timeout=180s")
    finally:
        kubectl("uncordon", *others)


def pods(namespace, app):
    return kind.kubectl().get("pods", "-n", namespace, "-l", f"app={app}")["items"]


def network_tags(namespace):
    return {pod["spec"]["nodeName"]: pod["spec"]["containers"][0]["image"][-1] for pod in pods(namespace, "network")}


def log_ready_replicas(namespace, selector="app=web"):
    """Prints the count at every change, through restarts of the API server, until the namespace is gone."""
    path = f"/api/v1/namespaces/{namespace}/pods?labelSelector={quote(selector)}"
    while True:
        with contextlib.suppress(AssertionError, ValueError):
            listing = json.loads(kind.kubectl()("get", "--raw", path))
            if not listing["items"]:
                return
            serving = {pod["metadata"]["uid"]: serves(pod) for pod in listing["items"]}
            print(sum(serving.values()), flush=True)
            watch = f"{path}&watch=1&timeoutSeconds=20&resourceVersion={listing['metadata']['resourceVersion']}"
            with subprocess.Popen(["kubectl", "get", "--raw", watch], stdout=subprocess.PIPE) as stream:
                for event in map(json.loads, stream.stdout):
                    if event["type"] != "ERROR":
                        pod = event["object"]
                        serving[pod["metadata"]["uid"]] = event["type"] != "DELETED" and serves(pod)
                        print(sum(serving.values()), flush=True)
        time.sleep(1)


if __name__ == "__main__":
    log_ready_replicas(*sys.argv[1:])
