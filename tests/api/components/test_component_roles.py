"""The component roles against real API servers, with no host inventory. No DaemonSet here gets a pod."""

import json
import os
import threading
from pathlib import Path

import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.base.run import Run
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.broker.lifecycle import await_health
from support import paths, tools
from support.components import local_volume, node, on_nodes, persistent_volume
from support.control_plane import ControlPlane
from support.playbook import run_playbook

BROKER = "openshift-template-service-broker"
CATALOG = Path(__file__).parents[2] / "molecule/template_service_broker/files/service-catalog.yaml"
NOWHERE = on_nodes("no-such-node")
SECRET = "hunter2-planted"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("components"), paths.OLD, controllers=True, audit=True) as started:
        yield started


def run_roles(plane, *steps, arguments=()):
    """One play for each (role, variables). A failed step does not stop the next. Returns each role's own result."""
    plays = [
        {
            "hosts": "localhost",
            "gather_facts": False,
            "vars": variables,
            "tasks": [{"block": [{"import_role": role}], "rescue": [{"meta": "noop"}]}],
        }
        for name, variables in steps
        for role in [{"name": f"upkeep.cluster.{name}"}]
    ]
    run = run_playbook(plays, *arguments, env={"K8S_AUTH_KUBECONFIG": plane.kubeconfig}).succeeded()
    assert SECRET not in run.output
    results = [result for result in run.results if "daemonsets" in result or result.get("failed")]
    assert len(results) == len(steps), run.output
    return results


def outcomes(results):
    return [result["msg"] if result.get("failed") else result["changed"] for result in results]


def writes(plane):
    """How often the admin has changed something."""
    events = map(json.loads, plane.audit_log.read_text().splitlines())
    return sum(
        event["user"]["username"] == "admin"
        and event["verb"] in ("create", "update", "patch", "delete")
        and "dryRun" not in event["requestURI"]
        for event in events
    )


def names(plane, kinds, *arguments):
    return sorted(item["metadata"]["name"] for item in plane.kubectl.get(kinds, *arguments)["items"])


def volumes(*resources, **variables):
    return "local_volume", {"local_volume_resources": list(resources), **variables}


def agent(name, strategy="RollingUpdate", **annotations):
    labels = {"app": name}
    pod = {"nodeSelector": {"runs": "nowhere"}, "containers": [{"name": "agent", "image": "agent:1"}]}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "annotations": annotations},
        "spec": {
            "updateStrategy": {"type": strategy},
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    }


def test_no_role_needs_a_cluster_unless_asked():
    run = run_playbook(
        [
            {
                "hosts": "localhost",
                "gather_facts": False,
                "roles": [
                    f"upkeep.cluster.{name}" for name in ("template_service_broker", "local_volume", "daemonsets")
                ],
            }
        ]
    )
    assert run.succeeded().changed == []


def test_the_broker_is_refused_before_any_change(plane):
    plane.kubectl.apply(node("tainted", {"role": "infra"}, taint="dedicated"))
    install = {"template_service_broker_install": "true"}
    before = writes(plane)
    cases = {
        "no node has the labels role=edge": {"template_service_broker_selector": "role=edge"},
        "tainted has the taint dedicated": {"template_service_broker_selector": {"role": "infra"}},
        "are both true": {"template_service_broker_remove": "yes"},
        "template_service_broker_rollout_options: `batches` takes": {
            "template_service_broker_rollout_options": {"batches": [0]}
        },
        "template_service_broker_rollout_options: Unsupported parameters: state": {
            "template_service_broker_rollout_options": {"state": "absent"}
        },
    }
    results = run_roles(plane, *(("template_service_broker", install | variables) for variables in cases.values()))
    for message, result in zip(cases, results, strict=True):
        assert message in result["msg"]
    assert writes(plane) == before
    plane.kubectl("delete", "node", "tainted")


def test_check_mode_and_removal_write_nothing_to_an_empty_cluster(tmp_path):
    with ControlPlane(tmp_path, audit=True) as empty:
        empty.kubectl.apply(node("n1"))
        empty.kubectl("create", "--validate=false", "--filename", CATALOG)
        empty.kubectl("wait", "--for=condition=Established", "--timeout=120s", "--filename", CATALOG)
        before = writes(empty)
        broker = "template_service_broker", {"template_service_broker_install": True}
        results = run_roles(empty, broker, volumes(local_volume()), arguments=["--check", "--diff"])
        assert outcomes(results) == [True, True]
        assert "origin-template-service-broker" in json.dumps(results[0]["diff"])
        assert "brokers/template.openshift.io" in json.dumps(results[0]["diff"])
        assert "disks-local-diskmaker" in json.dumps(results[1]["diff"])
        broker = "template_service_broker", {"template_service_broker_remove": True}
        assert outcomes(run_roles(empty, broker, volumes(local_volume(), local_volume_state="absent"))) == [
            False,
            False,
        ]
        assert writes(empty) == before > 0


def test_a_broker_whose_service_does_not_answer_is_not_healthy(plane):
    client = Client({"kubeconfig": str(plane.kubeconfig)}, {})
    run = Run(lambda: client, module=None, options={}, wait_timeout=1, check_mode=False, warn=None)
    with pytest.raises(UpkeepError, match=r"Service has not been healthy for 1 s: .*not found"):
        await_health(run)


def test_removing_the_broker_keeps_a_namespace_that_holds_a_claim(plane):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    plane.kubectl("create", "namespace", BROKER)
    plane.kubectl("create", "serviceaccount", "apiserver", "-n", BROKER)
    metadata = {"name": "data", "namespace": BROKER}
    plane.kubectl.apply({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim})
    remove = "template_service_broker", {"template_service_broker_remove": True}
    assert outcomes(run_roles(plane, remove, remove)) == [True, False]
    assert plane.kubectl.get("namespace", BROKER)["status"]["phase"] == "Active"
    assert names(plane, "serviceaccounts,pvc", "-n", BROKER) == ["data", "default"]
    plane.kubectl("delete", "pvc", "data", "-n", BROKER)
    assert outcomes(run_roles(plane, remove)) == [True]
    assert BROKER not in names(plane, "namespaces")


def test_the_sample_local_volumes(plane, samples):
    def step(mode, **variables):
        text = (samples / "manifests" / f"local-volume-{mode}.yaml").read_text()
        return "local_volume", {"local_volume_resources": text, "local_volume_namespace": "samples", **variables}

    assert outcomes(run_roles(plane, step("filesystem"), step("filesystem"), step("block"))) == [True, False, True]
    config = plane.kubectl.get("configmap", "example-local-provisioner-configmap", "-n", "samples")["data"]
    assert yaml.safe_load(config["storageClassMap"])["foobar"]["volumeMode"] == "Block"
    before = writes(plane)
    assert outcomes(run_roles(plane, step("block"))) == [False]
    assert writes(plane) == before
    run_roles(plane, step("block", local_volume_state="absent"))
    assert names(plane, "localvolumes,daemonsets", "-n", "samples") == []


def test_local_volumes_are_refused_before_any_change(plane):
    def disks(classes, name="disks", namespace="refusals"):
        return local_volume(name, classes, namespace, nodeSelector=NOWHERE)

    assert outcomes(run_roles(plane, volumes(disks({"used": ["/dev/sdr"]})))) == [True]
    owner = {"apiVersion": "v1", "kind": "Namespace", "name": "refusals", "controller": True}
    owner["uid"] = plane.kubectl.get("namespace", "refusals")["metadata"]["uid"]
    theirs = {"name": "theirs-diskmaker-configmap", "namespace": "refusals", "ownerReferences": [owner]}
    plane.kubectl.apply(
        persistent_volume("pv-used", "used", "sdr", "n1"), {"apiVersion": "v1", "kind": "ConfigMap", "metadata": theirs}
    )
    before = writes(plane)
    fine = disks({"fine": ["/dev/sds"]}, "fine", "untouched")
    cases = {
        "in both class used and class twice": volumes(fine, disks({"used": ["/dev/sdr"], "twice": ["/dev/sdr"]})),
        "class used of LocalVolume refusals/disks": volumes(disks({"other": ["/dev/sdr"]}, "more")),
        "class used, which still has volumes (pv-used)": volumes(fine, disks({"renamed": ["/dev/sdr"]})),
        "An operator manages": volumes(fine, disks({"theirs": ["/dev/sdt"]}, "theirs")),
        "ConfigMap theirs-diskmaker-configmap is owned": volumes(disks(None, "theirs"), local_volume_state="absent"),
        "is not a path under /dev": volumes(fine, disks({"used": ["sdr"]})),
    }
    for message, result in zip(cases, run_roles(plane, *cases.values()), strict=True):
        assert message in result["msg"]
    assert writes(plane) == before


def test_two_local_volumes_share_their_rights_until_the_last_goes(plane):
    def disks(name, class_name, **spec):
        return local_volume(name, {class_name: [f"/dev/{name}"]}, "sharing", nodeSelector=NOWHERE, **spec)

    admins = {"provisioner": "kubernetes.io/no-provisioner", "reclaimPolicy": "Retain", "metadata": {"name": "admins"}}
    plane.kubectl.apply({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", **admins})
    one, two = disks("one", "old-name"), disks("two", "admins")
    steps = (
        volumes(one, two),
        volumes(disks("one", "new-name")),
        volumes(disks("one", "ignored", managementState="Unmanaged")),
        volumes(two, local_volume_state="absent"),
    )
    assert outcomes(run_roles(plane, *steps)) == [True] * 4
    classes = {"admins", "old-name", "new-name", "ignored"}
    assert classes & set(names(plane, "storageclasses")) == {"admins", "new-name"}
    assert names(plane, "daemonsets", "-n", "sharing") == ["one-local-diskmaker", "one-local-provisioner"]
    assert "local-storage-admin" in names(plane, "serviceaccounts", "-n", "sharing")

    remove = volumes(one, local_volume_state="absent")
    assert outcomes(run_roles(plane, remove, remove)) == [True, False]
    assert classes & set(names(plane, "storageclasses")) == {"admins"}
    assert names(plane, "localvolumes,daemonsets,secrets,roles,serviceaccounts", "-n", "sharing") == ["default"]


def test_recreate_replaces_only_the_workloads_and_only_once(plane):
    def step(**spec):
        resource = local_volume("again", {"again": ["/dev/again"]}, "again", nodeSelector=NOWHERE, **spec)
        return volumes(resource, local_volume_strategy="recreate")

    def uids():
        objects = ["localvolume/again", "storageclass/again", "sa/local-storage-admin", "ds/again-local-diskmaker"]
        return plane.kubectl("get", "-n", "again", *objects, "--output=jsonpath={..metadata.uid}").split()

    assert outcomes(run_roles(plane, step())) == [True]
    before = uids()
    assert outcomes(run_roles(plane, step(logLevel="Debug"), step(logLevel="Debug"))) == [True, False]
    assert [old == new for old, new in zip(before, uids(), strict=True)] == [True, True, True, False]


def test_local_volumes_on_a_server_without_server_side_apply(tmp_path):
    with ControlPlane(tmp_path, tools.LEGACY, controllers=True) as legacy:
        first, second = (volumes(local_volume(classes={"a": [path]})) for path in ("/dev/sdb", "/dev/sdc"))
        assert outcomes(run_roles(legacy, first, first, second, second)) == [True, False, True, False]
        daemonsets = legacy.kubectl.get("daemonsets.apps", "-n", "local-storage")["items"]
        generations = [
            item["metadata"]["annotations"]["deprecated.daemonset.template.generation"] for item in daemonsets
        ]
        assert generations == ["2", "2"]


@pytest.mark.main_path
def test_daemonsets_checks_every_entry_first_and_stops_at_a_failure(plane, tmp_path):
    plane.kubectl("create", "namespace", "listed")
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "token"}, "stringData": {"token": SECRET}}
    manifest = tmp_path / "first.json"
    manifest.write_text(json.dumps(agent("first")))
    first = {"namespace": "listed", "src": str(manifest)}
    second = {"namespace": "listed", "definition": [secret, agent("second")]}
    missing = {"namespace": "listed", "name": "missing"}

    def listed(*entries):
        return "daemonsets", {"daemonsets_rollouts": list(entries)}

    (refused,) = run_roles(plane, listed(first, second | {"sock": 1}, first | {"src": "none.yaml"}, {"name": "x"}))
    assert [problem.split(":")[0][-7:] for problem in refused["problems"]] == ["entry 2", "entry 3", "entry 4"]
    assert names(plane, "daemonsets", "-n", "listed") == []

    (stopped,) = run_roles(plane, listed(first, missing, second))
    assert "no DaemonSet named missing" in stopped["msg"]
    assert [entry["name"] for entry in stopped["daemonsets"]] == names(plane, "daemonsets", "-n", "listed") == ["first"]

    results = run_roles(plane, listed(first, second), listed(first, second), arguments=["-vvv", "--diff"])
    assert outcomes(results) == [True, False]
    assert names(plane, "daemonsets", "-n", "listed") == ["first", "second"]


def test_an_entry_is_read_once_so_what_was_checked_is_rolled_out(plane, tmp_path):
    manifest, later = tmp_path / "agent.json", tmp_path / "later.json"
    os.mkfifo(manifest)
    later.write_text(json.dumps(agent("unchecked")))

    def change_after_the_first_read():
        with manifest.open("w") as pipe:
            pipe.write(json.dumps(agent("checked")))
            later.replace(manifest)

    threading.Thread(target=change_after_the_first_read, daemon=True).start()
    plane.kubectl("create", "namespace", "once")
    run_roles(plane, ("daemonsets", {"daemonsets_rollouts": [{"namespace": "once", "src": str(manifest)}]}))
    assert names(plane, "daemonsets", "-n", "once") == ["checked"]


def test_only_drain_only_entries_are_staged(plane, tmp_path):
    plane.kubectl("create", "namespace", "staged")
    drained = agent("network", "OnDelete", **{"upkeep.cluster/replace": "drained"})
    entries = [{"namespace": "staged", "definition": definition} for definition in (agent("logging"), drained)]
    inventory = tmp_path / "hosts.json"
    inventory.write_text(
        json.dumps({"masters": {"hosts": {"m1": {"ansible_connection": "local", "daemonsets_rollouts": entries}}}})
    )
    stage = {"import_role": {"name": "upkeep.cluster.daemonsets", "tasks_from": "stage"}}
    api = {"__upkeep_cluster": {"api": {"kubeconfig": plane.kubeconfig}}}
    play = {"hosts": "masters", "gather_facts": False, "vars": api, "tasks": [stage]}
    run_playbook([play], "-i", inventory).succeeded()
    assert names(plane, "daemonsets", "-n", "staged") == ["network"]
