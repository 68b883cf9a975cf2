"""Chooses the images of a LocalVolume's DaemonSets."""

from __future__ import annotations

from ....module_utils._kube.objects import Json, dig

PARTS = ("provisioner", "diskmaker")
PROVISIONER = "quay.io/openshift/origin-local-storage-static-provisioner"
UNTAGGED_DISKMAKER = "quay.io/openshift/origin-local-storage-diskmaker"
# From 4.6 on it needs a subcommand, and later ones read no ConfigMap.
DISKMAKER = f"{UNTAGGED_DISKMAKER}:4.5"


def choose(given: dict[str, str], live_diskmaker: Json | None) -> dict[str, str]:
    """0.1.0's default had no tag. A mirror may serve an image under it that works, and those pods must not restart."""
    running = [container["image"] for container in dig(live_diskmaker, "spec", "template", "spec", "containers") or ()]
    works = UNTAGGED_DISKMAKER in running and dig(live_diskmaker, "status", "numberAvailable")
    return {"provisioner": PROVISIONER, "diskmaker": UNTAGGED_DISKMAKER if works else DISKMAKER, **given}
