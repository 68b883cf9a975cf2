"""ansible-doc and the manual. The examples that need pods run in tests/integration/install/."""

import json
import re

import pytest
import yaml

from support import installs
from support.examples import examples_of
from support.manual import PAGES
from support.paths import ROOT
from support.playbook import run_tasks

STATIC_POD = """
apiVersion: v1
kind: Pod
metadata: {name: kube-controller-manager}
spec:
  containers:
  - name: kube-controller-manager
    command:
    - kube-controller-manager
"""


def names(pattern):
    return {f"upkeep.cluster.{path.stem}" for path in ROOT.glob(pattern) if path.stem != "__init__"}


@pytest.fixture(scope="module")
def documented(installed):
    dump = installs.run(
        "ansible-doc", "--metadata-dump", "upkeep.cluster", ANSIBLE_COLLECTIONS_PATH=installed.parents[2]
    )
    return json.loads(dump)["all"]


def assert_uses_documented_options(node, modules):
    if isinstance(node, dict):
        for name in filter(lambda key: str(key).startswith("upkeep.cluster."), node):
            options = modules[name]["doc"]["options"]
            aliases = {alias for option in options.values() for alias in option.get("aliases", ())}
            assert set(node[name] or ()) <= {*options, *aliases}, name
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        assert_uses_documented_options(child, modules)


def test_ansible_doc_covers_every_module_and_action(documented):
    assert set(documented["module"]) == names("plugins/modules/*.py") | names("plugins/action/*.py")
    for name, module in documented["module"].items():
        assert module["doc"]["description"], name
        if "._" in name:
            assert "private" in str([module["doc"]["short_description"], module["doc"]["description"]]).lower(), name


def test_ansible_doc_covers_every_filter(documented):
    assert set(documented["filter"]) == names("plugins/filter/*.py")


def test_ansible_doc_covers_every_role(documented):
    assert set(documented["role"]) == names("roles/*")
    for name, role in documented["role"].items():
        assert role["entry_points"]["main"]["description"], name


@pytest.mark.parametrize("name", sorted(names("plugins/modules/[a-z]*.py")))
def test_a_public_module_has_valid_examples(name, documented):
    module = documented["module"][name]
    tasks = yaml.safe_load(module["examples"])
    assert any(name in task for task in tasks)
    assert_uses_documented_options(tasks, documented["module"])
    assert module["return"]


def test_the_recycler_examples_run(tmp_path):
    master_config = tmp_path / "origin/master/master-config.yaml"
    static_pod = tmp_path / "kubernetes/manifests/kube-controller-manager.yaml"
    for path, text in {
        master_config: "apiVersion: v1\nkind: MasterConfig\nkubernetesMasterConfig: {masterCount: 1}\n",
        static_pod: STATIC_POD,
    }.items():
        path.parent.mkdir(parents=True)
        path.write_text(text)
    tasks = yaml.safe_load(examples_of("recycler_pod_template").replace("/etc/", f"{tmp_path}/"))

    run = run_tasks(tasks).succeeded()

    assert len(run.changed) == len(tasks)
    assert "recycler" not in master_config.read_text()
    assert f"-nfs={tmp_path}/kubernetes/recycler/nfs.yaml" in static_pod.read_text()


@pytest.mark.parametrize("page", PAGES)
def test_yaml_in_the_manual_is_valid(page, documented):
    for block in re.findall(r"^```yaml\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE):
        assert_uses_documented_options(list(yaml.safe_load_all(block)), documented["module"])
