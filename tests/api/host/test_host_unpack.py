"""Preflight takes the target's programs out of their packages, with real package managers."""

from ansible_collections.upkeep.cluster.plugins.plugin_utils._host.shell import probe, role_script
from support.paths import NEW, OLD

FILES = "find /etc/apt /etc/yum.repos.d /var/cache /var/tmp /tmp -type f | sort"


def test_the_programs_run_and_nothing_is_installed_or_left(host, manager):
    host("mkdir /srv/programs")
    before = manager.database(), host(FILES)

    arguments = ["/srv/programs", "kubelet kubeadm", manager.name, NEW, "kubelet"]
    found = probe(host, role_script("preflight/target/unpack.sh"), arguments)

    assert host("ls -A /srv/programs").split() == ["kubeadm", "kubelet"], found
    assert host("/srv/programs/kubelet; /srv/programs/kubeadm; kubelet").split() == [f"v{NEW}", f"v{NEW}", f"v{OLD}"]
    assert NEW in found["package kubelet"]
    assert (manager.database(), host(FILES)) == before
