"""Applying objects, with server-side apply and without it."""

import json

import pytest
import yaml

from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import (
    MISSING_IMAGE,
    PLANTED,
    V1,
    V2,
    agent,
    manifest,
    on,
    settings,
    with_metadata,
)

DNS = [{"name": "dns", "containerPort": 53, "protocol": "UDP"}, {"name": "dns-tcp", "containerPort": 53}]
RBAC = "rbac.authorization.k8s.io"


def container(case):
    return case.spec()["template"]["spec"]["containers"][0]


def protocols(ports):
    return [port["protocol"] for port in ports]


def test_port_53_keeps_both_protocols(either_case):
    case = either_case

    def release(image, target):
        ports = [{"name": name.lower(), "port": 53, "protocol": name, "targetPort": target} for name in ("UDP", "TCP")]
        return [
            settings(),
            few(image, container={"ports": DNS}),
            manifest("v1", "Service", "dns", spec={"ports": ports}),
        ]

    case.roll(release(V1, 53))
    address = case.get("Service", "dns")["spec"]["clusterIP"]
    case.roll(release(V2, 5353))
    service = case.get("Service", "dns")["spec"]
    assert protocols(container(case)["ports"]) == protocols(service["ports"]) == ["UDP", "TCP"]
    assert ([port["targetPort"] for port in service["ports"]], service["clusterIP"]) == ([5353, 5353], address)
    assert case.images() == on(FEW, V2)
    case.repeat(release(V2, 5353))

    case.fail([few(MISSING_IMAGE, container={"ports": DNS[:1]})])
    assert protocols(container(case)["ports"]) == ["UDP", "TCP"]
    case.roll([few(V2, container={"ports": DNS[1:]})])
    assert protocols(container(case)["ports"]) == ["TCP"]


def test_what_the_server_defaults_or_normalises_is_no_change(either_case):
    untidy = {
        "resources": {"requests": {"cpu": "0.5", "memory": "1.5Gi"}, "limits": {"cpu": 1.5}},
        "env": [{"name": "EMPTY", "value": ""}],
        "args": [],
        "stdin": False,
        "securityContext": {},
        "readinessProbe": {"httpGet": {"port": 80}, "initialDelaySeconds": 0},
    }
    volumes = [{"name": "scratch", "emptyDir": {"sizeLimit": "1024Mi"}}, {"name": "host", "hostPath": {"path": "/tmp"}}]
    release = [
        settings(),
        manifest("v1", "ConfigMap", "empty", data={}),
        manifest("v1", "Secret", "token", stringData={"TOKEN": f"{PLANTED}-one"}),
        manifest("v1", "ServiceAccount", "agent"),
        manifest("v1", "Service", "agent", spec={"ports": [{"port": 80}]}),
        manifest(
            f"{RBAC}/v1",
            "RoleBinding",
            "agent",
            subjects=[{"kind": "User", "name": "someone"}],
            roleRef={"kind": "ClusterRole", "name": "view"},
        ),
        few(container=untidy, volumes=volumes, tolerations=[], hostPID=False, serviceAccount="agent"),
    ]
    either_case.roll(release)
    either_case.repeat(release)
    assert not either_case.check(release)["changed"]


@pytest.mark.parametrize(
    ("server", "first_applied_by"),
    [
        ("", "module"),
        ("", "kubectl apply"),
        ("", "kubectl create"),
        ("legacy_", "module"),
        ("legacy_", "kubectl apply"),
    ],
)
@pytest.mark.main_path
def test_a_dropped_field_leaves_the_object(request, server, first_applied_by):
    case, (plane, _) = request.getfixturevalue(f"{server}case"), request.getfixturevalue(f"{server}fleet")
    old = [settings(OLD="1"), few(container={"env": [{"name": "OLD", "value": "1"}], "workingDir": "/old"})]
    if first_applied_by == "module":
        case.roll(old)
    else:
        arguments = (first_applied_by.split()[1], "--validate=false", f"--namespace={case.namespace}", "--filename=-")
        plane.kubectl(*arguments, stdin=yaml.safe_dump_all(old))
        case.settle()
    with case.history() as history:
        case.roll([settings(), few()])
    assert case.get("ConfigMap", "settings")["data"] == {"MODE": "one"}
    assert ([entry["name"] for entry in container(case)["env"]], container(case).get("workingDir")) == (["NODE"], None)
    assert history.new_pods == on(FEW, 1)
    case.repeat([settings(), few()])


def test_a_field_of_unknown_origin_stays_on_the_old_server(legacy_case):
    """There `kubectl create` leaves no record, so its fields cannot be told from those that a controller added."""
    legacy_case.create(settings(OLD="1"))
    legacy_case.roll(settings("two"))
    assert legacy_case.get("ConfigMap", "settings")["data"] == {"MODE": "two", "OLD": "1"}


def test_a_key_dropped_from_string_data_leaves_the_secret(either_case):
    either_case.roll(manifest("v1", "Secret", "token", stringData={"TOKEN": PLANTED, "OLD": PLANTED}))
    either_case.roll(manifest("v1", "Secret", "token", stringData={"TOKEN": PLANTED}))
    assert list(either_case.get("Secret", "token")["data"]) == ["TOKEN"]


def test_drift_is_put_right_and_what_others_added_stays(either_case):
    case = either_case
    case.roll([settings(), few()])
    case.patch("DaemonSet", "agent", metadata={"labels": {"added-by": "someone"}}, spec=few(V2)["spec"])
    assert case.roll([settings(), few()])["changed"]
    assert case.images() == on(FEW, V1)
    assert case.get("DaemonSet", "agent")["metadata"]["labels"] == {"added-by": "someone"}


def test_the_strategy_can_be_changed_both_ways(either_case):
    either_case.install(settings(), few())
    for image, strategy in ((V2, "OnDelete"), (V1, {"maxUnavailable": 2})):
        either_case.roll(few(image, strategy=strategy), batches=[1])
        assert either_case.images() == on(FEW, image)
        assert either_case.strategy() == ("OnDelete" if strategy == "OnDelete" else "RollingUpdate")
        either_case.repeat(few(image, strategy=strategy), batches=[1])


def test_a_large_config_map_changes_and_rolls_back(either_case):
    """Too large for a last-applied annotation."""
    case = either_case
    case.roll([settings(TABLE="1" * 900_000, OLD="1"), few()])
    case.roll([settings(TABLE="2" * 900_000), few()])
    assert case.fail([settings(TABLE="3" * 900_000), few(MISSING_IMAGE)])["rolled_back"]
    data = case.get("ConfigMap", "settings")["data"]
    assert (sorted(data), set(data["TABLE"])) == (["MODE", "TABLE"], {"2"})


def test_a_daemonset_that_matches_no_node_succeeds_with_a_warning(either_case):
    result = either_case.roll([settings(), agent(nodeSelector={"no": "node"})], wait_timeout=3600)
    assert (result["changed"], result.outcomes()) == (True, {})
    assert_names(result.warnings, "agent", "no node")


def test_an_image_that_an_openshift_trigger_manages_is_kept(either_case):
    case = either_case
    trigger = {
        "from": {"kind": "ImageStreamTag", "name": "agent:latest"},
        "fieldPath": 'spec.template.spec.containers[?(@.name=="main")].image',
    }
    annotations = {"image.openshift.io/triggers": json.dumps([trigger])}
    case.install(settings(), with_metadata(few(V2), annotations=annotations))
    case.roll([settings("two"), with_metadata(few(" "), annotations=annotations)])
    assert (case.images(), case.mode()) == (on(FEW, V2), "two")
    case.repeat([settings("two"), with_metadata(few(" "), annotations=annotations)])
