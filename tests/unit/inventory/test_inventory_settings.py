import re
from collections import Counter

import pytest
import yaml
from ansible.inventory.helpers import get_group_vars
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.known_variables import (
    NOT_HONOURED,
    READ_ELSEWHERE,
    VARIABLES,
    misspelt,
)
from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.settings import read_settings
from ansible_collections.upkeep.cluster.plugins.plugin_utils._platforms.detect import identify
from support import paths


def settings_of(platform="openshift3", **variables):
    return vars(read_settings(variables.get, platform))


def settings_by_host(path):
    """Only parses the inventory: no host is contacted."""
    hosts = InventoryManager(DataLoader(), [str(path)]).get_hosts("masters:etcd:nodes")
    return {host.name: settings_of(**get_group_vars(host.get_groups()) | host.vars) for host in hosts}


@pytest.mark.parametrize(
    ("line", "key", "expected"),
    [
        ("openshift_etcd_backup=false", "etcd_backup", False),
        ("openshift_etcd_backup=False", "etcd_backup", False),
        ("openshift_etcd_backup=NO", "etcd_backup", False),
        ("openshift_etcd_backup=0", "etcd_backup", False),
        ("openshift_etcd_backup=", "etcd_backup", True),
        ("openshift_release=3.11", "release", "3.11"),
        ("openshift_release=v3.10", "release", "3.10"),
        ("openshift_pkg_version=-3.11", "target_version", None),
        ("openshift_pkg_version=-3.11*", "target_version", None),
        ("openshift_image_tag=v3.11", "target_version", None),
        ("openshift_pkg_version=-3.11.200-1.git.0.el7", "target_version", "3.11.200"),
        ("openshift_pkg_version=-3.11.200", "image_tag", "v3.11.200"),
        ("openshift_image_tag=v3.11.200-2", "pkg_version", "-3.11.200"),
        ("upkeep_kubernetes_version=v1.34.3", "kubernetes_version", "1.34.3"),
        ("upkeep_kubernetes_version=1.34.3  # checked", "kubernetes_version", "1.34.3"),
        ("upkeep_kubeadm_args=--v=5 ; for now", "kubeadm_args", ["--v=5"]),
        ("upkeep_kubeadm_args=--patches '/my patches'", "kubeadm_args", ["--patches", "/my patches"]),
        ("upkeep_kubeadm_args=['--v=5']", "kubeadm_args", ["--v=5"]),
        ("""upkeep_kubeadm_args='["--v=5"]'""", "kubeadm_args", ["--v=5"]),
        ("openshift_upgrade_nodes_serial=4", "nodes_serial", [4]),
        ('openshift_upgrade_nodes_serial="20%"', "nodes_serial", ["20%"]),
        ("openshift_upgrade_nodes_serial=1, 20%", "nodes_serial", [1, "20%"]),
        ("openshift_upgrade_nodes_max_fail_percentage=49%", "nodes_max_fail_percentage", 49),
        ("openshift_upgrade_nodes_drain_timeout=0", "drain_timeout", 1800),
        ("openshift_upgrade_nodes_drain_timeout=600s", "drain_timeout", 600),
        (
            "openshift_disable_check=disk_availability, hand_edits",
            "disabled_checks",
            ["disk_availability", "hand_edits"],
        ),
        ("deployment_type=openshift-enterprise", "service", "atomic-openshift"),
    ],
)
def test_ini_values_get_their_type(tmp_path, line, key, expected):
    (tmp_path / "hosts").write_text(f"[masters]\nm\n[etcd]\n[nodes]\n[masters:vars]\n{line}\n")
    assert settings_by_host(tmp_path / "hosts")["m"][key] == expected


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("openshift_release", 3.1, "Quote it"),
        ("openshift_pkg_version", -3.1, "Quote it"),
        ("upkeep_kubernetes_version", 1.3, "Quote it"),
        ("upkeep_kubernetes_version", "1.34", "full version"),
        ("upkeep_kubernetes_version", "1.34.3; reboot", "full version"),
        ("openshift_pkg_version", "3.11.200", "a dash"),
        ("openshift_etcd_backup", "flase", "true or false"),
        ("openshift_upgrade_nodes_serial", 0, "1 or more"),
        ("openshift_upgrade_nodes_serial", "150%", "1 or more"),
        ("openshift_upgrade_nodes_max_fail_percentage", 101, "0 to 100"),
        ("openshift_upgrade_nodes_drain_timeout", "10m", "seconds"),
        ("openshift_rolling_restart_mode", "reboot", "services or system"),
        ("upkeep_kubeadm_args", "[--v=5]", "quoted items"),
        ("upkeep_kubeadm_args", "--patches '/open", "quot"),
        ("etcd_backup_dir", "backups", "absolute"),
    ],
)
def test_a_bad_value_is_named_with_its_fix(name, value, advice):
    with pytest.raises(UpkeepError, match=f"{name} is .*{advice}"):
        settings_of(**{name: value})


def test_all_bad_values_come_in_one_message():
    with pytest.raises(UpkeepError, match=r"(?s)openshift_release.*openshift_etcd_backup"):
        settings_of(openshift_release=3.1, openshift_etcd_backup="maybe")


def test_a_name_that_is_nearly_ours_is_noticed():
    names = ["UPKEEP_KUBERNETES_VERSION", "upkeep_kubernets_version", "upkeep_kubernetes_version", "upkeep_window"]
    assert misspelt(names) == dict.fromkeys(names[:2], "upkeep_kubernetes_version")


def test_two_targets_must_agree():
    with pytest.raises(UpkeepError, match="Make them agree"):
        settings_of(openshift_image_tag="v3.11.200", openshift_pkg_version="-3.11.20")


def test_images_follow_oreg_url():
    settings = settings_of(oreg_url="mirror.test:5000/ose-${component}:${version}", openshift_image_tag="v3.11.7")
    assert settings["images"]["recycler"] == "mirror.test:5000/ose-recycler:v3.11.7"


def test_a_relative_hook_is_sought_beside_the_inventory_and_then_here(tmp_path):
    folders = [tmp_path / "inventory", tmp_path]
    (tmp_path / "hook.yml").touch()
    variables = {"openshift_node_upgrade_hook": "hook.yml", "openshift_master_upgrade_hook": "none.yml"}
    settings = vars(read_settings(variables.get, "kubeadm", folders))
    assert (settings["node_hook"], settings["master_hook"]) == (
        f"{tmp_path}/hook.yml",
        f"{tmp_path}/inventory/none.yml",
    )


def test_upstreams_inventories_load_unchanged(samples):
    files = sorted((samples / "inventories").iterdir())
    assert files
    for path in files:
        loaded = settings_by_host(path).values()
        expected = ("origin", path.name.partition("-")[0], None)
        assert {(each["deployment_type"], each["release"], each["target_version"]) for each in loaded} == {expected}


@pytest.mark.parametrize(
    ("found", "flags", "expected"),
    [
        ("/etc/kubernetes/kubelet.conf", "", ("kubeadm", None, "node-1.example.test")),
        ("/etc/kubernetes/kubelet.conf", 'A="--hostname-override=other --v=2"', ("kubeadm", None, "other")),
        ("/etc/origin/node /run/ostree-booted", "", ("openshift3", "an Atomic Host", "node-1.example.test")),
        (
            "/etc/kubernetes/kubelet.conf /etc/machine-config-daemon /run/ostree-booted",
            "",
            ("none", "an OpenShift 4 host", "node-1.example.test"),
        ),
        ("", "", ("none", None, "node-1.example.test")),
    ],
)
def test_hosts_are_identified(found, flags, expected):
    identity = identify({"hostname": "Node-1.example.test\n", "paths": found, "kubelet flags": flags})
    assert (identity["platform"], identity["unsupported"], identity["node_name"]) == expected


def documented_variables():
    specs = (yaml.safe_load(path.read_text()) for path in paths.ROOT.glob("roles/*/meta/argument_specs.yml"))
    return Counter(name for spec in specs for name in spec["argument_specs"]["main"]["options"])


def test_ansible_doc_has_each_variable_once():
    documented = documented_variables()
    assert [name for name in (*VARIABLES, *READ_ELSEWHERE) if documented[name] != 1] == []


def test_what_ansible_doc_lists_is_read():
    sources = [*paths.ROOT.glob("plugins/**/*.py"), *paths.ROOT.glob("roles/*/[tv]*/*.yml")]
    text = "".join(path.read_text() for path in sources)
    inherited = {name for name in documented_variables() if name.startswith(("openshift_", "upkeep_"))}
    assert [name for name in inherited if name not in text] == []


def test_the_docs_list_exactly_what_is_not_honoured():
    section = (paths.ROOT / "docs/migrating.md").read_text().partition("### Not honoured\n")[2].partition("\n#")[0]
    rows = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    assert set(re.findall(r"`(\w+)`", "".join(rows))) == set(NOT_HONOURED)
