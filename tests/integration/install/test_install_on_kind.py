"""An installed copy of the collection, on each ansible-core and by each way of running a module."""

import os
import subprocess
import uuid

import pytest
import yaml

from support import environments, installs, tools
from support.examples import examples_of
from support.playbook import run_playbook, run_tasks
from support.rollout.objects import settings
from support.rollout.releases import path_with, small_chart, with_mode

ROLLOUT = "upkeep.cluster.k8s_daemonset_rollout"
NODES = ["upkeep-worker", "upkeep-worker2"]


def agent(tag, **metadata):
    container = {
        "name": "agent",
        "image": f"upkeep.test/busybox:{tag}",
        "command": ["sh", "-c", "trap 'exit 0' TERM; sleep 86400 & wait"],
    }
    labels = {"app": "agent"}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": "agent", **metadata},
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        },
    }


def ready_images(kind, namespace):
    pods = kind.get("pods", "--namespace", namespace)["items"]
    return sorted(
        (pod["spec"]["nodeName"], pod["spec"]["containers"][0]["image"])
        for pod in pods
        if pod["status"]["containerStatuses"][0]["ready"]
    )


@pytest.fixture
def old_agent(kind):
    """Makes a namespace in which version 1 runs."""
    namespaces = []

    def install(namespace=None, name="agent"):
        namespaces.append(namespace := namespace or f"install-{uuid.uuid4().hex[:8]}")
        kind("create", "namespace", namespace)
        kind.apply(agent(1, namespace=namespace, name=name))
        ready = f"--for=jsonpath={{.status.numberReady}}={len(NODES)}"
        kind("wait", f"daemonset/{name}", "--namespace", namespace, ready, "--timeout=180s")
        return namespace

    yield install
    kind("delete", "namespace", "--wait=false", *namespaces)


@pytest.fixture
def bastion(kind):
    """The inventory line of another host, which has our libraries and sees nothing of the checkout."""
    name = f"upkeep-bastion-{uuid.uuid4().hex[:8]}"
    python = environments.bin_dir("oldest") / "python"
    mounts = [f"--volume={path}:{path}:ro" for path in (python.parents[1], tools.bin_dir("python3.12").parent)]
    start = ["docker", "run", "--detach", f"--name={name}", "--network=upkeep", *mounts, "upkeep.test/debian:12"]
    subprocess.run([*start, "sleep", "1200"], check=True, capture_output=True)
    yield f"bastion ansible_host={name} ansible_connection=container ansible_python_interpreter={python}"
    subprocess.run(["docker", "rm", "--force", name], check=True, capture_output=True)


def comparable(result, namespace):
    """The documented fields, less the namespace's name and the timings."""
    daemonsets = [
        {**each, "namespace": each["namespace"] == namespace, "nodes": [{**row, "seconds": 0} for row in each["nodes"]]}
        for each in result["daemonsets"]
    ]
    return {"changed": result["changed"], "rolled_back": result["rolled_back"], "daemonsets": daemonsets}


def test_in_process_delegated_and_async_give_the_same_result(kind, old_agent, bastion, tmp_path):
    admin = ["docker", "exec", "upkeep-control-plane", "cat", "/etc/kubernetes/admin.conf"]
    kubeconfig = yaml.safe_load(subprocess.run(admin, check=True, capture_output=True).stdout)
    (tmp_path / "hosts").write_text(bastion)
    manifest = tmp_path / "agent.yaml"  # only the controller has it
    manifest.write_text(yaml.safe_dump(agent(2)))
    ways = {old_agent(): way for way in ({}, {"delegate_to": "bastion"}, {"async": 300, "poll": 1})}
    tasks = [
        {
            "name": namespace,
            ROLLOUT: {"namespace": namespace, "src": manifest, "kubeconfig": kubeconfig, "soak": 0},
            **way,
        }
        for namespace, way in ways.items()
    ]

    run = run_tasks(tasks, "-i", tmp_path / "hosts", env={"ANSIBLE_ASYNC_DIR": tmp_path}).succeeded()

    first, *others = [comparable(result, result["task"]) for result in run.results]
    assert [row["outcome"] for row in first["daemonsets"][0]["nodes"]] == ["updated"] * len(NODES)
    assert others == [first, first]
    for namespace in ways:
        assert ready_images(kind, namespace) == [(node, "upkeep.test/busybox:2") for node in NODES]


def test_the_modules_examples_run(kind, old_agent, tmp_path):
    old_agent("logging", "fluent-bit")
    (tmp_path / "fluent-bit.yaml").write_text(yaml.safe_dump(agent(2, name="fluent-bit")))
    survey = yaml.safe_load(examples_of("k8s_daemonset_info"))
    rollouts = yaml.safe_load(examples_of("k8s_daemonset_rollout").replace("soak: 60", "soak: 1"))
    playbook = tmp_path / "examples.yml"
    small_chart(tmp_path / "charts" / "collector", with_mode(".Values.controller"))
    install = {"name": "Install", ROLLOUT: {"namespace": "logging", "release": "collector", "definition": settings()}}
    tasks = [install, *survey, *rollouts]
    playbook.write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))

    run = run_playbook(playbook, env={"PATH": path_with("helm")}).succeeded()

    assert "fluent-bit" in [each["name"] for each in run.results[1]["daemonsets"]]
    assert run.changed == [task["name"] for task in (install, *rollouts)]
    assert kind.get("daemonsets,pods", "--namespace=logging")["items"] == []


# Preflight looks at the whole cluster, so other tests' broken pods would stop it.
@pytest.mark.disruptive
@pytest.mark.parametrize(
    ("core", "source"), [("oldest", installs.build), ("newest", installs.git_url)], ids=["oldest-tarball", "newest-git"]
)
def test_the_upgrade_playbook_rolls_out_a_manifest(core, source, kind, old_agent, tmp_path):
    variables = installs.install(source(tmp_path / "source"), tmp_path / "collections")
    namespace = old_agent()
    (tmp_path / "agent.yaml").write_text(yaml.safe_dump(agent(2)))
    rollouts = [{"namespace": namespace, "src": str(tmp_path / "agent.yaml"), "soak": 0}]
    (tmp_path / "vars.yml").write_text(yaml.safe_dump({"daemonsets_rollouts": rollouts}))

    run_playbook(
        *("upkeep.cluster.upgrade", "-i", os.environ["UPKEEP_TEST_INVENTORY"], "-e", "@vars.yml"),
        bin_dir=environments.bin_dir(core),
        env={**variables, "ANSIBLE_ALLOW_BROKEN_CONDITIONALS": "false"},
        cwd=tmp_path,
    ).succeeded()

    assert ready_images(kind, namespace) == [(node, "upkeep.test/busybox:2") for node in NODES]
    assert "upkeep-worker2" in (tmp_path / "upkeep-reports" / "latest.html").read_text()
