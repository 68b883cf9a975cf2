import difflib
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.configs.base import PLUGINS
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.configs.load import load_config
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.dest import check_dest
from support.recycler import HOSTPATH, KUBEADM, MASTER_CONFIG, NFS, STATIC_POD

NAME = "/etc/origin/master/config.yaml"
DEST = "/etc/origin/master/recycler_pod.yaml"
V1BETA3 = KUBEADM.replace("v1beta4", "v1beta3")
FILES = {"master": MASTER_CONFIG, "static pod": STATIC_POD, "v1beta4": KUBEADM, "v1beta3": V1BETA3}
SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no last newline": lambda text: text.rstrip("\n"),
    "document end": lambda text: text + "...\n",
    "blank lines": lambda text: text.replace("\nk", "\n\n\nk"),
}


def present(text, dest=DEST, plugins=PLUGINS):
    return load_config(NAME, text).edited(dest, point=plugins).file.text


def absent(text, plugins=PLUGINS):
    return load_config(NAME, text).edited(DEST, drop=plugins).file.text


def last(text):
    return list(yaml.safe_load_all(text))[-1]


def test_master_config_gains_two_lists_and_nothing_else():
    changes = difflib.ndiff(MASTER_CONFIG.splitlines(), present(MASTER_CONFIG).splitlines())
    assert [line for line in changes if line[0] != " "] == [
        f"+     {NFS}:",
        f"+     - {DEST}",
        f"+     {HOSTPATH}:",
        f"+     - {DEST}",
    ]


def test_static_pod_gains_flags_and_a_read_only_mount():
    spec = last(present(STATIC_POD))["spec"]
    assert spec["containers"][0]["command"][2:] == [f"--{NFS}={DEST}", f"--{HOSTPATH}={DEST}"]
    assert spec["containers"][0]["volumeMounts"][1] == {
        "name": "recycler-pod-template",
        "mountPath": DEST,
        "readOnly": True,
    }
    assert spec["volumes"][1] == {"name": "recycler-pod-template", "hostPath": {"path": DEST, "type": "File"}}


@pytest.mark.parametrize(
    ("text", "expected"), [(KUBEADM, [{"name": NFS, "value": DEST}]), (V1BETA3, {NFS: DEST})], ids=["list", "map"]
)
def test_kubeadm_arguments_take_the_shape_of_their_version(text, expected):
    edited = last(present(text, plugins=["nfs"]))["controllerManager"]
    assert edited["extraArgs"] == expected
    assert [(volume["hostPath"], volume["mountPath"]) for volume in edited["extraVolumes"]] == [(DEST, DEST)]


@pytest.mark.parametrize("saved_as", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("clean", FILES.values(), ids=FILES)
def test_edits_keep_how_a_file_was_saved_and_can_be_undone_exactly(clean, saved_as):
    edited = present(saved_as(clean))
    assert edited == saved_as(present(clean))
    assert present(edited) == edited
    assert absent(edited) == saved_as(clean)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(FILES.values())),
    st.sampled_from([True, False, None]),
    st.integers(2, 6),
    st.sampled_from([20, 80, 1000]),
    st.text("ab #:'\"é{[,", min_size=1, max_size=6),
)
def test_any_layout_and_any_path_give_the_same_values(clean, flow, indent, width, name):
    dest = f"/etc/origin/master/{name}"
    text = "---\n" + yaml.safe_dump(last(clean), default_flow_style=flow, indent=indent, width=width)
    edited = present(text, dest)
    assert last(edited) == last(present(clean, dest))
    assert load_config(NAME, edited).flags() == {"nfs": dest, "hostpath": dest}
    assert last(absent(edited)) == last(clean)


def test_json_stays_json():
    assert json.loads(present(json.dumps(last(STATIC_POD), indent="\t"))) == last(present(STATIC_POD))


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "  controllerArguments:\n",
        "  controllerArguments:   # none yet\n",
        "  controllerArguments :\n",
        "  controllerArguments: null\n",
        "  controllerArguments: {}\n",
        f"  controllerArguments:\n    {NFS}: {DEST}\n",
        f"  controllerArguments:\n    {NFS}: [/old, /older]  # why\n",
        f"  controllerArguments:\n    '{NFS}':  # why\n      - /old\n",
        f"  controllerArguments:\n    {NFS}:\n",
    ],
)
def test_whatever_stood_there_becomes_a_list_of_one(arguments):
    text = f"kind: MasterConfig\nkubernetesMasterConfig:\n{arguments}  # kept\n  masterCount: 1\n"
    edited = present(text)
    assert last(edited)["kubernetesMasterConfig"] == {
        "controllerArguments": {NFS: [DEST], HOSTPATH: [DEST]},
        "masterCount": 1,
    }
    assert edited.count("#") == text.count("#")


def test_a_flag_in_two_words_and_a_repeated_flag():
    words = f"    - --{NFS}=/a\n    - --{NFS}\n    - /b\n"
    text = STATIC_POD.replace("    # - --v=4\n", words + "    # - --v=4\n")
    assert load_config(NAME, text).flags() == {"nfs": "/b"}
    assert load_config(NAME, present(text, plugins=["nfs"])).flags() == {"nfs": DEST}
    assert absent(text) == STATIC_POD


def test_a_mounted_folder_needs_no_further_mount():
    assert "name: recycler-pod-template" not in present(STATIC_POD, "/etc/kubernetes/pki/recycler.yaml")


def test_the_mount_follows_a_new_dest_and_stays_while_one_flag_needs_it():
    assert present(present(STATIC_POD, "/old.yaml")) == present(STATIC_POD)
    assert absent(present(STATIC_POD), ["hostpath"]) == present(STATIC_POD, plugins=["nfs"])


ALIASED = (
    "kind: MasterConfig\nkubernetesMasterConfig:\n  schedulerArguments: &a\n    v: ['2']\n  controllerArguments: *a\n"
)
BOMB = "kind: MasterConfig\na0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "dest", "message"),
    [
        (MASTER_CONFIG, "/etc/origin/master2/pod.yaml", "could not see"),
        (ALIASED, DEST, "without changing something else"),
        ("kind: NodeConfig\n", DEST, "found NodeConfig"),
        ("", DEST, "found no kind"),
        (MASTER_CONFIG + "---\n" + MASTER_CONFIG, DEST, "exactly one"),
        ("kind: MasterConfig\n", DEST, "no kubernetesMasterConfig"),
        ("kind: MasterConfig\nkubernetesMasterConfig: {controllerArguments: [a]}", DEST, "wrong type"),
        (STATIC_POD.replace("- kube-controller-manager", "- sh"), DEST, "no container runs kube-controller-manager"),
        (KUBEADM.replace("{}", "{extraArgs: {a: b}}"), DEST, "extraArgs must be a list"),
        (MASTER_CONFIG.replace("  masterCount", "\tmasterCount"), DEST, "line 30"),
        (MASTER_CONFIG + "#" * 300_000, DEST, "256 KiB"),
        ("a: " + "[" * 200 + "]" * 200, DEST, "100 levels"),
        (BOMB, DEST, "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause(text, dest, message):
    with pytest.raises(UpkeepError, match=message):
        present(text, dest)


@pytest.mark.parametrize("dest", ["/etc/kubernetes/manifests/r.yaml", "/etc/origin/node/pods/r.yaml", "/pods/r.yaml"])
def test_no_template_among_static_pods(dest):
    with pytest.raises(UpkeepError, match="the kubelet would run it"):
        check_dest(dest, load_config("/pods/controller.yaml", STATIC_POD))
