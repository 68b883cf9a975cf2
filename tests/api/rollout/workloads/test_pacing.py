"""Which pods are replaced when, watched from outside on twelve simulated nodes."""

import itertools

import pytest

from support.rollout.case import assert_names
from support.rollout.fleet import FEW, FLEET, ZONE, ZONES, failing_on, few
from support.rollout.objects import DRAINED, MISSING_IMAGE, V1, V2, agent, on, settings, with_metadata

ALL_AT_ONCE = {"maxUnavailable": "100%"}


def drain_only(*args, **fields):
    return with_metadata(few(*args, strategy="OnDelete", **fields), annotations=DRAINED)


def ready_and_new(state):
    return {pod.node for pod in state if pod.ready and pod.image == V2}


@pytest.mark.parametrize(
    ("strategy", "options", "limit"),
    [
        ("OnDelete", {"max_unavailable": "20%"}, 3),
        (ALL_AT_ONCE, {"batches": ["50%"], "max_unavailable": 2}, 2),
        (ALL_AT_ONCE, {"batches": [2]}, 2),
        ({"maxUnavailable": 2}, {}, 2),
    ],
    ids=str,
)
@pytest.mark.main_path
def test_the_unavailability_limit_holds_and_each_node_is_visited_once(case, strategy, options, limit):
    case.install(settings(), agent(strategy=strategy))
    before = case.spec()["updateStrategy"]
    with case.history() as history:
        case.roll([settings("two"), agent(V2, strategy=strategy)], **options)
    assert (case.images(), history.new_pods, case.spec()["updateStrategy"]) == (on(FLEET, V2), on(FLEET, 1), before)
    assert history.fewest_ready >= len(FLEET) - limit


@pytest.mark.main_path
def test_a_batch_starts_when_the_one_before_is_available_and_the_last_size_repeats(case):
    case.install(settings(), agent(strategy=ALL_AT_ONCE))
    with case.history() as history:
        result = case.roll([settings(), agent(V2, strategy=ALL_AT_ONCE)], batches=[1, "25%", 4], soak=1)
    for start in (1, 4, 8):
        assert ready_and_new(history.when_first_stopped(history.touched[start])) == set(history.touched[:start])
    assert_names(result.output, rf"{case.namespace}/agent: batch 2/4, \d+/12 nodes")


@pytest.mark.parametrize("options", [{}, {"batches": [1, "50%"]}], ids=["alone", "with batches"])
def test_one_zone_is_finished_before_the_next(case, options):
    case.install(settings(), agent(strategy=ALL_AT_ONCE))
    with case.history() as history:
        case.roll([settings(), agent(V2, strategy=ALL_AT_ONCE)], topology_key=ZONE, **options)
    assert [len(list(nodes)) for _, nodes in itertools.groupby(history.touched, ZONES.get)] == [4, 4, 4]
    for start in (4, 8):
        assert ready_and_new(history.when_first_stopped(history.touched[start])) == set(history.touched[:start])


def test_batches_warn_of_what_a_canary_cannot_contain(case):
    case.install(settings(), agent())
    assert_names(case.check([settings("two"), agent()], batches=[1]).warnings, "settings")
    assert_names(case.check([settings(), few()], batches=[1]).warnings, "at once")


@pytest.mark.parametrize(("allowed", "bad", "passes"), [(2, 2, True), ("10%", 1, True), (1, 2, False), (0, 1, False)])
def test_max_failed_nodes(case, allowed, bad, passes):
    case.install(settings(), agent())
    bad_nodes = FLEET[4 : 4 + bad]
    case.start([settings(), failing_on(agent(V2), *bad_nodes)], batches=[1, "100%"], max_failed_nodes=allowed)
    result = case.finish(failed=not passes)
    if passes:
        assert case.images() == on(set(FLEET) - set(bad_nodes), V2)
        assert result.outcomes() == on(FLEET, "updated") | on(bad_nodes, "failed")
        assert_names(result.warnings, *bad_nodes)
    else:
        assert (case.images(), result["rolled_back"]) == (on(FLEET, V1), True)


def test_max_failed_nodes_works_without_batches_and_on_the_next_run(case):
    case.install(settings(), few())
    release = [settings(), failing_on(few(V2), FEW[0])]
    for _ in range(2):
        assert case.roll(release, max_failed_nodes=1).outcomes()[FEW[0]] == "failed"
        assert case.images() == on(FEW[1:], V2)


def test_max_failed_nodes_does_not_cover_the_first_batch(case):
    case.install(settings(), agent())
    with case.history() as history:
        result = case.fail([settings(), agent(MISSING_IMAGE)], batches=[1, "100%"], max_failed_nodes="100%")
    assert (len(history.touched), case.images(), result["rolled_back"]) == (1, on(FLEET, V1), True)


def test_a_current_pod_that_is_broken_is_no_success(case):
    case.create(settings(), failing_on(few(), FEW[1]))
    case.wait(lambda: len(case.images()) == 2, "the pods that work")
    assert_names(case.fail(name="agent")["msg"], FEW[1], "ErrImageNeverPull|not on the node")


def test_broken_pods_go_first_and_count_against_the_limit(case):
    broken = FLEET[-3:]
    case.create(settings(), failing_on(agent(strategy="OnDelete"), *broken))
    case.wait(lambda: len(case.pods()) == 12 and len(case.images()) == 9, "the pods that work")
    with case.history() as history:
        case.roll([settings(), failing_on(agent(V2, strategy="OnDelete"))], max_unavailable=2)
    # The last broken pod and the first healthy one may be deleted side by side.
    assert (set(history.touched[:2]) < set(broken) < set(history.touched[:4]), history.fewest_ready) == (True, 9)
    assert sum(pod.ready for pod in history.when_first_stopped(FLEET[0])) >= 10
    assert case.images() == on(FLEET, V2)


def test_stage_replaces_no_pod_and_nodes_only_theirs(either_case):
    case = either_case
    case.roll([settings(), few(strategy="OnDelete")])
    before, release = case.pods(), [settings("two"), few(strategy="OnDelete")]
    assert case.roll(release, strategy="stage").outcomes() == on(FEW, "stale")
    assert (case.pods(), case.mode()) == (before, "two")
    assert case.repeat(release, strategy="stage").outcomes() == on(FEW, "stale")

    with case.history() as history:
        assert case.roll(name="agent", nodes=FEW[:1]).outcomes() == on(FEW, "stale") | {FEW[0]: "updated"}
        case.repeat(name="agent", nodes=FEW[:1])
    assert history.touched == FEW[:1]
    with case.history() as history:
        case.roll(release)
    assert sorted(history.touched) == FEW[1:]


@pytest.mark.main_path
def test_a_drain_only_daemonset_is_only_staged(either_case):
    case = either_case
    case.install(settings(), drain_only())
    before = case.pods()
    for options in (
        {"definition": [drain_only(V2)]},
        {"name": "agent", "state": "restarted"},
        {"name": "agent", "batches": [1]},
    ):
        result = case.roll(**options)
        assert (case.pods(), result.outcomes()) == (before, on(FEW, "stale"))
    assert_names(case.refuse([drain_only()], strategy="recreate"), "drain")
    assert case.info()["daemonsets"][0]["drain_only"] is True

    case.roll(name="agent", nodes=[FEW[1]])
    assert case.images() == on(FEW, V1) | {FEW[1]: V2}
    case.roll(name="agent", state="rolled_back")
    assert case.images() == on(FEW, V1) | {FEW[1]: V2}


def test_an_annotation_on_the_live_object_makes_it_drain_only(case):
    case.roll([settings(), few(strategy="OnDelete")])
    case.patch("DaemonSet", "agent", metadata={"annotations": DRAINED})
    case.roll([settings(), few(V2, strategy="OnDelete")])
    assert (case.image(), case.images()) == (V2, on(FEW, V1))


@pytest.mark.parametrize("name", ["sdn", "ovs"])
def test_openshifts_network_is_drain_only_without_being_told(legacy_case, name):
    case = legacy_case
    case.namespace = case.defaults["namespace"] = "openshift-sdn"
    if not case.get("Namespace", case.namespace):
        case.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": case.namespace}})
    case.install(few(name=name, config=None, strategy="OnDelete"))
    result = case.roll(few(V2, name=name, config=None, strategy="OnDelete"))
    assert (case.image(name), case.images(name), result.outcomes(name)) == (V2, on(FEW, V1), on(FEW, "stale"))


def test_the_daemonsets_of_a_task_roll_in_order(case):
    case.install(settings(), few(name="second"), few())
    with case.history() as agents, case.history("second") as seconds:
        case.fail([failing_on(few(V2, name="second"), FEW[-1]), few(V2)])
    assert seconds.touched
    assert (agents.touched, case.image(), case.images("second")) == ([], V1, on(FEW, V1))


def test_label_selectors_pick_the_daemonsets(case):
    case.install(
        settings(),
        with_metadata(few(), labels={"tier": "log", "team": "a"}),
        with_metadata(few(name="second"), labels={"tier": "log"}),
    )
    with case.history() as agents, case.history("second") as seconds:
        result = case.roll(label_selectors=["tier=log", "team in (a,b)"], state="restarted")
    assert (agents.new_pods, seconds.new_pods, len(result["daemonsets"])) == (on(FEW, 1), {}, 1)


def test_it_watches_and_does_not_poll(case):
    case.install(settings(), few())
    proxy = case.proxy()

    def reads(image, soak):
        proxy.calls.clear()
        case.roll([settings(), few(image)], soak=soak)
        return [call for call in proxy.calls if call.method == "GET" and "/pods" in call.path]

    assert len(reads(V2, soak=0)) + 2 >= len(slow := reads(V1, soak=5))
    assert any(call.is_watch for call in slow)


def test_a_cordoned_node_is_rolled_too(case):
    case.install(settings(), few())
    case.callback(case.patch, "Node", FEW[0], spec={"unschedulable": None, "taints": None})
    taint = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
    case.patch("Node", FEW[0], spec={"unschedulable": True, "taints": [taint]})
    assert case.roll(few(V2)).outcomes() == on(FEW, "updated")
    assert case.images() == on(FEW, V2)


def test_success_covers_the_nodes_that_a_new_selector_adds_or_drops(either_case):
    either_case.install(settings(), few())
    either_case.roll(agent(V2, nodeSelector={ZONE: "a"}))
    assert either_case.images() == {node: V2 for node, zone in ZONES.items() if zone == "a"}
