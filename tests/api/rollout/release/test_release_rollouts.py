"""A release says "ok" only when every workload runs it, and a failure takes all of it back."""

import threading

import pytest

from support.rollout.canaries import grant
from support.rollout.case import assert_names
from support.rollout.direct import Direct
from support.rollout.fleet import few
from support.rollout.objects import MISSING_IMAGE, V1, V2, manifest, settings, token, with_metadata
from support.rollout.releases import (
    daemonset,
    deployment,
    job,
    outcomes,
    pods_of,
    replaced,
    role,
    running,
    service,
    statefulset,
    suite,
    uids,
)

NAMES = ("controller", "store", "migrate", "agent")
BUILDERS = dict(zip(NAMES, (deployment, statefulset, job, daemonset), strict=True))


def all_running(case):
    return {name: running(case, name) for name in NAMES}


def all_on(image):
    return {"controller": [image] * 2, "store": [image] * 2, "migrate": [image], "agent": [image] * 3}


@pytest.mark.main_path
def test_install_upgrade_and_repeat(either_case):
    case = either_case
    result = case.roll(suite(), release="suite")
    assert (result["revision"], outcomes(result)) == (1, dict.fromkeys(NAMES, "updated"))
    assert all_running(case) == all_on(V1)
    foretold = case.check(suite(V2), release="suite")
    result = case.roll(suite(V2), release="suite")
    assert all_running(case) == all_on(V2)
    assert (result["revision"], result["workloads"]) == (foretold["revision"], foretold["workloads"])
    proxy = case.proxy()
    assert outcomes(case.repeat(suite(V2), release="suite")) == dict.fromkeys(NAMES, "unchanged")
    assert not [call for call in proxy.calls if call.is_write]


def test_config_rolls_exactly_the_workloads_that_consume_it(case, release):
    objects = replaced(suite(), token(), statefulset(config=None, secret="token"))
    release.roll(*objects)
    store, others = uids(case, "store"), uids(case, "controller", "migrate", "agent")
    objects = replaced(objects, settings("two"))
    release.roll(*objects)
    assert uids(case, "store") == store
    assert others.isdisjoint(uids(case, *NAMES))
    assert {pod["status"]["message"] for name in ("controller", "migrate") for pod in pods_of(case, name)} == {"two"}
    others = uids(case, "controller", "migrate", "agent")
    assert outcomes(release.roll(*replaced(objects, token("two"))))["store"] == "updated"
    assert uids(case, "store").isdisjoint(store)
    assert uids(case, "controller", "migrate", "agent") == others


def test_config_that_is_reloaded_in_place_rolls_nothing(case, release):
    def objects(mode):
        return replaced(suite(), with_metadata(settings(mode), annotations={"upkeep.cluster/reload": "in-place"}))

    release.roll(*objects("one"))
    before = uids(case, *NAMES)
    assert release.roll(*objects("two"))["changed"]
    assert (case.mode(), uids(case, *NAMES)) == ("two", before)


@pytest.mark.parametrize("name", NAMES)
def test_a_failure_of_any_workload_takes_every_kind_back(case, release, name):
    release.roll(*suite())
    added = [service(name="new"), settings(name="new"), deployment(name="new", config="new")]
    bad = replaced(suite(V2, "two"), service(81), role("list"), BUILDERS[name](V2, mode="crash"), *added)
    result = release.run(*bad)
    assert_names(result["msg"].splitlines()[0], f"/{name} failed to roll out", "exit 3")
    assert (result["rolled_back"], result["revision"], outcomes(result)[name]) == (True, 1, "failed")
    assert all_running(case) == all_on(V1)
    assert {pod["status"]["message"] for each in NAMES for pod in pods_of(case, each)} == {"one"}
    assert case.get("Service", "api")["spec"]["ports"][0]["port"] == 80
    assert case.get("Role", "reader")["rules"][0]["verbs"] == ["get"]
    assert not any(case.get(kind, "new") for kind in ("Service", "ConfigMap", "Deployment"))
    assert not pods_of(case, "new")
    with case.unchanged():
        assert not release.roll(*suite())["changed"]
        assert not release.roll(state="rolled_back")["changed"]


def test_daemonsets_wait_for_the_controllers_and_webhooks_for_all(case, release):
    release.roll(*suite())
    agents, name = uids(case, "agent"), case.namespace
    webhook = manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name)
    proxy = case.proxy()
    assert_names(release.fail(*replaced(suite(V2), deployment(MISSING_IMAGE), webhook)), "cannot pull image")
    assert uids(case, "agent") == agents
    assert not [
        call for call in proxy.calls if call.is_write and ("/daemonsets/" in call.path or "webhook" in call.path)
    ]


def test_bad_config_alone_is_taken_back_and_spares_the_old_pods(case, release):
    release.roll(settings(), deployment())
    before = uids(case, "controller")
    assert release.run(settings("crash"), deployment())["rolled_back"]
    assert (case.mode(), uids(case, "controller")) == ("one", before)


def test_an_old_pod_that_started_with_the_failed_config_is_replaced(case, release):
    case.defaults["isolate_config"] = False
    release.roll(settings(), deployment())
    release.fail(settings("two"), deployment(mode="crash"), rollback=False)
    old = next(pod for pod in pods_of(case, "controller") if pod["status"]["message"] == "one")
    case.delete("Pod", old["metadata"]["name"])
    case.wait(lambda: "two" in [pod["status"].get("message") for pod in pods_of(case, "controller")], "its successor")
    assert release.roll(state="rolled_back")["rolled_back"]
    assert [pod["status"]["message"] for pod in pods_of(case, "controller")] == ["one", "one"]


def test_a_first_install_starts_everything_together_and_is_left_for_inspection(case, release):
    message = release.fail(*replaced(suite(), daemonset(MISSING_IMAGE)))
    assert_names(message, "DaemonSet .*/agent failed", "first install is not rolled back")
    assert all(case.get(kind, name) for kind, name in (("Deployment", "controller"), ("StatefulSet", "store")))
    assert_names(release.refuse(state="rolled_back"), "first install")
    result = release.roll(settings(), daemonset())
    assert (result["revision"], len(result["pruned"])) == (1, 5)
    assert not case.list("Deployment")


def test_a_workload_that_was_broken_by_someone_else_is_no_ok(case, release):
    release.roll(deployment(config=None))
    pod = pods_of(case, "controller")[0]["metadata"]["name"]
    case.patch("Pod", f"{pod}/status", status={"conditions": [{"type": "Ready", "status": "False"}]})
    assert_names(release.fail(deployment(config=None), wait_timeout=1), "no progress for 1 s", f"{pod} is not ready")


def test_a_deployment_that_fails_while_a_daemonset_rolls_stops_it(case, release):
    release.roll(*suite())
    case.start(suite(V2), soak=15, batches=[1])
    case.wait(lambda: V2 in running(case, "agent"), "the canary")
    pod = pods_of(case, "controller")[0]
    status = {**pod["status"]["containerStatuses"][0], "restartCount": 2}
    case.patch("Pod", f"{pod['metadata']['name']}/status", status={"containerStatuses": [status]})
    result = case.finish(failed=True)
    assert_names(result["msg"].splitlines()[0], "Deployment .*/controller failed", "keeps crashing")
    assert result["rolled_back"]
    assert all_running(case) == all_on(V1)


def test_what_someone_else_has_changed_is_not_taken_back(case, release):
    release.roll(*suite())
    case.start(replaced(suite(), service(81), deployment(mode="unready")), wait_timeout=4)
    case.wait(lambda: None in running(case, "controller"), "the new pod")
    case.patch("Service", "api", spec={"sessionAffinity": "ClientIP"})
    result = case.finish(failed=True)
    assert not result["rolled_back"]
    assert_names(result["msg"], "Service .*/api was changed by someone else")
    assert case.get("Service", "api")["spec"]["sessionAffinity"] == "ClientIP"
    assert running(case, "controller") == [V1, V1]


def test_a_crd_is_never_taken_back(case, release):
    def crd(*versions):
        schema = {"openAPIV3Schema": {"type": "object"}}
        served = [{"name": each, "served": True, "storage": each == "v1", "schema": schema} for each in versions]
        spec = {"group": f"{case.namespace}.test", "scope": "Namespaced", "versions": served}
        spec["names"] = {"kind": "Thing", "plural": "things"}
        return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"things.{spec['group']}", spec=spec)

    release.roll(crd("v1"), deployment(config=None))
    result = release.run(crd("v1", "v2"), deployment(config=None, mode="crash"))
    assert result["rolled_back"]
    assert_names(result["msg"], "CustomResourceDefinition things.* stays", "never taken back")
    release.roll(crd("v1", "v2"), deployment(V2, config=None))
    assert_names(release.roll(state="rolled_back")["warnings"], "never taken back")
    assert len(release.get(crd())["spec"]["versions"]) == 2
    assert running(case, "controller") == [V1, V1]


def test_a_restart_by_name_runs_no_job_and_makes_no_revision(case, release):
    release.roll(*suite())
    before, jobs = uids(case, *NAMES), uids(case, "migrate")
    assert release.roll(state="restarted")["revision"] == 1
    assert uids(case, *NAMES) & before == jobs
    assert not release.roll(*suite())["changed"]


def test_a_daemonset_joins_a_release_with_no_restart(case):
    objects = [settings(), token(), daemonset(secret="token")]
    Direct(case).roll(*objects)
    before = uids(case, "agent")
    Direct(case).roll(*objects, release="suite")
    assert uids(case, "agent") == before
    Direct(case).roll(*replaced(objects, token("two")), release="suite")
    assert uids(case, "agent").isdisjoint(before)


def test_a_task_without_a_release_warns_and_does_not_wait(case):
    result = Direct(case).roll(deployment(MISSING_IMAGE, config=None))
    assert_names(result["warnings"], "Deployment .*/controller", "does not wait")
    assert not {"workloads", "pruned", "revision"} & result.keys()


def test_the_documented_roles_are_enough(case, release):
    grant(case, "rollout", "release")
    objects = [settings(), token(), deployment(secret="token"), statefulset(), job(), daemonset()]
    release.roll(*objects)
    assert release.run(*replaced(objects, settings("crash")))["rolled_back"]
    assert len(release.roll(*objects[:3])["pruned"]) == 3
    release.roll(state="rolled_back")
    assert all_running(case) == all_on(V1)
    release.roll(state="absent")
    assert case.list("Pod") == []


def test_threads_do_not_grow_with_the_release(case, release):
    def most_threads(count, image):
        objects = [build(image, name=f"{name}-{n}", config=None) for n in range(count) for name, build in builders]
        proxy, counts = case.proxy(), []
        proxy.before = lambda call: counts.append(sum("(_run)" in each.name for each in threading.enumerate()))
        release.roll(*objects)
        return max(counts)

    builders = [("d", deployment), ("a", few)]
    assert most_threads(6, V1) <= most_threads(1, V2) + 4
