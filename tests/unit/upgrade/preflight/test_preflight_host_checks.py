from datetime import datetime, timedelta, timezone

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.settings import read_settings
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.host import HostFacts, describe
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight import host_checks
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.findings import (
    ESSENTIAL,
    OF_ANY_RUN,
    OF_UPGRADES,
    Finding,
    triage,
)
from support import paths

NOW = datetime(2030, 1, 1, tzinfo=timezone.utc)
POD = "kind: Pod\nmetadata: {name: api}\nspec:\n  containers:\n  - command:\n    - api\n    - --a=1\n    - --b=2\n"


def settings(**variables):
    return read_settings(variables.get, "openshift3")


def master(platform="kubeadm", running="1.33.4"):
    return HostFacts("m", "m", platform, ["masters"], "1.34.3", control_plane={"a": f"api:v{running}"}, source="apt")


def messages(findings):
    return [finding.message for finding in findings if finding.blocks]


@pytest.mark.parametrize(
    ("platform", "unsupported", "found", "expected"),
    [
        ("openshift3", None, {"version openshift": "openshift v3.11.0+62803d0-1\nkubernetes v1.11.0"}, None),
        ("openshift3", None, {"version openshift": "oc v3.11.0\nopenshift v3.10.45"}, "runs OpenShift 3.10"),
        ("openshift3", "an Atomic Host", {}, "is an Atomic Host"),
        ("none", "an OpenShift 4 host", {}, "is an OpenShift 4 host"),
        ("none", None, {}, "is neither"),
        ("kubeadm", None, {"user": "1000"}, "ansible_become"),
        (
            "kubeadm",
            None,
            {"version kubelet": "Kubernetes v1.33.4", "pod /x/kube-apiserver.yaml": POD},
            "group masters",
        ),
    ],
)
def test_other_hosts_are_refused_by_name(platform, unsupported, found, expected):
    host, found = HostFacts("w", "w", platform, ["nodes"]), {"user": "0\n", **found}
    describe(host, found, None)
    refusals = messages(host_checks.check_platform(host, unsupported, found))
    assert expected in refusals[0] if expected else refusals == []


@pytest.mark.parametrize("variables", [{"openshift_release": "v3.9"}, {"openshift_image_tag": "v4.1.0"}])
def test_another_openshift_release_is_refused(variables):
    found = host_checks.check_settings(master("openshift3"), settings(deployment_type="origin", **variables), False)
    (message,) = messages(found)
    assert "only patch upgrades of 3.11" in message


def test_stray_files_among_the_static_pods():
    files = {"kube-apiserver.yaml": POD, "a.yaml": POD, "vip.yaml~": POD.replace("api", "vip"), "notes.txt": "{"}
    assert messages(host_checks.check_static_pods({f"pod /pods/{name}": text for name, text in files.items()})) == [
        "a.yaml defines the same static pod as kube-apiserver.yaml. Move it out of that folder.",
        "vip.yaml~ looks like a backup, but runs as a static pod. Move it elsewhere.",
    ]


def test_a_backup_needs_twice_the_size_of_etcd():
    free = "Filesystem 1024-blocks Used Available Capacity Mounted on\n/dev/a 9999999 1 3145728 1% /\n"
    found = {"free /var/lib": free, "free /var/backups/upkeep": free, "etcd size": "2097152\t/var/lib/etcd/member\n"}
    assert messages(host_checks.check_disk(master(), settings(), found)) == [
        "has 3072 MiB free for /var/backups/upkeep, and needs 4096. Free some space."
    ]
    assert messages(host_checks.check_disk(master(), settings(openshift_etcd_backup="false"), found)) == []


def test_etcds_own_file_system_needs_room_for_the_snapshot_and_kubeadms_for_a_copy():
    free = "/dev/a 9999999 1 {} 1% {}\n"
    found = {"etcd size": "2097152\t/data/etcd/member\n", "free /data/etcd": free.format(3145728, "/data")}
    found["free /etc/kubernetes/tmp"] = free.format(1048576, "/")
    assert messages(host_checks.check_disk(master(), settings(), found, copies_etcd=True)) == [
        "has 3072 MiB free for /data/etcd, and needs 4096. Free some space.",
        "has 1024 MiB free for /etc/kubernetes/tmp, and needs 2048. Free some space.",
    ]
    assert messages(host_checks.check_disk(master(), settings(openshift_etcd_backup="false"), found)) == []


@pytest.mark.parametrize(
    ("commands", "etcdutl", "needed"),
    [
        ((), "", ["etcdctl"]),
        (("save",), "", ["etcdutl"]),
        (("save",), "/bin/etcdutl", []),
        (("save", "status"), "", []),
    ],
)
def test_an_external_etcd_needs_a_program_that_can_check_the_snapshot(commands, etcdutl, needed):
    found = {"etcdctl": "".join(f"\t{command}\tDoes that\n" for command in commands), "path etcdutl": etcdutl}
    assert [each.split()[1] for each in messages(host_checks.check_backup_tools(master(), settings(), found))] == needed


def certificate(days):
    key, name = ed25519.Ed25519PrivateKey.generate(), x509.Name([])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, NOW - timedelta(900), NOW + timedelta(days))
    return builder.sign(key, None).public_bytes(serialization.Encoding.PEM).decode()


@pytest.mark.parametrize(
    ("platform", "file", "days", "blocks"),
    [
        ("kubeadm", "apiserver.crt", [30], False),
        ("kubeadm", "apiserver.crt", [-1], True),
        ("kubeadm", "ca.crt", [30], True),
        ("kubeadm", "ca.crt", [183], False),
        ("openshift3", "master.server.crt", [30, 900], True),
        ("openshift3", "ca-bundle.crt", [-1, 900], False),
    ],
)
def test_a_certificate_blocks_if_it_ends_soon_and_the_upgrade_does_not_renew_it(platform, file, days, blocks):
    found = {f"certificate /pki/{file}": "".join(map(certificate, days))}
    assert bool(messages(host_checks.check_certificates(master(platform), settings(), found, NOW))) == blocks


def test_a_package_must_be_offered_at_exactly_the_target():
    offered = {"package kubeadm": " 1.34.30-1.1\n 1.34.3-1.1", "package kubelet": " 1.34.30-1.1", "errors": ""}
    (message,) = messages(host_checks.check_packages(master(), offered))
    assert message.startswith("apt offers no kubelet at 1.34.3.")


def test_triage():
    findings = [Finding("disk_availability", "is full.", f"w{number}") for number in range(7)]
    findings.append(Finding("version_skew", "Too far."))
    full = "[disk_availability] w0, w1, w2, w3, w4 and 2 more: is full."
    assert triage(findings, [], upgrading=True) == ([full, "[version_skew] Too far."], [])
    assert triage(findings, [], upgrading=False) == (["[version_skew] Too far."], [full])
    assert triage(findings[:1], [], upgrading=True, idle=["w0"]) == ([], ["[disk_availability] w0: is full."])
    for disabled in (["*"], ["disk_availability", "version_skew"]):
        assert triage(findings, disabled, upgrading=True) == (["[version_skew] Too far."], [])


def test_the_docs_name_every_check():
    page = (paths.ROOT / "docs/upgrading.md").read_text()
    assert [check for check in (*ESSENTIAL, *OF_ANY_RUN, *OF_UPGRADES) if f"| `{check}` |" not in page] == []
