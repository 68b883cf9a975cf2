"""`drain`, on a fleet of its own, as it cordons nodes and evicts whatever is on them."""

import json

import pytest

from support import paths
from support.rollout.canaries import grant, modes
from support.rollout.case import Case, assert_names
from support.rollout.fleet import FEW, FLEET, few, simulated_fleet
from support.rollout.objects import DRAINED, V1, V2, on, settings, with_metadata
from support.rollout.releases import daemonset, deployment, pods_of, running
from support.upgrade.applications import budget
from support.upgrade.ready_pods import ReadyPods

LOCK = ("ConfigMap", "upkeep-maintenance-lock", "kube-system")


@pytest.fixture(scope="module")
def own_fleet(tmp_path_factory):
    with simulated_fleet(tmp_path_factory.mktemp("drained-fleet"), paths.OLD) as (_, api):
        for node in FLEET[len(FEW) :]:
            api.delete("Node", node)
        yield api


@pytest.fixture
def case(own_fleet, player):
    """With the agent, and an application whose two pods are on the first node."""
    with Case(own_fleet, player, soak=0, wait_timeout=60, drain=True) as case:
        case.install(settings(), cni())
        for node in FEW[1:]:
            case.patch("Node", node, spec={"unschedulable": True})
        case.create(deployment(name="web", config=None))
        case.wait(lambda: running(case, "web") == [V1, V1], "the application")
        for node in FEW[1:]:
            case.patch("Node", node, spec={"unschedulable": False})
        yield case
        for kind in ("PodDisruptionBudget", "Deployment", "ReplicaSet", "DaemonSet", "Pod"):
            case.delete(kind, None)
        for node in FEW:
            case.patch("Node", node, spec={"unschedulable": False, "taints": None}, metadata={"annotations": None})


def cni(*args, **fields):
    agent = with_metadata(daemonset(*args, **fields), annotations=DRAINED)
    agent["spec"]["updateStrategy"] = {"type": "OnDelete"}
    return agent


def cordoned(case):
    return [node["metadata"]["name"] for node in case.list("Node") if node["spec"].get("unschedulable")]


def assert_no_traces(case):
    traces = [(node["metadata"].get("annotations"), node["spec"].get("taints")) for node in case.list("Node")]
    assert ("upkeep.cluster" in json.dumps(traces), cordoned(case), case.api.get(*LOCK)) == (False, [], None)


def watch_steps(case):
    """Notes the state of things at each deletion of an agent's pod, and at each uncordon."""
    proxy, deletions, uncordons = case.proxy(), [], []

    def note(call):
        if call.method == "DELETE" and "/pods/agent" in call.path:
            node = case.get("Pod", call.path.rpartition("/")[2])["spec"]["nodeName"]
            deletions.append((node, cordoned(case), node in modes(case, "web")))
        elif call.method == "PATCH" and "/nodes/" in call.path and b'"unschedulable": false' in call.body:
            node = call.path.rpartition("/")[2]
            uncordons.append((node, case.images().get(node)))

    proxy.before = note
    return deletions, uncordons


def test_each_pod_is_replaced_on_an_empty_node_while_the_application_stays_up(case, task):
    first = sorted(f"{case.namespace}/{pod['metadata']['name']}" for pod in pods_of(case, "web"))
    foretold = case.check([settings(), cni(V2)])
    assert (sorted(foretold.rows()[FEW[0]]["evicted"]), cordoned(case)) == (first, [])
    deletions, uncordons = watch_steps(case)

    with ReadyPods(case.api, case.namespace) as ready:
        result = case.roll([settings(), cni(V2)], max_unavailable="100%")

    assert deletions == [(node, [node], False) for node in FEW]
    assert uncordons == [(node, V2) for node in FEW]
    assert (ready.fewest["web"], running(case, "web")) == (1, [V1, V1])
    assert sorted(result.rows()[FEW[0]]["evicted"]) == first
    assert_no_traces(case)
    case.repeat([settings(), cni(V2)])


def test_a_failed_node_gets_its_old_pod_back_before_it_is_uncordoned(case, task):
    deletions, uncordons = watch_steps(case)

    result = task.run(settings(), cni(V2, mode="crash"), max_pod_failures=1)

    assert (result["rolled_back"], case.images(), uncordons) == (True, on(FEW, V1), [(FEW[0], V1)])
    assert deletions == [(FEW[0], FEW[:1], False)] * 2
    assert_no_traces(case)


def test_without_a_rollback_it_stays_cordoned_until_a_good_run(case, task):
    assert f"{FEW[0]} stays cordoned" in task.fail(settings(), cni(mode="crash"), max_pod_failures=1, rollback=False)
    assert cordoned(case) == FEW[:1]

    task.roll(settings(), cni(V2), nodes=FEW[2:])
    assert cordoned(case) == FEW[:1]
    task.roll(settings(), cni(V2))

    assert case.images() == on(FEW, V2)
    assert_no_traces(case)


def test_a_failed_check_is_undone_behind_drains_too(case, task):
    deletions, _ = watch_steps(case)

    result = task.run(settings(), cni(V2), batches=[2], checks=[{"command": ["/bin/false"], "timeout": 1}])

    assert (result["rolled_back"], case.images()) == (True, on(FEW, V1))
    assert deletions == [(node, [node], False) for node in FEW[:2] * 2]
    assert_no_traces(case)


def test_a_budget_that_allows_nothing_is_named_and_no_pod_is_replaced(case, task):
    case.create(budget("web", 2))
    case.wait(lambda: case.get("PodDisruptionBudget", "web")["status"]["currentHealthy"] == 2, "the budget's status")
    pods = case.pods()

    message = task.fail(settings(), cni(V2), wait_timeout=3)

    assert_names(message, f"{FEW[0]} could not be drained", "PodDisruptionBudget .*/web")
    assert (case.pods(), case.image()) == (pods, V1)
    assert_no_traces(case)


def test_a_release_is_paused_and_promoted_with_the_example_rights_and_an_admins_cordon_stays(case, task):
    grant(case, "rollout", "release", "drain")
    case.defaults |= {"release": "network", "batches": [1, "100%"]}
    case.patch("Node", FEW[2], spec={"unschedulable": True})

    assert task.roll(settings("two"), cni(), pause_after=1)["paused"]
    assert (modes(case), cordoned(case)) == (on(FEW, "one") | {FEW[0]: "two"}, FEW[2:])
    task.roll(settings("two"), cni())

    assert (modes(case), case.mode(), cordoned(case)) == (on(FEW, "two"), "two", FEW[2:])


def test_the_next_run_finishes_the_node_of_one_that_was_killed(case, task, new_player):
    proxy, case.player = case.proxy(), new_player()
    proxy.after = lambda call: case.player.kill() if call.method == "DELETE" and "/pods/agent" in call.path else None
    case.start([settings(), cni(V2)])
    case.wait(lambda: case.player.process.poll() is not None, "the kill")
    assert cordoned(case) == FEW[:1]
    proxy.after = lambda call: None

    task.roll(settings(), cni(V2))

    assert case.images() == on(FEW, V2)
    assert_no_traces(case)


def test_it_is_refused_beside_another_maintenance_run_or_without_cause(case, task, new_player):
    with case.unchanged():
        assert "drain-only" in task.refuse(settings(), few(V2, name="plain"))
    case.player = new_player()
    case.start([settings(), cni(V2)], soak=120)
    case.wait(lambda: cordoned(case), "the first run's cordon")

    other = with_metadata(few(name="other", strategy="OnDelete"), annotations=DRAINED)
    assert "Another run is maintaining this cluster" in task.refuse(settings(), other)

    assert case.get("DaemonSet", "other") is None
    case.player.kill()
    case.api.delete(*LOCK)
