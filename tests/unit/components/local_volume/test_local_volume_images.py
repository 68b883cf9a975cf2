"""A new default image restarts no pod that works."""

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.local_volume import images, objects
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.local_volume.refusals import Cluster
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.local_volume.resource import LocalVolume
from support.components import local_volume

UNTAGGED = "quay.io/openshift/origin-local-storage-diskmaker"
PINNED = f"{UNTAGGED}:4.5"


@pytest.mark.parametrize(
    ("live_name", "live_image", "available", "given", "expected"),
    [
        ("disks", UNTAGGED, 2, {}, UNTAGGED),
        ("disks", UNTAGGED, 0, {}, PINNED),
        ("disks", UNTAGGED, 2, {"diskmaker": "mine:1"}, "mine:1"),
        ("disks", "mine:1", 2, {}, PINNED),
        ("other", UNTAGGED, 2, {}, PINNED),
    ],
)
def test_the_untagged_diskmaker_stays_only_where_it_works(live_name, live_image, available, given, expected):
    live_volume = LocalVolume.of(local_volume(live_name, namespace="storage"))
    live = objects.daemonsets(live_volume, {"provisioner": "provisioner:1", "diskmaker": live_image})
    cluster = Cluster(workloads=[{**obj, "status": {"numberAvailable": available}} for obj in live])

    chosen = images.choose(given, cluster.diskmaker(LocalVolume.of(local_volume("disks", namespace="storage"))))

    assert chosen["diskmaker"] == expected
