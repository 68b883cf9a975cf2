"""Preflight's questions and scripts, put to the real programs."""

import contextlib
import json
import os
import subprocess
from functools import partial

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client
from ansible_collections.upkeep.cluster.plugins.plugin_utils._host.shell import role_script, sections, shell_command
from ansible_collections.upkeep.cluster.plugins.plugin_utils._platforms.versions import find_version
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.command_line import read_flags
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight import etcd, hand_edits, removed_apis
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.findings import Unanswered
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.target import questions
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.target.manifests import (
    Generator,
    UnknownGates,
)
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.target.settings import settings_of
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.target.workspace import Workspace
from support import tools
from support.control_plane import ControlPlane, free_port
from support.kubectl import wait_until
from support.paths import NEW, OLD

GATES = "--feature-gates=LegacySidecarContainers=true,SidecarContainers=false,APIResponseCompression=true"
OF_GATES = {"does not know the feature gate LegacySidecarContainers", "has locked the feature gate SidecarContainers"}


class Here(Workspace):
    """This machine as the host."""

    def __init__(self, folder):
        self.file = folder / "sent"

    def probe(self, script, *arguments):
        command = shell_command(role_script(f"preflight/{script}"), arguments)
        return sections(subprocess.run(command, capture_output=True, text=True).stdout)

    def send(self, text):
        self.file.write_text(text)
        return self.file


@pytest.fixture
def here(tmp_path):
    return Here(tmp_path)


def refused(here, program, *words, version=NEW):
    settings = list(settings_of(read_flags((word, "a file") for word in words)))
    found = questions.refusals(program, settings, partial(here.run, [tools.bin_dir(version) / program]))
    return [questions.finding(program, version, refusal).message for refusal in found]


@pytest.mark.parametrize(
    ("program", "words", "expected"),
    [
        (
            "kubelet",
            [
                GATES,
                "--register-schedulable",
                "--v",
                "2",
                "--max-pods=hunter2",
                "--node-labels=kubernetes.io/hunter2=a",
            ],
            {*OF_GATES, "does not know the flag --register-schedulable"}
            | {"refuses the flag --max-pods", "refuses the flag --node-labels"},
        ),
        (
            "kube-apiserver",
            [GATES, "--gone=hunter2", "--also_gone", "--enable-admission-plugins=NodeRestriction,PodSecurityPolicy"],
            {*OF_GATES, "does not know the flag --gone", "does not know the flag --also_gone"}
            | {"does not know the admission plugin PodSecurityPolicy"},
        ),
        (
            "kube-controller-manager",
            [GATES, "--controllers=*,tokencleaner,-gone", "--cluster-name=it's $HOME; a b"],
            {*OF_GATES, "does not know the controller gone"},
        ),
        ("kube-scheduler", [GATES, "--port=0"], {*OF_GATES, "does not know the flag --port"}),
        (
            "etcd",
            ["--feature-gates=A=true", "--gone=hunter2", "--snapshot-count=hunter2", "--election-timeout=100"],
            {"does not know the feature gate A", "does not know the flag --gone"}
            | {"refuses the flag --snapshot-count", "refuses the flag --election-timeout"},
        ),
    ],
)
def test_every_refused_setting_is_named_and_no_value(here, program, words, expected):
    messages = refused(here, program, *words)
    assert {message.removeprefix(f"{program} {NEW} ").partition(". ")[0] for message in messages} == expected
    assert "hunter2" not in str(messages)


def test_the_old_version_takes_what_the_new_one_has_removed(here):
    words = ["--feature-gates=LegacySidecarContainers=true", "--register-schedulable"]
    assert refused(here, "kubelet", *words, version=OLD) == []


def test_an_answer_that_is_not_understood_is_no_pass(here):
    settings = list(settings_of(read_flags([("--token=hunter2", "a file")])))
    run = partial(here.run, ["sh", "-c", 'echo "failed at $0"; exit 3'])
    with pytest.raises(Unanswered, match=r"status 3: failed at --token=\*\*\*$"):
        list(questions.refusals("kube-scheduler", settings, run))


def generate(here, kubeadm, patches="", live=None, **configuration):
    api = {"spec": {"containers": [{"command": ["api", "--advertise-address=192.0.2.1"]}]}}
    configuration |= {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration"}
    live = live or {"kube-apiserver.yaml": api, "etcd.yaml": {}}
    generator = Generator("m", f"unix://{here.file}.sock", live, configuration)
    return generator.generate(here, tools.bin_dir(kubeadm) / "kubeadm", generator.config(OLD, patches, keeps_etcd=True))


@pytest.mark.parametrize("installed", [OLD, NEW])
def test_either_kubeadm_finds_a_hand_edit_and_nothing_else(here, tmp_path, installed):
    (tmp_path / "etcd.yaml").write_text("spec: {containers: [{name: etcd, env: [{name: A, value: b}]}]}")
    live = generate(here, OLD, str(tmp_path))
    live["etcd.yaml"]["spec"]["containers"][0]["command"].append("--quota-backend-bytes=1")

    patched, plain = (generate(here, installed, patches, live) for patches in (str(tmp_path), ""))

    def edits(file, patched=patched):
        return hand_edits.compare(live[file], patched[file], plain[file], same_kubeadm=installed == OLD)

    assert [edits(file) for file in sorted(live)] == [(["--quota-backend-bytes"], []), *[([], [])] * 3]
    assert "variable A" in edits("etcd.yaml", patched=plain).lost


def test_kubeadm_names_its_own_unknown_gates(here):
    with pytest.raises(UnknownGates) as raised:
        generate(here, NEW, featureGates={"EtcdLearnerMode": True, "Gone": False, "RootlessControlPlane": False})
    assert raised.value.names == ["EtcdLearnerMode", "Gone"]


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    flags = {"kube-apiserver": ["--runtime-config=admissionregistration.k8s.io/v1beta1=true"]}
    with ControlPlane(tmp_path_factory.mktemp("preflight"), controllers=True, flags=flags) as plane:
        yield plane


def test_a_removed_api_warns_once_it_was_called_and_blocks_while_it_is_watched(plane):
    path = "/apis/admissionregistration.k8s.io/v1beta1/validatingadmissionpolicies"
    preferred = partial(removed_apis.preferred_version, Client({"kubeconfig": str(plane.kubeconfig)}, os.environ))

    def blocks(target=NEW):
        found = removed_apis.check_apis(plane.kubectl("get", "--raw=/metrics"), find_version(target), preferred)
        return [finding.blocks for finding in found]

    assert blocks() == []
    plane.kubectl("get", f"--raw={path}")
    assert (blocks(), blocks(OLD)) == ([False], [])
    watch = [plane.bin / "kubectl", f"--kubeconfig={plane.kubeconfig}", "get", f"--raw={path}?watch=true"]
    with contextlib.ExitStack() as stack:
        stack.callback(stack.enter_context(subprocess.Popen(watch)).kill)
        wait_until(lambda: blocks() == [True], "the watch to block")


def test_etcds_members_must_be_voters(plane, here):
    etcdctl = [plane.bin / "etcdctl", f"--endpoints={plane.etcd_url}"]

    def messages():
        return [each.message for each in etcd.check_members(here.probe("etcd_members.sh", *etcdctl), {"etcd.yaml": {}})]

    assert messages() == []
    add = ["member", "add", "new", "--learner", f"--peer-urls=http://127.0.0.1:{free_port()}", "--write-out=json"]
    added = json.loads(subprocess.run([*etcdctl, *add], check=True, capture_output=True).stdout)["member"]["ID"]
    assert messages() == [f"etcd's member {added:x} is a learner, and has no vote. Promote it, or remove it."]
