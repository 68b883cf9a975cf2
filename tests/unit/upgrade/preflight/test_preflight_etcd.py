import json

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight import etcd


@pytest.mark.parametrize(
    ("running", "wanted", "blocks"),
    [
        ("3.4.16-0", "3.5.16-0", []),
        ("3.5.21-0", "3.5.21-0", []),
        ("3.5.26-0", "3.6.5-0", []),
        ("3.5.21-0", "3.6.5-0", [False]),
        ("3.4.16-0", "3.6.5-0", [True]),
        ("3.6.5-0", "3.5.21-0", [False]),
        ("latest", "3.6.5-0", [False]),
    ],
)
def test_only_a_skipped_minor_blocks(running, wanted, blocks):
    found = etcd.check_version(f"r.test:5000/etcd:{running}", f"r.test:5000/etcd:{wanted}")
    assert [finding.blocks for finding in found] == blocks


def test_an_external_member_that_the_api_server_does_not_use_only_warns():
    members = [{"ID": number, "name": url, "clientURLs": [url]} for number, url in enumerate("ab")]
    health = [{"endpoint": url, "health": False} for url in "ab"]
    found = {"members": json.dumps({"header": {}, "members": members}), "health": json.dumps(health), "alarms": "{}"}
    pods = {"kube-apiserver.yaml": {"spec": {"containers": [{"command": ["api", "--etcd-servers=a"]}]}}}
    assert [finding.blocks for finding in etcd.check_members(found, pods)] == [True, False]
