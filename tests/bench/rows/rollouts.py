"""A new image on every node."""

import math
from functools import partial

from support.kubectl import wait_until

from .. import contenders, objects
from ..clusters import DAEMONSETS, NAMESPACE
from ..table import Line, describe, describe_all, keeps_pace, median, ratios, say, times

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
    samples = {way: lab.samples.setdefault((cluster, way), []) for way in ways}
    for repeat in range(lab.repeats):
        for way in ways:
            if len(samples[way]) <= repeat:
                samples[way].append(_roll(cluster, way))
    return samples


def _against_peers(lab, cluster, where):
    peers = _samples(lab, cluster, "plain", "kubectl", "kubernetes.core")
    ours = peers.pop("plain")
    is_fast, margin = keeps_pace(ours, peers["kubectl"])
    is_lean = max(sample.mebibytes for sample in ours) < 150
    shares = [f"{times(ours, theirs)} {name}" for name, theirs in peers.items()]
    return Line(
        f"A new image on {where}",
        describe(ours),
        describe_all(peers),
        f"{', '.join(shares)}; {margin}",
        "At most 1.15 x kubectl + 2 s, ahead of kubernetes.core, under 150 MiB",
        is_fast and max(ratios(ours, peers["kubernetes.core"])) < 1 and is_lean,
    )


def stock_limits(lab):
    ours, theirs = _samples(lab, lab.fleet(lab.nodes, stock_limits=True), "plain", "kubectl").values()
    yield Line(
        f"A new image on {lab.nodes:,} simulated nodes, with stock rate limits",
        describe(ours),
        f"kubectl: {describe(theirs)}",
        f"{times(ours, theirs)} kubectl",
        "At most 0.55 x",
        max(ratios(ours, theirs)) <= 0.55,
    )


def real_nodes(lab):
    yield _against_peers(lab, lab.kind(), "3 real nodes")


def simulated(lab, divisor):
    size = max(1, lab.nodes // divisor)
    yield _against_peers(lab, lab.fleet(size), f"{size:,} simulated nodes")


def own_way(lab, divisor, way):
    size = max(1, lab.nodes // divisor)
    samples = _samples(lab, lab.fleet(size), "plain", way)
    option = "`batches: [1, 10%, 100%]`" if way == "batches" else f"`{way}`"
    yield Line(
        f"{option} on {size:,} simulated nodes",
        describe(samples[way]),
        f"Plain rollout: {median(samples['plain']):.1f} s",
        f"{times(samples[way], samples['plain'])} plain",
        "At most 1.5 x",
        max(ratios(samples[way], samples["plain"])) <= 1.5,
    )
