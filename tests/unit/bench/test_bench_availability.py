"""The benchmark's outside check must see a broken limit."""

from bench.availability import Availability


def pod(node, image="old", ready=True, **metadata):
    return {
        "metadata": {"uid": f"{node}-{image}", **metadata},
        "spec": {"nodeName": node, "containers": [{"image": image}]},
        "status": {"conditions": [{"type": "Ready", "status": str(ready)}]},
    }


def watching(nodes):
    availability = Availability()
    availability.see_all([pod(node) for node in nodes])
    return availability


def test_a_node_is_down_from_the_delete_until_its_new_pod_is_ready():
    seen = watching("abc")
    seen.see("MODIFIED", pod("a", deletionTimestamp="now"))
    seen.see("DELETED", pod("a"))
    seen.see("ADDED", pod("a", "new", ready=False))
    seen.see("DELETED", pod("b"))
    seen.see("MODIFIED", pod("a", "new"))
    seen.see("MODIFIED", pod("c", ready=False))
    assert (seen.peak, +seen.images) == (2, {"new": 1})


def test_losses_during_a_gap_in_the_watch_count():
    seen = watching("abc")
    seen.see_all([pod("a"), pod("b", "new", ready=False)])
    assert seen.peak == 2


def test_excused_and_joining_nodes_do_not_count():
    seen = watching("ab")
    seen.excuse(["a"])
    seen.see("DELETED", pod("a"))
    seen.see("ADDED", pod("c", ready=False))
    assert seen.peak == 0
