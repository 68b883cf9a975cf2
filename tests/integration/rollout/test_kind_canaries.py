"""Canaries with real pods: their own answers, a Prometheus that scrapes them, mounted config, and drains."""

import contextlib
import json
import subprocess

import pytest

from support import prometheus, tools
from support.control_plane import free_port
from support.rollout.api import Refused, path_of
from support.rollout.canaries import grant, replace_pod
from support.rollout.case import assert_names
from support.rollout.objects import (
    CONTROL_PLANE,
    DRAINED,
    FIRST,
    NODES,
    SECOND,
    V1,
    V2,
    WORKERS,
    agent,
    everywhere,
    manifest,
    on,
    settings,
    with_metadata,
)
from support.rollout.releases import deployment, running
from support.upgrade.ready_pods import ReadyPods

CANARY = {"batches": [1, "100%"], "soak": 0}
# It serves its mounted config. /cgi-bin/exit ends it; /cgi-bin/once answers once, and then hangs.
_SERVER = """
mkdir -p /tmp/www/cgi-bin; cd /tmp/www
ln -s /mounted/MODE mounted; ln -s /projected/MODE projected; ln -s /single single; echo -n "$MODE" > variable
echo "errors{node=\\"$NODE\\"} $(test "$MODE" = lossy && echo 0.4 || echo 0)" > metrics
printf '#!/bin/sh\\necho; kill 1' > cgi-bin/exit
printf '#!/bin/sh\\nmkdir /tmp/asked || sleep 60; echo; echo busy' > cgi-bin/once; chmod +x cgi-bin/*
trap 'exit 0' TERM
httpd -f -p $PORT & wait
"""
WAYS = ("mounted", "projected", "single", "variable")


@pytest.fixture
def port():
    return free_port()


def server(port, image=V1):
    volumes = [
        {"name": "mounted", "configMap": {"name": "settings"}},
        {"name": "projected", "projected": {"sources": [{"configMap": {"name": "settings"}}]}},
    ]
    mounts = [{"name": each["name"], "mountPath": f"/{each['name']}"} for each in volumes]
    container = {
        "command": ["sh", "-c", _SERVER.replace("$PORT", str(port))],
        "volumeMounts": [*mounts, {"name": "mounted", "mountPath": "/single", "subPath": "MODE"}],
        "readinessProbe": {"tcpSocket": {"port": port}, "periodSeconds": 1},
    }
    return everywhere(image, container=container, volumes=volumes)


def ask(case, port, node, path):
    return case.api.text("GET", path_of("Pod", f"{case.pods()[node].name}:{port}/proxy/{path}", case.namespace))


def seen(case, port, node):
    return {ask(case, port, node, way) for way in WAYS}


def test_a_release_that_is_ready_but_answers_wrongly_stops_at_one_node(case, port):
    grant(case, "rollout", "release", "canary")
    case.defaults |= {
        "release": "agent",
        "checks": [{"http": {"port": port, "path": "mounted", "expect": "^(one|two)$"}}],
    }
    case.roll([settings(), server(port)], **CANARY)
    quick = [case.defaults["checks"][0] | {"timeout": 10}]

    with case.history() as history:
        result = case.fail([settings("wrong"), server(port)], checks=quick, **CANARY)

    assert_names(result["msg"], f"pod agent-\\w+ on {CONTROL_PLANE} gave 200 with the body 'wrong'", "matches")
    assert (history.touched, result["rolled_back"]) == ([CONTROL_PLANE], True)
    assert [seen(case, port, node) for node in NODES] == [{"one"}] * 3

    result = case.roll([settings("two"), server(port)], **CANARY)
    assert [(each["batch"], each["count"]) for each in result["checks"]] == [(1, 1), (2, 3)]


def test_a_request_that_runs_out_of_time_does_not_hide_the_pods_earlier_answer(case, port):
    case.install(settings(), server(port))
    check = {"http": {"port": port, "path": "cgi-bin/once", "expect": "ok"}, "timeout": 10}

    result = case.fail([settings(), server(port, V2)], checks=[check], **CANARY)

    assert_names(result["msg"], r"gave 200 with the body 'busy'; .* the last try gave no answer in \d s")
    assert case.images() == on(NODES, V1)


def test_a_paused_canarys_config_reaches_no_old_pod_and_it_is_promoted_with_its_pod(case, port):
    case.install(settings(), server(port))
    new, options = [settings("two"), server(port, V2)], {"isolate_config": True, **CANARY}
    assert case.roll(new, pause_after=1, **options)["paused"]
    canary = case.pods()[CONTROL_PLANE].uid

    with contextlib.suppress(Refused):  # it may end before it answers
        ask(case, port, FIRST, "cgi-bin/exit")
    replace_pod(case, SECOND)
    case.wait(lambda: (pod := case.pods()[FIRST]).restarts and pod.ready, "the container's restart")

    assert [seen(case, port, node) for node in NODES] == [{"two"}, {"one"}, {"one"}]
    assert case.images() == on(WORKERS, V1) | {CONTROL_PLANE: V2}
    case.roll(new, **options)
    assert [seen(case, port, node) for node in NODES] == [{"two"}] * 3
    assert (case.pods()[CONTROL_PLANE].uid, case.mode(), case.strategy()) == (canary, "two", "RollingUpdate")


def start_prometheus(case, port):
    """In a pod, behind a Service. It scrapes every node's agent."""
    program, own_port = f"/var/tmp/prometheus-{case.namespace}", free_port()
    subprocess.run(["docker", "cp", tools.bin_dir("prometheus") / "prometheus", f"{FIRST}:{program}"], check=True)
    case.callback(subprocess.run, ["docker", "exec", FIRST, "rm", program], check=True)
    addresses = [node["status"]["addresses"][0]["address"] for node in case.list("Node")]
    config = prometheus.config(*(f"{address}:{port}" for address in addresses))
    container = {
        "command": [
            "sh",
            "-c",
            f'cd /tmp; echo "$0" > prometheus.yml; exec /prometheus --web.listen-address=:{own_port}',
            config,
        ],
        "volumeMounts": [{"name": "program", "mountPath": "/prometheus"}],
        "readinessProbe": {"httpGet": {"port": own_port, "path": "/-/ready"}, "periodSeconds": 1},
    }
    volumes = [{"name": "program", "hostPath": {"path": program}}]
    place = {"kubernetes.io/hostname": FIRST}
    ports = [{"name": "web", "port": 9090, "targetPort": own_port}]
    case.install(
        manifest("v1", "Service", "prometheus", spec={"selector": {"app": "prometheus"}, "ports": ports}),
        agent(name="prometheus", config=None, container=container, volumes=volumes, nodeSelector=place),
    )
    case.wait(lambda: '"addresses"' in json.dumps(case.get("Endpoint", "prometheus")), "its endpoint")


def test_an_error_rate_that_only_prometheus_sees_stops_at_one_node(case, port):
    case.install(settings(), server(port))
    start_prometheus(case, port)
    grant(case, "rollout", "canary")
    query = {"service": f"{case.namespace}/prometheus:9090", "query": 'errors{node=~"$nodes"}', "max": 0.01}
    options = {**CANARY, "isolate_config": True, "soak": 5}

    with case.history() as history:
        result = case.fail([settings("lossy"), server(port)], checks=[{"prometheus": query, "timeout": 5}], **options)

    assert_names(result["msg"], f'node="{CONTROL_PLANE}".* gave 0.4; wanted at most 0.01')
    assert (history.touched, result["rolled_back"]) == ([CONTROL_PLANE], True)
    result = case.roll([settings("two"), server(port)], checks=[{"prometheus": query}], **options)
    assert [each["passed"] for each in result["checks"]] == [True, True]


@pytest.mark.disruptive
def test_an_agent_is_replaced_behind_drains_and_a_bad_one_is_undone(case):
    def cni(image):
        return with_metadata(agent(image, strategy="OnDelete"), annotations=DRAINED)

    case.install(settings(), cni(V1))
    case.create(deployment(name="web", config=None))
    case.callback(case.delete, "Deployment", "web")
    case.wait(lambda: running(case, "web") == [V1, V1], "the application")
    case.defaults |= {"drain": True, "isolate_config": True}

    with ReadyPods(case.api, case.namespace) as ready:
        with case.history() as history:
            assert case.fail([settings("crash"), cni(V2)])["rolled_back"]
        assert (history.touched, case.modes()) == ([FIRST], on(WORKERS, "one"))
        case.roll([settings("two"), cni(V2)])

    assert (case.modes(), ready.fewest["web"], running(case, "web")) == (on(WORKERS, "two"), 1, [V1, V1])
    nodes = case.list("Node")
    assert not any(node["spec"].get("unschedulable") for node in nodes)
    assert "upkeep.cluster" not in json.dumps([(node["metadata"]["annotations"], node["spec"]) for node in nodes])
