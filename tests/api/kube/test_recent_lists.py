"""A list that several reads share."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.clock import Moment
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.lists import RecentLists, Source
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.watch import Watch
from support.kubectl import wait_until


class Scene:
    """A list of the ConfigMap "old", after which "new" has taken its place."""

    def __init__(self, server, namespace):
        self.now = Moment(0, 0)
        self.client = Client({"kubeconfig": str(server.kubeconfig)}, {})
        self.lists = RecentLists(self.client, lambda: self.now)
        self.source = Source("v1", "ConfigMap", namespace, keep=lambda obj: obj["metadata"]["name"])
        server.kubectl("create", "namespace", namespace)
        server.kubectl("-n", namespace, "create", "configmap", "old")
        self.lists.read(self.source, "1")
        server.kubectl("-n", namespace, "delete", "configmap", "old")
        server.kubectl("-n", namespace, "create", "configmap", "new")


@pytest.mark.parametrize(
    ("case", "now", "owner_version", "found"),
    [
        ("at-once", Moment(0.5, 0.5), "1", "old"),
        ("later", Moment(1, 1), "1", "new"),
        ("suspended", Moment(0.5, 60), "1", "new"),
        ("owner-changed", Moment(0, 0), "2", "new"),
    ],
)
def test_a_list_is_shared_for_a_second_while_its_owner_stays_the_same(api_server, case, now, owner_version, found):
    scene = Scene(api_server, f"lists-{case}")
    scene.now = now
    assert list(scene.lists.read(scene.source, owner_version).by_uid.values()) == [found]


def test_a_watch_from_a_shared_list_misses_nothing(api_server):
    scene, seen = Scene(api_server, "lists-watched"), []
    with Watch(scene.client) as watch:
        assert watch.follow(scene.source, scene.lists.take(scene.source)) == ["old"]
        wait_until(lambda: seen.extend(watch.changes()) or len(seen) > 1, "both changes")
    assert [(change.value, change.gone) for change in seen] == [("old", True), ("new", False)]
    assert scene.lists.take(scene.source) is None
