"""Bad releases on real kubelets: the cause is named, and the old pods come back."""

import pytest

from support.rollout.case import assert_names
from support.rollout.objects import (
    FIRST,
    MISSING_IMAGE,
    NODES,
    V1,
    V2,
    WORKERS,
    agent,
    everywhere,
    manifest,
    on,
    only_on,
    settings,
    token,
)

# Far longer than a test may take, so a task that ends has not waited for it.
FOREVER = 3600
# With no probe a doomed container can look ready for a moment, and a busy kubelet is slow to say otherwise.
SOAK = 15
HOG = ["sh", "-c", "echo filling memory; tail /dev/zero"]
NO_SUCH_FOLDER = [{"name": "data", "hostPath": {"path": "/no/such/folder", "type": "Directory"}}]
BAD_RELEASES = {
    "pull": (agent(MISSING_IMAGE), ["pull", MISSING_IMAGE]),
    "crash": (
        agent(V2, container={"command": ["sh", "-c", "echo no cgroup v2; exit 7"]}),
        [r"exit\D*7", "no cgroup v2"],
    ),
    "init crash": (
        agent(V2, initContainers=[{"name": "prepare", "image": V2, "command": ["sh", "-c", "echo no disk; exit 8"]}]),
        ["prepare", r"exit\D*8", "no disk"],
    ),
    "out of memory": (
        agent(V2, container={"command": HOG, "resources": {"limits": {"memory": "24Mi"}}}),
        ["OOM|memory"],
    ),
    "no such command": (agent(V2, container={"command": ["/no/such/program"]}), ["/no/such/program"]),
    "unschedulable": (agent(V2, container={"resources": {"requests": {"cpu": "900"}}}), ["Insufficient cpu"]),
    "mount": (
        agent(V2, volumes=NO_SUCH_FOLDER, container={"volumeMounts": [{"name": "data", "mountPath": "/data"}]}),
        ["mount", "/no/such/folder"],
    ),
}


def failed_row(result, name="agent"):
    rows = [row for row in result.rows(name).values() if row.get("reason") and row["outcome"] in ("failed", "restored")]
    assert rows, result
    return rows[0]


def assert_restored(case, result, nodes=WORKERS):
    assert result["rolled_back"] is True, result["msg"]
    assert (case.image(), case.mode(), case.strategy(), case.locks()) == (V1, "one", "RollingUpdate", [])
    assert (case.images(), case.modes()) == (on(nodes, V1), on(nodes, "one"))


@pytest.mark.parametrize("fault", BAD_RELEASES)
def test_a_bad_pod_fails_early_with_its_cause_and_is_rolled_back(case, fault):
    release, facts = BAD_RELEASES[fault]
    case.install(settings(), agent())
    with case.history() as history:
        result = case.fail([settings(), release], wait_timeout=FOREVER, soak=SOAK)
    assert_restored(case, result)
    node = failed_row(result)["node"]
    bad_pods = {
        pod.name
        for state in history.states
        for pod in state
        if pod.node == node and pod.image == release_image(release)
    }
    assert_names(result["msg"], rf"{node}\b", "|".join(bad_pods), *facts)
    assert_names(result["msg"].splitlines()[0], f"{case.namespace}/agent", rf"{node}\b")
    if fault == "crash":
        assert "no cgroup v2" in failed_row(result)["log"]
    if fault not in ("crash", "out of memory"):  # these look ready at first, so a second node may follow
        assert history.touched == [node]


def release_image(daemonset):
    return daemonset["spec"]["template"]["spec"]["containers"][0]["image"]


def test_a_pod_refused_by_quota(case):
    case.install(settings(), agent(container={"resources": {"requests": {"memory": "1Mi"}}}))
    case.create(manifest("v1", "ResourceQuota", "small", spec={"hard": {"requests.memory": "10Mi"}}))
    case.wait(lambda: case.get("ResourceQuota", "small")["status"].get("used"), "the quota to count")
    greedy = agent(V2, container={"resources": {"requests": {"memory": "20Mi"}}})
    result = case.fail([settings(), greedy], wait_timeout=FOREVER)
    assert_names(result["msg"], "exceeded quota", "small", "upkeep-worker")
    assert_restored(case, result)


def test_a_pod_refused_by_pod_security(case):
    case.patch("Namespace", case.namespace, metadata={"labels": {"pod-security.kubernetes.io/enforce": "baseline"}})
    case.install(settings(), agent(hostNetwork=False))
    result = case.fail([settings(), agent(V2, hostNetwork=True)], wait_timeout=FOREVER)
    assert_names(result["msg"], "PodSecurity", "hostNetwork", "upkeep-worker")
    assert_restored(case, result)


def test_readiness_that_never_comes_fails_at_the_timeout_and_quotes_the_probe(case):
    case.install(settings(), agent())
    probe = {
        "exec": {"command": ["sh", "-c", "echo backend is away; exit 1"]},
        "periodSeconds": 4,
        "timeoutSeconds": 20,
    }
    result = case.fail([settings(), agent(V2, container={"readinessProbe": probe})], wait_timeout=30)
    assert_names(result["msg"], "backend is away", failed_row(result)["node"])
    assert_restored(case, result)


@pytest.mark.parametrize("bad", [settings("crash"), token("expired")], ids=["ConfigMap", "Secret"])
def test_config_that_crashes_an_agent_with_no_probe_is_taken_back(case, bad):
    daemonset = only_on(FIRST, secret="token")
    case.install(settings(), token(), daemonset)
    result = case.fail([bad, daemonset], soak=SOAK, wait_timeout=FOREVER)
    assert_names(result["msg"], "fatal: ", FIRST)
    assert_restored(case, result, [FIRST])
    assert case.token() == "one"

    case.roll([settings("two"), token("two"), daemonset])
    assert (case.modes(), case.token()) == ({FIRST: "two"}, "two")


def test_a_crash_after_ready_touches_only_the_first_batch(case):
    case.install(settings(), everywhere())
    with case.history() as history:
        result = case.fail([settings("late-crash"), everywhere()], batches=[1, "100%"], soak=25)
    assert history.touched == [failed_row(result)["node"]]
    assert_names(result["msg"], "out of patience")
    assert_restored(case, result, NODES)
    assert sorted(result.outcomes().values()).count("unchanged") == 2


def test_both_daemonsets_are_restored_when_the_second_fails(case):
    case.install(settings(), only_on(FIRST), only_on(FIRST, name="second"))
    with case.history() as history:
        result = case.fail([settings("two"), only_on(FIRST, V2), only_on(FIRST, MISSING_IMAGE, name="second")])
    assert any(pod.ready and pod.image == V2 for state in history.states for pod in state)
    assert_names(result["msg"], f"{case.namespace}/second")
    assert_restored(case, result, [FIRST])
    assert (case.image("second"), case.images("second"), case.modes("second")) == (V1, {FIRST: V1}, {FIRST: "one"})
    assert result.outcomes() == {FIRST: "restored"}


def test_without_rollback_the_other_nodes_keep_their_pods_until_a_good_run(case):
    strategy = {"maxUnavailable": "100%"}
    case.install(settings(), everywhere(strategy=strategy))
    with case.history() as history:
        result = case.fail(
            [settings(), everywhere(MISSING_IMAGE, strategy=strategy)], batches=[1, "100%"], rollback=False
        )
        case.wait(lambda: observed(case.get("DaemonSet", "agent")), "the controller to see the last write")
    assert (result["rolled_back"], case.image(), case.strategy()) == (False, MISSING_IMAGE, "OnDelete")
    assert history.touched == [failed_row(result)["node"]]
    assert sorted(result.outcomes().values()) == ["failed", "stale", "stale"]
    assert_names(result["msg"], "OnDelete")

    case.roll([settings(), everywhere(V2, strategy=strategy)])
    assert case.images() == on(NODES, V2)
    assert case.spec()["updateStrategy"] == {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, **strategy}}


def observed(daemonset):
    return daemonset["status"]["observedGeneration"] == daemonset["metadata"]["generation"]


def test_a_bad_edit_made_before_the_run_is_not_overwritten(case):
    case.roll([settings(), agent()])
    case.patch("ConfigMap", "settings", data={"MODE": "crash"})
    with case.history() as history:
        result = case.fail(name="agent", batches=[1], soak=SOAK)
    assert (case.mode(), result["rolled_back"], case.strategy()) == ("crash", False, "OnDelete")
    assert len(history.touched) == 1
    assert "one" in case.modes().values()
    assert_names(result["msg"], "settings", "OnDelete")


def test_a_bad_edit_made_during_the_run_is_not_overwritten(case):
    case.install(settings(), everywhere())

    def edit_before_the_second_node(call):
        if call.method == "DELETE" and "/pods/" in call.path and V2 in case.images().values():
            case.patch("ConfigMap", "settings", data={"MODE": "crash"})

    case.proxy().before = edit_before_the_second_node
    with case.history() as history:
        result = case.fail([settings("two"), everywhere(V2)], batches=[1], soak=10)
    assert (case.mode(), result["rolled_back"], case.strategy()) == ("crash", False, "OnDelete")
    # Replacing any other pod would hand it the bad edit too.
    assert (len(history.touched), set(history.new_pods.values())) == (2, {1})
    assert {"one", "two"} <= set(case.modes().values())
    assert_names(result["msg"], "settings")


def test_prepull_of_a_missing_image_stops_no_pod_and_leaves_nothing(case):
    case.install(settings(), agent())
    before = case.pods()
    result = case.fail([settings("two"), agent(MISSING_IMAGE)], prepull=True, wait_timeout=FOREVER)
    assert_names(result["msg"], MISSING_IMAGE, "upkeep-worker")
    assert (case.pods(), case.image(), case.mode()) == (before, V1, "one")
    assert (case.names("DaemonSet"), case.list("Job"), case.locks()) == (["agent"], [], [])
    case.wait(lambda: len(case.list("Pod")) == 2, "the helper pods to go")


def test_a_secret_that_the_agent_prints_stays_out_of_the_quoted_log(case):
    talkative = {"command": ["sh", "-c", 'echo "fatal: cannot log in with $TOKEN"; exit 1']}
    result = case.fail([settings(), token(), only_on(FIRST, secret="token", container=talkative)], soak=SOAK)
    assert_names(result["msg"], "cannot log in with")  # and `fail` has looked for the value
    assert (result["rolled_back"], case.token(), len(case.all_pods())) == (False, "one", 1)  # left for inspection


@pytest.mark.parametrize(("allowed", "fails"), [(None, False), (1, True)], ids=["default", "1"])
def test_max_pod_failures_decides_about_a_pod_that_stumbles_once(case, allowed, fails):
    once = ["sh", "-c", "test -e /state/tried || { touch /state/tried; exit 9; }"]
    stumbling = {
        "initContainers": [
            {"name": "once", "image": V2, "command": once, "volumeMounts": [{"name": "state", "mountPath": "/state"}]}
        ],
        "volumes": [{"name": "state", "emptyDir": {}}],
    }
    case.install(settings(), only_on(FIRST))
    case.start(only_on(FIRST, V2, **stumbling), max_pod_failures=allowed)
    case.finish(failed=fails)
    assert case.images() == {FIRST: V1 if fails else V2}
