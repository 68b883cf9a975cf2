from dataclasses import replace

from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.known_variables import HOOKS
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.steps import decide
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.task_files import _needs, add_task_files
from support.paths import ROOT
from support.upgrade.objects import BOTH, NEW, OLD, cluster_of, host, node


def planned(hosts, *nodes, check_mode=False):
    work = decide(hosts, cluster_of(hosts, *nodes), BOTH, backup=True)
    add_task_files(work, check_mode=check_mode)
    return work


def hooked(name, version=OLD):
    return replace(host(name, version), hooks={key: f"/{key}.yml" for key in HOOKS.values()})


def test_a_batch_includes_its_files_in_order_whichever_host_comes_first():
    resumed, fresh = planned([hooked("w1", NEW), hooked("w2")], node("w1", NEW, node={"finished": True}))
    assert resumed.tasks == ["node/workloads.yml", "node/post_hook.yml", "node/unmark.yml"]
    assert resumed.includes == fresh.includes
    assert resumed.includes["node"] == ["node/maintain.yml", *resumed.tasks]


def test_a_master_runs_no_node_hook():
    (master,) = planned([hooked("m1")])
    hooks = [file for file in master.tasks if "hook" in file]
    assert (hooks, master.before_drain) == (["master/pre_hook.yml", "master/hook.yml", "master/post_hook.yml"], "")


def test_check_mode_runs_no_hook_and_no_command():
    master, worker = planned([hooked("m1"), hooked("w1")], check_mode=True)
    assert master.tasks == ["master/recycler.yml", "master/unmark.yml", "node/unmark.yml"]
    assert worker.tasks == ["node/unmark.yml"]


def test_the_plan_names_exactly_the_files_that_the_roles_have():
    (steps,) = planned([host("m1")])
    named = {f"{folder}/{name}.yml" for folder, files in _needs(steps, False).items() for name in files}
    files = [path for path in ROOT.glob("roles/*_upgrade/tasks/*/*.yml") if path.parent.name != "leg"]
    assert named == {f"{path.parent.name}/{path.name}" for path in files}
