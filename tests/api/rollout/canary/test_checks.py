"""`checks` and `canary_selector`. A pod's own answers need a kubelet, so those of `http` are tested on kind."""

import os
import time
from pathlib import Path

import pytest

from support.certificates import write_certificates
from support.kube.servers import Recorder, serving
from support.kubectl import wait_until
from support.prometheus import Prometheus
from support.rollout.canaries import grant
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, FLEET, ZONE, ZONES, failing_on, few
from support.rollout.objects import PLANTED, V1, V2, agent, on, settings, token
from support.rollout.releases import deployment, running

CANARY = {"batches": [1, "100%"]}
AMPLE = 30  # seconds, for a check that holds or is refused, and so never waits them out
NOWHERE = "http://127.0.0.1:1"
ONE = {"status": "success", "data": {"resultType": "scalar", "result": [0, "1"]}}


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    with Prometheus(tmp_path_factory.mktemp("prometheus")) as running:
        yield running


@pytest.fixture
def installed(task):
    task.roll(settings(), few())


def shell(script, timeout=1):
    return {"command": ["/bin/sh", "-c", script], "timeout": timeout}


@pytest.mark.main_path
def test_an_error_rate_that_only_prometheus_sees_stops_at_one_node(case, installed, prometheus):
    rates = {V1: 0.001, V2: 0.4}
    prometheus.exporter.metrics = lambda: [
        f'errors{{node="{pod.node}",pod="{pod.name}"}} {rates[pod.image]}' for pod in case.all_pods()
    ]
    check = prometheus.check('errors{node=~"$nodes",pod=~"$pods"}', 6, max=0.01) | {"name": "error rate"}

    with case.history() as history:
        result = case.fail([settings(), few(V2)], checks=[check], **CANARY)

    assert (history.touched, case.images(), result["rolled_back"]) == (FEW[:1], on(FEW, V1), True)
    assert_names(result["msg"].splitlines()[0], "error rate", f'node="{FEW[0]}"', "gave 0.4", "at most 0.01")
    assert result.outcomes()[FEW[0]] == "failed"

    rates[V2] = 0.002
    result = case.roll([settings(), few(V2)], checks=[check | {"timeout": AMPLE}], **CANARY)
    assert case.images() == on(FEW, V2)
    assert [(each["batch"], each["samples"][0]["value"]) for each in result["checks"]] == [(1, "0.002"), (2, "0.002")]


@pytest.mark.parametrize(
    ("query", "fields", "cause"),
    [
        ("absent_metric", {"max": 1}, "no data"),
        ("vector(0) / 0", {"max": 1, "allow_empty": True}, "NaN"),
        ("1 / 0", {"max": 1}, "Inf"),
        ("up[1m]", {"min": 2}, "gave 1; wanted at least 2"),
    ],
)
def test_no_answer_never_passes(case, task, installed, prometheus, query, fields, cause):
    assert cause in task.fail(settings(), few(V2), checks=[prometheus.check(query, **fields)], **CANARY)
    assert case.images() == on(FEW, V1)


def test_no_data_can_be_excused(case, task, installed, prometheus):
    task.roll(settings(), few(V2), checks=[prometheus.check("absent_metric", AMPLE, max=1, allow_empty=True)])
    assert case.images() == on(FEW, V2)


@pytest.mark.parametrize("fault", ["error page", "silence"])
def test_a_prometheus_that_breaks_during_the_rollout_fails_it_and_keeps_its_headers(case, installed, fault):
    def answer(_path, headers, _body):
        if len(server.seen) == 1:
            return 200, ONE
        time.sleep(3 * (fault == "silence"))
        return 502, f"<html>bad gateway for {headers['Authorization']}</html>"

    with serving(Recorder, answer=answer) as server:
        fields = {"url": f"http://{server.address}/", "query": "1", "min": 1, "allow_empty": True}
        check = {"prometheus": fields | {"headers": {"Authorization": f"Bearer {PLANTED}-1\n"}}, "timeout": 1}
        result = case.fail([settings(), few(V2)], checks=[check], **CANARY)

    assert server.seen[0][1]["Authorization"] == f"Bearer {PLANTED}-1"
    assert ("502 with" if fault == "error page" else "no answer in 1 s") in result["msg"]
    assert case.images() == on(FEW, V1)


def test_a_query_that_runs_out_of_time_does_not_hide_the_value_of_an_earlier_one(case, installed):
    def answer(*_request):
        time.sleep(6 * (len(server.seen) > 2))  # the first comes before any change
        return 200, ONE

    with serving(Recorder, answer=answer) as server:
        check = {"prometheus": {"url": f"http://{server.address}", "query": "1", "max": 0}, "timeout": 5}
        result = case.fail([settings(), few(V2)], checks=[check], **CANARY)

    assert_names(result["msg"], r"gave 1; wanted at most 0; the last try gave no answer in \d s")
    assert (result["checks"][0]["samples"][0]["value"], case.images()) == ("1", on(FEW, V1))


def test_prometheus_is_trusted_by_its_ca_or_on_request(case, task, installed, tmp_path):
    write_certificates(tmp_path)
    with serving(Recorder, tmp_path, answer=lambda *_: (200, ONE)) as server:

        def checks(**tls):
            return [{"prometheus": {"url": f"https://{server.address}", "query": "1", "min": 1, **tls}}]

        assert "CERTIFICATE_VERIFY_FAILED" in task.refuse(settings(), few(V2), checks=checks())
        task.roll(settings(), few(V2), checks=checks(ca_cert=str(tmp_path / "ca.crt")))
        task.roll(settings(), few(V1), checks=checks(validate_certs=False))
    assert len(server.seen) == 4


@pytest.mark.parametrize("check_mode", [False, True])
def test_a_check_that_could_never_be_made_is_refused_before_any_change(case, task, installed, prometheus, check_mode):
    grant(case, "rollout")
    bad = {
        "parse error": prometheus.check("rate(errors[5m]", AMPLE, max=1),
        "Prometheus at http://127.0.0.1:1 gave no answer": prometheus.check("up", max=1, url=NOWHERE),
        "404": prometheus.check("up", AMPLE, max=1, url=f"{prometheus.url}/elsewhere"),
        "services/proxy": {"prometheus": {"service": f"{case.namespace}/prometheus:9090", "query": "up", "min": 1}},
        "no program 'no-such-probe'": {"command": ["no-such-probe"]},
        "may not get pods/proxy": {"http": {"port": 80}},
    }
    for cause, check in bad.items():
        with case.unchanged():
            assert cause in task.refuse(settings("two"), few(V2), checks=[check], check_mode=check_mode)


def test_a_pod_that_the_proxy_cannot_reach_fails_with_the_example_rights(case, task, installed):
    grant(case, "rollout", "canary")
    checks = [{"http": {"port": 80}, "timeout": 1}]

    message = task.fail(settings(), few(V2), checks=checks, canary_selector=f"kubernetes.io/hostname={FEW[1]}")

    assert_names(message, f"pod agent-\\w+ on {FEW[1]} gave [45]", "wanted a 2xx answer")
    assert case.images() == on(FEW, V1)


def test_a_command_gets_the_nodes_and_pods_so_far_and_never_runs_in_check_mode(case, task, installed, tmp_path):
    checks = [shell(f'echo "$UPKEEP_NODES/$UPKEEP_PODS" >> {tmp_path}/seen', AMPLE)]
    task.roll(settings(), few(V2), checks=checks, check_mode=True, **CANARY)
    assert not (tmp_path / "seen").exists()

    for _ in range(2):
        task.roll(settings(), few(V2), checks=checks, **CANARY)

    pods = {node: pod.name for node, pod in case.pods().items()}
    everything = f"{' '.join(FEW)}/{' '.join(sorted(pods.values()))}"
    assert (tmp_path / "seen").read_text().splitlines() == [f"{FEW[0]}/{pods[FEW[0]]}", everything]


def test_a_command_is_tried_until_it_holds_and_its_output_loses_secrets(case, task, tmp_path):
    task.roll(settings(), token(), few(secret="token"))
    second_time = shell(f"test -e {tmp_path}/tried || {{ : > {tmp_path}/tried; exit 1; }}", AMPLE)

    message = task.fail(
        settings(), token(), few(V2, secret="token"), checks=[second_time, shell(f"echo denied {PLANTED}-one; exit 7")]
    )

    assert_names(message, '"command 2"', "exit code 7", "denied \\*+")
    assert case.images() == on(FEW, V1)


def test_a_command_that_hangs_fails_and_leaves_no_process(case, task, installed, tmp_path):
    message = task.fail(settings(), few(V2), checks=[shell(f"/bin/sleep 300 & echo $! > {tmp_path}/pid; wait")])

    assert "no exit code in 1 s" in message
    status = Path("/proc", (tmp_path / "pid").read_text().strip(), "stat")
    wait_until(lambda: not os.path.exists(status) or ") Z " in status.read_text(), "the command's child to end", 5)


def test_a_command_that_runs_out_of_time_does_not_hide_what_it_said_before(case, task, installed, tmp_path):
    script = f"test -e {tmp_path}/tried && /bin/sleep 300; : > {tmp_path}/tried; echo denied; exit 7"

    message = task.fail(settings(), few(V2), checks=[shell(script, 5)])

    assert_names(message, r"exit code 7 and the output 'denied'; .* the last try gave no exit code in \d s")
    assert case.images() == on(FEW, V1)


def test_a_canary_that_failed_its_check_is_checked_again_before_another_node(case, task, installed):
    with case.history() as history:
        for batches in ([1, "100%"], ["100%"]):
            task.fail(settings(), few(V2), checks=[shell("exit 1")], rollback=False, batches=batches)
    assert history.touched == FEW[:1]

    task.roll(settings(), few(V2), state="rolled_back", checks=[shell("exit 1")])
    assert case.images() == on(FEW, V1)


@pytest.mark.parametrize("release", [None, "suite"])
def test_an_install_that_fails_its_check_never_turns_ok_by_being_repeated(case, task, release):
    for _ in range(3):
        assert "left for inspection" in task.fail(settings(), few(), release=release, checks=[shell("exit 1")])
    assert task.roll(settings(), few(), release=release, checks=[shell("exit 0", AMPLE)])["checks"][0]["passed"]


def test_checks_run_in_the_module_too_and_its_output_has_no_header(case, installed):
    with serving(Recorder, answer=lambda *_: (200, ONE)) as server:
        fields = {"url": f"http://{server.address}", "query": "1", "max": 0, "headers": {"X-Token": PLANTED}}
        checks = [shell("exit 0", AMPLE), {"prometheus": fields, "timeout": 1}]
        result = case.fail([settings(), few(V2)], checks=checks, keywords={"async": 120, "poll": 1})
    assert ([each["passed"] for each in result["checks"]], case.images()) == ([True, False], on(FEW, V1))


def test_a_release_whose_daemonset_stays_is_checked_once(case, task):
    task.roll(settings(), deployment(), few(), release="suite")

    result = task.run(settings(), deployment(V2), few(), release="suite", checks=[shell("exit 1")])

    assert (result["rolled_back"], running(case, "controller")) == (True, [V1, V1])
    assert [(each["batch"], each["passed"]) for each in result["checks"]] == [(None, False)]


def test_selected_nodes_go_first_and_then_zone_by_zone(case, task):
    task.roll(settings(), agent())
    chosen = [FLEET[5], FLEET[7]]  # in the zones c and b
    selector = f"kubernetes.io/hostname in ({','.join(chosen)})"

    with case.history() as history:
        task.roll(settings(), agent(V2), canary_selector=selector, topology_key=ZONE, batches=[1, "100%"])

    rest = sorted(set(FLEET) - set(chosen), key=lambda node: (ZONES[node], node))
    assert history.touched == [*reversed(chosen), *rest]


def test_a_broken_pod_elsewhere_does_not_take_the_selected_canarys_place(case, task):
    case.create(settings(), failing_on(few(), FEW[0]))
    case.wait(lambda: len(case.images()) == 2, "the pods that work")

    with case.history() as history:
        task.fail(
            settings(), failing_on(few(V2), FEW[2]), canary_selector=f"kubernetes.io/hostname={FEW[2]}", rollback=False
        )

    assert history.touched == [FEW[2]]


def test_a_selector_that_picks_no_canary_is_refused(case, task, installed):
    causes = {"a=b": "matches no node", "a in b": "canary_selector", f"kubernetes.io/hostname={FLEET[-1]}": "has a pod"}
    for selector, cause in causes.items():
        with case.unchanged():
            assert cause in task.refuse(settings(), few(V2), canary_selector=selector)
