"""The oldest and the newest ansible-core. Their rollouts are in tests/integration/install/."""

import pytest

from support import environments, installs
from support.paths import ROOT

CORES = ["oldest", "newest"]


@pytest.mark.parametrize("core", CORES)
def test_the_unit_tests_pass(core):
    command = ["pytest", "-q", "-p", "no:cacheprovider", "tests/unit", "--ignore=tests/unit/test_import_contracts.py"]
    assert " passed" in installs.run(*command, bin_dir=environments.bin_dir(core), cwd=ROOT)


def test_the_oldest_libraries_connect_as_kubectl_does():
    command = ["pytest", "-q", "-p", "no:cacheprovider", "tests/api/kube"]
    assert " passed" in installs.run(*command, bin_dir=environments.bin_dir("oldest"), cwd=ROOT)


@pytest.mark.parametrize("core", CORES)
def test_every_playbook_loads_by_its_full_name(core, installed):
    names = [f"upkeep.cluster.{path.stem}" for path in sorted((ROOT / "playbooks").glob("[a-z]*.yml"))]
    output = installs.run(
        *("ansible-playbook", "--syntax-check", "--inventory", ROOT / "tests/cluster/inventory-single.ini", *names),
        bin_dir=environments.bin_dir(core),
        ANSIBLE_COLLECTIONS_PATH=installed.parents[2],
    )
    assert "upkeep.cluster.upgrade" in names
    assert output.count("playbook: ") == len(names)
