from dataclasses import replace

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.kubeadm_options import (
    KubeadmOptions,
    read_options,
)
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.node import verify
from support.upgrade.objects import host

CONFIG = """\ufeffkind: KubeletConfiguration
---
kind: UpgradeConfiguration  # mine
apply:
  patches: {directory: "/first"}
  skipPhases: [addon/kube-proxy]
  etcdUpgrade: false
node:
  patches: {directory: /others}
  certificateRenewal: false
  ignorePreflightErrors: [SystemVerification]
""".replace("\n", "\r\n")


def read(*arguments):
    return read_options(arguments, lambda path: {path: CONFIG} if path == "/c.yaml" else {})


def test_each_command_has_its_own_section_of_the_config_file():
    assert read("--config", "/c.yaml") == {
        "apply": KubeadmOptions("/first", ["addon/kube-proxy"], upgrades_etcd=False),
        "node": KubeadmOptions("/others", ignored_errors=["systemverification"], renews_certificates=False),
    }


def test_flags_override_the_file():
    options = read("--config=/c.yaml", "--etcd-upgrade", "--patches", "/p", "--skip-phases=a,b", "--skip-phases", "c")
    assert options["apply"] == KubeadmOptions("/p", ["a", "b", "c"])


@pytest.mark.parametrize(
    ("arguments", "skips"),
    [(["--config=/c.yaml"], True), (["--skip-phases", "addon"], True), (["--skip-phases=addon/coredns"], False)],
)
def test_kube_proxy_is_not_verified_where_its_phase_is_skipped(arguments, skips):
    master = replace(host("m"), skipped_phases=read(*arguments)["apply"].skipped_phases)
    assert verify.skips_kube_proxy([host("w"), master]) == skips
