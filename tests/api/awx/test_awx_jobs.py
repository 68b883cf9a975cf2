"""The example's jobs, run through ansible-runner and judged by the cluster."""

import base64
import functools
import json
import re
from pathlib import Path

import pytest
import yaml
from bench.clusters import NAMESPACE
from bench.objects import image_of

from support import environments, paths
from support.kubectl import wait_until
from support.rollout.objects import settings
from support.rollout.releases import deployment, path_with, small_chart

OLD, NEW, BAD = "busybox:1.37", "busybox:1.38", "busybox:crashes"
NODES = {"node-00000", "node-00001", "node-00002"}
AGENT = f"{NAMESPACE}/node-agent"
PASSWORDS = ["planted-old-password", "planted-new-password"]
# As a text question, or -e, would give them.
ANSWERS = {"rollout_namespace": NAMESPACE, "rollout_batches": "1, 100%", "rollout_soak": "0"}


def release(project, image, password=None):
    """Edits the project's manifest, and returns its objects."""
    config, daemonset = yaml.safe_load_all((paths.ROOT / "examples/awx/manifests/node-agent.yaml").read_text())
    container = daemonset["spec"]["template"]["spec"]["containers"][0]
    container["image"] = image
    objects = [config, daemonset]
    if password:
        container["envFrom"].append({"secretRef": {"name": "login"}})
        objects.append({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}})
        objects[-1]["stringData"] = {"PASSWORD": password}
    (project / "manifests" / "node-agent.yaml").write_text(yaml.safe_dump_all(objects))
    return objects


def install(fleet, objects, strategy="RollingUpdate"):
    objects[1]["spec"]["updateStrategy"] = {"type": strategy}
    fleet.plane.kubectl.apply(*({**one, "metadata": {**one["metadata"], "namespace": NAMESPACE}} for one in objects))
    wait_until(lambda: fleet.nodes_running(OLD) == NODES, "the first pods")


def test_check_roll_out_and_roll_back_on_the_oldest_core(fleet, project, launch):
    install(fleet, release(project, OLD, PASSWORDS[0]))
    release(project, NEW, PASSWORDS[1])
    launch = functools.partial(launch, bin_dir=environments.bin_dir("oldest"), arguments="-vvvv --diff")

    check = launch("rollout", ANSWERS, arguments="-vvvv --diff --check").succeeded()
    assert fleet.nodes_running(OLD) == NODES
    assert NEW in check.output
    assert (check.report["check_mode"], check.report["pods"]["updated"]) == (True, 3)

    rollout = launch("rollout", ANSWERS).succeeded()
    assert fleet.nodes_running(NEW) == NODES
    progress = [event["stdout"] for event in rollout.events if event["event"] == "verbose"]
    assert any(re.search(rf"{AGENT}: batch 2/2, \d/3 nodes", line) for line in progress), progress
    assert rollout.report["outcome"] == "succeeded"
    assert rollout.report["pods"] == {"current": 3, "stale": 0, "failed": 0, "skipped": 0, "updated": 3}
    stored = json.loads(Path(rollout.report["files"]["json"]).read_text())
    assert stored["daemonsets"][0]["images"] == {"before": [OLD], "after": [NEW]}

    rollback = launch("rollback", {"rollout_namespace": NAMESPACE}).succeeded()
    assert fleet.nodes_running(OLD) == NODES
    for job in (check, rollout, rollback):
        assert_absent([*PASSWORDS, fleet.plane.tokens["admin"]], job)


@pytest.mark.parametrize("core", ["oldest", None])
def test_a_failed_rollout_leaves_artifacts_and_no_secret(fleet, project, launch, core):
    install(fleet, release(project, OLD, PASSWORDS[0]))
    release(project, BAD, PASSWORDS[1])
    fleet.kubelet.crashes = lambda pod: image_of(pod) == BAD

    job = launch("rollout", ANSWERS, arguments="-vvvv --diff", bin_dir=core and environments.bin_dir(core))
    assert job.status == "failed"
    assert fleet.nodes_running(OLD) == NODES, job.output
    assert (job.report["outcome"], job.report["failed_daemonsets"]) == ("failed", [AGENT])
    assert "crash" in job.report["failures"][0]["cause"]
    assert_absent([*PASSWORDS, fleet.plane.tokens["admin"]], job)


def test_the_workflows_canary_is_rolled_back_or_promoted(fleet, project, launch):
    workflow = yaml.safe_load((project / "setup/job_templates.yml").read_text())["canary_workflow"]
    nodes = {node["identifier"]: node for node in workflow}

    def follow(node, edge):
        """As AWX does, from an approval's answer."""
        (successor,) = nodes[node]["related"][edge]
        return run(successor["identifier"])

    def run(node):
        job = nodes[node]["unified_job_template"]["name"].removeprefix("upkeep ")
        return launch(job, ANSWERS | nodes[node].get("extra_data", {})).succeeded()

    install(fleet, release(project, OLD, PASSWORDS[0]))
    release(project, NEW, PASSWORDS[1])
    canary = run("canary")
    assert (fleet.nodes_running(NEW), canary.report["paused_daemonsets"]) == ({min(NODES)}, [AGENT])

    audit = launch("audit", {"report_fail_on": "stale,paused"})
    assert (audit.status, audit.report["stale_daemonsets"]) == ("failed", [])
    sentence = rf"DaemonSet {AGENT} is paused since 20\d\d-.* UTC, with its canary on {min(NODES)}"
    assert re.search(sentence, audit.output) and re.search(sentence, Path(audit.report["files"]["html"]).read_text())

    follow("approval", "failure_nodes")
    assert fleet.nodes_running(OLD) == NODES
    run("canary")
    promoted = follow("approval", "success_nodes")
    assert (fleet.nodes_running(NEW), promoted.report["pods"]["updated"]) == (NODES, 2)


def assert_absent(secrets, job):
    everything = json.dumps(job.events) + "".join(Path(path).read_text() for path in job.report["files"].values())
    encoded = [base64.b64encode(secret.encode()).decode() for secret in secrets]
    assert [secret for secret in secrets + encoded if secret in everything] == []


def auditor_token(kubectl, binding):
    """For a user who has exactly the documented role, through this kind of binding."""
    kubectl("apply", "--filename", paths.ROOT / "examples/rbac/audit.yaml")
    create = functools.partial(kubectl, "--namespace", NAMESPACE, "create")
    create("serviceaccount", binding)
    create(binding, "audit", "--clusterrole=upkeep-audit", f"--serviceaccount={NAMESPACE}:{binding}")
    return create("token", binding).strip()


def test_audit_finds_stale_pods_with_rights_to_read_only(fleet, project, launch):
    kubectl = fleet.plane.kubectl
    install(fleet, release(project, OLD), "OnDelete")
    kubectl("--namespace", NAMESPACE, "set", "image", "daemonset/node-agent", f"agent={NEW}")
    everywhere, in_namespace = auditor_token(kubectl, "clusterrolebinding"), auditor_token(kubectl, "rolebinding")

    report = launch("audit", token=everywhere).succeeded().report
    assert (report["stale_daemonsets"], report["pods"]["stale"]) == ([AGENT], 3)

    strict = launch("audit", {"report_namespace": NAMESPACE, "report_fail_on": ["stale"]}, token=in_namespace)
    assert (strict.status, strict.report["outcome"]) == ("failed", "failed")
    assert f"DaemonSet {AGENT} is stale on node-00000, node-00001, node-00002" in strict.output
    assert fleet.nodes_running(OLD) == NODES


def test_an_audit_that_cannot_read_the_cluster_fails(launch):
    job = launch("audit", token="planted-expired-token", arguments="-vvvv")
    assert (job.status, job.report["cluster_read"]) == ("failed", False)
    assert "did not accept the credentials" in job.report["failures"][0]["cause"]
    assert_absent(["planted-expired-token"], job)


def test_an_audit_of_a_mistyped_namespace_fails(launch):
    job = launch("audit", {"report_namespace": "loging"})
    assert job.status == "failed"
    assert "report_namespace is 'loging', and there is no such namespace" in job.report["failures"][0]["cause"]


@pytest.mark.parametrize("core", ["oldest", None])
def test_a_chart_is_rolled_out_audited_and_rolled_back(fleet, project, launch, monkeypatch, core):
    monkeypatch.setenv("PATH", path_with("helm"))
    launch = functools.partial(launch, bin_dir=core and environments.bin_dir(core))
    answers = ANSWERS | {"rollout_manifest": "small", "rollout_release": "small"}
    for image in (OLD, NEW):
        small_chart(project / "manifests" / "small", yaml.safe_dump_all([settings(), deployment(image)]))
        assert launch("rollout", answers).succeeded().report["troubled_releases"] == []
    launch("rollback", answers | {"rollout_name": "unused"}).succeeded()
    live = fleet.plane.kubectl.get("deployment", "controller", "-n", NAMESPACE)
    assert image_of(live["spec"]["template"]) == OLD

    fleet.plane.kubectl("delete", "deployment", "controller", "-n", NAMESPACE)
    audit = launch("audit", {"report_fail_on": "failed"})
    assert (audit.report["outcome"], audit.report["troubled_releases"]) == ("failed", [f"{NAMESPACE}/small"])
    assert f"Deployment {NAMESPACE}/controller of Release {NAMESPACE}/small is missing" in audit.output
