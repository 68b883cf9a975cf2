"""No ConfigMap or Secret is deleted while a pod or a workload's template names it."""

import pytest

from support.rollout import others
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import MISSING_IMAGE, V1, V2, agent, manifest, on, settings, token


def workload(kind, config, **pod):
    """It runs nowhere."""
    spec = agent(name="other", config=config, nodeSelector={"no": "node"}, **pod)["spec"]
    if kind == "Pod":
        return manifest("v1", kind, "other", spec=spec["template"]["spec"])
    if kind == "CronJob":
        spec["template"]["spec"]["restartPolicy"] = "Never"
        job = {"spec": {"template": spec["template"]}}
        return manifest("batch/v1", kind, "other", spec={"schedule": "0 0 1 1 *", "jobTemplate": job})
    return manifest("apps/v1", kind, "other", spec=spec | ({} if kind == "DaemonSet" else {"replicas": 0}))


@pytest.mark.parametrize("kind", ["Pod", "Deployment", "StatefulSet", "DaemonSet", "CronJob"])
def test_a_rollback_keeps_new_config_that_another_workload_now_names(case, kind):
    case.install(settings(), few())
    others.once(case.proxy(), others.is_pod_deletion, lambda: case.create(workload(kind, "next")))
    result = case.fail([settings(name="next"), token(), few(MISSING_IMAGE, config="next", secret="token")])
    assert (result["rolled_back"], result["kept"]) == (True, [f"ConfigMap {case.namespace}/next"])
    assert (bool(case.get("ConfigMap", "next")), case.get("Secret", "token")) == (True, None)
    assert_names(result.warnings, f"{kind} {case.namespace}/other")


def test_absent_keeps_what_others_name_and_removes_what_only_its_own_workloads_do(case):
    own = workload("Deployment", "settings")
    release = [settings(), token(), few(), own]
    case.roll(release)
    case.create(workload("Pod", None, imagePullSecrets=[{"name": "token"}]))
    assert case.check(release, state="absent")["kept"] == [f"Secret {case.namespace}/token"]
    assert case.roll(release, state="absent")["kept"] == [f"Secret {case.namespace}/token"]
    assert (case.names("Secret"), case.get("ConfigMap", "settings")) == (["token"], None)
    case.repeat(release, state="absent")


def test_recreate_changes_shared_config_in_place_or_refuses_before_any_change(case):
    case.install(settings(), few())
    case.create(workload("Deployment", "settings"))
    uid = case.get("ConfigMap", "settings")["metadata"]["uid"]
    case.roll([settings("two") | {"immutable": True}, few(V2)], strategy="recreate")
    assert (case.get("ConfigMap", "settings")["metadata"]["uid"], case.mode()) == (uid, "two")
    assert_names(case.refuse([settings("three") | {"immutable": True}, few()], strategy="recreate"), "immutable")


def test_old_pods_do_not_come_back_with_optional_config_that_the_failed_release_made(case):
    optional = {"volumes": [{"name": "extra", "configMap": {"name": "extra", "optional": True}}]}
    case.roll([settings(), few(**optional)])
    seen = []
    case.proxy().before = lambda call: (
        seen.append(bool(case.get("ConfigMap", "extra"))) if others.is_pod_deletion(call) else None
    )
    assert case.fail([settings(name="extra"), few(MISSING_IMAGE, **optional)])["rolled_back"]
    assert (seen, case.images()) == ([True, False], on(FEW, V1))


@pytest.mark.parametrize("task", [{"definition": few(V2), "rollback": False}, {"name": "agent", "state": "absent"}])
def test_a_finalizer_that_keeps_a_pod_is_named(case, task):
    case.install(settings(), few(terminationGracePeriodSeconds=1))
    stuck = case.pods()[FEW[0]].name
    case.patch("Pod", stuck, metadata={"finalizers": ["upkeep.test/stuck"]})
    case.callback(case.patch, "Pod", stuck, metadata={"finalizers": None})
    assert_names(case.fail(**task, wait_timeout=4)["msg"], stuck, "finalizer upkeep.test/stuck")
