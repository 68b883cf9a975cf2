"""APIs that the target no longer serves, and that one API server's clients have called since it started."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ....module_utils._kube.client import Client
from ..._platforms.versions import Version
from ..command_line import values_of
from .findings import Finding

Labels = dict[str, str]
API = ("group", "version", "resource")


def own_address(pod: Mapping[str, Any]) -> str:
    """admin.conf may name a load balancer, and each API server counts for itself."""
    flags = values_of(pod)
    address = flags.get("--bind-address", "")
    address = "localhost" if address in ("", "0.0.0.0", "::") else f"[{address}]" if ":" in address else address
    return f"https://{address}:{flags.get('--secure-port', 6443)}"


def preferred_version(client: Client, group: str, resource: str) -> str | None:
    """The first that has this resource, which is the one that Kubernetes' own controllers use."""
    for each in client.request("GET", f"/apis/{group}")["versions"]:
        served = client.request("GET", f"/apis/{each['groupVersion']}")["resources"]
        if any(entry["name"] == resource for entry in served):
            return str(each["version"])
    return None


def check_apis(metrics: str, target: Version, preferred: Callable[[str, str], str | None]) -> Iterator[Finding]:
    removed = {
        tuple(labels[key] for key in API): labels["removed_release"]
        for labels in _series(metrics, "requested_deprecated_apis")
        if labels.get("removed_release") and tuple(map(int, labels["removed_release"].split("."))) <= target[:2]
    }
    for (group, version, resource), release in removed.items():
        calls, watches = (
            [
                labels
                for labels in _series(metrics, name)
                if [labels.get(key) for key in API] == [group, version, resource]
            ]
            for name in ("request_total", "longrunning_requests")
        )
        successor = preferred(group, resource)
        is_superseded = successor not in (None, version)
        if not is_superseded and all(map(_may_be_a_controller, calls)):
            continue
        # A count may be months old. An open watch is a client that is there now, and would break.
        is_watched = is_superseded and bool(watches)
        use = "A client is watching it on" if is_watched else "It was called since the start of"
        goal = f"{group}/{successor}" if is_superseded else "another API"
        message = (
            f"Kubernetes {release} removes {resource} from {group}/{version}. {use} this API server. Move the client "
            f"to {goal}: an audit log marks its requests with k8s.io/removed-release."
        )
        yield Finding("removed_apis", message, blocks=is_watched)


def _may_be_a_controller(call: Labels) -> bool:
    """The garbage collector and the quota controller list and watch all; the namespace controller deletes all."""
    verb = call["verb"]
    return verb in ("LIST", "WATCH", "DELETECOLLECTION") or (verb == "DELETE" and call.get("scope") == "namespace")


def _series(metrics: str, name: str) -> Iterator[Labels]:
    for labels, value in re.findall(rf"(?m)^apiserver_{name}\{{(.*)\}} (\S+)", metrics):
        if float(value):
            yield dict(re.findall(r'(\w+)="([^"]*)"', labels))
