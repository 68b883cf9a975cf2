"""A workload and its pods, at one moment. Pure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ..._kube.objects import Json, Ref, controller_of, dig
from ..._pods.placement import node_selector_matches, selects_node, tolerates
from ..._pods.pod import Node
from ..pods import is_serving, node_of

_CORDON = "node.kubernetes.io/unschedulable"


@dataclass
class Workload:
    """Whatever keeps pods running: a Deployment, a StatefulSet, or an operator's own kind."""

    ref: Ref
    pods: list[Json]  # that have not finished
    replicas: int | None = None  # if its kind tells
    is_gone: bool = False
    generation: int | None = None
    claims: Mapping[str, Json] = field(default_factory=dict)  # its pods' claims by name, as their PersistentVolumes

    @property
    def live_pods(self) -> list[Json]:
        return [pod for pod in self.pods if not pod["metadata"].get("deletionTimestamp")]

    @property
    def wanted(self) -> int:
        return len(self.live_pods) if self.replicas is None else self.replicas

    @property
    def ready(self) -> int:
        return sum(map(is_serving, self.pods))

    def ready_on(self, node: str) -> int:
        return sum(is_serving(pod) for pod in self.pods if node_of(pod) == node)

    @property
    def state(self) -> str:
        return f"{self.ref} has {self.ready} of {self.wanted} pods ready"

    def places(self, nodes: Sequence[Node]) -> Iterator[str]:
        """The nodes that one of its pods is on, or could go to. `nodes` are those that take pods."""
        used = {node_of(pod) for pod in self.live_pods} - {""}
        yield from used
        # Replicas differ only in their volumes, and in their template during a rollout.
        kinds = {(pod["metadata"].get("generateName"), *claim_names(pod)): pod for pod in self.live_pods}.values()
        yield from (
            node.name for node in nodes if node.name not in used and any(self._fits(pod, node) for pod in kinds)
        )

    def downtime(self, node: str, nodes: Sequence[Node]) -> str | None:
        """Why it has no ready pod for a time when this node is drained, if nothing can prevent that."""
        if self.ready_on(node) < self.ready:
            return None
        if all(place == node for place in self.places(nodes)):
            return "can run on no other node"
        if self.wanted <= 1:
            return "has one replica"
        shared = set.intersection(*(set(claim_names(pod)) for pod in self.pods))
        single = [name for name in sorted(shared) if _attaches_once(self.claims.get(name))]
        return f"shares the claim {single[0]}, which only one node can mount" if single else None

    def is_tied_to(self, node: str, nodes: Sequence[Node]) -> bool:
        """Whether one of its ready pods there could have no successor on another node."""
        own = (pod for pod in self.pods if node_of(pod) == node and is_serving(pod))
        return any(not any(other.name != node and self._fits(pod, other) for other in nodes) for pod in own)

    def _fits(self, pod: Json, node: Node) -> bool:
        spec = {**pod["spec"], "nodeName": None}
        barriers = (taint for taint in node.taints if taint.effect != "PreferNoSchedule" and taint.key != _CORDON)
        selectors = (dig(self.claims.get(name), "spec", "nodeAffinity", "required") for name in claim_names(pod))
        return (
            selects_node(spec, node)
            and all(tolerates(taint, spec) for taint in barriers)
            and all(node_selector_matches(selector, node) for selector in selectors if selector)
        )


def owner_of(obj: Json) -> Ref | None:
    owner = controller_of(obj)
    return Ref(owner["apiVersion"], owner["kind"], owner["name"], obj["metadata"]["namespace"]) if owner else None


def keeps_running(pod: Json) -> bool:
    """Unlike a Job's pod, whose successor owes nobody readiness."""
    return bool(pod["spec"].get("restartPolicy", "Always") == "Always")


def claim_names(pod: Json) -> list[str]:
    claims = (volume.get("persistentVolumeClaim") for volume in pod["spec"].get("volumes") or ())
    return [claim["claimName"] for claim in claims if claim]


def is_ignored(ref: Ref, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(f"{ref.namespace}/{ref.name}", pattern) for pattern in patterns)


def _attaches_once(volume: Json | None) -> bool:
    modes = set(dig(volume, "spec", "accessModes") or ())
    return bool(modes) and modes <= {"ReadWriteOnce", "ReadWriteOncePod"}
