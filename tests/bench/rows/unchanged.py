"""A playbook of ten tasks that change nothing."""

from .. import contenders, objects
from ..clusters import NAMESPACE
from ..table import Line, describe, describe_all, ratios, say, times

TOOLS = {"upkeep": contenders.upkeep, "kubernetes.core": contenders.kubernetes_core, "kubectl": contenders.kubectl}


def _manifest(name):
    metadata = {"name": name, "namespace": NAMESPACE}
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"LEVEL": "info"}}
    return [
        config,
        objects.daemonset(NAMESPACE, name, "upkeep.test/agent:1", envFrom=[{"configMapRef": {"name": name}}]),
    ]


def unchanged(lab):
    fleet = lab.fleet(3)
    # Each tool has objects of its own, so that none finds another's records on them.
    manifests = {name: [_manifest(f"agent-{owner}-{task}") for task in range(10)] for owner, name in enumerate(TOOLS)}
    for name, tool in TOOLS.items():
        contenders.run(fleet, tool(fleet, manifests[name]))
    before = _pod_uids(fleet)
    samples = {name: [] for name in TOOLS}
    for _ in range(lab.repeats):
        for name, tool in TOOLS.items():
            samples[name].append(contenders.run(fleet, tool(fleet, manifests[name])))
            say(f"  {name}: {describe(samples[name][-1:])}")
    assert _pod_uids(fleet) == before, "pods were replaced"
    ours = samples.pop("upkeep")
    peer, writes = samples["kubernetes.core"], sum(sample.requests.writes for sample in ours)
    asks_less = max(each.requests.total for each in ours) <= min(each.requests.total for each in peer)
    yield Line(
        "Ten tasks that change nothing",
        describe(ours),
        describe_all(samples),
        f"{times(ours, peer)} kubernetes.core, {writes} writes",
        "At most 0.2 x, no more requests, and no write",
        max(ratios(ours, peer)) <= 0.2 and asks_less and not writes,
    )


def _pod_uids(fleet):
    return {pod["metadata"]["uid"] for pods in fleet.pods_by_node().values() for pod in pods}
