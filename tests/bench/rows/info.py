"""The read-only view of ten DaemonSets, against kubectl's list of their pods."""

from support.kubectl import wait_until

from .. import contenders, objects
from ..clusters import DAEMONSETS, NAMESPACE
from ..table import Line, describe, ratios, say, times

INFO = "upkeep.cluster.k8s_daemonset_info"
COUNT = 10


def info(lab):
    fleet = lab.fleet(lab.nodes)
    _fill(fleet)
    nodes = fleet.node_names()
    seen = contenders.result_of(fleet, INFO)["daemonsets"]
    assert [set(each["current"]) for each in seen] == [nodes] * COUNT, "the view differs from the cluster"
    ours, theirs = [], []
    for _ in range(lab.repeats):
        ours.append(contenders.run(fleet, contenders.playbook(fleet, [{INFO: {}}])))
        theirs.append(contenders.run(fleet, [fleet.kubectl, "get", "pods", "-A", "-o", "json"]))
        say(f"  info: {describe(ours[-1:])}; kubectl: {describe(theirs[-1:])}")
    yield Line(
        f"`k8s_daemonset_info` on {len(nodes):,} simulated nodes and {COUNT} DaemonSets",
        describe(ours),
        f"`kubectl get pods -A -o json`: {describe(theirs)}",
        f"{times(ours, theirs)} the time, {times(ours, theirs, 'mebibytes')} the memory",
        "No slower, and in less memory",
        max(ratios(ours, theirs)) <= 1 and max(ratios(ours, theirs, "mebibytes")) < 1,
    )


def _fill(fleet):
    for number in range(len(fleet.api.call("GET", DAEMONSETS)["items"]), COUNT):
        fleet.api.call("POST", DAEMONSETS, objects.daemonset(NAMESPACE, f"agent-{number}", next(fleet.images)))

    def settled():
        statuses = [each["status"] for each in fleet.api.call("GET", DAEMONSETS)["items"]]
        return all(status.get("numberAvailable") == fleet.size for status in statuses)

    wait_until(settled, f"{COUNT * fleet.size} pods", 1800)
