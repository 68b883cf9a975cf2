"""A journal as release 0.1.0 stores it must open in every later release."""

import base64
import gzip
import json

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client, Ref
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal import store

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"MODE": "old"}}
HEAD = """{"version": 1, "state": "pending", "started": "2026-12-25T10:00:00.000Z", "peers": ["DaemonSet ns/other"],
"parts": ["-0a1b2c3d-1"], "entries": [
{"object": ["v1", "ConfigMap", "settings", "ns"], "written": ["9f"], "keys": {"labels": ["version"]}},
{"object": ["apps/v1", "DaemonSet", "agent", "ns"], "written": ["3c", "absent"], "keys": {}}]}"""

pytestmark = pytest.mark.main_path


def put_secret(case, name, **data):
    encoded = {key: base64.b64encode(value).decode() for key, value in data.items()}
    case.create({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": encoded})


def read(case):
    client = Client({"kubeconfig": str(case.defaults["kubeconfig"])}, {})
    return store.read(client, Ref("apps/v1", "DaemonSet", "agent", case.namespace), only_pending=True)


def test_version_1_opens_whole(case):
    payload = gzip.compress(json.dumps([SETTINGS, None]).encode())
    put_secret(case, "upkeep-journal-agent", head=HEAD.encode(), before=payload[:20])
    with pytest.raises(UpkeepError, match="lacks a part"):
        read(case)
    put_secret(case, "upkeep-journal-agent-0a1b2c3d-1", before=payload[20:])
    found = read(case)
    assert (found.state, found.started, found.peers) == ("pending", "2026-12-25T10:00:00.000Z", ["DaemonSet ns/other"])
    assert [(str(each.ref), each.before, each.written, each.keys) for each in found.entries.values()] == [
        ("ConfigMap ns/settings", SETTINGS, ["9f"], {"labels": ["version"]}),
        ("DaemonSet ns/agent", None, ["3c", "absent"], {}),
    ]


def test_a_newer_version_is_refused(case):
    put_secret(case, "upkeep-journal-agent", head=b'{"version": 2}')
    with pytest.raises(UpkeepError, match="version 2"):
        read(case)
