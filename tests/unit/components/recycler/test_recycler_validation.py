import subprocess

import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.builtin import (
    SCRUB,
    is_builtin,
    render,
)
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.schema import undecodable
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.validation import review
from support.recycler import POD
from support.recycler.pod_files import ACCEPTED, ODD, REJECTED


@pytest.mark.parametrize(("text", "cause"), REJECTED.values(), ids=REJECTED)
def test_what_stops_the_controller(text, cause):
    assert cause in review(text, "pod.yaml").fatal[0]


@pytest.mark.parametrize("text", [*ACCEPTED.values(), render(True), render(False)], ids=[*ACCEPTED, "os", "k8s"])
def test_good_pods(text):
    found = review(text, "pod.yaml")
    assert (found.fatal, found.useless, found.doubts, list(undecodable(found.pod))) == ([], [], [], [])


@pytest.mark.parametrize(("text", "remark"), ODD.values(), ids=ODD)
def test_what_starts_the_controller_but_is_not_read_as_meant(text, remark):
    found = review(text, "pod.yaml")
    assert not found.fatal
    assert remark in (found.useless + found.doubts)[0]


def test_a_builtin_pod_with_false_for_zero_is_not_taken_on_trust():
    assert "whole number" in review(render(False).replace("runAsUser: 0", "runAsUser: no"), "pod.yaml").fatal[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("namespace: storage", "name: x", "metadata.namespace"),
        ("restartPolicy: Never", "restartPolicy: Always", "never finishes"),
        ("image: shred:1", "image: ' '", "needs a name and an image"),
        ("[{name: vol}]", "[{name: keys}, {name: vol}]", "first volume"),
        ("mountPath: /scrub", "mountPath: /scrub, readOnly: true", "for writing"),
        ("mountPath: /scrub", "mountPath: /scrub, subPath: a", "the whole of"),
        ("mountPath: /scrub", "mountPath: /data", "mounted at /data"),
        ("shred-all", "/bin/true", "deletes nothing"),
        ("  containers:", "  ignored:", "no container"),
    ],
)
def test_what_would_empty_nothing(old, new, cause):
    found = review(POD.replace(old, new), "pod.yaml")
    assert not found.fatal
    assert cause in found.useless[0]


def test_a_command_that_may_know_the_path_itself_is_only_doubted():
    found = review(POD.replace("[shred-all, /scrub]", "[shred-all]"), "pod.yaml")
    assert not found.useless
    assert "never names /scrub" in found.doubts[0]


def test_values_stay_text():
    odd = 'a: "b" #{{ 1 }}\n  é\\'
    pod = yaml.safe_load(render(False, image=odd, command=[odd], service_account="no", namespace="123"))
    assert (pod["spec"]["containers"][0]["image"], pod["spec"]["containers"][0]["command"]) == (odd, [odd])
    assert (pod["spec"]["serviceAccountName"], pod["metadata"]["namespace"]) == ("no", "123")


def test_only_the_image_may_differ_in_a_builtin_pod():
    assert is_builtin(yaml.safe_load(render(True, image="mirror/recycler:1")), openshift=True)
    assert not is_builtin(yaml.safe_load(render(True, namespace="storage")), openshift=True)


def test_the_scrub_command_empties_a_folder_and_fails_without_one(tmp_path):
    volume = tmp_path / "volume"
    (volume / "a" / "b").mkdir(parents=True)
    for name in (".hidden", "..dots", "-rf", "a/b/data", "../outside"):
        (volume / name).touch()
    (volume / "link").symlink_to(tmp_path)
    command = ["sh", "-c", SCRUB.replace("/scrub", "./volume")]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["outside", "volume"]
    volume.rmdir()
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode
