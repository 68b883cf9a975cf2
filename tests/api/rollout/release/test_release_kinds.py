"""What Deployments, StatefulSets, Jobs and hooks really do."""

import pytest

from support.rollout.case import assert_names
from support.rollout.objects import MISSING_IMAGE, V1, V2, manifest, settings
from support.rollout.releases import deployment, hook, job, outcomes, pods_of, running, statefulset, uids


def replicas(case):
    return case.get("Deployment", "controller")["spec"]["replicas"]


def scale(case, number):
    case.patch("Deployment", "controller/scale", spec={"replicas": number})


def test_an_autoscalers_replicas_survive_upgrades_and_rollbacks(case, release):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "controller"}
    scaler = manifest(
        "autoscaling/v1", "HorizontalPodAutoscaler", "hpa", spec={"scaleTargetRef": target, "maxReplicas": 9}
    )
    release.roll(settings(), deployment(), scaler)
    scale(case, 4)
    assert not release.roll(settings(), deployment(), scaler)["changed"]
    release.roll(settings(), deployment(V2, spec={"replicas": 3}), scaler)
    assert running(case, "controller") == [V2] * 4
    release.fail(settings(), deployment(mode="crash"), scaler, rollback=False)
    scale(case, 5)
    assert release.roll(state="rolled_back")["rolled_back"]
    assert running(case, "controller") == [V2] * 5
    release.roll(state="rolled_back", revision=1)
    assert running(case, "controller") == [V1] * 5


def test_replicas_follow_the_manifest_only_when_that_changes(case, release):
    release.roll(settings(), deployment())
    scale(case, 0)
    result = release.roll(settings(), deployment(V2))
    assert_names(result["warnings"], "keeps the 0 replicas")
    assert (replicas(case), outcomes(result)) == (0, {"controller": "updated"})
    release.roll(settings(), deployment(V2, spec={"replicas": 3}))
    assert running(case, "controller") == [V2] * 3
    assert release.run(settings(), deployment(mode="crash", spec={"replicas": 4}))["rolled_back"]
    assert running(case, "controller") == [V2] * 3
    without = deployment(V2)
    del without["spec"]["replicas"]
    release.roll(settings(), without)
    assert replicas(case) == 3


def test_a_paused_deployment(case, release):
    release.roll(settings(), deployment())
    case.patch("Deployment", "controller", spec={"paused": True})
    assert not release.roll(settings(), deployment())["changed"]
    for objects in ([settings(), deployment(V2)], [settings("two"), deployment()]):
        assert_names(release.refuse(*objects), "paused by someone else", "rollout resume")
    result = release.roll(settings(), deployment(V2, spec={"paused": True}))
    assert (outcomes(result), running(case, "controller")) == ({"controller": "stale"}, [V1, V1])
    assert_names(result["warnings"], "it is paused")


def test_a_partition_is_kept_to_and_named(case, release):
    release.roll(settings(), statefulset())
    objects = [settings(), statefulset(V2, spec={"updateStrategy": {"rollingUpdate": {"partition": 1}}})]
    assert outcomes(release.roll(*objects, check_mode=True)) == {"store": "stale"}
    result = release.roll(*objects)
    assert (outcomes(result), running(case, "store")) == ({"store": "stale"}, [V1, V2])
    assert_names(result["warnings"], "partition of 1 keeps 1 pod")


def test_on_delete_is_rolled_one_pod_at_a_time_unless_staged(case, release):
    spec = {"updateStrategy": {"type": "OnDelete"}, "replicas": 3}
    release.roll(settings(), statefulset(spec=spec))
    assert outcomes(release.roll(settings(), statefulset(V2, spec=spec), strategy="stage")) == {"store": "stale"}
    assert running(case, "store") == [V1] * 3
    release.roll(settings(), statefulset(V2, spec=spec))
    assert running(case, "store") == [V2] * 3
    release.fail(settings(), statefulset(MISSING_IMAGE, spec=spec), rollback=False)
    assert running(case, "store") == [V2, V2, None]


def test_a_stuck_statefulset_pod_is_replaced_by_the_next_good_run(case, release):
    release.roll(settings(), statefulset())
    release.fail(settings(), statefulset(mode="unready"), rollback=False, wait_timeout=1)
    release.roll(settings(), statefulset(V2))
    assert running(case, "store") == [V2, V2]


@pytest.mark.parametrize("change", [{"size": "2Gi"}, {"name": "other"}])
def test_changed_claim_templates_are_refused_early(case, release, change):
    def with_claim(name="data", size="1Gi"):
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
        return statefulset(spec={"replicas": 0, "volumeClaimTemplates": [{"metadata": {"name": name}, "spec": claim}]})

    release.roll(settings(), with_claim())
    assert not release.roll(settings(), with_claim())["changed"]
    with case.unchanged():
        assert_names(release.refuse(settings("two"), with_claim(**change)), "volumeClaimTemplates", "--cascade=orphan")


def test_a_statefulset_that_adopted_its_pods_is_not_removed_by_a_rollback(case, release):
    release.roll(settings(), statefulset())
    case.delete("StatefulSet", "store", propagationPolicy="Orphan")
    case.wait(lambda: not case.get("StatefulSet", "store"), "the deletion")
    result = release.run(settings(), statefulset(mode="crash"))
    assert not result["rolled_back"]
    assert_names(result["msg"], "had been deleted")
    assert running(case, "store") == [V1, None]


def test_a_job_that_its_ttl_removed_runs_again_only_for_a_change(case, release):
    brief = job(spec={"ttlSecondsAfterFinished": 0})
    assert outcomes(release.roll(settings(), brief)) == {"migrate": "updated"}
    case.wait(lambda: not case.list("Job") and not pods_of(case, "migrate"), "the TTL")
    with case.unchanged():
        assert outcomes(release.roll(settings(), brief)) == {"migrate": "unchanged"}
    assert outcomes(release.roll(settings(), brief, deployment()))["migrate"] == "unchanged"
    assert outcomes(release.roll(settings("two"), brief))["migrate"] == "updated"
    case.wait(lambda: not case.list("Job"), "the TTL")
    assert not release.roll(settings("two"), brief)["changed"]
    result = release.run(settings("crash"), brief)
    assert (result["rolled_back"], case.mode()) == (True, "two")


def test_a_failed_job_runs_again(case, release):
    case.create(settings("crash", name="outside"))
    assert_names(release.fail(job(config="outside")), "BackoffLimitExceeded", "exit 3")
    failed = uids(case, "migrate")
    assert_names(release.fail(job(config="outside")), "its last run failed")
    assert uids(case, "migrate").isdisjoint(failed)


def test_an_unschedulable_pod_is_named_within_seconds(case, release):
    message = release.fail(settings(), deployment(nodeSelector={"no": "node"}))
    assert_names(message, "cannot be scheduled", "didn't match")
    assert "wait_timeout" not in message


def created(proxy):
    writes = (call.path.split("/") for call in proxy.calls if call.is_write and call.query.get("force"))
    return [parts[-1] for parts in writes]


def test_hooks_run_in_their_phase_and_order_and_only_for_a_change(case, release):
    hooks = [
        hook(job(name="late", config=None), "pre-install,pre-upgrade", 5),
        hook(job(name="early", config="for-hook"), "pre-install", -1, "hook-succeeded"),
        hook(settings(name="for-hook"), "pre-install", -2, "hook-succeeded"),
        hook(job(name="after"), "post-upgrade"),
        hook(
            manifest("v1", "Pod", "bare", **job()["spec"]["template"]) | {"metadata": {"name": "bare"}}, "post-install"
        ),
        hook(job(name="never"), "pre-delete,test,pre-rollback"),
    ]
    hooks[4]["metadata"]["annotations"] |= job()["spec"]["template"]["metadata"]["annotations"]
    proxy, case.defaults["isolate_config"] = case.proxy(), False
    release.roll(settings(), deployment(), *hooks)
    assert created(proxy) == ["for-hook", "early", "late", "settings", "controller", "bare"]
    assert (case.names("Job"), case.get("ConfigMap", "for-hook")) == (["late"], None)
    proxy.calls.clear()
    assert not release.roll(settings(), deployment(), *hooks)["changed"]
    release.roll(settings(), deployment(V2), *hooks)
    release.roll(state="rolled_back")
    assert created(proxy) == ["late", "controller", "after", "controller"]
    release.roll(state="absent")
    assert (case.list("Job"), case.get("Pod", "bare")) == ([], None)


@pytest.mark.parametrize(
    ("phase", "mode"), [("pre-upgrade", "crash"), ("post-upgrade", "crash"), ("pre-upgrade", "endless")]
)
def test_a_failed_hook_fails_the_release(case, release, phase, mode):
    release.roll(settings(), deployment())
    patience = 8 if mode == "endless" else 60
    result = release.run(settings(), deployment(V2), hook(job(mode=mode), phase), wait_timeout=patience)
    assert_names(result["msg"].splitlines()[0], "Job .*/migrate failed", f"{phase} hook")
    assert (result["rolled_back"], running(case, "controller")) == (True, [V1, V1])
    assert case.names("Job") == (["migrate"] if mode == "crash" else [])
