import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.host import HostFacts
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.kubelet import Kubelet
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.kubelet_unit import RUNNING, read_unit

UNIT = "/etc/systemd/system/kubelet.service"
PACKAGED = "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"
OWN = "/etc/systemd/system/kubelet.service.d/20-own.conf"
ENV, CONFIG = "/etc/kubernetes/kubelet.env", "/etc/kubernetes/kubelet-config.yaml"
KUBESPRAY = {
    f"unit {UNIT}": f"[Service]\nEnvironmentFile=-{ENV}\nExecStart=/usr/local/bin/kubelet \\\n\t$LEVEL \\\n\t$ARGS\n",
    f"environment {ENV}": f'# LEVEL="--old"\nLEVEL=--v=2\nARGS="--config {CONFIG} \\\n--config-dir=/etc/k.d \\\n "\n',
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_paths_come_from_the_unit(newline):
    unit = read_unit({name: text.replace("\n", newline) for name, text in KUBESPRAY.items()})
    files = {
        CONFIG: "staticPodPath: /a",
        "/etc/k.d/1.conf": "staticPodPath: /b/",
        "/etc/k.d/2.bak": "staticPodPath: /c",
    }
    host = HostFacts("w", "w", "kubeadm", ["nodes"])

    Kubelet.read(unit, lambda *paths: files if paths == (CONFIG, "/etc/k.d") else {}).describe(host)

    assert [flag.name for flag in unit.flags] == ["--v", "--config", "--config-dir"]
    assert host.kubelet_program == "/usr/local/bin/kubelet"
    assert host.kubelet_files == [CONFIG, "/etc/k.d/1.conf", UNIT, ENV]
    assert host.static_pod_folder == "/b"


def test_each_flag_has_the_file_that_sets_it_and_overridden_ones_are_gone():
    unit = read_unit(
        {
            f"unit {OWN}": 'Environment="EXTRA=--b=2 --c" "FILE=--lost"\n',
            f"unit {OWN.replace('/etc', '/usr/lib')}": "Environment=EXTRA=--hidden\n",
            f"unit {PACKAGED}": "EnvironmentFile=-/e\nExecStart=\nExecStart=/opt/bin/kubelet --a=${A} $EXTRA $FILE\n",
            f"unit {UNIT}": "ExecStart=/usr/bin/kubelet --replaced\n",
            "environment /e": "A=1\nFILE='--d=4'\nUNUSED=--e\n",
            "running command": "kubelet\n--removed-since\n",
        }
    )
    assert unit.program == "/opt/bin/kubelet"
    assert [flag[:3] for flag in unit.flags] == [
        ("--a", "1", PACKAGED),
        ("--b", "2", OWN),
        ("--c", "", OWN),
        ("--d", "4", "/e"),
    ]


def test_behind_a_wrapper_the_process_tells():
    found = {"running program": "/opt/bin/kubelet (deleted)\n", "running command": "kubelet\n--config\n/c\n"}
    unit = read_unit({f"unit {UNIT}": "ExecStart=/opt/start.sh\n", **found})
    assert (unit.program, unit.flags) == ("/opt/bin/kubelet", [("--config", "/c", RUNNING, False)])
