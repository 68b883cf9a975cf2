import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.builtin import render
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.configs.base import PLUGINS
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.configs.load import load_config
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.journal import Journal
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.plan import (
    Master,
    plan,
    templates,
    wanted_state,
)
from ansible_collections.upkeep.cluster.plugins.plugin_utils._host.yaml_parse import parse
from ansible_collections.upkeep.cluster.plugins.plugin_utils._host.yaml_text import dump
from support.recycler import KUBEADM, MASTER_CONFIG, NFS, POD, STATIC_POD

DEST, OWN = "/etc/origin/master/recycler_pod.yaml", "/etc/origin/master/own.yaml"
BOTH = {"nfs": DEST, "hostpath": DEST}


def config(text=MASTER_CONFIG, **flags):
    loaded = load_config("/etc/origin/master/master-config.yaml", text)
    for plugin, path in flags.items():
        loaded = loaded.edited(path, point=[plugin])
    return loaded


def master(flags, dest=None, own=None):
    return Master(DEST, config(**flags), None, {DEST: dest, OWN: own})


@pytest.mark.parametrize(
    ("state", "image", "openshift", "expected"),
    [("", "", False, None), ("", "", True, "present"), ("", "a", False, "present"), ("absent", "a", True, "absent")],
)
def test_who_is_touched(state, image, openshift, expected):
    assert wanted_state(state, image, openshift) == expected


def test_a_missing_file_is_written_and_the_flags_stay():
    broken = master(BOTH)
    wanted = plan(broken, True, "image:2")
    assert broken.faults(broken.config)["nfs"].endswith("which does not exist as a file")
    assert (wanted.write, wanted.config) == (render(True, image="image:2"), broken.config)


def test_upstreams_file_is_current_in_any_layout_and_follows_the_image():
    upstream = dump(parse(render(True, image="image:1"), "pod")[0])
    assert plan(master(BOTH, upstream), True, "image:1").write is None
    assert "image:2" in plan(master(BOTH, upstream), True, "image:2").write


@pytest.mark.parametrize("present", [True, False])
@pytest.mark.parametrize("path", [DEST, OWN])
def test_an_admins_template_is_kept_wherever_it_is(path, present):
    theirs = Master(DEST, config(nfs=path, hostpath=path), None, {DEST: None, path: POD})
    wanted = plan(theirs, present, "image:2")
    assert (wanted.write, wanted.remove, wanted.config, wanted.kept) == (None, False, theirs.config, [path])


def test_an_admins_template_for_one_plugin():
    assert plan(master({"nfs": OWN}, own=POD), True, None).config.flags() == {"nfs": OWN, "hostpath": DEST}


@pytest.mark.parametrize("own", [None, "", "kind: Service\n"])
def test_a_broken_flag_is_pointed_at_ours_or_dropped(own):
    assert plan(master({"nfs": OWN}, own=own), True, None).config.flags() == BOTH
    assert plan(master({"nfs": OWN}, own=own), False, None).config.flags() == {}


def test_each_plugin_is_judged_by_the_template_that_it_will_have():
    mixed = master({"nfs": OWN}, own=POD)
    found = templates(mixed, plan(mixed, True, None))
    namespaces = {plugin: pod["metadata"]["namespace"] for plugin, pod in found.items()}
    assert namespaces == {"nfs": "storage", "hostpath": "openshift-infra"}


def test_a_broken_file_is_set_aside_before_it_is_replaced():
    wanted = plan(master(BOTH, POD + "  priority: high\n"), True, None)
    assert wanted.write
    assert wanted.set_aside


def test_flags_are_never_pointed_at_a_file_that_empties_nothing():
    with pytest.raises(UpkeepError, match="would empty no volume"):
        plan(master({}, POD.replace("shred-all", "echo")), True, None)


def test_a_value_that_is_no_list_and_a_file_that_is_not_mounted_are_faults():
    text = MASTER_CONFIG.replace("controllerArguments:\n", f"controllerArguments:\n    {NFS}: {DEST}\n")
    unlisted = Master(DEST, config(text), None, {DEST: POD})
    assert "must be in a list" in unlisted.faults(unlisted.config)["nfs"]
    unmounted = Master(DEST, config(STATIC_POD.replace("# - --v=4", f"- --{NFS}={DEST}")), None, {DEST: POD})
    assert "not mounted" in unmounted.faults(unmounted.config)["nfs"]
    assert plan(unmounted, True, None).config.host_path(DEST) == DEST


def test_kubeadms_configuration_never_displaces_an_admins_template():
    own = "/etc/kubernetes/pki/own.yaml"
    both = Master(DEST, config(STATIC_POD, nfs=own), config(KUBEADM), {DEST: None, own: POD})
    assert plan(both, True, None).cluster.flags() == {"hostpath": DEST}


def test_absent_drops_flags_and_file():
    wanted = plan(master(dict.fromkeys(PLUGINS, DEST), render(True)), False, None)
    assert (wanted.config.file.text, wanted.remove) == (MASTER_CONFIG, True)


def test_the_journal_keeps_the_first_old_config_unless_someone_else_wrote_since():
    journal = Journal.loads(Journal(True, None).replacing("old", "new").dumps(), "journal")
    assert journal.replacing("new", "newer").old_config("newer") == "old"
    assert journal.replacing("theirs", "newer").old_config("newer") == "theirs"


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2, "sound": true, "pod": null}'])
def test_an_unknown_journal_is_refused(text):
    with pytest.raises(UpkeepError, match="damaged, or from a newer release"):
        Journal.loads(text, "journal")
