"""A run that ends between two renewals of its lock."""

import json

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.lock import ConfigMapLocks


@pytest.mark.parametrize(
    ("name", "edit", "stays"),
    [("taken", {"data": {"token": "other"}}, True), ("labelled", {"metadata": {"labels": {"team": "a"}}}, False)],
)
def test_a_lock_is_deleted_only_while_it_is_ours(api_server, name, edit, stays):
    lock = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "default"}}
    with ConfigMapLocks(Client({"kubeconfig": str(api_server.kubeconfig)}, {})) as locks:
        assert locks.acquire(lock, 0, print) is None
        api_server.kubectl("patch", "configmap", name, "--patch", json.dumps(edit))

    assert bool(api_server.kubectl("get", "configmap", name, "--ignore-not-found")) == stays
