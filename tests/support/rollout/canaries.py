"""Copies of config, and users with the example roles."""

import yaml

from .. import paths
from .objects import manifest
from .releases import pods_of

COPY = "upkeep.cluster/copy"
_RBAC = "rbac.authorization.k8s.io"


def modes(case, name="agent"):
    """What each simulated pod read from its ConfigMap when it started, by node."""
    return {pod["spec"]["nodeName"]: pod["status"].get("message") for pod in pods_of(case, name)}


def copied_modes(case):
    return sorted(copy["data"]["MODE"] for copy in case.list("ConfigMap", COPY))


def replace_pod(case, node, name="agent"):
    """As someone else would."""
    old = case.pods(name)[node]
    case.delete("Pod", old.name)
    case.wait(lambda: (new := case.pods(name).get(node)) and new.uid != old.uid and new.ready, "the pod's successor")


def grant(case, *files):
    """From now on, the case's tasks have only the rights of these files in examples/rbac."""
    for file in files:
        for role in yaml.safe_load_all((paths.ROOT / f"examples/rbac/{file}.yaml").read_text()):
            name = role["metadata"]["name"] = f"{role['metadata']['name']}-{case.namespace}"
            binding = manifest(f"{_RBAC}/v1", f"{role['kind']}Binding", name)
            binding["subjects"] = [{"kind": "User", "name": case.namespace}]
            binding["roleRef"] = {"apiGroup": _RBAC, "kind": role["kind"], "name": name}
            for body in (role, binding):
                case.api.create(body, role["metadata"].get("namespace", case.namespace))
    case.defaults["impersonate_user"] = case.namespace
