"""A new image on every node."""

import math
from functools import partial

from support.kubectl import wait_until

from .. import contenders, objects
from ..clusters import DAEMONSETS, NAMESPACE, Kind
from ..table import Line, describe, describe_all, median, ratio, say

TENTH = {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": "10%"}}
BATCHES = [1, "10%", "100%"]
# Each way to roll: the tool, and the DaemonSet's update strategy.
WAYS = {
    "plain": (contenders.upkeep, TENTH),
    "kubectl": (contenders.kubectl, TENTH),
    "kubernetes.core": (contenders.kubernetes_core, TENTH),
    "OnDelete": (partial(contenders.upkeep, max_unavailable="10%"), {"type": "OnDelete"}),
    "batches": (partial(contenders.upkeep, batches=BATCHES), TENTH),
}


def agent(image, strategy=TENTH, script="trap exit TERM; sleep 86400 & wait"):
    return objects.daemonset(NAMESPACE, "agent", image, strategy, command=["sh", "-c", script])


def limit(nodes):
    return math.ceil(nodes / 10)


def settle(cluster, tool=contenders.upkeep, strategy=TENTH):
    """Have the tool install the DaemonSet or take it over, as if it had run yesterday. Return its image."""
    live = cluster.api.call("GET", f"{DAEMONSETS}/agent")
    image = objects.image_of(live["spec"]["template"]) if live else next(cluster.images)
    contenders.run(cluster, tool(cluster, [[agent(image, strategy)]]))
    nodes = len(cluster.node_names())
    wait_until(lambda: cluster.availability.images[image] >= nodes, "the watch to show every pod")
    cluster.availability.reset()
    return image


def _roll(cluster, way):
    tool, strategy = WAYS[way]
    old = settle(cluster, tool, strategy)
    new = next(image for image in cluster.images if image != old)
    sample = contenders.run(cluster, tool(cluster, [[agent(new, strategy)]]))
    nodes, peak = cluster.node_names(), cluster.availability.peak
    behind = nodes - cluster.nodes_running(new)
    assert not behind, f"{way} reported success with {len(behind)} nodes not on the new image"
    # The peers leave it to the DaemonSet controller, which can pass its own limit.
    allowed = len(nodes) if way in ("kubectl", "kubernetes.core") else limit(len(nodes))
    assert 0 < peak <= allowed, f"{way} left {peak} of {len(nodes)} nodes without a pod at once"
    say(f"  {way}: {describe([sample])}, at most {peak} unavailable")
    return sample


def _samples(lab, cluster, *ways):
    """The ways take turns, so that a drift in the machine's speed reaches them alike."""
    size = "kind" if isinstance(cluster, Kind) else cluster.size
    samples = {way: lab.samples.setdefault((size, way), []) for way in ways}
    for repeat in range(lab.repeats):
        for way in ways:
            if len(samples[way]) <= repeat:
                samples[way].append(_roll(cluster, way))
    return samples


def _against_peers(lab, cluster, where):
    peers = _samples(lab, cluster, "plain", "kubectl", "kubernetes.core")
    ours = peers.pop("plain")
    allowed = 1.15 * median(peers["kubectl"]) + 2
    if isinstance(cluster, Kind):
        also, holds = "ahead of kubernetes.core", ratio(ours, peers["kubernetes.core"]) < 1
    else:
        also, holds = "under 150 MiB", max(sample.mebibytes for sample in ours) < 150
    return Line(
        f"A new image on {where}",
        describe(ours),
        describe_all(peers),
        ", ".join(f"{ratio(ours, theirs):.2f} x {name}" for name, theirs in peers.items()),
        f"At most 1.15 x kubectl + 2 s ({allowed:.1f} s), and {also}",
        median(ours) <= allowed and holds,
    )


def real_nodes(lab):
    yield _against_peers(lab, lab.kind(), "3 real nodes")


def simulated(lab, divisor):
    size = max(1, lab.nodes // divisor)
    yield _against_peers(lab, lab.fleet(size), f"{size:,} simulated nodes")


def own_way(lab, divisor, way):
    size = max(1, lab.nodes // divisor)
    samples = _samples(lab, lab.fleet(size), "plain", way)
    share = ratio(samples[way], samples["plain"])
    option = "`batches: [1, 10%, 100%]`" if way == "batches" else f"`{way}`"
    yield Line(
        f"{option} on {size:,} simulated nodes",
        describe(samples[way]),
        f"Plain rollout: {median(samples['plain']):.1f} s",
        f"{share:.2f} x plain",
        "At most 1.5 x",
        share <= 1.5,
    )
